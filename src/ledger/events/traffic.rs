//! The table `traffic`: the number of new events in each hour.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::store::{Conn, Writes, values};
use crate::support::time::{HOUR, Moment};

pub fn add(writes: &mut Writes, arrivals: impl Iterator<Item = Moment>) -> Result<()> {
    let mut hours = BTreeMap::<Moment, i64>::new();
    arrivals.for_each(|at| *hours.entry(at.floor(HOUR)).or_default() += 1);
    let sql = "INSERT INTO traffic (hour, events) {rows} ON CONFLICT (hour) DO UPDATE SET events = traffic.events + excluded.events";
    writes.rows(
        sql,
        hours
            .into_iter()
            .map(|(hour, events)| values![hour, events])
            .collect(),
    )
}

pub async fn since(conn: &mut Conn, hour: Moment) -> Result<BTreeMap<Moment, i64>> {
    Ok(conn
        .all(
            "SELECT hour, events FROM traffic WHERE hour >= $1",
            values![hour],
        )
        .await?
        .into_iter()
        .collect())
}
