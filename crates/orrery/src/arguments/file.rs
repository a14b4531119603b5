//! `serve --config`: a TOML file of options, which count where neither a flag nor a variable is given.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Source};
use toml::Value;

use super::Arguments;

pub(crate) enum ArgumentError {
    /// Which is also how `--help` is shown.
    Usage(clap::Error),
    File(BadInput),
}

pub(crate) fn parse(mut arguments: Vec<OsString>) -> Result<Arguments, ArgumentError> {
    let mut command = Arguments::command();
    let first =
        Arguments::command().try_get_matches_from(&arguments).map_err(ArgumentError::Usage)?;
    let Some(path) =
        first.subcommand_matches("serve").and_then(|it| it.get_one::<PathBuf>("config"))
    else {
        return Arguments::from_arg_matches(&first).map_err(ArgumentError::Usage);
    };
    let source = Source::read_scenario(path).map_err(ArgumentError::File)?;
    for (id, values) in read(&source).map_err(ArgumentError::File)? {
        if id == "set" {
            // Each is a setting of its own, which a flag for another key must not drop.
            let serve = arguments.iter().skip(1).position(|it| it == "serve");
            let flags_begin = serve.expect("it is the command") + 2;
            let flags = values.iter().map(|it| format!("--set={it}").into());
            arguments.splice(flags_begin..flags_begin, flags);
        } else {
            command = command.mut_subcommand("serve", |serve| {
                serve.mut_arg(id, |option| option.default_values(values))
            });
        }
    }
    command
        .try_get_matches_from(arguments)
        .and_then(|it| Arguments::from_arg_matches(&it))
        .map_err(ArgumentError::Usage)
}

/// Each option's id, and its values.
fn read(source: &Source) -> Result<Vec<(String, Vec<String>)>, BadInput> {
    let serve = Arguments::command().find_subcommand("serve").expect("it is a command").clone();
    let options = Vec::from_iter(
        serve
            .get_arguments()
            .filter(|it| !it.is_hide_set())
            .filter_map(|it| Some((it.get_long()?.replace('-', "_"), it))),
    );

    let mut found = Vec::new();
    for (key, value, place) in source.entries()? {
        let name = key.replace('-', "_");
        let refuse = |problem, fix| BadInput::new(&place, problem, fix);
        let Some((_, option)) = options.iter().find(|it| it.0 == name && name != "config") else {
            let error = ConfigError::unknown("", "option", &key, options.iter().map(|it| &*it.0));
            return Err(refuse(error.problem, error.fix));
        };
        let values = match &value {
            Value::Array(items) => items.iter().map(text_of).collect(),
            single => text_of(single).map(|it| vec![it]),
        };
        let values: Vec<_> = values.ok_or_else(|| {
            refuse(
                format!("`{name}` must be text, a number or true or false"),
                "write it as you would after the flag".into(),
            )
        })?;
        check(&serve, option, &values)
            .map_err(|why| refuse(why, "see `orrery serve --help`".into()))?;
        found.push((option.get_id().to_string(), values));
    }
    Ok(found)
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.to_string()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// As if they were flags, so that the error can name the file's line.
fn check(serve: &clap::Command, option: &clap::Arg, values: &[String]) -> Result<(), String> {
    let long = option.get_long().unwrap_or_default();
    if !option.get_action().takes_values() {
        return matches!(values, [it] if it == "true" || it == "false")
            .then_some(())
            .ok_or(format!("`{long}` must be true or false"));
    }
    let flags = values.iter().map(|it| format!("--{long}={it}"));
    let tried = serve
        .clone()
        .try_get_matches_from(["serve".into(), "scenario".into()].into_iter().chain(flags));
    tried.map(drop).map_err(|error| {
        error
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ")
            .to_owned()
    })
}
