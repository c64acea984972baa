-- Only ever added to. `at` is the date in the books, and differs from `occurred_at` in a late entry. '' stands for no
-- token or no network. What a database holds already is booked as its resources are read again; see `ledger.outdated`.
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    occurred_at INTEGER NOT NULL,
    booked_at INTEGER NOT NULL,
    type TEXT NOT NULL,
    amount TEXT NOT NULL,
    resource INTEGER NOT NULL,
    kind TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT NOT NULL,
    reference TEXT,
    source TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_date ON entries (at, seq);
CREATE INDEX entries_by_resource ON entries (resource);

-- The older lines of a resource with many observations, as JSON. The newest are in its state.
CREATE TABLE book_segments (
    resource INTEGER NOT NULL,
    first_version INTEGER NOT NULL,
    floats_until INTEGER,
    content BLOB NOT NULL,
    PRIMARY KEY (resource, first_version)
) STRICT;
CREATE INDEX book_segments_floating ON book_segments (resource, floats_until) WHERE floats_until IS NOT NULL;

-- The entries' sums for each day and each quarter of an hour.
CREATE TABLE book_sums (
    minutes INTEGER NOT NULL,
    start INTEGER NOT NULL,
    kind TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT NOT NULL,
    received TEXT NOT NULL,
    reversed TEXT NOT NULL,
    settled TEXT NOT NULL,
    fees TEXT NOT NULL,
    withheld TEXT NOT NULL,
    unknown_amounts TEXT NOT NULL,
    PRIMARY KEY (minutes, start, kind, token, network)
) STRICT, WITHOUT ROWID;

ALTER TABLE ledger ADD COLUMN entries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN late_entries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN closed_to INTEGER;

CREATE VIEW book_entries AS SELECT
    e.seq AS id,
    strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000 / 1000.0, 'unixepoch') AS at,
    strftime('%Y-%m-%dT%H:%M:%fZ', occurred_at / 1000 / 1000.0, 'unixepoch') AS occurred_at,
    strftime('%Y-%m-%dT%H:%M:%fZ', booked_at / 1000 / 1000.0, 'unixepoch') AS booked_at,
    e.at <> e.occurred_at AS late, type, amount, e.kind, r.id AS resource, e.reference,
    nullif(e.token, '') AS token, nullif(e.network, '') AS network, source
FROM entries e JOIN resources r ON r.seq = e.resource WHERE type <> 'unknown_amount';
