//! A function of one scalar that falls up to its one critical point, and rises from there.

use itertools::Itertools;
use num_traits::Signed;

use super::Evaluation;
use super::partial::invert;
use super::unknown::{Unknown, require_positive};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::facts::{Is, Logic, Sign};
use crate::form::{Form, Letter, Meaning};
use crate::model::Function;
use crate::normal::{as_powers, derivative, real_power, root_of};
use crate::{Exact, Role};

const NO_VALLEY: &str = "the derivative is not known to change its sign once, from negative to positive";

/// The critical point, if the derivative is rational with the sign of a line, or if the variable is positive and the
/// derivative has the sign of a parabola or two powers. The caller requires that the variable may take it.
pub(super) fn bottom<'s>(outer: &mut Evaluation<'s>, unknown: &mut Unknown<'s>) -> Exact<Option<Form>> {
    let itself = unknown.inner.algebra.letter(unknown.letter)?;
    let Some(atom) =
        itself.shape().is_scalar().then(|| itself.scalar().atoms()).and_then(|atoms| atoms.first().copied())
    else {
        return Ok(None);
    };
    if !has_one_interval(unknown, atom) {
        return Ok(None);
    } else if !is_rational(unknown, &unknown.body, true) {
        return between_powers(outer, unknown, atom);
    }
    let slope = derivative(&mut unknown.inner.algebra, &unknown.body, unknown.letter)?;
    let Some(sign) = critical_factor(unknown, &slope, atom)? else { return between_powers(outer, unknown, atom) };
    let is_positive = stated_logic(unknown).sign(&itself.scalar()) == Sign::Positive;
    let coefficients = sign.numerator().coefficients(atom);
    let mut coefficient = |power: i32| {
        let own = coefficients.iter().find(|term| term.0 == power).map(|term| term.1.clone()).unwrap_or_default();
        let own = sign.with_numerator(own, &outer.algebra.budget)?;
        unknown.at(outer, &own.into(), &Form::zero(itself.shape().clone()), Role::Sufficient)
    };
    let (lead, above) = match coefficients.iter().map(|term| term.0).max() {
        Some(1) => (coefficient(1)?, coefficient(0)?.negated()),
        // The roots have opposite signs, and the parabola rises through the positive one.
        Some(2) if is_positive => {
            let (a, b, c) = (coefficient(2)?, coefficient(1)?, coefficient(0)?.negated());
            [&a, &c].into_iter().try_for_each(|factor| require_positive(outer, factor, Role::Valid, NO_VALLEY))?;
            let (algebra, [two, four]) = (&mut outer.algebra, [2, 4].map(|number| Fraction::integer(number).into()));
            let squares = [algebra.multiply(&b, &b)?, algebra.chain(&[&four, &a, &c])?];
            let root = algebra.add(b.shape(), squares).and_then(|discriminant| root_of(algebra, &discriminant))?;
            (algebra.multiply(&two, &a)?, algebra.subtract(&root, &b)?)
        }
        _ => return between_powers(outer, unknown, atom),
    };
    require_positive(outer, &lead, Role::Valid, NO_VALLEY)?;
    let inverse = invert(outer, &lead, Role::Valid, NO_VALLEY)?;
    outer.algebra.multiply(&above, &inverse).map(Some)
}

/// The critical point of `a x^p + b x^q + c` in a positive variable. If `a p > 0 > b q` and `p > q`, the derivative has the sign
/// of `x^(p - q) + b q/(a p)`.
fn between_powers<'s>(outer: &mut Evaluation<'s>, unknown: &mut Unknown<'s>, atom: Atom) -> Exact<Option<Form>> {
    if stated_logic(unknown).sign(&Fraction::atom(atom)) != Sign::Positive {
        return Ok(None);
    }
    let Some(mut terms) = as_powers(&mut unknown.inner.algebra, &unknown.body.scalar(), atom)? else { return Ok(None) };
    terms.retain(|term| !term.exponent.is_zero());
    let mut parts = Vec::new();
    for term in terms {
        let weight = unknown.inner.algebra.product(&term.exponent, &term.coefficient)?;
        let mut outside =
            |scalar: Fraction| unknown.at(outer, &scalar.into(), &Fraction::integer(1).into(), Role::Sufficient);
        parts.push((outside(term.exponent)?, outside(weight)?));
    }
    let [first, second] = &parts[..] else { return Ok(None) };
    let conditions = |(p, rising): &(Form, Form), (q, falling): &(Form, Form)| -> Exact<_> {
        Ok([rising.clone(), falling.negated(), outer.algebra.subtract(p, q)?])
    };
    let ways = [conditions(first, second)?, conditions(second, first)?];
    let is_known = |form: &&Form| outer.algebra.logic().definiteness(form) != Sign::Unknown;
    let likelier = ways.into_iter().rev().max_by_key(|way| way.iter().filter(is_known).count());
    let [rising, falling, gap] = likelier.expect("there are two");
    [&rising, &falling, &gap].into_iter().try_for_each(|form| require_positive(outer, form, Role::Valid, NO_VALLEY))?;
    let algebra = &mut outer.algebra;
    let base = algebra.product(&falling.scalar(), &algebra.reciprocal(&rising.scalar())?)?;
    let exponent = algebra.reciprocal(&gap.scalar())?;
    Ok(Some(real_power(algebra, &base, &exponent)?.into()))
}

/// Without the body's requirements, which take a pole between two parts of the range for granted.
fn stated_logic<'a>(unknown: &'a Unknown) -> Logic<'a> {
    Logic { facts: &unknown.inner.hypotheses.facts, ..unknown.inner.algebra.logic() }
}

/// Whether no letter has the variable inside, but for logarithms of such forms if they are allowed.
fn is_rational(unknown: &Unknown, form: &Form, with_logarithms: bool) -> bool {
    let alphabet = &unknown.inner.algebra.alphabet;
    let is_plain = |letter: Letter| match alphabet.meaning(letter) {
        Meaning::Function(Function::Log, argument) if with_logarithms => is_rational(unknown, argument, false),
        _ => !alphabet.parts(letter)[1..].contains(&unknown.letter),
    };
    alphabet.letters_of(form).into_iter().all(is_plain)
}

/// Whether the bounds on the variable are linear. A divisor that has cancelled only leaves a hole.
fn has_one_interval(unknown: &Unknown, atom: Atom) -> bool {
    unknown.conditions.iter().filter(|condition| condition.role != Role::Divisor).all(|condition| {
        let form = condition.predicate.form(&unknown.inner.algebra.alphabet);
        matches!(condition.predicate.is(), Is::NonNegative | Is::Positive)
            && form.shape().is_scalar()
            && is_rational(unknown, &form, false)
            && !form.scalar().divisor_atoms().contains(&atom)
            && form.scalar().numerator().leading(atom).0 <= 1
    })
}

/// A polynomial in the variable that has the sign of the slope, if that has no pole and one factor of unknown sign.
fn critical_factor(unknown: &Unknown, slope: &Form, atom: Atom) -> Exact<Option<Fraction>> {
    if slope.is_zero() || !is_rational(unknown, slope, false) {
        return Ok(None);
    }
    let (slope, logic, algebra) = (slope.scalar(), stated_logic(unknown), &unknown.inner.algebra);
    let parts = slope.numerator().fully_factored(&algebra.budget)?;
    let atoms = parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
    let above = parts.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
    let below = slope.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
    let (mut sign, mut critical) = (Fraction::integer(if parts.constant.is_negative() { -1 } else { 1 }), 0);
    for (factor, exponent) in atoms.chain(above).chain(below) {
        let (has_variable, factor) = (factor.atoms().contains(&atom), Fraction::from(factor));
        let is_odd = exponent % 2 != 0;
        match [&factor, &factor.negated()].map(|signed| logic.sign(signed) == Sign::Positive) {
            [true, _] => {}
            [_, true] => sign = if is_odd { sign.negated() } else { sign },
            _ if has_variable && (exponent < 0 || !is_odd) => return Ok(None),
            _ => {
                critical += usize::from(has_variable);
                sign = algebra.product(&sign, &factor.pow(if is_odd { 1 } else { 2 }, &algebra.budget)?)?;
            }
        }
    }
    Ok((critical == 1).then_some(sign))
}
