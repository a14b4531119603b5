//! Systems, gates, stations and factions that are made and removed while the world runs.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{AdminCommand, Input, Json, PlayerCommand};
use serde_json::{Value, json};

use crate::rig::*;

fn create(name: &str, gates: &[&str]) -> Value {
    json!({"type": "create_system", "zone": name, "gates": gates})
}

fn gate(verb: &str, from: &str, to: &str) -> Value {
    json!({"type": format!("{verb}_gate"), "zone": from, "to": to})
}

fn remove(name: &str) -> Value {
    json!({"type": "remove_system", "zone": name})
}

#[test]
fn a_journey_takes_new_gates_and_goes_round_one_that_closes() {
    let mut rig = Rig::new("A-B B-C C-D", &["galaxy.hop = '20s'"]);
    let ada = rig.create_player("ada");
    let ship = rig.spawn_ship("ada", zone('A'));
    rig.as_backend(create("New", &["A", "D"])).must();
    assert_eq!(rig.as_backend(create("new", &[])).refusal(), "name_taken");
    rig.as_pilot(ada, json!({"type": "travel", "ship": ship, "to": "D"})).must();
    rig.run_for(25.0).as_backend(gate("close", "New", "D")).must();
    let entered = rig.reload().run_for(200.0).events("entered", &["zone"]);
    let places = Vec::from_iter(entered.iter().map(|it| it.split_once(' ').unwrap().1));
    assert_eq!(places, ["New", "A", "B", "C", "D"]);
}

#[test]
fn only_an_empty_system_is_removed_and_its_name_can_be_used_again() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    let ship = rig.spawn_ship("ada", zone('A'));
    let move_ship = |from, to| json!({"type": "move_ship", "zone": from, "ship": ship, "to": to});
    for _ in 0..2 {
        rig.as_backend(create("Lair", &[])).must();
        assert_eq!(
            rig.as_pilot(ada, json!({"type": "travel", "ship": ship, "to": "Lair"})).refusal(),
            "no_route"
        );
        rig.as_backend(move_ship("A", "Lair")).must();
        let mut discarding = remove("Lair");
        discarding["discard_ships"] = true.into();
        assert_eq!(rig.as_backend(discarding).refusal(), "not_empty");
        rig.reload().as_backend(move_ship("Lair", "A")).must();
        rig.as_backend(remove("Lair")).must();
        assert_eq!(rig.as_backend(move_ship("A", "Lair")).refusal(), "no_such_system");
    }
    assert_eq!(rig.summary().census.map.systems, 2);
}

#[test]
fn a_new_faction_has_players_stations_and_wars() {
    let mut rig = Rig::new("A-B", &[]);
    rig.as_backend(json!({"type": "create_faction", "faction": "Guild"})).must();
    rig.as_backend(json!({"type": "create_player", "player": "ada", "faction": "Guild"})).must();
    let station = rig
        .as_backend(json!({"type": "create_station", "zone": "B", "kind": "city", "player": "ada"}))
        .must();
    rig.as_backend(json!({"type": "set_war", "between": ["Guild", "Azure"], "at_war": true}))
        .must();
    let bob = rig.reload().run_for(10.0 * MINUTE).create_player("bob");
    let dock =
        json!({"type": "dock", "ship": rig.spawn_ship("bob", zone('B')), "station": station});
    assert!(!rig.as_pilot(bob, dock).accepted);
    let chart = rig.chart();
    let guild = chart.faction_named("Guild").unwrap();
    assert!(chart.owner(zone('B')) == Some(guild) && chart.are_hostile(guild, AZURE));
}

#[test]
fn a_keeper_takes_the_tax_and_says_who_may_dock() {
    let mut rig = Rig::new("A-B", &[]);
    let [ada, bob] = ["ada", "bob"].map(|name| rig.create_player(name));
    let station = rig
        .as_backend(json!({"type": "create_station", "zone": "A", "kind": "city", "player": "ada"}))
        .must();
    let ship = rig
        .as_backend(json!({"type": "spawn_ship", "zone": "A", "design": "hauler", "player": "bob"}))
        .must();
    let bar =
        |barred: &[&str]| json!({"type": "set_docking", "station": station, "barred": barred});
    assert_eq!(rig.as_pilot(bob, bar(&["ada"])).refusal(), "not_your_station");
    rig.as_pilot(ada, bar(&["bob"])).must();
    let dock = json!({"type": "dock", "ship": ship, "station": station});
    assert!(!rig.as_pilot(bob, dock.clone()).accepted);
    rig.as_pilot(ada, bar(&[])).must();
    rig.as_pilot(bob, dock).must();
    rig.run_for(5.0 * MINUTE)
        .as_backend(
            json!({"type": "grant_cargo", "zone": "A", "ship": ship, "good": "parts", "units": 20}),
        )
        .must();
    rig.as_pilot(bob, json!({"type": "sell", "ship": ship, "good": "parts", "units": 20})).must();
    let [tax, earned] = [ada, bob].map(|player| rig.player(player).credits - 1000);
    assert_eq!(tax, (tax + earned) / 20);
}

#[test]
fn instances_that_come_and_go_leave_the_saved_world_no_larger() {
    let churn = r#"
        fn start() { for i in 0..50 { command(#{ type: "create_system", zone: `Lair ${i}` }, [i, 0]) } }
        fn reply(tag, reply) {
            if !reply.accepted { throw reply.reason }
            let name = `Lair ${tag[0] + 50 * (tag[1] / 2)}`;
            let next = `Lair ${tag[0] + 50 * (tag[1] / 2 + 1)}`;
            let command = if tag[1] % 2 == 0 { #{ type: "remove_system", zone: name } } else { #{ type: "create_system", zone: next } };
            command(command, [tag[0], tag[1] + 1]);
        }"#;
    let mut rig = Rig::new("A-B", &[&script("churn", "", churn)]);
    let mut most_bytes =
        |seconds| (0..seconds).map(|_| rig.run_for(1.0).saved_bytes()).max().unwrap();
    // The registrar keeps its latest 4,096 receipts.
    most_bytes(40);
    let [early, late] = [20, 40].map(most_bytes);
    assert!(late <= early + early / 20, "{early} and then {late}");
    assert_eq!(rig.failures(), NO_EVENTS);
    let removed = rig.events("system_removed", &[]).len();
    assert!(removed > 1500, "{removed}");
}

/// Commands overlap in every way, since none waits for the one before.
#[test]
fn a_map_that_changes_at_random_under_traffic_loses_nothing() {
    const NAMES: [&str; 8] = ["A", "B", "C", "D", "E", "X", "Y", "Z"];
    let mut removals = 0;
    for seed in 0..6 {
        let economy = "economy.ships = 40\ngalaxy.hop = '2s'\neconomy.systems = 3";
        let mut rig = Rig::new("A-B B-C C-D D-E A-E", &[economy]);
        let ada = rig.create_player("ada");
        let ships = [(); 6].map(|()| rig.spawn_ship("ada", zone('A')));
        let mut rng = Rng::new(seed, Id::root(0), "growth", Tick(0));
        for _ in 0..1500 {
            let [from, to] = [(); 2].map(|()| *rng.pick(&NAMES));
            let ship = *rng.pick(&ships);
            let command = match rng.below(12) {
                0 => create(from, &[to]),
                1 => create(from, &[]),
                2 | 3 => json!({"type": "remove_system", "zone": from, "discard_ships": true}),
                4 => gate("open", from, to),
                5 => {
                    json!({"type": "close_gate", "zone": from, "to": to, "one_way": rng.below(2) == 0})
                }
                6 | 7 => json!({"type": "move_ship", "zone": from, "ship": ship, "to": to}),
                8 => json!({"type": "pin_system", "zone": from, "live": rng.below(4) == 0}),
                9 if rng.below(4) == 0 => {
                    json!({"type": "deploy_ship", "zone": from, "design": "hauler", "faction": "Azure", "order": {"type": "travel", "to": to}})
                }
                _ => {
                    let travel = Json::of(&json!({"type": "travel", "ship": ship, "to": to}));
                    let command = (rig.next_command_id(ada), PlayerCommand::Text(travel, None));
                    rig.submit(ada, Input::PlayerCommand(Box::new(command)));
                    continue;
                }
            };
            rig.submit_admin(None, AdminCommand::Text(Json::of(&command)));
            rig.run_for(*rng.pick(&[0.0, 0.04, 0.1, 1.0]));
        }
        removals += rig.reload().run_for(MINUTE).events("system_removed", &[]).len();
        assert_eq!(rig.player(ada).ships.len(), ships.len());
    }
    assert!(removals > 50, "{removals}");
}

#[test]
fn a_station_that_is_granted_as_a_player_is_deleted_has_the_right_keeper() {
    for (first, next, expected) in [("ada", "bob", Some(1)), ("bob", "ada", None)] {
        let mut rig = Rig::new("A-B", &[]);
        let players = ["ada", "bob"].map(|name| rig.create_player(name));
        let station = rig
            .as_backend(
                json!({"type": "create_station", "zone": "A", "kind": "city", "player": first}),
            )
            .must();
        for command in [
            json!({"type": "grant_station", "station": station, "player": next}),
            json!({"type": "delete_player", "player": "ada"}),
        ] {
            rig.submit_admin(None, AdminCommand::Text(Json::of(&command)));
        }
        assert_eq!(
            rig.run_for(20.0).chart().stations[0].keeper,
            expected.map(|place: usize| players[place])
        );
    }
}
