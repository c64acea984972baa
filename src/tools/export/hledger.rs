//! The books as a double-entry journal. What Relay holds is `assets:relay`, and each entry moves money between that
//! and the account of its type. Below each come the kind and the network, and the commodity is the token.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use chrono::Datelike;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::ledger::books::{BookEntry, PeriodBooks};
use crate::ledger::sums::Account;
use crate::rules::EntryType;
use crate::support::time::Timestamp;
use crate::support::zone::Zone;

const HELD: &str = "assets:relay";
/// A journal has no way to quote, so all else is written as in a URL. It is then ASCII, which hledger reads in any locale.
const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

fn text(outside: &str) -> String {
    if outside.is_empty() {
        "(none)".to_owned()
    } else {
        utf8_percent_encode(outside, UNSAFE).to_string()
    }
}

pub(crate) struct Journal {
    zone: Zone,
    /// hledger minds letter case, so each token and network gets one spelling.
    spellings: BTreeMap<String, String>,
}

impl Journal {
    /// Gives the journal's beginning, with the opening balances.
    pub fn begin(books: &PeriodBooks, zone: Zone) -> Result<(Self, String)> {
        let mut journal = Self {
            zone,
            spellings: BTreeMap::new(),
        };
        let mut labels: Vec<&String> = books
            .items
            .iter()
            .flat_map(|row| row.token.iter().chain(&row.network))
            .collect();
        labels.sort_unstable();
        for label in labels {
            journal
                .spellings
                .entry(label.to_ascii_lowercase())
                .or_insert_with(|| label.clone());
        }
        let mut out = format!("; Days are those of {zone}.\ndecimal-mark .\n");
        for row in books.items.iter().filter(|row| row.opening != "0") {
            writeln!(
                out,
                "\n{} opening balance",
                books
                    .period
                    .from
                    .map(|from| journal.date(from))
                    .unwrap_or_default()
            )?;
            out += &journal.postings([HELD, "equity:opening"], &row.account(), &row.opening);
        }
        Ok((journal, out))
    }

    pub fn transactions(&self, entries: &[BookEntry]) -> Result<String> {
        let mut out = String::new();
        for entry in entries {
            let accounts = match entry.entry_type {
                EntryType::Received => [HELD, "income:received"],
                EntryType::Reversed => ["income:reversed", HELD],
                EntryType::Settled => ["assets:settled", HELD],
                EntryType::Fees => ["expenses:fees", HELD],
                EntryType::Withheld => ["expenses:withheld", HELD],
                EntryType::UnknownAmount => continue,
            };
            let BookEntry {
                id,
                entry_type,
                kind,
                ..
            } = entry;
            write!(
                out,
                "\n{} ({id}) {entry_type} {kind} {}  ; source: {}",
                self.date(entry.at),
                text(&entry.resource),
                text(&entry.source)
            )?;
            if let Some(reference) = &entry.reference {
                write!(out, ", reference: {}", text(reference))?;
            }
            if entry.late {
                write!(out, ", late: {}", self.date(entry.occurred_at))?;
            }
            write!(
                out,
                "\n{}",
                self.postings(accounts, &entry.account(), &entry.amount)
            )?;
        }
        Ok(out)
    }

    fn date(&self, at: Timestamp) -> String {
        let day = self.zone.day_of(at.0);
        format!("{:04}-{:02}-{:02}", day.year(), day.month(), day.day())
    }

    fn postings(
        &self,
        [debit, credit]: [&str; 2],
        Account {
            kind,
            token,
            network,
        }: &Account,
        amount: &str,
    ) -> String {
        let [token, network] = [token, network].map(|label| {
            text(
                self.spellings
                    .get(&label.to_ascii_lowercase())
                    .unwrap_or(label),
            )
        });
        let negated = amount
            .strip_prefix('-')
            .map_or(format!("-{amount}"), str::to_owned);
        format!(
            "    {debit}:{kind}:{network}  {amount} \"{token}\"\n    {credit}:{kind}:{network}  {negated} \"{token}\"\n"
        )
    }
}
