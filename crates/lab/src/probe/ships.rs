//! Ships and fleets, whoever holds them.

use orrery_galaxy::{Actor, JourneyProgress};
use orrery_kernel::{Holder, Id};
use orrery_model::{Halt, Mail, PackedShip, SpawnSpec, ZoneId};
use orrery_zone::Vessel;

use super::{GalaxyWorker, Probe, ProbeFields, Value, Words, faction, named};

const STATES: Words = Words::OneOf(&[
    "blockaded",
    "choosing",
    "docked",
    "in_space",
    "lost",
    "stranded",
    "travelling",
]);

pub(crate) struct Whereabouts {
    vessel: Vessel,
    state: &'static str,
    zone: ZoneId,
    /// On a journey.
    purse: Option<u64>,
    jumps_left: Option<usize>,
}

impl Probe<'_> {
    pub(super) fn read_ship(&mut self, stage: &GalaxyWorker, id: Id) -> ProbeFields {
        let found = self.find_ship(stage, id);
        let vessel = found.as_ref().map(|it| &it.vessel);
        let mut sheet = locate(stage, found.as_ref());
        let position = vessel.and_then(|it| it.position);
        sheet.extend(named([
            ("faction", faction(stage.chart(), vessel.map(|it| it.faction))),
            ("design", Value::Word(vessel.map(|it| it.design.clone()), Words::Designs)),
            ("hull", Value::Number(Some(vessel.map_or(0.0, |it| it.hull)))),
            ("x", Value::Number(position.map(|it| it.x))),
            ("y", Value::Number(position.map(|it| it.y))),
        ]));
        self.add_cargo(found.as_slice(), &mut sheet);
        sheet
    }

    /// It is where its first ship that is left is.
    pub(super) fn read_fleet(&mut self, stage: &GalaxyWorker, ships: &[Id]) -> ProbeFields {
        let left = Vec::from_iter(ships.iter().filter_map(|&id| self.find_ship(stage, id)));
        let mut sheet = locate(stage, left.first());
        sheet.extend(named([
            ("ships", Value::number(left.len())),
            ("purse", Value::Number(left.first().and_then(|it| it.purse).map(|it| it as f64))),
            (
                "jumps_left",
                Value::Number(left.first().and_then(|it| it.jumps_left).map(|it| it as f64)),
            ),
        ]));
        self.add_cargo(&left, &mut sheet);
        sheet
    }

    fn add_cargo(&self, ships: &[Whereabouts], sheet: &mut ProbeFields) {
        for good in self.galaxy.designs().goods.keys() {
            let units = ships.iter().map(|it| it.vessel.cargo.of(good)).sum::<u64>();
            sheet.push((format!("cargo.{good}"), Value::number(units)));
        }
    }

    pub fn find_ship(&mut self, stage: &GalaxyWorker, ship: Id) -> Option<Whereabouts> {
        if let Some(&last) = self.holders.get(&ship) {
            let last = last?;
            let found = stage
                .peek(last)
                .and_then(|it| self.look_in(stage, (last, Holder::Actor(it)), ship));
            if found.is_some() {
                return found;
            }
        }
        let found = stage.holders().find_map(|it| Some((it.0, self.look_in(stage, it, ship)?)));
        self.holders.insert(ship, found.as_ref().map(|it| it.0));
        found.map(|it| it.1)
    }

    fn look_in(
        &self,
        stage: &GalaxyWorker,
        (id, holder): (Id, Holder<orrery_galaxy::Galaxy>),
        ship: Id,
    ) -> Option<Whereabouts> {
        let among = |ships: &[PackedShip]| {
            Some(Vessel::of(ships.iter().find(|it| it.id == ship)?, self.galaxy.designs()))
        };
        let travelling = |vessel, zone, purse, jumps_left| Whereabouts {
            vessel,
            state: "travelling",
            zone,
            purse: Some(purse),
            jumps_left,
        };
        Some(match holder {
            Holder::Actor(Actor::Zone(zone)) if zone.ships().any(|it| it.0 == ship) => {
                let vessel = self.zone_reader(stage, zone).vessel(ship)?;
                let state = if vessel.is_docked { "docked" } else { "in_space" };
                Whereabouts {
                    vessel,
                    state,
                    zone: ZoneId::of_actor(id),
                    purse: None,
                    jumps_left: None,
                }
            }
            Holder::Actor(Actor::Journey(journey)) => {
                let vessel = among(&journey.ships)?;
                let last_run = orrery_kernel::Tick(stage.reached().0.saturating_sub(1));
                let JourneyProgress { zone, route, purse, halt, .. } =
                    journey.progress(last_run, &stage.chart().atlas, self.galaxy);
                let state = halt.map_or("travelling", Halt::name);
                Whereabouts { state, ..travelling(vessel, zone, purse, Some(route.len())) }
            }
            Holder::SpawnSpec(SpawnSpec::Journey(it)) => {
                travelling(among(&it.ships)?, it.from, it.purse, None)
            }
            Holder::Mail(Mail::Arrival(it)) => {
                let vessel = among(&it.ships)?;
                // Its last jump lands as the mail does.
                travelling(vessel, it.from, it.purse, None)
            }
            _ => return None,
        })
    }
}

fn locate(stage: &GalaxyWorker, ship: Option<&Whereabouts>) -> ProbeFields {
    named([
        ("state", Value::Word(Some(ship.map_or("lost", |it| it.state).into()), STATES)),
        ("system", Value::Word(ship.map(|it| stage.chart().zone_name(it.zone)), Words::Systems)),
    ])
}
