//! A rebuild's plan: the events that another profile gives to another resource. It is kept in a
//! temporary SQLite file, so that it needs neither memory nor a write to the ledger.

use anyhow::Result;

use crate::ledger::resources::{self, Arriving};
use crate::projection::Key;
use crate::store::{Conn, Listing, Page, PageRequest, Store, values};

pub(crate) struct Move {
    pub event: i64,
    pub step: i64,
    pub size: usize,
    pub from: Option<i64>,
    pub to: Key,
}

pub(crate) struct Moves {
    conn: Conn,
    _folder: tempfile::TempDir,
}

impl Moves {
    pub async fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut conn = Store::scratch(&folder.path().join("plan.db")).await?;
        let schema = "CREATE TABLE moves (event INTEGER PRIMARY KEY, step INTEGER, size INTEGER, kind TEXT, id TEXT);
            CREATE INDEX moves_by_target ON moves (kind, id);
            CREATE TABLE links (seq INTEGER PRIMARY KEY AUTOINCREMENT, origin INTEGER, kind TEXT, id TEXT, UNIQUE (origin, kind, id));
            CREATE TABLE targets (seq INTEGER PRIMARY KEY, kind TEXT, id TEXT, UNIQUE (kind, id))";
        conn.execute(schema, vec![]).await?;
        Ok(Self {
            conn,
            _folder: folder,
        })
    }

    pub async fn add(&mut self, moves: &[Move]) -> Result<()> {
        let rows = moves.iter().map(
            |Move {
                 event,
                 step,
                 size,
                 to,
                 ..
             }| values![*event, *step, *size, to.kind.as_str(), &to.id],
        );
        self.conn
            .write_rows("INSERT OR REPLACE INTO moves {rows}", rows.collect())
            .await?;
        self.link(
            moves
                .iter()
                .filter_map(|Move { from, to, .. }| Some(((*from)?, to)))
                .collect(),
        )
        .await?;
        let targets = moves
            .iter()
            .map(|Move { to, .. }| values![to.kind.as_str(), &to.id]);
        self.conn
            .write_rows(
                "INSERT OR IGNORE INTO targets (kind, id) {rows}",
                targets.collect(),
            )
            .await
    }

    /// Notes that a resource has bodies which now name another. A link that is noted again goes to the end.
    pub async fn link(&mut self, links: Vec<(i64, &Key)>) -> Result<()> {
        let rows = links
            .into_iter()
            .map(|(origin, to)| values![origin, to.kind.as_str(), &to.id]);
        self.conn
            .write_rows(
                "INSERT OR REPLACE INTO links (origin, kind, id) {rows}",
                rows.collect(),
            )
            .await
    }

    pub async fn arriving(&mut self, keys: &[Key]) -> Result<Arriving> {
        let sql = "SELECT kind, id, step, event, size FROM ({rows}) AS wanted CROSS JOIN moves WHERE kind = column1 AND id = column2";
        let rows: Vec<(String, String, i64, i64, i64)> = self
            .conn
            .bulk(
                sql,
                keys.iter()
                    .map(|key| values![key.kind.as_str(), &key.id])
                    .collect(),
            )
            .await?;
        let mut arriving = Arriving::new();
        for (kind, id, step, event, size) in rows {
            let key = Key {
                kind: kind.parse()?,
                id,
            };
            arriving.entry(key).or_default().push((step, event, size));
        }
        Ok(arriving)
    }

    /// The links after the one numbered `after`: each one's number, a resource, and the other that its bodies name.
    pub async fn links(&mut self, after: i64) -> Result<Vec<(i64, i64, Key)>> {
        let request = PageRequest {
            after: Some(after),
            ..PageRequest::first(super::PAGE)
        };
        let listing = Listing::new("SELECT seq, origin, kind, id FROM links");
        let page = listing
            .page(
                &mut self.conn,
                "seq",
                request,
                |row: &(i64, i64, String, String)| row.0,
            )
            .await?;
        page.items
            .into_iter()
            .map(|(seq, origin, kind, id)| {
                Ok((
                    seq,
                    origin,
                    Key {
                        kind: kind.parse()?,
                        id,
                    },
                ))
            })
            .collect()
    }

    /// Each resource that is given events.
    pub async fn targets(&mut self, request: PageRequest) -> Result<Page<Key>> {
        resources::sql::keys_of(&mut self.conn, "targets", request).await
    }
}
