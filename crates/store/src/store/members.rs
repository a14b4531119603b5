//! Who is there, and what operators ask of them.

use super::Store;
use super::transaction::{LEASE, MEMBERS, PETITIONS, majors};
use crate::{Access, Error, Member, Petition, ShardId, Table, Verb, Verdict, View};

/// How long the row of a dead member, or of a forgotten petition, stays.
const LINGER_MS: u64 = 60_000;

impl Store {
    pub fn enrol(&mut self) -> Result<ShardId, Error> {
        let mut transaction = self.begin(Access::Exclusive)?;
        let mut lease = transaction.view()?.lease;
        lease.enrolled += 1;
        transaction.put(Table::State, LEASE, &lease);
        transaction.commit().map(|()| lease.enrolled)
    }

    /// For the owner of a file, who knows that its earlier shards are dead.
    pub fn forget_members(&mut self) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        transaction.delete(Table::State, majors(MEMBERS..=PETITIONS));
        transaction.commit()
    }

    pub(super) fn heartbeat(&mut self, member: &Member) -> Result<View, Error> {
        let mut transaction = self.begin(Access::Casual)?;
        let mut view = transaction.view()?;
        let (member, now_ms) = (Member { seen_at_ms: view.now_ms, ..member.clone() }, view.now_ms);
        transaction.put(Table::State, (MEMBERS, member.id), &member);
        view.members.retain(|other| other.id != member.id);
        // Only the holder sweeps, so that two heartbeats never wait for each other's rows.
        if view.lease.holder == Some(member.id) {
            let dead = view.members.iter().map(|it| (MEMBERS, it.id, it.seen_at_ms + it.lease_ms));
            let asked = view.petitions.iter().map(|it| (PETITIONS, it.id, it.asked_at_ms));
            for (major, id, _) in dead.chain(asked).filter(|row| row.2 + LINGER_MS < now_ms) {
                transaction.delete(Table::State, (major, id)..=(major, id));
            }
        }
        view.petitions.retain(|it| it.asked_at_ms + LINGER_MS >= now_ms);
        view.members.insert(view.members.partition_point(|other| other.id < member.id), member);
        transaction.commit().map(|()| view)
    }

    pub(super) fn leave(&mut self, shard: ShardId) -> Result<(), Error> {
        self.remove(MEMBERS, shard)
    }

    /// Returns its id, by which its verdict can be found in a view.
    pub fn petition(&mut self, verb: Verb) -> Result<u64, Error> {
        let mut transaction = self.begin(Access::Ordered(Table::State))?;
        let view = transaction.view()?;
        let id = view.petitions.iter().map(|other| other.id + 1).fold(view.now_ms, u64::max);
        let petition = Petition { id, asked_at_ms: view.now_ms, verb, verdict: None };
        transaction.put(Table::State, (PETITIONS, id), &petition);
        transaction.commit().map(|()| id)
    }

    pub(super) fn answer(&mut self, id: u64, verdict: &Verdict) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        if let Some(asked) = transaction.view()?.petitions.into_iter().find(|it| it.id == id) {
            let answered = Petition { verdict: Some(verdict.clone()), ..asked };
            transaction.put(Table::State, (PETITIONS, id), &answered);
        }
        transaction.commit()
    }

    pub fn withdraw(&mut self, petition: u64) -> Result<(), Error> {
        self.remove(PETITIONS, petition)
    }

    fn remove(&mut self, major: u64, id: u64) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        transaction.delete(Table::State, (major, id)..=(major, id));
        transaction.commit()
    }
}
