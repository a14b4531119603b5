//! Sets up what `serve` needs in order to take clients: an address, a secret and a certificate.

use std::io::{ErrorKind, IsTerminal};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::time::Duration;

use orrery_client::wire::Role;
use orrery_gateway::{
    GatewaySettings, Identity, ProviderSettings, Reservation, Secrets, TokenKeys,
};
use orrery_scenario::BadInput;
use orrery_store::{Error as StoreError, Location, Packed, Store};

use crate::arguments::{ClientArgs, ServeArgs};
use crate::error::CliError;

const DEFAULT_PORT: u16 = 7700;
/// Without `--view-budget`, a shard may send this many views a second for each of its threads.
const DEFAULT_VIEWS_PER_THREAD: usize = 20_000;
const MIN_SECRET_BYTES: usize = 32;
/// How long the token in the printed link is valid.
const LINK_LIFETIME: Duration = Duration::from_secs(7 * 86_400);
/// The name of the player whom the printed link enrols.
const FIRST_PILOT: &str = "Captain";

/// The options for clients, checked and with their ports reserved before the store is touched.
pub(crate) struct ListenConfig {
    reservation: Reservation,
    metrics: Option<Reservation>,
    secret: Option<String>,
    second_secret: Option<String>,
    /// Whether only this machine can reach the server, and only the store holds the secret.
    is_private: bool,
    /// The certificate and key that `--tls-cert` and `--tls-key` name.
    identity: Option<Identity>,
    provider: Option<ProviderSettings>,
}

/// Trims a secret, and refuses one that is too short. The error names `option`.
pub(crate) fn checked_secret(option: &str, secret: &str) -> Result<String, CliError> {
    // A secret that is read from a file often ends in a line break.
    let secret = secret.trim();
    if secret.len() < MIN_SECRET_BYTES {
        let problem =
            format!("a secret needs {MIN_SECRET_BYTES} characters, or it could be guessed");
        return Err(BadInput::new(option, problem, "make one with `openssl rand -hex 32`").into());
    }
    Ok(secret.to_owned())
}

/// Reads the token secret and the certificate from the store, and generates them if it has none.
pub(crate) fn stored_secrets(store: &mut Store, location: &Location) -> Result<Secrets, CliError> {
    let of_store = |error: StoreError| CliError::of_store(location, error);
    if let Some(stored) = store.read_client_secrets().map_err(of_store)? {
        return stored.open().map_err(of_store);
    }
    let fresh = Secrets::generate()
        .map_err(|error| CliError::Environment(format!("cannot make a secret: {error}")))?;
    store.client_secrets(Packed::of(&fresh)).and_then(|it| it.open()).map_err(of_store)
}

fn read_pem(path: &Path) -> Result<String, BadInput> {
    let bytes = std::fs::read(path).map_err(|error| {
        BadInput::new(path.display(), format!("cannot read the file: {error}"), "check the path")
    })?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// Reads and checks the files that `--tls-cert` and `--tls-key` name, if they are given.
fn read_identity(options: &ClientArgs) -> Result<Option<Identity>, BadInput> {
    match (&options.tls_cert, &options.tls_key) {
        (Some(chain), Some(key)) => {
            let identity = Identity { certificates: read_pem(chain)?, key: read_pem(key)? };
            identity.check().map_err(|why| {
                BadInput::new(
                    format!("{} and {}", chain.display(), key.display()),
                    format!("they cannot be used for TLS: {why}"),
                    "give a PEM certificate chain, and its own key",
                )
            })?;
            Ok(Some(identity))
        }
        (None, None) => Ok(None),
        _ => Err(BadInput::new(
            "--tls-cert and --tls-key",
            "only one is given",
            "give both, or neither",
        )),
    }
}

fn read_provider(options: &ClientArgs) -> Result<Option<ProviderSettings>, BadInput> {
    let audiences = options.oidc_audience.clone();
    let role_claim = options.oidc_role_claim.clone();
    match options.oidc_issuer.clone() {
        None if audiences.is_empty() && role_claim.is_none() => Ok(None),
        None => Err(BadInput::new(
            "--oidc-issuer",
            "the other --oidc options need it",
            "give the provider's URL, as its tokens have it in `iss`",
        )),
        Some(_) if audiences.is_empty() => Err(BadInput::new(
            "--oidc-audience",
            "without it, a token for any other program of the provider's would be taken",
            "give the game's client id, as its tokens have it in `aud`",
        )),
        Some(issuer) => {
            let name_claim = options.oidc_name_claim.clone();
            Ok(Some(ProviderSettings { issuer, audiences, name_claim, role_claim }))
        }
    }
}

fn cannot_listen(address: SocketAddr, option: &str, error: &std::io::Error) -> CliError {
    CliError::Environment(format!(
        "cannot listen on {address}: {error}\nfix: name another address with {option}"
    ))
}

impl ListenConfig {
    /// Checks the options and reserves the ports. If `--listen` is not given and the default port
    /// is taken, a free port is reserved instead.
    pub fn prepare(options: &ServeArgs) -> Result<ListenConfig, CliError> {
        let clients = &options.clients;
        let check = |option, secret: &Option<String>| {
            secret.as_deref().map(|secret| checked_secret(option, secret)).transpose()
        };
        let secret = check("--secret", &clients.secret)?;
        let second_secret = check("--second-secret", &clients.second_secret)?;
        let identity = read_identity(clients)?;
        let provider = read_provider(clients)?;
        let wanted = clients.listen.unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
        if !wanted.ip().is_loopback() && secret.is_none() && !clients.stored_secret {
            let fix = "set ORRERY_SECRET, such as to what `openssl rand -hex 32` prints, \
                       or pass --stored-secret";
            return Err(BadInput::new(
                format!("--listen {wanted}"),
                "an address other than loopback needs a secret",
                fix,
            )
            .into());
        }
        // The usual soft limit on open files is below the number of connections that a shard takes.
        let _ = rlimit::increase_nofile_limit(2 * clients.max_connections as u64 + 1024);
        let reserved = match orrery_gateway::reserve(wanted) {
            Err(error) if error.kind() == ErrorKind::AddrInUse && clients.listen.is_none() => {
                orrery_gateway::reserve((wanted.ip(), 0).into())
            }
            result => result,
        };
        let is_private = secret.is_none() && !clients.stored_secret;
        let reservation = reserved.map_err(|error| cannot_listen(wanted, "--listen", &error))?;
        let reserve_metrics = |address| {
            orrery_gateway::reserve(address)
                .map_err(|error| cannot_listen(address, "--metrics-listen", &error))
        };
        let metrics = clients.metrics_listen.map(reserve_metrics).transpose()?;
        Ok(ListenConfig {
            reservation,
            metrics,
            secret,
            second_secret,
            is_private,
            identity,
            provider,
        })
    }

    /// Makes the gateway's settings. A secret or a certificate that the options give takes the
    /// place of the `stored` one.
    pub fn gateway_settings(
        &self,
        options: &ServeArgs,
        stored: Secrets,
        threads: usize,
    ) -> GatewaySettings {
        let ServeArgs { clients, hosting, no_dilation, .. } = options;
        GatewaySettings {
            scenario: crate::built_in::identify(&hosting.scenario.scenario).name,
            listen: self.reservation.address,
            shares_port: hosting.shards > 1,
            reset_key: orrery_gateway::random_key(),
            metrics_listen: self.metrics.as_ref().map(|it| it.address),
            secrets: Secrets {
                secret: self.secret.clone().unwrap_or(stored.secret),
                identity: self.identity.clone().unwrap_or(stored.identity),
            },
            second_secret: self.second_secret.clone(),
            provider: self.provider.clone(),
            has_tls: self.identity.is_some(),
            origins: clients.allow_origin.clone(),
            max_connections: clients.max_connections,
            rate: clients.rate_limit as u32,
            view_budget: clients.view_budget.unwrap_or(DEFAULT_VIEWS_PER_THREAD * threads) as u64,
            dilates: !no_dilation,
        }
    }

    /// Returns the line that tells the operator where the server listens. The line holds a token
    /// only if it goes to a terminal, where no log will keep it.
    pub fn announcement(&self, settings: &GatewaySettings, enrols_pilots: bool) -> String {
        let scheme = if settings.has_tls { "https" } else { "http" };
        let link = format!("{scheme}://{}/", reachable(settings.listen));
        if self.is_private && std::io::stderr().is_terminal() && !crate::log::is_json() {
            let keys = TokenKeys::new(&settings.secrets.secret);
            let link =
                |role, subject| format!("{link}#token={}", keys.sign(role, subject, LINK_LIFETIME));
            let console = link(Role::Operator, "operator");
            if enrols_pilots {
                format!(
                    "to play, open {}\nfor the console, open {console}",
                    link(Role::Pilot, FIRST_PILOT)
                )
            } else {
                format!("open {console}")
            }
        } else {
            format!("listening on {link}; `orrery ctl token` makes tokens from the same secret")
        }
    }
}

/// Returns the address at which this machine can reach a listener that is bound to `address`.
pub(crate) fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}

pub(crate) fn is_listening(address: SocketAddr) -> bool {
    TcpStream::connect_timeout(&reachable(address), Duration::from_secs(1)).is_ok()
}
