//! Hops, tolls, blockades and steering, as in `docs/galaxy.md`.
//!
//! A hop comes every 30 s, and is committed one mail delay of 0.2 s before it happens.

use orrery_kernel::Tick;
use orrery_model::Steering;
use orrery_model::sight::{ActorQuery, JourneyView};

use crate::rig::*;

/// The short way from A to D is through C, and the long way is through E and F.
const GATES: &str = "A-B B-C C-D B-E E-F F-D";
const TOLL_AT_B: &str = "claims = [{ system = 'B', owner = 'Crimson', toll = 10 }]";

/// One Azure hauler sets out from A to D. `keys` are more keys of its fleet.
fn trip(keys: &str, changes: &[&str]) -> Rig {
    let fleet =
        format!("[[fleets]]\nfaction = 'Azure'\nships = ['hauler']\nfrom = 'A'\nto = 'D'\n{keys}");
    Rig::new(GATES, &[&[fleet.as_str()], changes].concat())
}

fn course(rig: &mut Rig) -> JourneyView {
    rig.ask(rig.journey(), ActorQuery::Course)
}

#[test]
fn a_fleet_hops_once_each_hop_time_and_arrives_when_it_said_it_would() {
    let mut rig = trip("", &[]);
    let course = course(rig.run_until(45.0));
    assert_eq!(course.zone, zone('B'));
    assert_eq!(course.route, [zone('C'), zone('D')]);
    assert_eq!(course.eta, Some(Tick(90 * 30)));

    rig.run_until(5.0 * MINUTE);
    assert_eq!(rig.events("left", &["zone"]), ["30s A", "60s B", "90s C"]);
    assert_eq!(rig.events("entered", &["zone"]), ["30s B", "60s C", "90s D"]);
    assert_eq!(rig.events("arrived", &["zone"]), ["90s D"]);
}

#[test]
fn a_toll_goes_from_the_purse_to_the_owner_of_the_zone_that_is_left() {
    let mut rig = trip("purse = 25", &[TOLL_AT_B]);
    assert_eq!(course(rig.run_until(45.0)).purse, 25);
    assert_eq!(course(rig.run_until(75.0)).purse, 15);

    let tolls = rig.events("toll_paid", &["zone", "by", "to", "credits"]);
    assert_eq!(tolls, ["60s B Azure Crimson 10"]);
    assert_eq!(rig.summary().census.factions[&CRIMSON].credits, 10);
}

#[test]
fn neither_the_owners_fleets_nor_its_enemies_pay_a_toll() {
    let own_gate = "claims = [{ system = 'B', owner = 'Azure', toll = 10 }]";
    let war = "wars = [{ between = ['Azure', 'Crimson'] }]";
    for changes in [&[own_gate][..], &[TOLL_AT_B, war]] {
        let mut rig = trip("purse = 25\nprefer = 'shortest'", changes);
        assert_eq!(course(rig.run_until(75.0)).purse, 25);
        assert_eq!(rig.events("entered", &["zone"]), ["30s B", "60s C"]);
    }
}

#[test]
fn the_cheapest_route_goes_round_a_toll_that_the_shortest_pays() {
    let entered = |keys: &str| {
        let toll_at_c = "claims = [{ system = 'C', owner = 'Crimson', toll = 10 }]";
        trip(keys, &[toll_at_c]).run_until(5.0 * MINUTE).events("entered", &["zone"])
    };
    assert_eq!(entered("purse = 10\nprefer = 'shortest'"), ["30s B", "60s C", "90s D"]);
    assert_eq!(entered("purse = 10\nprefer = 'cheapest'"), ["30s B", "60s E", "90s F", "120s D"]);
}

#[test]
fn a_stranded_fleet_hops_as_soon_as_a_top_up_covers_the_toll() {
    let mut rig = trip("purse = 4", &[TOLL_AT_B]);
    rig.run_until(70.0).steer(Steering::TopUp(5));
    assert_eq!(course(rig.run_until(80.0)).eta, None);
    rig.steer(Steering::TopUp(1)).run_until(5.0 * MINUTE);

    assert_eq!(rig.events("stranded", &["zone", "to", "toll", "purse"]), ["59.8s B C 10 4"]);
    assert_eq!(rig.events("entered", &["zone"]), ["30s B", "80.2s C", "110.2s D"]);
    assert_eq!(rig.summary().totals.ledger.minted.grants, 6);
}

#[test]
fn a_blockade_halts_or_reroutes_a_fleet_as_its_routing_says() {
    let blockade = "blockades = [{ system = 'C', by = 'Crimson', from = '40s', until = '100s' }]";
    let mut halting = trip("at_blockade = 'halt'", &[blockade]);
    halting.run_until(5.0 * MINUTE);
    assert_eq!(halting.events("blockaded", &["zone", "to"]), ["59.8s B C"]);
    assert_eq!(halting.events("blockade_lifted", &["zone"]), ["100s C"]);
    // The fleet tries the gate again only once each hop time.
    assert_eq!(halting.events("entered", &["zone"]), ["30s B", "120s C", "150s D"]);

    let mut rerouting = trip("at_blockade = 'reroute'", &[blockade]);
    rerouting.run_until(5.0 * MINUTE);
    assert_eq!(rerouting.events("rerouted", &["zone", "to"]), ["59.8s B D"]);
    assert_eq!(rerouting.events("entered", &["zone"]), ["30s B", "60s E", "90s F", "120s D"]);
}

#[test]
fn a_cancel_stops_the_fleet_where_it_is_unless_its_hop_is_committed() {
    let cancelled_at = |seconds: f64| {
        let mut rig = trip("", &[]);
        rig.run_until(seconds).steer(Steering::Cancel).run_until(5.0 * MINUTE);
        [rig.events("cancelled", &["zone", "after_jump"]), rig.events("arrived", &["zone"])]
    };
    assert_eq!(cancelled_at(59.7), [["59.7s B false"], ["59.9s B"]]);
    assert_eq!(cancelled_at(59.9), [["59.9s C true"], ["60.1s C"]]);
}

#[test]
fn a_reroute_keeps_the_time_spent_in_the_zone_and_one_to_nowhere_is_refused() {
    let mut rig = trip("", &[]);
    rig.run_until(40.0).steer(Steering::Reroute(zone('Z')));
    rig.run_until(45.0).steer(Steering::Reroute(zone('F'))).run_until(5.0 * MINUTE);
    assert_eq!(rig.events("steering_refused", &["reason"]), ["40s no_route"]);
    assert_eq!(rig.events("rerouted", &["zone", "to"]), ["45s B F"]);
    assert_eq!(rig.events("entered", &["zone"]), ["30s B", "60s E", "90s F"]);
    assert_eq!(rig.events("arrived", &["zone"]), ["90s F"]);
}
