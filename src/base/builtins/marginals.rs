//! The laws that give each entry of a symbol an independent draw.

use Bound::{Argument, Number};

pub struct Row {
    pub word: &'static str,
    /// As a hint names them.
    pub parameters: &'static [&'static str],
    /// The range of the arguments. Where they are fixed, it is among the hypotheses of the statement.
    pub range: &'static [Inequality],
    /// The range as a message gives it.
    pub range_in_words: &'static str,
    /// What it takes, for all arguments inside their range.
    pub values: Values,
    /// Whether its moments divide by an argument, and so may be infinite where that is random.
    pub divides: bool,
}

pub struct Inequality {
    pub smaller: Bound,
    pub larger: Bound,
    pub is_strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Number(u8),
    /// By its position.
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    Among(&'static [i64]),
    /// 0, 1, 2 and so on.
    Counts,
    /// It has a positive density between these ends. An absent one is infinite.
    Interval(Option<Bound>, Option<Bound>),
}

const fn less(smaller: Bound, larger: Bound) -> Inequality {
    Inequality { smaller, larger, is_strict: true }
}

const fn at_most(smaller: Bound, larger: Bound) -> Inequality {
    Inequality { smaller, larger, is_strict: false }
}

table!(Marginal: Row {
    Rademacher => Row {
        word: "Rademacher", parameters: &[], range: &[], range_in_words: "",
        values: Values::Among(&[1, -1]), divides: false,
    },
    Bernoulli => Row {
        word: "Bernoulli", parameters: &["p"],
        range: &[at_most(Number(0), Argument(0)), at_most(Argument(0), Number(1))], range_in_words: "0 <= p <= 1",
        values: Values::Among(&[0, 1]), divides: false,
    },
    Uniform => Row {
        word: "Uniform", parameters: &["a", "b"], range: &[less(Argument(0), Argument(1))], range_in_words: "a < b",
        values: Values::Interval(Some(Argument(0)), Some(Argument(1))), divides: false,
    },
    Exponential => Row {
        word: "Exponential", parameters: &["rate"], range: &[less(Number(0), Argument(0))], range_in_words: "rate > 0",
        values: Values::POSITIVE, divides: true,
    },
    Poisson => Row {
        word: "Poisson", parameters: &["rate"], range: &[less(Number(0), Argument(0))], range_in_words: "rate > 0",
        values: Values::Counts, divides: false,
    },
    ChiSquared => Row {
        word: "ChiSquared", parameters: &["k"], range: &[less(Number(0), Argument(0))], range_in_words: "k > 0",
        values: Values::POSITIVE, divides: false,
    },
});

impl Marginal {
    pub fn values(self) -> Values {
        self.row().values
    }
}

impl Values {
    pub const POSITIVE: Self = Self::Interval(Some(Number(0)), None);

    pub fn are_discrete(self) -> bool {
        !matches!(self, Self::Interval(..))
    }

    /// Whether none is negative, whatever the arguments.
    pub fn are_non_negative(self) -> bool {
        match self {
            Self::Among(values) => values.iter().all(|&value| value >= 0),
            Self::Counts => true,
            Self::Interval(lower, _) => matches!(lower, Some(Number(_))),
        }
    }
}
