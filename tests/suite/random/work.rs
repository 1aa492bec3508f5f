//! A bound on the work of one evaluation. What needs more is left to smaller points and to sampling.

use std::cell::Cell;

use super::gap::{Found, Gap};

/// About as many products of terms.
const ALLOWANCE: usize = 60_000;

thread_local! {
    /// Nothing between evaluations.
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// An evaluation inside another shares its allowance.
pub fn bounded<T>(evaluate: impl FnOnce() -> T) -> T {
    /// The allowance ends at a panic too.
    struct End;
    impl Drop for End {
        fn drop(&mut self) {
            LEFT.set(None);
        }
    }
    if LEFT.get().is_some() {
        return evaluate();
    }
    LEFT.set(Some(ALLOWANCE));
    let _end = End;
    evaluate()
}

pub fn spend(work: usize) -> Found<()> {
    let Some(left) = LEFT.get() else { return Ok(()) };
    LEFT.set(Some(left.saturating_sub(work)));
    if left >= work { Ok(()) } else { Err(Gap::Beyond) }
}
