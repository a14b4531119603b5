//! The same content gives the same rates at 15, 30 and 60 ticks a second.

use orrery_kernel::Id;
use orrery_model::{Action, Vec2};
use orrery_ships::TargetInfo;

use crate::rig::*;
use crate::weapons::weapon;

/// Checks that the values are within 2% of each other, or within `slack`.
#[track_caller]
fn assert_alike(measured: [f64; 3], slack: f64) {
    let [low, high] = [f64::min, f64::max].map(|pick| measured.into_iter().reduce(pick).unwrap());
    assert!(low > 0.0 && high - low <= (0.02 * low).max(slack), "{measured:?}");
}

/// Fires whenever it is ready, as a pilot would, for a minute at full thrust.
fn after_a_minute(items: &[&str]) -> [Rig; 3] {
    [15, 30, 60].map(|hz| {
        let mut rig = Rig::of(
            &catalog(items, "").replace("conductivity = 0", "conductivity = 2"),
            hz,
            |_| {},
        );
        rig.situation.target = Some(TargetInfo {
            id: Id::root(2),
            offset: Vec2::new(99.0, 9.0),
            is_hostile: true,
            information: 0.6,
        });
        rig.order(Action::Move(Vec2::new(1.0, 0.0)));
        for _ in 0..60 * hz {
            let group = rig.ship.weapon_groups(rig.dt, &mut Default::default())[0];
            rig.fire(group.is_ready || group.is_charging).run(1);
        }
        rig
    })
}

#[test]
fn every_kind_of_weapon_deals_and_heats_alike() {
    let lock = "lock_angle_deg = 30, lock_speed_per_s = 1";
    let missile = "thrust_m_s2 = 1, top_speed_m_s = 9";
    let shot = |kind, keys: &str| weapon(kind, &format!("energy_j = 2e5, heat_j = 9e5, {keys}"));
    for gun in [
        shot("automatic", "cooldown = 0.11, magazine = 17, reload_time = 0.77"),
        shot("automatic", "cooldown = 0.013"),
        shot("instant", "cooldown = 0.37, count = 3, burst_time = 0.2"),
        shot("charged", "cooldown = 0.31, charge_time = 0.43, charge_heat_j = 1e5"),
        shot("lock", &format!("cooldown = 0.59, {lock}")),
        shot("launcher", &format!("cooldown = 0.59, {lock}, {missile}")),
        shot("guided", &format!("cooldown = 0.59, {missile}")),
        "{ constant_weapon = { damage_hp_s = 9, range_m = 9, heat_w = 2e6, magazine = 5, ammo_interval = 0.21, reload_time = 0.33 } }".into(),
    ] {
        println!("{gun}");
        let rigs = after_a_minute(&[
            &format!("{gun} | resilience = 1e9"),
            "{ reactor = { output_w = 4e5, efficiency = 3, overload_efficiency = 1, throttling = 2 } }",
            "{ radiator = { power_w = 1e4, pump_w_k = 9000, waste_w = 3000, floor_k = 285, thermal_mass_j_k = 4e4, emissivity = 3 } }",
            "{ thruster = { thrust_n = 1, power_w = 2e5, heat_w = 1e5 } }",
            "{ capacitor = { capacity_j = 1e6, efficiency = 0.9 } }",
        ]);
        assert_alike(rigs.each_ref().map(|rig| rig.damages().iter().sum()), 12.0);
        let mean_kelvin = |rig: &Rig| rig.ship.cell_temperatures().iter().sum::<f64>() / 25.0;
        assert_alike(rigs.each_ref().map(|rig| mean_kelvin(rig) - 280.0), 0.0);
    }
}
