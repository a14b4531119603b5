//! One run of a sweep, and the figures that it comes to.

mod work;

use std::collections::BTreeMap;

use orrery_engine::{GalaxyWorker, Simulation};
use orrery_galaxy::{Galaxy, Holdings, audit};
use orrery_kernel::{Logged, Summary, Tick};
use orrery_model::{Event, FactionId};
use orrery_scenario::{MeasureTally, Scenario};
use serde::{Deserialize, Serialize};
use work::WorkTally;

use crate::Interval;
use crate::faction_stats::FactionStats;
use crate::probe::is_alias;

/// A run is cut into this many stretches, and the galaxy is counted and audited after each.
/// It is a multiple of three, so that one stretch ends where the last third of the run begins.
const STRETCHES: u64 = 30;
/// The longest time that is run at once, which bounds the events that are held in memory.
const SLICE_S: f64 = 600.0;

/// What a figure is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "of", content = "name", rename_all = "snake_case")]
pub enum FigureSubject {
    Galaxy,
    /// The figure is one of the scenario's own measures.
    Scenario,
    Faction(String),
    Strategy(String),
}

impl FigureSubject {
    /// The full name of one of this subject's figures, such as `Gilt.systems`.
    pub fn qualify(&self, figure: &str) -> String {
        match self {
            FigureSubject::Galaxy | FigureSubject::Scenario => figure.to_owned(),
            FigureSubject::Faction(name) | FigureSubject::Strategy(name) => {
                format!("{name}.{figure}")
            }
        }
    }
}

/// One named number that a run comes to.
#[derive(Serialize, Deserialize)]
pub struct TrialFigure {
    pub subject: FigureSubject,
    pub name: String,
    pub meaning: String,
    pub value: f64,
}

/// The result of one run of a sweep.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub digest: String,
    /// A figure that does not apply to the run is left out.
    pub figures: Vec<TrialFigure>,
    /// The full names of the figures that are left out.
    #[serde(default)]
    pub inapplicable: Vec<String>,
}

/// What is gathered from the events while a trial runs.
struct TrialTally<'a> {
    galaxy: &'a Galaxy,
    faction_stats: Vec<FactionStats>,
    measures: Vec<MeasureTally>,
    work: WorkTally,
    /// The lowest and the highest price paid, each as a multiple of the good's catalog price.
    prices: Option<(f64, f64)>,
}

/// The galaxy's summary at the start of a run, or at the end of a stretch.
struct Sample {
    tick: Tick,
    summary: Summary<Galaxy>,
}

impl TrialTally<'_> {
    fn note(&mut self, logged: &Logged<Event>, worker: &GalaxyWorker) {
        let event = &logged.event;
        FactionStats::note(&mut self.faction_stats, logged.tick, event);
        self.work.note(logged.tick, event);
        if let Event::Loaded { good, units, credits, .. }
        | Event::Delivered { good, units, credits, .. } = event
            && *units >= 10
            && *credits > 0
        {
            // Fewer units would show the rounding, and not the price.
            let price = *credits as f64 / (*units as f64 * self.galaxy.designs().goods[good].price);
            let (lowest, highest) = self.prices.unwrap_or((price, price));
            self.prices = Some((lowest.min(price), highest.max(price)));
        }
        for measure in &mut self.measures {
            measure.note(logged, &|name, id| is_alias(worker, name, id));
        }
    }
}

impl Trial {
    /// Runs the scenario on this thread. An actor's panic, a failed audit or a device's fault is
    /// an error. After each stretch, `progress` is told that stretch's share of the run.
    pub fn run(scenario: Scenario, progress: &dyn Fn(f64)) -> Result<Trial, String> {
        let Scenario { galaxy, start, measures, .. } = scenario;
        let tick_rate = start.shared.tick_rate;
        let faction_stats = FactionStats::of_all(&start.shared.chart);
        let end = tick_rate.ticks(galaxy.settings().length.0);
        let mut tally = TrialTally {
            galaxy: &galaxy,
            faction_stats,
            measures: measures.values().map(|it| MeasureTally::new(it, tick_rate)).collect(),
            work: WorkTally::new(Tick(end)),
            prices: None,
        };
        let mut simulation = Simulation::new(&galaxy, start);
        let mut samples = vec![Sample { tick: Tick(0), summary: simulation.summarise() }];
        let mut now = Tick(0);
        for stretch in 1..=STRETCHES {
            let until = Tick(end * stretch / STRETCHES);
            while now < until {
                now = tick_rate.later(now, SLICE_S).min(until);
                let events = simulation.run_until(now).map_err(|panic| panic.to_string())?;
                for logged in &events {
                    tally.note(logged, simulation.worker());
                }
            }
            let summary = simulation.summarise();
            if let Some(fault) = audit(&summary.census, &summary.totals.ledger).first() {
                return Err(format!("the audit failed at tick {now}: {fault}"));
            }
            if let Some(fault) = summary.census.device_faults.first() {
                return Err(fault.clone());
            }
            samples.push(Sample { tick: now, summary });
            progress(1.0 / STRETCHES as f64);
        }
        let last = &samples[samples.len() - 1];
        let mut trial = Trial {
            digest: last.summary.digest.to_string(),
            figures: Vec::new(),
            inapplicable: Vec::new(),
        };
        trial.score_galaxy(&samples, &tally);
        for (name, measured) in measures.keys().zip(&tally.measures) {
            let meaning = "from the scenario's [measures]";
            trial.add(FigureSubject::Scenario, name, meaning, measured.value());
        }
        trial.score_factions(last, &mut tally);
        Ok(trial)
    }

    /// Adds a figure, unless its value is missing or not finite.
    fn add(&mut self, subject: FigureSubject, name: &str, meaning: &str, value: Option<f64>) {
        if let Some(value) = value
            && value.is_finite()
        {
            self.figures.push(TrialFigure {
                subject,
                name: name.into(),
                meaning: meaning.into(),
                value,
            });
        } else {
            self.inapplicable.push(subject.qualify(name));
        }
    }

    fn score_galaxy(&mut self, samples: &[Sample], tally: &TrialTally) {
        let first = &samples[0].summary;
        let at_two_thirds = &samples[(2 * STRETCHES / 3) as usize].summary;
        let last = &samples[STRETCHES as usize].summary;
        let activity = &last.totals.activity;
        let ledger = &last.totals.ledger;
        let tick_rate = tally.galaxy.settings().tick_rate();
        let ratio = |part: u64, whole: u64| Some(part as f64 / whole as f64);
        let systems = last.census.factions.values().map(|it| it.systems);
        let wait = |sample: &Sample| Some(sample.tick.0 - sample.summary.census.oldest_order?.0);
        let longest_wait = samples.iter().filter_map(wait).max();
        let longest_wait_h = longest_wait.map(|ticks| tick_rate.seconds(Tick(ticks)) / 3600.0);
        let max_credits = samples.iter().map(|it| it.summary.census.credits).max().unwrap_or(0);
        let earlier = at_two_thirds.totals.activity.delivered;
        let leader_share = ratio(systems.clone().max().unwrap_or(0), systems.sum());
        let late_pace = ratio(2 * (activity.delivered - earlier), earlier);
        let ships_left = ratio(last.census.ships.count, first.census.ships.count);
        let tasks_ended = activity.tasks_failed + activity.tasks_completed;
        let (lowest_price, highest_price) = tally.prices.unzip();
        let peak_money = ratio(max_credits, first.census.credits);
        let money_left = ratio(last.census.credits, first.census.credits);

        let count = |number: u64| Some(number as f64);
        let mut add = |name, meaning, value| self.add(FigureSubject::Galaxy, name, meaning, value);
        add("leader_share", "of the owned systems, at the end", leader_share);
        add("conquests", "by siege or revolt", count(activity.conquests));
        add("delivered", "units, mined ore included", count(activity.delivered));
        add("late_pace", "deliveries in the last third, against before", late_pace);
        add("hops", "of all fleets", count(activity.hops));
        add("tolls", "credits paid at all gates", count(ledger.moved.tolls));
        add("ships_lost", "destroyed", count(last.totals.ships_lost()));
        add("ships_launched", "built in shipyards", count(activity.ships_launched));
        add("ships_left", "at the end, against the start", ships_left);
        add("tasks_failed", "of those that ended", ratio(activity.tasks_failed, tasks_ended));
        add("longest_wait_h", "of any task or squadron for one order", longest_wait_h);
        add("lowest_price", "against the good's own", lowest_price);
        add("highest_price", "against the good's own", highest_price);
        add("most_money", "at its peak, against the start", peak_money);
        add("money_left", "at the end, against the start", money_left);
        let work = &tally.work;
        let late_workers = work.late_workers;
        add(
            "hauls_at_a_loss",
            "of the loads, before any subsidy",
            ratio(work.losing_loads, work.loads),
        );
        add(
            "haul_profit",
            "of all loads, before any subsidy",
            (work.loads > 0).then_some(work.profit as f64),
        );
        add(
            "at_work",
            "of haulers and miners, in the last quarter",
            ratio(late_workers - work.late_idle, late_workers),
        );
        add(
            "ore_jettisoned",
            "of what was mined",
            ratio(work.ore_jettisoned, work.ore_jettisoned + work.ore_sold),
        );
    }

    fn score_factions(&mut self, end: &Sample, tally: &mut TrialTally) {
        /// The name and the meaning of each figure of a faction.
        const FIGURES: [(&str, &str); 6] = [
            ("survival", "1 if it is still there at the end"),
            ("systems", "at the end"),
            ("ships", "at the end"),
            ("wealth", "its credits and its corporations', at the end"),
            ("toll_income", "credits paid at its gates"),
            ("character", "1 if it acted just as its temperament says"),
        ];
        let settings = tally.galaxy.settings();
        let last = &end.summary;
        let characters = FactionStats::characters(&mut tally.faction_stats, end.tick, settings);
        let has_territory = last.census.factions.values().any(|it| it.systems > 0);
        let mut strategies = BTreeMap::<_, Vec<_>>::new();
        for (index, faction) in settings.factions.iter().enumerate() {
            let Holdings { ships, systems, credits } =
                last.census.factions.get(&FactionId(index as u16)).copied().unwrap_or_default();
            let survives = u64::from(if has_territory { systems } else { ships } > 0);
            let counted =
                [survives, systems, ships, credits, tally.faction_stats[index].toll_income]
                    .map(|it| Some(it as f64));
            let values = Vec::from_iter(counted.into_iter().chain([characters[index]]));
            for ((name, meaning), &value) in FIGURES.into_iter().zip(&values) {
                self.add(FigureSubject::Faction(faction.name.to_string()), name, meaning, value);
            }
            strategies.entry(&faction.strategy).or_default().push(values);
        }
        // The strategies' means say something new only if there are several, and one is shared.
        if (2..settings.factions.len()).contains(&strategies.len()) {
            for (strategy, members) in strategies {
                for (index, (name, meaning)) in FIGURES.into_iter().enumerate() {
                    let values = Vec::from_iter(members.iter().filter_map(|it| it[index]));
                    let mean = Interval::of(&values).map(|it| it.mean);
                    self.add(FigureSubject::Strategy(strategy.to_string()), name, meaning, mean);
                }
            }
        }
    }
}
