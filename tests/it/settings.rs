//! Settings, start-up, the log and the command line.

use crate::rig::*;

#[test]
fn a_bad_setting_is_exit_2_and_is_named_without_its_secret() {
    for (name, value) in [
        ("RELAY_WEBHOOK_SECRET", " , "),
        ("RELAY_API_URL", "http://relay.example/hunter2"),
        ("RELAY_API_URL", "https://user:hunter2@relay.example"),
        ("RELAY_API_RATE", "0"),
        ("RELAY_PROFILE", "missing.toml"),
        ("RECEIVER_DATABASE_URL", "mysql://user:hunter2@db"),
        (
            "RECEIVER_DATABASE_URL",
            "postgres://localhost:1/hunter2@127.0.0.1/db",
        ),
        (
            "RECEIVER_DATABASE_URL",
            "postgres://localhost:1#hunter2@127.0.0.1/db",
        ),
        ("RECEIVER_DATABASE_URL", "sqlite::memory:"),
        ("RECEIVER_LISTEN", "8080"),
        ("HTTPS_PROXY", "socks5://user:hunter2@127.0.0.1:1"),
        ("RECEIVER_TIME_ZONE", "Berlin"),
        ("RECEIVER_FETCH_DELAY", "5"),
        ("RECEIVER_SWEEP_AFTER", "5M"),
        ("RECEIVER_MAX_BODY", "1GiB"),
        ("RECEIVER_FORWARD_SECRET", "whsec_hunter2!"),
        ("RECEIVER_FORWARD_SECRET_FILE", "whsec_hunter2"),
    ] {
        let printed = Service::new(Db::Sqlite)
            .with(name, value)
            .run(&["serve"])
            .exits(2);
        assert_has(&printed, name);
        assert!(!printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn settings_come_from_flags_then_the_environment_then_dot_env_as_windows_saves_it() {
    let service = Service::new(Db::Sqlite).with("RELAY_WEBHOOK_SECRET", "");
    service.write("secrets", "\u{FEFF}whsec_a\r\nwhsec_b\r\n");
    service.write(".env", "\u{FEFF}RELAY_WEBHOOK_SECRET_FILE=secrets\r\n# a comment\r\nRECEIVER_DATABASE_URL=\"sqlite://dot.db\"\rRECEIVER_LISEN=x\r\n");
    let printed = service.run(&["doctor"]).exits(0);
    [
        "signing secrets: 2",
        "relay.db has no ledger",
        "RECEIVER_LISEN is not a setting",
    ]
    .iter()
    .for_each(|part| assert_has(&printed, part));
    assert_has(
        &service
            .run(&["doctor", "--database-url", "sqlite://flag.db"])
            .exits(0),
        "flag.db",
    );
}

#[test]
fn a_value_in_dot_env_is_taken_whole_or_refused_by_name() {
    let mut service = Service::new(Db::Sqlite).without("RECEIVER_APP_TOKEN");
    let foreign =
        b"APP_NAME=My Shop\nGREETING='it is open\n# caf\xe9\nno assignment\nRELAY_API_RATE=5  # Relay's limit\n";
    service.write(
        ".env",
        [
            &foreign[..],
            b"RECEIVER_APP_TOKEN=k$Vq8#x,two words # the app's\n",
        ]
        .concat(),
    );
    service.restart();
    let status = |token: &str| {
        request(
            service.admin_port,
            "GET",
            "/v1/status",
            &[("authorization", &format!("Bearer {token}"))],
            b"",
        )
        .unwrap()
        .status()
    };
    assert_eq!(["k", "k$Vq8#x", "two words"].map(status), [401, 200, 200]);
    let events = service.write("events.jsonl", payment("PMI-1", 1, "funded").bytes());
    for line in [
        &b"=\"hunter2"[..],
        b"='hunter2'x",
        b" hunter2",
        b"",
        b"=${hunter2}",
        b"=$APP_NAME",
        b"=hunter2\xe9",
    ] {
        service.write(
            ".env",
            [&foreign[..], b"RECEIVER_APP_TOKEN", line, b"\n"].concat(),
        );
        let printed = service.run(&["doctor"]).exits(2);
        assert!(
            printed.contains("RECEIVER_APP_TOKEN: its line in .env")
                && !printed.contains("hunter2"),
            "{printed}"
        );
        service.run(&["replay", &events]).exits(0);
    }
}

#[test]
fn a_proxy_in_dot_env_is_used() {
    let proxy = Peer::new(|_, _| status(502));
    let service = Service::new(Db::Sqlite)
        .with("RELAY_API_URL", "https://relay.invalid")
        .with("RELAY_ACCESS_KEY", ACCESS_KEY);
    service.write(".env", format!("HTTPS_PROXY={}\n", proxy.url));
    service.run(&["doctor"]).exits(1);
    assert_eq!(proxy.asked(), ["relay.invalid:443"]);
}

#[test]
fn a_short_forward_secret_gets_a_warning() {
    let warns = |secret| {
        Service::new(Db::Sqlite)
            .with("RECEIVER_FORWARD_SECRET", secret)
            .run(&["doctor"])
            .out
            .contains("under the 24 bytes")
    };
    assert_eq!(["whsec_YQ==", FORWARD_SECRET].map(warns), [true, false]);
}

#[test]
fn a_stored_profile_with_a_key_that_a_fork_has_renamed_still_opens() {
    let mut service = Service::new(Db::Sqlite).started();
    execute(
        service.url(),
        "UPDATE profiles SET document = replace(replace(document, 'outstanding_amount =', 'due ='), '[api]', '[http]')",
    );
    service.restart();
    service.deliver(&[payment("PMI-1", 1, "partial")]);
    assert_eq!(service.state("PMI-1", "funding"), "partial");
}

#[test]
fn the_log_is_json_on_request_names_each_event_and_holds_no_secret() {
    let peer = Peer::new(|_, _| status(401));
    let service = Service::new(Db::Sqlite)
        .fetching_from(&peer)
        .with("RECEIVER_LOG_FORMAT", "json")
        .with("RECEIVER_LOG", "trace")
        .started();
    let sent = payment("PMI-1", 1, "funded");
    service.deliver(std::slice::from_ref(&sent));
    service.reconcile("PMI-1");
    eventually(true, || service.log().contains("refused the key"));
    let log = service.log();
    let lines: Vec<Value> = log
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        lines
            .iter()
            .find(|line| line["message"] == "applied")
            .unwrap()["event_id"],
        sent["id"]
    );
    [&*service.webhook_url(), "pushing is off"]
        .iter()
        .for_each(|part| assert_has(&log, part));
    assert!(
        [SECRET, ADMIN_TOKEN, APP_TOKEN, ACCESS_KEY]
            .iter()
            .all(|secret| !log.contains(secret))
    );
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let service = Service::new(Db::Sqlite);
    let (help, completions) = (
        service.run(&["--help"]).exits(0),
        service.run(&["completions", "fish"]).exits(0),
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert_eq!(commands.len(), 19);
    for command in commands {
        assert_has(
            service
                .run(&[command, "--help"])
                .exits(0)
                .split_once("Example")
                .unwrap()
                .1,
            &format!("relay-receiver {command}"),
        );
        assert_has(&completions, command);
    }
    assert_has(&service.run(&["status"]).exits(2), "no ledger there yet");
    assert!(!service.path("relay.db").exists());
}

#[test]
fn the_manual_and_the_example_file_have_every_setting() {
    let help = Service::new(Db::Sqlite).run(&["serve", "--help"]).exits(0);
    let words = help.split(|c: char| !c.is_ascii_uppercase() && c != '_');
    let variables: Vec<_> = words
        .filter(|word| word.starts_with("RELAY_") || word.starts_with("RECEIVER_"))
        .collect();
    assert!(variables.len() > 20);
    for file in ["docs/settings.md", ".env.example"] {
        let text = std::fs::read_to_string(file).unwrap();
        variables
            .iter()
            .for_each(|variable| assert_has(&text, variable));
    }
}

#[test]
fn no_assumed_spelling_is_in_the_source() {
    let spellings = [
        "accesskey",
        "payment-intents",
        "payment_intent.settle",
        "settlementStatus",
        "settledAmount",
        "transaction.hash",
        "requiredConfirmations",
        "merchantAmount",
        "deposit.id",
        "\"confirmed\"",
    ];
    let profile = std::fs::read_to_string("src/relay/profile.toml").unwrap();
    spellings
        .iter()
        .for_each(|spelling| assert_has(&profile, spelling));
    for entry in walkdir::WalkDir::new("src")
        .into_iter()
        .flatten()
        .filter(|entry| {
            entry
                .path()
                .extension()
                .is_some_and(|ending| ending == "rs")
                && !entry.path().to_string_lossy().contains("/tests")
        })
    {
        let source = std::fs::read_to_string(entry.path()).unwrap();
        assert_eq!(
            spellings
                .iter()
                .find(|spelling| source.contains(**spelling)),
            None,
            "{}",
            entry.path().display()
        );
    }
}
