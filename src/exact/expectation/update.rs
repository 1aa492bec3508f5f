//! Sherman and Morrison's formula backwards: a division by `1 + c u' inv(A) v` is one by the matrix `A + c v u'`.

use itertools::Itertools;

use super::variables::has_variable;
use super::{Integrator, Variable};
use crate::algebra::Fraction;
use crate::exact::Exact;
use crate::exact::form::{Form, Meaning};
use crate::exact::normal::{inverse_of, replace};
use crate::model::Property;

impl Integrator<'_> {
    /// Nothing unless that leaves no other random sum to divide by.
    pub(super) fn with_whole_inverse(
        &mut self,
        form: &Form,
        sum: &Form,
        variables: &[Variable],
    ) -> Exact<Option<Form>> {
        let alphabet = &self.algebra.alphabet;
        let is_divisor = |sum: &Fraction| form.terms().values().flat_map(Fraction::divisors).contains(sum.numerator());
        let Some(sum) = sum.shape().is_scalar().then(|| sum.scalar()).filter(is_divisor) else { return Ok(None) };
        let random = sum.atoms().into_iter().filter(|&atom| has_variable(self.algebra, atom, variables));
        let Ok(atom) = random.exactly_one() else { return Ok(None) };
        let (word, coefficients) = (alphabet.word(atom).to_vec(), sum.numerator().coefficients(atom));
        let ([(1, slope), (0, constant)], &[row, inverse, column]) = (&coefficients[..], &word[..]) else {
            return Ok(None);
        };
        let Meaning::Inverse(matrix) = alphabet.meaning(inverse).clone() else { return Ok(None) };
        if !alphabet.rows(row).is_one() || !self.algebra.logic().is_not_zero(constant) {
            return Ok(None);
        }
        let weight =
            self.algebra.product(&slope.clone().into(), &self.algebra.reciprocal(&constant.clone().into())?)?;
        let update = self.algebra.word(&[column, row]).and_then(|update| self.algebra.scale(&update, &weight))?;
        let update = self.algebra.oriented(&update, inverse.orientation())?;
        // A letter with no rules stands for the new inverse until all has cancelled.
        let whole = self.algebra.add(matrix.shape(), [matrix.clone(), update.clone()])?;
        let is_hermitian = self.algebra.adjoint(&whole)? == whole;
        let kind = self.algebra.alphabet.kind(inverse).with(Property::Symmetric);
        let (letter, budget) = (self.algebra.auxiliary(matrix.shape().clone(), kind)?, self.algebra.budget.clone());
        if !is_hermitian || (!kind.is_complex && !self.algebra.alphabet.is_real_form(&whole)) {
            return Ok(None);
        }
        let new = self.algebra.letter(letter)?;
        let step = self.algebra.multiply(&new, &update)?;
        let gap = Fraction::integer(1).minus(&self.algebra.trace(&step)?, &budget)?;
        let share = self.algebra.reciprocal(&gap)?.into();
        let old = [self.algebra.chain(&[&step, &new, &share])?, new];
        let form = replace(self.algebra, form, inverse.upright(), self.algebra.add(matrix.shape(), old)?)?;
        let alphabet = &self.algebra.alphabet;
        let mut below = form.terms().values().flat_map(Fraction::factors).flat_map(|factor| factor.0.atoms());
        if below.any(|atom| alphabet.mentions(alphabet.word(atom), |part| part == letter)) {
            return Ok(None);
        }
        let new = inverse_of(self.algebra, &whole)?;
        replace(self.algebra, &form, letter, new).map(Some)
    }
}
