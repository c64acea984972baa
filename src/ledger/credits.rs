//! The credit policy, and an operator's acceptance of a customer deposit.

use anyhow::Result;

use super::audit::{Action, Remark};
use super::journal::{self, JournalLine, LineType};
use super::resources::{DecisionError, UnknownResource};
use super::seq::ResourceSeq;
use super::work::Queue;
use super::writer::Writer;
use super::{Ledger, head};
use crate::rules::{Attention, Credit, CreditPolicy, Key, Kind, Resource};
use crate::store::{list_text, values};

/// A new policy is applied immediately to this many waiting deposits. A background job handles the rest.
const AT_ONCE: usize = 500;

impl Ledger {
    pub async fn credit_policy(&self) -> Result<Option<CreditPolicy>> {
        head::read(&mut self.store.read().await?)
            .await?
            .credit_policy()
    }

    /// Stores the policy, and applies it to the deposits that show `not_accepted`.
    pub async fn set_credit_policy(&self, policy: &CreditPolicy, remark: Remark<'_>) -> Result<()> {
        let mut writer = Writer::begin(self).await?;
        let json = serde_json::to_string(policy)?;
        writer
            .writes
            .one("UPDATE ledger SET credit_policy = $1", values![&json])?;
        writer.audit(remark, Action::Put, format!("credit policy {json}"), None)?;
        // Queue the deposits for the overdue-settlement job. It saves each resource again, which applies the policy.
        let waiting = format!("FROM attention WHERE reason = '{}'", Attention::NotAccepted);
        let sql = format!(
            "INSERT INTO work (subject, queue, priority, due_at) SELECT subject, '{}', 0, 0 {waiting}
             ON CONFLICT (subject, queue) DO UPDATE SET due_at = 0",
            Queue::OVERDUE.0
        );
        writer.writes.one(&sql, vec![])?;
        let sql = format!("SELECT subject {waiting} LIMIT {AT_ONCE}");
        let first: Vec<ResourceSeq> = writer.conn.column(&sql, vec![]).await?;
        writer.commit().await?;
        self.resources().refresh(first).await
    }

    /// Accepts a customer deposit, whatever the policy says. A repeat changes nothing.
    pub async fn accept_deposit(
        &self,
        id: &str,
        remark: Remark<'_>,
    ) -> Result<Resource, DecisionError> {
        let key = Key {
            kind: Kind::CustomerDeposit,
            id: id.to_owned(),
        };
        let mut writer = Writer::begin(self).await?;
        let mut draft = writer.load_one(&key).await?;
        let record = &mut draft.record;
        if !record.listed || record.projection().is_empty() {
            return writer.refuse(UnknownResource(key).into()).await;
        }
        if record.state.credit == Credit::Accepted {
            writer.abandon().await?;
            return Ok(record.resource());
        }
        if !remark.is_about(record.revision) {
            return writer.refuse(DecisionError::Changed(key)).await;
        }
        let before = record.summary();
        record.state.credit = Credit::Accepted;
        let line = JournalLine {
            detail: Some(remark.note()),
            who: remark.who(),
            effect: list_text(&record.summary().effect(&before)),
            ..JournalLine::new(
                LineType::Acceptance,
                record.seq,
                writer.head.next_step(),
                writer.now,
            )
        };
        journal::add(&mut writer.writes, &[line], None)?;
        writer.audit(remark, Action::Accept, &key, Some(record.seq.into()))?;
        writer.save(std::slice::from_mut(&mut draft)).await?;
        writer.commit().await?;
        Ok(draft.record.resource())
    }
}
