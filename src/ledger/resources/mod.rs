//! Payments, wallet transactions and customer deposits.

mod delete;
mod dismiss;
mod entry;
mod event_queue;
mod history;
pub(super) mod journal;
mod record;
pub(super) mod reread;
mod revise;
mod schedule;
pub(super) mod sql;

use anyhow::Result;

use self::reread::Reader;
use super::{Ledger, Page, PageRequest};
use crate::json::excerpt;
use crate::projection::Key;
use crate::store::Conn;

pub(crate) use delete::DeleteError;
pub(crate) use dismiss::DismissError;
pub(super) use entry::Entry;
pub(super) use event_queue::Arriving;
pub(crate) use history::HistoryEntry;
pub(super) use record::FORMAT;
pub(crate) use record::Record;
pub(crate) use sql::Filter;

#[derive(Debug, thiserror::Error)]
#[error("no {} has the id \"{}\"", .0.kind, excerpt(&.0.id))]
pub(crate) struct UnknownResource(pub Key);

#[derive(Clone, Copy)]
pub(crate) struct Resources<'a>(&'a Ledger);

impl Ledger {
    pub fn resources(&self) -> Resources<'_> {
        Resources(self)
    }
}

impl Resources<'_> {
    /// A listed one.
    pub async fn find(self, key: &Key) -> Result<Option<Record>> {
        let mut conn = self.0.store.read().await?;
        let found = sql::by_keys(&mut conn, &[key]).await?;
        Ok(self
            .readable(&mut conn, found)
            .await?
            .pop()
            .filter(|record| record.listed))
    }

    pub async fn by_seqs(self, seqs: &[i64]) -> Result<Vec<Record>> {
        let mut conn = self.0.store.read().await?;
        let found = sql::by_seqs(&mut conn, seqs).await?;
        self.readable(&mut conn, found).await
    }

    pub async fn list(self, filter: &Filter, request: PageRequest) -> Result<Page<Record>> {
        let mut conn = self.0.store.read().await?;
        let Page { items, next } = sql::list(&mut conn, filter, request).await?;
        Ok(Page {
            items: self.readable(&mut conn, items).await?,
            next,
        })
    }

    /// Works a damaged one out from its stored bodies, so that it takes no list down. Nothing is written.
    pub(super) async fn readable(
        self,
        conn: &mut Conn,
        mut records: Vec<Record>,
    ) -> Result<Vec<Record>> {
        for record in records.iter_mut().filter(|record| record.is_damaged()) {
            tracing::warn!(resource = %record.key, "its stored state is damaged; `relay-receiver rebuild` mends it");
            let profiles = self.0.profiles().history(conn).await?;
            let reader = Reader::keeping_ids(&profiles, self.0);
            if let Some(reread) = reader
                .reread(conn, &[record], &Arriving::new())
                .await?
                .pop()
            {
                record.projection = reread.projection;
            }
        }
        Ok(records)
    }
}
