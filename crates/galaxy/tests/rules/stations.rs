//! Trades, repairs, berths and pay, as in `docs/economy.md` and `docs/serving.md`.

use orrery_model::sight::{ActorQuery, StationMarket};
use orrery_model::{
    CommandOutput, CommandResult, Rejection, ShipChange, ShipOrder, StationId, Trade,
};

use crate::rig::*;

const MINE: &str = "sites = [{ system = 'A', owner = 'Azure', kind = 'mine' }]";

#[track_caller]
fn credits_of(result: CommandResult) -> u64 {
    match result {
        Ok(CommandOutput::Traded { credits, .. }) => credits,
        other => panic!("nothing was traded: {other:?}"),
    }
}

#[test]
fn selling_a_unit_at_a_time_escapes_no_tax() {
    let flat =
        "market = { price_curve = [1, 1], spread = 0, tax = 0.05 }\ncatalog.goods.ore.price = 19";
    let earned = |units: u64| {
        let mut rig = Rig::new("A-B", &[MINE, flat]);
        let ada = rig.pilot("ada", "hauler");
        rig.change(ada, ShipChange::Grant("ore".into(), 20));
        rig.dock(ada, 0);
        let sales = (0..20 / units).map(|_| rig.order(ada, ShipOrder::Sell(bid("ore", units))));
        sales.map(credits_of).sum::<u64>()
    };
    // The exact figure is 20 units at 19, less 5%.
    assert_eq!([earned(20), earned(1)], [361, 360]);
}

#[test]
fn a_refused_trade_says_why() {
    let mut rig = Rig::new("A-B", &[MINE]);
    let ada = rig.pilot("ada", "hauler");
    rig.change(ada, ShipChange::Grant("parts".into(), 5));
    rig.dock(ada, 0);
    let mut order = |ship_order| rig.order(ada, ship_order);
    assert_eq!(order(ShipOrder::Sell(bid("parts", 5))), rejected(Rejection::NotTraded));
    assert_eq!(order(ShipOrder::Buy(bid("parts", 5))), rejected(Rejection::NotTraded));
    assert_eq!(order(ShipOrder::Buy(bid("food", 5))), rejected(Rejection::NotTraded));
    assert_eq!(order(ShipOrder::Sell(bid("food", 5))), rejected(Rejection::OutOfStock));
}

#[test]
fn a_new_ship_can_sell_its_stores_though_its_zone_has_never_been_live() {
    let mut rig = Rig::new("A-B", &["sites = [{ system = 'A', owner = 'Azure', kind = 'city' }]"]);
    let ada = rig.pilot("ada", "miner");
    rig.dock(ada, 0);
    assert!(credits_of(rig.order(ada, ShipOrder::Sell(bid("fuel", 25)))) > 0);
}

#[test]
fn a_repair_charges_only_for_the_stores_that_fit() {
    let mut rig = Rig::new("A-B", &[MINE]);
    let ada = rig.pilot("ada", "miner");
    rig.change(ada, ShipChange::Take("fuel".into(), 25));
    rig.change(ada, ShipChange::Grant("ore".into(), 150));
    rig.dock(ada, 0);
    assert_eq!(credits_of(rig.order(ada, ShipOrder::Repair)), 0);

    rig.change(ada, ShipChange::Take("ore".into(), 25));
    // Each of 25 units costs 6 credits, times the highest factor of 1.7, plus half of the spread.
    assert_eq!(credits_of(rig.order(ada, ShipOrder::Repair)), 268);
    assert_eq!(units_in(&rig.inside(ada), "fuel"), 25);
    let logged = rig.events("cargo_transferred", &["cause", "good", "units"]);
    assert!(logged.last().unwrap().ends_with("s repair fuel 25"), "{logged:?}");
}

#[test]
fn players_ships_that_stay_docked_leave_a_station_open() {
    let mut rig = Rig::new("A-B", &[MINE]);
    let squatter = rig.create_player("squatter");
    for _ in 0..9 {
        let ship = rig.give_new_ship(squatter, "surveyor", 'A');
        rig.dock(ship, 0);
    }
    assert_eq!(rig.events("docked", &[]).len(), 9);
}

const TOWN: &str = "
    factions = [{ name = 'Azure' }]
    sites = [{ system = 'A', owner = 'Azure', kind = 'town' }]
    economy = { system_upkeep = 0, ship_upkeep = 0, dividends_per_day = 0 }
    damping.on = false
    trades = { tow.reward = 0 }
    station_kinds.town = { recipes = ['rent', 'baking', 'feast'], store_units = 1000 }
    recipes.rent = { time = '10m', inputs = { fuel = 1 }, pays = 2000 }
    recipes.baking = { time = '7m', inputs = { ice = 20 }, outputs = { food = 3 } }
    recipes.feast = { time = '3m', inputs = { food = 40 }, pays = 7 }";

#[test]
fn a_population_pays_at_each_batch() {
    let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), TOWN, "recipes.feast.pays = 0"]);
    let mut credits_at = |seconds| rig.run_until(seconds).summary().census.factions[&AZURE].credits;
    let start = credits_at(1.0);
    assert_eq!(credits_at(599.0) - start, 0);
    assert_eq!(credits_at(601.0) - start, 2000);
    assert_eq!(credits_at(24.0 * 3600.0 + 1.0) - start, 144 * 2000);
}

#[test]
fn stock_pay_and_takings_are_the_same_at_every_tick_however_often_the_station_is_touched() {
    // A refused trade makes the station work out its stock, and changes nothing else.
    let history = |touches_every: usize| {
        let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), TOWN]);
        let ada = rig.pilot("ada", "hauler");
        rig.dock(ada, 0);
        let mut states = Vec::new();
        for step in 1..=400 {
            if step % touches_every == 0 {
                assert!(rig.order(ada, ShipOrder::Buy(bid("parts", 1))).is_err());
            }
            rig.run_until(2.0 * MINUTE + 37.0 * step as f64);
            let markets: Vec<StationMarket> = rig.ask(zone('A').actor(), ActorQuery::Markets);
            assert_eq!(markets[0].station, StationId(0));
            let stock = Vec::from_iter(markets[0].wares.iter().map(|ware| ware.stock));
            let summary = rig.summary();
            let paid = summary.totals.ledger.minted.populations;
            states.push((stock, paid, summary.census.factions[&AZURE].credits));
        }
        states
    };
    let untouched = history(usize::MAX);
    assert!(untouched[399].1 > 48_000 && untouched[399].1 % 2000 != 0);
    assert_eq!(history(1), untouched);
    assert_eq!(history(7), untouched);
}

#[test]
fn upkeep_adds_up_to_its_hourly_rate_however_often_the_accounts_are_kept() {
    for accounts in ["1m", "10m"] {
        let often = format!("economy = {{ accounts = '{accounts}', ship_upkeep = 50 }}");
        let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), TOWN, &often]);
        let mut spent_by =
            |seconds| rig.run_until(seconds).summary().totals.ledger.spent.ship_upkeep;
        let first = spent_by(3630.0);
        assert_eq!(spent_by(3630.0 + 4.0 * 3600.0) - first, 4 * 50, "{accounts}");
    }
}
