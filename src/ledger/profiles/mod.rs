//! Which profile is in force. The database decides, so that all instances read events alike and
//! one that was started with an old profile cannot undo a rebuild.

pub(crate) mod recent;
pub(super) mod sql;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use super::unit::{Mode, UnitOfWork};
use super::{Ledger, head, resources};
use crate::relay::overrides;
use crate::relay::profile::Profile;
use crate::store::Conn;

/// A body is tried with no more of the earlier profiles.
const MAX_EARLIER: usize = 16;

pub(super) struct ProfileHistory {
    pub in_force: Arc<Profile>,
    /// Those that no rebuild has replaced, newest first.
    pub earlier: Vec<Profile>,
}

/// By generation, which rises whenever another profile comes into force.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<(i64, Arc<ProfileHistory>)>>);

impl Cache {
    pub async fn get(&self, conn: &mut Conn, generation: i64) -> Result<Arc<ProfileHistory>> {
        let cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, history)) = cache().as_ref().filter(|(cached, _)| *cached == generation) {
            return Ok(history.clone());
        }
        let document = sql::document(conn, generation).await?.unwrap_or_default();
        let in_force = Profile::stored(&document)
            .context("cannot read the profile that is stored in the database")?;
        let earlier = sql::all(conn)
            .await?
            .into_iter()
            .filter(|(_, replaced)| !replaced);
        let earlier = earlier
            .filter_map(|(document, _)| Profile::stored(&document).ok())
            .filter(|profile| *profile != in_force);
        let history = Arc::new(ProfileHistory {
            earlier: earlier.take(MAX_EARLIER).collect(),
            in_force: Arc::new(in_force),
        });
        *cache() = Some((generation, history.clone()));
        Ok(history)
    }
}

/// How a configured profile stands to the one in force.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub(crate) enum ProfileStanding {
    #[strum(to_string = "this profile is in force")]
    InForce,
    #[strum(
        to_string = "the stored events were read with another profile; `relay-receiver rebuild --check` shows what this one changes"
    )]
    New,
    #[strum(
        to_string = "a rebuild has replaced this profile, and the newer one stays in force; update RELAY_PROFILE"
    )]
    Replaced,
    #[strum(
        to_string = "this profile changes the ids of funded resources, so it comes into force only with `relay-receiver rebuild`"
    )]
    ChangesIds,
}

#[derive(Clone, Copy)]
pub(crate) struct Profiles<'a>(&'a Ledger);

impl Ledger {
    pub fn profiles(&self) -> Profiles<'_> {
        Profiles(self)
    }
}

impl Profiles<'_> {
    pub async fn in_force(self) -> Result<Arc<Profile>> {
        Ok(self
            .history(&mut self.0.store.read().await?)
            .await?
            .in_force
            .clone())
    }

    pub async fn overrides_in_force(self) -> Result<toml::Table> {
        let mut conn = self.0.store.read().await?;
        let generation = head::read(&mut conn).await?.profile;
        overrides::of(
            &sql::document(&mut conn, generation)
                .await?
                .unwrap_or_default(),
        )
    }

    pub(super) async fn history(self, conn: &mut Conn) -> Result<Arc<ProfileHistory>> {
        let generation = head::read(conn).await?.profile;
        self.0.profile_cache.get(conn, generation).await
    }

    pub async fn standing(self, document: &str) -> Result<ProfileStanding> {
        let in_force = self.in_force().await?;
        standing(
            &mut self.0.store.read().await?,
            &in_force,
            &Profile::with(document)?,
        )
        .await
    }

    /// Puts a starting service's profile in force, unless that would do harm.
    pub async fn offer(self, document: &str) -> Result<ProfileStanding> {
        let offered = Profile::with(document)?;
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let standing = standing(&mut unit.conn, &unit.profiles.in_force, &offered).await?;
        if standing == ProfileStanding::New
            || (standing == ProfileStanding::InForce && unit.head.profile == 0)
        {
            unit.install_profile(document)?;
        }
        let nothing_read_yet = unit.head.steps == 0 && standing == ProfileStanding::New;
        unit.commit().await?;
        Ok(if nothing_read_yet {
            ProfileStanding::InForce
        } else {
            standing
        })
    }
}

impl UnitOfWork<'_> {
    pub fn install_profile(&mut self, document: &str) -> Result<()> {
        self.head.profile += 1;
        sql::add(&mut self.writes, self.head.profile, document)
    }
}

async fn standing(
    conn: &mut Conn,
    in_force: &Profile,
    offered: &Profile,
) -> Result<ProfileStanding> {
    if offered == in_force {
        return Ok(ProfileStanding::InForce);
    }
    let earlier = sql::all(conn).await?;
    let same = earlier
        .iter()
        .find(|(document, _)| Profile::stored(document).is_ok_and(|profile| profile == *offered));
    // An instance that merely lacks the setting offers the built-in profile.
    let lacks_setting =
        *offered == Profile::with("")? && earlier.iter().any(|(_, replaced)| *replaced);
    if lacks_setting || same.is_some_and(|(_, replaced)| *replaced) {
        return Ok(ProfileStanding::Replaced);
    }
    for (kind, spellings) in offered.kinds() {
        if spellings.id != in_force.of(kind).id && resources::sql::any_signalled(conn, kind).await?
        {
            return Ok(ProfileStanding::ChangesIds);
        }
    }
    Ok(ProfileStanding::New)
}
