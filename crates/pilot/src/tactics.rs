//! What the built-in brains share: choosing an enemy, laying the guns, and flying when there is none.

use orrery_model::{
    Action, Contact, OwnShip, PilotCommand, PilotView, ShipTask, Vec2, Waypoint, WeaponGroup,
};

use crate::steering::{self, Helm, coarse};

/// A fixed weapon fires when the cosine of the angle between the nose and the aim is above this.
const ALIGNED_COSINE: f64 = 0.99;
/// A ship within this distance of the rally point can see whoever else is there.
const RALLY_RADIUS_M: f64 = 250.0;
/// Above this cabin temperature a ship holds its fire. At this temperature, heatstroke would take
/// over seven minutes to kill.
pub(crate) const HOLD_FIRE_K: f64 = 345.0;

/// What one ship does in the next step.
#[derive(Default)]
pub(crate) struct StepPlan {
    pub helm: Helm,
    pub target: Option<Contact>,
    pub aim: Option<Vec2>,
    /// A bit for each weapon group to fire.
    pub fire: u8,
}

impl StepPlan {
    pub fn steer(helm: Helm) -> StepPlan {
        StepPlan { helm, ..StepPlan::default() }
    }

    #[inline]
    pub fn send(self, view: &PilotView, ship: &OwnShip, commands: &mut Vec<PilotCommand>) {
        self.helm.send(ship, commands);
        let mut command = |action| commands.push(PilotCommand { ship: ship.id, action });
        if let Some(aim) = self.aim {
            command(Action::Aim(coarse(aim, 10.0)));
        }
        for (group, it) in (0..).zip(view.weapons_of(ship)) {
            let held =
                self.fire >> group & 1 == 1 || it.is_charging || (it.needs_lock && it.is_ready);
            if held != it.is_held {
                command(Action::Fire { group, held });
            }
        }
        let target = self.target.map(|it| it.id);
        if target != ship.target {
            command(Action::Target(target));
        }
    }
}

/// A ship that has been told to dock keeps its weapons out of it.
pub(crate) fn is_armed(ship: &OwnShip) -> bool {
    ship.handling.optimum_range > 0.0 && ship.task != Some(ShipTask::Dock)
}

/// Flies the ship to where its order wants it. A warship with no order flies to the rally point.
pub(crate) fn cruise(view: &PilotView, ship: &OwnShip) -> StepPlan {
    let is_astray = is_armed(ship) && (view.rally - ship.position).length() > RALLY_RADIUS_M;
    let rally = is_astray.then_some(Waypoint { position: view.rally, velocity: Vec2::ZERO });
    fly_to(ship, ship.destination.or(rally))
}

/// Flies the ship to a goal and keeps it there. With no goal, the ship stops.
pub(crate) fn fly_to(ship: &OwnShip, goal: Option<Waypoint>) -> StepPlan {
    StepPlan::steer(match goal {
        Some(goal) if steering::has_arrived(ship, goal) => {
            steering::match_velocity(ship, goal.velocity)
        }
        Some(goal) => steering::move_to(ship, goal),
        None => steering::match_velocity(ship, Vec2::ZERO),
    })
}

#[inline]
pub(crate) fn nearest_hostile(view: &PilotView, ship: &OwnShip, to: Vec2) -> Option<Contact> {
    // The bits of a positive float sort as the float does. Packing them and the index into one
    // integer lets `min` run without a branch.
    const INDEX: u64 = 0xffff;
    let key = |(index, contact): (usize, Contact)| {
        (contact.position - to).length_squared().to_bits() & !INDEX | index as u64
    };
    let nearest = view.contacts_of(ship).enumerate().filter(|it| it.1.hostile).map(key).min()?;
    view.contacts_of(ship).nth((nearest & INDEX) as usize)
}

/// One ship against one of its contacts.
pub(crate) struct Engagement<'a> {
    ship: &'a OwnShip,
    groups: &'a [WeaponGroup],
    enemy: Contact,
    pub distance: f64,
    /// The direction of the enemy, as a unit vector.
    pub towards: Vec2,
    /// The group that deals most damage, among those that are ready, in range and need no lock.
    strongest: Option<usize>,
}

impl<'a> Engagement<'a> {
    #[inline]
    pub fn of(view: &PilotView<'a>, ship: &'a OwnShip, enemy: Contact) -> Self {
        let offset = enemy.position - ship.position;
        let groups = view.weapons_of(ship);
        let distance = offset.length();
        let towards = offset.direction();
        let rate = |&group: &usize| view.damage_rate(ship, group, distance);
        let strongest = (0..groups.len())
            .filter(|&it| can_fire(&groups[it], distance))
            .max_by(|a, b| rate(a).total_cmp(&rate(b)));
        Engagement { ship, groups, enemy, distance, towards, strongest }
    }

    /// The range of the ship's longest weapon.
    pub fn reach(&self) -> f64 {
        self.groups.iter().fold(0.0, |reach, it| it.range.max(reach))
    }

    /// A unit vector across the line to the enemy. Half the ships go each way, so that a melee does
    /// not turn as one.
    pub fn around(&self) -> Vec2 {
        self.towards.left() * if self.ship.id.to_bits().is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    /// Keeps the nose on the enemy, and strafes towards `velocity`, with the guns silent.
    pub fn stalk(&self, velocity: Vec2) -> StepPlan {
        let helm =
            steering::face_and_strafe(self.ship, self.towards, velocity - self.ship.velocity);
        StepPlan { helm, target: Some(self.enemy), ..StepPlan::default() }
    }

    /// Strafes towards `velocity`, leads the enemy, and fires the strongest group unless the cabin
    /// is over `hottest_k`.
    #[inline]
    pub fn attack(&self, velocity: Vec2, hottest_k: f64) -> StepPlan {
        let Engagement { ship, groups, enemy, .. } = *self;
        let charging = || groups.iter().position(|it| it.is_held && !it.is_ready);
        let reaching = || groups.iter().position(|it| it.range >= self.distance);
        let leading = self.strongest.or_else(charging).or_else(reaching);
        let aim = Waypoint { position: enemy.position, velocity: enemy.velocity }
            .intercept_from(ship.position, leading.map_or(0.0, |it| groups[it].shot_speed));
        let bears = |&group: &usize| {
            groups[group].is_turret || ship.facing.dot(aim.direction()) > ALIGNED_COSINE
        };
        let group = self.strongest.filter(|_| ship.temperature_k < hottest_k).filter(bears);
        StepPlan {
            helm: steering::face_and_strafe(ship, aim, velocity - ship.velocity),
            target: Some(enemy),
            aim: Some(aim),
            fire: group.map_or(0, |it| 1 << it),
        }
    }

    /// An attack in which every group that reaches fires with the strongest.
    pub fn barrage(&self, velocity: Vec2, hottest_k: f64) -> StepPlan {
        let plan = self.attack(velocity, hottest_k);
        let groups = (0..self.groups.len()).filter(|&it| can_fire(&self.groups[it], self.distance));
        let all = groups.fold(0, |all, it| all | 1 << it);
        StepPlan { fire: if plan.fire == 0 { 0 } else { all }, ..plan }
    }
}

fn can_fire(group: &WeaponGroup, distance: f64) -> bool {
    group.is_ready && !group.needs_lock && (group.min_range..=group.range).contains(&distance)
}
