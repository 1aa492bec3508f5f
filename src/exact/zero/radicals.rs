//! Identities among roots: each is written out where it can be, and one that is left is isolated and squared.

use itertools::Itertools;

use super::is_zero_now;
use crate::Exact;
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Form, Letter, Meaning, Word};
use crate::normal::{Algebra, Substitution, replace, root_of, substitute};

/// Each root that is squared away or taken by cases doubles the work.
const MOST_ROOTS: usize = 6;

pub(super) fn vanishes(algebra: &mut Algebra, form: &Form) -> Exact<bool> {
    let (all, mut by) = (roots(algebra, form), Substitution::default());
    if all.is_empty() {
        return Ok(false);
    }
    // Made again, a root sees the facts that have come since.
    for (letter, square) in all {
        let square = substitute(algebra, &square, &mut by).and_then(|square| algebra.refreshed(&square))?;
        let root = with_two_eigenvalues(algebra, &square)?.map_or_else(|| root_of(algebra, &square), Ok)?;
        by.insert(letter, root);
    }
    let form = substitute(algebra, form, &mut by)?;
    without_roots(algebra, &form, MOST_ROOTS)
}

/// The form's roots with their squares, the inner ones first.
fn roots(algebra: &Algebra, form: &Form) -> Vec<(Letter, Form)> {
    let with_square = |letter| {
        if let Meaning::Root(square) = algebra.alphabet.meaning(letter) { Some((letter, square.clone())) } else { None }
    };
    algebra.alphabet.parts_of(form).into_iter().filter_map(with_square).collect()
}

/// For `a I + M` with `M M = c M`, the root is `sqrt(a) I + (sqrt(a + c) - sqrt(a)) M/c`.
fn with_two_eigenvalues(algebra: &mut Algebra, square: &Form) -> Exact<Option<Form>> {
    let mut rest = square.clone();
    let shift = rest.terms.remove(&Word::new()).unwrap_or_else(|| Fraction::integer(0));
    let again = algebra.multiply(&rest, &rest)?;
    let Some(gap) = algebra.ratio(&again, &rest)? else { return Ok(None) };
    let eigenvalues = [Fraction::sum([shift.clone(), gap.clone()], &algebra.budget)?, shift];
    let logic = algebra.logic();
    if eigenvalues.iter().any(|value| logic.sign(value) == Sign::Unknown)
        || !logic.is_densely_regular(&gap.clone().into())?
    {
        return Ok(None);
    }
    let (moved, kept) =
        (root_of(algebra, &eigenvalues[0].clone().into())?, root_of(algebra, &eigenvalues[1].clone().into())?);
    let slope = algebra.scale(&algebra.subtract(&moved, &kept)?, &algebra.reciprocal(&gap)?)?;
    let terms = [algebra.multiply(&kept, &Form::identity(&square.shape.rows))?, algebra.multiply(&slope, &rest)?];
    algebra.add(&square.shape, terms).map(Some)
}

fn without_roots(algebra: &mut Algebra, form: &Form, most: usize) -> Exact<bool> {
    if is_zero_now(algebra, form)? {
        return Ok(true);
    }
    for (letter, square) in roots(algebra, form).into_iter().rev().filter(|_| most > 0) {
        if let Some(value) = isolated(algebra, form, letter)?
            && algebra.logic().simplified(&Predicate::of(value.clone(), Is::NonNegative, &algebra.alphabet))?.is_empty()
        {
            let difference =
                algebra.multiply(&value, &value).and_then(|product| algebra.subtract(&product, &square))?;
            return without_roots(algebra, &difference, most - 1);
        } else if let Some(base) = signed_root(algebra, &square)? {
            // An absolute value is its argument or the negative of that. Each case has its own rules.
            for value in [base.negated(), base] {
                let mut case = algebra.clone();
                let form = replace(&mut case, form, letter, Fraction::from(value).into())?;
                if !without_roots(&mut case, &form, most - 1)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
    }
    Ok(false)
}

/// The value of the letter at which the form is zero, if the form is linear in it with a slope that is not zero.
fn isolated(algebra: &mut Algebra, form: &Form, letter: Letter) -> Exact<Option<Form>> {
    let (slope, rest) = if form.shape.is_scalar() {
        let scalar = form.scalar();
        let is_it = |atom: &Atom| algebra.alphabet.scalar_letter(*atom) == Some(letter);
        let coefficients =
            scalar.numerator().atoms().into_iter().find(is_it).map(|atom| scalar.numerator().coefficients(atom));
        let Some([(1, slope), (0, rest)]) = coefficients.as_deref() else { return Ok(None) };
        (Fraction::from(slope.clone()), Fraction::from(rest.clone()).into())
    } else {
        let mut rest = form.clone();
        let Some(slope) = rest.terms.remove(&[letter][..]) else { return Ok(None) };
        (slope, rest)
    };
    let can_divide = algebra.logic().is_not_zero(slope.numerator());
    can_divide.then(|| algebra.scale(&rest.negated(), &algebra.reciprocal(&slope)?)).transpose()
}

/// The real polynomial whose square this is.
pub(crate) fn signed_root(algebra: &Algebra, square: &Form) -> Exact<Option<Polynomial>> {
    let Some(scalar) = square.shape.is_scalar().then(|| square.scalar()) else { return Ok(None) };
    let parts = scalar.numerator().fully_factored(&algebra.budget)?;
    let atoms = parts.monomial.powers().iter().map(|&(atom, _)| Polynomial::atom(atom));
    let Ok(base) = atoms.chain(parts.factors.into_iter().map(|factor| factor.0)).exactly_one() else { return Ok(None) };
    Ok((scalar == base.pow(2, &algebra.budget)?.into() && algebra.logic().is_real(&base)).then_some(base))
}
