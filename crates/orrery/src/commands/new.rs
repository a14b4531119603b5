//! `new`: writes a commented scenario and its catalog into a folder, for the user to edit.

use std::fs::File;
use std::io::Write;

use orrery_scenario::BadInput;

use crate::arguments::NewArgs;
use crate::error::CliError;
use crate::{built_in, output};

const SCHEMA: &str = "schema.json";

struct NewFile {
    name: &'static str,
    text: String,
}

/// Returns the files to write. The first line of each TOML file tells an editor where the schema
/// is.
fn files() -> Vec<NewFile> {
    let mut files = Vec::new();
    for file in built_in::template() {
        let name = file.name();
        let text = if name.ends_with(".toml") {
            format!("#:schema ./{SCHEMA}\n{}", file.text)
        } else {
            file.text.to_owned()
        };
        files.push(NewFile { name, text });
    }
    files.push(NewFile { name: SCHEMA, text: super::editors::schema_text() });
    files
}

pub(crate) fn new(options: &NewArgs) -> Result<(), CliError> {
    let folder = &options.folder;
    let files = files();
    for file in &files {
        let path = folder.join(file.name);
        if path.symlink_metadata().is_ok() {
            let problem = "the file is there already, so nothing was written";
            return Err(BadInput::new(path.display(), problem, "name a new folder").into());
        }
    }
    output::create_folder(folder)?;
    for NewFile { name, text } in &files {
        let path = folder.join(name);
        File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
            |error| CliError::Environment(format!("cannot write {}: {error}", path.display())),
        )?;
    }
    let names = Vec::from_iter(files.iter().map(|file| file.name));
    let scenario = folder.join("scenario.toml");
    output::result(format_args!(
        "wrote {} in {}\ntry: orrery run {} --report report.html",
        names.join(", "),
        folder.display(),
        scenario.display(),
    ))
}
