//! The options of `serve` that concern its clients.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::hosting::count;

#[derive(Args)]
#[command(next_help_heading = "Clients")]
pub(crate) struct ClientArgs {
    /// For HTTP and WebSocket, and on UDP for QUIC [default: 127.0.0.1:7700, or a free port]
    #[arg(long, value_name = "IP:PORT", env = "ORRERY_LISTEN", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// Serve /metrics here alone, over plain HTTP [default: at the --listen address]
    #[arg(long, value_name = "IP:PORT", env = "ORRERY_METRICS_LISTEN", value_parser = address)]
    pub metrics_listen: Option<SocketAddr>,
    /// Signs tokens. Any address but loopback needs one [default: kept in the store]
    #[arg(
        long,
        value_name = "TEXT",
        env = "ORRERY_SECRET",
        hide_env_values = true,
        hide_default_value = true
    )]
    pub secret: Option<String>,
    /// Take tokens that this signed too, while the secret is being changed
    #[arg(long, value_name = "TEXT", env = "ORRERY_SECOND_SECRET")]
    #[arg(hide_env_values = true, hide_default_value = true)]
    pub second_secret: Option<String>,
    /// Sign tokens with the secret that is kept in the store, even on a public address
    #[arg(long, env = "ORRERY_STORED_SECRET")]
    pub stored_secret: bool,
    /// Take the tokens of this OpenID Connect provider too, such as https://id.example.com/realms/game
    #[arg(long, value_name = "URL", env = "ORRERY_OIDC_ISSUER", value_parser = issuer)]
    pub oidc_issuer: Option<String>,
    /// What the provider's tokens must have in `aud`, which is usually the game's client id
    #[arg(long, value_name = "TEXT", env = "ORRERY_OIDC_AUDIENCE", value_delimiter = ',')]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub oidc_audience: Vec<String>,
    /// The claim that has the player's name. No user may be able to change it
    #[arg(long, value_name = "CLAIM", env = "ORRERY_OIDC_NAME_CLAIM", default_value = "sub")]
    pub oidc_name_claim: String,
    /// A claim whose value `observer` or `operator` gives that role [default: everyone is a pilot]
    #[arg(long, value_name = "CLAIM", env = "ORRERY_OIDC_ROLE_CLAIM")]
    pub oidc_role_claim: Option<String>,
    /// A PEM certificate chain, for HTTPS and QUIC [default: plain HTTP, and QUIC with a certificate kept in the store]
    #[arg(long, value_name = "FILE", env = "ORRERY_TLS_CERT")]
    pub tls_cert: Option<PathBuf>,
    /// Its PEM key
    #[arg(long, value_name = "FILE", env = "ORRERY_TLS_KEY")]
    pub tls_key: Option<PathBuf>,
    /// An origin whose pages may use the API, such as https://play.example.com, or * for all
    #[arg(long, value_name = "ORIGIN", env = "ORRERY_ALLOW_ORIGIN", value_delimiter = ',', value_parser = origin)]
    pub allow_origin: Vec<String>,
    /// For each shard
    #[arg(long, value_name = "N", env = "ORRERY_MAX_CONNECTIONS", default_value_t = 4096, value_parser = count(1_000_000))]
    pub max_connections: usize,
    /// Messages a second from a pilot or an observer, to each shard. An operator may send 50 times as many
    #[arg(long, value_name = "N", env = "ORRERY_RATE_LIMIT", default_value_t = 60, value_parser = count(1_000_000))]
    pub rate_limit: usize,
    /// Views of zones that a shard sends in a second, beyond those that show a command [default: 20000 for each of --threads]
    #[arg(long, value_name = "N", env = "ORRERY_VIEW_BUDGET", value_parser = count(1_000_000_000))]
    pub view_budget: Option<usize>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replace("localhost:", "127.0.0.1:")
        .parse()
        .or(Err("write an address and a port, such as 127.0.0.1:7700 or 0.0.0.0:7700"))
}

fn issuer(text: &str) -> Result<String, &'static str> {
    orrery_gateway::check_provider_url(text.trim()).map(|()| text.trim().to_owned())
}

fn origin(text: &str) -> Result<String, &'static str> {
    let text = text.trim().trim_end_matches('/');
    let is_bare = text.split_once("://").is_some_and(|(scheme, host)| {
        !scheme.is_empty() && !host.is_empty() && !host.contains(['/', '*'])
    });
    if !is_bare && text != "*" {
        return Err("write a scheme and a host with no path, such as https://play.example.com");
    }
    Ok(text.to_owned())
}
