use std::fs::File;
use std::io::Write;

use orrery_scenario::BadInput;

use crate::arguments::NewArgs;
use crate::error::CliError;
use crate::{built_in, output};

const SCHEMA: &str = "schema.json";

/// The first line of each TOML file shows an editor where the schema is.
fn files() -> Vec<(&'static str, String)> {
    let file = |(name, text): (&'static str, &str)| match name.ends_with(".toml") {
        true => (name, format!("#:schema ./{SCHEMA}\n{text}")),
        false => (name, text.to_owned()),
    };
    built_in::template().map(file).chain([(SCHEMA, super::editors::schema_text())]).collect()
}

pub(crate) fn new(NewArgs { folder }: &NewArgs) -> Result<(), CliError> {
    let files = files();
    if let Some(path) =
        files.iter().map(|file| folder.join(file.0)).find(|it| it.symlink_metadata().is_ok())
    {
        return Err(BadInput::new(
            path.display(),
            "the file is there already, so nothing was written",
            "name a new folder",
        )
        .into());
    }
    std::fs::create_dir_all(folder).map_err(|error| {
        BadInput::new(
            folder.display(),
            format!("cannot create the folder: {error}"),
            "name another",
        )
    })?;
    for (name, text) in &files {
        let path = folder.join(name);
        File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
            |error| CliError::Environment(format!("cannot write {}: {error}", path.display())),
        )?;
    }
    let names = Vec::from_iter(files.iter().map(|file| file.0));
    let scenario = folder.join("scenario.toml");
    output::result(format_args!(
        "wrote {} in {}\ntry: orrery run {} --report report.html",
        names.join(", "),
        folder.display(),
        scenario.display(),
    ))
}
