//! Square roots: what is evidently not negative comes out, and the rest is a letter with a known square.

use num_bigint::BigInt;
use num_traits::Signed;

use super::{Algebra, Form, Meaning, Sign};
use crate::algebra::{Fraction, Polynomial, split_square};
use crate::exact::Exact;
use crate::model::Property;

impl Algebra {
    /// The root of a semidefinite matrix, or of a scalar where that is not negative.
    pub fn root(&mut self, form: &Form) -> Exact<Form> {
        if form.is_zero() {
            return Ok(form.clone());
        } else if form.shape.is_scalar() {
            return Ok(self.scalar_root(&form.scalar())?.into());
        }
        let Some((word, coefficient)) = form.only_term().filter(|term| self.sign(term.1) >= Sign::NonNegative) else {
            return self.root_letter(form.clone());
        };
        let bare = Form::term(form.shape.clone(), word.clone(), Fraction::integer(1));
        let root = match word[..] {
            [] => bare,
            [letter] if self.alphabet.property(letter) == Property::Projection => bare,
            [letter, same] if letter == same && self.alphabet.property(letter) == Property::Positive => {
                self.letter(letter)?
            }
            [letter] if matches!(self.alphabet.meaning(letter), Meaning::Inverse(_)) => {
                let original = self.inverse(&bare)?;
                self.root(&original).and_then(|root| self.inverse(&root))?
            }
            _ => self.root_letter(bare)?,
        };
        let factor = self.scalar_root(coefficient)?;
        self.scale(&root, &factor)
    }

    fn root_letter(&mut self, square: Form) -> Exact<Form> {
        let meaning = Meaning::Root(square.clone());
        if let Some(known) = self.alphabet.find(&meaning) {
            return self.letter(known);
        }
        let letter = self.alphabet.insert(meaning, square.shape.clone(), Property::Symmetric);
        self.set_gram(letter, square.clone());
        let root = self.letter(letter)?;
        self.commute(&root, &square)?;
        self.commute_root_and_inverse(&square)?;
        Ok(root)
    }

    fn scalar_root(&mut self, scalar: &Fraction) -> Exact<Fraction> {
        let (mut root, mut rest) = (Fraction::integer(1), Fraction::integer(1));
        let pieces = self.pieces(scalar)?;
        let is_open = |piece: &Fraction| self.sign(piece).max(self.sign(&piece.negated())) == Sign::Unknown;
        let may_be_negative = pieces.iter().any(|(piece, exponent)| exponent % 2 != 0 && is_open(piece));
        for (mut piece, exponent) in pieces {
            if self.sign(&piece) == Sign::Unknown && self.sign(&piece.negated()) != Sign::Unknown {
                (piece, rest) = (piece.negated(), if exponent % 2 == 0 { rest } else { rest.negated() });
            }
            // At a dimension where this piece is zero, the root exists whatever the sign of the rest.
            let shields = may_be_negative && piece.atoms().iter().all(|&atom| self.alphabet.dim(atom).is_some());
            let (base, halves) = match self.sign(&piece) {
                sign if sign == Sign::Unknown && exponent % 2 != 0 || sign != Sign::Positive && shields => {
                    let power = self.signed_power(&piece, exponent)?;
                    rest = self.product(&rest, &power)?;
                    continue;
                }
                // The root of a square is the absolute value.
                Sign::Unknown => (self.product(&piece, &piece)?, exponent / 2),
                _ => (piece, exponent),
            };
            let half = if base.is_one() { base } else { self.root_letter(base.into())?.scalar() };
            let power = self.signed_power(&half, halves)?;
            root = self.product(&root, &power)?;
        }
        if rest == Fraction::integer(-1) {
            return Ok(self.root_letter(scalar.clone().into())?.scalar());
        }
        let rest = if rest.is_one() { rest } else { self.root_letter(rest.into())?.scalar() };
        self.product(&root, &rest)
    }

    /// A scalar that is not zero as a product of powers, with its constant split into a square and primes.
    fn pieces(&self, scalar: &Fraction) -> Exact<Vec<(Fraction, i32)>> {
        let above = scalar.numerator().factored(&self.budget)?;
        let constant = above.constant.abs() * scalar.scale();
        let mut numbers = vec![(above.constant.signum(), 1), (scalar.scale().clone(), -2)];
        match split_square(&constant) {
            Some((root, primes)) => numbers.extend(primes.into_iter().map(|p| (BigInt::from(p), 1)).chain([(root, 2)])),
            None => numbers.push((constant, 1)),
        }
        let numbers = numbers.into_iter().map(|(number, exponent)| (Polynomial::constant(number), exponent));
        let atoms = above.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
        let sums = above.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
        let below = scalar.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
        Ok(numbers.chain(atoms).chain(sums).chain(below).map(|(piece, exponent)| (piece.into(), exponent)).collect())
    }

    fn signed_power(&mut self, base: &Fraction, exponent: i32) -> Exact<Fraction> {
        let base = if exponent < 0 { self.reciprocal(base)? } else { base.clone() };
        Ok(self.power(&base.into(), exponent.unsigned_abs())?.scalar())
    }
}
