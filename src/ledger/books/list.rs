//! Lists of entries.

use anyhow::Result;

use super::BookEntry;
use crate::ledger::sums::Account;
use crate::rules::{EntryType, Kind};
use crate::store::{Conn, Listing, Page, PageRequest, column_text, values};
use crate::support::time::{Moment, Period, Timestamp};

#[derive(Clone, Debug, Default)]
pub(crate) struct EntryFilter {
    pub period: Period,
    pub kind: Option<Kind>,
    /// In any letter case. Empty for none.
    pub token: Option<String>,
    pub network: Option<String>,
    /// Without it, the list has every type that moves money.
    pub entry_type: Option<EntryType>,
    /// Relay's id.
    pub resource: Option<String>,
    /// Leaves out those that were booked after this one.
    pub last_entry: Option<i64>,
}

#[derive(sqlx::FromRow)]
struct EntryRow {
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

impl EntryRow {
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
                .column::<i64>("SELECT at FROM entries WHERE seq = $1", values![seq])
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
            .column::<i64>(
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
        .page(conn, &format!("{at}, seq"), first, |row: &EntryRow| row.seq)
        .await?;
    Ok(Page {
        items: items
            .into_iter()
            .map(EntryRow::entry)
            .collect::<Result<_>>()?,
        next,
    })
}
