//! What is counted for each delivery, and too often to write each time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};

use anyhow::Result;
use secrecy::SecretString;

use crate::ledger::status::gauges::{self, Gauge};
use crate::relay::signature;
use crate::store::Store;
use crate::time::Moment;

pub(crate) struct DeliveryCounts {
    /// For each secret, when it last matched, or 0 if that has been saved.
    matched: Vec<(Gauge, AtomicI64)>,
    too_large: AtomicUsize,
    saving: tokio::sync::Mutex<()>,
}

impl DeliveryCounts {
    pub(super) fn new(secrets: &[SecretString]) -> Self {
        let matched = secrets.iter().map(|secret| {
            (
                Gauge::SecretMatchedAt(signature::fingerprint(secret)),
                AtomicI64::new(0),
            )
        });
        Self {
            matched: matched.collect(),
            too_large: AtomicUsize::new(0),
            saving: Default::default(),
        }
    }

    pub(super) fn matched(&self, position: usize, now: Moment) {
        if let Some((_, at)) = self.matched.get(position) {
            at.fetch_max(now.0, Relaxed);
        }
    }

    pub fn too_large(&self) {
        self.too_large.fetch_add(1, Relaxed);
    }

    /// When the secret at a position last matched, if that is yet to be saved.
    pub fn unsaved_match(&self, position: usize) -> Option<Moment> {
        Some(Moment(self.matched.get(position)?.1.load(Relaxed))).filter(|at| at.0 != 0)
    }

    pub fn unsaved_too_large(&self) -> usize {
        self.too_large.load(Relaxed)
    }

    pub(super) async fn save(&self, store: &Store) -> Result<()> {
        for (position, (gauge, unsaved)) in self.matched.iter().enumerate() {
            if let Some(at) = self.unsaved_match(position) {
                let mut conn = store.write().await?;
                gauges::advance(&mut conn, gauge, at).await?;
                conn.commit().await?;
                let _ = unsaved.compare_exchange(at.0, 0, Relaxed, Relaxed); // Unless it has matched again.
            }
        }
        let _alone = self.saving.lock().await;
        let too_large = self.unsaved_too_large();
        if too_large > 0 {
            let mut conn = store.write().await?;
            gauges::add(&mut conn, &Gauge::TooLarge, too_large).await?;
            conn.commit().await?;
            self.too_large.fetch_sub(too_large, Relaxed);
        }
        Ok(())
    }
}
