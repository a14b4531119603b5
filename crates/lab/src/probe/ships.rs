//! Finds and reads ships and fleets, whether a zone, a journey or mail holds them.

use orrery_galaxy::{Actor, Journey, JourneyProgress};
use orrery_kernel::{Holder, Id};
use orrery_model::{Halt, Mail, PackedShip, SpawnSpec, ZoneId};
use orrery_zone::Vessel;

use super::{GalaxyWorker, Probe, ProbeFields, Value, Vocabulary, faction, named};

const STATES: Vocabulary = Vocabulary::OneOf(&[
    "blockaded",
    "choosing",
    "docked",
    "in_space",
    "lost",
    "stranded",
    "travelling",
]);

/// A ship, with where it is and what it is doing.
pub(crate) struct FoundShip {
    vessel: Vessel,
    state: &'static str,
    zone: ZoneId,
    /// The purse of the ship's journey, if it is on one.
    purse: Option<u64>,
    jumps_left: Option<usize>,
}

impl Probe<'_> {
    pub(super) fn read_ship(&mut self, worker: &GalaxyWorker, id: Id) -> ProbeFields {
        let found = self.find_ship(worker, id);
        let vessel = found.as_ref().map(|it| &it.vessel);
        let mut fields = location_fields(worker, found.as_ref());
        let position = vessel.and_then(|it| it.position);
        fields.extend(named([
            ("faction", faction(worker.chart(), vessel.map(|it| it.faction))),
            ("design", Value::Word(vessel.map(|it| it.design.clone()), Vocabulary::Designs)),
            ("hull", Value::Number(Some(vessel.map_or(0.0, |it| it.hull)))),
            ("x", Value::Number(position.map(|it| it.x))),
            ("y", Value::Number(position.map(|it| it.y))),
        ]));
        self.add_cargo(found.as_slice(), &mut fields);
        fields
    }

    /// Reads a fleet, which is taken to be wherever its first surviving ship is.
    pub(super) fn read_fleet(&mut self, worker: &GalaxyWorker, ships: &[Id]) -> ProbeFields {
        let left = Vec::from_iter(ships.iter().filter_map(|&id| self.find_ship(worker, id)));
        let mut fields = location_fields(worker, left.first());
        fields.extend(named([
            ("ships", Value::number(left.len())),
            ("purse", Value::Number(left.first().and_then(|it| it.purse).map(|it| it as f64))),
            (
                "jumps_left",
                Value::Number(left.first().and_then(|it| it.jumps_left).map(|it| it as f64)),
            ),
        ]));
        self.add_cargo(&left, &mut fields);
        fields
    }

    fn add_cargo(&self, ships: &[FoundShip], fields: &mut ProbeFields) {
        for good in self.galaxy.designs().goods.keys() {
            let units = ships.iter().map(|it| it.vessel.cargo.of(good)).sum::<u64>();
            fields.push((format!("cargo.{good}"), Value::number(units)));
        }
    }

    /// Looks for a ship where it was last found, and then everywhere. Returns `None` if it is lost.
    pub fn find_ship(&mut self, worker: &GalaxyWorker, ship: Id) -> Option<FoundShip> {
        if let Some(&last) = self.holders.get(&ship) {
            // A ship that was found to be lost is not looked for again.
            let last = last?;
            if let Some(actor) = worker.peek(last)
                && let Some(found) = self.look_in(worker, last, Holder::Actor(actor), ship)
            {
                return Some(found);
            }
        }
        for (holder_id, holder) in worker.holders() {
            if let Some(found) = self.look_in(worker, holder_id, holder, ship) {
                self.holders.insert(ship, Some(holder_id));
                return Some(found);
            }
        }
        self.holders.insert(ship, None);
        None
    }

    fn look_in(
        &self,
        worker: &GalaxyWorker,
        holder_id: Id,
        holder: Holder<orrery_galaxy::Galaxy>,
        ship: Id,
    ) -> Option<FoundShip> {
        let among = |ships: &[PackedShip]| {
            Some(Vessel::of(ships.iter().find(|it| it.id == ship)?, self.galaxy.designs()))
        };
        let travelling = |vessel, zone, purse, jumps_left| FoundShip {
            vessel,
            state: "travelling",
            zone,
            purse: Some(purse),
            jumps_left,
        };
        let on_journey = |vessel, journey: &Journey| {
            let last_run = orrery_kernel::Tick(worker.reached().0.saturating_sub(1));
            let JourneyProgress { zone, route, purse, halt, .. } =
                journey.progress(last_run, &worker.chart().atlas, self.galaxy);
            let state = halt.map_or("travelling", Halt::name);
            FoundShip { state, ..travelling(vessel, zone, purse, Some(route.len())) }
        };
        Some(match holder {
            Holder::Actor(Actor::Zone(zone)) if zone.ships().any(|(id, _)| id == ship) => {
                let vessel = self.zone_reader(worker, zone).vessel(ship)?;
                let spooling_for = zone.journey_of(ship);
                if let Some(Actor::Journey(journey)) = spooling_for.and_then(|it| worker.peek(it)) {
                    return Some(on_journey(vessel, journey));
                }
                let state = match spooling_for {
                    Some(_) => "travelling",
                    None if vessel.is_docked => "docked",
                    None => "in_space",
                };
                FoundShip {
                    vessel,
                    state,
                    zone: worker.chart().atlas.zone_of_actor(holder_id)?,
                    purse: None,
                    jumps_left: None,
                }
            }
            Holder::Actor(Actor::Journey(journey)) => on_journey(among(&journey.ships)?, journey),
            Holder::Mail(Mail::Embark(ships)) => {
                let vessel = among(ships.as_deref().ok()?)?;
                // The mail's addressee is the journey, which is still in the zone that sent it.
                let Some(Actor::Journey(journey)) = worker.peek(holder_id) else { return None };
                on_journey(vessel, journey)
            }
            Holder::SpawnSpec(SpawnSpec::Journey(it)) => {
                travelling(among(&it.ships)?, it.from, it.purse, None)
            }
            Holder::Mail(Mail::Arrival(it)) => {
                let vessel = among(&it.ships)?;
                let has_entered = it.entered < worker.reached();
                let zone = if has_entered {
                    worker.chart().atlas.zone_of_actor(holder_id)?
                } else {
                    it.from
                };
                travelling(vessel, zone, it.purse, None)
            }
            _ => return None,
        })
    }
}

fn location_fields(worker: &GalaxyWorker, ship: Option<&FoundShip>) -> ProbeFields {
    named([
        ("state", Value::Word(Some(ship.map_or("lost", |it| it.state).into()), STATES)),
        (
            "system",
            Value::Word(ship.map(|it| worker.chart().zone_name(it.zone)), Vocabulary::Systems),
        ),
    ])
}
