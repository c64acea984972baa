//! The books of a large ledger.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use chrono::{TimeDelta, Utc};

use crate::contestant::Running;
use crate::probes::time_reads;
use crate::rig::*;
use crate::traffic::{relay_event, signed, uuid};

/// The load's own events are all of today, so a year's worth is added first: one in every quarter of an hour.
pub fn read_times(running: &Running) -> String {
    let past = (1..=365 * 96).map(|quarters| {
        let at = Utc::now() - TimeDelta::minutes(15 * quarters);
        let network = ["base", "tron", "ethereum"][quarters as usize % 3];
        signed(
            &relay_event(&uuid(), 1, "settled")
                .with(json!({ "occurredAt": at.to_rfc3339(), "data": { "network": network } })),
        )
    });
    running.lap(&past.collect::<Vec<_>>());
    let (service, month) = (&running.service, Utc::now().format("%Y-%m"));
    let paths = [
        "/v1/books?month={}",
        "/v1/books?month={}&zone=Asia/Kathmandu",
        "/v1/books?month={}&zone=America/St_Johns",
        "/v1/books/entries?month={}",
        "/books?month={}",
    ];
    let reads =
        paths.map(|path| time_reads(service, path, &path.replace("{}", &month.to_string())));
    reads.concat() + &all_entries(service)
}

fn all_entries(service: &Service) -> String {
    let (began, mut command) = (Instant::now(), service.command(BINARY));
    let mut child = command
        .args(["books", "entries"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut rows, mut memory) = (0, 0);
    for _ in BufReader::new(child.stdout.take().unwrap()).lines().skip(1) {
        rows += 1;
        if rows % 10_000 == 0 {
            memory = peak_memory_mib(child.id()).unwrap_or(memory);
        }
    }
    assert!(child.wait().unwrap().success());
    format!(
        "  books entries: {rows} in {:.1} s; peak memory {memory} MiB\n",
        began.elapsed().as_secs_f64()
    )
}
