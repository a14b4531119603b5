//! Processes that a test has started.

use std::io::{BufRead, BufReader, read_to_string};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::Value;

use super::{LONG_PATIENCE, PATIENCE, wait_at_most, wait_until};

/// Killed when dropped, so that a failed test leaves nothing behind.
pub struct Running {
    child: Child,
    log: Arc<Mutex<String>>,
    /// Of its standard output, once it and its children have closed both pipes.
    reader: Option<JoinHandle<String>>,
}

impl Running {
    pub fn of(mut command: Command) -> Running {
        let mut child = command.spawn().unwrap();
        let log = Arc::<Mutex<String>>::default();
        let stdout = child.stdout.take().unwrap();
        let stderr = child.stderr.take().unwrap();
        let lines = log.clone();
        let reader = std::thread::spawn(move || {
            let stdout = std::thread::spawn(|| read_to_string(stdout).unwrap());
            for line in BufReader::new(stderr).lines() {
                *lines.lock().unwrap() += &(line.unwrap() + "\n");
            }
            stdout.join().unwrap()
        });
        Running { child, log, reader: Some(reader) }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn children(&self) -> Vec<u32> {
        let found = Command::new("pgrep").args(["-P", &self.pid().to_string()]).output().unwrap();
        let pids = String::from_utf8(found.stdout).unwrap();
        pids.lines().map(|pid| pid.parse().unwrap()).filter(|&pid| is_alive(pid)).collect()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_to_hear(&self, phrase: &str) {
        wait_until(&format!("it says `{phrase}`"), || self.log().contains(phrase));
    }

    /// Waits until it, and every child that shares its pipes, has ended.
    #[track_caller]
    pub fn wait(self) -> Ended {
        self.wait_for_end(PATIENCE)
    }

    /// The same for a command that computes for minutes.
    #[track_caller]
    pub fn wait_long(self) -> Ended {
        self.wait_for_end(LONG_PATIENCE)
    }

    #[track_caller]
    fn wait_for_end(mut self, patience: Duration) -> Ended {
        let reader = self.reader.take().unwrap();
        wait_at_most(patience, "the process ends", || reader.is_finished());
        Ended {
            status: self.child.wait().unwrap().code(),
            stdout: reader.join().unwrap(),
            stderr: self.log(),
        }
    }

    #[track_caller]
    pub fn stop(self, signal_name: &str) -> Ended {
        signal(self.pid(), signal_name);
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("process {} said:\n{}", self.pid(), self.log());
        }
        // A frozen child would not notice that its parent has gone.
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            for pid in self.children() {
                signal(pid, "KILL");
            }
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in: {}", self.stderr);
        }
    }
}

pub fn signal(pid: u32, name: &str) {
    Command::new("kill").args(["-s", name, &pid.to_string()]).output().unwrap();
}

pub fn is_alive(pid: u32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
    state.status.success() && !state.stdout.trim_ascii().starts_with(b"Z")
}
