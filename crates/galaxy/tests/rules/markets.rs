//! Prices, the size of stations, and a player's trade, as in `docs/economy.md`.

use orrery_model::sight::{ActorQuery, GoodOnMarket, StationMarket};
use orrery_model::{CommandOutput, ShipOrder, Trade};

use crate::rig::*;

const HOUR: f64 = 60.0 * MINUTE;

/// Each zone has one station, whose number is that of the zone.
fn market(rig: &mut Rig, place: char) -> StationMarket {
    rig.ask::<Vec<StationMarket>>(zone(place).actor(), ActorQuery::Markets).remove(0)
}

fn ware(rig: &mut Rig, place: char, good: &str) -> GoodOnMarket {
    market(rig, place).wares.into_iter().find(|it| &*it.good == good).unwrap()
}

#[test]
fn a_maker_passes_on_a_share_of_what_its_inputs_cost() {
    // The works burns up its ore, and is too slow to make anything of it meanwhile.
    let works = "
        factions = [{ name = 'Azure' }]
        sites = [{ system = 'A', owner = 'Azure', kind = 'works' }]
        station_kinds.works.recipes = ['casting', 'burning']
        recipes.casting = { time = '99d', inputs = { ore = 1 }, outputs = { alloys = 1 } }
        recipes.burning = { time = '1s', inputs = { ore = 1 } }";
    let price_with = |pass_through: f64| {
        let setting = format!("market.pass_through = {pass_through}");
        let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), works, &setting]);
        let ada = rig.pilot("ada", "hauler");
        rig.run_until(2.0 * HOUR).dock(ada, 0);
        let ask = ware(&mut rig, 'A', "alloys").ask.unwrap();
        let paid = rig.order(ada, ShipOrder::Buy(bid("alloys", 1)));
        assert_eq!(paid, Ok(CommandOutput::Traded { units: 1, credits: ask.ceil() as u64 }));
        ask
    };
    // Ore costs 1.7 times its price where there is none.
    for (pass_through, rise) in [(0.25, 1.175), (0.5, 1.35)] {
        assert!((price_with(pass_through) / price_with(0.0) - rise).abs() < 1e-9);
    }
}

/// A farm feeds a town, which eats `appetite` in the time that the farm takes to grow 100.
fn farm_and_town(appetite: u64, changes: &str) -> Rig {
    let scenario = format!(
        "factions = [{{ name = 'Azure' }}]
        sites = [{{ system = 'A', owner = 'Azure', kind = 'fields' }}, {{ system = 'B', owner = 'Azure', kind = 'town' }}]
        station_kinds = {{ fields.recipes = ['growing'], town.recipes = ['eating'] }}
        recipes.growing = {{ time = '10m', outputs = {{ food = 100 }} }}
        recipes.eating = {{ time = '10m', inputs = {{ food = {appetite} }}, pays = 2000 }}
        stations.size_review = '12h'"
    );
    Rig::new("A-B", &[&economy(Trade::Haul, 4), &scenario, changes])
}

#[test]
fn a_station_grows_while_it_sells_all_that_it_makes_and_shrinks_while_it_idles() {
    let outcome = |appetite, changes| {
        let mut rig = farm_and_town(appetite, changes);
        let before = rig.run_until(216.0 * HOUR).summary().totals.ledger.goods_produced;
        let after = rig.run_until(240.0 * HOUR).summary().totals.ledger.goods_produced;
        let sizes = rig.events("station_resized", &["percent"]);
        let size = sizes.last().map(|it| it.split_once(' ').unwrap().1.parse::<u32>().unwrap());
        (size, after.of(&"food".into()) - before.of(&"food".into()))
    };
    assert_eq!(outcome(400, "stations.size_review = 0"), (None, 14_400));
    assert_eq!(outcome(400, ""), (Some(200), 28_800));
    assert_eq!(outcome(400, "stations.sizes = [1, 1.25]"), (Some(125), 18_000));
    assert_eq!(outcome(10, "").0, Some(50));
}

/// Two makers and two towns lie on a ring. The corporations' haulers work it too.
const RING: &str = "
    factions = [{ name = 'Azure' }]
    sites = [
        { system = 'A', owner = 'Azure', kind = 'fields' },
        { system = 'B', owner = 'Azure', kind = 'town' },
        { system = 'C', owner = 'Azure', kind = 'works' },
        { system = 'D', owner = 'Azure', kind = 'town' },
    ]
    [station_kinds]
    fields.recipes = ['growing', 'mending']
    works.recipes = ['making', 'eating']
    town.recipes = ['eating', 'mending']
    [recipes]
    growing = { time = '10m', outputs = { food = 200 } }
    making = { time = '10m', outputs = { parts = 100 } }
    eating = { time = '10m', inputs = { food = 60 }, pays = 2000 }
    mending = { time = '10m', inputs = { parts = 30 }, pays = 2000 }";

#[test]
fn a_player_who_follows_the_prices_makes_a_living() {
    const PLACES: [char; 4] = ['A', 'B', 'C', 'D'];
    let mut rig =
        Rig::new("A-B B-C C-D D-A", &[&economy(Trade::Haul, 2), RING, "galaxy.hop = '5m'"]);
    let ada = rig.run_until(24.0 * HOUR).pilot("ada", "hauler");
    let start = rig.player(ada.player).credits;
    let end = rig.now().after(12 * 3600 * 30);
    while rig.now() < end {
        // She takes the widest gap between any station's asking price and another's offer.
        let mut deals = Vec::new();
        for (from, to) in PLACES.into_iter().flat_map(|from| PLACES.map(|to| (from, to))) {
            for sold in market(&mut rig, from).wares.into_iter().filter(|it| it.stock > 0) {
                let bought = market(&mut rig, to).wares.into_iter().find(|it| it.good == sold.good);
                if let Some((ask, offer)) = sold.ask.zip(bought.and_then(|it| it.offer)) {
                    deals.push((offer / ask, sold.good, from, to));
                }
            }
        }
        let (_, good, from, to) = deals.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        for (place, order) in [(from, ShipOrder::Buy as fn(_) -> _), (to, ShipOrder::Sell)] {
            if rig.travel(ada, place).is_ok() {
                rig.run_for(11.0 * MINUTE);
            }
            rig.dock(ada, zone(place).0);
            assert!(rig.order(ada, order(bid(&good, 1000))).is_ok());
        }
    }
    // A corporation pays 50 credits an hour for such a ship's upkeep.
    let earned = rig.player(ada.player).credits as i64 - start as i64;
    assert!(earned > 12 * 5 * 50, "{earned}");
}
