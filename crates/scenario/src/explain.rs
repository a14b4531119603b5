//! Turns a parser's or serde's complaint into a problem and a fix.

use orrery_model::ConfigError;

use crate::{BadInput, Source};

/// Explains why a file is not TOML, and guesses the fix from the faulty line.
pub(crate) fn explain_syntax(source: &Source, error: &toml::de::Error) -> BadInput {
    let offset = error.span().map_or(0, |span| span.start);
    let start = source.text.get(..offset).and_then(|head| head.rfind('\n')).map_or(0, |n| n + 1);
    let line = source.text[start..].lines().next().unwrap_or_default().trim();
    let value = line.split_once('=').map_or("", |(_, value)| value.split('#').next().unwrap_or(""));
    let fix = match value.trim() {
        _ if error.message().contains("duplicate") => "keep one of the two".to_owned(),
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes".to_owned(),
        bare if bare.starts_with(char::is_alphanumeric) && bare.contains(char::is_alphabetic) => {
            format!("put text and durations in quotes: \"{bare}\"")
        }
        bare if bare.starts_with(char::is_numeric) && bare.contains([',', ' ']) => {
            "write numbers as 2000 or 2_000, with a point for decimals".to_owned()
        }
        _ => "write TOML: `key = value` lines under `[section]` headings".to_owned(),
    };
    BadInput::new(source.place(offset), format!("{} in `{line}`", error.message().trim()), fix)
}

/// Explains serde's `message` about `key`.
/// `also_known` lists keys that are valid in that place, though serde has not heard of them.
pub(crate) fn explain(key: &str, message: &str, also_known: &[&str]) -> ConfigError {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some((problem, fix)) = message.split_once("\nfix: ") {
        return ConfigError::new(key, format!("`{key}`: {problem}"), fix);
    }
    if let Some(stray) = misplaced(key, message) {
        let problem =
            format!("`{stray}` is a key of the scenario itself, and stands under a heading");
        return ConfigError::new(key, problem, "move it above the first [heading]");
    }
    if message.starts_with("unknown field") {
        let given = quoted.next().unwrap_or_default();
        let fix = ConfigError::suggest(given, quoted.chain(also_known.iter().copied()));
        return ConfigError::new(key, format!("unknown key `{key}`"), fix);
    }
    if message.starts_with("unknown variant") {
        return ConfigError::unknown(key, "choice", quoted.next().unwrap_or_default(), quoted);
    }
    if message.starts_with("missing field") {
        return missing(key, quoted.next().unwrap_or_default());
    }
    match message.rsplit_once(", expected ") {
        Some((found, expected)) => {
            let found = found.split_once(": ").map_or(found, |(_, found)| found);
            let found = match found {
                "sequence" => "a list",
                "map" => "a table",
                value => value,
            };
            ConfigError::new(
                key,
                format!("`{key}` cannot be {found}"),
                format!("give {}", plain(expected)),
            )
        }
        None => ConfigError::new(
            key,
            format!("`{key}`: {message}"),
            "compare it with a built-in scenario",
        ),
    }
}

/// Returns the name of a top-level key that has ended up under a heading, if that is the fault.
/// In TOML, a line at the end of a file belongs to the last heading.
fn misplaced<'k>(key: &'k str, message: &str) -> Option<&'k str> {
    const TOP_LEVEL_KEYS: [&str; 10] = [
        "seed",
        "length",
        "include",
        "factions",
        "wars",
        "claims",
        "sites",
        "blockades",
        "fleets",
        "timeline",
    ];
    let (section, rest) = key.split_once('.')?;
    let stray = match section {
        _ if message.starts_with("unknown field") => rest.rsplit('.').next(),
        "measures" | "shortcuts" => rest.split('.').next(),
        _ => None,
    };
    stray.filter(|it| TOP_LEVEL_KEYS.contains(it))
}

fn missing(parent: &str, name: &str) -> ConfigError {
    let (problem, fix) = match (parent, name) {
        ("", "seed") => ("there is no seed".into(), "put `seed = 1` at the top, or pass --seed"),
        ("", "length") => {
            ("there is no length".into(), "put `length = \"1h\"` at the top, or pass --for")
        }
        _ => (format!("`{parent}` has no `{name}`"), "add it"),
    };
    ConfigError::new(parent, problem, fix)
}

/// Puts serde's name for an expected type into a user's words.
fn plain(expected: &str) -> &str {
    match expected {
        "usize" | "u64" | "u32" => "a whole number from 0 up, without quotes or commas",
        "f64" => "a number, without quotes",
        "a string" | "path string" => "text in quotes",
        "a sequence" => "a list in square brackets",
        _ if expected.starts_with("struct") || expected == "a map" => "a table of keys",
        _ => expected,
    }
}
