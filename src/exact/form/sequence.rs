//! What the letters stand for that are defined step by step.

use super::Form;
use crate::domain::{DimId, Size};
use crate::model::{Fold, SymbolId};
use crate::notation::Name;

/// A state of several components. Step 1 is the first, and an update has the state before it as `Meaning::Previous`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recursion {
    pub counter: DimId,
    pub starts: Vec<Form>,
    pub updates: Vec<Form>,
    pub label: Label,
}

/// What a recursion was written as.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// The name of each component, and its index at the start.
    Terms(Vec<(Name, i64)>),
    /// The first component is a fold over the counter from 1 to `count`, in which `steps` is the number of steps.
    Fold { fold: Fold, steps: DimId, count: Size, body: Box<Form> },
}

/// The mean of a term, as a sequence in `Counters::time`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub term: Form,
    pub over: Vec<SymbolId>,
    /// The arguments of their laws, on which it depends too.
    pub arguments: Vec<Form>,
}

/// Variables that count steps. They follow the dimensions, and like those are at least 1.
#[derive(Clone, Copy)]
pub struct Counters {
    pub(super) first: usize,
}

impl Counters {
    /// How deep recursions, sums and products may stand in each other.
    pub const DEPTH: usize = 4;
    /// How many counters come before those of the model's binders.
    pub const RESERVED: usize = 2 * Self::DEPTH + 2;

    /// The counter of a finished recursion that has this many others inside, and the `steps` of its label.
    pub fn bound(self, depth: usize) -> Option<[DimId; 2]> {
        (depth < Self::DEPTH).then(|| [0, 1].map(|which| DimId(self.first + 2 * depth + which)))
    }

    /// The time at which the moments of a recursion are studied.
    pub fn time(self) -> DimId {
        DimId(self.first + 2 * Self::DEPTH)
    }

    /// The counter of a sum or product that a calculation brings in.
    pub fn spare(self) -> DimId {
        DimId(self.time().0 + 1)
    }

    /// The counter of one of the model's binders, while its body is evaluated.
    pub fn open(self, binder: usize) -> DimId {
        DimId(self.first + Self::RESERVED + binder)
    }

    /// Its place among the counters, if it is one.
    pub fn number(self, dim: DimId) -> Option<usize> {
        dim.0.checked_sub(self.first)
    }
}
