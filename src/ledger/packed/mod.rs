//! States and changes as they are stored. They are most of what an event writes, and mostly the same words, so a small
//! one is compressed with LZ4 against a sample of its kind. Any other is plain JSON, as all were in format 1.

use lz4_flex::block::{compress_with_dict, decompress_into_with_dict};

/// So a page's budget, which counts stored bytes, is off by no more than this for each row.
const MAX_PACKED: usize = 4096;

/// A packed value's first byte names its sample. Stored values depend on these, so add one and never edit one.
#[derive(Clone, Copy)]
pub(super) enum Sample {
    State = 1,
    Change = 2,
}

impl Sample {
    fn text(self) -> &'static [u8] {
        match self {
            Self::State => include_bytes!("state.sample"),
            Self::Change => include_bytes!("change.sample"),
        }
    }

    pub fn pack(self, json: &[u8]) -> Vec<u8> {
        if json.len() > MAX_PACKED {
            return json.to_vec();
        }
        [&[self as u8][..], &compress_with_dict(json, self.text())].concat()
    }

    /// A damaged one comes back as it is, and is then no JSON.
    pub fn unpack(self, stored: Vec<u8>) -> Vec<u8> {
        let mut json = [0; MAX_PACKED];
        let packed = stored.strip_prefix(&[self as u8]);
        let length = packed
            .and_then(|packed| decompress_into_with_dict(packed, &mut json, self.text()).ok());
        length.map_or(stored, |length| json[..length].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn the_samples_are_as_stored_values_need_them() {
        let digests = [Sample::State, Sample::Change]
            .map(|sample| hex::encode(&Sha256::digest(sample.text())[..6]));
        assert_eq!(digests, ["22c322c46f65", "86be6c7ee483"]);
    }

    proptest! {
        #[test]
        fn what_is_packed_comes_back_and_no_damage_panics(text in r#"\{("kind":|"funded"|\PC){0,900}"#, damage: Vec<u8>) {
            for sample in [Sample::State, Sample::Change] {
                prop_assert_eq!(sample.unpack(sample.pack(text.as_bytes())), text.as_bytes());
                prop_assert_eq!(sample.unpack(text.clone().into()), text.as_bytes());
                prop_assert!(sample.unpack([&[sample as u8][..], &damage].concat()).len() <= MAX_PACKED);
            }
        }
    }
}
