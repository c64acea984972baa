//! The whole pipeline against the simulator's truth. `SIMULATION_SEEDS` asks for more seeds.

use std::process::Stdio;

use crate::rig::*;

on_both!(
    after_faults_and_then_quiet_the_ledger_agrees_with_the_truth,
    a_restore_in_mid_run_ends_with_the_truth
);

fn a_restore_in_mid_run_ends_with_the_truth(db: Db) {
    let api_port = free_port();
    let mut service = Service::new(db)
        .with("RELAY_API_URL", format!("http://127.0.0.1:{api_port}"))
        .with("RELAY_ACCESS_KEY", ACCESS_KEY)
        .with("RECEIVER_SWEEP_AFTER", "300ms")
        .started();
    // It has the addresses of the service, and only runs the simulator.
    let mut relay = service.sibling();
    (relay.port, relay.admin_port) = (service.port, service.admin_port);
    std::thread::scope(|scope| {
        let flags = [
            "--seed",
            "7",
            "--payments",
            "60",
            "--pace",
            "4",
            "--speed",
            "100",
        ];
        let simulating = scope.spawn(move || simulate(&relay, api_port, &flags));
        let orders = |service: &Service| service.status()["orders"]["total"].as_i64().unwrap();
        eventually(true, || orders(&service) >= 5);
        let backup = service.copied(db);
        let in_backup = orders(&service);
        eventually(true, || orders(&service) >= in_backup + 5);
        service.set("RECEIVER_DATABASE_URL", backup.url());
        service.restart();
        assert_has(&simulating.join().unwrap().exits(0), "agrees");
        assert_eq!(
            service
                .all("/v1/audit?who=admin")
                .iter()
                .filter(|line| line["action"] == "restore")
                .count(),
            1
        );
        service.run(&["rebuild", "--check"]).exits(0);
    });
}

fn simulate(service: &Service, api_port: u16, flags: &[&str]) -> Ran {
    let (to, admin, api) = (
        service.webhook_url(),
        format!("http://127.0.0.1:{}", service.admin_port),
        format!("127.0.0.1:{api_port}"),
    );
    service.run(
        &[
            &[
                "simulate",
                "--to",
                &to,
                "--compare",
                &admin,
                "--api-listen",
                &api,
            ],
            flags,
        ]
        .concat(),
    )
}

fn after_faults_and_then_quiet_the_ledger_agrees_with_the_truth(db: Db) {
    let seeds = repetitions("SIMULATION_SEEDS", 3);
    side_by_side(seeds, (seeds / 100).clamp(1, 10), |index| {
        let seed = index + 1;
        let api_port = free_port();
        let service = Service::new(db)
            .with("RELAY_WEBHOOK_SECRET", format!("whsec_old,{SECRET}"))
            .with("RELAY_API_URL", format!("http://127.0.0.1:{api_port}"))
            .with("RELAY_ACCESS_KEY", ACCESS_KEY)
            .with("RECEIVER_SWEEP_AFTER", "300ms")
            .with("RECEIVER_FETCH_DELAY", "100ms")
            .started();
        let [seed, loss, reorder] =
            [seed, 5 + seed * 7 % 30, 10 + seed * 13 % 60].map(|number| number.to_string());
        let flags = [
            "--seed",
            &seed,
            "--payments",
            "24",
            "--pace",
            "40",
            "--loss",
            &loss,
            "--reorder",
            &reorder,
            "--api-lag",
            "25",
            "--rotate-at",
            "40",
        ];
        assert_has(&simulate(&service, api_port, &flags).exits(0), "agrees");
        service.run(&["rebuild", "--check"]).exits(0);
        assert!(
            service.status()["secrets"]
                .as_array()
                .unwrap()
                .iter()
                .all(|secret| secret["lastMatchedAt"].is_string())
        );
    });
}

#[test]
fn balances_and_the_journal_are_right_after_kills_and_a_rebuild() {
    let api_port = free_port();
    let mut service = Service::new(Db::Sqlite)
        .with("RELAY_API_URL", format!("http://127.0.0.1:{api_port}"))
        .with("RELAY_ACCESS_KEY", ACCESS_KEY)
        .with("RECEIVER_SWEEP_AFTER", "300ms")
        .started();
    let mut relay = service.sibling();
    (relay.port, relay.admin_port) = (service.port, service.admin_port);
    std::thread::scope(|scope| {
        let flags = [
            "--seed",
            "3",
            "--payments",
            "120",
            "--pace",
            "8",
            "--speed",
            "100",
        ];
        let simulating = scope.spawn(move || simulate(&relay, api_port, &flags));
        for events in [30, 90] {
            eventually(true, || {
                service.status()["events"]["total"].as_i64() > Some(events)
            });
            service.restart();
        }
        service.run(&["rebuild"]).exits(0);
        assert_has(&simulating.join().unwrap().exits(0), "agrees");
    });
    let was_lowered = |deposit: &Value| {
        deposit["credited"].is_string() && deposit["attention"].to_string().contains("reversed")
    };
    assert!(service.all("/v1/customer-deposits").iter().any(was_lowered));
    if has_program("hledger") {
        for row in service.get("/v1/books")["items"].as_array().unwrap() {
            let [kind, token, network, closing] =
                ["kind", "token", "network", "closing"].map(|name| row[name].as_str().unwrap());
            let (account, commodity) = (
                format!("^assets:(relay|wallets):{kind}:{network}$"),
                format!("cur:{token}"),
            );
            let balance = service.journal_balances(&[], &[&account, &commodity]).pop();
            let balance = balance
                .as_deref()
                .and_then(|line| line.split(' ').nth(1))
                .unwrap_or("0");
            assert_eq!(
                balance.parse::<relay_receiver::Amount>(),
                closing.parse(),
                "{row}"
            );
        }
    }
}

#[test]
fn a_relay_of_another_shape_gives_the_true_ledger() {
    let shapes = [
        r#"payment.fields.reference = ["metadata.orderId", "reference"]
        payment.fields.settlement_status = "payouts[-1].status"
        payment.fields.settlement_amount = "payouts[*].amount"
        payment.fields.tx_hash = "transfers[0].hash"
        wallet_transaction.get = "/wallets/{wallet_id}/{network}/{tx_hash}"
        wallet_transaction.fields.required_confirmations.by_network = { tron = 19, base = 12 }"#,
        r#"api.answer_wrapper = "result"
        payment.fields.token.value = "USDT"
        wallet_transaction.fields.confirmations = ""
        wallet_transaction.fields.required_confirmations = ""
        wallet_transaction.values.status_confirmed = "final""#,
    ];
    for profile in shapes {
        let (api_port, service) = (free_port(), Service::new(Db::Sqlite));
        let profile = service.write("relay.toml", profile);
        let service = service
            .with("RELAY_PROFILE", profile)
            .with("RELAY_API_URL", format!("http://127.0.0.1:{api_port}"))
            .with("RELAY_ACCESS_KEY", ACCESS_KEY)
            .with("RECEIVER_SWEEP_AFTER", "300ms")
            .started();
        assert_has(
            &simulate(
                &service,
                api_port,
                &["--seed", "1", "--payments", "40", "--loss", "20"],
            )
            .exits(0),
            "agrees",
        );
    }
}

#[test]
fn the_simulator_notices_a_receiver_that_cannot_fetch() {
    let service = Service::new(Db::Sqlite).started();
    let printed = simulate(
        &service,
        free_port(),
        &[
            "--seed",
            "1",
            "--payments",
            "20",
            "--loss",
            "40",
            "--linger",
            "0s",
        ],
    )
    .exits(1);
    assert_has(&printed, "and the receiver has none");
    assert_has(&printed, "fetching is off");
    assert_has(&printed, "it should be paid, and is");
}

#[test]
fn the_simulator_retries_what_relay_retries() {
    let peer =
        Peer::new(|_, earlier| status([408, 429, 500, 404].get(earlier).copied().unwrap_or(204)));
    let flags = [
        "--seed",
        "1",
        "--payments",
        "1",
        "--loss",
        "0",
        "--repeat",
        "0",
        "--speed",
        "100000",
        "--linger",
        "0s",
        "--json",
    ];
    let ran = Service::new(Db::Sqlite).run(
        &[
            &["simulate", "--to", &peer.url, "--api-listen", "127.0.0.1:0"],
            &flags[..],
        ]
        .concat(),
    );
    let tally = &ran.json()["deliveries"];
    assert_eq!(
        (ran.code, &tally["givenUp"], &tally["acknowledged"]),
        (1, &json!(1), &json!(peer.count() - 4))
    );
}

#[test]
fn the_demo_tells_what_it_survived_and_cleans_up_after_ctrl_c() {
    use std::io::{BufRead, BufReader};
    let service = Service::new(Db::Sqlite);
    let mut demo = service
        .command(BINARY)
        .arg("demo")
        .env("TMPDIR", service.folder.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(demo.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let told = lines
        .take_while(|line| !line.contains("Ctrl-C"))
        .collect::<String>();
    send_signal("INT", [demo.id()]);
    assert_eq!(demo.wait().unwrap().code(), Some(0));
    [
        "/sign-in?pass=",
        "A repeat",
        "A late event",
        "A lost event",
        "the shop shipped it",
        "waits for a person",
        "was credited",
        "agrees",
    ]
    .iter()
    .for_each(|part| assert_has(&told, part));
    assert_eq!(std::fs::read_dir(&service.folder).unwrap().count(), 0);
}
