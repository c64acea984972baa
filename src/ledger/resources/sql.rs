//! The `resources` table.

use std::collections::HashMap;

use anyhow::Result;

use super::record::{CHANGING, Record, STEADY, STORED, Stored};
use crate::ledger::head;
use crate::projection::{Attention, FactName, FactState, Key, Kind, is_hexadecimal};
use crate::store::{
    Conn, Listing, Page, PageRequest, Value, Writes, column_text, values, within_budget,
};
use crate::time::Moment;

pub(in crate::ledger) const BY_KEYS: &str =
    "({rows}) AS wanted CROSS JOIN resources WHERE id = column1 AND kind = column2";

pub(crate) async fn by_keys(conn: &mut Conn, keys: &[&Key]) -> Result<Vec<Record>> {
    let sql = format!("SELECT {STORED} FROM {BY_KEYS}");
    let rows = keys
        .iter()
        .map(|key| values![column_text(&key.id), key.kind.as_str()])
        .collect();
    conn.bulk(&sql, rows)
        .await?
        .into_iter()
        .map(Record::decode)
        .collect()
}

/// In the order of `seq`.
pub(crate) async fn by_seqs(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<Record>> {
    let sql = format!(
        "SELECT {STORED} FROM ({{rows}}) AS wanted CROSS JOIN resources WHERE seq = column1"
    );
    let mut rows: Vec<Stored> = conn
        .bulk(&sql, seqs.iter().map(|seq| values![*seq]).collect())
        .await?;
    rows.sort_by_key(|row| row.0);
    rows.into_iter().map(Record::decode).collect()
}

/// The lowest of `seqs` whose states fit a page.
pub(crate) async fn fitting(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<i64>> {
    let sql = "SELECT seq, CAST(length(state) AS BIGINT) FROM ({rows}) AS wanted CROSS JOIN resources WHERE seq = column1 ORDER BY seq";
    Ok(within_budget(
        &conn
            .bulk(sql, seqs.iter().map(|seq| values![*seq]).collect())
            .await?,
    ))
}

/// Not an upsert, which on PostgreSQL looks for the row first and then sends every column.
pub(super) fn save(writes: &mut Writes, records: &[&Record]) -> Result<()> {
    let (mut new, mut moved, mut steady) = (Vec::new(), Vec::new(), Vec::new());
    for record in records {
        let mut row = record.row()?;
        match &record.steady {
            _ if !record.is_stored => new.push(row),
            Some(stored) if *stored == record.steady() => {
                row.drain(1..3 + STEADY.split(", ").count());
                steady.push(row);
            }
            _ => {
                row.drain(1..3);
                moved.push(row);
            }
        }
    }
    let all = format!("{STEADY}, {}", *CHANGING);
    writes.rows(
        &format!("INSERT INTO resources (seq, kind, id, {all}) {{rows}}"),
        new,
    )?;
    for (rows, columns) in [(steady, &*CHANGING), (moved, &all)] {
        let updates: Vec<String> = columns
            .split(", ")
            .zip(2..)
            .map(|(name, place)| format!("{name} = column{place}"))
            .collect();
        writes.rows(
            &format!(
                "UPDATE resources SET {} FROM ({{rows}}) AS given WHERE seq = column1",
                updates.join(", ")
            ),
            rows,
        )?;
    }
    Ok(())
}

/// The stored rows of some resources, without `state` and `pruned`, which do not follow from the state.
pub(in crate::ledger) struct Columns(Vec<Vec<Value<'static>>>);

impl Columns {
    /// `records` are a page of the table.
    pub async fn of(conn: &mut Conn, records: &[&Record]) -> Result<Self> {
        let seqs = records
            .iter()
            .filter(|record| record.is_stored)
            .map(|record| record.seq);
        let sql = format!(
            "SELECT seq, kind, id, {STEADY}, {} FROM resources WHERE seq >= $1 AND seq <= $2",
            CHANGING.trim_end_matches(", pruned, state")
        );
        Ok(Self(
            conn.untyped(&sql, values![seqs.clone().min(), seqs.max()])
                .await?
                .rows,
        ))
    }

    pub(super) fn agree_with(&self, record: &Record) -> bool {
        let stored = self
            .0
            .iter()
            .filter(|row| row[0].int() == Some(record.seq))
            .flatten();
        // SQLite gives a NULL no type.
        stored
            .zip(record.columns())
            .all(|(stored, wanted)| (stored.int(), stored.text()) == (wanted.int(), wanted.text()))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub kind: Option<Kind>,
    /// `None`: never stated.
    pub facts: Vec<(FactName, Option<FactState>)>,
    /// `Some(None)`: any reason.
    pub attention: Option<Option<Attention>>,
    pub reference: Option<String>,
    pub wallet_id: Option<String>,
    pub tx_hash: Option<String>,
    pub token: Option<String>,
    /// Its earliest observation is at or after this time.
    pub from: Option<Moment>,
    /// And before this one.
    pub to: Option<Moment>,
    /// Some fact's `since` is in this period.
    pub since: Option<(Moment, Moment)>,
    /// Payments with money that belong to no order.
    pub unclaimed: bool,
}

pub(crate) async fn list(
    conn: &mut Conn,
    filter: &Filter,
    request: PageRequest,
) -> Result<Page<Record>> {
    let Page { items, next } = if filter.unclaimed {
        unclaimed(conn, filter, request).await?
    } else {
        let (listing, column) = listing(conn, filter, false);
        listing.positions(conn, column, request).await?
    };
    let mut items = by_seqs(conn, &items).await?;
    if request.newest_first {
        items.reverse();
    }
    Ok(Page { items, next })
}

/// `claims` names those since the first order. Earlier ones are all that it does not name.
async fn unclaimed(conn: &mut Conn, filter: &Filter, request: PageRequest) -> Result<Page<i64>> {
    let head = head::read(conn).await?;
    let last = if head.orders == 0 {
        head.resources
    } else {
        head.before_orders
    };
    let (mut earlier, mut later) = (listing(conn, filter, false), listing(conn, filter, true));
    earlier.0.compare(&format!("{} <=", earlier.1), Some(last));
    earlier.0.require(
        "funding_state || '' IN ('partial', 'received', 'funded') AND ltrim(funding_amount, '-0.') <> ''
        AND NOT EXISTS (SELECT 1 FROM claims WHERE payment = r.seq AND claimant <> 0)",
    );
    later.0.compare("c.payment >", Some(last));
    let [first, second] = if request.newest_first {
        [later, earlier]
    } else {
        [earlier, later]
    };
    let mut page = first.0.positions(conn, first.1, request).await?;
    if page.next.is_none() {
        let rest = second.0.positions(conn, second.1, request).await?;
        page.items.extend(rest.items);
        let has_more = rest.next.is_some() || page.items.len() > request.limit;
        page.items.truncate(request.limit);
        page.next = page.items.last().copied().filter(|_| has_more);
    }
    Ok(page)
}

/// The query, and the column that orders it. `by_claims` is for those that `claims` has as unclaimed.
pub(in crate::ledger) fn listing<'a>(
    conn: &Conn,
    filter: &'a Filter,
    by_claims: bool,
) -> (Listing<'a>, &'static str) {
    let reason = filter.attention.flatten();
    let (from, column) = match (by_claims, reason.is_some()) {
        (false, false) => ("resources r", "r.seq"),
        (false, true) => ("attention a CROSS JOIN resources r", "a.resource"),
        (true, false) => ("claims c CROSS JOIN resources r", "c.payment"),
        (true, true) => (
            "claims c CROSS JOIN resources r CROSS JOIN attention a",
            "c.payment",
        ),
    };
    let exact_hash = filter.tx_hash.as_ref().filter(|hash| !is_hexadecimal(hash));
    let labels = [
        ("reference =", filter.reference.as_ref()),
        ("wallet_id =", filter.wallet_id.as_ref()),
        ("tx_hash =", exact_hash),
    ];
    let mut listing = Listing::new(&format!(
        "SELECT r.seq, CAST(length(r.state) AS BIGINT) FROM {from}"
    ));
    // Written so, the condition rules out the broad indexes where a narrow one applies.
    let narrow = by_claims
        || filter.attention.is_some()
        || filter.tx_hash.is_some()
        || labels.iter().any(|(_, label)| label.is_some());
    listing.require(if narrow { "listed <> 0" } else { "listed = 1" });
    listing.compare(
        if reason.is_some() {
            "a.kind ="
        } else {
            "r.kind ="
        },
        filter.kind.map(Kind::as_str),
    );
    listing.compare(
        "r.seq = a.resource AND a.reason =",
        reason.map(Attention::as_str),
    );
    if by_claims {
        listing.require("c.claimant = 0 AND r.seq = c.payment");
    }
    if filter.attention == Some(None) {
        listing.require("r.attention IS NOT NULL");
    }
    for (name, state) in &filter.facts {
        // In the text and not bound, so that a plan made for a common state never serves a rare one.
        listing.require(&match state {
            None if !name.has_amount() => format!("{name}_state IS NULL"),
            _ => format!(
                "{name}_state = '{}'",
                state.map_or("none", FactState::as_str)
            ),
        });
    }
    for (comparison, label) in labels {
        listing.compare(comparison, label.map(|label| column_text(label)));
    }
    let lower = |label: &Option<String>| {
        label
            .as_deref()
            .map(|label| column_text(label).to_ascii_lowercase())
    };
    listing.compare(
        "tx_hash IS NOT NULL AND lower(tx_hash) =",
        lower(&filter.tx_hash),
    );
    listing.compare(
        conn.dialect("lower(token) =", "lower(token COLLATE \"C\") ="),
        lower(&filter.token),
    );
    listing.compare("observed_at >=", filter.from);
    listing.compare("observed_at <", filter.to);
    if let Some((Moment(from), Moment(to))) = filter.since {
        let within = FactName::all()
            .filter(|name| name.has_amount())
            .map(|fact| format!("({fact}_since >= {from} AND {fact}_since < {to})"))
            .collect::<Vec<_>>();
        listing.require(&format!("({})", within.join(" OR ")));
    }
    (listing, column)
}

/// The key of every row, listed or not, without reading its state.
pub(crate) async fn keys(conn: &mut Conn, request: PageRequest) -> Result<Page<Key>> {
    keys_of(conn, "resources", request).await
}

pub(crate) async fn keys_by_seq(conn: &mut Conn, seqs: &[i64]) -> Result<HashMap<i64, Key>> {
    let sql =
        "SELECT seq, kind, id FROM ({rows}) AS wanted CROSS JOIN resources WHERE seq = column1";
    let rows: Vec<(i64, String, String)> = conn
        .bulk(sql, seqs.iter().map(|seq| values![*seq]).collect())
        .await?;
    rows.into_iter()
        .map(|(seq, kind, id)| {
            Ok((
                seq,
                Key {
                    kind: kind.parse()?,
                    id,
                },
            ))
        })
        .collect()
}

pub(crate) async fn keys_of(
    conn: &mut Conn,
    table: &str,
    request: PageRequest,
) -> Result<Page<Key>> {
    let page = Listing::new(&format!("SELECT seq, kind, id FROM {table}"))
        .page(conn, "seq", request, |row: &(i64, String, String)| row.0)
        .await?;
    let items = page.items.into_iter().map(|(_, kind, id)| {
        Ok(Key {
            kind: kind.parse()?,
            id,
        })
    });
    Ok(Page {
        items: items.collect::<Result<_>>()?,
        next: page.next,
    })
}

pub(crate) async fn any_signalled(conn: &mut Conn, kind: Kind) -> Result<bool> {
    let sql =
        "SELECT seq FROM resources WHERE listed = 1 AND kind = $1 AND signal IS NOT NULL LIMIT 1";
    Ok(!conn.numbers(sql, values![kind.as_str()]).await?.is_empty())
}
