//! A stand-in for Relay, as its guide describes it. It keeps a truth of its own, and shares only
//! the profile's spellings and the signature with the receiver, never the merge.

pub(crate) mod api;
pub(crate) mod courier;
mod lives;
mod spelling;
pub(crate) mod verdict;
pub(crate) mod world;

use futures_util::{StreamExt, stream};

use self::courier::{Courier, DeliveryCounts};
use self::world::World;

/// Deliveries that are waiting for their time, under way, or between attempts.
const MAX_OPEN: usize = 4096;

/// Lets every resource live its life, and delivers its events as the world has fated them.
pub(crate) async fn run(world: &World, courier: &Courier) -> DeliveryCounts {
    let mut sendings: Vec<_> = world.sendings().collect();
    sendings.sort_by_key(|sending| sending.at);
    let mut counts = DeliveryCounts {
        lost: world.lost_events(),
        ..DeliveryCounts::default()
    };
    let mut results = stream::iter(sendings)
        .map(|sending| courier.deliver(world, sending))
        .buffer_unordered(MAX_OPEN);
    while let Some(result) = results.next().await {
        counts.add(result);
    }
    counts
}
