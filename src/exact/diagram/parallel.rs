//! Work in numbered parts, which the idle threads of the caller's pool may share.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use crate::exact::Exact;

struct Job<T, F> {
    work: F,
    parts: usize,
    next: AtomicUsize,
    /// For the threads that join in. A panic in one would abort the process, so it is handed over too.
    sender: mpsc::Sender<(usize, thread::Result<T>)>,
}

impl<T, F: Fn(usize) -> T> Job<T, F> {
    fn claim(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&part| part < self.parts)
    }

    fn join_in(&self) {
        while let Some(part) = self.claim()
            && self.sender.send((part, catch_unwind(AssertUnwindSafe(|| (self.work)(part))))).is_ok()
        {}
    }
}

/// The caller accepts each part's result in order, so what it counts does not depend on who did the work.
///
/// This is no parallel iterator, because a thread that waits in one takes up the work of other statements.
pub(super) fn in_parts<T: Send + 'static>(
    parts: usize,
    work: impl Fn(usize) -> T + Send + Sync + 'static,
    mut accept: impl FnMut(T) -> Exact<()>,
) -> Exact<()> {
    if parts < 2 || rayon::current_num_threads() < 2 {
        return (0..parts).try_for_each(|part| accept(work(part)));
    }
    let ((sender, receiver), mut early) = (mpsc::channel(), BTreeMap::new());
    let job = Arc::new(Job { work, parts, next: AtomicUsize::new(0), sender });
    for _ in 1..rayon::current_num_threads().min(parts) {
        // In a busy pool this may wait until long after the job is done, and must not keep its data alive.
        let job = Arc::downgrade(&job);
        rayon::spawn(move || job.upgrade().iter().for_each(|job| job.join_in()));
    }
    (0..parts).try_for_each(|part| {
        loop {
            if let Some(result) = early.remove(&part) {
                return accept(result);
            }
            let own = || job.claim().map(|own| (own, Ok((job.work)(own))));
            let next = receiver.try_recv().ok().or_else(own).or_else(|| receiver.recv().ok());
            let (number, result) = next.expect("the job holds a sender");
            early.insert(number, result.unwrap_or_else(|panic| resume_unwind(panic)));
        }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    /// Each of two threads must take one of the first two parts.
    fn on_two_threads(work: impl Fn(usize, bool) -> usize + Send + Sync + 'static) -> Vec<usize> {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            let (both, caller, mut results) = (Barrier::new(2), thread::current().id(), Vec::new());
            let work = move |part| {
                if part < 2 {
                    both.wait();
                }
                work(part, thread::current().id() == caller)
            };
            let accept = |result| {
                results.push(result);
                Ok(())
            };
            in_parts(100, work, accept).unwrap();
            results
        })
    }

    #[test]
    fn shared_parts_come_in_order() {
        assert_eq!(on_two_threads(|part, _| part), Vec::from_iter(0..100));
    }

    #[test]
    #[should_panic = "planted"]
    fn a_panic_in_a_thread_that_joined_in_reaches_the_caller() {
        on_two_threads(|part, is_caller| if is_caller { part } else { panic!("planted") });
    }
}
