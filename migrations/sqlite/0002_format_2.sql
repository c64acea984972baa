-- A publication lets no table be updated that has no key.
CREATE UNIQUE INDEX ledger_by_identity ON ledger (identity);

-- `observed_at` is the time of the earliest observation. Tokens and hashes are found in any letter case.
ALTER TABLE resources ADD COLUMN observed_at INTEGER;
DROP INDEX resources_by_kind;
CREATE INDEX resources_by_kind ON resources (kind, seq, observed_at, lower(token)) WHERE listed = 1;
DROP INDEX resources_by_hash;
CREATE INDEX resources_by_hash ON resources (lower(tx_hash), kind, seq) WHERE tx_hash IS NOT NULL;

ALTER TABLE totals ADD COLUMN received TEXT NOT NULL DEFAULT '0';

-- What cannot be Relay's is evicted first, and then the largest.
ALTER TABLE quarantine ADD COLUMN junk INTEGER NOT NULL DEFAULT 0;
CREATE INDEX quarantine_to_evict ON quarantine (cause, junk DESC, size DESC, seq);

-- An amount's whole part and its fraction's digits compare and sort exactly, as its text does not.
DROP VIEW payments;
CREATE VIEW payments AS SELECT
    id, version, revision, status, token, network, reference,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    attention,
    CAST(funding_amount AS INTEGER) AS funding_whole,
    rtrim(substr(funding_amount, instr(funding_amount || '.', '.') + 1), '0') AS funding_fraction,
    CAST(settlement_amount AS INTEGER) AS settlement_whole,
    rtrim(substr(settlement_amount, instr(settlement_amount || '.', '.') + 1), '0') AS settlement_fraction
FROM resources WHERE kind = 'payment' AND listed = 1;

DROP VIEW wallet_transactions;
CREATE VIEW wallet_transactions AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    attention,
    CAST(funding_amount AS INTEGER) AS funding_whole,
    rtrim(substr(funding_amount, instr(funding_amount || '.', '.') + 1), '0') AS funding_fraction,
    CAST(settlement_amount AS INTEGER) AS settlement_whole,
    rtrim(substr(settlement_amount, instr(settlement_amount || '.', '.') + 1), '0') AS settlement_fraction
FROM resources WHERE kind = 'wallet_transaction' AND listed = 1;

DROP VIEW customer_deposits;
CREATE VIEW customer_deposits AS SELECT
    id, version, revision, status, token, network, reference, wallet_id, tx_hash,
    nullif(funding_state, 'none') AS funding_state, funding_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', funding_since / 1000 / 1000.0, 'unixepoch') AS funding_since,
    nullif(settlement_state, 'none') AS settlement_state, settlement_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', settlement_since / 1000 / 1000.0, 'unixepoch') AS settlement_since,
    nullif(fee_state, 'none') AS fee_state, fee_amount,
    strftime('%Y-%m-%dT%H:%M:%fZ', fee_since / 1000 / 1000.0, 'unixepoch') AS fee_since,
    transfer_state, attention,
    CAST(funding_amount AS INTEGER) AS funding_whole,
    rtrim(substr(funding_amount, instr(funding_amount || '.', '.') + 1), '0') AS funding_fraction,
    CAST(settlement_amount AS INTEGER) AS settlement_whole,
    rtrim(substr(settlement_amount, instr(settlement_amount || '.', '.') + 1), '0') AS settlement_fraction,
    CAST(fee_amount AS INTEGER) AS fee_whole,
    rtrim(substr(fee_amount, instr(fee_amount || '.', '.') + 1), '0') AS fee_fraction
FROM resources WHERE kind = 'customer_deposit' AND listed = 1;
