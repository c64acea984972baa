//! Roles, the audit, sessions, the account and the console's path.

use std::collections::BTreeSet;

use crate::changing_routes::eventful;
use crate::rig::*;

on_both!(
    commands_leave_a_line_and_the_app_none,
    a_ledger_keeps_its_first_account
);

fn commands_leave_a_line_and_the_app_none(db: Db) {
    let service = Service::new(db).with("USER", "ops").started();
    let terms = json!({ "amount": "1", "token": "USDC" }).to_string();
    assert_eq!(
        service
            .call_as(APP_TOKEN, "PUT", "/v1/orders/a", &terms)
            .status(),
        201
    );
    let ids = service.write(
        "ids.txt",
        (0..600)
            .map(|number| format!("PMI-{number}\n"))
            .collect::<String>(),
    );
    for command in [
        &format!("reconcile payment --from {ids}"),
        "rebuild --check",
        "rebuild",
        "books close --to 2026-01-01",
        "erase payment PMI-1 --note t-1",
        "status",
    ] {
        service
            .run(&command.split(' ').collect::<Vec<_>>())
            .exits(0);
    }
    let lines = service.all("/v1/audit?who=command:ops");
    assert_eq!(
        pluck(&lines, "action"),
        json!(["reconcile", "rebuild", "close", "erase"])
    );
    assert_eq!(
        (
            &lines[3]["subject"],
            &lines[3]["note"],
            service.all("/v1/audit").len()
        ),
        (&json!("payment PMI-1"), &json!("t-1"), 4)
    );
    let copy = format!("sqlite://{}", service.path("copy.db").display());
    service.run(&["copy", "--to", &copy]).exits(0);
    assert_eq!(Service::on(&copy).started().all("/v1/audit"), lines);
}

#[test]
fn a_viewer_reads_every_page_and_is_offered_no_action_under_a_path_too() {
    let app = Peer::new(|_, _| status(500));
    let mut service = eventful(Db::Sqlite, &app)
        .with("RECEIVER_ADMIN_PATH", "relay/")
        .with("RECEIVER_ACCOUNT", "production");
    service.restart();
    assert_eq!(
        service.get("/relay/v1/status")["account"],
        service.status()["account"]
    );
    for (token, who) in [(VIEWER_TOKEN, "support"), (OPERATOR_TOKEN, "finance")] {
        let (mut seen, mut left, mut forms) =
            (BTreeSet::new(), vec!["/relay".to_owned()], BTreeSet::new());
        while let Some(path) = left.pop() {
            let reply = service.call_as(token, "GET", &path, "");
            let html = reply.text();
            assert_eq!(reply.status(), 200, "{path}");
            if reply.headers["content-type"].starts_with("text/html") {
                assert!(
                    html.contains(who)
                        && html.contains("production")
                        && !words_of(&html).contains('`'),
                    "{path}"
                );
                let [links, actions, images] =
                    ["href", "action", "src"].map(|attribute| values_of(&html, attribute));
                for link in [
                    &links[..],
                    &actions,
                    &images,
                    &values_of(&html, "formaction"),
                ]
                .concat()
                {
                    assert!(
                        link.starts_with("/relay/") || link == "#main",
                        "{link} in {path}"
                    );
                }
                forms.extend(values_of(&html, "method=\"post\" action"));
                left.extend(links.into_iter().filter(|link| {
                    link != "#main" && !link.contains("books?month") && seen.insert(link.clone())
                }));
            }
        }
        assert!(
            seen.len() > 30 && (forms.len() == 1) == (who == "support"),
            "{forms:?}"
        );
    }
    let signed_in = request(
        service.admin_port,
        "POST",
        "/relay/sign-in",
        &[FORM],
        format!("token={VIEWER_TOKEN}&next=/books").as_bytes(),
    )
    .unwrap();
    assert_eq!(signed_in.headers["location"], "/relay/books");
    assert_has(&signed_in.headers["set-cookie"], "Path=/relay;");
}

#[test]
fn a_session_ends_with_its_token_and_at_sign_out_and_is_one_ledgers_alone() {
    let (mut service, other) = (
        Service::new(Db::Sqlite).with_people().started(),
        Service::new(Db::Sqlite).with_people().started(),
    );
    let [viewer, second_viewer, operator] =
        [VIEWER_TOKEN, VIEWER_TOKEN, OPERATOR_TOKEN].map(|token| service.sign_in(token));
    assert_ne!(
        viewer.split('=').next(),
        other.sign_in(VIEWER_TOKEN).split('=').next()
    );
    assert_eq!(
        service.visit(&viewer, "POST", "/sign-out", "").status(),
        303
    );
    let statuses = |service: &Service| {
        [&viewer, &second_viewer, &operator]
            .map(|cookie| service.visit(cookie, "GET", "/", "").status())
    };
    assert_eq!(statuses(&service), [401, 200, 200]);
    service.set(
        "RECEIVER_OPERATORS",
        format!("support:viewer:{VIEWER_TOKEN}"),
    );
    service.restart();
    assert_eq!(statuses(&service), [401, 200, 401]);
}

#[test]
fn a_bad_list_of_people_is_refused_by_position_and_shows_no_token() {
    for (name, value, part) in [
        (
            "RECEIVER_OPERATORS",
            "a:viewer:hush1, hush2",
            "entry 2 is not name:role:token",
        ),
        (
            "RECEIVER_OPERATORS",
            "a:hush1:viewer",
            "entry 1 needs the role",
        ),
        (
            "RECEIVER_OPERATORS",
            "Admin:viewer:hush1",
            "other than admin",
        ),
        (
            "RECEIVER_OPERATORS",
            "a:viewer:hush1 b:operator:hush2",
            "separated by commas",
        ),
        (
            "RECEIVER_OPERATORS",
            "a:viewer:hush1,b:operator:hush1",
            "entry 2 has a token that is in use",
        ),
        ("RECEIVER_ALERT_URL", "hooks.example/hush", "not an http"),
        ("RECEIVER_KEEP_FOR", "29d", "30d at least"),
        ("RECEIVER_ADMIN_PATH", "/{x}", "not a path"),
    ] {
        let said = Service::new(Db::Sqlite)
            .with(name, value)
            .run(&["serve"])
            .exits(2);
        assert!(
            said.contains(name) && said.contains(part) && !said.contains("hush"),
            "{said}"
        );
    }
}

fn a_ledger_keeps_its_first_account(db: Db) {
    let mut service = Service::new(db)
        .with("RECEIVER_ACCOUNT", "production")
        .started();
    service.place("a", json!({}));
    service.deliver(&[payment("PMI-1", 1, "funded")]);
    assert_eq!(
        pluck(&service.all("/v1/changes?only=*"), "account"),
        json!(["production", "production"])
    );
    service.kill();
    service.set("RECEIVER_ACCOUNT", "sandbox");
    for command in ["serve", "status", "rebuild", "doctor"] {
        assert_has(
            &service.run(&[command]).exits(2),
            "the ledger of \"production\"",
        );
    }
    assert_eq!(
        service.without("RECEIVER_ACCOUNT").started().status()["account"],
        "production"
    );
}

#[test]
fn instances_with_no_secret_in_common_are_a_problem_and_a_rotation_is_none() {
    if !has_postgres() {
        return;
    }
    let mut first = Service::new(Db::Postgres).started();
    let mut second = first
        .sibling()
        .with("RELAY_WEBHOOK_SECRET", format!("whsec_new,{SECRET}"))
        .started();
    let seen_by_all = "SELECT count(*)::text FROM instances WHERE seen_at > (SELECT max(started_at) FROM instances)";
    eventually(["2"], || execute(first.url(), seen_by_all));
    assert_eq!(first.problems(), json!([]));
    first.set("RELAY_WEBHOOK_SECRET", "whsec_new");
    first.restart();
    eventually(["2"], || execute(first.url(), seen_by_all));
    assert_eq!(
        first.problems(),
        json!([]),
        "one that was replaced does not count"
    );
    second.set("RELAY_WEBHOOK_SECRET", "whsec_sandbox");
    second.restart();
    eventually(json!(["secrets_differ"]), || first.problems());
}
