//! A folder of replays. The replays are the results: nothing else records what was played.

use std::fs;
use std::path::{Path, PathBuf};

use orrery_scenario::BadInput;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::replay::{record, write_file};
use crate::{
    ArenaScenario, Error, Header, MatchOutcome, MatchRecord, MatchRun, Replay, ReplayForm,
};

/// The extension of the replay of a match that was played to its end.
const PLAYED: &str = "replay";
/// The extension of the record of a failed match, which is a replay up to the failure.
const FAILED: &str = "failed";

/// A folder of results, with a subfolder for each scenario and a file for each match.
pub struct Folder {
    path: PathBuf,
    form: ReplayForm,
}

impl Folder {
    pub fn create(path: &Path, form: ReplayForm) -> Result<Folder, BadInput> {
        fs::create_dir_all(path).map_err(|error| {
            let problem = format!("cannot make the folder: {error}");
            BadInput::new(path.display(), problem, "name a folder that can be written")
        })?;
        Ok(Folder { path: path.to_owned(), form })
    }

    /// Returns the match's result, if this program has played the match into this folder.
    /// A truncated replay counts as no replay, and so does a bare result if a replay is wanted.
    pub fn find_played(&self, header: &Header) -> Result<Option<MatchRecord>, BadInput> {
        let path = self.path_of(header, PLAYED);
        if !Replay::is_complete(&path) {
            return Ok(None);
        }
        let record = read_compatible(&path, header)?;
        let is_same_program = record.header.host.program == header.host.program;
        let is_enough = record.header.has_ticks || self.form == ReplayForm::ResultOnly;
        Ok((is_same_program && is_enough).then_some(record))
    }

    /// Refuses a match that could not be rated with the folder's other matches of its scenario.
    /// Only one of those is read, and it stands for them all.
    pub fn check_fits(&self, header: &Header) -> Result<(), BadInput> {
        let others = self.path_of(header, PLAYED).parent().and_then(|it| it.read_dir().ok());
        let mut paths = others.into_iter().flatten().flatten().map(|it| it.path());
        let other = paths
            .find(|it| it.extension().is_some_and(|it| it == PLAYED) && Replay::is_complete(it));
        if let Some(path) = other {
            read_compatible(&path, header)?;
        }
        Ok(())
    }

    /// Plays the match, and calls `on_tick` before each tick. `scenario` must have the brains that the header names.
    pub fn play(
        &self,
        scenario: &ArenaScenario,
        header: Header,
        on_tick: &dyn Fn(),
    ) -> Result<MatchRecord, Error> {
        let match_run = MatchRun::new(scenario, header.seed);
        self.write(header, match_run, on_tick)
    }

    /// Records a match that could not be played to its end.
    pub fn fail(&self, header: Header, why: String) -> Result<MatchRecord, Error> {
        self.write(header, Err(why), &|| {})
    }

    fn write(
        &self,
        mut header: Header,
        match_run: Result<MatchRun, String>,
        on_tick: &dyn Fn(),
    ) -> Result<MatchRecord, Error> {
        header.has_ticks = self.form != ReplayForm::ResultOnly;
        // The file gets its real name only once it is whole.
        let partial = self.path_of(&header, "partial");
        let unwritable = Error::writing(&partial);
        fs::create_dir_all(partial.parent().expect("it is in a scenario's folder"))
            .map_err(&unwritable)?;
        let result =
            write_file(&partial, self.form, |out| record(&header, match_run, on_tick, out))
                .map_err(&unwritable)?;
        // An earlier try may have ended the other way, and its file would still be counted.
        let _ =
            fs::remove_file(partial.with_extension(if result.is_ok() { FAILED } else { PLAYED }));
        let record = self.record_of(header, result);
        fs::rename(&partial, &record.path).map_err(unwritable)?;
        Ok(record)
    }

    /// The record of a match that has been played into this folder with this result.
    pub fn record_of(&self, header: Header, result: Result<MatchOutcome, String>) -> MatchRecord {
        let path = self.path_of(&header, if result.is_ok() { PLAYED } else { FAILED });
        MatchRecord { header, result, path }
    }

    fn path_of(&self, header: &Header, extension: &str) -> PathBuf {
        const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
        let safe = |name: &str| utf8_percent_encode(name, UNSAFE).to_string();
        let [first, second] = header.sides.each_ref().map(|it| safe(&it.name));
        let file = format!("{}+{first}+{second}.{extension}", header.seed);
        self.path.join(safe(header.scenario.name.trim_start_matches('.'))).join(file)
    }
}

/// Reads the record at `path`, and refuses it if it cannot be rated with the match of `header`.
fn read_compatible(path: &Path, header: &Header) -> Result<MatchRecord, BadInput> {
    let record = Replay::open(path)?.record;
    let Some(clash) = header.clash_with(&record.header) else { return Ok(record) };
    let problem = format!("this scenario was played here before, with {clash}");
    Err(BadInput::new(path.display(), problem, "name another folder with --out"))
}

/// Lists the replays in a folder and its subfolders, sorted by path.
/// With `with_failures`, the records of failed matches are listed too.
pub fn find_records(folder: &Path, with_failures: bool) -> Result<Vec<PathBuf>, BadInput> {
    let mut found = orrery_lab::files_under(folder)?;
    found.retain(|it| {
        it.extension().is_some_and(|it| it == PLAYED || with_failures && it == FAILED)
    });
    if found.is_empty() {
        let fix = "name a folder that `orrery arena` wrote to";
        return Err(BadInput::new(folder.display(), "there is no replay in it", fix));
    }
    Ok(found)
}

/// Reads all the matches in a folder. One program must have played them all, or else old figures
/// would mix with new ones.
pub fn read_records(folder: &Path) -> Result<Vec<MatchRecord>, BadInput> {
    let mut records = Vec::<MatchRecord>::new();
    for path in find_records(folder, true)? {
        let record = Replay::open(&path)?.record;
        if let Some(first) = records.first()
            && first.header.host.program != record.header.host.program
        {
            let problem = format!("another program played this than {}", first.path.display());
            let fix = "play the older matches again or delete them; \
                       to rate both all the same, give each program's matches a folder, and name each folder";
            return Err(BadInput::new(path.display(), problem, fix));
        }
        records.push(record);
    }
    Ok(records)
}
