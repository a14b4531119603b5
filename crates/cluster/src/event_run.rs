//! How one worker's events are stored. This is part of the stored format.
//!
//! Storing an event must cost a small part of simulating it, and most events
//! differ from an earlier one only in their own actor's id. So each is stored as
//! a reference to a template: its MessagePack, with that id cut out.
//!
//! A run is a sequence of records. Numbers are LEB128.
//!
//! | Field | Meaning |
//! |---|---|
//! | gap | ticks since the record before, or since tick 0 |
//! | root | 0 for the same actor as before; else its root index plus 1, then its counter |
//! | template | its number, from 1; or 0, then a length and the next template |
//!
//! A template's first byte is where the id goes, from 1, or 0 for nowhere.

use orrery_kernel::{Id, Logged, Protocol, Tick, codec};
use orrery_store::{Block, Error, Packed};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

/// Past this, new templates are written out each time. It bounds the cost of events that never repeat.
const MOST_REMEMBERED: usize = 1 << 15;

#[derive(Default)]
pub(crate) struct EventRun {
    bytes: Vec<u8>,
    last: Option<(Tick, Id)>,
    /// By the template's hash, which the digest trusts too. Never iterated.
    numbers: FxHashMap<u128, u64>,
    templates: u64,
    template: Vec<u8>,
}

/// As MessagePack writes any id but the smallest.
#[inline]
fn spelling(actor: Id) -> [u8; 9] {
    let mut bytes = [0xcf; 9];
    bytes[1..].copy_from_slice(&actor.to_bits().to_be_bytes());
    bytes
}

impl EventRun {
    /// Events come in chronology order.
    #[inline]
    pub fn push<E: Serialize>(&mut self, &Logged { tick, actor, ref event, .. }: &Logged<E>) {
        let last = self.last.replace((tick, actor));
        self.write(tick.0 - last.map_or(0, |last| last.0.0));
        if last.is_some_and(|last| last.1 == actor) {
            self.write(0);
        } else {
            self.write(u64::from(actor.root_index()) + 1);
            self.write(actor.counter());
        }
        self.template.clear();
        self.template.push(0);
        codec::append_saved(event, &mut self.template);
        let id = spelling(actor);
        let mut windows = self.template.array_windows::<9>().take(u8::MAX.into());
        if let Some(place) = windows.position(|bytes| *bytes == id) {
            self.template.drain(place..place + id.len());
            self.template[0] = place as u8;
        }
        let hash = xxh3_128(&self.template);
        match self.numbers.get(&hash) {
            Some(&number) => self.write(number),
            None => self.add_template(hash),
        }
    }

    fn add_template(&mut self, hash: u128) {
        self.write(0);
        self.write(self.template.len() as u64);
        self.bytes.extend_from_slice(&self.template);
        self.templates += 1;
        if self.numbers.len() < MOST_REMEMBERED {
            self.numbers.insert(hash, self.templates);
        }
    }

    #[inline]
    fn write(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// `None` if there are none.
    pub fn take(&mut self) -> Option<Packed> {
        let packed = self.last.take().map(|_| Packed::compressing(&self.bytes));
        self.bytes.clear();
        self.numbers.clear();
        self.templates = 0;
        packed
    }
}

/// `events` are in chronology order.
pub fn pack_events<E: Serialize>(from: Tick, until: Tick, events: &[Logged<E>]) -> Block {
    let mut run = EventRun::default();
    events.iter().for_each(|logged| run.push(logged));
    Block { from, until, runs: run.take().into_iter().collect() }
}

/// In chronology order.
pub fn events_of<P: Protocol>(block: &Block) -> Result<Vec<Logged<P::Event>>, Error> {
    let mut events = Vec::new();
    for run in &block.runs {
        let unreadable =
            || Error::Damaged(format!("events from tick {} cannot be read", block.from));
        read_run(&run.bytes()?, &mut events).ok_or_else(unreadable)?;
    }
    // Stable, and each run is sorted already, so this only merges.
    events.sort_by_key(|logged| (logged.tick, logged.actor));
    Ok(events)
}

fn read_run<E: DeserializeOwned>(mut bytes: &[u8], events: &mut Vec<Logged<E>>) -> Option<()> {
    let (mut templates, mut whole, mut last) = (Vec::new(), Vec::new(), None::<(Tick, Id, u32)>);
    while !bytes.is_empty() {
        let tick = last.map_or(Tick(0), |last| last.0).after(read(&mut bytes)?);
        let actor = match read(&mut bytes)? {
            0 => last?.1,
            root => Id::of(u32::try_from(root - 1).ok()?, read(&mut bytes)?)?,
        };
        let template = match read(&mut bytes)? {
            0 => {
                let length = read(&mut bytes)? as usize;
                templates.push(bytes.split_off(..length)?);
                templates.last()?
            }
            number => templates.get(number as usize - 1)?,
        };
        let (&place, body) = template.split_first()?;
        whole.clear();
        whole.extend_from_slice(body);
        if let Some(place) = usize::from(place).checked_sub(1).filter(|&place| place <= body.len())
        {
            whole.splice(place..place, spelling(actor));
        }
        let n = last.filter(|last| (last.0, last.1) == (tick, actor)).map_or(0, |last| last.2 + 1);
        events.push(Logged { tick, actor, n, event: codec::from_saved(&whole).ok()? });
        last = Some((tick, actor, n));
    }
    Some(())
}

fn read(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use orrery_kernel::Dice;

    use super::*;

    #[test]
    fn events_read_back_whether_or_not_they_repeat_or_name_their_actor() {
        let mut dice = Dice::new(1, Id::root(0), "test", Tick(0));
        let actors =
            [(0, 0), (0, 5), (7, 0), (300, 1 << 39)].map(|(root, n)| Id::of(root, n).unwrap());
        let mut events = Vec::new();
        for (tick, actor) in (0..16_000).flat_map(|n| actors.map(|actor| (Tick(n * n), actor))) {
            for n in 0..dice.below(3) as u32 {
                let padding = "x".repeat(*dice.pick(&[0, 3, 250, 253, 300]));
                let event =
                    (padding, *dice.pick(&actors), actor, tick.0 * dice.below(9).min(1) as u64);
                events.push(Logged { tick, actor, n, event });
            }
        }
        let (mut run, mut read) = (EventRun::default(), Vec::new());
        events.iter().for_each(|logged| run.push(logged));
        assert!(run.templates > MOST_REMEMBERED as u64);
        read_run(&run.take().unwrap().bytes().unwrap(), &mut read).unwrap();
        assert!(read == events && run.take().is_none());
    }
}
