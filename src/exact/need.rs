//! What a closed form rests on. Needs are recorded as the formula is read, before anything cancels.

use super::form::Form;
use crate::algebra::Fraction;
use crate::domain::{Condition, Size};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    /// The formula inverts this matrix, or divides by this scalar.
    Invertible(Form),
    /// The formula takes the root of this scalar.
    Radicand(Fraction),
    /// An inverse moment exists if this holds. It may exist elsewhere too.
    Moment(Condition),
    /// The calculation is valid if this holds.
    Holds(Condition),
    /// Where this size is zero the formula may exist, but has another closed form.
    Except(Size),
    /// The result is stated for values at which this is positive.
    Positive(Fraction),
    /// The result is stated for values at which this is not zero.
    NonZero(Fraction),
    /// It could not be shown that the formula exists at every dimension.
    Doubt,
}
