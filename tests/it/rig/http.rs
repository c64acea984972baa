//! Just enough HTTP to send what no well-behaved client would, and to play Relay's API or an app.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Below the ports that the system hands out, so that a restart finds its own still free.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let candidates = (0..1000).map(|_| {
        10_000 + (std::process::id() * 997 + NEXT.fetch_add(1, Ordering::Relaxed)) % 22_000
    });
    candidates
        .map(|port| port as u16)
        .find(|port| TcpStream::connect(("127.0.0.1", *port)).is_err())
        .unwrap()
}

/// A request or a response.
#[derive(Clone, Debug)]
pub struct Message {
    /// The path, or the status.
    pub target: String,
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
    pub at: Instant,
}

impl Message {
    pub fn read(stream: impl Read) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader
            .by_ref()
            .lines()
            .take_while(|line| !line.as_ref().is_ok_and(String::is_empty))
            .collect::<io::Result<Vec<_>>>()?;
        let target = lines
            .first()
            .and_then(|line| line.split(' ').nth(1))
            .ok_or(io::ErrorKind::UnexpectedEof)?
            .to_owned();
        let fields = lines.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut body)?;
        while headers.contains_key("transfer-encoding") {
            let mut size = String::new();
            reader.read_line(&mut size)?;
            let size = usize::from_str_radix(size.trim(), 16).map_err(io::Error::other)?;
            let mut chunk = vec![0; size + 2];
            reader.read_exact(&mut chunk)?;
            body.extend(&chunk[..size]);
            if size == 0 {
                break;
            }
        }
        Ok(Self {
            target,
            headers,
            body,
            at: Instant::now(),
        })
    }

    pub fn status(&self) -> u16 {
        self.target.parse().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body)
            .unwrap_or_else(|error| panic!("{error}: {}", self.text()))
    }

    pub fn last_segment(&self) -> &str {
        self.target.rsplit('/').next().unwrap()
    }
}

pub fn head(method: &str, path: &str, headers: &[(&str, &str)]) -> String {
    headers.iter().fold(
        format!("{method} {path} HTTP/1.1\r\nhost: test\r\n"),
        |head, (name, value)| format!("{head}{name}: {value}\r\n"),
    ) + "\r\n"
}

pub fn connect(port: u16) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(("127.0.0.1", port))?;
    stream.set_read_timeout(Some(Duration::from_secs(40)))?;
    stream.set_write_timeout(Some(Duration::from_secs(40)))?;
    Ok(stream)
}

pub fn request(
    port: u16,
    method: &str,
    path: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> io::Result<Message> {
    let mut stream = connect(port)?;
    let head = head(
        method,
        path,
        &[headers, &[("content-length", &body.len().to_string())]].concat(),
    );
    // A refusal may come before the whole body is sent.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
    Message::read(stream)
}

pub struct Answer(pub u16, pub Vec<(&'static str, String)>, pub String);

pub fn ok(body: impl ToString) -> Answer {
    Answer(200, Vec::new(), body.to_string())
}

pub fn status(code: u16) -> Answer {
    Answer(code, Vec::new(), String::new())
}

/// A server that records its requests.
pub struct Peer {
    pub url: String,
    port: u16,
    calls: Arc<Mutex<Vec<Message>>>,
    stopped: Arc<AtomicBool>,
}

impl Peer {
    /// `answer` is given each request, and how many came before it.
    pub fn new(answer: impl Fn(&Message, usize) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let peer = Self {
            url: format!("http://127.0.0.1:{port}"),
            port,
            calls: Arc::default(),
            stopped: Arc::default(),
        };
        let (calls, stopped, answer) = (peer.calls.clone(), peer.stopped.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                let (calls, answer) = (calls.clone(), answer.clone());
                std::thread::spawn(move || {
                    let call = Message::read(&stream)?;
                    let mut calls = calls.lock().unwrap();
                    let earlier = calls.len();
                    calls.push(call.clone());
                    drop(calls);
                    let Answer(code, headers, body) = answer(&call, earlier);
                    let headers: String = headers
                        .iter()
                        .map(|(name, value)| format!("{name}: {value}\r\n"))
                        .collect();
                    stream.write_all(
                        format!(
                            "HTTP/1.1 {code} X\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
                            body.len()
                        )
                        .as_bytes(),
                    )
                });
            }
        });
        peer
    }

    pub fn calls(&self) -> Vec<Message> {
        self.calls.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.calls.lock().unwrap().len()
    }

    /// Of each push of one resource.
    pub fn revisions(&self, id: &str) -> Vec<i64> {
        let resources = self
            .calls()
            .into_iter()
            .map(|call| call.json()["resource"].clone());
        resources
            .filter(|resource| resource["id"] == id)
            .map(|resource| resource["revision"].as_i64().unwrap())
            .collect()
    }

    /// The id that each GET asked for.
    pub fn asked(&self) -> Vec<String> {
        self.calls()
            .iter()
            .map(|call| call.last_segment().to_owned())
            .collect()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        let _ = connect(self.port);
    }
}

/// Opened by a test, and waited for or looked at by a peer.
#[derive(Clone, Default)]
pub struct Gate(Arc<AtomicBool>);

impl Gate {
    pub fn pair() -> (Self, Self) {
        let gate = Self::default();
        (gate.clone(), gate)
    }

    pub fn open(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_open(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub fn wait(&self) {
        super::eventually(true, || self.is_open());
    }
}
