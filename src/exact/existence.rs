//! Where a formula exists and its closed form holds, as conditions on dimensions and on values.

use itertools::Itertools;

use super::form::Form;
use crate::algebra::Fraction;
use crate::domain::{Condition, Range, Size};

/// A condition on values that a result is stated under.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Proviso {
    pub scalar: Fraction,
    /// Positive, or else only not zero.
    pub positive: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Existence {
    /// Ranks and other conditions of the calculation.
    pub required: Vec<Condition>,
    /// Conditions at whose edge an inverse moment may diverge.
    pub moments: Vec<Condition>,
    /// Sizes that are divided by.
    pub excluded: Vec<Size>,
    /// Sizes at whose zeros the closed form is another.
    pub exceptions: Vec<Size>,
    /// Whether the formula may fail to exist at other dimensions than these say.
    pub doubtful: bool,
    pub provisos: Vec<Proviso>,
    /// What must be invertible, and what not negative, at a point where the formula has a value.
    pub inverted: Vec<Form>,
    pub radicands: Vec<Fraction>,
}

impl Existence {
    /// Under these, and away from the excluded sizes, the formula exists.
    pub fn conditions(&self) -> Vec<Condition> {
        self.required.iter().chain(&self.moments).cloned().unique().collect()
    }

    /// Whether the closed form is the formula's at these dimensions.
    pub fn holds_at(&self, dims: &[i64]) -> bool {
        self.required.iter().chain(&self.moments).all(|condition| condition.holds_at(dims))
            && self.excluded.iter().chain(&self.exceptions).all(|size| size.at(dims) != 0)
    }

    /// Drops the zeros that the range avoids. An excluded zero at its edge becomes a condition.
    pub(super) fn settle_zeros(&mut self, range: &Range) {
        let mut inside = range.and(self.conditions());
        while let Some((at, sign)) = (0..self.excluded.len())
            .cartesian_product([1, -1])
            .find(|&(at, sign)| inside.implies(&Condition::non_negative(&(&self.excluded[at] * sign))))
        {
            let beyond = Condition::at_least(&(&self.excluded.remove(at) * sign), &Size::one());
            self.required.push(beyond.clone());
            inside = inside.and([beyond]);
        }
        let is_reached = |size: &Size| !inside.and(Condition::zero(size)).is_empty();
        self.excluded = self.excluded.drain(..).unique().filter(is_reached).collect();
        let divided_by = |size: &Size| self.excluded.contains(size) || self.excluded.contains(&-size);
        self.exceptions =
            self.exceptions.iter().unique().filter(|size| is_reached(size) && !divided_by(size)).cloned().collect();
    }
}
