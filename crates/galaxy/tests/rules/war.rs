//! War, peace and conquest, as in `docs/factions.md`.

use orrery_model::{AdminCommand, Rejection, Trade};

use crate::rig::*;

const WAR: &str = "wars = [{ between = ['Azure', 'Crimson'] }]";

/// Azure's fighters wait in B, which is Crimson's and has no defenders.
fn occupation(fighters: usize, wars: &str) -> Rig {
    let scenario = format!(
        "sites = [{{ system = 'B', owner = 'Crimson', kind = 'farm' }}]
        fleets = [{{ faction = 'Azure', ships = {:?}, from = 'B' }}]
        war.siege_time = '10m'",
        vec!["fighter"; fighters]
    );
    Rig::new("A-B", &[&scenario, wars])
}

#[test]
fn a_scheduled_war_makes_both_sides_hostile_at_its_time() {
    let mut rig = Rig::new("A-B", &["wars = [{ between = ['Azure', 'Crimson'], from = '7m' }]"]);
    assert!(!rig.run_until(419.9).chart().are_hostile(AZURE, CRIMSON));
    let chart = rig.run_until(420.1).chart();
    assert!(chart.are_hostile(AZURE, CRIMSON) && chart.are_hostile(CRIMSON, AZURE));
    assert_eq!(rig.events("war_declared", &["by", "on"]), ["420s Azure Crimson"]);
}

#[test]
fn a_war_ends_only_once_both_sides_have_offered_peace() {
    // A faction offers peace after 0.5 to 1.5 times `war_length`, by its aggression.
    let scenario = "
        factions = [
            { name = 'Azure', home = 'A', temperament.aggression = 0.0 },
            { name = 'Crimson', home = 'C', temperament.aggression = 1.0 },
        ]
        strategies.balanced = { war_length = '10m', surrender = 0 }";
    let mut rig = Rig::new("A-B B-C", &[&economy(Trade::Tow, 2), WAR, scenario]);
    assert!(rig.run_until(15.0 * MINUTE).chart().are_hostile(AZURE, CRIMSON));
    assert!(!rig.run_until(16.0 * MINUTE).chart().are_hostile(AZURE, CRIMSON));
    assert_eq!(rig.events("peace_made", &["by", "with"]), ["900.8s Azure Crimson"]);
}

#[test]
fn a_siege_that_lasts_its_time_takes_the_zone_and_its_stations() {
    let mut rig = occupation(3, WAR);
    let chart = rig.run_until(5.0 * MINUTE).chart();
    assert_eq!(chart.owner(zone('B')), Some(CRIMSON));
    assert!(chart.is_closed(zone('B'), CRIMSON, false));

    let chart = rig.run_until(11.0 * MINUTE).chart();
    assert_eq!(chart.owner(zone('B')), Some(AZURE));
    assert_eq!(chart.stations[0].owner, AZURE);
    // Each change takes one mail delay to reach the coordinator, and another to be published.
    assert_eq!(rig.events("siege_begun", &["zone", "by"]), ["0.4s B Azure"]);
    let conquests = rig.events("owner_changed", &["zone", "from", "to", "cause"]);
    assert_eq!(conquests, ["600.4s B Crimson Azure siege"]);
}

#[test]
fn too_few_ships_or_a_peace_makes_no_siege() {
    for mut rig in [occupation(2, WAR), occupation(3, "wars = []")] {
        assert_eq!(rig.run_until(30.0 * MINUTE).events("siege_begun", &[]), NO_EVENTS);
        assert_eq!(rig.chart().owner(zone('B')), Some(CRIMSON));
    }
}

/// Azure has three zones of five, which is lead enough for a coalition. Crimson and Gilt lie on
/// either side of it, and never surrender.
fn lopsided(changes: &[&str]) -> Rig {
    let scenario = "
        factions = [
            { name = 'Azure', home = 'C' },
            { name = 'Crimson', home = 'A' },
            { name = 'Gilt', home = 'E' },
        ]
        claims = [{ system = 'B', owner = 'Azure' }, { system = 'D', owner = 'Azure' }]
        strategies.balanced = { war_length = '10m', surrender = 0, readiness = 0 }";
    Rig::new("A-B B-C C-D D-E", &[&[&*economy(Trade::Tow, 3), scenario], changes].concat())
}

#[test]
fn a_coalition_lets_a_scripted_war_run_its_length() {
    for (from, peace) in [("0s", "600.8s"), ("5m", "900.8s")] {
        let war = format!("wars = [{{ between = ['Gilt', 'Crimson'], from = '{from}' }}]");
        let mut rig = lopsided(&[&war]);
        assert_eq!(rig.run_until(20.0 * MINUTE).events("peace_made", &[]), [peace]);
    }
}

#[test]
fn a_faction_that_wants_no_wars_declares_none_for_a_coalition() {
    let declared = |changes: &[&str]| {
        lopsided(changes).run_until(5.0 * MINUTE).events("war_declared", &["on", "is_coalition"])
    };
    let willing = "strategies.balanced.wars_per_week = 0.001";
    assert_eq!(declared(&[willing]), ["0.8s Azure true"; 2]);
    assert_eq!(declared(&["strategies.balanced.wars_per_week = 0"]), NO_EVENTS);
    assert_eq!(declared(&[willing, "strategies.balanced.most_wars = 0"]), NO_EVENTS);
    let meek = "factions = [
        { name = 'Azure', home = 'C' },
        { name = 'Crimson', home = 'A', temperament.aggression = 0 },
        { name = 'Gilt', home = 'E', temperament.aggression = 0 },
    ]";
    assert_eq!(declared(&[willing, meek]), NO_EVENTS);
}

#[test]
fn a_faction_that_keeps_no_navy_does_not_surrender_for_want_of_one() {
    let scenario = "
        factions = [{ name = 'Azure', home = 'A' }, { name = 'Crimson', home = 'B' }]
        strategies.balanced.war_length = '10m'";
    let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 2), WAR, scenario]);
    assert_eq!(rig.run_until(20.0 * MINUTE).events("peace_made", &[]), ["600.8s"]);
}

#[test]
fn gates_that_are_granted_as_their_zone_falls_are_either_given_or_refused() {
    let mut results = Vec::new();
    for tenths in 0..10 {
        let mut rig = occupation(3, WAR);
        made(rig.admin(AdminCommand::Enrol("cy".into(), CRIMSON)));
        rig.run_until(599.6 + f64::from(tenths) / 10.0);
        let result = rig.admin(AdminCommand::Gates(zone('B'), Some("cy".into())));
        let causes = rig.run_for(1.0).events("gates_transferred", &["cause"]);
        assert_eq!(causes.len(), if result.is_ok() { 2 } else { 0 }, "{causes:?}");
        results.push(result);
    }
    results.dedup();
    assert_eq!(results, [DONE, rejected(Rejection::NotYourGate)]);
}
