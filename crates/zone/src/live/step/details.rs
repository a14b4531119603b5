//! The parts of a view that are worked out only when a pilot asks.

use orrery_kernel::Id;
use orrery_model::sight::LOOSE_SIGHT_M;
use orrery_model::{
    Action, Advert, Alarm, Belongings, ChartedBody, Details, DockedShip, Equipped, FactionId,
    Fitting, Gear, LooseLot, Name, Notice, PackedShip, Purpose, Stowed, Vec2,
};
use orrery_ships::{Ship, Track};

use crate::Zone;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::players::Controller;
use crate::space::{ZoneLayout, gate_position};

/// Answers one pilot's questions. It checks every place and id that it is given, since a brain may
/// keep a contact from an older view.
pub(crate) struct DetailReader<'a> {
    pub zone: &'a Zone,
    pub live: &'a Live,
    pub layout: &'a ZoneLayout,
    pub context: &'a ZoneContext<'a>,
    pub side: FactionId,
    pub controller: Controller,
    pub notices: &'a [Notice],
}

impl DetailReader<'_> {
    fn own_at(&self, place: u32) -> Option<&Ship> {
        self.live
            .ships
            .get(place as usize)
            .filter(|_| self.zone.flies(self.controller, self.live, place as usize, self.context))
    }

    pub(super) fn own_flying(&self, id: Id) -> Option<&Ship> {
        self.own_at(self.live.place_of(id)? as u32)
    }

    pub(super) fn own_docked(&self, id: Id) -> Option<&PackedShip> {
        self.zone.parked.get(&id).map(|parked| &parked.ship).filter(|ship| {
            self.zone.obeys(self.controller, id, ship.faction, ship.player(), self.context)
        })
    }

    /// The ship with this id, if any of the side's ships has a track of it that is `clear_enough`.
    fn contact(&self, id: Id, clear_enough: fn(&Track) -> bool) -> Option<&Ship> {
        let place = self.live.place_of(id)?;
        let own = self.live.ships.iter().filter(|ship| ship.faction == self.side);
        let mut tracks = own.filter_map(|ship| ship.track_table.find(place as u32));
        tracks.any(|it| clear_enough(&it)).then(|| &self.live.ships[place])
    }
}

impl Details for DetailReader<'_> {
    fn docked(&self) -> Vec<DockedShip> {
        let own =
            self.zone.parked.values().filter(|parked| self.own_docked(parked.ship.id).is_some());
        own.filter_map(|it| Some(DockedShip::new(it.ship.id, self.zone.id_of(it.host()?)?)))
            .collect()
    }

    fn alarm(&self) -> Option<Alarm> {
        self.zone.conflict.alarm_of(self.side)
    }

    fn gates(&self) -> Vec<Vec2> {
        let ZoneContext { chart, rules, .. } = self.context;
        let exits = chart.atlas.system(self.zone.id).exits.iter();
        exits.map(|&to| gate_position(self.zone.id, to, chart, &rules.systems)).collect()
    }

    fn gear_of(&self, place: u32) -> Vec<Gear> {
        let Some(ship) = self.own_at(place) else { return Vec::new() };
        let mut gear = ship.gear(self.context.designs());
        if !self.live.roster()[place as usize].is_players {
            gear.push(Gear::new(
                Purpose::Withdrawal,
                Action::Withdraw(self.zone.conflict.is_withdrawing(ship.id)),
            ));
        }
        gear
    }

    fn damage_rate(&self, place: u32, group: usize, distance: f64) -> f64 {
        self.own_at(place).map_or(0.0, |ship| ship.damage_rate(group, distance))
    }

    fn notices(&self) -> &[Notice] {
        self.notices
    }

    fn actions_of(&self, ship: Id) -> Vec<Advert> {
        self.adverts(ship)
    }

    fn equipment_of(&self, ship: Id) -> Vec<Equipped> {
        let docked = || self.own_docked(ship).map(|ship| self.context.designs().equipment_of(ship));
        self.own_flying(ship).map(Ship::equipment).or_else(docked).unwrap_or_default()
    }

    fn cargo_of(&self, ship: Id) -> &[Stowed] {
        let belongings = self
            .own_flying(ship)
            .map(Ship::belongings)
            .or(self.own_docked(ship).map(PackedShip::belongings));
        belongings.map_or(&[], |it: Belongings<'_>| &it.hold.0)
    }

    fn armour_of(&self, contact: Id) -> Option<&[f64]> {
        self.contact(contact, Track::shows_armour).map(Ship::armour_hp)
    }

    fn fittings_of(&self, contact: Id) -> Option<&[Fitting]> {
        self.contact(contact, Track::shows_fittings).map(|ship| ship.belongings().fittings)
    }

    fn bodies(&self) -> Vec<ChartedBody> {
        let bodies = &self.live.scene.bodies;
        let belt = &self.zone.belt;
        let charted = (0..).zip(&self.layout.bodies);
        charted
            .map(|(n, it)| {
                ChartedBody::new(
                    it.kind,
                    bodies.motion(usize::from(n)),
                    it.radius_m,
                    belt.is_depleted(n),
                )
            })
            .collect()
    }

    fn survey_of(&self, place: u32, body: usize) -> Option<Vec<(Name, f64)>> {
        let floor =
            self.zone.belt.floor(body.try_into().ok()?, (self.side, self.own_at(place)?.owner))?;
        Some(self.layout.bodies[body].deposits.iter().filter(|it| it.1 >= floor).cloned().collect())
    }

    fn loose_near(&self, place: u32) -> Vec<LooseLot> {
        let own = self
            .own_at(place)
            .map(|_| self.live.scene.bodies.position(self.live.body(place as usize)));
        let near =
            self.live.loose_objects.iter().filter(|it| {
                own.is_some_and(|own| (it.0.position - own).length() <= LOOSE_SIGHT_M)
            });
        near.map(|(at, lot)| LooseLot::new(lot.clone(), at)).collect()
    }
}
