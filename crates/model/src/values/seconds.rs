//! Durations, as people write them.

use std::fmt;
use std::str::FromStr;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const DAY: f64 = 86_400.0;
const LONGEST_DAYS: f64 = 36_500.0;
const HOW: &str = "write a number and a unit (ms, s, m, h or d), such as 90s, 10m, 1h30m or 2 days";

/// A length of time as people write it: `90s`, `1h30m`, `2 days`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct Seconds(pub f64);

impl Seconds {
    fn checked(seconds: f64) -> Result<Seconds, String> {
        if (0.0..=LONGEST_DAYS * DAY).contains(&seconds) {
            return Ok(Seconds(seconds));
        }
        Err(format!("the duration is out of range\nfix: use 0s to {LONGEST_DAYS}d"))
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Seconds, String> {
        let bad = || format!("`{text}` is not a duration\nfix: {HOW}");
        let mut rest = text.trim();
        let mut total = 0.0;
        let mut last_unit = f64::INFINITY;
        loop {
            let (number, tail) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let (unit, tail) = split_while(tail, char::is_alphabetic);
            let unit = match unit.to_lowercase().as_str() {
                "ms" | "millisecond" | "milliseconds" => 0.001,
                "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
                "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
                "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
                "d" | "day" | "days" => DAY,
                "w" | "week" | "weeks" => 7.0 * DAY,
                _ => return Err(bad()),
            };
            // `1m 1m` and `30s 1h` are more likely slips than sums.
            if unit >= last_unit {
                return Err(bad());
            }
            total += number.parse::<f64>().map_err(|_| bad())? * unit;
            rest = tail;
            last_unit = unit;
            if rest.is_empty() {
                return Seconds::checked(total);
            }
        }
    }
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    let (head, tail) = text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()));
    (head, tail.trim_start())
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut left = (self.0 * 1000.0).round() as u64;
        let mut parts = Vec::new();
        for (millis, unit) in [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m")] {
            if left >= millis {
                parts.push(format!("{}{unit}", left / millis));
                left %= millis;
            }
        }
        if left > 0 || parts.is_empty() {
            parts.push(format!("{}s", left as f64 / 1000.0));
        }
        f.write_str(&parts.concat())
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Seconds, D::Error> {
        struct TextOrNumber;

        impl Visitor<'_> for TextOrNumber {
            type Value = Seconds;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a duration such as \"90s\" or \"10m\"")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Seconds, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_f64<E: Error>(self, seconds: f64) -> Result<Seconds, E> {
                Seconds::checked(seconds).map_err(E::custom)
            }

            fn visit_i64<E: Error>(self, seconds: i64) -> Result<Seconds, E> {
                self.visit_f64(seconds as f64)
            }
        }

        deserializer.deserialize_any(TextOrNumber)
    }
}

impl schemars::JsonSchema for Seconds {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "Such as \"90s\", \"1h30m\" or \"2 days\", or a number of seconds.",
            "type": ["string", "number"],
            "pattern": "^ *([0-9.]+ *[A-Za-z]+ *)+$",
            "minimum": 0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_write_them() {
        let good = [("90s", 90.0), ("90 s", 90.0), ("1h30m", 5400.0), (" 2 Days ", 172_800.0)];
        for (text, seconds) in good.into_iter().chain([("200ms", 0.2), ("1.5h", 5400.0)]) {
            assert_eq!(text.parse(), Ok(Seconds(seconds)), "{text}");
        }
        for text in ["", "90", "h", "-5s", "1h30", "1,5h", "5 parsecs", "1m1m", "99999d", "1.2.3s"]
        {
            assert!(text.parse::<Seconds>().unwrap_err().contains("fix:"), "{text}");
        }
    }

    #[test]
    fn durations_are_written_short() {
        let written = [0.0, 0.2, 90.0, 3600.0, 90_000.0].map(|s| Seconds(s).to_string());
        assert_eq!(written, ["0s", "0.2s", "1m30s", "1h", "1d1h"]);
    }
}
