//! Divides the open-file limit between the listeners. Each connection uses a file, and the database needs some too.

const PUBLIC: usize = 4096;
const ADMIN: usize = 1024;
/// The number of open files reserved for the database, the log, the async runtimes and fetches from Relay.
const KEPT_BACK: usize = 128;
const FEWEST: usize = 16;

/// The maximum number of connections for each listener. Further connections wait in the operating system's queue.
pub(super) struct Shares {
    pub public: usize,
    pub admin: usize,
}

/// Raises the process's open-file limit as far as is needed and allowed, and divides it between the listeners.
/// `forwards` is the number of changes that may be sent to handlers at once.
pub(super) fn share_out(forwards: usize) -> Shares {
    let kept_back = KEPT_BACK + forwards;
    let wanted = PUBLIC + ADMIN + kept_back;
    // Ask for twice the need, because a program that embeds the receiver opens files of its own.
    let limit = rlimit::increase_nofile_limit(2 * wanted as u64)
        .map_or(wanted, |limit| limit.try_into().unwrap_or(wanted));
    let spare = limit.min(wanted).saturating_sub(kept_back);
    let admin = (spare / 5).max(FEWEST);
    let public = spare.saturating_sub(admin).max(FEWEST);
    if limit < wanted {
        tracing::warn!(
            "only {limit} files may be open, so at most {public} senders are served at once; raise `ulimit -Hn` to {wanted}"
        );
    }
    Shares { public, admin }
}
