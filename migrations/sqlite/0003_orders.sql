-- An order takes its `seq` from the resources' counter, so that changes, work, attention and the journal serve both.
-- The columns from `state` on are its verdict. Lists and maps are JSON.
CREATE TABLE placed_orders (
    seq INTEGER PRIMARY KEY,
    reference TEXT NOT NULL UNIQUE,
    placed_at INTEGER NOT NULL,
    amount TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT,
    listed TEXT NOT NULL,
    expires_at INTEGER,
    tolerance TEXT NOT NULL,
    cancelled_at INTEGER,
    has_expired INTEGER NOT NULL,
    accepted TEXT,
    dismissed TEXT NOT NULL,
    has_too_many INTEGER NOT NULL,
    has_signalled INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    last_change INTEGER,
    state TEXT NOT NULL,
    received TEXT NOT NULL,
    payments TEXT NOT NULL,
    attention TEXT
) STRICT;
CREATE INDEX orders_by_state ON placed_orders (state, seq);
CREATE INDEX orders_with_attention ON placed_orders (seq, state) WHERE attention IS NOT NULL;

-- Which order a payment belongs to. 0 is none, and is noted for a payment with money that is numbered above
-- `before_orders`. So a ledger without orders writes nothing here, and one with many need not search for the rest.
CREATE TABLE claims (
    payment INTEGER PRIMARY KEY,
    claimant INTEGER NOT NULL
) STRICT;
CREATE INDEX claims_by_claimant ON claims (claimant, payment);

ALTER TABLE ledger ADD COLUMN orders INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN before_orders INTEGER NOT NULL DEFAULT 0;

CREATE VIEW orders AS SELECT
    reference, amount, token, network,
    strftime('%Y-%m-%dT%H:%M:%fZ', expires_at / 1000 / 1000.0, 'unixepoch') AS expires_at,
    tolerance, state, received, payments, attention, revision,
    strftime('%Y-%m-%dT%H:%M:%fZ', placed_at / 1000 / 1000.0, 'unixepoch') AS placed_at,
    CAST(amount AS INTEGER) AS amount_whole,
    rtrim(substr(amount, instr(amount || '.', '.') + 1), '0') AS amount_fraction,
    CAST(received AS INTEGER) AS received_whole,
    rtrim(substr(received, instr(received || '.', '.') + 1), '0') AS received_fraction
FROM placed_orders;
