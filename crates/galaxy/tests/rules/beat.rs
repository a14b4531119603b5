//! The two speeds of mail, as in `docs/galaxy.md`.

use orrery_model::Trade;

use crate::rig::*;

const BEAT: &str = "mail_beat = '5s'";

#[test]
fn a_fleet_keeps_its_times_on_the_beat_and_only_its_arrival_waits() {
    let fleet = "fleets = [{ faction = 'Azure', ships = ['hauler'], from = 'A', to = 'C' }]";
    let mut rig = Rig::new("A-B B-C", &[BEAT, fleet, "galaxy.hop = '31s'"]);
    rig.run_until(2.0 * MINUTE);
    assert_eq!(rig.events("entered", &["zone"]), ["31s B", "62s C"]);
    assert_eq!(rig.events("arrived", &["zone"]), ["65s C"]);
}

#[test]
fn a_players_journey_is_as_quick_with_a_beat_as_without() {
    let [with, without] = [&[BEAT][..], &[]].map(|changes| {
        let mut rig = Rig::new("A-B B-C", changes);
        let ada = rig.run_until(11.0).pilot("ada", "hauler");
        made(rig.travel(ada, 'C'));
        rig.run_for(2.0 * MINUTE);
        ["departed", "entered", "order_ended"].map(|kind| rig.events(kind, &[]))
    });
    assert_eq!(with[2].len(), 1);
    assert_eq!(with, without);
}

#[test]
fn work_goes_on_whenever_an_input_interrupts_the_beat() {
    let home = "factions = [{ name = 'Azure', home = 'A' }]\njobs.patrol_shift = '90s'";
    // The strategic tick at ten minutes sets off the mail that hands out the jobs.
    for tick in (0..600).step_by(37) {
        let mut rig = Rig::new("A-B B-C", &[BEAT, &economy(Trade::Patrol, 6), home]);
        rig.run_until(10.0 * MINUTE + f64::from(tick) / 30.0).create_player("ada");
        let before = rig.summary().totals.activity.tasks_completed;
        let summary = rig.run_for(3.0 * 60.0 * MINUTE).summary();
        assert!(summary.totals.activity.tasks_completed > before);
        assert_eq!(summary.lost_mail, 0);
    }
}

#[test]
fn a_siege_that_begins_as_its_zone_changes_hands_is_charted() {
    let scenario = "
        factions = [{ name = 'Azure', home = 'D' }, { name = 'Crimson', home = 'A' }]
        fleets = [{ faction = 'Azure', ships = ['fighter', 'fighter', 'fighter'], from = 'B' }]
        journeys.interception_chance = 0
        fights.rout = 0
        economy.station_cost = 1
        strategies.balanced = { stations_per_week = 1000, surrender = 0 }";
    for beat in [BEAT, "mail_beat = 0"] {
        let changes = [beat, &economy(Trade::Survey, 4), scenario, WAR_WITH_CRIMSON];
        let mut rig = Rig::new("A-B B-C C-D", &changes);
        let is_settled = |_| rig.run_for(MINUTE).chart().owner(zone('B')) == Some(CRIMSON);
        assert!((0..300).any(is_settled));
        assert_eq!(rig.run_for(15.0).events("siege_begun", &[]).len(), 1, "{beat}");
    }
}
