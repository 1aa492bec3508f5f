//! A condition that a closed form rests on, and what its failure would mean.

use super::facts::Predicate;
use super::{Cause, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The formula divides by it or inverts it, so where it fails the formula has no value.
    Divisor,
    /// Where it fails the formula has no value for another reason, such as a negative radicand.
    Domain,
    /// Where it fails the formula may have no value. If it has one, the closed form extends to that by continuity.
    Sufficient,
    /// Where it fails the formula may have another closed form.
    Valid,
    /// The full rank at which a `pinv` is taken, or an equation solved. Special values do not count.
    Rank,
}

impl Role {
    pub fn is_necessary(self) -> bool {
        matches!(self, Self::Divisor | Self::Domain)
    }

    /// Why there is no closed form where a condition of this role is false.
    pub(super) fn stop(self, reason: &'static str) -> Stop {
        match self {
            Self::Divisor => Stop::Undefined { reason, cause: Cause::Pole, unless_zero: None },
            Self::Domain => Stop::Undefined { reason, cause: Cause::Other, unless_zero: None },
            Self::Sufficient => Stop::MayNotExist(reason),
            Self::Valid | Self::Rank => Stop::unsupported(reason),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub predicate: Predicate,
    pub role: Role,
    /// What is the matter where it fails.
    pub reason: &'static str,
}
