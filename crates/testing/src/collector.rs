use std::collections::BTreeMap;
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{free_port, has_program};

/// Rotel, an OTLP receiver that others wrote. It is stopped when dropped.
pub struct Collector {
    process: Child,
    printed: NamedTempFile,
    pub endpoint: String,
}

/// Its `Name`, `Trace ID`, `ID`, `Parent ID` and attributes.
#[derive(Clone, Debug, Default)]
pub struct Span(BTreeMap<String, String>);

impl Span {
    /// Empty if it has none.
    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }
}

impl Collector {
    /// `None`, having said so, if it is not installed.
    pub fn start() -> Option<Collector> {
        has_program("rotel-agent").then_some(())?;
        let address = format!("127.0.0.1:{}", free_port());
        let printed = NamedTempFile::new().unwrap();
        let mut rotel = Command::new("rotel-agent");
        rotel.args(["start", "--otlp-http-endpoint", &address, "--otlp-grpc-endpoint=127.0.0.1:0"]);
        rotel.args([
            "--exporter=blackhole",
            "--debug-log=traces",
            "--debug-log-verbosity=detailed",
        ]);
        let mut process = rotel.stdout(printed.reopen().unwrap()).spawn().unwrap();
        while TcpStream::connect(&address).is_err() {
            assert!(process.try_wait().unwrap().is_none(), "rotel has ended");
            std::thread::sleep(Duration::from_millis(20));
        }
        Some(Collector { process, printed, endpoint: format!("http://{address}") })
    }

    /// All so far.
    pub fn spans(&self) -> Vec<Span> {
        let read = |line: &str| {
            let (key, value) = line.trim_start_matches([' ', '-', '>']).split_once(':')?;
            let typed = value.split_once('(').and_then(|it| it.1.strip_suffix(')'));
            Some((key.trim().to_owned(), typed.unwrap_or(value).trim().to_owned()))
        };
        let text = std::fs::read_to_string(&self.printed).unwrap();
        let span = |text: &str| Span(text.lines().filter_map(read).collect());
        text.split("\nSpan #").skip(1).map(span).collect()
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
