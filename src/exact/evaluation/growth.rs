//! Which sizes, products and symbols grow with the dimension of a limit.

use super::asymptotics::grows;
use crate::algebra::{Atom, Fraction};
use crate::domain::Size;
use crate::form::{Alphabet, Form, Letter, Meaning, Slot};
use crate::model::SymbolId;

#[derive(Clone, Copy)]
pub(super) struct Growth<'a> {
    pub alphabet: &'a Alphabet,
    pub large: Atom,
}

/// The symbols that gain entries or members.
pub(super) fn growing_symbols(alphabet: &Alphabet, parts: &[Letter], large: Atom) -> Vec<SymbolId> {
    let gains = |part: Letter| grows(alphabet, part, large) || matches!(alphabet.meaning(part), Meaning::Member(..));
    let inside = parts.iter().filter(|&&part| grows(alphabet, part, large)).flat_map(|&part| alphabet.parts(part));
    inside.filter(|&&part| gains(part)).filter_map(|&part| alphabet.meaning(part).owner()).collect()
}

impl<'a> Growth<'a> {
    pub fn is_large(&self, size: &Size) -> bool {
        self.alphabet.size(size).atoms().contains(&self.large)
    }

    pub fn has_block(&self, form: &Form) -> bool {
        self.is_large(&form.shape().rows) && self.is_large(&form.shape().cols)
    }

    pub fn is_growing(&self, word: &[Letter]) -> bool {
        self.alphabet.mentions(word, |part| grows(self.alphabet, part, self.large))
    }

    /// The words of the traces that have something that grows, at any depth.
    pub fn traces(&self, form: &Form) -> Vec<&'a [Letter]> {
        let alphabet = self.alphabet;
        let atoms = alphabet.forms_in(form).flat_map(|form| form.terms().values()).flat_map(Fraction::atoms);
        atoms.map(|atom| alphabet.word(atom)).filter(|word| self.is_growing(word)).collect()
    }

    /// A product that passes through a fixed size does not see the blocks.
    pub fn stays_large(&self, word: &[Letter]) -> bool {
        word.iter().all(|&letter| self.is_large(self.alphabet.cols(letter)))
    }

    pub fn is_ones(&self, letter: Letter) -> bool {
        matches!(self.alphabet.meaning(letter), Meaning::Selector(size, Slot::All) if self.is_large(size))
    }
}
