//! The load generator, and the arithmetic on what it measures.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::time::{Duration, Instant};

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::{Message, connect};
use crate::traffic::{relay_event, signed};

const CONNECTIONS: usize = 64;

/// Each connection sends its next request once the last has its 204. Gives how long each took.
pub fn send(port: u16, requests: &[Vec<u8>]) -> Vec<Duration> {
    let (left, waits) = (
        RefCell::new(requests.iter()),
        RefCell::new(Vec::with_capacity(requests.len())),
    );
    let next = || left.borrow_mut().next();
    let connection = async || {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut reply = Vec::with_capacity(1024);
        while let Some(request) = next() {
            let began = Instant::now();
            stream.write_all(request).await.unwrap();
            reply.clear();
            while !reply.windows(4).any(|bytes| bytes == b"\r\n\r\n") {
                assert!(
                    stream.read_buf(&mut reply).await.unwrap() > 0,
                    "the connection was closed"
                );
            }
            assert!(
                reply.starts_with(b"HTTP/1.1 204"),
                "{}",
                String::from_utf8_lossy(&reply)
            );
            waits.borrow_mut().push(began.elapsed());
        }
    };
    let all = (0..CONNECTIONS)
        .map(|_| connection())
        .collect::<FuturesUnordered<_>>()
        .count();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime
        .block_on(async { tokio::time::timeout(Duration::from_secs(280), all).await })
        .unwrap();
    waits.into_inner()
}

/// When each payment's event is due, at 100 a second. Lags count from then, so that a slow 204 counts against the
/// deliveries behind it.
pub fn schedule(ids: &[String]) -> HashMap<&str, Instant> {
    let began = Instant::now() + Duration::from_millis(100);
    ids.iter()
        .zip(0..)
        .map(|(id, n)| (&**id, began + Duration::from_millis(10) * n))
        .collect()
}

pub fn send_steadily(port: u16, ids: &[String], due: &HashMap<&str, Instant>) {
    let mut stream = connect(port).unwrap();
    for id in ids {
        let request = signed(&relay_event(id, 1, "funded"));
        std::thread::sleep(due[&**id].saturating_duration_since(Instant::now()));
        stream.write_all(&request).unwrap();
        assert_eq!(Message::read(&stream).unwrap().status(), 204);
    }
}

pub fn percentile<T: PartialOrd + Copy>(percent: usize, values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap());
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

pub fn median<T: PartialOrd + Copy>(values: impl IntoIterator<Item = T>) -> T {
    percentile(50, values)
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
