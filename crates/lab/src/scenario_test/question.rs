//! One expectation, with its names looked up, and how it has fared so far.

use orrery_kernel::{Id, Tick};
use orrery_model::{Clause, ConfigError, Event, Name, Relation, Seconds};
use orrery_scenario::{BadInput, Expectation, Measure, Mode, Scenario};

use super::{ExpectationResult, FailedExpectation};
use crate::probe::{GalaxyWorker, Probe, Subject, Value, Words, is_alias, troupes};

pub(super) struct ExpectationCheck {
    pub mode: Mode,
    from: Tick,
    until: Tick,
    parts: Vec<Part>,
    /// What it expects, in words.
    expected: String,
    answer: ExpectationResult,
    is_settled: bool,
}

/// One clause.
struct Part {
    path: String,
    source: Source,
    relation: Relation,
    wanted: Value,
}

enum Source {
    /// With the place of the value on the subject's sheet.
    Read(Subject, usize),
    /// With the event's variant, and the sum so far.
    Tally(Measure, &'static str, f64),
}

impl ExpectationCheck {
    pub fn pose_all(
        scenario: &Scenario,
        probe: &mut Probe,
        stage: &mut GalaxyWorker,
    ) -> Result<Vec<ExpectationCheck>, BadInput> {
        let pose = |it: &Expectation| {
            ExpectationCheck::pose(it, scenario, probe, stage)
                .map_err(|error| BadInput::new(&it.place, error.problem, error.fix))
        };
        scenario.expectations.iter().map(pose).collect()
    }

    fn pose(
        it: &Expectation,
        scenario: &Scenario,
        probe: &mut Probe,
        stage: &mut GalaxyWorker,
    ) -> Result<ExpectationCheck, ConfigError> {
        let Expectation { mode, from, until, .. } = it;
        let settings = scenario.galaxy.settings();
        if from > until || *until > settings.length {
            let fix = format!(
                "keep its times in order, and within the scenario's length of {}",
                settings.length
            );
            return Err(ConfigError::new("", "this expectation would never be checked", fix));
        }
        let clauses = Clause::parse_all("", &it.condition)?;
        if !it.filter.is_empty() && !clauses.iter().any(|it| it.subject.starts_with("events.")) {
            return Err(ConfigError::new(
                "",
                "`where` picks among events, and none is counted here",
                "remove it",
            ));
        }
        let parts = clauses.iter().map(|clause| Part::of(clause, it, scenario, probe, stage));
        let filter =
            Vec::from_iter(it.filter.iter().map(|(field, value)| format!("{field} = {value}")))
                .join(", ");
        let condition = if filter.is_empty() {
            it.condition.clone()
        } else {
            format!("{} where {filter}", it.condition)
        };
        let expected = match mode {
            Mode::At => format!("{condition}, at {from}"),
            Mode::Eventually => format!("{condition}, at some time from {from} to {until}"),
            Mode::Always => format!("{condition}, all the time from {from} to {until}"),
        };
        let [from, until] = [from, until].map(|it| Tick(settings.tick_rate().ticks(it.0)));
        let answer = ExpectationResult {
            name: it.name.clone().unwrap_or(expected.clone()),
            place: it.place.clone(),
            failure: None,
        };
        Ok(ExpectationCheck {
            mode: *mode,
            from,
            until,
            parts: parts.collect::<Result<_, _>>()?,
            expected,
            answer,
            is_settled: false,
        })
    }

    /// Its first tick and its last, until it is settled.
    pub fn window(&self) -> Option<(Tick, Tick)> {
        (!self.is_settled).then_some((self.from, self.until))
    }

    /// Whether it is still open, and has counted the event.
    pub fn count(&mut self, event: &Event, stage: &GalaxyWorker) -> bool {
        let mut has_counted = false;
        for part in &mut self.parts {
            if let Source::Tally(measure, variant, sum) = &mut part.source
                && *variant == event.variant()
            {
                let value = measure.value_of(event, |name, id| is_alias(stage, name, id));
                *sum += value;
                has_counted |= value > 0.0;
            }
        }
        has_counted && !self.is_settled
    }

    /// After tick `now` has run.
    pub fn ask(&mut self, now: Tick, probe: &mut Probe, stage: &mut GalaxyWorker) {
        if self.is_settled || now < self.from {
            return;
        }
        let actual = Vec::from_iter(self.parts.iter().map(|it| it.read(probe, stage)));
        let holds = self.parts.iter().zip(&actual).all(|(part, actual)| part.holds(actual));
        self.is_settled = now == self.until || holds == (self.mode == Mode::Eventually);
        if self.is_settled && !holds {
            let told = self
                .parts
                .iter()
                .zip(&actual)
                .map(|(part, actual)| format!("{} is {actual}", part.path));
            self.answer.failure = Some(FailedExpectation {
                tick: now.0,
                time: Seconds(probe.galaxy.settings().tick_rate().seconds(now)).to_string(),
                expected: self.expected.clone(),
                actual: Vec::from_iter(told).join(", and "),
            });
        }
    }

    pub fn answer(self) -> Option<ExpectationResult> {
        self.is_settled.then_some(self.answer)
    }
}

impl Part {
    fn of(
        clause: &Clause,
        it: &Expectation,
        scenario: &Scenario,
        probe: &mut Probe,
        stage: &mut GalaxyWorker,
    ) -> Result<Part, ConfigError> {
        let tally = |measure: Measure| {
            (Source::Tally(measure.clone(), measure.variant(), 0.0), Value::Number(None))
        };
        let (source, sample) = match clause.subject.split_once('.') {
            Some(("events", kind)) => {
                let measure =
                    Measure { events: kind.into(), sum: None, conditions: it.filter.clone() };
                measure.check("", &scenario.galaxy)?;
                check_names(&measure, probe, stage)?;
                tally(measure)
            }
            Some(("measures", name)) => {
                let unknown = || {
                    ConfigError::unknown(
                        "",
                        "measure",
                        name,
                        scenario.measures.keys().map(|it| &**it),
                    )
                };
                let measure = scenario.measures.get(name).ok_or_else(unknown)?;
                check_names(measure, probe, stage)?;
                tally(measure.clone())
            }
            _ => {
                let (subject, field) = probe.locate(stage, clause.subject)?;
                let mut sheet = probe.read(stage, &subject);
                let unknown =
                    || ConfigError::unknown("", "field", field, sheet.iter().map(|it| &*it.0));
                let place = sheet.iter().position(|it| it.0 == field).ok_or_else(unknown)?;
                (Source::Read(subject, place), sheet.swap_remove(place).1)
            }
        };
        let is_equality = matches!(clause.relation, Relation::Equal | Relation::Unequal);
        let wanted = match sample {
            Value::Number(_) if clause.value == "none" && is_equality => Value::Number(None),
            Value::Number(_) => Value::Number(Some(clause.number("")?)),
            Value::Word(..) if !is_equality => {
                return Err(ConfigError::new(
                    "",
                    format!("`{}` is not a number", clause.subject),
                    "use == or !=",
                ));
            }
            Value::Word(_, words) => {
                Value::Word(word(clause.value, &probe.vocabulary(stage, words))?, words)
            }
        };
        Ok(Part { path: clause.subject.into(), source, relation: clause.relation, wanted })
    }

    fn read(&self, probe: &mut Probe, stage: &mut GalaxyWorker) -> Value {
        match &self.source {
            Source::Read(subject, place) => probe.read(stage, subject).swap_remove(*place).1,
            Source::Tally(.., sum) => Value::Number(Some(*sum)),
        }
    }

    fn holds(&self, actual: &Value) -> bool {
        match (actual, &self.wanted, self.relation) {
            (Value::Number(Some(actual)), Value::Number(Some(wanted)), relation) => {
                relation.holds(*actual, *wanted)
            }
            (_, wanted, Relation::Equal) => actual == wanted,
            (_, wanted, Relation::Unequal) => actual != wanted,
            _ => false,
        }
    }
}

fn word(text: &str, known: &[&str]) -> Result<Option<Name>, ConfigError> {
    match text {
        _ if known.contains(&text) => Ok(Some(text.into())),
        "none" => Ok(None),
        _ => Err(ConfigError::unknown("", "value", text, known.iter().copied())),
    }
}

/// A misspelt name would count nothing, and so pass a test that expects nothing.
fn check_names(measure: &Measure, probe: &Probe, stage: &GalaxyWorker) -> Result<(), ConfigError> {
    let plans = &probe.galaxy.rules().networks.plans;
    for (field, text) in
        measure.conditions.iter().filter_map(|(field, it)| Some((field, it.as_str()?)))
    {
        let known = match (field.as_str(), measure.events.as_str()) {
            ("fleet" | "ship", _) | ("by", "destroyed") if Id::parse(text).is_some() => continue,
            ("fleet" | "ship", _) | ("by", "destroyed") | ("name", "cue_ended") => {
                troupes(stage).map(|it| &**it.0).collect()
            }
            ("to", "toll_paid" | "owner_changed") => continue,
            ("zone" | "to", _) => probe.vocabulary(stage, Words::Systems),
            ("network", _) => plans.keys().map(|it| &**it).collect(),
            ("order", "cue_ended") => {
                probe.galaxy.settings().timeline.iter().map(|it| it.kind()).collect()
            }
            ("source" | "name", "signal") => {
                match plans.values().map(|it| it.signals()).collect::<Option<Vec<_>>>() {
                    Some(all) => all
                        .into_iter()
                        .flatten()
                        .map(|it| &**if field == "name" { it.1 } else { it.0 })
                        .collect(),
                    None => continue,
                }
            }
            _ => continue,
        };
        word(text, &known)?;
    }
    Ok(())
}
