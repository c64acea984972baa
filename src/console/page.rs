//! What every page has: its frame, and its paging.

use std::sync::LazyLock;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use askama::Template;
use serde::de::DeserializeOwned;

use super::error::PageError;
use super::notice::{Done, NOTICE_COOKIE};
use super::session::Session;
use crate::http::Service;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::ledger::{Page, PageRequest};
use crate::rules::Kind;
use crate::settings::Role;
use crate::support::time::Timestamp;
use crate::support::zone::Zone;
use crate::words;

pub(super) const ROWS: usize = 50;

/// The menu: each page's path and title.
pub(super) static SECTIONS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let lists = Kind::all().map(Kind::collection);
    let others = ["books", "report", "events", "pushes", "quarantine", "audit"];
    let named = ["orders"].into_iter().chain(lists).chain(others);
    let first = [("/", "Overview"), ("/attention", "Needs attention")]
        .map(|(path, title)| (path.to_owned(), title.to_owned()));
    first
        .into_iter()
        .chain(named.map(|name| (format!("/{name}"), words::label(name))))
        .collect()
});

pub(super) type Rendered = Result<HttpResponse, PageError>;

/// Paths here and in templates begin at the console's own root. A link is one of them after `base`.
pub(super) struct Frame {
    /// Only an error's page may have none.
    pub session: Option<Session>,
    pub base: String,
    pub notice: Option<Done>,
    pub zone: Zone,
    path: String,
    query: Vec<(String, String)>,
}

impl Frame {
    pub fn new(session: Session, request: &HttpRequest) -> Self {
        Self::of(Some(session), request)
    }

    pub fn of(session: Option<Session>, request: &HttpRequest) -> Self {
        let base = Service::of(request)
            .map(|service| service.settings.admin_path.clone())
            .unwrap_or_default();
        let zone = session
            .as_ref()
            .map(|session| session.zone)
            .unwrap_or_default();
        let path = match request.uri().path().strip_prefix(&base) {
            Some("") => "/",
            Some(rest) if rest.starts_with('/') => rest,
            _ => request.uri().path(),
        };
        let query = url::form_urlencoded::parse(request.query_string().as_bytes()).into_owned();
        Self {
            session,
            base,
            notice: request
                .cookie(NOTICE_COOKIE)
                .and_then(|notice| notice.value().parse().ok()),
            zone,
            path: path.to_owned(),
            query: query
                .filter(|(_, value)| !value.trim().is_empty())
                .collect(),
        }
    }

    pub fn may_act(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.role == Role::Operator)
    }

    pub fn form_token(&self) -> &str {
        self.session
            .as_ref()
            .map_or("", |session| &session.form_token)
    }

    pub fn is_in(&self, section: &str) -> bool {
        self.path.split(['/', '.']).nth(1) == section.split('/').nth(1)
    }

    /// The first page of its part of the console.
    pub fn section(&self) -> &'static str {
        SECTIONS
            .iter()
            .map(|(path, _)| path.as_str())
            .find(|path| self.is_in(path))
            .unwrap_or("/")
    }

    pub fn clock_time(&self, time: &Timestamp) -> String {
        self.zone.format(time.0, "%Y-%m-%d %H:%M:%S %Z")
    }

    /// What was asked for, to fill a form with again.
    pub fn asked(&self, name: &str) -> &str {
        self.query
            .iter()
            .find(|(given, _)| given == name)
            .map_or("", |(_, value)| value.trim())
    }

    /// Whether a list may have more than it shows here.
    pub fn is_filtered(&self) -> bool {
        !self.query.is_empty()
    }

    /// This very page.
    pub fn here(&self) -> String {
        self.link(&self.path, self.asked("after").parse().ok())
    }

    /// This page's filters, at another path or at another place in its list.
    pub fn link(&self, path: &str, after: Option<i64>) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.query.iter().filter(|(name, _)| name != "after"));
        query.extend_pairs(after.map(|after| ("after", after.to_string())));
        format!("{path}?{}", query.finish())
            .trim_end_matches('?')
            .to_owned()
    }

    pub fn first(&self) -> String {
        self.link(&self.path, None)
    }

    pub fn next<T>(&self, page: &Page<T>) -> Option<String> {
        page.next.map(|next| self.link(&self.path, Some(next)))
    }
}

/// A list's filters, and its page.
pub(super) fn newest_first<T: DeserializeOwned>(
    params: Params,
) -> Result<(T, PageRequest), Problem> {
    oldest_first(params).map(|(filters, page)| {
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
    params: Params,
) -> Result<(T, PageRequest), Problem> {
    params.paged().map(|(filters, page)| {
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

pub(super) fn html(status: StatusCode, text: String) -> HttpResponse {
    HttpResponse::build(status)
        .content_type("text/html; charset=utf-8")
        .body(text)
}

pub(super) fn redirect(service: &Service, path: &str) -> HttpResponseBuilder {
    let mut response = HttpResponse::SeeOther();
    response.insert_header(("location", format!("{}{path}", service.settings.admin_path)));
    response
}
