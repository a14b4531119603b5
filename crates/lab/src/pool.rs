use std::sync::atomic::{AtomicUsize, Ordering};

/// Does jobs `0..count` on some threads, and returns their results in order.
/// After an error no more are begun.
pub fn in_parallel<T: Send, E: Send>(
    count: usize,
    threads: usize,
    job: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let give_up = |_: &E| next.store(count, Ordering::Relaxed);
        let results =
            numbers.take_while(|&it| it < count).map(|it| (it, job(it).inspect_err(give_up)));
        Vec::from_iter(results)
    };
    let mut results = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..threads.min(count)).map(|_| scope.spawn(work)));
        Vec::from_iter(
            workers.into_iter().flat_map(|it| it.join().expect("actors' panics are caught")),
        )
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
