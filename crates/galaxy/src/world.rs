use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::World;
use orrery_model::{Charter, Flaw, Mail, Name, Received, Space, Turn};
use orrery_ships::Designs;
use orrery_zone::{Registry, Zone, ZoneRules};
use serde::{Deserialize, Serialize};

use crate::coordinator::Coordinator;
use crate::corporation::Corporation;
use crate::haul::Haul;
use crate::journey::Journey;
use crate::{Census, Settings};

/// The rules of one galaxy, checked. Cheap to clone.
#[derive(Clone)]
pub struct Galaxy {
    settings: Arc<Settings>,
    pub(crate) zone_rules: Arc<ZoneRules>,
    /// By traded good, what one hauler holds.
    pub(crate) haul_units: Arc<BTreeMap<Name, u64>>,
}

/// Journeys far outnumber the rest, so only they are not boxed.
#[derive(Clone, Serialize, Deserialize)]
pub enum Actor {
    Coordinator(Box<Coordinator>),
    Zone(Box<Zone>),
    Journey(Journey),
    Corporation(Box<Corporation>),
    Haul(Box<Haul>),
}

impl Galaxy {
    pub fn new(settings: Settings, registry: Registry) -> Result<Galaxy, Flaw> {
        orrery_model::within("tick_rate", settings.tick_rate, 1..=1000)?;
        let designs =
            Designs::compile(&settings.catalog, registry.behaviours(), settings.tempo().dt())?;
        settings.check(&designs, &registry)?;
        let haul_units = hauler_capacity(&settings, &designs)?;
        let zone_rules = ZoneRules {
            designs,
            registry,
            brains: settings.factions.iter().map(|faction| faction.brain.clone()).collect(),
            systems: settings.systems.clone(),
            stations: settings.stations.clone(),
        };
        Ok(Galaxy { settings: Arc::new(settings), zone_rules: Arc::new(zone_rules), haul_units })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn designs(&self) -> &Designs {
        &self.zone_rules.designs
    }
}

fn hauler_capacity(
    settings: &Settings,
    designs: &Designs,
) -> Result<Arc<BTreeMap<Name, u64>>, Flaw> {
    let (economy, mut capacity) = (&settings.economy, BTreeMap::new());
    let hauler = designs.find("economy.hauler", &economy.hauler)?;
    for (good, _) in designs.goods.iter().filter(|good| good.1.is_traded) {
        let units = designs.room_for(hauler.frame(), hauler.stores(), good, u64::MAX);
        if units == 0 && economy.ships > 0 {
            let problem =
                format!("design `{}` has no cargo bay with room for `{good}`", economy.hauler);
            return Err(Flaw::new("economy.hauler", problem, "fit one, or name another design"));
        }
        capacity.insert(good.clone(), units);
    }
    if economy.ships > 0 && capacity.is_empty() {
        return Err(Flaw::new(
            "catalog.goods",
            "there are no goods to haul",
            "declare some that are traded",
        ));
    }
    Ok(Arc::new(capacity))
}

impl World for Galaxy {
    type Protocol = Space;
    type Actor = Actor;
    type Census = Census;

    fn hatch(&self, charter: Charter) -> Actor {
        match charter {
            Charter::Journey(departure) => Actor::Journey(Journey::new(departure)),
            Charter::Haul(charter) => Actor::Haul(Box::new(Haul::new(charter))),
        }
    }

    fn take_turn(&self, actor: &mut Actor, inbox: impl Iterator<Item = Received>, turn: &mut Turn) {
        let settings = &*self.settings;
        match actor {
            Actor::Coordinator(it) => inbox.for_each(|item| it.receive(item, settings, turn)),
            Actor::Zone(it) => inbox.for_each(|item| it.receive(item, &self.zone_rules, turn)),
            Actor::Journey(it) => inbox.for_each(|item| it.receive(item, settings, turn)),
            Actor::Haul(it) => inbox.for_each(|item| it.receive(item, &settings.economy, turn)),
            Actor::Corporation(it) => {
                inbox.for_each(|item| it.receive(item, self, turn));
                // After the whole inbox, so that all that came together competes by priority.
                it.schedule(self, turn);
            }
        }
    }

    fn weight(actor: &Actor) -> u64 {
        // A step costs about one turn for each ship, and comes a thousand times as often.
        match actor {
            Actor::Zone(zone) if zone.is_pinned() => 1000 * (10 + zone.ships().count() as u64),
            _ => 1,
        }
    }

    fn is_vital(actor: orrery_kernel::Id) -> bool {
        actor == orrery_model::COORDINATOR
    }

    fn count_actor(actor: &Actor, census: &mut Census) {
        census.count_actor(actor);
    }

    fn count_mail(mail: &Mail, census: &mut Census) {
        census.count_mail(mail);
    }
}
