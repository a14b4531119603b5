//! Conditions as designers write them: `valve.Open == 1 and docked > 0`.

use std::fmt;

use crate::ConfigError;

const MAX_CLAUSES: usize = 32;

/// One comparison in a condition, such as `docked > 0`.
pub struct Clause<'a> {
    pub subject: &'a str,
    pub relation: Relation,
    /// The value, without any quotes that it had.
    pub value: &'a str,
}

/// How a clause compares its subject with its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Below,
    Above,
}

/// The signs of the relations. The longer come first, so that `<=` is not taken for `<`.
const SIGNS: [(&str, Relation); 10] = [
    ("==", Relation::Equal),
    ("!=", Relation::Unequal),
    ("<=", Relation::AtMost),
    (">=", Relation::AtLeast),
    ("<", Relation::Below),
    (">", Relation::Above),
    ("=", Relation::Equal),
    ("≠", Relation::Unequal),
    ("≤", Relation::AtMost),
    ("≥", Relation::AtLeast),
];

impl Relation {
    #[inline]
    pub fn holds(self, actual: f64, wanted: f64) -> bool {
        match self {
            Relation::Equal => actual == wanted,
            Relation::Unequal => actual != wanted,
            Relation::AtMost => actual <= wanted,
            Relation::AtLeast => actual >= wanted,
            Relation::Below => actual < wanted,
            Relation::Above => actual > wanted,
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SIGNS.iter().find(|it| it.1 == *self).expect("each has a sign").0)
    }
}

impl<'a> Clause<'a> {
    /// Parses one or more clauses that are joined by `and`. `key` is the setting that holds the
    /// text.
    pub fn parse_all(key: &str, text: &'a str) -> Result<Vec<Clause<'a>>, ConfigError> {
        let mut clauses = Vec::new();
        let mut rest = Some(text);
        while let Some(text) = rest {
            let (clause, later) = Clause::parse_first(text).ok_or_else(|| {
                let fix = "write such as `valve.Open == 1`, with ==, !=, <, <=, > or >=, and join several by `and`";
                ConfigError::new(key, format!("`{}` is not a condition", text.trim()), fix)
            })?;
            clauses.push(clause);
            if clauses.len() > MAX_CLAUSES {
                let problem = format!("the condition has more than {MAX_CLAUSES} parts");
                return Err(ConfigError::new(key, problem, "split it"));
            }
            rest = later;
        }
        Ok(clauses)
    }

    /// Parses the first clause, and returns it with the text of any others. A name may itself hold
    /// ` and `, so that word is looked for only after a value has begun, and outside the value's
    /// quotes.
    fn parse_first(text: &'a str) -> Option<(Clause<'a>, Option<&'a str>)> {
        let (subject, rest) = text.split_at(text.find(is_sign)?);
        let &(sign, relation) = SIGNS.iter().find(|it| rest.starts_with(it.0))?;
        let rest = rest[sign.len()..].trim();
        let (value, later) = match rest.chars().next().filter(|it| "'\"".contains(*it)) {
            Some(quote) => match rest[1..].split_once(quote)? {
                (value, "") => (value, None),
                (value, later) => (value, Some(later.trim_start().strip_prefix("and ")?)),
            },
            None => {
                let (value, later) =
                    rest.split_once(" and ").map_or((rest, None), |it| (it.0, Some(it.1)));
                (Some(value.trim()).filter(|it| !it.contains(is_sign))?, later)
            }
        };
        let clause = Clause { subject: subject.trim(), relation, value };
        (!clause.subject.is_empty() && !value.is_empty()).then_some((clause, later))
    }

    pub fn number(&self, key: &str) -> Result<f64, ConfigError> {
        self.value.parse().ok().filter(|it: &f64| it.is_finite()).ok_or_else(|| {
            let problem = format!("`{}` is a number, and `{}` is not", self.subject, self.value);
            ConfigError::new(key, problem, "write one such as 1 or 0.5")
        })
    }
}

fn is_sign(letter: char) -> bool {
    "=!<>≠≤≥".contains(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: Option<&str>) {
        let spell = |it: &Clause| format!("[{}|{}|{}]", it.subject, it.relation, it.value);
        let found =
            Clause::parse_all("", text).ok().map(|all| String::from_iter(all.iter().map(spell)));
        assert_eq!(found.as_deref(), expected, "{text}");
    }

    #[test]
    fn conditions_read_as_people_write_them() {
        check("a.B==1", Some("[a.B|==|1]"));
        check(" a <= -2  and b = New Eden and c≥3", Some("[a|<=|-2][b|==|New Eden][c|>=|3]"));
        check(
            "s.Salt and Iron.x != 'This and that' and y>0",
            Some("[s.Salt and Iron.x|!=|This and that][y|>|0]"),
        );
        for broken in [
            "",
            "a",
            "a ==",
            "== 1",
            "a => 1",
            "a == 1 or b == 2",
            "a == 1 and b",
            "a == 'b",
            "a ! 1",
        ] {
            check(broken, None);
        }
    }
}
