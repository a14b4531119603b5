//! The tokens that operators have revoked, numbered from 1 so that a reader can ask for the new ones.

use super::Store;
use super::transaction::REVOCATION_COUNT;
use super::world::REVOCATIONS;
use crate::{Access, Error, Packed, Revocation, Table};

const PAGE_BYTES: usize = 256 << 10;

impl Store {
    pub fn revoke(&mut self, revocation: &Revocation) -> Result<(), Error> {
        let mut transaction = self.begin(Access::Ordered(Table::World))?;
        let number = transaction.view()?.revocations + 1;
        transaction.put(Table::World, (REVOCATIONS, number), revocation);
        transaction.put(Table::State, REVOCATION_COUNT, &number);
        transaction.commit()
    }

    pub(super) fn revocations(&mut self, after: u64) -> Result<Vec<Revocation>, Error> {
        let mut transaction = self.begin(Access::Read)?;
        let rows = transaction.read_page(Table::World, (REVOCATIONS, after + 1), PAGE_BYTES)?;
        let ours = rows.into_iter().filter(|((major, _), _)| *major == REVOCATIONS);
        ours.map(|(_, value)| Packed(value).open()).collect()
    }
}
