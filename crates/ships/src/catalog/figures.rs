//! The stats of each built-in behaviour. A ship keeps its stats in one array, in this order.

use crate::HUGE;
use crate::stat::Figure;

const fn range(min: f64, max: f64) -> Figure {
    Figure::new("", min, max)
}

const AMOUNT: Figure = range(0.0, HUGE);
const OPTIONAL: Figure = AMOUNT.or(0.0);
const SHARE: Figure = range(0.0, 1.0);
const DIVISOR: Figure = range(1e-6, HUGE);
const DISTANCE: Figure = range(0.0, 1e6);
const KELVIN: Figure = range(0.0, 1e5);
const RATE: Figure = range(0.0, 1e3);
const PERIOD: Figure = range(0.01, 86_400.0).duration();
const DELAY: Figure = range(0.0, 86_400.0).duration().or(0.0);
const MULTIPLIER: Figure = range(0.0, 100.0).or(1.0);

/// Declares, for each behaviour, a struct of its stats and the list of their figures.
macro_rules! stats {
    ($($name:ident { $($field:ident: $figure:expr),+ $(,)? })+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name {
            $(pub $field: f64),+
        }

        impl $name {
            pub const FIGURES: &[Figure] = &[$($figure.named(stringify!($field))),+];

            /// Reads the behaviour's stats, which start at `first` in a ship's array.
            #[inline(always)]
            pub fn at(stats: &[f64], first: u32) -> $name {
                let &[$($field),+] = stats[first as usize..].first_chunk().expect("they are there");
                $name { $($field),+ }
            }
        }
    )+};
}

stats! {
    Cooldown { period: PERIOD }
    EnergyDraw { power_w: OPTIONAL, energy_j: OPTIONAL }
    Heat { heat_w: range(-HUGE, HUGE).or(0.0), heat_j: range(-HUGE, HUGE).or(0.0) }
    Wear { uses_per_s: range(0.0, 1e6).or(1.0), uses: range(0.0, 1e6).or(0.0) }
    Visibility { visibility: AMOUNT }
    Reflector { cross_section: AMOUNT }
    VelocityLimit { top_speed_m_s: range(1.0, 1e5) }

    Capacitor { capacity_j: AMOUNT, efficiency: SHARE.or(1.0) }
    Reactor {
        output_w: AMOUNT,
        efficiency: DIVISOR,
        overload_efficiency: DIVISOR,
        throttling: range(1.0, HUGE).or(1.0),
    }
    FuelConversion { energy_j: range(1.0, HUGE), rate_w: AMOUNT, efficiency: SHARE.or(1.0) }
    VelocityConversion { rate_per_s: RATE }
    Radiator {
        power_w: OPTIONAL,
        pump_w_k: AMOUNT,
        waste_w: OPTIONAL,
        floor_k: KELVIN.or(0.0),
        thermal_mass_j_k: range(1.0, HUGE),
        emissivity: range(0.0, 1e6).or(1.0),
    }

    Thruster { thrust_n: AMOUNT, power_w: OPTIONAL, heat_w: OPTIONAL, visibility: OPTIONAL }
    AetherDrive {
        forward_kg: DIVISOR,
        sideways_kg: DIVISOR,
        yaw_kg: DIVISOR,
        diameter_m: range(0.0, 1e3),
        max_rpm: range(1.0, 1e6),
        torque: AMOUNT,
        coupling_per_s: RATE,
        passive: SHARE.or(0.0),
        efficiency: SHARE.or(1.0),
        power_w: OPTIONAL,
    }

    Shield { cost_j_hp: AMOUNT, efficiency: DIVISOR }
    Sensor { sensitivity: range(0.0, 1e6) }
    Ping {
        ping_range_m: DISTANCE.or(0.0),
        ping_boost: range(0.0, 1e6).or(1.0),
        ping_energy_j: OPTIONAL,
        ping_visibility: OPTIONAL,
        ping_cooldown: range(0.5, 86_400.0).duration().or(10.0),
    }
    Mining {
        range_m: DISTANCE,
        rate_hp_s: range(0.0, 1e6),
        efficiency: range(0.0, 100.0).or(1.0),
        penetration: range(0.1, 100.0).or(1.0),
    }
    Scanner { range_m: DISTANCE, duration: PERIOD, minimum_density: AMOUNT }

    Aiming {
        range_m: range(1.0, 1e6),
        min_range_m: DISTANCE.or(0.0),
        scatter_deg: range(0.0, 360.0).or(0.0),
        spread_cells: range(0.0, 64.0).or(0.0),
        penetration_cells: range(0.0, 128.0).or(0.0),
        visibility: OPTIONAL,
        reload_time: DELAY,
    }
    Beam { damage_hp_s: AMOUNT, power_w: OPTIONAL, heat_w: OPTIONAL, ammo_interval: PERIOD.or(1.0) }
    Burst {
        speed_m_s: range(0.0, 1e6),
        damage_hp: AMOUNT,
        energy_j: OPTIONAL,
        heat_j: OPTIONAL,
        count: range(0.0, 100.0).or(1.0),
        burst_time: DELAY,
        cooldown: PERIOD,
    }
    Charge {
        charge_time: PERIOD,
        charge_energy_j: OPTIONAL,
        charge_heat_j: OPTIONAL,
        failure_charge: range(0.0, 1e3).or(0.0),
        failure_damage_hp: OPTIONAL,
        damage_multiplier: MULTIPLIER,
        heat_multiplier: MULTIPLIER,
        scatter_multiplier: MULTIPLIER,
        count_multiplier: MULTIPLIER,
        speed_multiplier: MULTIPLIER,
        visibility_multiplier: MULTIPLIER,
    }
    Lock {
        lock_angle_deg: range(0.0, 90.0),
        lock_speed_per_s: RATE,
        direction_impact: range(0.0, 100.0).or(1.0),
        sensor_impact: range(0.0, 100.0).or(1.0),
        decay_per_s: RATE.or(1.0),
    }
    Missile { thrust_m_s2: range(0.0, 1e6), top_speed_m_s: range(1.0, 1e5) }
}

/// A weapon's stats are [`Aiming`], then [`Beam`] or [`Burst`], then what its kind adds:
/// [`Charge`], [`Lock`], [`Missile`], or for a launcher a lock and then a missile.
pub(crate) const AFTER_AIMING: u32 = Aiming::FIGURES.len() as u32;
pub(crate) const AFTER_BURST: u32 = AFTER_AIMING + Burst::FIGURES.len() as u32;
pub(crate) const AFTER_LOCK: u32 = AFTER_BURST + Lock::FIGURES.len() as u32;
