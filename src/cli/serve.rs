//! The `serve` command.

use anyhow::Result;

use super::setup::Context;
use super::verdict::Verdict;
use crate::receiver::{Receiver, ReceiverBuilder};

pub(super) async fn run(
    context: &Context,
    configure: impl FnOnce(ReceiverBuilder) -> ReceiverBuilder,
    stop: impl Future<Output = ()>,
) -> Result<Verdict> {
    let mut stop = std::pin::pin!(stop);
    let receiver = tokio::select! {
        started = configure(Receiver::builder(context.settings()?)).launch() => started?,
        () = &mut stop => return Ok(Verdict::Done),
    };
    stop.await;
    tracing::info!("stopping as soon as the running requests and jobs have finished");
    receiver.stop().await;
    Ok(Verdict::Done)
}
