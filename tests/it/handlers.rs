//! Business logic in the process, and the two examples.

use std::path::Path;
use std::sync::{Arc, Mutex};

use relay_receiver::{Change, FactName, Receiver, Settings};

use crate::rig::*;

on_both!(a_handler_that_fails_or_panics_is_retried_and_stops_nothing_else);

fn a_handler_that_fails_or_panics_is_retried_and_stops_nothing_else(db: Db) {
    let service = Service::new(db);
    let command = service.command(BINARY);
    let variables = command
        .get_envs()
        .map(|(name, value)| (name.to_str().unwrap(), value.unwrap().to_str().unwrap()));
    let settings = Settings::from_variables(variables).unwrap();
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let flaky = move |change: Change| {
        let log = log.clone();
        async move {
            let amount = change
                .resource
                .fact(FactName::Funding)
                .and_then(|funding| funding.amount.clone())
                .unwrap();
            log.lock()
                .unwrap()
                .push((change.is_funding_signal(), amount.to_string()));
            let calls = log.lock().unwrap().len();
            assert!(calls != 1, "the first call panics");
            if calls == 2 {
                Err("the second fails".into())
            } else {
                Ok(())
            }
        }
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let taken = runtime.block_on(
        Receiver::builder(settings.clone())
            .handler("push", async |_| Ok(()))
            .start(),
    );
    assert_has(&taken.unwrap_err().to_string(), "is taken");
    let builder = Receiver::builder(settings)
        .handler("flaky", flaky)
        .handler("broken", async |_| panic!("always"));
    let receiver = runtime.block_on(builder.start()).unwrap();
    service.deliver(&[payment("PMI-1", 1, "partial")]);
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    let partial = (false, "40.00".to_owned());
    eventually(
        [
            partial.clone(),
            partial.clone(),
            partial,
            (true, "100.00".to_owned()),
        ],
        || seen.lock().unwrap().clone(),
    );
    eventually(json!(["the handler panicked: always", null]), || {
        pluck(&service.all("/v1/forwards"), "error")
    });
    runtime.block_on(receiver.stop());
}

fn open_shop(service: &Service) -> String {
    let url = format!("sqlite://{}", service.path("shop.db").display());
    let orders = "('paid', 'USDT', '100'), ('short', 'USDT', '100.01'), ('other token', 'USDC', '100'), ('late', 'USDT', '100')";
    execute(
        &url,
        &format!(
            "{}; INSERT INTO orders VALUES {orders}",
            include_str!("../../examples/shop.sql")
        ),
    );
    url
}

/// `catch_up` returns once the example has seen every change.
fn only_the_right_orders_ship(service: &Service, shop: &str, catch_up: impl Fn()) {
    let order = |id: &str, version, stage| {
        payment(id, version, stage).with_data(json!({ "reference": id, "token": "USDT" }))
    };
    let second_payment = order("paid", 1, "funded").with_data(json!({ "txId": "again" }));
    service.deliver(&["paid", "short", "other token"].map(|id| order(id, 1, "funded")));
    catch_up();
    service.deliver(&[
        order("paid", 2, "settled"),
        second_payment,
        order("late", 1, "expired"),
        order("late", 2, "funded"),
    ]);
    let shipped = || {
        catch_up();
        execute(shop, "SELECT payment FROM shipments ORDER BY payment")
    };
    assert_eq!(shipped(), ["paid"]);
    service.call(
        "POST",
        "/v1/payments/late/dismiss",
        r#"{"reason": "closed_with_funds"}"#,
    );
    assert_eq!(shipped(), ["late", "paid"]);
}

#[test]
fn the_rust_example_ships_each_order_once() {
    let example = Path::new(BINARY).with_file_name("examples").join("fulfil");
    if has(
        "the built example, which a plain `cargo test` makes,",
        example.is_file(),
    ) {
        let mut service = Service::new(Db::Sqlite);
        let shop = open_shop(&service);
        service.program = vec![example.display().to_string()];
        service.restart();
        only_the_right_orders_ship(&service, &shop, || {
            eventually(0, || service.all("/v1/forwards").len())
        });
    }
}

#[test]
fn the_python_example_ships_each_order_once() {
    if has_program("python3") {
        let service = Service::new(Db::Sqlite).started();
        let (shop, script) = (
            open_shop(&service),
            concat!(env!("CARGO_MANIFEST_DIR"), "/examples/follow_feed.py"),
        );
        let arguments = [
            script,
            &format!("http://127.0.0.1:{}", service.admin_port),
            "shop.db",
            "--once",
        ];
        only_the_right_orders_ship(&service, &shop, || {
            drop(Ran::of(service.command("python3").args(arguments)).exits(0))
        });
    }
}
