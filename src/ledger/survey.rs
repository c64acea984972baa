//! Holds a profile against what Relay has really sent.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Ledger;
use crate::json::{Json, excerpt};
use crate::projection::Kind;
use crate::relay::envelope::Envelope;
use crate::relay::profile::{Field, Profile};
use crate::store::events::{self, EventStatus, StoredEvent};
use crate::store::{PageRequest, journal, resources};

const RECENT_EVENTS: usize = 20_000;
const RECENT_HELD: usize = 1000;
const RECENT_ANSWERS: usize = 200;
/// Of each tally, since what is tallied comes from outside.
const MAX_NAMES: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Tally(pub BTreeMap<String, usize>);

impl Tally {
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
    pub present: Tally,
    /// The profile's paths that some body has.
    pub matched: BTreeSet<String>,
    pub types: Tally,
    /// Values of the status fields that the profile gives no meaning.
    pub unknown_values: BTreeMap<Field, Tally>,
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub events: usize,
    pub kinds: BTreeMap<Kind, KindSurvey>,
    pub unknown_types: Tally,
    /// Why events would be held.
    pub held: Tally,
    pub unreadable_answers: Tally,
    /// Fields of unreadable answers in which the resource was found.
    pub wrappers: Tally,
}

impl Ledger {
    pub async fn survey(&self, profile: &Profile) -> Result<Survey> {
        let mut survey = Survey::default();
        let mut conn = self.store.read().await?;
        let newest = |limit| PageRequest { newest_first: true, ..PageRequest::first(limit) };
        let (mut next, mut oldest) = (Some(newest(500)), i64::MAX);
        while let Some(request) = next.filter(|_| survey.events < RECENT_EVENTS) {
            let page = events::scan(&mut conn, request).await?;
            next = request.following(&page);
            oldest = page.items.first().map_or(oldest, |event| event.seq);
            page.items.iter().for_each(|event| survey.event(profile, event));
        }
        let older = PageRequest { after: Some(oldest), ..newest(RECENT_HELD) };
        for held in events::list(&mut conn, Some(EventStatus::Held), None, older).await?.items {
            events::load(&mut conn, &[held.seq]).await?.iter().for_each(|event| survey.event(profile, event));
        }
        for (resource, step) in journal::recent_answers(&mut conn, RECENT_ANSWERS).await? {
            let Some(key) = resources::keys_by_seq(&mut conn, &[resource]).await?.remove(&resource) else { continue };
            let body = journal::answer_at(&mut conn, resource, step).await?.unwrap_or_default();
            if let Err(detail) = profile.read_answer(&key, &body, self.clock.now()) {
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
        if let Err(held) = profile.read_event(&event.id, &event.body, event.received_at).event {
            self.held.add(&format!("{}: {}", held.reason, held.detail));
        }
        let Ok(envelope) = Envelope::parse(&event.body) else { return };
        let Some(event_type) = envelope.scalar("type") else { return };
        let Some((kind, _)) = profile.classify(&event_type) else {
            return self.unknown_types.add(&excerpt(&event_type));
        };
        self.kinds.entry(kind).or_default().types.add(&excerpt(&event_type));
        if let Ok(data) = envelope.member("data") {
            self.data(profile, kind, &data);
        }
    }

    fn data(&mut self, profile: &Profile, kind: Kind, data: &Json) {
        let (survey, spellings) = (self.kinds.entry(kind).or_default(), profile.of(kind));
        survey.bodies += 1;
        tally_paths("", data, &mut survey.present);
        let scalar = |path: &String| data.at(path).and_then(Json::scalar);
        survey.matched.extend(
            spellings.id.0.iter().chain(spellings.fields.values()).filter(|path| scalar(path).is_some()).cloned(),
        );
        for (field, path) in &spellings.fields {
            let mut known = spellings.values.iter().filter(|(word, _)| word.field() == *field).peekable();
            if let Some(value) = scalar(path).filter(|_| known.peek().is_some())
                && !known.any(|(_, names)| names.has(value))
            {
                survey.unknown_values.entry(*field).or_default().add(&excerpt(value));
            }
        }
    }

    fn unreadable_answer(&mut self, profile: &Profile, kind: Kind, body: &[u8], detail: &str) {
        self.unreadable_answers.add(&format!("{kind}: {detail}"));
        let Ok(Json::Object(members)) = Json::parse(body) else { return };
        let spellings = profile.of(kind);
        let holds_resource =
            |json: &Json| spellings.id.0.iter().chain(spellings.fields.values()).any(|path| json.at(path).is_some());
        if !holds_resource(&Json::Object(members.clone())) {
            members
                .iter()
                .filter(|(_, json)| holds_resource(json))
                .for_each(|(name, _)| self.wrappers.add(&excerpt(name)));
        }
    }
}

fn tally_paths(path: &str, json: &Json, tally: &mut Tally) {
    let below = |step: &str| if path.is_empty() { excerpt(step) } else { format!("{path}.{}", excerpt(step)) };
    match json {
        Json::Object(members) => members.iter().for_each(|(name, json)| tally_paths(&below(name), json, tally)),
        Json::List(items) => items.iter().take(1).for_each(|json| tally_paths(&below("0"), json, tally)),
        Json::Null => {}
        _ => tally.add(path),
    }
}
