//! The two listeners: a public one for deliveries, and a private one for everything else.

// Routes reach the database only through the ledger and the inbox.
#![deny(clippy::disallowed_types)]

mod api;
mod auth;
mod body;
mod book_params;
pub(crate) mod console;
mod health;
mod open_files;
mod params;
mod problem;
mod resource_params;
mod tls;
mod unread;
mod webhook;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::ResponseError;
use actix_web::dev::{ServerHandle, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::ALLOW;
use actix_web::middleware::{DefaultHeaders, ErrorHandlerResponse, ErrorHandlers, from_fn};
use actix_web::{App, HttpRequest, HttpServer, web};
use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use self::body::BodyBudget;
use self::problem::Problem;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::ledger::audit::Remark;
use crate::ledger::status::Status;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::throttle::Throttle;

pub(crate) use tls::Certificate;

const MAX_WORKERS: usize = 4;
const GRACE_SECONDS: u64 = 6;

/// What the routes share.
pub(crate) struct Service {
    ledger: Arc<Ledger>,
    inbox: Arc<Inbox>,
    metrics: Arc<Metrics>,
    settings: Settings,
    stopping: CancellationToken,
    bodies: BodyBudget,
    too_large_log: Throttle,
}

impl Service {
    pub fn new(
        ledger: Arc<Ledger>,
        inbox: Arc<Inbox>,
        metrics: Arc<Metrics>,
        settings: Settings,
    ) -> Self {
        let (stopping, bodies, too_large_log) = Default::default();
        Self {
            ledger,
            inbox,
            metrics,
            settings,
            stopping,
            bodies,
            too_large_log,
        }
    }

    fn of(request: &HttpRequest) -> Result<&web::Data<Self>> {
        request.app_data().context("the listener has no service")
    }

    async fn status(&self) -> Result<Status> {
        self.inbox.status(self.settings.api.is_some()).await
    }

    async fn acknowledge(&self, problem: &str, remark: Remark<'_>) -> Result<(), Problem> {
        let name = params::one_of(problem, "").map_err(Problem::not_found)?;
        self.inbox.save_counts().await?;
        Ok(self.ledger.acknowledge(name, remark).await?)
    }
}

pub(crate) struct Sockets {
    public: TcpListener,
    admin: TcpListener,
}

impl Sockets {
    pub fn bind(settings: &Settings) -> Result<Self> {
        let bind = |variable, address| {
            listen(address).with_context(|| format!("{variable}: cannot listen on {address}"))
        };
        Ok(Self {
            public: bind("RECEIVER_LISTEN", settings.listen)?,
            admin: bind("RECEIVER_ADMIN_LISTEN", settings.admin_listen)?,
        })
    }
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        tokio::net::TcpSocket::new_v4()
    } else {
        tokio::net::TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)?.into_std()
}

pub(crate) struct Servers {
    pub address: SocketAddr,
    pub admin_address: SocketAddr,
    handles: [ServerHandle; 2],
    stopping: CancellationToken,
}

impl Servers {
    /// `forwards` is how many may be under way at once, each with a file open.
    pub fn start(
        sockets: Sockets,
        tls: Option<Arc<Certificate>>,
        service: Service,
        forwards: usize,
    ) -> Result<Self> {
        let (address, admin_address) = (sockets.public.local_addr()?, sockets.admin.local_addr()?);
        let stopping = service.stopping.clone();
        let shares = open_files::share_out(forwards);
        let service = web::Data::new(service);
        let shared = service.clone();
        // The other half of the cores is for the database and the jobs.
        let workers =
            (std::thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, MAX_WORKERS);
        let public = HttpServer::new(move || {
            App::new()
                .app_data(shared.clone())
                .wrap(from_fn(unread::hold_body))
                .configure(webhook::routes)
                .configure(health::routes)
                .default_service(web::to(not_found))
        })
        .workers(workers)
        .max_connections(shares.public / workers)
        .tcp_nodelay(true)
        .client_request_timeout(body::DEADLINE)
        .shutdown_timeout(GRACE_SECONDS)
        .disable_signals();
        let public = match tls {
            Some(certificate) => {
                public.listen_rustls_0_23(sockets.public, certificate.serve(stopping.clone())?)?
            }
            None => public.listen(sockets.public)?,
        };
        let admin = HttpServer::new(move || {
            let headers = DefaultHeaders::new()
                .add(("cache-control", "no-store"))
                .add(("x-content-type-options", "nosniff"))
                .add(("referrer-policy", "same-origin"))
                .add(("content-security-policy", console::POLICY));
            let routes = |config: &mut web::ServiceConfig| {
                config
                    .service(web::resource("/metrics").get(health::metrics))
                    .configure(health::routes)
                    .configure(api::routes)
                    .configure(console::routes);
            };
            let path = &service.settings.admin_path;
            let under_path = (!path.is_empty()).then(|| web::scope(path).configure(routes));
            App::new()
                .app_data(service.clone())
                .wrap(from_fn(unread::hold_body))
                .wrap(ErrorHandlers::new().handler(StatusCode::METHOD_NOT_ALLOWED, wrong_method))
                .wrap(from_fn(console::as_page))
                .wrap(headers)
                .configure(|config| {
                    under_path
                        .into_iter()
                        .for_each(|scope| _ = config.service(scope))
                })
                .configure(routes)
                .default_service(web::to(not_found))
        })
        .workers(1)
        .max_connections(shares.admin)
        .tcp_nodelay(true)
        .shutdown_timeout(GRACE_SECONDS)
        .disable_signals()
        .listen(sockets.admin)?;
        let handles = [public.run(), admin.run()].map(|server| {
            let handle = server.handle();
            tokio::spawn(server);
            handle
        });
        Ok(Self {
            address,
            admin_address,
            handles,
            stopping,
        })
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        futures_util::future::join_all(self.handles.iter().map(|handle| handle.stop(true))).await;
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.stopping.cancel();
        // The order goes out at once; only the wait for it is dropped.
        self.handles
            .iter()
            .for_each(|handle| drop(handle.stop(false)));
    }
}

/// actix's own 405 has the `Allow` header, and no body.
fn wrong_method<B>(refusal: ServiceResponse<B>) -> actix_web::Result<ErrorHandlerResponse<B>> {
    let mut problem = Problem::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "this route does not take that method",
    )
    .error_response();
    if let Some(allowed) = refusal.headers().get(ALLOW) {
        problem.headers_mut().insert(ALLOW, allowed.clone());
    }
    Ok(ErrorHandlerResponse::Response(
        refusal.into_response(problem).map_into_right_body(),
    ))
}

async fn not_found() -> Problem {
    Problem::not_found("there is no such route")
}
