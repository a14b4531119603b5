//! What is the same for every server: who logs in, to what kind of session, and with what timeouts.

use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;

use super::parameters::Parameters;
use super::password_file;
use super::servers::PostgresServer;
use crate::Error;

/// How long a silent network is waited for, unless keywords say otherwise.
const MAX_SILENCE: Duration = Duration::from_secs(5);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct SessionSettings {
    /// The part of the configuration that names no server.
    config: Config,
    user: String,
    pub database: String,
    pub password_file: Option<PathBuf>,
    /// The limit for each address, from the first packet to the end of the login.
    pub connect_timeout: Option<Duration>,
    pub target: SessionTarget,
    pub shuffles_servers: bool,
    /// Whether `options` names a search path.
    pub sets_search_path: bool,
}

/// The kind of server that `target_session_attrs` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum SessionTarget {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

const TARGETS: &[(&str, SessionTarget)] = &[
    ("any", SessionTarget::Any),
    ("read-write", SessionTarget::ReadWrite),
    ("read-only", SessionTarget::ReadOnly),
    ("primary", SessionTarget::Primary),
    ("standby", SessionTarget::Standby),
    ("prefer-standby", SessionTarget::PreferStandby),
];

const CHANNEL_BINDINGS: &[(&str, ChannelBinding)] = &[
    ("require", ChannelBinding::Require),
    ("prefer", ChannelBinding::Prefer),
    ("disable", ChannelBinding::Disable),
];

impl SessionSettings {
    pub fn new(parameters: &Parameters) -> Result<SessionSettings, Error> {
        let user = match parameters.get("user") {
            Some(user) => user.to_owned(),
            None => whoami::username().map_err(|_| {
                let problem = "is not given, and this process's user has no name";
                parameters.refuse("user", problem, "put it in the URL, or in PGUSER")
            })?,
        };
        let database = parameters.get("dbname").unwrap_or(&user).to_owned();
        let application =
            parameters.get("application_name").or(parameters.get("fallback_application_name"));

        let mut config = Config::new();
        config.user(&user);
        config.dbname(&database);
        config.application_name(application.unwrap_or("orrery"));
        if let Some(password) = parameters.bytes("password") {
            config.password(password);
        }
        if let Some(options) = parameters.get("options") {
            config.options(options);
        }
        if let Some(binding) = parameters.choice("channel_binding", CHANNEL_BINDINGS)? {
            config.channel_binding(binding);
        }
        set_tcp_options(&mut config, parameters)?;

        let connect_timeout_s = parameters.integer("connect_timeout")?;
        if connect_timeout_s.is_none() {
            // This limits only the TCP handshake, so that a busy server may be slow to log us in.
            config.connect_timeout(MAX_SILENCE);
        }
        let balancing = [("disable", false), ("random", true)];
        Ok(SessionSettings {
            config,
            user,
            database,
            password_file: parameters.path("passfile").or(parameters.in_home(".pgpass")),
            connect_timeout: connect_timeout_s.and_then(positive).map(Duration::from_secs),
            target: parameters
                .choice("target_session_attrs", TARGETS)?
                .unwrap_or(SessionTarget::Any),
            sets_search_path: parameters
                .get("options")
                .is_some_and(|it| it.to_lowercase().replace('-', "_").contains("search_path=")),
            shuffles_servers: parameters.choice("load_balance_hosts", &balancing)?.unwrap_or(false),
        })
    }

    /// Returns the configuration for one server. The password file is read each time, so that a
    /// password can change under a running shard.
    pub fn config_for(&self, server: &PostgresServer) -> Config {
        let mut config = self.config.clone();
        config.host(server.name());
        config.port(server.port);
        let port = server.port.to_string();
        let login = [server.name_in_password_file(), &port, &self.database, &self.user];
        if config.get_password().is_none()
            && let Some(file) = &self.password_file
            && let Some(password) = password_file::find(file, login)
        {
            config.password(password);
        }
        config
    }
}

/// To libpq, zero or less means no limit, or the system's default.
fn positive(number: i32) -> Option<u64> {
    u64::try_from(number).ok().filter(|it| *it > 0)
}

fn set_tcp_options(config: &mut Config, parameters: &Parameters) -> Result<(), Error> {
    let duration = |keyword: &str, unit: fn(u64) -> Duration, default: Duration| {
        let given = parameters.integer(keyword)?;
        Ok::<_, Error>(given.map_or(Some(default), |it| positive(it).map(unit)))
    };
    if let Some(timeout) = duration("tcp_user_timeout", Duration::from_millis, MAX_SILENCE)? {
        config.tcp_user_timeout(timeout);
    }
    config.keepalives(parameters.integer("keepalives")? != Some(0));
    if let Some(idle) = duration("keepalives_idle", Duration::from_secs, MAX_SILENCE / 2)? {
        config.keepalives_idle(idle);
    }
    if let Some(every) = duration("keepalives_interval", Duration::from_secs, KEEPALIVE_INTERVAL)? {
        config.keepalives_interval(every);
    }
    if let Some(count) = parameters.integer("keepalives_count")?.filter(|it| *it > 0) {
        config.keepalives_retries(count.unsigned_abs());
    }
    Ok(())
}
