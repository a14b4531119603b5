//! `run` and `serve`, which drive the same engine: `run` as fast as it can, and `serve` in real
//! time.

mod child;
mod dry_run;
mod host;
mod machine;
mod records;
mod world;

use std::sync::mpsc::{Receiver, Sender};

pub(crate) use child::shard;
use dry_run::dry_run;
use host::{HostRequest, Serving, host};
use indicatif::ProgressBar;
use orrery_cluster::ShardNotice;
use orrery_galaxy::Registry;
use orrery_gateway::GatewaySettings;
use orrery_scenario::BadInput;

use crate::arguments::{HostingArgs, RunArgs, ServeArgs};
use crate::error::CliError;
use crate::listen::ListenConfig;
use crate::output;

pub(crate) fn run(options: &RunArgs, registry: Registry) -> Result<(), CliError> {
    let store = options.store.as_deref();
    if options.hosting.dry_run {
        let Some(store) = store else {
            let problem = "there is no store to compare with";
            return Err(BadInput::new("--dry-run", problem, "name one with --store").into());
        };
        return dry_run(&options.hosting, store, registry);
    }
    if store.is_none() && has_store_options(&options.hosting) {
        tracing::warn!("nothing is stored without --store, so the options for a store do nothing");
    }
    let request = HostRequest {
        options: &options.hosting,
        store,
        report: options.report.as_deref(),
        tables: options.tables.as_deref(),
        serving: None,
    };
    host(&request, None, registry)
}

fn has_store_options(options: &HostingArgs) -> bool {
    options.replay_budget.is_some()
        || options.retain.is_some()
        || options.retain_events.is_some()
        || options.open_unsealed
        || options.upgrade
}

/// The channels by which a program that embeds the server waits for it to start, and stops it.
pub(crate) struct Embedding {
    /// The gateway's settings are sent here once clients can connect.
    pub opened: Sender<GatewaySettings>,
    /// The server drains when this channel's sender is dropped.
    pub stop: Receiver<()>,
}

pub(crate) fn serve(
    options: &ServeArgs,
    registry: Registry,
    embedding: Option<Embedding>,
) -> Result<(), CliError> {
    if options.hosting.dry_run {
        return dry_run(&options.hosting, &options.store, registry);
    }
    let request = HostRequest {
        options: &options.hosting,
        store: Some(&options.store),
        report: None,
        tables: None,
        serving: Some(Serving { options, listen_config: ListenConfig::prepare(options)? }),
    };
    host(&request, embedding, registry)
}

fn show(notice: &ShardNotice, bar: &ProgressBar, traces_ticks: bool) {
    match notice {
        ShardNotice::Reached(tick) if traces_ticks => output::remark(format_args!("tick {tick}")),
        ShardNotice::Reached(tick) => bar.set_position(tick.0),
        // The supervisor has logged it.
        ShardNotice::Log(_) => {}
        ShardNotice::Began { .. } | ShardNotice::FalseStart { .. } => {}
    }
}
