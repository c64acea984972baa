//! The commands that go through the whole ledger: how their time and memory grow with it.

use std::fs::{File, read_to_string};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::contestant::{Contestant, drop_database};
use crate::disk::wait_for;
use crate::load;
use crate::probes::{databases, on_each_database};
use crate::rig::*;
use crate::traffic::uuid;

/// Seconds, and peak memory in MiB.
type Cost = (f64, usize);

/// 100,000 events or `GROW_FROM`, and ten times as many.
fn sizes() -> [usize; 2] {
    [1, 10].map(|times| times * repetitions("GROW_FROM", 100_000) as usize)
}

pub fn commands() {
    const COMMANDS: [&str; 5] = [
        "rebuild",
        "copy --to",
        "export facts",
        "export resources",
        "doctor",
    ];
    on_each_database(|mut running, db| {
        let [small, large] = sizes().map(|size| {
            running.fill_to(size);
            COMMANDS.map(|command| {
                let target = Service::with_defaults(db);
                let url = command.ends_with("--to").then_some(target.url());
                let cost = run(&running.service, command.split(' ').chain(url));
                drop_database(target.url());
                cost
            })
        });
        running.check();
        (0..COMMANDS.len())
            .map(|index| compare(COMMANDS[index], small[index], large[index]))
            .collect()
    });
}

/// `FORMAT_1` is the path of a build of that release. The clock runs until every resource has been read again.
pub fn upgrade() {
    let Ok(old) = std::env::var("FORMAT_1") else {
        return println!("Skipped, since FORMAT_1 names no binary.");
    };
    for db in databases() {
        let [small, large] = sizes().map(|size| {
            let mut running = Contestant::Receiver(db).start_as(&old, &[]);
            running.fill_to(size);
            let service = &mut running.service;
            service.stop();
            service.program = vec![BINARY.to_owned()];
            let began = Instant::now();
            service.spawn();
            wait_for(|| connect(service.admin_port).is_ok());
            wait_for(|| service.status()["outdated"] == 0);
            let cost = (began.elapsed().as_secs_f64(), service.peak_memory_mib());
            running.check();
            cost
        });
        println!("{db:?}: {}", compare("the upgrade", small, large));
    }
}

/// By a profile that changes every payment, while deliveries go on.
pub fn rebuild() {
    on_each_database(|mut running, _| {
        running.live(20_000);
        let applied = running.live(80_000).per_second;
        let profile = running
            .service
            .write("profile.toml", "[payment.fields]\nreference = 'network'");
        running.service.set("RELAY_PROFILE", profile);
        let (service, events) = (&running.service, running.sent);
        let (seconds, memory) = std::thread::scope(|scope| {
            let rebuilding = scope.spawn(|| run(service, ["rebuild"]));
            while !rebuilding.is_finished() {
                let ids: Vec<_> = (0..500).map(|_| uuid()).collect();
                load::send_steadily(service.port, &ids, &load::schedule(&ids));
            }
            rebuilding.join().unwrap()
        });
        service.drain();
        assert_eq!(
            execute(service.url(), "SELECT DISTINCT reference FROM payments"),
            ["base"]
        );
        let rate = events as f64 / seconds;
        format!(
            "{events} events in {seconds:.1} s and {memory} MiB: {rate:.0} a second, {:.0}% of the {applied:.0} at which they were applied",
            100.0 * rate / applied
        )
    });
}

fn run<'a>(service: &Service, arguments: impl IntoIterator<Item = &'a str>) -> Cost {
    let (began, mut command) = (Instant::now(), service.command(BINARY));
    let errors = service.path("errors.txt");
    let mut child = command
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(File::create(&errors).unwrap())
        .spawn()
        .unwrap();
    let mut memory = 0;
    while child.try_wait().unwrap().is_none() {
        memory = peak_memory_mib(child.id()).unwrap_or(memory);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(
        child.wait().unwrap().success(),
        "{}",
        read_to_string(errors).unwrap()
    );
    (began.elapsed().as_secs_f64(), memory)
}

fn compare(name: &str, (short, little): Cost, (long, much): Cost) -> String {
    format!(
        "\n  {name}: {short:.2} s in {little} MiB; {long:.2} s in {much} MiB; {:.1} times",
        long / short
    )
}
