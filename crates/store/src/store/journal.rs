//! Appends to the journal, which grows only at its end and takes nothing twice.

use super::Store;
use super::transaction::{ADMIN_REQUESTS, HEAD};
use crate::{Access, AdminRequest, Append, Error, Head, Key, Table};

pub(super) fn cursor_key(client: u64) -> Key {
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
            transaction.delete(Table::Cursors, cursor_key(client)..=cursor_key(client));
        }
        for cursor in &append.cursors {
            transaction.put(Table::Cursors, cursor_key(cursor.client), cursor);
        }
        for (id, outcome) in &append.admin_requests {
            if let Some(admin_request) =
                view.admin_requests.iter().find(|admin_request| admin_request.id == *id)
            {
                let admin_request =
                    AdminRequest { journalled: Some(outcome.clone()), ..admin_request.clone() };
                transaction.put(Table::State, (ADMIN_REQUESTS, *id), &admin_request);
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
