//! The history and pushes of a resource or an order, in plain words.

use actix_web::HttpRequest;

use super::page::{Frame, newest_first};
use crate::http::Service;
use crate::http::params::{NoFilter, Params};
use crate::http::problem::Problem;
use crate::ledger::PageRequest;
use crate::ledger::history::HistoryEntry;
use crate::ledger::outbox::{Forward, ForwardStatus};
use crate::ledger::seq::SubjectSeq;
use crate::rules::Key;
use crate::support::time::Timestamp;
use crate::words::{body_link, label, resource_link};

pub(super) struct Line {
    pub at: Timestamp,
    /// A word for the sort of line.
    pub sort: &'static str,
    pub title: String,
    pub text: String,
    pub body: Option<String>,
}

impl Line {
    pub fn style(&self) -> &'static str {
        match self.sort {
            "failed" => "bad",
            "held" | "late" | "doubted" => "warn",
            "event" | "fetch" | "payment" => "busy",
            _ => "plain",
        }
    }
}

/// The page that was asked for, oldest first, and the link to earlier lines.
pub(super) async fn of(
    service: &Service,
    seq: SubjectSeq,
    key: Option<&Key>,
    frame: &Frame,
    request: &HttpRequest,
) -> Result<(Vec<Line>, Option<String>), Problem> {
    let (NoFilter {}, page) = newest_first(Params::of_form(request))?;
    let history = service.ledger.history(seq, page).await?;
    let pushes = PageRequest::newest(if page.after.is_none() { page.limit } else { 0 });
    let pushes = service.ledger.outbox().of_subject(seq, pushes).await?;
    let older = frame.next(&history);
    Ok((lines(key, history.items, pushes.items), older))
}

/// The history stays in the order that it took effect, so that it ends in what is so. Only repeats and pushes go by
/// their times.
fn lines(key: Option<&Key>, history: Vec<HistoryEntry>, pushes: Vec<Forward>) -> Vec<Line> {
    let mut others: Vec<Line> = history
        .iter()
        .filter_map(repeat)
        .chain(pushes.iter().rev().filter_map(push))
        .collect();
    others.sort_by_key(|line| line.at);
    let (mut others, mut lines) = (others.into_iter().peekable(), Vec::new());
    for entry in history.iter().rev() {
        lines.extend(std::iter::from_fn(|| {
            others.next_if(|other| other.at < entry.at)
        }));
        lines.push(line(key, entry));
    }
    lines.extend(others);
    lines
}

fn line(key: Option<&Key>, entry: &HistoryEntry) -> Line {
    let (reason, detail) = (
        entry.reason.as_deref().unwrap_or_default(),
        entry.detail.as_deref().unwrap_or_default(),
    );
    let effect = effect(&entry.changed);
    let outcome = || {
        let so_far = format!("It had {detail} by then.");
        if entry.changed.is_empty() {
            so_far
        } else {
            format!("{effect} {so_far}")
        }
    };
    let (sort, title, text) = match (entry.entry_type.as_str(), entry.outcome.as_deref()) {
        ("event", Some("held")) => (
            "held",
            event_title(entry),
            format!("It could not be applied, and changed no fact: {detail}."),
        ),
        ("event", _) if entry.late == Some(true) => (
            "late",
            event_title(entry),
            format!("It arrived after a newer event. {effect}"),
        ),
        ("event", _) => ("event", event_title(entry), effect),
        ("fetch", Some("merged")) => ("fetch", fetch_title(reason), effect),
        ("fetch", outcome) => (
            if outcome == Some("unconfirmed") {
                "doubted"
            } else {
                "failed"
            },
            fetch_title(reason),
            format!("It changed nothing: {detail}."),
        ),
        ("dismissal", _) => (
            "dismissal",
            format!("Dismissed: {}", label(reason).to_lowercase()),
            detail.to_owned(),
        ),
        ("placed", _) => ("order", "It was placed".to_owned(), outcome()),
        ("edited", _) => ("order", "Its terms were changed".to_owned(), outcome()),
        ("expiry", _) => ("order", "Its time ran out".to_owned(), outcome()),
        ("cancellation", _) => ("order", "It was cancelled".to_owned(), outcome()),
        ("acceptance", _) => (
            "order",
            "It was accepted".to_owned(),
            format!("{effect} {detail}"),
        ),
        ("payment", _) => (
            "payment",
            format!("The payment {reason} changed"),
            outcome(),
        ),
        ("erasure", _) => (
            "erasure",
            "Its bodies, data and reference were erased".to_owned(),
            String::new(),
        ),
        _ if key.is_some() => (
            "rebuild",
            "It was worked out again".to_owned(),
            "The lines above say how each body is read now.".to_owned(),
        ),
        _ => ("rebuild", "It was worked out again".to_owned(), effect),
    };
    Line {
        at: entry.at,
        sort,
        title: entry
            .who
            .as_ref()
            .map(|who| format!("{title}, by {who}"))
            .unwrap_or(title),
        text,
        body: match &entry.event_id {
            _ if !entry.has_body => None,
            Some(id) => Some(body_link("events", id)),
            None => key.map(|key| {
                format!(
                    "{}/answers/{}",
                    resource_link(key.kind, &key.id),
                    entry.step
                )
            }),
        },
    }
}

fn event_title(entry: &HistoryEntry) -> String {
    let version = entry
        .version
        .map(|version| format!(", version {version}"))
        .unwrap_or_default();
    format!(
        "{}{version}",
        entry
            .event_type
            .as_deref()
            .unwrap_or("An event with no type")
    )
}

fn fetch_title(cause: &str) -> String {
    let why = match cause {
        "request" => "on request",
        "sweep" => "because it was unfinished and silent",
        "retry" => "again, after a failure",
        "confirmation" => "to confirm the answer before",
        "contradiction" => "because an event contradicted the answer before",
        "late_money" => "one last time, in case money came late",
        doubt => &format!("because of a doubt: {}", label(doubt).to_lowercase()),
    };
    format!("Asked Relay {why}")
}

fn effect(changed: &[String]) -> String {
    let sentence = |change: &String| match change
        .replace("order.attention.", "attention.")
        .split_once('.')
    {
        Some(("order", "paid")) => "It became paid, which is the signal to ship.".to_owned(),
        Some(("order", "restored")) => "It became paid again.".to_owned(),
        Some(("order", "review")) => "It needs a review.".to_owned(),
        Some(("order", state)) => format!("It became {state}."),
        Some(("status", status)) => format!("Relay's status became “{status}”."),
        Some((fact, "amount")) => format!("The {fact} amount changed."),
        Some(("attention", reason)) => {
            format!("It needs attention: {}.", label(reason).to_lowercase())
        }
        Some((fact, "review_required")) => format!("{} needs a review.", label(fact)),
        Some((fact, state)) => format!("{} became {state}.", label(fact)),
        None => "Only details changed.".to_owned(),
    };
    if changed.is_empty() {
        "It changed nothing.".to_owned()
    } else {
        changed.iter().map(sentence).collect::<Vec<_>>().join(" ")
    }
}

fn repeat(entry: &HistoryEntry) -> Option<Line> {
    let (deliveries, at) = entry
        .deliveries
        .filter(|count| *count > 1)
        .zip(entry.last_received_at)?;
    Some(Line {
        at,
        sort: "repeat",
        title: event_title(entry),
        text: format!("It came again, {deliveries} times in all, and counted once."),
        body: None,
    })
}

/// One that has not been tried is left out. One that was taken at once stands at its change's time.
fn push(forward: &Forward) -> Option<Line> {
    let Forward {
        handler,
        attempts,
        error,
        ..
    } = Some(forward).filter(|forward| forward.attempts > 0)?;
    let whom = if handler == crate::jobs::delivery::push::NAME {
        "your app".to_owned()
    } else {
        format!("the handler “{handler}”")
    };
    let (title, text) = match error
        .as_ref()
        .filter(|_| forward.status != ForwardStatus::Delivered)
    {
        None => (
            format!("Told {whom}"),
            format!("It took the change, on try {attempts}."),
        ),
        Some(error) => (
            format!("Could not tell {whom}"),
            format!(
                "Try {attempts} failed: {error}. The push is {}.",
                forward.status
            ),
        ),
    };
    Some(Line {
        at: forward.attempted_at.unwrap_or(forward.written_at),
        sort: if error.is_some() && forward.status != ForwardStatus::Delivered {
            "failed"
        } else {
            "push"
        },
        title,
        text,
        body: None,
    })
}
