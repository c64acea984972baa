//! The books as they leave: for hledger, for a spreadsheet, and in a copy.

use std::collections::BTreeMap;
use std::process::Command;

use crate::rig::*;

on_both!(a_copy_has_the_books_and_their_close);

/// Four months, with corrections, a late entry, and text that a journal or a spreadsheet could take for its own.
fn awkward(db: Db) -> Service {
    let service = Service::new(db)
        .with("RECEIVER_TIME_ZONE", "Europe/Berlin")
        .started();
    let tokens = [
        "USDC",
        "usdc",
        "USDC.e 2",
        "a\"b;c",
        "€  1\n2026-01-01 x",
        "=1+1",
        "1.000",
    ];
    for (number, token) in tokens.into_iter().enumerate() {
        let labels = json!({ "token": token, "network": "a:b  c", "reference": "café, date:1999-01-01\n    x  5" });
        let mut life = over_two_months(&format!("{number}; ) | two\u{a0} spaces"))
            .map(|event| event.with_data(labels.clone()));
        life.rotate_left(number % 3);
        life.into_iter()
            .take(3 - number % 2)
            .for_each(|event| service.deliver(&[event]));
    }
    service.deliver(&[dated("early", 1, "funded", "08-31T21:59")
        .with_data(json!({ "token": null, "confirmedAmount": "0.000000000000000001" }))]);
    service
        .run(&["books", "close", "--month", "2026-09"])
        .exits(0);
    service.deliver(&[
        dated("late", 1, "funded", "09-10T00:00"),
        dated("late", 2, "partial", "11-10T00:00"),
    ]);
    let dated_deposit = |(name, version)| {
        deposit("D", version, name).with(json!({ "occurredAt": "2026-11-03T00:00:00Z" }))
    };
    service.deliver(&[("deposit_confirmed", 1), ("fee_settled", 2)].map(dated_deposit));
    service
}

fn table(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn hledgers_balances_for_each_month_equal_ours() {
    if !has_program("hledger") {
        return;
    }
    let service = awkward(Db::Sqlite);
    let whole = service.write(
        "whole.journal",
        service
            .run(&["books", "entries", "--format", "hledger"])
            .out,
    );
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8()
            .unwrap()
            .to_lowercase()
            .replace("(none)", "")
    };
    let number = |text: &str| text.parse::<bigdecimal::BigDecimal>().unwrap();
    for month in ["2026-08", "2026-09", "2026-10", "2026-11"] {
        let mut ours = BTreeMap::new();
        for row in service.get(&format!("/v1/books?month={month}"))["items"]
            .as_array()
            .unwrap()
        {
            let [kind, token, network] = ["kind", "token", "network"]
                .map(|name| row[name].as_str().unwrap_or_default().to_lowercase());
            for (figure, account, sign) in [
                ("closing", "assets:relay", 1),
                ("received", "income:received", -1),
                ("reversed", "income:reversed", 1),
                ("settled", "assets:settled", 1),
                ("fees", "expenses:fees", 1),
                ("withheld", "expenses:withheld", 1),
            ] {
                let is_a_customers = kind == "customer_deposit" && account.starts_with("income");
                let account = if is_a_customers {
                    "liabilities:customers"
                } else {
                    account
                };
                *ours
                    .entry((format!("{account}:{kind}:{network}"), token.clone()))
                    .or_insert(number("0")) += number(row[figure].as_str().unwrap()) * sign;
            }
        }
        ours.retain(|_, sum| *sum != number("0"));
        assert!(!ours.is_empty());
        let part = service.write(
            "part.journal",
            service
                .run(&["books", "entries", "--format", "hledger", "--month", month])
                .out,
        );
        for journal in [&whole, &part] {
            let mut judged = BTreeMap::new();
            for query in [
                &["--historical", "^assets:relay"][..],
                &["not:^assets:relay", "not:^equity"],
            ] {
                let ran = Ran::of(
                    Command::new("hledger")
                        .env("LANG", "C")
                        .args([
                            "-f",
                            journal,
                            "balance",
                            "-p",
                            month,
                            "-O",
                            "csv",
                            "--layout=bare",
                            "--no-total",
                        ])
                        .args(query),
                );
                ran.exits(0);
                judged.extend(table(&ran.out).iter().map(|row| {
                    (
                        (decoded(&row["account"]), decoded(&row["commodity"])),
                        number(&row["balance"]),
                    )
                }));
            }
            assert_eq!(judged, ours, "{month} of {journal}");
        }
    }
}

#[test]
fn csv_for_people_has_a_byte_order_mark_and_csv_for_programs_has_none() {
    let service = awkward(Db::Sqlite);
    for command in [
        "books --csv",
        "books entries",
        "report --csv",
        "export facts",
        "export resources",
        "export orders",
    ] {
        let run = |more: &str| {
            service
                .run(&format!("{command}{more}").split(' ').collect::<Vec<_>>())
                .out
        };
        assert!(run("").starts_with('"'), "{command}");
        assert_eq!(run(" --excel"), format!("\u{FEFF}{}", run("")));
    }
    let entries = service.run(&["books", "entries", "--month", "2026-10"]).out;
    assert_eq!(
        service
            .call("GET", "/books/entries.csv?month=2026-10", "")
            .text(),
        format!("\u{FEFF}{entries}")
    );
    let entries = table(&entries);
    let has = |column: &str, cell: &str| entries.iter().any(|row| row[column] == cell);
    assert!(
        has("token", "'=1+1")
            && has("amount", "-40")
            && has("late", "true")
            && !has("day", "2026-09-30"),
        "{entries:?}"
    );
    for path in ["/books.csv?month=2026-10", "/report.csv"] {
        assert!(
            service
                .call("GET", path, "")
                .text()
                .starts_with("\u{FEFF}\"kind\"")
        );
    }
    assert!(
        table(&service.run(&["export", "facts"]).out)
            .iter()
            .any(|row| row["attention"].contains("reversed"))
    );
}

fn a_copy_has_the_books_and_their_close(db: Db) {
    let service = awkward(Db::Sqlite);
    let busy = |version: i64| {
        dated("busy", version, "partial", "10-05T00:00")
            .with_data(json!({ "confirmedAmount": version.to_string() }))
    };
    service.deliver(&(2..50).map(busy).collect::<Vec<_>>());
    let copy = Service::new(db);
    service.run(&["copy", "--to", copy.url()]).exits(0);
    let copy = copy.started();
    for path in ["/v1/books", "/v1/books/entries?limit=1000"] {
        assert_eq!(copy.get(path), service.get(path));
    }
    copy.deliver(&[busy(1)]);
    copy.run(&["rebuild", "--check"]).exits(0);
    assert_has(
        &copy.run(&["books", "close", "--to", "2026-09-30"]).exits(2),
        "only moves forward",
    );
}
