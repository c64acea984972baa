//! How many connections the listeners may take. Each is an open file, and the database needs some too.

const PUBLIC: usize = 4096;
const ADMIN: usize = 1024;
/// For the database, the log, the runtimes and GETs.
const KEPT_BACK: usize = 128;
const FEWEST: usize = 16;

/// Further connections wait in the system's queue.
pub(super) struct Shares {
    pub public: usize,
    pub admin: usize,
}

/// Raises the process's limit as far as is useful and allowed. `forwards` is how many may be under way at once.
pub(super) fn share_out(forwards: usize) -> Shares {
    let kept_back = KEPT_BACK + forwards;
    let wanted = PUBLIC + ADMIN + kept_back;
    // Twice that, since a program that embeds the receiver has files of its own.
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
