//! Measures relay-receiver beside what a merchant would use instead. docs/performance.md has the method.
//!
//!     cargo bench                  # every part
//!     cargo bench -- race scale    # some of the parts that `main` names
//!
//! It needs Linux, PostgreSQL's server programs, Node.js and npm.

#[macro_use]
#[allow(unused, reason = "the tests use the rest")]
#[path = "../../tests/it/rig/mod.rs"]
mod rig;

mod app;
mod books;
mod ceiling;
mod chart;
mod contestant;
mod disk;
mod growth;
mod load;
mod orders;
mod probes;
mod push;
mod race;
mod traffic;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments
        .first()
        .is_some_and(|first| first == ceiling::ARGUMENT)
    {
        return ceiling::serve();
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    assert!(rig::has_postgres());
    let parts: [(&str, fn()); _] = [
        ("race", race::run),
        ("beside", race::beside),
        ("lag", probes::lag),
        ("idle", probes::idle),
        ("hot", probes::hot),
        ("scale", probes::scale),
        ("disk", disk::costs),
        ("retention", disk::retention),
        ("growth", growth::commands),
        ("upgrade", growth::upgrade),
        ("rebuild", growth::rebuild),
        ("orders", orders::rates),
        ("order-scale", orders::scale),
        ("push", push::rates),
        ("push-lag", push::lag),
        ("outage", push::outage),
        ("snapshot", push::snapshot),
    ];
    let asked: Vec<_> = arguments
        .iter()
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for name in &asked {
        assert!(
            parts.iter().any(|(part, _)| part == name),
            "{name} is none of {:?}",
            parts.map(|(part, _)| part)
        );
    }
    for (name, run) in parts {
        if asked.is_empty() || asked.iter().any(|asked| *asked == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}
