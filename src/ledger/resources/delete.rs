//! Forgetting a resource that is known by its id alone, such as a mistyped one.

use super::{Resources, UnknownResource};
use crate::json::excerpt;
use crate::ledger::audit::{Action, Remark};
use crate::ledger::orders;
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::projection::Key;

#[derive(Debug, thiserror::Error)]
pub(crate) enum DeleteError {
    #[error(transparent)]
    Unknown(#[from] UnknownResource),
    #[error("Relay has told of {0}, so it stays")]
    Observed(Key),
    #[error("the order \"{}\" lists it; take it off that order first", excerpt(.0))]
    Listed(String),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Resources<'_> {
    /// Its row stays, unlisted, so that its revisions go on should Relay tell of it after all.
    pub async fn delete(self, key: &Key, remark: Remark<'_>) -> Result<(), DeleteError> {
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entry = unit.load_one(key).await?;
        let record = &mut entry.record;
        let refusal = if !record.listed {
            Some(UnknownResource(key.clone()).into())
        } else if !record.projection.evidence.is_empty() {
            Some(DeleteError::Observed(key.clone()))
        } else {
            orders::sql::of_payment(&mut unit.conn, record.seq)
                .await?
                .map(|order| DeleteError::Listed(order.reference))
        };
        if let Some(refusal) = refusal {
            unit.abandon().await?;
            return Err(refusal);
        }
        record.listed = false;
        record.projection.give_up_fetching();
        unit.audit(remark, Action::Delete, key, Some(record.seq))?;
        unit.save(vec![entry]).await?;
        unit.commit().await?;
        Ok(())
    }
}
