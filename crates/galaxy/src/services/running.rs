//! Remembers which service each thread ran last, so that one that hangs can be named. The galaxy's
//! rules never read this.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use orrery_kernel::Id;
use orrery_model::ServiceAddress;

type LastRun = Mutex<Option<ServiceAddress>>;

static OF_ALL_THREADS: Mutex<Vec<Weak<LastRun>>> = Mutex::new(Vec::new());

thread_local! {
    static OF_THIS_THREAD: Arc<LastRun> = {
        let own = Arc::default();
        let mut all = lock(&OF_ALL_THREADS);
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&own));
        own
    };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn note_run(address: &ServiceAddress) {
    OF_THIS_THREAD.with(|own| *lock(own) = Some(address.clone()));
}

/// The address that some thread ran last, if it is one of this actor's.
pub(crate) fn last_run_by(actor: Id) -> Option<ServiceAddress> {
    let all = lock(&OF_ALL_THREADS);
    let mut addresses = all.iter().filter_map(|last| lock(&*last.upgrade()?).clone());
    addresses.find(|address| address.actor() == actor)
}
