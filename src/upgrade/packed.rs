//! Format 2 compressed small states and changes with LZ4, using a sample as the dictionary. Format 1 stored plain JSON.

use lz4_flex::block::decompress_with_dict;

const MAX_PACKED: usize = 4096;

/// Returns the JSON of a stored value. The first byte of a compressed value identifies its dictionary.
pub(super) fn unpack(stored: &[u8]) -> String {
    let json = match stored.split_first() {
        Some((1, packed)) => {
            decompress_with_dict(packed, MAX_PACKED, include_bytes!("state.sample")).ok()
        }
        Some((2, packed)) => {
            decompress_with_dict(packed, MAX_PACKED, include_bytes!("change.sample")).ok()
        }
        _ => None,
    };
    String::from_utf8_lossy(json.as_deref().unwrap_or(stored)).into_owned()
}
