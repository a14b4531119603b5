//! Checks one expectation against a running galaxy.

use orrery_kernel::{Logged, Tick};
use orrery_model::{Clause, ConfigError, Event, Name, Relation, Seconds};
use orrery_scenario::{BadInput, Expectation, Measure, MeasureTally, Mode, Scenario};

use super::{ExpectationResult, FailedExpectation};
use crate::probe::{GalaxyWorker, Probe, Subject, Value, Vocabulary, is_alias};

/// An expectation with its names looked up, and how it has fared so far.
pub(super) struct ExpectationCheck {
    pub mode: Mode,
    from: Tick,
    until: Tick,
    clauses: Vec<ClauseCheck>,
    /// What is expected, in words.
    expected: String,
    result: ExpectationResult,
    is_settled: bool,
}

/// One comparison of an expectation's condition.
struct ClauseCheck {
    path: String,
    source: ValueSource,
    relation: Relation,
    wanted: Value,
}

/// Where a clause gets the value that it compares.
enum ValueSource {
    /// The field at `index` among those that the probe reads for `subject`.
    Field {
        subject: Subject,
        index: usize,
    },
    /// A part of a service's state, which is `none` while the state does not have it.
    State {
        subject: Subject,
        path: String,
    },
    Tally(MeasureTally),
}

impl ExpectationCheck {
    /// Makes a check for each of the scenario's expectations.
    pub fn all_of(
        scenario: &Scenario,
        probe: &mut Probe,
        worker: &mut GalaxyWorker,
    ) -> Result<Vec<ExpectationCheck>, BadInput> {
        let mut checks = Vec::new();
        for expectation in &scenario.expectations {
            let check = ExpectationCheck::new(expectation, scenario, probe, worker)
                .map_err(|error| BadInput::new(&expectation.place, error.problem, error.fix))?;
            checks.push(check);
        }
        Ok(checks)
    }

    fn new(
        expectation: &Expectation,
        scenario: &Scenario,
        probe: &mut Probe,
        worker: &mut GalaxyWorker,
    ) -> Result<ExpectationCheck, ConfigError> {
        let Expectation { name, place, mode, condition, from, until, filter } = expectation;
        let settings = scenario.galaxy.settings();
        if from > until || *until > settings.length {
            let fix = format!(
                "keep its times in order, and within the scenario's length of {}",
                settings.length
            );
            return Err(ConfigError::new("", "this expectation would never be checked", fix));
        }
        let clauses = Clause::parse_all("", condition)?;
        if !filter.is_empty() && !clauses.iter().any(|it| it.subject.starts_with("events.")) {
            return Err(ConfigError::new(
                "",
                "`where` picks among events, and none is counted here",
                "remove it",
            ));
        }
        let mut clause_checks = Vec::new();
        for clause in &clauses {
            clause_checks.push(ClauseCheck::new(clause, expectation, scenario, probe, worker)?);
        }
        let filter =
            Vec::from_iter(filter.iter().map(|(field, value)| format!("{field} = {value}")))
                .join(", ");
        let condition = if filter.is_empty() {
            condition.clone()
        } else {
            format!("{condition} where {filter}")
        };
        let expected = match mode {
            Mode::At => format!("{condition}, at {from}"),
            Mode::Eventually => format!("{condition}, at some time from {from} to {until}"),
            Mode::Always => format!("{condition}, all the time from {from} to {until}"),
        };
        let [from, until] = [from, until].map(|it| Tick(settings.tick_rate().ticks(it.0)));
        let result = ExpectationResult {
            name: name.clone().unwrap_or(expected.clone()),
            place: place.clone(),
            failure: None,
        };
        Ok(ExpectationCheck {
            mode: *mode,
            from,
            until,
            clauses: clause_checks,
            expected,
            result,
            is_settled: false,
        })
    }

    /// Returns the first and the last tick to check at, or `None` once the expectation is settled.
    pub fn window(&self) -> Option<(Tick, Tick)> {
        (!self.is_settled).then_some((self.from, self.until))
    }

    /// Adds an event to the clauses that tally its kind. Returns whether the event counted, and
    /// the expectation is still open.
    pub fn count(&mut self, logged: &Logged<Event>, worker: &GalaxyWorker) -> bool {
        let mut has_counted = false;
        for clause in &mut self.clauses {
            if let ValueSource::Tally(tally) = &mut clause.source {
                has_counted |= tally.note(logged, &|name, id| is_alias(worker, name, id));
            }
        }
        has_counted && !self.is_settled
    }

    /// Tests the condition, and settles the expectation if it can. Call this after tick `now` has run.
    pub fn evaluate(&mut self, now: Tick, probe: &mut Probe, worker: &mut GalaxyWorker) {
        if self.is_settled || now < self.from {
            return;
        }
        let actual = Vec::from_iter(self.clauses.iter().map(|it| it.read(probe, worker)));
        let holds = self.clauses.iter().zip(&actual).all(|(clause, actual)| clause.holds(actual));
        self.is_settled = now == self.until || holds == (self.mode == Mode::Eventually);
        if self.is_settled && !holds {
            let found = self
                .clauses
                .iter()
                .zip(&actual)
                .map(|(clause, actual)| format!("{} is {actual}", clause.path));
            self.result.failure = Some(FailedExpectation {
                tick: now.0,
                time: Seconds(probe.galaxy.settings().tick_rate().seconds(now)).to_string(),
                expected: self.expected.clone(),
                actual: Vec::from_iter(found).join(", and "),
            });
        }
    }

    /// Returns `None` if the expectation was never settled.
    pub fn into_result(self) -> Option<ExpectationResult> {
        self.is_settled.then_some(self.result)
    }
}

impl ClauseCheck {
    fn new(
        clause: &Clause,
        expectation: &Expectation,
        scenario: &Scenario,
        probe: &mut Probe,
        worker: &mut GalaxyWorker,
    ) -> Result<ClauseCheck, ConfigError> {
        let tick_rate = scenario.galaxy.settings().tick_rate();
        let tally = |measure: &Measure| {
            (ValueSource::Tally(MeasureTally::new(measure, tick_rate)), Value::Number(None))
        };
        let is_equality = matches!(clause.relation, Relation::Equal | Relation::Unequal);
        // The sample shows whether the value is a number or a word.
        let (source, sample) = match clause.subject.split_once('.') {
            Some(("events", kind)) => {
                let measure = Measure {
                    events: kind.into(),
                    conditions: expectation.filter.clone(),
                    ..Measure::default()
                };
                measure.check("", &scenario.galaxy)?;
                measure.check_names(&scenario.galaxy, &worker.chart().atlas)?;
                tally(&measure)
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
                measure.check_names(&scenario.galaxy, &worker.chart().atlas)?;
                tally(measure)
            }
            _ => {
                let (subject, field) = probe.locate(worker, clause.subject)?;
                if matches!(subject, Subject::Service(_))
                    && format!("{field}.").starts_with("state.")
                {
                    let wanted = match clause.number("") {
                        Ok(number) => Value::Number(Some(number)),
                        Err(error) if !is_equality => return Err(error),
                        Err(_) if clause.value == "none" => Value::Number(None),
                        Err(_) => Value::Word(Some(clause.value.into()), Vocabulary::Any),
                    };
                    let source = ValueSource::State { subject, path: field.into() };
                    return Ok(ClauseCheck {
                        path: clause.subject.into(),
                        source,
                        relation: clause.relation,
                        wanted,
                    });
                }
                let mut fields = probe.read(worker, &subject);
                let names = || fields.iter().map(|(name, _)| name.as_str());
                let unknown = || ConfigError::unknown("", "field", field, names());
                let index = names().position(|name| name == field).ok_or_else(unknown)?;
                let (_, sample) = fields.swap_remove(index);
                (ValueSource::Field { subject, index }, sample)
            }
        };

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
            Value::Word(_, words @ (Vocabulary::Systems | Vocabulary::Factions))
                if scenario.galaxy.settings().may_grow() && clause.value != "none" =>
            {
                Value::Word(Some(clause.value.into()), words)
            }
            Value::Word(_, words) => {
                Value::Word(parse_word(clause.value, &probe.vocabulary(worker, words))?, words)
            }
        };
        Ok(ClauseCheck { path: clause.subject.into(), source, relation: clause.relation, wanted })
    }

    fn read(&self, probe: &mut Probe, worker: &mut GalaxyWorker) -> Value {
        match &self.source {
            ValueSource::Field { subject, index } => {
                let (_, value) = probe.read(worker, subject).swap_remove(*index);
                value
            }
            ValueSource::State { subject, path } => {
                let found = probe.read(worker, subject).into_iter().find(|(name, _)| name == path);
                found.map_or(Value::Number(None), |(_, value)| value)
            }
            ValueSource::Tally(tally) => Value::Number(tally.value()),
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

/// Accepts one of the `known` words, or `none`.
fn parse_word(text: &str, known: &[&str]) -> Result<Option<Name>, ConfigError> {
    match text {
        _ if known.contains(&text) => Ok(Some(text.into())),
        "none" => Ok(None),
        _ => Err(ConfigError::unknown("", "value", text, known.iter().copied())),
    }
}
