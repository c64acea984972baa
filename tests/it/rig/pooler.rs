//! PgBouncer, in front of the shared cluster.

use std::process::{Child, Stdio};

use super::*;

pub struct Pooler {
    pub port: u16,
    /// It ends when its input closes, however the test does.
    process: Child,
}

impl Pooler {
    /// `settings` are lines for the section `[pgbouncer]`. Returns `None` if a program is missing.
    pub fn start(settings: &str) -> Option<Self> {
        let program = on_path("pgbouncer").unwrap_or("/usr/sbin/pgbouncer".into());
        if !has_postgres() || !has("pgbouncer", program.is_file()) {
            return None;
        }
        let port = free_port();
        let [users, config] = ["users", "ini"].map(|ending| {
            SHARED_CLUSTER
                .folder
                .join(format!("pgbouncer-{port}.{ending}"))
        });
        std::fs::write(&users, "\"postgres\" \"\"\n").unwrap();
        let text = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = trust\nauth_file = {}\n{settings}\n",
            SHARED_CLUSTER.port,
            users.display()
        );
        std::fs::write(&config, text).unwrap();
        let process = SHARED_CLUSTER
            .command("sh".into())
            .args(["-c", r#""$0" "$1" & read _; kill $!"#])
            .arg(program)
            .arg(config)
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually(true, || connect(port).is_ok());
        Some(Self { port, process })
    }

    /// The same database as `direct`, through the pooler.
    pub fn url(&self, direct: &str) -> String {
        direct.replace(
            &format!(":{}/", SHARED_CLUSTER.port),
            &format!(":{}/", self.port),
        )
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
