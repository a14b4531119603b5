//! The events for what changes hands, as in `docs/commands.md`.

use orrery_kernel::Id;
use orrery_model::sight::ActorQuery;
use orrery_model::{
    AdminCommand, Bid, CommandOutput, Job, Owner, Party, PlayerAdminOp, PlayerCommand, Routing,
    ShipChange, ShipOrder, StationId, Trade, player_id,
};

use crate::rig::*;

const AZURE_HAS_A: &str = "claims = [{ system = 'A', owner = 'Azure', toll = 10 }]";

/// Describes each transfer of a kind by its cause, its giver, its receiver and the further fields.
/// The first two players are called `ada` and `bob`, and Azure's government `Azure`.
fn transfers(rig: &mut Rig, kind: &str, fields: &[&str]) -> Vec<String> {
    let names = [
        (player_id(0).unwrap(), "ada"),
        (player_id(1).unwrap(), "bob"),
        (rig.chart().government(AZURE), "Azure"),
        (zone('A').actor(), "A"),
    ];
    let name = |party: &str| {
        let found = names.iter().find(|(id, _)| Id::parse(party) == Some(*id));
        found.map_or(party, |(_, name)| name).to_owned()
    };
    let fields = [&["cause", "giver", "receiver"], fields].concat();
    let describe = |line: String| {
        let mut words = Vec::from_iter(line.split(' ').skip(1).map(str::to_owned));
        for party in &mut words[1..=2] {
            *party = name(party);
        }
        words.join(" ")
    };
    rig.events(&format!("{kind}_transferred"), &fields).into_iter().map(describe).collect()
}

fn travel_to_b(ship: Id) -> PlayerCommand {
    let party = Party::Ship(ship);
    PlayerCommand::Travel { party, to: zone('B'), routing: Routing::default(), purse: Some(50) }
}

/// Ada's hauler is docked at a mine in A.
fn docked_at_a_mine() -> (Rig, Id, Id) {
    let mine = "sites = [{ system = 'A', owner = 'Azure', kind = 'mine' }]";
    let mut rig = Rig::new("A-B", &[AZURE_HAS_A, mine]);
    let ada = rig.create_player("ada");
    let owner = Owner::Player("ada".into());
    let ship =
        made(rig.admin(AdminCommand::Spawn { zone: zone('A'), design: "hauler".into(), owner }));
    assert_eq!(rig.command(ada, PlayerCommand::Order(ship, ShipOrder::Dock(StationId(0)))), DONE);
    rig.run_for(5.0 * MINUTE);
    (rig, ada, ship)
}

#[test]
fn credits_are_logged_when_they_change_hands_and_not_when_that_fails() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    rig.create_player("bob");
    for (to, credits) in [("bob", 300), ("bob", 701), ("bob", 0), ("nobody", 5), ("ada", 5)] {
        _ = rig.command(ada, PlayerCommand::GiveCredits(to.into(), credits));
    }
    let grant = PlayerAdminOp::Grant;
    let take = PlayerAdminOp::Take;
    for admin_op in [grant(50), take(9999), take(20), PlayerAdminOp::Delete] {
        _ = rig.admin(AdminCommand::Player("ada".into(), admin_op));
    }
    let expected = [
        "enrolment none ada 1000",
        "enrolment none bob 1000",
        "gift ada bob 300",
        "grant none ada 50",
        "taking ada none 20",
        "taking ada none 730",
    ];
    assert_eq!(transfers(&mut rig, "credits", &["credits"]), expected);
}

#[test]
fn a_ship_is_logged_from_its_spawn_through_a_gift_to_its_end() {
    let (mut rig, ada, ship) = docked_at_a_mine();
    let bob = rig.create_player("bob");
    assert_eq!(rig.command(ada, PlayerCommand::GiveShip("bob".into(), ship)), DONE);
    let expected = ["grant none ada hauler", "gift ada bob hauler"];
    assert_eq!(transfers(&mut rig, "ship", &["design"]), expected);

    let remove = AdminCommand::Ship { zone: zone('A'), ship, change: ShipChange::Remove };
    assert_eq!(rig.admin(remove), DONE);
    let destroyed = rig.events("destroyed", &["design", "player", "by_player"]);
    assert!(destroyed[0].ends_with(&format!("s hauler {bob} none")), "{destroyed:?}");
}

#[test]
fn cargo_is_logged_when_it_is_granted_taken_or_traded() {
    let (mut rig, ada, ship) = docked_at_a_mine();
    let changes = [
        ShipChange::Take("slugs".into(), 99_999),
        ShipChange::Grant("ore".into(), 3),
        ShipChange::Take("ore".into(), 2),
    ];
    for change in changes {
        _ = rig.admin(AdminCommand::Ship { zone: zone('A'), ship, change });
    }
    let bid = Bid { good: "ore".into(), units: 2, limit: None };
    let [cost, earned] = [ShipOrder::Buy(bid.clone()), ShipOrder::Sell(bid)].map(|order| match rig
        .command(ada, PlayerCommand::Order(ship, order))
    {
        Ok(CommandOutput::Traded { credits, .. }) => credits,
        other => panic!("{other:?}"),
    });
    let cargo = ["grant none ada 3", "taking ada none 2", "trade A ada 2", "trade ada A 2"];
    assert_eq!(transfers(&mut rig, "cargo", &["units"]), cargo);
    let credits = [format!("trade ada A {cost}"), format!("trade A ada {earned}")];
    assert_eq!(transfers(&mut rig, "credits", &["credits"])[1..], credits);
}

#[test]
fn gates_are_logged_with_their_last_keeper_even_if_the_chart_does_not_show_it_yet() {
    let mut rig = Rig::new("A-B", &[AZURE_HAS_A]);
    rig.create_player("ada");
    rig.create_player("bob");
    for keeper in ["ada", "bob", "bob"] {
        rig.submit_admin(None, AdminCommand::Gates(zone('A'), Some(keeper.into())));
    }
    rig.run_for(1.0);
    assert_eq!(rig.admin(AdminCommand::Player("bob".into(), PlayerAdminOp::Delete)), DONE);
    let expected = ["grant Azure ada", "grant ada bob", "taking bob Azure"];
    assert_eq!(transfers(&mut rig, "gates", &[]), expected);
}

#[test]
fn a_players_toll_is_logged_with_the_government_or_the_keeper_that_gets_it() {
    let mut rig = Rig::new("A-B", &[AZURE_HAS_A]);
    let ada = rig.create_player("ada");
    let bob = made(rig.admin(AdminCommand::Enrol("bob".into(), CRIMSON)));
    let [first, second] = [(); 2].map(|()| rig.spawn_ship("bob", zone('A')));
    made(rig.command(bob, travel_to_b(first)));
    rig.run_for(2.0 * MINUTE);
    assert_eq!(rig.admin(AdminCommand::Gates(zone('A'), Some("ada".into()))), DONE);
    assert_eq!(rig.command(ada, PlayerCommand::SetToll(zone('A'), Some(40))), DONE);
    made(rig.command(bob, travel_to_b(second)));
    rig.run_for(2.0 * MINUTE);
    let expected = ["toll bob Azure 10 A", "toll bob ada 40 A"];
    assert_eq!(transfers(&mut rig, "credits", &["credits", "zone"])[2..], expected);
}

#[test]
fn what_a_players_fleet_loses_and_finds_in_transit_is_logged() {
    let event = "transit_events.wreck = { chance = 1, wait = '1s', default = 'loot', \
        choices = { loot = { costs = 5, finds = 400 } } }";
    let mut rig = Rig::new("A-B", &[event]);
    let ada = rig.create_player("ada");
    let ship = rig.spawn_ship("ada", zone('A'));
    made(rig.command(ada, travel_to_b(ship)));
    assert_eq!(rig.run_for(5.0 * MINUTE).player(ada).credits, 1395);
    let expected = ["transit_event ada none 5", "transit_event none ada 400"];
    assert_eq!(transfers(&mut rig, "credits", &["credits"])[1..], expected);
}

#[test]
fn a_jobs_reward_is_logged_for_a_player() {
    let scenario = "factions = [{ name = 'Azure', home = 'A' }]\njobs.patrol_shift = '90s'";
    let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), scenario]);
    let ada = rig.create_player("ada");
    let ship = rig.spawn_ship("ada", zone('A'));
    let government = rig.run_until(MINUTE + 1.0).chart().government(AZURE);
    let jobs: Vec<Job> = rig.ask(government, ActorQuery::Jobs);
    let patrol = jobs.iter().find(|job| job.work.trade() == Trade::Patrol).unwrap();
    assert_eq!(rig.command(ada, PlayerCommand::TakeJob(patrol.number.unwrap())), DONE);
    assert_eq!(rig.command(ada, PlayerCommand::Order(ship, ShipOrder::Patrol)), DONE);
    rig.run_for(100.0);
    assert_eq!(transfers(&mut rig, "credits", &["credits"])[1..], ["reward Azure ada 800"]);
}
