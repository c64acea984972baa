-- What a person or a command changed. `resource` is the resource or order that it was about, if it was about one.
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    resource INTEGER,
    note TEXT
) STRICT;
CREATE INDEX audit_by_resource ON audit (resource) WHERE resource IS NOT NULL;
ALTER TABLE journal ADD COLUMN who TEXT;

-- Console sessions that were ended before their time.
CREATE TABLE ended_sessions (
    id TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT;

-- The services on PostgreSQL. `secrets` lists the fingerprints of one's signing secrets, as JSON.
CREATE TABLE instances (
    id INTEGER PRIMARY KEY,
    secrets TEXT NOT NULL,
    alerts INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL
) STRICT;

ALTER TABLE ledger ADD COLUMN account TEXT;

-- Where a body was erased or pruned, it is empty, and `remains` is what it said of money.
ALTER TABLE events ADD COLUMN remains BLOB;
ALTER TABLE journal ADD COLUMN remains BLOB;
-- `pruned` is 1 until the resource is next written.
ALTER TABLE resources ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;
ALTER TABLE resources ADD COLUMN pruned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN erasures INTEGER NOT NULL DEFAULT 0;
-- The cursor of the newest change that was pruned.
ALTER TABLE ledger ADD COLUMN pruned_to TEXT;

-- The changes of format 1 are in no chain. They are listed here when something is first erased or pruned.
CREATE TABLE unchained_changes (
    change INTEGER PRIMARY KEY,
    resource INTEGER NOT NULL
) STRICT;
CREATE INDEX unchained_changes_by_resource ON unchained_changes (resource);
