//! Each built-in behaviour other than the weapons, and behaviours that users write.

use std::sync::LazyLock;

use orrery_kernel::{Id, codec};
use orrery_model::{Action, Goods, ItemId, Lot, Name, Refusal, Vec2};
use orrery_ships::*;
use serde::{Deserialize, Serialize};

use crate::rig::*;

const THRUST_MODIFIER: &str = "behaviour = 'thruster', stat = 'thrust_n'";
const FORWARD: Action = Action::Move(Vec2::new(1.0, 0.0));

fn force(rig: &Rig) -> f64 {
    rig.drive.acceleration.x / rig.drive.inverse_mass
}

#[test]
fn example_1_a_stat_with_its_modifiers() {
    let items = [
        "{ thruster = { thrust_n = { lo = 100, hi = 200, a = 1, b = 1, c = 1 } } } | temperature_k = [0, 0, 320, 400]",
        &format!(
            "{{ modifier = {{ {THRUST_MODIFIER}, add = 5 }} }}, {{ modifier = {{ {THRUST_MODIFIER}, multiply = 1.2 }} }}"
        ),
    ];
    let mut rig = Rig::of(&catalog(&items, ""), 30, |it| {
        it.kelvin[CENTRE] = 360.0;
        it.fittings[0].item.durability_hp = 80.0;
    });
    assert_eq!(format!("{:.6}", force(rig.order(FORWARD).run(2))), "139.334085");
}

#[test]
fn a_modifier_counts_in_the_step_after_it_executes_on_the_items_that_it_requires() {
    let modifier = format!(
        "{{ switch = {{}} }}, {{ modifier = {{ {THRUST_MODIFIER}, multiply = 3, requires = 'heatsink' }} }}"
    );
    let mut rig = Rig::new(&[
        &modifier,
        "{ thruster = { thrust_n = 10 } }, { heatsink = {} }",
        "{ thruster = { thrust_n = 1 } }",
    ]);
    rig.order(FORWARD);
    let forces = [true, true, false, false].map(|on| force(rig.switch(on).run(1)).round());
    assert_eq!(forces, [11.0, 31.0, 31.0, 11.0]);
}

#[test]
fn a_group_stops_at_its_first_failure_and_the_next_group_goes_on() {
    let item = "{ heat = { group = 2, heat_w = 30 } }, { heat = { heat_w = 300 } }, { energy_draw = { power_w = 1 } }, { heat = { heat_w = 3000 } }";
    assert_near(Rig::new(&[item]).run(30).heat_j(), 330.0);
    assert_near(Rig::new(&[item, REACTOR]).run(30).heat_j(), 3330.0);
}

#[test]
fn a_trigger_passes_once_and_a_cooldown_carries_its_overshoot() {
    let item = "{ trigger = {} }, { item_usage = { item = 'ice' } }, { heat = { heat_j = 1e5 } }";
    let mut rig = Rig::with(&[item, BAY], "designs.d.stores.ice = 2");
    let heats = [0; 3].map(|_| rig.order(Action::Pull { control: 0 }).run(5).heat_j());
    assert_eq!(heats, [1e5, 2e5, 2e5]);
    assert_eq!(
        Rig::new(&["{ cooldown = { period = '250ms' } }, { heat = { heat_j = 1e5 } }"])
            .run(300)
            .heat_j(),
        40e5
    );
}

#[test]
fn an_analog_is_clamped_and_scales_its_group_and_a_thermotoggle_holds_its_setpoint() {
    let mut rig = Rig::new(&["{ analog = { min = 1, max = 4 } }, { heat = { heat_w = 1e5 } }"]);
    assert_near(rig.run(30).order(Action::Analog { control: 0, value: 9.0 }).run(30).heat_j(), 5e5);
    let mut rig = Rig::new(&[
        "{ thermotoggle = { setpoint_k = 290, max_k = 300 } }, { heat = { heat_w = 3e6 } }",
    ]);
    assert_eq!(rig.run(99).heat_j(), 10e5);
    assert_eq!(rig.order(Action::Analog { control: 0, value: 400.0 }).run(99).heat_j(), 20e5);
    let cooler =
        "{ thermotoggle = { setpoint_k = 275.5, high_pass = true } }, { heat = { heat_w = -3e6 } }";
    assert_eq!(Rig::new(&[cooler]).run(99).heat_j(), -5e5);
}

#[test]
fn wear_costs_its_potential_by_the_second() {
    // 60 K/s is 1% of 100 hp a second, from the second step on.
    assert_near(
        Rig::new(&["{ heat = { heat_w = 6e6 } }, { wear = {} } | resilience = 0.5"])
            .run(31)
            .durability(0),
        98.0,
    );
}

#[test]
fn sources_of_visibility_are_separate_fade_and_vanish() {
    let mut rig = Rig::new(&[
        "{ switch = { on = true } }, { visibility = { visibility = 8 } }, { reflector = { cross_section = 4 } }",
    ]);
    rig.situation.light = 0.5;
    assert_near(rig.run(9).glow(), 10.0);
    assert_near(rig.switch(false).run(60).glow(), 10.0 * libm::exp(-1.0));
    assert_near(rig.run(120).glow(), 8.0 * libm::exp(-3.0));
    assert_near(rig.run(90).glow(), 0.0);
}

#[test]
fn a_thruster_pushes_turns_by_its_lever_and_fails_while_idle() {
    let thruster = "{ thruster = { thrust_n = 5000, power_w = 300, heat_w = 60, visibility = 8 } }, { velocity_limit = { top_speed_m_s = 9 } }";
    // The fourth place is to the left of the centre, so pushing forward turns the ship right.
    let mut rig = Rig::new(&[REACTOR, "{ velocity_limit = { top_speed_m_s = 50 } }", "", thruster]);
    rig.situation.facing = Vec2::new(0.0, 1.0);
    assert_eq!(rig.order(Action::Move(Vec2::new(0.01, 1.0))).run(1).drive.top_speed, 50.0);
    let Drive { acceleration, spin, top_speed, .. } =
        rig.order(Action::Move(Vec2::new(0.25, 0.0))).order(Action::Turn(-0.25)).run(1).drive;
    for (actual, expected) in [
        (acceleration.y, 1.0),
        (spin, -0.1),
        (top_speed, 9.0),
        (rig.drawn_j, 5.0),
        (rig.glow(), 4.0),
        (rig.ship.meter().heat_j, 1.0),
    ] {
        assert_near(actual, expected);
    }
    rig.situation.burden_kg = 2500.0;
    assert_near(rig.run(1).ship.handling().forward, 1.0);
}

#[test]
fn an_aether_drive_spins_up_when_paid_and_loses_its_grip_with_speed() {
    let drive = "{ aether_drive = { forward_kg = 2, sideways_kg = 3, yaw_kg = 6, diameter_m = 10, max_rpm = 1000, torque = 7000, coupling_per_s = 3, efficiency = 0.8, power_w = 30 } }";
    assert_eq!(force(Rig::new(&[drive]).run(60).order(FORWARD).run(1)), 0.0);
    let mut rig = Rig::new(&[drive, REACTOR]);
    assert_near(rig.run(60).drawn_j, 30.0);
    rig.situation.velocity = Vec2::new(25.0, 25.0);
    let Drive { acceleration, spin, .. } =
        rig.order(Action::Move(Vec2::new(1.0, -1.0))).order(Action::Turn(1.0)).run(1).drive;
    let lost = 1000.0 * (1.0 - libm::exp(-0.1));
    assert_near(acceleration.x * 2500.0 / 30.0, lost * 2.0 * 0.8 * 0.75);
    assert_near(acceleration.y * 2500.0 / 30.0, -lost * 3.0 * 0.8);
    assert_near(spin * 2500.0 / 30.0, 0.1 * lost * 6.0);
    assert_near(rig.heat_j(), 0.25 * 0.2 * lost * 11.0);
}

#[test]
fn conversions_turn_velocity_and_burn_fuel_while_there_is_room() {
    assert_near(
        Rig::new(&["{ velocity_conversion = { rate_per_s = 3 } }"]).run(1).drive.redirect,
        1.0 - libm::exp(-0.1),
    );
    let cell =
        "{ fuel_conversion = { fuel = 'ice', energy_j = 1e5, rate_w = 1.5e5, efficiency = 0.6 } }";
    let mut rig = Rig::with(
        &[cell, "{ capacitor = { capacity_j = 2.5e5 } }", BAY],
        "designs.d.stores.ice = 5",
    );
    assert_near(rig.run(30).ship.charge_j(), 1.5e5);
    assert_eq!((rig.run(300).ship.charge_j(), rig.units_of("ice")), (2.5e5, 2));
    assert_near(rig.heat_j(), 1e5);
}

static DEPOSITS: LazyLock<[(Name, f64); 2]> =
    LazyLock::new(|| [("ice".into(), 3.0), ("ore".into(), 1.0)]);

fn site(body: u16, distance_m: f64) -> Option<BodySite<'static>> {
    Some(BodySite { body, distance_m, deposits: Some(&*DEPOSITS) })
}

#[test]
fn mining_yields_by_density_and_fails_when_idle_or_full() {
    let drill = "{ mining = { range_m = 50, rate_hp_s = 7500, efficiency = 0.5, penetration = 0.5 } }, { heat = { heat_w = 3e6 } }";
    let mut rig =
        Rig::new(&[drill, "{ cargo_bay = { grid = ['##########', '##########', '##########'] } }"]);
    let mut mined = Goods::default();
    rig.situation.site = site(4, 51.0);
    assert_eq!((rig.run(9).heat_j(), rig.yielded.tool_effects.len()), (0.0, 0));
    rig.situation.site = site(4, 50.0);
    for _ in 0..1000 {
        let Some(ToolEffect::Mine { body: 4, hp, dig }) = rig.run(1).yielded.tool_effects.pop()
        else {
            panic!("it mines")
        };
        rig.ship.stow_ore(dig, hp, &*DEPOSITS, &rig.designs, &mut rig.rng, &mut mined);
    }
    // One unit a step, with odds of 3² to 1.
    assert!(
        mined.total() == 1000
            && (75..125).contains(&mined.of(&"ore".into()))
            && rig.units_of("ore") == mined.of(&"ore".into())
    );

    let mut full = Rig::with(&[drill, BAY], "designs.d.stores.ore = 30");
    full.situation.site = site(4, 0.0);
    assert_eq!(full.run(9).heat_j(), 0.0);
}

#[test]
fn a_scan_takes_its_duration_on_one_body_and_a_tractor_ramps() {
    let mut rig = Rig::new(&["{ scanner = { range_m = 50, duration = 1, minimum_density = 2 } }"]);
    for (site, steps) in
        [(site(1, 9.0), 29), (site(2, 9.0), 29), (site(2, 51.0), 1), (site(2, 9.0), 30)]
    {
        assert_eq!(rig.yielded.tool_effects, []);
        rig.situation.site = site;
        rig.run(steps);
    }
    assert_eq!(rig.yielded.tool_effects, [ToolEffect::Survey { body: 2, floor: 2.0 }]);

    let mut rig = Rig::new(&["{ tractor = {} }"]);
    rig.run(9).switch(true).run(20).switch(false).run(30);
    let power = |step: usize| {
        if let ToolEffect::Tractor { power, .. } = rig.yielded.tool_effects[step - 1] {
            power
        } else {
            -1.0
        }
    };
    for (step, expected) in [(3, 0.2), (15, 1.0), (20, 1.0), (23, 0.8)] {
        assert_near(power(step), expected);
    }
    assert!(rig.yielded.tool_effects.len() <= 35);
}

fn consumables(rig: &Rig) -> Vec<ItemId> {
    let ids = rig
        .ship
        .belongings()
        .hold
        .lots()
        .filter_map(|lot| if let Lot::Item(item) = lot { Some(item.id) } else { None });
    ids.collect()
}

#[test]
fn a_consumable_acts_for_its_duration_by_its_effectiveness_and_its_lumps_stand() {
    let boost = |stackable: bool| {
        format!(
        "designs.d.quality = 1\n designs.d.stores = {{ boost = 3, ice = 2 }}
         items.boost = {{ mass_kg = 0, durability_hp = 1, consumable = {{ duration = 1, stackable = {stackable}, effectiveness = [1, 0] }}, behaviours = [
            {{ item_usage = {{ item = 'ice' }} }}, {{ heat = {{ heat_j = 25e5 }} }}, {{ modifier = {{ {THRUST_MODIFIER}, add = {{ lo = 10, hi = 40 }} }} }},
         ] }}"
    )
    };
    let items = ["{ thruster = { thrust_n = 100 } }", BAY];
    let mut rig = Rig::with(&items, &boost(false));
    let ids = consumables(&rig);
    rig.order(FORWARD).consume(ids[0]).unwrap();
    assert_eq!(
        [0, 1].map(|n| rig.consume(ids[n]).unwrap_err()),
        [Refusal::NotInHold, Refusal::AlreadyActive]
    );
    assert_eq!(
        [1, 1, 10, 18, 1].map(|steps| force(rig.run(steps)).round()),
        [100.0, 140.0, 130.0, 112.0, 100.0]
    );
    assert_eq!((rig.units_of("ice"), consumables(&rig).len()), (1, 2));
    assert_near(rig.heat_j(), 1e5);

    // The third consumable finds no ice, and its failure stands.
    let mut rig = Rig::with(&items, &boost(true));
    for id in ids {
        rig.order(FORWARD).run(10).consume(id).unwrap();
    }
    assert_eq!(
        [2, 9, 10, 10].map(|steps| force(rig.run(steps)).round()),
        [150.0, 121.0, 100.0, 100.0]
    );
}

#[test]
fn every_control_is_advertised_and_anything_else_is_refused_and_changes_nothing() {
    let items = [
        "{ switch = { on = true } }, { trigger = {} }, { analog = { max = 5 } }",
        "{ sensor = { sensitivity = 1, ping_range_m = 9, ping_cooldown = 1 } }",
        &crate::weapons::weapon("instant", "cooldown = 1"),
    ];
    let mut rig = Rig::new(&items);
    rig.run(1);
    let adverts = rig.ship.adverts(None, &rig.designs);
    let ids = Vec::from_iter(adverts.iter().map(|it| &*it.id)).join(" ");
    assert_eq!(
        ids,
        "move turn aim target target_body fire.0 switch.i0.0 trigger.i0.1 analog.i0.2 enable.0 override.0 enable.1 override.1 enable.2 override.2 ping"
    );
    assert_eq!(adverts[8].range, Some(0.0..=5.0));
    for advert in adverts.iter().filter(|it| it.id != "target") {
        rig.order(advert.action);
    }

    let before = codec::to_saved(&rig.run(1).ship);
    for (action, reason) in [
        (Action::Move(Vec2::new(0.0, f64::NAN)), Refusal::NotFinite),
        (Action::Turn(f64::INFINITY), Refusal::NotFinite),
        (Action::Aim(Vec2::new(1e300, 0.0)), Refusal::NotFinite),
        (Action::Analog { control: 2, value: f64::NAN }, Refusal::NotFinite),
        (Action::Analog { control: 0, value: 1.0 }, Refusal::NotAdvertised),
        (Action::Switch { control: 3, on: true }, Refusal::NotAdvertised),
        (Action::Fire { group: 1, held: true }, Refusal::NotAdvertised),
        (Action::Enable { fitting: 3, on: false }, Refusal::NotAdvertised),
        (Action::Undock, Refusal::NotAdvertised),
        (Action::Ping, Refusal::NotReady),
    ] {
        assert_eq!(rig.ship.obey(action, rig.dt), Err(reason), "{action:?}");
    }
    assert!(codec::to_saved(&rig.ship) == before);
    rig.run(29).order(Action::Ping);
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ramp(f64);

impl Behaviour for Ramp {
    const ID: &'static str = "ramp";
    const STATS: &'static [Figure] = &[Figure::new("step_n", 0.0, 50.0).or(10.0)];

    fn execute(&mut self, equipment: &mut Equipment) -> bool {
        self.0 += equipment.stat("step_n");
        equipment.push(Vec2::new(self.0, f64::NAN));
        true
    }
}

#[test]
fn a_users_behaviour_has_stats_that_modifiers_reach_and_memory_that_is_saved() {
    let mut custom = Behaviours::default();
    custom.add::<Ramp>().unwrap();
    assert_eq!(custom.add::<Ramp>().unwrap_err().to_string(), "two behaviours have the id `ramp`");
    let text = catalog(
        &["{ ramp = {} }, { modifier = { behaviour = 'ramp', stat = 'step_n', multiply = 9 } }"],
        "",
    );
    let mut rig = Rig::from(
        Designs::compile(&toml::from_str(&text).unwrap(), &custom, 1.0 / 30.0).unwrap(),
        30,
        |_| {},
    );
    rig.ship = codec::from_saved(&codec::to_saved(&rig.run(2).ship)).unwrap();
    rig.ship.rig(&rig.designs);
    assert_near(force(rig.run(1)), 110.0);
    assert_eq!((rig.drive.acceleration.y, rig.ship.id), (0.0, Id::root(1)));
}

/// Burns ice for heat and light, until it is 5 K warmer than it began.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Burner;

impl Behaviour for Burner {
    const ID: &'static str = "burner";

    fn execute(&mut self, equipment: &mut Equipment) -> bool {
        let burns = equipment.temperature_k() < 285.0 && equipment.use_cargo("ice");
        if burns {
            equipment.add_heat(equipment.level() * 1e5);
            equipment.emit(8.0);
        }
        burns
    }
}

#[test]
fn a_users_behaviour_reads_its_level_and_temperature_and_spends_cargo_on_heat_and_light() {
    let mut custom = Behaviours::default();
    custom.add::<Burner>().unwrap();
    let rig = |ice: u64| {
        let items = ["{ analog = { min = 2, max = 4 } }, { burner = {} }", BAY];
        let text = catalog(&items, &format!("designs.d.stores.ice = {ice}"));
        let designs = Designs::compile(&toml::from_str(&text).unwrap(), &custom, 1.0 / 30.0);
        Rig::from(designs.unwrap(), 30, |_| {})
    };
    assert_near(rig(9).run(1).glow(), 8.0);
    for (ice, heat_j, left) in [(9, 6e5, 6), (1, 2e5, 0)] {
        let mut rig = rig(ice);
        assert_near(rig.run(9).heat_j(), heat_j);
        assert_eq!(rig.units_of("ice"), left);
    }
}
