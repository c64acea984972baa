//! Caches the profile in force, so that it is parsed only once.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use super::sql;
use crate::ledger::head;
use crate::relay::profile::Profile;
use crate::store::Conn;

/// Holds one profile and its generation, a number that rises whenever another profile comes into force.
#[derive(Default)]
pub(crate) struct ProfileCache(Mutex<Option<(i64, Arc<Profile>)>>);

impl ProfileCache {
    pub async fn in_force(&self, conn: &mut Conn) -> Result<Arc<Profile>> {
        let generation = head::read(conn).await?.profile;
        self.get(conn, generation).await
    }

    pub async fn get(&self, conn: &mut Conn, generation: i64) -> Result<Arc<Profile>> {
        let cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, profile)) = cache().as_ref().filter(|(cached, _)| *cached == generation) {
            return Ok(profile.clone());
        }
        let document = sql::document(conn, generation).await?.unwrap_or_default();
        let profile = Arc::new(
            Profile::stored(&document)
                .context("cannot read the profile that is stored in the database")?,
        );
        *cache() = Some((generation, profile.clone()));
        Ok(profile)
    }
}
