//! What a statement may spend: the one value that reaches every inner loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

/// Why work stopped before it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    #[error("the time limit of {} s was reached (raise it with --timeout)", .0.as_secs_f64())]
    Time(Duration),
    #[error("the memory limit of {} MiB was reached (raise it with --memory)", .0 >> 20)]
    Memory(usize),
    #[error("{0}, which is past the limit")]
    Size(&'static str),
    #[error("a search used up its steps")]
    Fuel,
    #[error("interrupted")]
    Cancelled,
}

/// The steps that a search has left, within those of the search around it.
struct Fuel {
    steps: AtomicI64,
    outer: Option<Arc<Fuel>>,
}

/// Memory and steps are counted, not measured, so a verdict does not depend on the machine or on what runs beside it.
#[derive(Clone)]
pub struct Budget {
    /// The caller's way to end the work. It is the only thing here that may look at a clock.
    interrupt: Arc<dyn Fn() -> Result<(), Exhausted> + Send + Sync>,
    bytes: usize,
    fuel: Option<Arc<Fuel>>,
}

impl Budget {
    pub fn new(bytes: usize, interrupt: impl Fn() -> Result<(), Exhausted> + Send + Sync + 'static) -> Self {
        Self { interrupt: Arc::new(interrupt), bytes, fuel: None }
    }

    /// For work that its caller has bounded.
    pub fn ample() -> Self {
        Self::new(u32::MAX as usize, || Ok(()))
    }

    /// A budget for a search that gives up after this many steps.
    pub fn with_fuel(&self, steps: i64) -> Self {
        Self { fuel: Some(Arc::new(Fuel { steps: steps.into(), outer: self.fuel.clone() })), ..self.clone() }
    }

    /// A budget that only counts the steps.
    pub fn counting(&self) -> Self {
        self.with_fuel(i64::MAX)
    }

    /// Whether fewer than this many steps have been taken from now on, and the work may go on. For a search that
    /// finishes the attempt that it has begun. Steps count only under fuel.
    pub fn allowance(&self, steps: i64) -> impl Fn() -> bool {
        let left = || self.fuel.as_ref().map_or(0, |fuel| fuel.steps.load(Ordering::Relaxed));
        let start = left();
        move || start - left() < steps && self.check().is_ok()
    }

    /// A step is about one operation on a term.
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        (self.interrupt)()?;
        let mut tanks = std::iter::successors(self.fuel.as_deref(), |fuel| fuel.outer.as_deref());
        let steps = steps as i64;
        if tanks.any(|fuel| fuel.steps.fetch_sub(steps, Ordering::Relaxed) < steps) {
            Err(Exhausted::Fuel)
        } else {
            Ok(())
        }
    }

    pub fn check(&self) -> Result<(), Exhausted> {
        self.spend(1)
    }

    /// Asks for a structure of this size.
    pub fn admit(&self, bytes: usize) -> Result<(), Exhausted> {
        if bytes > self.bytes { Err(Exhausted::Memory(self.bytes)) } else { self.check() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_spends_the_fuel_of_the_one_around_it() {
        let outer = Budget::ample().with_fuel(10);
        let inner = outer.with_fuel(100);
        assert_eq!((inner.spend(8), outer.spend(2), inner.check()), (Ok(()), Ok(()), Err(Exhausted::Fuel)));
    }
}
