//! The flag `--excel`.

use crate::tools::export::sheet::SheetFormat;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Excel {
    /// Print CSV that begins with a byte-order mark, which Excel needs to show letters such as é
    #[arg(long, global = true)]
    pub excel: bool,
}

impl Excel {
    pub fn csv(self) -> SheetFormat {
        if self.excel {
            SheetFormat::CsvForExcel
        } else {
            SheetFormat::Csv
        }
    }
}
