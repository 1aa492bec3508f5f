//! Why an exact calculation gave no closed form.

use super::facts::Predicate;
use super::form::Form;
use crate::budget::Exhausted;

pub type Exact<T> = Result<T, Stop>;

pub(super) const MAY_DIVERGE: &str = "an inverse moment is not known to exist at these dimensions";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Stop {
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
    /// Outside the class that is decided. It says nothing about truth or existence.
    #[error("{0}")]
    Unsupported(String),
    /// Some step divided by zero. Only the caller knows whether that step was the user's.
    #[error("a step of the calculation divides by zero")]
    DivisionByZero,
    /// The formula as written has no value, where the conditions so far hold.
    #[error("{reason}")]
    Undefined {
        reason: &'static str,
        cause: Cause,
        /// Nothing is said of the values at which this is zero.
        unless_zero: Option<Box<Form>>,
    },
    #[error("{0}")]
    MayNotExist(&'static str),
    #[error("the conditions contradict each other")]
    Contradiction,
    /// The form depends on whether a predicate holds, and the facts do not say.
    #[error("{reason}")]
    Split {
        reason: &'static str,
        on: Box<Predicate>,
        /// Whether it is the case to take if only one is, as full rank is.
        is_usual: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// One of the formula's own divisors vanishes.
    Pole,
    /// The whole of it is a limit whose body grows without bound.
    Divergence,
    Other,
}

impl Stop {
    pub fn unsupported(reason: &str) -> Self {
        Self::Unsupported(reason.to_owned())
    }

    pub(super) fn infinite(reason: &'static str, unless_zero: Form) -> Self {
        Self::Undefined { reason, cause: Cause::Other, unless_zero: Some(Box::new(unless_zero)) }
    }

    pub(super) fn divergent(reason: &'static str, unless_zero: Form) -> Self {
        Self::Undefined { reason, cause: Cause::Divergence, unless_zero: Some(Box::new(unless_zero)) }
    }

    /// What has an operand that diverges has no value, but need not diverge itself.
    pub(super) fn of_operand(self) -> Self {
        match self {
            Self::Undefined { reason, cause: Cause::Divergence, unless_zero } => {
                Self::Undefined { reason, cause: Cause::Other, unless_zero }
            }
            stop => stop,
        }
    }

    /// A part that does not exist says more than one that merely has no closed form.
    pub fn most_telling(stops: impl Iterator<Item = Self>) -> Option<Self> {
        stops.min_by_key(|stop| match stop {
            Self::Contradiction => 0,
            Self::Undefined { cause: Cause::Pole, .. } => 1,
            Self::Undefined { unless_zero: None, .. } => 2,
            Self::Undefined { .. } => 3,
            Self::Split { .. } => 4,
            _ => 5,
        })
    }

    /// What one of several terms says of their sum, in which it may cancel or have no weight.
    pub fn of_one_term(self) -> Self {
        if matches!(self, Self::Undefined { .. }) { Self::MayNotExist(MAY_DIVERGE) } else { self }
    }
}
