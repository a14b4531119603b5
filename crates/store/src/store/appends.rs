//! The journal. It grows only at its end, and takes nothing twice.

use super::Store;
use super::transaction::{HEAD, PETITIONS};
use crate::{Access, Append, Error, Head, Key, Petition, Table};

pub(super) fn mark_key(client: u64) -> Key {
    (client >> 32, client & 0xffff_ffff)
}

impl Store {
    pub(super) fn append(&mut self, append: &Append) -> Result<(), Error> {
        let (mut transaction, view) = self.fenced(Access::Ordered(Table::Journal), append.epoch)?;
        let stored = view.head.appends;
        let number = append.head.appends;
        if number <= stored {
            return transaction.commit();
        }
        if number > stored + 1 {
            return Err(Error::WentBackwards(format!("it has {stored} of {} appends", number - 1)));
        }
        for entry in &append.entries {
            transaction.put(Table::Journal, (entry.tick.0, entry.position), entry);
        }
        for &client in &append.lapsed_clients {
            transaction.delete(Table::Marks, mark_key(client)..=mark_key(client));
        }
        for mark in &append.marks {
            transaction.put(Table::Marks, mark_key(mark.client), mark);
        }
        for (id, outcome) in &append.petitions {
            if let Some(petition) = view.petitions.iter().find(|petition| petition.id == *id) {
                let petition = Petition { journalled: Some(outcome.clone()), ..petition.clone() };
                transaction.put(Table::State, (PETITIONS, *id), &petition);
            }
        }
        let head = Head {
            served_at_ms: append.is_served.then_some(view.now_ms),
            served_at_host_ms: append.is_served.then_some(view.host_now_ms),
            ..append.head.clone()
        };
        transaction.put(Table::State, HEAD, &head);
        transaction.commit()
    }
}
