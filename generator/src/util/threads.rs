//! Runs work on several threads.

use std::sync::Mutex;

/// The main thread's usual stack, so that it does not matter which thread gets a deep value.
const STACK: usize = 8 << 20;

/// Does two things at once.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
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
    let queue = Mutex::new(items.into_iter().enumerate());
    let results = Mutex::new(Vec::new());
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
        for worker in workers {
            let thread = std::thread::Builder::new().stack_size(STACK);
            thread.spawn_scoped(scope, || serve(worker)).expect("a thread can be started");
        }
        own.map(serve)
    });
    let mut results = results.into_inner().expect("the threads have ended");
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// As `in_parallel`, but each item always goes to the same worker, in turn, however many `threads`
/// there are. What a worker keeps from its earlier items is then the same in every run.
pub fn in_rotation<W: Send, T: Send, R: Send>(
    workers: &mut [W],
    threads: usize,
    items: Vec<T>,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let count = workers.len();
    let mut queues: Vec<_> = workers.iter_mut().map(|worker| (worker, Vec::new())).collect();
    for (at, item) in items.into_iter().enumerate() {
        queues[at % count].1.push((at, item));
    }
    queues.retain(|(_, queue)| !queue.is_empty());
    let done = in_parallel(&mut vec![(); threads], queues, |(), (worker, queue)| {
        Vec::from_iter(queue.into_iter().map(|(at, item)| (at, work(worker, item))))
    });
    let mut results: Vec<_> = done.into_iter().flatten().collect();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_rotation_each_worker_sees_the_same_items_on_any_count_of_threads() {
        for threads in [1, 2, 5] {
            let sums = in_rotation(&mut [0; 3], threads, (1..=7).collect(), |sum, item: u32| {
                *sum += item;
                *sum
            });
            assert_eq!(sums, [1, 2, 3, 5, 7, 9, 12]);
        }
    }
}
