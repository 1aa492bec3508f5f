//! Sherman and Morrison's formula backwards: a division by `1 + c u' inv(A) v` is one by the matrix `A + c v u'`.

use itertools::Itertools;

use super::Variable;
use super::variables::has_variable;
use crate::Exact;
use crate::algebra::Fraction;
use crate::form::{Form, Meaning};
use crate::model::Property;
use crate::normal::{Algebra, inverse_of, replace};

/// Nothing unless that leaves no other random sum to divide by.
pub(super) fn with_whole_inverse(
    algebra: &mut Algebra,
    form: &Form,
    sum: &Form,
    variables: &[Variable],
) -> Exact<Option<Form>> {
    let alphabet = &algebra.alphabet;
    let is_divisor = |sum: &Fraction| form.terms().values().flat_map(Fraction::divisors).contains(sum.numerator());
    let Some(sum) = sum.shape().is_scalar().then(|| sum.scalar()).filter(is_divisor) else { return Ok(None) };
    let random = sum.atoms().into_iter().filter(|&atom| has_variable(algebra, atom, variables));
    let Ok(atom) = random.exactly_one() else { return Ok(None) };
    let (word, coefficients) = (alphabet.word(atom).to_vec(), sum.numerator().coefficients(atom));
    let ([(1, slope), (0, constant)], &[row, inverse, column]) = (&coefficients[..], &word[..]) else {
        return Ok(None);
    };
    let Meaning::Inverse(matrix) = alphabet.meaning(inverse).clone() else { return Ok(None) };
    if !alphabet.rows(row).is_one() || !algebra.logic().is_not_zero(constant) {
        return Ok(None);
    }
    let weight = algebra.product(&slope.clone().into(), &algebra.reciprocal(&constant.clone().into())?)?;
    let update = algebra.word(&[column, row]).and_then(|update| algebra.scale(&update, &weight))?;
    let update = algebra.oriented(&update, inverse.orientation())?;
    // A letter with no rules stands for the new inverse until all has cancelled.
    let whole = algebra.add(matrix.shape(), [matrix.clone(), update.clone()])?;
    let is_hermitian = algebra.adjoint(&whole)? == whole;
    let kind = algebra.alphabet.kind(inverse).with(Property::Symmetric);
    let (letter, budget) = (algebra.auxiliary(matrix.shape().clone(), kind)?, algebra.budget.clone());
    if !is_hermitian || (!kind.is_complex && !algebra.alphabet.is_real_form(&whole)) {
        return Ok(None);
    }
    let new = algebra.letter(letter)?;
    let step = algebra.multiply(&new, &update)?;
    let gap = Fraction::integer(1).minus(&algebra.trace(&step)?, &budget)?;
    let share = algebra.reciprocal(&gap)?.into();
    let old = [algebra.chain(&[&step, &new, &share])?, new];
    let form = replace(algebra, form, inverse.upright(), algebra.add(matrix.shape(), old)?)?;
    let alphabet = &algebra.alphabet;
    let mut below = form.terms().values().flat_map(Fraction::factors).flat_map(|factor| factor.0.atoms());
    if below.any(|atom| alphabet.mentions(alphabet.word(atom), |part| part == letter)) {
        return Ok(None);
    }
    let new = inverse_of(algebra, &whole)?;
    replace(algebra, &form, letter, new).map(Some)
}
