//! What is known of dimensions and values, and what follows from it.

mod assume;
mod certificate;
mod entailment;
mod functions;
mod genericity;
mod predicate;
mod rank;
mod reality;
mod room;
mod sign;
mod simplify;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

pub use entailment::Logic;
pub use genericity::{Genericity, Quantifier, Regularity};
pub use predicate::{Is, Predicate};
pub use room::has_room;
pub use sign::Sign;

use super::form::{Alphabet, Form, Letter};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::domain::{DimId, Range};
use sign::Signed;

/// How far the context keeps a symbol from varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constraint {
    /// It is free, but the result is wanted at special values of it: it makes a dimension whole, or is differentiated at a point.
    Special,
    /// Each piece of the equations' solutions has a point where it is a positive multiple of a cut-off identity.
    AllowsIdentity,
    /// An equation fixes only its length, or makes it a frame. It can be such a multiple up to a reflection.
    Normalised,
    Unknown,
}

/// A dimension that a limit lets grow. What is entailed need only hold for its large values.
#[derive(Clone, Debug)]
pub struct Large {
    pub dim: Atom,
    /// The symbols that are not fixed while it grows: they are bound inside the limit, or an equation has both.
    pub varying: Vec<Letter>,
    /// The atoms that were taken to be fixed in order to settle a sign. The limit must see that they can be.
    pub held: RefCell<Vec<Atom>>,
}

/// Predicates that hold, filed for `Logic` to use.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The linear conditions on dimensions.
    pub range: Range,
    /// From the outermost limit to the innermost.
    pub large: Vec<Large>,
    /// The symbols that do not range over an open set.
    pub constraints: FxHashMap<Letter, Constraint>,
    /// The letters of weak bounds that hold on stray pieces too, as `q s^2 <= 0` does at `s = 0`. No limit reaches those.
    stray: FxHashSet<Letter>,
    bounds: Vec<(Polynomial, Sign)>,
    equations: Vec<Polynomial>,
    definite: Vec<(Form, Sign)>,
    regular: FxHashSet<Form>,
    /// What the bounds say of single atoms.
    signs: FxHashMap<Atom, Signed>,
    known: RefCell<Known>,
}

/// The signs that have been worked out since the last new fact.
#[derive(Clone, Debug, Default)]
struct Known {
    traces: FxHashMap<Atom, Signed>,
    arguments: FxHashMap<Letter, Sign>,
    in_dims: FxHashMap<Polynomial, Sign>,
    sums: FxHashMap<Polynomial, Signed>,
}

impl Facts {
    pub fn new(range: Range) -> Self {
        Self { range, ..Self::default() }
    }

    pub fn within(&self, range: Range) -> Self {
        Self { range, known: RefCell::default(), ..self.clone() }
    }

    /// Without those that depend on a dimension and are not linear, and whether a matrix or a bound was among them.
    pub fn without(&self, alphabet: &Alphabet, dim: DimId) -> (Self, bool) {
        let varies = |polynomial: &Polynomial| alphabet.varies(&Fraction::from(polynomial.clone()).into(), dim);
        let mut facts = self.within(self.range.clone());
        let count = |facts: &Self| {
            facts.bounds.len()
                + facts.definite.len()
                + facts.regular.iter().filter(|form| !form.shape().is_scalar()).count()
        };
        facts.bounds.retain(|bound| !varies(&bound.0));
        facts.equations.retain(|equation| !varies(equation));
        facts.definite.retain(|fact| !alphabet.varies(&fact.0, dim));
        facts.regular.retain(|form| !alphabet.varies(form, dim));
        let is_weaker = count(&facts) < count(self);
        facts.signs.retain(|_, _| !is_weaker);
        (facts, is_weaker)
    }

    pub fn is_stray(&self, letter: Letter) -> bool {
        self.stray.contains(&letter.upright())
    }

    /// The polynomials and matrices whose sign has been assumed.
    pub fn signed(&self) -> impl Iterator<Item = (Form, Sign)> {
        let bounds = self.bounds.iter().map(|(bound, sign)| (Fraction::from(bound.clone()).into(), *sign));
        bounds.chain(self.definite.iter().cloned())
    }

    /// From now on these symbols are not fixed while a dimension grows.
    pub fn let_vary(&mut self, letters: &[Letter]) {
        self.large.iter_mut().for_each(|large| large.varying.extend(letters));
        self.known.take();
    }
}
