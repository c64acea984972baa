//! Where the bytes go: for each event, and for each payment once retention has pruned it.

use std::time::Duration;

use crate::contestant::Contestant;
use crate::load::millis;
use crate::probes::{databases, on_each_database};
use crate::rig::*;
use crate::traffic::{self, Dialect};

const EVENTS: usize = 100_000;

pub fn costs() {
    on_each_database(|mut running, db| {
        running.live(EVENTS / 5);
        let (before, timed) = (running.cpu_time(), EVENTS - running.sent);
        let lap = running.live(timed);
        let cpu = (running.cpu_time() - before).as_micros() / timed as u128;
        let (service, memory) = (&running.service, running.service.peak_memory_mib());
        // The file is reused and never cut below its limit, so its size is its peak.
        let log =
            std::fs::metadata(service.path("relay.db-wal")).map_or(0, |file| file.len() >> 20);
        running.check();
        let tables = match db {
            Db::Sqlite => "SELECT name, sum(pgsize) AS size FROM dbstat GROUP BY name",
            Db::Postgres => {
                "SELECT relname AS name, pg_table_size(oid) AS size FROM pg_class WHERE relnamespace = 'relay'::regnamespace"
            }
        };
        let tables = execute(
            service.url(),
            &format!(
                "SELECT name || ' ' || (size / {EVENTS}) FROM ({tables}) AS sizes WHERE size > 5 * {EVENTS} ORDER BY size DESC"
            ),
        );
        format!(
            "{:.0} a second, p99 {:.1} ms, {cpu} µs of its own CPU for each; peak memory {memory} MiB; -wal {log} MiB\n  {} bytes an event: {}",
            lap.per_second,
            millis(lap.p99),
            bytes(service.url()) / EVENTS,
            tables.join(", ")
        )
    });
}

/// Each round takes whole lives of payments, and lets forty days pass. What the last two add is the cost of a pruned
/// payment, since by then the space of pruned ones is being reused.
pub fn retention() {
    const PAYMENTS: usize = 10_000;
    for db in databases() {
        let mut running = Contestant::Receiver(db).start_with(&[("RECEIVER_KEEP_FOR", "30d")]);
        let sizes = [1, 2, 3, 4].map(|round| {
            let ahead = 40 * (round - 1) * 86_400;
            let lives = traffic::lives(Dialect::Relay, PAYMENTS * STAGES.len());
            let later = |request: &Vec<u8>| {
                traffic::signed_ahead(&Message::read(&request[..]).unwrap().json(), ahead)
            };
            running.lap(&lives.iter().map(later).collect::<Vec<_>>());
            let size = bytes(running.service.url());
            assert!(running.service.restart_days_later(40 * round));
            wait_for(|| running.service.status()["pruned"] == PAYMENTS * round as usize);
            if db == Db::Postgres {
                execute(running.service.url(), "VACUUM"); // As autovacuum would have, in forty days.
            }
            size
        });
        println!(
            "{db:?}: {} bytes for a payment that is kept whole, and {} for one that is pruned",
            sizes[0] / PAYMENTS,
            (sizes[3] - sizes[1]) / (2 * PAYMENTS)
        );
    }
}

/// Without the write-ahead log, and without what an empty PostgreSQL database has.
pub fn bytes(url: &str) -> usize {
    let sql = if url.starts_with("sqlite:") {
        "SELECT CAST(page_count * page_size AS TEXT) FROM pragma_page_count, pragma_page_size"
    } else {
        "SELECT CAST(pg_database_size(current_database()) - pg_database_size('template1') AS TEXT)"
    };
    execute(url, sql)[0].parse().unwrap()
}

/// For what may take many minutes.
pub fn wait_for(mut is_done: impl FnMut() -> bool) {
    let found = (0..36_000).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        is_done()
    });
    assert!(found, "half an hour has passed");
}
