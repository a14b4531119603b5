//! The rows of the shards that are members, and of the admin requests that operators leave for
//! them.

use super::Store;
use super::transaction::{ADMIN_REQUESTS, LEASE, MEMBERS, majors};
use crate::{
    Access, AdminOp, AdminRequest, AdminResult, ClusterState, Error, Member, ShardId, Table,
};

impl Store {
    /// Gives out the number for a new shard.
    pub fn enrol(&mut self) -> Result<ShardId, Error> {
        let mut transaction = self.begin(Access::Exclusive)?;
        let ClusterState { mut lease, members, .. } = transaction.view()?;
        // A store that has gone backwards has shards that it does not remember enrolling.
        lease.enrolled = members.iter().map(|member| member.id).fold(lease.enrolled, u64::max) + 1;
        transaction.put(Table::State, LEASE, &lease);
        transaction.commit().map(|()| lease.enrolled)
    }

    /// Deletes all members and admin requests. This is for the owner of a file, who knows that the
    /// file's earlier shards are dead.
    pub fn forget_members(&mut self) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        transaction.delete(Table::State, majors(MEMBERS..=ADMIN_REQUESTS));
        transaction.commit()
    }

    pub(super) fn heartbeat(&mut self, member: &Member) -> Result<ClusterState, Error> {
        let mut transaction = self.begin(Access::Casual)?;
        let mut view = transaction.view()?;
        let before = view.members.extract_if(.., |other| other.id == member.id).next();
        let is_unchanged = before.is_some_and(|before| before.seen_at_ms == view.now_ms);
        let member = Member { seen_at_ms: view.now_ms + u64::from(is_unchanged), ..member.clone() };
        transaction.put(Table::State, (MEMBERS, member.id), &member);
        view.lapsed.remove(&member.id);
        view.members.insert(view.members.partition_point(|other| other.id < member.id), member);
        transaction.commit().map(|()| view)
    }

    pub(super) fn leave(&mut self, shard: ShardId) -> Result<(), Error> {
        self.remove(MEMBERS, shard)
    }

    /// Leaves a request for the shards. Returns the request's id, by which its verdict can be found
    /// in a view.
    pub fn admin_request(&mut self, admin_op: AdminOp) -> Result<u64, Error> {
        let mut transaction = self.begin(Access::Ordered(Table::State))?;
        let view = transaction.view()?;
        let id = view.admin_requests.iter().map(|other| other.id + 1).fold(view.now_ms, u64::max);
        let admin_request = AdminRequest {
            id,
            asked_at_ms: view.now_ms,
            admin_op,
            verdict: None,
            journalled: None,
        };
        transaction.put(Table::State, (ADMIN_REQUESTS, id), &admin_request);
        transaction.commit().map(|()| id)
    }

    pub(super) fn answer(&mut self, id: u64, verdict: &AdminResult) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        if let Some(asked) = transaction.view()?.admin_requests.into_iter().find(|it| it.id == id) {
            let answered = AdminRequest { verdict: Some(verdict.clone()), ..asked };
            transaction.put(Table::State, (ADMIN_REQUESTS, id), &answered);
        }
        transaction.commit()
    }

    pub fn withdraw(&mut self, admin_request: u64) -> Result<(), Error> {
        self.remove(ADMIN_REQUESTS, admin_request)
    }

    fn remove(&mut self, major: u64, id: u64) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Casual)?;
        transaction.delete(Table::State, (major, id)..=(major, id));
        transaction.commit()
    }
}
