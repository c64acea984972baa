SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA apalis;
CREATE SCHEMA relay;
CREATE EXTENSION IF NOT EXISTS hstore WITH SCHEMA public;
COMMENT ON EXTENSION hstore IS 'data type for storing sets of (key, value) pairs';
CREATE EXTENSION IF NOT EXISTS pgcrypto WITH SCHEMA public;
COMMENT ON EXTENSION pgcrypto IS 'cryptographic functions';
CREATE FUNCTION apalis.generate_ulid() RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
  -- Crockford's Base32
  encoding   BYTEA = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
  timestamp  BYTEA = E'\\000\\000\\000\\000\\000\\000';
  output     TEXT = '';
  unix_time  BIGINT;
  ulid       BYTEA;
  rand       BYTEA;
BEGIN
  -- 6 timestamp bytes
  unix_time = (EXTRACT(EPOCH FROM CLOCK_TIMESTAMP()) * 1000)::BIGINT;
  timestamp = SET_BYTE(timestamp, 0, (unix_time >> 40)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 1, (unix_time >> 32)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 2, (unix_time >> 24)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 3, (unix_time >> 16)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 4, (unix_time >> 8)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 5, unix_time::BIT(8)::INTEGER);
  -- 10 entropy bytes, taken from a core gen_random_uuid(). Bytes 1-6 and 11-14
  -- of the UUID are fully random (we skip the version/variant bytes at offsets
  -- 7 and 9), preserving the full 80 bits of ULID entropy.
  rand = uuid_send(gen_random_uuid());
  ulid = timestamp || substr(rand, 1, 6) || substr(rand, 11, 4);
  -- Encode the timestamp
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 0) & 224) >> 5));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 0) & 31)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 1) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 1) & 7) << 2) | ((GET_BYTE(ulid, 2) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 2) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 2) & 1) << 4) | ((GET_BYTE(ulid, 3) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 3) & 15) << 1) | ((GET_BYTE(ulid, 4) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 4) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 4) & 3) << 3) | ((GET_BYTE(ulid, 5) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 5) & 31)));
  -- Encode the entropy
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 6) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 6) & 7) << 2) | ((GET_BYTE(ulid, 7) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 7) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 7) & 1) << 4) | ((GET_BYTE(ulid, 8) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 8) & 15) << 1) | ((GET_BYTE(ulid, 9) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 9) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 9) & 3) << 3) | ((GET_BYTE(ulid, 10) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 10) & 31)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 11) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 11) & 7) << 2) | ((GET_BYTE(ulid, 12) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 12) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 12) & 1) << 4) | ((GET_BYTE(ulid, 13) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 13) & 15) << 1) | ((GET_BYTE(ulid, 14) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 14) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 14) & 3) << 3) | ((GET_BYTE(ulid, 15) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 15) & 31)));
  RETURN output;
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE apalis.jobs (
    job bytea NOT NULL,
    id text NOT NULL,
    job_type text NOT NULL,
    status text DEFAULT 'Pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    max_attempts integer DEFAULT 25 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    last_result jsonb,
    lock_at timestamp with time zone,
    lock_by text,
    done_at timestamp with time zone,
    priority integer DEFAULT 0,
    idempotency_key text,
    metadata public.hstore
);
CREATE FUNCTION apalis.get_jobs(worker_id text, v_job_type text, v_job_count integer DEFAULT 5) RETURNS SETOF apalis.jobs
    LANGUAGE sql
    AS $$
    WITH jobs AS (
        SELECT id
        FROM apalis.jobs
        WHERE
            (
                status = 'Pending'
                OR (
                    status = 'Failed'
                    AND attempts < max_attempts
                )
            )
            AND run_at < now()
            AND job_type = v_job_type
        ORDER BY priority DESC, run_at ASC
        LIMIT v_job_count
        FOR UPDATE SKIP LOCKED
    )
    UPDATE apalis.jobs j
    SET
        status = 'Queued',
        lock_by = worker_id,
        lock_at = now()
    FROM jobs
    WHERE j.id = jobs.id
    RETURNING j.*;
$$;
CREATE FUNCTION apalis.notify_new_jobs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.run_at <= now() THEN
        PERFORM pg_notify(
            'apalis::job::insert',
            json_build_object(
                'job_type', NEW.job_type,
                'id', NEW.id,
                'run_at', NEW.run_at
            )::text
        );
    END IF;
    RETURN NEW;
END;
$$;
CREATE FUNCTION apalis.push_job(job_type text, job json DEFAULT NULL::json, status text DEFAULT 'Pending'::text, run_at timestamp with time zone DEFAULT now(), max_attempts integer DEFAULT 25, priority integer DEFAULT 0) RETURNS apalis.jobs
    LANGUAGE plpgsql
    AS $$
        DECLARE
            v_job_row apalis.jobs;
            v_job_id text;
        BEGIN
        IF job_type is not NULL and length(job_type) > 512 THEN raise exception 'Job_type is too long (max length: 512).' USING errcode = 'APAJT';
        END IF;
        IF max_attempts < 1 THEN raise exception 'Job maximum attempts must be at least 1.' USING errcode = 'APAMA';
        end IF;
        SELECT
            apalis.generate_ulid() INTO v_job_id;
        INSERT INTO
            apalis.jobs
        VALUES
            (
                job,
                v_job_id,
                job_type,
                status,
                0,
                max_attempts,
                run_at,
                NULL,
                NULL,
                NULL,
                NULL,
                priority
            )
            returning * INTO v_job_row;
            RETURN v_job_row;
END;
$$;
CREATE TABLE apalis._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE apalis.workers (
    id text NOT NULL,
    worker_type text NOT NULL,
    storage_name text NOT NULL,
    layers text DEFAULT ''::text NOT NULL,
    last_seen timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone
);
CREATE TABLE relay.attention (
    reason text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    resource bigint NOT NULL,
    step bigint NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE relay.audit (
    seq bigint NOT NULL,
    at bigint NOT NULL,
    who text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    resource bigint,
    note text
);
ALTER TABLE relay.audit ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME relay.audit_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE relay.entries (
    seq bigint NOT NULL,
    at bigint NOT NULL,
    occurred_at bigint NOT NULL,
    booked_at bigint NOT NULL,
    type text NOT NULL,
    amount text NOT NULL,
    resource bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    network text NOT NULL COLLATE pg_catalog."C",
    reference text,
    source text NOT NULL
);
CREATE TABLE relay.resources (
    seq bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    listed bigint NOT NULL,
    revision bigint NOT NULL,
    signal text,
    version bigint,
    status text,
    token text,
    network text,
    reference text COLLATE pg_catalog."C",
    wallet_id text COLLATE pg_catalog."C",
    tx_hash text COLLATE pg_catalog."C",
    funding_state text COLLATE pg_catalog."C",
    funding_amount text,
    funding_since bigint,
    settlement_state text COLLATE pg_catalog."C",
    settlement_amount text,
    settlement_since bigint,
    fee_state text,
    fee_amount text,
    fee_since bigint,
    transfer_state text,
    attention text,
    state bytea NOT NULL,
    format bigint DEFAULT 1 NOT NULL,
    observed_at bigint,
    last_change bigint,
    erased bigint DEFAULT 0 NOT NULL,
    pruned bigint DEFAULT 0 NOT NULL
);
CREATE VIEW relay.book_entries AS
 SELECT e.seq AS id,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((e.at / 1000))::double precision * '00:00:00.001'::interval)) AS at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((e.occurred_at / 1000))::double precision * '00:00:00.001'::interval)) AS occurred_at,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((e.booked_at / 1000))::double precision * '00:00:00.001'::interval)) AS booked_at,
    (e.at <> e.occurred_at) AS late,
    e.type,
    (e.amount)::numeric AS amount,
    e.kind,
    r.id AS resource,
    e.reference,
    NULLIF(e.token, ''::text) AS token,
    NULLIF(e.network, ''::text) AS network,
    e.source
   FROM (relay.entries e
     JOIN relay.resources r ON ((r.seq = e.resource)))
  WHERE (e.type <> 'unknown_amount'::text);
CREATE TABLE relay.book_segments (
    resource bigint NOT NULL,
    first_version bigint NOT NULL,
    floats_until bigint,
    content bytea NOT NULL
);
CREATE TABLE relay.book_sums (
    minutes bigint NOT NULL,
    start bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    network text NOT NULL COLLATE pg_catalog."C",
    received text NOT NULL,
    reversed text NOT NULL,
    settled text NOT NULL,
    fees text NOT NULL,
    withheld text NOT NULL,
    unknown_amounts text NOT NULL
);
CREATE TABLE relay.changes (
    seq bigint NOT NULL,
    cursor text NOT NULL,
    body bytea NOT NULL,
    resource bigint,
    event bigint,
    previous bigint
);
CREATE TABLE relay.claims (
    payment bigint NOT NULL,
    claimant bigint NOT NULL
);
CREATE VIEW relay.customer_deposits AS
 SELECT resources.id,
    resources.version,
    resources.revision,
    resources.status,
    resources.token,
    resources.network,
    resources.reference,
    resources.wallet_id,
    resources.tx_hash,
    NULLIF(resources.funding_state, 'none'::text) AS funding_state,
    (resources.funding_amount)::numeric AS funding_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.funding_since / 1000))::double precision * '00:00:00.001'::interval)) AS funding_since,
    NULLIF(resources.settlement_state, 'none'::text) AS settlement_state,
    (resources.settlement_amount)::numeric AS settlement_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.settlement_since / 1000))::double precision * '00:00:00.001'::interval)) AS settlement_since,
    NULLIF(resources.fee_state, 'none'::text) AS fee_state,
    (resources.fee_amount)::numeric AS fee_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.fee_since / 1000))::double precision * '00:00:00.001'::interval)) AS fee_since,
    resources.transfer_state,
    resources.attention,
    trunc((resources.funding_amount)::numeric) AS funding_whole,
    (rtrim(split_part(resources.funding_amount, '.'::text, 2), '0'::text) COLLATE "C") AS funding_fraction,
    trunc((resources.settlement_amount)::numeric) AS settlement_whole,
    (rtrim(split_part(resources.settlement_amount, '.'::text, 2), '0'::text) COLLATE "C") AS settlement_fraction,
    trunc((resources.fee_amount)::numeric) AS fee_whole,
    (rtrim(split_part(resources.fee_amount, '.'::text, 2), '0'::text) COLLATE "C") AS fee_fraction
   FROM relay.resources
  WHERE ((resources.kind = 'customer_deposit'::text) AND (resources.listed = 1));
CREATE TABLE relay.ended_sessions (
    id text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE relay.events (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    type text COLLATE pg_catalog."C",
    body bytea NOT NULL,
    signature text NOT NULL,
    received_at bigint NOT NULL,
    deliveries bigint NOT NULL,
    last_received_at bigint NOT NULL,
    remains bytea
);
ALTER TABLE relay.events ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME relay.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE relay.forwards (
    seq bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C",
    resource bigint NOT NULL,
    change bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    attempts bigint DEFAULT 0 NOT NULL,
    failing_since bigint,
    attempted_at bigint,
    error text
);
ALTER TABLE relay.forwards ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME relay.forwards_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE relay.handlers (
    name text NOT NULL,
    began_after bigint DEFAULT 0 NOT NULL,
    reached bigint DEFAULT 0 NOT NULL,
    open text DEFAULT '[]'::text NOT NULL,
    transitions text,
    down_since bigint
);
CREATE TABLE relay.instances (
    id bigint NOT NULL,
    secrets text NOT NULL,
    alerts bigint NOT NULL,
    started_at bigint NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE relay.journal (
    step bigint NOT NULL,
    resource bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL,
    cause text,
    outcome text,
    detail text,
    answered bigint NOT NULL,
    answer bytea,
    effect text NOT NULL,
    who text,
    remains bytea
);
CREATE TABLE relay.ledger (
    identity text NOT NULL,
    profile bigint DEFAULT 0 NOT NULL,
    commits bigint DEFAULT 0 NOT NULL,
    steps bigint DEFAULT 0 NOT NULL,
    resources bigint DEFAULT 0 NOT NULL,
    changes bigint DEFAULT 0 NOT NULL,
    applied bigint DEFAULT 0 NOT NULL,
    held bigint DEFAULT 0 NOT NULL,
    outdated bigint DEFAULT 0 NOT NULL,
    orders bigint DEFAULT 0 NOT NULL,
    before_orders bigint DEFAULT 0 NOT NULL,
    entries bigint DEFAULT 0 NOT NULL,
    late_entries bigint DEFAULT 0 NOT NULL,
    closed_to bigint,
    account text,
    erasures bigint DEFAULT 0 NOT NULL,
    pruned_to text
);
CREATE TABLE relay.notes (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);
CREATE TABLE relay.placed_orders (
    seq bigint NOT NULL,
    reference text NOT NULL COLLATE pg_catalog."C",
    placed_at bigint NOT NULL,
    amount text NOT NULL,
    token text NOT NULL,
    network text,
    listed text NOT NULL,
    expires_at bigint,
    tolerance text NOT NULL,
    cancelled_at bigint,
    has_expired bigint NOT NULL,
    accepted text,
    dismissed text NOT NULL,
    has_too_many bigint NOT NULL,
    has_signalled bigint NOT NULL,
    revision bigint NOT NULL,
    last_change bigint,
    state text NOT NULL COLLATE pg_catalog."C",
    received text NOT NULL,
    payments text NOT NULL,
    attention text
);
CREATE VIEW relay.orders AS
 SELECT placed_orders.reference,
    (placed_orders.amount)::numeric AS amount,
    placed_orders.token,
    placed_orders.network,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((placed_orders.expires_at / 1000))::double precision * '00:00:00.001'::interval)) AS expires_at,
    (placed_orders.tolerance)::numeric AS tolerance,
    placed_orders.state,
    (placed_orders.received)::numeric AS received,
    placed_orders.payments,
    placed_orders.attention,
    placed_orders.revision,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((placed_orders.placed_at / 1000))::double precision * '00:00:00.001'::interval)) AS placed_at,
    trunc((placed_orders.amount)::numeric) AS amount_whole,
    (rtrim(split_part(placed_orders.amount, '.'::text, 2), '0'::text) COLLATE "C") AS amount_fraction,
    trunc((placed_orders.received)::numeric) AS received_whole,
    (rtrim(split_part(placed_orders.received, '.'::text, 2), '0'::text) COLLATE "C") AS received_fraction
   FROM relay.placed_orders;
CREATE VIEW relay.payments AS
 SELECT resources.id,
    resources.version,
    resources.revision,
    resources.status,
    resources.token,
    resources.network,
    resources.reference,
    NULLIF(resources.funding_state, 'none'::text) AS funding_state,
    (resources.funding_amount)::numeric AS funding_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.funding_since / 1000))::double precision * '00:00:00.001'::interval)) AS funding_since,
    NULLIF(resources.settlement_state, 'none'::text) AS settlement_state,
    (resources.settlement_amount)::numeric AS settlement_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.settlement_since / 1000))::double precision * '00:00:00.001'::interval)) AS settlement_since,
    resources.attention,
    trunc((resources.funding_amount)::numeric) AS funding_whole,
    (rtrim(split_part(resources.funding_amount, '.'::text, 2), '0'::text) COLLATE "C") AS funding_fraction,
    trunc((resources.settlement_amount)::numeric) AS settlement_whole,
    (rtrim(split_part(resources.settlement_amount, '.'::text, 2), '0'::text) COLLATE "C") AS settlement_fraction
   FROM relay.resources
  WHERE ((resources.kind = 'payment'::text) AND (resources.listed = 1));
CREATE TABLE relay.pending (
    event bigint NOT NULL,
    error text
);
CREATE TABLE relay.profiles (
    generation bigint NOT NULL,
    document text NOT NULL,
    replaced bigint NOT NULL
);
CREATE TABLE relay.quarantine (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C",
    received_at bigint NOT NULL,
    size bigint NOT NULL,
    signature text NOT NULL,
    body bytea NOT NULL,
    junk bigint DEFAULT 0 NOT NULL
);
ALTER TABLE relay.quarantine ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME relay.quarantine_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE relay.readings (
    event bigint NOT NULL,
    step bigint NOT NULL,
    resource bigint,
    reason text,
    detail text,
    version bigint,
    known_at bigint,
    late bigint NOT NULL,
    effect text NOT NULL
);
CREATE TABLE relay.relay_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE relay.sums (
    minutes bigint NOT NULL,
    start bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    network text NOT NULL COLLATE pg_catalog."C",
    funded text NOT NULL,
    partial text NOT NULL,
    received text NOT NULL,
    settled text NOT NULL,
    fees text NOT NULL,
    awaiting_settlement text NOT NULL,
    unknown_amounts bigint NOT NULL
);
CREATE TABLE relay.traffic (
    hour bigint NOT NULL,
    events bigint NOT NULL
);
CREATE TABLE relay.unchained_changes (
    change bigint NOT NULL,
    resource bigint NOT NULL
);
CREATE VIEW relay.wallet_transactions AS
 SELECT resources.id,
    resources.version,
    resources.revision,
    resources.status,
    resources.token,
    resources.network,
    resources.reference,
    resources.wallet_id,
    resources.tx_hash,
    NULLIF(resources.funding_state, 'none'::text) AS funding_state,
    (resources.funding_amount)::numeric AS funding_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.funding_since / 1000))::double precision * '00:00:00.001'::interval)) AS funding_since,
    NULLIF(resources.settlement_state, 'none'::text) AS settlement_state,
    (resources.settlement_amount)::numeric AS settlement_amount,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + (((resources.settlement_since / 1000))::double precision * '00:00:00.001'::interval)) AS settlement_since,
    resources.attention,
    trunc((resources.funding_amount)::numeric) AS funding_whole,
    (rtrim(split_part(resources.funding_amount, '.'::text, 2), '0'::text) COLLATE "C") AS funding_fraction,
    trunc((resources.settlement_amount)::numeric) AS settlement_whole,
    (rtrim(split_part(resources.settlement_amount, '.'::text, 2), '0'::text) COLLATE "C") AS settlement_fraction
   FROM relay.resources
  WHERE ((resources.kind = 'wallet_transaction'::text) AND (resources.listed = 1));
CREATE TABLE relay.work (
    queue text NOT NULL COLLATE pg_catalog."C",
    subject bigint NOT NULL,
    priority bigint NOT NULL,
    due_at bigint NOT NULL,
    chosen_at bigint
);
CREATE TABLE relay.work_leases (
    queue text NOT NULL COLLATE pg_catalog."C",
    subject bigint NOT NULL,
    holder bigint NOT NULL,
    chosen_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    failures bigint DEFAULT 0 NOT NULL
);
INSERT INTO apalis._sqlx_migrations VALUES (20220530084123, 'jobs workers', '2026-12-29 07:44:38.810782+00', true, '\xd0839c6f57a379769dc27ccd581feb3d2709239c8f138e05271c9e3c760c4517a78a4d8912ab3d63b074b28d15ec74e9', 12443543);
INSERT INTO apalis._sqlx_migrations VALUES (20220709210445, 'add job fn', '2026-12-29 07:44:38.824007+00', true, '\x14f906e53a627f1b27996e74e8e69dbc29ee70519e7af4f0032a27c75ed706a34af8bafecc8f8572855f314cbc5a7ba9', 1127544);
INSERT INTO apalis._sqlx_migrations VALUES (20230330210841, 'replace add job fn', '2026-12-29 07:44:38.825542+00', true, '\xd9b6e57e6de60db1647e2447cf36bf0eafbec266f1d482bd196affc97617efbc4c07bad826706c7b3a0b3960cf9f727b', 4674064);
INSERT INTO apalis._sqlx_migrations VALUES (20230408110421, 'drop old push job', '2026-12-29 07:44:38.830652+00', true, '\x3656a91fe9c652ca23df775a601409a9252357f47088d6bcf2025fda2dd67e50c99ad94d1d2ca569c91c343189c58e33', 934271);
INSERT INTO apalis._sqlx_migrations VALUES (20230408234928, 'add get jobs fn ', '2026-12-29 07:44:38.831937+00', true, '\x176c3acaf1097ff45da76d4c746af766640027b6721a056b3fc3fcc4ab8192344920b4415e8dae46f5136ee223ed5f6b', 967484);
INSERT INTO apalis._sqlx_migrations VALUES (20240225141841, 'replace add job fn remove jid', '2026-12-29 07:44:38.833296+00', true, '\xc53560b7a312915d696ed6c7e18bda478d9bf1278c4d59e3c53b47c45d8a903f089c728a5ff2e131cd5b629cdfe7d4cb', 1292173);
INSERT INTO apalis._sqlx_migrations VALUES (20250210092135, 'include failed in get jobs', '2026-12-29 07:44:38.83496+00', true, '\x810786bd8f1007bf523bec8ed9de0a9ae789e634e5434a1a5cc9c1b766bd758b4d37912ef390dcf95e8de23910eeef55', 918742);
INSERT INTO apalis._sqlx_migrations VALUES (20250223193249, 'fix get jobs conditional', '2026-12-29 07:44:38.836166+00', true, '\xcfda3f3d62b4122b6321af0e45ba162fd3ad5d07f95e4eefe858600551167e31454ebd57d45b62e880336fcfef3ef2a7', 860794);
INSERT INTO apalis._sqlx_migrations VALUES (20250307001101, 'add job priority', '2026-12-29 07:44:38.837405+00', true, '\xb5d318f2da5e909d66db190f58b76ae52f6808733d2a88d180555430d28518fee783fb0ff1e1c37ed1dc79627abd9694', 1223554);
INSERT INTO apalis._sqlx_migrations VALUES (20250404160441, 'cleanup old push jobs fn', '2026-12-29 07:44:38.838975+00', true, '\x962242ef0971de54905cafbdefe26a3c1f32c1c52ef13b6937c2920445b1ce97cd2dcf7db9c293becc95dc55412e7a15', 728677);
INSERT INTO apalis._sqlx_migrations VALUES (20250722071207, 'improve notify', '2026-12-29 07:44:38.84002+00', true, '\xb3a1f712f8fbdfe38004134d8f55e49857b764f3277f38dd9d13299d5e0afbc895005b62fa0355b8a0d8595a38be6db7', 2723808);
INSERT INTO apalis._sqlx_migrations VALUES (20251018164839, 'update result', '2026-12-29 07:44:38.843105+00', true, '\xe4e3d1efc77746e4db164b49017c90785613b35520da84f9a5a3f8981d60420d9dec3c94af9e8632ab711ffac7c1e199', 7449128);
INSERT INTO apalis._sqlx_migrations VALUES (20251018164912, 'add metadata', '2026-12-29 07:44:38.851122+00', true, '\x803a4510201392a36e20ef81c9b05230ffa734a292c875f87ea65bc73944642b1d260a38741c4bdb88c0096338c152c0', 1082700);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165007, 'move to bytes', '2026-12-29 07:44:38.85272+00', true, '\xdcbb8181c56cc4b9511ddc940f81f5bb9420436d0f4edf1bc9978011324e6b8d5437c50830b8651e2168608d04977272', 7321730);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165033, 'add started at', '2026-12-29 07:44:38.860512+00', true, '\x21b1264f3881a4cf4fb209ff2cc75c21946441691745d7cbc9ab1dd812a1e1c08648e47ea8b4de060784da581dab2246', 1133405);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165056, 'queue jobs', '2026-12-29 07:44:38.862008+00', true, '\xdd02b7e9c23a7da0f71bff73b469c51b7305d1830e7f4bd6de083c11315e8492801e242755d9981381760a5ace6d8fe7', 1148012);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165121, 'notify run at', '2026-12-29 07:44:38.86359+00', true, '\xa99e6c60687ec15c1bf8132763db63a0d9d18e1ee814527254fc95ee733e65bdf2f0ae64ca86cae0d1f232654d189fda', 1300859);
INSERT INTO apalis._sqlx_migrations VALUES (20251225090252, 'include primary keys', '2026-12-29 07:44:38.865291+00', true, '\xfd9f16bd772c5682ecb3f6b0a21efed5581a85316770ab8d620b38346e9319ae239ef784e8eb46735d6be735e7b3b5be', 2563056);
INSERT INTO apalis._sqlx_migrations VALUES (20260508093314, 'idempotency key', '2026-12-29 07:44:38.868188+00', true, '\xf2686534e1abbba2fcde715c1ca724e7937a4e1f49d6a9a462ed4f1c2e8b83518f4f78868a111d6451afba770207c2d0', 5051502);
INSERT INTO apalis._sqlx_migrations VALUES (20260605000000, 'confine generate ulid to apalis', '2026-12-29 07:44:38.873588+00', true, '\xc56dbd61156387934579af19b51ba95bd0cbe203f9528f0cd619c191730788858eca89044a7aa0622d308b9a3028e2c5', 1512767);
INSERT INTO apalis._sqlx_migrations VALUES (20260824233636, 'streamline indices', '2026-12-29 07:44:38.875472+00', true, '\x09c57f5bd9cce210564e8b12da0520289290ad729ef4205cdd55bd2a60ac85f889df8c23b20a4a01d959f0c8b5775a6d', 4333215);
INSERT INTO apalis._sqlx_migrations VALUES (20260826101335, 'metadata hstore', '2026-12-29 07:44:38.880171+00', true, '\xcc38c9e6fd38157b443f6dd584e322405d49dedfd3a60867604102078a99320f97279e6c244cb87f84152ab9be7d41be', 12629783);
INSERT INTO apalis._sqlx_migrations VALUES (20260902075949, 'remove pl in get jobs', '2026-12-29 07:44:38.893373+00', true, '\x0dc0483d69bf530508d451bec9346f7d14be68c37308b130910462d130cab0827eb2825d20072105c83ae3a66ed82c6b', 1168451);
INSERT INTO apalis.jobs VALUES ('\x6e756c6c', '01M45XDZ3X4DMYJPCKJX3V52JW', 'relay-receiver:apply', 'Queued', 1, 25, '1970-01-01 00:00:01+00', '{"Err": "Re-enqueued due to worker heartbeat timeout."}', '2026-12-29 07:44:40.890567+00', 'relay-receiver:apply:7c0e72d4c2c622bb', NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x6e756c6c', '01M45XDZ7X29KN4RNX8D0MR9HX', 'relay-receiver:apply', 'Queued', 1, 25, '1970-01-01 00:00:01+00', '{"Err": "Re-enqueued due to worker heartbeat timeout."}', '2026-12-29 07:44:40.899895+00', 'relay-receiver:apply:7c0e72d4c2c622bb', NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x6e756c6c', '01M45XDZJEYM563X72KJQMX8DF', 'relay-receiver:apply', 'Queued', 1, 25, '1970-01-01 00:00:01+00', '{"Err": "Re-enqueued due to worker heartbeat timeout."}', '2026-12-29 07:44:40.903082+00', 'relay-receiver:apply:7c0e72d4c2c622bb', NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x6e756c6c', '01M45XE0V4NM8W13X42MFKZSH1', 'relay-receiver:apply', 'Queued', 0, 25, '1970-01-01 00:00:01+00', NULL, '2026-12-29 07:44:40.924317+00', 'relay-receiver:apply:7c0e72d4c2c622bb', NULL, 0, NULL, '');
INSERT INTO apalis.workers VALUES ('relay-receiver:apply:29bee097e80f1e32', 'relay-receiver:apply', 'PgStorage', 'tower::limit::concurrency::service::ConcurrencyLimit<apalis_core::worker::ext::parallelize::ParallelizeService<apalis::layers::tracing::Trace<tower::timeout::Timeout<apalis::layers::catch_panic::CatchPanicService<apalis_core::worker::lifecycle::LifecycleService<apalis_core::task::task_fn::TaskFn<relay_receiver::store::queue::work<()>::{{closure}}::{{closure}}, (), ()>>, fn(&''_ alloc::boxed::Box<dyn core::any::Any + core::marker::Send>) -> apalis_core::error::AbortError>>>, relay_receiver::store::queue::work<()>::{{closure}}::{{closure}}>>', '2026-10-05 11:33:21+00', NULL);
INSERT INTO apalis.workers VALUES ('relay-receiver:work:80f337a9243d8c56:5f3efc25d2dd96e8', 'relay-receiver:work:80f337a9243d8c56', 'PgStorage', 'tower::limit::concurrency::service::ConcurrencyLimit<apalis_core::worker::ext::parallelize::ParallelizeService<apalis::layers::tracing::Trace<tower::timeout::Timeout<apalis::layers::catch_panic::CatchPanicService<apalis_core::worker::lifecycle::LifecycleService<apalis_core::task::task_fn::TaskFn<relay_receiver::store::queue::work<relay_receiver::ledger::work::leases::Lease>::{{closure}}::{{closure}}, relay_receiver::ledger::work::leases::Lease, ()>>, fn(&''_ alloc::boxed::Box<dyn core::any::Any + core::marker::Send>) -> apalis_core::error::AbortError>>>, relay_receiver::store::queue::work<relay_receiver::ledger::work::leases::Lease>::{{closure}}::{{closure}}>>', '2026-10-05 11:33:21+00', NULL);
INSERT INTO apalis.workers VALUES ('relay-receiver:apply:7c0e72d4c2c622bb', 'relay-receiver:apply', 'PgStorage', 'tower::limit::concurrency::service::ConcurrencyLimit<apalis_core::worker::ext::parallelize::ParallelizeService<apalis::layers::tracing::Trace<tower::timeout::Timeout<apalis::layers::catch_panic::CatchPanicService<apalis_core::worker::lifecycle::LifecycleService<apalis_core::task::task_fn::TaskFn<relay_receiver::store::queue::work<()>::{{closure}}::{{closure}}, (), ()>>, fn(&''_ alloc::boxed::Box<dyn core::any::Any + core::marker::Send>) -> apalis_core::error::AbortError>>>, relay_receiver::store::queue::work<()>::{{closure}}::{{closure}}>>', '2026-10-05 11:33:22+00', NULL);
INSERT INTO apalis.workers VALUES ('relay-receiver:work:635c3df849f85465:3167f15b05ae2a4c', 'relay-receiver:work:635c3df849f85465', 'PgStorage', 'tower::limit::concurrency::service::ConcurrencyLimit<apalis_core::worker::ext::parallelize::ParallelizeService<apalis::layers::tracing::Trace<tower::timeout::Timeout<apalis::layers::catch_panic::CatchPanicService<apalis_core::worker::lifecycle::LifecycleService<apalis_core::task::task_fn::TaskFn<relay_receiver::store::queue::work<relay_receiver::ledger::work::leases::Lease>::{{closure}}::{{closure}}, relay_receiver::ledger::work::leases::Lease, ()>>, fn(&''_ alloc::boxed::Box<dyn core::any::Any + core::marker::Send>) -> apalis_core::error::AbortError>>>, relay_receiver::store::queue::work<relay_receiver::ledger::work::leases::Lease>::{{closure}}::{{closure}}>>', '2026-10-05 11:33:22+00', NULL);
INSERT INTO relay.attention VALUES ('version_gap', 'payment', 10, 20, 1791200001323218);
INSERT INTO relay.attention VALUES ('review_required', 'customer_deposit', 11, 54, 1791200001448847);
INSERT INTO relay.audit VALUES (1, 1791200001092223, 'admin', 'put', 'order paid', 1, NULL);
INSERT INTO relay.audit VALUES (2, 1791200001105108, 'admin', 'put', 'order short', 2, NULL);
INSERT INTO relay.audit VALUES (3, 1791200001115931, 'admin', 'put', 'order accepted', 3, NULL);
INSERT INTO relay.audit VALUES (4, 1791200001123039, 'admin', 'put', 'order cancelled', 4, NULL);
INSERT INTO relay.audit VALUES (5, 1791200001129893, 'admin', 'put', 'order unpushed', 5, NULL);
INSERT INTO relay.audit VALUES (6, 1791200001140757, 'admin', 'cancel', 'order cancelled', 4, NULL);
INSERT INTO relay.audit VALUES (7, 1791200001564498, 'admin', 'close', 'books before 2026-10-01T00:00:00.000Z', NULL, NULL);
INSERT INTO relay.audit VALUES (8, 1791200001591529, 'admin', 'erase', 'payment PMI-erased', 9, NULL);
INSERT INTO relay.audit VALUES (9, 1791200002249927, 'admin', 'accept', 'order accepted', 3, '2 short, agreed');
INSERT INTO relay.book_segments VALUES (10, -1, NULL, '\x7b22756e74696c223a31382c226c696e6573223a5b7b2276657273696f6e223a312c22736f75726365223a7b226576656e74223a5b313738383939383436303030303030302c226576742d504d492d6c6f6e672d31225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2231227d7d2c7b2276657273696f6e223a332c22736f75726365223a7b226576656e74223a5b313738383939383538303030303030302c226576742d504d492d6c6f6e672d33225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a342c22736f75726365223a7b226576656e74223a5b313738383939383634303030303030302c226576742d504d492d6c6f6e672d34225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a352c22736f75726365223a7b226576656e74223a5b313738383939383730303030303030302c226576742d504d492d6c6f6e672d35225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a362c22736f75726365223a7b226576656e74223a5b313738383939383736303030303030302c226576742d504d492d6c6f6e672d36225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a372c22736f75726365223a7b226576656e74223a5b313738383939383832303030303030302c226576742d504d492d6c6f6e672d37225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a382c22736f75726365223a7b226576656e74223a5b313738383939383838303030303030302c226576742d504d492d6c6f6e672d38225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a392c22736f75726365223a7b226576656e74223a5b313738383939383934303030303030302c226576742d504d492d6c6f6e672d39225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31302c22736f75726365223a7b226576656e74223a5b313738383939393030303030303030302c226576742d504d492d6c6f6e672d3130225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31312c22736f75726365223a7b226576656e74223a5b313738383939393036303030303030302c226576742d504d492d6c6f6e672d3131225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31322c22736f75726365223a7b226576656e74223a5b313738383939393132303030303030302c226576742d504d492d6c6f6e672d3132225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31332c22736f75726365223a7b226576656e74223a5b313738383939393138303030303030302c226576742d504d492d6c6f6e672d3133225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31342c22736f75726365223a7b226576656e74223a5b313738383939393234303030303030302c226576742d504d492d6c6f6e672d3134225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31352c22736f75726365223a7b226576656e74223a5b313738383939393330303030303030302c226576742d504d492d6c6f6e672d3135225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31362c22736f75726365223a7b226576656e74223a5b313738383939393336303030303030302c226576742d504d492d6c6f6e672d3136225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31372c22736f75726365223a7b226576656e74223a5b313738383939393432303030303030302c226576742d504d492d6c6f6e672d3137225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d5d7d');
INSERT INTO relay.book_segments VALUES (10, 18, NULL, '\x7b2266726f6d223a31382c22756e74696c223a33342c226f70656e696e67223a7b22616d6f756e7473223a7b2266756e64696e67223a2232227d2c227769746868656c64223a2230222c22756e6b6e6f776e223a5b5d7d2c226c696e6573223a5b7b2276657273696f6e223a31382c22736f75726365223a7b226576656e74223a5b313738383939393438303030303030302c226576742d504d492d6c6f6e672d3138225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a31392c22736f75726365223a7b226576656e74223a5b313738383939393534303030303030302c226576742d504d492d6c6f6e672d3139225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32302c22736f75726365223a7b226576656e74223a5b313738383939393630303030303030302c226576742d504d492d6c6f6e672d3230225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32312c22736f75726365223a7b226576656e74223a5b313738383939393636303030303030302c226576742d504d492d6c6f6e672d3231225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32322c22736f75726365223a7b226576656e74223a5b313738383939393732303030303030302c226576742d504d492d6c6f6e672d3232225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32332c22736f75726365223a7b226576656e74223a5b313738383939393738303030303030302c226576742d504d492d6c6f6e672d3233225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32342c22736f75726365223a7b226576656e74223a5b313738383939393834303030303030302c226576742d504d492d6c6f6e672d3234225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32352c22736f75726365223a7b226576656e74223a5b313738383939393930303030303030302c226576742d504d492d6c6f6e672d3235225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32362c22736f75726365223a7b226576656e74223a5b313738383939393936303030303030302c226576742d504d492d6c6f6e672d3236225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32372c22736f75726365223a7b226576656e74223a5b313738393030303032303030303030302c226576742d504d492d6c6f6e672d3237225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32382c22736f75726365223a7b226576656e74223a5b313738393030303038303030303030302c226576742d504d492d6c6f6e672d3238225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a32392c22736f75726365223a7b226576656e74223a5b313738393030303134303030303030302c226576742d504d492d6c6f6e672d3239225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a33302c22736f75726365223a7b226576656e74223a5b313738393030303230303030303030302c226576742d504d492d6c6f6e672d3330225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a33312c22736f75726365223a7b226576656e74223a5b313738393030303236303030303030302c226576742d504d492d6c6f6e672d3331225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a33322c22736f75726365223a7b226576656e74223a5b313738393030303332303030303030302c226576742d504d492d6c6f6e672d3332225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d2c7b2276657273696f6e223a33332c22736f75726365223a7b226576656e74223a5b313738393030303338303030303030302c226576742d504d492d6c6f6e672d3333225d7d2c22616d6f756e7473223a7b2266756e64696e67223a2232227d7d5d7d');
INSERT INTO relay.book_sums VALUES (15, 1789905600000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1789862400000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1789992000000000, 'payment', 'USDC', 'base', '0', '0', '99', '0', '1', '0');
INSERT INTO relay.book_sums VALUES (1440, 1789948800000000, 'payment', 'USDC', 'base', '0', '0', '99', '0', '1', '0');
INSERT INTO relay.book_sums VALUES (15, 1790078400000000, 'payment', 'USDC', 'base', '40', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1790164800000000, 'payment', 'USDC', 'base', '98', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1790251200000000, 'payment', 'USDC', 'base', '7', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790035200000000, 'payment', 'USDC', 'base', '40', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790121600000000, 'payment', 'USDC', 'base', '98', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790208000000000, 'payment', 'USDC', 'base', '7', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1788998400000000, 'payment', 'USDC', 'base', '2', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1789000200000000, 'payment', 'USDC', 'base', '1', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1788998400000000, 'payment', 'USDC', 'base', '3', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1790337600000000, 'customer_deposit', 'USDT', 'tron', '10.000000000000000001', '0', '0', '0.1', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790294400000000, 'customer_deposit', 'USDT', 'tron', '10.000000000000000001', '0', '0', '0.1', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1790812800000000, 'payment', 'USDC', 'base', '5', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790812800000000, 'payment', 'USDC', 'base', '5', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (15, 1790942400000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0');
INSERT INTO relay.book_sums VALUES (1440, 1790899200000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0');
INSERT INTO relay.changes VALUES (1, '1-288e5533bff5', '\x02072603f8113238386535353333626666353432633561313436393865656165376335626366460328312d2e000f540313ff08323032362d31302d30355431313a33333a32312e303932770200015e035f2e6f70656e6c03060316030570033f313030730337017a000973031a3074030f720306606e223a317d7d', 1, NULL, NULL);
INSERT INTO relay.changes VALUES (2, '2-0042f60123af', '\x02072603f81f3030343266363031323361663361316166646136343333323837623062613338222c22637572736f72223a22322d2e000f540313ff08323032362d31302d30355431313a33333a32312e313035770200015e035f2e6f70656e6c03065873686f727471033f313030740337017b000974031a3075030f730306606e223a317d7d', 2, NULL, NULL);
INSERT INTO relay.changes VALUES (3, '3-6b8f73fc6e13', '\x02072603f8113662386637336663366531336138636161326534356630343737333238323430460328332d2e000f540313ff08323032362d31302d30355431313a33333a32312e313135770200015e035f2e6f70656e6c03066a616363657074cc003f313030770337017e000977031a3078030f760306606e223a317d7d', 3, NULL, NULL);
INSERT INTO relay.changes VALUES (4, '4-99d129076b01', '\x02072603f8113939643132393037366230313731663735353831633461646534643830353134460328342d2e000f540313ff08323032362d31302d30355431313a33333a32312e313233770200015e035f2e6f70656e6c03066b63616e63656ccd003f313030780337017f000978031a3079030f770306606e223a317d7d', 4, NULL, NULL);
INSERT INTO relay.changes VALUES (5, '5-ad1f0015fbae', '\x02072603f8116164316630303135666261653661643736623565366132383534316534313365460328352d2e000f540313ff08323032362d31302d30355431313a33333a32312e313239770200015e035f2e6f70656e6c03066a756e70757368cc003f313030770337017e000977031a3078030f760306606e223a317d7d', 5, NULL, NULL);
INSERT INTO relay.changes VALUES (6, '6-ee00392160c0', '\x02072603f8116565303033393231363063306639363739326566303038363464386163376533460328362d2e000f540313ff08323032362d31302d30355431313a33333a32312e313430770200015e039f2e63616e63656c6c6571030706220007d2003f3130307d03370862000782031a3083030f810306606e223a327d7d', 4, NULL, 4);
INSERT INTO relay.changes VALUES (7, '7-5ae16d881e49', '\x02072603f8113561653136643838316534393036376233303930333430663166623362313266460328372d2e0006540303fb010f620204ff08323032362d31302d30355431313a33333a32312e3136347902080fff00090f7c021143504d492d41030f8402354b6261736588020362000f8c02393b3130303803d4736f75726365223a226576742dd800272d319d02015f01ff0330392d32305431323a30303a30302e303030b4022e028c0005c0040402010fc8020508a203031a0102bd020fe7030c03000302db00606964227d7d7d', 6, 1, NULL);
INSERT INTO relay.changes VALUES (8, '8-922e5fe05acd', '\x02072603f8113932326535666530356163646665643065346364616230396461636530626337460328382d2e000f540313ff08323032362d31302d30355431313a33333a32312e313634770200015e030f6c030b0316030570033f313030730349025f0003d90201760341504d492d85001d5dfe0103e202606e223a327d7d', 1, NULL, 1);
INSERT INTO relay.changes VALUES (9, '9-c41ec0912afa', '\x02072603f8116334316563303931326166616163643435623332643165316130356631306232460328392d2e0006540303fb010f620204ff08323032362d31302d30355431313a33333a32312e32383379020006c00006d9000f6c021143504d492d31030574021832740214324a010f7402164b6261736578020362000f7c0239383130302803087f02446576742dd800272d328d02014f01fd0330392d32305431323a30303a30302e303030a4020f01020a2f39397800271c3178000f0a031902f2000516050468010f1e030508f803038001022502246441cc0201cb00021500516d656e7453320309f702157313000f6f0408038803027301606964227d7d7d', 6, 2, 7);
INSERT INTO relay.changes VALUES (10, '10-9a1ad289fa2d', '\x02072603f811396131616432383966613264373130303733653462353834613233323635333546033831302d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3330337a02080f0001090f7d02119f504d492d73686f72748602384b626173658a020463000f8f02392b3430b400d5736f75726365223a226576742dd900272d31a002016101ff0330392d32325431323a30303a30302e303030b7022e018c0005c2040402010fca020508a403041a0102c0020fea030c03030303dc00607274227d7d7d', 7, 3, NULL);
INSERT INTO relay.changes VALUES (11, '11-349d5105aa85', '\x02072603f811333439643531303561613835646235393231376437633539383032353936303546033831312d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3330337a02080f0001090f7d0211a1504d492d616363657074f8000f8902354b626173658d020766000f9502392b39384003d8736f75726365223a226576742ddf00272d31a902016a01ff0330392d32335431323a30303a30302e303030c0022e018f0005cb040408010fd3020508ad0307200102cc020ff6030c030f0306e200606564227d7d7d', 8, 4, NULL);
INSERT INTO relay.changes VALUES (13, '13-249b502f5b5d', '\x02072603f811323439623530326635623564393231316465663030333236653061326239356646033831332d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3330337a0208737061727469616c10030f7b021d8f504d492d6c6f6e6783021204d5020f8002084a6261736584020268020f86022706e000053b041b31ae00d4736f75726365223a226576742dd200272d319602015701ff0330392d31305430303a30313a30302e303030ad022e1831b70404fd000fbf02012f353016010102b3020f5a010903f30202d500606e67227d7d7d', 10, 6, NULL);
INSERT INTO relay.changes VALUES (14, '14-4fdb83a2d82c', '\x02072603f811346664623833613264383263313239616433613734653963313065643237316646033831342d2f000f550313ff08323032362d31302d30355431313a33333a32312e333033780200015f036f2e756e64657272030a5873686f727477033f3130307a0337068000097f032b3430810342504d492d8a000f8a0306606e223a327d7d', 2, NULL, 2);
INSERT INTO relay.changes VALUES (15, '15-3ab9428137e0', '\x02072603f811336162393432383133376530363261353663663838363665366131373234353946033831352d2f000f550313ff08323032362d31302d30355431313a33333a32312e333033780200015f036f2e756e64657272030a6a616363657074d2003f3130307d03370683000982032b3938840345504d492d8d000f900306606e223a327d7d', 3, NULL, 3);
INSERT INTO relay.changes VALUES (16, '16-4e9f9eefdb01', '\x02072603f811346539663965656664623031636233623535346433336138643336626161363946033831362d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3332337a0200055101132e3c02515f67617022db020f70020d88504d492d6c6f6e6778021836780214324e0134223a22ca020f7502084a626173657902025d020f7b0227787061727469616c30041b32ae0004e50054226576742dd200272d368b02014c01ff0330392d31305430303a30313a30302e303030a2021104e7020454010faf02071832b904040a010fc102012f353023010102b5020f67010903f50202e200606e67227d7d7d', 10, 10, 13);
INSERT INTO relay.changes VALUES (17, '17-d790b9d814cf', '\x02072603f811643739306239643831346366343362626139336337306361366163656231656246033831372d2f0006550303fc010f630204fe08323032362d31302d30355431313a33333a32312e3433327a0201c4020f59020d88504d492d6c6f6e67610228333662021433380134223a22b4020f5f02084a6261736563020247020f650227787061727469616c1a041c33af0004e70054226576742dd400372d33367702013801ff0330392d31305430303a30313a30302e3030308e021104d3025f5f676170229b020a1833a504040c010fad02012f353025010102a1020f69010903e10202e300606e67227d7d7d', 10, 40, 16);
INSERT INTO relay.changes VALUES (18, '18-6ce0aefde43f', '\x02072603f811366365306165666465343366356538636261623031356337323465663137326546033831382d2f00065503ff00637573746f6d65725f6465706f73696c0205ff08323032362d31302d30355431313a33333a32312e34343883020805090135666565ed0003a603f2026665722e7265766965775f726571756972e4000494010d1c000122030db7020cbb0004c002584445502d31c5021f33c5020404c80305f7031854f7035a2274726f6ec10202310006c302312243576a000fc502294c31302e30010009be001731da02416576742ddf000177005473696e63659d01d130392d32355431323a30313a3054000d590202bf00216665450104af04027a0209580329302e81001f328100021f328100071832810001a20412667d050474000ffc010003e00202a300057f041f337b00021f337b000716337b000be60301030208710207f70303fc0235223a7b89000f9801064366656541ad00032901097502053606043f02095f02147d3e0223223ac9039043572d31227d7d7d7d', 11, 43, NULL);
INSERT INTO relay.changes VALUES (12, '12-ad867bbcc334', '\x02072603f811616438363762626363333334363239316536383330653064383935616332666146033831322d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3330337a02080f0001090f7d021181504d492d65726173f6000f8702354a626173658b02026f020f8d02391b373703d6736f75726365223a226576742dd600272d319e02015f01ff0330392d32345431323a30303a30302e303030b5021a606e756c6c7d7d', 9, 5, NULL);
INSERT INTO relay.changes VALUES (19, '19-ce7444fce3a7', '\x02072603f811636537343434666365336137653663333964313366623835366137313763613646033831392d2f0006550303fc010f630204fe08323032362d31302d30355431313a33333a32312e3539317a0201c4020f59020d81504d492d65726173d2000f630203143239010f6302164a626173656702024b020f6902391b37130304e90056226576742dd600272d317a02013b01ff0330392d32345431323a30303a30302e30303091021a606e756c6c7d7d', 9, NULL, 12);
INSERT INTO relay.changes VALUES (20, '20-9d516aabc8bd', '\x02072603f811396435313661616263386264346661326665393639613234656131356431633646033832302d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32312e3632337a02080f0001090f7d02118f504d492d6c6174658502384a626173658902026d020f8b02391b35b000d4736f75726365223a226576742dd400272d319a02015b01ff0330392d32395431323a30303a30302e303030b1022e1835bb0404fc000fc30205079d0302140102b6020fe0030c03f90202d700607465227d7d7d', 12, 44, NULL);
INSERT INTO relay.changes VALUES (21, '21-195c3ad1d32f', '\x02072603f811313935633361643164333266393461363031383261373234636130613765323846033832312d2f000f550313ff08323032362d31302d30355431313a33333a32322e323439780200015f030f6d030b6a616363657074cd003f3130307803492b39387a0345504d492d88000f860306606e223a337d7d', 3, NULL, 15);
INSERT INTO relay.changes VALUES (22, '22-2465256765db', '\x02072603f811323436353235363736356462386661303737653363333730616334386435356246033832322d2f0006550303fc010f630204ff08323032362d31302d30355431313a33333a32322e3932397a02080f0001090f7d0211a1504d492d756e70757368f8000f8902354b626173658d020766000f9502393b3130304103d8736f75726365223a226576742de000272d31aa02056b01ef325431323a30303a30302e303030c1022e02900005cd04040a010fd5020508af0307220102ce020ff8030c03110306e300606564227d7d7d', 13, 45, NULL);
INSERT INTO relay.changes VALUES (23, '23-34b58452e9d6', '\x02072603f811333462353834353265396436656261666631663861376132663336623132376346033832332d2f000f550313ff08323032362d31302d30355431313a33333a32322e393239780200015f030f6d030b6a756e70757368cd003f313030780349025f0003de02017b0345504d492d89000f870306606e223a327d7d', 5, NULL, 5);
INSERT INTO relay.claims VALUES (6, 1);
INSERT INTO relay.claims VALUES (7, 2);
INSERT INTO relay.claims VALUES (8, 3);
INSERT INTO relay.claims VALUES (9, 0);
INSERT INTO relay.claims VALUES (10, 0);
INSERT INTO relay.claims VALUES (12, 0);
INSERT INTO relay.claims VALUES (13, 5);
INSERT INTO relay.entries VALUES (1, 1789905600000000, 1789905600000000, 1791200001164289, 'received', '100', 6, 'payment', 'USDC', 'base', 'paid', 'evt-PMI-paid-1');
INSERT INTO relay.entries VALUES (2, 1789992000000000, 1789992000000000, 1791200001283593, 'settled', '99', 6, 'payment', 'USDC', 'base', 'paid', 'evt-PMI-paid-2');
INSERT INTO relay.entries VALUES (3, 1789992000000000, 1789992000000000, 1791200001283593, 'withheld', '1', 6, 'payment', 'USDC', 'base', 'paid', 'evt-PMI-paid-2');
INSERT INTO relay.entries VALUES (4, 1790078400000000, 1790078400000000, 1791200001303865, 'received', '40', 7, 'payment', 'USDC', 'base', 'short', 'evt-PMI-short-1');
INSERT INTO relay.entries VALUES (5, 1790164800000000, 1790164800000000, 1791200001303865, 'received', '98', 8, 'payment', 'USDC', 'base', 'accepted', 'evt-PMI-accepted-1');
INSERT INTO relay.entries VALUES (7, 1788998460000000, 1788998460000000, 1791200001303865, 'received', '1', 10, 'payment', 'USDC', 'base', NULL, 'evt-PMI-long-1');
INSERT INTO relay.entries VALUES (8, 1788998580000000, 1788998580000000, 1791200001323218, 'received', '1', 10, 'payment', 'USDC', 'base', NULL, 'evt-PMI-long-3');
INSERT INTO relay.entries VALUES (9, 1789000560000000, 1789000560000000, 1791200001432730, 'received', '1', 10, 'payment', 'USDC', 'base', NULL, 'evt-PMI-long-36');
INSERT INTO relay.entries VALUES (10, 1790337660000000, 1790337660000000, 1791200001448847, 'received', '10.000000000000000001', 11, 'customer_deposit', 'USDT', 'tron', NULL, 'evt-DEP-1-1');
INSERT INTO relay.entries VALUES (11, 1790337720000000, 1790337720000000, 1791200001448847, 'fees', '0.1', 11, 'customer_deposit', 'USDT', 'tron', NULL, 'evt-DEP-1-2');
INSERT INTO relay.entries VALUES (6, 1790251200000000, 1790251200000000, 1791200001303865, 'received', '7', 9, 'payment', 'USDC', 'base', NULL, 'evt-PMI-erased-1');
INSERT INTO relay.entries VALUES (12, 1790812800000000, 1790683200000000, 1791200001623329, 'received', '5', 12, 'payment', 'USDC', 'base', NULL, 'evt-PMI-late-1');
INSERT INTO relay.entries VALUES (13, 1790942400000000, 1790942400000000, 1791200002929850, 'received', '100', 13, 'payment', 'USDC', 'base', 'unpushed', 'evt-PMI-unpushed-1');
INSERT INTO relay.events VALUES (1, 'evt-PMI-paid-1', 'payment_intent.funded', '\x7b226964223a20226576742d504d492d706169642d31222c202274797065223a20227061796d656e745f696e74656e742e66756e646564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d32305431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d70616964222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a2022313030222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a202270616964227d7d', 't=1791200001,v1=5e0845869eb2ca0d160b90089b2e05a2a6d993794deeb77122b672d3650c0e34', 1791200001147004, 1, 1791200001147004, NULL);
INSERT INTO relay.events VALUES (2, 'evt-PMI-paid-2', 'payment_intent.settled', '\x7b226964223a20226576742d504d492d706169642d32222c202274797065223a20227061796d656e745f696e74656e742e736574746c6564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20322c20226f636375727265644174223a2022323032362d30392d32315431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d70616964222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a2022313030222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a202270616964222c2022736574746c656d656e74537461747573223a2022736574746c6564222c2022736574746c6564416d6f756e74223a20223939227d7d', 't=1791200001,v1=b0c8afb4d34c3ec986ab230f4f0e0e8933e03168f916e4a437a9836b7a1104f9', 1791200001275805, 1, 1791200001275805, NULL);
INSERT INTO relay.events VALUES (3, 'evt-PMI-short-1', 'payment_intent.funded', '\x7b226964223a20226576742d504d492d73686f72742d31222c202274797065223a20227061796d656e745f696e74656e742e66756e646564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d32325431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d73686f7274222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a20223430222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a202273686f7274227d7d', 't=1791200001,v1=373596b0aca6390a5b2b65454be5edd40130519319bb6b5886da33d67db34b16', 1791200001280146, 1, 1791200001280146, NULL);
INSERT INTO relay.events VALUES (4, 'evt-PMI-accepted-1', 'payment_intent.funded', '\x7b226964223a20226576742d504d492d61636365707465642d31222c202274797065223a20227061796d656e745f696e74656e742e66756e646564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d32335431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d6163636570746564222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a20223938222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a20226163636570746564227d7d', 't=1791200001,v1=a4327a40ce480f3b538b105f37bfa3649fa16e29f93980186ea718b5cadf80e7', 1791200001284718, 1, 1791200001284718, NULL);
INSERT INTO relay.events VALUES (6, 'evt-PMI-long-1', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d31222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d31305430303a30313a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202231222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=0c87d272a6a477ceeef4de5374734a6af0d0aeea46fd62b9be197549a6704074', 1791200001294834, 1, 1791200001294834, NULL);
INSERT INTO relay.events VALUES (7, 'evt-PMI-long-3', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d33222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20332c20226f636375727265644174223a2022323032362d30392d31305430303a30333a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=48050564c6ef33a22559694dce001dfe50b39bef9aedb4b2029572cdd4c2bd92', 1791200001298657, 1, 1791200001298657, NULL);
INSERT INTO relay.events VALUES (8, 'evt-PMI-long-4', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d34222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20342c20226f636375727265644174223a2022323032362d30392d31305430303a30343a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=caeac8be5ea153c80e50c8e35a019fe73d9dfb3e278cd4c8e3c283c464420350', 1791200001303036, 1, 1791200001303036, NULL);
INSERT INTO relay.events VALUES (9, 'evt-PMI-long-5', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d35222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20352c20226f636375727265644174223a2022323032362d30392d31305430303a30353a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=b9ba232efd9cee61f74a0968b3478cb29876f777aa9e6073a0c3bec3a09f4331', 1791200001310314, 1, 1791200001310314, NULL);
INSERT INTO relay.events VALUES (10, 'evt-PMI-long-6', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d36222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20362c20226f636375727265644174223a2022323032362d30392d31305430303a30363a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=00f3b1f0d7734078793f6f4bd778c87f2e7d358cf22a26fd972a82aebbcb6a55', 1791200001313911, 1, 1791200001313911, NULL);
INSERT INTO relay.events VALUES (11, 'evt-PMI-long-7', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d37222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20372c20226f636375727265644174223a2022323032362d30392d31305430303a30373a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=21574772bd4dc06f4045f4c44a1f38433da3d741497ebbfc23a527c2d75a385f', 1791200001317991, 1, 1791200001317991, NULL);
INSERT INTO relay.events VALUES (12, 'evt-PMI-long-8', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d38222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20382c20226f636375727265644174223a2022323032362d30392d31305430303a30383a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=287f3ba321807a5fb288fd8be96b9bfcba70fb8fdcc0bb970739e982bfac26f8', 1791200001322046, 1, 1791200001322046, NULL);
INSERT INTO relay.events VALUES (13, 'evt-PMI-long-9', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d39222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20392c20226f636375727265644174223a2022323032362d30392d31305430303a30393a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=aa963b0ea02dd855473f2737b4ad2aefdebca8b5abc402baa4385d15e66dac7d', 1791200001327316, 1, 1791200001327316, NULL);
INSERT INTO relay.events VALUES (14, 'evt-PMI-long-10', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3130222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031302c20226f636375727265644174223a2022323032362d30392d31305430303a31303a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=d792821ded3dba630eaee75b4555c4a3d5fe19bf36de6c7ac5d7f1809bbc9eb0', 1791200001330925, 1, 1791200001330925, NULL);
INSERT INTO relay.events VALUES (15, 'evt-PMI-long-11', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3131222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031312c20226f636375727265644174223a2022323032362d30392d31305430303a31313a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=98b2de5ae68c9fb72ce08eeb7e2af0718c16a18001e1dc0bd5bd6eff76f31a3a', 1791200001333877, 1, 1791200001333877, NULL);
INSERT INTO relay.events VALUES (16, 'evt-PMI-long-12', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3132222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031322c20226f636375727265644174223a2022323032362d30392d31305430303a31323a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=5db83e683b5e2a5462f85c4f249e9c01ecaa56b525d694f790bbe47618749bf2', 1791200001339537, 1, 1791200001339537, NULL);
INSERT INTO relay.events VALUES (17, 'evt-PMI-long-13', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3133222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031332c20226f636375727265644174223a2022323032362d30392d31305430303a31333a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=416da5d2f8b1c2bb36af0a398500c7b3b162066951978c5a5563115feb89ee76', 1791200001343261, 1, 1791200001343261, NULL);
INSERT INTO relay.events VALUES (18, 'evt-PMI-long-14', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3134222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031342c20226f636375727265644174223a2022323032362d30392d31305430303a31343a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=a636891078e0a39d64c91ffbdb0c6d6a54925eec578ee7051207a99354e64812', 1791200001346433, 1, 1791200001346433, NULL);
INSERT INTO relay.events VALUES (19, 'evt-PMI-long-15', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3135222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031352c20226f636375727265644174223a2022323032362d30392d31305430303a31353a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=102c0eafbb4d34018cc31692d046dcd41f333f0a9094b935e8085765f35db2f2', 1791200001349215, 1, 1791200001349215, NULL);
INSERT INTO relay.events VALUES (20, 'evt-PMI-long-16', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3136222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031362c20226f636375727265644174223a2022323032362d30392d31305430303a31363a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=16b62b46126e2f9fe5835ee8c035382f10c9c2e53f5aff6f7f52ea5002dceb4a', 1791200001353633, 1, 1791200001353633, NULL);
INSERT INTO relay.events VALUES (21, 'evt-PMI-long-17', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3137222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031372c20226f636375727265644174223a2022323032362d30392d31305430303a31373a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=fb4145b28f099f8ab31f04172945b21bc8f37a7615bb3c94b82c9287bc71dd76', 1791200001358574, 1, 1791200001358574, NULL);
INSERT INTO relay.events VALUES (22, 'evt-PMI-long-18', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3138222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031382c20226f636375727265644174223a2022323032362d30392d31305430303a31383a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=ffa78b9ff6a3197c424250e6e9440392593d158b14ee1a7edae53ee1d66f8f2a', 1791200001362486, 1, 1791200001362486, NULL);
INSERT INTO relay.events VALUES (23, 'evt-PMI-long-19', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3139222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2031392c20226f636375727265644174223a2022323032362d30392d31305430303a31393a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=b24ccd20ec431b3dbb74f23a8096bd39b175c6f9240fa9e956cec695740376a5', 1791200001367289, 1, 1791200001367289, NULL);
INSERT INTO relay.events VALUES (24, 'evt-PMI-long-20', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3230222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032302c20226f636375727265644174223a2022323032362d30392d31305430303a32303a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=5e07a1c4b04de46a28c9f507e18ce43dbb039bad6fee8f14b06d9226b0e130ae', 1791200001371398, 1, 1791200001371398, NULL);
INSERT INTO relay.events VALUES (25, 'evt-PMI-long-21', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3231222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032312c20226f636375727265644174223a2022323032362d30392d31305430303a32313a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=6e072098449bf69a21be113b9572b54fb95263df7c404c2483c3c1a442db74b5', 1791200001374128, 1, 1791200001374128, NULL);
INSERT INTO relay.events VALUES (26, 'evt-PMI-long-22', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3232222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032322c20226f636375727265644174223a2022323032362d30392d31305430303a32323a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=daf5166f04bfca7136edb6a4e83988bbc71106b89ea6af776c59bc9d609c15f0', 1791200001377282, 1, 1791200001377282, NULL);
INSERT INTO relay.events VALUES (27, 'evt-PMI-long-23', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3233222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032332c20226f636375727265644174223a2022323032362d30392d31305430303a32333a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=0598c31888db50a39d92eef2cc59f207a2af39a4ea1150824fe79e783e76b513', 1791200001382311, 1, 1791200001382311, NULL);
INSERT INTO relay.events VALUES (28, 'evt-PMI-long-24', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3234222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032342c20226f636375727265644174223a2022323032362d30392d31305430303a32343a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=7c8c176c7b491c1e92dd2030daaa11f6790580d5105f4e236fa1b54782c432d6', 1791200001385306, 1, 1791200001385306, NULL);
INSERT INTO relay.events VALUES (29, 'evt-PMI-long-25', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3235222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032352c20226f636375727265644174223a2022323032362d30392d31305430303a32353a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=5f27f33cbced8770c62a9614a3687448f4d39e13280ffb6f4b8c8fa7f05fc31a', 1791200001388529, 1, 1791200001388529, NULL);
INSERT INTO relay.events VALUES (30, 'evt-PMI-long-26', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3236222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032362c20226f636375727265644174223a2022323032362d30392d31305430303a32363a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=c27c9c4ccc709cb7afca435396fd4a665b76c0cb03779f924b38f3471fac0e05', 1791200001391628, 1, 1791200001391628, NULL);
INSERT INTO relay.events VALUES (31, 'evt-PMI-long-27', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3237222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032372c20226f636375727265644174223a2022323032362d30392d31305430303a32373a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=6be8f22fd879e5cda1799b0c1689e645bdc492a4c358ba76d359e9617a4caa0c', 1791200001394999, 1, 1791200001394999, NULL);
INSERT INTO relay.events VALUES (32, 'evt-PMI-long-28', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3238222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032382c20226f636375727265644174223a2022323032362d30392d31305430303a32383a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=7fc1ef0ee2ed3999d829deca9516e1ef60356f5ef486c48155991b74db452183', 1791200001399172, 1, 1791200001399172, NULL);
INSERT INTO relay.events VALUES (33, 'evt-PMI-long-29', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3239222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2032392c20226f636375727265644174223a2022323032362d30392d31305430303a32393a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=5d43f5febbdda9aad40e5eb616ee0c5b0aa618bade44084e205c6f5361d9daa5', 1791200001403012, 1, 1791200001403012, NULL);
INSERT INTO relay.events VALUES (34, 'evt-PMI-long-30', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3330222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033302c20226f636375727265644174223a2022323032362d30392d31305430303a33303a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=f722c1e506de37297bc231116825b17f8f77066e07f3fe69c6d79598f82c88c1', 1791200001406294, 1, 1791200001406294, NULL);
INSERT INTO relay.events VALUES (35, 'evt-PMI-long-31', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3331222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033312c20226f636375727265644174223a2022323032362d30392d31305430303a33313a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=a5e360e7340674a754bc7e0bcbb7934111f3d188984aaefc25ddeead19a269d8', 1791200001409009, 1, 1791200001409009, NULL);
INSERT INTO relay.events VALUES (36, 'evt-PMI-long-32', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3332222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033322c20226f636375727265644174223a2022323032362d30392d31305430303a33323a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=b6c1800c6daba70b677f96562c5e008204887f9d7c51c181d904f16f3f7e3e61', 1791200001411868, 1, 1791200001411868, NULL);
INSERT INTO relay.events VALUES (37, 'evt-PMI-long-33', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3333222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033332c20226f636375727265644174223a2022323032362d30392d31305430303a33333a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=fc1b8654f1df6206af6ec7db410fb9bc97a930a7652b6dc1e9a9bab1be07f827', 1791200001414747, 1, 1791200001414747, NULL);
INSERT INTO relay.events VALUES (38, 'evt-PMI-long-34', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3334222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033342c20226f636375727265644174223a2022323032362d30392d31305430303a33343a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=19ea825fd9d73399af5ef322ba8b788b68e84a6479519957160f2a668153f38e', 1791200001418703, 1, 1791200001418703, NULL);
INSERT INTO relay.events VALUES (39, 'evt-PMI-long-35', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3335222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033352c20226f636375727265644174223a2022323032362d30392d31305430303a33353a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202232222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=8beefa8a3cc1d17386578be958e25e89eaa648878cd39eff08ae962bfde48cfe', 1791200001421448, 1, 1791200001421448, NULL);
INSERT INTO relay.events VALUES (40, 'evt-PMI-long-36', 'payment_intent.partly_paid', '\x7b226964223a20226576742d504d492d6c6f6e672d3336222c202274797065223a20227061796d656e745f696e74656e742e706172746c795f70616964222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a2033362c20226f636375727265644174223a2022323032362d30392d31305430303a33363a30305a222c202264617461223a207b2274784964223a2022504d492d6c6f6e67222c2022737461747573223a202270656e64696e67222c2022636f6e6669726d6564416d6f756e74223a202233222c20226f75747374616e64696e67416d6f756e74223a20223530222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=e31f490689ecd9555d09557fcb1955747662b1d97e95a4416f0ee7cb8c21f9a5', 1791200001424459, 1, 1791200001424459, NULL);
INSERT INTO relay.events VALUES (41, 'evt-DEP-1-1', 'customer_wallet.deposit_confirmed', '\x7b226964223a20226576742d4445502d312d31222c202274797065223a2022637573746f6d65725f77616c6c65742e6465706f7369745f636f6e6669726d6564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d32355431323a30313a30305a222c202264617461223a207b2277616c6c6574223a207b226964223a202243572d31227d2c20226465706f736974223a207b226964223a20224445502d31222c2022616d6f756e74223a202231302e303030303030303030303030303030303031222c2022666565416d6f756e74223a2022302e31222c2022746f6b656e223a202255534454222c20226e6574776f726b223a202274726f6e227d7d7d', 't=1791200001,v1=9f2acd525afcb946936857af3f71f43441f4e5bee1a93ce93784b13f520cfd2d', 1791200001429216, 1, 1791200001429216, NULL);
INSERT INTO relay.events VALUES (42, 'evt-DEP-1-2', 'customer_wallet.fee_settled', '\x7b226964223a20226576742d4445502d312d32222c202274797065223a2022637573746f6d65725f77616c6c65742e6665655f736574746c6564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20322c20226f636375727265644174223a2022323032362d30392d32355431323a30323a30305a222c202264617461223a207b2277616c6c6574223a207b226964223a202243572d31227d2c20226465706f736974223a207b226964223a20224445502d31222c2022616d6f756e74223a202231302e303030303030303030303030303030303031222c2022666565416d6f756e74223a2022302e31222c2022746f6b656e223a202255534454222c20226e6574776f726b223a202274726f6e227d7d7d', 't=1791200001,v1=96ab55f5da3be1f7e6e9926c88d9b67145d57f118b612ef018fa6a7971bb7a4a', 1791200001434002, 1, 1791200001434002, NULL);
INSERT INTO relay.events VALUES (43, 'evt-DEP-1-3', 'customer_wallet.transfer_review_required', '\x7b226964223a20226576742d4445502d312d33222c202274797065223a2022637573746f6d65725f77616c6c65742e7472616e736665725f7265766965775f7265717569726564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20332c20226f636375727265644174223a2022323032362d30392d32355431323a30333a30305a222c202264617461223a207b2277616c6c6574223a207b226964223a202243572d31227d2c20226465706f736974223a207b226964223a20224445502d31222c2022616d6f756e74223a202231302e303030303030303030303030303030303031222c2022666565416d6f756e74223a2022302e31222c2022746f6b656e223a202255534454222c20226e6574776f726b223a202274726f6e227d7d7d', 't=1791200001,v1=6db37c194f5429a872d08e9129507049dd8e46400c917c5a0792863fe25bdaee', 1791200001436857, 1, 1791200001436857, NULL);
INSERT INTO relay.events VALUES (5, 'evt-PMI-erased-1', 'payment_intent.funded', '\x', '', 1791200001289839, 1, 1791200001289839, '\x5b22616336363438343139333730383162376638666637663364222c5b227061796d656e74222c22504d492d657261736564225d2c7b224f6b223a5b312c313739303235313230303030303030302c5b7b22737461747573223a227375636365737366756c222c22746f6b656e223a2255534443222c226e6574776f726b223a2262617365227d2c22333564646536333163613461333462626361623539393335222c7b2266756e64696e67223a5b2266756e646564222c2237225d7d2c747275652c66616c73652c66616c73655d5d7d5d');
INSERT INTO relay.events VALUES (44, 'evt-PMI-late-1', 'payment_intent.funded', '\x7b226964223a20226576742d504d492d6c6174652d31222c202274797065223a20227061796d656e745f696e74656e742e66756e646564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d30392d32395431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d6c617465222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a202235222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a206e756c6c7d7d', 't=1791200001,v1=8a94b493d247ed3991c69edaf7c42a40eac203cc2f2875e783274741d0e2d315', 1791200001611980, 1, 1791200001611980, NULL);
INSERT INTO relay.events VALUES (45, 'evt-PMI-unpushed-1', 'payment_intent.funded', '\x7b226964223a20226576742d504d492d756e7075736865642d31222c202274797065223a20227061796d656e745f696e74656e742e66756e646564222c2022736368656d6156657273696f6e223a202231222c20227265736f7572636556657273696f6e223a20312c20226f636375727265644174223a2022323032362d31302d30325431323a30303a30305a222c202264617461223a207b2274784964223a2022504d492d756e707573686564222c2022737461747573223a20227375636365737366756c222c2022636f6e6669726d6564416d6f756e74223a2022313030222c20226f75747374616e64696e67416d6f756e74223a202230222c2022746f6b656e223a202255534443222c20226e6574776f726b223a202262617365222c20227265666572656e6365223a2022756e707573686564227d7d', 't=1791200002,v1=6cb24ef191e06cadba58f6bba2bb370c0339c194de554743b61d47e170c4f621', 1791200002912639, 1, 1791200002912639, NULL);
INSERT INTO relay.forwards VALUES (1, 'push', 3, 21, 'pending', 1, 1791200002312021, 1791200002312021, 'the app answered 500 Internal Server Error');
INSERT INTO relay.handlers VALUES ('push', 0, 21, '[]', 'order.paid', NULL);
INSERT INTO relay.instances VALUES (3056622456911711037, '["c1ec9510f451"]', 0, 1791200001059208, 1791200001060323);
INSERT INTO relay.instances VALUES (356728334889055770, '["c1ec9510f451"]', 0, 1791200002877054, 1791200002886941);
INSERT INTO relay.journal VALUES (1, 1, 1791200001092223, 'placed', NULL, NULL, 'received 0', 0, NULL, '["order.open"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (2, 2, 1791200001105108, 'placed', NULL, NULL, 'received 0', 0, NULL, '["order.open"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (3, 3, 1791200001115931, 'placed', NULL, NULL, 'received 0', 0, NULL, '["order.open"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (4, 4, 1791200001123039, 'placed', NULL, NULL, 'received 0', 0, NULL, '["order.open"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (5, 5, 1791200001129893, 'placed', NULL, NULL, 'received 0', 0, NULL, '["order.open"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (6, 4, 1791200001140757, 'cancellation', NULL, NULL, 'received 0', 0, NULL, '["order.cancelled"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (8, 1, 1791200001164289, 'payment', 'PMI-paid', NULL, 'received 100', 0, NULL, '["order.paid"]', NULL, NULL);
INSERT INTO relay.journal VALUES (14, 2, 1791200001303865, 'payment', 'PMI-short', NULL, 'received 40', 0, NULL, '["order.underpaid"]', NULL, NULL);
INSERT INTO relay.journal VALUES (15, 3, 1791200001303865, 'payment', 'PMI-accepted', NULL, 'received 98', 0, NULL, '["order.underpaid"]', NULL, NULL);
INSERT INTO relay.journal VALUES (55, 9, 1791200001591529, 'erasure', NULL, NULL, NULL, 0, NULL, '[]', 'admin', NULL);
INSERT INTO relay.journal VALUES (57, 3, 1791200002249927, 'acceptance', NULL, NULL, '2 short, agreed', 0, NULL, '["order.paid"]', 'admin', NULL);
INSERT INTO relay.journal VALUES (59, 5, 1791200002929850, 'payment', 'PMI-unpushed', NULL, 'received 100', 0, NULL, '["order.paid"]', NULL, NULL);
INSERT INTO relay.ledger VALUES ('f1b9b44e834e4788', 1, 26, 59, 13, 23, 45, 0, 0, 5, 0, 13, 1, 1790812800000000, NULL, 1, NULL);
INSERT INTO relay.notes VALUES ('secret_matched_at:c1ec9510f451', 1791200002912639);
INSERT INTO relay.placed_orders VALUES (4, 'cancelled', 1791200001123039, '100', 'USDC', NULL, '[]', NULL, '0', 1791200001142126, 0, NULL, '{}', 0, 0, 2, 6, 'cancelled', '0', '[]', NULL);
INSERT INTO relay.placed_orders VALUES (1, 'paid', 1791200001092223, '100', 'USDC', NULL, '[]', NULL, '0', NULL, 0, NULL, '{}', 0, 1, 2, 8, 'paid', '100', '["PMI-paid"]', NULL);
INSERT INTO relay.placed_orders VALUES (2, 'short', 1791200001105108, '100', 'USDC', NULL, '[]', NULL, '0', NULL, 0, NULL, '{}', 0, 0, 2, 14, 'underpaid', '40', '["PMI-short"]', NULL);
INSERT INTO relay.placed_orders VALUES (3, 'accepted', 1791200001115931, '100', 'USDC', NULL, '[]', NULL, '0', NULL, 0, '{"PMI-accepted":"98"}', '{}', 0, 1, 3, 21, 'paid', '98', '["PMI-accepted"]', NULL);
INSERT INTO relay.placed_orders VALUES (5, 'unpushed', 1791200001129893, '100', 'USDC', NULL, '[]', NULL, '0', NULL, 0, NULL, '{}', 0, 1, 2, 23, 'paid', '100', '["PMI-unpushed"]', NULL);
INSERT INTO relay.profiles VALUES (1, '# How Relay spells things.
#
# "documented" keys are in Relay''s webhook guide. "assumed" keys are guesses that have never met
# the real service. To correct one, put that key alone, under its table''s heading, in a file that
# RELAY_PROFILE names; then run `relay-receiver rebuild`.
#
# A field is a path into the event''s `data`, such as "transaction.hash", or "" for none.
#   ["metadata.orderId", "reference"]    the first that is there
#   "payouts[0].hash", "payouts[-1].status"    the first or last item of a list
#   "payouts[*].amount"    for an amount, the sum of all items
#   { value = "USDT" }    a token, network, reference or wallet_id that Relay does not send
#   { value = 12 }, { by_network = { tron = 19, base = 12 } }    for required_confirmations
# An id is one field, or a list of fields that are joined by ":".
# A GET path can hold {id}, {wallet_id}, {network}, {tx_hash} and {reference}.
# An event type or a value is one spelling, or a list of spellings.
schema_versions = "1" # documented
[api]
key_header = "accesskey" # assumed
key_prefix = "" # assumed: what goes before the key, such as "Bearer "
answer_wrapper = "" # assumed: the field that holds the resource, such as "data"
answer_version = "resourceVersion" # assumed: an answer may have one
[payment]
id = "txId" # documented
get = "/v1/payment-intents/{id}" # assumed; "" if this kind cannot be fetched
event_prefix = "payment_intent." # documented for one event, assumed for the rest
[payment.events]
funded = "payment_intent.funded" # documented
settled = "payment_intent.settled" # assumed
settlement_failed = "payment_intent.settlement_failed" # assumed
settlement_review = "payment_intent.settlement_review_required" # assumed
[payment.fields]
status = "status" # documented
amount = "confirmedAmount" # documented
outstanding_amount = "outstandingAmount" # documented
settlement_status = "settlementStatus" # assumed
settlement_amount = "settledAmount" # assumed
token = "token" # assumed
network = "network" # assumed
reference = "reference" # assumed
wallet_id = "" # assumed
tx_hash = "" # assumed
funded_at = "" # assumed: when the money came in, which dates what only an answer tells
settled_at = "" # assumed: when it went out
[payment.values]
status_successful = "successful" # documented
status_closed = ["expired", "cancelled", "failed"] # assumed
status_refunded = ["refunded", "reversed"] # assumed
settlement_pending = "pending" # assumed
settlement_settled = "settled" # assumed
settlement_failed = "failed" # assumed
settlement_review = "review_required" # assumed
[wallet_transaction]
id = "transaction.id" # assumed
get = "/v1/wallet-transactions/{id}" # assumed
[wallet_transaction.events]
incoming = "wallet.deposit" # documented
outgoing = "wallet.withdrawal" # documented
[wallet_transaction.fields]
status = "transaction.status" # assumed
amount = "transaction.amount" # assumed
confirmations = "transaction.confirmations" # assumed
required_confirmations = "transaction.requiredConfirmations" # assumed
direction = "transaction.direction" # assumed; read in answers only
token = "transaction.token" # assumed
network = "transaction.network" # assumed
reference = "" # assumed
wallet_id = "wallet.id" # assumed
tx_hash = "transaction.hash" # assumed
funded_at = "" # assumed; read in answers only
settled_at = "" # assumed; read in answers only
[wallet_transaction.values]
status_confirmed = [] # assumed: the statuses that confirm a transaction which has no counts
status_failed = "failed" # assumed
status_refunded = ["refunded", "reversed"] # assumed
direction_incoming = "in" # assumed
direction_outgoing = "out" # assumed
[customer_deposit]
id = "deposit.id" # assumed
get = "/v1/customer-wallet-deposits/{id}" # assumed
[customer_deposit.events]
funded = "customer_wallet.deposit_confirmed" # documented
funding_review = "customer_wallet.deposit_review_required" # documented
settled = "customer_wallet.merchant_settled" # documented
settlement_review = "customer_wallet.merchant_review_required" # documented
fee_settled = "customer_wallet.fee_settled" # documented
fee_review = "customer_wallet.fee_review_required" # documented
transfer_review = "customer_wallet.transfer_review_required" # documented
[customer_deposit.fields]
status = "deposit.status" # assumed
amount = "deposit.amount" # assumed
settlement_amount = "deposit.merchantAmount" # assumed
fee_amount = "deposit.feeAmount" # assumed
settlement_status = "deposit.merchantStatus" # assumed; read in answers only
fee_status = "deposit.feeStatus" # assumed; read in answers only
token = "deposit.token" # assumed
network = "deposit.network" # assumed
reference = "wallet.reference" # assumed
wallet_id = "wallet.id" # assumed
tx_hash = "deposit.hash" # assumed
funded_at = "" # assumed; read in answers only
settled_at = "" # assumed; read in answers only
[customer_deposit.values]
status_refunded = ["refunded", "reversed"] # assumed
# An answer has no event type, so the rest state its facts.
status_funded = "confirmed" # assumed
status_review = "review_required" # assumed
settlement_settled = "settled" # assumed
settlement_review = "review_required" # assumed
fee_settled = "settled" # assumed
fee_review = "review_required" # assumed
', 0);
INSERT INTO relay.readings VALUES (1, 7, 6, NULL, NULL, 1, 1789905600000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.readings VALUES (2, 9, 6, NULL, NULL, 2, 1789992000000000, 0, '["settlement.settled"]');
INSERT INTO relay.readings VALUES (3, 10, 7, NULL, NULL, 1, 1790078400000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.readings VALUES (4, 11, 8, NULL, NULL, 1, 1790164800000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.readings VALUES (5, 12, 9, NULL, NULL, 1, 1790251200000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.readings VALUES (6, 13, 10, NULL, NULL, 1, 1788998460000000, 0, '["funding.partial","status.pending"]');
INSERT INTO relay.readings VALUES (7, 16, 10, NULL, NULL, 3, 1788998580000000, 0, '["funding.amount"]');
INSERT INTO relay.readings VALUES (8, 17, 10, NULL, NULL, 4, 1788998640000000, 0, '[]');
INSERT INTO relay.readings VALUES (9, 18, 10, NULL, NULL, 5, 1788998700000000, 0, '[]');
INSERT INTO relay.readings VALUES (10, 19, 10, NULL, NULL, 6, 1788998760000000, 0, '[]');
INSERT INTO relay.readings VALUES (11, 21, 10, NULL, NULL, 7, 1788998820000000, 0, '[]');
INSERT INTO relay.readings VALUES (12, 22, 10, NULL, NULL, 8, 1788998880000000, 0, '[]');
INSERT INTO relay.readings VALUES (13, 23, 10, NULL, NULL, 9, 1788998940000000, 0, '[]');
INSERT INTO relay.readings VALUES (14, 24, 10, NULL, NULL, 10, 1788999000000000, 0, '[]');
INSERT INTO relay.readings VALUES (15, 25, 10, NULL, NULL, 11, 1788999060000000, 0, '[]');
INSERT INTO relay.readings VALUES (16, 26, 10, NULL, NULL, 12, 1788999120000000, 0, '[]');
INSERT INTO relay.readings VALUES (17, 27, 10, NULL, NULL, 13, 1788999180000000, 0, '[]');
INSERT INTO relay.readings VALUES (18, 28, 10, NULL, NULL, 14, 1788999240000000, 0, '[]');
INSERT INTO relay.readings VALUES (19, 29, 10, NULL, NULL, 15, 1788999300000000, 0, '[]');
INSERT INTO relay.readings VALUES (20, 30, 10, NULL, NULL, 16, 1788999360000000, 0, '[]');
INSERT INTO relay.readings VALUES (21, 31, 10, NULL, NULL, 17, 1788999420000000, 0, '[]');
INSERT INTO relay.readings VALUES (22, 32, 10, NULL, NULL, 18, 1788999480000000, 0, '[]');
INSERT INTO relay.readings VALUES (23, 33, 10, NULL, NULL, 19, 1788999540000000, 0, '[]');
INSERT INTO relay.readings VALUES (24, 34, 10, NULL, NULL, 20, 1788999600000000, 0, '[]');
INSERT INTO relay.readings VALUES (25, 35, 10, NULL, NULL, 21, 1788999660000000, 0, '[]');
INSERT INTO relay.readings VALUES (26, 36, 10, NULL, NULL, 22, 1788999720000000, 0, '[]');
INSERT INTO relay.readings VALUES (27, 37, 10, NULL, NULL, 23, 1788999780000000, 0, '[]');
INSERT INTO relay.readings VALUES (28, 38, 10, NULL, NULL, 24, 1788999840000000, 0, '[]');
INSERT INTO relay.readings VALUES (29, 39, 10, NULL, NULL, 25, 1788999900000000, 0, '[]');
INSERT INTO relay.readings VALUES (30, 40, 10, NULL, NULL, 26, 1788999960000000, 0, '[]');
INSERT INTO relay.readings VALUES (31, 41, 10, NULL, NULL, 27, 1789000020000000, 0, '[]');
INSERT INTO relay.readings VALUES (32, 42, 10, NULL, NULL, 28, 1789000080000000, 0, '[]');
INSERT INTO relay.readings VALUES (33, 43, 10, NULL, NULL, 29, 1789000140000000, 0, '[]');
INSERT INTO relay.readings VALUES (34, 44, 10, NULL, NULL, 30, 1789000200000000, 0, '[]');
INSERT INTO relay.readings VALUES (35, 45, 10, NULL, NULL, 31, 1789000260000000, 0, '[]');
INSERT INTO relay.readings VALUES (36, 46, 10, NULL, NULL, 32, 1789000320000000, 0, '[]');
INSERT INTO relay.readings VALUES (37, 47, 10, NULL, NULL, 33, 1789000380000000, 0, '[]');
INSERT INTO relay.readings VALUES (38, 48, 10, NULL, NULL, 34, 1789000440000000, 0, '[]');
INSERT INTO relay.readings VALUES (39, 49, 10, NULL, NULL, 35, 1789000500000000, 0, '[]');
INSERT INTO relay.readings VALUES (40, 50, 10, NULL, NULL, 36, 1789000560000000, 0, '["funding.amount"]');
INSERT INTO relay.readings VALUES (41, 51, 11, NULL, NULL, 1, 1790337660000000, 0, '["funding.funded"]');
INSERT INTO relay.readings VALUES (42, 52, 11, NULL, NULL, 2, 1790337720000000, 0, '["fee.settled"]');
INSERT INTO relay.readings VALUES (43, 53, 11, NULL, NULL, 3, 1790337780000000, 0, '["transfer.review_required"]');
INSERT INTO relay.readings VALUES (44, 56, 12, NULL, NULL, 1, 1790683200000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.readings VALUES (45, 58, 13, NULL, NULL, 1, 1790942400000000, 0, '["funding.funded","status.successful"]');
INSERT INTO relay.relay_migrations VALUES (1, 'ledger', '2026-12-29 07:44:38.899191+00', true, '\x5d86f51a6cc6b33b0c47c3b67e6e548053342a278f70736d275d394970fcc526e94d2c0445548c21e3f68f8acf4cef8b', 57037863);
INSERT INTO relay.relay_migrations VALUES (2, 'format 2', '2026-12-29 07:44:38.957363+00', true, '\x267cdf41afde1ddcec493006085900f626eeae9d306390703f122f85003784ff333a34e25fa2ff15a3c5642688f5c73a', 29968675);
INSERT INTO relay.relay_migrations VALUES (3, 'orders', '2026-12-29 07:44:38.988132+00', true, '\xa7be02d566688557bf77645c0f2daa3a78bee2eae3e279dac02ffb2f85786c363a00276ad792debf2b6c716ae5633e90', 8855085);
INSERT INTO relay.relay_migrations VALUES (4, 'books', '2026-12-29 07:44:38.997469+00', true, '\x145238d3f12274da363e46598c8618fb0559ae266bc282eb29c0e7ca497ba1028f6627402b4710ab2839c42ec3d22b21', 10334559);
INSERT INTO relay.relay_migrations VALUES (5, 'team', '2026-12-29 07:44:39.008344+00', true, '\x9245fb7dd138c89756c03d32a28323cf4a12eacd9f7410e982d6b7456038d69f62731a8f8e554d60cc59153808e0c736', 10985790);
INSERT INTO relay.resources VALUES (6, 'payment', 'PMI-paid', 1, 2, 'evt-PMI-paid-1', 2, 'successful', 'USDC', 'base', 'paid', NULL, NULL, 'funded', '100', 1789905600000000, 'settled', '99', 1789992000000000, 'none', NULL, NULL, NULL, NULL, '\x010f9203260f81000374373839393932300100ff012c226576742d504d492d706169642d32af032d4b62617365b3034f7061696499030b39313030f40303450007580309ad03081004015d0004380106eb032539391500556d656e7453740405a9021573130006df030d8704031704041f010e1f04f10864386661366561663334333133363563376137353237657e000658000f37044b0fe8012904c1030e54040294010a0d050fee000807ac01048903097004036100943a3137383939303536800206100431313030340401a2010e6b040f7306000ff9003102da0409ba04013c020ff9003604610002fa00077a0306fa002f39390c05060b2e010f1b05051f321b05000fad01080f33052531373931c0007f313238333539334205210dd100097f041f311d0507011f020f6105100fe0040f043907018e08067e0502f10202af01027f0290223939227d7d5d7d7d', 2, 1789905600000000, 9, 0, 0);
INSERT INTO relay.resources VALUES (7, 'payment', 'PMI-short', 1, 1, 'evt-PMI-short-1', 1, 'successful', 'USDC', 'base', 'short', NULL, NULL, 'funded', '40', 1790078400000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, NULL, '\x010f9203261f318100028337393030373834300100ff022c226576742d504d492d73686f72742d31b0032d4b62617365b403015a000f9b030b293430f50303450007590309ae03081104025d001f2c57041303e70305ef000ef003ff093237386233316131306237636332346232616461616438650804590fb9012a0493030e26040164010ade040fee0008077c01045a030941040360001c3a510206e1032f3430e303060b34000ff203051f31f203000fb300080f0a0425ff003739313230303030313330333836351904210dd1000e560304b00501050706f503803430227d7d5d7d7d', 2, 1790078400000000, 10, 0, 0);
INSERT INTO relay.resources VALUES (8, 'payment', 'PMI-accepted', 1, 1, 'evt-PMI-accepted-1', 1, 'successful', 'USDC', 'base', 'accepted', NULL, NULL, 'funded', '98', 1790164800000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, NULL, '\x010f9203261f318100028337393031363438300100ff052c226576742d504d492d61636365707465642d31b3032d4b62617365b703045d000fa1030b293938fb03034800075f0309b4030817040560001f2c60041303f00308f8000efc03ff093131333565666461333534383766633838303365386130661404590fc5012d04a2030e3504016d010aed040ff100080785010469030950040360001c3a600206f0032f3938f203060b34000f0104051f310104000fb300080f190425ff003739313230303030313330333836352804210dd1000f65030204c205011707060704803938227d7d5d7d7d', 2, 1790164800000000, 11, 0, 0);
INSERT INTO relay.resources VALUES (10, 'payment', 'PMI-long', 1, 3, NULL, 36, 'pending', 'USDC', 'base', NULL, NULL, NULL, 'partial', '3', 1788998460000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, 'version_gap', '\x010f9203262f3336820002923738393030303536300100ff022c226576742d504d492d6c6f6e672d3336b10307227065c8020fae03084f6261736585030b1933de030130000942030597032a3530fb03566e756c6c2c3e040f8d000603cb0304d2000ed303fb09383132396631633832346537643366643131363735646563eb0301c9030fec030b0557030feb031f0f9c012a04770304ba03070b041d330c040fef000809b90405cd00052404045f00943a3137383839393834340206c5031f33c603060b33000fd503058f315d2c5b332c3336dc03000fb900080ff4030b046b005f5f67617022010407f2063739313230303030313433323733302c22646f7562940303ac00014100813a7b226361757365bd06f601223a327d2c22756e61736b6564223a5b45007c3332333231382c1100375d7d7d6904e166726f6d223a33342c226f70656e9b051f7b0c0403d332227d2c227769746868656c64a506df756e6b6e6f776e223a5b5d7d2cb504011f3385070302f203223434f1030df2031f349204071b32d4042f33355304090360000d61001f356100180f18032604040301a7010654057033227d7d5d7d7d', 2, 1788998460000000, 17, 0, 0);
INSERT INTO relay.resources VALUES (11, 'customer_deposit', 'DEP-1', 1, 1, 'evt-DEP-1-1', 3, NULL, 'USDT', 'tron', NULL, 'CW-1', NULL, 'funded', '10.000000000000000001', 1790337660000000, 'none', NULL, NULL, 'settled', '0.1', 1790337720000000, 'review_required', 'review_required', '\x01059203ff00637573746f6d65725f6465706f73699b03171f338a0002923739303333373738300100dd2c226576742d4445502d312d33b503079f0319549f034b74726f6e94034843572d31890304af00233a7bf70062223a2231302e77000702007631222c226665659803a12e31222c226964223a2297000f780001099800147d880032223a7b3800028b000dd503fb09386639343061313164326236626166316263306233313635ed0303df030fee0309416e756c6c59030fed031e1f319501082336361701089501133195010474030e07040f550106091c040ffd000809340405db00053404037200133a3b0205a60006d4030f820003117dd801010804053a040f4206001f32420602026c002f37321201001b32120102a6040986040244020ad3050f01012704610004020105960006020121302ef000a37472616e73666572223ab1010ff4051b03f5000f9c0309040702d97265766965775f72657175697217064f6e756c6cfc00370c680005040104a500127d68030ed00502cd00052e020fdf05051f33df05000fab01080ff7050b0daf000f080607313739315d027f313434383834371706210de200064b051f31ef05070f2d03040f450610027000057e020870001d327000e06565223a22302e31227d7d5d7d7d', 2, 1790337660000000, 18, 0, 0);
INSERT INTO relay.resources VALUES (9, 'payment', 'PMI-erased', 1, 2, 'evt-PMI-erased-1', 1, 'successful', 'USDC', 'base', NULL, NULL, NULL, 'funded', '7', 1790251200000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, NULL, '\x010f9203261f318100028337393032353132300100ff032c226576742d504d492d6572617365642d31b1032d466261736588034c6e756c6c9e02ff093335646465363331636134613334626263616235393933356c03590f1d012b04f8020e8b032f3722ee00180f39040405a503035f001c3ab5010645031f374603060b33000f5503051f315503000fa001080f6d032522373973027f313330333836357c03210dd1000fb902000414050169060659037037227d7d5d7d7d', 2, 1790251200000000, 19, 1, 0);
INSERT INTO relay.resources VALUES (12, 'payment', 'PMI-late', 1, 1, 'evt-PMI-late-1', 1, 'successful', 'USDC', 'base', NULL, NULL, NULL, 'funded', '5', 1790683200000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, NULL, '\x010f9203261f318100028337393036383332300100ff012c226576742d504d492d6c6174652d31af032d4f6261736586030b1935df0301300009430309980307fb035f6e756c6c2c3e041303ce0304d6000ed603ff09646565366139383764396265373439346531653637326266ee03590f9f01290478030e0b041d350c040fec00080fb90404052504035f001c3a350206c5031f35c603060b33000fd503051f31d503000fb200080fed032531373931f3027f31363233333239fc03210dd1000d390304920501e70606d7037035227d7d5d7d7d', 2, 1790683200000000, 20, 0, 0);
INSERT INTO relay.resources VALUES (13, 'payment', 'PMI-unpushed', 1, 1, 'evt-PMI-unpushed-1', 1, 'successful', 'USDC', 'base', 'unpushed', NULL, NULL, 'funded', '100', 1790942400000000, 'none', NULL, NULL, 'none', NULL, NULL, NULL, NULL, '\x010f9203261f318100028337393039343234300100ff052c226576742d504d492d756e7075736865642d31b3032d4b62617365b703045d000fa1030b39313030fc0303490007600309b5030818040561001f2c61041303f10308f9000efd03ff096333376537373862646134306332653433393335383165371504590fc6012d04a3030e3604026e010aef040ff20008078601046b030952040361001c3a620206f2033f313030f503060b35000f0404051f310404000fb400080f1c0425ff003739313230303030323932393835302b04210dd1000f68030204c505011a07060a0490313030227d7d5d7d7d', 2, 1790942400000000, 22, 0, 0);
INSERT INTO relay.sums VALUES (15, 1789905600000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0', 0);
INSERT INTO relay.sums VALUES (15, 1789992000000000, 'payment', 'USDC', 'base', '0', '0', '0', '99', '0', '0', 0);
INSERT INTO relay.sums VALUES (1440, 1789862400000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '0', 0);
INSERT INTO relay.sums VALUES (1440, 1789948800000000, 'payment', 'USDC', 'base', '0', '0', '0', '99', '0', '0', 0);
INSERT INTO relay.sums VALUES (15, 1790078400000000, 'payment', 'USDC', 'base', '40', '0', '0', '0', '0', '40', 0);
INSERT INTO relay.sums VALUES (15, 1790164800000000, 'payment', 'USDC', 'base', '98', '0', '0', '0', '0', '98', 0);
INSERT INTO relay.sums VALUES (15, 1790251200000000, 'payment', 'USDC', 'base', '7', '0', '0', '0', '0', '7', 0);
INSERT INTO relay.sums VALUES (1440, 1790035200000000, 'payment', 'USDC', 'base', '40', '0', '0', '0', '0', '40', 0);
INSERT INTO relay.sums VALUES (1440, 1790121600000000, 'payment', 'USDC', 'base', '98', '0', '0', '0', '0', '98', 0);
INSERT INTO relay.sums VALUES (1440, 1790208000000000, 'payment', 'USDC', 'base', '7', '0', '0', '0', '0', '7', 0);
INSERT INTO relay.sums VALUES (15, 1788998400000000, 'payment', 'USDC', 'base', '0', '3', '0', '0', '0', '0', 0);
INSERT INTO relay.sums VALUES (1440, 1788998400000000, 'payment', 'USDC', 'base', '0', '3', '0', '0', '0', '0', 0);
INSERT INTO relay.sums VALUES (15, 1790337600000000, 'customer_deposit', 'USDT', 'tron', '10.000000000000000001', '0', '0', '0', '0.1', '10.000000000000000001', 0);
INSERT INTO relay.sums VALUES (1440, 1790294400000000, 'customer_deposit', 'USDT', 'tron', '10.000000000000000001', '0', '0', '0', '0.1', '10.000000000000000001', 0);
INSERT INTO relay.sums VALUES (15, 1790683200000000, 'payment', 'USDC', 'base', '5', '0', '0', '0', '0', '5', 0);
INSERT INTO relay.sums VALUES (1440, 1790640000000000, 'payment', 'USDC', 'base', '5', '0', '0', '0', '0', '5', 0);
INSERT INTO relay.sums VALUES (15, 1790942400000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '100', 0);
INSERT INTO relay.sums VALUES (1440, 1790899200000000, 'payment', 'USDC', 'base', '100', '0', '0', '0', '0', '100', 0);
INSERT INTO relay.traffic VALUES (1791198000000000, 45);
INSERT INTO relay.work VALUES ('fetch', 7, 2, 1791200301303865, 1791200001303865);
INSERT INTO relay.work VALUES ('overdue', 7, 0, 1790078400000000, NULL);
INSERT INTO relay.work VALUES ('fetch', 8, 2, 1791200301303865, 1791200001303865);
INSERT INTO relay.work VALUES ('overdue', 8, 0, 1790164800000000, NULL);
INSERT INTO relay.work VALUES ('fetch', 9, 2, 1791200301303865, 1791200001303865);
INSERT INTO relay.work VALUES ('overdue', 9, 0, 1790251200000000, NULL);
INSERT INTO relay.work VALUES ('fetch', 10, 0, 1791200061323218, 1791200001323218);
INSERT INTO relay.work VALUES ('fetch', 10, 2, 1791200301432730, 1791200001432730);
INSERT INTO relay.work VALUES ('fetch', 11, 2, 1791200301448847, 1791200001448847);
INSERT INTO relay.work VALUES ('overdue', 11, 0, 1790337660000000, NULL);
INSERT INTO relay.work VALUES ('fetch', 12, 2, 1791200301623329, 1791200001623329);
INSERT INTO relay.work VALUES ('overdue', 12, 0, 1790683200000000, NULL);
INSERT INTO relay.work VALUES ('forward:push', 21, 2, 1791200006937011, 1791200002312021);
INSERT INTO relay.work VALUES ('fetch', 13, 2, 1791200302929850, 1791200002929850);
INSERT INTO relay.work VALUES ('overdue', 13, 0, 1790942400000000, NULL);
DO $$ BEGIN PERFORM pg_catalog.setval('relay.audit_seq_seq', 9, true); END $$;
DO $$ BEGIN PERFORM pg_catalog.setval('relay.events_seq_seq', 45, true); END $$;
DO $$ BEGIN PERFORM pg_catalog.setval('relay.forwards_seq_seq', 1, true); END $$;
DO $$ BEGIN PERFORM pg_catalog.setval('relay.quarantine_seq_seq', 1, false); END $$;
ALTER TABLE ONLY apalis._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY apalis.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY apalis.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY relay.attention
    ADD CONSTRAINT attention_pkey PRIMARY KEY (reason, kind, resource);
ALTER TABLE ONLY relay.attention
    ADD CONSTRAINT attention_step_key UNIQUE (step);
ALTER TABLE ONLY relay.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.book_segments
    ADD CONSTRAINT book_segments_pkey PRIMARY KEY (resource, first_version);
ALTER TABLE ONLY relay.book_sums
    ADD CONSTRAINT book_sums_pkey PRIMARY KEY (minutes, start, kind, token, network);
ALTER TABLE ONLY relay.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (payment);
ALTER TABLE ONLY relay.ended_sessions
    ADD CONSTRAINT ended_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY relay.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.events
    ADD CONSTRAINT events_id_key UNIQUE (id);
ALTER TABLE ONLY relay.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.forwards
    ADD CONSTRAINT forwards_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.handlers
    ADD CONSTRAINT handlers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY relay.instances
    ADD CONSTRAINT instances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY relay.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (step);
ALTER TABLE ONLY relay.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY relay.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY relay.pending
    ADD CONSTRAINT pending_pkey PRIMARY KEY (event);
ALTER TABLE ONLY relay.placed_orders
    ADD CONSTRAINT placed_orders_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.placed_orders
    ADD CONSTRAINT placed_orders_reference_key UNIQUE (reference);
ALTER TABLE ONLY relay.profiles
    ADD CONSTRAINT profiles_pkey PRIMARY KEY (generation);
ALTER TABLE ONLY relay.quarantine
    ADD CONSTRAINT quarantine_id_key UNIQUE (id);
ALTER TABLE ONLY relay.quarantine
    ADD CONSTRAINT quarantine_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.readings
    ADD CONSTRAINT readings_pkey PRIMARY KEY (event);
ALTER TABLE ONLY relay.relay_migrations
    ADD CONSTRAINT relay_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY relay.resources
    ADD CONSTRAINT resources_id_kind_key UNIQUE (id, kind);
ALTER TABLE ONLY relay.resources
    ADD CONSTRAINT resources_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY relay.sums
    ADD CONSTRAINT sums_pkey PRIMARY KEY (minutes, start, kind, token, network);
ALTER TABLE ONLY relay.traffic
    ADD CONSTRAINT traffic_pkey PRIMARY KEY (hour);
ALTER TABLE ONLY relay.unchained_changes
    ADD CONSTRAINT unchained_changes_pkey PRIMARY KEY (change);
ALTER TABLE ONLY relay.work_leases
    ADD CONSTRAINT work_leases_pkey PRIMARY KEY (queue, subject);
ALTER TABLE ONLY relay.work
    ADD CONSTRAINT work_pkey PRIMARY KEY (subject, queue, priority);
CREATE INDEX idx_apalis_jobs_fetch_partial ON apalis.jobs USING btree (job_type, priority DESC, run_at) WHERE ((status = 'Pending'::text) OR ((status = 'Failed'::text) AND (attempts < max_attempts)));
CREATE INDEX idx_apalis_jobs_lock_by ON apalis.jobs USING btree (lock_by);
CREATE INDEX idx_apalis_workers_last_seen ON apalis.workers USING btree (last_seen);
CREATE INDEX idx_apalis_workers_worker_type ON apalis.workers USING btree (worker_type);
CREATE UNIQUE INDEX idx_jobs_idempotency_key ON apalis.jobs USING btree (job_type, idempotency_key);
CREATE INDEX lidx ON apalis.jobs USING btree (lock_by);
CREATE INDEX lsidx ON apalis.workers USING btree (last_seen);
CREATE UNIQUE INDEX unique_job_id ON apalis.jobs USING btree (id);
CREATE UNIQUE INDEX unique_worker_id ON apalis.workers USING btree (id);
CREATE INDEX wtidx ON apalis.workers USING btree (worker_type);
CREATE INDEX audit_by_resource ON relay.audit USING btree (resource) WHERE (resource IS NOT NULL);
CREATE INDEX book_segments_floating ON relay.book_segments USING btree (resource, floats_until) WHERE (floats_until IS NOT NULL);
CREATE INDEX claims_by_claimant ON relay.claims USING btree (claimant, payment);
CREATE INDEX entries_by_date ON relay.entries USING btree (at, seq);
CREATE INDEX entries_by_resource ON relay.entries USING btree (resource);
CREATE INDEX events_by_type ON relay.events USING btree (type, seq);
CREATE UNIQUE INDEX forwards_by_change ON relay.forwards USING btree (change, handler);
CREATE INDEX forwards_by_resource ON relay.forwards USING btree (resource, seq);
CREATE INDEX forwards_by_status ON relay.forwards USING btree (handler, status, change) WHERE (change > 0);
CREATE INDEX forwards_owed ON relay.forwards USING btree (handler, resource, change) WHERE (status = ANY (ARRAY['pending'::text, 'dead'::text]));
CREATE INDEX journal_by_resource ON relay.journal USING btree (resource, step);
CREATE INDEX orders_by_state ON relay.placed_orders USING btree (state, seq);
CREATE INDEX orders_with_attention ON relay.placed_orders USING btree (seq, state) WHERE (attention IS NOT NULL);
CREATE INDEX quarantine_by_cause ON relay.quarantine USING btree (cause, seq, size);
CREATE INDEX quarantine_to_evict ON relay.quarantine USING btree (cause, junk DESC, size DESC, seq);
CREATE INDEX readings_by_resource ON relay.readings USING btree (resource, step);
CREATE INDEX readings_held ON relay.readings USING btree (event) WHERE (reason IS NOT NULL);
CREATE INDEX resources_by_funding ON relay.resources USING btree (kind, funding_state, seq, settlement_state) WHERE (listed = 1);
CREATE INDEX resources_by_hash ON relay.resources USING btree (lower(tx_hash), kind, seq) WHERE (tx_hash IS NOT NULL);
CREATE INDEX resources_by_kind ON relay.resources USING btree (kind, seq, observed_at, lower((token COLLATE "C"))) WHERE (listed = 1);
CREATE INDEX resources_by_reference ON relay.resources USING btree (reference, kind, seq) WHERE (reference IS NOT NULL);
CREATE INDEX resources_by_settlement ON relay.resources USING btree (kind, settlement_state, seq, funding_state) WHERE (listed = 1);
CREATE INDEX resources_by_wallet ON relay.resources USING btree (wallet_id, kind, seq) WHERE (wallet_id IS NOT NULL);
CREATE INDEX resources_with_attention ON relay.resources USING btree (kind, seq) WHERE (attention IS NOT NULL);
CREATE INDEX unchained_changes_by_resource ON relay.unchained_changes USING btree (resource);
CREATE INDEX work_by_time ON relay.work USING btree (queue, priority, due_at, subject) WHERE (priority >= 0);
CREATE TRIGGER notify_workers AFTER INSERT ON apalis.jobs FOR EACH ROW EXECUTE FUNCTION apalis.notify_new_jobs();
ALTER TABLE ONLY apalis.jobs
    ADD CONSTRAINT fk_worker_lock_by FOREIGN KEY (lock_by) REFERENCES apalis.workers(id);
