//! A law with its arguments in normal form.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::form::{Alphabet, Form, Letter, Slot};
use crate::domain::Size;
use crate::model::{Marginal, Property, SymbolId};

/// What is known of the random symbols and the families met so far.
#[derive(Clone, Default)]
pub struct Laws {
    pub distributions: FxHashMap<SymbolId, Distribution>,
    /// The size of each family.
    pub members: FxHashMap<SymbolId, Size>,
    /// The index by which a family's law names the member.
    pub indices: FxHashMap<SymbolId, Slot>,
}

impl Laws {
    pub fn of(&self, alphabet: &Alphabet, letter: Letter) -> Option<&Distribution> {
        self.distributions.get(&alphabet.meaning(letter).owner()?)
    }

    /// Of an entry that can take just two values: whether they are 1 and -1, and not 1 and 0.
    pub fn is_sign(&self, alphabet: &Alphabet, word: &[Letter]) -> Option<bool> {
        let letter = *word.iter().filter(|&&letter| !alphabet.is_point(letter)).exactly_one().ok()?;
        match self.of(alphabet, letter) {
            Some(Distribution::Independent(Marginal::Rademacher, _)) => Some(true),
            Some(Distribution::Independent(Marginal::Bernoulli, _) | Distribution::Permutation) => Some(false),
            _ => (alphabet.is_diagonal(letter) && alphabet.property(letter) == Property::Projection).then_some(false),
        }
        .filter(|_| alphabet.rows(word[0]).is_one())
    }

    pub fn are_jumps(&self, alphabet: &Alphabet, letter: Letter) -> bool {
        let has_it = |jumps: &Form| alphabet.letters_of(jumps).contains(&letter);
        self.distributions
            .values()
            .any(|law| matches!(law, Distribution::Any { jumps: Some(jumps), .. } if has_it(jumps)))
    }
}

/// As `model::Law`: an absent mean is zero, and an absent covariance the identity.
#[derive(Clone, Debug)]
pub enum Distribution {
    Normal {
        mean: Option<Form>,
        rows: Option<Form>,
        cols: Option<Form>,
    },
    Wishart {
        degrees: Size,
        scale: Option<Form>,
    },
    Goe,
    Haar,
    Independent(Marginal, Vec<Form>),
    /// What is unknown is left out where one symbol cannot stand for it: where the arguments vary.
    Noise {
        moments: Vec<Form>,
        unknown: Vec<Form>,
    },
    Any {
        mean: Option<Form>,
        covariance: Option<Form>,
        jumps: Option<Form>,
    },
    Index {
        weights: Option<Form>,
    },
    Permutation,
}

impl Distribution {
    pub fn arguments(&self) -> Vec<Form> {
        self.clone().arguments_mut().into_iter().map(|argument| argument.clone()).collect()
    }

    pub fn arguments_mut(&mut self) -> Vec<&mut Form> {
        match self {
            Self::Normal { mean, rows, cols } => [mean, rows, cols].into_iter().flatten().collect(),
            Self::Any { mean, covariance, .. } => [mean, covariance].into_iter().flatten().collect(),
            Self::Wishart { scale: argument, .. } | Self::Index { weights: argument } => argument.iter_mut().collect(),
            Self::Independent(_, arguments) | Self::Noise { moments: arguments, .. } => arguments.iter_mut().collect(),
            Self::Goe | Self::Haar | Self::Permutation => Vec::new(),
        }
    }

    pub fn mean_mut(&mut self) -> Option<&mut Option<Form>> {
        if let Self::Normal { mean, .. } | Self::Any { mean, .. } = self { Some(mean) } else { None }
    }

    /// Whether a single value may have positive probability, whatever the size.
    pub fn may_have_atoms(&self) -> bool {
        match self {
            Self::Independent(marginal, _) => marginal.values().are_discrete(),
            Self::Noise { .. } | Self::Any { .. } | Self::Index { .. } | Self::Permutation => true,
            Self::Normal { .. } | Self::Wishart { .. } | Self::Goe | Self::Haar => false,
        }
    }

    /// The same for a variable with this many rows.
    pub fn may_be_discrete(&self, rows: &Size) -> bool {
        self.may_have_atoms() || (matches!(self, Self::Haar) && rows.is_one())
    }

    /// Whether such a value may depend on its arguments.
    pub fn may_have_moving_atoms(&self) -> bool {
        matches!(self, Self::Noise { .. } | Self::Any { .. })
    }

    /// The matrices that must be invertible for the law to reach all values.
    pub fn covariances(&self) -> Vec<Form> {
        match self {
            Self::Normal { rows, cols, .. } => rows.iter().chain(cols).cloned().collect(),
            Self::Wishart { scale: covariance, .. } | Self::Any { covariance, .. } => {
                covariance.iter().cloned().collect()
            }
            Self::Noise { moments, .. } => moments[..1].to_vec(),
            _ => Vec::new(),
        }
    }
}
