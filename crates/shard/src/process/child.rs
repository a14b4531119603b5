//! The child's side of a shard process. Its standard input is a socket to its parent.

use std::io::BufReader;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::channel;

use orrery_cluster::{Lane, NodeEvent, RunError};
use orrery_kernel::World;
use serde::de::DeserializeOwned;

use crate::process::pipe::{PipeWriter, ToChild, ToParent, receive};
use crate::shard_loop::{Inbound, NoticeSink, ShardConfig, run_shard};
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
    let (rules, config): (Rules, ShardConfig) = receive(&mut parent).unwrap_or_else(exit_as_orphan);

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
            writer.send(&ToParent::Ask { lane, request }).unwrap_or_else(exit_as_orphan);
            results.recv().unwrap_or_else(exit_as_orphan)
        }) as StoreClient
    });
    let store_clients = store_clients.collect();
    // The socket closes however the parent ends, even by `kill -9`.
    std::thread::spawn(move || {
        loop {
            match receive(&mut parent).unwrap_or_else(exit_as_orphan) {
                ToChild::Stored { lane, result } => drop(replies[lane].send(result)),
                ToChild::Drain => drain(),
            }
        }
    });
    let notice_sender = writer.clone();
    let notify: NoticeSink = Arc::new(move |notice| {
        notice_sender.send(&<ToParent>::Notice(notice)).unwrap_or_else(exit_as_orphan)
    });
    let end = run_shard(&world, gateway_factory, config, store_clients, inbox, inbound, &notify);
    writer.send(&<ToParent>::Ended(end)).unwrap_or_else(exit_as_orphan);
    Ok(())
}

/// Exits the process, because its parent is gone.
fn exit_as_orphan<T, E>(_: E) -> T {
    std::process::exit(0)
}
