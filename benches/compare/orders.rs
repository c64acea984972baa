//! What orders cost: beside the load, under a reference that is reused, and once there are very many.

use std::time::{Duration, Instant};

use crate::contestant::Running;
use crate::load::{median, millis, percentile};
use crate::probes::{on_each_database, time_reads};
use crate::rig::*;
use crate::traffic::{self, Dialect, signed, uuid};

const LAP: usize = 20_000;
const STORED: usize = 1_000_000;

/// Each rate is the median of three laps.
pub fn rates() {
    on_each_database(|mut running, _| {
        running.live(LAP);
        let without = median([(); 3].map(|()| running.live(LAP).per_second));
        let with = median([(); 3].map(|()| {
            let requests = traffic::lives(Dialect::Relay, LAP);
            for event in requests
                .iter()
                .map(|request| Message::read(&request[..]).unwrap().json())
                .filter(|event| event["resourceVersion"] == 1)
            {
                running
                    .service
                    .place(event["data"]["reference"].as_str().unwrap(), json!({}));
            }
            running.lap(&requests).per_second
        }));
        assert_eq!(running.service.paid().len(), 3 * LAP / STAGES.len());
        running.service.place("reused", json!({}));
        let reused: Vec<_> = (0..LAP)
            .map(|_| signed(&paying(&uuid(), "reused", 1, "1")))
            .collect();
        let reused = running.lap(&reused).per_second;
        format!(
            "events a second with no orders: {without:.0}; with one for every payment: {with:.0}; of payments that all name one order: {reused:.0}"
        )
    });
}

pub fn scale() {
    on_each_database(|mut running, _| {
        running.live(LAP);
        store_orders(&mut running);
        let service = &running.service;
        let time = |act: &dyn Fn(&str)| {
            let times: Vec<Duration> = (0..200)
                .map(|number| {
                    let began = Instant::now();
                    act(&format!("new-{number}"));
                    began.elapsed()
                })
                .collect();
            let [middle, worst] = [50, 100].map(|at| millis(percentile(at, times.iter().copied())));
            format!("{middle:.1} ms, at worst {worst:.1}")
        };
        let put = time(&|reference| {
            service.place(reference, json!({ "expiresAt": crate::rig::time(3600) }))
        });
        let apply = time(&|reference| {
            let head = service.get("/v1/changes?after=now")["next"].clone();
            assert_eq!(
                service.post(&paying(&uuid(), reference, 1, "100").bytes()),
                204
            );
            let page = service.get(&format!(
                "/v1/changes?only=order.paid&wait=10s&after={}",
                head.as_str().unwrap()
            ));
            assert_eq!(page["items"][0]["order"]["reference"], reference);
        });
        let pages = [
            "/v1/orders?state=paid",
            "/v1/orders?state=open&after=500000",
            "/v1/orders?state=review",
            "/v1/orders?attention=any&state=paid",
            "/v1/orders?attention=overpaid",
            "/v1/payments?order=none",
            "/v1/status",
            "/orders?state=underpaid",
            "/attention",
        ];
        format!(
            "a PUT: {put}; from a delivery to order.paid: {apply}\n{}",
            pages.map(|path| time_reads(service, path, path)).concat()
        )
    });
}

/// By SQL, since as many PUTs would take a quarter of an hour. One in ten is open, and one in a thousand overpaid.
fn store_orders(Running { service, .. }: &mut Running) {
    service.stop();
    let sql = format!(
        "INSERT INTO placed_orders (seq, reference, placed_at, amount, token, listed, tolerance, has_expired, dismissed, has_too_many,
            has_signalled, revision, state, received, payments, attention)
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {STORED})
        SELECT resources + n, 'order-' || (CAST(n AS BIGINT) * 7919 % {STORED}), 0, '100', 'USDC', '[]', '0', 0, '{{}}', 0, 0, 1,
            CASE n % 10 WHEN 0 THEN 'open' ELSE 'paid' END, '100', '[]', CASE n % 1000 WHEN 1 THEN 'overpaid' END FROM numbers, ledger;
        INSERT INTO attention SELECT attention, 'order', seq, -seq, 0 FROM placed_orders WHERE attention IS NOT NULL;
        UPDATE ledger SET  resources = resources + {STORED}, orders = {STORED}"
    );
    execute(service.url(), &sql);
    service.restart();
}
