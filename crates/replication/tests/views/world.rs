//! A seeded skirmish in which ships fly, fire, dock, die and slip in and out of detection.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::sight::*;
use orrery_model::{BodyKind, FactionId, StationId, Vec2, ZoneId};
use orrery_replication::{Frame, Names};

pub const TICK_RATE: u32 = 30;
pub const US: FactionId = FactionId(0);
pub const THEM: FactionId = FactionId(1);
pub const PLAYER: Id = Id::root(9000);
pub const OWN: Id = Id::root(10);
pub const WEAPON_RANGE_M: f32 = 600.0;

pub struct PlainNames;

impl Names for PlainNames {
    fn zone(&self, zone: ZoneId) -> String {
        ["Sol", "Tau \"Ceti\""][zone.index()].into()
    }

    fn faction(&self, faction: FactionId) -> String {
        ["Azure", "Crimson"][faction.index()].into()
    }

    fn player(&self, _: Id) -> Option<String> {
        Some("ada".into())
    }
}

pub fn new_frame() -> Frame {
    Frame::new(ZoneId(0), TICK_RATE)
}

pub fn seeded(seed: u64, purpose: &str) -> Rng {
    Rng::new(seed, Id::root(0), purpose, Tick(0))
}

pub fn ship(id: Id, faction: FactionId, position: Vec2) -> VesselView {
    VesselView {
        id: Some(id),
        station: None,
        faction,
        player: (id == OWN).then_some(PLAYER),
        design: 0,
        motion: Some([position, Vec2::ZERO, Vec2::new(1.0, 0.0)]),
        is_firing: false,
        hull: 100,
        is_shielded: false,
        status: None,
        cockpit: None,
    }
}

pub fn effect(tick: u64, vessel: &VesselView, kind: EffectKind) -> Effect {
    let position = vessel.motion.map_or(Vec2::ZERO, |it| it[0]);
    Effect { tick: Tick(tick), ship: vessel.id.unwrap(), faction: vessel.faction, position, kind }
}

/// A zone with nothing but these vessels, as it is asked for by [`PLAYER`] and an observer.
pub fn zone(clock: u64, mut craft: Vec<VesselView>, contacts: &[Id]) -> ZoneView {
    craft.sort_by_key(|it| it.id);
    let own = craft.iter().find(|it| it.id == Some(OWN));
    let viewpoint = |own: &VesselView| Viewpoint {
        ship: OWN,
        position: own.motion.map_or(Vec2::ZERO, |it| it[0]),
        is_in_space: own.motion.is_some(),
        range_m: WEAPON_RANGE_M,
    };
    let knowledge = PlayerKnowledge {
        player: PLAYER,
        side: own.map(|it| it.faction),
        ships: own.map(viewpoint).into_iter().collect(),
        contacts: contacts.iter().map(|&id| (id, true)).collect(),
        applied: Vec::new(),
    };
    ZoneView {
        dilation: 1,
        clock,
        bodies: Vec::new(),
        gates: Vec::new(),
        designs: vec![("fighter".into(), 8.0)],
        craft,
        missiles: Vec::new(),
        loose: Vec::new(),
        effects: Vec::new(),
        has_every_status: true,
        players: vec![knowledge],
    }
}

pub struct Skirmish {
    rng: Rng,
    pub tick: u64,
    /// The ships, by ascending id. Their ids are even, which leaves room for hidden ones.
    ships: Vec<VesselView>,
    last_number: u32,
    contacts: Vec<Id>,
    is_mined_out: bool,
}

fn somewhere(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.between(-1500.0, 1500.0), rng.between(-1500.0, 1500.0))
}

fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.unit() * f64::from(count) < 1.0
}

fn some_fire(rng: &mut Rng) -> EffectKind {
    let direction = Vec2::from_angle(rng.between(-4.0, 4.0));
    match rng.below(3) {
        0 => EffectKind::Shot {
            velocity: (direction * rng.between(300.0, 900.0)).to_f32(),
            range_m: 450.0,
        },
        1 => EffectKind::Beam {
            direction: direction.to_f32(),
            range_m: 280.0,
            length_m: 280.0,
            victim: None,
        },
        _ => EffectKind::Ping { range_m: 3000.0 },
    }
}

fn hit_by(shooter: &VesselView, rng: &mut Rng) -> EffectKind {
    let layer = *rng.pick(&[Layer::Shield, Layer::Armour, Layer::Hull]);
    let by = (shooter.id.unwrap(), Some(shooter.faction));
    EffectKind::Hit { by, layer, damage_hp: rng.between(0.0, 90.0) as f32 }
}

impl Skirmish {
    pub fn new(seed: u64) -> Skirmish {
        let mut skirmish = Skirmish {
            rng: seeded(seed, "skirmish"),
            tick: 1000,
            ships: vec![ship(OWN, US, Vec2::ZERO)],
            last_number: OWN.root_index(),
            contacts: Vec::new(),
            is_mined_out: false,
        };
        for _ in 0..60 {
            skirmish.add_ship();
        }
        skirmish
    }

    fn add_ship(&mut self) {
        self.last_number += 2;
        let faction = *self.rng.pick(&[US, US, THEM]);
        self.ships.push(ship(Id::root(self.last_number), faction, somewhere(&mut self.rng)));
    }

    /// Runs one to three ticks, and reports the zone.
    pub fn advance(&mut self) -> ZoneView {
        let mut effects = Vec::new();
        for _ in 0..*self.rng.pick(&[1, 1, 1, 1, 2, 3]) {
            self.step(&mut effects);
        }
        let rng = &mut self.rng;
        let is_contact =
            |it: &&VesselView| self.contacts.contains(&it.id.unwrap()) != one_in(rng, 30);
        let enemies = self.ships.iter().filter(|it| it.faction == THEM && it.motion.is_some());
        self.contacts = enemies.filter(is_contact).map(|it| it.id.unwrap()).collect();
        self.is_mined_out ^= one_in(rng, 40);
        let mut view = zone(self.tick - 900, self.ships.clone(), &self.contacts);
        self.furnish(&mut view);
        ZoneView { effects, ..view }
    }

    fn step(&mut self, effects: &mut Vec<Effect>) {
        let Skirmish { rng, ships, tick, .. } = self;
        for index in 0..ships.len() {
            let shooter = rng.pick(ships).clone();
            let vessel = &mut ships[index];
            let Some([position, velocity, facing]) = &mut vessel.motion else {
                if one_in(rng, 20) {
                    vessel.motion = Some([somewhere(rng), Vec2::ZERO, Vec2::new(0.0, 1.0)]);
                    effects.push(effect(*tick, vessel, EffectKind::Undock));
                }
                continue;
            };
            *facing = Vec2::from_angle(facing.angle() + rng.between(0.0, 0.1));
            *velocity = *velocity * 0.99 + *facing * 3.0;
            *position += *velocity * (1.0 / f64::from(TICK_RATE));
            vessel.is_firing ^= one_in(rng, 20);
            if one_in(rng, 10) {
                effects.push(effect(*tick, vessel, some_fire(rng)));
            }
            if one_in(rng, 30) {
                vessel.hull = rng.below(101) as u8;
                vessel.is_shielded ^= true;
                effects.push(effect(*tick, vessel, hit_by(&shooter, rng)));
            }
            if one_in(rng, 400) {
                effects.push(effect(*tick, vessel, EffectKind::Dock));
                vessel.motion = None;
            }
        }
        if one_in(rng, 8) {
            let index = 1 + rng.below(ships.len() - 1);
            let leaver = ships.remove(index);
            let kind =
                *rng.pick(&[EffectKind::Death { by: Some((OWN, Some(US))) }, EffectKind::Jump]);
            effects.push(effect(*tick, &leaver, kind));
            self.add_ship();
        }
        self.tick += 1;
    }

    /// Adds all else that a zone reports.
    fn furnish(&self, view: &mut ZoneView) {
        let tick = self.tick;
        let well = WellView { radius_m: 900.0, depth_m: 300.0, exponent: 2, gravity_m_s2: 10.0 };
        let star = BodyView {
            kind: BodyKind::Star,
            radius_m: 200.0,
            orbit: None,
            well: Some(well),
            is_depleted: false,
        };
        let rock = BodyView {
            kind: BodyKind::Asteroid,
            radius_m: 20.0,
            orbit: Some([1200.0, 600.0, 0.25]),
            well: None,
            is_depleted: self.is_mined_out,
        };
        view.bodies = vec![star, rock];
        view.gates = vec![(ZoneId(1), Vec2::new(0.0, 2500.0), 60.0)];
        let station = Some(Box::new((StationId(7), [800.0, 300.0, 0.5])));
        view.craft
            .insert(0, VesselView { station, motion: None, ..ship(Id::root(2), THEM, Vec2::ZERO) });
        let drift = Vec2::new(9.0 * (tick % 50) as f64, -200.0);
        let tag = (tick / 50) as u32;
        view.missiles = vec![MissileView {
            tag,
            shooter: OWN,
            position: drift,
            velocity: Vec2::new(270.0, 0.0),
        }];
        view.loose = vec![LooseView {
            tag,
            kind: "ore".into(),
            position: -drift * 2.0,
            velocity: Vec2::ZERO,
        }];
        view.players[0].applied = vec![(1, tick / 20)];
        view.dilation = 1 + (tick / 100 % 2) as u32;
        for vessel in &mut view.craft {
            vessel.status = Some(Box::new(VesselStatus {
                hull: f64::from(vessel.hull) / 100.0,
                temperature_k: 300.0 + (tick / 3 % 40) as f64,
                charge_j: 1e4 * (tick / 2 % 90) as f64,
                target: (tick % 60 < 30).then_some(OWN),
                docked_at: vessel.motion.is_none().then_some(StationId(7)),
                docked_in: None,
                is_under_orders: false,
            }));
            if vessel.id == Some(OWN) && vessel.motion.is_some() {
                vessel.cockpit = Some(Box::new(cockpit(tick)));
            }
        }
    }
}

fn cockpit(tick: u64) -> CockpitView {
    let thruster = ThrusterView {
        response: [1.0, 0.0, 0.0],
        output: [40.0 - (tick % 100) as f32 / 20.0, 0.0, 0.0],
    };
    let gun = GunFigures {
        fitting: 3,
        group: 0,
        offset: [1.0, 2.0],
        direction: [1.0, 0.0],
        arc_cosine: 0.9,
        min_range_m: 0.0,
        range_m: WEAPON_RANGE_M,
        speed_m_s: 600.0,
        cooldown_s: 0.4,
        magazine: 200,
    };
    CockpitView {
        flight: FlightModel {
            thrusters: vec![thruster],
            drag_per_s: 0.3,
            ..FlightModel::default()
        },
        armament: vec![gun],
        guns: vec![GunState {
            rounds: (tick / 12 % 200) as u32,
            ready_in_s: 0.0,
            charge: 0.0,
            lock: 0.5,
        }],
        controls: ControlsView {
            axes: [(tick % 7) as f32 / 7.0, -1.0, 0.0],
            triggers: (tick / 9 % 4) as u8,
            timing: (tick % 50 > 5).then_some((Tick(tick - 1), Tick(tick - 3))),
            rewind: 6,
        },
    }
}

/// Changes all that the pilot of a skirmish must not be able to tell.
pub struct Secrets {
    rng: Rng,
    last_contacts: Vec<Id>,
}

impl Secrets {
    pub fn new(seed: u64) -> Secrets {
        Secrets { rng: seeded(seed, "secrets"), last_contacts: Vec::new() }
    }

    pub fn add_to(&mut self, mut view: ZoneView, tick: u64) -> ZoneView {
        let rng = &mut self.rng;
        let contacts = Vec::from_iter(view.players[0].contacts.iter().map(|it| it.0));
        let watched =
            [std::mem::replace(&mut self.last_contacts, contacts.clone()), contacts].concat();
        let is_hidden = |it: &VesselView| {
            it.faction == THEM && it.station.is_none() && !watched.contains(&it.id.unwrap())
        };
        let newcomers = (0..60)
            .filter(|_| one_in(rng, 2))
            .map(|it| ship(Id::root(2 * it + 1), THEM, Vec2::ZERO));
        view.craft.extend(Vec::from_iter(newcomers));
        view.craft.sort_by_key(|it| it.id);
        let allies = Vec::from_iter(
            view.craft.iter().filter(|it| it.faction == US && it.id != Some(OWN)).cloned(),
        );
        let own_position = view.players[0].ships[0].position;
        let mut hidden = Vec::new();
        for vessel in view.craft.iter_mut().filter(|it| is_hidden(it)) {
            vessel.motion = Some([somewhere(rng), somewhere(rng), Vec2::new(0.0, 1.0)]);
            hidden.push(vessel.clone());
        }
        // The pilot's side's beams strike hidden ships.
        for effect in &mut view.effects {
            if let EffectKind::Beam { length_m, victim, .. } = &mut effect.kind {
                *length_m = 120.0;
                *victim = Some((rng.pick(&hidden).id.unwrap(), THEM));
            }
        }
        for vessel in &hidden {
            let ally = rng.pick(&allies);
            view.effects.push(effect(tick - 1, vessel, some_fire(rng)));
            view.effects.push(effect(tick - 1, vessel, hit_by(ally, rng)));
            view.effects.push(effect(tick - 1, ally, hit_by(vessel, rng)));
            let shooter = vessel.id.unwrap();
            let position =
                own_position + Vec2::from_angle(rng.between(0.0, 7.0)) * (SHOT_SIGHT_M + 1.0);
            view.missiles.push(MissileView {
                tag: 1000 + shooter.root_index(),
                shooter,
                position,
                velocity: Vec2::ZERO,
            });
            if one_in(rng, 10) {
                view.effects.push(effect(
                    tick - 1,
                    vessel,
                    EffectKind::Death { by: Some((ally.id.unwrap(), Some(US))) },
                ));
                view.craft.retain(|it| it.id != vessel.id);
            }
        }
        view
    }
}
