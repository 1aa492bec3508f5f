//! Where the variables that are averaged stand in a word or a scalar.

use super::{Target, Variable};
use crate::algebra::{Atom, Fraction};
use crate::diagram::Field;
use crate::form::{Alphabet, Letter};
use crate::normal::Algebra;

pub(super) fn is_averaged(alphabet: &Alphabet, letter: Letter, over: &[Target]) -> bool {
    over.iter().any(|target| Some(target.0) == alphabet.meaning(letter).owner())
}

pub(super) fn is_variable(letter: Letter, variables: &[Variable]) -> bool {
    variables.iter().any(|variable| variable.letter == letter)
}

pub(super) fn field_of(algebra: &Algebra, letter: Letter) -> Field {
    Field::of(&algebra.alphabet, letter)
}

pub(super) fn mentions(algebra: &Algebra, word: &[Letter], variables: &[Variable]) -> bool {
    algebra.alphabet.mentions(word, |part| is_variable(part, variables))
}

pub(super) fn has_variable(algebra: &Algebra, atom: Atom, variables: &[Variable]) -> bool {
    mentions(algebra, algebra.alphabet.word(atom), variables)
}

pub(super) fn depends(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> bool {
    scalar.atoms().into_iter().any(|atom| has_variable(algebra, atom, variables))
}

/// Whether the variables stand in no divisor and in no compound letter.
pub(super) fn is_polynomial_in(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> bool {
    let is_hidden = |letter: Letter| mentions(algebra, &algebra.alphabet.parts(letter)[1..], variables);
    !scalar.divisor_atoms().any(|atom| has_variable(algebra, atom, variables))
        && !algebra.alphabet.letters_of(&scalar.clone().into()).into_iter().any(is_hidden)
}
