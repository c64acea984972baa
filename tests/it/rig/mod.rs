//! What the tests are built from.

mod browser;
mod clock;
mod cluster;
mod delivery;
mod events;
mod http;
mod orders;
mod pooler;
mod process;
mod service;
mod sql;
mod stored;

use std::fmt::Debug;
use std::io::Write;
use std::time::{Duration, Instant};

pub use browser::*;
pub use cluster::*;
pub use delivery::*;
pub use events::*;
pub use http::*;
pub use pooler::*;
pub use process::*;
pub use serde_json::{Value, json};
pub use service::*;
pub use sql::*;
pub use stored::*;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Db {
    Sqlite,
    Postgres,
}

/// Makes each function a test on each database.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn sqlite() {
                super::$test(crate::rig::Db::Sqlite);
            }

            #[test]
            fn postgres() {
                if crate::rig::has_postgres() {
                    super::$test(crate::rig::Db::Postgres);
                }
            }
        }
    )*};
}

/// Whether the test can go on. A skip is said aloud, and in CI it is a failure.
pub fn has(what: &str, present: bool) -> bool {
    if !present {
        assert!(
            std::env::var("CI").as_deref() != Ok("true"),
            "{what} is missing, and CI must run every test"
        );
        // Past the harness, which hides what a passing test prints.
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: {what} is missing",
            std::thread::current().name().unwrap()
        );
    }
    present
}

pub fn has_program(name: &str) -> bool {
    has(name, on_path(name).is_some())
}

/// The path of a built example.
pub fn example(name: &str) -> Option<String> {
    let path = std::path::Path::new(BINARY)
        .with_file_name("examples")
        .join(name);
    has(
        "the built example, which a plain `cargo test` makes,",
        path.is_file(),
    )
    .then(|| path.display().to_string())
}

pub fn on_path(name: &str) -> Option<std::path::PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// Waits until `look` gives `expected`.
#[track_caller]
pub fn eventually<T: PartialEq<E> + Debug, E: Debug>(expected: E, mut look: impl FnMut() -> T) {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let found = look();
        if found == expected {
            return;
        }
        assert!(
            Instant::now() < deadline,
            "expected {expected:?}, and still found {found:?}"
        );
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// How many times to repeat a randomised test: `usual`, or what the variable asks for.
pub fn repetitions(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |count| count.parse().unwrap())
}

/// Calls `run` with each number below `count`, on up to `threads` threads. For long runs, which mostly wait.
pub fn side_by_side(count: u64, threads: u64, run: impl Fn(u64) + Sync) {
    std::thread::scope(|scope| {
        for first in 0..threads.min(count) {
            let run = &run;
            scope.spawn(move || (first..count).step_by(threads as usize).for_each(run));
        }
    });
}

/// The part of `found` that `shape` has fields for.
pub fn with_only(found: &Value, shape: &Value) -> Value {
    match (found, shape) {
        (Value::Object(_), Value::Object(shape)) => shape
            .iter()
            .map(|(name, shape)| (name.clone(), with_only(&found[name], shape)))
            .collect(),
        (Value::Array(items), Value::Array(shapes)) if items.len() == shapes.len() => items
            .iter()
            .zip(shapes)
            .map(|(item, shape)| with_only(item, shape))
            .collect(),
        _ => found.clone(),
    }
}

pub fn pluck(items: &[Value], field: &str) -> Value {
    items.iter().map(|item| item[field].clone()).collect()
}
