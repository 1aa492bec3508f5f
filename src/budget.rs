//! Time limit, memory limit and cancellation: the one value that reaches every inner loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Why work stopped before it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Exhausted {
    #[error("the time limit of {} s was reached (raise it with --timeout)", .0.as_secs_f64())]
    Time(Duration),
    #[error("the memory limit of {} MiB was reached (raise it with --memory)", .0 >> 20)]
    Memory(usize),
    #[error("{0}, which is past the limit")]
    Size(&'static str),
    #[error("interrupted")]
    Cancelled,
}

/// What one statement may spend.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    started: Instant,
    time: Duration,
    bytes: usize,
    cancelled: Arc<AtomicBool>,
}

impl Budget {
    /// Starts the clock.
    pub fn new(time: Duration, bytes: usize, cancelled: Arc<AtomicBool>) -> Self {
        Self { started: Instant::now(), time, bytes, cancelled }
    }

    #[cfg(test)]
    pub fn ample() -> Self {
        Self::new(Duration::from_secs(3600), 4 << 30, Arc::default())
    }

    /// Reads the clock, which takes about 25 ns.
    pub fn check(&self) -> Result<(), Exhausted> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Exhausted::Cancelled)
        } else if self.started.elapsed() > self.time {
            Err(Exhausted::Time(self.time))
        } else {
            Ok(())
        }
    }

    /// Asks for a structure of this size. Sizes are counted, not read from the process,
    /// so that a verdict does not depend on what runs beside it.
    pub fn admit(&self, bytes: usize) -> Result<(), Exhausted> {
        if bytes > self.bytes { Err(Exhausted::Memory(self.bytes)) } else { self.check() }
    }

    /// A budget for optional work: `1/parts` of the time that is left.
    pub fn share(&self, parts: u32) -> Self {
        let left = self.time.saturating_sub(self.started.elapsed());
        Self::new(left / parts, self.bytes, self.cancelled.clone())
    }
}
