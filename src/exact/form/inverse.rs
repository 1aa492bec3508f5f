//! Inverses: taken apart as far as is safe, and then a letter with `M inv(M) = inv(M) M = I`.

use itertools::Itertools;

use super::{Algebra, Form, Letter, Meaning, Word};
use crate::algebra::{Fraction, Polynomial};
use crate::domain::Condition;
use crate::exact::{Exact, Stop};
use crate::model::Property;

/// Each rank-one term doubles the size of an inverse, and more.
const MOST_RANK_ONE_TERMS: usize = 3;

impl Algebra {
    /// The inverse, where it exists. That it does is for the caller to record.
    pub fn inverse(&mut self, form: &Form) -> Exact<Form> {
        if form.shape.is_scalar() || form.is_zero() {
            let scalar = if form.is_zero() { Fraction::integer(0) } else { form.scalar() };
            return Ok(self.reciprocal(&scalar)?.into());
        }
        let content = self.content(form)?;
        let factor = self.reciprocal(&content)?;
        let inverse = match form.only_term() {
            Some((word, _)) => self.inverse_of_word(word, form)?,
            None => {
                let primitive = self.scale(form, &factor)?;
                self.sherman_morrison(&primitive)?.map_or_else(|| self.inverse_letter(primitive), Ok)?
            }
        };
        self.scale(&inverse, &factor)
    }

    /// The Gram matrix that `pinv` inverts, and whether that is `M' M`.
    pub fn short_gram(&mut self, form: &Form) -> Exact<(Form, bool)> {
        let tall = Condition::at_least(&form.shape.rows, &form.shape.cols);
        if self.range.implies(&tall) {
            let transposed = self.transpose(form)?;
            Ok((self.gram(&transposed)?, true))
        } else if self.range.implies(&Condition::at_least(&form.shape.cols, &form.shape.rows)) {
            Ok((self.gram(form)?, false))
        } else {
            Err(Stop::Split(tall))
        }
    }

    /// A scalar factor of the whole matrix, which is therefore not zero if the matrix has an inverse.
    fn content(&mut self, form: &Form) -> Exact<Fraction> {
        if let Some((_, coefficient)) = form.only_term() {
            return Ok(coefficient.clone());
        }
        let closed = self.close(form)?;
        let (monomial, value) = closed.numerator().content();
        let highest = form.terms.iter().max_by_key(|term| self.alphabet.rank(term.0));
        let lead = highest.map(|term| term.1.numerator().content().1.sign()).unwrap_or(value.sign());
        let value = num_bigint::BigInt::from_biguint(lead, value.into_parts().1);
        let monomial = monomial.split(|atom| self.around_hole(atom).is_none()).0;
        Ok(closed.with_numerator(Polynomial::term(monomial, value), &self.budget)?)
    }

    /// A product of square factors is invertible only if each is.
    fn inverse_of_word(&mut self, word: &[Letter], form: &Form) -> Exact<Form> {
        let size = &form.shape.rows;
        let blocks = word.split_inclusive(|&letter| self.alphabet.cols(letter) == size).collect_vec();
        blocks.into_iter().try_fold(Form::identity(size), |later, block| {
            let inverse = self.inverse_of_block(block)?;
            self.multiply(&inverse, &later)
        })
    }

    fn inverse_of_block(&mut self, block: &[Letter]) -> Exact<Form> {
        let form = Form::term(self.alphabet.shape(block), block.into(), Fraction::integer(1));
        let &[letter] = block else { return self.inverse_letter(form) };
        match (self.alphabet.meaning(letter).clone(), self.alphabet.property(letter)) {
            (Meaning::Inverse(original), _) if letter.is_transposed() => self.transpose(&original),
            (Meaning::Inverse(original), _) => self.refreshed(&original),
            (Meaning::Root(square), _) => {
                let inverse = self.inverse(&square)?;
                self.commute(&form, &inverse)?;
                self.multiply(&inverse, &form)
            }
            (_, Property::Orthonormal { .. }) => self.transpose(&form),
            _ => self.inverse_letter(form),
        }
    }

    pub(super) fn commute(&mut self, left: &Form, right: &Form) -> Exact<()> {
        let (one_way, other_way) = (self.multiply(left, right)?, self.multiply(right, left)?);
        self.relate(&self.subtract(&one_way, &other_way)?)
    }

    fn inverse_letter(&mut self, form: Form) -> Exact<Form> {
        let transposed = self.transpose(&form)?;
        if let Some(known) = self.alphabet.find(&Meaning::Inverse(form.clone())) {
            return self.letter(known);
        } else if let Some(known) = self.alphabet.find(&Meaning::Inverse(transposed.clone())) {
            return self.letter(self.alphabet.flipped(known));
        }
        let property = match () {
            _ if self.is_semidefinite(&form) => Property::Positive,
            _ if transposed == form => Property::Symmetric,
            _ if transposed == form.negated() => Property::Skew,
            _ => Property::General,
        };
        let letter = self.alphabet.insert(Meaning::Inverse(form.clone()), form.shape.clone(), property);
        let inverse = self.letter(letter)?;
        for pair in [[&inverse, &form], [&form, &inverse]] {
            let product = self.chain(&pair)?;
            self.relate_both_ways(&self.subtract(&product, &Form::identity(&form.shape.rows))?)?;
        }
        self.commute_root_and_inverse(&form)?;
        self.letter(letter)
    }

    /// Once a matrix has letters for both.
    pub(super) fn commute_root_and_inverse(&mut self, form: &Form) -> Exact<()> {
        let letters = [Meaning::Root(form.clone()), Meaning::Inverse(form.clone())].map(|own| self.alphabet.find(&own));
        let [Some(root), Some(inverse)] = letters else { return Ok(()) };
        let (root, inverse) = (self.letter(root)?, self.letter(inverse)?);
        self.commute(&root, &inverse)
    }

    /// Removes rank-one terms, if the rest is invertible on a dense set at every dimension of the range.
    /// What is proved on that set then extends by continuity to wherever the whole is invertible.
    fn sherman_morrison(&mut self, form: &Form) -> Exact<Option<Form>> {
        let is_rank_one = |word: &Word| word.iter().any(|&letter| self.alphabet.rows(letter).is_one());
        let (updates, rest): (Vec<_>, Vec<_>) = form.terms.clone().into_iter().partition(|term| is_rank_one(&term.0));
        let rest = self.collect(form.shape.clone(), rest)?;
        if !(1..=MOST_RANK_ONE_TERMS).contains(&updates.len()) || !self.is_densely_invertible(&rest)? {
            return Ok(None);
        }
        let mut inverse = self.inverse(&rest)?;
        for (position, (word, coefficient)) in updates.into_iter().with_position() {
            let update = self.multiply(&inverse, &Form::term(form.shape.clone(), word, coefficient))?;
            let divisor = Fraction::sum([Fraction::integer(1), self.trace(&update)?], &self.budget)?;
            // The last divisor vanishes exactly where the whole is singular. The others are ours.
            if !position.is_last() && !self.is_densely_invertible(&divisor.clone().into())? {
                return Ok(None);
            }
            let factor = self.reciprocal(&divisor)?.into();
            let correction = self.chain(&[&update, &inverse, &factor])?;
            inverse = self.subtract(&inverse, &correction)?;
        }
        Ok(Some(inverse))
    }
}
