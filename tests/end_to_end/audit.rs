//! The audit holds, and notices when it should not.

use orrery_galaxy::{Actor, Galaxy, audit};
use orrery_kernel::{Lockstep, Snapshot, Tick};
use orrery_model::{Facing, Item, ItemId, Lot, PackedShip, Stowed};

use crate::support::{Stage, load};

fn faults(stage: &mut Lockstep<Galaxy>) -> Vec<String> {
    let summary = stage.summarise();
    audit(&summary.census, &summary.totals.ledger)
}

/// The audit's findings after `tamper` has had the ships of the travelling fleets.
fn faults_after(tamper: impl FnOnce(Vec<&mut Vec<PackedShip>>)) -> Vec<String> {
    let scenario = load("traffic", &["zones=10", "fleets=20"]);
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start, 2);
    stage.run_until(Tick(20_000)).unwrap();
    let mut saved: Snapshot<Galaxy> = stage.save();
    let cells = saved.partitions.iter_mut().flat_map(|partition| &mut partition.slots);
    let fleets = cells.filter_map(|cell| match &mut cell.actor {
        Actor::Journey(journey) => Some(&mut journey.ships),
        _ => None,
    });
    tamper(fleets.collect());
    let mut stage = Lockstep::new(&scenario.galaxy, saved, 3);
    stage.run_until(Tick(40_000)).unwrap();
    faults(&mut stage)
}

#[test]
fn the_audit_holds_at_any_moment() {
    let scenario = load(
        "frontier",
        &["zones=16", "ships=200", "live=4", "hop=20s", "navy.rest=2m", "war.siege_time=3m"],
    );
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start, 2);
    // A stride that catches ships, cargo and credits in the mail.
    for tick in (0..45_000).step_by(151) {
        stage.run_until(Tick(tick)).unwrap();
        assert_eq!(faults(&mut stage), [""; 0], "at tick {tick}");
    }
    let totals = stage.summarise().totals;
    assert!(totals.activity.delivered > 0 && totals.ledger.ships_destroyed.count > 0);
}

#[test]
fn the_audit_notices_a_lost_ship() {
    assert_eq!(faults_after(|_| {}), [""; 0]);
    let lost = faults_after(|mut fleets| fleets[3].clear());
    assert_eq!(lost, ["ships: 19 found, but the ledger leaves 20"]);
}

#[test]
fn the_audit_notices_a_double_that_hides_a_loss_and_cargo_from_nowhere() {
    let swapped = faults_after(|mut fleets| *fleets[0] = fleets[1].clone());
    assert_eq!(swapped, ["ships: the number is right, but one is missing and another doubled"]);
    let smuggled = faults_after(|mut fleets| {
        let ore = Lot::Stack { good: "ore".into(), units: 7 };
        fleets[0][0].hold.0.push(Stowed::new(ore, [1, 4], [0, 0], Facing::Forward));
    });
    assert_eq!(smuggled, ["ore: 7 found, but the ledger leaves 0"]);
}

#[test]
fn the_audit_notices_an_item_from_nowhere() {
    let smuggled = faults_after(|mut fleets| {
        let jet = Item::new(ItemId::new(fleets[0][0].id, 0), "jet".into(), 0.5, 1.0);
        fleets[0][0].hold.0.push(Stowed::new(Lot::Item(jet), [1, 4], [0, 0], Facing::Forward));
    });
    assert_eq!(smuggled, ["items: 1 found, but the ledger leaves 0"]);
}

#[test]
fn a_crash_at_any_tick_of_a_trade_doubles_nothing() {
    let scenario = "sites = [{ system = 'A', owner = 'Azure', kind = 'factory' }]
        fleets = [{ name = 'trader', faction = 'Azure', ships = ['hauler'], from = 'A' }]
        timeline = [
          { at = '0s', dock = 'trader' },
          { at = '3m', buy = { fleet = 'trader', good = 'parts', units = 20, credits = 1000 } },
          { at = '3m2s', undock = 'trader' },
          { at = '3m4s', travel = { fleet = 'trader', to = 'B', purse = 50 } },
        ]";
    let [mut steady, mut crashing] =
        [(); 2].map(|()| Stage::new("A-B", scenario, &["galaxy.hop=1s"]));
    crashing.run_until(5390);
    for tick in 5391..5650 {
        crashing.restore(|_| {}).run_until(tick).audited();
    }
    assert_eq!(crashing.story(&["loaded", "arrived"], &["units"]), ["loaded 20", "arrived"]);
    assert_eq!(crashing.audited().digest, steady.run_until(crashing.now).audited().digest);
}
