//! The tables `placed_orders` and `claims`.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::record::{CHANGING, OrderRecord, Stored};
use crate::ledger::packed::Sample;
use crate::ledger::resources::FORMAT;
use crate::projection::order::{MAX_PAYMENTS, Payment};
use crate::projection::{OrderAttention, OrderState, Projection};
use crate::store::{Conn, Listing, Page, PageRequest, Writes, column_text, values};
use crate::time::{Moment, Period};

/// The claimant of a payment with money that belongs to no order.
pub(super) const NOBODY: i64 = 0;

/// By their numbers.
pub(super) type Payments = BTreeMap<i64, Payment>;

pub(in crate::ledger) fn lookup(column: &str) -> String {
    format!(
        "SELECT seq, reference, placed_at, {CHANGING} FROM ({{rows}}) AS wanted CROSS JOIN placed_orders WHERE {column} = column1"
    )
}

pub(in crate::ledger) async fn by_references(
    conn: &mut Conn,
    references: &[&str],
) -> Result<Vec<OrderRecord>> {
    let rows = references
        .iter()
        .map(|reference| values![column_text(reference)]);
    conn.bulk(&lookup("reference"), rows.collect())
        .await?
        .into_iter()
        .map(Stored::decode)
        .collect()
}

/// In the order of `seq`.
pub(in crate::ledger) async fn by_seqs(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<OrderRecord>> {
    let mut rows: Vec<Stored> = conn
        .bulk(
            &lookup("seq"),
            seqs.iter().map(|seq| values![*seq]).collect(),
        )
        .await?;
    rows.sort_by_key(|row| row.seq);
    rows.into_iter().map(Stored::decode).collect()
}

pub(super) fn save(writes: &mut Writes, records: &[&OrderRecord]) -> Result<()> {
    let updates: Vec<String> = CHANGING
        .split(", ")
        .map(|name| format!("{name} = excluded.{name}"))
        .collect();
    let sql = format!(
        "INSERT INTO placed_orders (seq, reference, placed_at, {CHANGING}) {{rows}} ON CONFLICT (seq) DO UPDATE SET {}",
        updates.join(", ")
    );
    writes.rows(
        &sql,
        records
            .iter()
            .map(|record| record.row())
            .collect::<Result<_>>()?,
    )
}

pub(in crate::ledger) fn rename(writes: &mut Writes, order: i64, reference: &str) -> Result<()> {
    writes.one(
        "UPDATE placed_orders SET reference = $2 WHERE seq = $1",
        values![order, reference],
    )
}

/// The claimant of each of these payments that has a row.
pub(super) async fn claims(conn: &mut Conn, payments: &[i64]) -> Result<HashMap<i64, i64>> {
    let sql = "SELECT payment, claimant FROM ({rows}) AS wanted CROSS JOIN claims WHERE payment = column1";
    let rows: Vec<(i64, i64)> = conn
        .bulk(sql, payments.iter().map(|seq| values![*seq]).collect())
        .await?;
    Ok(rows.into_iter().collect())
}

pub(in crate::ledger) async fn of_payment(
    conn: &mut Conn,
    payment: i64,
) -> Result<Option<OrderRecord>> {
    let claimants: Vec<i64> = claims(conn, &[payment]).await?.into_values().collect();
    Ok(by_seqs(conn, &claimants).await?.pop())
}

/// Each payment with its claimant, or with none if it is to have no row.
pub(super) fn save_claims(writes: &mut Writes, claims: &[(i64, Option<i64>)]) -> Result<()> {
    let gone = claims
        .iter()
        .filter(|(_, claimant)| claimant.is_none())
        .map(|(payment, _)| values![*payment]);
    writes.rows(
        "DELETE FROM claims WHERE payment IN ({rows})",
        gone.collect(),
    )?;
    let made = claims
        .iter()
        .filter_map(|(payment, claimant)| Some(values![*payment, (*claimant)?]));
    writes.rows("INSERT INTO claims (payment, claimant) {rows} ON CONFLICT (payment) DO UPDATE SET claimant = excluded.claimant", made.collect())
}

/// Those of these payments with money that lack the row that they should have.
pub(in crate::ledger) async fn lacking_claims(
    conn: &mut Conn,
    payments: &[i64],
) -> Result<Vec<i64>> {
    let sql = "SELECT column1 FROM ({rows}) AS wanted CROSS JOIN ledger
        WHERE orders > 0 AND before_orders < column1 AND NOT EXISTS (SELECT 1 FROM claims WHERE payment = column1)";
    let found = conn
        .bulk(sql, payments.iter().map(|seq| values![*seq]).collect())
        .await?;
    Ok(found.into_iter().map(|(payment,)| payment).collect())
}

#[derive(sqlx::FromRow)]
struct PaymentRow {
    seq: i64,
    id: String,
    reference: Option<String>,
    token: Option<String>,
    network: Option<String>,
    funding_state: Option<String>,
    funding_amount: Option<String>,
    funding_since: Option<Moment>,
    state: Vec<u8>,
    format: i64,
    erased: i64,
}

const PAYMENT: &str = "seq, id, reference, token, network, funding_state, funding_amount, funding_since, state, format, erased";

impl PaymentRow {
    fn decode(self) -> (i64, Payment) {
        let state = self.funding_state.and_then(|state| state.parse().ok());
        let amount = self.funding_amount.and_then(|amount| amount.parse().ok());
        let projection = serde_json::from_slice::<Projection>(&Sample::State.unpack(self.state));
        let payment = Payment {
            funding: state
                .zip(self.funding_since)
                .map(|(state, since)| (state, amount, since)),
            // One that an upgrade has yet to read again may turn out otherwise.
            is_in_doubt: self.format < FORMAT
                || projection
                    .ok()
                    .is_none_or(|projection| projection.is_in_doubt()),
            is_erased: self.erased != 0,
            id: self.id,
            reference: self.reference,
            token: self.token,
            network: self.network,
        };
        (self.seq, payment)
    }
}

pub(in crate::ledger) fn payments_query() -> String {
    format!(
        "SELECT claimant, {PAYMENT} FROM ({{rows}}) AS wanted CROSS JOIN claims CROSS JOIN resources WHERE claimant = column1 AND seq = payment"
    )
}

/// For each of these orders that has any.
pub(super) async fn payments_of(conn: &mut Conn, orders: &[i64]) -> Result<HashMap<i64, Payments>> {
    #[derive(sqlx::FromRow)]
    struct Claimed {
        claimant: i64,
        #[sqlx(flatten)]
        payment: PaymentRow,
    }
    let mut found = HashMap::<i64, Payments>::new();
    for Claimed { claimant, payment } in conn
        .bulk(
            &payments_query(),
            orders.iter().map(|seq| values![*seq]).collect(),
        )
        .await?
    {
        found
            .entry(claimant)
            .or_default()
            .extend([payment.decode()]);
    }
    Ok(found)
}

/// The payments that an order lists, and those that name it and belong to no order: one more than it could take.
pub(super) async fn candidates(conn: &mut Conn, record: &OrderRecord) -> Result<Payments> {
    let by_id = format!(
        "SELECT {PAYMENT} FROM ({{rows}}) AS wanted CROSS JOIN resources WHERE id = column1 AND kind = 'payment'"
    );
    let mut rows: Vec<PaymentRow> = conn
        .bulk(
            &by_id,
            record
                .standing
                .terms
                .payments
                .iter()
                .map(|id| values![id])
                .collect(),
        )
        .await?;
    let by_reference = format!(
        "SELECT {PAYMENT} FROM resources WHERE reference = $1 AND kind = 'payment'
        AND NOT EXISTS (SELECT 1 FROM claims WHERE payment = seq AND claimant <> {NOBODY}) ORDER BY seq LIMIT $2"
    );
    rows.extend(
        conn.all(
            &by_reference,
            values![&record.reference, MAX_PAYMENTS + 1 + rows.len()],
        )
        .await?,
    );
    Ok(rows.into_iter().map(PaymentRow::decode).collect())
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OrderFilter {
    pub state: Option<OrderState>,
    /// `Some(None)`: any reason.
    pub attention: Option<Option<OrderAttention>>,
    /// When it was placed.
    pub period: Period,
}

/// The query, and the column that orders it.
pub(in crate::ledger) fn listing(filter: &OrderFilter) -> (Listing<'static>, &'static str) {
    let reason = filter.attention.flatten();
    let (from, column) = match reason {
        Some(_) => ("attention a CROSS JOIN placed_orders o", "a.resource"),
        None => ("placed_orders o", "o.seq"),
    };
    let mut listing = Listing::new(&format!(
        "SELECT o.seq, CAST(length(payments) + length(listed) AS BIGINT) FROM {from}"
    ));
    listing.compare(
        "a.kind = 'order' AND o.seq = a.resource AND a.reason =",
        reason.map(OrderAttention::as_str),
    );
    if filter.attention == Some(None) {
        listing.require("o.attention IS NOT NULL");
    }
    // In the text and not bound, so that a plan made for a common state never serves a rare one. Beside `attention`,
    // which is the narrower, it must not choose the index.
    if let Some(state) = filter.state {
        listing.require(&format!(
            "state{} = '{state}'",
            if filter.attention.is_some() {
                " || ''"
            } else {
                ""
            }
        ));
    }
    listing.compare("placed_at >=", filter.period.from.map(|at| at.0));
    listing.compare("placed_at <", filter.period.to.map(|at| at.0));
    (listing, column)
}

pub(in crate::ledger) async fn list(
    conn: &mut Conn,
    filter: &OrderFilter,
    request: PageRequest,
) -> Result<Page<OrderRecord>> {
    let (listing, column) = listing(filter);
    let Page { items, next } = listing.positions(conn, column, request).await?;
    let mut items = by_seqs(conn, &items).await?;
    if request.newest_first {
        items.reverse();
    }
    Ok(Page { items, next })
}

pub(in crate::ledger) async fn count_in(conn: &mut Conn, state: OrderState) -> Result<i64> {
    conn.count(
        &format!("SELECT count(*) FROM placed_orders WHERE state = '{state}'"),
        vec![],
    )
    .await
}
