//! Runs numbered jobs on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Does jobs `0..count` on some threads, and returns their results in order.
/// After an error no more jobs are begun.
pub fn in_parallel<T: Send, E: Send>(
    count: usize,
    threads: usize,
    job: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            if number >= count {
                return results;
            }
            let result = job(number);
            if result.is_err() {
                next.store(count, Ordering::Relaxed);
            }
            results.push((number, result));
        }
    };
    let mut results = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads.min(count)).map(|_| scope.spawn(work)));
        Vec::from_iter(
            workers.into_iter().flat_map(|it| it.join().expect("actors' panics are caught")),
        )
    });
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
