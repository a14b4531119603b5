//! Corporations, the job board and upkeep, as in `docs/economy.md`.

use orrery_model::Trade;

use crate::rig::*;

/// Azure owns A, and has one corporation whose ships are all of one trade. B and C are wild.
fn corporation(trade: Trade, ships: usize, changes: &str) -> Rig {
    let scenario = "factions = [{ name = 'Azure', home = 'A' }]\njobs.patrol_shift = '90s'";
    Rig::new("A-B B-C", &[&economy(trade, ships), scenario, changes])
}

#[test]
fn the_board_gives_each_idle_ship_a_job_at_a_strategic_tick_and_pays_when_it_is_done() {
    let mut rig = corporation(Trade::Patrol, 2, "");
    assert_eq!(rig.run_until(MINUTE).summary().totals.ledger.moved.rewards, 0);
    assert_eq!(rig.run_until(2.5 * MINUTE).summary().totals.ledger.moved.rewards, 2 * 800);
    assert_eq!(rig.events("task_completed", &[]).len(), 2);
    // The ships are idle after 90 s, and wait for the strategic tick at two minutes.
    assert_eq!(
        rig.events("task_assigned", &["trade", "zone", "reward"]),
        ["0.6s patrol A 800", "0.6s patrol A 800", "120.6s patrol A 800", "120.6s patrol A 800"]
    );
}

#[test]
fn a_poor_government_offers_only_what_its_treasury_holds() {
    let mut rig = corporation(Trade::Patrol, 3, "economy.credits_per_system = 1000");
    let rewards = rig.run_until(1.0).events("task_assigned", &["reward"]);
    assert_eq!(rewards, ["0.6s 800", "0.6s 200", "0.6s 0"]);
}

#[test]
fn the_factions_zones_and_their_wild_neighbours_are_each_surveyed_once() {
    let mut rig = corporation(Trade::Survey, 3, "");
    rig.run_until(60.0 * MINUTE);
    assert_eq!(rig.events("task_assigned", &["zone", "reward"]), ["0.6s B 500", "0.6s A 500"]);
    assert_eq!(rig.summary().totals.ledger.moved.rewards, 2 * 500);
}

#[test]
fn treasuries_start_with_their_reserves_and_pay_upkeep_by_the_hour() {
    // Tugs have no work here. Accounts are kept every ten minutes, from the start.
    let mut rig = corporation(Trade::Tow, 6, "");
    let ledger = rig.run_until(55.0 * MINUTE).summary().totals.ledger;
    assert_eq!(ledger.minted.founding, 80_000 + 6 * 15_000);
    assert_eq!(ledger.spent.ship_upkeep, 6 * 50);
    assert_eq!(ledger.spent.system_upkeep, 600);
}
