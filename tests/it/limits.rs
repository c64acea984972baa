//! Input and waiting requests have limits, and what is within them takes bounded memory.

use std::io::Write;

use crate::rig::*;

#[test]
fn long_polls_never_take_every_connection() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let service = Service::new(Db::Sqlite).started();
    let path = "/v1/changes?after=now&wait=60s";
    let poll = || {
        let mut stream = connect(service.admin_port).unwrap();
        let token = format!("Bearer {APP_TOKEN}");
        stream
            .write_all(head("GET", path, &[("authorization", &token)]).as_bytes())
            .unwrap();
        stream
    };
    let short_poll = || {
        service
            .call("GET", "/v1/changes?after=now&wait=1ms", "")
            .status()
    };
    let waiting: Vec<_> = (0..600).map(|_| poll()).collect();
    eventually(503, short_poll);
    service.place("a", json!({}));

    // The requests must end with their clients, and not with their waits.
    let hung_up = std::time::Instant::now();
    drop(waiting);
    eventually(200, short_poll);
    assert!(hung_up.elapsed().as_secs() < 40);
}

#[test]
fn a_file_over_its_limit_is_refused_by_name() {
    let service = Service::new(Db::Sqlite).started();
    let large = std::fs::File::create(service.path("large")).unwrap();
    large.set_len(1 << 40).unwrap();
    for (command, limit) in [
        ("compare large --kind payment --id Id", "64.0 MiB"),
        ("reconcile payment --from large", "64.0 MiB"),
        ("replay large", "128.0 MiB"),
        ("doctor --events large", "128.0 MiB"),
        ("profile --relay-profile large", "1.0 MiB"),
    ] {
        let printed = service
            .run(&command.split(' ').collect::<Vec<_>>())
            .exits(2);
        assert_has(
            &printed,
            &format!("large: it is larger than the limit of {limit}"),
        );
    }
}

#[test]
fn many_rows_of_one_id_fit_in_little_memory() {
    if !has_program("prlimit") {
        return;
    }
    let service = Service::new(Db::Sqlite).started();
    let rows: String = (0..20_000)
        .map(|number| format!("same,1\nother-{number},1\n"))
        .collect();
    service.write("table.csv", format!("Id,Amount\n{rows}"));
    let compare = "compare table.csv --kind payment --id Id --amount Amount".split(' ');
    let ran = Ran::of(
        service
            .command("prlimit")
            .args(["--data=500000000", BINARY])
            .args(compare),
    );
    assert_has(&ran.exits(1), "and 19990 more");
    assert_has(&ran.err, "the first 10000 of 20001");
}

#[test]
fn doctor_checks_a_bounded_sample_of_a_file() {
    let service = Service::new(Db::Sqlite);
    let large = |number| {
        payment(&format!("PMI-{number}"), 1, "funded")
            .with_data(json!({ "note": "x".repeat(1 << 19) }))
            .to_string()
            + "\n"
    };
    service.write("events.jsonl", (0..40).map(large).collect::<String>());
    assert_has(
        &service.run(&["doctor", "--events", "events.jsonl"]).err,
        "only the last 32 of 40 events",
    );
}

#[test]
fn an_idle_connection_outlasts_the_five_seconds_that_actix_allows() {
    let service = Service::new(Db::Sqlite).started();
    let streams = [service.port, service.admin_port].map(|port| connect(port).unwrap());
    for pause in [7, 0] {
        for mut stream in &streams {
            stream
                .write_all(head("GET", "/healthz", &[]).as_bytes())
                .unwrap();
            assert_eq!(Message::read(stream).unwrap().status(), 200);
        }
        std::thread::sleep(std::time::Duration::from_secs(pause));
    }
}
