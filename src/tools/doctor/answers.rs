//! Proposes the paths of the resource and of its version in a GET response.

use std::collections::BTreeSet;

use super::Sample;
use super::draft::{Certainty, Choice, Draft, is_writable};
use super::words;
use crate::relay::profile::Profile;
use crate::support::json::Json;

const MAX_DEPTH: usize = 3;

pub(super) fn propose(profile: &Profile, sample: &Sample, draft: &mut Draft) {
    let (mut wrappers, mut versions, mut has_version) = (BTreeSet::new(), BTreeSet::new(), false);
    for (key, body) in &sample.answers {
        let Ok(json) = Json::parse(body) else {
            continue;
        };
        let Some((data, version)) = profile
            .key_of_answer(key.kind, body)
            .and_then(|_| profile.unwrap_answer(body).ok())
        else {
            let ids = &profile.of(key.kind).id.0;
            let id = |json: &Json| {
                Some(
                    ids.iter()
                        .map(|path| path.find(json)?.scalar())
                        .collect::<Option<Vec<_>>>()?
                        .join(":"),
                )
            };
            find_objects(
                "",
                &json,
                MAX_DEPTH,
                &|json| id(json).as_ref() == Some(&key.id),
                &mut wrappers,
            );
            continue;
        };
        has_version |= version.is_some();
        for json in [&json, &data] {
            let Json::Object(members) = json else {
                continue;
            };
            let is_version = |name: &str| words::of(name).join(" ") == "resource version";
            versions.extend(
                members
                    .keys()
                    .filter(|name| is_version(name) && is_writable(name))
                    .map(ToString::to_string),
            );
        }
    }
    wrappers.remove(&profile.api.answer_wrapper);
    versions.retain(|name| !has_version && *name != profile.api.answer_version);
    for (key, names, evidence) in [
        (
            "api.answer_wrapper",
            wrappers,
            "the id that was asked for is inside it",
        ),
        ("api.answer_version", versions, "its name fits"),
    ] {
        if !names.is_empty() {
            let certainty = if names.len() == 1 {
                Certainty::Proposed
            } else {
                Certainty::Undecided
            };
            draft.propose(
                key.to_owned(),
                certainty,
                names
                    .into_iter()
                    .take(3)
                    .map(|name| Choice {
                        value: name.into(),
                        evidence: evidence.to_owned(),
                    })
                    .collect(),
            );
        }
    }
}

fn find_objects(
    path: &str,
    json: &Json,
    depth: usize,
    is_wanted: &dyn Fn(&Json) -> bool,
    found: &mut BTreeSet<String>,
) {
    match json {
        _ if is_wanted(json) => drop(found.insert(path.to_owned())),
        Json::Object(members) if depth > 0 => {
            for (name, json) in members
                .iter()
                .filter(|(name, _)| is_writable(name) && !name.contains('.'))
            {
                find_objects(
                    format!("{path}.{name}").trim_start_matches('.'),
                    json,
                    depth - 1,
                    is_wanted,
                    found,
                );
            }
        }
        _ => {}
    }
}
