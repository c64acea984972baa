//! Reads text files that people supply, with a size limit and support for byte-order marks.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;

/// The size limit for `.env`, a profile, a secret or a certificate.
pub(crate) const MAX_SETTINGS: ByteSize = ByteSize::mib(1);
/// The size limit for a table or a list of ids.
pub(crate) const MAX_TABLE: ByteSize = ByteSize::mib(64);
/// The size limit for each file of a scenario.
pub(crate) const MAX_SCENARIO: ByteSize = ByteSize::mib(128);

/// Reads a file as UTF-8, or in the encoding that its byte-order mark indicates.
pub(crate) fn read(path: &Path, limit: ByteSize) -> Result<String> {
    let (text, malformed) = decode(path, limit)?;
    let line = || {
        let before = text.split('\u{FFFD}').next().unwrap_or_default();
        before.matches('\n').count() + 1
    };
    ensure!(
        !malformed,
        "{}, line {}: not UTF-8; save the file as UTF-8",
        path.display(),
        line()
    );
    Ok(text)
}

/// Like [`read`], but replaces malformed bytes with U+FFFD.
pub(crate) fn read_lossy(path: &Path, limit: ByteSize) -> Result<String> {
    Ok(decode(path, limit)?.0)
}

fn decode(path: &Path, limit: ByteSize) -> Result<(String, bool)> {
    let mut bytes = Vec::new();
    // The file may be a pipe, whose size is not known beforehand.
    File::open(path)
        .and_then(|file| file.take(limit.as_u64() + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > limit.as_u64() {
        let cause = anyhow::anyhow!("it is larger than the limit of {limit}");
        return Err(cause.context(path.display().to_string()));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.contains('\0'),
        "{}: has NUL bytes, so it is not UTF-8 text; save the file as UTF-8",
        path.display()
    );
    Ok((text.into_owned(), malformed))
}
