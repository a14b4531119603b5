//! The store's rules, the same on every backend.

mod backup;
mod checkpoint_bases;
mod checkpoint_parts;
mod checkpoints;
mod epochs;
mod event_log;
mod history;
mod journal;
mod members;
mod revocations;
mod transaction;
mod world;

pub use backup::{CommandNumber, RestorePoint};
pub use history::StoreHistory;
use transaction::Transaction;
pub use world::{FORMAT, NewWorld};

use crate::{Access, Backend, ClusterState, Error, StoreReply, StoreRequest};

/// One connection to a store, for use by one thread at a time.
pub struct Store {
    backend: Box<dyn Backend>,
}

impl Store {
    pub fn new(backend: Box<dyn Backend>) -> Store {
        Store { backend }
    }

    pub fn execute(&mut self, request: &StoreRequest) -> Result<StoreReply, Error> {
        match request {
            StoreRequest::Heartbeat(member) => {
                return Ok(StoreReply::ClusterState(Box::new(self.heartbeat(member)?)));
            }
            StoreRequest::BeginEpoch(candidacy) => {
                return Ok(StoreReply::Opening(Box::new(self.begin_epoch(candidacy)?)));
            }
            StoreRequest::SaveParts { epoch, checkpoint, parts } => {
                return self.save_parts(*epoch, *checkpoint, parts).map(StoreReply::Bytes);
            }
            StoreRequest::Load { checkpoint, parts } => {
                return self.history()?.parts(*checkpoint, parts).map(StoreReply::Parts);
            }
            StoreRequest::AdminRequest(admin_op) => {
                return self.admin_request(admin_op.clone()).map(StoreReply::AdminRequested);
            }
            StoreRequest::Events(from) => {
                let mut history = self.history()?;
                return Ok(StoreReply::Events(Box::new(history.view()?), history.blocks(*from)?));
            }
            StoreRequest::EventLogSize => {
                return self.history()?.event_log_bytes().map(StoreReply::Bytes);
            }
            StoreRequest::Revocations(after) => {
                return self.revocations(*after).map(StoreReply::Revocations);
            }
            StoreRequest::Revoke(revocation) => self.revoke(revocation),
            StoreRequest::Leave(shard) => self.leave(*shard),
            StoreRequest::PassLease { epoch, from, to } => self.pass_lease(*epoch, *from, *to),
            StoreRequest::Append(append) => self.append(append),
            StoreRequest::StoreEvents { epoch, block } => self.store_events(*epoch, block),
            StoreRequest::Commit { epoch, manifest, damaged } => {
                self.commit_checkpoint(*epoch, manifest, damaged)
            }
            StoreRequest::Conclude { epoch, ending } => self.conclude(*epoch, ending),
            StoreRequest::Halt { reason, lost_epoch } => self.halt(reason, *lost_epoch),
            StoreRequest::Withdraw(admin_request) => self.withdraw(*admin_request),
            StoreRequest::Answer { admin_request, verdict } => self.answer(*admin_request, verdict),
        }
        .map(|()| StoreReply::Done)
    }

    pub fn view(&mut self) -> Result<ClusterState, Error> {
        self.begin(Access::Read)?.view()
    }

    /// Finds out whether the store takes a durable write. The world stays as it is.
    pub fn check_writable(&mut self) -> Result<(), Error> {
        self.begin(Access::Ordered(crate::Table::World))?.commit()
    }

    fn begin<'w>(&mut self, access: Access) -> Result<Transaction<'_, 'w>, Error> {
        Transaction::begin(&mut *self.backend, access)
    }

    /// Begins a write that only `epoch` may make.
    fn fenced<'w>(
        &mut self,
        access: Access,
        epoch: u64,
    ) -> Result<(Transaction<'_, 'w>, ClusterState), Error> {
        let transaction = self.begin(access)?;
        let view = transaction.view()?;
        match view.lease.epoch {
            stored if stored > epoch => Err(Error::Fenced),
            stored if stored < epoch => Err(Error::WentBackwards(format!(
                "it is in epoch {stored}, after {epoch} had begun"
            ))),
            _ => Ok((transaction, view)),
        }
    }
}
