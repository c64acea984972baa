//! Text files as people save them.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn read(path: &Path) -> Result<String> {
    let (text, malformed) = decode(path)?;
    let line = || {
        text.split('\u{FFFD}')
            .next()
            .unwrap_or_default()
            .matches('\n')
            .count()
            + 1
    };
    ensure!(
        !malformed,
        "{}, line {}: not UTF-8; save the file as UTF-8",
        path.display(),
        line()
    );
    Ok(text)
}

/// With U+FFFD for what is malformed.
pub(crate) fn read_lossy(path: &Path) -> Result<String> {
    Ok(decode(path)?.0)
}

fn decode(path: &Path) -> Result<(String, bool)> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.contains('\0'),
        "{}: has NUL bytes, so it is not UTF-8 text; save the file as UTF-8",
        path.display()
    );
    Ok((text.into_owned(), malformed))
}
