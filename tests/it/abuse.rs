//! Many connections that send too much, too slowly or for ever.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::rig::*;

const CONNECTIONS: usize = 2000;
const LARGEST: usize = 1 << 20;

on_both!(two_thousand_abusive_connections_stay_within_memory_and_are_cut_off);

fn two_thousand_abusive_connections_stay_within_memory_and_are_cut_off(db: Db) {
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let open_files = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max open files")?.split_whitespace().next()?.parse::<usize>().ok());
    if !has("Linux with `ulimit -n` of 8192", open_files >= Some(8192)) {
        return;
    }
    let service = Service::new(db).started();
    let (length, forged) = (LARGEST.to_string(), format!("t=1,v1={}", "0".repeat(64)));
    let sized =
        |signature| head("POST", "/relay/webhooks", &[("relay-signature", signature), ("content-length", &length)]);
    let endless =
        |path| head("POST", path, &[("relay-signature", &forged), ("transfer-encoding", "chunked")]) + "7fffffffff\r\n";
    let unending_head = "POST /relay/webhooks HTTP/1.1\r\nx: ".to_owned();
    // Each with how much it sends after that, and how much of it at a time.
    let manners = [
        (sized(&forged), LARGEST - 1, 1 << 18),
        (sized(&forged), LARGEST, 1),
        (sized(""), LARGEST, 1 << 18),
        (endless("/relay/webhooks"), usize::MAX, 1 << 18),
        (endless("/elsewhere"), usize::MAX, 1),
        (unending_head, 100_000, 1 << 16),
    ];
    let mut open: Vec<_> = (manners.iter().cycle().take(CONNECTIONS))
        .map(|(start, total, step)| {
            let mut stream = connect(service.port).unwrap();
            stream.write_all(start.as_bytes()).unwrap();
            stream.set_nonblocking(true).unwrap();
            (stream, *total, *step)
        })
        .collect();
    let (filler, deadline, mut delivered) = (vec![b'x'; 1 << 18], Instant::now() + Duration::from_secs(45), 0);
    while !open.is_empty() {
        assert!(Instant::now() < deadline, "{} connections were never cut off", open.len());
        open.retain_mut(|(stream, left, step)| {
            *left -= stream.write(&filler[..*step.min(left)]).unwrap_or(0);
            stream.read(&mut [0; 1024]).map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |count| count > 0)
        });
        let began = Instant::now();
        assert_eq!(service.post(&payment(&format!("PMI-{delivered}"), 1, "funded").bytes()), 204);
        assert!(began.elapsed() < Duration::from_secs(10));
        delivered += 1;
    }
    let peak = service.peak_memory_mib();
    println!("peak memory: {peak} MiB");
    assert!(peak < 256, "{peak} MiB");
    assert_eq!(
        service.post(&payment("large", 1, "funded").with_data(json!({ "note": "x".repeat(900_000) })).bytes()),
        204
    );
}
