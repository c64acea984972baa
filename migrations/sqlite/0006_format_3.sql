-- This migration changes only the schema. The tables that it renames to `old_…` are emptied in batches, and then
-- dropped, by src/upgrade. `outdated` counts the resources that it has yet to convert, plus one for its last step.
UPDATE ledger SET outdated = resources + 1 WHERE resources > 0;

-- An instance of an earlier format reads these columns, or `work_leases`, before it applies, fetches or pushes anything.
-- Without them it only stores deliveries.
UPDATE ledger SET applied = applied + held;
ALTER TABLE ledger RENAME COLUMN applied TO events_read;
ALTER TABLE ledger DROP COLUMN held;
ALTER TABLE ledger DROP COLUMN before_orders;
DROP TABLE work_leases;

-- The IANA name of the zone whose days the ledger counts in. NULL means UTC.
ALTER TABLE ledger ADD COLUMN zone TEXT;

-- While the ledger is restoring, the orders up to `restoring_up_to` come from the backup, and do not signal.
ALTER TABLE ledger ADD COLUMN is_restoring INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN restoring_up_to INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN backup_at INTEGER;

-- What one event or GET response said about one resource, as JSON. A response has no `event`; its body is in the
-- journal, under the same step.
CREATE TABLE observations (
    step INTEGER PRIMARY KEY,
    resource INTEGER NOT NULL,
    event INTEGER,
    content TEXT NOT NULL
) STRICT;
CREATE INDEX observations_by_resource ON observations (resource);
CREATE UNIQUE INDEX observations_by_event ON observations (event);

-- The events that the profile cannot read.
CREATE TABLE held_events (
    event INTEGER PRIMARY KEY,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL
) STRICT;
INSERT INTO held_events SELECT event, reason, coalesce(detail, '') FROM readings WHERE reason IS NOT NULL;

-- Once an event's body is erased or pruned, `digest` is a hash of it, by which a repeat is recognised.
UPDATE events SET remains = substr(remains, 3, 24)
WHERE remains IS NOT NULL AND seq IN (SELECT event FROM readings WHERE reason IS NOT NULL AND resource IS NULL);
ALTER TABLE events RENAME COLUMN remains TO digest;
ALTER TABLE readings RENAME TO old_readings;

-- Orders and resources are numbered by one counter, so a `subject` is either.
CREATE TABLE old_remains (step INTEGER PRIMARY KEY, remains BLOB NOT NULL) STRICT;
INSERT INTO old_remains SELECT step, remains FROM journal WHERE remains IS NOT NULL;
ALTER TABLE journal DROP COLUMN remains;
ALTER TABLE journal RENAME COLUMN resource TO subject;
ALTER TABLE attention RENAME COLUMN resource TO subject;
ALTER TABLE audit RENAME COLUMN subject TO description;
ALTER TABLE audit RENAME COLUMN resource TO subject;

-- `state` is JSON, and `data` is the data of the highest observation, or empty. `order_seq` is a payment's order.
ALTER TABLE resources DROP COLUMN last_change;
ALTER TABLE resources DROP COLUMN format;
ALTER TABLE resources RENAME COLUMN state TO data;
ALTER TABLE resources ADD COLUMN state TEXT NOT NULL DEFAULT '';
ALTER TABLE resources ADD COLUMN order_seq INTEGER;
CREATE INDEX resources_by_order ON resources (order_seq) WHERE order_seq IS NOT NULL;
CREATE INDEX resources_without_order ON resources (seq)
    WHERE order_seq IS NULL AND kind || '' = 'payment' AND funding_state || '' IN ('partial', 'received', 'funded');
CREATE INDEX resources_by_fee ON resources (kind, fee_state, seq) WHERE fee_state <> 'none';
CREATE INDEX resources_by_transfer ON resources (kind, transfer_state, seq) WHERE transfer_state <> 'none';
ALTER TABLE claims RENAME TO old_claims;

-- The credit policy is JSON. `credit` is what has been decided about a customer deposit.
ALTER TABLE ledger ADD COLUMN credit_policy TEXT;
ALTER TABLE resources ADD COLUMN credit TEXT NOT NULL DEFAULT '';

-- The totals of each wallet, as JSON.
CREATE TABLE wallet_sums (
    seq INTEGER PRIMARY KEY,
    wallet_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT NOT NULL,
    totals TEXT NOT NULL,
    UNIQUE (wallet_id, kind, token, network)
) STRICT;

-- The payments that have paid an order, as a JSON list of ids. They can never pay another order.
ALTER TABLE placed_orders DROP COLUMN last_change;
ALTER TABLE placed_orders ADD COLUMN paid_by TEXT NOT NULL DEFAULT '[]';
UPDATE placed_orders SET paid_by = payments WHERE has_signalled = 1;
-- `TrackedOrder` in src/rules/order explains these.
ALTER TABLE placed_orders ADD COLUMN attached TEXT NOT NULL DEFAULT '[]';
ALTER TABLE placed_orders ADD COLUMN resolved TEXT;
ALTER TABLE placed_orders ADD COLUMN needs_acceptance INTEGER NOT NULL DEFAULT 0;
ALTER TABLE placed_orders ADD COLUMN fetch_at INTEGER;
ALTER TABLE placed_orders ADD COLUMN review_due_at INTEGER;
ALTER TABLE placed_orders ADD COLUMN is_review_overdue INTEGER NOT NULL DEFAULT 0;
UPDATE placed_orders SET needs_acceptance = 1
WHERE state = 'review' AND (attention LIKE '%paid_late%' OR dismissed LIKE '%"paid_late"%');
UPDATE placed_orders SET fetch_at = expires_at - 10000000
WHERE expires_at IS NOT NULL AND has_expired = 0 AND has_signalled = 0;

-- The sums for each day and each quarter of an hour: of facts for the report, and of entries for the books, as JSON.
DROP TABLE book_segments;
DROP TABLE book_sums;
DROP TABLE sums;
CREATE TABLE sums (
    minutes INTEGER NOT NULL,
    start INTEGER NOT NULL,
    kind TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT NOT NULL,
    totals TEXT NOT NULL,
    PRIMARY KEY (minutes, start, kind, token, network)
) STRICT, WITHOUT ROWID;

-- The feed. `kind` is the subject's kind, or 'order'. `event` is the last event that made the change. `body` is JSON.
DROP TABLE unchained_changes;
ALTER TABLE changes RENAME TO old_changes;
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY,
    cursor TEXT NOT NULL,
    subject INTEGER NOT NULL,
    kind TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    event INTEGER,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX changes_by_subject ON changes (subject);

-- `filter` says which changes a handler gets. `holder` is the instance that delivers them, until `leased_until`.
ALTER TABLE handlers RENAME TO old_handlers;
CREATE TABLE handlers (
    name TEXT PRIMARY KEY,
    filter TEXT NOT NULL,
    holder INTEGER NOT NULL DEFAULT 0,
    leased_until INTEGER NOT NULL DEFAULT 0,
    down_since INTEGER
) STRICT;
INSERT INTO handlers (name, filter) SELECT name, coalesce(transitions, 'resources') FROM old_handlers;

-- One row for each change and handler. A pending row has no `due_at` while it waits for an earlier one of its subject.
ALTER TABLE forwards RENAME TO old_forwards;
CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    handler TEXT NOT NULL,
    subject INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending',
    lane INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    attempted_at INTEGER,
    failing_since INTEGER,
    error TEXT
) STRICT;
CREATE UNIQUE INDEX outbox_by_change ON outbox (change, handler);
CREATE INDEX outbox_by_time ON outbox (handler, lane, due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_by_subject ON outbox (subject, handler, change) WHERE status IN ('pending', 'dead');
CREATE INDEX outbox_by_status ON outbox (status, seq, handler, failing_since) WHERE status <> 'delivered';

-- When each job is due. `chosen_at` is when that time was worked out from our clock, if it was.
ALTER TABLE work RENAME TO old_work;
DROP INDEX work_by_time;
CREATE TABLE work (
    subject INTEGER NOT NULL,
    queue TEXT NOT NULL,
    priority INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    chosen_at INTEGER,
    leased_until INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (subject, queue)
) STRICT, WITHOUT ROWID;
-- The condition is always true. Only a query that repeats it can use the index, so that none takes it for the key.
CREATE INDEX work_by_time ON work (queue, priority, due_at, subject) WHERE priority >= 0;
CREATE INDEX work_leased ON work (queue, leased_until) WHERE leased_until IS NOT NULL;
INSERT INTO work (subject, queue, priority, due_at) SELECT subject, queue, 0, due_at FROM old_work WHERE queue IN ('event', 'expiry');
UPDATE work SET due_at = due_at - 10000000 WHERE queue = 'expiry';
