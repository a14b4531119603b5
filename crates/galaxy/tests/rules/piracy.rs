//! How a faction answers raiders, as in `docs/factions.md`.

use orrery_model::Trade;

use crate::rig::*;

const HOUR: f64 = 60.0 * MINUTE;

/// Azure's food goes from A to C. Two of Crimson's fighters lie in B, which is nobody's.
const AMBUSH: &str = "
    factions = [{ name = 'Azure' }, { name = 'Crimson', home = 'D', trade_shares = { tow = 1 } }]
    wars = [{ between = ['Azure', 'Crimson'] }]
    sites = [{ system = 'A', owner = 'Azure', kind = 'fields' }, { system = 'C', owner = 'Azure', kind = 'town' }]
    fleets = [{ faction = 'Crimson', ships = ['fighter', 'fighter'], from = 'B' }]
    station_kinds = { fields.recipes = ['growing'], town.recipes = ['eating'] }
    recipes.growing = { time = '10m', outputs = { food = 300 } }
    recipes.eating = { time = '10m', inputs = { food = 300 }, pays = 2000 }
    strategies.balanced.war_length = '99d'
    damping.on = false
    journeys.interception_chance = 1.0
    jobs.patrol_shift = '10m'
    fights = { settle = 'strength_ratio', strength_ratio.loser_losses = 1.0 }";

fn ambush(gates: &str, changes: &str) -> Rig {
    Rig::new(
        &format!("{gates} B-D"),
        &[&economy(Trade::Haul, 24), AMBUSH, "trades.patrol.share = 0.6", changes],
    )
}

fn escorts(rig: &Rig) -> Vec<String> {
    let assigned = rig.events("task_assigned", &["escorts"]);
    let sizes = assigned.iter().map(|line| line.split_once(' ').unwrap().1.to_owned());
    sizes.filter(|size| size != "none").collect()
}

#[test]
fn a_hauler_that_cannot_avoid_raiders_gets_an_escort() {
    // Nobody is destroyed here, so the raiders are still there when an escort comes.
    let harmless = "fights.strength_ratio = { loser_losses = 0.0, winner_losses = 0.0 }";
    let mut rig = ambush("A-B B-C", harmless);
    rig.run_until(6.0 * HOUR);
    assert!(escorts(&rig).contains(&"4".to_owned()), "{:?}", escorts(&rig));
    assert!(rig.events("departed", &["ships"]).iter().any(|it| it.ends_with(" 5")));
    // The corporation has few patrol ships, so they must have come back from one escort to form another.
    assert!(escorts(&rig).len() > 1);

    let mut with_detour = ambush("A-B B-C A-E E-F F-C", harmless);
    assert_eq!(escorts(with_detour.run_until(6.0 * HOUR)), NO_EVENTS);
    let mut forbidden = ambush("A-B B-C", &format!("{harmless}\njobs.max_escorts = 0"));
    assert_eq!(escorts(forbidden.run_until(6.0 * HOUR)), NO_EVENTS);
}

#[test]
fn a_player_who_destroys_a_raider_gets_its_bounty_live_or_off_screen() {
    for (settle, bounty) in [("strength_ratio", 0.5), ("live", 0.5), ("strength_ratio", 0.0)] {
        let changes = format!(
            "trades.patrol.share = 0\nfights.settle = '{settle}'\nwar.bounty = {bounty}\nsystems.radius_m = 600\nplayers.absent_ships = 'brain'"
        );
        let mut rig = ambush("A-B B-C", &changes);
        let ada = rig.run_until(6.0 * HOUR).create_player("ada");
        let before = rig.player(ada).credits;
        for _ in 0..8 {
            rig.spawn_ship("ada", zone('B'));
        }
        let gained = rig.run_for(30.0 * MINUTE).player(ada).credits - before;
        let posted = rig.events("bounty_posted", &["zone", "ships", "credits"]);
        if bounty == 0.0 {
            assert_eq!((gained, posted.len()), (0, 0));
            continue;
        }
        assert!(
            gained > 0 && posted[0].ends_with(&format!(" B 2 {gained}")),
            "{settle}: {gained} of {posted:?}"
        );
        assert_eq!(rig.events("bounty_paid", &[]).len(), 2);
    }
}

#[test]
fn a_players_own_ship_gets_no_bounty_on_its_head() {
    let mut rig = ambush("A-B B-C", "fleets = []\ntrades.patrol.share = 0");
    made(rig.admin(orrery_model::AdminCommand::Enrol("mal".into(), CRIMSON)));
    rig.spawn_ship("mal", zone('B'));
    assert_ne!(rig.run_until(6.0 * HOUR).events("intercepted", &[]), NO_EVENTS);
    assert_eq!(rig.events("bounty_posted", &[]), NO_EVENTS);
}
