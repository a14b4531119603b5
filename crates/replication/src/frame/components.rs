//! Turns what a zone reports of a ship or a station into the protocol's components.

use orrery_model::Name;
use orrery_model::sight::{
    CockpitView, FlightModel, GunFigures, GunState, VesselStatus, VesselView,
};
use orrery_protocol::binary::{Condition, ControlFigures, Vitals};
use orrery_protocol::wire::{self, COMPONENTS};

use super::entity::{Entity, Part, Parts};
use super::{Names, Serial};
use crate::json::rounded;

/// A ship's handling and armament drift with its heat and its load. They are written again only
/// once some figure has changed by this share.
const NOTABLE_CHANGE: f32 = 0.01;

/// What the components of all of a frame's vessels are made with.
pub(super) struct VesselContext<'a> {
    pub now: Serial,
    pub seconds: f64,
    pub designs: &'a [(Name, f64)],
    pub names: &'a dyn Names,
}

pub(super) fn bare_look(kind: &str, radius: f64) -> wire::PlainLook {
    wire::PlainLook {
        kind: kind.into(),
        radius: rounded(radius),
        faction: None,
        design: None,
        station: None,
        body: None,
        to: None,
        cargo: None,
    }
}

impl Entity {
    /// Writes the components that change only with a vessel's faction or owner.
    pub(super) fn set_identity(&mut self, vessel: &VesselView, context: &VesselContext) {
        let (design, radius_m) = &context.designs[vessel.design as usize];
        let kind = if vessel.station.is_some() { "station" } else { "ship" };
        let look = wire::PlainLook {
            faction: Some(context.names.faction(vessel.faction)),
            design: Some(design.to_string()),
            station: vessel.station.as_ref().map(|station| station.0.0.to_string()),
            ..bare_look(kind, *radius_m)
        };
        self.set(Part::Look, COMPONENTS.look, &look.build(), context.now);
        self.drop_parts(Parts::of(&[Part::Label]));
    }

    pub(super) fn update_vessel(&mut self, vessel: VesselView, context: &VesselContext) {
        let now = context.now;
        if let Some([position, velocity, facing]) = vessel.motion {
            self.set_motion(position, velocity, facing, now);
        } else {
            self.position = None;
            self.drop_parts(Parts::MOTION);
        }
        if let Some(station) = &vessel.station {
            self.update_orbit(station.1, now);
        }
        let VesselView { is_firing, is_shielded, hull, .. } = vessel;
        self.update_condition(Condition { is_firing, is_shielded, hull }, now);
        if !self.parts.has(Part::Label)
            && let Some(name) = vessel.player.and_then(|player| context.names.player(player))
        {
            self.set(Part::Label, COMPONENTS.label, &name, now);
        }
        match vessel.status {
            Some(status) => self.update_status(&status, now),
            None => self.drop_parts(Parts::of(&[Part::Status, Part::Vitals])),
        }
        match vessel.cockpit {
            Some(cockpit) => self.update_cockpit(*cockpit, context),
            None => self.drop_parts(Parts::COCKPIT),
        }
    }

    fn update_orbit(&mut self, orbit: [f64; 3], now: Serial) {
        let before = self.text(Part::Orbit).to_vec();
        self.rewrite(Part::Orbit, COMPONENTS.orbit, &orbit);
        if !self.parts.has(Part::Orbit) || before != self.text(Part::Orbit) {
            self.touch(Part::Orbit, now);
        }
    }

    #[inline]
    fn update_condition(&mut self, condition: Condition, now: Serial) {
        if !self.parts.has(Part::Condition) || condition != self.condition {
            self.condition = condition;
            self.set(Part::Condition, COMPONENTS.firing, &condition.is_firing, now);
            self.append(Part::Condition, COMPONENTS.health, &condition.health());
        }
    }

    fn update_status(&mut self, status: &VesselStatus, now: Serial) {
        let vitals = Vitals::quantise(status.hull, status.temperature_k, status.charge_j);
        let [hull, temperature, charge] = vitals.to_wire();
        let status = wire::PlainStatus {
            hull,
            temperature,
            charge,
            target: status.target.map(|it| it.to_string()),
            docked_at: status.docked_at.map(|it| it.0.to_string()),
            docked_in: status.docked_in.map(|it| it.to_string()),
            under_orders: status.is_under_orders,
        }
        .build();
        let before = self.details.status.take().filter(|_| self.parts.has(Part::Status));
        if before.as_ref() != Some(&status) {
            self.rewrite(Part::Status, COMPONENTS.status, &status);
        }
        if before.is_none() || vitals != self.details.vitals {
            self.details.vitals = vitals;
            self.touch(Part::Vitals, now);
        }
        if before.is_none_or(|before| differs_beyond_figures(&before, &status)) {
            self.touch(Part::Status, now);
        }
        self.details.status = Some(status);
    }

    fn update_cockpit(&mut self, cockpit: CockpitView, context: &VesselContext) {
        let CockpitView { flight, armament, guns, controls } = cockpit;
        let now = context.now;
        let is_new = !self.parts.has(Part::Controls);
        if is_new || differ_notably(flight_figures(&flight), flight_figures(&self.details.flight)) {
            self.set(Part::Handling, COMPONENTS.handling, &handling(&flight), now);
            self.details.flight = flight;
        }
        let old_armament = &self.details.armament;
        let is_refitted =
            !armament.iter().map(gun_identity).eq(old_armament.iter().map(gun_identity));
        if is_new
            || is_refitted
            || differ_notably(gun_figures(&armament), gun_figures(old_armament))
        {
            self.set(
                Part::Armament,
                COMPONENTS.armament,
                &armament.iter().map(weapon).collect(),
                now,
            );
            self.details.armament = armament;
        }
        let weapons = Vec::from_iter(guns.iter().map(|gun| weapon_state(gun, context.seconds)));
        if is_new || weapons != self.details.weapons {
            self.set(Part::Weapons, COMPONENTS.weapons, &weapons, now);
            self.details.weapons = weapons;
        }
        let timing = controls.timing.map(|(tick, arrived)| [tick.0, arrived.0]);
        let axes = controls.axes.map(f64::from);
        let controls = ControlFigures::quantise(axes, controls.triggers, timing, controls.rewind);
        if is_new || controls != self.details.controls {
            self.set(Part::Controls, COMPONENTS.controls, &controls.to_wire(), now);
            self.details.controls = controls;
        }
    }
}

fn differs_beyond_figures(before: &wire::Status, now: &wire::Status) -> bool {
    before.target != now.target
        || before.docked_at != now.docked_at
        || before.docked_in != now.docked_in
        || before.under_orders != now.under_orders
}

/// Each list of figures must begin with its length.
fn differ_notably(new: impl Iterator<Item = f32>, old: impl Iterator<Item = f32>) -> bool {
    new.zip(old).any(|(new, old)| (new - old).abs() > NOTABLE_CHANGE * old.abs())
}

fn flight_figures(flight: &FlightModel) -> impl Iterator<Item = f32> {
    let of_ship = [
        flight.thrusters.len() as f32,
        flight.drag_per_s,
        flight.top_speed_m_s.unwrap_or(-1.0),
        flight.keel_per_s,
        flight.is_carried.into(),
    ];
    let of_thrusters = flight.thrusters.iter().flat_map(|it| [it.response, it.output]).flatten();
    of_ship.into_iter().chain(of_thrusters)
}

fn gun_identity(gun: &GunFigures) -> (u16, u8, u32) {
    (gun.fitting, gun.group, gun.magazine)
}

fn gun_figures(guns: &[GunFigures]) -> impl Iterator<Item = f32> {
    let of_guns =
        guns.iter().flat_map(|it| [it.min_range_m, it.range_m, it.speed_m_s, it.cooldown_s]);
    std::iter::once(guns.len() as f32).chain(of_guns)
}

fn figure(value: f32) -> f64 {
    rounded(value.into())
}

fn handling(flight: &FlightModel) -> wire::Handling {
    let thrusters = flight.thrusters.iter().map(|it| {
        wire::PlainThruster { response: it.response.map(figure), output: it.output.map(figure) }
            .build()
    });
    let handling = wire::PlainHandling {
        thrusters: thrusters.collect(),
        drag: figure(flight.drag_per_s),
        top_speed: flight.top_speed_m_s.map(figure),
        keel: figure(flight.keel_per_s),
        towed: flight.is_carried,
    };
    handling.build()
}

fn weapon(gun: &GunFigures) -> wire::Weapon {
    let weapon = wire::PlainWeapon {
        fitting: gun.fitting,
        group: gun.group,
        offset: gun.offset.map(figure),
        direction: figure(gun.direction[1].atan2(gun.direction[0])),
        arc: figure(gun.arc_cosine.acos()),
        min_range: figure(gun.min_range_m),
        range: figure(gun.range_m),
        speed: figure(gun.speed_m_s),
        cooldown: figure(gun.cooldown_s),
        magazine: gun.magazine,
    };
    weapon.build()
}

/// A time on the zone's clock stays the same while a weapon cools, and so is sent only once.
fn weapon_state(gun: &GunState, seconds: f64) -> wire::WeaponState {
    let hundredths = |share: f32| (f64::from(share) * 100.0).round() / 100.0;
    let ready_at =
        if gun.ready_in_s > 0.0 { rounded(seconds + f64::from(gun.ready_in_s)) } else { 0.0 };
    let state = wire::PlainWeaponState {
        rounds: gun.rounds,
        ready_at,
        charge: hundredths(gun.charge),
        lock: hundredths(gun.lock),
    };
    state.build()
}
