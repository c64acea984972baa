//! What stays of a body that was erased or pruned: what it said of money, as the profile of that time read it. A
//! rebuild merges that in the body's place. It is stored, as JSON lists to keep it short, so fields only ever go at the end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::reading::{Held, HoldReason, Reading};
use crate::projection::{
    Amount, Answer, Event, FactName, FactState, Key, Kind, Labels, Observation, Removal, Statement,
};
use crate::time::Moment;

/// In place of a detail, which may quote the body.
pub(crate) const ERASED: &str = "its body was erased";

/// An observation's labels, fingerprint and facts, and whether it was successful, closed and outstanding.
#[derive(Serialize, Deserialize)]
struct Said(
    Labels,
    String,
    BTreeMap<FactName, (FactState, Option<Amount>)>,
    bool,
    bool,
    Option<bool>,
);

impl Said {
    fn of(observation: &Observation, removal: Removal) -> Self {
        let Observation {
            mut labels,
            fingerprint,
            facts,
            successful,
            closed,
            outstanding,
            ..
        } = observation.clone();
        labels.retain(|label, _| removal.keeps(*label));
        let facts = facts
            .into_iter()
            .map(|(name, said)| (name, (said.state, said.amount)));
        Self(
            labels,
            fingerprint,
            facts.collect(),
            successful,
            closed,
            outstanding,
        )
    }

    fn observation(self) -> Observation {
        let Self(labels, fingerprint, facts, successful, closed, outstanding) = self;
        let facts = facts
            .into_iter()
            .map(|(name, (state, amount))| (name, Statement { state, amount }));
        Observation {
            labels,
            data: RawValue::NULL.to_owned(),
            fingerprint,
            facts: facts.collect(),
            successful,
            closed,
            outstanding,
        }
    }
}

/// The body's digest, its resource, and its version, time and statements, or why it was held.
#[derive(Serialize, Deserialize)]
pub(crate) struct EventRemains(
    String,
    Option<(Kind, String)>,
    Result<(i64, Moment, Said), HoldReason>,
);

impl EventRemains {
    /// By which a repeat of a removed body is known.
    pub fn digest(body: &[u8]) -> String {
        hex::encode(&Sha256::digest(body)[..12])
    }

    pub fn stored_digest(remains: &[u8]) -> Option<String> {
        serde_json::from_slice(remains)
            .ok()
            .map(|Self(digest, ..)| digest)
    }

    pub fn encode(
        digest: String,
        key: Option<&Key>,
        reading: &Reading,
        removal: Removal,
    ) -> serde_json::Result<Vec<u8>> {
        let said = match &reading.event {
            Ok(event) => Ok((
                event.version,
                event.occurred_at,
                Said::of(&event.observation, removal),
            )),
            Err(held) => Err(held.reason),
        };
        serde_json::to_vec(&Self(
            digest,
            key.map(|key| (key.kind, key.id.clone())),
            said,
        ))
    }

    pub fn read(remains: &[u8], id: &str, received_at: Moment) -> Reading {
        let damaged = Self(String::new(), None, Err(HoldReason::Unreadable));
        let Self(_, key, said) = serde_json::from_slice(remains).unwrap_or(damaged);
        Reading {
            key: key.map(|(kind, id)| Key { kind, id }),
            event: said
                .map(|(version, occurred_at, said)| Event {
                    id: id.to_owned(),
                    version,
                    occurred_at,
                    received_at,
                    observation: said.observation(),
                })
                .map_err(|reason| Held {
                    reason,
                    detail: ERASED.to_owned(),
                }),
        }
    }
}

type Answered = (Option<i64>, BTreeMap<FactName, Moment>, Said);

/// An answer's version, times and statements, or why it could not be read.
#[derive(Serialize, Deserialize)]
pub(crate) struct AnswerRemains(Result<Answered, String>);

impl AnswerRemains {
    pub fn encode(
        answer: &Result<Answer, String>,
        removal: Removal,
    ) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&Self(match answer {
            Ok(answer) => Ok((
                answer.version,
                answer.moved_at.clone(),
                Said::of(&answer.observation, removal),
            )),
            Err(_) if removal == Removal::Erasure => Err(ERASED.to_owned()),
            Err(why) => Err(why.clone()),
        }))
    }

    pub fn read(remains: &[u8], began_at: Moment) -> Result<Answer, String> {
        let Self(answered) =
            serde_json::from_slice(remains).map_err(|_| "its remains are damaged")?;
        answered.map(|(version, moved_at, said)| Answer {
            version,
            began_at,
            moved_at,
            observation: said.observation(),
        })
    }
}
