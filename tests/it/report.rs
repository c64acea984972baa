//! The report, the CSV exports and the SQL views.

use crate::rig::*;

on_both!(
    sums_are_exact_and_never_mixed,
    the_views_show_exact_amounts,
    the_views_compare_and_sort_amounts_exactly,
    letter_case_splits_no_sum
);

fn the_views_compare_and_sort_amounts_exactly(db: Db) {
    let service = Service::new(db).started();
    let amounts = [
        "100.00",
        "9.00",
        "25.500000000000000001",
        "25",
        "25.50",
        "25.05",
    ];
    service.deliver(&amounts.map(|amount| {
        payment(amount, 1, "funded").with_data(json!({ "confirmedAmount": amount }))
    }));
    let ids = |condition| {
        execute(
            service.url(),
            &format!(
                "SELECT id FROM payments WHERE {condition} ORDER BY funding_whole, funding_fraction"
            ),
        )
    };
    assert_eq!(
        ids("funding_whole >= 25"),
        ["25", "25.05", "25.50", "25.500000000000000001", "100.00"]
    );
    assert_eq!(
        ids("(funding_whole, funding_fraction) > (25, '5')"),
        ["25.500000000000000001", "100.00"]
    );
}

fn letter_case_splits_no_sum(db: Db) {
    let service = Service::new(db).started();
    let spelt = |id, token, network, stage| {
        payment(id, 1, stage)
            .with_data(json!({ "token": token, "network": network, "confirmedAmount": "40" }))
    };
    service.deliver(&[
        spelt("A", "usdc", "Base", "funded"),
        spelt("B", "USDC", "base", "funded"),
        spelt("C", "Usdc", "base", "expired").with_data(json!({ "outstandingAmount": "0" })),
    ]);
    for query in ["", "?from=2000-01-01T00:00:01Z"] {
        let rows = service.get(&format!("/v1/report{query}"))["items"]
            .as_array()
            .unwrap()
            .clone();
        let columns = ["token", "network", "funded", "received"].map(|column| pluck(&rows, column));
        assert_eq!(json!(columns), json!([["USDC"], ["Base"], ["80"], ["40"]]));
    }
    assert_has(
        &service
            .run(&["report", "--from", "2026-09-20", "--to", "2026-09-20"])
            .exits(2),
        "to is not included",
    );
}

fn ledger(db: Db) -> Service {
    let service = Service::new(db)
        .with("RECEIVER_SETTLE_WITHIN", "3650d")
        .started();
    let usdt = |event: Value, at: &str| {
        event.with(json!({ "occurredAt": format!("2026-09-{at}Z"), "data": { "token": "USDT", "network": "tron" } }))
    };
    let tiny = json!({ "confirmedAmount": "0.100000000000000001" });
    service.deliver(&[
        usdt(payment("moved", 2, "settled"), "02T12:00:00"),
        usdt(payment("part", 1, "partial"), "01T23:59:59.999"),
    ]);
    service.deliver(&[
        usdt(payment("moved", 1, "funded"), "01T00:00:00"),
        usdt(
            payment("tiny1", 1, "funded").with_data(tiny.clone()),
            "02T00:00:00",
        ),
        usdt(payment("tiny2", 1, "funded").with_data(tiny), "02T06:00:00")
            .with_data(json!({ "reference": "=1+1" })),
        usdt(payment("base", 1, "settled"), "05T00:00:00")
            .with_data(json!({ "network": "base", "settledAmount": null })),
        deposit("D", 1, "deposit_confirmed"),
        deposit("D", 2, "fee_settled"),
    ]);
    service
}

fn sums_are_exact_and_never_mixed(db: Db) {
    let service = ledger(db);
    let rows = |query: &str| {
        let cells = [
            "kind",
            "network",
            "funded",
            "partial",
            "settled",
            "fees",
            "awaitingSettlement",
            "unknownAmounts",
        ];
        let report = service.get(&format!("/v1/report?{query}"));
        report["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| {
                cells
                    .map(|cell| row[cell].to_string().replace('"', ""))
                    .join(" ")
            })
            .collect::<Vec<_>>()
    };
    let all = [
        "payment base 100 0 0 0 0 1",
        "payment tron 100.200000000000000002 40 99 0 0.200000000000000002 0",
        "customer_deposit base 100 0 0 1 100 0",
    ];
    assert_eq!(rows(""), all);
    assert_eq!(rows("from=2000-01-01T00:00:01Z"), all);
    assert_eq!(
        rows("from=2026-09-01&to=2026-09-02"),
        ["payment tron 100 40 0 0 0 0"]
    );
    assert_eq!(
        rows("from=2026-09-02T06:00:00Z&to=2026-09-02T12:00:00Z"),
        ["payment tron 0.100000000000000001 0 0 0 0.100000000000000001 0"]
    );
    assert_eq!(
        service.run(&["report", "--json"]).json(),
        service.get("/v1/report")
    );
}

#[test]
fn text_from_an_event_stays_text_in_a_spreadsheet() {
    let service = ledger(Db::Sqlite);
    let facts = service
        .run(&[
            "export",
            "facts",
            "--kind",
            "payment",
            "--from",
            "2026-09-02T01:00:00Z",
            "--to",
            "2026-09-03",
        ])
        .exits(0);
    let mut rows: Vec<Vec<String>> = csv::Reader::from_reader(facts.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect();
    rows.sort();
    let picked: Vec<_> = rows
        .iter()
        .map(|row| [1, 5, 8, 10].map(|column| &*row[column]))
        .collect();
    assert_eq!(
        picked,
        [
            ["moved", "", "settlement", "99.00"],
            ["tiny2", "'=1+1", "funding", "0.100000000000000001"]
        ]
    );
    let resources = service.run(&["export", "resources"]).exits(0);
    assert_eq!(resources.lines().count(), 7);
    assert_has(&resources, "\"'=1+1\"");
}

fn the_views_show_exact_amounts(db: Db) {
    let service = ledger(db);
    let unsettled = "SELECT id || ' ' || funding_amount FROM payments WHERE funding_state = 'funded' AND settlement_state IS NULL ORDER BY id";
    assert_eq!(
        execute(service.url(), unsettled),
        ["tiny1 0.100000000000000001", "tiny2 0.100000000000000001"]
    );
    assert_eq!(
        execute(
            service.url(),
            "SELECT fee_state || fee_amount FROM customer_deposits UNION ALL SELECT id FROM wallet_transactions"
        ),
        ["settled1.00"]
    );
    let (sql, expected) = match db {
        Db::Sqlite => (
            "SELECT typeof(funding_amount) || ' ' || funding_since",
            "text 2026-09-01T23:59:59.999Z",
        ),
        Db::Postgres => (
            "SELECT pg_typeof(funding_amount) || ' ' || (funding_since AT TIME ZONE 'UTC')",
            "numeric 2026-09-01 23:59:59.999",
        ),
    };
    assert_eq!(
        execute(
            service.url(),
            &format!("{sql} FROM payments WHERE id = 'part'")
        ),
        [expected]
    );
}
