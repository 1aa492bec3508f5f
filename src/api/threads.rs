//! The threads that do the work.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Formulas are walked recursively. Only the pages that are touched take memory.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// A pool that can be waited for. Rayon's own lets its threads end at leisure, while the next pool needs their room.
pub(super) struct Threads {
    pub pool: ThreadPool,
    handles: Vec<JoinHandle<()>>,
}

impl Threads {
    /// As many as are wanted, or fewer if the system has no room for them. No result depends on their number.
    pub fn start(wanted: Option<NonZeroUsize>) -> Result<Self, String> {
        let wanted = wanted.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let mut count = wanted.min(room()).max(1);
        loop {
            let mut handles = Vec::new();
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
                handles.push(thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run())?);
                Ok(())
            });
            match builder.build() {
                Ok(pool) => return Ok(Self { pool, handles }),
                Err(cause) if handles.is_empty() => return Err(format!("no thread could be started: {cause}")),
                Err(_) => count = handles.len().div_ceil(2).min(count - 1),
            }
            join(handles);
        }
    }

    /// Waits until all work is done and the threads are gone.
    pub fn finish(self) {
        drop(self.pool);
        join(self.handles);
    }
}

fn join(handles: Vec<JoinHandle<()>>) {
    for handle in handles {
        handle.join().ok();
    }
}

/// How many threads fit in a third of the address space that `ulimit` allows. The rest is for the work.
#[cfg(unix)]
fn room() -> usize {
    use nix::sys::resource::{Resource, getrlimit};

    /// What the C library reserves for each thread that allocates.
    const ARENA_BYTES: usize = 64 << 20;
    let limit = |resource| getrlimit(resource).ok().and_then(|(soft, _)| usize::try_from(soft).ok());
    let bytes = [Resource::RLIMIT_AS, Resource::RLIMIT_DATA].into_iter().filter_map(limit).min();
    bytes.unwrap_or(usize::MAX) / 3 / (STACK_BYTES + ARENA_BYTES)
}

#[cfg(not(unix))]
fn room() -> usize {
    usize::MAX
}

/// Turns a panic into a reason, so that one fault loses no other result.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal error, which is a bug in wickcheck: {}", cause.unwrap_or("no cause given"))
    })
}
