//! Room for connections. Only one that has shown a valid token counts towards the shard's limit.
//!
//! The others wait in a lobby, where the oldest makes way for the newest. So no number of silent
//! sockets can shut out a player, or a probe.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use orrery_protocol::wire::{Code, Problem};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use crate::problem::{Result, problem};
use crate::util::lock;

/// The lobby holds this many more connections than the shard admits.
const SPARE_PLACES: usize = 256;

pub(crate) struct Lobby {
    max_admitted: usize,
    admissions: Arc<Semaphore>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    last_ticket: u64,
    /// The visitors that wait, by ticket. Sending `true` evicts a visitor.
    waiting: BTreeMap<u64, watch::Sender<bool>>,
}

/// One open connection.
pub(crate) struct Visitor {
    pub peer: SocketAddr,
    lobby: Arc<Lobby>,
    /// The visitor's latest ticket, which is in the queue unless the visitor is admitted.
    ticket: Mutex<u64>,
    is_evicted: watch::Sender<bool>,
}

/// Sends its visitor back to the lobby when dropped.
pub(crate) struct Admission {
    visitor: Arc<Visitor>,
    _permit: OwnedSemaphorePermit,
}

impl Lobby {
    pub fn new(max_admitted: usize) -> Arc<Lobby> {
        let admissions = Semaphore::new(max_admitted).into();
        Arc::new(Lobby { max_admitted, admissions, queue: Default::default() })
    }

    pub fn enter(self: &Arc<Self>, peer: SocketAddr) -> Arc<Visitor> {
        let visitor = Visitor {
            peer,
            lobby: self.clone(),
            ticket: Mutex::new(0),
            is_evicted: Default::default(),
        };
        visitor.join_queue();
        Arc::new(visitor)
    }

    pub fn admitted(&self) -> usize {
        self.max_admitted - self.admissions.available_permits()
    }

    pub fn check_room(&self) -> Result<()> {
        if self.admitted() == self.max_admitted { Err(self.full()) } else { Ok(()) }
    }

    pub async fn until_none_is_admitted(&self) {
        drop(self.admissions.acquire_many(self.max_admitted as u32).await);
    }

    fn full(&self) -> Problem {
        problem(Code::TooMany, format!("this shard takes {} connections", self.max_admitted))
    }
}

impl Visitor {
    /// Admits a connection that has shown a valid token, if the shard has room.
    pub fn admit(self: &Arc<Self>) -> Result<Admission> {
        let permit = self.lobby.admissions.clone().try_acquire_owned();
        let _permit = permit.map_err(|_| self.lobby.full())?;
        self.leave_queue();
        Ok(Admission { visitor: self.clone(), _permit })
    }

    /// Waits until the connection must be closed to make room.
    pub async fn until_evicted(&self) {
        let _ = self.is_evicted.subscribe().wait_for(|it| *it).await;
    }

    fn join_queue(&self) {
        let mut queue = lock(&self.lobby.queue);
        if queue.waiting.len() >= self.lobby.max_admitted + SPARE_PLACES
            && let Some((_, oldest)) = queue.waiting.pop_first()
        {
            oldest.send_replace(true);
        }
        queue.last_ticket += 1;
        let ticket = queue.last_ticket;
        queue.waiting.insert(ticket, self.is_evicted.clone());
        *lock(&self.ticket) = ticket;
    }

    fn leave_queue(&self) {
        let ticket = *lock(&self.ticket);
        lock(&self.lobby.queue).waiting.remove(&ticket);
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        self.leave_queue();
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.visitor.join_queue();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silent_connections_evict_each_other_and_never_one_that_is_admitted() {
        let lobby = Lobby::new(2);
        let peer = ([127, 0, 0, 1], 1).into();
        let player = lobby.enter(peer);
        let _admission = player.admit().unwrap();
        let silent = Vec::from_iter((0..1000).map(|_| lobby.enter(peer)));
        let is_evicted = |visitor: &Visitor| *visitor.is_evicted.borrow();
        assert!(!is_evicted(&player));
        assert_eq!(silent.partition_point(|it| is_evicted(it)), 1000 - 2 - SPARE_PLACES);

        let _second = lobby.enter(peer).admit().unwrap();
        assert_eq!(lobby.enter(peer).admit().err().unwrap().code, Code::TooMany);
    }
}
