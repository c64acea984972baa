//! The whole plan of a simulation, generated from a seed before the simulation begins.

use std::time::Duration;

use fastrand::Rng;
use tokio::time::Instant;

use super::lives::Life;
use super::order_plans::{self, Plan};
use super::spelling;
use super::subject::{Event, STEP, Subject};
use crate::relay::profile::Profile;
use crate::support::time::Moment;

/// Rates are in percent.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Conditions {
    /// How many payments; a quarter as many wallet transactions and customer deposits come with them
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub payments: u32,
    /// How many payments begin each second
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    pub pace: u32,
    /// Events that are sent twice, in percent
    #[arg(long, default_value_t = 15, value_parser = percent())]
    pub repeat: u8,
    /// Events that are held back behind later ones, in percent
    #[arg(long, default_value_t = 20, value_parser = percent())]
    pub reorder: u8,
    /// Events that are never sent, in percent
    #[arg(long, default_value_t = 5, value_parser = percent())]
    pub loss: u8,
}

pub(crate) fn percent() -> clap::builder::RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(0..=100)
}

#[derive(Clone, Copy)]
pub(crate) struct Sending<'a> {
    pub subject: &'a Subject,
    pub event: &'a Event,
    pub at: Duration,
}

pub(crate) struct World {
    pub subjects: Vec<Subject>,
    /// What the shop expects to be paid.
    pub orders: Vec<Plan>,
    pub began: Instant,
    /// The wall-clock time of `began`, rounded down to whole milliseconds like the events' timestamps.
    pub epoch: Moment,
    /// The time from the start of the simulation until the last event occurs or is sent.
    pub length: Duration,
}

/// A delivery fault that is scripted for one of the first payments, so that a demo can show each fault.
#[derive(Clone, Copy)]
pub(crate) enum Mishap {
    Repeat,
    LateEvent,
    LostLastEvent,
}

impl World {
    pub fn new(seed: u64, conditions: &Conditions, profile: &Profile, script: &[Mishap]) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (began, epoch) = (
            Instant::now(),
            Moment::now().floor(Duration::from_millis(1)),
        );
        let mut subjects = Vec::new();
        for number in 0..conditions.payments {
            let mishap = script.get(number as usize).copied();
            let mut lives = vec![(
                Life::payment(
                    &mut rng,
                    format!("order-{seed}-{}", 1001 + number),
                    mishap.is_some(),
                ),
                "PMI",
            )];
            if number % 4 == 3 && mishap.is_none() {
                lives.extend([
                    (Life::wallet_transaction(&mut rng), "WTX"),
                    (Life::customer_deposit(&mut rng, seed), "DEP"),
                ]);
            }
            for (mut life, prefix) in lives {
                spelling::conform(profile.of(life.kind), &mut life);
                let own_id = format!("{prefix}-{:010X}", rng.u64(..1 << 40));
                let mut subject = Subject::of(
                    &life,
                    &own_id,
                    Duration::from_secs(1) * number / conditions.pace,
                    epoch,
                    profile,
                    &mut rng,
                );
                for (index, (event, step)) in subject.events.iter_mut().zip(&life.steps).enumerate()
                {
                    event.sent = match mishap {
                        Some(mishap) => mishap.sendings(index, event.occurs),
                        None => conditions.sendings(event.occurs, step.must_arrive, &mut rng),
                    };
                }
                subjects.push(subject);
            }
        }
        let times = subjects
            .iter()
            .flat_map(|subject| &subject.events)
            .flat_map(|event| event.sent.iter().chain([&event.occurs]));
        Self {
            length: times.max().copied().unwrap_or_default(),
            orders: order_plans::plan(&subjects, script.len(), epoch, &mut rng),
            subjects,
            began,
            epoch,
        }
    }

    pub fn sendings(&self) -> impl Iterator<Item = Sending<'_>> {
        let events = self
            .subjects
            .iter()
            .flat_map(|subject| subject.events.iter().map(move |event| (subject, event)));
        events.flat_map(|(subject, event)| {
            event
                .sent
                .iter()
                .map(move |&at| Sending { subject, event, at })
        })
    }

    pub fn lost_events(&self) -> usize {
        self.subjects
            .iter()
            .flat_map(|subject| &subject.events)
            .filter(|event| event.sent.is_empty())
            .count()
    }
}

impl Conditions {
    fn sendings(&self, occurs: Duration, must_arrive: bool, rng: &mut Rng) -> Vec<Duration> {
        let [lost, late, repeated] =
            [self.loss, self.reorder, self.repeat].map(|rate| rng.u8(..100) < rate);
        let mut later = || occurs + STEP * rng.u32(100..400) / 100;
        let (first, second) = (if late { later() } else { occurs }, later());
        [first, second]
            .into_iter()
            .take(if lost && !must_arrive {
                0
            } else {
                1 + usize::from(repeated)
            })
            .collect()
    }
}

impl Mishap {
    /// Returns when to send an event. `index` selects a payment's created, partly paid, funded or settled event.
    fn sendings(self, index: usize, occurs: Duration) -> Vec<Duration> {
        match (self, index) {
            (Self::Repeat, 2) => vec![occurs, occurs + STEP],
            (Self::LateEvent, 1) => vec![occurs + 4 * STEP],
            (Self::LostLastEvent, 3) => Vec::new(),
            _ => vec![occurs],
        }
    }
}
