//! Parses the command line, together with the TOML file of options that `serve --config` names.
//!
//! An option in the file applies only if neither a flag nor an environment variable gives it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Source};
use toml::Value;

use super::Arguments;

/// Why the command line did not yield a command to run.
pub(crate) enum ArgumentError {
    /// Clap refused the arguments. This is also how clap answers `--help` and `--version`.
    Usage(clap::Error),
    /// The file that `--config` names cannot be read, or holds a bad option.
    File(BadInput),
}

/// One option that the file sets.
struct FileOption {
    /// The id by which clap knows the option.
    id: String,
    values: Vec<String>,
}

/// Parses the arguments. If they name a file of options, they are parsed a second time, with the
/// file's values as the defaults.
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
    for FileOption { id, values } in read_options(&source).map_err(ArgumentError::File)? {
        if id == "set" {
            // The file's settings become flags. If they were defaults, a `--set` on the command
            // line would drop them all, even those for other keys.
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

/// Reads the file's options, and checks each of them.
fn read_options(source: &Source) -> Result<Vec<FileOption>, BadInput> {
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
        let known = options.iter().find(|(long, _)| *long == name && name != "config");
        let Some((_, option)) = known else {
            let names = options.iter().map(|(long, _)| long.as_str());
            let error = ConfigError::unknown("", "option", &key, names);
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
        check_values(&serve, option, &values)
            .map_err(|why| refuse(why, "see `orrery serve --help`".into()))?;
        found.push(FileOption { id: option.get_id().to_string(), values });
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

/// Parses one option's values as if they were flags, so that an error can name the file's line.
fn check_values(
    serve: &clap::Command,
    option: &clap::Arg,
    values: &[String],
) -> Result<(), String> {
    let long = option.get_long().unwrap_or_default();
    if !option.get_action().takes_values() {
        return match values {
            [value] if value == "true" || value == "false" => Ok(()),
            _ => Err(format!("`{long}` must be true or false")),
        };
    }
    let mut command_line = vec!["serve".to_owned(), "scenario".to_owned()];
    command_line.extend(values.iter().map(|value| format!("--{long}={value}")));
    let Err(error) = serve.clone().try_get_matches_from(command_line) else { return Ok(()) };
    let message = error.to_string();
    let first_line = message.lines().next().unwrap_or_default();
    Err(first_line.trim_start_matches("error: ").to_owned())
}
