//! Every contestant under the same load, in turns. `ROUNDS` asks for more rounds.

use crate::chart;
use crate::contestant::{self, Contestant, Lap};
use crate::load::{median, millis, percentile};
use crate::rig::{BINARY, Db, repetitions};

const WARM_UP: usize = 20_000;
const EVENTS: usize = 60_000;
const CONTESTANTS: [Contestant; 5] = [
    Contestant::Receiver(Db::Sqlite),
    Contestant::Receiver(Db::Postgres),
    Contestant::InsertOnly,
    Contestant::SyncEngine,
    Contestant::Ceiling,
];

pub fn run() {
    contestant::install_peers();
    let rounds: Vec<_> = (0..repetitions("ROUNDS", 3))
        .map(|_| CONTESTANTS.map(race))
        .collect();
    println!(
        "| Contestant | Events a second | Slowest and fastest round | p99 of the 204 | Peak memory |"
    );
    println!("|---|--:|--:|--:|--:|");
    let mut bars = Vec::new();
    for (index, contestant) in CONTESTANTS.into_iter().enumerate() {
        let own = || rounds.iter().map(|round| &round[index]);
        let [slowest, rate, fastest] =
            [0, 50, 100].map(|at| percentile(at, own().map(|(lap, _)| lap.per_second)));
        let (p99, memory) = (
            millis(median(own().map(|(lap, _)| lap.p99))),
            median(own().map(|(_, memory)| *memory)),
        );
        println!(
            "| {} | {rate:.0} | {slowest:.0} to {fastest:.0} | {p99:.1} ms | {memory} MiB |",
            contestant.name()
        );
        bars.extend((contestant != Contestant::Ceiling).then_some((contestant, rate)));
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/throughput.svg");
    std::fs::write(path, chart::draw(&bars)).unwrap();
    println!("\nThe chart is {path}");
}

/// This build and the one that `OTHER_BUILD` names, in turns. It shows whether a change has cost speed.
pub fn beside() {
    let Ok(other) = std::env::var("OTHER_BUILD") else {
        return println!("skipped: OTHER_BUILD is not set");
    };
    for db in [Db::Sqlite, Db::Postgres] {
        let builds = [BINARY, &other];
        let rounds: Vec<_> = (0..repetitions("ROUNDS", 3))
            .map(|_| builds.map(|build| race_as(Contestant::Receiver(db), build)))
            .collect();
        for (index, build) in builds.into_iter().enumerate() {
            let own = || rounds.iter().map(|round| &round[index]);
            println!(
                "{db:?}, {build}: {:.0} a second, p99 {:.1} ms, {} MiB",
                median(own().map(|(lap, _)| lap.per_second)),
                millis(median(own().map(|(lap, _)| lap.p99))),
                median(own().map(|(_, memory)| *memory)),
            );
        }
    }
}

/// With its peak memory in MiB.
fn race(contestant: Contestant) -> (Lap, usize) {
    race_as(contestant, BINARY)
}

fn race_as(contestant: Contestant, build: &str) -> (Lap, usize) {
    let mut running = contestant.start_as(build, &[]);
    running.live(WARM_UP);
    let lap = running.live(EVENTS);
    let memory = running.service.peak_memory_mib();
    running.check();
    eprintln!("{}: {:.0} a second", contestant.name(), lap.per_second);
    (lap, memory)
}
