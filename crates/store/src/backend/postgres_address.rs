//! Where a PostgreSQL database is, and how to connect to it.
//!
//! A connection string and the `PG*` variables mean what they mean to libpq, or are refused.
//! They never mean something weaker. No error quotes anything that could be part of a password.

mod certificate;
mod chain;
mod client_certificate;
mod connect;
mod failure;
mod host_name;
mod keywords;
mod parameters;
mod password_file;
mod servers;
mod service_file;
mod session;
mod syntax;
mod tls;
mod verifier;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;

use self::parameters::Parameters;
use self::servers::PostgresServer;
use self::session::SessionSettings;
use self::tls::Tls;
use crate::Error;

/// Environment variables, by name.
type Environment = BTreeMap<OsString, OsString>;

#[derive(Clone)]
pub(crate) struct PostgresAddress {
    /// The servers to try, of which there is at least one.
    servers: Vec<PostgresServer>,
    session: SessionSettings,
    tls: Tls,
}

impl PostgresAddress {
    /// Whether the text is a connection string, or an attempt at one, and not a file's name.
    pub fn resembles(text: &str) -> bool {
        syntax::resembles_connection_string(text)
    }

    pub fn parse(text: &str, environment: &Environment) -> Result<PostgresAddress, Error> {
        let parameters = Parameters::gather(text, environment)?;
        let servers = servers::list(&parameters)?;
        keywords::refuse_unsupported(&parameters, &servers)?;
        let session = SessionSettings::new(&parameters)?;
        let tls = Tls::new(&parameters, &servers)?;
        Ok(PostgresAddress { servers, session, tls })
    }

    pub fn sets_search_path(&self) -> bool {
        self.session.sets_search_path
    }

    /// The first server that is reached by TCP.
    pub fn host(&self) -> Option<(&str, u16)> {
        self.servers.iter().find_map(|server| Some((server.network_host()?, server.port)))
    }
}

/// An address is shown without its user or its password.
impl fmt::Display for PostgresAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers: Vec<_> = self.servers.iter().map(PostgresServer::to_string).collect();
        write!(f, "postgres://{}/{}", servers.join(","), self.session.database)
    }
}
