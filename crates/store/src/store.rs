//! The store's rules, the same on every backend.

mod appends;
mod backup;
mod checkpoints;
mod chronology;
mod epochs;
mod history;
mod members;
mod parts;
mod revocations;
mod transaction;
mod world;

pub use backup::{CommandNumber, RestorePoint};
pub use history::History;
use transaction::Transaction;
pub use world::{FORMAT, Founding};

use crate::{Access, Backend, Error, Reply, Request, View};

/// One connection. It serves one thread.
pub struct Store {
    backend: Box<dyn Backend>,
}

impl Store {
    pub fn new(backend: Box<dyn Backend>) -> Store {
        Store { backend }
    }

    pub fn execute(&mut self, request: &Request) -> Result<Reply, Error> {
        match request {
            Request::Heartbeat(member) => {
                return Ok(Reply::View(Box::new(self.heartbeat(member)?)));
            }
            Request::BeginEpoch(candidacy) => {
                return Ok(Reply::Opening(Box::new(self.begin_epoch(candidacy)?)));
            }
            Request::Load { checkpoint, parts } => {
                return self.history()?.parts(*checkpoint, parts).map(Reply::Parts);
            }
            Request::Petition(verb) => return self.petition(verb.clone()).map(Reply::Petitioned),
            Request::Events(from) => {
                let mut history = self.history()?;
                return Ok(Reply::Events(Box::new(history.view()?), history.blocks(*from)?));
            }
            Request::ChronologySize => return self.history()?.chronology_bytes().map(Reply::Bytes),
            Request::Revocations(after) => return self.revocations(*after).map(Reply::Revocations),
            Request::Revoke(revocation) => self.revoke(revocation),
            Request::Leave(shard) => self.leave(*shard),
            Request::PassLease { epoch, from, to } => self.pass_lease(*epoch, *from, *to),
            Request::Append(append) => self.append(append),
            Request::Chronicle { epoch, block } => self.chronicle(*epoch, block),
            Request::SaveParts { epoch, checkpoint, parts } => {
                self.save_parts(*epoch, *checkpoint, parts)
            }
            Request::Commit { epoch, manifest, damaged } => {
                self.commit_checkpoint(*epoch, manifest, damaged)
            }
            Request::Conclude { epoch, ending } => self.conclude(*epoch, ending),
            Request::Halt { reason, lost_epoch } => self.halt(reason, *lost_epoch),
            Request::Withdraw(petition) => self.withdraw(*petition),
            Request::Answer { petition, verdict } => self.answer(*petition, verdict),
        }
        .map(|()| Reply::Done)
    }

    pub fn view(&mut self) -> Result<View, Error> {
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
    ) -> Result<(Transaction<'_, 'w>, View), Error> {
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
