//! What a run takes from this machine: cores and an address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use orrery_cluster::Settings;
use orrery_galaxy::{Census, Galaxy, Registry};
use orrery_kernel::{PARTITIONS, Snapshot};
use orrery_scenario::BadInput;
use orrery_shard::{Launch, Plan};
use orrery_store::{Build, Location};

use crate::arguments::Hosting;
use crate::error::Error;
use crate::{door, stored};

/// Whether a round would hold too little work to pay for sharing it among threads.
pub(super) fn is_light(start: &Snapshot<Galaxy>) -> bool {
    const FEW_SHIPS: u64 = 5000;
    let census = Census::of(start);
    census.live_zones == 0 && census.ships.count < FEW_SHIPS
}

fn peer_secret(options: &Hosting) -> Result<Option<String>, Error> {
    options.peer_secret.as_deref().map(|it| door::checked_secret("--peer-secret", it)).transpose()
}

/// All but its content, which depends on the store.
pub(super) fn build(options: &Hosting, registry: &Registry) -> Result<Build, Error> {
    let peers = peer_secret(options)?.map_or(0, |it| orrery_shard::fingerprint_of(&it));
    Ok(Build { peers, ..stored::build(registry) })
}

pub(super) fn plan(
    options: &Hosting,
    location: Location,
    settings: Settings,
    registry: &Registry,
    (lease, is_light): (Duration, bool),
) -> Result<Plan, Error> {
    let (shards, cores) = (options.shards, crate::commands::cores());
    let threads = options.threads.unwrap_or(if is_light { 1 } else { (cores / shards).max(1) });
    if threads * shards > PARTITIONS {
        let (place, fix) = (
            format!("--shards {shards} --threads {threads}"),
            format!("use at most {PARTITIONS} in all"),
        );
        return Err(BadInput::new(place, "that is too many threads", fix).into());
    }
    let program = std::env::current_exe()
        .map_err(|error| Error::Environment(format!("cannot find this executable: {error}")))?;
    let launch = Launch { program, arguments: vec!["shard".into()] };

    let own_ip = own_ip(&location).unwrap_or(Ipv4Addr::LOCALHOST.into());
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
    Ok(Plan {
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

/// The address from which this machine reaches the database, where its peers most likely are too.
fn own_ip(location: &Location) -> Option<IpAddr> {
    let server = location.server()?.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6)?;
    let any: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    // Connecting a UDP socket only looks up the route. Nothing is sent.
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect(server).and_then(|()| socket.local_addr()).ok().map(|address| address.ip())
}
