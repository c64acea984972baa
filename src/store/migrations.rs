//! Our migrations, and whether a database needs any.

use sqlx::migrate::Migrator;

use super::OpenError;

pub(super) fn of_sqlite() -> Migrator {
    let mut ours = sqlx::migrate!("migrations/sqlite");
    ours.dangerous_set_table_name("relay_migrations"); // apalis uses the default name.
    ours
}

pub(super) fn of_postgres() -> Migrator {
    let mut ours = sqlx::migrate!("migrations/postgres");
    ours.create_schema("relay");
    ours.dangerous_set_table_name("relay.relay_migrations");
    ours
}

/// Whether any migration has yet to run. Callers check this first because a migrator writes even when it has nothing to
/// do, which fails on a standby or with a read-only role.
pub(super) fn are_pending(migrator: &Migrator, applied: &[i64]) -> bool {
    migrator
        .iter()
        .any(|migration| !applied.contains(&migration.version))
}

pub(super) fn refuse_newer(ours: &Migrator, applied: &[i64]) -> Result<(), OpenError> {
    applied
        .iter()
        .find(|version| !ours.version_exists(**version))
        .map_or(Ok(()), |version| Err(OpenError::Newer(*version)))
}
