//! A record of what an expectation did, for `wick explain`.

use rustc_hash::FxHashMap;

use super::{Integrator, White};
use crate::algebra::{Atom, Fraction};
use crate::diagram::Ensemble;
use crate::form::{Form, Letter};
use crate::partitions::Weights;

pub enum Event {
    /// A new independent letter.
    Variable {
        letter: Letter,
        law: White,
    },
    /// New letters that are the columns of an identity matrix, in blocks.
    Blocks(Vec<Letter>),
    /// A new letter whose columns are an orthonormal basis for the range of a projection.
    Basis {
        letter: Letter,
        projection: Form,
    },
    /// A new fixed letter for the value of something that is given.
    Given {
        letter: Letter,
        value: Form,
    },
    /// Only two moments of this letter enter.
    TwoMoments(Letter),
    /// From here on a letter stands for its deviation from its mean, and `value` for the variable.
    Centred {
        letter: Letter,
        value: Form,
    },
    Partitions(PartitionSum),
    Index {
        letter: Letter,
        integrand: Form,
        mean: Form,
    },
    /// A letter is written in others, with the same joint law.
    Change {
        letter: Letter,
        value: Form,
    },
    /// An exponential is taken into the law of a letter, which is written in a white one of the same name.
    Tilt {
        letter: Letter,
        value: Form,
        share: Fraction,
    },
    /// The functions in a term are averaged, which leaves one with the same mean.
    Function {
        integrand: Fraction,
        mean: Fraction,
    },
    /// A mean over a large matrix is replaced by its leading term.
    Equivalent {
        integrand: Form,
        leading: Form,
    },
    /// The moments of a recursion, each with its mean at the next time and at the first.
    Recurrence {
        moments: Vec<Fraction>,
        steps: Vec<Fraction>,
        starts: Vec<Fraction>,
    },
    /// One letter is integrated out of a scalar.
    Integral {
        letter: Letter,
        ensemble: Ensemble,
        integrand: Fraction,
        mean: Fraction,
    },
}

/// A mean over independent entries.
pub struct PartitionSum {
    pub letters: Vec<(Letter, Weights)>,
    pub cumulants: FxHashMap<Atom, Fraction>,
    pub integrand: Fraction,
    /// The mean, before the weights have their values.
    pub formal: Fraction,
    pub mean: Fraction,
}

/// How far an expectation has come.
pub struct Mark {
    requirements: usize,
    events: usize,
}

impl Integrator<'_> {
    /// Work that is left out of the record.
    pub fn unrecorded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let journal = self.journal.take();
        let result = work(self);
        self.journal = journal;
        result
    }

    pub fn mark(&self) -> Mark {
        Mark { requirements: self.requirements.len(), events: self.journal.as_ref().map_or(0, |journal| journal.len()) }
    }

    /// Forgets what a failed attempt has required and recorded.
    pub fn go_back(&mut self, to: Mark) {
        self.requirements.truncate(to.requirements);
        self.journal.iter_mut().for_each(|journal| journal.truncate(to.events));
    }

    pub fn record(&mut self, event: impl FnOnce() -> Event) {
        if let Some(journal) = &mut self.journal {
            journal.push(event());
        }
    }
}
