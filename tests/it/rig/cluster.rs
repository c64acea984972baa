//! A throw-away PostgreSQL cluster, from this machine's own server programs.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use super::{execute, free_port, has, on_path};

const NOBODY: u32 = 65_534;

static PROGRAMS: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin/initdb"));
    let initdb = on_path("initdb").or(debian.filter(|path| path.is_file()).max())?;
    Some(initdb.canonicalize().ok()?.parent()?.to_owned())
});

pub static SHARED_CLUSTER: LazyLock<Cluster> = LazyLock::new(Cluster::start_new);

pub fn postgres_program(name: &str) -> PathBuf {
    PROGRAMS.as_ref().unwrap().join(name)
}

pub fn has_postgres() -> bool {
    has("PostgreSQL's server", PROGRAMS.is_some())
}

pub struct Cluster {
    pub folder: PathBuf,
    pub port: u16,
    is_root: bool,
    /// Stops and deletes the cluster when its input closes, however the tests end.
    janitor: Option<Child>,
}

impl Cluster {
    pub fn start_new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("relay-pg-")
            .tempdir()
            .unwrap()
            .keep();
        let mut cluster = Self {
            is_root: folder.metadata().unwrap().uid() == 0,
            folder,
            port: free_port(),
            janitor: None,
        };
        cluster.own(&cluster.folder);
        let script = r#"read _; "$0" -D "$1" -m immediate stop; rm -rf "$1""#;
        let mut janitor = cluster.command("sh".into());
        janitor
            .args(["-c", script])
            .arg(PROGRAMS.as_ref().unwrap().join("pg_ctl"))
            .arg(&cluster.folder);
        cluster.janitor = Some(
            janitor
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        cluster.run(
            "initdb",
            &[
                "-U",
                "postgres",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--locale=C",
                "--no-sync",
            ],
        );
        let settings = cluster.folder.join("postgresql.conf");
        let defaults = std::fs::read_to_string(&settings).unwrap();
        std::fs::write(settings, defaults + "unix_socket_directories = ''\n").unwrap();
        cluster.start();
        cluster
    }

    /// The server refuses to run as root.
    pub fn own(&self, path: &std::path::Path) {
        if self.is_root {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    pub fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir("/");
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self
            .command(postgres_program(program))
            .arg("-D")
            .arg(&self.folder)
            .args(arguments)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{program}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    pub fn start(&self) {
        let options = format!("-p {} -h 127.0.0.1 -c max_connections=300", self.port);
        self.run(
            "pg_ctl",
            &[
                "-l",
                self.folder.join("log").to_str().unwrap(),
                "-o",
                &options,
                "-w",
                "start",
            ],
        );
    }

    /// Writes files into its folder, and restarts it.
    pub fn reconfigure(&self, files: &[(&str, &str)]) {
        self.stop("fast");
        for (name, text) in files {
            let path = self.folder.join(name);
            std::fs::write(&path, text).unwrap();
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
            self.own(&path);
        }
        self.start();
    }

    /// `mode` is `fast`, or `immediate` for a crash.
    pub fn stop(&self, mode: &str) {
        self.run("pg_ctl", &["-m", mode, "stop"]);
    }

    pub fn url(&self, user: &str, database: &str) -> String {
        format!("postgres://{user}@127.0.0.1:{}/{database}", self.port)
    }

    pub fn new_database(&self) -> String {
        let name = format!("t{:016x}", fastrand::u64(..));
        execute(
            &self.url("postgres", "postgres"),
            &format!("CREATE DATABASE {name}"),
        );
        self.url("postgres", &name)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.janitor.take().map(|mut janitor| janitor.wait());
    }
}
