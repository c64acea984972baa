//! Serves a temporary ledger on both listeners, for tests and for `replay --serve`.

use anyhow::Result;
use secrecy::ExposeSecret;

use crate::http::{Servers, Service, listen};
use crate::receiver::CONSOLE;
use crate::settings::{Holder, Role};
use crate::tools::fixtures::run::Run;

pub(crate) const ON_LOOPBACK: [(&str, &str); 2] = [
    ("RECEIVER_LISTEN", "127.0.0.1:0"),
    ("RECEIVER_ADMIN_LISTEN", "127.0.0.1:0"),
];

pub(crate) struct Served {
    pub webhook_url: String,
    pub admin_url: String,
    pub app_token: String,
    pub admin_token: String,
    pub servers: Servers,
    pub run: Run,
}

impl Served {
    /// Starts both listeners. Generates a random app or admin token if the settings have none.
    pub fn start(run: Run) -> Result<Self> {
        let mut settings = run.settings.clone();
        let mut token_of = |role, name: Option<&str>| -> Result<String> {
            if let Some(holder) = settings.holders.iter().find(|holder| holder.role == role) {
                return Ok(holder.token.expose_secret().to_owned());
            }
            let token = crate::support::crypto::random_token()?;
            settings.holders.push(Holder {
                name: name.map(str::to_owned),
                role,
                token: token.as_str().into(),
            });
            Ok(token)
        };
        let (app_token, admin_token) = (
            token_of(Role::App, None)?,
            token_of(Role::Operator, Some("admin"))?,
        );
        let public = listen("RECEIVER_LISTEN", settings.listen)?;
        let admin = listen("RECEIVER_ADMIN_LISTEN", settings.admin_listen)?;
        let mut servers = Servers::start(admin, Service::new(&run.pipeline, settings), CONSOLE, 0)?;
        Ok(Self {
            webhook_url: format!(
                "http://{}/relay/webhooks",
                servers.take_deliveries(public, None)?
            ),
            admin_url: format!("http://{}", servers.admin_address),
            app_token,
            admin_token,
            servers,
            run,
        })
    }

    pub async fn stop(self) {
        self.run.stop(self.servers.stop()).await;
    }
}
