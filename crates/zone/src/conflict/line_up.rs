//! The two sides of a fight as it begins, whether their ships are flying or adrift.

use orrery_kernel::Id;
use orrery_model::{FactionId, FightStart, PackedShip, Vec2};

use crate::context::ZoneContext;
use crate::{Combatant, Forecast, Zone};

/// Two sides whose centres are this near each other begin within gunshot.
const GUNSHOT_M: f64 = 400.0;
/// A side whose centre is this near a station of its own begins beside it.
const BESIDE_STATION_M: f64 = 400.0;

/// A ship that is in space, and counts in fights.
pub(super) struct ShipInSpace {
    pub id: Id,
    pub faction: FactionId,
    pub position: Vec2,
}

pub(super) struct LineUp {
    /// If one side begins beside its station, it is the first.
    pub sides: [FactionId; 2],
    pub start: FightStart,
    pub ships: [Vec<Id>; 2],
    pub combatants: [Vec<Combatant>; 2],
}

impl LineUp {
    pub fn forecast(&self, context: &ZoneContext) -> Forecast {
        let [first, second] = &self.combatants;
        context.rules.predictor.predict([first, second], self.start)
    }
}

impl Zone {
    pub(super) fn in_space(&self) -> impl Iterator<Item = ShipInSpace> {
        let adrift = self.parked.values().filter_map(|parked| {
            Some(ShipInSpace {
                id: parked.ship.id,
                faction: parked.ship.faction,
                position: parked.position()?,
            })
        });
        let flying = self.live.iter().flat_map(|live| {
            live.roster().iter().enumerate().map(|(place, member)| {
                let position = live.scene().bodies.position(live.body(place));
                ShipInSpace { id: member.id, faction: member.faction, position }
            })
        });
        adrift.chain(flying).filter(|ship| self.takes_part(ship.id))
    }

    /// The mean position of a side's ships. The side must have some.
    pub(super) fn centre_of(&self, side: FactionId) -> Vec2 {
        let mut sum = Vec2::ZERO;
        let mut count = 0.0;
        for ship in self.in_space().filter(|ship| ship.faction == side) {
            sum += ship.position;
            count += 1.0;
        }
        sum * (1.0 / count)
    }

    /// Returns `None` if a side has no ship in space, or if no ship is armed.
    pub(super) fn line_up(
        &self,
        mut sides: [FactionId; 2],
        context: &ZoneContext,
    ) -> Option<LineUp> {
        let mut ships = sides.map(|side| {
            Vec::from_iter(self.in_space().filter(|it| it.faction == side).map(|it| it.id))
        });
        if ships.iter().any(Vec::is_empty) {
            return None;
        }
        let centres = sides.map(|side| self.centre_of(side));
        let defender =
            (0..2).find(|&side| self.is_beside_own_station(sides[side], centres[side], context));
        let start = match defender {
            _ if (centres[0] - centres[1]).length() <= GUNSHOT_M => FightStart::OneGate,
            Some(side) => {
                sides.swap(0, side);
                ships.swap(0, side);
                FightStart::Station
            }
            None => FightStart::TwoGates,
        };
        let combatants = ships
            .each_ref()
            .map(|ships| Vec::from_iter(ships.iter().map(|&ship| self.enlist(ship, context))));
        let is_armed = combatants.iter().flatten().any(|it| it.damage_hp_s > 0.0);
        is_armed.then_some(LineUp { sides, start, ships, combatants })
    }

    fn is_beside_own_station(&self, side: FactionId, centre: Vec2, context: &ZoneContext) -> bool {
        (0..self.stations.len()).any(|place| {
            let position = self.orbit_of(place, context).at(context.seconds()).position;
            context.chart.station(self.stations[place].id).owner == side
                && (position - centre).length() <= BESIDE_STATION_M
        })
    }

    fn enlist(&self, ship: Id, context: &ZoneContext) -> Combatant {
        let describe = |ship: &PackedShip| {
            let (damage_hp_s, endurance_hp) = context.designs().might_of(ship);
            Combatant { design: ship.design.clone(), damage_hp_s, endurance_hp }
        };
        match self.parked.get(&ship) {
            Some(parked) => describe(&parked.ship),
            None => describe(&self.flying(ship).clone().deactivate()),
        }
    }
}
