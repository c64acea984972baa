//! Runs the user's test command for `replay --serve`.

use std::ffi::{OsStr, OsString};
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context as _, Result};

use crate::cli::setup::bad_input;
use crate::testing::served::Served;
use crate::tools::fixtures::run::SECRET;

/// How long the command has to clean up after SIGTERM before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// Runs the command and returns its exit code. If `stop` completes first, the command is sent SIGTERM.
pub(super) async fn run(
    program: &OsStr,
    arguments: &[OsString],
    served: &Served,
    stop: impl Future<Output = ()>,
) -> Result<u8> {
    let mut child = tokio::process::Command::new(program)
        .args(arguments)
        .envs([
            ("RECEIVER_ADMIN_URL", &*served.admin_url),
            ("RECEIVER_APP_TOKEN", &served.app_token),
            ("RECEIVER_ADMIN_TOKEN", &served.admin_token),
            ("RECEIVER_WEBHOOK_URL", &served.webhook_url),
            ("RELAY_WEBHOOK_SECRET", SECRET),
        ])
        .env_remove("RECEIVER_APP_TOKEN_FILE")
        .env_remove("RECEIVER_ADMIN_TOKEN_FILE")
        .env_remove("RELAY_WEBHOOK_SECRET_FILE")
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| bad_input(format!("cannot run {}: {error}", program.display())))?;
    tokio::select! {
        status = child.wait() => return Ok(exit_code(status?)),
        () = stop => {}
    }
    #[cfg(unix)]
    if let Some(pid) = child
        .id()
        .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
    {
        rustix::process::kill_process(pid, rustix::process::Signal::TERM)?;
    }
    let ended = tokio::time::timeout(GRACE, child.wait()).await.ok();
    let code = ended.transpose()?.map(exit_code);
    // An interrupted test run is a failure, even if the command exits with 0.
    code.filter(|code| *code != 0).context("interrupted")
}

/// Returns the exit code as a shell reports it: 128 plus the signal number if a signal ended the process.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code = status
        .code()
        .or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| code.try_into().ok()).unwrap_or(1)
}
