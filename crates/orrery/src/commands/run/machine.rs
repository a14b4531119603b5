//! Plans how a run uses this machine: how many threads it starts, and where its peers reach it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use clap::ValueEnum;
use orrery_cluster::ClusterSettings;
use orrery_galaxy::{Census, Galaxy, Registry};
use orrery_kernel::{PARTITIONS, Snapshot};
use orrery_scenario::BadInput;
use orrery_shard::{ChildCommand, RunPlan};
use orrery_store::{Build, Location};

use crate::arguments::HostingArgs;
use crate::error::CliError;
use crate::listen;

/// The most threads that a round holds enough work for.
pub(super) fn useful_threads(start: &Snapshot<Galaxy>) -> usize {
    const FEW_SHIPS: u64 = 5000;
    let census = Census::of(start);
    let is_light = census.live_zones == 0 && census.ships.count < FEW_SHIPS;
    match (is_light, start.shared.beat_ticks().is_some()) {
        (true, false) => 1,
        (true, true) => 2,
        (false, _) => usize::MAX,
    }
}

fn peer_secret(options: &HostingArgs) -> Result<Option<String>, CliError> {
    let Some(secret) = &options.peer_secret else { return Ok(None) };
    listen::checked_secret("--peer-secret", secret).map(Some)
}

/// Describes this program and its peer secret. The content is left out, since that depends on the
/// store.
pub(super) fn build(options: &HostingArgs, registry: &Registry) -> Result<Build, CliError> {
    let peers = peer_secret(options)?.map_or(0, |secret| orrery_shard::fingerprint_of(&secret));
    Ok(Build { peers, ..orrery_worlds::build_of(registry) })
}

/// Chooses the number of threads, the command that starts a child, and the addresses for peers.
/// A shard gets no more than the `useful_threads`, unless the options ask for more.
pub(super) fn plan(
    options: &HostingArgs,
    location: Location,
    settings: ClusterSettings,
    registry: &Registry,
    lease: Duration,
    useful_threads: usize,
    client_ip: Option<IpAddr>,
) -> Result<RunPlan, CliError> {
    let shards = options.shards;
    let cores = crate::commands::cores();
    let default_threads = (cores / shards).clamp(1, useful_threads);
    let threads = options.threads.unwrap_or(default_threads);
    if threads * shards > PARTITIONS {
        let place = format!("--shards {shards} --threads {threads}");
        let fix = format!("use at most {PARTITIONS} in all");
        return Err(BadInput::new(place, "that is too many threads", fix).into());
    }
    let program = std::env::current_exe()
        .map_err(|error| CliError::Environment(format!("cannot find this executable: {error}")))?;
    let log_format = options.log_format.to_possible_value().expect("no format is hidden");
    let arguments = ["shard", "--log-format", log_format.get_name()].map(Into::into).to_vec();
    let launch = ChildCommand { program, arguments };

    let own_ip = own_ip(&location, client_ip).unwrap_or(Ipv4Addr::LOCALHOST.into());
    let listen = options.peer_listen.unwrap_or((own_ip, 0).into());
    if shards > 1 && listen.port() != 0 {
        let fix = "give port 0, or start each shard by itself";
        return Err(BadInput::new(
            format!("--peer-listen {listen}"),
            "several shards cannot share a port",
            fix,
        )
        .into());
    }
    let reachable = if listen.ip().is_unspecified() { own_ip } else { listen.ip() };
    let advertise = options.peer_advertise.clone().unwrap_or(reachable.to_string());
    Ok(RunPlan {
        location,
        settings,
        build: build(options, registry)?,
        peer_secret: peer_secret(options)?,
        shards,
        threads,
        launch,
        lease,
        watchdog: options.watchdog,
        listen,
        advertise,
    })
}

/// Guesses the address at which peers can reach this machine. `client_ip` is the address on which
/// this machine listens for clients.
fn own_ip(location: &Location, client_ip: Option<IpAddr>) -> Option<IpAddr> {
    /// This address is reserved for documentation, so the route to it is the default route.
    const ELSEWHERE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), 9);
    let resolve =
        |server: (&str, u16)| server.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    let towards_database = location.server().and_then(resolve).and_then(ip_towards);
    if !location.is_shared() || towards_database.is_some_and(|ip| !ip.is_loopback()) {
        return towards_database;
    }
    // A database on this machine may be a pooler or a proxy. A shard that takes clients from other
    // machines is then taken to have peers there too.
    match client_ip {
        Some(ip) if ip.is_unspecified() => ip_towards(ELSEWHERE).or(towards_database),
        Some(ip) if !ip.is_loopback() => Some(ip),
        _ => towards_database,
    }
}

/// Returns the address from which this machine would send to `peer`.
fn ip_towards(peer: SocketAddr) -> Option<IpAddr> {
    let any: IpAddr =
        if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    // Connecting a UDP socket only looks up the route. Nothing is sent.
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect(peer).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behind_a_local_pooler_peers_are_expected_where_clients_are() {
        let pooler =
            Location::parse("postgres://orrery@127.0.0.1:6432/orrery?sslmode=disable").unwrap();
        let [loopback, public] = ["127.0.0.1", "10.1.2.3"].map(|it| it.parse().ok());
        assert_eq!(own_ip(&pooler, public), public);
        assert_eq!(own_ip(&pooler, loopback), loopback);
        assert_eq!(own_ip(&Location::in_memory(), public), None);
    }
}
