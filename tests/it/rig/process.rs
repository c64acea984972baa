//! Other processes.

use std::process::Command;

use serde_json::Value;

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            code: output.status.code().unwrap(),
            out,
            err,
        }
    }

    /// Asserts the exit code, and gives all that was printed.
    #[track_caller]
    pub fn exits(&self, code: i32) -> String {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        format!("{}{}", self.out, self.err)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

pub fn send_signal(name: &str, pids: impl IntoIterator<Item = u32>) {
    Ran::of(
        Command::new("sh")
            .args(["-c", r#"kill "$@""#, "sh", "-s", name])
            .args(pids.into_iter().map(|pid| pid.to_string())),
    );
}

/// On Linux, and while the process runs.
pub fn peak_memory_mib(pid: u32) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())?;
    Some(kib.parse::<usize>().ok()?.div_ceil(1024))
}
