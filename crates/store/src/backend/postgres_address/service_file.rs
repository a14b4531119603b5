//! Reads `pg_service.conf`, which gives a name to a set of keywords.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::parameters::Parameters;
use super::syntax::Pair;
use super::{Environment, keywords};
use crate::Error;

/// The pairs of the service that `parameters` names, if it names one.
pub fn read(parameters: &Parameters, environment: &Environment) -> Result<Vec<Pair>, Error> {
    let Some(service) = parameters.bytes("service") else { return Ok(Vec::new()) };
    let variable = |name: &str| environment.get(OsStr::new(name)).map(PathBuf::from);
    let in_home = parameters.in_home(".pg_service.conf").filter(|it| it.exists());
    let user_file = variable("PGSERVICEFILE").or(in_home);
    let system_file = variable("PGSYSCONFDIR").map(|folder| folder.join("pg_service.conf"));
    for file in user_file.into_iter().chain(system_file.filter(|it| it.exists())) {
        if let Some(pairs) = read_section(&file, service)? {
            return Ok(pairs);
        }
    }
    let fix = "define it in ~/.pg_service.conf, or name its file in PGSERVICEFILE";
    Err(parameters.refuse("service", "names a service that is not defined", fix))
}

fn read_section(file: &Path, service: &[u8]) -> Result<Option<Vec<Pair>>, Error> {
    let text = fs::read_to_string(file).map_err(|error| {
        let problem = format!("cannot read the service file {}: {error}", file.display());
        Error::refused(problem, "name a readable file in PGSERVICEFILE")
    })?;
    let heading = [b"[", service, b"]"].concat();
    let mut lines = text.lines().map(str::trim_ascii).zip(1..);
    if !lines.any(|(line, _)| line.as_bytes().starts_with(&heading)) {
        return Ok(None);
    }

    let mut pairs = Vec::new();
    for (line, number) in lines.take_while(|(line, _)| !line.starts_with('[')) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let pair = line.split_once('=').and_then(|(name, value)| {
            let keyword = keywords::find(name).filter(|it| *it != "service")?;
            Some((keyword, value.into()))
        });
        pairs.push(pair.ok_or_else(|| {
            let problem = format!("{}:{number}: the line is not understood", file.display());
            let fix =
                "write KEYWORD=VALUE without spaces; `service` and LDAP are not supported here";
            Error::refused(problem, fix)
        })?);
    }
    Ok(Some(pairs))
}
