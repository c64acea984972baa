//! The flag `--excel`.

use std::io::{self, Write};

use anyhow::Result;

use crate::tools::export::csv::EXCEL_MARK;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Excel {
    /// Print CSV that begins with a byte-order mark, which Excel needs to show é and its like
    #[arg(long, global = true)]
    pub excel: bool,
}

impl Excel {
    /// Standard output, ready for CSV.
    pub fn stdout(self) -> Result<io::Stdout> {
        if self.excel {
            io::stdout().write_all(EXCEL_MARK)?;
        }
        Ok(io::stdout())
    }
}
