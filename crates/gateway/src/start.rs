//! Builds a gateway for a shard, runs its background work, and stops it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use orrery_cluster::RunError;
use orrery_galaxy::Galaxy;
use orrery_shard::{GatewayFactory, GatewayLink, ShardEvent};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use crate::settings::GatewaySettings;
use crate::state::dilation::DilationGovernor;
use crate::state::{Gateway, controls, presence};
use crate::transport::{Server, listeners};

/// A gateway that stops waits this long for its connections to be told so.
const GOODBYE_TIMEOUT: Duration = Duration::from_millis(300);

/// Stops the gateway when dropped.
struct RunningGateway {
    runtime: Option<Runtime>,
    server: Arc<Server>,
}

impl Drop for RunningGateway {
    fn drop(&mut self) {
        let runtime = self.runtime.take().expect("it is dropped once");
        self.server.gateway.start_draining();
        let all_gone = self.server.lobby.until_none_is_admitted();
        let _ = runtime.block_on(async { timeout(GOODBYE_TIMEOUT, all_gone).await });
        runtime.shutdown_timeout(Duration::from_millis(100));
    }
}

/// Returns the function that a shard calls to start its gateway.
pub fn gateway_factory(galaxy: Galaxy, settings: GatewaySettings) -> GatewayFactory {
    Arc::new(move |GatewayLink { shard, shard_handle, shard_events, store, telemetry }| {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_name("gateway")
            .enable_all()
            .build()
            .map_err(|error| RunError::Host(format!("cannot start the gateway: {error}")))?;
        let gateway =
            Gateway::new(settings.clone(), galaxy.clone(), shard, shard_handle, store, telemetry);
        let server = Arc::new(Server::new(Arc::new(gateway)));
        runtime.block_on(async { listen(&server) })?;
        runtime.spawn(handle_shard_events(server.clone(), shard_events));
        let following = server.clone();
        runtime.spawn(async move { following.auth.follow_provider().await });
        runtime.spawn(run_background_work(server.gateway.clone()));
        Ok(Box::new(RunningGateway { runtime: Some(runtime), server }))
    })
}

fn listen(server: &Arc<Server>) -> Result<(), RunError> {
    let settings = &server.gateway.settings;
    let failure = |address: SocketAddr, cause: &dyn std::fmt::Display| {
        RunError::Host(format!("cannot listen on {address}: {cause}"))
    };
    if let Some(address) = settings.metrics_listen {
        listeners::open_metrics(server, address).map_err(|cause| failure(address, &cause))?;
    }
    listeners::open(server).map_err(|cause| failure(settings.listen, &cause))
}

async fn run_background_work(gateway: Arc<Gateway>) {
    let sync_presence = async {
        // The presence record is compared afresh whenever the store has gone back.
        while gateway.unless_gone_back(presence::sync_with_registrar(&gateway)).await.is_err() {}
    };
    let journal_controls = async {
        while gateway.unless_gone_back(controls::journal_controls(&gateway)).await.is_err() {}
    };
    tokio::join!(
        gateway.store.follow(),
        sync_presence,
        journal_controls,
        gateway.note_complete_standby()
    );
}

async fn handle_shard_events(server: Arc<Server>, mut events: UnboundedReceiver<ShardEvent>) {
    let gateway = &server.gateway;
    let mut governor = DilationGovernor::new(gateway.galaxy.settings().tick_rate);
    while let Some(event) = events.recv().await {
        match event {
            ShardEvent::Answer(answer) => gateway.shard_client.handle_journal_answer(answer),
            ShardEvent::WatchBatch(batch) => gateway.shard_client.handle_watch_batch(batch),
            ShardEvent::LongTurns(turns) => gateway.dilate(turns, &mut governor),
            ShardEvent::Draining => gateway.start_draining(),
            ShardEvent::StoreTrouble(trouble) => gateway.store.note_shard_trouble(trouble),
            ShardEvent::WentBack { epoch } => {
                // The caches are emptied first, so that a client that reconnects finds nothing
                // stale.
                gateway.forget_epochs_until(epoch);
                server.feeds.clear();
                gateway.announce_gone_back();
            }
        }
    }
}
