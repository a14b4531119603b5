//! Tests each model when it succeeds, is empty, is blocked and is unconnected.

use orrery_devices::DeviceModels;
use serde_json::{Value, json};

use crate::rig::{Rig, compile};

const ORE: &str = "{ good = 'ore', units = 5 }";
const ICE: &str = "{ good = 'ice', units = 9 }";

/// A vendor, a valve and an outlet, with these slots. `links` says whether each chute is there.
fn line([vendor, valve, outlet]: [&str; 3], links: [bool; 2]) -> Rig {
    let [to_valve, to_outlet] =
        [(links[0], "'valve'"), (links[1], "'outlet'")].map(|it| if it.0 { it.1 } else { "" });
    let mut rig = Rig::new(&format!(
        "devices = [
            {{ name = 'vendor', prefab = 'StructureVendingMachine', slots = [{vendor}], connections = [{to_valve}] }},
            {{ name = 'valve', prefab = 'StructureChuteDigitalValveLeft', slots = [{valve}], connections = [{to_outlet}] }},
            {{ name = 'outlet', prefab = 'StructureChuteOutlet', slots = [{outlet}] }},
        ]
        drivers = [{{ name = 'take', while = 'docked > 0', do = [{{ move = 'outlet', to = 'hold' }}] }}]"
    ));
    rig.network.trace();
    rig
}

/// Returns the outcome of the first move from a device.
fn move_outcome(rig: &mut Rig, from: &str) -> String {
    let mut moves =
        rig.network.take_trace().filter(|it| it.touches.len() == 2 && it.what.starts_with(from));
    moves.next().map_or("no attempt".into(), |it| it.what.rsplit(": ").next().unwrap().into())
}

#[test]
fn a_vending_machine_moves_one_stack_and_always_resets() {
    let check = |slots, linked, expected: &str, why: &str| {
        let mut rig = line(slots, [linked, true]);
        let state = rig
            .step(&["vendor.Activate = 2"])
            .read("vendor.Activate vendor.ExportCount vendor.slots valve.slots");
        assert_eq!((&*state, &*move_outcome(&mut rig, "vendor")), (expected, why));
    };
    check(
        ["{ good = 'ore', units = 5 }, { good = 'ice', units = 9 }", "", ""],
        true,
        "0 1 9 5",
        "5 ore",
    );
    check(["", "", ""], true, "0 0 0 0", "empty");
    check([ORE, ICE, ""], true, "0 0 5 9", "blocked");
    check([ORE, "", ""], false, "0 0 5 0", "unconnected");
    assert_eq!(
        line([ORE, "", ""], [true; 2]).step(&["vendor.Activate = 0"]).read("vendor.slots"),
        "5"
    );
}

#[test]
fn a_vending_machine_takes_the_chosen_slot_if_that_is_occupied_and_else_the_first() {
    for (slot, good) in [
        ("2", "ice"),
        ("1", "ore"),
        ("0", "ore"),
        ("3", "ore"),
        ("-1", "ore"),
        ("2.5", "ore"),
        ("1e12", "ore"),
    ] {
        let mut rig = line([&format!("{{}}, {ORE}, {ICE}"), "", ""], [true; 2]);
        rig.step(&[&format!("vendor.DispenseSlot = {slot}"), "vendor.Activate = 1"]);
        assert_eq!(rig.read("valve.slots.0.good"), good, "{slot}");
    }
}

#[test]
fn a_vending_machine_feeds_the_first_connected_valve_whichever_end_lists_the_chute() {
    let mut rig = Rig::new(&format!(
        "devices = [
            {{ name = 'lamp', prefab = 'Lamp', connections = ['vendor'] }},
            {{ name = 'first', prefab = 'StructureChuteDigitalValve', connections = ['vendor'] }},
            {{ name = 'second', prefab = 'StructureChuteDigitalValve', connections = ['vendor'] }},
            {{ name = 'vendor', prefab = 'StructureVendingMachine', slots = [{ORE}, {ORE}] }},
        ]"
    ));
    assert_eq!(
        rig.step(&["vendor.Activate = 1"; 2])
            .read("first.slots second.slots vendor.counters.activations"),
        "5 0 2"
    );
}

#[test]
fn a_valve_passes_its_item_only_while_open_and_clear() {
    let check = |slots, linked, open: u8, expected: &str, why: &str| {
        let mut rig = line(slots, [true, linked]);
        let state = rig
            .step(&[&format!("valve.Open = {open}")])
            .read("valve.slots outlet.slots valve.counters.passed");
        assert_eq!((&*state, &*move_outcome(&mut rig, "valve")), (expected, why));
    };
    check(["", ORE, ""], true, 1, "0 5 1", "5 ore");
    check(["", ORE, ""], true, 0, "5 0 0", "no attempt");
    check(["", "", ""], true, 1, "0 0 0", "no attempt");
    check(["", ORE, ICE], true, 1, "5 9 0", "blocked");
    check(["", ORE, ""], false, 1, "5 0 0", "unconnected");
}

#[test]
fn an_outlet_holds_its_item_and_blocks_the_chute_until_it_is_taken() {
    let mut rig = line([&format!("{ORE}, {ICE}"), "", ""], [true; 2]);
    let send = |rig: &mut Rig| {
        rig.step(&["valve.Open = 1", "vendor.Activate = 1"]).read("valve.slots outlet.slots")
    };
    assert_eq!([send(&mut rig), send(&mut rig), send(&mut rig)], ["0 5", "9 5", "9 5"]);
    rig.station.docked = 1;
    rig.station.room = 3;
    assert_eq!([send(&mut rig), send(&mut rig)], ["9 2", "9 2"], "the hold takes what fits");
    rig.station.room = 100;
    assert_eq!([send(&mut rig), send(&mut rig), send(&mut rig)], ["0 9", "0 0", "0 0"]);
    assert_eq!(rig.station.room, 89);

    let mut alone = line(["", ORE, ICE], [false; 2]);
    assert_eq!(alone.step(&["valve.Open = 1"]).step(&[]).read("outlet.slots.0.good"), "ice");
    let mut empty = line(["", "", ""], [true; 2]);
    empty.station.docked = 1;
    assert_eq!(move_outcome(empty.step(&[]), "outlet"), "empty");
}

#[test]
fn a_passive_device_keeps_what_it_is_given_and_does_nothing() {
    let mut rig = Rig::new(&format!(
        "devices = [
            {{ name = 'box', prefab = 'StructureVendingMachineSmall', fields = {{ Activate = 0 }}, memory = [1, 2], slots = [{ORE}], connections = ['valve'] }},
            {{ name = 'valve', prefab = 'StructureChuteDigitalValve' }},
        ]"
    ));
    rig.step(&["box.Activate = 1", "box.memory.1 = 7"]).step(&[]);
    assert_eq!(
        rig.read("box.Activate box.memory.0 box.memory.1 box.slots valve.slots"),
        "1 1 7 5 0"
    );
    assert_eq!(rig.plan.describe("box").unwrap().1, "passive");
    assert_eq!(rig.network.next_tick(0, || true), None);
}

#[test]
fn a_failure_names_the_device_the_model_and_its_version() {
    for (how, why) in
        [(1, "it was asked to"), (2, "a panic: it broke"), (3, "`Say` cannot be set to NaN")]
    {
        let mut rig = Rig::new("devices = [{ name = 'herald', prefab = 'CrierLarge' }]");
        rig.step(&[&format!("herald.Fail = {how}")]);
        assert_eq!(
            rig.network.fault().unwrap(),
            format!("device `herald` (test.crier@3) failed: {why}")
        );
        assert_eq!(rig.step(&["herald.Say = 1"]).read("herald.Say"), "0", "it has halted");
    }
}

#[test]
fn the_catalog_file_is_the_runtimes_list_and_each_selector_finds_its_model() {
    let file: Value =
        serde_json::from_str(include_str!("../../../../config/behaviour-catalog.json")).unwrap();
    assert_eq!(file, json!(Vec::from_iter(DeviceModels::default().listings())));
    for entry in file.as_array().unwrap() {
        let [exact, prefix] = ["exact", "prefix"].map(|it| entry["selector"][it].as_str());
        let prefab = exact.map_or_else(|| format!("{}Left", prefix.unwrap()), String::from);
        let plan = compile(&format!("devices = [{{ name = 'it', prefab = '{prefab}' }}]")).unwrap();
        let label = format!("{}@{}", entry["model"].as_str().unwrap(), entry["version"]);
        assert_eq!(plan.describe("it").unwrap().1, label.replace("passive@1", "passive"));
    }
    let mut models = DeviceModels::default();
    models.add::<crate::rig::Crier>().unwrap();
    assert!(
        models.add::<crate::rig::Crier>().is_err()
            && json!(Vec::from_iter(models.listings())) != file
    );
}

#[test]
fn a_users_model_reads_its_own_slots() {
    for (slots, seen) in [(ICE, r#"[Some(("ice", 9)), None]"#), ("", "[None, None]")] {
        let mut rig = Rig::new(&format!(
            "devices = [
                {{ name = 'a', prefab = 'Crier', slots = [{slots}] }},
                {{ name = 'b', prefab = 'Crier', slots = [{ORE}] }},
            ]"
        ));
        let signals = rig.step(&["a.Say = 8"]).signals();
        assert!(signals.ends_with(seen), "{signals}");
    }
}
