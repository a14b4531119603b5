//! What a service can do: calls, escrow, timers, events, views and reviews.

use orrery_model::Json;
use orrery_model::sight::ServiceView;
use serde_json::json;

use crate::rig::*;

const YARD: &str = "sites = [{ system = 'A', owner = 'Azure', kind = 'shipyard' }]";

const VAULT: &str = r#"
const STATE = #{ deposits: 0 };
const PILOT_CALLS = #{ deposit: #{}, withdraw: #{ after_s: "number" }, spurn: #{} };
fn pilot_deposit(pilot, fields) { this.deposits += 1; #{ held: credits() } }
fn pilot_spurn(pilot, fields) { this.deposits += 1; emit("everyone", "spurned", ()); refuse("not_today") }
fn pilot_withdraw(pilot, fields) { set_timer("open", fields.after_s, pilot.id) }
fn timer(name, player) {
    pay(player, credits());
    for id in parcels() { deliver(player, id) }
    this.deposits = 0;
}
fn view(reader) { #{ reader: reader?.id, deposits: this.deposits } }
"#;

fn vault(keyed_by: &str) -> Rig {
    Rig::new("A-B", &[YARD, &script("vault", keyed_by, VAULT)])
}

#[test]
fn what_is_handed_over_is_held_through_a_crash_and_delivered_by_a_timer() {
    let mut rig = vault("");
    let [ada, bob] = ["ada", "bob"].map(|name| rig.create_player(name));
    let deploy = json!({"type": "deploy_ship", "zone": "A", "design": "hauler", "player": "ada", "station": "0"});
    let [kept, given] = [(); 2].map(|()| rig.as_backend(deploy.clone()).must());
    rig.as_backend(
        json!({"type": "grant_cargo", "zone": "A", "ship": kept, "good": "parts", "units": 50}),
    )
    .must();
    let item = rig
        .as_backend(json!({"type": "grant_item", "zone": "A", "ship": kept, "item": "coolant"}))
        .must();
    let give = json!({"credits": 300, "goods": {"parts": 50}, "items": [item], "from_ship": kept, "ships": [given]});
    let answer = rig.as_pilot(ada, call_giving("vault", json!({"type": "deposit"}), give)).must();
    assert_eq!(answer, json!({"held": 300}));
    assert_eq!((rig.player(ada).credits, rig.player(ada).ships.len()), (700, 1));

    rig.as_pilot(bob, call("vault", json!({"type": "withdraw", "after_s": 10}))).must();
    rig.reload().run_for(5.0);
    assert_eq!(rig.player(bob).credits, 1000);
    let bob = rig.run_for(6.0).player(bob);
    let hangar = bob.hangars.values().next().unwrap();
    assert_eq!(
        (bob.credits, hangar.goods.of(&"parts".into()), hangar.items.len(), bob.ships.len()),
        (1300, 50, 1, 1)
    );
}

#[test]
fn a_refusal_undoes_the_handler_and_gives_everything_back() {
    let mut rig = vault("");
    let ada = rig.create_player("ada");
    rig.as_backend(json!({"type": "grant_to_hangar", "player": "ada", "station": "0", "good": "ore", "units": 9})).must();
    let give = json!({"credits": 300, "goods": {"ore": 9}, "from_hangar": "0"});
    assert_eq!(
        rig.as_pilot(ada, call_giving("vault", json!({"type": "spurn"}), give)).refusal(),
        "not_today"
    );
    let ada = rig.player(ada);
    assert_eq!(
        (ada.credits, ada.hangars.values().next().unwrap().goods.of(&"ore".into())),
        (1000, 9)
    );
    assert_eq!(rig.events("service_event", &[]), NO_EVENTS);
    assert!(rig.state("vault").is_null() && rig.failures().is_empty());
}

#[test]
fn nobody_hands_over_what_is_not_theirs() {
    let mut rig = vault("");
    let [_, bob] = ["ada", "bob"].map(|name| rig.create_player(name));
    let ship = rig.as_backend(json!({"type": "deploy_ship", "zone": "A", "design": "hauler", "player": "ada", "station": "0"})).must();
    for (give, reason) in [
        (json!({"credits": 1001}), "no_credits"),
        (json!({"ships": [ship]}), "no_such_ship"),
        (json!({"goods": {"ore": 1}, "from_ship": ship}), "no_such_ship"),
        (json!({"credits": 5, "goods": {"ore": 1}, "from_hangar": "0"}), "out_of_stock"),
    ] {
        assert_eq!(
            rig.as_pilot(bob, call_giving("vault", json!({"type": "deposit"}), give)).refusal(),
            reason
        );
    }
    assert_eq!(rig.player(bob).credits, 1000);
}

#[test]
fn each_player_has_a_key_that_no_other_pilot_can_call() {
    let mut rig = vault("keyed_by = 'player'");
    let [ada, bob] = ["ada", "bob"].map(|name| rig.create_player(name));
    rig.as_pilot(ada, call_giving("vault", json!({"type": "deposit"}), json!({"credits": 5})))
        .must();
    for address in ["vault/ada".to_owned(), format!("vault/{ada}")] {
        assert_eq!(
            rig.as_pilot(bob, call(&address, json!({"type": "withdraw", "after_s": 0}))).refusal(),
            "forbidden"
        );
    }
    for (player, deposits) in [(ada, 1), (bob, 0)] {
        let ServiceView::Shown(view) = rig.view(&format!("vault/{player}"), Some(player)) else {
            panic!()
        };
        assert_eq!(Json::value(&view), json!({"reader": player, "deposits": deposits}));
    }
}

#[test]
fn a_key_that_is_back_at_its_first_state_is_not_kept() {
    let mut rig = vault("keyed_by = 'name'");
    let ada = rig.create_player("ada");
    rig.as_pilot(ada, call_giving("vault/red", json!({"type": "deposit"}), json!({"credits": 5})))
        .must();
    assert_eq!(rig.state("vault/red"), json!({"deposits": 1}));
    rig.as_pilot(ada, call("vault/red", json!({"type": "withdraw", "after_s": 0}))).must();
    let totals = &rig.run_for(1.0).summary().totals.services.0["vault"];
    assert_eq!((totals.keys_made, totals.keys_ended), (1, 1));
}

#[test]
fn services_call_each_other_with_gifts_and_ask_about_the_galaxy() {
    let front = r#"
        const STATE = #{ replies: #{} };
        const PILOT_CALLS = #{ pass: #{ type_of_call: "string" } };
        fn pilot_pass(pilot, fields) {
            call_service("back", #{ type: fields.type_of_call }, given(), fields.type_of_call);
            query(#{ type: "player", player: pilot.id }, "player");
        }
        fn reply(tag, reply) {
            this.replies[tag] = if tag == "player" { reply.data.credits } else { [reply.reason, reply.data, credits()] };
        }"#;
    let back = r#"
        const BACKEND_CALLS = #{ keep: #{}, spurn: #{} };
        fn backend_keep(caller, fields) { caller }
        fn backend_spurn(caller, fields) { refuse("no") }"#;
    let mut rig = Rig::new("A-B", &[&script("front", "", front), &script("back", "", back)]);
    let ada = rig.create_player("ada");
    for kind in ["keep", "spurn"] {
        rig.as_pilot(
            ada,
            call_giving(
                "front",
                json!({"type": "pass", "type_of_call": kind}),
                json!({"credits": 10}),
            ),
        )
        .must();
    }
    let replies = json!({"keep": [null, "front", 0], "spurn": ["no", null, 10], "player": 980});
    assert_eq!(rig.state("front")["replies"], replies);
    assert_eq!(rig.as_pilot(ada, call("back", json!({"type": "keep"}))).refusal(), "malformed");
}

#[test]
fn a_scenario_switches_commands_off_and_a_service_refuses_them_with_its_own_reason() {
    let customs =
        r#"fn review_travel(pilot, command) { if command.to == "B" { refuse("closed_border") } }"#;
    let off = "players.disabled_commands = ['give_credits']";
    let mut rig = Rig::new("A-B A-C", &[off, &script("customs", "", customs)]);
    let [ada, _] = ["ada", "bob"].map(|name| rig.create_player(name));
    let ship = rig.spawn_ship("ada", zone('A'));
    assert_eq!(
        rig.as_pilot(ada, json!({"type": "give_credits", "to": "bob", "credits": 1})).refusal(),
        "disabled"
    );
    assert_eq!(
        rig.as_pilot(ada, json!({"type": "travel", "ship": ship, "to": "B"})).refusal(),
        "closed_border"
    );
    let journey = rig.as_pilot(ada, json!({"type": "travel", "ship": ship, "to": "C"})).must();
    assert_eq!(
        rig.as_pilot(ada, json!({"type": "reroute", "journey": journey, "to": "B"})).refusal(),
        "closed_border"
    );
}

#[test]
fn docking_obeys_a_players_own_standing() {
    let mut rig = Rig::new("A-B", &[YARD]);
    let ada = rig.create_player("ada");
    let dock = json!({"type": "dock", "ship": rig.spawn_ship("ada", zone('A')), "station": "0"});
    rig.as_backend(
        json!({"type": "set_standing", "faction": "Azure", "player": "ada", "standing": "hated"}),
    )
    .must();
    assert!(!rig.as_pilot(ada, dock.clone()).accepted);
    rig.as_backend(json!({"type": "set_standing", "faction": "Azure", "player": "ada"})).must();
    rig.as_pilot(ada, dock).must();
}

#[test]
fn what_is_paid_to_a_deleted_player_is_written_off() {
    let mut rig = vault("");
    let ada = rig.create_player("ada");
    rig.as_backend(
        json!({"type": "grant_to_hangar", "player": "ada", "station": "0", "item": "shield"}),
    )
    .must();
    let item = rig.player(ada).hangars.values().next().unwrap().items[0].id.to_string();
    let give = json!({"credits": 300, "items": [item], "from_hangar": "0"});
    rig.as_pilot(ada, call_giving("vault", json!({"type": "deposit"}), give)).must();
    rig.as_pilot(ada, call("vault", json!({"type": "withdraw", "after_s": 60}))).must();
    rig.as_backend(json!({"type": "delete_player", "player": "ada"})).must();
    // The rig's audit finds whatever is lost without an entry in the ledger.
    assert!(rig.run_for(70.0).state("vault").is_null());
}

#[test]
fn a_deleted_players_key_is_forgotten() {
    let mut rig = vault("keyed_by = 'player'");
    let ada = rig.create_player("ada");
    rig.as_pilot(ada, call_giving("vault", json!({"type": "deposit"}), json!({"credits": 5})))
        .must();
    rig.as_backend(json!({"type": "delete_player", "player": "ada"})).must();
    let totals = &rig.run_for(20.0).summary().totals.services.0["vault"];
    assert_eq!(totals.keys_made, totals.keys_ended);
    let transfers = rig.events("credits_transferred", &["cause", "credits"]);
    assert!(transfers.iter().any(|it| it.ends_with("taking 5")), "{transfers:?}");
}

#[test]
fn short_timers_beside_a_long_one_leave_nothing_behind() {
    let source = r#"
        fn start() { set_timer("long", 86400); set_timer("short", 1) }
        fn timer(name, data) { if name == "short" { command(#{ type: "noop" }, 0) } }
        fn reply(tag, reply) { set_timer("short", 1) }"#;
    let mut rig = Rig::new("A-B", &[&script("clock", "", source)]);
    let [early, late] = [(); 2].map(|()| rig.run_for(20.0 * MINUTE).saved_bytes());
    assert!(late < early + 1000, "{early} and then {late}");
}

#[test]
fn parcels_count_against_the_budget_for_state() {
    let mut rig = vault("budget.state_bytes = 256");
    let ada = rig.create_player("ada");
    rig.as_backend(json!({"type": "grant_to_hangar", "player": "ada", "station": "0", "good": "ore", "units": 9})).must();
    let deposit = call_giving(
        "vault",
        json!({"type": "deposit"}),
        json!({"goods": {"ore": 1}, "from_hangar": "0"}),
    );
    let accepted = [(); 4].map(|()| rig.as_pilot(ada, deposit.clone()).accepted);
    assert_eq!(accepted, [true, true, true, false]);
}
