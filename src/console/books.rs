//! The books of a month, the entries behind a figure, and closing.

use actix_web::HttpRequest;
use actix_web::web::Data;
use askama::Template;
use bigdecimal::{BigDecimal, One, ToPrimitive};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::action::Action;
use super::download::csv_attachment;
use super::notice::Done;
use super::page::{Frame, ROWS, Rendered, render};
use super::period::file_name;
use super::session::Session;
use crate::http::Service;
use crate::http::book_params::{self, NONE};
use crate::http::params::Params;
use crate::http::period_params::{PeriodParams, named};
use crate::http::problem::Problem;
use crate::ledger::books::{BookEntry, BookRow, PeriodBooks};
use crate::ledger::{Page, PageRequest};
use crate::rules::EntryType;
use crate::rules::books::Turnover;
use crate::support::time::{Moment, Period, Timestamp};
use crate::support::zone::{Month, Zone};
use crate::tools::export;
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "books.html")]
struct Shown {
    frame: Frame,
    month: Month,
    books: PeriodBooks,
    charts: Vec<Chart>,
}

/// One token's days, over all kinds and networks.
struct Chart {
    token: String,
    days: Vec<Turnover>,
    peak: BigDecimal,
}

impl Chart {
    /// What came in and what went out on each day, each with its height in percent.
    fn bars(&self) -> Vec<[(String, u8); 2]> {
        let bar = |sum: BigDecimal| {
            let share = (&sum * BigDecimal::from(99) / &self.peak + BigDecimal::one()).to_u8();
            (
                words::whole_figure(sum.to_plain_string()),
                share.filter(|_| sum > BigDecimal::default()).unwrap_or(0),
            )
        };
        self.days
            .iter()
            .map(|day| [day[EntryType::Received].clone(), day.outflow()].map(bar))
            .collect()
    }
}

impl Shown {
    fn is_closed(&self) -> bool {
        self.books.closed_to >= self.books.period.to
    }

    fn is_over(&self) -> bool {
        self.books.period.to <= Some(Timestamp(Moment::now()))
    }

    /// To the entries of a figure. Those of an opening or a closing are all before it.
    fn link(&self, row: &BookRow, figure: impl ToString) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        match figure.to_string().as_str() {
            "opening" => query.append_pair("to", &self.month.first_day().to_string()),
            "closing" => query.append_pair("to", &self.month.next().first_day().to_string()),
            count @ "unknown_amount" => query
                .append_pair("to", &self.month.next().first_day().to_string())
                .append_pair("type", count),
            moved => query
                .append_pair("month", &self.month.to_string())
                .append_pair("type", moved),
        };
        query.append_pair("kind", row.kind.as_str());
        query.append_pair("token", row.token.as_deref().unwrap_or(NONE));
        query.append_pair("network", row.network.as_deref().unwrap_or(NONE));
        format!("/books/entries?{}", query.finish())
    }
}

/// The month that was asked for, or else this one.
fn month_of(request: &HttpRequest, zone: Zone) -> Result<(Month, Period), Problem> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        month: Option<String>,
    }
    let month = match Params::of_form(request).parse::<Asked>()?.month {
        Some(text) => named("month", &text)?,
        None => Month::of(zone.day_of(Moment::now())),
    };
    Ok((
        month,
        zone.period(Some(month), None, None)
            .map_err(Problem::bad_request)?,
    ))
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let zone = session.zone;
    let (month, period) = month_of(&request, zone)?;
    let books = service.ledger.books().of(period).await?;
    let index = |day: chrono::NaiveDate| {
        usize::try_from((day - month.first_day()).num_days()).unwrap_or_default()
    };
    let mut charts = std::collections::BTreeMap::new();
    for ((account, day), sums) in service.ledger.books().days(period, zone).await? {
        let days = charts
            .entry(account.token)
            .or_insert_with(|| vec![Turnover::default(); index(month.next().first_day())]);
        if let Some(day) = days.get_mut(index(day)) {
            *day += sums;
        }
    }
    let charts = charts.into_iter().filter_map(|(folded, days)| {
        let peak = days
            .iter()
            .flat_map(|day| [day[EntryType::Received].clone(), day.outflow()])
            .max();
        let spelt = books
            .items
            .iter()
            .filter_map(|row| row.token.clone())
            .find(|token| token.eq_ignore_ascii_case(&folded));
        Some(Chart {
            token: spelt.unwrap_or(folded),
            peak: peak.filter(|peak| *peak > BigDecimal::default())?,
            days,
        })
    });
    render(&Shown {
        frame: Frame::new(session, &request),
        month,
        charts: charts.collect(),
        books,
    })
}

pub(super) async fn download(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let period = Params::of_form(&request)
        .parse::<PeriodParams>()?
        .period(session.zone)?;
    let figures = export::books::figures(&service.ledger.books().of(period).await?)?;
    Ok(csv_attachment(
        &file_name("books", period, session.zone),
        stream::iter([Ok(export::csv::with_period(&figures, period)?.into())]),
    ))
}

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "entries.html")]
struct Entries {
    frame: Frame,
    period: Period,
    page: Page<BookEntry>,
}

pub(super) async fn entries(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (filter, page) = book_params::entries(Params::of_form(&request), session.zone)?;
    let page = service
        .ledger
        .books()
        .entries(
            &filter,
            PageRequest {
                limit: ROWS,
                ..page
            },
        )
        .await?;
    render(&Entries {
        frame: Frame::new(session, &request),
        period: filter.period,
        page,
    })
}

pub(super) async fn download_entries(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (mut filter, _) = book_params::entries(Params::of_form(&request), session.zone)?;
    filter.last_entry = Some(service.ledger.books().of(filter.period).await?.last_entry);
    let zone = session.zone;
    let name = file_name("entries", filter.period, zone);
    let pages = stream::try_unfold(Some(PageRequest::first(1000)), move |request| {
        let (service, filter) = (service.clone(), filter.clone());
        async move {
            let Some(request) = request else {
                return Ok(None);
            };
            let Page { items, next } = service.ledger.books().entries(&filter, request).await?;
            let rows = export::books::entries(&items, zone)?;
            Ok(Some((
                Bytes::from(rows),
                next.map(|next| PageRequest {
                    after: Some(next),
                    ..request
                }),
            )))
        }
    });
    let header = stream::iter([Ok(export::books::entries_header()?.into())]);
    Ok(csv_attachment(&name, header.chain(pages)))
}

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "close.html")]
struct Confirmation {
    frame: Frame,
    month: Month,
    /// Events that are stored and not yet in the books.
    waiting: i64,
}

pub(super) async fn confirm(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (month, _) = month_of(&request, session.zone)?;
    let events = service.status().await?.events;
    render(&Confirmation {
        frame: Frame::new(session, &request),
        month,
        waiting: events.pending + events.held,
    })
}

pub(super) async fn close(
    action: Action,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let zone = service.ledger.zone().await?;
    let (month, period) = month_of(&request, zone)?;
    service
        .ledger
        .books()
        .close(Timestamp(period.bounds().1), zone, action.remark()?)
        .await?;
    action.done_at(Done::Closed, &format!("/books?month={month}"))
}
