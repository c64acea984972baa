//! Holds a statement from outside against the ledger.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use bigdecimal::{BigDecimal, Zero};
use serde::Serialize;

use super::resources::{self, Filter, Record};
use super::{Ledger, PageRequest};
use crate::projection::{FactName, Key, Kind, Label, is_hexadecimal};
use crate::time::{Moment, Period};

/// The rows of a statement that share an id.
#[derive(Default)]
pub(crate) struct Stated {
    pub lines: Vec<u64>,
    /// Their sum, if the statement has amounts.
    pub amount: Option<BigDecimal>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Comparison {
    /// In the statement, and unknown to the ledger.
    pub missing_here: Vec<Finding>,
    /// With money in the period, and not in the statement.
    pub missing_there: Vec<Finding>,
    pub different: Vec<Finding>,
}

#[derive(Serialize)]
pub(crate) struct Finding {
    pub id: String,
    pub lines: Vec<u64>,
    /// The ledger's amount, and the statement's.
    pub here: Option<String>,
    pub there: Option<String>,
    /// The resources that a fetch could settle it for.
    #[serde(skip)]
    pub to_fetch: Vec<String>,
}

struct Money {
    /// `None` if it counts and Relay gave no amount.
    amount: Option<BigDecimal>,
    since: Option<Moment>,
}

/// Without a `fact`, what came in, or for a withdrawal what went out.
fn money(record: &Record, fact: Option<FactName>) -> Money {
    let evidence = &record.projection.evidence;
    let is_withdrawal =
        record.key.kind == Kind::WalletTransaction && evidence.state(FactName::Funding).is_none();
    let name = fact.unwrap_or(if is_withdrawal {
        FactName::Settlement
    } else {
        FactName::Funding
    });
    match evidence.state(name).filter(|state| state.has_money()) {
        Some(_) => Money {
            amount: evidence.amount(name).map(|amount| amount.value()),
            since: evidence.since(name),
        },
        None => Money {
            amount: Some(BigDecimal::zero()),
            since: None,
        },
    }
}

fn plain(amount: Option<&BigDecimal>) -> Option<String> {
    amount.map(|amount| amount.normalized().to_plain_string())
}

impl Ledger {
    /// A statement's id is a resource's. Failing that, it is the id in another letter case, or the transaction hash,
    /// of those with money in the period.
    pub async fn compare(
        &self,
        kind: Kind,
        fact: Option<FactName>,
        period: Period,
        statement: &BTreeMap<String, Stated>,
    ) -> Result<Comparison> {
        let mut matched: HashMap<&str, Vec<(String, Money)>> = HashMap::new();
        for ids in statement.keys().collect::<Vec<_>>().chunks(500) {
            let keys: Vec<Key> = ids
                .iter()
                .map(|id| Key {
                    kind,
                    id: (*id).clone(),
                })
                .collect();
            let mut conn = self.store.read().await?;
            let found =
                resources::sql::by_keys(&mut conn, &keys.iter().collect::<Vec<_>>()).await?;
            for record in self.resources().readable(&mut conn, found).await? {
                if let Some((id, _)) = statement
                    .get_key_value(&record.key.id)
                    .filter(|_| !record.projection.evidence.is_empty())
                {
                    matched.insert(id, vec![(id.clone(), money(&record, fact))]);
                }
            }
        }
        let unmatched = statement
            .keys()
            .filter(|id| !matched.contains_key(id.as_str()));
        let unmatched: HashMap<String, &String> =
            unmatched.map(|id| (id.to_lowercase(), id)).collect();

        let mut comparison = Comparison::default();
        let filter = Filter {
            kind: Some(kind),
            ..Filter::default()
        };
        let mut pager = PageRequest::first(1000).pager();
        while let Some(records) = pager
            .next(|page| self.resources().list(&filter, page))
            .await?
        {
            for record in records
                .iter()
                .filter(|record| !statement.contains_key(&record.key.id))
            {
                let (id, money) = (record.key.id.clone(), money(record, fact));
                if !money.since.is_some_and(|since| period.contains(since))
                    || money.amount.as_ref().is_some_and(Zero::is_zero)
                {
                    continue;
                }
                let by_hash = record
                    .projection
                    .evidence
                    .label(Label::TxHash)
                    .and_then(|hash| {
                        unmatched
                            .get(&hash.to_lowercase())
                            .filter(|stated| is_hexadecimal(hash) || **stated == hash)
                    });
                match unmatched.get(&id.to_lowercase()).or(by_hash) {
                    Some(stated) => matched.entry(stated).or_default().push((id, money)),
                    None => comparison.missing_there.push(Finding {
                        id,
                        lines: Vec::new(),
                        here: plain(money.amount.as_ref()),
                        there: None,
                        to_fetch: Vec::new(),
                    }),
                }
            }
        }

        for (id, Stated { lines, amount }) in statement {
            let mut finding = Finding {
                id: id.clone(),
                lines: lines.clone(),
                here: None,
                there: plain(amount.as_ref()),
                to_fetch: vec![id.clone()],
            };
            let Some(ours) = matched.remove(id.as_str()) else {
                comparison.missing_here.push(finding);
                continue;
            };
            let here: Option<BigDecimal> = ours.iter().map(|(_, money)| money.amount.clone()).sum();
            let goes_out = kind == Kind::WalletTransaction
                || fact.is_some_and(|fact| fact != FactName::Funding);
            // A statement may show what went out as negative.
            if amount.as_ref().is_some_and(|there| {
                here != Some(if goes_out { there.abs() } else { there.clone() })
            }) {
                (finding.here, finding.to_fetch) = (
                    plain(here.as_ref()),
                    ours.into_iter().map(|(id, _)| id).collect(),
                );
                comparison.different.push(finding);
            }
        }
        for findings in [&mut comparison.missing_here, &mut comparison.different] {
            findings.sort_by_key(|finding| finding.lines.first().copied());
        }
        Ok(comparison)
    }
}
