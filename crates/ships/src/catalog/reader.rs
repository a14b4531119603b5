//! Reads the keys of one behaviour.

use std::collections::BTreeMap;

use orrery_model::{ConfigError, Name, Seconds, within};

use super::{Scalar, Written};
use crate::curve::Curve;
use crate::shape::Shape;
use crate::stat::{Figure, Stat};

/// Reads one behaviour's keys, and keeps the first error. It reads on past an error, so that it
/// learns every key that is known: a misspelt key is then reported as misspelt, and not as a
/// missing one.
pub(super) struct BehaviourReader<'a> {
    pub key: String,
    table: &'a BTreeMap<Name, Written>,
    known: Vec<&'static str>,
    error: Option<ConfigError>,
    pub stats: Vec<(Figure, Stat)>,
}

impl<'a> BehaviourReader<'a> {
    pub fn new(key: String, table: &'a BTreeMap<Name, Written>) -> Self {
        BehaviourReader { key, table, known: Vec::new(), error: None, stats: Vec::new() }
    }

    pub fn finish(self) -> Result<Vec<(Figure, Stat)>, ConfigError> {
        if let Some(stray) = self.table.keys().find(|name| !self.known.contains(&&***name)) {
            let key = format!("{}.{stray}", self.key);
            let fix = ConfigError::suggest(stray, self.known);
            return Err(ConfigError::new(&key, format!("unknown key `{key}`"), fix));
        }
        self.error.map_or(Ok(self.stats), Err)
    }

    pub fn has(&self, name: &str) -> bool {
        self.table.contains_key(name)
    }

    pub fn note(&mut self, error: ConfigError) {
        self.error.get_or_insert(error);
    }

    pub fn refuse(&mut self, name: &str, problem: &str, fix: &str) {
        let key = format!("{}.{name}", self.key);
        self.note(ConfigError::new(&key, format!("`{key}` {problem}"), fix));
    }

    pub fn require(&mut self, name: &str) {
        if !self.has(name) {
            self.note(ConfigError::new(
                &self.key,
                format!("`{}` has no `{name}`", self.key),
                "add it",
            ));
        }
    }

    fn read<T>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&str, &'a Written) -> Result<T, ConfigError>,
    ) -> Option<T> {
        self.known.push(name);
        let parsed = parse(&format!("{}.{name}", self.key), self.table.get(name)?);
        parsed.map_err(|error| self.note(error)).ok()
    }

    /// Reads a stat for each figure, and appends it to the behaviour's stats.
    pub fn stats(&mut self, figures: &[Figure]) -> &mut Self {
        for &figure in figures {
            let stat = self.read(figure.key, |key, written| stat(key, written, &figure));
            let stat = stat.unwrap_or_else(|| Stat::fixed(self.fallback(&figure)));
            self.stats.push((figure, stat));
        }
        self
    }

    /// Reads a plain number, which unlike a stat never changes.
    pub fn number(&mut self, figure: Figure) -> f64 {
        let given = self.read(figure.key, |key, written| match written {
            Written::One(scalar) => number(key, scalar, &figure),
            _ => Err(mistyped(key, "a plain number")),
        });
        given.unwrap_or_else(|| self.fallback(&figure))
    }

    pub fn whole(&mut self, figure: Figure) -> u32 {
        let value = self.number(figure);
        if value.fract() != 0.0 {
            self.refuse(figure.key, &format!("is {value}"), "give a whole number");
        }
        value as u32
    }

    fn fallback(&mut self, figure: &Figure) -> f64 {
        figure.default.unwrap_or_else(|| {
            self.require(figure.key);
            figure.min
        })
    }

    pub fn flag(&mut self, name: &'static str) -> bool {
        let given = self.read(name, |key, written| match written {
            Written::One(Scalar::Flag(flag)) => Ok(*flag),
            _ => Err(mistyped(key, "true or false")),
        });
        given.unwrap_or(false)
    }

    /// Reads text, if it is given. `check` is called with the full key and the text.
    pub fn text(
        &mut self,
        name: &'static str,
        check: impl FnOnce(&str, &str) -> Result<(), ConfigError>,
    ) -> Option<Name> {
        self.read(name, |key, written| match written {
            Written::One(Scalar::Text(text)) => check(key, text).map(|()| text.clone()),
            _ => Err(mistyped(key, "text in quotes")),
        })
    }

    pub fn curve(&mut self, name: &'static str) -> Curve {
        let given = self.read(name, |key, written| {
            let numbers =
                list(written, |it| if let Scalar::Number(x) = it { Some(*x) } else { None });
            curve(key, &numbers.unwrap_or_default(), 1000.0)
        });
        given.unwrap_or(Curve::ONE)
    }

    pub fn shape(&mut self, name: &'static str) -> Option<Shape> {
        self.require(name);
        self.read(name, |key, written| {
            let row =
                |it: &Scalar| if let Scalar::Text(x) = it { Some(x.to_string()) } else { None };
            Shape::parse(
                key,
                &list(written, row).ok_or_else(|| mistyped(key, "a list of rows of `#`"))?,
            )
        })
    }
}

fn mistyped(key: &str, wanted: &str) -> ConfigError {
    ConfigError::new(key, format!("`{key}` is not {wanted}"), format!("give {wanted}"))
}

fn list<T>(written: &Written, entry: impl Fn(&Scalar) -> Option<T>) -> Option<Vec<T>> {
    let Written::List(entries) = written else { return None };
    entries.iter().map(entry).collect()
}

pub(super) fn curve(key: &str, values: &[f64], max: f64) -> Result<Curve, ConfigError> {
    for &value in values {
        within(key, value, 0.0..=max)?;
    }
    let wanted = || format!("a list of 1 to {} numbers, such as [1, 0.5]", Curve::MAX_POINTS);
    Curve::through(values).ok_or_else(|| mistyped(key, &wanted()))
}

fn number(key: &str, scalar: &Scalar, figure: &Figure) -> Result<f64, ConfigError> {
    let value = match scalar {
        Scalar::Number(value) => *value,
        Scalar::Text(text) if figure.is_duration => {
            let explain = |error: String| {
                let (problem, fix) = error.split_once("\nfix: ").unwrap_or((&error, ""));
                ConfigError::new(key, format!("`{key}`: {problem}"), fix)
            };
            text.parse::<Seconds>().map_err(explain)?.0
        }
        _ => return Err(mistyped(key, "a number, without quotes")),
    };
    within(key, value, figure.min..=figure.max).map(|()| value)
}

fn stat(key: &str, written: &Written, figure: &Figure) -> Result<Stat, ConfigError> {
    const PARTS: [&str; 5] = ["lo", "hi", "a", "b", "c"];
    let table = match written {
        Written::One(scalar) => return number(key, scalar, figure).map(Stat::fixed),
        Written::List(_) => return Err(mistyped(key, "a number, or { lo = 1, hi = 2 }")),
        Written::Table(table) => table,
    };
    if let Some(stray) = table.keys().find(|name| !PARTS.contains(&&***name)) {
        let key = format!("{key}.{stray}");
        return Err(ConfigError::new(
            &key,
            format!("unknown key `{key}`"),
            "use lo, hi, a, b and c",
        ));
    }
    let part = |name: &str, figure: &Figure| {
        table.get(name).map(|it| number(&format!("{key}.{name}"), it, figure))
    };
    let end = |name| {
        part(name, figure).unwrap_or_else(|| {
            Err(ConfigError::new(key, format!("`{key}` has no `{name}`"), "add it"))
        })
    };
    let exponent = |name| part(name, &Figure::new("", 0.0, 100.0)).unwrap_or(Ok(1.0));
    Ok(Stat {
        lo: end("lo")?,
        hi: end("hi")?,
        a: exponent("a")?,
        b: exponent("b")?,
        c: exponent("c")?,
    })
}
