//! Changes of variable to the matrices that the statement was written in.

use itertools::Itertools;
use num_traits::Signed;

use super::Piece;
use crate::Exact;
use crate::algebra::Fraction;
use crate::closed_form::differences;
use crate::form::{Form, Letter, Meaning};
use crate::model::Property;
use crate::normal::{Algebra, replace};
use crate::notation::Name;

const MOST_SUMS: usize = 3;
const STEPS: i64 = 100_000;

/// A fresh letter for a matrix, or for the inverse of one.
pub(super) struct StandIn {
    pub letter: Letter,
    pub matrix: Form,
    pub is_inverse: bool,
    pub name: Option<Name>,
}

/// A form and its pieces, written in such letters.
pub(super) struct StandIns {
    pub form: Form,
    pub pieces: Vec<Piece>,
    /// Each is made of earlier ones.
    pub letters: Vec<StandIn>,
}

impl StandIns {
    /// Adds the pieces that a reader knows without their being written: the difference of two vectors, and for a
    /// resolvent `R` of `S` the degrees of freedom `tr(S R)` and `tr(S^2 R^2)`.
    pub fn new(algebra: &mut Algebra, form: Form, mut pieces: Vec<Piece>) -> Exact<Self> {
        let mut usual = Vec::new();
        for [first, second] in differences::candidates(algebra, std::slice::from_ref(&form)) {
            let (later, earlier) = (algebra.letter(first)?, algebra.letter(second)?);
            usual.push(algebra.subtract(&earlier, &later)?);
        }
        for letter in algebra.alphabet.letters_of(&form) {
            let Meaning::Inverse(mut shifted) = algebra.alphabet.meaning(letter).clone() else { continue };
            if shifted.terms.remove(&[][..]).is_some() && algebra.alphabet.find_plain_trace(&[letter]).is_some() {
                let hat = algebra.letter(letter).and_then(|resolvent| algebra.multiply(&shifted, &resolvent))?;
                for power in [algebra.power(&hat, 2)?, hat] {
                    usual.push(algebra.trace(&power)?.into());
                }
            }
        }
        pieces.extend(usual.into_iter().map(|form| Piece { form, name: None }));
        Ok(Self { form, pieces, letters: Vec::new() })
    }

    /// The normal form takes a factor out of an inverse. This puts back the one that was written, or else the sign
    /// that makes the identity positive.
    pub fn for_inverses(&mut self, algebra: &mut Algebra) -> Exact<()> {
        let is_inverse = |algebra: &Algebra, letter| matches!(algebra.alphabet.meaning(letter), Meaning::Inverse(_));
        let mut kept = Vec::new();
        while let Some(inverse) = algebra
            .alphabet
            .parts_of(&self.form)
            .into_iter()
            .find(|&part| is_inverse(algebra, part) && !kept.contains(&part))
        {
            kept.push(inverse);
            let matrix = algebra.alphabet.meaning(inverse).argument().expect("an inverse has one").clone();
            let alone = Form::of_word(matrix.shape().clone(), &[inverse]);
            let multiple = |whole: &Form, unit: &Form| {
                (whole.shape() == unit.shape()).then(|| algebra.ratio(whole, unit).ok()?)?
            };
            let named =
                self.pieces.iter().find_map(|piece| Some((multiple(&piece.form, &alone)?, Some(piece.name.clone()?))));
            let written = || {
                self.pieces
                    .iter()
                    .filter(|piece| piece.form.terms().len() > 1)
                    .find_map(|piece| Some((multiple(&matrix, &piece.form)?, None)))
            };
            let is_negative =
                |scalar: &Fraction| scalar.numerator().as_constant().is_some_and(|value| value.is_negative());
            let signed = || {
                matrix.terms().get(&[][..]).filter(|scalar| is_negative(scalar)).map(|_| (Fraction::integer(-1), None))
            };
            let Some((factor, name)) = named.or_else(written).or_else(signed).filter(|found| !found.0.is_zero()) else {
                continue;
            };
            let (share, kind) = (algebra.reciprocal(&factor)?, algebra.alphabet.kind(inverse));
            let letter = algebra.auxiliary(matrix.shape().clone(), kind)?;
            let value = algebra.letter(letter).and_then(|letter| algebra.scale(&letter, &share))?;
            self.form = replace(algebra, &self.form, inverse, value.clone())?;
            for piece in &mut self.pieces {
                piece.form = replace(algebra, &piece.form, inverse, value.clone())?;
            }
            self.letters.push(StandIn { letter, matrix: algebra.scale(&matrix, &share)?, is_inverse: true, name });
        }
        Ok(())
    }

    /// Solves sums such as `I - eta H` for a letter in them, where that leaves fewer terms. Tells whether any did.
    /// The first step passes over `choice` better ones, since the fewest terms need not factor best.
    pub fn for_sums(&mut self, algebra: &mut Algebra, mut choice: usize) -> Exact<bool> {
        let known = self.letters.len();
        for _ in 0..MOST_SUMS {
            let mut found = Vec::new();
            for piece in self.pieces.iter().filter(|piece| piece.form.terms().len() > 1) {
                for pivot in piece.form.terms().keys().filter_map(|word| word.iter().exactly_one().ok()) {
                    found.extend(algebra.attempt(STEPS, |algebra| self.solved(algebra, piece, *pivot))?.flatten());
                }
            }
            let mut found = found.into_iter().sorted_by_key(|found| (found.0.length(), found.1.name.is_none()));
            let Some((form, letter)) = found.nth(std::mem::take(&mut choice)) else { break };
            self.form = form;
            self.letters.push(letter);
        }
        Ok(self.letters.len() > known)
    }

    fn solved(&self, algebra: &mut Algebra, piece: &Piece, pivot: Letter) -> Exact<Option<(Form, StandIn)>> {
        let (alphabet, mut rest) = (&algebra.alphabet, piece.form.clone());
        let (coefficient, kind) = (rest.terms.remove(&[pivot][..]).expect("it is a term"), alphabet.kind(pivot));
        let letters = alphabet.letters_of(&self.form);
        let is_inside = |&letter: &Letter| alphabet.parts(letter)[1..].contains(&pivot);
        if !letters.contains(&pivot) || letters.iter().any(is_inside) || alphabet.parts_of(&rest).contains(&pivot) {
            return Ok(None);
        }
        let is_symmetric = kind.property.is_self_adjoint() && algebra.adjoint(&piece.form)? == piece.form;
        if kind.property != Property::General && !is_symmetric {
            return Ok(None);
        }
        let letter = algebra.auxiliary(
            rest.shape().clone(),
            kind.with(if is_symmetric { Property::Symmetric } else { Property::General }),
        )?;
        let value = algebra.letter(letter).and_then(|letter| algebra.subtract(&letter, &rest))?;
        let value = algebra.scale(&value, &algebra.reciprocal(&coefficient)?)?;
        let form = replace(algebra, &self.form, pivot, value)?;
        let divisors = |form: &Form| form.terms().values().flat_map(Fraction::divisors).collect_vec();
        let known = divisors(&self.form);
        let is_better =
            form.length() < self.form.length() && divisors(&form).iter().all(|divisor| known.contains(divisor));
        Ok(is_better.then(|| {
            (form, StandIn { letter, matrix: piece.form.clone(), is_inverse: false, name: piece.name.clone() })
        }))
    }
}
