//! The value of each keyword: from the connection string, else its service, else the environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::keywords::{self, KEYWORDS};
use super::{Environment, service_file, syntax};
use crate::Error;

pub struct Parameters {
    settings: BTreeMap<&'static str, Setting>,
    home: Option<PathBuf>,
}

struct Setting {
    value: Vec<u8>,
    /// What an error calls the setting, so that the user can tell where it was set.
    label: String,
}

impl Parameters {
    pub fn gather(text: &str, environment: &Environment) -> Result<Parameters, Error> {
        let variable = |name: &str| environment.get(OsStr::new(name));
        let home = variable("HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let mut parameters = Parameters { settings: BTreeMap::new(), home };

        // The first value to be set is kept, and the last of a repeated keyword must win.
        for (keyword, value) in syntax::parse(text)?.into_iter().rev() {
            parameters.set_default(keyword, &value, format!("`{keyword}`"));
        }
        if let Some(service) = variable("PGSERVICE") {
            parameters.set_default("service", service.as_bytes(), "PGSERVICE".into());
        }
        for (keyword, value) in service_file::read(&parameters, environment)? {
            parameters.set_default(keyword, &value, format!("the service's `{keyword}`"));
        }
        for &(keyword, name) in KEYWORDS {
            if let Some(name) = name
                && let Some(value) = variable(name)
            {
                parameters.set_default(keyword, value.as_bytes(), name.into());
            }
        }
        if variable("PGREQUIRESSL").is_some_and(|it| it.as_bytes().starts_with(b"1")) {
            parameters.set_default("sslmode", b"require", "PGREQUIRESSL".into());
        }

        parameters.check_text()?;
        Ok(parameters)
    }

    fn set_default(&mut self, keyword: &'static str, value: &[u8], label: String) {
        self.settings.entry(keyword).or_insert(Setting { value: value.to_vec(), label });
    }

    /// Refuses values that are not plain text. Names and paths are printed, so a password must not
    /// have slipped into one.
    fn check_text(&self) -> Result<(), Error> {
        for (&keyword, setting) in &self.settings {
            if keyword == "password" {
                continue;
            }
            let Ok(text) = str::from_utf8(&setting.value) else {
                return Err(self.refuse(keyword, "is not UTF-8", "write it in UTF-8"));
            };
            let has_password = syntax::has_password(&setting.value);
            let is_url = matches!(keyword, "dbname" | "host") && text.contains("://");
            if (has_password || is_url) && !keywords::is_secret(keyword) {
                let fix = "give it only its own value, and check the separator after it";
                return Err(self.refuse(keyword, "holds part of a connection string", fix));
            }
        }
        Ok(())
    }

    /// Returns a keyword's value. As in libpq, an empty value hides the environment's, and then
    /// counts as none.
    pub fn bytes(&self, keyword: &str) -> Option<&[u8]> {
        debug_assert!(keywords::find(keyword).is_some(), "`{keyword}` is not a keyword");
        let setting = self.settings.get(keyword)?;
        Some(&setting.value[..]).filter(|it| !it.is_empty())
    }

    pub fn get(&self, keyword: &str) -> Option<&str> {
        str::from_utf8(self.bytes(keyword)?).ok()
    }

    pub fn integer(&self, keyword: &str) -> Result<Option<i32>, Error> {
        let number = self.get(keyword).map(|text| text.trim().parse()).transpose();
        number
            .map_err(|_| self.refuse(keyword, "is not a whole number", "give it one, with no unit"))
    }

    /// Returns the choice that a keyword names. As in libpq, an empty value is refused: it may be a
    /// template's variable that was not set.
    pub fn choice<T: Copy>(
        &self,
        keyword: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Error> {
        let Some(setting) = self.settings.get(keyword) else { return Ok(None) };
        if let Some((_, choice)) = choices.iter().find(|(name, _)| name.as_bytes() == setting.value)
        {
            return Ok(Some(*choice));
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let fix = format!("use one of {}", names.join(", "));
        Err(self.refuse(keyword, "has an unknown value", &fix))
    }

    pub fn path(&self, keyword: &str) -> Option<PathBuf> {
        self.get(keyword).map(PathBuf::from)
    }

    pub fn in_home(&self, path: &str) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(path))
    }

    /// Makes an error that names the keyword or its variable, but not the value, which may be a
    /// misplaced password.
    pub fn refuse(&self, keyword: &str, problem: &str, fix: &str) -> Error {
        match self.settings.get(keyword) {
            Some(setting) => Error::refused(format!("{} {problem}", setting.label), fix),
            None => Error::refused(format!("`{keyword}` {problem}"), fix),
        }
    }
}
