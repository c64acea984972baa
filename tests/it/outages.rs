//! The database fails under load, and comes back.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::rig::*;

/// Deliveries get 503 in time while `fail` lasts, and every worker is back after `mend`.
fn weather<T>(service: Service, fail: impl FnOnce(&Service) -> T, mend: impl FnOnce(&Service, T)) {
    let (api, app) = (
        Peer::new(|call, _| ok(payment_data(call.last_segment(), "settled"))),
        Peer::new(|_, _| ok("")),
    );
    let mut service = service
        .fetching_from(&api)
        .pushing_to(&app)
        .with("RECEIVER_FETCH_DELAY", "1h")
        .started();
    let events = stream("PMI", 40, 1);
    storm(&[service.port], &events, 40, || {
        let fault = fail(&service);
        let began = Instant::now();
        let refusal = post_to(service.port, &events[events.len() - 1].bytes()).unwrap();
        let took = began.elapsed();
        let probes = ["/readyz", "/healthz"].map(|path| {
            request(service.port, "GET", path, &[], b"")
                .unwrap()
                .status()
        });
        mend(&service, fault);
        assert_eq!(
            (
                refusal.status(),
                refusal.headers.contains_key("retry-after"),
                probes
            ),
            (503, true, [503, 200])
        );
        assert!(took < Duration::from_secs(5), "{took:?}");
    });
    service.await_ready();
    // A connection that the fault broke may cost one more request.
    eventually(true, || {
        service.call("GET", "/v1/status", "").status() == 200
    });
    service.assert_lives_complete(40);
    eventually(202, || {
        service
            .call("POST", "/v1/payments/afterwards/reconcile", "")
            .status()
    });
    eventually(true, || {
        app.calls()
            .iter()
            .any(|call| call.json()["resource"]["id"] == "afterwards")
    });
    eventually(0, || service.status()["forwards"]["pending"].clone());
}

#[test]
fn another_process_holds_sqlites_write_lock() {
    let lock = |service: &Service| {
        let mut other = Sql::connect(service.url());
        eventually(true, || other.try_execute("BEGIN IMMEDIATE"));
        other
    };
    weather(Service::new(Db::Sqlite), lock, |_, mut other| {
        drop(other.texts("ROLLBACK"))
    });
}

#[test]
fn sqlites_disk_takes_no_more() {
    if !has_program("prlimit") {
        return;
    }
    // Past a limit on file size, a write fails as on a full disk, once its signal is ignored.
    let mut service = Service::new(Db::Sqlite);
    service.program = ["sh", "-c", r#"trap '' XFSZ; exec "$0" "$@""#, BINARY]
        .map(str::to_owned)
        .into();
    let limit = |service: &Service, size: &str| {
        drop(
            Ran::of(service.command("prlimit").args([
                format!("--pid={}", service.pid()),
                format!("--fsize={size}:"),
            ]))
            .exits(0),
        )
    };
    weather(
        service,
        |service| limit(service, "1"),
        |service, ()| limit(service, "unlimited"),
    );
}

#[test]
fn postgres_reports_a_full_disk() {
    if has_postgres() {
        weather(
            Service::new(Db::Postgres),
            |service| refuse_inserts(service.url(), "events", "true"),
            |service, ()| allow_inserts(service.url(), "events"),
        );
    }
}

#[test]
fn postgres_crashes_or_restarts() {
    if has_postgres() {
        let cluster = Cluster::start_new();
        for mode in ["immediate", "fast"] {
            weather(
                Service::on(&cluster.new_database()),
                |_| cluster.stop(mode),
                |_, ()| cluster.start(),
            );
        }
    }
}

/// The connections that were open never speak again, and never close.
#[test]
fn postgres_hangs_without_closing_its_connections() {
    if !has_postgres() {
        return;
    }
    // Odd while the server hangs. A connection works only in the era in which it was opened.
    let era = Arc::new(AtomicUsize::new(0));
    let shared = era.clone();
    let url = behind_a_proxy(move || {
        let (era, born) = (shared.clone(), shared.load(SeqCst));
        move |_: &[u8]| born.is_multiple_of(2) && era.load(SeqCst) == born
    });
    weather(
        Service::on(&url),
        |_| era.store(1, SeqCst),
        |_, ()| era.store(2, SeqCst),
    );
}

#[test]
fn postgres_hangs_as_a_connection_is_given_back_and_as_the_next_is_opened() {
    const PING: &[u8] = b"S\0\0\0\x04";
    if !has_postgres() {
        return;
    }
    // At 1 a connection has carried the marked event, at 2 it hangs, and at 3 so does the one that replaces it.
    let step = Arc::new(AtomicUsize::new(0));
    let shared = step.clone();
    let url = behind_a_proxy(move || {
        let step = shared.clone();
        let take = move |from| {
            step.compare_exchange(from, from + 1, SeqCst, SeqCst)
                .is_ok()
        };
        let (is_marked, hangs) = (AtomicBool::new(false), AtomicBool::new(take(2)));
        move |bytes: &[u8]| {
            let has_mark = String::from_utf8_lossy(bytes).contains("PMI-marked");
            is_marked.fetch_or(has_mark && take(0), SeqCst);
            hangs.fetch_or(bytes == PING && is_marked.load(SeqCst) && take(1), SeqCst);
            !hangs.load(SeqCst)
        }
    });
    let service = Service::on(&url)
        .with("RECEIVER_DATABASE_CONNECTIONS", "4")
        .started();
    for id in ["PMI-marked", "PMI-next"] {
        let event = payment(id, 1, "funded").bytes();
        eventually(204, || post_to(service.port, &event).unwrap().status());
    }
    assert_eq!(step.load(SeqCst), 3);
    eventually("funded", || service.state("PMI-next", "funding"));
}

/// A new database's URL. `connect` gives each connection a function that says whether these bytes get through.
fn behind_a_proxy<F>(connect: impl Fn() -> F + Send + 'static) -> String
where
    F: Fn(&[u8]) -> bool + Send + Sync + 'static,
{
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = SHARED_CLUSTER.new_database().replace(
        &format!(":{}/", SHARED_CLUSTER.port),
        &format!(":{}/", listener.local_addr().unwrap().port()),
    );
    std::thread::spawn(move || {
        for client in listener.incoming().flatten().take(1000) {
            let server = TcpStream::connect(("127.0.0.1", SHARED_CLUSTER.port)).unwrap();
            let passes = Arc::new(connect());
            for (from, to) in [
                (client.try_clone().unwrap(), server.try_clone().unwrap()),
                (server, client),
            ] {
                let passes = passes.clone();
                std::thread::spawn(move || relay_bytes(from, to, &*passes));
            }
        }
    });
    url
}

fn relay_bytes(
    mut from: TcpStream,
    mut to: TcpStream,
    passes: impl Fn(&[u8]) -> bool,
) -> io::Result<()> {
    use std::io::{Read, Write};
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if passes(&buffer[..count]) {
            to.write_all(&buffer[..count])?;
        }
    }
    if !passes(&[]) {
        std::thread::sleep(Duration::from_secs(120));
    }
    to.shutdown(std::net::Shutdown::Both)
}
