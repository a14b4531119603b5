//! What a service shows a reader. This only reads, so watching changes nothing.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use orrery_kernel::{Tick, codec};
use orrery_model::service::{Output, Pilot, ServiceError};
use orrery_model::sight::ServiceView;
use orrery_model::{Chart, Json, ServiceAddress};
use xxhash_rust::xxh3::xxh3_64;

use super::key::guarded;
use super::{ServiceHost, ServiceKey};
use crate::Galaxy;

/// This leaves room in a message for what goes around the view.
const MAX_VIEW_BYTES: usize = 60_000;
/// The bit of a cursor which says that the view was of a key that had no state.
const WAS_BLANK: u64 = 1;

/// Answers with a [`ServiceView`], unless that is the one which `cursor` says was given last. So a
/// reader cannot even tell when something has changed that it is not shown.
pub(crate) fn answer_view(
    galaxy: &Galaxy,
    host: Option<&ServiceHost>,
    (address, reader, query): (ServiceAddress, Option<Pilot>, Json),
    cursor: &mut u64,
    (chart, reached): (&Chart, Tick),
) -> Option<Vec<u8>> {
    let key = host.and_then(|host| host.key(&address));
    if key.is_none() && *cursor & WAS_BLANK != 0 {
        return None;
    }
    let blank = ServiceKey::new(address);
    let view = match key.unwrap_or(&blank).view(reader.as_ref(), &query, galaxy, chart, reached) {
        Ok(view) => ServiceView::Shown(view),
        Err(ServiceError::Refused(reason)) => ServiceView::Refused(reason),
        Err(fault) => ServiceView::Failed(fault.to_string().into()),
    };
    let answer = codec::to_frame(&view);
    let hash = xxh3_64(&answer) & !WAS_BLANK;
    let before = std::mem::replace(cursor, if key.is_none() { hash | WAS_BLANK } else { hash });
    (before & !WAS_BLANK != hash).then_some(answer)
}

impl ServiceKey {
    /// Says why the service's present code could not go on from the key's state, if it could not.
    pub fn check_state(
        &self,
        galaxy: &Galaxy,
        chart: &Chart,
        now: Tick,
    ) -> Result<(), ServiceError> {
        let service = galaxy.services().get(&self.address.service);
        let Some((service, state)) = service.zip(self.state.as_ref()) else { return Ok(()) };
        let transaction = RefCell::new(self.transaction(service, galaxy, now, 0));
        guarded(|| service.code.check_state(state, &transaction, chart))?
    }

    fn view(
        &self,
        reader: Option<&Pilot>,
        query: &Json,
        galaxy: &Galaxy,
        chart: &Chart,
        now: Tick,
    ) -> Result<Json, ServiceError> {
        let service = galaxy.services().get(&self.address.service);
        let service = service.ok_or_else(|| ServiceError::refuse("no_such_service"))?;
        if service.has_hung_view.load(Relaxed) {
            return Err(ServiceError::fault("a view of this service has hung on this shard"));
        }
        // No handler has the ordinal 0, so a view gives away no handler's random numbers.
        let transaction = RefCell::new(self.transaction(service, galaxy, now, 0));
        let view = guarded(|| {
            service.code.view(self.state.as_ref(), reader, query, &transaction, chart)
        })??;
        let is_print = |it: &Output| matches!(it, Output::Emit { name, .. } if &**name == "print");
        if !transaction.borrow().outputs().iter().all(is_print) {
            return Err(ServiceError::fault("a view can change nothing"));
        }
        match view.text().len() {
            ..=MAX_VIEW_BYTES => Ok(view),
            bytes => Err(ServiceError::fault(format!(
                "its view has {bytes} bytes, and may have {MAX_VIEW_BYTES}"
            ))),
        }
    }
}
