//! Writes a run's events as tidy CSV files, for pandas and for spreadsheets.

use std::fs::File;
use std::io::{self, Write};

use orrery_kernel::{Logged, TickRate};
use orrery_model::Event;
use serde_json::Value;

/// One file, with a row for each event of some kinds.
struct Layout {
    file: &'static str,
    /// The kinds of event, as [`Event::variant`] gives them.
    events: &'static [&'static str],
    /// The columns after `seconds`. Each is a field of the events, or their `event` or `actor`.
    columns: &'static [&'static str],
}

const LAYOUTS: [Layout; 7] = [
    Layout {
        file: "stations.csv",
        events: &["StockTaken"],
        columns: &["zone", "station", "station_kind", "good", "stock", "price"],
    },
    Layout {
        file: "starvation.csv",
        events: &["StockedOut", "Starved", "Restocked"],
        columns: &["event", "zone", "station", "good", "why"],
    },
    Layout {
        file: "hauls.csv",
        events: &["Hauled"],
        columns: &[
            "ship", "faction", "good", "origin", "zone", "units", "cost", "tolls", "takings",
            "profit", "subsidy",
        ],
    },
    Layout {
        file: "ships.csv",
        events: &["ShipLaunched", "ShipRetired", "Destroyed"],
        columns: &["event", "ship", "faction", "design", "zone", "cause"],
    },
    Layout {
        file: "factions.csv",
        events: &["Accounts"],
        columns: &["faction", "actor", "is_government", "credits", "ships", "workers", "idle"],
    },
    Layout {
        file: "accounts.csv",
        events: &["Booked"],
        columns: &["faction", "actor", "is_government", "account", "credits"],
    },
    Layout {
        file: "battles.csv",
        events: &["Battle"],
        columns: &["zone", "winner", "loser", "ships", "lost", "is_flown"],
    },
];

/// These columns hold ids. An id such as `12.10` would be read as a number, so it gets its column's name in front.
const IDS: [&str; 3] = ["actor", "ship", "station"];
/// pandas or a spreadsheet reads these words, in some letter case, as something other than text.
const RESERVED: [&str; 9] =
    ["na", "n/a", "nan", "none", "null", "true", "false", "inf", "infinity"];
/// It tells Excel that a file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct RunTables {
    tick_rate: TickRate,
    /// A writer for each layout.
    writers: Vec<csv::Writer<File>>,
}

impl RunTables {
    pub fn file_names() -> impl Iterator<Item = &'static str> {
        LAYOUTS.iter().map(|it| it.file)
    }

    /// `files` go with [`Self::file_names`].
    pub fn new(files: Vec<File>, tick_rate: TickRate) -> io::Result<RunTables> {
        let mut writers = Vec::new();
        for (mut file, layout) in files.into_iter().zip(&LAYOUTS) {
            file.write_all(BYTE_ORDER_MARK.as_bytes())?;
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(["seconds"].iter().chain(layout.columns))?;
            writer.flush()?;
            writers.push(writer);
        }
        Ok(RunTables { tick_rate, writers })
    }

    pub fn write(&mut self, events: &[Logged<Event>]) -> io::Result<()> {
        for logged in events {
            let variant = logged.event.variant();
            let Some(index) = LAYOUTS.iter().position(|it| it.events.contains(&variant)) else {
                continue;
            };
            let fields = serde_json::to_value(logged).expect("an event is a JSON object");
            let seconds = format!("{:.3}", self.tick_rate.seconds(logged.tick));
            let cells = LAYOUTS[index].columns.iter().map(|&column| {
                cell(column, &fields[if column == "event" { "kind" } else { column }])
            });
            self.writers[index].write_record([seconds].into_iter().chain(cells))?;
        }
        self.writers.iter_mut().try_for_each(csv::Writer::flush)
    }
}

fn cell(column: &str, value: &Value) -> String {
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphabetic) && !RESERVED.contains(&&*text.to_lowercase())
    };
    match value {
        // An event leaves out a flag that is not set.
        Value::Null if column.starts_with("is_") => false.to_string(),
        Value::Null => String::new(),
        Value::String(id) if IDS.contains(&column) => format!("{column}-{id}"),
        Value::String(text) if is_plain(text) => text.clone(),
        Value::String(text) => format!("'{text}"),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_names_stay_text() {
        assert_eq!(cell("ship", &"12.10".into()), "ship-12.10");
        let names = ["Vega", "NA", "1984", "3E5", "=1+1"].map(|name| cell("zone", &name.into()));
        assert_eq!(names, ["Vega", "'NA", "'1984", "'3E5", "'=1+1"]);
        assert_eq!(cell("profit", &(-12).into()), "-12");
    }

    #[test]
    fn each_column_is_a_field_of_an_event() {
        for Layout { events, columns, .. } in LAYOUTS {
            let kinds = Event::KINDS.iter().filter(|(variant, _)| events.contains(variant));
            assert_eq!(kinds.clone().count(), events.len());
            let fields = kinds.flat_map(|(_, fields)| fields.iter().map(|(name, _)| *name));
            let known = Vec::from_iter(fields.chain(["event", "actor"]));
            assert!(columns.iter().all(|column| known.contains(column)), "{columns:?}");
        }
    }
}
