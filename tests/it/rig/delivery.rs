//! Posting to a port, as Relay does.

use std::io;

use super::*;

pub fn post_to(port: u16, body: &[u8]) -> io::Result<Message> {
    request(
        port,
        "POST",
        "/relay/webhooks",
        &[("relay-signature", &signature(body, SECRET, 0))],
        body,
    )
}

/// Delivers from eight threads as Relay would: again until acknowledged, and never after that.
/// `meanwhile` is called once `head_start` events are through.
pub fn storm(ports: &[u16], events: &[Value], head_start: usize, meanwhile: impl FnOnce()) {
    use std::sync::atomic::{AtomicUsize, Ordering};
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while let Some(event) = events.get(next.fetch_add(1, Ordering::SeqCst)) {
                    let port = || ports[fastrand::usize(..ports.len())];
                    eventually(Some(204), || {
                        post_to(port(), &event.bytes())
                            .ok()
                            .map(|reply| reply.status())
                            .inspect(|code| assert!([204, 503].contains(code)))
                    });
                }
            });
        }
        eventually(true, || next.load(Ordering::SeqCst) >= head_start);
        meanwhile();
    });
}
