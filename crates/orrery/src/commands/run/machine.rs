//! What a run takes from this machine: cores, an address, a file.

use std::fs::File;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use orrery_cluster::Settings;
use orrery_kernel::PARTITIONS;
use orrery_scenario::BadInput;
use orrery_shard::{Launch, Plan};
use orrery_store::{Build, Location};

use crate::arguments::Hosting;
use crate::error::Error;

pub(super) fn plan(
    options: &Hosting,
    location: Location,
    settings: Settings,
    build: Build,
    lease: Duration,
) -> Result<Plan, Error> {
    let (shards, cores) =
        (options.shards, std::thread::available_parallelism().map_or(1, usize::from));
    let threads = options.threads.unwrap_or((cores / shards).max(1));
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
        build,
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

pub(super) fn events_file(
    options: &Hosting,
    location: &Location,
) -> Result<Option<Box<dyn Write + Send>>, BadInput> {
    let Some(path) = &options.events else { return Ok(None) };
    let refuse = |problem: String, fix| BadInput::new(path.display(), problem, fix);
    for (what, other) in
        [("scenario", Some(&*options.scenario.scenario)), ("store", location.file())]
    {
        if path
            .canonicalize()
            .is_ok_and(|it| other.and_then(|other| other.canonicalize().ok()) == Some(it))
        {
            return Err(refuse(
                format!("the events would overwrite the {what}"),
                "name another file",
            ));
        }
    }
    let file = File::create(path).map_err(|error| {
        refuse(
            format!("cannot create the events file: {error}"),
            "name a file in a writable folder",
        )
    })?;
    Ok(Some(Box::new(file)))
}
