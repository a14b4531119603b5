//! New content for a stored world.

use serde_json::json;

use crate::support::{SMALL, Sandbox};

const DEARER: &str = "--set catalog.goods.ore.price=9 \
    --set catalog.items.autocannon.behaviours.0.automatic_weapon.damage_hp.hi=40";

fn founded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("run {SMALL} --for 3m --store world.db"));
    sandbox
}

fn bytes(sandbox: &Sandbox) -> Vec<u8> {
    std::fs::read(sandbox.path("world.db")).unwrap()
}

#[test]
fn prices_and_equipment_change_at_a_seal_and_can_be_changed_back() {
    let sandbox = founded();
    let store = sandbox.store("world.db");
    let before = bytes(&sandbox);
    store.run(&format!("run {SMALL} {DEARER}")).assert_failed(2, &["ore.price", "--upgrade"]);
    let rehearsal = store.run(&format!("serve {SMALL} {DEARER} --dry-run --json")).json();
    assert_eq!(
        (
            &rehearsal["ok"],
            rehearsal["changes"].as_array().unwrap().len(),
            &rehearsal["changes"][0]
        ),
        (
            &json!(true),
            2,
            &json!({"key": "catalog.goods.ore.price", "from": 3, "to": 9, "refused": null})
        )
    );
    assert_eq!(store.run(&format!("run {SMALL} --dry-run")).stdout, "Nothing would change.\n");
    assert!(sandbox.run("serve duel --dry-run").stdout.contains("would be founded"));
    assert!(bytes(&sandbox) == before && !sandbox.path("orrery.db").exists());

    for copy in ["same.db", "sharded.db"] {
        store.order(&format!("backup {copy}"));
    }
    let go_on = |store: &str, options: &str| {
        let run = sandbox.json(&format!("run {SMALL} --for 6m --store {store} {options}"));
        assert_eq!((&run["audit"]["ok"], &run["resumed_from_tick"]), (&json!(true), &json!(5400)));
        run["digest"].clone()
    };
    let upgraded = go_on("world.db", &format!("{DEARER} --upgrade"));
    assert_eq!(upgraded, go_on("sharded.db", &format!("{DEARER} --upgrade --shards 3")));
    assert_ne!(upgraded, go_on("same.db", "--upgrade"));
    let replay = sandbox.json("replay world.db");
    assert_eq!((&replay["from_tick"], &replay["digest"]), (&json!(5400), &upgraded));

    // The new content is now the world's own, in a restored copy too.
    store.run(&format!("run {SMALL} --for 7m")).assert_failed(2, &["is 9, not 3"]);
    store
        .ctl("restore no.db --at 1m")
        .assert_failed(2, &["from tick 5400", "before the last upgrade"]);
    store.order("restore earlier.db --at 4m");
    let again = sandbox.json(&format!("run {SMALL} {DEARER} --for 6m --store earlier.db"));
    assert_eq!(again["digest"], upgraded);
    store.run(&format!("run {SMALL} --for 7m --upgrade --json")).json();
    assert_eq!(sandbox.json("replay world.db")["from_tick"], 10_800);
}

#[test]
fn what_stored_state_cannot_take_is_refused_and_nothing_is_written() {
    let sandbox = founded();
    let store = sandbox.store("world.db");
    let before = bytes(&sandbox);
    let cases = [
        ("--seed 99", "fixed when a world is founded"),
        ("--set tick_rate=20", "\n  tick_rate goes from 30 to 20"),
        ("--set navy.share=0.9", "navy.share goes from"),
        ("--set zones=17", "the map"),
        ("--set factions.0.brain=kiter.v1", "factions.0.brain"),
        ("--set catalog.designs.fighter.fittings.0.item=flak_cannon", "`fighter` is in use"),
        ("--set catalog.items.heatsink.behaviours=[]", "`heatsink` is in use"),
        ("--set recipes.meals.inputs.fuel=3", "`meals` is in use"),
    ];
    for (change, why) in cases {
        store.run(&format!("run {SMALL} {change} --upgrade")).assert_failed(2, &[why]);
        let rehearsal = store.run(&format!("run {SMALL} {change} --dry-run"));
        rehearsal.assert_failed(2, &[why]);
        assert!(rehearsal.stdout.contains("REFUSED"));
    }
    assert!(bytes(&sandbox) == before);
}

#[test]
fn new_entries_and_other_shapes_for_unused_ones_are_taken_and_built() {
    let sandbox = Sandbox::new();
    let world = "frontier --set zones=30 --set ships=300 --set live=0 --store world.db";
    sandbox.json(&format!("run {world} --for 1d"));
    let changes = [
        "catalog.goods.aether={price=3,mass_kg=1}",
        "catalog.designs.ace={extends='jet_dart',fittings=[{item='beam_laser',at=[1,2]}]}",
        "recipes.make_ace={time='5m',inputs={alloys=10,ice=5},builds='ace'}",
        "navy.designs=['ace']",
        "catalog.hulls.barge.price=9000",
        "catalog.items.jet.behaviours.0.thruster.thrust_n=50000",
        "catalog.designs.interceptor.fittings.0.item=flak_cannon",
        "recipes.meals.inputs.food=90",
        "galaxy.hop=2m",
        "stations.store_units=1000",
    ];
    let changes = changes.map(|it| format!("--set {it}")).join(" ");
    let run = sandbox.json(&format!("run {world} --for 3d {changes} --upgrade --events events"));
    assert_eq!((&run["audit"]["ok"], &run["quarantined"]), (&json!(true), &json!([])));
    let events = sandbox.read("events");
    let is_free = |it: &str| it.contains(r#""kind":"loaded""#) && it.contains(r#""credits":0"#);
    assert!(events.contains(r#""design":"ace""#) && !events.lines().any(is_free));
    let short_hop = changes.replace("galaxy.hop=2m", "galaxy.hop=10s");
    sandbox
        .run(&format!("run {world} --for 4d {short_hop} --upgrade"))
        .assert_failed(2, &["a beat of 5s", "`galaxy.hop`"]);
    let no_recipe = changes.replace("--set recipes.make_ace=", "--set recipes.other=");
    sandbox
        .run(&format!("run {world} --for 4d {no_recipe} --upgrade"))
        .assert_failed(2, &["`make_ace` is in use, for `ace`"]);
    sandbox.run(&format!("run {world} --for 4d --upgrade")).assert_failed(2, &["`ace` is in use"]);
}

#[test]
fn new_content_waits_for_a_seal() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    let served = store.start(&format!("serve {SMALL} --replay-budget 1h"));
    store.wait_for_team(1);
    let rehearsal = store.run(&format!("serve {SMALL} {DEARER} --dry-run"));
    assert!(rehearsal.stdout.ends_with("once the shards that run it have stopped.\n"));
    served.stop("KILL");
    let upgrade = format!("run {SMALL} {DEARER} --for 1m --upgrade --json");
    for command in [&upgrade.replace("--json", "--dry-run"), &upgrade] {
        store.run(command).assert_failed(2, &["not sealed", "with other content"]);
    }
    store.run(&format!("run {SMALL} --for 50s --json")).json();
    store.run(&upgrade).json();
}
