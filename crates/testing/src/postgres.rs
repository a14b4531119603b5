use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use tempfile::TempDir;

use crate::{free_port, is_root, output_of, skip};

/// A server that takes only TLS connections. It is stopped when dropped.
pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    host: String,
    port: u16,
    /// What its programs are run through, such as `ip netns exec NAME`.
    prefix: Vec<String>,
}

impl Postgres {
    /// On loopback. `None`, having said so, if PostgreSQL is not installed.
    pub fn start() -> Option<Postgres> {
        Postgres::start_on("127.0.0.1", &[])
    }

    pub fn start_on(host: &str, prefix: &[&str]) -> Option<Postgres> {
        let server = Postgres::without_data(host, prefix)?;
        output_of(server.program("initdb").args(["-D", "data", "-U", "orrery", "--no-sync"]));
        server.launch();
        Some(server)
    }

    /// Starts a server that follows this one by streaming replication.
    pub fn start_standby(&self) -> Postgres {
        let standby = Postgres::without_data(&self.host, &[]).expect("it is installed");
        let mut copy = standby.program("pg_basebackup");
        copy.arg("-h").arg(self.folder.path()).args(["-p", &self.port.to_string(), "-U", "orrery"]);
        output_of(copy.args([
            "-D",
            "data",
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync",
        ]));
        standby.launch();
        standby
    }

    fn without_data(host: &str, prefix: &[&str]) -> Option<Postgres> {
        let Some(programs) = find_programs() else {
            skip("PostgreSQL's server is not installed");
            return None;
        };
        let port = free_port();
        let mut prefix: Vec<_> = prefix.iter().map(ToString::to_string).collect();
        let folder = TempDir::new().unwrap();
        write_certificates(folder.path(), host);
        let rules = "local all all trust\nlocal replication all trust\nhostssl all all all trust\n";
        fs::write(folder.path().join("hba"), rules).unwrap();
        // PostgreSQL refuses to run as root.
        if is_root() {
            output_of(Command::new("chown").args(["-R", "postgres"]).arg(folder.path()));
            prefix.extend(["runuser", "-u", "postgres", "--"].map(String::from));
        }
        Some(Postgres { programs, folder, host: host.to_owned(), port, prefix })
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new("env");
        command.args(&self.prefix).arg(self.programs.join(name)).current_dir(&self.folder);
        command
    }

    pub fn launch(&self) {
        let Postgres { host, port, .. } = self;
        let at = self.folder.path().display();
        let options = format!(
            "-h {host} -p {port} -k {at} -c hba_file={at}/hba -c ssl=on \
             -c ssl_cert_file={at}/server.pem -c ssl_key_file={at}/server.key"
        );
        output_of(
            self.program("pg_ctl").args(["start", "-w", "-D", "data", "-l", "log", "-o", &options]),
        );
    }

    /// Without a shutdown checkpoint, as in a power cut.
    pub fn crash(&self) {
        output_of(self.program("pg_ctl").args(["stop", "-w", "-D", "data", "-m", "immediate"]));
    }

    pub fn promote(&self) {
        output_of(self.program("pg_ctl").args(["promote", "-w", "-D", "data"]));
    }

    /// Keeps a copy of its data, for [`Self::go_back`]. It restarts.
    pub fn save(&self) {
        self.change_data("cp -a data saved");
    }

    /// Loses all that it has stored since [`Self::save`], as in a failover to a standby that lagged.
    pub fn go_back(&self) {
        self.change_data("rm -r data && mv saved data");
    }

    fn change_data(&self, script: &str) {
        output_of(self.program("pg_ctl").args(["stop", "-w", "-D", "data", "-m", "fast"]));
        output_of(Command::new("sh").args(["-c", script]).current_dir(&self.folder));
        self.launch();
    }

    /// Returns once new sessions have the setting.
    pub fn set(&self, name: &str, value: &str) {
        self.sql("postgres", &format!("ALTER SYSTEM SET {name} = '{value}'"));
        self.sql("postgres", "SELECT pg_reload_conf()");
        while self.sql("postgres", &format!("SHOW {name}")) != value {}
    }

    /// How many commits wait for a synchronous standby.
    pub fn commits_waiting(&self) -> usize {
        let query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
        self.sql("postgres", query).parse().expect("it is a count")
    }

    pub fn sql(&self, database: &str, statement: &str) -> String {
        let mut psql = self.program("psql");
        psql.arg("-h").arg(self.folder.path()).args(["-p", &self.port.to_string()]);
        output_of(psql.args(["-U", "orrery", "-At", "-d", database, "-c", statement]))
    }

    /// Creates a database, and returns a URL that verifies the server in full.
    pub fn database(&self, name: &str) -> String {
        self.sql("postgres", &format!("CREATE DATABASE {name}"));
        self.url(name)
    }

    pub fn url(&self, name: &str) -> String {
        let Postgres { host, port, .. } = self;
        let at = self.folder.path().display();
        format!(
            "postgres://orrery@{host}:{port}/{name}?sslmode=verify-full&sslrootcert={at}/authority.pem"
        )
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ =
            self.program("pg_ctl").args(["stop", "-w", "-D", "data", "-m", "immediate"]).output();
    }
}

fn find_programs() -> Option<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders =
        debian.map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    folders.find(|folder| folder.join("initdb").exists())
}

fn write_certificates(folder: &Path, host: &str) {
    let authority_key = KeyPair::generate().unwrap();
    let key = KeyPair::generate().unwrap();
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Test authority");
    fs::write(folder.join("authority.pem"), params.self_signed(&authority_key).unwrap().pem())
        .unwrap();
    let server = CertificateParams::new([host.to_owned()]).unwrap();
    let server = server.signed_by(&key, &Issuer::new(params, authority_key)).unwrap();
    fs::write(folder.join("server.pem"), server.pem()).unwrap();
    fs::write(folder.join("server.key"), key.serialize_pem()).unwrap();
    fs::set_permissions(folder.join("server.key"), fs::Permissions::from_mode(0o600)).unwrap();
}
