use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use orrery_scenario::{Override, Scenario, Source};
use serde_json::Value;
use tempfile::TempDir;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A scratch folder, and the executable to run in it.
pub struct Sandbox {
    folder: TempDir,
    program: PathBuf,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: TempDir::new().unwrap(), program: env!("CARGO_BIN_EXE_orrery").into() }
    }

    /// With the brains of `tests/faulty.rs`.
    pub fn faulty() -> Sandbox {
        let program = Path::new(env!("CARGO_BIN_EXE_orrery")).with_file_name("examples/faulty");
        assert!(program.exists(), "run `cargo build --example faulty` first");
        Sandbox { program, ..Sandbox::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running(Some(self.command(arguments).spawn().unwrap()))
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }
}

/// Killed when dropped, so that a failed test leaves nothing behind.
pub struct Running(Option<Child>);

impl Running {
    pub fn pid(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn children(&self) -> Vec<u32> {
        let found = Command::new("pgrep").args(["-P", &self.pid().to_string()]).output().unwrap();
        let pids = String::from_utf8(found.stdout).unwrap();
        pids.lines().map(|pid| pid.parse().unwrap()).filter(|&pid| is_alive(pid)).collect()
    }

    /// Waits until it, and every child that shares its pipes, has ended.
    pub fn wait(mut self) -> Ended {
        let (pid, child) = (self.pid(), self.0.take().unwrap());
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
        let Ok(Output { status, stdout, stderr }) = ended.recv_timeout(PATIENCE) else {
            signal(pid, "KILL");
            panic!("process {pid} hangs");
        };
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { status: status.code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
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

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A built-in scenario with some `key=value` settings, for running in this process.
pub fn load(name: &str, settings: &[&str]) -> Scenario {
    let files = ["config/defaults.toml", "config/catalog.toml", &format!("scenarios/{name}.toml")];
    let layers = files.map(|file| Source::read_scenario(&project_root().join(file)).unwrap());
    let set = |text: &&str| {
        let (key, value) = text.split_once('=').unwrap();
        Override { option: text.to_string(), key: key.into(), value: value.into() }
    };
    let overrides: Vec<_> = settings.iter().map(set).collect();
    orrery_scenario::load(&layers, project_root(), None, &overrides, Default::default()).unwrap()
}
