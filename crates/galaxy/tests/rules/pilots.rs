//! What the default brain does in a live zone, and what surveys are good for.

use orrery_model::{Action, ShipOrder, Trade};
use serde_json::{Value, json};

use crate::rig::*;

/// Two fleets come into A by different gates, 30 s after the start. A is kept live.
fn meeting(azure: &str, crimson: &str, changes: &str) -> Rig {
    let scenario = format!(
        "wars = [{{ between = ['Azure', 'Crimson'] }}]
        fleets = [
            {{ name = 'blue', faction = 'Azure', ships = {azure}, from = 'B', to = 'A' }},
            {{ name = 'red', faction = 'Crimson', ships = {crimson}, from = 'C', to = 'A' }},
        ]"
    );
    let mut rig = Rig::new("A-B A-C", &[&scenario, changes]);
    rig.pin(true);
    rig
}

fn details(rig: &Rig) -> Vec<Value> {
    let lines = rig.events("fight_flown", &["details"]);
    lines
        .iter()
        .map(|line| serde_json::from_str(line.split_once(' ').unwrap().1).unwrap())
        .collect()
}

#[test]
fn raiders_find_and_attack_the_haulers_that_they_have_intercepted() {
    let scenario = "
        wars = [{ between = ['Azure', 'Crimson'] }]
        journeys.interception_chance = 1.0
        fleets = [
            { faction = 'Azure', ships = ['hauler', 'hauler'], from = 'B', to = 'C' },
            { faction = 'Crimson', ships = ['fighter', 'fighter', 'fighter'], from = 'A' },
        ]";
    let mut rig = Rig::new("A-B A-C", &[scenario]);
    rig.pin(true).run_until(5.0 * MINUTE);
    assert!(rig.events("destroyed", &["design"])[0].ends_with(" hauler"));
    assert!(rig.events("battle", &["winner", "is_flown"])[0].ends_with(" Crimson true"));
}

#[test]
fn every_live_fight_is_recorded_with_its_start_and_its_forecast() {
    let worn = "fleets = [
        { faction = 'Crimson', ships = ['fighter'], from = 'B', to = 'A', hull = 0.5 },
        { faction = 'Azure', ships = ['fighter', 'fighter', 'fighter'], from = 'B', to = 'A' },
    ]";
    let at_station = "sites = [{ system = 'A', owner = 'Crimson', kind = 'city' }]
    fleets = [
        { faction = 'Azure', ships = ['fighter', 'fighter', 'fighter'], from = 'B', to = 'A' },
        { faction = 'Crimson', ships = ['fighter'], from = 'A', at_station = true },
    ]";
    for (changes, start, crimson) in [
        ("", "two_gates", "second"),
        (worn, "one_gate", "second"),
        (at_station, "station", "first"),
    ] {
        let scenario = "wars = [{ between = ['Azure', 'Crimson'] }]
            fleets = [
                { faction = 'Azure', ships = ['fighter', 'fighter', 'fighter'], from = 'A', to = 'B' },
                { faction = 'Crimson', ships = ['fighter'], from = 'C', to = 'B' },
            ]
            fights.settle = 'live'";
        let mut rig = Rig::new("A-B B-C", &[scenario, changes]);
        let [fight] = &details(rig.run_until(6.0 * MINUTE))[..] else {
            panic!("{start}: there must be one fight")
        };
        let loser = &fight[crimson];
        assert_eq!(
            (&fight["start"], &loser["faction"], &loser["has_won"]),
            (&start.into(), &"Crimson".into(), &false.into())
        );
        assert!(loser["expected_lost"].as_f64().unwrap() > 0.5);
        assert_eq!(loser["endurance"].as_f64().unwrap() < 0.5, changes == worn);
    }
}

#[test]
fn a_fight_that_others_join_is_marked_as_disturbed() {
    for is_joined in [false, true] {
        let mut rig = meeting("['fighter', 'fighter']", "['fighter']", "");
        if is_joined {
            rig.run_until(31.0).spawn_for(AZURE, "fighter");
        }
        assert_eq!(details(rig.run_until(6.0 * MINUTE))[0]["is_disturbed"], is_joined);
        let ships = if is_joined { " 4" } else { " 3" };
        assert!(rig.events("battle", &["ships"])[0].ends_with(ships));
    }
}

#[test]
fn a_beaten_fleet_gets_away_and_flees_through_its_gate_without_waiting_for_its_hop() {
    // The fighters can outrun the gunships, which are too many for them.
    let gunships = "['gunship', 'gunship', 'gunship', 'gunship', 'gunship', 'gunship']";
    let fighters =
        "['fighter', 'fighter', 'fighter', 'fighter', 'fighter', 'fighter', 'fighter', 'fighter']";
    let scenario = format!(
        "wars = [{{ between = ['Azure', 'Crimson'] }}]
        galaxy.hop = '20m'
        fleets = [
            {{ faction = 'Azure', ships = {gunships}, from = 'A' }},
            {{ name = 'red', faction = 'Crimson', ships = {fighters}, from = 'B', to = 'A' }},
        ]
        timeline = [{{ at = '26m', travel = {{ fleet = 'red', to = 'B' }} }}]"
    );
    let mut rig = Rig::new("A-B", &[&scenario]);
    rig.run_until(19.0 * MINUTE).pin(true).run_until(26.0 * MINUTE);
    assert!(rig.events("battle", &["winner"])[0].ends_with(" Azure"));
    let lost =
        rig.events("destroyed", &["faction"]).iter().filter(|it| it.ends_with("Crimson")).count();
    assert!((1..8).contains(&lost), "{lost}");
    assert!(
        rig.run_until(32.0 * MINUTE).events("entered", &["zone"]).last().unwrap().ends_with(" B")
    );
}

/// Ada's ship and Crimson's are in A, which is live. Ada's is at `[3000, 0]`.
fn beside_an_enemy(design: &str, enemy: &str, enemy_at: [i32; 2]) -> (Rig, Owned) {
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON]);
    let ada = rig.pin(true).create_player("ada");
    let bob = json!({"type": "create_player", "player": "bob", "faction": "Crimson"});
    let bob = serde_json::from_value(rig.as_backend(bob).must()).unwrap();
    rig.deploy(bob, enemy, enemy_at);
    let ship = rig.deploy(ada, design, [3000, 0]);
    (rig, ship)
}

#[test]
fn a_players_miner_is_not_frightened_out_of_its_order() {
    let (mut rig, ada) = beside_an_enemy("miner", "fighter", [3150, 100]);
    rig.order(ada, ShipOrder::Mine).unwrap();
    rig.run_until_idle(ada);
    assert_eq!(rig.events("order_ended", &["failure"]).len(), 1);
    assert!(units_in(&rig.inside(ada), "ore") + units_in(&rig.inside(ada), "ice") > 0);
}

#[test]
fn a_players_patrol_does_not_fly_at_an_enemy_that_it_has_not_detected() {
    let course = |enemy_at| {
        let (mut rig, ada) = beside_an_enemy("gunship", "hauler", enemy_at);
        rig.order(ada, ShipOrder::Patrol).unwrap();
        rig.run_for(20.0).vessel(ada).motion.unwrap()[0]
    };
    assert_eq!(course([3000, 3500]), course([3000, -3500]));
}

#[test]
fn an_order_starts_a_drill_that_the_player_has_already_aimed() {
    let mined = |aimed_at| {
        let mut rig = Rig::new("A-B", &[]);
        let ada = rig.pin(true).pilot("ada", "miner");
        let _ = rig.act(ada, Action::TargetBody(aimed_at));
        rig.order(ada, ShipOrder::Mine).unwrap();
        let ship = rig.run_for(3.0 * MINUTE).inside(ada);
        units_in(&ship, "ore") + units_in(&ship, "ice")
    };
    assert!((1..=10).all(|body| mined(Some(body)) > 0));
}

#[test]
fn a_body_is_scanned_again_only_by_a_better_scanner_live_or_off_screen() {
    let scanners = "
        catalog.items.scanner.behaviours = [{ scanner = { range_m = 300, duration = 2, minimum_density = 8 } }]
        catalog.items.keen = { extends = 'scanner', behaviours = [{ scanner = { range_m = 300, duration = 2, minimum_density = 0 } }] }
        catalog.designs.prospector = { extends = 'jet_dart', fittings = [{ item = 'keen', at = [3, 1] }] }
        catalog.designs.scout = { extends = 'jet_dart', fittings = [{ item = 'scanner', at = [3, 1] }] }";
    for is_live in [false, true] {
        let mut rig = Rig::new("A-B", &[scanners]);
        let ada = rig.pin(is_live).create_player("ada");
        let mut survey_with = |design| {
            let ship = rig.give_new_ship(ada, design, 'A');
            let before = rig.events("surveyed", &[]).len();
            rig.order(ship, ShipOrder::Survey).unwrap();
            rig.run_until_idle(ship);
            rig.events("surveyed", &[]).len() - before
        };
        let [first, again, keener] = ["scout", "scout", "prospector"].map(&mut survey_with);
        assert!(first >= 6 && again == 0 && keener > first / 2, "{first} {again} {keener}");
    }
}

#[test]
fn miners_bring_more_once_their_zone_has_been_surveyed() {
    let mined = |surveyors: f64, seed: u64| {
        let scenario = format!(
            "seed = {seed}
            factions = [{{ name = 'Azure' }}]
            sites = [{{ system = 'A', owner = 'Azure', kind = 'mine' }}]
            stations.store_units = 1_000_000
            jobs.miners_per_mine = 1
            trades.survey.share = {surveyors}"
        );
        let mut rig = Rig::new("A-B", &[&economy(Trade::Mine, 2), &scenario]);
        rig.run_until(360.0 * MINUTE).summary().totals.activity.delivered
    };
    let [blind, informed] =
        [0.0, 1.0].map(|surveyors| (1..=5).map(|seed| mined(surveyors, seed)).sum::<u64>());
    assert!(blind > 0 && informed as f64 > 1.02 * blind as f64, "{blind} {informed}");
}
