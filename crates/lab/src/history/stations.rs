//! Gathers each store's prices, and why it starved, from a run's events.

use std::collections::BTreeMap;

use orrery_model::{Event, Name, Starvation};
use serde_json::{Value, json};

use super::page::{rounded, table};

#[derive(Default)]
pub(super) struct StationHistory {
    /// The stores by their system and good, and then by their station.
    stores: BTreeMap<(Name, Name), BTreeMap<Name, StoreHistory>>,
}

#[derive(Default)]
struct StoreHistory {
    station_kind: Name,
    stocktakes: u64,
    stock_sum: u64,
    price_sum: f64,
    /// The lowest price and the highest.
    prices: Option<[f64; 2]>,
    /// Why the store is starving, and since which second.
    starving: Option<(Starvation, f64)>,
    starved_s: BTreeMap<Starvation, f64>,
}

impl StoreHistory {
    fn end_starvation(&mut self, seconds: f64) {
        if let Some((why, since)) = self.starving.take() {
            *self.starved_s.entry(why).or_default() += seconds - since;
        }
    }
}

fn in_words(why: Starvation) -> &'static str {
    match why {
        Starvation::NoMaker => "no maker",
        Starvation::NoRoute => "no route",
        Starvation::NoStock => "no stock at the makers",
        Starvation::NoMargin => "no margin",
        Starvation::NoMoney => "no money",
        Starvation::NoShip => "no ship",
    }
}

impl StationHistory {
    fn store(
        &mut self,
        zone: &Name,
        good: &Name,
        station: &Name,
        kind: &Name,
    ) -> &mut StoreHistory {
        let stations = self.stores.entry((zone.clone(), good.clone())).or_default();
        let new = || StoreHistory { station_kind: kind.clone(), ..StoreHistory::default() };
        stations.entry(station.clone()).or_insert_with(new)
    }

    pub fn note(&mut self, seconds: f64, event: &Event) {
        match event {
            Event::StockTaken { zone, station, station_kind, good, stock, price } => {
                let store = self.store(zone, good, station, station_kind);
                store.stocktakes += 1;
                store.stock_sum += stock;
                store.price_sum += price;
                let [lowest, highest] = store.prices.unwrap_or([*price; 2]);
                store.prices = Some([lowest.min(*price), highest.max(*price)]);
            }
            Event::Starved { zone, station, station_kind, good, why } => {
                let store = self.store(zone, good, station, station_kind);
                store.end_starvation(seconds);
                store.starving = Some((*why, seconds));
            }
            Event::Restocked { zone, station, good } => {
                let stations = self.stores.get_mut(&(zone.clone(), good.clone()));
                if let Some(store) =
                    stations.zip(station.as_ref()).and_then(|(all, it)| all.get_mut(it))
                {
                    store.end_starvation(seconds);
                }
            }
            _ => {}
        }
    }

    pub fn starvation_table(&mut self, end_s: f64) -> Value {
        let mut rows = Vec::new();
        for ((zone, good), stations) in &mut self.stores {
            for store in stations.values_mut() {
                store.end_starvation(end_s);
                for (&why, seconds) in &store.starved_s {
                    let hours = rounded(seconds / 3600.0);
                    rows.push((
                        hours,
                        json!([zone, store.station_kind, good, in_words(why), hours]),
                    ));
                }
            }
        }
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let columns = ["system", "station", "lacked", "why", "hours"];
        let rows = rows.into_iter().map(|(_, row)| row).collect();
        table("Starved stations", "Why nothing came, the longest first.", &columns, rows)
    }

    pub fn prices_table(&self) -> Value {
        let mut rows = Vec::new();
        for ((zone, good), stations) in &self.stores {
            for store in stations.values() {
                let Some([lowest, highest]) = store.prices else { continue };
                let stock = store.stock_sum / store.stocktakes;
                let prices =
                    [lowest, store.price_sum / store.stocktakes as f64, highest].map(rounded);
                rows.push(json!([
                    zone,
                    store.station_kind,
                    good,
                    stock,
                    prices[0],
                    prices[1],
                    prices[2]
                ]));
            }
        }
        let columns =
            ["system", "station", "good", "mean stock", "lowest", "mean price", "highest"];
        table("Stock and prices", "Of each store, over the whole run.", &columns, rows)
    }
}
