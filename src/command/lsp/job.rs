//! Work on another thread.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::thread;

use super::Event;
use crate::api::{Options, STACK_BYTES};

/// The work stops when this is dropped. What it then reports is worthless, and has a number that nobody waits for.
pub struct Job {
    pub number: u64,
    cancel: Arc<AtomicBool>,
}

impl Job {
    /// The work is given the number of its job.
    pub fn start(
        options: &Options,
        events: &Sender<Event>,
        work: impl FnOnce(u64, &Options) -> Event + Send + 'static,
    ) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let (number, cancel, events) = (STARTED.fetch_add(1, Ordering::Relaxed), Arc::default(), events.clone());
        let options = Options { cancel: Arc::clone(&cancel), ..options.clone() };
        // A send fails only once the server has ended.
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(events.send(work(number, &options))))?;
        Ok(Self { number, cancel })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}
