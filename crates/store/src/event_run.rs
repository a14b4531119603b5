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
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Block, Error, Packed};

/// A run remembers at most this many templates, and writes out any others each time. This bounds
/// the cost of events that never repeat.
const MAX_REMEMBERED_TEMPLATES: usize = 1 << 15;

/// Encodes one worker's events as a run of records.
#[derive(Default)]
pub struct EventRun {
    bytes: Vec<u8>,
    /// The tick and the actor of the last record.
    last: Option<(Tick, Id)>,
    /// The number of each remembered template, by a hash of the kind that the digest trusts too.
    /// The map is never iterated.
    numbers: FxHashMap<u128, u64>,
    /// How many templates have been written.
    templates: u64,
    /// The template of the event that is being written.
    template: Vec<u8>,
}

/// Returns an id's bytes as MessagePack writes any id but the smallest.
#[inline]
fn encoded_id(actor: Id) -> [u8; 9] {
    let mut bytes = [0xcf; 9];
    bytes[1..].copy_from_slice(&actor.to_bits().to_be_bytes());
    bytes
}

impl EventRun {
    /// Adds an event. Events must be pushed in the order of the event log.
    #[inline]
    pub fn push<E: Serialize>(&mut self, &Logged { tick, actor, ref event, .. }: &Logged<E>) {
        self.template.clear();
        self.template.push(0);
        codec::append_saved(event, &mut self.template);
        let id = encoded_id(actor);
        let mut windows = self.template.array_windows::<9>().take(u8::MAX.into());
        if let Some(place) = windows.position(|bytes| *bytes == id) {
            self.template.drain(place..place + id.len());
            self.template[0] = place as u8;
        }
        self.write_record(tick, actor);
    }

    fn push_encoded(&mut self, event: &EncodedEvent<'_>) {
        self.template.clear();
        self.template.extend_from_slice(event.template);
        self.write_record(event.tick, event.actor);
    }

    /// Writes the event whose template is in `self.template`.
    #[inline]
    fn write_record(&mut self, tick: Tick, actor: Id) {
        let last = self.last.replace((tick, actor));
        self.write(tick.0 - last.map_or(0, |(last_tick, _)| last_tick.0));
        if last.is_some_and(|(_, last_actor)| last_actor == actor) {
            self.write(0);
        } else {
            self.write(u64::from(actor.root_index()) + 1);
            self.write(actor.counter());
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
        if self.numbers.len() < MAX_REMEMBERED_TEMPLATES {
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

    /// Takes the run and starts a new one. Returns `None` if the run has no events.
    pub fn take(&mut self) -> Option<Packed> {
        let packed = self.last.take().map(|_| Packed::compressing(&self.bytes));
        self.bytes.clear();
        self.numbers.clear();
        self.templates = 0;
        packed
    }
}

/// Packs events, which must be in the order of the event log, as one block.
pub fn pack_events<E: Serialize>(from: Tick, until: Tick, events: &[Logged<E>]) -> Block {
    let mut run = EventRun::default();
    for logged in events {
        run.push(logged);
    }
    Block { from, until, runs: run.take().into_iter().collect() }
}

/// The events of the block's ticks, in event log order.
pub fn events_of<P: Protocol>(block: &Block) -> Result<Vec<Logged<P::Event>>, Error> {
    first_events_of::<P>(block, usize::MAX).map(|(events, _)| events)
}

type DecodedEvents<P> = Vec<Logged<<P as Protocol>::Event>>;

/// Decodes `count` events and the rest of the last one's tick, or fewer if the block ends.
/// Returns them with the tick at which the others begin.
pub fn first_events_of<P: Protocol>(
    block: &Block,
    count: usize,
) -> Result<(DecodedEvents<P>, Tick), Error> {
    let runs = expand(block)?;
    let encoded = read_block(block, &runs)?;
    let (first, rest) = split_after_tick(&encoded, count);
    let events = decode(first).ok_or_else(|| unreadable(block))?;
    Ok((events, rest.first().map_or(block.until, |next| next.tick)))
}

/// Packs the events of neighbouring blocks again, tightly, about `events_per_block` to a block.
/// The new blocks cover the same ticks.
pub(crate) fn repack(blocks: &[Block], events_per_block: usize) -> Result<Vec<Block>, Error> {
    let (Some(first), Some(last)) = (blocks.first(), blocks.last()) else { return Ok(Vec::new()) };
    let runs = blocks.iter().map(expand).collect::<Result<Vec<_>, _>>()?;
    let mut encoded = Vec::new();
    for (block, runs) in blocks.iter().zip(&runs) {
        encoded.extend(read_block(block, runs)?);
    }

    let mut repacked = Vec::new();
    let mut from = first.from;
    let mut rest = &encoded[..];
    while !rest.is_empty() {
        let events;
        (events, rest) = split_after_tick(rest, events_per_block);
        let mut run = EventRun::default();
        for event in events {
            run.push_encoded(event);
        }
        let until = rest.first().map_or(last.until, |next| next.tick);
        repacked.push(Block { from, until, runs: vec![Packed::archiving(&run.bytes)] });
        from = until;
    }
    Ok(repacked)
}

/// An event that has been found in a run, but not decoded.
struct EncodedEvent<'run> {
    tick: Tick,
    actor: Id,
    template: &'run [u8],
}

fn unreadable(block: &Block) -> Error {
    Error::Damaged(format!("events from tick {} cannot be read", block.from))
}

fn expand(block: &Block) -> Result<Vec<Vec<u8>>, Error> {
    block.runs.iter().map(Packed::bytes).collect()
}

fn read_block<'run>(
    block: &Block,
    runs: &'run [Vec<u8>],
) -> Result<Vec<EncodedEvent<'run>>, Error> {
    let mut events = Vec::new();
    for run in runs {
        read_run(run, &mut events).ok_or_else(|| unreadable(block))?;
    }
    events.retain(|event| (block.from..block.until).contains(&event.tick));
    // The sort is stable, and each run is sorted already, so this only merges.
    events.sort_by_key(|event| (event.tick, event.actor));
    Ok(events)
}

/// Splits after `count` events, or later if that would divide a tick. `count` is at least 1.
fn split_after_tick<'a, 'run>(
    events: &'a [EncodedEvent<'run>],
    count: usize,
) -> (&'a [EncodedEvent<'run>], &'a [EncodedEvent<'run>]) {
    let last_tick = events.get(count - 1).map_or(Tick::NEVER, |event| event.tick);
    events.split_at(events.partition_point(|event| event.tick <= last_tick))
}

fn read_run<'run>(mut bytes: &'run [u8], events: &mut Vec<EncodedEvent<'run>>) -> Option<()> {
    let mut templates = Vec::new();
    let mut tick = Tick(0);
    let mut last_actor = None;
    while !bytes.is_empty() {
        tick = tick.after(read(&mut bytes)?);
        let actor = match read(&mut bytes)? {
            0 => last_actor?,
            root => Id::of(u32::try_from(root - 1).ok()?, read(&mut bytes)?)?,
        };
        let template = match read(&mut bytes)? {
            0 => {
                let length = read(&mut bytes)? as usize;
                templates.push(bytes.split_off(..length)?);
                *templates.last()?
            }
            number => *templates.get(number as usize - 1)?,
        };
        events.push(EncodedEvent { tick, actor, template });
        last_actor = Some(actor);
    }
    Some(())
}

fn decode<E: serde::de::DeserializeOwned>(encoded: &[EncodedEvent<'_>]) -> Option<Vec<Logged<E>>> {
    let mut events: Vec<Logged<E>> = Vec::with_capacity(encoded.len());
    let mut whole = Vec::new();
    for &EncodedEvent { tick, actor, template } in encoded {
        let (&place, body) = template.split_first()?;
        whole.clear();
        whole.extend_from_slice(body);
        if let Some(place) = usize::from(place).checked_sub(1).filter(|&place| place <= body.len())
        {
            whole.splice(place..place, encoded_id(actor));
        }
        let same_turn = events.last().filter(|last| last.tick == tick && last.actor == actor);
        let n = same_turn.map_or(0, |last| last.n + 1);
        events.push(Logged { tick, actor, n, event: codec::from_saved(&whole).ok()? });
    }
    Some(events)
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
    use orrery_kernel::Rng;

    use super::*;

    #[test]
    fn events_read_back_whether_or_not_they_repeat_or_name_their_actor() {
        let mut rng = Rng::new(1, Id::root(0), "test", Tick(0));
        let actors =
            [(0, 0), (0, 5), (7, 0), (300, 1 << 39)].map(|(root, n)| Id::of(root, n).unwrap());
        let mut events = Vec::new();
        for (tick, actor) in (0..16_000).flat_map(|n| actors.map(|actor| (Tick(n * n), actor))) {
            for n in 0..rng.below(3) as u32 {
                let padding = "x".repeat(*rng.pick(&[0, 3, 250, 253, 300]));
                let event =
                    (padding, *rng.pick(&actors), actor, tick.0 * rng.below(9).min(1) as u64);
                events.push(Logged { tick, actor, n, event });
            }
        }
        let mut run = EventRun::default();
        for logged in &events {
            run.push(logged);
        }
        assert!(run.templates > MAX_REMEMBERED_TEMPLATES as u64);
        let block = Block { from: Tick(0), until: Tick::NEVER, runs: vec![run.take().unwrap()] };
        assert!(run.take().is_none());
        let read = |block: &Block| decode(&read_block(block, &expand(block).unwrap()).unwrap());
        assert!(read(&block).unwrap() == events);

        let repacked = repack(&[block], 1000).unwrap();
        assert!(repacked.len() > 50);
        assert!(repacked.windows(2).all(|pair| pair[0].until == pair[1].from));
        assert!(Vec::from_iter(repacked.iter().flat_map(|it| read(it).unwrap())) == events);
    }
}
