//! A resource's history and pushes, in plain words.

use super::words::{body_link, label};
use crate::ledger::forwards::{Forward, ForwardStatus};
use crate::ledger::resources::HistoryEntry;
use crate::time::Timestamp;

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
            "held" | "late" => "warn",
            "event" | "fetch" => "busy",
            _ => "plain",
        }
    }
}

/// Oldest first.
pub(super) fn lines(history: Vec<HistoryEntry>, pushes: Vec<Forward>) -> Vec<Line> {
    let mut lines: Vec<Line> = history
        .iter()
        .rev()
        .flat_map(|entry| [Some(line(entry)), repeat(entry)])
        .flatten()
        .collect();
    lines.extend(pushes.iter().rev().filter_map(push));
    lines.sort_by_key(|line| line.at);
    lines
}

fn line(entry: &HistoryEntry) -> Line {
    let (reason, detail) = (
        entry.reason.as_deref().unwrap_or_default(),
        entry.detail.as_deref().unwrap_or_default(),
    );
    let effect = effect(&entry.changed);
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
        ("fetch", _) => (
            "fetch",
            fetch_title(reason),
            format!("It changed nothing: {detail}."),
        ),
        ("dismissal", _) => (
            "dismissal",
            format!("Dismissed: {}", label(reason).to_lowercase()),
            detail.to_owned(),
        ),
        _ => ("rebuild", "Its events were read again".to_owned(), effect),
    };
    Line {
        at: entry.at,
        sort,
        title,
        text,
        body: entry.event_id.as_ref().map(|id| body_link("events", id)),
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
    let sentence = |change: &String| match change.split_once('.') {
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
    let whom = if handler == crate::jobs::forward::push::NAME {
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
        sort: "push",
        title,
        text,
        body: None,
    })
}
