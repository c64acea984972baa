//! Files, and bytes from outside.

use actix_web::{HttpResponse, HttpResponseBuilder};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::http::problem::Problem;
use crate::tools::export::csv::EXCEL_MARK;

/// Bytes from outside. As plain text, under `nosniff` and a sandbox, no browser runs them.
pub(super) fn raw_body(bytes: impl Into<Bytes>) -> HttpResponse {
    HttpResponse::Ok()
        .content_type("text/plain; charset=utf-8")
        .insert_header(("content-security-policy", "default-src 'none'; sandbox"))
        .body(bytes.into())
}

pub(super) fn attachment(name: &str, content_type: &'static str, bytes: Vec<u8>) -> HttpResponse {
    download(name, content_type).body(bytes)
}

/// For people, so Excel must read it rightly. If a part fails, the download breaks off and is not just shorter.
pub(super) fn csv_attachment(
    name: &str,
    parts: impl Stream<Item = Result<Bytes, Problem>> + 'static,
) -> HttpResponse {
    let marked = stream::iter([Ok(Bytes::from_static(EXCEL_MARK))]).chain(parts);
    download(name, "text/csv; charset=utf-8").streaming(marked.map_err(actix_web::Error::from))
}

fn download(name: &str, content_type: &'static str) -> HttpResponseBuilder {
    let name = name.replace(
        |c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c),
        "_",
    );
    let mut response = HttpResponse::Ok();
    response.content_type(content_type).insert_header((
        "content-disposition",
        format!("attachment; filename=\"{name}\""),
    ));
    response
}
