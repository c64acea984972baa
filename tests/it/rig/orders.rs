//! The shop's side.

use super::*;

impl Service {
    /// An order for 100 USDC, unless `terms` says otherwise.
    pub fn put_order(&self, reference: &str, terms: Value) -> Message {
        let body = json!({ "amount": "100", "token": "USDC" }).with(terms);
        self.call("PUT", &format!("/v1/orders/{reference}"), &body.to_string())
    }

    /// PUTs an order that lists one payment, and returns the status.
    pub fn put_order_listing(&self, reference: &str, payment: &str) -> u16 {
        self.put_order(reference, json!({ "payments": [payment] }))
            .status()
    }

    #[track_caller]
    pub fn place(&self, reference: &str, terms: Value) {
        let reply = self.put_order(reference, terms);
        assert!([200, 201].contains(&reply.status()), "{}", reply.text());
    }

    /// Posts to one of an order's routes, such as `cancel`, and returns the status.
    pub fn act(&self, reference: &str, action: &str, body: Value) -> u16 {
        self.call(
            "POST",
            &format!("/v1/orders/{reference}/{action}"),
            &body.to_string(),
        )
        .status()
    }

    pub fn order(&self, reference: &str) -> Value {
        self.get(&format!("/v1/orders/{reference}"))
    }

    /// An order's state, what it received, and its attention.
    #[track_caller]
    pub fn verdict(&self, reference: &str) -> String {
        let order = self.get(&format!("/v1/orders/{reference}"));
        let words = [&order["state"], &order["received"]]
            .into_iter()
            .chain(order["attention"].as_array().unwrap());
        words
            .map(|word| word.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The reference of each `order.paid` in the feed, sorted.
    pub fn paid(&self) -> Vec<String> {
        let signals = self.all("/v1/changes?only=order.paid");
        let mut references: Vec<_> = signals
            .iter()
            .map(|change| change["order"]["reference"].as_str().unwrap().to_owned())
            .collect();
        references.sort();
        references
    }
}
