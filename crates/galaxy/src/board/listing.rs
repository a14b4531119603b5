//! What a board knows of a station's stores.

use std::collections::BTreeMap;

use orrery_kernel::Tick;
use orrery_model::{Mail, Name, Starvation, StationId, Turn};
use serde::{Deserialize, Serialize};

/// What a board last heard from one station, and what it has booked there since.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct StationListing {
    /// The station's stores. The list is empty until the station has reported.
    pub lines: Vec<StockLine>,
    heard: Tick,
    is_asked: bool,
    pub miners: u64,
    /// The units that miners are bringing, by the ore's place in `systems.ores`.
    #[serde(default)]
    pub being_mined: BTreeMap<usize, u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StockLine {
    pub good: Name,
    pub stock: u64,
    /// The units that are on their way to the station if it uses the good, and otherwise those that
    /// are promised from it.
    pub booked: u64,
    /// No haul was worth posting at the last look, and there is no other look before this tick.
    #[serde(default)]
    pub next_look: Tick,
    /// What the event log was last told of why the store is empty.
    #[serde(default)]
    pub starvation: Option<Starvation>,
}

/// Only this share of what is booked is expected to move a price. While the bookings are carried,
/// the supplier makes more and the store uses some.
const BOOKED_SHARE: f64 = 1.0 / 3.0;

impl StockLine {
    /// The units of a supplier's stock that are not promised.
    pub fn spare(&self) -> u64 {
        self.stock.saturating_sub(self.booked)
    }

    pub fn stock_after_deliveries(&self) -> f64 {
        self.stock as f64 + BOOKED_SHARE * self.booked as f64
    }

    pub fn stock_after_sales(&self) -> f64 {
        self.stock as f64 - BOOKED_SHARE * self.booked as f64
    }
}

impl StationListing {
    pub fn update(&mut self, stock: Vec<(Name, u64)>, now: Tick) {
        self.heard = now;
        self.is_asked = false;
        for (good, stock) in stock {
            match self.line_mut(&good) {
                Some(line) => line.stock = stock,
                None => self.lines.push(StockLine {
                    good,
                    stock,
                    booked: 0,
                    next_look: Tick(0),
                    starvation: None,
                }),
            }
        }
    }

    pub fn line(&self, good: &Name) -> Option<&StockLine> {
        self.lines.iter().find(|line| line.good == *good)
    }

    pub fn line_mut(&mut self, good: &Name) -> Option<&mut StockLine> {
        self.lines.iter_mut().find(|line| line.good == *good)
    }

    pub fn ask(&mut self, station: StationId, turn: &mut Turn) {
        if !std::mem::replace(&mut self.is_asked, true) {
            turn.send(turn.chart().station(station).zone.actor(), Mail::AskReport(station));
        }
    }

    /// Asks for a report, unless the last one is less than `lasts_s` old.
    pub fn keep_fresh(&mut self, station: StationId, lasts_s: f64, turn: &mut Turn) {
        if self.lines.is_empty() || turn.tick_rate().later(self.heard, lasts_s) <= turn.now() {
            self.ask(station, turn);
        }
    }
}
