//! What counts towards a player's job, as in `docs/serving.md`.

use orrery_model::{
    Action, CommandOutput, Job, PlayerCommand, ShipChange, ShipOrder, StationId, Trade, Work,
};

use crate::rig::*;

/// Azure has three mines, which ask for miners at once, and a smelter that asks for their ore.
const MINES: &str = "
    factions = [{ name = 'Azure' }]
    sites = [
        { system = 'A', owner = 'Azure', kind = 'mine' },
        { system = 'A', owner = 'Azure', kind = 'mine' },
        { system = 'A', owner = 'Azure', kind = 'smelter' },
        { system = 'B', owner = 'Azure', kind = 'mine' },
    ]
    players = { credits = 100_000, open_jobs = 8 }
    jobs.patrol_shift = '90s'
    market.reorder_level = 0.9";
const SMELTER: u32 = 2;
const FAR_MINE: u32 = 3;

fn mines() -> Rig {
    Rig::new("A-B", &[&economy(Trade::Tow, 1), MINES])
}

fn take(rig: &mut Rig, owned: Owned, trade: Trade, is_wanted: impl Fn(&Work) -> bool) -> Job {
    rig.run_for(3.0 * MINUTE);
    let job = rig.open_jobs(trade).into_iter().find(|it| is_wanted(&it.work)).expect("it is open");
    assert_eq!(rig.command(owned.player, PlayerCommand::TakeJob(job.number.unwrap())), DONE);
    job
}

fn take_mining(rig: &mut Rig, owned: Owned) {
    take(rig, owned, Trade::Mine, |it| matches!(it, Work::Mine { home: StationId(0), .. }));
}

#[track_caller]
fn trade(rig: &mut Rig, owned: Owned, ship_order: ShipOrder) -> u64 {
    match rig.order(owned, ship_order) {
        Ok(CommandOutput::Traded { units, .. }) => units,
        other => panic!("nothing was traded: {other:?}"),
    }
}

fn done(rig: &mut Rig, owned: Owned) -> u64 {
    rig.player(owned.player).jobs.values().map(|job| job.done).sum()
}

fn hand_over(rig: &mut Rig, owned: Owned, to: &str, player: orrery_kernel::Id) -> Owned {
    assert_eq!(rig.command(owned.player, PlayerCommand::GiveShip(to.into(), owned.ship)), DONE);
    Owned { player, ..owned }
}

#[test]
fn ore_that_was_bought_or_granted_is_not_mined_whoever_sells_it() {
    let mut rig = mines();
    let ada = rig.pilot("ada", "hauler");
    let bob = rig.create_player("bob");
    take_mining(&mut rig, Owned { player: bob, ..ada });
    rig.dock(ada, 1);
    trade(&mut rig, ada, ShipOrder::Buy(bid("ice", 25)));
    rig.dock(ada, 0);
    trade(&mut rig, ada, ShipOrder::Buy(bid("ice", 25)));
    rig.change(ada, ShipChange::Grant("ice".into(), 25));
    let bob = hand_over(&mut rig, ada, "bob", bob);
    assert_eq!(trade(&mut rig, bob, ShipOrder::Sell(bid("ice", 100))), 75);
    assert_eq!(done(&mut rig, bob), 0);
}

#[test]
fn mined_ore_counts_once_at_its_jobs_mine_whoever_has_held_it() {
    for is_live in [false, true] {
        let mut rig = mines();
        let ada = rig.pilot("ada", "miner");
        let hauler = rig.give_new_ship(ada.player, "hauler", 'A');
        let bob = rig.create_player("bob");
        take_mining(&mut rig, Owned { player: bob, ..ada });
        assert_eq!(rig.pin(is_live).order(ada, ShipOrder::Mine), DONE);
        rig.run_until_idle(ada);
        rig.pin(false).dock(ada, 0);
        rig.dock(hauler, 0);

        // The first lot is the miner's fuel, so the last is ore.
        let inside = rig.connect(&[ada.player]).inside(ada);
        let (_, lot) = inside.cargo.last().unwrap().clone();
        let is_transfer = |action: &Action| matches!(action, Action::Transfer { .. });
        let transfer = inside.adverts.iter().map(|it| it.action).rfind(is_transfer).unwrap();
        assert_eq!(rig.act(ada, transfer), DONE);
        let bob = hand_over(rig.connect(&[]), hauler, "bob", bob);

        let all = bid(lot.kind(), lot.units());
        trade(&mut rig, bob, ShipOrder::Sell(all.clone()));
        assert_eq!(done(&mut rig, bob), lot.units());
        trade(&mut rig, bob, ShipOrder::Buy(all.clone()));
        trade(&mut rig, bob, ShipOrder::Sell(all));
        assert_eq!(done(&mut rig, bob), lot.units());
    }
}

#[test]
fn a_haul_counts_what_went_from_its_origin_to_its_destination() {
    let mut rig = mines();
    let ada = rig.pilot("ada", "hauler");
    let is_ore = |work: &Work| matches!(work, Work::Haul { good, .. } if &**good == "ore");
    let job = take(&mut rig, ada, Trade::Haul, is_ore);
    let Work::Haul { origin, .. } = job.work else { unreachable!() };
    assert_eq!(rig.chart().station(origin).zone, zone('A'));
    let mut carry = |from, to| {
        for (station, order) in [(from, ShipOrder::Buy as fn(_) -> _), (to, ShipOrder::Sell)] {
            if rig.travel(ada, if station == FAR_MINE { 'B' } else { 'A' }).is_ok() {
                rig.run_for(MINUTE);
            }
            rig.dock(ada, station);
            trade(&mut rig, ada, order(bid("ore", 30)));
        }
        done(&mut rig, ada)
    };
    assert_eq!(carry(FAR_MINE, SMELTER), 0);
    assert_eq!(carry(0, 0), 0);
    assert_eq!(carry(0, 1), 0);
    assert_eq!(carry(0, SMELTER), 30);
}

#[test]
fn only_an_armed_ships_patrol_earns_its_reward() {
    for (design, reward) in [("fighter", 800), ("surveyor", 0)] {
        let mut rig = mines();
        let ada = rig.pilot("ada", design);
        take(&mut rig, ada, Trade::Patrol, |it| matches!(*it, Work::Patrol(at) if at == zone('A')));
        assert_eq!(rig.order(ada, ShipOrder::Patrol), DONE);
        assert_eq!(rig.run_for(2.0 * MINUTE).player(ada.player).credits, 100_000 + reward);
    }
}
