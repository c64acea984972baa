//! Console sessions that were ended before they expired. Active sessions are not stored.

use anyhow::Result;

use super::Ledger;
use crate::store::values;
use crate::support::time::Moment;

impl Ledger {
    pub async fn end_session(&self, id: &str, expires_at: Moment) -> Result<()> {
        let mut conn = self.store.write().await?;
        conn.execute(
            "DELETE FROM ended_sessions WHERE expires_at < $1",
            values![Moment::now()],
        )
        .await?;
        let sql =
            "INSERT INTO ended_sessions (id, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        conn.execute(sql, values![id, expires_at]).await?;
        conn.commit().await
    }

    pub async fn has_session_ended(&self, id: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM ended_sessions WHERE id = $1";
        Ok(self.store.read().await?.count(sql, values![id]).await? > 0)
    }
}
