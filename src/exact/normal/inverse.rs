//! Inverses: taken apart as far as is safe, and then a letter with `M inv(M) = inv(M) M = I`.

use itertools::Itertools;

use super::power::lasting_sign;
use super::{Algebra, power_of};
use crate::Exact;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::Size;
use crate::facts::Sign;
use crate::form::{Form, Letter, Meaning, Word};
use crate::model::Property;

/// Each rank-one term doubles the size of an inverse, and more.
const MOST_RANK_ONE_TERMS: usize = 3;

/// The inverse, where it exists. The caller must record that condition.
pub fn inverse_of(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    pivoted_inverse(algebra, form, &mut Vec::new())
}

/// The same, with the matrices that only the method inverts. Where one is singular, the form holds by continuity alone.
pub fn pivoted_inverse(algebra: &mut Algebra, form: &Form, pivots: &mut Vec<Form>) -> Exact<Form> {
    if form.shape.is_scalar() || form.is_zero() {
        let scalar = if form.is_zero() { Fraction::integer(0) } else { form.scalar() };
        return Ok(algebra.reciprocal(&scalar)?.into());
    }
    let content = content(algebra, form)?;
    let factor = algebra.reciprocal(&content)?;
    let inverse = match form.only_term() {
        Some((word, _)) => inverse_of_word(algebra, word, form, pivots)?,
        None => {
            let primitive = algebra.scale(form, &factor)?;
            sherman_morrison(algebra, &primitive, pivots)?.map_or_else(|| inverse_letter(algebra, primitive), Ok)?
        }
    };
    algebra.scale(&inverse, &factor)
}

/// A scalar factor of the whole matrix, which is therefore not zero if the matrix has an inverse.
fn content(algebra: &mut Algebra, form: &Form) -> Exact<Fraction> {
    if let Some((_, coefficient)) = form.only_term() {
        return Ok(coefficient.clone());
    }
    let closed = algebra.close(form)?;
    let (monomial, value) = closed.numerator().content();
    let highest = form.terms.iter().max_by_key(|term| algebra.alphabet.rank(term.0));
    let lead = highest.map(|term| term.1.numerator().content().1.sign()).unwrap_or(value.sign());
    let value = num_bigint::BigInt::from_biguint(lead, value.into_parts().1);
    let monomial = monomial.split(|atom| algebra.alphabet.around_hole(atom).is_none()).0;
    Ok(closed.with_numerator(Polynomial::term(monomial, value), &algebra.budget)?)
}

/// A product of square factors is invertible only if each is.
fn inverse_of_word(algebra: &mut Algebra, word: &[Letter], form: &Form, pivots: &mut Vec<Form>) -> Exact<Form> {
    let size = &form.shape.rows;
    let blocks = word.split_inclusive(|&letter| algebra.alphabet.cols(letter) == size).collect_vec();
    blocks.into_iter().try_fold(Form::identity(size), |later, block| {
        let inverse = inverse_of_block(algebra, block, pivots)?;
        algebra.multiply(&inverse, &later)
    })
}

fn inverse_of_block(algebra: &mut Algebra, block: &[Letter], pivots: &mut Vec<Form>) -> Exact<Form> {
    let form = Form::term(algebra.alphabet.shape(block), block.into(), Fraction::integer(1));
    let &[letter] = block else { return inverse_letter(algebra, form) };
    match (algebra.alphabet.meaning(letter).clone(), algebra.alphabet.property(letter)) {
        _ if letter != letter.upright() => inverse_of_block(algebra, &[letter.upright()], pivots)
            .and_then(|inverse| algebra.oriented(&inverse, letter.orientation())),
        (Meaning::Inverse(original), _) => algebra.refreshed(&original),
        (Meaning::Root(square), _) => {
            let inverse = pivoted_inverse(algebra, &square, pivots)?;
            commute(algebra, &form, &inverse)?;
            algebra.multiply(&inverse, &form)
        }
        (Meaning::Power { base, exponent }, _) if algebra.logic().is_at_least(&exponent, &Size::one()) => {
            pivoted_inverse(algebra, &base, pivots).and_then(|inverse| power_of(algebra, &inverse, &exponent))
        }
        (_, Property::Orthonormal { .. }) => algebra.adjoint(&form),
        (_, Property::ComplexOrthogonal) => algebra.transpose(&form),
        _ => inverse_letter(algebra, form),
    }
}

pub fn commute(algebra: &mut Algebra, left: &Form, right: &Form) -> Exact<()> {
    let (one_way, other_way) = (algebra.multiply(left, right)?, algebra.multiply(right, left)?);
    algebra.relate_both_ways(&algebra.subtract(&one_way, &other_way)?)
}

fn inverse_letter(algebra: &mut Algebra, form: Form) -> Exact<Form> {
    let kind = match algebra.function_of(&form, |_, form| Meaning::Inverse(form))? {
        Ok(known) => return algebra.letter(known),
        Err(kind) if lasting_sign(algebra, &form) != Sign::Unknown => kind.with(Property::Positive),
        Err(kind) => kind,
    };
    let letter = algebra.alphabet.insert(Meaning::Inverse(form.clone()), form.shape.clone(), kind);
    let inverse = algebra.letter(letter)?;
    for pair in [[&inverse, &form], [&form, &inverse]] {
        let product = algebra.chain(&pair)?;
        algebra.relate_both_ways(&algebra.subtract(&product, &Form::identity(&form.shape.rows))?)?;
    }
    commute_root_and_inverse(algebra, &form)?;
    algebra.letter(letter)
}

/// A letter that obeys Penrose's four equations, which hold at any rank.
pub fn pseudo_inverse_letter(algebra: &mut Algebra, matrix: &Form) -> Exact<Form> {
    let meaning = |algebra: &Algebra, matrix: Form| {
        let sides = [matrix.shape.rows.clone(), matrix.shape.cols.clone()];
        let ranks = algebra.logic().rank_bounds(&matrix).into_iter().chain(sides).collect();
        Meaning::PseudoInverse { matrix, ranks }
    };
    if matrix.is_zero() {
        return Ok(Form::zero(matrix.shape.transposed()));
    }
    let letter = match algebra.function_of(matrix, meaning)? {
        Ok(known) => return algebra.letter(known),
        Err(kind) => algebra.alphabet.insert(meaning(algebra, matrix.clone()), matrix.shape.transposed(), kind),
    };
    let inverse = algebra.letter(letter)?;
    for [outer, inner] in [[matrix, &inverse], [&inverse, matrix]] {
        let again = algebra.chain(&[outer, inner, outer])?;
        let outer_now = algebra.refreshed(outer)?;
        algebra.relate_both_ways(&algebra.subtract(&again, &outer_now)?)?;
        let projection = algebra.multiply(outer, inner)?;
        let mirrored = algebra.adjoint(&projection)?;
        algebra.relate_both_ways(&algebra.subtract(&projection, &mirrored)?)?;
    }
    algebra.letter(letter)
}

/// Makes the root and the inverse of a matrix commute, once both have letters.
pub(super) fn commute_root_and_inverse(algebra: &mut Algebra, form: &Form) -> Exact<()> {
    let Ok(root) = algebra.function_of(form, |_, form| Meaning::Root(form))? else { return Ok(()) };
    let Ok(inverse) = algebra.function_of(form, |_, form| Meaning::Inverse(form))? else { return Ok(()) };
    let (root, inverse) = (algebra.letter(root)?, algebra.letter(inverse)?);
    commute(algebra, &root, &inverse)
}

/// Removes rank-one terms, if the rest is invertible on a dense set at every dimension of the range.
/// What is proved on that set may extend by continuity to wherever the whole is invertible.
fn sherman_morrison(algebra: &mut Algebra, form: &Form, pivots: &mut Vec<Form>) -> Exact<Option<Form>> {
    let is_rank_one = |word: &Word| word.iter().any(|&letter| algebra.alphabet.rows(letter).is_one());
    let (updates, rest): (Vec<_>, Vec<_>) = form.terms.clone().into_iter().partition(|term| is_rank_one(&term.0));
    let rest = algebra.collect(form.shape.clone(), rest)?;
    if !(1..=MOST_RANK_ONE_TERMS).contains(&updates.len())
        || algebra.is_kept_whole(&rest)
        || !algebra.logic().is_densely_regular(&rest)?
    {
        return Ok(None);
    }
    let mut inverse = pivoted_inverse(algebra, &rest, pivots)?;
    for (position, (word, coefficient)) in updates.into_iter().with_position() {
        let update = algebra.multiply(&inverse, &Form::term(form.shape.clone(), word, coefficient))?;
        let divisor = Fraction::sum([Fraction::integer(1), algebra.trace(&update)?], &algebra.budget)?;
        // The last divisor vanishes exactly where the whole is singular. The others come from this method alone.
        if !position.is_last() && !algebra.logic().is_densely_regular(&divisor.clone().into())? {
            return Ok(None);
        }
        let factor = algebra.reciprocal(&divisor)?.into();
        let correction = algebra.chain(&[&update, &inverse, &factor])?;
        inverse = algebra.subtract(&inverse, &correction)?;
    }
    // A scalar factor cancels, or stays in sight as a divisor.
    let factor = content(algebra, &rest).and_then(|content| algebra.reciprocal(&content))?;
    pivots.push(algebra.scale(&rest, &factor)?);
    Ok(Some(inverse))
}
