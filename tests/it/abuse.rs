//! Many connections that send too much, too slowly or for ever.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::rig::*;

const CONNECTIONS: usize = 2000;
const LARGEST: usize = 1 << 20;

on_both!(two_thousand_abusive_connections_stay_within_memory_and_are_cut_off);

fn has_enough_files() -> bool {
    has(
        "Linux with `ulimit -Hn` of 8192",
        cfg!(target_os = "linux")
            && rlimit::increase_nofile_limit(8192).is_ok_and(|limit| limit >= 8192),
    )
}

#[test]
fn idle_connections_leave_files_for_the_database_and_pushes() {
    if !has_enough_files() {
        return;
    }
    for (limit, is_raised) in [("-Sn", true), ("-n", false)] {
        let app = Peer::new(|_, _| ok(""));
        let mut service = Service::new(Db::Sqlite).pushing_to(&app);
        service.program = [
            "sh",
            "-c",
            &format!(r#"ulimit {limit} 512; exec "$0" "$@""#),
            BINARY,
        ]
        .map(str::to_owned)
        .into();
        service.restart();
        let mut sender = connect(service.port).unwrap();
        let _idle: Vec<_> = (0..700).map(|_| connect(service.port).unwrap()).collect();
        let open_files = || {
            std::fs::read_dir(format!("/proc/{}/fd", service.pid()))
                .unwrap()
                .count()
        };
        eventually(true, || open_files() > if is_raised { 700 } else { 300 });
        let body = payment("PMI-1", 1, "funded").to_string();
        let headers = [
            ("relay-signature", &*signature(body.as_bytes(), SECRET, 0)),
            ("content-length", &body.len().to_string()),
        ];
        sender
            .write_all((head("POST", "/relay/webhooks", &headers) + &body).as_bytes())
            .unwrap();
        assert_eq!(Message::read(&sender).unwrap().status(), 204);
        assert!(is_raised || open_files() < 450, "{}", open_files());
        eventually(1, || app.count());
        assert!(
            !service.log().contains("ERROR") && service.log().contains("ulimit -Hn") != is_raised,
            "{}",
            service.log()
        );
    }
}

fn two_thousand_abusive_connections_stay_within_memory_and_are_cut_off(db: Db) {
    if !has_enough_files() {
        return;
    }
    let service = Service::new(db).started();
    let (length, forged) = (LARGEST.to_string(), format!("t=1,v1={}", "0".repeat(64)));
    let sized = |signature| {
        head(
            "POST",
            "/relay/webhooks",
            &[("relay-signature", signature), ("content-length", &length)],
        )
    };
    let endless = |path| {
        head(
            "POST",
            path,
            &[
                ("relay-signature", &forged),
                ("transfer-encoding", "chunked"),
            ],
        ) + "7fffffffff\r\n"
    };
    let unending_head = "POST /relay/webhooks HTTP/1.1\r\nx: ".to_owned();
    // Each with how much it sends after that, and how much of it at a time.
    let manners = [
        (sized(&forged), LARGEST - 1, 1 << 18),
        (sized(&forged), LARGEST, 1),
        (sized(""), LARGEST, 1 << 18),
        (endless("/relay/webhooks"), usize::MAX, 1 << 18),
        (endless("/elsewhere"), usize::MAX, 1),
        (unending_head, 100_000, 1 << 16),
    ];
    let mut open: Vec<_> = (manners.iter().cycle().take(CONNECTIONS))
        .map(|(start, total, step)| {
            let mut stream = connect(service.port).unwrap();
            stream.write_all(start.as_bytes()).unwrap();
            stream.set_nonblocking(true).unwrap();
            (stream, *total, *step)
        })
        .collect();
    let (filler, deadline, mut delivered) = (
        vec![b'x'; 1 << 18],
        Instant::now() + Duration::from_secs(45),
        0,
    );
    while !open.is_empty() {
        assert!(
            Instant::now() < deadline,
            "{} connections were never cut off",
            open.len()
        );
        open.retain_mut(|(stream, left, step)| {
            *left -= stream.write(&filler[..*step.min(left)]).unwrap_or(0);
            stream.read(&mut [0; 1024]).map_or_else(
                |error| error.kind() == ErrorKind::WouldBlock,
                |count| count > 0,
            )
        });
        let began = Instant::now();
        assert_eq!(
            service.post(&payment(&format!("PMI-{delivered}"), 1, "funded").bytes()),
            204
        );
        assert!(began.elapsed() < Duration::from_secs(10));
        delivered += 1;
    }
    let peak = service.peak_memory_mib();
    println!("peak memory: {peak} MiB");
    assert!(peak < 256, "{peak} MiB");
    assert_eq!(
        service.post(
            &payment("large", 1, "funded")
                .with_data(json!({ "note": "x".repeat(900_000) }))
                .bytes()
        ),
        204
    );
}
