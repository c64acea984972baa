-- An instance of format 1 reads `edits` whenever it takes the ledger's lock, and `leases` before each fetch or push.
-- Without them it goes on storing deliveries, and changes nothing by its old rules.
ALTER TABLE ledger RENAME COLUMN edits TO commits;
DROP TABLE leases;

-- A publication lets no table be updated that has no key.
ALTER TABLE ledger ADD PRIMARY KEY (identity);

-- Resources are read again by this format's rules, from the one numbered `outdated` down.
ALTER TABLE ledger ADD COLUMN outdated BIGINT NOT NULL DEFAULT 0;
UPDATE ledger SET outdated = resources;

-- All work that is due at some time. `chosen_at` is when that time was worked out from our clock, if it was.
CREATE TABLE work (
    queue TEXT COLLATE "C" NOT NULL,
    subject BIGINT NOT NULL,
    priority BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    chosen_at BIGINT,
    PRIMARY KEY (subject, queue, priority)
);
-- The condition is always true. Only a query that repeats it can use the index, so that none takes it for the key.
CREATE INDEX work_by_time ON work (queue, priority, due_at, subject) WHERE priority >= 0;

-- Work that nobody else may take before `expires_at`: a job has it, or has failed at it.
CREATE TABLE work_leases (
    queue TEXT COLLATE "C" NOT NULL,
    subject BIGINT NOT NULL,
    holder BIGINT NOT NULL,
    chosen_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (queue, subject)
);

INSERT INTO work (queue, subject, priority, due_at)
SELECT 'upgrade', 0, 0, 0 FROM ledger WHERE outdated > 0
UNION ALL SELECT 'fetch', seq, 0, fetch_at FROM resources WHERE fetch_at IS NOT NULL
UNION ALL SELECT 'fetch', seq, 2, sweep_at FROM resources WHERE sweep_at IS NOT NULL
UNION ALL SELECT 'overdue', seq, 0, overdue_from FROM resources WHERE overdue_from IS NOT NULL
UNION ALL SELECT 'event', event, 0, 0 FROM pending WHERE error IS NOT NULL
UNION ALL SELECT 'forward:' || handler, change, CASE attempts WHEN 0 THEN 1 ELSE 2 END, due_at FROM forwards WHERE due_at IS NOT NULL;

-- An event with an `error` has been set aside, and is tried alone.
ALTER TABLE pending DROP COLUMN failures, DROP COLUMN retry_at;

DROP INDEX resources_to_fetch;
DROP INDEX resources_to_sweep;
DROP INDEX resources_to_watch;
DROP INDEX resources_by_kind;
DROP INDEX resources_by_hash;
ALTER TABLE resources DROP COLUMN fetch_at, DROP COLUMN sweep_at, DROP COLUMN overdue_from;
-- Whose rules made it, and the time of its earliest observation. Tokens and hashes are found in any letter case.
ALTER TABLE resources ADD COLUMN format BIGINT NOT NULL DEFAULT 1;
ALTER TABLE resources ADD COLUMN observed_at BIGINT;
CREATE INDEX resources_by_kind ON resources (kind, seq, observed_at, lower(token COLLATE "C")) WHERE listed = 1;
CREATE INDEX resources_by_hash ON resources (lower(tx_hash), kind, seq) WHERE tx_hash IS NOT NULL;

-- The report's sums for each day, and for each quarter of an hour, which is what every time zone's days are made of.
CREATE TABLE sums (
    minutes BIGINT NOT NULL,
    start BIGINT NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    token TEXT COLLATE "C" NOT NULL,
    network TEXT COLLATE "C" NOT NULL,
    funded TEXT NOT NULL,
    partial TEXT NOT NULL,
    received TEXT NOT NULL,
    settled TEXT NOT NULL,
    fees TEXT NOT NULL,
    awaiting_settlement TEXT NOT NULL,
    unknown_amounts BIGINT NOT NULL,
    PRIMARY KEY (minutes, start, kind, token, network)
);
INSERT INTO sums
SELECT 1440, day, kind, token, network, funded, partial, '0', settled, fees, awaiting_settlement, unknown_amounts FROM totals;
DROP TABLE totals;

-- What it is about, and the last event that made it. Both are null in the changes of format 1.
ALTER TABLE changes ADD COLUMN resource BIGINT;
ALTER TABLE changes ADD COLUMN event BIGINT;
-- A resource's changes are a chain, which costs less than an index.
ALTER TABLE changes ADD COLUMN previous BIGINT;
ALTER TABLE resources ADD COLUMN last_change BIGINT;

-- A handler is owed the changes after `reached`, those in the list `open`, and those with a row in `forwards` that
-- says so. A change gets a row only if it failed, waited behind one that did, or was skipped.
INSERT INTO handlers (name) SELECT DISTINCT handler FROM forwards WHERE status IN ('pending', 'dead') ON CONFLICT DO NOTHING;
ALTER TABLE handlers ADD COLUMN began_after BIGINT NOT NULL DEFAULT 0;
ALTER TABLE handlers ADD COLUMN reached BIGINT NOT NULL DEFAULT 0;
ALTER TABLE handlers ADD COLUMN open TEXT NOT NULL DEFAULT '[]';
ALTER TABLE handlers ADD COLUMN transitions TEXT;
ALTER TABLE handlers ADD COLUMN down_since BIGINT;
UPDATE handlers SET began_after = (SELECT changes FROM ledger), reached = (SELECT changes FROM ledger);
DROP INDEX forwards_first_tries;
DROP INDEX forwards_retries;
DROP INDEX forwards_open;
DROP INDEX forwards_by_status;
ALTER TABLE forwards DROP COLUMN due_at;
CREATE UNIQUE INDEX forwards_by_change ON forwards (change, handler);
CREATE INDEX forwards_by_status ON forwards (handler, status, change) WHERE change > 0; -- As for work_by_time.
CREATE INDEX forwards_owed ON forwards (handler, resource, change) WHERE status IN ('pending', 'dead');

-- What cannot be Relay's is evicted first, and then the largest.
ALTER TABLE quarantine ADD COLUMN junk BIGINT NOT NULL DEFAULT 0;
CREATE INDEX quarantine_to_evict ON quarantine (cause, junk DESC, size DESC, seq);

-- An amount's whole part and its fraction's digits compare and sort exactly.
CREATE OR REPLACE VIEW payments AS SELECT
    id, version, revision, status, token, network, reference,
    nullif(funding_state, 'none') AS funding_state, funding_amount::numeric AS funding_amount,
    timestamptz 'epoch' + funding_since / 1000 * interval '1 millisecond' AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount::numeric AS settlement_amount,
    timestamptz 'epoch' + settlement_since / 1000 * interval '1 millisecond' AS settlement_since,
    attention,
    trunc(funding_amount::numeric) AS funding_whole,
    rtrim(split_part(funding_amount, '.', 2), '0') COLLATE "C" AS funding_fraction,
    trunc(settlement_amount::numeric) AS settlement_whole,
    rtrim(split_part(settlement_amount, '.', 2), '0') COLLATE "C" AS settlement_fraction
FROM resources WHERE kind = 'payment' AND listed = 1;

CREATE OR REPLACE VIEW wallet_transactions AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount::numeric AS funding_amount,
    timestamptz 'epoch' + funding_since / 1000 * interval '1 millisecond' AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount::numeric AS settlement_amount,
    timestamptz 'epoch' + settlement_since / 1000 * interval '1 millisecond' AS settlement_since,
    attention,
    trunc(funding_amount::numeric) AS funding_whole,
    rtrim(split_part(funding_amount, '.', 2), '0') COLLATE "C" AS funding_fraction,
    trunc(settlement_amount::numeric) AS settlement_whole,
    rtrim(split_part(settlement_amount, '.', 2), '0') COLLATE "C" AS settlement_fraction
FROM resources WHERE kind = 'wallet_transaction' AND listed = 1;

CREATE OR REPLACE VIEW customer_deposits AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount::numeric AS funding_amount,
    timestamptz 'epoch' + funding_since / 1000 * interval '1 millisecond' AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount::numeric AS settlement_amount,
    timestamptz 'epoch' + settlement_since / 1000 * interval '1 millisecond' AS settlement_since,
    nullif(fee_state, 'none') AS fee_state, fee_amount::numeric AS fee_amount,
    timestamptz 'epoch' + fee_since / 1000 * interval '1 millisecond' AS fee_since,
    transfer_state, attention,
    trunc(funding_amount::numeric) AS funding_whole,
    rtrim(split_part(funding_amount, '.', 2), '0') COLLATE "C" AS funding_fraction,
    trunc(settlement_amount::numeric) AS settlement_whole,
    rtrim(split_part(settlement_amount, '.', 2), '0') COLLATE "C" AS settlement_fraction,
    trunc(fee_amount::numeric) AS fee_whole,
    rtrim(split_part(fee_amount, '.', 2), '0') COLLATE "C" AS fee_fraction
FROM resources WHERE kind = 'customer_deposit' AND listed = 1;
