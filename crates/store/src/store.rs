//! The store's rules, the same on every backend.

mod appends;
mod backup;
mod checkpoints;
mod epochs;
mod history;
mod members;

mod transaction;
mod world;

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
            Request::BeginEpoch { shard, after, build, damaged, open_unsealed } => {
                let opening = self.begin_epoch(*shard, *after, build, damaged, *open_unsealed)?;
                return Ok(Reply::Opening(Box::new(opening)));
            }
            Request::Load { checkpoint, parts } => {
                return self.history()?.parts(*checkpoint, parts).map(Reply::Parts);
            }
            Request::Petition(verb) => return self.petition(verb.clone()).map(Reply::Petitioned),
            Request::Events(from) => {
                let mut history = self.history()?;
                return Ok(Reply::Events(Box::new(history.view()?), history.blocks(*from)?));
            }
            Request::Leave(shard) => self.leave(*shard),
            Request::PassLease { epoch, from, to } => self.pass_lease(*epoch, *from, *to),
            Request::Append { epoch, head, entries, marks, served } => {
                self.append(*epoch, head, entries, marks, *served)
            }
            Request::Chronicle { epoch, block } => self.chronicle(*epoch, block),
            Request::SaveParts { epoch, checkpoint, parts } => {
                self.save_parts(*epoch, *checkpoint, parts)
            }
            Request::Commit { epoch, manifest, damaged } => {
                self.commit_checkpoint(*epoch, manifest, damaged)
            }
            Request::Conclude { epoch, ending } => self.conclude(*epoch, ending),
            Request::Halt(reason) => self.set_halted(Some(reason.clone())),
            Request::Withdraw(petition) => self.withdraw(*petition),
            Request::Answer { petition, verdict } => self.answer(*petition, verdict),
        }
        .map(|()| Reply::Done)
    }

    pub fn view(&mut self) -> Result<View, Error> {
        self.begin(Access::Read)?.view()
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
