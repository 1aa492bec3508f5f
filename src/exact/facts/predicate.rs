//! The one kind of condition: on sizes, on scalars and on matrices alike.

use crate::algebra::Fraction;
use crate::domain::{Condition, Size};
use crate::form::{Alphabet, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Is {
    Zero,
    /// A scalar is not zero, and a square matrix has full rank.
    Regular,
    /// A matrix is symmetric and semidefinite.
    NonNegative,
    /// A matrix is symmetric and definite.
    Positive,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    /// Never `Is::Positive`, which for a whole number is the same as being at least 1.
    Size(Size, Is),
    /// A form that is no size.
    Form(Form, Is),
}

impl From<Condition> for Predicate {
    fn from(condition: Condition) -> Self {
        Self::Size(condition.slack().clone(), Is::NonNegative)
    }
}

impl Predicate {
    pub fn of_size(size: &Size, is: Is) -> Self {
        match is {
            Is::NonNegative => Condition::non_negative(size).into(),
            Is::Positive => Condition::at_least(size, &Size::one()).into(),
            Is::Zero | Is::Regular => Self::Size(size.clone(), is),
        }
    }

    pub fn of_scalar(scalar: impl Into<Fraction>, is: Is, alphabet: &Alphabet) -> Self {
        let scalar = scalar.into();
        match alphabet.as_size(scalar.numerator()).filter(|_| scalar.factors().is_empty()) {
            Some(size) => Self::of_size(&size, is),
            None => Self::Form(scalar.into(), is),
        }
    }

    pub fn of(form: Form, is: Is, alphabet: &Alphabet) -> Self {
        if form.shape().is_scalar() { Self::of_scalar(form.scalar(), is, alphabet) } else { Self::Form(form, is) }
    }

    pub fn is(&self) -> Is {
        let (Self::Size(_, is) | Self::Form(_, is)) = self;
        *is
    }

    /// What it speaks of.
    pub fn form(&self, alphabet: &Alphabet) -> Form {
        match self {
            Self::Size(size, _) => alphabet.size(size).into(),
            Self::Form(form, _) => form.clone(),
        }
    }

    /// The same subject, or if `negated` its negative, with another demand.
    pub fn with(&self, negated: bool, is: Is) -> Self {
        match self {
            Self::Size(size, _) => Self::of_size(&if negated { -size } else { size.clone() }, is),
            Self::Form(form, _) => Self::Form(if negated { form.negated() } else { form.clone() }, is),
        }
    }

    /// Nothing for a matrix, where the negation is no predicate.
    pub fn negation(&self) -> Option<Self> {
        match (self, self.is()) {
            (Self::Form(form, _), _) if !form.shape().is_scalar() => None,
            (_, Is::Zero) => Some(self.with(false, Is::Regular)),
            (_, Is::Regular) => Some(self.with(false, Is::Zero)),
            (_, Is::NonNegative) => Some(self.with(true, Is::Positive)),
            (_, Is::Positive) => Some(self.with(true, Is::NonNegative)),
        }
    }

    /// One linear condition under which it holds. For a size that must not be zero, that it is positive.
    pub fn beyond(&self) -> Option<Condition> {
        match self {
            Self::Size(size, Is::NonNegative) => Some(Condition::non_negative(size)),
            Self::Size(size, Is::Regular) => Some(Condition::at_least(size, &Size::one())),
            _ => None,
        }
    }

    /// What it adds to a range, if it is linear and convex.
    pub fn conditions(&self) -> Option<Vec<Condition>> {
        match self {
            Self::Size(size, Is::NonNegative) => Some(vec![Condition::non_negative(size)]),
            Self::Size(size, Is::Zero) => Some(Condition::zero(size).into()),
            _ => None,
        }
    }
}
