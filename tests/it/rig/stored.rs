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
        // A search of the bytes could miss a text in what is compressed.
        let packed = [("state", "resources"), ("body", "changes")]
            .map(|(column, table)| self.unpacked(column, table).concat());
        content.contains(text)
            || content.contains(&hex::encode(text))
            || packed.concat().contains(text)
    }

    /// A column of states or of changes, as JSON.
    pub fn unpacked(&self, column: &str, from: &str) -> Vec<String> {
        let as_hex = if self.url().starts_with("sqlite:") {
            format!("hex({column})")
        } else {
            format!("encode({column}, 'hex')")
        };
        let unpack = |stored: String| {
            let stored = hex::decode(stored).unwrap();
            let sample: &[u8] = match stored.first() {
                Some(1) => include_bytes!("../../../src/ledger/packed/state.sample"),
                Some(2) => include_bytes!("../../../src/ledger/packed/change.sample"),
                _ => return stored,
            };
            lz4_flex::block::decompress_with_dict(&stored[1..], 4096, sample).unwrap()
        };
        execute(self.url(), &format!("SELECT {as_hex} FROM {from}"))
            .into_iter()
            .map(|stored| String::from_utf8(unpack(stored)).unwrap())
            .collect()
    }
}
