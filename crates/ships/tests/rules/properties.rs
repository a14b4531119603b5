//! Seeded ships with arbitrary figures, under arbitrary commands and blows.

use orrery_kernel::{Id, Rng, Tick, codec};
use orrery_model::{Action, Goods, Tally, Vec2};
use orrery_ships::TargetInfo;

use crate::rig::*;

/// Behaviours to draw from. `$` stands for an amount, and `%` for a share.
const PARTS: [&str; 18] = [
    "{ reactor = { output_w = $, efficiency = 1e-6, overload_efficiency = 2, throttling = 3 } }",
    "{ capacitor = { capacity_j = $, efficiency = % } }",
    "{ capacitor = { capacity_j = $ } }",
    "{ fuel_conversion = { fuel = 'ice', energy_j = 500, rate_w = $, efficiency = % } }",
    "{ switch = {} }, { analog = { max = 1000 } }, { energy_draw = { power_w = $ } }, { heat = { heat_w = $ } }, { wear = {} }",
    "{ trigger = {} }, { item_usage = { item = 'pill' } }, { heat = { heat_j = -1e12 } }",
    "{ thruster = { thrust_n = $, power_w = $, heat_w = $, visibility = $ } }",
    "{ radiator = { power_w = $, pump_w_k = $, waste_w = $, thermal_mass_j_k = 1, emissivity = % } }",
    "{ shield = { cost_j_hp = $, efficiency = 1e-6 } }",
    "{ aether_drive = { forward_kg = 1e-6, sideways_kg = 1e12, yaw_kg = 1, diameter_m = %, max_rpm = 1, torque = $, coupling_per_s = %, power_w = $ } }",
    "{ sensor = { sensitivity = %, ping_range_m = 9, ping_energy_j = $, ping_visibility = $, ping_cooldown = 0.5 } }",
    "{ automatic_weapon = { damage_hp = $, speed_m_s = %, range_m = 9, cooldown = 0.01, count = 3, burst_time = %, energy_j = $, heat_j = $, magazine = 4, ammo = 'ice' } }",
    "{ constant_weapon = { damage_hp_s = $, range_m = 9, power_w = $, magazine = 1, ammo = 'ore', ammo_interval = 0.01 } }",
    "{ charged_weapon = { damage_hp = $, speed_m_s = 1, range_m = 9, cooldown = 0.1, charge_time = 0.1, charge_energy_j = $, failure_charge = 2, failure_damage_hp = $, count_multiplier = % } }",
    "{ lock_weapon = { damage_hp = $, speed_m_s = 0, range_m = 9, cooldown = 0.1, lock_angle_deg = 90, lock_speed_per_s = 99, sensor_impact = % } }",
    "{ modifier = { behaviour = 'capacitor', stat = 'capacity_j', multiply = % } }",
    "{ modifier = { behaviour = 'reactor', stat = 'efficiency', add = -1e12 } }",
    "{ cockpit = {} }, { thermotoggle = { setpoint_k = 290 } }, { heat = { heat_w = $ } }",
];

const STORES: &str = "designs.d.stores = { ice = 40, ore = 5, pill = 4 }
    items.pill = { mass_kg = 1, durability_hp = 1, consumable = { duration = 0.3, stackable = true, effectiveness = [0, 1, 0] }, behaviours = [
        { energy_draw = { energy_j = 10 } }, { visibility = { visibility = { lo = 0, hi = 9 } } },
        { modifier = { behaviour = 'thruster', stat = 'power_w', multiply = { lo = 0, hi = 1000 } } },
    ] }";

/// Builds a ship of random parts, and says whether it has a reactor.
fn random_rig(rng: &mut Rng) -> (Rig, bool) {
    let mut parts = PARTS;
    rng.shuffle(&mut parts);
    let mut fill = |mark: char| {
        let choices: &[f64] =
            if mark == '$' { &[0.0, 1e-9, 30.0, 900.0, 4e4, 1e12] } else { &[0.0, 0.3, 1.0] };
        let [lo, hi] = [0; 2].map(|_| *rng.pick(choices));
        if "$%".contains(mark) {
            format!("{{ lo = {lo:?}, hi = {hi:?}, b = {} }}", rng.below(3))
        } else {
            mark.into()
        }
    };
    let items = Vec::from_iter(parts[..8].iter().map(|it| {
        String::from_iter(it.chars().map(&mut fill)) + "| temperature_k = [0, 279, 281, 9000]"
    }));
    let items = Vec::from_iter(items.iter().map(|it| &**it).chain([BAY]));
    let rest = format!("designs.d.quality = {}\n{STORES}", rng.pick(&[0.0, 0.4, 1.0]));
    let text = catalog(&items, &rest).replace("conductivity = 0", "conductivity = 1");
    (Rig::of(&text, *rng.pick(&[1, 30, 1000]), |_| {}), parts[..8].contains(&PARTS[0]))
}

/// Sends some of the advertised actions with arbitrary settings, and takes a step.
fn stir(rig: &mut Rig, rng: &mut Rng) {
    for advert in rig.ship.adverts(None, &rig.designs) {
        let on = rng.below(4) > 0;
        let value = *rng.pick(&[0.0, -1.0, 0.5, 1e11]);
        let action = match advert.action {
            _ if rng.below(6) > 0 => continue,
            Action::Move(_) => Action::Move(Vec2::new(value, rng.unit())),
            Action::Aim(_) => Action::Aim(Vec2::new(value, 0.0)),
            Action::Turn(_) => Action::Turn(value),
            Action::Fire { group, .. } => Action::Fire { group, held: on },
            Action::Switch { control, .. } => Action::Switch { control, on },
            Action::Analog { control, .. } => Action::Analog { control, value },
            Action::Enable { fitting, .. } => Action::Enable { fitting, on },
            Action::Override { fitting, .. } => Action::Override { fitting, on },
            Action::Consume(item) if rng.below(9) == 0 => {
                rig.yielded.used_up.extend(rig.ship.consume(item, &rig.designs));
                continue;
            }
            other => other,
        };
        _ = rig.ship.obey(action, rig.dt);
    }
    let offset = Vec2::new(rng.below(3) as f64, 0.0);
    let information = rng.below(2) as f64;
    rig.situation.target =
        Some(TargetInfo { id: Id::root(9), offset, is_hostile: true, information });
    rig.step(&[blow(*rng.pick(&[0.0, 1e-9, 20.0]), rng.between(0.0, 3.0), rng.between(0.0, 6.0))]);
}

fn for_each_seed(check: impl Fn(u64, (Rig, bool), &mut Rng)) {
    for seed in 0..150 {
        let rng = &mut Rng::new(seed, Id::root(0), "ship", Tick(0));
        check(seed, random_rig(rng), rng);
    }
}

/// Collects every number of a ship's saved state.
fn numbers(value: &serde_json::Value, found: &mut Vec<Option<f64>>, key: &str) {
    match value {
        // JSON has no NaN or infinity, and writes them as null.
        serde_json::Value::Null
            if !["corporation", "target", "body", "locked_on", "last_hit_by", "numbering"]
                .contains(&key) =>
        {
            found.push(None)
        }
        serde_json::Value::Number(number) => found.push(number.as_f64()),
        serde_json::Value::Array(all) => {
            for value in all {
                numbers(value, found, key);
            }
        }
        serde_json::Value::Object(all) => {
            for (key, value) in all {
                numbers(value, found, key);
            }
        }
        _ => {}
    }
}

fn is_finite(state: &impl serde::Serialize) -> bool {
    let mut found = Vec::new();
    numbers(&serde_json::to_value(state).unwrap(), &mut found, "");
    found.iter().all(Option::is_some)
}

#[test]
fn nothing_becomes_nan() {
    assert!(!is_finite(&[1.0, f64::NAN]));
    for_each_seed(|seed, (mut rig, _), rng| {
        for _ in 0..100 {
            stir(&mut rig, rng);
            let drive = rig.drive;
            let handling = rig.ship.handling();
            let outputs = (
                drive.acceleration,
                drive.spin,
                rig.ship.visibility(),
                handling.forward,
                handling.turn_rate,
            );
            assert!(is_finite(&outputs), "seed {seed}");
        }
        let shots = Vec::from_iter(rig.launches.iter().map(|it| (it.1.shot, it.1.direction)));
        assert!(is_finite(&(&rig.ship, shots)), "seed {seed}");
    });
}

#[test]
fn no_energy_comes_from_nothing() {
    let drawn_without_reactor = std::cell::Cell::new(0.0);
    for_each_seed(|seed, (mut rig, has_reactor), rng| {
        let mut generated = 0.0;
        let mut largest = 1.0_f64;
        for _ in 0..100 {
            stir(&mut rig, rng);
            generated += rig.ship.meter().generated_j;
            largest = largest.max(generated);
            assert!(rig.drawn_j + rig.ship.charge_j() <= generated + 1e-9 * largest, "seed {seed}");
        }
        if !has_reactor {
            assert!(generated <= 500.0 * (40 - rig.units_of("ice")) as f64 + 1e-6, "seed {seed}");
            drawn_without_reactor.set(drawn_without_reactor.get() + rig.drawn_j);
        }
    });
    assert!(drawn_without_reactor.get() > 1000.0);
}

#[test]
fn no_item_is_lost_or_doubled_and_a_restored_ship_goes_on_the_same() {
    let census = |rig: &Rig| {
        let mut goods = Goods::default();
        let mut items = Tally::default();
        rig.ship.belongings().count(&mut goods, &mut items);
        for lot in &rig.yielded.used_up {
            lot.count(&mut goods, &mut items);
        }
        (goods, items)
    };
    for_each_seed(|seed, (mut rig, _), rng| {
        let twins_rng = &mut Rng::new(seed, Id::root(0), "ship", Tick(0));
        let before = census(&rig);
        let mut twin = random_rig(twins_rng).0;
        for _ in 0..60 {
            twin.ship = codec::from_saved(&codec::to_saved(&twin.ship)).unwrap();
            twin.ship.rig(&twin.designs);
            stir(&mut rig, rng);
            stir(&mut twin, twins_rng);
            assert_eq!(census(&rig), before, "seed {seed}");
            assert!(codec::to_frame(&rig.ship) == codec::to_frame(&twin.ship), "seed {seed}");
            assert_eq!(rig.ship.handling(), twin.ship.handling(), "seed {seed}");
        }
    });
}
