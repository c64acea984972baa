//! A merchant's app that counts the pushes that it takes.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use actix_web::dev::ServerHandle;
use actix_web::web::{self, Bytes, Data};
use actix_web::{HttpResponse, HttpServer};

use crate::rig::free_port;

#[derive(Default)]
pub struct State {
    pub takes: Duration,
    pub is_down: AtomicBool,
    pub taken: AtomicUsize,
    pub refused: AtomicUsize,
}

pub struct App {
    pub url: String,
    pub state: Arc<State>,
    handle: ServerHandle,
}

impl App {
    pub fn start(state: State) -> Self {
        let (state, port) = (Arc::new(state), free_port());
        let shared = Data::from(state.clone());
        let app = move || {
            actix_web::App::new()
                .app_data(shared.clone())
                .default_service(web::to(take))
        };
        let server = HttpServer::new(app)
            .workers(1)
            .tcp_nodelay(true)
            .disable_signals()
            .bind(("127.0.0.1", port))
            .unwrap()
            .run();
        let handle = server.handle();
        std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Self {
            url: format!("http://127.0.0.1:{port}"),
            state,
            handle,
        }
    }

    pub fn await_taken(&self, count: usize) {
        let deadline = Instant::now() + Duration::from_secs(280);
        while self.state.taken.load(SeqCst) < count {
            assert!(Instant::now() < deadline, "changes are missing");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        drop(self.handle.stop(false));
    }
}

async fn take(state: Data<State>, _body: Bytes) -> HttpResponse {
    if state.is_down.load(SeqCst) {
        state.refused.fetch_add(1, SeqCst);
        return HttpResponse::ServiceUnavailable().finish();
    }
    if !state.takes.is_zero() {
        tokio::time::sleep(state.takes).await;
    }
    state.taken.fetch_add(1, SeqCst);
    HttpResponse::NoContent().finish()
}
