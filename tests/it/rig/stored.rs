//! What is on disk: the stored databases, and all of any database as text.

use std::process::Command;

use super::*;

/// Seven payments of 2026-09-20. Pushes of PMI-same were failing, and one of PMI-late was dead.
pub fn stored(db: Db) -> Service {
    dumped(db, "format-1-money")
}

/// A service, not yet started, on one of the dumps under `tests/stored`.
pub fn dumped(db: Db, folder: &str) -> Service {
    let service = Service::new(db).with("RECEIVER_SETTLE_WITHIN", "3650d");
    let name = if db == Db::Sqlite {
        "sqlite"
    } else {
        "postgres"
    };
    execute(
        service.url(),
        &std::fs::read_to_string(format!("tests/stored/{folder}/{name}.sql")).unwrap(),
    );
    service
}

pub fn upgraded(service: &Service) {
    eventually(0, || service.status()["outdated"].clone());
}

impl Service {
    /// Whether it is anywhere in a dump of PostgreSQL, or in the bytes of SQLite's file and its log.
    pub fn has_on_disk(&self, text: &str) -> bool {
        let content = if self.url().starts_with("sqlite:") {
            let files = ["relay.db", "relay.db-wal"]
                .map(|name| std::fs::read(self.path(name)).unwrap_or_default());
            String::from_utf8_lossy(&files.concat()).into_owned()
        } else {
            Ran::of(Command::new(postgres_program("pg_dump")).arg(self.url())).exits(0)
        };
        content.contains(text) || content.contains(&hex::encode(text))
    }
}
