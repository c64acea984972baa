//! Delivery counters that are kept in memory, because they change too often to write to the database each time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use secrecy::SecretString;

use crate::ledger::gauges::{self, Gauge};
use crate::relay::signature;
use crate::store::Store;
use crate::support::time::Moment;

pub(crate) struct DeliveryCounts {
    /// For each secret, the time when it last matched a signature, or 0 if that time has been saved.
    matched: Vec<(Gauge, AtomicI64)>,
    too_large: AtomicUsize,
    unsigned: AtomicUsize,
    misrouted: AtomicUsize,
    misrouted_path: Mutex<String>,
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
            unsigned: AtomicUsize::new(0),
            misrouted: AtomicUsize::new(0),
            misrouted_path: Mutex::default(),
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

    pub(super) fn unsigned(&self) {
        self.unsigned.fetch_add(1, Relaxed);
    }

    pub(super) fn misrouted(&self, path: String) {
        *self
            .misrouted_path
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = path;
        self.misrouted.fetch_add(1, Relaxed);
    }

    /// Returns when the secret at `position` last matched a signature, if that time has not been saved yet.
    pub fn unsaved_match(&self, position: usize) -> Option<Moment> {
        Some(Moment(self.matched.get(position)?.1.load(Relaxed))).filter(|at| at.0 != 0)
    }

    pub(super) async fn save(&self, store: &Store) -> Result<()> {
        for (position, (gauge, unsaved)) in self.matched.iter().enumerate() {
            if let Some(at) = self.unsaved_match(position) {
                let mut conn = store.write().await?;
                gauges::advance(&mut conn, gauge, at).await?;
                conn.commit().await?;
                let _ = unsaved.compare_exchange(at.0, 0, Relaxed, Relaxed); // Keep a newer match.
            }
        }
        self.save_refusals(store).await
    }

    pub(super) async fn save_refusals(&self, store: &Store) -> Result<()> {
        let _alone = self.saving.lock().await;
        for (gauge, unsaved) in [
            (Gauge::TooLarge, &self.too_large),
            (Gauge::Unsigned, &self.unsigned),
            (Gauge::Misrouted, &self.misrouted),
        ] {
            let count = unsaved.load(Relaxed);
            if count == 0 {
                continue;
            }
            let mut conn = store.write().await?;
            gauges::add(&mut conn, &gauge, count).await?;
            if matches!(gauge, Gauge::Misrouted) {
                let path = self
                    .misrouted_path
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .clone();
                gauges::set_misrouted_path(&mut conn, path).await?;
            }
            conn.commit().await?;
            unsaved.fetch_sub(count, Relaxed);
        }
        Ok(())
    }
}
