//! How much work to do.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::threads::{Threads, contained};
use crate::budget::{Budget, Exhausted};
use crate::exact::Layout;
use crate::numeric::Sampling;

/// Limits, and the settings of the Monte Carlo cross-check.
///
/// ```
/// let mut options = wickcheck::Options::default();
/// options.cross_check = false;
/// options.timeout = std::time::Duration::from_secs(5);
/// let outcome = wickcheck::Setting::standard().expression("E[tr(Q^6)]")?.judge(&options);
/// assert!(outcome.ok() && outcome.monte_carlo().is_none());
/// # Ok::<(), wickcheck::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether each closed form is also estimated by Monte Carlo. On by default.
    pub cross_check: bool,
    /// How many samples an estimate takes. By default that depends on what a sample costs.
    pub samples: Option<u64>,
    /// The same seed gives the same results, with any number of threads. 0 by default.
    pub seed: u64,
    /// How many threads work, at most. By default, one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// The time limit for one statement. 60 seconds by default.
    pub timeout: Duration,
    /// The memory limit for one statement, in MiB. 2048 by default.
    pub memory_mib: usize,
    /// The symbols, in ASCII, by whose powers a value is grouped. None by default.
    pub collect: Vec<String>,
    /// Whether a value is multiplied out. By default it is the shortest formula that was found.
    pub expand: bool,
    /// Set it from another thread to stop the work.
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cross_check: true,
            samples: None,
            seed: 0,
            jobs: None,
            timeout: Duration::from_secs(60),
            memory_mib: 2048,
            collect: Vec::new(),
            expand: false,
            cancel: Arc::default(),
        }
    }
}

impl Options {
    pub(super) fn sampling(&self) -> Sampling {
        Sampling { seed: self.seed, samples: self.samples }
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        Layout { collect: &self.collect, expand: self.expand }
    }

    /// A browser gives no clock. Its page ends the worker instead.
    #[cfg(target_family = "wasm")]
    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.memory_bytes(), || Ok(()))
    }

    /// Starts the clock.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn budget(&self) -> Budget {
        let (started, timeout, cancel) = (Instant::now(), self.timeout, self.cancel.clone());
        Budget::new(self.memory_bytes(), move || match cancel.load(Ordering::Relaxed) {
            true => Err(Exhausted::Cancelled),
            false if started.elapsed() > timeout => Err(Exhausted::Time(timeout)),
            false => Ok(()),
        })
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// Whether the reason for some failure is the limit on time or on memory.
    pub(super) fn is_limit(&self, reason: &str) -> bool {
        let limits = [Exhausted::Time(self.timeout), Exhausted::Memory(self.memory_bytes())];
        limits.iter().any(|limit| reason.contains(&limit.to_string()))
    }

    fn memory_bytes(&self) -> usize {
        self.memory_mib.saturating_mul(1 << 20)
    }

    /// Does one piece of work on threads of its own.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
        let threads = Threads::start(self.jobs)?;
        let result = threads.pool.install(|| contained(work));
        threads.finish();
        result?
    }
}
