//! The data of a run's page: tiles, map, charts and tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use orrery_galaxy::Galaxy;
use orrery_kernel::Summary;
use orrery_model::{Name, Seconds, ZoneId};
use serde_json::{Value, json};

use super::commerce::Sales;
use super::highlights::BattleRecord;
use super::{FRAMES, Level, PERIODS, RunHistory};

/// The map shows at most this many trade flows in each period.
const MAX_FLOWS: usize = 2000;
const MAX_ROWS: usize = 20_000;

/// The lines of a chart. Each has a value, or a gap, at the start and at the end of each frame.
type Series = Vec<Vec<Option<f64>>>;

/// A chart over time.
struct TimeChart {
    title: &'static str,
    note: &'static str,
    /// What the lines stand for: `factions`, `goods`, or `one` if there is only one line.
    of: &'static str,
    stacked: bool,
    series: Series,
}

/// A row of the table of stock-outs.
struct StockOutRow {
    zone: u32,
    good: Name,
    times: u64,
    hours: f64,
}

pub(super) fn table(title: &str, what: &str, columns: &[&str], mut rows: Vec<Value>) -> Value {
    let cut = if rows.len() > MAX_ROWS {
        format!(" The first {MAX_ROWS} of {} are kept.", rows.len())
    } else {
        String::new()
    };
    rows.truncate(MAX_ROWS);
    json!({"title": title, "note": format!("{what}{cut}"), "columns": columns, "rows": rows})
}

pub(super) fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl RunHistory {
    /// Renders the run as one self-contained HTML file. `summary` is the galaxy's at the run's end.
    pub fn into_page(mut self, title: &str, summary: &Summary<Galaxy>) -> String {
        let seconds = self.clock.tick_rate.seconds(self.clock.end);
        let (stock_outs, droughts) = self.stock_outs();
        let tables = [
            self.highlights_table(),
            self.battles_table(),
            self.forecasts.residuals_table(),
            self.forecasts.fights_table(),
            self.flows_table(),
            stock_outs,
            self.stores.starvation_table(seconds),
            self.stores.prices_table(),
            self.work.profit_table(),
            self.work.accounts_table(),
            self.work.failures_table(),
        ];
        let activity = &summary.totals.activity;
        let ledger = &summary.totals.ledger;
        let is_sound = orrery_galaxy::audit(&summary.census, ledger).is_empty();
        let data = json!({
            "title": title,
            "subtitle": format!("Seed {} · {} · digest {}", self.galaxy.settings().seed, Seconds(seconds), summary.digest),
            "seconds": seconds,
            "frames": FRAMES,
            "tiles": [
                ["Systems", summary.census.map.systems],
                ["Ships at the end", summary.census.ships.count],
                ["Units delivered", activity.delivered],
                ["Hops", activity.hops],
                ["Ships lost", summary.totals.ships_lost()],
                ["Ships launched", activity.ships_launched],
                ["Changes of owner", activity.conquests],
                ["Audit", if is_sound { "holds" } else { "FAILED" }],
            ],
            "factions": self.factions,
            "goods": Vec::from_iter(self.commerce.goods.keys()),
            "map": self.map(droughts),
            "charts": self.charts(),
            "money": [
                ["Sources", ledger.minted.by_name()],
                ["Sinks", ledger.spent.by_name()],
                ["Changing hands", ledger.moved.by_name()],
            ],
            "tables": tables,
        });
        orrery_pages::render(orrery_pages::Page::Run, &data)
    }

    fn name(&self, zone: u32) -> &str {
        match (zone as usize).checked_sub(self.chart.atlas.founded_count()) {
            Some(added) => &self.growth.systems[added].0,
            None => &self.chart.atlas.system(ZoneId(zone)).name,
        }
    }

    fn map(&self, droughts: Vec<BTreeSet<u32>>) -> Value {
        let atlas = &self.chart.atlas;
        let chart = &self.chart;
        let positions = atlas.core().iter().map(|&zone| atlas.system(zone).position);
        let extent =
            positions.fold(f64::MIN_POSITIVE, |extent, it| it.x.abs().max(it.y.abs()).max(extent));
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
            .flat_map(|a| atlas.system(a).exits.iter().map(move |&b| (a.0.min(b.0), a.0.max(b.0))))
            .chain(self.growth.gates.iter().copied());
        let added = (atlas.founded_count() as u32..).zip(&self.growth.systems).map(
            |(number, (name, at))| {
                json!([name, scaled(at.x), scaled(at.y), null, true, self.stations.get(&number)])
            },
        );
        let flows = |period: usize| {
            let mut flows = Vec::new();
            for (good, history) in self.commerce.goods.values().enumerate() {
                for (&(from, to), &units) in &history.flows[period] {
                    flows.push((units, from, to, good));
                }
            }
            flows.sort_unstable_by_key(|&flow| Reverse(flow));
            flows.truncate(MAX_FLOWS);
            flows
        };
        let traffic = self
            .traffic
            .iter()
            .map(|it| BTreeSet::from_iter(it.iter().map(|((from, to), hops)| (hops, from, to))));
        let battles = self
            .highlights
            .battles
            .iter()
            .take(MAX_ROWS)
            .map(|it| (it.began, it.zone, it.lost.values().sum::<u64>()));
        json!({
            "systems": Vec::from_iter(atlas.zones().map(system).chain(added)),
            "gates": BTreeSet::from_iter(gates),
            "changes": self.changes,
            "flows": Vec::from_iter((0..PERIODS).map(flows)),
            "traffic": Vec::from_iter(traffic),
            "droughts": droughts,
            "battles": Vec::from_iter(battles),
        })
    }

    /// Returns the page's charts. A chart that would show nothing is left out.
    fn charts(&self) -> Vec<Value> {
        let levels = |all: &[Level]| Series::from_iter(all.iter().map(Level::values));
        // What is counted in a frame is drawn at its end.
        let by_frame = |values: Vec<Option<f64>>| Vec::from_iter([None].into_iter().chain(values));
        let goods = &self.commerce.goods;
        let hours = self.clock.tick_rate.seconds(self.clock.end) / 3600.0 / FRAMES as f64;
        let delivered = goods.values().map(|it| {
            by_frame(
                it.sales.iter().map(|sales| Some(rounded(sales.units as f64 / hours))).collect(),
            )
        });
        let price = |sales: &Sales| {
            (sales.units > 0).then(|| rounded(sales.credits as f64 / sales.units as f64))
        };
        let prices = goods.values().map(|it| by_frame(it.sales.iter().map(price).collect()));
        let lost = self
            .lost
            .iter()
            .map(|it| by_frame(it.iter().map(|&ships| Some(ships as f64)).collect()));
        let empty_stores = goods.values().map(|it| it.stores_out.values());
        let charts = [
            TimeChart {
                title: "Systems",
                note: "held by each faction",
                of: "factions",
                stacked: true,
                series: levels(&self.systems),
            },
            TimeChart {
                title: "Ships",
                note: "of its navy and its corporations",
                of: "factions",
                stacked: false,
                series: levels(&self.ships),
            },
            TimeChart {
                title: "Ships lost",
                note: "in each step of the slider",
                of: "factions",
                stacked: true,
                series: lost.collect(),
            },
            TimeChart {
                title: "Treasuries",
                note: "of its government and corporations",
                of: "factions",
                stacked: false,
                series: levels(&self.credits),
            },
            TimeChart {
                title: "Deliveries",
                note: "units an hour, mined ore included",
                of: "goods",
                stacked: true,
                series: delivered.collect(),
            },
            TimeChart {
                title: "Prices",
                note: "credits paid for a unit delivered",
                of: "goods",
                stacked: false,
                series: prices.collect(),
            },
            TimeChart {
                title: "Empty stores",
                note: "with too little for a batch",
                of: "goods",
                stacked: true,
                series: empty_stores.collect(),
            },
            TimeChart {
                title: "Idle ships",
                note: "haulers and miners without a task",
                of: "factions",
                stacked: true,
                series: levels(&self.idle),
            },
            TimeChart {
                title: "Fleets",
                note: "under way",
                of: "one",
                stacked: true,
                series: vec![self.fleets.values()],
            },
        ];
        let mut shown = Vec::new();
        for TimeChart { title, note, of, stacked, series } in charts {
            if series.iter().flatten().flatten().any(|&value| value != 0.0) {
                shown.push(json!({
                    "title": title,
                    "note": note,
                    "of": of,
                    "stacked": stacked,
                    "series": series,
                }));
            }
        }
        shown
    }

    fn highlights_table(&self) -> Value {
        let lines = &self.highlights.headlines;
        let all = self.highlights.minor_count + self.highlights.major_count;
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
            lines.iter().map(|line| json!([line.seconds, line.kind, line.text])).collect(),
        )
    }

    fn battles_table(&self) -> Value {
        let mut battles = Vec::from_iter(
            self.highlights.battles.iter().map(|it| (it.lost.values().sum::<u64>(), it)),
        );
        battles.sort_by_key(|&(lost, _)| Reverse(lost));
        let row = |(lost, battle): (u64, &BattleRecord)| {
            let sides = battle
                .lost
                .iter()
                .map(|(&faction, lost)| format!("{} {lost}", self.factions[faction]));
            json!([battle.began, self.name(battle.zone), Vec::from_iter(sides).join(", "), lost])
        };
        table(
            "Battles",
            "The bloodiest first.",
            &["seconds", "system", "whose", "lost"],
            battles.into_iter().map(row).collect(),
        )
    }

    fn flows_table(&self) -> Value {
        let mut totals = BTreeMap::<_, u64>::new();
        for (good, history) in &self.commerce.goods {
            for (&ends, units) in history.flows.iter().flatten() {
                *totals.entry((good, ends)).or_default() += units;
            }
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|&(_, units)| Reverse(units));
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

    /// Returns the table of stock-outs, and for each period the systems that had a stock-out.
    fn stock_outs(&mut self) -> (Value, Vec<BTreeSet<u32>>) {
        let mut all = Vec::new();
        let mut by_period = vec![BTreeSet::new(); PERIODS];
        for (good, history) in &mut self.commerce.goods {
            for (&zone, stock_outs) in &mut history.stock_outs {
                let (hours, periods) = stock_outs.close(self.clock);
                for &period in periods {
                    by_period[period].insert(zone);
                }
                all.push(StockOutRow {
                    zone,
                    good: good.clone(),
                    times: stock_outs.times,
                    hours: rounded(hours),
                });
            }
        }
        all.sort_by(|a, b| b.hours.total_cmp(&a.hours));
        let rows =
            all.iter().map(|row| json!([self.name(row.zone), row.good, row.times, row.hours]));
        let columns = ["system", "good", "times", "hours"];
        (table("Stock-outs", "The longest first.", &columns, rows.collect()), by_period)
    }
}
