//! What it costs to have an order for each payment.

use crate::load::median;
use crate::probes::on_each_database;
use crate::rig::*;
use crate::traffic::{self, Dialect};

const LAP: usize = 20_000;

/// Laps with and without orders take turns, so that both meet a ledger of the same size.
pub fn rates() {
    on_each_database(|mut running, _| {
        running.live(LAP);
        let rounds = [(); 3].map(|()| {
            let without = running.live(LAP).per_second;
            let requests = traffic::lives(Dialect::Relay, LAP);
            let events = requests
                .iter()
                .map(|request| Message::read(&request[..]).unwrap().json());
            for event in events.filter(|event| event["resourceVersion"] == 1) {
                running
                    .service
                    .place(event["data"]["reference"].as_str().unwrap(), json!({}));
            }
            [without, running.lap(&requests).per_second]
        });
        assert_eq!(running.service.paid().len(), 3 * LAP / STAGES.len());
        let [without, with] = [0, 1].map(|index| median(rounds.map(|rates| rates[index])));
        format!(
            "{without:.0} events a second without orders, and {with:.0} with one for each payment ({:.0}%)",
            100.0 * with / without
        )
    });
}
