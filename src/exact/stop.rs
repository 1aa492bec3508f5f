//! Why an exact calculation gave no closed form.

use super::form::Form;
use crate::budget::Exhausted;
use crate::domain::Condition;

pub(crate) type Exact<T> = Result<T, Stop>;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Stop {
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
    /// Outside the class that is decided. It says nothing about truth or existence.
    #[error("{0}")]
    Unsupported(String),
    /// Some step divided by zero. Only the caller knows whether that step was the user's.
    #[error("a step of the calculation divides by zero")]
    DivisionByZero,
    /// The formula as written has no value, whatever its symbols are.
    #[error("{0}")]
    Undefined(String),
    /// The mean is infinite wherever this residue is not zero.
    #[error("an inverse moment is infinite at these dimensions")]
    Diverges(Box<Form>),
    #[error("an inverse moment is not known to exist at these dimensions")]
    MayDiverge,
    #[error("the dimension cannot grow: the range bounds it")]
    Bounded,
    /// The form depends on whether this condition holds, and the range does not say.
    #[error("the side of a `pinv` depends on the sizes; say which is larger with `if`")]
    Split(Condition),
}

impl Stop {
    pub fn unsupported(reason: &str) -> Self {
        Self::Unsupported(reason.to_owned())
    }

    /// A part that does not exist says more than one that merely has no closed form.
    pub fn most_telling(stops: impl Iterator<Item = Self>) -> Option<Self> {
        stops.min_by_key(|stop| !matches!(stop, Self::Undefined(_) | Self::Diverges(_)))
    }

    /// What one of several terms says of their sum, in which it may cancel or have no weight.
    pub fn of_one_term(self) -> Self {
        if matches!(self, Self::Diverges(_)) { Self::MayDiverge } else { self }
    }
}
