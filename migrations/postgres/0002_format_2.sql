-- A publication lets no table be updated that has no key.
ALTER TABLE ledger ADD PRIMARY KEY (identity);

-- `observed_at` is the time of the earliest observation. Tokens and hashes are found in any letter case.
ALTER TABLE resources ADD COLUMN observed_at BIGINT;
DROP INDEX resources_by_kind;
CREATE INDEX resources_by_kind ON resources (kind, seq, observed_at, lower(token COLLATE "C")) WHERE listed = 1;
DROP INDEX resources_by_hash;
CREATE INDEX resources_by_hash ON resources (lower(tx_hash), kind, seq) WHERE tx_hash IS NOT NULL;

ALTER TABLE totals ADD COLUMN received TEXT NOT NULL DEFAULT '0';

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
