//! Work in numbered parts, which the idle threads of the caller's pool may share.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

/// The parts that fall to one thread. There is at least one.
pub struct Share<'a, T> {
    first: u64,
    queue: &'a Queue,
    /// Returns whether to go on.
    deliver: &'a mut dyn FnMut(u64, T) -> bool,
}

impl<T> Share<'_, T> {
    pub fn each(self, mut work: impl FnMut(u64) -> T) {
        let mut next = Some(self.first);
        while let Some(part) = next
            && (self.deliver)(part, work(part))
        {
            next = self.queue.claim();
        }
    }
}

struct Queue {
    parts: u64,
    next: AtomicU64,
}

impl Queue {
    fn claim(&self) -> Option<u64> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&part| part < self.parts)
    }

    fn serve<T>(&self, work: &impl Fn(Share<T>), deliver: &mut dyn FnMut(u64, T) -> bool) {
        if let Some(first) = self.claim() {
            work(Share { first, queue: self, deliver });
        }
    }
}

/// `work` runs once on each thread that takes part. The caller accepts the results in order, so what it makes of them
/// does not depend on who did the work.
///
/// This is no parallel iterator, because a thread that waits in one takes up other work, such as a whole other
/// statement, while the clock of this one runs.
pub fn in_parts<T: Send + 'static, E>(
    parts: u64,
    most_threads: u64,
    work: impl Fn(Share<T>) + Send + Sync + 'static,
    mut accept: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let job = Arc::new((Queue { parts, next: AtomicU64::new(0) }, work));
    let receiver = (most_threads > 1).then(|| {
        let (sender, receiver) = mpsc::channel();
        for _ in 1..most_threads.min(rayon::current_num_threads() as u64) {
            // In a busy pool this may wait until long after the job is done, and must not keep its data alive.
            let (job, sender) = (Arc::downgrade(&job), sender.clone());
            rayon::spawn(move || {
                let Some(job) = job.upgrade() else { return };
                let serve = || job.0.serve(&job.1, &mut |part, result| sender.send(Ok((part, result))).is_ok());
                // A panic here would abort the process, so it is handed over too.
                if let Err(panic) = catch_unwind(AssertUnwindSafe(serve)) {
                    sender.send(Err(panic)).ok();
                }
            });
        }
        receiver
    });
    let received = |sent: std::thread::Result<_>| sent.unwrap_or_else(|panic| resume_unwind(panic));
    let (mut early, mut accepted, mut outcome) = (BTreeMap::new(), 0, Ok(()));
    let mut wants_more = |(part, result)| {
        early.insert(part, result);
        while outcome.is_ok()
            && let Some(next) = early.remove(&accepted)
        {
            (outcome, accepted) = (accept(next), accepted + 1);
        }
        outcome.is_ok() && accepted < parts
    };
    let mut is_open = parts > 0;
    job.0.serve(&job.1, &mut |part, result| {
        let others = receiver.iter().flat_map(mpsc::Receiver::try_iter).map(received);
        is_open = others.chain([(part, result)]).all(&mut wants_more);
        is_open
    });
    while is_open {
        let sent = receiver.iter().flatten().next().expect("a part that is still to come is with another thread");
        is_open = wants_more(received(sent));
    }
    outcome
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    /// Each of two threads must take one of the first two parts. The caller accepts no result above `last`.
    fn on_two_threads(
        last: u64,
        work: impl Fn(u64, bool) -> u64 + Send + Sync + 'static,
    ) -> (Vec<u64>, Result<(), u64>) {
        rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            let (both, caller, mut results) = (Barrier::new(2), thread::current().id(), Vec::new());
            let work = move |share: Share<u64>| {
                both.wait();
                share.each(|part| work(part, thread::current().id() == caller));
            };
            let outcome = in_parts(100, 2, work, |result| (result <= last).then(|| results.push(result)).ok_or(result));
            (results, outcome)
        })
    }

    #[test]
    fn shared_parts_come_in_order_until_one_is_declined() {
        assert_eq!(on_two_threads(99, |part, _| part), (Vec::from_iter(0..100), Ok(())));
        assert_eq!(on_two_threads(40, |part, _| part), (Vec::from_iter(0..=40), Err(41)));
    }

    #[test]
    #[should_panic = "planted"]
    fn a_panic_in_a_thread_that_joined_in_reaches_the_caller() {
        on_two_threads(99, |part, is_caller| if is_caller { part } else { panic!("planted") }).1.unwrap();
    }
}
