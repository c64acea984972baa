-- Times are microseconds since 1970. Only the views are public.

-- The truth: each verified body, as it arrived.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    type TEXT,
    body BLOB NOT NULL,
    signature TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    deliveries INTEGER NOT NULL,
    last_received_at INTEGER NOT NULL
) STRICT;
CREATE INDEX events_by_type ON events (type, seq);

-- Events that wait to be applied.
CREATE TABLE pending (
    event INTEGER PRIMARY KEY,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0,
    error TEXT
) STRICT;

-- What became of every other event. Kept apart from `events`, so that storing and applying never
-- lock the same row. `reason` is null for an applied event.
CREATE TABLE readings (
    event INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    resource INTEGER,
    reason TEXT,
    detail TEXT,
    version INTEGER,
    known_at INTEGER,
    late INTEGER NOT NULL,
    effect TEXT NOT NULL
) STRICT;
CREATE INDEX readings_by_resource ON readings (resource, step);
CREATE INDEX readings_held ON readings (event) WHERE reason IS NOT NULL;

-- Fetches, dismissals and rebuilds. `answer` is null where it repeats the one before.
CREATE TABLE journal (
    step INTEGER PRIMARY KEY,
    resource INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    cause TEXT,
    outcome TEXT,
    detail TEXT,
    answered INTEGER NOT NULL,
    answer BLOB,
    effect TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_resource ON journal (resource, step);

-- `state` is the projection, as JSON. The columns from `version` to `overdue_from` are copied out of it.
CREATE TABLE resources (
    seq INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    listed INTEGER NOT NULL, -- 0: only a record, for an id that a rebuild left or is about to use
    revision INTEGER NOT NULL,
    signal TEXT, -- the source of its funding.funded, once that was signalled
    version INTEGER,
    status TEXT,
    token TEXT,
    network TEXT,
    reference TEXT,
    wallet_id TEXT,
    tx_hash TEXT,
    funding_state TEXT,
    funding_amount TEXT,
    funding_since INTEGER,
    settlement_state TEXT,
    settlement_amount TEXT,
    settlement_since INTEGER,
    fee_state TEXT,
    fee_amount TEXT,
    fee_since INTEGER,
    transfer_state TEXT,
    attention TEXT,
    fetch_at INTEGER,
    sweep_at INTEGER,
    overdue_from INTEGER,
    state BLOB NOT NULL,
    UNIQUE (id, kind)
) STRICT;
CREATE INDEX resources_by_kind ON resources (kind, seq) WHERE listed = 1;
CREATE INDEX resources_by_funding ON resources (kind, funding_state, seq, settlement_state) WHERE listed = 1;
CREATE INDEX resources_by_settlement ON resources (kind, settlement_state, seq, funding_state) WHERE listed = 1;
CREATE INDEX resources_by_reference ON resources (reference, kind, seq) WHERE reference IS NOT NULL;
CREATE INDEX resources_by_wallet ON resources (wallet_id, kind, seq) WHERE wallet_id IS NOT NULL;
CREATE INDEX resources_by_hash ON resources (tx_hash, kind, seq) WHERE tx_hash IS NOT NULL;
CREATE INDEX resources_with_attention ON resources (kind, seq) WHERE attention IS NOT NULL;
CREATE INDEX resources_to_fetch ON resources (fetch_at) WHERE fetch_at IS NOT NULL;
CREATE INDEX resources_to_sweep ON resources (sweep_at) WHERE sweep_at IS NOT NULL;
CREATE INDEX resources_to_watch ON resources (overdue_from) WHERE overdue_from IS NOT NULL;

CREATE TABLE attention (
    reason TEXT NOT NULL,
    kind TEXT NOT NULL,
    resource INTEGER NOT NULL,
    step INTEGER NOT NULL UNIQUE,
    since INTEGER NOT NULL,
    PRIMARY KEY (reason, kind, resource)
) STRICT, WITHOUT ROWID;

-- The books by day of `since`, so that a report need not read every resource. '' stands for no
-- token or no network.
CREATE TABLE totals (
    day INTEGER NOT NULL,
    kind TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT NOT NULL,
    funded TEXT NOT NULL,
    partial TEXT NOT NULL,
    settled TEXT NOT NULL,
    fees TEXT NOT NULL,
    awaiting_settlement TEXT NOT NULL,
    unknown_amounts INTEGER NOT NULL,
    PRIMARY KEY (day, kind, token, network)
) STRICT, WITHOUT ROWID;

CREATE TABLE traffic (
    hour INTEGER PRIMARY KEY,
    events INTEGER NOT NULL
) STRICT;

CREATE TABLE changes (
    seq INTEGER PRIMARY KEY,
    cursor TEXT NOT NULL,
    body BLOB NOT NULL
) STRICT;

-- One row for each change and handler. Only the oldest undelivered one of a resource has `due_at`.
CREATE TABLE forwards (
    seq INTEGER PRIMARY KEY,
    handler TEXT NOT NULL,
    resource INTEGER NOT NULL,
    change INTEGER NOT NULL,
    status TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER,
    failing_since INTEGER,
    attempted_at INTEGER,
    error TEXT
) STRICT;
CREATE INDEX forwards_by_resource ON forwards (resource, seq);
CREATE INDEX forwards_by_status ON forwards (status, seq);
CREATE INDEX forwards_open ON forwards (handler, resource, change) WHERE status <> 'delivered';
CREATE INDEX forwards_first_tries ON forwards (handler, due_at) WHERE due_at IS NOT NULL AND attempts = 0;
CREATE INDEX forwards_retries ON forwards (handler, due_at) WHERE due_at IS NOT NULL AND attempts > 0;

-- The handlers of the last service to start, whom an offline command's changes are for.
CREATE TABLE handlers (
    name TEXT PRIMARY KEY
) STRICT;

-- Work that has been given to a job.
CREATE TABLE leases (
    queue TEXT NOT NULL,
    subject INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (queue, subject)
) STRICT, WITHOUT ROWID;

CREATE TABLE quarantine (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    cause TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    size INTEGER NOT NULL,
    signature TEXT NOT NULL,
    body BLOB NOT NULL
) STRICT;
CREATE INDEX quarantine_by_cause ON quarantine (cause, seq, size);

-- The newest is in force. One that a rebuild has replaced comes back only by another rebuild.
CREATE TABLE profiles (
    generation INTEGER PRIMARY KEY,
    document TEXT NOT NULL,
    replaced INTEGER NOT NULL
) STRICT;

-- Counts and times that instances share.
CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;

-- One row, which every transaction that changes a resource locks first.
CREATE TABLE ledger (
    identity TEXT NOT NULL,
    profile INTEGER NOT NULL DEFAULT 0,
    edits INTEGER NOT NULL DEFAULT 0,
    steps INTEGER NOT NULL DEFAULT 0,
    resources INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    applied INTEGER NOT NULL DEFAULT 0,
    held INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO ledger (identity) VALUES (lower(hex(randomblob(8))));

CREATE VIEW payments AS SELECT
    id, version, revision, status, token, network, reference,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    attention
FROM resources WHERE kind = 'payment' AND listed = 1;

CREATE VIEW wallet_transactions AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    attention
FROM resources WHERE kind = 'wallet_transaction' AND listed = 1;

CREATE VIEW customer_deposits AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    nullif(fee_state, 'none') AS fee_state, fee_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', fee_since / 1000 / 1000.0, 'unixepoch') AS fee_since,
    transfer_state, attention
FROM resources WHERE kind = 'customer_deposit' AND listed = 1;
