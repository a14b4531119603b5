//! The latest state of a zone, prepared once for all of a gateway's subscriptions to it.

mod batch;
mod components;
mod entity;
mod update;

use std::collections::{BTreeMap, VecDeque};
use std::sync::OnceLock;

pub(crate) use batch::Batch;
pub(crate) use entity::{Class, Entity, Key, PART_COUNT, Part, Parts};
use orrery_kernel::{Id, Tick};
use orrery_model::sight::BodyView;
use orrery_model::{FactionId, Vec2, ZoneId};
use orrery_physics::{Grid, Spot};
use orrery_protocol::wire::COMPONENTS;
use rustc_hash::FxHashMap;

use crate::json::write_figures;

/// Counts a frame's updates, from 1.
pub(crate) type Serial = u64;
/// An entity's place in a frame.
pub(crate) type Slot = u32;

/// A subscription may skip this many updates, and still be told all that has happened in them.
const KEPT_BATCHES: usize = 96;
const GRID_CELL_M: f64 = 128.0;

/// The names by which clients know things.
pub trait Names {
    fn zone(&self, zone: ZoneId) -> String;
    fn faction(&self, faction: FactionId) -> String;
    /// Returns `None` if the name is not known yet. It is then asked for again at each update.
    fn player(&self, player: Id) -> Option<String>;
}

/// Everything that any client may see of one zone, and what has lately happened there.
pub struct Frame {
    zone: ZoneId,
    pub(crate) tick_rate: u32,
    pub(crate) serial: Serial,
    pub(crate) tick: Tick,
    pub(crate) clock: u64,
    pub(crate) dilation: u32,
    /// The zone's name, as a JSON string.
    pub(crate) name_json: String,
    pub(crate) has_every_status: bool,
    /// The entities, by slot. One that is gone stays for as long as a batch may tell of it.
    pub(crate) entities: Vec<Entity>,
    slots: FxHashMap<Key, Slot>,
    /// The slots of the entities that are gone, each with the frame in which it went, oldest first.
    departed: VecDeque<(Slot, Serial)>,
    free_slots: Vec<Slot>,
    /// The last batches, oldest first. The last is that of `serial`.
    batches: VecDeque<Batch>,
    /// The turnover of the update that is under way.
    turnover: Vec<Slot>,
    /// What the landmarks were made from.
    bodies: Vec<BodyView>,
    gates: Vec<(ZoneId, Vec2, f64)>,
    pub(crate) landmarks: Vec<Slot>,
    pub(crate) stations: Vec<Slot>,
    /// The ships that are in space.
    sides: BTreeMap<FactionId, Vec<Slot>>,
    /// The ships in space, the missiles and the loose cargo.
    grid: Grid,
    spots: Vec<Spot>,
    /// It is written when the first reader of JSON needs it.
    motion_json: OnceLock<MotionJson>,
}

/// Every entity's `motion` component.
pub(crate) struct MotionJson {
    text: Vec<u8>,
    /// Where each slot's text begins, and then where the last ends.
    starts: Vec<usize>,
}

impl MotionJson {
    #[inline]
    pub fn of(&self, slot: Slot) -> &[u8] {
        &self.text[self.starts[slot as usize]..self.starts[slot as usize + 1]]
    }
}

fn corners(centre: Vec2, radius_m: f64) -> [Vec2; 2] {
    let reach = Vec2::new(radius_m, radius_m);
    [centre - reach, centre + reach]
}

impl Frame {
    /// Makes a frame that shows nothing until its first update.
    pub fn new(zone: ZoneId, tick_rate: u32) -> Frame {
        Frame {
            zone,
            tick_rate,
            serial: 0,
            tick: Tick(0),
            clock: 0,
            dilation: 1,
            name_json: String::new(),
            has_every_status: false,
            entities: Vec::new(),
            slots: FxHashMap::default(),
            departed: VecDeque::new(),
            free_slots: Vec::new(),
            batches: VecDeque::new(),
            turnover: Vec::new(),
            bodies: Vec::new(),
            gates: Vec::new(),
            landmarks: Vec::new(),
            stations: Vec::new(),
            sides: BTreeMap::new(),
            grid: Grid::default(),
            spots: Vec::new(),
            motion_json: OnceLock::new(),
        }
    }

    /// The first tick that had not run at the last update.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.clock as f64 / f64::from(self.tick_rate)
    }

    #[inline]
    pub(crate) fn entity(&self, slot: Slot) -> &Entity {
        &self.entities[slot as usize]
    }

    #[inline]
    pub(crate) fn slot_of(&self, vessel: Id) -> Option<Slot> {
        self.slots.get(&Key::Vessel(vessel)).copied()
    }

    /// The ships of one side that are in space.
    pub(crate) fn side(&self, side: FactionId) -> &[Slot] {
        self.sides.get(&side).map_or(&[], Vec::as_slice)
    }

    /// Visits the ships, the missiles and the cargo that are within a circle.
    #[inline]
    pub(crate) fn visit_near(&self, centre: Vec2, radius_m: f64, mut visit: impl FnMut(Slot)) {
        let [low, high] = corners(centre, radius_m);
        self.grid.within(low, high, |spots| {
            for spot in spots {
                if (spot.centre - centre).length_squared() <= radius_m * radius_m {
                    visit(spot.index);
                }
            }
        });
    }

    /// Returns `None` for a batch that is no longer kept.
    pub(crate) fn batch(&self, serial: Serial) -> Option<&Batch> {
        let age = usize::try_from(self.serial.checked_sub(serial)?).ok()?;
        self.batches.get(self.batches.len().checked_sub(age + 1)?)
    }

    /// The serial of the batch that has the effects of a tick, or of the oldest if that is not kept.
    pub(crate) fn serial_during(&self, tick: Tick) -> Serial {
        self.oldest_serial() + self.batches.partition_point(|batch| batch.tick <= tick) as Serial
    }

    /// The serial of the oldest batch that is kept.
    pub(crate) fn oldest_serial(&self) -> Serial {
        self.serial + 1 - self.batches.len() as Serial
    }

    pub(crate) fn motion_json(&self) -> &MotionJson {
        self.motion_json.get_or_init(|| {
            let mut text = Vec::new();
            let mut starts = vec![0];
            for entity in &self.entities {
                if !entity.is_gone && entity.parts.has(Part::Motion) {
                    write_figures(
                        &mut text,
                        COMPONENTS.motion.name,
                        &entity.details.motion_thousandths,
                    );
                }
                starts.push(text.len());
            }
            MotionJson { text, starts }
        })
    }
}
