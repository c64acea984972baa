//! Every contestant under the same load, in turns. `ROUNDS` asks for more rounds.

use crate::chart;
use crate::contestant::{self, Contestant, Lap};
use crate::load::{median, millis, percentile};
use crate::rig::{Db, repetitions};

const WARM_UP: usize = 20_000;
const EVENTS: usize = 60_000;
const CONTESTANTS: [Contestant; 4] = [
    Contestant::Receiver(Db::Sqlite),
    Contestant::Receiver(Db::Postgres),
    Contestant::InsertOnly,
    Contestant::SyncEngine,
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
        bars.push((contestant, rate));
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/throughput.svg");
    std::fs::write(path, chart::draw(&bars)).unwrap();
    println!("\nThe chart is {path}");
}

/// Also returns the contestant's peak memory in MiB.
fn race(contestant: Contestant) -> (Lap, usize) {
    let mut running = contestant.start();
    running.live(WARM_UP);
    let lap = running.live(EVENTS);
    let memory = running.service.peak_memory_mib();
    running.check();
    eprintln!("{}: {:.0} a second", contestant.name(), lap.per_second);
    (lap, memory)
}
