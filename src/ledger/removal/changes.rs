//! Finding all the changes of a resource or an order, and rewriting them.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::ledger::feed::{self, Heading};
use crate::ledger::packed::Sample;
use crate::ledger::unit::UnitOfWork;
use crate::ledger::{Ledger, batches_within_budget, resources};
use crate::projection::Key;
use crate::store::{Conn, values};

const AT_ONCE: usize = 500;

/// Lists some more of the changes of format 1, which are the feed's first and in no chain. False once all are listed.
pub(super) async fn list_unchained(ledger: &Ledger) -> Result<bool> {
    let (began, mut conn) = (Instant::now(), ledger.store.read().await?);
    let listed = conn
        .count(
            "SELECT coalesce(max(change), 0) FROM unchained_changes",
            vec![],
        )
        .await?;
    let next = "SELECT count(*) FROM changes WHERE seq = $1 AND resource IS NULL";
    if conn.count(next, values![listed + 1]).await? == 0 {
        return Ok(false);
    }
    let mut named = Vec::new();
    for change in feed::sql::after(&mut conn, listed, AT_ONCE).await? {
        let subject = serde_json::from_slice(&change.body)
            .ok()
            .as_ref()
            .and_then(Heading::subject);
        named.push((
            change.seq,
            subject.and_then(|subject| {
                Some(Key {
                    kind: subject.kind.parse().ok()?,
                    id: subject.id,
                })
            }),
        ));
    }
    let keys: Vec<&Key> = named.iter().filter_map(|(_, key)| key.as_ref()).collect();
    let records = resources::sql::by_keys(&mut conn, &keys).await?;
    drop(conn);
    let rows = named.iter().map(|(change, key)| {
        let owner = records
            .iter()
            .find(|record| Some(&record.key) == key.as_ref());
        values![*change, owner.map_or(0, |record| record.seq)]
    });
    let mut conn = ledger.store.write().await?;
    let sql = "INSERT INTO unchained_changes (change, resource) {rows} ON CONFLICT DO NOTHING";
    conn.write_rows(sql, rows.collect()).await?;
    conn.commit().await?;
    ledger.store.give_way(began).await;
    Ok(true)
}

/// Each with its size, in order.
pub(super) async fn of(conn: &mut Conn, resource: i64) -> Result<Vec<(i64, i64)>> {
    let mut changes = feed::sql::latest_of(conn, resource, usize::MAX).await?;
    changes.extend(
        conn.numbers(
            "SELECT change FROM unchained_changes WHERE resource = $1",
            values![resource],
        )
        .await?,
    );
    changes.sort_unstable();
    changes.dedup();
    feed::sql::sizes(conn, &changes).await
}

impl UnitOfWork<'_> {
    /// The stored ones, and those of this unit. Their ids and cursors stay.
    pub(super) async fn rewrite_changes<T: Serialize + DeserializeOwned>(
        &mut self,
        resource: i64,
        edit: impl Fn(&mut T),
    ) -> Result<()> {
        let rewritten = |body: &[u8]| -> Result<Vec<u8>> {
            let mut change = serde_json::from_slice(body)?;
            edit(&mut change);
            Ok(Sample::Change.pack(&serde_json::to_vec(&change)?))
        };
        for some in batches_within_budget(&of(&mut self.conn, resource).await?) {
            for change in feed::sql::by_seqs(&mut self.conn, &some).await? {
                self.writes.one(
                    "UPDATE changes SET body = $2 WHERE seq = $1",
                    values![change.seq, rewritten(&change.body)?],
                )?;
            }
        }
        for change in self
            .changes
            .iter_mut()
            .filter(|change| change.resource == resource)
        {
            change.body = rewritten(&Sample::Change.unpack(std::mem::take(&mut change.body)))?;
        }
        // A handler's error may quote the change.
        let sql = "UPDATE forwards SET error = 'its message was erased' WHERE resource = $1 AND error IS NOT NULL";
        self.writes.one(sql, values![resource])
    }
}
