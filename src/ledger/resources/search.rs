//! Finds resources by whatever someone has at hand.

use anyhow::Result;
use strum::VariantArray;

use super::{Filter, Record, Resources, sql};
use crate::ledger::{PageRequest, events};
use crate::projection::{Key, Kind};

/// For each kind and each way of matching.
const MAX_MATCHES: usize = 25;

/// Without the spaces, quotes and punctuation that get pasted along.
pub(in crate::ledger) fn bare(pasted: &str) -> &str {
    pasted.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’<>,;.#\u{200B}\u{FEFF}".contains(c))
}

impl Resources<'_> {
    /// By a resource's id, an event's id, a reference, a wallet's id or a transaction hash, as
    /// pasted: with spaces or quotes round it, or a hash in capitals or within an explorer's URL.
    pub async fn search(self, pasted: &str) -> Result<Vec<Record>> {
        let bare = bare(pasted);
        let last_segment = bare
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or(bare);
        let lower = last_segment.to_lowercase();
        let other_prefix = lower
            .strip_prefix("0x")
            .map_or_else(|| format!("0x{lower}"), str::to_owned);
        let mut spellings = vec![
            pasted,
            pasted.trim(),
            bare,
            last_segment,
            &lower,
            &other_prefix,
        ];
        spellings.dedup();
        for text in spellings {
            let found = self.search_exactly(text).await?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    async fn search_exactly(self, text: &str) -> Result<Vec<Record>> {
        let mut conn = self.0.store.read().await?;
        let mut keys: Vec<Key> = Kind::VARIANTS
            .iter()
            .map(|&kind| Key {
                kind,
                id: text.to_owned(),
            })
            .collect();
        keys.extend(
            events::sql::find(&mut conn, text)
                .await?
                .and_then(|event| event.resource()),
        );
        let mut found = sql::by_keys(&mut conn, &keys.iter().collect::<Vec<_>>()).await?;
        let newest = PageRequest::newest(MAX_MATCHES);
        for &kind in Kind::VARIANTS {
            let (any, text) = (
                Filter {
                    kind: Some(kind),
                    ..Filter::default()
                },
                Some(text.to_owned()),
            );
            for filter in [
                Filter {
                    reference: text.clone(),
                    ..any.clone()
                },
                Filter {
                    wallet_id: text.clone(),
                    ..any.clone()
                },
                Filter {
                    tx_hash: text,
                    ..any
                },
            ] {
                found.extend(sql::list(&mut conn, &filter, newest).await?.items);
            }
        }
        found.retain(|record| record.listed);
        found.sort_by_key(|record| std::cmp::Reverse(record.seq));
        found.dedup_by_key(|record| record.seq);
        self.readable(&mut conn, found).await
    }
}
