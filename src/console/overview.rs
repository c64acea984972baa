//! The first page: is all well?

use actix_web::HttpRequest;
use actix_web::web::{Data, Path};
use askama::Template;
use bigdecimal::Zero;

use super::action::Action;
use super::notice::Done;
use super::page::{Frame, Rendered, render};
use super::session::Session;
use crate::http::Service;
use crate::http::params::{AcknowledgeParams, Params};
use crate::ledger::report::AgedRow;
use crate::ledger::status::{ProblemName, Status};
use crate::support::time::{HOUR, Moment};
use crate::words;

const HOURS: u32 = 48;

struct Bar {
    hour: String,
    events: i64,
    /// In percent of the highest.
    height: i64,
}

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "overview.html")]
struct Overview {
    frame: Frame,
    status: Status,
    bars: Vec<Bar>,
    peak: i64,
    totals: Vec<AgedRow>,
    webhook_address: String,
}

impl Overview {
    fn attention_count(&self) -> i64 {
        self.status
            .attention
            .values()
            .chain(self.status.orders.attention.values())
            .sum()
    }

    fn awaiting(&self) -> Vec<&AgedRow> {
        self.totals
            .iter()
            .filter(|row| !row.sums.awaiting_settlement.is_zero())
            .collect()
    }

    /// What came in, less what was seen to go out. A wallet's deposits are not meant to.
    fn difference(row: &AgedRow) -> Option<String> {
        let AgedRow { account, sums, .. } = row;
        account.kind.settles_its_funding().then(|| {
            (&sums.funded + sums.unfunded() - &sums.settled - &sums.fees).to_plain_string()
        })
    }

    fn style(name: &ProblemName) -> (&'static str, &'static str) {
        match name {
            ProblemName::HeldEvents | ProblemName::FetchingPaused => ("warn", "!"),
            _ => ("bad", "✕"),
        }
    }
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (status, zone) = (service.status().await?, session.zone);
    let first_hour = Moment::now().floor(HOUR) - HOUR * (HOURS - 1);
    let traffic = service.ledger.events().traffic(first_hour).await?;
    let peak = traffic.values().copied().max().unwrap_or(0);
    let bars = (0..HOURS)
        .map(|index| first_hour + HOUR * index)
        .map(|hour| {
            let events = traffic.get(&hour).copied().unwrap_or(0);
            Bar {
                hour: zone.format(hour, "%b %-d, %H:%M %Z"),
                events,
                height: (events * 100 + peak - 1).max(0) / peak.max(1),
            }
        });
    render(&Overview {
        frame: Frame::new(session, &request),
        bars: bars.collect(),
        peak,
        totals: service.ledger.report_by_age().await?,
        webhook_address: service.settings.listen.to_string(),
        status,
    })
}

pub(super) async fn acknowledge(
    action: Action,
    service: Data<Service>,
    name: Path<String>,
    request: HttpRequest,
) -> Rendered {
    let AcknowledgeParams { up_to } = Params::of(&request).parse()?;
    service.acknowledge(&name, up_to, action.remark()?).await?;
    action.done(Done::Acknowledged)
}
