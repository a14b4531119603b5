//! What a run makes of its events: the events file, and the report.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use orrery_kernel::{Logged, Tick};
use orrery_lab::RunHistory;
use orrery_model::{Event, GalaxyProtocol};
use orrery_scenario::Scenario;
use orrery_shard::EventSink;
use orrery_store::Location;

use crate::arguments::HostingArgs;
use crate::error::CliError;
use crate::output::OutputFile;
use crate::summary::RunSummary;

pub(super) struct Records {
    report: Option<OutputFile>,
    history: Arc<Mutex<Option<RunHistory>>>,
}

impl Records {
    /// The sink is `None` if nothing wants the events.
    pub fn open(
        options: &HostingArgs,
        report: Option<&Path>,
        location: &Location,
        scenario: &Scenario,
        end: Tick,
    ) -> Result<(Records, Option<EventSink<GalaxyProtocol>>), CliError> {
        let mut taken = Vec::from_iter(scenario.files.iter().map(|file| ("scenario", &**file)));
        taken.extend(location.file().map(|file| ("store", file)));
        let report_file =
            report.map(|path| OutputFile::reserve("report", path, &taken)).transpose()?;
        taken.extend(report.map(|path| ("report", path)));
        let lines =
            options.events.as_deref().map(|path| OutputFile::reserve("events", path, &taken));
        let mut lines = lines.transpose()?.map(OutputFile::create).transpose()?;

        let history = report.map(|_| RunHistory::new(&scenario.galaxy, &scenario.start, end));
        let is_wanted = lines.is_some() || history.is_some();
        let history = Arc::new(Mutex::new(history));
        let shared = history.clone();
        let sink = move |events: &[Logged<Event>]| {
            if let Some(history) = &mut *shared.lock().expect("only a panic here could spoil it") {
                for logged in events.iter() {
                    history.note(logged);
                }
            }
            let Some(file) = &mut lines else { return Ok(()) };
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
