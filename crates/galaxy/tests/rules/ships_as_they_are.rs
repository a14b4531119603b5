//! A ship is the same ship whether it is docked, flying or off screen, as in `docs/ships.md`.

use orrery_model::{Action, PlayerCommand, Rejection, ShipChange, ShipOrder};

use crate::rig::*;

const PORT: &str = "sites = [{ system = 'A', owner = 'Azure', kind = 'mine' }]
    players.grace = '1s'";

/// Takes every fitting of a kind off a ship, which is left docked and its player absent.
fn strip(rig: &mut Rig, owned: Owned, kind: &str) {
    rig.dock(owned, 0);
    rig.connect(&[owned.player]).unfit_all(owned, kind);
    rig.connect(&[]).run_for(2.0);
}

#[test]
fn nothing_but_a_reload_fills_a_magazine() {
    let mut rig = Rig::new("A-B", &[PORT]);
    let ada = rig.pilot("ada", "fighter");
    rig.change(ada, ShipChange::Take("slugs".into(), 50));
    rig.connect(&[ada.player]);
    for held in [true, false] {
        assert_eq!(rig.act(ada, Action::Fire { group: 0, held }), DONE);
    }
    let fired = rounds_fired(&rig.inside(ada));
    assert!(fired > 0);

    assert!(!rig.connect(&[]).run_for(2.0).is_live());
    strip(&mut rig, ada, "autocannon");
    rig.connect(&[ada.player]);
    while let Some(fit) = rig.inside(ada).adverts.iter().find(|it| it.id.starts_with("fit.")) {
        assert_eq!(rig.act(ada, fit.action), DONE);
    }
    made(rig.travel(ada, 'B'));
    assert_eq!(rig.run_for(35.0).zone_of(ada), zone('B'));
    assert_eq!(rounds_fired(&rig.inside(ada)), fired);
}

#[test]
fn ships_without_guns_lay_no_siege_off_screen() {
    for (is_stripped, sieges) in [(false, 1), (true, 0)] {
        let border = "claims = [{ system = 'B', owner = 'Crimson' }]\nwar.siege_ships = 1";
        let mut rig = Rig::new("A-B", &[PORT, WAR_WITH_CRIMSON, border]);
        let ada = rig.pilot("ada", "fighter");
        if is_stripped {
            rig.change(ada, ShipChange::Take("slugs".into(), 50));
            strip(&mut rig, ada, "autocannon");
        }
        made(rig.travel(ada, 'B'));
        assert_eq!(rig.run_for(MINUTE).zone_of(ada), zone('B'));
        assert_eq!(rig.events("siege_begun", &[]).len(), sieges);
    }
}

#[test]
fn a_ship_that_has_lost_its_tool_cannot_use_it_at_either_level() {
    let mut rig = Rig::new("A-B", &[PORT]);
    let ada = rig.pilot("ada", "miner");
    strip(&mut rig, ada, "mining_laser");
    for is_live in [false, true] {
        assert_eq!(rig.pin(is_live).order(ada, ShipOrder::Mine), rejected(Rejection::Unequipped));
    }
}

#[test]
fn a_ship_without_power_goes_nowhere() {
    let mut rig = Rig::new("A-B", &[PORT]);
    let ada = rig.pilot("ada", "hauler");
    strip(&mut rig, ada, "reactor");
    assert_eq!(rig.travel(ada, 'B'), rejected(Rejection::NoDrive));
}

#[test]
fn by_the_strength_ratio_a_fight_with_an_unarmed_side_lasts_its_closing_time() {
    let ambush = "fights.settle = 'strength_ratio'
        fights.strength_ratio.closing_time = '2m'
        fleets = [
            { faction = 'Azure', ships = ['hauler'], from = 'A' },
            { faction = 'Crimson', ships = ['fighter'], from = 'A' },
        ]";
    let mut rig = Rig::new("A-B", &[WAR_WITH_CRIMSON, ambush]);
    assert_eq!(rig.run_until(2.0 * MINUTE).events("battle", &[]), NO_EVENTS);
    assert_eq!(rig.run_until(5.0 * MINUTE + 1.0).events("battle", &[]).len(), 1);
}

#[test]
fn an_order_that_is_cut_short_off_screen_keeps_the_way_that_it_has_flown() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.pilot("ada", "miner");
    let start = rig.vessel(ada).motion.unwrap()[0];
    assert_eq!(rig.order(ada, ShipOrder::Mine), DONE);
    let journey = made(rig.run_for(10.0).travel(ada, 'B'));
    assert_eq!(
        rig.command(ada.player, PlayerCommand::Steer(journey, orrery_model::Steering::Cancel)),
        DONE
    );
    assert!((rig.vessel(ada).motion.unwrap()[0] - start).length() > 10.0);
}
