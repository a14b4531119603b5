use orrery_kernel::Id;
use orrery_model::{Vec2, WeaponGroup};
use serde::{Deserialize, Serialize};

use crate::catalog::Weapon;
use crate::design::{Design, Fitting};
use crate::{Blow, Ship};

const MAX_GROUPS: usize = 6;
/// Keeps a shot that is due exactly at a step's end out of that step.
const TOLERANCE_S: f64 = 1e-9;

pub(crate) struct Gun {
    fitting: usize,
    offset: Vec2,
    direction: Vec2,
    /// The unit vector at half the arc.
    arc_edge: Vec2,
    weapon: Weapon,
    group: u8,
    runs: bool,
}

impl Gun {
    pub fn new(index: usize, fitting: &Fitting, weapon: Weapon, runs: bool) -> Gun {
        let Fitting { offset, direction, .. } = *fitting;
        let arc_edge = Vec2::from_angle(weapon.arc_deg.to_radians() / 2.0);
        Gun { fitting: index, offset, direction, arc_edge, weapon, group: 0, runs }
    }

    fn damage_rate(&self, distance: f64) -> f64 {
        let Weapon { damage_hp, cooldown, range_m, falloff, .. } = self.weapon;
        let reaches = self.runs && distance <= range_m;
        if reaches { damage_hp * fall_off(falloff, distance / range_m) / cooldown.0 } else { 0.0 }
    }

    /// `aim`, clamped to the arc. All are unit vectors in the zone's frame.
    fn bear(&self, aim: Vec2, ship_facing: Vec2) -> Vec2 {
        let axis = self.direction.out_of_frame(ship_facing);
        if axis.dot(aim) >= self.arc_edge.x {
            return aim;
        }
        Vec2::new(self.arc_edge.x, self.arc_edge.y.copysign(axis.cross(aim))).out_of_frame(axis)
    }
}

fn fall_off(left_at_full_range: f64, share_of_range: f64) -> f64 {
    1.0 - (1.0 - left_at_full_range) * share_of_range
}

/// One group for each kind of item, shortest range first. Extras join the last.
pub(crate) fn assign_groups(guns: &mut [Gun], design: &Design) -> Vec<WeaponGroup> {
    let kind = |gun: &Gun| (gun.weapon.range_m, &design.fittings[gun.fitting].item);
    let mut kinds: Vec<_> = guns.iter().map(kind).collect();
    kinds.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    kinds.dedup();
    let mut groups = vec![WeaponGroup::default(); kinds.len().min(MAX_GROUPS)];
    for gun in guns {
        let index = kinds.iter().take(MAX_GROUPS - 1).take_while(|k| **k != kind(gun)).count();
        gun.group = index as u8;
        if gun.runs {
            let group = &mut groups[index];
            group.range = group.range.max(gun.weapon.range_m);
            group.shot_speed = group.shot_speed.max(gun.weapon.speed_m_s);
            group.damage_rate += gun.damage_rate(0.0);
        }
    }
    groups
}

/// The range that maximises damage rate times its own fourth root.
pub(crate) fn optimum_range(guns: &[Gun]) -> f64 {
    const SLICES: u32 = 32;
    let reach =
        guns.iter().filter(|gun| gun.runs).map(|gun| gun.weapon.range_m).fold(0.0, f64::max);
    let worth = |r: &f64| guns.iter().map(|gun| gun.damage_rate(*r)).sum::<f64>() * r.sqrt().sqrt();
    let midpoints = (0..SLICES).map(|slice| reach * (f64::from(slice) + 0.5) / f64::from(SLICES));
    midpoints.max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there are slices")
}

/// What a projectile carries. It needs nothing of its shooter, who may die first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub shooter: Id,
    pub range_m: f64,
    damage_hp: f64,
    falloff: f64,
    spread_cells: f32,
    penetration_cells: f32,
}

impl Shot {
    /// `offset` is from the victim's centre, in the zone's frame like `velocity`.
    pub fn blow(&self, offset: Vec2, velocity: Vec2, range_left_m: f64) -> Blow {
        Blow {
            by: self.shooter,
            offset,
            direction: velocity.direction(),
            damage_hp: self.damage_hp * fall_off(self.falloff, 1.0 - range_left_m / self.range_m),
            spread_cells: self.spread_cells.into(),
            penetration_cells: self.penetration_cells.into(),
        }
    }
}

impl Ship {
    /// Runs the guns for a step. `roll` is uniform in `[0, 1)`, and `launch`
    /// gets each shot with its offset from the ship's centre and its velocity.
    #[inline]
    pub fn fire(
        &mut self,
        dt: f64,
        mut roll: impl FnMut() -> f64,
        mut launch: impl FnMut(Shot, Vec2, Vec2),
    ) {
        for (gun, ready_in) in self.outfit.get().guns.iter().zip(&mut self.guns_ready_in_s) {
            let held = gun.runs && self.controls.triggers & 1 << gun.group != 0;
            while held && *ready_in < dt - TOLERANCE_S {
                let weapon = &gun.weapon;
                let stray = Vec2::from_angle((roll() - 0.5) * weapon.scatter_deg.to_radians());
                let direction = stray.out_of_frame(gun.bear(self.controls.aim, self.facing));
                let shot = Shot {
                    shooter: self.id,
                    range_m: weapon.range_m,
                    damage_hp: weapon.damage_hp,
                    falloff: weapon.falloff,
                    spread_cells: weapon.spread_cells as f32,
                    penetration_cells: weapon.penetration_cells as f32,
                };
                launch(shot, gun.offset.out_of_frame(self.facing), direction * weapon.speed_m_s);
                self.glow.emit(gun.fitting, weapon.visibility);
                *ready_in += weapon.cooldown.0;
            }
            // An idle gun banks nothing.
            *ready_in = if *ready_in > dt { *ready_in - dt } else { 0.0 };
        }
    }
}
