//! What the printer knows of each atom: its place in the order of printing, and its formula once that is made.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::algebra::Atom;
use crate::exact::form::{Alphabet, Word};
use crate::notation::Formula;

#[derive(Clone, Default)]
pub(super) struct Printed {
    /// A dimension, or a scalar letter.
    pub is_parameter: bool,
    pub length: u32,
    /// Longer words come first, and then the alphabet decides.
    pub rank: u32,
    /// Shared, since a long answer names the same traces again and again. Behind a pointer, so that the table fits a cache.
    pub formula: OnceCell<Arc<Formula>>,
}

/// By atom.
fn table(alphabet: &Alphabet) -> Vec<Printed> {
    let words =
        alphabet.atoms().map(|atom| (Reverse(alphabet.word(atom).len()), Word::from_slice(alphabet.word(atom)), atom));
    let mut table = vec![Printed::default(); words.len()];
    for ((_, word, atom), rank) in words.sorted_unstable().zip(0..) {
        let is_parameter = word.is_empty() || (word.len() == 1 && alphabet.scalar_letter(atom).is_some());
        table[atom.0 as usize] = Printed { is_parameter, length: word.len() as u32, rank, formula: OnceCell::new() };
    }
    table
}

impl super::Printer<'_> {
    pub(super) fn printed(&self, atom: Atom) -> &Printed {
        &self.atoms.get_or_init(|| table(&self.algebra.alphabet))[atom.0 as usize]
    }

    pub(super) fn is_parameter(&self, atom: Atom) -> bool {
        self.printed(atom).is_parameter
    }
}
