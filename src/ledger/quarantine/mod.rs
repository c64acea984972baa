//! Rejected deliveries that may still turn out to come from Relay. The inbox stores them here and can admit them later.

pub(crate) mod sql;

use anyhow::Result;

use super::{Ledger, Page, PageRequest};

pub(crate) use sql::{Cause, QuarantineRow, Rejected};

#[derive(Clone, Copy)]
pub(crate) struct Quarantine<'a>(&'a Ledger);

impl Ledger {
    pub fn quarantine(&self) -> Quarantine<'_> {
        Quarantine(self)
    }
}

impl Quarantine<'_> {
    pub async fn find(self, id: &str) -> Result<Option<Rejected>> {
        sql::find(&mut self.0.store.read().await?, id).await
    }

    pub async fn with_bodies(
        self,
        cause: Option<Cause>,
        request: PageRequest,
    ) -> Result<Page<Rejected>> {
        sql::scan(&mut self.0.store.read().await?, cause, request).await
    }

    pub async fn list(
        self,
        cause: Option<Cause>,
        request: PageRequest,
    ) -> Result<Page<QuarantineRow>> {
        sql::list(&mut self.0.store.read().await?, cause, request).await
    }
}
