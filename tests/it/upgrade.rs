//! Databases of format 1. The dumps under `tests/stored` were made by that release, and are never changed.

use crate::rig::*;

on_both!(
    resources_are_read_again_and_each_that_differs_gets_one_change,
    pending_and_dead_pushes_are_still_owed,
    during_an_upgrade_deliveries_are_stored_and_the_api_says_how_far_it_is,
    a_kill_at_any_point_of_an_upgrade_is_safe,
    an_instance_of_format_1_can_store_and_can_do_nothing_else,
);

fn resources_are_read_again_and_each_that_differs_gets_one_change(db: Db) {
    let service = stored(db);
    let cursors = execute(service.url(), "SELECT cursor FROM changes ORDER BY seq");
    let service = service.started();
    upgraded(&service);
    let since = service.get(&format!("/v1/changes?after={}", cursors.last().unwrap()));
    let mut told: Vec<Value> = since["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| {
            let resource = &change["resource"];
            json!([
                resource["id"],
                resource["facts"]["funding"]["state"],
                resource["facts"]["funding"]["amount"],
                resource["attention"]
            ])
        })
        .collect();
    told.sort_by_key(Value::to_string);
    let expected = json!([
        ["PMI-labels", "funded", "7", []],
        ["PMI-late", "received", "40.00", ["closed_with_funds"]],
        ["PMI-offset", "funded", "3", []],
        ["PMI-over", "received", "55", ["amounts_disagree"]],
        ["PMI-refunded", "refunded", null, ["reversed"]],
        ["PMI-shrunk", "funded", "25", ["reversed"]],
    ]);
    assert_eq!(json!(told), expected);
    assert_eq!(
        service.signalled(),
        [
            "PMI-labels",
            "PMI-offset",
            "PMI-refunded",
            "PMI-same",
            "PMI-shrunk"
        ]
    );
    assert_eq!(
        pluck(&service.all("/v1/changes")[..cursors.len()], "cursor"),
        json!(cursors)
    );
    assert_eq!(
        service
            .all("/v1/payments?token=usdc&from=2026-09-20&to=2026-09-21")
            .len(),
        7
    );
    for (period, funded) in [
        ("", "75"),
        (
            "?from=2026-09-20T00:00:00%2B02:00&to=2026-09-21T00:00:00%2B02:00",
            "72",
        ),
    ] {
        let rows = service.get(&format!("/v1/report{period}"))["items"].clone();
        assert_eq!(
            json!([
                rows[0]["funded"],
                rows[0]["received"],
                rows[0]["partial"],
                rows[1]
            ]),
            json!([funded, "95", "0", null])
        );
    }
    assert_eq!(service.status()["events"]["held"], 0);
    let books = &service.get("/v1/books?month=2026-09")["items"];
    assert_eq!(json!([books[0]["closing"], books[1]]), json!(["170", null]));
    service.run(&["rebuild", "--check"]).exits(0);
}

fn pending_and_dead_pushes_are_still_owed(db: Db) {
    let app = Peer::new(|_, _| ok(""));
    let service = stored(db).pushing_to(&app).started();
    upgraded(&service);
    eventually(json!(["dead", "pending", "pending"]), || {
        pluck(&service.all("/v1/forwards"), "status")
    });
    assert_eq!(
        (app.revisions("PMI-same"), app.revisions("PMI-late")),
        (vec![1, 2], vec![])
    );
    assert_eq!(
        app.revisions("PMI-over"),
        [3],
        "what was delivered is not sent again"
    );
    service.call("POST", "/v1/forwards/retry", "");
    eventually([1, 2, 3], || app.revisions("PMI-late"));
}

fn during_an_upgrade_deliveries_are_stored_and_the_api_says_how_far_it_is(db: Db) {
    let service = stored(db);
    // The upgrade is stuck for as long as it cannot write a resource.
    let stuck = match db {
        Db::Sqlite => {
            "CREATE TRIGGER stuck BEFORE UPDATE OF revision ON resources BEGIN SELECT RAISE(ABORT, 'stuck'); END"
        }
        Db::Postgres => "ALTER TABLE resources ADD CONSTRAINT stuck CHECK (revision < 0) NOT VALID",
    };
    execute(service.url(), stuck);
    let service = service.started();
    assert_eq!(
        service.post(&payment("PMI-refunded", 3, "funded").bytes()),
        204
    );
    for path in ["/v1/books", "/v1/payments", "/v1/changes"] {
        let refusal = service.call("GET", path, "");
        assert_eq!(refusal.status(), 503);
        assert_has(&refusal.text(), "8 resources to go");
    }
    assert_eq!(
        [
            &service.status()["outdated"],
            &service.status()["events"]["pending"]
        ],
        [8, 1]
    );

    let unstuck = if db == Db::Sqlite {
        "DROP TRIGGER stuck"
    } else {
        "ALTER TABLE resources DROP CONSTRAINT stuck"
    };
    execute(service.url(), unstuck);
    service.drain();
    let change = service.all("/v1/changes").pop().unwrap();
    assert_eq!(
        [
            &change["resource"]["token"],
            &change["resource"]["facts"]["funding"]["amount"]
        ],
        ["USDC", "100.00"]
    );
    assert_eq!(
        service
            .signalled()
            .iter()
            .filter(|id| *id == "PMI-refunded")
            .count(),
        1
    );
}

/// Many copies of PMI-late, so that the upgrade takes many steps.
fn a_kill_at_any_point_of_an_upgrade_is_safe(db: Db) {
    const COPIES: usize = 1200;
    let mut service = stored(db);
    let renamed = |column: &str| match db {
        Db::Sqlite => {
            format!("CAST(replace(CAST({column} AS TEXT), 'PMI-late', 'PMI-late' || n) AS BLOB)")
        }
        Db::Postgres => format!(
            "convert_to(replace(convert_from({column}, 'UTF8'), 'PMI-late', 'PMI-late' || n), 'UTF8')"
        ),
    };
    let numbers = format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {COPIES})"
    );
    let (body, state) = (renamed("body"), renamed("state"));
    execute(service.url(), &format!(
        "{numbers} INSERT INTO events SELECT seq + 100 * n, replace(id, 'PMI-late', 'PMI-late' || n), type, {body}, signature, received_at, 1, received_at
            FROM events, copies WHERE id LIKE '%PMI-late%';
        {numbers} INSERT INTO readings SELECT event + 100 * n, step + 100 * n, 7 + n, reason, detail, version, known_at, late, effect
            FROM readings, copies WHERE resource = 2;
        {numbers} INSERT INTO resources (seq, kind, id, listed, revision, state) SELECT 7 + n, kind, id || n, 1, 2, {state}
            FROM resources, copies WHERE seq = 2;
        UPDATE ledger SET resources = 7 + {COPIES}, steps = 1000 * {COPIES}, applied = applied + 2 * {COPIES}"
    ));
    let mut left = Vec::new();
    for round in 0..3 {
        service.restart();
        let at_start = service.status()["outdated"].clone();
        assert_eq!(
            service.post(&payment(&format!("new-{round}"), 1, "funded").bytes()),
            204
        );
        eventually(true, || {
            at_start == 0 || service.status()["outdated"] != at_start
        });
        service.kill();
        left.extend(execute(
            service.url(),
            "SELECT CAST(outdated AS TEXT) FROM ledger",
        ));
    }
    assert_ne!(
        left[0], "0",
        "the first kill came too late to show anything"
    );
    service.restart();
    service.drain();
    upgraded(&service);
    assert_eq!(service.state("new-0", "funding"), "funded");
    let changes = service.all("/v1/changes");
    let received = changes
        .iter()
        .filter(|change| change["resource"]["facts"]["funding"]["state"] == "received");
    assert_eq!(received.count(), COPIES + 2);
    assert_eq!(
        service.get("/v1/report")["items"][1]["received"],
        (40 * COPIES + 95).to_string()
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

/// That release's own statements: the first of each write of a resource, fetch or push, and those of a delivery.
fn an_instance_of_format_1_can_store_and_can_do_nothing_else(db: Db) {
    let service = stored(db);
    let fenced = [
        "SELECT identity, profile, edits, steps, resources, changes, applied, held FROM ledger",
        "SELECT subject FROM leases",
    ];
    assert!(
        fenced
            .iter()
            .all(|sql| Sql::connect(service.url()).try_execute(sql))
    );
    let service = service.started();
    assert!(
        fenced
            .iter()
            .all(|sql| !Sql::connect(service.url()).try_execute(sql))
    );
    let body = hex::encode(
        payment("PMI-old", 1, "funded")
            .with(json!({ "id": "old" }))
            .bytes(),
    );
    let body = if db == Db::Sqlite {
        format!("x'{body}'")
    } else {
        format!("'\\x{body}'")
    };
    execute(service.url(), &format!(
        "BEGIN; INSERT INTO events (id, type, body, signature, received_at, deliveries, last_received_at) VALUES ('old', 'x', {body}, '', 1, 1, 1);
        INSERT INTO pending (event) SELECT seq FROM events WHERE id = 'old'; COMMIT"
    ));
    eventually("funded", || service.state("PMI-old", "funding"));
}

#[test]
fn a_command_upgrades_the_ledger_if_no_service_has() {
    let service = stored(Db::Sqlite);
    assert_eq!(
        service.run(&["report", "--json"]).json()["items"][0]["received"],
        "95"
    );
    assert!(
        execute(
            service.url(),
            "SELECT name FROM sqlite_schema WHERE name LIKE 'old%'"
        )
        .is_empty()
    );
}

#[test]
fn both_databases_have_the_same_tables_columns_and_indexes() {
    if !has_postgres() {
        return;
    }
    let [sqlite, postgres] = [Db::Sqlite, Db::Postgres].map(|db| Service::new(db).started());
    let ours = "t.tbl_name NOT IN ('Jobs', 'Workers') AND t.tbl_name NOT LIKE '%migrations' AND t.name NOT LIKE 'sqlite_%'";
    let mut in_sqlite = execute(sqlite.url(), &format!(
        "SELECT t.name || '.' || c.name || iif(t.type = 'view', '', ' ' || lower(c.type) || iif(c.\"notnull\" OR c.pk, ' not null', ''))
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE {ours}
        UNION ALL SELECT name FROM sqlite_schema t WHERE type = 'index' AND {ours}"
    ));
    let mut in_postgres = execute(postgres.url(),
        "SELECT table_name || '.' || column_name || CASE WHEN table_type = 'VIEW' THEN '' ELSE
            ' ' || replace(replace(data_type, 'bigint', 'integer'), 'bytea', 'blob') || CASE is_nullable WHEN 'NO' THEN ' not null' ELSE '' END END
        FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema = 'relay' AND table_name NOT LIKE '%migrations'
        UNION ALL SELECT indexname::text FROM pg_indexes WHERE schemaname = 'relay' AND indexname !~ '_p?key$'");
    in_sqlite.sort();
    in_postgres.sort();
    assert!(in_sqlite.len() > 100);
    let only = |these: &[String], those: &[String]| {
        these
            .iter()
            .filter(|name| !those.contains(name))
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (
            only(&in_sqlite, &in_postgres),
            only(&in_postgres, &in_sqlite)
        ),
        (vec![], vec![])
    );
}
