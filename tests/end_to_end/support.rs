mod running;
mod stage;
mod stored;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use orrery::Registry;
use orrery_scenario::{Override, Scenario, Source};
pub use running::{Ended, Running, is_alive, signal};
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use stage::{Stage, of_kind};
pub use stored::{SMALL, StoreUnderTest};
use tempfile::TempDir;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// The same for a command of `.ci/full` that computes for minutes.
const LONG_PATIENCE: Duration = Duration::from_secs(1200);

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A scratch folder, and the executable to run in it.
pub struct Sandbox {
    folder: TempDir,
    program: PathBuf,
    prefix: Vec<String>,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox {
            folder: TempDir::new().unwrap(),
            program: env!("CARGO_BIN_EXE_orrery").into(),
            prefix: vec![],
        }
    }

    /// With the brains of `tests/faulty.rs`.
    pub fn faulty() -> Sandbox {
        Sandbox::example("faulty")
    }

    pub fn example(name: &str) -> Sandbox {
        let program = Path::new(env!("CARGO_BIN_EXE_orrery")).with_file_name("examples").join(name);
        assert!(program.exists(), "run `cargo build --example {name}` first");
        Sandbox::of_program(program)
    }

    pub fn of_program(program: impl Into<PathBuf>) -> Sandbox {
        Sandbox { program: program.into(), ..Sandbox::new() }
    }

    /// With a program that differs only in its bytes, as after a change to a brain's code.
    pub fn rebuilt(self) -> Sandbox {
        let program = self.path("rebuilt");
        // A file that this process had open for writing might be busy when it is run, so a shell writes it.
        let mut copy = Command::new("sh");
        copy.args(["-c", r#"cp "$0" "$1" && echo >>"$1""#]).args([&self.program, &program]);
        orrery_testing::output_of(&mut copy);
        Sandbox { program, ..self }
    }

    /// Runs everything by way of another program.
    pub fn through(self, prefix: &[String]) -> Sandbox {
        Sandbox { prefix: prefix.to_vec(), ..self }
    }

    /// With traces sent to a collector, and these `NAME=value` besides.
    pub fn traced(self, endpoint: &str, variables: &[&str]) -> Sandbox {
        let usual =
            [&format!("OTEL_EXPORTER_OTLP_ENDPOINT={endpoint}"), "OTEL_BSP_SCHEDULE_DELAY=100"];
        self.through(&Vec::from_iter(usual.iter().chain(variables).map(|it| it.to_string())))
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

    pub fn json_lines<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_through(&Vec::from_iter(self.prefix.iter().map(String::as_str)), arguments)
    }

    /// By way of a program such as `ip netns exec NAME`.
    pub fn command_through(&self, prefix: &[&str], arguments: &str) -> Command {
        let mut command = Command::new("env");
        // The settings of whoever runs the tests must not reach their PostgreSQL connections.
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PG")) {
            command.env_remove(name);
        }
        command
            .env("HOME", self.folder.path())
            .args(["-u", "ORRERY_STORE", "ORRERY_LISTEN=127.0.0.1:0"])
            .args(prefix)
            .arg(&self.program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        self.start_in("", arguments)
    }

    pub fn start_in(&self, folder: &str, arguments: &str) -> Running {
        let mut command = self.command(arguments);
        command.current_dir(self.path(folder));
        Running::of(command)
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }
}

#[track_caller]
pub fn wait_until(what: &str, is_so: impl FnMut() -> bool) {
    wait_at_most(PATIENCE, what, is_so);
}

#[track_caller]
fn wait_at_most(patience: Duration, what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < patience, "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A built-in scenario with some `key=value` settings, for running in this process.
pub fn load(name: &str, settings: &[&str]) -> Scenario {
    load_with(name, settings, Registry::default())
}

pub fn load_with(name: &str, settings: &[&str], registry: Registry) -> Scenario {
    load_file(&project_root().join(format!("scenarios/{name}.toml")), settings, registry)
}

pub fn load_file(path: &Path, settings: &[&str], registry: Registry) -> Scenario {
    let defaults = ["defaults", "economy", "politics", "catalog", "matchup"]
        .map(|it| project_root().join(format!("config/{it}.toml")));
    let files = defaults.iter().map(PathBuf::as_path).chain([path]);
    let layers = Vec::from_iter(files.map(|file| Source::read_scenario(file).unwrap()));
    let set = |text: &&str| {
        let (key, value) = text.split_once('=').unwrap();
        Override { option: text.to_string(), key: key.into(), value: value.into() }
    };
    let overrides: Vec<_> = settings.iter().map(set).collect();
    let loaded = orrery_scenario::load(&layers, path.parent().unwrap(), None, &overrides, registry);
    loaded.unwrap_or_else(|error| panic!("{error}"))
}
