//! A record of all that changes in a network, in entries that can be undone and done again.

use std::mem::swap;

use crate::chips::{Channels, Chip, are_same};
use crate::network::NetworkState;
use crate::plan::Stack;
use crate::tick::DeviceTick;
use crate::trace::{DeviceOp, TraceEntry};

/// What a running network has recorded. It is not saved or hashed.
#[derive(Clone)]
pub(crate) struct Journal {
    /// The state as the last entry left it.
    pub shadow: NetworkState,
    pub entries: Vec<JournalEntry>,
}

/// What a network did between two moments at which it can be stopped.
#[derive(Clone)]
pub(crate) struct JournalEntry {
    pub tick: u64,
    pub stage: Stage,
    pub trace: Vec<TraceEntry>,
    changes: Vec<Change>,
}

/// Which part of a device tick an entry of the journal covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// All that comes before the chips: scheduled steps, and writes from outside.
    Inputs,
    /// One line of a chip. The chip is counted from 0, and the line from 1.
    Line { chip: usize, line: u32 },
    /// All the rest of the tick: drivers and models.
    End,
}

/// The value that one part of the state has on the other side of an entry.
#[derive(Clone)]
enum Change {
    Cell(u32, f64),
    Slot(u32, Stack),
    Chip(usize, Box<Chip>),
    Channels(Box<Channels>),
    /// Only the tick, the latches and what is pending are kept in this.
    Agenda(Box<NetworkState>),
}

impl JournalEntry {
    /// Does the entry, or undoes it if it has been done.
    pub fn toggle(&mut self, state: &mut NetworkState) {
        for change in &mut self.changes {
            change.exchange(state);
        }
    }
}

impl Change {
    fn exchange(&mut self, state: &mut NetworkState) {
        match self {
            Change::Cell(cell, value) => swap(value, &mut state.values[*cell as usize]),
            Change::Slot(slot, stack) => swap(stack, &mut state.slots[*slot as usize]),
            Change::Chip(index, chip) => swap(&mut **chip, &mut state.chips[*index]),
            Change::Channels(channels) => swap(&mut **channels, &mut state.channels),
            Change::Agenda(other) => {
                swap(&mut other.tick, &mut state.tick);
                swap(&mut other.latches, &mut state.latches);
                swap(&mut other.stimuli, &mut state.stimuli);
                swap(&mut other.notices, &mut state.notices);
                swap(&mut other.schedule, &mut state.schedule);
                swap(&mut other.scheduled, &mut state.scheduled);
                swap(&mut other.is_restless, &mut state.is_restless);
                swap(&mut other.watches_berths, &mut state.watches_berths);
                swap(&mut other.fault, &mut state.fault);
            }
        }
    }
}

impl NetworkState {
    fn agenda(&self) -> Change {
        Change::Agenda(Box::new(NetworkState {
            tick: self.tick,
            latches: self.latches.clone(),
            stimuli: self.stimuli.clone(),
            notices: self.notices.clone(),
            schedule: self.schedule.clone(),
            scheduled: self.scheduled,
            is_restless: self.is_restless,
            watches_berths: self.watches_berths,
            fault: self.fault.clone(),
            ..NetworkState::default()
        }))
    }

    /// Adds an entry for what has changed since the last one, if the journal is on.
    #[cold]
    pub fn add_to_journal(&mut self, tick: u64, stage: Stage) {
        let Some(mut journal) = self.journal.take() else { return };
        let trace = self.trace.replace(Vec::new()).unwrap_or_default();
        let shadow = &mut journal.shadow;
        // A line changes only its own chip, the channels and the cells that it writes.
        let (cells, slots, chips) = match stage {
            Stage::Line { chip, .. } => (written_cells(&trace), 0, chip..chip + 1),
            _ => {
                (Vec::from_iter(0..self.values.len() as u32), self.slots.len(), 0..self.chips.len())
            }
        };
        let mut changes = Vec::new();
        for cell in cells {
            let value = self.values[cell as usize];
            if value.to_bits() != shadow.values[cell as usize].to_bits() {
                changes.push(Change::Cell(cell, value));
            }
        }
        let moved = (0..slots).filter(|&slot| self.slots[slot] != shadow.slots[slot]);
        changes.extend(moved.map(|slot| Change::Slot(slot as u32, self.slots[slot])));
        let stepped = chips.filter(|&chip| !self.chips[chip].is_same(&shadow.chips[chip]));
        changes.extend(stepped.map(|chip| Change::Chip(chip, Box::new(self.chips[chip].clone()))));
        if !are_same(&self.channels, &shadow.channels) {
            changes.push(Change::Channels(Box::new(self.channels)));
        }
        for change in &changes {
            change.clone().exchange(shadow);
        }
        if stage == Stage::End {
            changes.push(self.agenda());
        }
        if stage != Stage::Inputs || !changes.is_empty() || !trace.is_empty() {
            journal.entries.push(JournalEntry { tick, stage, trace, changes });
        }
        self.journal = Some(journal);
    }
}

fn written_cells(trace: &[TraceEntry]) -> Vec<u32> {
    let written = trace.iter().filter_map(|entry| match entry.op {
        DeviceOp::Write { cell, .. } => Some(cell),
        DeviceOp::Move { .. } => None,
    });
    let mut cells = Vec::from_iter(written);
    cells.sort_unstable();
    cells.dedup();
    cells
}

impl DeviceTick<'_> {
    pub fn journal_inputs(&mut self) {
        if self.state.journal.is_some() {
            self.state.add_to_journal(self.tick, Stage::Inputs);
        }
    }

    /// `line` is the index of the line that the chip has just run.
    pub fn journal_line(&mut self, chip: usize, line: u32) {
        self.state.add_to_journal(self.tick, Stage::Line { chip, line: line + 1 });
    }
}
