//! One run of a sweep, and the figures that it comes to.

use std::collections::BTreeMap;

use crate::Simulation;
use orrery_galaxy::{Galaxy, Holdings, audit};
use orrery_kernel::{Summary, Tick};
use orrery_model::{Event, FactionId};
use orrery_scenario::{Measure, Scenario};
use serde::{Deserialize, Serialize};

use crate::Interval;
use crate::faction_stats::FactionStats;
use crate::probe::{GalaxyWorker, is_alias};

/// A multiple of three. The galaxy is counted and audited at the end of each.
const STRETCHES: u64 = 30;
/// Bounds the events that are held at once.
const SLICE_S: f64 = 600.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "of", content = "name", rename_all = "snake_case")]
pub enum FigureSubject {
    Galaxy,
    /// The scenario's own measures.
    Scenario,
    Faction(String),
    Strategy(String),
}

#[derive(Serialize, Deserialize)]
pub struct TrialFigure {
    pub subject: FigureSubject,
    pub name: String,
    pub meaning: String,
    pub value: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub digest: String,
    /// One that does not apply to the run is left out.
    pub figures: Vec<TrialFigure>,
}

/// What is gathered while it runs.
struct TrialTally<'a> {
    galaxy: &'a Galaxy,
    faction_stats: Vec<FactionStats>,
    measures: Vec<(&'static str, &'a Measure, f64)>,
    /// The lowest and the highest, against the good's own price.
    prices: Option<(f64, f64)>,
}

impl TrialTally<'_> {
    fn note(&mut self, now: Tick, event: &Event, simulation: &GalaxyWorker) {
        FactionStats::note(&mut self.faction_stats, now, event);
        if let Event::Loaded { good, units, credits, .. }
        | Event::Delivered { good, units, credits, .. } = event
            && *units >= 10
            && *credits > 0
        {
            // Fewer units would show the rounding, and not the price.
            let price = *credits as f64 / (units * self.galaxy.designs().goods[good].price) as f64;
            self.prices = Some(
                self.prices.map_or((price, price), |(low, high)| (low.min(price), high.max(price))),
            );
        }
        for (_, measure, sum) in self.measures.iter_mut().filter(|it| it.0 == event.variant()) {
            *sum += measure.value_of(event, |name, id| is_alias(simulation, name, id));
        }
    }
}

impl Trial {
    /// On this thread. An actor's panic, or a failed audit, is an error. `progress` is told each stretch's share.
    pub fn run(scenario: Scenario, progress: &dyn Fn(f64)) -> Result<Trial, String> {
        let Scenario { galaxy, start, measures, .. } = scenario;
        let tick_rate = start.shared.tick_rate;
        let faction_stats = FactionStats::of_all(&start.shared.chart);
        let sums = measures.values().map(|it| (it.variant(), it, 0.0)).collect();
        let mut tally = TrialTally { galaxy: &galaxy, faction_stats, measures: sums, prices: None };
        let end = tick_rate.ticks(galaxy.settings().length.0);
        let mut simulation = Simulation::new(&galaxy, start);
        let mut counts = vec![(Tick(0), simulation.summarise())];
        for stretch in 1..=STRETCHES {
            let mut now = counts[counts.len() - 1].0;
            let until = Tick(end * stretch / STRETCHES);
            while now < until {
                now = tick_rate.later(now, SLICE_S).min(until);
                let events = simulation.run_until(now).map_err(|case| case.to_string())?;
                for logged in events.iter() {
                    tally.note(logged.tick, &logged.event, simulation.worker());
                }
            }
            let summary = simulation.summarise();
            if let Some(fault) = audit(&summary.census, &summary.totals.ledger).first() {
                return Err(format!("the audit failed at tick {now}: {fault}"));
            }
            summary.census.device_faults.first().cloned().map_or(Ok(()), Err)?;
            counts.push((now, summary));
            progress(1.0 / STRETCHES as f64);
        }
        let mut trial =
            Trial { digest: counts[counts.len() - 1].1.digest.to_string(), figures: Vec::new() };
        trial.score_galaxy(&counts, &tally);
        for (name, (.., sum)) in measures.keys().zip(&tally.measures) {
            trial.add(
                FigureSubject::Scenario,
                [((name.as_str(), "from the scenario's [measures]"), Some(*sum))],
            );
        }
        trial.score_factions(&counts[counts.len() - 1], &mut tally);
        Ok(trial)
    }

    fn add<'a>(
        &mut self,
        subject: FigureSubject,
        figures: impl IntoIterator<Item = ((&'a str, &'static str), Option<f64>)>,
    ) {
        for ((name, meaning), value) in figures {
            let figure = |value| TrialFigure {
                subject: subject.clone(),
                name: name.into(),
                meaning: meaning.into(),
                value,
            };
            self.figures.extend(value.filter(|it| it.is_finite()).map(figure));
        }
    }

    fn score_galaxy(&mut self, counts: &[(Tick, Summary<Galaxy>)], tally: &TrialTally) {
        let [first, early, last] =
            [0, 2 * STRETCHES / 3, STRETCHES].map(|it| &counts[it as usize].1);
        let activity = &last.totals.activity;
        let ledger = &last.totals.ledger;
        let tick_rate = tally.galaxy.settings().tick_rate();
        let ratio = |part: u64, whole: u64| Some(part as f64 / whole as f64);
        let systems = last.census.factions.values().map(|it| it.systems);
        let wait = |(now, it): &(Tick, Summary<Galaxy>)| Some(now.0 - it.census.oldest_order?.0);
        let most_credits = counts.iter().map(|it| it.1.census.credits).max().unwrap_or(0);
        let earlier = early.totals.activity.delivered;
        let figures = [
            (
                ("leader_share", "of the owned systems, at the end"),
                ratio(systems.clone().max().unwrap_or(0), systems.sum()),
            ),
            (("conquests", "by siege or revolt"), ratio(activity.conquests, 1)),
            (("delivered", "units, mined ore included"), ratio(activity.delivered, 1)),
            (
                ("late_pace", "deliveries in the last third, against before"),
                ratio(2 * (activity.delivered - earlier), earlier),
            ),
            (("hops", "of all fleets"), ratio(activity.hops, 1)),
            (("tolls", "credits paid at all gates"), ratio(ledger.moved.tolls, 1)),
            (("ships_lost", "destroyed"), ratio(ledger.ships_destroyed.count, 1)),
            (("ships_launched", "built in shipyards"), ratio(activity.ships_launched, 1)),
            (
                ("ships_left", "at the end, against the start"),
                ratio(last.census.ships.count, first.census.ships.count),
            ),
            (
                ("tasks_failed", "of those that ended"),
                ratio(activity.tasks_failed, activity.tasks_failed + activity.tasks_completed),
            ),
            (
                ("longest_wait_h", "of any task or squadron for one order"),
                counts.iter().filter_map(wait).max().map(|it| tick_rate.seconds(Tick(it)) / 3600.0),
            ),
            (("lowest_price", "against the good's own"), tally.prices.map(|it| it.0)),
            (("highest_price", "against the good's own"), tally.prices.map(|it| it.1)),
            (
                ("most_money", "at its peak, against the start"),
                ratio(most_credits, first.census.credits),
            ),
            (
                ("money_left", "at the end, against the start"),
                ratio(last.census.credits, first.census.credits),
            ),
        ];
        self.add(FigureSubject::Galaxy, figures);
    }

    fn score_factions(&mut self, (end, last): &(Tick, Summary<Galaxy>), tally: &mut TrialTally) {
        const NAMES: [(&str, &str); 6] = [
            ("survival", "1 if it is still there at the end"),
            ("systems", "at the end"),
            ("ships", "at the end"),
            ("wealth", "its credits and its corporations', at the end"),
            ("toll_income", "credits paid at its gates"),
            ("character", "1 if it acted just as its temperament says"),
        ];
        let settings = tally.galaxy.settings();
        let characters = FactionStats::characters(&mut tally.faction_stats, *end, settings);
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
            self.add(
                FigureSubject::Faction(faction.name.to_string()),
                NAMES.into_iter().zip(values.clone()),
            );
            strategies.entry(&faction.strategy).or_default().push(values);
        }
        // Only where that says something new.
        if (2..settings.factions.len()).contains(&strategies.len()) {
            for (strategy, members) in strategies {
                let mean = |which: usize| {
                    Some(
                        Interval::of(&Vec::from_iter(members.iter().filter_map(|it| it[which])))?
                            .mean,
                    )
                };
                self.add(
                    FigureSubject::Strategy(strategy.to_string()),
                    (0..NAMES.len()).map(|it| (NAMES[it], mean(it))),
                );
            }
        }
    }
}
