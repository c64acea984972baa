//! Starts and stops the listeners.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{Server, ServerHandle, ServiceRequest, ServiceResponse};
use actix_web::error::ErrorInternalServerError;
use actix_web::http::header::ALLOW;
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::{DefaultHeaders, ErrorHandlerResponse, ErrorHandlers, Next, from_fn};
use actix_web::{App, HttpServer, ResponseError, web};
use anyhow::{Context, Result};
use futures_util::future::LocalBoxFuture;
use secrecy::SecretString;

use super::problem::Problem;
use super::{Certificate, Service, Webhook, api, body, health, open_files, unread, webhook};

const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
/// These routes work while the ledger is being upgraded. The first two report the upgrade's progress.
const SERVED_DURING_UPGRADE: [&str; 5] = [
    "/v1/status",
    "/metrics",
    "/readyz",
    "/healthz",
    "/openapi.json",
];

const MAX_WORKERS: usize = 4;
const GRACE_SECONDS: u64 = 6;
/// Load balancers keep an idle connection for 60 s. This is longer, so they never write to one that we are closing.
const KEEP_ALIVE: Duration = Duration::from_secs(75);

/// Binds a socket. `variable` names the setting that the address came from, for the error message.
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

/// What the console adds to the admin listener.
#[derive(Clone, Copy)]
pub(crate) struct Console {
    pub routes: fn(&mut web::ServiceConfig),
    /// Turns an error response into an HTML page if the request was for a console page.
    pub as_page: fn(ServiceResponse) -> LocalBoxFuture<'static, actix_web::Result<ServiceResponse>>,
    /// Builds a link that signs a token's holder in to the console.
    pub sign_in_link: fn(SocketAddr, &SecretString) -> String,
}

pub(crate) struct Servers {
    pub admin_address: SocketAddr,
    service: web::Data<Service>,
    handles: Vec<ServerHandle>,
    public_connections: usize,
}

impl Servers {
    /// Starts the admin listener. `handlers` is the number of handlers, including `push`.
    pub fn start(
        admin: TcpListener,
        service: Service,
        console: Option<Console>,
        handlers: usize,
    ) -> Result<Self> {
        let shares = open_files::share_out(handlers * service.settings.forward_concurrency);
        // Long polls may use half of the connections. The other half stays free for ordinary requests.
        service.long_polls.add_permits(shares.admin / 2);
        let (admin_address, service) = (admin.local_addr()?, web::Data::new(service));
        Ok(Self {
            handles: vec![spawn(admin_server(
                admin,
                service.clone(),
                console,
                shares.admin,
            )?)],
            admin_address,
            service,
            public_connections: shares.public,
        })
    }

    /// Starts the public listener. A program that mounts the webhook in its own app does not call this.
    pub fn take_deliveries(
        &mut self,
        socket: TcpListener,
        tls: Option<Arc<Certificate>>,
    ) -> Result<SocketAddr> {
        let (address, shared) = (socket.local_addr()?, self.service.clone());
        // Use at most half of the cores, and leave the rest for the database and the background jobs.
        let workers =
            (std::thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, MAX_WORKERS);
        let public = HttpServer::new(move || {
            App::new()
                .app_data(shared.clone())
                .wrap(from_fn(unread::hold_body))
                .configure(webhook::routes)
                .configure(health::routes)
                .default_service(web::to(webhook::unrouted))
        })
        .workers(workers)
        .max_connections(self.public_connections / workers)
        .tcp_nodelay(true)
        .keep_alive(KEEP_ALIVE)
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
        // `stop` sends its command immediately. Dropping the future only skips waiting for the server to finish.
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
    console: Option<Console>,
    connections: usize,
) -> Result<Server> {
    let admin = HttpServer::new(move || {
        let headers = DefaultHeaders::new()
            .add(("cache-control", "no-store"))
            .add(("x-content-type-options", "nosniff"))
            .add(("referrer-policy", "same-origin"))
            .add(("content-security-policy", CONTENT_POLICY));
        let routes = |config: &mut web::ServiceConfig| {
            config.configure(health::routes).configure(api::routes);
            if let Some(console) = console {
                config.configure(console.routes);
            }
        };
        let path = &service.settings.admin_path;
        let under_path = (!path.is_empty()).then(|| {
            let metrics = web::resource("/metrics").get(health::metrics_with_token);
            web::scope(path).service(metrics).configure(routes)
        });
        App::new()
            .app_data(service.clone())
            .wrap(from_fn(finish_changes))
            .wrap(from_fn(refuse_during_upgrade))
            .wrap(from_fn(unread::hold_body))
            .wrap(ErrorHandlers::new().handler(StatusCode::METHOD_NOT_ALLOWED, wrong_method))
            .wrap(from_fn(move |request, next| {
                with_pages(console, request, next)
            }))
            .wrap(headers)
            .configure(|config| {
                under_path
                    .into_iter()
                    .for_each(|scope| _ = config.service(scope))
            })
            .service(web::resource("/metrics").get(health::metrics))
            .configure(routes)
            .default_service(web::to(webhook::unrouted))
    })
    .workers(1)
    .keep_alive(KEEP_ALIVE)
    // Disallowing half-closed connections ends a long poll when its client disconnects.
    .h1_allow_half_closed(false)
    .max_connections(connections)
    .tcp_nodelay(true)
    .shutdown_timeout(GRACE_SECONDS)
    .disable_signals()
    .listen(socket)?;
    Ok(admin.run())
}

async fn with_pages(
    console: Option<Console>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    let response = next.call(request).await?.map_into_boxed_body();
    match console {
        Some(console) => (console.as_page)(response).await,
        None => Ok(response),
    }
}

async fn refuse_during_upgrade(
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let service = Service::of(request.request()).map_err(Problem::from)?;
    let path = request
        .path()
        .strip_prefix(&service.settings.admin_path)
        .unwrap_or(request.path());
    match service.ledger.require_upgraded() {
        Err(upgrading) if !SERVED_DURING_UPGRADE.contains(&path) => {
            Ok(request.error_response(Problem::unavailable(upgrading.0)))
        }
        _ => next.call(request).await,
    }
}

/// Adds a problem body to actix's own 405 response, which has the `Allow` header but no body.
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

/// Runs every request except a GET in its own task, so that it always finishes. actix drops a request when the client
/// disconnects, which could otherwise interrupt a change that takes several transactions.
async fn finish_changes(
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    if request.method() == Method::GET {
        return next.call(request).await;
    }
    let task = actix_web::rt::spawn(next.call(request));
    task.await.map_err(ErrorInternalServerError)?
}
