//! The receiver's HTTP server and verifier with no database: the most that this machine could do.

#[allow(unused, reason = "the receiver uses the rest")]
#[path = "../../src/relay/signature.rs"]
mod signature;

use actix_web::web::{self, Bytes, Data};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use secrecy::SecretString;

use self::signature::Signature;

pub const ARGUMENT: &str = "--as-ceiling";

pub fn serve() {
    let secret = Data::new(SecretString::from(crate::rig::SECRET));
    let app = move || {
        App::new()
            .app_data(secret.clone())
            .route("/relay/webhooks", web::post().to(verify))
    };
    let server = HttpServer::new(app)
        .workers(1)
        .tcp_nodelay(true)
        .bind(std::env::var("RECEIVER_LISTEN").unwrap());
    actix_web::rt::System::new()
        .block_on(async { server.unwrap().run().await })
        .unwrap();
}

async fn verify(secret: Data<SecretString>, request: HttpRequest, body: Bytes) -> HttpResponse {
    let header = request
        .headers()
        .get(signature::HEADER)
        .and_then(|line| line.to_str().ok())
        .unwrap_or_default();
    let (secrets, now) = (
        std::slice::from_ref(secret.get_ref()),
        chrono::Utc::now().timestamp(),
    );
    match Signature::parse(header).and_then(|parsed| parsed.verify(&body, secrets, now)) {
        Ok(_) => HttpResponse::NoContent().finish(),
        Err(_) => HttpResponse::BadRequest().finish(),
    }
}
