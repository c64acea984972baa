//! The books as the API, the commands and the console all show them.

use bigdecimal::{BigDecimal, ToPrimitive, Zero};
use serde::Serialize;
use utoipa::ToSchema;

use crate::ledger::sums::Account;
use crate::rules::books::Turnover;
use crate::rules::{EntryType, Kind};
use crate::support::time::{Period, Timestamp};

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PeriodBooks {
    #[serde(flatten)]
    pub period: Period,
    /// No figure before this time ever changes.
    pub closed_to: Option<Timestamp>,
    pub items: Vec<BookRow>,
    /// The entries up to this one are in the figures.
    #[serde(skip)]
    pub last_entry: i64,
}

/// Exact sums of one account's entries.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BookRow {
    pub kind: Kind,
    pub token: Option<String>,
    pub network: Option<String>,
    pub opening: String,
    pub received: String,
    pub reversed: String,
    pub settled: String,
    pub fees: String,
    pub withheld: String,
    /// Opening plus received, less the other four.
    pub closing: String,
    /// Facts that count at the period's end and have no amount, so that `closing` lacks them.
    pub unknown_amounts: i64,
}

pub(super) fn plain(amount: &BigDecimal) -> String {
    amount.normalized().to_plain_string()
}

impl BookRow {
    pub const COLUMNS: [&str; 11] = [
        "kind",
        "token",
        "network",
        "opening",
        "received",
        "reversed",
        "settled",
        "fees",
        "withheld",
        "closing",
        "unknown_amounts",
    ];

    /// `None` if it has nothing to show.
    pub(super) fn new(account: Account, earlier: &Turnover, within: &Turnover) -> Option<Self> {
        let (opening, unknown) = (
            earlier.net(),
            &earlier[EntryType::UnknownAmount] + &within[EntryType::UnknownAmount],
        );
        let (kind, [token, network]) = (account.kind, account.labels());
        let [received, reversed, settled, fees, withheld, _] = within.0.each_ref().map(plain);
        (!(opening.is_zero() && within.is_zero() && unknown.is_zero())).then(|| Self {
            kind,
            token,
            network,
            opening: plain(&opening),
            received,
            reversed,
            settled,
            fees,
            withheld,
            closing: plain(&(&opening + within.net())),
            unknown_amounts: unknown.to_i64().unwrap_or_default(),
        })
    }

    pub fn account(&self) -> Account {
        let [token, network] =
            [&self.token, &self.network].map(|label| label.clone().unwrap_or_default());
        Account {
            kind: self.kind,
            token,
            network,
        }
    }

    pub fn movements(&self) -> [(EntryType, &String); 5] {
        use EntryType::*;
        [
            (Received, &self.received),
            (Reversed, &self.reversed),
            (Settled, &self.settled),
            (Fees, &self.fees),
            (Withheld, &self.withheld),
        ]
    }

    pub fn cells(&self) -> Vec<String> {
        let Account {
            kind,
            token,
            network,
        } = self.account();
        let mut cells = vec![kind.to_string(), token, network, self.opening.clone()];
        cells.extend(self.movements().map(|(_, sum)| sum.clone()));
        cells.extend([self.closing.clone(), self.unknown_amounts.to_string()]);
        cells
    }
}

/// One movement of money, or a correction of one. It never changes.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BookEntry {
    /// Rises in the order of booking.
    pub id: i64,
    /// Its date in the books: `occurredAt`, or the close if it is late.
    pub at: Timestamp,
    pub occurred_at: Timestamp,
    pub booked_at: Timestamp,
    /// It belongs in a period that was closed when it was booked.
    pub late: bool,
    #[serde(rename = "type")]
    pub entry_type: EntryType,
    /// Negative where it takes back an earlier entry, or a settlement or fee fell.
    pub amount: String,
    /// What it adds to the closing figure.
    pub signed_amount: String,
    /// It corrects an earlier entry, as after an event that came out of order.
    pub correction: bool,
    pub kind: Kind,
    /// Relay's id.
    pub resource: String,
    pub reference: Option<String>,
    pub wallet_id: Option<String>,
    /// The reference of the order that its payment belongs to now.
    pub order: Option<String>,
    pub token: Option<String>,
    pub network: Option<String>,
    /// The id of the event whose movement it books or corrects, or `fetch`.
    pub source: String,
}

impl BookEntry {
    pub fn account(&self) -> Account {
        let [token, network] =
            [&self.token, &self.network].map(|label| label.clone().unwrap_or_default());
        Account {
            kind: self.kind,
            token,
            network,
        }
    }
}
