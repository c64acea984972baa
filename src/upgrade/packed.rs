//! Format 2 compressed each small state and change with LZ4, against a sample of its kind. Format 1 stored plain JSON.

use lz4_flex::block::decompress_with_dict;

const MAX_PACKED: usize = 4096;

/// A packed value's first byte names its sample.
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
