//! Threads that take a share of one long turn.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// The threads that a shard's workers may call on during a turn. They start when first needed.
///
/// Nothing that a turn does may depend on how many there are. So each job must write only to what
/// it was given, and the turn must combine the results in the order of the jobs.
#[derive(Clone, Default)]
pub struct Helpers(Option<Arc<LazyPool>>);

struct LazyPool {
    threads: usize,
    pool: OnceLock<ThreadPool>,
    /// The workers that are awake, and the helpers that are at work.
    busy: AtomicUsize,
}

/// Keeps some cores from the helpers, until it is dropped.
pub struct BusyCores<'a> {
    pool: Option<&'a LazyPool>,
    count: usize,
}

impl Drop for BusyCores<'_> {
    fn drop(&mut self) {
        if let Some(pool) = self.pool {
            pool.busy.fetch_sub(self.count, Relaxed);
        }
    }
}

impl Helpers {
    pub const NONE: &Helpers = &Helpers(None);

    pub fn new(threads: usize) -> Helpers {
        let pool = LazyPool { threads, pool: OnceLock::new(), busy: AtomicUsize::new(0) };
        Helpers((threads > 0).then(|| Arc::new(pool)))
    }

    /// Notes that a worker is awake. Each such worker beyond the first keeps one helper idle, since
    /// that helper would have no core.
    pub fn keep_core(&self) -> BusyCores<'_> {
        let pool = self.0.as_deref().inspect(|pool| _ = pool.busy.fetch_add(1, Relaxed));
        BusyCores { pool, count: 1 }
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |lazy| lazy.threads)
    }

    /// Does every job, on the calling thread and the helpers together. If jobs panic, the first of
    /// them decides the panic, as it would on one thread.
    #[inline]
    pub fn for_each<J>(&self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        let free = self.0.as_deref().and_then(|lazy| Some((lazy, lazy.take_free_cores()?)));
        let Some((lazy, cores)) = free else { return jobs.for_each(work) };
        let queue = Mutex::new(jobs.enumerate());
        let panics = Mutex::new(Vec::new());
        let next = || queue.lock().expect("no job runs under the lock").next();
        lazy.run_everywhere(cores.count, &|| {
            while let Some((index, job)) = next() {
                if let Err(payload) = catch_unwind(AssertUnwindSafe(|| work(job))) {
                    panics.lock().expect("no job runs under the lock").push((index, payload));
                }
            }
        });
        let panics = panics.into_inner().expect("no job runs under the lock");
        if let Some((_, payload)) = panics.into_iter().min_by_key(|(index, _)| *index) {
            resume_unwind(payload);
        }
    }
}

impl LazyPool {
    /// Takes the cores that neither a worker nor a helper is using, if there are any.
    fn take_free_cores(&self) -> Option<BusyCores<'_>> {
        let free = |busy: usize| (self.threads + 1).saturating_sub(busy.max(1));
        let take = |busy| (free(busy) > 0).then(|| busy + free(busy));
        let busy = self.busy.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(BusyCores { pool: Some(self), count: free(busy) })
    }

    /// Runs `work` on the calling thread, and on this many helpers.
    fn run_everywhere(&self, helpers: usize, work: &(dyn Fn() + Sync)) {
        let pool = self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            builder.thread_name(|index| format!("helper-{index}")).build().expect("threads start")
        });
        pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| work());
            }
            work();
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::panic_message;

    #[test]
    fn every_job_is_done_once_and_helpers_work_beside_the_caller() {
        let mut counts = [0; 30];
        // Each job waits for two more, so the test ends only if three threads run at once.
        let barrier = Barrier::new(3);
        Helpers::new(2).for_each(counts.iter_mut(), |count| {
            barrier.wait();
            *count += 1;
        });
        assert_eq!(counts, [1; 30]);
    }

    #[test]
    fn no_helper_starts_while_every_core_has_a_worker() {
        let helpers = Helpers::new(1);
        let has_started = || helpers.0.as_ref().unwrap().pool.get().is_some();
        let [_caller, neighbour] = [(); 2].map(|()| helpers.keep_core());
        helpers.for_each(0..10, drop);
        assert!(!has_started());

        drop(neighbour);
        helpers.for_each(0..10, drop);
        assert!(has_started());
    }

    #[test]
    fn the_first_job_that_panics_decides_the_panic() {
        for threads in 0..3 {
            let fail = |job: u32| assert!(job < 7, "job {job}");
            let run = AssertUnwindSafe(|| Helpers::new(threads).for_each(0..50, fail));
            assert_eq!(panic_message(&*catch_unwind(run).unwrap_err()), "job 7");
        }
    }
}
