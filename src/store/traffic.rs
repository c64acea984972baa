//! New events by the hour.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Conn;
use super::value::values;
use crate::time::{HOUR, Moment};

pub(crate) async fn add(conn: &mut Conn, arrivals: Vec<Moment>) -> Result<()> {
    let mut hours = BTreeMap::<Moment, i64>::new();
    arrivals.into_iter().for_each(|at| *hours.entry(at.floor(HOUR)).or_default() += 1);
    let sql = "INSERT INTO traffic (hour, events) {rows} ON CONFLICT (hour) DO UPDATE SET events = traffic.events + excluded.events";
    conn.write_rows(sql, hours.into_iter().map(|(hour, events)| values![hour, events]).collect()).await
}

pub(crate) async fn since(conn: &mut Conn, hour: Moment) -> Result<BTreeMap<Moment, i64>> {
    Ok(conn.all("SELECT hour, events FROM traffic WHERE hour >= $1", values![hour]).await?.into_iter().collect())
}
