//! What every page has: its frame, its paging, and its errors.

use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, ResponseError};
use askama::Template;
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;

use super::session::Session;
use crate::export::csv::EXCEL_MARK;
use crate::http::Service;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::ledger::{Page, PageRequest};
use crate::time::Timestamp;
use crate::zone::Zone;

pub(super) const ROWS: usize = 50;

pub(super) type Rendered = Result<HttpResponse, PageError>;

/// What an action did, told on the page that it leads back to.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Done {
    #[strum(message = "Dismissed. It comes back only if something new causes it.")]
    Dismissed,
    #[strum(message = "Accepted. The order counts as paid.")]
    Accepted,
    #[strum(message = "Cancelled. Money that comes from now on is late.")]
    Cancelled,
    #[strum(message = "A fetch is due. Reload in a moment to see it in the timeline.")]
    Requested,
    #[strum(message = "Admitted. It is an event now.")]
    Admitted,
    #[strum(message = "The dead pushes are being sent again.")]
    Retried,
    #[strum(message = "It is being sent now. Reload in a moment to see how that went.")]
    Hurried,
    #[strum(message = "Skipped. Later changes of its resource go on.")]
    Skipped,
    #[strum(message = "Forgotten, with all that it was owed.")]
    Forgotten,
    #[strum(message = "Acknowledged. It comes back if there are more.")]
    Acknowledged,
    #[strum(message = "Closed. These figures never change.")]
    Closed,
}

impl Done {
    pub fn back_to(self, page: &str) -> HttpResponse {
        redirect(&format!(
            "{page}{}done={self}",
            if page.contains('?') { '&' } else { '?' }
        ))
    }
}

pub(super) struct Frame {
    pub form_token: String,
    pub notice: Option<&'static str>,
    pub zone: Zone,
    path: String,
    query: Vec<(String, String)>,
}

impl Frame {
    pub fn new(session: Session, request: &HttpRequest) -> Self {
        let query = url::form_urlencoded::parse(request.query_string().as_bytes()).into_owned();
        let (done, query): (Vec<_>, _) = query.partition(|(name, _)| name == "done");
        let notice = done
            .first()
            .and_then(|(_, done)| strum::EnumMessage::get_message(&done.parse::<Done>().ok()?));
        Self {
            form_token: session.form_token,
            notice,
            zone: request
                .app_data::<Data<Service>>()
                .map(|service| service.settings.zone)
                .unwrap_or_default(),
            path: request.uri().path().to_owned(),
            query,
        }
    }

    pub fn is_in(&self, section: &str) -> bool {
        self.path.split('/').nth(1) == section.split('/').nth(1)
    }

    pub fn clock_time(&self, time: &Timestamp) -> String {
        self.zone.format(time.0, "%Y-%m-%d %H:%M:%S %Z")
    }

    /// What was asked for, to fill a form with again.
    pub fn asked(&self, name: &str) -> &str {
        self.query
            .iter()
            .find(|(given, _)| given == name)
            .map_or("", |(_, value)| value)
    }

    /// This page's filters, at another place in its list.
    pub fn link(&self, after: Option<i64>) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(
            self.query
                .iter()
                .filter(|(name, value)| name != "after" && !value.is_empty()),
        );
        query.extend_pairs(after.map(|after| ("after", after.to_string())));
        format!("{}?{}", self.path, query.finish())
            .trim_end_matches('?')
            .to_owned()
    }

    pub fn next<T>(&self, page: &Page<T>) -> Option<String> {
        page.next.map(|next| self.link(Some(next)))
    }
}

/// A list's filters, and its page.
pub(super) fn newest_first<T: DeserializeOwned>(
    request: &HttpRequest,
) -> Result<(T, PageRequest), Problem> {
    oldest_first(request).map(|(filters, page)| {
        (
            filters,
            PageRequest {
                newest_first: true,
                ..page
            },
        )
    })
}

pub(super) fn oldest_first<T: DeserializeOwned>(
    request: &HttpRequest,
) -> Result<(T, PageRequest), Problem> {
    Params::of_form(request).paged().map(|(filters, page)| {
        (
            filters,
            PageRequest {
                limit: ROWS,
                ..page
            },
        )
    })
}

pub(super) fn render(page: &impl Template) -> Rendered {
    Ok(html(
        StatusCode::OK,
        page.render().map_err(anyhow::Error::from)?,
    ))
}

fn html(status: StatusCode, text: String) -> HttpResponse {
    HttpResponse::build(status)
        .content_type("text/html; charset=utf-8")
        .body(text)
}

pub(super) fn redirect(path: &str) -> HttpResponse {
    HttpResponse::SeeOther()
        .insert_header(("location", path))
        .finish()
}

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

#[derive(Debug, Template)]
#[template(config = "src/http/console/askama.toml")]
pub(super) enum PageError {
    #[template(path = "sign_in.html")]
    SignIn {
        next: String,
        refused: bool,
        is_possible: bool,
    },
    #[template(path = "problem.html")]
    Problem { problem: Problem },
}

impl<E: Into<Problem>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self::Problem {
            problem: error.into(),
        }
    }
}

impl ResponseError for PageError {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::SignIn { .. } => StatusCode::UNAUTHORIZED,
            Self::Problem { problem } => problem.status_code(),
        }
    }

    fn error_response(&self) -> HttpResponse {
        html(self.status_code(), self.render().unwrap_or_default())
    }
}
