//! A server that tests reconfigure, and a client's home folder to reach it from.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use orrery_store::{Error, Location};
use orrery_testing::{Postgres, has_program, output_of};
use tempfile::TempDir;

pub const LEASE: Duration = Duration::from_secs(5);
const MAX_RELOAD_TIME: Duration = Duration::from_secs(20);

pub type Variables<'a> = &'a [(&'a str, &'a str)];

pub fn set_mode(file: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(file, Permissions::from_mode(mode)).unwrap();
}

pub struct Setup {
    pub server: Postgres,
    pub port: String,
    home: TempDir,
    psql: PathBuf,
}

impl Setup {
    pub fn start() -> Option<Setup> {
        let server = has_program("openssl").then(Postgres::start)??;
        let programs =
            server.sql("postgres", "SELECT setting FROM pg_config WHERE name = 'BINDIR'");
        let port = server.sql("postgres", "SHOW port");
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join(".postgresql")).unwrap();
        Some(Setup { server, port, home, psql: Path::new(&programs).join("psql") })
    }

    pub fn sql(&self, statement: &str) -> String {
        self.server.sql("postgres", statement)
    }

    /// Runs a script in the client's home folder.
    pub fn shell(&self, script: &str) {
        output_of(Command::new("sh").args(["-ec", script]).current_dir(&self.home));
    }

    /// Copies a file from the client's home over the one that a setting of the server names.
    pub fn install(&self, setting: &str, file: &str) {
        let contents = fs::read(self.home.path().join(file)).unwrap();
        fs::write(self.sql(&format!("SHOW {setting}")), contents).unwrap();
    }

    pub fn serve_certificate(&self, certificate: &str, key: &str) {
        self.install("ssl_cert_file", certificate);
        self.install("ssl_key_file", key);
        self.reload();
    }

    /// Sets the rules of `pg_hba.conf` for TCP.
    pub fn admit(&self, rules: &str) {
        fs::write(self.sql("SHOW hba_file"), format!("local all all trust\n{rules}\n")).unwrap();
        self.reload();
    }

    pub fn reload(&self) {
        let before = self.sql("SELECT pg_conf_load_time() FROM pg_reload_conf()");
        let started = Instant::now();
        while self.sql("SELECT pg_conf_load_time()") == before {
            assert!(started.elapsed() < MAX_RELOAD_TIME, "the server does not reload");
        }
    }

    /// In a test's text, `~` stands for the client's home and `PORT` for the server's port.
    fn expand(&self, text: &str) -> String {
        text.replace("PORT", &self.port).replace('~', self.home.path().to_str().unwrap())
    }

    fn environment(&self, variables: Variables<'_>) -> Vec<(String, String)> {
        let all = [("HOME", "~")].iter().chain(variables);
        all.map(|(name, value)| (name.to_string(), self.expand(value))).collect()
    }

    pub fn locate(&self, text: &str, variables: Variables<'_>) -> Result<Location, Error> {
        Location::parse_with_environment(&self.expand(text), self.environment(variables))
    }

    pub fn connect(&self, text: &str, variables: Variables<'_>) -> Result<(), Error> {
        self.locate(text, variables)?.backend(LEASE)?.has_tables().map(drop)
    }

    fn psql_connects(&self, text: &str, variables: Variables<'_>) -> bool {
        let mut psql = Command::new(&self.psql);
        psql.env_clear().envs(self.environment(variables));
        psql.args(["-X", "--no-password", "-c", "SELECT", "-d", &self.expand(text)]);
        psql.output().unwrap().status.success()
    }

    #[track_caller]
    pub fn both_connect(&self, text: &str, variables: Variables<'_>) {
        assert!(self.psql_connects(text, variables), "psql is refused: {text}");
        assert_eq!(self.connect(text, variables), Ok(()), "{text}");
    }

    #[track_caller]
    pub fn both_refuse(&self, text: &str, variables: Variables<'_>, cause: &str) {
        assert!(!self.psql_connects(text, variables), "psql connects: {text}");
        self.refuses(text, variables, cause);
    }

    #[track_caller]
    pub fn refuses(&self, text: &str, variables: Variables<'_>, cause: &str) {
        let error = self.connect(text, variables).expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
        assert!(!error.contains("hunter"), "{error}");
    }
}
