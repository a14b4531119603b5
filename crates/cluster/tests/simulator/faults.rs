//! What the outside does: clients send commands, operators meddle, things break and heal.

use std::time::Duration;

use orrery_cluster::{ClientCommand, JournalAnswer, JournalOutcome, NodeEvent};
use orrery_kernel::{Id, Rng, Tick};
use orrery_store::{Access, AdminOp, Backend, Overview, Packed, ShardId, Table, Write};

use crate::lanes::Sabotage;
use crate::simulation::{LEASE, Simulation};
use crate::world::{ACTORS, Input};

const STORM: Duration = Duration::from_secs(30);
const CLIENTS: u64 = 3;

/// The choices that a seed makes for a whole simulation.
pub struct Plan {
    pub until: Tick,
    /// Whether things break. Otherwise shards only join and drain, and nothing may be replayed.
    pub is_rough: bool,
    pub has_poison: bool,
    pub replay_budget: Duration,
    pub longest_latency: Duration,
    pub longest_step: Duration,
    longest_lull: Duration,
    has_corrupted: bool,
}

impl Plan {
    pub fn roll(rng: &mut Rng) -> Plan {
        let is_paced = rng.below(4) > 0;
        let is_rough = rng.below(8) > 0;
        Plan {
            until: if is_paced { Tick::NEVER } else { Tick(600) },
            is_rough,
            has_poison: is_rough && rng.below(4) == 0,
            replay_budget: Duration::from_millis(*rng.pick(&[400, 1500, 6000])),
            longest_latency: Duration::from_millis(*rng.pick(&[2, 30, 150])),
            longest_step: Duration::from_millis(if is_paced { 20 } else { 200 }),
            longest_lull: Duration::from_secs(*rng.pick(&[3, 6, 12])),
            has_corrupted: false,
        }
    }

    pub fn is_paced(&self) -> bool {
        self.until == Tick::NEVER
    }
}

impl Simulation {
    pub fn begin(&mut self) {
        for _ in 0..=self.rng.below(3) {
            self.start_shard();
        }
        for client in 1..=CLIENTS {
            self.send_command(client);
        }
        self.after(
            Duration::from_millis(self.plan.longest_latency.as_millis() as u64),
            Simulation::storm,
        );
        self.after(STORM, Simulation::calm);
    }

    fn any_shard(&mut self) -> Option<ShardId> {
        let holder =
            self.store.view().unwrap().lease.holder.filter(|id| self.shards.contains_key(id));
        let any = self.shards.keys().copied().nth(self.rng.below(self.shards.len()));
        holder.filter(|_| self.chance(0.4)).or(any)
    }

    fn overview(&mut self) -> Overview {
        let view = self.store.view().unwrap();
        view.leader().and_then(|holder| holder.overview.clone()).unwrap_or_default()
    }

    /// Sends the client's first unacknowledged command, again and again.
    fn send_command(&mut self, client: u64) {
        let sequence = self.checker.next_sequence(client);
        if let Some(shard) = self.any_shard().filter(|_| !self.checker.is_closing) {
            let target = Id::root(((client * 5 + sequence) % u64::from(ACTORS)) as u32);
            let input = Packed::of(&Input::Command { client, sequence });
            let command = NodeEvent::Command(ClientCommand {
                client,
                sequence,
                fingerprint: sequence,
                target,
                input,
            });
            self.enter(shard, Box::new(move |it| it.tell(shard, command)));
        }
        let pause = self.up_to(Duration::from_millis(1200));
        self.after(pause, move |it| it.send_command(client));
    }

    pub fn answered(&mut self, JournalAnswer { client, sequence, outcome, .. }: JournalAnswer) {
        match outcome {
            // The answer may be lost on its way to the client.
            JournalOutcome::Accepted(tick) | JournalOutcome::Repeated(tick) => {
                let is_heard = self.chance(0.9);
                self.checker.note_acknowledged(client, sequence, tick, is_heard);
            }
            JournalOutcome::Conflict => {
                self.checker.fault = Some("a repeat was taken for another command".into())
            }
            // A client whose command was lost would be refused for ever, and the run never judged.
            JournalOutcome::OutOfSequence { last }
                if self.checker.has_gone_back || self.lanes.sabotage != Sabotage::None =>
            {
                self.checker.go_back(client, last)
            }
            JournalOutcome::OutOfSequence { .. } | JournalOutcome::Busy => {}
        }
    }

    fn storm(&mut self) {
        if self.now >= STORM || self.checker.is_closing {
            return;
        }
        let shard = self.any_shard();
        let lasts = self.up_to(5 * LEASE);
        let roll = self.rng.below(if self.plan.is_rough { 23 } else { 7 });
        self.trace(format_args!("fault {roll} on {shard:?} for {lasts:.2?}"));
        match (roll, shard) {
            (0 | 1, _) | (_, None) if self.shards.len() < 5 => self.start_shard(),
            (2 | 3, Some(shard)) => self.drain(shard),
            (4 | 5, Some(shard)) => self.meddle(shard),
            (6 | 17, _) => self.step_clock(),
            (7 | 18, Some(shard)) => self.kill(|id| id == shard),
            (8, _) => self.kill(|_| true),
            (9 | 10, Some(shard)) => self.freeze(shard, lasts),
            (11, Some(shard)) => self.partition(shard, lasts),
            (12 | 13, shard) => self.cut_off_store(shard, lasts),
            (14, _) => self.cut_off_store(None, lasts),
            (15, _) => self.corrupt_newest_checkpoint(),
            (16, Some(shard)) => self.break_links(|a, _| a == shard),
            (19 | 20, _) => self.lose_standby(lasts),
            (21, _) if self.plan.is_paced() && self.database.has_standby() => self.restore(),
            (22, _) => {
                self.step_clock();
                return self.kill_leader_in_a_lull();
            }
            _ => {}
        }
        let pause = self.up_to(self.plan.longest_lull);
        self.after(pause, Simulation::storm);
    }

    fn drain(&mut self, id: ShardId) {
        let holdings = self.overview().holdings;
        let stays = |other: &ShardId| {
            *other != id && self.shards.get(other).is_some_and(|it| !it.is_draining)
        };
        if self.plan.is_rough || holdings.contains_key(&id) && holdings.keys().any(stays) {
            self.shards.get_mut(&id).unwrap().is_draining = true;
            self.enter(id, Box::new(move |it| it.tell(id, NodeEvent::Drain)));
        }
    }

    fn meddle(&mut self, shard: ShardId) {
        let actor = Id::root(self.rng.below(ACTORS as usize) as u32);
        let admin_op = match self.rng.below(if self.plan.has_poison { 12 } else { 6 }) {
            0 => AdminOp::Checkpoint,
            1 => AdminOp::Pause,
            2 if self.rng.below(3) == 0 => AdminOp::Step(1 + self.rng.below(9) as u64),
            2 => AdminOp::Resume,
            3 => AdminOp::Speed(*self.rng.pick(&[0.5, 1.0, 3.0])),
            4 | 5 => AdminOp::Move { actor, to: shard },
            6 => {
                let case = self.overview().quarantined.pop();
                AdminOp::Release {
                    actor: case.map_or(actor, |case| case.0.actor),
                    drop_message: false,
                }
            }
            _ => AdminOp::Input { target: actor, input: Packed::of(&Input::Poison) },
        };
        self.trace(format_args!("{}", format!("{admin_op:?}").split("input").next().unwrap()));
        // It fails while the standby is away, and may be carried out all the same.
        let _ = self.store.admin_request(admin_op);
    }

    pub fn kill(&mut self, is_doomed: impl Fn(ShardId) -> bool + Copy) {
        self.shards.retain(|&id, _| !is_doomed(id));
        self.break_links(|id, _| is_doomed(id));
    }

    /// Kills the leader, and lets nothing else go wrong until the other shards have had time to
    /// take over.
    fn kill_leader_in_a_lull(&mut self) {
        let lease = self.store.view().unwrap().lease;
        let is_sound = self.is_healed()
            && self.plan.is_paced()
            && self.shards.values().all(|shard| shard.frozen.is_none() && !shard.is_draining);
        if is_sound && self.shards.len() > 1 && self.now + 4 * LEASE < STORM {
            self.kill(|id| Some(id) == lease.holder);
            self.expect_failover(lease.epoch);
        }
        self.after(4 * LEASE, Simulation::storm);
    }

    /// Stops the standby for a while, in which commits are visible but not replicated. The standby
    /// then either catches up or takes over.
    fn lose_standby(&mut self, lasts: Duration) {
        if !self.database.has_standby() {
            return;
        }
        self.database.stop_standby();
        self.after(lasts, |it| {
            if it.chance(0.7) {
                it.trace(format_args!("the standby takes over"));
                it.database.fail_over();
                it.checker.count("failovers");
            } else {
                it.database.start_standby();
                it.checker.read_journal(&mut it.store);
            }
        });
    }

    fn is_healed(&self) -> bool {
        self.lanes.cuts.is_empty() && self.network.cuts.is_empty() && self.database.has_standby()
    }

    fn freeze(&mut self, id: ShardId, lasts: Duration) {
        self.shards.get_mut(&id).unwrap().frozen.get_or_insert_default();
        if lasts > LEASE {
            self.after(LEASE / 2, move |it| it.break_links(|a, _| a == id));
        }
        self.after(lasts, move |it| {
            let backlog = it.shards.get_mut(&id).and_then(|shard| shard.frozen.take());
            for happening in backlog.into_iter().flatten() {
                it.enter(id, happening);
            }
        });
    }

    /// Cuts a shard off from about half of the others.
    fn partition(&mut self, id: ShardId, lasts: Duration) {
        for other in Vec::from_iter(self.shards.keys().copied()) {
            let pair = (id.min(other), id.max(other));
            if self.chance(0.6) {
                self.network.cuts.push(pair);
                self.break_links(|a, b| (a, b) == pair);
                self.after(lasts, move |it| it.network.cuts.retain(|&cut| cut != pair));
            }
        }
    }

    fn cut_off_store(&mut self, who: Option<ShardId>, lasts: Duration) {
        self.lanes.cuts.push(who);
        self.after(lasts, move |it| it.lanes.cuts.retain(|&cut| cut != who));
    }

    fn corrupt_newest_checkpoint(&mut self) {
        let checkpoints = self.store.history().unwrap().checkpoints().unwrap();
        if checkpoints.len() > 1 && !std::mem::replace(&mut self.plan.has_corrupted, true) {
            let key = (checkpoints[checkpoints.len() - 1].id, self.rng.below(1025) as u64);
            self.database.begin(Access::Casual).unwrap();
            self.database.commit(&[Write::Put(Table::Parts, key, b"ORRY".into())]).unwrap();
            self.kill(|_| true);
        }
    }

    /// Once the faults are over, the world must come to run, take commands and seal.
    fn calm(&mut self) {
        let view = self.store.view().unwrap();
        let overview = self.overview();
        let is_asked = view.admin_requests.iter().any(|it| it.verdict.is_none());
        let is_healed = self.is_healed() && self.now > STORM + 5 * LEASE;
        if self.checker.is_closing {
            return;
        } else if self.shards.values().all(|shard| shard.is_draining) {
            self.start_shard();
        } else if is_asked || !self.database.has_standby() {
        } else if view.head.pace.paused {
            self.store.admin_request(AdminOp::Resume).unwrap();
        } else if let Some((case, _)) = overview.quarantined.first() {
            self.store
                .admin_request(AdminOp::Release { actor: case.actor, drop_message: true })
                .unwrap();
        } else if self.plan.is_paced()
            && is_healed
            && self.checker.has_all_been_served_since_last_asked(CLIENTS)
        {
            return self.close();
        }
        self.after(LEASE / 2, Simulation::calm);
    }

    fn close(&mut self) {
        self.checker.is_closing = true;
        for id in Vec::from_iter(self.shards.keys().copied()) {
            self.enter(id, Box::new(move |it| it.tell(id, NodeEvent::Drain)));
        }
    }
}
