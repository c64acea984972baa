-- An order takes its `seq` from the resources' counter, so that changes, work, attention and the journal serve both.
-- The columns from `state` on are its verdict. Lists and maps are JSON.
CREATE TABLE placed_orders (
    seq BIGINT PRIMARY KEY,
    reference TEXT COLLATE "C" NOT NULL UNIQUE,
    placed_at BIGINT NOT NULL,
    amount TEXT NOT NULL,
    token TEXT NOT NULL,
    network TEXT,
    listed TEXT NOT NULL,
    expires_at BIGINT,
    tolerance TEXT NOT NULL,
    cancelled_at BIGINT,
    has_expired BIGINT NOT NULL,
    accepted TEXT,
    dismissed TEXT NOT NULL,
    has_too_many BIGINT NOT NULL,
    has_signalled BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    last_change BIGINT,
    state TEXT COLLATE "C" NOT NULL,
    received TEXT NOT NULL,
    payments TEXT NOT NULL,
    attention TEXT
);
CREATE INDEX orders_by_state ON placed_orders (state, seq);
CREATE INDEX orders_with_attention ON placed_orders (seq, state) WHERE attention IS NOT NULL;

-- Which order a payment belongs to. 0 is none, and is noted for a payment with money that is numbered above
-- `before_orders`. So a ledger without orders writes nothing here, and one with many need not search for the rest.
CREATE TABLE claims (
    payment BIGINT PRIMARY KEY,
    claimant BIGINT NOT NULL
);
CREATE INDEX claims_by_claimant ON claims (claimant, payment);

ALTER TABLE ledger ADD COLUMN orders BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN before_orders BIGINT NOT NULL DEFAULT 0;

CREATE VIEW orders AS SELECT
    reference, amount::numeric AS amount, token, network,
    timestamptz 'epoch' + expires_at / 1000 * interval '1 millisecond' AS expires_at,
    tolerance::numeric AS tolerance, state, received::numeric AS received, payments, attention, revision,
    timestamptz 'epoch' + placed_at / 1000 * interval '1 millisecond' AS placed_at,
    trunc(amount::numeric) AS amount_whole,
    rtrim(split_part(amount, '.', 2), '0') COLLATE "C" AS amount_fraction,
    trunc(received::numeric) AS received_whole,
    rtrim(split_part(received, '.', 2), '0') COLLATE "C" AS received_fraction
FROM placed_orders;
