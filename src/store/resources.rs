//! Resources: the stored projection, and the columns that filters and views read.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::page::Listing;
use super::value::{Value, values};
use super::{Conn, Page, PageRequest, column_text};
use crate::projection::{
    Amount, Attention, FactName, FactState, Key, Kind, Label, Projection, Resource, Timing, is_hexadecimal,
};
use crate::time::Moment;

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub seq: i64,
    pub key: Key,
    pub listed: bool,
    pub revision: i64,
    /// The source of its `funding.funded`, once that was signalled. No rebuild clears it.
    pub signal: Option<String>,
    pub projection: Projection,
    /// As it was loaded.
    filing: Option<Filing>,
}

/// The indexed columns that seldom change. SQLite rewrites an index whenever its column is set.
type Filing = (bool, Option<Moment>, [Option<String>; 4]);
const FILED_LABELS: [Label; 4] = [Label::Reference, Label::WalletId, Label::TxHash, Label::Token];

impl Record {
    /// Not yet listed.
    pub fn new(seq: i64, key: Key, now: Moment) -> Self {
        let projection = Projection::new(key.kind, now);
        Self { seq, key, listed: false, revision: 0, signal: None, projection, filing: None }
    }

    fn filing(&self) -> Filing {
        let evidence = &self.projection.evidence;
        (self.listed, evidence.first_observed_at, FILED_LABELS.map(|label| evidence.label(label).map(str::to_owned)))
    }

    pub fn resource(&self) -> Resource {
        Resource::of(&self.projection, &self.key.id, self.revision)
    }
}

type Stored = (i64, String, i64, i64, Option<String>, Vec<u8>);
const STORED: &str = "seq, id, listed, revision, signal, state";

fn decode((seq, id, listed, revision, signal, state): Stored) -> Result<Record> {
    let projection: Projection =
        serde_json::from_slice(&state).with_context(|| format!("the stored state of {id:?} is damaged"))?;
    let key = Key { kind: projection.kind, id };
    let record = Record { seq, key, listed: listed != 0, revision, signal, projection, filing: None };
    Ok(Record { filing: Some(record.filing()), ..record })
}

pub(crate) async fn by_keys(conn: &mut Conn, keys: &[&Key]) -> Result<Vec<Record>> {
    let sql =
        format!("SELECT {STORED} FROM ({{rows}}) AS wanted CROSS JOIN resources WHERE id = column1 AND kind = column2");
    let rows = keys.iter().map(|key| values![column_text(&key.id), key.kind.as_str()]).collect();
    conn.bulk(&sql, rows).await?.into_iter().map(decode).collect()
}

/// A listed resource.
pub(crate) async fn find(conn: &mut Conn, key: &Key) -> Result<Option<Record>> {
    Ok(by_keys(conn, &[key]).await?.pop().filter(|record| record.listed))
}

/// In the order of `seq`.
pub(crate) async fn by_seqs(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<Record>> {
    let sql = format!("SELECT {STORED} FROM ({{rows}}) AS wanted CROSS JOIN resources WHERE seq = column1");
    let mut rows: Vec<Stored> = conn.bulk(&sql, seqs.iter().map(|seq| values![*seq]).collect()).await?;
    rows.sort_by_key(|row| row.0);
    rows.into_iter().map(decode).collect()
}

pub(crate) async fn save(conn: &mut Conn, records: &[&Record], timing: &Timing) -> Result<()> {
    const FILING: &str = "listed, observed_at, reference, wallet_id, tx_hash, token";
    const CHANGING: &str = "revision, signal, version, status, network, \
        funding_state, funding_amount, funding_since, settlement_state, settlement_amount, settlement_since, \
        fee_state, fee_amount, fee_since, transfer_state, attention, fetch_at, sweep_at, overdue_from, state";
    let (filed, refiled): (Vec<&Record>, _) =
        records.iter().partition(|record| record.filing.as_ref().is_some_and(|filing| *filing == record.filing()));
    let all = format!("{FILING}, {CHANGING}");
    for (records, columns) in [(filed, CHANGING), (refiled, &all)] {
        let updates =
            columns.split(", ").map(|name| format!("{name} = excluded.{name}")).collect::<Vec<_>>().join(", ");
        let sql =
            format!("INSERT INTO resources (seq, kind, id, {all}) {{rows}} ON CONFLICT (seq) DO UPDATE SET {updates}");
        let rows = records.iter().map(|record| row(record, timing)).collect::<Result<_>>()?;
        conn.write_rows(&sql, rows).await?;
    }
    Ok(())
}

fn row<'a>(record: &'a Record, timing: &Timing) -> Result<Vec<Value<'a>>> {
    let Record { seq, key, listed, revision, signal, projection, .. } = record;
    let evidence = &projection.evidence;
    let text = |label| Value::from(evidence.label(label).map(column_text));
    let mut row = values![*seq, key.kind.as_str(), &key.id, *listed, evidence.first_observed_at];
    row.extend(FILED_LABELS.map(text));
    row.extend(values![*revision, signal.as_ref(), evidence.version()]);
    row.extend([Label::Status, Label::Network].map(text));
    let state = |name| evidence.state(name).map(FactState::as_str);
    for name in [FactName::Funding, FactName::Settlement, FactName::Fee] {
        // A word and not NULL, which PostgreSQL cannot read from an index in the order of `seq`.
        row.extend(values![
            state(name).unwrap_or("none"),
            evidence.amount(name).map(Amount::as_str),
            evidence.since(name)
        ]);
    }
    let attention = projection.attention.iter().map(|reason| reason.as_str()).collect::<Vec<_>>().join(",");
    let due = projection.due(timing);
    let [fetch_at, sweep_at] = [due.urgent, due.routine].map(|due| due.filter(|_| *listed).map(|(at, _)| at));
    let attention = Some(attention).filter(|reasons| !reasons.is_empty());
    row.extend(values![
        state(FactName::Transfer),
        attention,
        fetch_at,
        sweep_at,
        projection.overdue_watch(),
        serde_json::to_vec(projection)?
    ]);
    Ok(row)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub kind: Option<Kind>,
    /// `Some(None)`: never stated.
    pub funding: Option<Option<FactState>>,
    pub settlement: Option<Option<FactState>>,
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
}

pub(crate) async fn list(conn: &mut Conn, filter: &Filter, request: PageRequest) -> Result<Page<Record>> {
    let reason = filter.attention.flatten();
    let (from, column) =
        if reason.is_some() { ("attention a CROSS JOIN resources r", "a.resource") } else { ("resources r", "r.seq") };
    let exact_hash = filter.tx_hash.clone().filter(|hash| !is_hexadecimal(hash));
    let labels = [("reference =", &filter.reference), ("wallet_id =", &filter.wallet_id), ("tx_hash =", &exact_hash)];
    let mut listing = Listing::new(&format!("SELECT r.seq, CAST(length(r.state) AS BIGINT) FROM {from}"));
    // Written so, the condition rules out the broad indexes where a narrow one applies.
    let narrow =
        filter.attention.is_some() || filter.tx_hash.is_some() || labels.iter().any(|(_, label)| label.is_some());
    listing.require(if narrow { "listed <> 0" } else { "listed = 1" });
    listing.compare(if reason.is_some() { "a.kind =" } else { "r.kind =" }, filter.kind.map(Kind::as_str));
    listing.compare("r.seq = a.resource AND a.reason =", reason.map(Attention::as_str));
    if filter.attention == Some(None) {
        listing.require("r.attention IS NOT NULL");
    }
    for (column, state) in [("funding_state", filter.funding), ("settlement_state", filter.settlement)] {
        // In the text and not bound, so that a plan made for a common state never serves a rare one.
        if let Some(state) = state {
            listing.require(&format!("{column} = '{}'", state.map_or("none", FactState::as_str)));
        }
    }
    for (comparison, label) in labels {
        listing.compare(comparison, label.as_deref().map(column_text));
    }
    let lower = |label: &Option<String>| label.as_deref().map(|label| column_text(label).to_ascii_lowercase());
    listing.compare("tx_hash IS NOT NULL AND lower(tx_hash) =", lower(&filter.tx_hash));
    listing.compare(conn.dialect("lower(token) =", "lower(token COLLATE \"C\") ="), lower(&filter.token));
    listing.compare("observed_at >=", filter.from);
    listing.compare("observed_at <", filter.to);
    if let Some((Moment(from), Moment(to))) = filter.since {
        let within =
            ["funding", "settlement", "fee"].map(|fact| format!("({fact}_since >= {from} AND {fact}_since < {to})"));
        listing.require(&format!("({})", within.join(" OR ")));
    }
    let Page { items, next } = listing.positions(conn, column, request).await?;
    let mut items = by_seqs(conn, &items).await?;
    if request.newest_first {
        items.reverse();
    }
    Ok(Page { items, next })
}

/// The key of every row, listed or not, without reading its state.
pub(crate) async fn keys(conn: &mut Conn, request: PageRequest) -> Result<Page<Key>> {
    keys_of(conn, "resources", request).await
}

pub(crate) async fn keys_by_seq(conn: &mut Conn, seqs: &[i64]) -> Result<HashMap<i64, Key>> {
    let sql = "SELECT seq, kind, id FROM ({rows}) AS wanted CROSS JOIN resources WHERE seq = column1";
    let rows: Vec<(i64, String, String)> = conn.bulk(sql, seqs.iter().map(|seq| values![*seq]).collect()).await?;
    rows.into_iter().map(|(seq, kind, id)| Ok((seq, Key { kind: kind.parse()?, id }))).collect()
}

pub(super) async fn keys_of(conn: &mut Conn, table: &str, request: PageRequest) -> Result<Page<Key>> {
    let page = Listing::new(&format!("SELECT seq, kind, id FROM {table}"))
        .page(conn, "seq", request, |row: &(i64, String, String)| row.0)
        .await?;
    let items = page.items.into_iter().map(|(_, kind, id)| Ok(Key { kind: kind.parse()?, id }));
    Ok(Page { items: items.collect::<Result<_>>()?, next: page.next })
}

/// Resources that have awaited settlement since before `moment`, and do not show it yet.
pub(crate) async fn newly_overdue(conn: &mut Conn, moment: Moment, limit: usize) -> Result<Vec<i64>> {
    let sql = "SELECT seq, CAST(length(state) AS BIGINT) FROM resources WHERE overdue_from < $1 ORDER BY overdue_from LIMIT $2";
    Ok(super::page::within_budget(&conn.all(sql, values![moment, limit]).await?))
}

pub(crate) async fn any_signalled(conn: &mut Conn, kind: Kind) -> Result<bool> {
    let sql = "SELECT seq FROM resources WHERE listed = 1 AND kind = $1 AND signal IS NOT NULL LIMIT 1";
    Ok(!conn.numbers(sql, values![kind.as_str()]).await?.is_empty())
}
