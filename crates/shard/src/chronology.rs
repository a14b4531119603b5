//! Merges the workers' events into one stream of JSON Lines, in chronology order.

use std::collections::VecDeque;
use std::io::{self, Write};

use orrery_kernel::{Id, Logged, Tick};
use serde::{Deserialize, Serialize};

/// Some of one worker's events, in order. Workers render them, to share that work.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lines {
    /// For each line: its place in the chronology, and where it ends in `text`.
    index: Vec<(Tick, Id, usize)>,
    #[serde(with = "serde_bytes")]
    text: Vec<u8>,
}

impl Lines {
    pub fn push<E: Serialize>(&mut self, logged: &Logged<E>) {
        serde_json::to_writer(&mut self.text, logged).expect("an event is a JSON object");
        self.text.push(b'\n');
        self.index.push((logged.tick, logged.actor, self.text.len()));
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

#[derive(Default)]
struct Source {
    /// The worker has sent all its events before this tick.
    reached: Tick,
    /// None is empty.
    blocks: VecDeque<Lines>,
    /// Lines of the first block that have been written.
    written: usize,
}

impl Source {
    fn next_place(&self) -> Option<(Tick, Id)> {
        let (tick, actor, _) = self.blocks.front()?.index[self.written];
        Some((tick, actor))
    }

    fn write_line(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let block = &self.blocks[0];
        let start = self.written.checked_sub(1).map_or(0, |previous| block.index[previous].2);
        out.write_all(&block.text[start..block.index[self.written].2])?;
        self.written += 1;
        if self.written == block.index.len() {
            self.blocks.pop_front();
            self.written = 0;
        }
        Ok(())
    }
}

pub(crate) struct Merge(Vec<Source>);

impl Merge {
    pub fn of(workers: usize) -> Merge {
        Merge((0..workers).map(|_| Source::default()).collect())
    }

    pub fn add(&mut self, worker: usize, reached: Tick, lines: Lines) {
        let source = &mut self.0[worker];
        source.reached = reached;
        if !lines.index.is_empty() {
            source.blocks.push_back(lines);
        }
    }

    /// The tick that every worker has reached.
    pub fn reached(&self) -> Tick {
        self.0.iter().map(|source| source.reached).min().expect("there is a worker")
    }

    /// Writes the lines before which no other can still arrive.
    pub fn write_settled(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let settled = self.reached();
        loop {
            let heads = self.0.iter_mut().filter_map(|source| Some((source.next_place()?, source)));
            match heads.min_by_key(|(place, _)| *place) {
                Some(((tick, _), source)) if tick < settled => source.write_line(out)?,
                _ => return Ok(()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(places: &[(u64, u32)]) -> Lines {
        let mut lines = Lines::default();
        for &(tick, actor) in places {
            lines.push(&Logged { tick: Tick(tick), actor: Id::root(actor), n: 0, event: () });
        }
        lines
    }

    #[test]
    fn lines_wait_for_the_slowest_worker() {
        let (mut merge, mut out) = (Merge::of(2), Vec::new());
        merge.add(0, Tick(9), lines(&[(1, 7), (5, 7)]));
        merge.add(1, Tick(5), lines(&[(1, 3)]));
        merge.write_settled(&mut out).unwrap();
        assert_eq!(out, lines(&[(1, 3), (1, 7)]).text);
        merge.add(1, Tick(9), lines(&[(5, 3), (5, 8)]));
        merge.write_settled(&mut out).unwrap();
        assert_eq!(out, lines(&[(1, 3), (1, 7), (5, 3), (5, 7), (5, 8)]).text);
    }
}
