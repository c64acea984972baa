//! What is private without any option.

use std::os::unix::fs::PermissionsExt;

use crate::rig::*;

#[test]
fn only_the_owner_reads_sqlites_files() {
    let service = Service::new(Db::Sqlite).started();
    service.deliver(&[payment("PMI-1", 1, "funded")]);
    service
        .run(&["copy", "--to", "sqlite://backup.db"])
        .exits(0);
    for name in [
        "relay.db",
        "relay.db-wal",
        "relay.db-shm",
        "relay.db.lock",
        "backup.db",
    ] {
        let mode = service.path(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{name}");
    }
    std::fs::set_permissions(service.path("relay.db"), PermissionsExt::from_mode(0o644)).unwrap();
    assert_has(&service.run(&["doctor"]).out, "chmod 600");
}

#[test]
fn metrics_under_the_proxied_path_need_a_token() {
    let service = Service::new(Db::Sqlite)
        .with("RECEIVER_ADMIN_PATH", "/relay")
        .started();
    let anonymous = |path| {
        request(service.admin_port, "GET", path, &[], b"")
            .unwrap()
            .status()
    };
    assert_eq!(["/relay/metrics", "/metrics"].map(anonymous), [401, 200]);
    assert_eq!(
        service
            .call_as(APP_TOKEN, "GET", "/relay/metrics", "")
            .status(),
        200
    );
}

#[test]
fn a_short_token_is_refused_where_others_can_reach_it() {
    for (variable, value) in [
        ("RECEIVER_APP_TOKEN", "hunter2"),
        ("RECEIVER_ADMIN_TOKEN", "hunter2"),
        ("RECEIVER_OPERATORS", "support:viewer:hunter2"),
    ] {
        let service = || Service::new(Db::Sqlite).with(variable, value);
        service().run(&["doctor"]).exits(0);
        for (name, open) in [
            ("RECEIVER_ADMIN_PATH", "/relay"),
            ("RECEIVER_ADMIN_URL", "https://ops.example"),
            ("RECEIVER_ADMIN_LISTEN", "0.0.0.0:1"),
        ] {
            let printed = service().with(name, open).run(&["doctor"]).exits(2);
            assert!(
                printed.contains(variable) && !printed.contains("hunter2"),
                "{printed}"
            );
        }
    }
}
