//! The galaxy as the kernel runs it: its checked rules, its kinds of actor, and their turns.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::{Id, Milestone, Query, Subscriptions, Tick, TraceContext, World};
use orrery_model::{
    COORDINATOR, Chart, ConfigError, Event, GalaxyProtocol, Input, Mail, Name, PlayerCommand,
    Received, SpawnSpec, StationId, Timer, Trade, Turn, is_metadata_holder, is_service_actor,
    player_behind,
};
use orrery_ships::Designs;
use orrery_zone::{Industry, Plant, Registry, Surroundings, Zone, ZoneRules};
use serde::{Deserialize, Serialize};

use crate::coordinator::Coordinator;
use crate::corporation::Corporation;
use crate::government::Government;
use crate::metadata::MetadataHolder;
use crate::player::Player;
use crate::registrar::Registrar;
use crate::task::Task;
use crate::{Census, Director, Journey, ServiceCatalog, ServiceHost, Settings, Upgrade};

/// The rules of one galaxy, checked. Cheap to clone.
#[derive(Clone)]
pub struct Galaxy {
    settings: Arc<Settings>,
    pub(crate) zone_rules: Arc<ZoneRules>,
    /// How many units of each good one hauler holds.
    pub(crate) haul_units: Arc<BTreeMap<Name, u64>>,
    services: Arc<ServiceCatalog>,
    /// This is `None` for the content that a world was founded with.
    pub(crate) upgrade: Option<Arc<Upgrade>>,
}

/// Any of the galaxy's actors. Journeys far outnumber the rest, so only they are not boxed.
#[derive(Clone, Serialize, Deserialize)]
pub enum Actor {
    Coordinator(Box<Coordinator>),
    Zone(Box<Zone>),
    Journey(Journey),
    Corporation(Box<Corporation>),
    Government(Box<Government>),
    Task(Box<Task>),
    Registrar(Box<Registrar>),
    Player(Box<Player>),
    Director(Box<Director>),
    Metadata(Box<MetadataHolder>),
    Service(Box<ServiceHost>),
}

impl Galaxy {
    pub fn new(settings: Settings, registry: Registry) -> Result<Galaxy, ConfigError> {
        orrery_model::within("tick_rate", settings.tick_rate, 1..=1000)?;
        let tick_rate = settings.tick_rate();
        let stations = settings.stations.clone();
        let designs = Designs::compile(&settings.catalog, registry.behaviours(), tick_rate.dt())?;
        settings.systems.check(&designs)?;
        stations.check(&designs)?;
        let ores = &settings.systems.ores[..];
        let store_units = stations.store_units;
        let around = Surroundings { designs: &designs, tick_rate, ores, store_units };
        let industry = Industry::compile(&settings.recipes, &settings.station_kinds, &around)?;
        settings.check(&designs, &industry, &registry)?;
        let hauler = designs.get(&settings.trades[Trade::Haul].design);
        let hold = |good: &Name| {
            (good.clone(), designs.room_for(hauler.frame(), hauler.stores(), good, u64::MAX))
        };
        let haul_units = Arc::new(designs.goods.keys().map(hold).collect());
        let services = Arc::new(ServiceCatalog::compile(&settings, &registry)?);
        let zone_rules = ZoneRules {
            networks: crate::networks::compile(&settings, &designs, &registry)?,
            designs,
            registry,
            brains: settings
                .factions
                .iter()
                .map(|it| (it.name.clone(), it.brain.clone()))
                .collect(),
            raiders: settings.raiders().cloned().collect(),
            systems: settings.systems.clone(),
            stations,
            industry,
            market: settings.market.clone(),
            journeys: settings.journeys.clone(),
            players: settings.players.clone(),
            hop_ticks: tick_rate.ticks(settings.galaxy.hop.0),
            war: settings.war.clone(),
            fights: settings.fights.clone(),
            predictor: settings.fights.predictor(&settings.catalog)?,
            unrest: settings.damping.unrest().cloned(),
        };
        Ok(Galaxy {
            settings: Arc::new(settings),
            zone_rules: Arc::new(zone_rules),
            haul_units,
            services,
            upgrade: None,
        })
    }

    /// The same rules, for a stored world that was founded with other content.
    pub fn upgraded(&self, upgrade: Option<Upgrade>) -> Galaxy {
        Galaxy { upgrade: upgrade.map(Arc::new), ..self.clone() }
    }

    pub fn services(&self) -> &ServiceCatalog {
        &self.services
    }

    /// The same rules with another seed. `stage` may change what only the founding reads, such as the
    /// fleets and the sites. Its changes are not checked.
    pub fn restaged(&self, seed: u64, stage: impl FnOnce(&mut Settings)) -> Galaxy {
        let mut settings = Settings { seed, ..self.settings().clone() };
        stage(&mut settings);
        Galaxy { settings: Arc::new(settings), ..self.clone() }
    }

    /// Another galaxy with the same registry.
    pub fn with_settings(&self, settings: Settings) -> Result<Galaxy, ConfigError> {
        Galaxy::new(settings, self.zone_rules.registry.clone())
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn rules(&self) -> &ZoneRules {
        &self.zone_rules
    }

    pub fn designs(&self) -> &Designs {
        &self.zone_rules.designs
    }

    pub(crate) fn industry(&self) -> &Industry {
        &self.zone_rules.industry
    }

    pub(crate) fn plant(&self, station: StationId, chart: &Chart) -> &Plant {
        &self.industry().plants[&chart.station(station).kind]
    }

    pub(crate) fn hop_ticks(&self) -> u64 {
        self.zone_rules.hop_ticks
    }
}

impl World for Galaxy {
    type Protocol = GalaxyProtocol;
    type Actor = Actor;
    type Census = Census;

    fn spawn(&self, spec: SpawnSpec) -> Actor {
        match spec {
            SpawnSpec::Journey(departure) => Actor::Journey(Journey::new(departure)),
            SpawnSpec::Player(name, faction) => Actor::Player(Box::new(Player::new(name, faction))),
            SpawnSpec::Task(spec) => Actor::Task(Box::new(Task::new(spec))),
            SpawnSpec::Zone(zone) => Actor::Zone(Box::new(Zone::new(zone))),
            SpawnSpec::Government(faction) => Actor::Government(Box::new(Government::new(faction))),
        }
    }

    fn actor_on_demand(id: Id) -> Option<Actor> {
        if is_metadata_holder(id) {
            return Some(Actor::Metadata(Box::default()));
        }
        if is_service_actor(id) {
            return Some(Actor::Service(Box::default()));
        }
        (player_behind(id) == Some(id)).then(|| Actor::Player(Box::new(Player::deleted())))
    }

    fn take_turn(&self, actor: &mut Actor, inbox: impl Iterator<Item = Received>, turn: &mut Turn) {
        match actor {
            Actor::Coordinator(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Zone(it) => {
                for item in inbox {
                    it.receive(item, &self.zone_rules, turn);
                }
                it.work_devices(&self.zone_rules, turn);
            }
            Actor::Director(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Journey(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Task(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Government(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Service(it) => it.take_turn(inbox, self, turn),
            Actor::Registrar(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
            }
            Actor::Metadata(it) => {
                for item in inbox {
                    it.receive(item, turn);
                }
            }
            Actor::Player(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
                it.end_turn(self, turn);
            }
            Actor::Corporation(it) => {
                for item in inbox {
                    it.receive(item, self, turn);
                }
                // Scheduling comes after the whole inbox, so that all jobs that came together
                // compete by priority.
                it.schedule(self, turn);
            }
        }
    }

    fn subscriptions(&self) -> Option<&dyn Subscriptions<GalaxyProtocol>> {
        if self.services.has_listeners() { Some(&*self.services) } else { None }
    }

    const UPGRADER: Option<Id> = Some(COORDINATOR);

    fn upgrade_timer(&self, upgrader: &Actor) -> Option<Timer> {
        let Actor::Coordinator(coordinator) = upgrader else { return None };
        coordinator.is_older_than(self).then_some(Timer::Upgrade)
    }

    fn weight(actor: &Actor) -> u64 {
        // A step costs about one turn for each ship, and comes a thousand times as often.
        match actor {
            Actor::Zone(zone) if zone.is_pinned() || zone.traffic().is_live => {
                1000 * (10 + zone.ships().count() as u64)
            }
            _ => 1,
        }
    }

    fn is_vital(actor: Id) -> bool {
        actor == COORDINATOR
    }

    fn answer(&self, actor: &Actor, query: &mut Query, when: (&Chart, Tick)) -> Option<Vec<u8>> {
        let (chart, reached) = when;
        crate::queries::answer(self, Some(actor), query, chart, reached)
    }

    fn answer_without_actor(&self, query: &mut Query, when: (&Chart, Tick)) -> Option<Vec<u8>> {
        let (chart, reached) = when;
        crate::queries::answer(self, None, query, chart, reached)
    }

    fn milestone(event: &Event) -> Option<Milestone<'_>> {
        let (name, &journey, place) = match event {
            Event::Departed { fleet, zone, .. } => ("depart", fleet, zone),
            Event::Entered { fleet, zone } => ("enter", fleet, zone),
            Event::Arrived { fleet, zone } => ("arrive", fleet, zone),
            Event::Stranded { fleet, zone, .. } => ("stranded", fleet, zone),
            Event::Blockaded { fleet, zone, .. } => ("blockaded", fleet, zone),
            Event::Intercepted { fleet, zone, .. } => ("intercepted", fleet, zone),
            Event::Rerouted { fleet, zone, .. } => ("rerouted", fleet, zone),
            Event::Cancelled { fleet, zone, .. } => ("cancelled", fleet, zone),
            _ => return None,
        };
        Some(Milestone { journey, name, is_first: matches!(event, Event::Departed { .. }), place })
    }

    fn is_command(input: &Input) -> bool {
        match input {
            Input::Act(_) | Input::PlayerCommand(_) | Input::AdminEnvelope(_) => true,
            Input::Pin(_)
            | Input::Steer(_)
            | Input::Dilate { .. }
            | Input::Sessions(_)
            | Input::Controls(_) => false,
        }
    }

    fn trace_context(input: &Input) -> Option<TraceContext> {
        match input {
            Input::AdminEnvelope(envelope) => envelope.trace,
            Input::PlayerCommand(input) => match &input.1 {
                PlayerCommand::Call(call) => call.0.trace,
                PlayerCommand::Text(_, trace) => *trace,
                _ => None,
            },
            _ => None,
        }
    }

    fn may_be_abandoned(&self, actor: Id) -> Option<String> {
        let address = is_service_actor(actor).then(|| crate::services::last_run_by(actor))??;
        Some(format!("the service `{address}`"))
    }

    fn abandon_answer(&self, actor: Id) -> Option<String> {
        let address = is_service_actor(actor).then(|| crate::services::last_run_by(actor))??;
        self.services().get(&address.service)?.stop_views();
        Some(format!("the view of the service `{address}`"))
    }

    fn count_actor(actor: &Actor, census: &mut Census) {
        census.count_actor(actor);
    }

    fn count_chart(chart: &Chart, census: &mut Census) {
        census.count_chart(chart);
    }

    fn count_mail(mail: &Mail, census: &mut Census) {
        census.count_mail(mail);
    }
}
