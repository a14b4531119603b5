//! A shard process. Its standard input is a socket to its parent.

use std::io::BufReader;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::channel;

use orrery_cluster::{Event, Failure, Lane};
use orrery_kernel::World;
use serde::de::DeserializeOwned;

use crate::control::{Down, Mouth, Up, hear};
use crate::host::{Brief, Inbound, Tell, host};
use crate::lanes::Service;
use crate::{Front, cannot, signals};

/// Runs the shard that the parent process assigns, with the world and the front that `build`
/// makes from the parent's rules. Exits the process as soon as the parent is gone.
pub fn serve_parent<W: World, Rules: DeserializeOwned>(
    build: impl FnOnce(Rules) -> (W, Option<Front>),
) -> Result<(), Failure> {
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let (mouth, mut parent) = socket
        .and_then(|socket| {
            socket.local_addr().and(Mouth::of(&socket)).map(|it| (it, BufReader::new(socket)))
        })
        .map_err(cannot("reach a parent; shards are started by `--shards`"))?;
    let (rules, brief): (Rules, Brief) = hear(&mut parent).unwrap_or_else(orphaned);

    let (inbox, inbound) = tokio::sync::mpsc::unbounded_channel();
    let drain = {
        let inbox = inbox.clone();
        move || drop(inbox.send(Inbound::Event(Event::Drain)))
    };
    if brief.settings.replay_budget.is_some() {
        signals::on_stop(drain.clone())?;
    }
    let ((world, front), mut replies) = (build(rules), Vec::new());
    let services = (0..Lane::ALL.len() + usize::from(front.is_some())).map(|lane| {
        let (mouth, (reply, results)) = (mouth.clone(), channel());
        replies.push(reply);
        Box::new(move |request: &_| {
            mouth.say(&Up::Ask { lane, request }).unwrap_or_else(orphaned);
            results.recv().unwrap_or_else(orphaned)
        }) as Service
    });
    let services = services.collect();
    // The parent's socket closes however it ends, `kill -9` included.
    std::thread::spawn(move || {
        loop {
            match hear(&mut parent).unwrap_or_else(orphaned) {
                Down::Stored { lane, result } => drop(replies[lane].send(result)),
                Down::Drain => drain(),
            }
        }
    });
    let teller = mouth.clone();
    let tell: Tell =
        Arc::new(move |notice| teller.say(&<Up>::Notice(notice)).unwrap_or_else(orphaned));
    let end = host((&world, front), brief, services, (inbox, inbound), &tell);
    mouth.say(&<Up>::Ended(end)).unwrap_or_else(orphaned);
    Ok(())
}

fn orphaned<T, E>(_: E) -> T {
    std::process::exit(0)
}
