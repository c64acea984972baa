//! The shop's side: the orders that it places, some of them for other money than comes, and what is true of each.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep_until;

use super::lives::{Truth, money};
use super::receiver::ReceiverApi;
use super::world::{Subject, World};
use crate::projection::{Kind, Label};
use crate::time::{DAY, HOUR, Moment, Timestamp};

#[derive(Clone, Copy, PartialEq)]
enum Twist {
    None,
    /// It asks for a cent more than the payment is for.
    Short,
    /// The same, within its tolerance.
    Tolerated,
    /// It asks for a tenth.
    Over,
    WrongToken,
    WrongNetwork,
    /// It had expired before the payment began.
    Late,
    /// It lists the payment, which names another reference.
    Listed,
    /// It lists a second payment.
    Twice,
    Cancelled,
    /// Its time runs out during the run.
    Expires,
}

pub(crate) struct Plan {
    pub reference: String,
    /// Places among the world's subjects.
    pub(super) payments: Vec<usize>,
    twist: Twist,
    /// In millionths.
    amount: u64,
    tolerance: u64,
    body: Value,
    /// Since the world began.
    placed: Duration,
}

/// Most payments get an order. The first `scripted` get a plain one, in good time.
pub(super) fn plan(
    subjects: &[Subject],
    scripted: usize,
    epoch: Moment,
    rng: &mut Rng,
) -> Vec<Plan> {
    use Twist::*;
    let token = |subject: &Subject| subject.label(Label::Token).map(str::to_uppercase);
    let mut payments = subjects
        .iter()
        .enumerate()
        .filter(|(_, subject)| subject.kind == Kind::Payment)
        .peekable();
    let mut plans = Vec::new();
    while let Some((index, subject)) = payments.next() {
        let (Some(reference), Some(own_token), Some(first)) = (
            subject.label(Label::Reference),
            token(subject),
            subject.events.first(),
        ) else {
            continue;
        };
        let is_never_paid = subject.truth.money() == 0 && subject.truth.most_funded == 0;
        let twist = match rng.usize(..20) {
            _ if index < scripted => None,
            0 => continue,
            number if is_never_paid => [None, Cancelled, Expires][number % 3],
            number => [
                Short,
                Tolerated,
                Over,
                WrongToken,
                WrongNetwork,
                Late,
                Listed,
                Listed,
                Twice,
            ]
            .get(number - 1)
            .copied()
            .unwrap_or(None),
        };
        let second =
            payments.next_if(|(_, next)| twist == Twist::Twice && token(next) == token(subject));
        let listed = second.or((twist == Listed).then_some((index, subject)));
        let (amount, tolerance) = match twist {
            Short => (subject.truth.price + 10_000, 0),
            Tolerated => (subject.truth.price + 10_000, 10_000),
            Over => (subject.truth.price / 10, 0),
            _ => (subject.truth.price, 0),
        };
        let expires_at = match twist {
            Late => epoch - HOUR,
            Expires => epoch + first.occurs + Duration::from_millis(500),
            _ => epoch + DAY,
        };
        let body = json!({
            "amount": money(amount),
            "tolerance": money(tolerance),
            "token": if twist == WrongToken { "DAI" } else { &own_token },
            "network": (twist == WrongNetwork).then_some("elsewhere"),
            "payments": listed.map(|(_, listed)| [&listed.id]),
            "expiresAt": Timestamp(expires_at),
        });
        // Before the payment, during it or after it.
        let delay = Duration::from_millis(if index < scripted { 0 } else { rng.u64(..900) });
        plans.push(Plan {
            reference: format!(
                "{reference}{}",
                if twist == Listed { "-listed" } else { "" }
            ),
            payments: [index]
                .into_iter()
                .chain(second.map(|(index, _)| index))
                .collect(),
            placed: (first.occurs + delay).saturating_sub(Duration::from_millis(300)),
            twist,
            amount,
            tolerance,
            body,
        });
    }
    plans.sort_by_key(|plan| plan.placed);
    plans
}

impl Plan {
    /// Whether the receiver is told the payment's id, and so can find it with no webhook.
    pub(super) fn lists(&self, subject: &Subject) -> bool {
        self.body["payments"][0] == subject.id
    }

    /// The sum of `part` over the payments that count.
    fn sum(&self, world: &World, part: impl Fn(&Truth) -> u64) -> u64 {
        let counts = !matches!(self.twist, Twist::WrongToken | Twist::WrongNetwork);
        self.payments
            .iter()
            .filter(|_| counts)
            .map(|index| part(&world.subjects[*index].truth))
            .sum()
    }

    /// The states that it may end in. Whether it signalled before money went can depend on what arrived first.
    fn states(&self, world: &World) -> Vec<&'static str> {
        let funded = |truth: &Truth| truth.micros("funding", &["funded"]);
        let is_sound = |truth: &Truth| {
            !truth
                .attention
                .iter()
                .any(|reason| ["reversed", "closed_with_funds"].contains(reason))
        };
        let covers = |sum: u64| sum + self.tolerance >= self.amount && self.twist != Twist::Late;
        if covers(self.sum(
            world,
            |truth| if is_sound(truth) { funded(truth) } else { 0 },
        )) {
            return vec!["paid"];
        }
        let (received, has_money) = (self.sum(world, Truth::money), self.has_money(world));
        let mut states = vec![match self.twist {
            Twist::Late | Twist::WrongToken | Twist::WrongNetwork if has_money => "review",
            _ if covers(received) => "review",
            _ if has_money => "underpaid",
            Twist::Cancelled => "cancelled",
            Twist::Late | Twist::Expires => "expired",
            _ => "open",
        }];
        if covers(self.sum(world, |truth| truth.most_funded)) {
            let is_covered = covers(self.sum(world, funded));
            states.extend(is_covered.then_some("paid"));
            states.extend((!is_covered || self.payments.len() > 1).then_some("reversed"));
        }
        states
    }

    fn has_money(&self, world: &World) -> bool {
        self.payments
            .iter()
            .any(|index| world.subjects[*index].truth.money() > 0)
    }

    fn attention(&self, world: &World) -> Option<&'static str> {
        let funded = self
            .payments
            .iter()
            .map(|index| world.subjects[*index].truth.micros("funding", &["funded"]));
        let is_twice = funded.clone().filter(|micros| *micros > 0).count() == 2
            && funded.max() >= Some(self.amount);
        match self.twist {
            Twist::WrongToken | Twist::WrongNetwork => {
                self.has_money(world).then_some("wrong_token")
            }
            _ if is_twice => Some("paid_twice"),
            _ => {
                (self.sum(world, Truth::money) > self.amount + self.tolerance).then_some("overpaid")
            }
        }
    }

    fn difference(&self, world: &World, order: &Value, signals: usize) -> Option<String> {
        let (states, state) = (
            self.states(world),
            order["state"].as_str().unwrap_or("unknown"),
        );
        if !states.contains(&state) {
            return Some(format!(
                "it should be {}, and is {state}",
                states.join(" or ")
            ));
        }
        let received = self.sum(world, Truth::money);
        let late = (self.twist == Twist::Late && self.has_money(world)).then_some("paid_late");
        let truth = json!({
            "received": if received == 0 { "0".to_owned() } else { money(received) },
            "payments": self.payments.iter().map(|index| &world.subjects[*index].id).collect::<BTreeSet<_>>(),
            "attention": self.attention(world).into_iter().chain(late).collect::<Vec<_>>(),
        });
        let wrong = truth
            .as_object()?
            .iter()
            .find(|(name, truth)| order[name] != **truth);
        let wrong = wrong
            .map(|(name, truth)| format!("its {name} should be {truth}, and is {}", order[name]));
        wrong.or_else(|| {
            (signals != usize::from(["paid", "reversed"].contains(&state)))
                .then(|| format!("it is {state}, and has had order.paid {signals} times"))
        })
    }
}

impl ReceiverApi {
    pub async fn place_orders(&self, world: &World) -> Result<()> {
        for plan in &world.orders {
            sleep_until(world.began + plan.placed).await;
            self.call(
                Method::PUT,
                &format!("orders/{}", plan.reference),
                Some(&plan.body),
            )
            .await?;
            if plan.twist == Twist::Cancelled {
                self.call(
                    Method::POST,
                    &format!("orders/{}/cancel", plan.reference),
                    None,
                )
                .await?;
            }
        }
        Ok(())
    }

    /// `cursor` is the feed's head from before the world began.
    pub(super) async fn order_differences(
        &self,
        world: &World,
        cursor: &str,
    ) -> Result<Vec<String>> {
        let (mut signals, mut differences, mut unclaimed) =
            (HashMap::<String, usize>::new(), Vec::new(), BTreeSet::new());
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        self.each(
            "changes?only=order.paid",
            Some(cursor.to_owned()),
            |change| {
                *signals
                    .entry(text(&change["order"]["reference"]))
                    .or_default() += 1
            },
        )
        .await?;
        for plan in &world.orders {
            let order = self.get(&format!("orders/{}", plan.reference)).await?;
            let difference =
                plan.difference(world, &order, signals.remove(&plan.reference).unwrap_or(0));
            differences.extend(
                difference.map(|difference| format!("order {}: {difference}", plan.reference)),
            );
        }
        self.each("payments?order=none", None, |payment| {
            _ = unclaimed.insert(text(&payment["id"]))
        })
        .await?;
        let claimed: BTreeSet<usize> = world
            .orders
            .iter()
            .flat_map(|plan| plan.payments.clone())
            .collect();
        for (index, subject) in world
            .subjects
            .iter()
            .enumerate()
            .filter(|(_, subject)| subject.kind == Kind::Payment)
        {
            if unclaimed.contains(&subject.id)
                != (subject.truth.money() > 0 && !claimed.contains(&index))
            {
                differences.push(format!(
                    "payment {}: the list of money that no order claims is wrong about it",
                    subject.id
                ));
            }
        }
        Ok(differences)
    }
}
