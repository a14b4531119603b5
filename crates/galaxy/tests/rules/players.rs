//! Players' gifts, fleets, journeys, tolls and jobs, as in `docs/serving.md` and `docs/api.md`.

use orrery_kernel::Id;
use orrery_model::{
    AdminCommand, Party, PlayerCommand, Rejection, Routing, ShipHolder, ShipOrder, Trade,
};

use crate::rig::*;

const TOLL_AT_B: &str = "claims = [{ system = 'B', owner = 'Crimson', toll = 10 }]";

fn travel(party: Party, to: char, purse: Option<u64>) -> PlayerCommand {
    PlayerCommand::Travel { party, to: zone(to), routing: Routing::default(), purse }
}

fn form(ships: &[Id]) -> PlayerCommand {
    PlayerCommand::Form { fleet: "wing".into(), ships: ships.to_vec(), from: None }
}

/// Azure owns A, where it needs patrols. Its corporation has only a tug, which takes none of them.
fn with_job_board(changes: &str) -> Rig {
    let scenario = "factions = [{ name = 'Azure', home = 'A' }]\njobs.patrol_shift = '90s'";
    Rig::new("A-B", &[&economy(Trade::Tow, 1), scenario, changes])
}

/// The numbers of the patrols that Azure's board keeps open for players.
fn open_patrols(rig: &mut Rig) -> Vec<u64> {
    rig.open_jobs(Trade::Patrol).iter().map(|job| job.number.unwrap()).collect()
}

#[test]
fn a_gift_of_credits_moves_whole_or_not_at_all() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    let bob = rig.create_player("bob");
    let mut give =
        |to: &str, credits| rig.command(ada, PlayerCommand::GiveCredits(to.into(), credits));
    assert_eq!(give("bob", 300), DONE);
    assert_eq!(give("bob", 701), rejected(Rejection::NoCredits));
    assert_eq!(give("nobody", 700), rejected(Rejection::NoSuchPlayer));
    assert_eq!(rig.player(ada).credits, 700);
    assert_eq!(rig.player(bob).credits, 1300);
}

#[test]
fn a_fleet_travels_together_and_its_purse_comes_back_less_the_tolls() {
    let mut rig = Rig::new("A-B B-C", &[TOLL_AT_B]);
    let ada = rig.create_player("ada");
    let ships = ['A', 'A', 'B'].map(|name| rig.spawn_ship("ada", zone(name)));
    let set_out = || travel(Party::Fleet("wing".into()), 'C', Some(100));
    assert_eq!(rig.command(ada, set_out()), rejected(Rejection::NoSuchFleet));
    assert_eq!(rig.command(ada, form(&ships)), DONE);
    assert_eq!(rig.command(ada, set_out()), rejected(Rejection::Scattered));
    assert_eq!(rig.command(ada, PlayerCommand::Disband("wing".into())), DONE);
    assert_eq!(rig.command(ada, form(&ships[..2])), DONE);

    let journey = made(rig.command(ada, set_out()));
    let under_way = rig.player(ada);
    assert_eq!(under_way.credits, 900);
    assert_eq!(under_way.ships[&ships[0]].journey(), Some(journey));
    assert_eq!(rig.command(ada, set_out()), rejected(Rejection::Travelling));

    let arrived = rig.run_until(2.0 * MINUTE).player(ada);
    assert_eq!(arrived.credits, 990);
    assert_eq!(
        ships.map(|ship| arrived.ships[&ship].holder),
        ['C', 'C', 'B'].map(|name| ShipHolder::Zone(zone(name)))
    );
}

#[test]
fn a_players_stranded_ship_gives_up_where_it_is_when_its_patience_ends() {
    let mut rig = Rig::new("A-B B-C", &[TOLL_AT_B]);
    let ada = rig.create_player("ada");
    let ship = rig.spawn_ship("ada", zone('A'));
    made(rig.command(ada, travel(Party::Ship(ship), 'C', Some(9))));
    rig.run_until(40.0 * MINUTE);
    // The journey gives up 30 minutes later, and its ship arrives one mail delay after that.
    assert_eq!(rig.events("stranded", &["zone"]), ["62.4s B"]);
    assert_eq!(rig.events("arrived", &["zone"]), ["1862.6s B"]);
    assert_eq!(rig.events("order_ended", &["order", "failure"]), ["1862.8s travel no_credits"]);
    assert_eq!(rig.player(ada).credits, 1000);
}

#[test]
fn a_player_sets_the_toll_only_of_gates_that_it_was_granted_and_up_to_the_highest() {
    let mut rig = Rig::new("A-B", &["claims = [{ system = 'A', owner = 'Azure' }]"]);
    let ada = rig.create_player("ada");
    let grant = |name| AdminCommand::Gates(zone(name), Some("ada".into()));
    let set_toll = |credits| PlayerCommand::SetToll(zone('A'), Some(credits));
    assert_eq!(rig.command(ada, set_toll(200)), rejected(Rejection::NotYourGate));
    assert_eq!(rig.admin(grant('B')), rejected(Rejection::NotYourGate));
    assert_eq!(rig.admin(grant('A')), DONE);
    assert_eq!(rig.command(ada, set_toll(200)), DONE);
    assert_eq!(rig.command(ada, set_toll(201)), rejected(Rejection::OverLimit));
    assert_eq!(rig.chart().toll(zone('A'), CRIMSON), 200);
}

#[test]
fn a_job_is_open_from_the_next_strategic_tick_to_one_player_and_pays_when_it_is_done() {
    let mut rig = with_job_board("");
    // The first strategic tick comes within a second of the start, and the next a minute later.
    let ada = rig.run_until(1.0).create_player("ada");
    let bob = rig.create_player("bob");
    let ship = rig.spawn_ship("ada", zone('A'));
    assert_eq!(open_patrols(&mut rig), [0; 0]);
    let patrols = open_patrols(rig.run_until(MINUTE + 1.0));
    assert_eq!(patrols.len(), 3);

    let take = || PlayerCommand::TakeJob(patrols[0]);
    assert_eq!(rig.command(ada, take()), DONE);
    assert_eq!(rig.command(bob, take()), rejected(Rejection::NoSuchJob));
    assert_eq!(rig.command(ada, PlayerCommand::Order(ship, ShipOrder::Patrol)), DONE);
    assert_eq!(rig.run_for(80.0).player(ada).credits, 1000);
    let paid = rig.run_for(20.0).player(ada);
    assert_eq!(paid.credits, 1000 + 800);
    assert!(paid.jobs.is_empty());
}

#[test]
fn a_player_holds_at_most_eight_jobs_and_earns_nothing_for_one_that_it_abandons() {
    let mut rig = with_job_board("players.open_jobs = 9");
    let ada = rig.create_player("ada");
    let patrols = open_patrols(rig.run_until(MINUTE + 1.0));
    for &job in &patrols[..8] {
        assert_eq!(rig.command(ada, PlayerCommand::TakeJob(job)), DONE);
    }
    let take_ninth = || PlayerCommand::TakeJob(patrols[8]);
    assert_eq!(rig.command(ada, take_ninth()), rejected(Rejection::OverLimit));
    assert_eq!(rig.command(ada, PlayerCommand::AbandonJob(patrols[0])), DONE);
    assert_eq!(rig.command(ada, take_ninth()), DONE);
    assert_eq!(rig.events("job_ended", &["done", "failure"]), ["70s 0 cancelled"]);
    assert_eq!(rig.player(ada).credits, 1000);
}
