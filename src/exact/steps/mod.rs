//! Any number of steps: the means of a recursion's terms, sums with symbolic bounds, and proofs by induction.
//!
//! A closed form is found only from a recurrence that holds at every step, never from the first few values.

mod alignment;
mod closure;
mod context;
mod hypergeometric;
mod induction;
mod integrability;
mod moments;
mod recurrence;
mod schedule;
mod summation;
mod transition;
mod varying;

pub(super) use alignment::{ALIGNMENT_STEPS, Alignment, agree_where_zero, aligned};
pub(super) use closure::{closure, moved, with_means_iterated, with_own_index};
pub(super) use induction::{Induction, by_induction};
pub(super) use moments::{Moments, closed_form};
pub(super) use summation::{as_progressions, sum};
pub(super) use transition::held;
