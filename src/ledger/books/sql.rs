//! The `entries` and `book_segments` tables.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use bigdecimal::BigDecimal;

use super::BookEntry;
use crate::ledger::sums::Account;
use crate::projection::books::{Movement, Movements, Segment, Turnover};
use crate::projection::{EntryType, Kind};
use crate::store::{Conn, Listing, Page, PageRequest, Value, Writes, column_text, values};
use crate::time::{Moment, Period, Timestamp};

/// Stands for the lowest segment's `from`, since a key cannot be null.
const LOWEST: i64 = -1;

pub(super) const DAMAGED: &str =
    "a resource's lines in the books are damaged; `relay-receiver rebuild` mends them";
pub(super) const INSERT_ENTRIES: &str = "INSERT INTO entries (seq, at, occurred_at, booked_at, type, amount, resource, kind, token, network, reference, source) {rows}";

#[derive(Clone, Debug, Default)]
pub(crate) struct EntryFilter {
    pub period: Period,
    pub kind: Option<Kind>,
    /// In any letter case. Empty for none.
    pub token: Option<String>,
    pub network: Option<String>,
    /// Without it, every type that moves money.
    pub entry_type: Option<EntryType>,
    /// Relay's id.
    pub resource: Option<String>,
    /// Leaves out those that were booked after this one.
    pub last_entry: Option<i64>,
}

#[derive(sqlx::FromRow)]
struct Stored {
    seq: i64,
    at: Moment,
    occurred_at: Moment,
    booked_at: Timestamp,
    entry_type: String,
    amount: String,
    kind: String,
    resource_id: String,
    token: String,
    network: String,
    reference: Option<String>,
    source: String,
}

const SELECT: &str = "SELECT seq, at, occurred_at, booked_at, type AS entry_type, amount, kind, token, network, reference, source,
    (SELECT id FROM resources r WHERE r.seq = entries.resource) AS resource_id FROM entries";

impl Stored {
    fn entry(self) -> Result<BookEntry> {
        let account = Account {
            kind: self.kind.parse()?,
            token: self.token,
            network: self.network,
        };
        let (kind, [token, network]) = (account.kind, account.labels());
        Ok(BookEntry {
            id: self.seq,
            at: Timestamp(self.at),
            occurred_at: Timestamp(self.occurred_at),
            booked_at: self.booked_at,
            late: self.at != self.occurred_at,
            entry_type: self.entry_type.parse()?,
            amount: self.amount,
            kind,
            resource: self.resource_id,
            reference: self.reference,
            token,
            network,
            source: self.source,
        })
    }
}

/// A page's `next` is an entry's id. The list goes on from that entry's date.
pub(super) async fn list(
    conn: &mut Conn,
    filter: &EntryFilter,
    request: PageRequest,
) -> Result<Page<BookEntry>> {
    let (from, to) = filter.period.bounds();
    let after = match request.after {
        Some(seq) => {
            let at = conn
                .numbers("SELECT at FROM entries WHERE seq = $1", values![seq])
                .await?;
            (at.first().map_or(to, |at| Moment(*at)), seq).max((from, 0))
        }
        None => (from, 0),
    };
    let lower = |label: &String| column_text(label).to_ascii_lowercase();
    let collation = conn.dialect("", " COLLATE \"C\"");
    let mut listing = Listing::new(SELECT);
    listing.compare("kind =", filter.kind.map(Kind::as_str));
    listing.compare(
        &format!("lower(token{collation}) ="),
        filter.token.as_ref().map(lower),
    );
    listing.compare(
        &format!("lower(network{collation}) ="),
        filter.network.as_ref().map(lower),
    );
    let sign = if filter.entry_type.is_some() {
        "type ="
    } else {
        "type <>"
    };
    listing.compare(
        sign,
        Some(
            filter
                .entry_type
                .unwrap_or(EntryType::UnknownAmount)
                .as_str(),
        ),
    );
    // Written so, these conditions cannot draw the planner away from the index that suits.
    listing.compare("seq + 0 <=", filter.last_entry);
    let at = if let Some(id) = &filter.resource {
        let found = conn
            .numbers(
                "SELECT seq FROM resources WHERE id = $1",
                values![column_text(id)],
            )
            .await?;
        listing.require(&format!(
            "resource IN (0{})",
            found
                .iter()
                .map(|seq| format!(", {seq}"))
                .collect::<String>()
        ));
        "at + 0"
    } else {
        "at"
    };
    listing.compare(&format!("{at} <"), Some(to));
    listing.compare_pair(&format!("({at}, seq) >"), after.0, after.1);
    let first = PageRequest::first(request.limit);
    let Page { items, next } = listing
        .page(conn, &format!("{at}, seq"), first, |stored: &Stored| {
            stored.seq
        })
        .await?;
    Ok(Page {
        items: items
            .into_iter()
            .map(Stored::entry)
            .collect::<Result<_>>()?,
        next,
    })
}

type StoredAmount = (i64, Moment, String, String, String, String, String);
pub(in crate::ledger) const AMOUNTS: &str = "SELECT seq, at, type, amount, kind, token, network FROM entries WHERE (at, seq) > ($1, $2) AND at < $3 ORDER BY at, seq LIMIT 2000";

/// Hands over the date, the account and the amount of each entry in a period.
pub(in crate::ledger) async fn each_amount(
    conn: &mut Conn,
    (from, to): (Moment, Moment),
    mut take: impl FnMut(Moment, Account, Turnover),
) -> Result<()> {
    let mut after = (from, 0);
    loop {
        let rows: Vec<StoredAmount> = conn.all(AMOUNTS, values![after.0, after.1, to]).await?;
        if rows.is_empty() {
            return Ok(());
        }
        for (seq, at, entry_type, amount, kind, token, network) in rows {
            after = (at, seq);
            take(
                at,
                Account {
                    kind: kind.parse()?,
                    token,
                    network,
                },
                Turnover::of(entry_type.parse()?, amount_of(seq, &amount)?),
            );
        }
    }
}

/// For each resource of a kind, the net of these types of entry that occurred in a period, late ones too.
pub(in crate::ledger) async fn moved(
    conn: &mut Conn,
    kind: Kind,
    types: &[EntryType],
    period: Period,
) -> Result<HashMap<i64, BigDecimal>> {
    let sql = "SELECT seq, at, occurred_at, resource, kind, type, amount FROM entries WHERE (at, seq) > ($1, $2) ORDER BY at, seq LIMIT 2000";
    let (mut moved, mut after) = (HashMap::<_, BigDecimal>::new(), (period.bounds().0, 0));
    loop {
        let rows: Vec<(i64, Moment, Moment, i64, String, String, String)> =
            conn.all(sql, values![after.0, after.1]).await?;
        if rows.is_empty() {
            return Ok(moved);
        }
        for (seq, at, occurred_at, resource, of, entry_type, amount) in rows {
            after = (at, seq);
            let entry_type = entry_type.parse()?;
            if of == kind.as_str() && types.contains(&entry_type) && period.contains(occurred_at) {
                let amount = amount_of(seq, &amount)?;
                *moved.entry(resource).or_default() += if entry_type == EntryType::Reversed {
                    -amount
                } else {
                    amount
                };
            }
        }
    }
}

fn amount_of(seq: i64, text: &str) -> Result<BigDecimal> {
    text.parse()
        .with_context(|| format!("the amount of entry {seq} is damaged; restore it from a backup"))
}

/// What a resource's entries add up to, for each account.
pub(in crate::ledger) type Booked = BTreeMap<Account, Movements>;

/// For each of these resources that has any entry.
pub(in crate::ledger) async fn booked(
    conn: &mut Conn,
    resources: &[i64],
) -> Result<HashMap<i64, Booked>> {
    type Row = (
        i64,
        i64,
        Moment,
        String,
        String,
        String,
        String,
        String,
        String,
    );
    let sql = "SELECT resource, seq, occurred_at, source, type, amount, kind, token, network
        FROM ({rows}) AS wanted CROSS JOIN entries WHERE resource = column1";
    let rows: Vec<Row> = conn
        .bulk(sql, resources.iter().map(|seq| values![*seq]).collect())
        .await?;
    let mut booked = HashMap::<_, Booked>::new();
    for (resource, seq, occurred_at, source, entry_type, amount, kind, token, network) in rows {
        let account = Account {
            kind: kind.parse()?,
            token,
            network,
        };
        let movement = Movement {
            occurred_at,
            source,
            entry_type: entry_type.parse()?,
        };
        let movements = booked
            .entry(resource)
            .or_default()
            .entry(account)
            .or_default();
        *movements.entry(movement).or_default() += amount_of(seq, &amount)?;
    }
    Ok(booked)
}

/// A resource's lower segments, lowest first. One that cannot be read is left out.
async fn segments(
    conn: &mut Conn,
    condition: &str,
    arguments: Vec<Value<'_>>,
) -> Result<Vec<Segment>> {
    let sql = format!("SELECT content FROM book_segments WHERE resource = $1 {condition}");
    let rows: Vec<(Vec<u8>,)> = conn.all(&sql, arguments).await?;
    Ok(rows
        .iter()
        .filter_map(|(content,)| serde_json::from_slice(content).ok())
        .collect())
}

pub(super) async fn all_segments(conn: &mut Conn, resource: i64) -> Result<Vec<Segment>> {
    segments(conn, "ORDER BY first_version", values![resource]).await
}

pub(super) async fn segment_of(
    conn: &mut Conn,
    resource: i64,
    version: Option<i64>,
) -> Result<Segment> {
    let found = segments(
        conn,
        "AND first_version <= $2 ORDER BY first_version DESC LIMIT 1",
        values![resource, version.unwrap_or(LOWEST)],
    )
    .await?;
    let sound = found.into_iter().find(|segment| segment.holds(version));
    sound.context(DAMAGED)
}

/// Those with an answer that an event of this version, known to Relay since then, may lift.
pub(super) async fn lifted_segments(
    conn: &mut Conn,
    resource: i64,
    (version, known_at): (i64, Moment),
) -> Result<Vec<Segment>> {
    segments(
        conn,
        "AND floats_until > $2 AND first_version + 0 < $3",
        values![resource, known_at, version],
    )
    .await
}

/// `cleared` are the resources whose earlier segments go.
pub(super) fn save_segments(
    writes: &mut Writes,
    cleared: &[i64],
    segments: &[(i64, Segment)],
) -> Result<()> {
    writes.rows(
        "DELETE FROM book_segments WHERE resource IN ({rows})",
        cleared.iter().map(|seq| values![*seq]).collect(),
    )?;
    let rows = segments.iter().map(|(resource, segment)| {
        Ok(values![
            *resource,
            segment.from.unwrap_or(LOWEST),
            segment.floats_until(),
            serde_json::to_vec(segment)?
        ])
    });
    let sql = "INSERT INTO book_segments (resource, first_version, floats_until, content) {rows}
        ON CONFLICT (resource, first_version) DO UPDATE SET floats_until = excluded.floats_until, content = excluded.content";
    writes.rows(sql, rows.collect::<Result<_>>()?)
}
