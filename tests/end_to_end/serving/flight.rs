//! A pilot that steers and pays without a pause, and notes all that it is shown.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use orrery_cluster::StoreReplay;
use orrery_galaxy::Galaxy;
use orrery_kernel::{Query, Tick, World, codec};
use orrery_model::sight::{ActorQuery, ZoneView};
use tokio::task::JoinHandle;

use super::*;
use crate::support::{StoreUnderTest, load_file};

const CREDITS: u64 = 100_000;

/// Its players stay present through a pause, and can pay for hours.
pub fn flight_town() -> Sandbox {
    let sandbox = town();
    sandbox.write("town.toml", TOWN.replace("'2s'", &format!("'5m'\nplayers.credits = {CREDITS}")));
    sandbox
}

pub struct Flight {
    log: Arc<Log>,
    flying: JoinHandle<BTreeMap<u64, Value>>,
    ship: Value,
    addresses: Vec<SocketAddr>,
    certificate: String,
}

#[derive(Default)]
struct Log {
    has_landed: AtomicBool,
    payments: AtomicU64,
    views: AtomicU64,
}

pub struct Landed {
    ship: Value,
    /// By tick, its motion.
    shown: BTreeMap<u64, Value>,
}

impl Flight {
    /// In zone D. It tries the addresses in turn whenever it loses its connection.
    pub async fn begin(addresses: &[SocketAddr], certificate: &str) -> Flight {
        let backend = connect(addresses, certificate, Role::Operator, "backend").await;
        let ship = backend.enrol("ada", "Azure", "fighter", "D").await;
        backend.must(json!({"type": "create_player", "player": "bank", "faction": "Azure"})).await;
        let ada = connect(addresses, certificate, Role::Pilot, "ada").await;
        ada.take_the_helm(&ship).await;
        let log = Arc::new(Log::default());
        let own = log.clone();
        let flown = ship.clone();
        let flying = tokio::spawn(async move {
            tokio::join!(own.steer(&ada, &flown), own.watch(&ada, &flown)).1
        });
        Flight { log, flying, ship, addresses: addresses.into(), certificate: certificate.into() }
    }

    /// Until the pilot is flying again.
    #[track_caller]
    pub fn wait(&self) {
        let before = self.log.views.load(Relaxed);
        crate::support::wait_until("views come", || {
            assert!(!self.flying.is_finished(), "the pilot has given up");
            self.log.views.load(Relaxed) > before + 45
        });
    }

    /// Asserts that each payment took effect exactly once.
    pub async fn land(self) -> Landed {
        self.wait();
        self.log.has_landed.store(true, Relaxed);
        let shown = self.flying.await.unwrap();
        let payments = self.log.payments.load(Relaxed);
        let backend = connect(&self.addresses, &self.certificate, Role::Operator, "auditor").await;
        let [bank, ada] = [backend.account("bank").await, backend.account("ada").await];
        assert_eq!([&bank["credits"], &ada["credits"]], [CREDITS + payments, CREDITS - payments]);
        println!("{payments} payments and {} views", shown.len());
        Landed { ship: self.ship, shown }
    }
}

async fn connect(addresses: &[SocketAddr], certificate: &str, role: Role, subject: &str) -> Party {
    let options = Options::new(addresses.to_vec(), token(role, subject), "test");
    Party(Client::connect(options.trust(certificate)).await.unwrap())
}

impl Landed {
    /// The store must have its history from tick 0.
    pub fn assert_never_contradicted(mut self, store: &StoreUnderTest<'_>) {
        let galaxy = load_file(&store.sandbox.path("town.toml"), &[], Default::default()).galaxy;
        let moving = self.shown.values().filter(|it| it[2].as_f64() != Some(0.0));
        assert!(moving.count() > 150, "it has flown");
        let (&altered, motion) = self.shown.iter_mut().nth(100).unwrap();
        motion[0] = json!(motion[0].as_f64().unwrap() + 0.01);
        let found =
            tokio::task::block_in_place(|| contradictions(store, &galaxy, &self.ship, &self.shown));
        assert_eq!(found, [altered], "only the view that was altered here");
    }
}

impl Log {
    async fn steer(&self, ada: &Party, ship: &Value) {
        let mut results = Vec::new();
        while !self.has_landed.load(Relaxed) {
            let rate = (results.len() % 7) as f64 / 7.0;
            let turn = act(ship, json!({"type": "turn", "rate": rate}));
            drop(ada.0.send(serde_json::from_value(turn).unwrap()));
            // Its shots are rewound, so that the past which they are judged against must be recovered.
            let controls =
                json!({"ship": ship, "forward": 0.3, "left": rate, "fire": rate > 0.5, "seen": 0});
            ada.0.controls(serde_json::from_value(controls).unwrap());
            results.push(
                ada.0.send(
                    serde_json::from_value(
                        json!({"type": "give_credits", "to": "bank", "credits": 1}),
                    )
                    .unwrap(),
                ),
            );
            self.payments.fetch_add(1, Relaxed);
            tokio::time::sleep(Duration::from_millis(150)).await;
        }
        for result in results {
            assert!(result.await.unwrap().accepted);
        }
    }

    /// By tick, the ship's motion.
    async fn watch(&self, ada: &Party, ship: &Value) -> BTreeMap<u64, Value> {
        let mut watcher = ada.watch(json!({"type": "zone", "zone": "D"}));
        let mut shown = BTreeMap::new();
        while !self.has_landed.load(Relaxed) {
            watcher.try_next().await.unwrap();
            assert!(shown.keys().next_back() <= Some(&watcher.tick()), "time never goes back");
            let motion = watcher.entity(ship)["motion"].take();
            assert_eq!(*shown.entry(watcher.tick()).or_insert(motion.clone()), motion);
            self.views.fetch_add(1, Relaxed);
        }
        shown
    }
}

/// The ticks at which the stored history does not have the ship as it was shown.
fn contradictions(
    store: &StoreUnderTest<'_>,
    galaxy: &Galaxy,
    ship: &Value,
    shown: &BTreeMap<u64, Value>,
) -> Vec<u64> {
    let mut connection = store.location().connect(PATIENCE).unwrap();
    let mut history = connection.history().unwrap();
    let first = history.checkpoints().unwrap().remove(0);
    let mut replay = StoreReplay::from(galaxy, &mut history, &first).unwrap();
    let mut is_contradicted = |&(&tick, motion): &(&u64, &Value)| {
        replay.run_until(Tick(tick), false).unwrap();
        let saved = replay.save();
        let question = codec::to_frame(&ActorQuery::ZoneView {
            players: Vec::new(),
            all: true,
            effects_from: Tick(0),
        })
        .into();
        let zone = saved
            .partitions
            .iter()
            .flat_map(|it| &it.slots)
            .find(|it| it.id().to_string() == "4")
            .unwrap();
        let answer = galaxy.answer(
            &zone.actor,
            &mut Query { question, cursor: 0 },
            (&saved.shared.chart, Tick(tick)),
        );
        let craft = codec::from_frame::<ZoneView>(&answer.unwrap()).unwrap().craft;
        let [at, velocity, _] =
            craft.iter().find(|it| *ship == json!(it.id)).unwrap().motion.unwrap();
        [at.x, at.y, velocity.x, velocity.y]
            .iter()
            .enumerate()
            .any(|(n, truth)| (motion[n].as_f64().unwrap() - truth).abs() > 1e-3)
    };
    shown.iter().filter(|it| is_contradicted(it)).map(|it| *it.0).collect()
}
