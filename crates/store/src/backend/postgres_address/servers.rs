//! The servers to try, from `host`, `hostaddr` and `port`.

use std::fmt;
use std::net::IpAddr;

use super::parameters::Parameters;
use crate::Error;

const DEFAULT_PORT: u16 = 5432;
/// libpq's default folder is chosen when libpq is built. These are the folders that packagers
/// choose.
const DEFAULT_SOCKET_FOLDER: &str =
    if cfg!(target_os = "linux") { "/var/run/postgresql" } else { "/tmp" };

#[derive(Clone)]
pub struct PostgresServer {
    pub host: Host,
    pub port: u16,
}

#[derive(Clone)]
pub enum Host {
    /// The folder that holds a Unix socket.
    Socket(String),
    /// A name to look up, or an IP address.
    Name(String),
    /// `hostaddr`, with the name that the certificate and the password file know it by.
    Address { address: String, name: Option<String> },
}

pub fn list(parameters: &Parameters) -> Result<Vec<PostgresServer>, Error> {
    let split = |keyword| parameters.get(keyword).map_or(Vec::new(), |it| it.split(',').collect());
    let names = split("host");
    let addresses = split("hostaddr");
    let ports = split("port");
    let count = names.len().max(addresses.len()).max(1);
    if !names.is_empty() && !addresses.is_empty() && names.len() != addresses.len() {
        let fix = "give one address for each host";
        return Err(parameters.refuse("hostaddr", "does not match the list of hosts", fix));
    }
    if ports.len() > 1 && ports.len() != count {
        let fix = "give one port, or one for each host";
        return Err(parameters.refuse("port", "does not match the list of hosts", fix));
    }

    let mut servers = Vec::new();
    for index in 0..count {
        let name = names.get(index).copied().unwrap_or_default();
        let address = addresses.get(index).copied().unwrap_or_default();
        let port = ports.get(index).or(ports.first()).copied().unwrap_or_default();
        servers.push(PostgresServer {
            host: parse_host(parameters, name, address)?,
            port: parse_port(parameters, port)?,
        });
    }
    Ok(servers)
}

fn parse_host(parameters: &Parameters, name: &str, address: &str) -> Result<Host, Error> {
    if !address.is_empty() {
        if address.parse::<IpAddr>().is_err() {
            return Err(parameters.refuse(
                "hostaddr",
                "is not an IP address",
                "put a name in `host`",
            ));
        }
        let is_a_name = !name.is_empty() && !name.starts_with('/');
        return Ok(Host::Address { address: address.into(), name: is_a_name.then(|| name.into()) });
    }
    if name.contains('@') && !name.starts_with('/') {
        let problem = "has an @, and abstract sockets are not supported";
        return Err(parameters.refuse("host", problem, "give a host's name, or a socket's folder"));
    }
    Ok(match name {
        "" => Host::Socket(DEFAULT_SOCKET_FOLDER.into()),
        folder if folder.starts_with('/') => Host::Socket(folder.into()),
        name => Host::Name(name.into()),
    })
}

fn parse_port(parameters: &Parameters, port: &str) -> Result<u16, Error> {
    if port.is_empty() {
        return Ok(DEFAULT_PORT);
    }
    port.trim().parse().ok().filter(|port| *port > 0).ok_or_else(|| {
        let fix = "correct it; a URL is postgres://USER:PASSWORD@HOST:PORT/DATABASE";
        parameters.refuse("port", "is not a number from 1 to 65535", fix)
    })
}

impl PostgresServer {
    /// What to look up and connect to, or `None` for a Unix socket.
    pub fn network_host(&self) -> Option<&str> {
        match &self.host {
            Host::Socket(_) => None,
            Host::Name(host) | Host::Address { address: host, .. } => Some(host),
        }
    }

    /// The name if there is one, or else the address or the folder.
    pub fn name(&self) -> &str {
        match &self.host {
            Host::Socket(name) | Host::Name(name) => name,
            Host::Address { address, name } => name.as_ref().unwrap_or(address),
        }
    }

    pub fn name_in_password_file(&self) -> &str {
        if self.name() == DEFAULT_SOCKET_FOLDER { "localhost" } else { self.name() }
    }
}

/// A server is shown as it is written in a URL.
impl fmt::Display for PostgresServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            name if name.contains(':') => write!(f, "[{name}]:{}", self.port),
            name => write!(f, "{}:{}", name.replace('/', "%2F"), self.port),
        }
    }
}
