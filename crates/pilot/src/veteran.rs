//! The default brain. Each ship has a pilot with a state of its own, and the side shares what it has
//! seen, where it searches, and whether it is beaten.

mod combat;
mod gear;
mod morale;
mod navigation;
mod pilot;
mod search;

use std::cell::OnceCell;

use morale::Morale;
use orrery_model::{Alarm, ChartedBody, OwnShip, PilotCommand, PilotView, Vec2};
use pilot::Pilot;
use search::Search;
use serde::{Deserialize, Serialize};

use crate::Brain;
use crate::tactics::is_armed;

/// A side of at most this many ships fights as one squadron: it concentrates its fire, and its ships
/// keep out of each other's line of fire. In a larger one each ship looks after itself.
const SQUADRON_SHIPS: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Veteran {
    /// One for each of the view's ships, in the same order.
    pilots: Vec<Pilot>,
    morale: Morale,
    search: Search,
}

/// What all of a side's pilots know in one step.
struct Situation<'v> {
    view: &'v PilotView<'v>,
    alarm: Option<Alarm>,
    is_weary: bool,
    is_beaten: bool,
    /// The middle of the side's warships, if they fight as a squadron.
    centre: Option<Vec2>,
    bodies: OnceCell<Vec<ChartedBody>>,
}

impl Situation<'_> {
    fn bodies(&self) -> &[ChartedBody] {
        self.bodies.get_or_init(|| self.view.bodies())
    }
}

/// Whether a ship can take the fight to the enemy.
fn is_warship(ship: &OwnShip) -> bool {
    is_armed(ship) && !ship.is_carried && !ship.is_routed
}

fn squadron_centre(ships: &[OwnShip]) -> Option<Vec2> {
    if ships.len() > SQUADRON_SHIPS {
        return None;
    }
    let warships = ships.iter().filter(|ship| is_warship(ship));
    let count = warships.clone().count();
    (count > 0)
        .then(|| warships.fold(Vec2::ZERO, |sum, ship| sum + ship.position) * (1.0 / count as f64))
}

impl Brain for Veteran {
    const ID: &'static str = "veteran.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        self.assign_pilots(view);
        let alarm = view.alarm();
        self.morale.review(view, alarm);
        let Morale { is_weary, is_beaten, .. } = self.morale;
        let centre = squadron_centre(view.ships());
        let situation =
            Situation { view, alarm, is_weary, is_beaten, centre, bodies: OnceCell::new() };
        self.search.review(&situation);
        // A side shares what it sees, so in a large one a squadron's worth of pings is enough.
        let lookouts =
            (0..self.pilots.len().div_ceil(SQUADRON_SHIPS)).cycle().map(|place| place == 0);
        for ((pilot, ship), is_lookout) in self.pilots.iter_mut().zip(view.ships()).zip(lookouts) {
            pilot.fly(ship, is_lookout, &situation, &mut self.search, commands);
        }
    }
}

impl Veteran {
    /// Drops the pilots whose ships have gone, and gives each new ship one.
    fn assign_pilots(&mut self, view: &PilotView) {
        let ships = view.ships();
        let mut remaining = ships.iter().map(|ship| ship.id).peekable();
        self.pilots.retain(|pilot| {
            while remaining.next_if(|&id| id < pilot.ship).is_some() {}
            remaining.peek() == Some(&pilot.ship)
        });
        if self.pilots.len() == ships.len() {
            return;
        }
        let workers =
            Vec::from_iter(ships.iter().filter(|ship| !is_armed(ship) && !ship.is_carried));
        let mut known = std::mem::take(&mut self.pilots).into_iter().peekable();
        for ship in ships {
            let pilot = known.next_if(|pilot| pilot.ship == ship.id);
            self.pilots.push(pilot.unwrap_or_else(|| Pilot::new(ship, &workers, view)));
        }
    }
}
