//! Bodies that belong to no resource, and yet speak of what is being erased: rejected deliveries, and held events.

use anyhow::Result;

use crate::ledger::events::{self, readings};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::{Ledger, PageRequest, quarantine};
use crate::projection::{Key, Label, Removal};
use crate::relay::envelope::Envelope;
use crate::relay::reading::Reading;
use crate::time::Moment;

/// A shorter text, such as `1`, stands in bodies that have nothing to do with it.
const MIN_TELLING: usize = 6;

pub(super) struct Sought<'a> {
    pub keys: &'a [Key],
    pub reference: Option<&'a str>,
    /// Other resources with this reference are meant too.
    pub is_by_reference: bool,
}

impl Sought<'_> {
    fn is_in(&self, body: &[u8], reading: &Reading) -> bool {
        let quotes = |text: &str| {
            text.len() >= MIN_TELLING
                && String::from_utf8_lossy(body)
                    .contains(&serde_json::Value::from(text).to_string())
        };
        match (&reading.key, &reading.event) {
            (Some(key), _) if self.keys.contains(key) => true,
            (Some(_), _) if !self.is_by_reference => false,
            (Some(_), Ok(event)) => {
                event
                    .observation
                    .labels
                    .get(&Label::Reference)
                    .map(String::as_str)
                    == self.reference
            }
            (Some(_), Err(_)) => self.reference.is_some_and(quotes),
            (None, _) => {
                self.reference.is_some_and(quotes) || self.keys.iter().any(|key| quotes(&key.id))
            }
        }
    }

    /// Tells how many there were.
    pub async fn erase(&self, ledger: &Ledger) -> Result<usize> {
        let (store, profile, mut erased) = (&ledger.store, ledger.profiles().in_force().await?, 0);
        let mut pager = PageRequest::first(200).pager();
        while let Some(page) = pager
            .next(|page| ledger.quarantine().with_bodies(None, page))
            .await?
        {
            for rejected in page {
                let id = Envelope::id_of(&rejected.body).unwrap_or_default();
                if self.is_in(
                    &rejected.body,
                    &profile.read_event(&id, &rejected.body, Moment::default()),
                ) {
                    let mut conn = store.write().await?;
                    erased += usize::from(quarantine::sql::remove(&mut conn, &rejected.id).await?);
                    conn.commit().await?;
                }
            }
        }
        let mut pager = PageRequest::first(200).pager();
        while let Some(held) = pager
            .next(async |page| readings::nameless(&mut store.read().await?, page).await)
            .await?
        {
            for (_, event) in held {
                let reading = event.read(&profile);
                if self.is_in(&event.body, &reading) && event.remains.is_none() {
                    let mut unit = UnitOfWork::begin(ledger, Mode::Locked).await?;
                    events::sql::remove_body(
                        &mut unit.writes,
                        &event,
                        reading.key.as_ref(),
                        &reading,
                        Removal::Erasure,
                    )?;
                    unit.commit().await?;
                    erased += 1;
                }
            }
        }
        Ok(erased)
    }
}
