//! The data of a run's page: tiles, map, charts and tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use orrery_galaxy::Galaxy;
use orrery_kernel::Summary;
use orrery_model::{Seconds, ZoneId};
use serde_json::{Value, json};

use super::{FRAMES, Level, PERIODS, RunHistory};

/// For each period, on the map.
const MAX_FLOWS: usize = 2000;
const MAX_ROWS: usize = 20_000;

fn table(title: &str, what: &str, columns: &[&str], mut rows: Vec<Value>) -> Value {
    let cut = if rows.len() > MAX_ROWS {
        format!(" The first {MAX_ROWS} of {} are kept.", rows.len())
    } else {
        String::new()
    };
    rows.truncate(MAX_ROWS);
    json!({"title": title, "note": format!("{what}{cut}"), "columns": columns, "rows": rows})
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl RunHistory {
    /// One self-contained HTML file. `summary` is of the run's end.
    pub fn into_page(mut self, title: &str, summary: &Summary<Galaxy>) -> String {
        let seconds = self.clock.tick_rate.seconds(self.clock.end);
        let (stock_outs, droughts) = self.stock_outs();
        let activity = &summary.totals.activity;
        let ledger = &summary.totals.ledger;
        let is_sound = orrery_galaxy::audit(&summary.census, ledger).is_empty();
        let data = json!({
            "title": title,
            "subtitle": format!("Seed {} · {} · digest {}", self.galaxy.settings().seed, Seconds(seconds), summary.digest),
            "seconds": seconds,
            "frames": FRAMES,
            "tiles": [
                ["Systems", self.owners.len()],
                ["Ships at the end", summary.census.ships.count],
                ["Units delivered", activity.delivered],
                ["Hops", activity.hops],
                ["Ships lost", ledger.ships_destroyed.count],
                ["Ships launched", activity.ships_launched],
                ["Changes of owner", activity.conquests],
                ["Audit", if is_sound { "holds" } else { "FAILED" }],
            ],
            "factions": Vec::from_iter(self.chart.factions.iter().map(|it| &it.name)),
            "goods": Vec::from_iter(self.commerce.goods.keys()),
            "map": self.map(droughts),
            "charts": self.charts(),
            "money": [
                ["Sources", ledger.minted.by_name()],
                ["Sinks", ledger.spent.by_name()],
                ["Changing hands", ledger.moved.by_name()],
            ],
            "tables": [self.told(), self.battles(), self.flows(), stock_outs],
        });
        orrery_pages::render(orrery_pages::Page::Run, &data)
    }

    fn name(&self, zone: u32) -> &str {
        &self.chart.atlas.system(ZoneId(zone)).name
    }

    fn map(&self, droughts: Vec<BTreeSet<u32>>) -> Value {
        let atlas = &self.chart.atlas;
        let chart = &self.chart;
        let positions = atlas.core().iter().map(|&zone| atlas.system(zone).position);
        let extent =
            positions.fold(f64::MIN_POSITIVE, |most, it| it.x.abs().max(it.y.abs()).max(most));
        let scaled = |value: f64| (value / extent * 1e5).round();
        let system = |zone: ZoneId| {
            let it = atlas.system(zone);
            let stations = self.stations.get(&zone.0);
            let is_core = atlas.is_in_core(zone);
            json!([
                it.name,
                scaled(it.position.x),
                scaled(it.position.y),
                chart.owner(zone),
                is_core,
                stations
            ])
        };
        let gates = atlas
            .zones()
            .flat_map(|a| atlas.system(a).exits.iter().map(move |&b| (a.min(b), a.max(b))));
        let flows = |period: usize| {
            let markets = self.commerce.goods.values().enumerate();
            let mut flows = Vec::from_iter(markets.flat_map(|(good, it)| {
                it.flows[period].iter().map(move |(ends, &units)| (units, ends.0, ends.1, good))
            }));
            flows.sort_unstable_by_key(|&flow| Reverse(flow));
            flows.truncate(MAX_FLOWS);
            flows
        };
        let traffic = self
            .traffic
            .iter()
            .map(|it| BTreeSet::from_iter(it.iter().map(|(ends, hops)| (hops, ends.0, ends.1))));
        let battles = self
            .highlights
            .battles
            .iter()
            .take(MAX_ROWS)
            .map(|it| (it.began, it.zone, it.lost.values().sum::<u64>()));
        json!({
            "systems": Vec::from_iter(atlas.zones().map(system)),
            "gates": BTreeSet::from_iter(gates),
            "changes": self.changes,
            "flows": Vec::from_iter((0..PERIODS).map(flows)),
            "traffic": Vec::from_iter(traffic),
            "droughts": droughts,
            "battles": Vec::from_iter(battles),
        })
    }

    /// One that would show nothing is left out.
    fn charts(&self) -> Vec<Value> {
        type Series = Vec<Vec<Option<f64>>>;
        let levels = |all: &[Level]| Series::from_iter(all.iter().map(Level::values));
        // What is counted in a frame is drawn at its end.
        let by_frame = |values: Vec<Option<f64>>| Vec::from_iter([None].into_iter().chain(values));
        let markets = &self.commerce.goods;
        let hours = self.clock.tick_rate.seconds(self.clock.end) / 3600.0 / FRAMES as f64;
        let delivered = markets.values().map(|it| {
            by_frame(it.sales.iter().map(|sale| Some(rounded(sale.0 as f64 / hours))).collect())
        });
        let price =
            |&(units, paid): &(u64, u64)| (units > 0).then(|| rounded(paid as f64 / units as f64));
        let prices = markets.values().map(|it| by_frame(it.sales.iter().map(price).collect()));
        let lost = self
            .lost
            .iter()
            .map(|it| by_frame(it.iter().map(|&ships| Some(ships as f64)).collect()));
        let charts: [(_, _, _, _, Series); 8] = [
            ("Systems", "held by each faction", "factions", true, levels(&self.systems)),
            ("Ships", "of its navy and its corporations", "factions", false, levels(&self.ships)),
            ("Ships lost", "in each step of the slider", "factions", true, lost.collect()),
            (
                "Treasuries",
                "of its government and corporations",
                "factions",
                false,
                levels(&self.credits),
            ),
            ("Deliveries", "units an hour, mined ore included", "goods", true, delivered.collect()),
            ("Prices", "credits paid for a unit delivered", "goods", false, prices.collect()),
            (
                "Empty stores",
                "with too little for a batch",
                "goods",
                true,
                markets.values().map(|it| it.stores_out.values()).collect(),
            ),
            ("Fleets", "under way", "one", true, vec![self.fleets.values()]),
        ];
        let shows = |series: &Series| series.iter().flatten().flatten().any(|&value| value != 0.0);
        let chart = |(title, note, of, stacked, series)| json!({"title": title, "note": note, "of": of, "stacked": stacked, "series": series});
        charts.into_iter().filter(|chart| shows(&chart.4)).map(chart).collect()
    }

    fn told(&self) -> Value {
        let lines = &self.highlights.lines;
        let all = self.highlights.counts.iter().sum::<usize>();
        let cut = if all > lines.len() {
            format!(" {} later ones are only in the events file.", all - lines.len())
        } else {
            String::new()
        };
        let what = format!("Wars, sieges, conquests, blockades, tolls and new stations.{cut}");
        table(
            "Highlights",
            &what,
            &["seconds", "kind", "what"],
            lines.iter().map(|line| json!(line)).collect(),
        )
    }

    fn battles(&self) -> Value {
        let mut battles = Vec::from_iter(
            self.highlights.battles.iter().map(|it| (it.lost.values().sum::<u64>(), it)),
        );
        battles.sort_by_key(|battle| Reverse(battle.0));
        let row = |(lost, battle): (u64, &super::highlights::Battle)| {
            let sides = battle
                .lost
                .iter()
                .map(|(&faction, lost)| format!("{} {lost}", self.chart.factions[faction].name));
            json!([battle.began, self.name(battle.zone), Vec::from_iter(sides).join(", "), lost])
        };
        table(
            "Battles",
            "The bloodiest first.",
            &["seconds", "system", "whose", "lost"],
            battles.into_iter().map(row).collect(),
        )
    }

    fn flows(&self) -> Value {
        let mut totals = BTreeMap::<_, u64>::new();
        for (good, market) in &self.commerce.goods {
            for (&ends, units) in market.flows.iter().flatten() {
                *totals.entry((good, ends)).or_default() += units;
            }
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|total| Reverse(total.1));
        let rows = totals.into_iter().map(|((good, (from, to)), units)| {
            json!([good, self.name(from), self.name(to), units])
        });
        table(
            "Trade flows",
            "Over the whole run, the largest first.",
            &["good", "from", "to", "units"],
            rows.collect(),
        )
    }

    /// Also the systems that had one, by period.
    fn stock_outs(&mut self) -> (Value, Vec<BTreeSet<u32>>) {
        let mut all = Vec::new();
        let mut by_period = vec![BTreeSet::new(); PERIODS];
        for (good, market) in &mut self.commerce.goods {
            for (&zone, drought) in &mut market.droughts {
                let (hours, periods) = drought.close(self.clock);
                for &period in periods.iter() {
                    by_period[period].insert(zone);
                }
                all.push((zone, good.clone(), drought.times, rounded(hours)));
            }
        }
        all.sort_by(|a, b| b.3.total_cmp(&a.3));
        let rows = all
            .into_iter()
            .map(|(zone, good, times, hours)| json!([self.name(zone), good, times, hours]));
        (
            table(
                "Stock-outs",
                "The longest first.",
                &["system", "good", "times", "hours"],
                rows.collect(),
            ),
            by_period,
        )
    }
}
