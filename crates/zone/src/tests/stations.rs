//! Stock, trades and shipyards, off screen.

use super::*;
use crate::space::{DockHost, Parked, ParkedAt};

const MINUTE: u64 = 1800;

impl Arena {
    /// An arena with one station, at which a hauler of ours is docked as ship 1.
    fn at_station(changes: &str, kind: &str, stock: &[(&str, u64)]) -> Arena {
        let mut arena = Arena::new(changes).with_station_of(kind, stock);
        let place = ParkedAt::Docked { host: DockHost::Station(0), bay: [3, 2] };
        arena.zone.parked.insert(
            id(1),
            Parked { ship: PackedShip::new(id(1), "hauler".into(), US, None), place },
        );
        arena.at_once(|zone, context| zone.follow_chart(context, &mut || unreachable!()));
        arena
    }

    /// Runs only the station's own timers. Returns the minutes at which they came.
    fn wait_until(&mut self, minute: u64) -> Vec<u64> {
        let mut woken = Vec::new();
        self.timers.sort_by_key(|timer| std::cmp::Reverse(timer.0));
        while let Some((at, _)) = self.timers.pop_if(|timer| timer.0.0 <= minute * MINUTE) {
            self.now = at;
            woken.push(at.0 / MINUTE);
            self.at_once(|zone, context| zone.wake_station(0, context, &mut || id(2)));
            self.timers.sort_by_key(|timer| std::cmp::Reverse(timer.0));
        }
        self.now = Tick(minute * MINUTE);
        woken
    }

    fn stock(&mut self) -> Vec<u64> {
        self.at_once(|zone, context| zone.report_on(StationId(0), id(9), context));
        let Some(Mail::Report(report)) = self.mail.pop() else { panic!("it was asked") };
        report.stock.into_iter().map(|store| store.1).collect()
    }

    fn order(&mut self, task: OrderKind, credits: u64) -> Option<(Result<u64, Rejection>, u64)> {
        let order = Order {
            order_id: OrderId { issuer: id(9), number: 0 },
            zone: ZoneId(0),
            faction: US,
            task,
            credits,
        };
        self.at_once(|zone, context| zone.obey(order, context, &mut |_, _| unreachable!()));
        self.reply()
    }

    fn reply(&mut self) -> Option<(Result<u64, Rejection>, u64)> {
        self.mail.drain(..).find_map(|it| {
            if let Mail::Reply(it) = it { Some((it.result, it.credits)) } else { None }
        })
    }
}

#[test]
fn stock_is_the_same_however_often_it_is_read() {
    let chain = "
        recipes.melt = { time = '7m', inputs = { ice = 30 }, outputs = { fuel = 20 } }
        recipes.burn = { time = '3m', inputs = { fuel = 11 }, outputs = { parts = 2 }, pays = 5 }
        station_kinds.chain = { recipes = ['melt', 'burn', 'crew'], store_units = 150 }";
    for (kind, stock) in
        [("chain", [("ice", 150), ("food", 100)]), ("refinery", [("ice", 1000), ("food", 100)])]
    {
        let [often, once] = [1, 600].map(|stride| {
            let mut arena = Arena::at_station(chain, kind, &stock);
            for minute in (stride..=600).step_by(stride as usize) {
                arena.now = Tick(minute * MINUTE);
                arena.stock();
            }
            (arena.stock(), arena.zone.credits())
        });
        // The stock is of food, fuel, ice and parts. The credits are from eight batches of crew.
        let expected =
            if kind == "chain" { (vec![4, 1, 0, 18], 3245) } else { (vec![4, 900, 100], 3200) };
        assert_eq!([often, once], [expected.clone(), expected]);
    }
}

#[test]
fn a_station_that_pays_nothing_wakes_only_as_a_store_runs_low_and_as_it_empties() {
    let kind = "station_kinds.camp = { recipes = ['crew'], store_units = 100 }
recipes.crew.pays = 0";
    let mut arena = Arena::at_station(kind, "camp", &[("food", 100)]);
    // Twelve units in ten minutes: 52 are left after four batches, and 4 after eight.
    assert_eq!(arena.wait_until(10_000), [40, 80]);
    assert!(matches!(arena.events[..], [Event::StockedOut { .. }]) && arena.timers.is_empty());
    assert_eq!(arena.mail.iter().filter(|it| matches!(it, Mail::Report(_))).count(), 3);
}

#[test]
fn a_trade_prices_each_unit_and_stops_at_its_limit() {
    let market = "market = { price_curve = [2.0, 1.0], spread = 0.2, tax = 0.1 }\nstations.store_units = 400";
    let mut arena = Arena::at_station(market, "mine", &[("ore", 400)]);
    let bid = |good: &str, units, limit| Bid { good: good.into(), units, limit };
    let mut load =
        |bid, credits| arena.order(OrderKind::Load { ship: id(1), bid }, credits).unwrap();
    // The price is 3.3 for the first unit, and rises by 0.00825 for each.
    assert_eq!(load(bid("ore", 99, Some(3.3)), 500), (Err(Rejection::PastLimit), 500));
    assert_eq!(load(bid("ore", 99, Some(3.63)), 500), (Ok(40), 500 - 139));
    assert_eq!(load(bid("ore", 99, None), 3), (Err(Rejection::NoCredits), 3));
    assert_eq!(load(bid("ore", 99, None), 37), (Ok(10), 0));
    assert_eq!(load(bid("food", 1, None), 9), (Err(Rejection::NotTraded), 9));
    assert_eq!(load(bid("ore", 99, None), 999).0, Ok(50));
    assert_eq!(load(bid("ore", 1, None), 9), (Err(Rejection::NoRoom), 9));
    // The price falls from 3.375 by 0.00675 for each unit. That is 303.75 in all, less a tenth in
    // tax.
    let mut unload = |bid| arena.order(OrderKind::Unload { ship: id(1), bid }, 0).unwrap();
    assert_eq!(unload(bid("ore", 100, Some(3.4))), (Err(Rejection::PastLimit), 0));
    assert_eq!(unload(bid("ore", 100, None)), (Ok(100), 303 - 30));
    assert_eq!((arena.zone.credits(), arena.stock()), (30, vec![0, 0, 400]));
}

#[test]
fn a_yard_turns_goods_into_a_ship_of_its_recipes_quality_and_refunds_what_it_cannot_build() {
    let stock = [("alloys", 100), ("fuel", 100), ("parts", 100)];
    let changes = "recipes.fighter.quality = 0.9\nstation_kinds.shipyard.recipes = ['crew']";
    let mut arena = Arena::at_station(changes, "shipyard", &stock);
    let price = arena.rules.designs.get(&"fighter".into()).rating.price;
    let mut build = |design: &str, credits| {
        arena.order(
            OrderKind::Build { yard: StationId(0), design: design.into(), is_imported: false },
            credits,
        )
    };
    assert_eq!(build("fighter", price - 1), Some((Err(Rejection::NoCredits), price - 1)));
    assert_eq!(build("outpost", price), Some((Err(Rejection::Unequipped), price)));
    assert_eq!([build("fighter", price + 7), build("fighter", price)], [None, None]);

    assert_eq!((arena.wait_until(719), arena.reply()), (vec![15], Some((Ok(id(2).to_bits()), 7))));
    let fittings = arena.zone.parked[&id(2)].ship.belongings().fittings;
    assert!(fittings.len() > 9 && fittings.iter().all(|it| it.item.quality == 0.9));
    assert_eq!(arena.stock(), [40, 0, 80, 60]);
    assert_eq!(
        (arena.wait_until(720), arena.reply()),
        (vec![720], Some((Err(Rejection::TooSlow), price)))
    );
}

#[test]
fn a_yard_that_makes_its_own_parts_builds_when_it_has_them() {
    let changes = "recipes.whittle = { time = '1h', outputs = { parts = 20 } }\nstation_kinds.shipyard.recipes = ['whittle']";
    let mut arena = Arena::at_station(changes, "shipyard", &[("alloys", 100), ("fuel", 100)]);
    assert_eq!(
        arena.order(
            OrderKind::Build { yard: StationId(0), design: "fighter".into(), is_imported: false },
            99_999
        ),
        None
    );
    assert_eq!(arena.wait_until(200), [60, 120, 135]);
    assert!(arena.reply().is_some_and(|reply| reply.0.is_ok()));
}

#[test]
fn a_factions_ship_that_has_lost_its_drive_is_scuttled_when_its_task_ends() {
    let mut arena = Arena::at_station("", "mine", &[]);
    let release = || OrderKind::Release { ship: id(1) };
    assert_eq!(arena.order(release(), 0), Some((Ok(0), 0)));
    arena.at_once(|zone, context| {
        let ship = &mut zone.parked.get_mut(&id(1)).unwrap().ship;
        let fittings = &mut context.designs().furnish(ship, context.ledger()).fittings;
        let reactor = fittings.iter_mut().find(|it| &*it.item.kind == "reactor").unwrap();
        reactor.item.durability_hp = 0.0;
    });
    assert_eq!(
        arena.order(OrderKind::Visit { ship: id(1) }, 0),
        Some((Err(Rejection::NoDrive), 0))
    );
    assert_eq!(arena.order(release(), 0), Some((Err(Rejection::Moved), 0)));
    assert!(matches!(arena.events.last(), Some(Event::Destroyed { cause: Death::Scuttled, .. })));
}
