//! `schema` and `completions`: print what editors and shells need in order to offer completions.

use clap::CommandFactory;

use crate::arguments::Arguments;
use crate::error::CliError;
use crate::output;

pub(super) fn schema_text() -> String {
    serde_json::to_string_pretty(&orrery_scenario::schema()).expect("a schema is JSON")
}

pub(crate) fn schema() -> Result<(), CliError> {
    output::result(schema_text())
}

pub(crate) fn completions(shell: clap_complete::Shell) -> Result<(), CliError> {
    // A user's program has the same commands under its own name.
    let program = std::env::args_os().next().map(std::path::PathBuf::from);
    let name = program.as_deref().and_then(|it| it.file_name()?.to_str()).unwrap_or("orrery");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), name, &mut script);
    output::result(String::from_utf8_lossy(&script).trim_end())
}
