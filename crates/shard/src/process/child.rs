//! A shard process. Its standard input is a socket to its parent.

use std::io::BufReader;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::channel;

use orrery_cluster::{Lane, NodeEvent, RunError};
use orrery_kernel::World;
use serde::de::DeserializeOwned;

use crate::process::pipe::{Down, PipeWriter, Up, hear};
use crate::shard_loop::{Inbound, NoticeSink, ShardConfig, host};
use crate::store_client::StoreClient;
use crate::{GatewayFactory, cannot, signals};

/// Runs the shard that the parent process assigns, with the world and the gateway that `build`
/// makes from the parent's rules. Exits the process as soon as the parent is gone.
pub fn serve_parent<W: World, Rules: DeserializeOwned>(
    build: impl FnOnce(Rules) -> (W, Option<GatewayFactory>),
) -> Result<(), RunError> {
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let (writer, mut parent) = socket
        .and_then(|socket| {
            socket.local_addr().and(PipeWriter::of(&socket)).map(|it| (it, BufReader::new(socket)))
        })
        .map_err(cannot("reach a parent; shards are started by `--shards`"))?;
    let (rules, config): (Rules, ShardConfig) = hear(&mut parent).unwrap_or_else(orphaned);

    let (inbox, inbound) = tokio::sync::mpsc::unbounded_channel();
    let drain = {
        let inbox = inbox.clone();
        move || drop(inbox.send(Inbound::Event(NodeEvent::Drain)))
    };
    if config.settings.replay_budget.is_some() {
        signals::on_stop(drain.clone())?;
    }
    let (world, gateway_factory) = build(rules);
    let mut replies = Vec::new();
    let store_clients = (0..Lane::ALL.len() + usize::from(gateway_factory.is_some())).map(|lane| {
        let writer = writer.clone();
        let (reply, results) = channel();
        replies.push(reply);
        Box::new(move |request: &_| {
            writer.say(&Up::Ask { lane, request }).unwrap_or_else(orphaned);
            results.recv().unwrap_or_else(orphaned)
        }) as StoreClient
    });
    let store_clients = store_clients.collect();
    // The parent's socket closes however it ends, `kill -9` included.
    std::thread::spawn(move || {
        loop {
            match hear(&mut parent).unwrap_or_else(orphaned) {
                Down::Stored { lane, result } => drop(replies[lane].send(result)),
                Down::Drain => drain(),
            }
        }
    });
    let notice_sender = writer.clone();
    let notify: NoticeSink =
        Arc::new(move |notice| notice_sender.say(&<Up>::Notice(notice)).unwrap_or_else(orphaned));
    let end = host(&world, gateway_factory, config, store_clients, inbox, inbound, &notify);
    writer.say(&<Up>::Ended(end)).unwrap_or_else(orphaned);
    Ok(())
}

fn orphaned<T, E>(_: E) -> T {
    std::process::exit(0)
}
