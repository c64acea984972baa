//! Holds a profile against what Relay has really sent.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Profiles;
use crate::json::{Json, excerpt};
use crate::ledger::PageRequest;
use crate::ledger::events::{self, EventStatus, StoredEvent};
use crate::ledger::resources::{self, journal};
use crate::projection::Kind;
use crate::relay::envelope::Envelope;
use crate::relay::profile::{Field, Profile};

const RECENT_EVENTS: usize = 20_000;
const RECENT_HELD: usize = 1000;
const RECENT_ANSWERS: usize = 200;
/// In each count, since what is counted comes from outside.
const MAX_NAMES: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Counts(pub BTreeMap<String, usize>);

impl Counts {
    fn add(&mut self, name: &str) {
        if self.0.len() < MAX_NAMES || self.0.contains_key(name) {
            *self.0.entry(name.to_owned()).or_default() += 1;
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct KindSurvey {
    pub bodies: usize,
    /// The paths that the bodies have.
    pub present: Counts,
    /// The profile's paths that some body has.
    pub matched: BTreeSet<String>,
    pub types: Counts,
    /// Values of the status fields that the profile gives no meaning.
    pub unknown_values: BTreeMap<Field, Counts>,
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub events: usize,
    pub kinds: BTreeMap<Kind, KindSurvey>,
    pub unknown_types: Counts,
    /// Why events would be held.
    pub held: Counts,
    pub unreadable_answers: Counts,
    /// Fields of unreadable answers in which the resource was found.
    pub wrappers: Counts,
}

impl Profiles<'_> {
    pub async fn survey(self, profile: &Profile) -> Result<Survey> {
        let mut survey = Survey::default();
        let mut conn = self.0.store.read().await?;
        let (mut pager, mut oldest) = (PageRequest::newest(500).pager(), i64::MAX);
        while survey.events < RECENT_EVENTS
            && let Some(events) = pager
                .next(|page| events::sql::scan(&mut conn, page))
                .await?
        {
            oldest = events.first().map_or(oldest, |event| event.seq);
            events.iter().for_each(|event| survey.event(profile, event));
        }
        let older = PageRequest {
            after: Some(oldest),
            ..PageRequest::newest(RECENT_HELD)
        };
        for held in events::sql::list(&mut conn, Some(EventStatus::Held), None, older)
            .await?
            .items
        {
            events::sql::load(&mut conn, &[held.seq])
                .await?
                .iter()
                .for_each(|event| survey.event(profile, event));
        }
        for (resource, step) in journal::recent_answers(&mut conn, RECENT_ANSWERS).await? {
            let Some(key) = resources::sql::keys_by_seq(&mut conn, &[resource])
                .await?
                .remove(&resource)
            else {
                continue;
            };
            let body = journal::answer_at(&mut conn, resource, step)
                .await?
                .unwrap_or_default();
            if let Err(detail) = profile.read_answer(&key, &body, self.0.clock.now()) {
                survey.unreadable_answer(profile, key.kind, &body, &detail);
            } else if let Ok((data, _)) = profile.unwrap_answer(&body) {
                survey.data(profile, key.kind, &data);
            }
        }
        Ok(survey)
    }
}

impl Survey {
    fn event(&mut self, profile: &Profile, event: &StoredEvent) {
        self.events += 1;
        if let Err(held) = profile
            .read_event(&event.id, &event.body, event.received_at)
            .event
        {
            self.held.add(&format!("{}: {}", held.reason, held.detail));
        }
        let Ok(envelope) = Envelope::parse(&event.body) else {
            return;
        };
        let Some(event_type) = envelope.scalar("type") else {
            return;
        };
        let Some((kind, _)) = profile.classify(&event_type) else {
            return self.unknown_types.add(&excerpt(&event_type));
        };
        self.kinds
            .entry(kind)
            .or_default()
            .types
            .add(&excerpt(&event_type));
        if let Ok(data) = envelope.member("data") {
            self.data(profile, kind, &data);
        }
    }

    fn data(&mut self, profile: &Profile, kind: Kind, data: &Json) {
        let (survey, spellings) = (self.kinds.entry(kind).or_default(), profile.of(kind));
        survey.bodies += 1;
        count_paths("", data, &mut survey.present);
        let scalar = |path: &String| data.at(path).and_then(Json::scalar);
        survey.matched.extend(
            spellings
                .id
                .0
                .iter()
                .chain(spellings.fields.values())
                .filter(|path| scalar(path).is_some())
                .cloned(),
        );
        for (field, path) in &spellings.fields {
            let mut known = spellings
                .values
                .iter()
                .filter(|(meaning, _)| meaning.field() == *field)
                .peekable();
            if let Some(value) = scalar(path).filter(|_| known.peek().is_some())
                && !known.any(|(_, names)| names.has(value))
            {
                survey
                    .unknown_values
                    .entry(*field)
                    .or_default()
                    .add(&excerpt(value));
            }
        }
    }

    fn unreadable_answer(&mut self, profile: &Profile, kind: Kind, body: &[u8], detail: &str) {
        self.unreadable_answers.add(&format!("{kind}: {detail}"));
        let Ok(Json::Object(members)) = Json::parse(body) else {
            return;
        };
        let spellings = profile.of(kind);
        let holds_resource = |json: &Json| {
            spellings
                .id
                .0
                .iter()
                .chain(spellings.fields.values())
                .any(|path| json.at(path).is_some())
        };
        if !holds_resource(&Json::Object(members.clone())) {
            members
                .iter()
                .filter(|(_, json)| holds_resource(json))
                .for_each(|(name, _)| self.wrappers.add(&excerpt(name)));
        }
    }
}

fn count_paths(path: &str, json: &Json, counts: &mut Counts) {
    let below = |step: &str| {
        if path.is_empty() {
            excerpt(step)
        } else {
            format!("{path}.{}", excerpt(step))
        }
    };
    match json {
        Json::Object(members) => members
            .iter()
            .for_each(|(name, json)| count_paths(&below(name), json, counts)),
        Json::List(items) => items
            .iter()
            .take(1)
            .for_each(|json| count_paths(&below("0"), json, counts)),
        Json::Null => {}
        _ => counts.add(path),
    }
}
