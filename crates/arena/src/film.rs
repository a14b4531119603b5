//! Pictures of a match, for watching it in a browser.

use orrery_kernel::Id;
use orrery_model::Vec2;
use serde::Serialize;

use crate::{MatchOutcome, MatchRecord, MatchRun};

const FRAMES_PER_SECOND: f64 = 15.0;
/// The limit on the ships and bodies of all frames together. Frames are skipped to stay near it,
/// which keeps a page under about 40 MB.
const MAX_SHIPS_SHOWN: u64 = 500_000;

/// The data of a match's page: the ships that took part, and where they were in each frame.
#[derive(Serialize)]
pub struct Film {
    scenario: String,
    seed: u64,
    sides: [String; 2],
    outcome: Option<MatchOutcome>,
    /// Every ship of the match, in order of first appearance.
    cast: Vec<CastMember>,
    frames: Vec<Frame>,
    /// The ticks from one frame to the next. It is 0 until the first frame has counted the ships.
    #[serde(skip)]
    stride: u64,
}

/// The facts about a ship that are the same in every frame.
#[derive(Serialize)]
struct CastMember {
    id: Id,
    side: usize,
    design: String,
    radius: f64,
}

/// The field at one tick. Distances are in whole metres.
#[derive(Serialize)]
struct Frame {
    seconds: f64,
    /// Each ship is its index in the cast, x, y, its heading in degrees, its hull in thousandths,
    /// its temperature in kelvin, and the x and y of its beam.
    ships: Vec<[i32; 8]>,
    /// Each shot is the side that fired it, x, y, and the x and y of its velocity.
    shots: Vec<[i32; 5]>,
    /// Each star, planet or asteroid is x, y and a radius.
    bodies: Vec<[i32; 3]>,
}

impl Film {
    /// Starts a film with no frames, which [`crate::verify`] fills as it plays the match back.
    pub fn of(record: &MatchRecord) -> Film {
        let header = &record.header;
        Film {
            scenario: header.scenario.name.clone(),
            seed: header.seed,
            sides: header.sides.clone().map(|it| it.name),
            outcome: record.result.clone().ok(),
            cast: Vec::new(),
            frames: Vec::new(),
            stride: 0,
        }
    }

    /// Adds a frame if one is due. Call this after each tick of a match that lasts `ticks`.
    pub(super) fn capture(&mut self, match_run: &mut MatchRun, ticks: u64) {
        let tick_rate = match_run.galaxy.settings().tick_rate();
        let now = match_run.now;
        let zone = &*match_run.zone();
        if self.stride == 0 {
            let shown = ticks
                .saturating_mul((zone.flying_ships().count() + zone.landmarks().count()) as u64);
            self.stride =
                tick_rate.ticks(1.0 / FRAMES_PER_SECOND).max(shown / MAX_SHIPS_SHOWN).max(1);
        }
        if !(now.0 - 1).is_multiple_of(self.stride) && now.0 != ticks {
            return;
        }
        let whole = |number: f64| number.round() as i32;
        let mut ships = Vec::new();
        for ship in zone.flying_ships() {
            let index = self.cast_index(ship.id).unwrap_or_else(|| {
                let side = ship.faction.index();
                let design = ship.design.to_string();
                self.cast.push(CastMember { id: ship.id, side, design, radius: ship.radius_m });
                self.cast.len() - 1
            });
            let [at, _, facing] = ship.motion;
            let [hull, kelvin, _] = ship.vitals;
            let beam = zone.beam_of(ship.id, tick_rate.dt()).unwrap_or(Vec2::ZERO);
            let heading = facing.angle().to_degrees();
            ships.push(
                [index as f64, at.x, at.y, heading, hull * 1000.0, kelvin, beam.x, beam.y]
                    .map(whole),
            );
        }
        let shots = zone.shots().map(|(by, at, velocity)| {
            let side = self.cast_index(by).map_or(2, |index| self.cast[index].side);
            [side as f64, at.x, at.y, velocity.x, velocity.y].map(whole)
        });
        let bodies = zone.landmarks().map(|(at, radius)| [at.x, at.y, radius].map(whole)).collect();
        let frame =
            Frame { seconds: tick_rate.seconds(now), ships, shots: shots.collect(), bodies };
        self.frames.push(frame);
    }

    fn cast_index(&self, id: Id) -> Option<usize> {
        // The cast is sorted by id, except for ships that appeared after the first frame.
        let sorted = self.cast.binary_search_by_key(&id, |it| it.id);
        sorted.ok().or_else(|| self.cast.iter().position(|it| it.id == id))
    }

    /// Renders the match as one self-contained HTML file.
    pub fn to_page(&self) -> String {
        orrery_pages::render(orrery_pages::Page::Match, self)
    }
}
