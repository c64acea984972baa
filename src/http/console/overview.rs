//! The first page: is all well?

use actix_web::HttpRequest;
use actix_web::web::Data;
use askama::Template;
use bigdecimal::{BigDecimal, ToPrimitive, Zero};

use super::page::{Frame, Rendered, render};
use super::session::Session;
use super::words;
use crate::http::Service;
use crate::ledger::{AgedRow, Status};
use crate::store::traffic;
use crate::time::{HOUR, Moment};

const HOURS: u32 = 48;

struct Banner {
    is_grave: bool,
    title: String,
    advice: &'static str,
    link: Option<&'static str>,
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
    books: Vec<AgedRow>,
    webhook_address: String,
}

impl Overview {
    fn attention_count(&self) -> i64 {
        self.status.attention.values().sum()
    }

    fn awaiting(&self) -> Vec<&AgedRow> {
        self.books.iter().filter(|row| !row.sums.awaiting_settlement.is_zero()).collect()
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

pub(super) async fn show(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let status = service.status().await?;
    let first_hour = Moment::now().floor(HOUR) - HOUR * (HOURS - 1);
    let traffic = traffic::since(&mut service.ledger.store.read().await?, first_hour).await?;
    let peak = traffic.values().copied().max().unwrap_or(0);
    let bars = (0..HOURS).map(|index| first_hour + HOUR * index).map(|hour| {
        let events = traffic.get(&hour).copied().unwrap_or(0);
        Bar {
            hour: hour.utc().format("%b %-d, %H:00").to_string(),
            events,
            height: (events * 100 + peak - 1).max(0) / peak.max(1),
        }
    });
    render(&Overview {
        frame: Frame::new(session, &request),
        banners: banners(&status),
        bars: bars.collect(),
        peak,
        books: service.ledger.books_by_age().await?,
        webhook_address: service.settings.listen.to_string(),
        status,
    })
}

fn banners(Status { events, fetches, forwards, quarantine, .. }: &Status) -> Vec<Banner> {
    let is_stuck = events.oldest_pending_at.is_some_and(|oldest| Moment::now().since(oldest.0).as_secs() > 60);
    let counted = |what: &str, count: i64| (count > 0).then(|| format!("{what}: {}", words::grouped(count)));
    let all = [
        (
            fetches.bad_key.then(|| "Relay refuses the access key".to_owned()),
            true,
            "Nothing can be fetched. Correct RELAY_ACCESS_KEY and restart; `relay-receiver doctor` tries it.",
            None,
        ),
        (
            counted("Deliveries with the right signature and the wrong time", quarantine.timestamp_out_of_tolerance),
            true,
            "This machine's clock has probably drifted. Set it, then admit them: Relay will not send them again.",
            Some("/quarantine?cause=timestamp_out_of_tolerance"),
        ),
        (
            counted("Deliveries that match no secret", quarantine.no_secret_matches),
            true,
            "If they are Relay's, correct RELAY_WEBHOOK_SECRET and restart, and they are let in. At most 10,000 are kept.",
            Some("/quarantine?cause=no_secret_matches"),
        ),
        (
            counted("Events that are not being applied", if is_stuck { events.pending } else { events.failing }),
            true,
            "They are stored safely. The log says what is wrong.",
            Some("/events?status=pending"),
        ),
        (
            counted("Dead pushes", forwards.dead),
            true,
            "Your app refused them for three days, and later changes wait behind them. Mend the app, then retry.",
            Some("/pushes?status=dead"),
        ),
        (
            counted("Held events", events.held),
            false,
            "They change no fact. `relay-receiver doctor` shows whether the profile needs a correction.",
            Some("/events?status=held"),
        ),
        (
            (!fetches.enabled).then(|| "Reconciliation is switched off".to_owned()),
            false,
            "A lost webhook will go unnoticed. Set RELAY_API_URL and RELAY_ACCESS_KEY.",
            None,
        ),
    ];
    all.into_iter()
        .filter_map(|(title, is_grave, advice, link)| Some(Banner { is_grave, title: title?, advice, link }))
        .collect()
}
