//! The report for a period.

use actix_web::HttpRequest;
use actix_web::web::Data;
use askama::Template;

use super::download::csv_attachment;
use super::page::{Frame, Rendered, render};
use super::period;
use super::session::Session;
use crate::http::Service;
use crate::http::period_params::PeriodParams;
use crate::http::problem::Problem;
use crate::ledger::report::Report;
use crate::support::zone::Zone;
use crate::tools::export;
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "report.html")]
struct Shown {
    frame: Frame,
    report: Report,
}

async fn asked_for(
    service: &Service,
    request: &HttpRequest,
    zone: Zone,
) -> Result<Report, Problem> {
    let period = period::params(request, zone)?
        .parse::<PeriodParams>()?
        .period(zone)?;
    Ok(service.ledger.report(period).await?)
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let report = asked_for(&service, &request, session.zone).await?;
    render(&Shown {
        frame: Frame::new(session, &request),
        report,
    })
}

pub(super) async fn download(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let report = asked_for(&service, &request, session.zone).await?;
    Ok(csv_attachment(
        &period::file_name("report", report.period, session.zone),
        futures_util::stream::iter([Ok(export::csv::with_period(
            &export::csv::report(&report)?,
            report.period,
        )?
        .into())]),
    ))
}
