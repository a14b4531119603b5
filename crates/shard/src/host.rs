//! One shard: feeds its node, and does what the node asks.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use orrery_cluster::{Action, End, Event, Failure, Node, Notice, Settings};
use orrery_kernel::{Protocol, World};
use orrery_store::Member;
use orrery_telemetry::Tracer;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep_until};

use crate::credentials::Credentials;
use crate::crew::{Crew, Delivery, Doors};
use crate::gauge::Watchdog;
use crate::lanes::{Lanes, Service};
use crate::mesh::{self, Mesh, News, Outlets};
use crate::relay::{Change, Relay};
use crate::timing::{Timekeeper, Timing};
use crate::{Front, Hatch, Port, Tidings, cannot};

pub(crate) enum Inbound {
    Event(Event),
    Mesh(News),
    Watches(Change),
    Abort(Failure),
}

pub(crate) type Inbox = UnboundedSender<Inbound>;
pub(crate) type Tell = Arc<dyn Fn(Notice) + Send + Sync>;

/// All that a shard needs to know, besides the world's rules.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Brief {
    pub me: Member,
    pub settings: Settings,
    /// `None` for a shard that can have no peers.
    pub network: Option<Network>,
    pub watchdog: Duration,
    /// Whether a worker may spin while it waits, having a core to itself.
    pub spins: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Network {
    pub credentials: Credentials,
    pub listen: SocketAddr,
    /// The host, or `host:port`, that peers are told to dial.
    pub advertise: String,
}

/// Runs until the node ends. There is a service for each lane, and then one for the front.
pub(crate) fn host<W: World>(
    (world, front): (&W, Option<Front>),
    brief: Brief,
    mut services: Vec<Service>,
    (inbox, inbound): (Inbox, UnboundedReceiver<Inbound>),
    tell: &Tell,
) -> End {
    let (outlets, shard, (port, tidings)) = (Outlets::default(), brief.me.id, unbounded_channel());
    let timing = Timing::start(&brief, tell);
    let telemetry = &timing.telemetry;
    let is_watched = front.is_some() || telemetry.tracer.is_some();
    let open = |front: Front| {
        let store = services.pop().expect("a front has a service");
        front(Port {
            shard,
            hatch: Hatch(inbox.clone()),
            tidings,
            store,
            telemetry: telemetry.clone(),
        })
    };
    let front = match front.map(open).transpose() {
        Ok(front) => front,
        Err(failure) => return End::Failed(failure),
    };
    let crew = Crew::start(
        world,
        shard,
        (brief.me.threads, brief.spins),
        (&outlets, &inbox, &port),
        is_watched.then_some(&timing),
    );
    let relay = Relay {
        me: shard,
        doors: crew.doors.clone(),
        outlets: outlets.clone(),
        port,
        watches: Default::default(),
    };
    let lanes = Lanes::start::<W>(services, &inbox, &timing);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let end = runtime.map_err(cannot("start the network thread")).and_then(|runtime| {
        let end = runtime.block_on(async {
            let mut me = brief.me;
            let mesh = brief
                .network
                .map(|it| join(it, &mut me, &crew.doors, &outlets, inbox))
                .transpose()?;
            let (node, watchdog) =
                (Node::new(me, brief.settings), Watchdog::new(&crew.dials, brief.watchdog));
            let host = Host {
                node,
                started: Instant::now(),
                mesh,
                outlets,
                relay,
                doors: &crew.doors,
                lanes: &lanes,
                timekeeper: is_watched.then(|| (Timekeeper::default(), &timing)),
                tell,
            };
            Ok(host.serve(inbound, watchdog).await)
        });
        // A name may still be being looked up.
        runtime.shutdown_background();
        end
    });
    lanes.close();
    drop((crew, front));
    telemetry.tracer.iter().for_each(Tracer::stop);
    end.unwrap_or_else(End::Failed)
}

/// Opens the shard's port, and gives it its address.
fn join<P: Protocol>(
    network: Network,
    me: &mut Member,
    doors: &Doors<P>,
    outlets: &Outlets,
    inbox: Inbox,
) -> Result<Mesh, Failure> {
    let lease = Duration::from_millis(me.lease_ms);
    let endpoint = mesh::bind(network.listen, &network.credentials, lease)?;
    let port = endpoint.local_addr().map_err(cannot("read the UDP port"))?.port();
    me.address = match network.advertise.parse() {
        Ok(ip) => SocketAddr::new(ip, port).to_string(),
        Err(_) if network.advertise.contains(':') => network.advertise,
        Err(_) => format!("{}:{port}", network.advertise),
    };
    let doors = doors.clone();
    let deliver = move |thread: usize, from, bytes| {
        doors.get(thread).map(|door| door.send(Delivery::Remote(from, bytes))).is_some()
    };
    Ok(Mesh::new(me.id, endpoint, lease, outlets.clone(), Arc::new(deliver), inbox))
}

struct Host<'a, P: Protocol> {
    node: Node,
    started: Instant,
    mesh: Option<Mesh>,
    outlets: Outlets,
    relay: Relay<P>,
    doors: &'a Doors<P>,
    lanes: &'a Lanes,
    timekeeper: Option<(Timekeeper, &'a Timing)>,
    tell: &'a Tell,
}

impl<P: Protocol> Host<'_, P> {
    async fn serve(
        mut self,
        mut inbound: UnboundedReceiver<Inbound>,
        mut watchdog: Watchdog,
    ) -> End {
        let (mut next_look, mut hung) = (Instant::now(), Vec::new());
        let end = loop {
            let events = tokio::select! {
                Some(inbound) = inbound.recv() => match inbound {
                    Inbound::Event(event) => vec![event],
                    Inbound::Watches(change) => {
                        self.relay.change(change);
                        continue;
                    }
                    Inbound::Mesh(News::Relayed(peer, link, relayed)) => {
                        if self.mesh.as_ref().is_some_and(|mesh| mesh.is_current(peer, link)) {
                            self.relay.hear(peer, relayed);
                        }
                        continue;
                    }
                    Inbound::Mesh(news) => self.mesh.as_mut().map_or(Vec::new(), |mesh| mesh.take(news, &**self.tell)),
                    Inbound::Abort(failure) => break End::Failed(failure),
                },
                () = sleep_until(self.started + self.node.wake_at()) => vec![Event::Wake],
                () = sleep_until(next_look) => {
                    let before = std::mem::replace(&mut hung, watchdog.look());
                    for new in hung.iter().filter(|it| !before.contains(it)) {
                        (self.tell)(Notice::Warning(new.clone()));
                    }
                    next_look = Instant::now() + Watchdog::PERIOD;
                    vec![Event::Hung(hung.clone())]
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

    fn handle(&mut self, event: Event) -> Option<End> {
        match &event {
            Event::Linked(peer) => self.relay.linked(*peer),
            Event::Unlinked(peer) => self.relay.unlinked(*peer),
            Event::StoreTrouble(trouble) => {
                self.relay.tell_port(Tidings::StoreTrouble(trouble.clone()))
            }
            _ => {}
        }
        let was_draining = self.node.is_draining();
        let actions = self.node.handle(self.started.elapsed(), event);
        if self.node.is_draining() && !was_draining {
            self.relay.tell_port(Tidings::Draining);
        }
        for action in actions {
            match action {
                Action::Dial { peer, address } => {
                    self.mesh.iter_mut().for_each(|it| it.dial(peer, address.clone()))
                }
                Action::Send(to, message) => _ = self.outlets.send(to, None, &message),
                Action::Store(purpose, request) => self.lanes.ask(purpose, request),
                // A worker that has gone has said why.
                Action::Work { thread, task } => {
                    drop(self.doors[thread].send(Delivery::Task(Box::new(task))))
                }
                Action::Answer(answer) => self.relay.tell_port(Tidings::Answer(answer)),
                Action::Notice(notice) => (self.tell)(notice),
                Action::Timed(timed) => {
                    if let Some((timekeeper, timing)) = &mut self.timekeeper {
                        timekeeper.record(timed, timing);
                    }
                }
                Action::WentBack { epoch } => self.relay.tell_port(Tidings::WentBack { epoch }),
                Action::End(end) => return Some(end),
            }
        }
        None
    }
}
