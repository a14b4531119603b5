//! Which cells a hit strikes, what absorbs it, and what kills a ship.

use orrery_kernel::Id;
use orrery_model::{Condition, Death};
use orrery_ships::Blow;

use crate::rig::*;

fn after(rig: &mut Rig, blows: &[Blow]) -> Condition {
    rig.step(blows);
    *rig.ship.clone().deactivate().condition.unwrap()
}

/// Checks which cells a blow strikes. `expected` draws the cells that lose armour.
#[track_caller]
fn check_struck(blow: Blow, expected: &str) {
    let armour = after(&mut Rig::new(&[]), &[blow]).armour_hp;
    let rows = armour
        .chunks(5)
        .map(|row| String::from_iter(row.iter().map(|&hp| if hp < 10.0 { 'x' } else { '.' })));
    assert_eq!(Vec::from_iter(rows).join(" "), expected);
    assert_near(armour.iter().sum(), 250.0 - blow.damage_hp);
}

#[test]
fn a_blow_spreads_in_rings_and_penetrates_along_its_flight() {
    check_struck(blow(1e-3, 0.4, 0.5), "..x.. ..... ..... ..... .....");
    check_struck(blow(6.0, 0.5, 0.0), ".xxx. .xxx. ..... ..... .....");
    check_struck(blow(6.0, 1.0, 3.0), ".xxx. .xxx. ..x.. ..x.. .....");
    check_struck(blow(6.0, 0.0, 99.0), "..x.. ..x.. ..x.. ..x.. ..x..");
    check_struck(blow(6.0, 64.0, 0.0), "xxxxx xxxxx xxxxx xxxxx xxxxx");
}

#[test]
fn example_10_each_share_takes_armour_then_item_then_hull() {
    let mut rig = Rig::of(&catalog(&[""], ""), 30, |it| it.fittings[0].item.durability_hp = 15.0);
    let condition = after(&mut rig, &[blow(90.0, 0.0, 2.5)]);
    assert_eq!((condition.fittings[0].item.durability_hp, condition.hull_hp), (0.0, 955.0));
    assert!(!rig.run(1).ship.equipment()[0].is_running);
}

#[test]
fn death_is_for_the_first_cause_and_credited_to_the_blow_that_dealt_it() {
    let death = |blows: &[Blow], heatstroke: f64| {
        let mut rig =
            Rig::of(&catalog(&["{ cockpit = {} }"], ""), 30, |it| it.heatstroke = heatstroke);
        rig.step(blows);
        rig.ship.death()
    };
    let killer = Some(Id::root(7));
    let late = Blow { by: Id::root(8), ..blow(1.0, 0.0, 0.0) };
    assert_eq!(death(&[blow(1009.9, 0.0, 0.0)], 0.0), None);
    assert_eq!(death(&[blow(1009.995, 0.0, 0.0), late], 0.0), Some((Death::Hull, killer)));
    assert_eq!(death(&[blow(330.0, 0.0, 2.5)], 1.0), Some((Death::Cockpit, killer)));
    assert_eq!(death(&[blow(9000.0, 0.0, 2.5)], 1.0), Some((Death::Hull, killer)));
    assert_eq!(death(&[late], 1.0), Some((Death::Heatstroke, None)));
}

#[test]
fn the_first_working_shield_takes_the_whole_hit_if_it_is_paid() {
    let shield = "{ switch = { on = true } }, { shield = { cost_j_hp = 3, efficiency = 0.001 } }";
    let mut rig = Rig::new(&[shield, "{ shield = { cost_j_hp = 7, efficiency = 1 } }", REACTOR]);
    assert_eq!(after(&mut rig, &[blow(200.0, 0.0, 0.0)]).hull_hp, 1000.0);
    assert_eq!((rig.drawn_j, rig.heat_j()), (600.0, 200_000.0));
    assert_eq!(
        (after(rig.switch(false), &[blow(200.0, 0.0, 0.0)]).hull_hp, rig.drawn_j),
        (1000.0, 2000.0)
    );
    assert_eq!(after(&mut Rig::new(&[shield]), &[blow(200.0, 0.0, 0.0)]).hull_hp, 810.0);
}
