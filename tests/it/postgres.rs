//! PostgreSQL as merchants have it.

use rcgen::generate_simple_self_signed;

use crate::rig::*;

fn works(service: &Service) {
    storm(&[service.port], &stream("PMI", 5, 1), 0, || ());
    service.assert_lives_complete(5);
}

/// A role that is no superuser, and a database that it owns: its URL, and the superuser's.
fn plain_role(options: &str) -> (String, String) {
    let name = format!("r{:016x}", fastrand::u64(..));
    for statement in [
        format!("CREATE ROLE {name} LOGIN {options}"),
        format!("CREATE DATABASE {name} OWNER {name}"),
    ] {
        execute(&SHARED_CLUSTER.url("postgres", "postgres"), &statement);
    }
    (
        SHARED_CLUSTER.url(&name, &name),
        SHARED_CLUSTER.url("postgres", &name),
    )
}

fn set_up_apalis(url: &str) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(async {
        apalis_postgres::PostgresStorage::setup(&sqlx::PgPool::connect(url).await.unwrap())
            .await
            .unwrap()
    });
}

#[test]
fn with_tls_a_plain_role_and_an_app_that_uses_apalis_and_sqlx_too() {
    if !has_postgres() {
        return;
    }
    let cluster = Cluster::start_new();
    let [pair, stranger] = ["localhost", "elsewhere"]
        .map(|name| generate_simple_self_signed([name.to_owned()]).unwrap());
    execute(
        &cluster.url("postgres", "postgres"),
        "CREATE ROLE shop LOGIN PASSWORD 'hunter2'",
    );
    execute(
        &cluster.url("postgres", "postgres"),
        "CREATE DATABASE shop OWNER shop",
    );
    cluster.reconfigure(&[
        ("server.crt", &pair.cert.pem()),
        ("server.key", &pair.signing_key.serialize_pem()),
        ("stranger.crt", &stranger.cert.pem()),
        ("postgresql.auto.conf", "ssl = on"),
        (
            "pg_hba.conf",
            "hostssl shop shop 127.0.0.1/32 scram-sha-256",
        ),
    ]);
    let (base, folder) = (
        format!("postgres://shop:hunter2@localhost:{}/shop", cluster.port),
        cluster.folder.display(),
    );
    let url = format!("{base}?sslmode=verify-full&sslrootcert={folder}/server.crt");
    set_up_apalis(&url);
    execute(
        &url,
        "CREATE TABLE public.events AS SELECT 'theirs' AS id; CREATE TABLE public._sqlx_migrations AS SELECT 1 AS version;
        INSERT INTO apalis.workers (id, worker_type, storage_name, last_seen) VALUES ('theirs', 'apply', '', '2020-01-01');
        INSERT INTO apalis.jobs (id, job_type, job, status, lock_by) VALUES ('a', 'apply', '', 'Pending', NULL), ('b', 'apply', '', 'Done', 'theirs')",
    );
    let service = Service::on(&url).started();
    works(&service);
    eventually(["a", "b"], || {
        execute(&url, "SELECT id FROM apalis.jobs ORDER BY id")
    });
    assert_eq!(execute(&url, "SELECT id FROM public.events"), ["theirs"]);
    assert!(!service.log().contains("hunter2"));

    for (root, code) in [("server.crt", 0), ("stranger.crt", 1)] {
        Service::on(&format!(
            "{base}?sslmode=require&sslrootcert={folder}/{root}"
        ))
        .run(&["status"])
        .exits(code);
        let command = Service::on(&base.replace(":hunter2", ""));
        command.write(
            ".env",
            format!("PGPASSWORD=hunter2\nPGSSLMODE=require\nPGSSLROOTCERT={folder}/{root}"),
        );
        command.run(&["status"]).exits(code);
    }
}

#[test]
fn a_url_that_would_not_do_what_it_says_is_refused_by_name() {
    for (rest, named) in [
        ("127.0.0.1:1/db?sslmod=require", "\"sslmod\""),
        ("127.0.0.1:1/db?sslmode=required", "sslmode must be"),
        ("127.0.0.1:1/db?channel_binding=require", "channel_binding"),
        (
            "127.0.0.1:1/db?sslrootcert=system&sslmode=require",
            "verify-full",
        ),
        ("127.0.0.1:1,127.0.0.1:2/db", "several hosts"),
        ("/db?host=/one,/other", "several hosts"),
    ] {
        let printed = Service::on(&format!("postgres://{rest}"))
            .with("PGPASSWORD", "hunter2")
            .run(&["status"])
            .exits(2);
        assert!(
            printed.contains(named) && !printed.contains("hunter2"),
            "{printed}"
        );
    }
}

#[test]
fn a_publication_of_all_tables_or_no_public_schema_stops_nothing() {
    if !has_postgres() {
        return;
    }
    for statement in [
        "CREATE PUBLICATION warehouse FOR ALL TABLES",
        "DROP SCHEMA public",
        "CREATE SCHEMA aside; GRANT USAGE ON SCHEMA aside TO PUBLIC; CREATE EXTENSION hstore SCHEMA aside",
    ] {
        let (url, as_superuser) = plain_role("");
        execute(&as_superuser, statement);
        let service = Service::on(&url).started();
        works(&service);
        assert!(
            !service.log().contains("ERROR"),
            "{statement}: {}",
            service.log()
        );
        let keyless =
            "SELECT relname::text FROM pg_class c WHERE relnamespace = 'relay'::regnamespace AND relkind = 'r'
            AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)";
        assert_eq!(execute(&url, keyless), [""; 0]);
    }
}

#[test]
fn an_apalis_schema_of_another_role_is_explained_and_the_advice_works() {
    if !has_postgres() {
        return;
    }
    let (url, as_superuser) = plain_role("");
    set_up_apalis(&as_superuser);
    let service = Service::on(&url);
    let printed = service.run(&["serve"]).exits(1);
    let (_, advice) = printed.split_once("have postgres run: ").unwrap();
    execute(
        &as_superuser,
        &advice.replace("<this role>", url.rsplit('/').next().unwrap()),
    );
    works(&service.started());
}

#[test]
fn a_standby_serves_status_export_and_copy_and_a_service_on_it_is_down() {
    if !has_postgres() {
        return;
    }
    let cluster = Cluster::start_new();
    let service = Service::on(&cluster.new_database()).started();
    works(&service);
    cluster.reconfigure(&[("standby.signal", "")]);
    assert_eq!(
        service.run(&["status", "--json"]).json()["events"]["total"],
        20
    );
    assert_eq!(
        service
            .run(&["export", "resources"])
            .exits(0)
            .lines()
            .count(),
        6
    );
    assert_has(
        &service
            .run(&["copy", "--to", "sqlite://backup.db"])
            .exits(0),
        "copied 20 events",
    );
    assert_has(
        &service.sibling().run(&["serve"]).exits(1),
        "it is read-only",
    );
    eventually(true, || {
        let metrics = service.call("GET", "/metrics", "").text();
        metrics.contains("relay_receiver_database_up 0\n")
            && metrics.contains("relay_receiver_held_events 0\n")
    });
}

#[test]
fn a_server_with_no_connection_to_spare_refuses_no_delivery() {
    if !has_postgres() {
        return;
    }
    let (url, as_superuser) = plain_role("");
    let service = Service::on(&url).started();
    service.deliver(&[payment("first", 1, "funded")]);
    execute(
        &as_superuser,
        &format!(
            "ALTER ROLE {} CONNECTION LIMIT 1",
            url.rsplit('/').next().unwrap()
        ),
    );
    // A batch that fails must not cost the connection either.
    refuse_inserts(&as_superuser, "events", "NEW.id = 'unstorable'");
    assert_eq!(
        service.post(
            &payment("x", 1, "funded")
                .with(json!({ "id": "unstorable" }))
                .bytes()
        ),
        503
    );
    std::thread::scope(|scope| {
        for sender in 0..4 {
            let service = &service;
            scope.spawn(move || service.deliver(&stream(&format!("PMI{sender}"), 10, sender)));
        }
    });
    assert_eq!(service.signalled().len(), 41);
    assert_has(&service.run(&["status"]).exits(1), "too many connections");
}

#[test]
fn two_instances_fit_behind_a_stock_pgbouncer_and_a_full_pool_hangs_no_command() {
    let Some(pooler) = Pooler::start("") else {
        return;
    };
    let (direct, port) = (SHARED_CLUSTER.new_database(), pooler.port);
    let url = pooler.url(&direct);
    let first = Service::on(&url).started();
    let second = first.sibling().started();
    std::thread::scope(|scope| {
        for sender in 0..8 {
            let service = [&first, &second][sender % 2];
            scope.spawn(move || service.deliver(&stream(&format!("PMI{sender}"), 8, 1)));
        }
    });
    first.assert_lives_complete(64);
    first.run(&["status"]).exits(0);
    let in_use = || {
        execute(
            &direct,
            "SELECT pid::text FROM pg_stat_activity WHERE datname = current_database()",
        )
        .len()
            - 1
    };
    assert!(in_use() < 20);

    // Clients that take the rest of its 20, and wait for more.
    let database = url.rsplit('/').next().unwrap();
    let hello = [
        &[0, 3, 0, 0][..],
        format!("user\0postgres\0database\0{database}\0\0").as_bytes(),
    ]
    .concat();
    let _others = [(); 20].map(|()| {
        use std::io::{Read, Write};
        let mut client = connect(port).unwrap();
        client
            .write_all(&[&(hello.len() as u32 + 4).to_be_bytes()[..], &hello].concat())
            .unwrap();
        assert!(client.read(&mut [0; 4096]).unwrap() > 0);
        client.write_all(b"Q\0\0\0\x0dSELECT 1\0").unwrap();
        client
    });
    eventually(20, in_use);
    assert_has(&first.run(&["status"]).exits(1), "its pool may be full");
    assert_eq!(second.post(&payment("later", 1, "funded").bytes()), 204);
}
