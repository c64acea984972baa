//! Text files as people save them.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let line = || text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
    ensure!(!malformed, "{}, line {}: not UTF-8; save the file as UTF-8", path.display(), line());
    ensure!(!text.contains('\0'), "{}: has NUL bytes, so it is not UTF-8 text; save the file as UTF-8", path.display());
    Ok(text.into_owned())
}
