//! Which profile is in force. The database decides, so that all instances read events alike and
//! one that was started with an old profile cannot undo a rebuild.

use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result};

use super::Ledger;
use super::edit::Edit;
use crate::relay::profile::Profile;
use crate::store::{Conn, head, profiles, resources};

/// How a configured profile stands to the one in force.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub(crate) enum ProfileStanding {
    #[strum(to_string = "this profile is in force")]
    InForce,
    #[strum(
        to_string = "the stored events were read with another profile; `relay-receiver rebuild --check` shows what this one changes"
    )]
    New,
    #[strum(to_string = "a rebuild has replaced this profile, and the newer one stays in force; update RELAY_PROFILE")]
    Replaced,
    #[strum(
        to_string = "this profile changes the ids of funded resources, so it comes into force only with `relay-receiver rebuild`"
    )]
    ChangesIds,
}

impl Ledger {
    pub async fn profile(&self) -> Result<Arc<Profile>> {
        let mut conn = self.store.read().await?;
        let generation = head::read(&mut conn).await?.profile;
        self.profile_of(&mut conn, generation).await
    }

    pub(super) async fn profile_of(&self, conn: &mut Conn, generation: i64) -> Result<Arc<Profile>> {
        let cache = || self.profile.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, profile)) = cache().as_ref().filter(|(cached, _)| *cached == generation) {
            return Ok(profile.clone());
        }
        let document = profiles::document(conn, generation).await?.unwrap_or_default();
        let profile =
            Arc::new(Profile::stored(&document).context("cannot read the profile that is stored in the database")?);
        *cache() = Some((generation, profile.clone()));
        Ok(profile)
    }

    pub async fn profile_standing(&self, document: &str) -> Result<ProfileStanding> {
        let in_force = self.profile().await?;
        standing(&mut self.store.read().await?, &in_force, &Profile::with(document)?).await
    }

    /// Puts a starting service's profile in force, unless that would do harm.
    pub async fn offer_profile(&self, document: &str) -> Result<ProfileStanding> {
        let mut edit = self.edit().await?;
        let standing = standing(&mut edit.conn, &edit.profile, &Profile::with(document)?).await?;
        if standing == ProfileStanding::New || (standing == ProfileStanding::InForce && edit.head.profile == 0) {
            edit.install_profile(document).await?;
        }
        let nothing_read_yet = edit.head.steps == 0 && standing == ProfileStanding::New;
        edit.commit().await?;
        Ok(if nothing_read_yet { ProfileStanding::InForce } else { standing })
    }
}

impl Edit<'_> {
    pub async fn install_profile(&mut self, document: &str) -> Result<()> {
        self.head.profile += 1;
        profiles::add(&mut self.conn, self.head.profile, document).await
    }
}

async fn standing(conn: &mut Conn, in_force: &Profile, offered: &Profile) -> Result<ProfileStanding> {
    if offered == in_force {
        return Ok(ProfileStanding::InForce);
    }
    let earlier = profiles::all(conn).await?;
    let same = earlier.iter().find(|(document, _)| Profile::stored(document).is_ok_and(|profile| profile == *offered));
    // An instance that merely lacks the setting offers the built-in profile.
    let lacks_setting = *offered == Profile::with("")? && earlier.iter().any(|(_, replaced)| *replaced);
    if lacks_setting || same.is_some_and(|(_, replaced)| *replaced) {
        return Ok(ProfileStanding::Replaced);
    }
    for (kind, spellings) in offered.kinds() {
        if spellings.id != in_force.of(kind).id && resources::any_signalled(conn, kind).await? {
            return Ok(ProfileStanding::ChangesIds);
        }
    }
    Ok(ProfileStanding::New)
}
