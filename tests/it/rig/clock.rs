//! Puts a service's clock forward, by libfaketime.

use super::*;

impl Service {
    /// False if that cannot be done here.
    pub fn restart_days_later(&mut self, days: i64) -> bool {
        let folders = std::fs::read_dir("/usr/lib")
            .into_iter()
            .flatten()
            .flatten();
        let library = folders
            .map(|folder| folder.path().join("faketime/libfaketimeMT.so.1"))
            .find(|path| path.exists());
        if has("libfaketime", library.is_some()) {
            self.set("LD_PRELOAD", library.as_ref().unwrap().display());
            self.set("FAKETIME", format!("+{days}d"));
            self.set("FAKETIME_DONT_FAKE_MONOTONIC", "1");
            self.restart();
        }
        library.is_some()
    }
}
