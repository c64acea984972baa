//! The first page: is all well?

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use bigdecimal::{BigDecimal, ToPrimitive, Zero};

use super::page::{Done, Frame, Rendered, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::ledger::report::AgedRow;
use crate::ledger::status::{Problem, ProblemName, Status};
use crate::time::{HOUR, Moment};

const HOURS: u32 = 48;

struct Banner {
    is_grave: bool,
    title: &'static str,
    detail: String,
    link: Option<&'static str>,
    to_acknowledge: Option<ProblemName>,
}

struct Bar {
    hour: String,
    events: i64,
    /// In percent of the highest.
    height: i64,
}

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "overview.html")]
struct Overview {
    frame: Frame,
    status: Status,
    banners: Vec<Banner>,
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

    /// Settled and fees, in percent of funded.
    fn paid_out(row: &AgedRow) -> Option<u8> {
        let is_comparable = row.account.kind.settles_its_funding() && !row.sums.funded.is_zero();
        is_comparable.then(|| {
            ((&row.sums.settled + &row.sums.fees) * BigDecimal::from(100) / &row.sums.funded)
                .to_u8()
                .unwrap_or(100)
                .min(100)
        })
    }
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let status = service.status().await?;
    let first_hour = Moment::now().floor(HOUR) - HOUR * (HOURS - 1);
    let traffic = service.ledger.events().traffic(first_hour).await?;
    let peak = traffic.values().copied().max().unwrap_or(0);
    let bars = (0..HOURS)
        .map(|index| first_hour + HOUR * index)
        .map(|hour| {
            let events = traffic.get(&hour).copied().unwrap_or(0);
            Bar {
                hour: service.settings.zone.format(hour, "%b %-d, %H:%M %Z"),
                events,
                height: (events * 100 + peak - 1).max(0) / peak.max(1),
            }
        });
    render(&Overview {
        frame: Frame::new(session, &request),
        banners: banners(&status),
        bars: bars.collect(),
        peak,
        totals: service.ledger.reports().by_age().await?,
        webhook_address: service.settings.listen.to_string(),
        status,
    })
}

pub(super) async fn acknowledge(
    session: Session,
    service: Data<Service>,
    name: Path<String>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    service.acknowledge(&name).await?;
    Ok(Done::Acknowledged.back_to("/"))
}

/// The status's problems, and one remark on the set-up.
fn banners(status: &Status) -> Vec<Banner> {
    let no_api = (!status.fetches.enabled).then(|| Banner {
        is_grave: false,
        title: "Reconciliation is switched off",
        detail: "A lost webhook will go unnoticed. Set RELAY_API_URL and RELAY_ACCESS_KEY."
            .to_owned(),
        link: None,
        to_acknowledge: None,
    });
    status.problems.iter().map(banner).chain(no_api).collect()
}

fn banner(Problem { name, detail }: &Problem) -> Banner {
    use ProblemName::*;
    let (title, link) = match name {
        ApplyingStalled => (
            "Events are not being applied",
            Some("/events?status=pending"),
        ),
        BacklogUnserved => ("A handler is not running", Some("/pushes?status=pending")),
        PushesFailing => ("Pushes are failing", Some("/pushes?status=pending")),
        PushesDead => ("Pushes are dead", Some("/pushes?status=dead")),
        HeldEvents => ("Events could not be read", Some("/events?status=held")),
        BadKey => ("Relay refuses the access key", None),
        FetchingPaused => ("Fetching is paused", None),
        DeliveriesRejected => ("Deliveries were rejected", Some("/quarantine")),
        DeliveriesLost => ("Rejected deliveries were dropped", None),
        DeliveriesTooLarge => ("Deliveries were too large", None),
        LogGrowing => ("The database's log is growing", None),
    };
    let is_grave = !matches!(name, HeldEvents | FetchingPaused);
    Banner {
        is_grave,
        title,
        detail: detail.clone(),
        link,
        to_acknowledge: Some(*name).filter(|name| name.counts_things_past()),
    }
}
