//! Threads that take a share of one long turn.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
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
}

impl Helpers {
    pub const NONE: &Helpers = &Helpers(None);

    pub fn new(threads: usize) -> Helpers {
        Helpers((threads > 0).then(|| Arc::new(LazyPool { threads, pool: OnceLock::new() })))
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |lazy| lazy.threads)
    }

    /// Does every job, on the calling thread and the helpers together. If jobs panic, the first of
    /// them decides the panic, as it would on one thread.
    #[inline]
    pub fn for_each<J>(&self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        let Some(lazy) = &self.0 else { return jobs.for_each(work) };
        let queue = Mutex::new(jobs.enumerate());
        let panics = Mutex::new(Vec::new());
        let next = || queue.lock().expect("no job runs under the lock").next();
        lazy.run_everywhere(&|| {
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
    /// Runs `work` on the calling thread, and once for each helper.
    fn run_everywhere(&self, work: &(dyn Fn() + Sync)) {
        let pool = self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            builder.thread_name(|index| format!("helper-{index}")).build().expect("threads start")
        });
        pool.in_place_scope(|scope| {
            for _ in 0..self.threads {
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
    fn the_first_job_that_panics_decides_the_panic() {
        for threads in 0..3 {
            let fail = |job: u32| assert!(job < 7, "job {job}");
            let run = AssertUnwindSafe(|| Helpers::new(threads).for_each(0..50, fail));
            assert_eq!(panic_message(&*catch_unwind(run).unwrap_err()), "job 7");
        }
    }
}
