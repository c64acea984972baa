//! Starts and stops the listeners.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::dev::{Server, ServerHandle, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::ALLOW;
use actix_web::middleware::{DefaultHeaders, ErrorHandlerResponse, ErrorHandlers, from_fn};
use actix_web::{App, HttpServer, ResponseError, web};
use anyhow::{Context, Result};

use super::problem::Problem;
use super::{
    Certificate, Service, Webhook, api, body, console, health, open_files, unread, webhook,
};

const MAX_WORKERS: usize = 4;
const GRACE_SECONDS: u64 = 6;

/// `variable` is the setting that gave the address.
pub(crate) fn listen(variable: &str, address: SocketAddr) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() {
            tokio::net::TcpSocket::new_v4()
        } else {
            tokio::net::TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)?.into_std()
    };
    bind().with_context(|| format!("{variable}: cannot listen on {address}"))
}

pub(crate) struct Servers {
    pub admin_address: SocketAddr,
    service: web::Data<Service>,
    handles: Vec<ServerHandle>,
    public_connections: usize,
}

impl Servers {
    /// Starts the admin listener. `handlers` is how many there are, push included.
    pub fn start(admin: TcpListener, service: Service, handlers: usize) -> Result<Self> {
        let shares = open_files::share_out(handlers * service.settings.forward_concurrency);
        let (admin_address, service) = (admin.local_addr()?, web::Data::new(service));
        Ok(Self {
            handles: vec![spawn(admin_server(admin, service.clone(), shares.admin)?)],
            admin_address,
            service,
            public_connections: shares.public,
        })
    }

    /// Starts the public listener, which a program that mounts the webhook does without.
    pub fn take_deliveries(
        &mut self,
        socket: TcpListener,
        tls: Option<Arc<Certificate>>,
    ) -> Result<SocketAddr> {
        let (address, shared) = (socket.local_addr()?, self.service.clone());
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
        .max_connections(self.public_connections / workers)
        .tcp_nodelay(true)
        .client_request_timeout(body::DEADLINE)
        .shutdown_timeout(GRACE_SECONDS)
        .disable_signals();
        let public = match tls {
            Some(certificate) => public
                .listen_rustls_0_23(socket, certificate.serve(self.service.stopping.clone())?)?,
            None => public.listen(socket)?,
        };
        self.handles.push(spawn(public.run()));
        Ok(address)
    }

    pub fn webhook(&self) -> Webhook {
        Webhook::new(self.service.clone())
    }

    pub async fn stop(&self) {
        self.service.stopping.cancel();
        futures_util::future::join_all(self.handles.iter().map(|handle| handle.stop(true))).await;
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.service.stopping.cancel();
        // The order goes out at once; only the wait for it is dropped.
        self.handles
            .iter()
            .for_each(|handle| drop(handle.stop(false)));
    }
}

fn spawn(server: Server) -> ServerHandle {
    let handle = server.handle();
    tokio::spawn(server);
    handle
}

fn admin_server(
    socket: TcpListener,
    service: web::Data<Service>,
    connections: usize,
) -> Result<Server> {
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
    .max_connections(connections)
    .tcp_nodelay(true)
    .shutdown_timeout(GRACE_SECONDS)
    .disable_signals()
    .listen(socket)?;
    Ok(admin.run())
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
