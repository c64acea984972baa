-- Only ever added to. `at` is the date in the books, and differs from `occurred_at` in a late entry. '' stands for no
-- token or no network. What a database holds already is booked as its resources are read again; see `ledger.outdated`.
CREATE TABLE entries (
    seq BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    occurred_at BIGINT NOT NULL,
    booked_at BIGINT NOT NULL,
    type TEXT NOT NULL,
    amount TEXT NOT NULL,
    resource BIGINT NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    token TEXT COLLATE "C" NOT NULL,
    network TEXT COLLATE "C" NOT NULL,
    reference TEXT,
    source TEXT NOT NULL
);
CREATE INDEX entries_by_date ON entries (at, seq);
CREATE INDEX entries_by_resource ON entries (resource);

-- The older lines of a resource with many observations, as JSON. The newest are in its state.
CREATE TABLE book_segments (
    resource BIGINT NOT NULL,
    first_version BIGINT NOT NULL,
    floats_until BIGINT,
    content BYTEA NOT NULL,
    PRIMARY KEY (resource, first_version)
);
CREATE INDEX book_segments_floating ON book_segments (resource, floats_until) WHERE floats_until IS NOT NULL;

-- The entries' sums for each day and each quarter of an hour.
CREATE TABLE book_sums (
    minutes BIGINT NOT NULL,
    start BIGINT NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    token TEXT COLLATE "C" NOT NULL,
    network TEXT COLLATE "C" NOT NULL,
    received TEXT NOT NULL,
    reversed TEXT NOT NULL,
    settled TEXT NOT NULL,
    fees TEXT NOT NULL,
    withheld TEXT NOT NULL,
    unknown_amounts TEXT NOT NULL,
    PRIMARY KEY (minutes, start, kind, token, network)
);

ALTER TABLE ledger ADD COLUMN entries BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN late_entries BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN closed_to BIGINT;

CREATE VIEW book_entries AS SELECT
    e.seq AS id,
    timestamptz 'epoch' + at / 1000 * interval '1 millisecond' AS at,
    timestamptz 'epoch' + occurred_at / 1000 * interval '1 millisecond' AS occurred_at,
    timestamptz 'epoch' + booked_at / 1000 * interval '1 millisecond' AS booked_at,
    e.at <> e.occurred_at AS late, type, amount::numeric AS amount, e.kind, r.id AS resource, e.reference,
    nullif(e.token, '') AS token, nullif(e.network, '') AS network, source
FROM entries e JOIN resources r ON r.seq = e.resource WHERE type <> 'unknown_amount';
