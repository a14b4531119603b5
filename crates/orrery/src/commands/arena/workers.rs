//! Plays a tournament's matches in other processes, so that a brain which hangs or crashes its process
//! fails only its own match.
//!
//! A worker is this same command with `--worker`. It reads one job from each line of its input, and
//! answers each with one line.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use orrery_arena::{Error, Folder, Header, MatchJob, MatchOutcome, MatchRecord, Tournament};
use serde::{Deserialize, Serialize};

use super::watchdog::{Watchdog, hang};
use crate::error::CliError;

/// An answer begins with this, which tells it from whatever a brain prints.
const ANSWER_MARK: char = '\u{1e}';

#[derive(Serialize, Deserialize)]
enum Answer {
    /// The match's record is in the folder.
    Played(Result<MatchOutcome, String>),
    /// The worker has given the match up, and ends.
    Hung,
    /// The worker could not write the record.
    Failed(String),
}

impl Answer {
    fn send(&self) {
        let line = serde_json::to_string(self).expect("an answer is JSON");
        // If the tournament has gone, the end of the input follows.
        let _ = writeln!(io::stdout(), "{ANSWER_MARK}{line}");
    }
}

/// The work of a worker.
pub(super) fn serve(
    tournament: &Tournament,
    folder: &Folder,
    timeout: Duration,
) -> Result<(), CliError> {
    let fixtures = tournament.fixtures()?;
    for line in io::stdin().lines().map_while(Result::ok) {
        let Ok(MatchJob { fixture, seed }) = serde_json::from_str(&line) else { break };
        let Some(fixture) = fixtures.get(fixture) else { break };
        let watchdog = Watchdog::start(timeout, || Answer::Hung.send());
        let record =
            folder.play(&fixture.scenario, tournament.header(fixture, seed), &|| watchdog.feed());
        drop(watchdog);
        record
            .map_or_else(|error| Answer::Failed(error.to_string()), |it| Answer::Played(it.result))
            .send();
    }
    Ok(())
}

struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start() -> io::Result<Worker> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).arg("--worker");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Worker { child, answers })
    }

    /// Returns `None` if the worker has ended without an answer.
    fn ask(&mut self, job: MatchJob) -> Option<Answer> {
        let line = serde_json::to_string(&job).expect("a job is JSON") + "\n";
        self.child.stdin.as_mut()?.write_all(line.as_bytes()).ok()?;
        for line in (&mut self.answers).split(b'\n') {
            let line = String::from_utf8_lossy(&line.ok()?).into_owned();
            match line
                .rsplit_once(ANSWER_MARK)
                .and_then(|(_, answer)| serde_json::from_str(answer).ok())
            {
                Some(answer) => return Some(answer),
                None => crate::output::remark(line),
            }
        }
        None
    }
}

impl Drop for Worker {
    /// Waiting closes the worker's input, upon which it ends.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

/// The workers that have no match to play.
pub(super) struct WorkerPool<'a> {
    folder: &'a Folder,
    timeout: Duration,
    idle: Mutex<Vec<Worker>>,
}

impl WorkerPool<'_> {
    pub fn new(folder: &Folder, timeout: Duration) -> WorkerPool<'_> {
        WorkerPool { folder, timeout, idle: Mutex::default() }
    }

    pub fn play(&self, job: MatchJob, header: Header) -> Result<MatchRecord, Error> {
        let idle = self.idle.lock().expect("it is held only to push and pop").pop();
        let mut worker = idle
            .map_or_else(Worker::start, Ok)
            .map_err(|error| Error::Worker(error.to_string()))?;
        match worker.ask(job) {
            Some(Answer::Played(result)) => {
                self.idle.lock().expect("it is held only to push and pop").push(worker);
                Ok(self.folder.record_of(header, result))
            }
            Some(Answer::Hung) => self.folder.fail(header, hang(self.timeout)),
            Some(Answer::Failed(why)) => Err(Error::Worker(why)),
            None => {
                let status =
                    worker.child.wait().map_or_else(|error| error.to_string(), |it| it.to_string());
                self.folder.fail(header, format!("the end of its process ({status})"))
            }
        }
    }
}
