//! Creates the observations of each old resource by reading its stored bodies again, as a rebuild does.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::packed::unpack;
use super::remains;
use crate::ledger::events::StoredEvent;
use crate::ledger::rebuild::reread::{Arrivals, BodyReader, publish_differences, reread};
use crate::ledger::seq::{EventSeq, OrderSeq, ResourceSeq};
use crate::ledger::writer::{ResourceDraft, Writer};
use crate::ledger::{journal, profiles, resources};
use crate::relay::profile::Profile;
use crate::relay::reading::{Parsed, Reading};
use crate::rules::{FactName, Key, Label, Observation, ProjectedFact, Projection, ResourceState};
use crate::store::{column_text, values, within_budget};
use crate::support::time::Moment;

/// The number of resources converted in one transaction, unless their rows are large.
const AT_ONCE: i64 = 200;
/// The maximum number of earlier profiles to try on a body.
const MAX_PROFILES: usize = 16;

/// The current profile, and the earlier profiles that no rebuild has replaced. Only a rebuild may remove an event from
/// its resource, so a body that only an earlier profile can read is still read with that profile.
struct Profiles(Profile, Vec<Profile>);

impl BodyReader for Profiles {
    fn event(&self, key: &Key, event: &StoredEvent, was_held: bool) -> Reading {
        let keeps = |reading: &Reading| {
            reading.key.as_ref() == Some(key) && (reading.event.is_ok() || was_held)
        };
        let mut readings = [&self.0]
            .into_iter()
            .chain(&self.1)
            .map(|profile| event.read(profile));
        readings.find(keeps).unwrap_or_else(|| Reading {
            key: None,
            ..event.read(&self.0)
        })
    }

    fn response(&self, key: &Key, body: &[u8], began_at: Moment) -> Result<Parsed, String> {
        let read = |profile: &Profile| profile.read_answer(key, body, began_at);
        read(&self.0).or_else(|why| {
            self.1
                .iter()
                .find_map(|profile| read(profile).ok())
                .ok_or(why)
        })
    }
}

/// A resource as it was last published to the app. The column `data` still holds the state in the old format.
#[derive(sqlx::FromRow)]
struct OldResource {
    seq: ResourceSeq,
    data: Vec<u8>,
    claimant: Option<OrderSeq>,
    status: Option<String>,
    token: Option<String>,
    network: Option<String>,
    reference: Option<String>,
    wallet_id: Option<String>,
    tx_hash: Option<String>,
    funding_state: Option<String>,
    funding_amount: Option<String>,
    settlement_state: Option<String>,
    settlement_amount: Option<String>,
    fee_state: Option<String>,
    fee_amount: Option<String>,
    transfer_state: Option<String>,
}

#[derive(sqlx::FromRow)]
struct OldReading {
    resource: ResourceSeq,
    step: i64,
    event: EventSeq,
    id: String,
    received_at: Moment,
    remains: Option<Vec<u8>>,
}

pub(super) async fn convert_some(writer: &mut Writer<'_>) -> Result<()> {
    let last = writer.head.outdated - 1;
    let sql = "SELECT seq, CAST(length(data) AS BIGINT) FROM resources WHERE seq > $1 AND seq <= $2 ORDER BY seq DESC";
    let sized: Vec<(ResourceSeq, i64)> =
        writer.conn.all(sql, values![last - AT_ONCE, last]).await?;
    let mut seqs = within_budget(&sized);
    seqs.reverse();
    let first = seqs
        .first()
        .map_or((last - AT_ONCE + 1).max(1), |first| first.0);
    writer.head.outdated = first;

    let keys = resources::sql::keys_by_seq(&mut writer.conn, &seqs).await?;
    let mut drafts = writer
        .load_unchecked(&Vec::from_iter(seqs.iter().filter_map(|seq| keys.get(seq))))
        .await?;
    let sql = "SELECT seq, data, nullif(claimant, 0) AS claimant, status, token, network, reference, wallet_id, tx_hash, funding_state, funding_amount,
        settlement_state, settlement_amount, fee_state, fee_amount, transfer_state
        FROM resources LEFT JOIN old_claims ON payment = seq WHERE seq BETWEEN $1 AND $2 ORDER BY seq";
    let old: Vec<OldResource> = writer.conn.all(sql, values![first, last]).await?;
    for (draft, old) in drafts.iter_mut().zip(&old) {
        anyhow::ensure!(
            draft.record.seq == old.seq,
            "the resources changed during the upgrade"
        );
        take_over_state(draft, old);
    }
    add_old_observations(writer, &mut drafts, first, last).await?;

    let earlier = profiles::sql::all(&mut writer.conn)
        .await?
        .into_iter()
        .filter(|(_, is_replaced)| !is_replaced);
    let earlier = earlier
        .filter_map(|(document, _)| Profile::stored(&document).ok())
        .take(MAX_PROFILES);
    let profiles = Profiles((*writer.profile).clone(), earlier.collect());
    reread(writer, &mut drafts, &profiles, &Arrivals::new()).await?;
    writer.project(&mut drafts).await?;
    for (draft, old) in drafts.iter_mut().zip(&old) {
        let mut published = draft.record.clone();
        published
            .state
            .attention
            .clone_from(&draft.stored_attention);
        set_published(&mut published.state.projection, old);
        let differs = published.summary() != draft.record.summary();
        draft.stored = Some(published);
        if differs {
            publish_differences(writer, draft, Some("upgrade"))?;
        }
    }
    writer.save_without_orders(&mut drafts).await?;
    for (table, column) in [("old_readings", "resource"), ("old_claims", "payment")] {
        writer.writes.one(
            &format!("DELETE FROM {table} WHERE {column} BETWEEN $1 AND $2"),
            values![first, last],
        )?;
    }
    Ok(())
}

/// Carries over the attention, the dismissals and the schedule. If the old state is damaged, they start empty.
fn take_over_state(draft: &mut ResourceDraft, old: &OldResource) {
    let mut state: Value = serde_json::from_str(&unpack(&old.data)).unwrap_or_default();
    if let Some(fields) = state.as_object_mut() {
        fields.insert(
            "projection".to_owned(),
            json!(Projection::empty(draft.record.key.kind)),
        );
    }
    if let Ok(state) = serde_json::from_value::<ResourceState>(state) {
        draft.stored_attention.clone_from(&state.attention);
        draft.record.state = state;
    }
    draft.record.order = old.claimant;
    draft.stored_work.clear();
}

/// Links each draft to its events, and adds the observations whose bodies were erased or pruned.
async fn add_old_observations(
    writer: &mut Writer<'_>,
    drafts: &mut [ResourceDraft],
    first: i64,
    last: i64,
) -> Result<()> {
    let seqs: Vec<ResourceSeq> = drafts.iter().map(|draft| draft.record.seq).collect();
    let mut drafts: HashMap<i64, &mut ResourceDraft> = drafts
        .iter_mut()
        .map(|draft| (draft.record.seq.0, draft))
        .collect();
    let sql = "SELECT resource, step, event, id, received_at, digest AS remains FROM old_readings CROSS JOIN events
        WHERE resource BETWEEN $1 AND $2 AND seq = event";
    for old in writer
        .conn
        .all::<OldReading>(sql, values![first, last])
        .await?
    {
        let Some(draft) = drafts.get_mut(&old.resource.0) else {
            continue;
        };
        draft.observations.events.insert(old.step, old.event);
        if let Some(remains) = old.remains {
            let (digest, observation) = remains::of_event(&remains, old.id, old.received_at)?;
            writer.writes.one(
                "UPDATE events SET digest = $2 WHERE seq = $1",
                values![old.event, digest.into_bytes()],
            )?;
            draft.observations.list.push(Observation {
                step: old.step,
                ..observation
            });
        }
    }
    // A response that repeated the one before it had neither a body nor remains of its own.
    let sql = "SELECT remains FROM old_remains WHERE step = (SELECT max(step) FROM journal WHERE subject = $1 AND step <= $2 AND answer IS NOT NULL)";
    if writer
        .conn
        .exists("SELECT 1 FROM old_remains LIMIT 1", vec![])
        .await?
    {
        for line in journal::answered(&mut writer.conn, &seqs).await? {
            let remains = writer
                .conn
                .column::<Vec<u8>>(sql, values![line.subject, line.step])
                .await?
                .pop();
            let observation = remains.and_then(|remains| remains::of_response(&remains, line.at));
            if let Some((draft, observation)) = drafts.get_mut(&line.subject.0).zip(observation) {
                draft.observations.list.push(Observation {
                    step: line.step,
                    ..observation
                });
            }
        }
    }
    drafts
        .values_mut()
        .for_each(|draft| draft.observations.list.sort_by_key(|one| one.step));
    Ok(())
}

/// Restores the labels, states and amounts from the old columns, so that only real differences are published.
fn set_published(projection: &mut Projection, old: &OldResource) {
    for (label, column) in [
        (Label::Status, &old.status),
        (Label::Token, &old.token),
        (Label::Network, &old.network),
        (Label::Reference, &old.reference),
        (Label::WalletId, &old.wallet_id),
        (Label::TxHash, &old.tx_hash),
    ] {
        // A column holds only the start of a very long label.
        if projection.label(label).map(column_text).as_deref() != column.as_deref() {
            projection.labels.remove(&label);
            projection
                .labels
                .extend(column.clone().map(|text| (label, text)));
        }
    }
    for (name, state, amount) in [
        (
            FactName::Funding,
            &old.funding_state,
            Some(&old.funding_amount),
        ),
        (
            FactName::Settlement,
            &old.settlement_state,
            Some(&old.settlement_amount),
        ),
        (FactName::Fee, &old.fee_state, Some(&old.fee_amount)),
        (FactName::Transfer, &old.transfer_state, None),
    ] {
        let Some(state) = state.as_ref().and_then(|state| state.parse().ok()) else {
            projection.facts.remove(&name);
            continue;
        };
        let fact = projection
            .facts
            .entry(name)
            .or_insert_with(|| ProjectedFact {
                state,
                amount: None,
                version: None,
                source: String::new(),
                since: Moment::default(),
                is_reversed: false,
                amount_before_reversal: None,
                amount_left_out: None,
            });
        fact.state = state;
        if let Some(amount) = amount {
            fact.amount = amount.as_ref().and_then(|amount| amount.parse().ok());
        }
    }
}
