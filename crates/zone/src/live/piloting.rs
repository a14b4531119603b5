//! The one way from a zone to a pilot, and the one way back.

use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{FactionId, PilotCommand, PilotView, Turn, Waypoint};
use orrery_ships::Refusal;

use super::Live;
use crate::ZoneRules;
use crate::docking::{Approach, DOCKING_GAP_M};

const UNSEEN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Scratch {
    view: PilotView,
    commands: Vec<PilotCommand>,
    /// For each ship, where it is among the view's contacts.
    seen: Vec<u32>,
}

impl Live {
    /// Shows each side its view, and sets the controls that the next step runs on.
    pub fn fly(&mut self, approaches: &BTreeMap<Id, Approach>, rules: &ZoneRules, turn: &mut Turn) {
        let mut scratch = std::mem::take(&mut self.scratch.piloting);
        for seat in 0..self.seats.len() {
            let side = self.seats[seat].0;
            self.build_view(side, approaches, &mut scratch, turn);
            if scratch.view.ships().is_empty() {
                continue;
            }
            self.seats[seat].1.fly(&scratch.view, &mut scratch.commands, &rules.registry);
            let mut last = 0;
            for command in scratch.commands.drain(..) {
                if self.apply(side, command, &mut last).is_err() {
                    turn.totals().activity.commands_rejected += 1;
                }
            }
        }
        self.scratch.piloting = scratch;
    }

    fn build_view(
        &self,
        side: FactionId,
        approaches: &BTreeMap<Id, Approach>,
        Scratch { view, seen, .. }: &mut Scratch,
        turn: &Turn,
    ) {
        let (bodies, roster) = (&self.scene.bodies, &self.scratch.roster);
        view.clear();
        view.seconds = turn.tempo().seconds(turn.now().after(1));
        (view.dt, view.rally) = (turn.tempo().dt(), self.rally);
        seen.clear();
        seen.resize(roster.len(), UNSEEN);
        for place in (0..roster.len()).filter(|&place| roster[place].1 == side) {
            let (ship, body) = (&self.ships[place], self.fixtures + place);
            for other in ship.tracks.iter().filter(|t| t.is_contact()).map(|t| t.ship as usize) {
                if seen[other] == UNSEEN {
                    let ((id, faction), body) = (roster[other], self.fixtures + other);
                    let hostile = turn.chart().are_hostile(side, faction);
                    seen[other] =
                        view.add_contact(id, bodies.position(body), bodies.velocity(body), hostile);
                }
                view.track(seen[other]);
            }
            let own = view.add_ship(ship.id, &ship.outfit().groups);
            (own.position, own.velocity) = (bodies.position(body), bodies.velocity(body));
            (own.facing, own.hull) = (ship.facing, ship.hull_share());
            own.handling = ship.outfit().handling;
            own.target = ship.target.map(|target| roster[target as usize].0);
            own.destination = approaches.get(&ship.id).map(|to| self.berth(body, to.station));
        }
    }

    /// A point well within docking distance, on the ship's side of the station.
    fn berth(&self, ship: usize, station: usize) -> Waypoint {
        let bodies = &self.scene.bodies;
        let outwards = (bodies.position(ship) - bodies.position(station)).direction();
        let distance = bodies.radius(station) + bodies.radius(ship) + DOCKING_GAP_M / 5.0;
        let position = bodies.position(station) + outwards * distance;
        Waypoint { position, velocity: bodies.velocity(station) }
    }

    /// `last` is where the previous command's ship was. Commands tend to come in order.
    #[inline]
    fn apply(
        &mut self,
        side: FactionId,
        command: PilotCommand,
        last: &mut usize,
    ) -> Result<(), Refusal> {
        let roster = &self.scratch.roster;
        let nearby = roster[*last..].iter().take(2).position(|ship| ship.0 == command.ship);
        let place = nearby
            .map(|ahead| *last + ahead)
            .or_else(|| roster.binary_search_by_key(&command.ship, |ship| ship.0).ok());
        *last = place.filter(|&place| roster[place].1 == side).ok_or(Refusal::NotYourShip)?;
        self.ships[*last].obey(command.action, |place| roster[place as usize].0)
    }
}
