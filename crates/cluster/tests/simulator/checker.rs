//! Keeps its own history, and holds the store's against one plain worker's run of the same inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use orrery_cluster::{ShardEnd, ShardNotice, sum_up};
use orrery_kernel::{Digest, InlineHost, Logged, PARTITIONS, Placement, Tick, Worker};
use orrery_store::{JournalEntry, JournalOp, RunEnding, Store, events_of};

use crate::faults::Plan;
use crate::world::{self, Event, Gossip, Input, Sighting};

/// How often each thing of interest happened.
pub type Tally = BTreeMap<&'static str, u64>;

#[derive(Default)]
pub struct Checker {
    seed: u64,
    /// The world that the shards run.
    pub watched: Gossip,
    /// Every entry that has reached the standby.
    journal: BTreeMap<(Tick, u64), JournalEntry>,
    /// The client, the sequence number and the tick of each command that was acknowledged.
    acknowledged: BTreeSet<(u64, u64, Tick)>,
    /// The last sequence number for which each client has heard its acknowledgement.
    heard: BTreeMap<u64, u64>,
    heard_when_asked: Option<BTreeMap<u64, u64>>,
    /// The ticks of outages that were prolonged. They were shown to nobody.
    unshown: Vec<Range<Tick>>,
    tally: Tally,
    pub is_closing: bool,
    pub has_gone_back: bool,
    pub fault: Option<String>,
}

fn is_command(entry: &JournalEntry, client: u64, sequence: u64) -> bool {
    let wanted = Input::Command { client, sequence };
    matches!(&entry.op, JournalOp::Input { input, .. } if input.open() == Ok(wanted))
}

impl Checker {
    pub fn new(seed: u64) -> Checker {
        Checker { seed, ..Checker::default() }
    }

    pub fn next_sequence(&self, client: u64) -> u64 {
        self.heard.get(&client).map_or(1, |last| last + 1)
    }

    pub fn note_acknowledged(&mut self, client: u64, sequence: u64, tick: Tick, is_heard: bool) {
        self.acknowledged.insert((client, sequence, tick));
        if is_heard && sequence == self.next_sequence(client) {
            self.heard.insert(client, sequence);
        }
    }

    pub fn go_back(&mut self, client: u64, last: u64) {
        self.heard.insert(client, last);
    }

    /// An operator has undone the ticks from this one on.
    pub fn go_back_to(&mut self, tick: Tick) {
        self.journal.retain(|&(at, _), _| at < tick);
        self.acknowledged.retain(|&(_, _, at)| at < tick);
        self.watched.sightings.lock().unwrap().retain(|sighting| sighting.tick < tick);
        // Each client sends its last command again, as one does that has yet to hear its result.
        for last in self.heard.values_mut() {
            *last = last.saturating_sub(1);
        }
        self.heard_when_asked = None;
        self.has_gone_back = true;
    }

    /// The ticks of an outage are shown to nobody, and may play out anew if it is prolonged.
    /// A deposed leader's workers may still run them afterwards.
    pub fn forget_unshown(&mut self, ticks: Range<Tick>) {
        self.unshown.push(ticks);
    }

    /// No fault here loses what the store has confirmed, so no shard may think that one did.
    pub fn note_halt(&mut self) {
        let lost = self.acknowledged.iter().find(|&&(client, sequence, _)| {
            !self.journal.values().any(|entry| is_command(entry, client, sequence))
        });
        self.fault = Some(match lost {
            Some((client, sequence, tick)) => format!(
                "command {sequence} of client {client} was acknowledged for tick {tick}, and lost"
            ),
            None => "a shard found that the store had gone backwards".into(),
        });
    }

    pub fn has_all_been_served_since_last_asked(&mut self, clients: u64) -> bool {
        let before = self.heard_when_asked.get_or_insert_with(|| self.heard.clone());
        (1..=clients).all(|client| self.heard.get(&client) > before.get(&client))
    }

    pub fn read_journal(&mut self, store: &mut Store) {
        let entries = store.history().unwrap().journal(Tick(0)).unwrap();
        self.journal.extend(entries.into_iter().map(|entry| ((entry.tick, entry.position), entry)));
    }

    pub fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    pub fn count_notice(&mut self, notice: &ShardNotice) {
        match notice {
            ShardNotice::Began { .. } => self.count("epochs"),
            ShardNotice::FalseStart { .. } => self.count("false starts"),
            ShardNotice::Log(record) if record.message.contains("takes over the lease") => {
                self.count("lease passed")
            }
            ShardNotice::Log(record) if record.message.contains("joins") => self.count("joins"),
            _ => {}
        }
    }

    pub fn note_end(&mut self, end: ShardEnd) {
        match end {
            ShardEnd::Finished(_) => self.is_closing = true,
            ShardEnd::Drained { .. } => self.count("drains"),
            ShardEnd::Failed(failure) => self.fault = Some(format!("a shard failed: {failure}")),
        }
    }

    pub fn judge(mut self, store: &mut Store, plan: &Plan) -> Result<Tally, String> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let mut history = store.history().unwrap();
        let view = history.view().unwrap();
        let newest = history.newest_checkpoint().unwrap();
        let mut stored = Vec::new();
        let mut from = Tick(0);
        while let Some(block) = history.blocks(from).unwrap().into_iter().next() {
            stored.extend(events_of::<Gossip>(&block).unwrap());
            from = block.until;
        }
        if newest.tick < view.settled() {
            return Err(format!("it is not sealed: {view:?}"));
        }
        if !plan.is_paced() {
            // At full speed nobody watches, and only the event log is published.
            self.watched.sightings.lock().unwrap().clear();
        }
        let ending = view.lease.ending.as_ref();
        let checks = [
            self.check_commands(&stored, plan),
            self.check_against_reference(&stored, newest.tick, ending),
        ];
        let faults = Vec::from_iter(checks.into_iter().filter_map(Result::err));
        if !faults.is_empty() {
            return Err(faults.join("; "));
        }
        if !plan.is_rough && self.tally["epochs"] > 1 {
            return Err("joins, drains and steps of clocks alone caused a replay".into());
        }
        self.tally.insert("acknowledged", self.acknowledged.len() as u64);
        Ok(self.tally)
    }

    fn check_commands(&self, stored: &[Logged<Event>], plan: &Plan) -> Result<(), String> {
        let mut applied = BTreeMap::new();
        for logged in stored {
            if let Event::Applied { client, sequence } = logged.event
                && applied.insert((client, sequence), logged.tick).is_some()
            {
                return Err(format!("command {sequence} of client {client} took effect twice"));
            }
        }
        for &(client, sequence, tick) in &self.acknowledged {
            // Quarantine holds a command back. The comparison with the reference covers that.
            let at = applied.get(&(client, sequence));
            if at != Some(&tick) && !(plan.has_poison && at.is_none_or(|&at| at > tick)) {
                return Err(format!(
                    "command {sequence} of client {client} was acknowledged for tick {tick}, but applied at {at:?}"
                ));
            }
        }
        Ok(())
    }

    fn check_against_reference(
        &mut self,
        stored: &[Logged<Event>],
        end: Tick,
        ending: Option<&RunEnding>,
    ) -> Result<(), String> {
        let reference = Gossip::default();
        let (events, digest) = self.run_reference(&reference, end)?;
        let turns: BTreeSet<_> = reference
            .sightings
            .lock()
            .unwrap()
            .iter()
            .map(|it| (it.tick, it.actor, it.state.to_string()))
            .collect();
        for Sighting { tick, actor, state } in self.watched.sightings.lock().unwrap().iter() {
            let is_shown = !self.unshown.iter().any(|ticks| ticks.contains(tick));
            if is_shown && !turns.contains(&(*tick, *actor, state.to_string())) {
                return Err(format!(
                    "the turn of actor {actor} at tick {tick} was seen, and then rolled back"
                ));
            }
        }
        if events != stored {
            return Err("the event log is not that of an undisturbed run".into());
        }
        if let Some(ending) = ending {
            if sum_up::<Gossip>(ending).unwrap().digest != digest {
                return Err("the digest is not that of an undisturbed run".into());
            }
            self.count("digests compared");
        }
        Ok(())
    }

    fn run_reference(
        &mut self,
        world: &Gossip,
        end: Tick,
    ) -> Result<(Vec<Logged<Event>>, Digest), String> {
        let start = world::genesis(self.seed);
        let placement = Placement::of(1, [0; PARTITIONS]);
        let mut worker = Worker::restore(world.clone(), 0, placement, start, InlineHost::default());
        worker.keep_events(true);
        for tick in (0..end.0).map(Tick) {
            while let Some(due) = self.journal.first_entry().filter(|entry| entry.key().0 == tick) {
                let JournalEntry { position, op, .. } = due.remove();
                match op {
                    JournalOp::Input { target, input } => {
                        worker.submit(tick, position, target, input.open().unwrap())
                    }
                    JournalOp::Release { actor, drop_message } => {
                        worker.release(actor, drop_message)
                    }
                    JournalOp::Outage(outage) => {
                        self.count("outages");
                        worker.note_outage(outage);
                    }
                    JournalOp::Quarantine(case) => {
                        self.count("quarantines");
                        worker.quarantine(case);
                    }
                }
            }
            worker
                .run_round(tick.after(1))
                .map_err(|case| format!("the journal has no quarantine for: {case}"))?;
            worker.batches(|_, _| {});
        }
        if !self.journal.is_empty() {
            return Err("an entry lies past the seal".into());
        }
        Ok((worker.drain_events().collect(), worker.summarise().digest))
    }
}
