//! Runs work on several threads.

use std::sync::Mutex;

/// Does two things at once.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Applies `work` to each item, with a thread for each of `workers`. Results keep the items' order.
pub fn in_parallel<W: Send, T: Send, R: Send>(
    workers: &mut [W],
    items: Vec<T>,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let wanted = items.len();
    let (queue, results) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("no thread panics with the queue").next();
    let serve = |worker: &mut W| {
        while let Some((at, item)) = next() {
            let result = work(worker, item);
            results.lock().expect("no thread panics with the results").push((at, result));
        }
    };
    std::thread::scope(|scope| {
        let mut workers = workers.iter_mut().take(wanted);
        let own = workers.next();
        workers.for_each(|worker| drop(scope.spawn(|| serve(worker))));
        own.map(serve)
    });
    let mut results = results.into_inner().expect("the threads have ended");
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
