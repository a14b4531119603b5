//! Records a run's events in the files that `--events`, `--report` and `--tables` name.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::output;
use orrery_kernel::{Logged, Tick};
use orrery_lab::{RunHistory, RunTables};
use orrery_model::{Event, GalaxyProtocol};
use orrery_scenario::Scenario;
use orrery_shard::EventSink;
use orrery_store::Location;

use super::host::HostRequest;
use crate::error::CliError;
use crate::output::OutputFile;
use crate::summary::RunSummary;

/// The report's file, and the history that the event sink gathers for the report during the run.
pub(super) struct Records {
    report: Option<OutputFile>,
    history: Arc<Mutex<Option<RunHistory>>>,
}

impl Records {
    /// Reserves the report, creates the other files, and returns the sink that feeds them all.
    /// There is no sink if no file was asked for.
    pub fn open(
        request: &HostRequest<'_>,
        location: &Location,
        scenario: &Scenario,
        end: Tick,
    ) -> Result<(Records, Option<EventSink<GalaxyProtocol>>), CliError> {
        let HostRequest { options, report, .. } = *request;
        let mut taken = Vec::from_iter(scenario.files.iter().map(|file| ("scenario", &**file)));
        taken.extend(location.file().map(|file| ("store", file)));
        let report_file =
            report.map(|path| OutputFile::reserve("report", path, &taken)).transpose()?;
        taken.extend(report.map(|path| ("report", path)));
        let others = Vec::from_iter(
            taken.iter().copied().chain(options.events.as_deref().map(|it| ("events", it))),
        );
        let mut tables =
            request.tables.map(|folder| create_tables(folder, &others, scenario)).transpose()?;
        let mut events_file = match &options.events {
            Some(path) => Some(OutputFile::reserve("events", path, &taken)?.create()?),
            None => None,
        };

        let history = report.map(|_| RunHistory::new(&scenario.galaxy, &scenario.start, end));
        let is_wanted = events_file.is_some() || history.is_some() || tables.is_some();
        let history = Arc::new(Mutex::new(history));
        let shared = history.clone();
        let sink = move |events: &[Logged<Event>]| {
            if let Some(history) = &mut *shared.lock().expect("only a panic here could spoil it") {
                for logged in events {
                    history.note(logged);
                }
            }
            if let Some(tables) = &mut tables {
                tables.write(events)?;
            }
            let Some(file) = &mut events_file else { return Ok(()) };
            let mut text = Vec::new();
            for logged in events {
                serde_json::to_writer(&mut text, logged).expect("an event is a JSON object");
                text.push(b'\n');
            }
            file.write_all(&text)
        };
        Ok((Records { report: report_file, history }, is_wanted.then(|| Box::new(sink) as _)))
    }

    pub fn write_report(self, run: &RunSummary) -> Result<(), CliError> {
        let history = self.history.lock().expect("the sink has ended well").take();
        let Some((file, history)) = self.report.zip(history) else { return Ok(()) };
        file.write(&history.into_page(&run.scenario, &run.summary))
    }
}

/// No file is created unless all of them can be.
fn create_tables(
    folder: &Path,
    taken: &[(&str, &Path)],
    scenario: &Scenario,
) -> Result<RunTables, CliError> {
    output::create_folder(folder)?;
    let reserve = |name| OutputFile::reserve("table", &folder.join(name), taken);
    let reserved: Vec<_> = RunTables::file_names().map(reserve).collect::<Result<_, _>>()?;
    let files = reserved.into_iter().map(OutputFile::create).collect::<Result<_, _>>()?;
    RunTables::new(files, scenario.start.shared.tick_rate).map_err(|error| {
        CliError::Environment(format!("cannot write to {}: {error}", folder.display()))
    })
}
