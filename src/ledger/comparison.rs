//! Holds a statement from outside against the ledger.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use bigdecimal::{BigDecimal, Zero};
use serde::Serialize;

use super::resources::{self, Filter, Record};
use super::{Ledger, PageRequest, books};
use crate::projection::{EntryType, FactName, Key, Kind, Label, is_hexadecimal};
use crate::time::Period;

/// The rows of a statement that share an id.
#[derive(Default)]
pub(crate) struct Stated {
    pub lines: Vec<u64>,
    /// Their sum, if the statement has amounts.
    pub amount: Option<BigDecimal>,
    /// As written beside the amounts.
    pub tokens: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Comparison {
    /// In the statement, and unknown to the ledger.
    pub missing_here: Vec<Finding>,
    /// With money in the period, and not in the statement.
    pub missing_there: Vec<Finding>,
    pub different: Vec<Finding>,
    /// The ids that agree, and whose money the books have at least partly in another period.
    #[serde(skip)]
    pub booked_elsewhere: Vec<String>,
}

#[derive(Default, Serialize)]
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

/// What the ledger has of one resource.
struct Money {
    id: String,
    token: Option<String>,
    /// As it stands. `None` if it counts and Relay gave no amount.
    now: Option<BigDecimal>,
    /// What of it moved in the period.
    moved: Option<BigDecimal>,
    goes_out: bool,
}

struct Scope {
    /// Without it, what came in, or for a withdrawal what went out.
    fact: Option<FactName>,
    period: Period,
    /// By resource. `None` if the period is all time.
    moved: Option<HashMap<i64, BigDecimal>>,
}

impl Scope {
    fn money(&self, record: &Record) -> Money {
        let evidence = &record.projection.evidence;
        let is_withdrawal = record.key.kind == Kind::WalletTransaction
            && evidence.state(FactName::Funding).is_none();
        let name = self.fact.unwrap_or(if is_withdrawal {
            FactName::Settlement
        } else {
            FactName::Funding
        });
        let counts = evidence.state(name).is_some_and(|state| state.has_money());
        let now = if counts {
            evidence.amount(name).map(|amount| amount.value())
        } else {
            Some(BigDecimal::zero())
        };
        let moved = match &self.moved {
            _ if now.is_none()
                && evidence
                    .since(name)
                    .is_some_and(|since| self.period.contains(since)) =>
            {
                None
            }
            Some(moved) => Some(moved.get(&record.seq).cloned().unwrap_or_default()),
            None => now.clone(),
        };
        Money {
            id: record.key.id.clone(),
            token: evidence.label(Label::Token).map(str::to_owned),
            now,
            moved,
            goes_out: name.goes_out(),
        }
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
        let types: &[EntryType] = match fact.filter(|name| name.goes_out()) {
            Some(name) => &Vec::from_iter(name.rule().books),
            None if fact.is_none() && !kind.settles_its_funding() => {
                &[EntryType::Received, EntryType::Reversed, EntryType::Settled]
            }
            None => &[EntryType::Received, EntryType::Reversed],
        };
        let mut scope = Scope {
            fact,
            period,
            moved: None,
        };
        if period.from.or(period.to).is_some() {
            scope.moved =
                Some(books::sql::moved(&mut self.store.read().await?, kind, types, period).await?);
        }
        let mut matched: HashMap<&str, Vec<Money>> = HashMap::new();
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
                    matched.insert(id, vec![scope.money(&record)]);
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
                let money = scope.money(record);
                if money.moved.as_ref().is_some_and(Zero::is_zero) {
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
                match unmatched.get(&money.id.to_lowercase()).or(by_hash) {
                    Some(stated) => matched.entry(stated).or_default().push(money),
                    None => comparison.missing_there.push(Finding {
                        here: plain(money.moved.as_ref()),
                        id: money.id,
                        ..Finding::default()
                    }),
                }
            }
        }
        let mut rows: Vec<_> = statement.iter().collect();
        rows.sort_by_key(|(_, stated)| stated.lines.first());
        for (id, stated) in rows {
            comparison.judge(id, stated, matched.remove(id.as_str()));
        }
        Ok(comparison)
    }
}

impl Comparison {
    /// A dashboard shows an amount as it stands, and a statement what moved in its period. Either agrees.
    fn judge(
        &mut self,
        id: &str,
        Stated {
            lines,
            amount,
            tokens,
        }: &Stated,
        ours: Option<Vec<Money>>,
    ) {
        let mut finding = Finding {
            id: id.to_owned(),
            lines: lines.clone(),
            here: None,
            there: plain(amount.as_ref()),
            to_fetch: vec![id.to_owned()],
        };
        let Some(ours) = ours else {
            return self.missing_here.push(finding);
        };
        let now: Option<BigDecimal> = ours.iter().map(|money| money.now.clone()).sum();
        let moved: Option<BigDecimal> = ours.iter().map(|money| money.moved.clone()).sum();
        // A statement may show what went out as negative.
        let there = amount.as_ref().map(|there| {
            if ours.iter().all(|money| money.goes_out) {
                there.abs()
            } else {
                there.clone()
            }
        });
        let mut known = ours.iter().filter_map(|money| money.token.as_ref());
        let other_token = known.find_map(|ours| {
            Some((
                ours,
                tokens
                    .iter()
                    .find(|theirs| !theirs.eq_ignore_ascii_case(ours))?,
            ))
        });
        let is_as_moved = there.is_some()
            && there == moved
            && moved.as_ref().is_some_and(|moved| !moved.is_zero());
        if other_token.is_some() || there.is_some() && there != now && !is_as_moved {
            finding.here = plain(now.as_ref());
            if let Some((ours, theirs)) = other_token {
                finding.here = finding.here.map(|amount| format!("{amount} {ours}"));
                finding.there = finding.there.map(|amount| format!("{amount} {theirs}"));
            }
            finding.to_fetch = ours.into_iter().map(|money| money.id).collect();
            self.different.push(finding);
        } else if !is_as_moved && moved != now {
            self.booked_elsewhere.push(finding.id);
        }
    }
}
