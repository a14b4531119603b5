//! A live zone: what is in space, and how ships enter and leave it.

mod attackers;
mod detail_level;
mod effects;
mod equipment;
mod gate_entry;
mod parts;
mod replay_access;
mod sensing;
mod step;
mod tools;
mod towing;

pub use replay_access::FlyingShip;
pub(crate) use step::DetailReader;

use attackers::DepartedShips;
use orrery_kernel::{Id, Tick};
use orrery_model::{
    Action, Chart, Exposure, FactionId, Lot, Notice, PackedShip, PilotCommand, Purpose, Refusal,
    Security, SidePicture, Vec2, player_behind,
};
use orrery_physics::{Body, Hit, Kinematic, LooseObjects, Scene, Well};
use orrery_pilot::BrainInstance;
use orrery_ships::{Designs, Needs, Ship, Shot, ToolEffect, fetch_ahead};
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::space::Belt;
use crate::space::DOCKING_GAP_M;
use crate::space::ZoneLayout;

/// The state that a zone has only while it is live.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Live {
    /// The physics. Its bodies are those of the layout, followed by those of the ships.
    scene: Scene<Shot>,
    #[serde(rename = "flotsam")]
    pub loose_objects: LooseObjects<Lot>,
    charted: usize,
    /// The flying ships and the stations, by ascending id. A ship's index here is called its place.
    pub ships: Vec<Ship>,
    /// The factions that have had a ship here, ascending.
    sides: Vec<Side>,
    pub rally: Vec2,
    next_step: Tick,
    clock: ZoneClock,
    #[serde(default)]
    departed: DepartedShips,
    #[serde(skip)]
    scratch: Scratch,
}

/// How the zone's own time runs.
#[derive(Clone, Serialize, Deserialize)]
struct ZoneClock {
    /// The zone steps on one tick in this many.
    pub dilation: u32,
    pub dilated_until: Tick,
    /// The ticks that were skipped before the last step. `skipping` counts those between that step
    /// and the next.
    pub lag: u64,
    pub skipping: u64,
}

/// One faction in a live zone, with the brain that flies its ships.
#[derive(Clone, Serialize, Deserialize)]
struct Side {
    pub faction: FactionId,
    #[serde(rename = "seat")]
    pub brain_instance: BrainInstance,
    /// The brain's commands for the next step.
    pub commands: Vec<PilotCommand>,
    /// The notices for the side's next view.
    pub notices: Vec<Notice>,
}

/// State that is never saved, because it is derived from the rest or is kept only for its
/// allocation.
#[derive(Default)]
struct Scratch {
    is_rigged: bool,
    /// A summary of each ship, by place, packed closely for the loops over other ships.
    pub roster: Vec<FlyingMember>,
    tows: Vec<Tow>,
    order: Vec<u32>,
    /// The place of each carrier and tug, ascending, with the mass that it bears besides its own.
    pub burdens: Vec<(usize, f64)>,
    pub guarded: Vec<(Vec2, Security)>,
    equipment: Vec<equipment::EquipmentOutput>,
    risks: Vec<Vec<(Id, Exposure)>>,
    deaths: Vec<Vec<step::Casualty>>,
    tool_effects: Vec<(usize, ToolEffect)>,
    hits: Vec<Hit<Shot>>,
    damage: Vec<equipment::DamageOutput>,
    effect_log: effects::EffectLog,
    /// The place of each ship whose shots are rewound in this step, ascending, with the number of
    /// steps.
    rewinds: Vec<(usize, u8)>,
    sensing: sensing::SensingScratch,
    /// Each side's picture, in the order of `Live::sides`.
    pub pictures: Vec<SidePicture>,
}

impl Clone for Scratch {
    fn clone(&self) -> Scratch {
        Scratch::default()
    }
}

/// The few facts about a flying ship that loops over all ships need.
#[derive(Clone, Copy)]
pub(crate) struct FlyingMember {
    pub id: Id,
    pub faction: FactionId,
    /// The index of the ship's side in `Live::sides`.
    pub side: u16,
    pub is_carried: bool,
    pub is_players: bool,
    /// Whether the ship belongs to the zone's owner. This and `is_trespassing` are as of the last
    /// time that security was worked out.
    pub is_warden: bool,
    is_trespassing: bool,
}

impl FlyingMember {
    /// Whether this ship is hostile to a side. `is_warden` is whether that side owns the zone.
    #[inline]
    pub fn is_hostile_to(&self, side: FactionId, is_warden: bool, chart: &Chart) -> bool {
        chart.are_hostile(side, self.faction) || (is_warden && self.is_trespassing)
    }

    /// Whether security alone makes the two ships hostile.
    #[inline]
    pub fn is_at_odds_with(&self, other: &FlyingMember) -> bool {
        (self.is_warden & other.is_trespassing) | (other.is_warden & self.is_trespassing)
    }
}

/// A tug and what it tows, as indices into `ships`.
#[derive(Clone, Copy)]
pub(crate) struct Tow {
    pub tug: usize,
    pub towed: usize,
}

impl Live {
    pub fn new(layout: &ZoneLayout, belt: &Belt, rally: Vec2, context: &ZoneContext) -> Live {
        let settings = &context.rules.systems;
        let mut scene = Scene::new(context.dt());
        scene.gravity = settings.gravity_m_s2;
        for charted in &layout.bodies {
            let body = scene.add(Body::fixed(Vec2::ZERO, charted.radius_m));
            assert!(scene.carry(body, charted.rail.map(Kinematic::Rail)));
            scene.wells.extend(charted.well(settings).map(|well| Well {
                body: body as u32,
                radius: well.radius_m,
                depth: well.depth_m,
                exponent: well.exponent,
            }));
        }
        for body in belt.depleted() {
            scene.bodies.set_solid(body.into(), false);
        }
        scene.ride_rails(context.seconds());
        let charted = layout.bodies.len();
        let scratch = Scratch { is_rigged: true, ..Scratch::default() };
        let clock = ZoneClock { dilation: 1, dilated_until: context.now, lag: 0, skipping: 0 };
        Live {
            scene,
            loose_objects: LooseObjects::default(),
            charted,
            ships: Vec::new(),
            sides: Vec::new(),
            rally,
            next_step: context.now,
            clock,
            departed: DepartedShips::default(),
            scratch,
        }
    }

    /// The physics, which only this folder may change.
    #[inline]
    pub fn scene(&self) -> &Scene<Shot> {
        &self.scene
    }

    #[cfg(test)]
    pub fn scene_mut(&mut self) -> &mut Scene<Shot> {
        &mut self.scene
    }

    /// A summary of each flying ship, by place.
    #[inline]
    pub fn roster(&self) -> &[FlyingMember] {
        &self.scratch.roster
    }

    /// The zone steps on one tick in this many.
    pub fn dilation(&self) -> u32 {
        self.clock.dilation
    }

    /// The ticks that dilation had skipped by the last step.
    pub fn lag(&self) -> u64 {
        self.clock.lag
    }

    /// The ticks that dilation has skipped by `now`, which may lie between two steps.
    pub fn lag_at(&self, now: Tick) -> u64 {
        let skipping = self.clock.skipping;
        self.clock.lag + (now.0 + 1 + skipping).saturating_sub(self.next_step.0).min(skipping)
    }

    /// Adds a notice to the next view of a faction that has had a ship here.
    pub fn notify(&mut self, faction: FactionId, notice: Notice) {
        let side = self.side_of(faction);
        self.sides[side].notices.push(notice);
    }

    /// Drops the commands that a brain has given the ship at `place` to work its tools in the next step.
    pub fn drop_tool_commands(&mut self, place: usize, designs: &Designs) {
        let FlyingMember { id, side, .. } = self.scratch.roster[place];
        let gear = self.ships[place].gear(designs);
        let is_tool = |switch: u16| {
            gear.iter().any(|it| {
                matches!(it.purpose, Purpose::Drill | Purpose::Scanner)
                    && matches!(it.action, Action::Switch { control, .. } if control == switch)
            })
        };
        let works_tool = |action| match action {
            Action::Switch { control, on } => on && is_tool(control),
            _ => matches!(action, Action::TargetBody(_) | Action::Tow(_)),
        };
        self.sides[usize::from(side)].commands.retain(|it| it.ship != id || !works_tool(it.action));
    }

    /// Sets how far back any shot may be judged, and how far back those of these ships are, in
    /// this step. The ships must ascend.
    pub fn set_rewinds(&mut self, max_rewind: u8, rewinds: impl Iterator<Item = (Id, u8)>) {
        let mut by_place = std::mem::take(&mut self.scratch.rewinds);
        by_place.clear();
        by_place.extend(rewinds.filter_map(|(ship, steps)| Some((self.place_of(ship)?, steps))));
        self.scratch.rewinds = by_place;
        self.scene.max_rewind = max_rewind;
    }

    pub fn is_rigged(&self) -> bool {
        self.scratch.is_rigged
    }

    /// After a restore, works out again what the save left out.
    pub fn rig(&mut self, designs: &Designs) {
        if !std::mem::replace(&mut self.scratch.is_rigged, true) {
            for ship in &mut self.ships {
                ship.rig(designs);
            }
            orrery_ships::pack_closely(&mut self.ships);
            self.list_roster();
        }
    }

    #[inline]
    pub fn body(&self, place: usize) -> usize {
        self.charted + place
    }

    #[inline]
    pub fn place_of(&self, id: Id) -> Option<usize> {
        self.scratch.roster.binary_search_by_key(&id, |member| member.id).ok()
    }

    pub fn ship(&self, id: Id) -> Option<&Ship> {
        Some(&self.ships[self.place_of(id)?])
    }

    /// The distance between the surfaces of the ships at two places.
    pub fn gap(&self, a: usize, b: usize) -> f64 {
        self.scene.bodies.gap(self.body(a), self.body(b))
    }

    /// A free spot, for a ship of this radius, beside the ship at `place`.
    pub fn spot_beside(&mut self, place: usize, radius_m: f64) -> Vec2 {
        let body = self.body(place);
        self.scene.spot_beside(body, radius_m)
    }

    pub fn side_of(&self, faction: FactionId) -> usize {
        self.sides.partition_point(|side| side.faction < faction)
    }

    /// Gives a ship items of its own, and gives its side a brain if the side is new here.
    pub fn welcome(&mut self, ship: &mut PackedShip, context: &mut ZoneContext) {
        let rules = context.rules;
        let faction = ship.faction;
        let side = self.side_of(ship.faction);
        rules.designs.furnish(ship, context.ledger());
        if self.sides.get(side).is_none_or(|it| it.faction != faction) {
            let brain_instance =
                BrainInstance::new(rules.brain_of(faction, context.chart), &rules.registry.brains);
            self.sides.insert(
                side,
                Side { faction, brain_instance, commands: Vec::new(), notices: Vec::new() },
            );
            let later = self.scratch.roster.iter_mut().filter(|member| member.faction > faction);
            for member in later {
                member.side += 1;
            }
        }
    }

    /// Adds a ship at rest, facing the rally point, and returns its body. [`Self::sort`] must follow.
    pub fn add(
        &mut self,
        mut packed: PackedShip,
        position: Vec2,
        context: &mut ZoneContext,
    ) -> usize {
        self.welcome(&mut packed, context);
        let ship = Ship::activate(packed, context.designs(), context.ledger());
        let facing = (self.rally - position).direction();
        let mass = Some(ship.own_mass_kg());
        let drag = ship.frame().drag_per_s();
        let body = Body { facing, mass, drag, ..Body::fixed(position, ship.frame().radius_m()) };
        self.scratch.roster.push(self.member(&ship, false));
        self.ships.push(ship);
        self.scene.add(body)
    }

    pub fn sort(&mut self) {
        self.remove(|_| false);
    }

    /// Adds ships wherever there is room near a point.
    pub fn launch(&mut self, ships: Vec<PackedShip>, near: Vec2, context: &mut ZoneContext) {
        let last_before = self.ships.len().saturating_sub(1);
        self.add_near(ships, near, context);
        // Sorting renumbers every ship's contacts, which a newcomer that is in order can spare them.
        if !self.scratch.roster[last_before..].is_sorted_by_key(|member| member.id) {
            self.sort();
        }
    }

    /// Works as [`Self::launch`] does, but [`Self::sort`] must follow.
    fn add_near(&mut self, ships: Vec<PackedShip>, near: Vec2, context: &mut ZoneContext) {
        let mut tried = 0;
        for ship in ships {
            let radius = context.designs().get(&ship.design).frame().radius_m();
            let position = self.scene.clear_spot(near, radius, &mut tried);
            self.add(ship, position, context);
        }
    }

    /// Packs the ships that are `leaving`, which tow nothing, and renumbers the others by ascending id.
    pub fn remove(&mut self, leaving: impl Fn(Id) -> bool) -> Vec<PackedShip> {
        let Live { scene, ships, sides, scratch: Scratch { roster, order, .. }, .. } = self;
        let charted = self.charted as u32;
        let is_sorted = roster.is_sorted_by_key(|member| member.id);
        order.clear();
        order.extend(0..charted);
        order.extend((charted..).zip(&*roster).filter(|it| !leaving(it.1.id)).map(|it| it.0));
        if !is_sorted {
            order[charted as usize..].sort_by_key(|&body| roster[(body - charted) as usize].id);
        }
        let bodies = &scene.select(order)[charted as usize..];
        for (place, member) in roster.iter().enumerate().filter(|it| bodies[it.0].is_some()) {
            fetch_ahead(ships, place, Needs::Renumbering);
            let notices = &mut sides[usize::from(member.side)].notices;
            let lost = |other: u32| {
                notices.push(Notice::ContactLost {
                    ship: member.id,
                    contact: roster[other as usize].id,
                })
            };
            ships[place]
                .track_table
                .renumber(|other| Some(bodies[other as usize]? - charted), lost);
        }
        let left = ships.extract_if(.., |ship| leaving(ship.id)).map(Ship::deactivate);
        let left = left.inspect(|ship| self.departed.note(ship)).collect();
        roster.retain(|member| !leaving(member.id));
        if !is_sorted {
            ships.sort_by_key(|ship| ship.id);
            roster.sort_by_key(|member| member.id);
        }
        self.list_tows();
        left
    }

    /// Packs every ship, and returns each with its position.
    fn land(self) -> impl Iterator<Item = (PackedShip, Vec2)> {
        let bodies = self.scene.bodies;
        (self.charted..)
            .zip(self.ships)
            .map(move |(body, ship)| (ship.deactivate(), bodies.position(body)))
    }

    fn member(&self, ship: &Ship, is_carried: bool) -> FlyingMember {
        let id = ship.id;
        let faction = ship.faction;
        let side = self.side_of(ship.faction) as u16;
        let is_players = ship.owner.and_then(player_behind).is_some();
        FlyingMember {
            id,
            faction,
            side,
            is_carried,
            is_players,
            is_warden: false,
            is_trespassing: false,
        }
    }

    fn list_roster(&mut self) {
        let member = |(body, ship)| self.member(ship, self.scene.kinematic(body).is_some());
        self.scratch.roster = (self.charted..).zip(&self.ships).map(member).collect();
        self.list_tows();
    }

    fn list_tows(&mut self) {
        let Scratch { roster, tows, .. } = &mut self.scratch;
        tows.clear();
        for towed in (0..roster.len()).filter(|&place| roster[place].is_carried) {
            if let Some(Kinematic::Parent(tug)) = self.scene.kinematic(self.charted + towed) {
                tows.push(Tow { tug: tug as usize - self.charted, towed });
            }
        }
    }

    fn tows(&self) -> &[Tow] {
        &self.scratch.tows
    }

    pub fn is_towing(&self, place: usize) -> bool {
        self.tows().iter().any(|tow| tow.tug == place)
    }

    /// The place of whatever bears the ship at `place`, which may be that ship.
    pub fn bearer_of(&self, place: usize) -> usize {
        self.scene.lineage(self.body(place)).last().map_or(place, |body| body - self.charted)
    }

    /// Puts a ship's body on a rail or in tow, or sets it free.
    pub fn carry(&mut self, body: usize, kinematic: Option<Kinematic>) {
        assert!(self.scene.carry(body, kinematic), "a tow is checked first");
        self.scratch.roster[body - self.charted].is_carried = kinematic.is_some();
        self.list_tows();
    }

    pub fn check_tow(&self, tug: usize, towed: usize) -> Result<(), Refusal> {
        let max_kg = self.ships[tug].frame().tows_kg.ok_or(Refusal::NotAdvertised)?;
        let is_taken = self.tows().iter().any(|tow| tow.tug == tug || tow.towed == towed);
        if is_taken || self.bearer_of(tug) == towed || tug == towed {
            Err(Refusal::Entangled)
        } else if self.gap(tug, towed) > DOCKING_GAP_M {
            Err(Refusal::TooFar)
        } else if self.ships[towed].own_mass_kg() > max_kg {
            Err(Refusal::TooHeavy)
        } else {
            Ok(())
        }
    }
}
