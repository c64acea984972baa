//! The `attention` table: one row for each reason that a resource or an order shows.

use std::collections::HashMap;

use anyhow::Result;
use strum::VariantArray;

use super::orders;
use super::unit::UnitOfWork;
use super::{Ledger, Page, PageRequest};
use crate::projection::{Amount, Attention, FactName, Order, OrderAttention, Resource};
use crate::store::{Conn, Listing, values};
use crate::time::Timestamp;

/// Rows that come and go: each one's reason, and the kind and number of what shows it.
#[derive(Default)]
pub(super) struct Marks {
    raised: Vec<(&'static str, &'static str, i64)>,
    cleared: Vec<(&'static str, &'static str, i64)>,
}

impl Marks {
    /// Makes reasons that show count as new, so that the chat is told again.
    pub fn renew(&mut self, kind: &'static str, seq: i64, reasons: &[Attention]) {
        self.change(kind, seq, reasons, &[]);
        self.change(kind, seq, &[], reasons);
    }

    pub fn change<R: Copy + PartialEq + Into<&'static str>>(
        &mut self,
        kind: &'static str,
        seq: i64,
        before: &[R],
        after: &[R],
    ) {
        for (marks, these, others) in [
            (&mut self.raised, after, before),
            (&mut self.cleared, before, after),
        ] {
            let only_here = these.iter().filter(|reason| !others.contains(reason));
            marks.extend(only_here.map(|&reason| (reason.into(), kind, seq)));
        }
    }
}

impl UnitOfWork<'_> {
    pub fn save_marks(&mut self, Marks { raised, cleared }: Marks) -> Result<()> {
        let sql = "DELETE FROM attention WHERE step IN (
            SELECT step FROM ({rows}) AS wanted CROSS JOIN attention WHERE reason = column1 AND kind = column2 AND resource = column3)";
        self.writes.rows(
            sql,
            cleared
                .into_iter()
                .map(|(reason, kind, seq)| values![reason, kind, seq])
                .collect(),
        )?;
        let rows = raised
            .into_iter()
            .map(|(reason, kind, seq)| values![reason, kind, seq, self.next_step(), self.now])
            .collect();
        self.writes.rows("INSERT INTO attention (reason, kind, resource, step, since) {rows} ON CONFLICT DO NOTHING", rows)
    }
}

/// The reasons that have a row, sorted, for each of these that has any. Each is given as its kind and its number.
pub(super) async fn of<R>(conn: &mut Conn, wanted: &[(&str, i64)]) -> Result<HashMap<i64, Vec<R>>>
where
    R: VariantArray + Copy + Into<&'static str>,
{
    // Naming every reason lets the primary key serve.
    let names: Vec<&str> = R::VARIANTS.iter().map(|&reason| reason.into()).collect();
    let sql = format!(
        "SELECT resource, reason FROM ({{rows}}) AS wanted CROSS JOIN attention WHERE reason IN ('{}') AND kind = column1 AND resource = column2",
        names.join("', '")
    );
    let rows: Vec<(i64, String)> = conn
        .bulk(
            &sql,
            wanted
                .iter()
                .map(|&(kind, seq)| values![kind, seq])
                .collect(),
        )
        .await?;
    let mut found = HashMap::<_, Vec<R>>::new();
    for &reason in R::VARIANTS {
        for (seq, _) in rows.iter().filter(|(_, name)| name == reason.into()) {
            found.entry(*seq).or_default().push(reason);
        }
    }
    Ok(found)
}

pub(super) async fn counts(conn: &mut Conn) -> Result<Vec<(String, i64)>> {
    conn.all(
        "SELECT reason, count(*) FROM attention GROUP BY reason",
        vec![],
    )
    .await
}

/// One reason for which something needs attention. A resource comes with the facts that it is about.
pub(crate) enum Needy {
    Resource(Box<Resource>, Attention, Vec<(FactName, Option<Amount>)>),
    Order(Box<Order>, OrderAttention),
}

impl Ledger {
    /// In the order that the reasons appeared, each with that time.
    pub async fn needing_attention(
        &self,
        reason: Option<&str>,
        request: PageRequest,
    ) -> Result<Page<(Needy, Timestamp)>> {
        let mut conn = self.store.read().await?;
        let mut listing = Listing::new("SELECT step, reason, resource, since FROM attention");
        listing.compare("reason =", reason);
        let Page { items, next } = listing
            .page(
                &mut conn,
                "step",
                request,
                |row: &(i64, String, i64, Timestamp)| row.0,
            )
            .await?;
        let seqs: Vec<i64> = items.iter().map(|row| row.2).collect();
        let orders = orders::sql::by_seqs(&mut conn, &seqs).await?;
        drop(conn);
        let resources = self.resources().by_seqs(&seqs).await?;
        let needy = items.into_iter().filter_map(|(_, reason, seq, since)| {
            let needy = match orders.iter().find(|record| record.seq == seq) {
                Some(record) => Needy::Order(record.order().into(), reason.parse().ok()?),
                None => {
                    let (record, reason) = (
                        resources.iter().find(|record| record.seq == seq)?,
                        reason.parse().ok()?,
                    );
                    Needy::Resource(
                        record.resource().into(),
                        reason,
                        record.projection.evidence.at_stake(reason),
                    )
                }
            };
            Some((needy, since))
        });
        Ok(Page {
            items: needy.collect(),
            next,
        })
    }
}
