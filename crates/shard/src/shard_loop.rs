//! One shard's main loop: it feeds the node with events, and does what the node asks.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use orrery_cluster::{
    ClusterSettings, LogLevel, LogRecord, Node, NodeAction, NodeEvent, RunError, ShardEnd,
    ShardNotice,
};
use orrery_kernel::{Id, Panicked, Protocol, World};
use orrery_store::Member;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep_until};

use crate::credentials::Credentials;
use crate::instrument::timing::{TickSpans, Timing};
use crate::instrument::turn_meter::{HungTurn, Watchdog};
use crate::mesh::{self, Mesh, MeshEvent, PeerQueues};
use crate::store_client::{StoreClient, StoreLanes};
use crate::watch::relay::{Relay, WatchChange};
use crate::worker_pool::{Delivery, Spins, WorkerPool, WorkerQueues};
use crate::{GatewayFactory, GatewayLink, ShardEvent, ShardHandle, cannot};

/// What the shard's other threads and tasks send to its main loop.
pub(crate) enum Inbound {
    Event(NodeEvent),
    Mesh(MeshEvent),
    Watches(WatchChange),
    Abort(RunError),
}

pub(crate) type Inbox = UnboundedSender<Inbound>;
pub(crate) type NoticeSink = Arc<dyn Fn(ShardNotice) + Send + Sync>;

/// All that a shard needs to know, besides the world's rules.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ShardConfig {
    pub me: Member,
    pub settings: ClusterSettings,
    /// This is `None` for a shard that can have no peers.
    pub network: Option<PeerNetwork>,
    /// How long an actor's turn may take before it is reported as hung.
    pub watchdog: Duration,
    pub spins: Spins,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PeerNetwork {
    pub credentials: Credentials,
    pub listen: SocketAddr,
    /// The host, or `host:port`, that peers are told to dial.
    pub advertise: String,
}

/// Runs a shard until its node ends. `store_clients` has one client for each lane, and then one for
/// the gateway if there is a gateway.
pub(crate) fn run_shard<W: World>(
    world: &W,
    gateway_factory: Option<GatewayFactory>,
    config: ShardConfig,
    mut store_clients: Vec<StoreClient>,
    inbox: Inbox,
    inbound: UnboundedReceiver<Inbound>,
    notify: &NoticeSink,
) -> ShardEnd {
    let peer_queues = PeerQueues::default();
    let shard = config.me.id;
    let (gateway_events, shard_events) = unbounded_channel();
    let timing = Timing::start(&config, notify);
    let telemetry = &timing.telemetry;
    // Workers and ticks are timed only if a log, a metric or a trace could show the result.
    let is_timed = config.settings.paced || gateway_factory.is_some() || telemetry.tracer.is_some();
    let open = |gateway_factory: GatewayFactory| {
        let store = store_clients.pop().expect("a gateway has a store client");
        gateway_factory(GatewayLink {
            shard,
            shard_handle: ShardHandle(inbox.clone()),
            shard_events,
            store,
            telemetry: telemetry.clone(),
        })
    };
    let gateway = match gateway_factory.map(open).transpose() {
        Ok(gateway) => gateway,
        Err(failure) => return ShardEnd::Failed(failure),
    };
    let pool = WorkerPool::start(
        world,
        &config,
        &peer_queues,
        &inbox,
        &gateway_events,
        is_timed.then_some(&timing),
    );
    let relay = Relay {
        me: shard,
        queues: pool.queues.clone(),
        peer_queues: peer_queues.clone(),
        gateway: gateway_events,
        watches: Default::default(),
    };
    let lanes = StoreLanes::start::<W>(store_clients, &inbox, &timing);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let end = runtime.map_err(cannot("start the network thread")).and_then(|runtime| {
        let end = runtime.block_on(async {
            let mut me = config.me;
            let mesh = config
                .network
                .map(|it| open_mesh(it, &mut me, &pool.queues, &peer_queues, inbox))
                .transpose()?;
            let node = Node::new(me, config.settings);
            let watchdog = Watchdog::new(&pool.current_turns, config.watchdog);
            let shard_loop = ShardLoop {
                node,
                started: Instant::now(),
                mesh,
                peer_queues,
                relay,
                pool: &pool,
                may_be_abandoned: &|actor| world.may_be_abandoned(actor),
                abandon_answer: &|actor| world.abandon_answer(actor),
                lanes: &lanes,
                tick_spans: is_timed.then(|| (TickSpans::default(), &timing)),
                notify,
            };
            Ok(shard_loop.serve(inbound, watchdog).await)
        });
        // A peer's name may still be being looked up, and the shard must not wait for that.
        runtime.shutdown_background();
        end
    });
    lanes.close();
    drop(pool);
    drop(gateway);
    if let Some(tracer) = &telemetry.tracer {
        tracer.stop();
    }
    end.unwrap_or_else(ShardEnd::Failed)
}

/// Opens the shard's UDP port, and sets the address in `me` at which peers reach it.
fn open_mesh<P: Protocol>(
    network: PeerNetwork,
    me: &mut Member,
    queues: &WorkerQueues<P>,
    peer_queues: &PeerQueues,
    inbox: Inbox,
) -> Result<Mesh, RunError> {
    let lease = Duration::from_millis(me.lease_ms);
    let endpoint = mesh::bind(network.listen, &network.credentials, lease)?;
    let port = endpoint.local_addr().map_err(cannot("read the UDP port"))?.port();
    me.address = match network.advertise.parse() {
        Ok(ip) => SocketAddr::new(ip, port).to_string(),
        Err(_) if network.advertise.contains(':') => network.advertise,
        Err(_) => format!("{}:{port}", network.advertise),
    };
    let queues = queues.clone();
    let deliver = move |thread: usize, from, bytes| {
        queues.get(thread).map(|queue| queue.send(Delivery::Remote(from, bytes))).is_some()
    };
    Ok(Mesh::new(me.id, endpoint, lease, peer_queues.clone(), Arc::new(deliver), inbox))
}

struct ShardLoop<'a, P: Protocol> {
    node: Node,
    started: Instant,
    mesh: Option<Mesh>,
    peer_queues: PeerQueues,
    relay: Relay<P>,
    pool: &'a WorkerPool<P>,
    may_be_abandoned: &'a dyn Fn(Id) -> Option<String>,
    abandon_answer: &'a dyn Fn(Id) -> Option<String>,
    lanes: &'a StoreLanes,
    tick_spans: Option<(TickSpans, &'a Timing)>,
    notify: &'a NoticeSink,
}

impl<P: Protocol> ShardLoop<'_, P> {
    async fn serve(
        mut self,
        mut inbound: UnboundedReceiver<Inbound>,
        mut watchdog: Watchdog,
    ) -> ShardEnd {
        let mut next_look = Instant::now();
        let mut hung = Vec::new();
        let end = loop {
            let events = tokio::select! {
                Some(inbound) = inbound.recv() => match inbound {
                    Inbound::Event(event) => vec![event],
                    Inbound::Watches(change) => {
                        self.relay.change(change);
                        continue;
                    }
                    Inbound::Mesh(MeshEvent::Watches(peer, link, change)) => {
                        if self.is_current(peer, link) {
                            self.relay.receive(peer, change);
                        }
                        continue;
                    }
                    Inbound::Mesh(MeshEvent::Answers(peer, link, batch)) => {
                        if self.is_current(peer, link) {
                            self.relay.tell_gateway(ShardEvent::WatchBatch(batch));
                        }
                        continue;
                    }
                    Inbound::Mesh(mesh_event) => self.take_mesh_event(mesh_event),
                    Inbound::Abort(failure) => break ShardEnd::Failed(failure),
                },
                () = sleep_until(self.started + self.node.wake_at()) => vec![NodeEvent::Wake],
                () = sleep_until(next_look) => {
                    next_look = Instant::now() + Watchdog::PERIOD;
                    self.look_for_hung_turns(&mut watchdog, &mut hung)
                }
            };
            if let Some(end) = events.into_iter().find_map(|event| self.handle(event)) {
                break end;
            }
        };
        if let Some(mesh) = self.mesh {
            mesh.close().await;
        }
        end
    }

    /// Names each actor that is stuck in a turn. A thread cannot be stopped, so where the galaxy can
    /// go on without the actor, its thread is left behind and another takes its place.
    fn look_for_hung_turns(
        &self,
        watchdog: &mut Watchdog,
        hung: &mut Vec<String>,
    ) -> Vec<NodeEvent> {
        let before = std::mem::take(hung);
        let mut events = Vec::new();
        for HungTurn { thread, actor, tick, is_answer } in watchdog.look() {
            let description = if is_answer {
                format!("actor {actor} hangs in an answer to a client")
            } else {
                format!("actor {actor} hangs in its turn at tick {tick}")
            };
            if !before.contains(&description) {
                self.log(LogRecord::new(LogLevel::Warn, &description));
            }
            hung.push(description);
            let event = if is_answer {
                let lost = |culprit| NodeEvent::WorkerLost(format!("{culprit} does not return"));
                (self.abandon_answer)(actor).map(lost)
            } else {
                (self.may_be_abandoned)(actor).map(|culprit| {
                    let message = format!("{culprit} does not end its turn");
                    NodeEvent::Abandoned(Panicked { actor, tick, message, item: 0 })
                })
            };
            if let Some(event) = event {
                watchdog.replace(thread, (self.pool.start_thread)(thread));
                events.push(event);
            }
        }
        events.push(NodeEvent::Hung(hung.clone()));
        events
    }

    fn is_current(&self, peer: orrery_store::ShardId, link: usize) -> bool {
        self.mesh.as_ref().is_some_and(|mesh| mesh.is_current(peer, link))
    }

    fn log(&self, record: LogRecord) {
        (self.notify)(ShardNotice::Log(self.node.annotate(record)));
    }

    fn take_mesh_event(&mut self, event: MeshEvent) -> Vec<NodeEvent> {
        let Some(mesh) = &mut self.mesh else { return Vec::new() };
        let mut records = Vec::new();
        let node_events = mesh.take(event, &mut records);
        for record in records {
            self.log(record);
        }
        node_events
    }

    fn handle(&mut self, event: NodeEvent) -> Option<ShardEnd> {
        match &event {
            NodeEvent::Linked(peer) => self.relay.linked(*peer),
            NodeEvent::Unlinked(peer) => self.relay.unlinked(*peer),
            NodeEvent::StoreTrouble(trouble) => {
                self.relay.tell_gateway(ShardEvent::StoreTrouble(trouble.clone()))
            }
            _ => {}
        }
        let was_draining = self.node.is_draining();
        let actions = self.node.handle(self.started.elapsed(), event);
        if self.node.is_draining() && !was_draining {
            self.relay.tell_gateway(ShardEvent::Draining);
        }
        for action in actions {
            match action {
                NodeAction::Dial { peer, address } => {
                    if let Some(mesh) = &mut self.mesh {
                        mesh.dial(peer, address);
                    }
                }
                NodeAction::Send(to, message) => _ = self.peer_queues.send(to, None, &message),
                NodeAction::Store(tag, request) => self.lanes.ask(tag, request),
                // If the worker has gone, it has already reported why.
                NodeAction::Work { thread, input } => {
                    drop(self.pool.queues[thread].send(Delivery::Input(Box::new(input))))
                }
                NodeAction::Answer(answer) => self.relay.tell_gateway(ShardEvent::Answer(answer)),
                NodeAction::Notice(notice) => (self.notify)(notice),
                NodeAction::Timed(timed) => {
                    if let Some((tick_spans, timing)) = &mut self.tick_spans {
                        tick_spans.record(timed, timing);
                    }
                }
                NodeAction::WentBack { epoch } => {
                    self.relay.tell_gateway(ShardEvent::WentBack { epoch })
                }
                NodeAction::End(end) => return Some(end),
            }
        }
        None
    }
}
