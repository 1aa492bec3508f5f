//! Limits in the number of steps. What decays exponentially is dropped, under the condition that it does.

use itertools::Itertools;

use super::Evaluation;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::expectation::Integrator;
use crate::facts::{Is, Predicate};
use crate::form::{Form, Letter, Meaning, Word};
use crate::normal::{Substitution, as_exponential, bases, scalar_power, substitute, with_merged_powers};
use crate::steps::{Moments, held};
use crate::{Exact, Role, Stop};

const UNSTABLE: &str = "a power does not die out as the number of steps grows";

fn beyond() -> Stop {
    Stop::unsupported("the limit of this expression in the number of steps is not known")
}

/// A form with the same limit and no exponential of the dimension. With `is_bound`, it is only asked whether it stays bounded.
pub(super) fn without_decay(context: &mut Evaluation, form: &Form, large: Atom, is_bound: bool) -> Exact<Form> {
    let (settled, is_changed) = settled(context, form, large)?;
    let closed = context.algebra.close(&settled)?;
    let is_growing = |context: &Evaluation, atom| {
        as_exponential(&context.algebra, atom).is_some_and(|(base, dim)| {
            let alphabet = &context.algebra.alphabet;
            alphabet.dim(large) == Some(dim) && !alphabet.has_atom(&base, large)
        })
    };
    if !closed.atoms().into_iter().any(|atom| is_growing(context, atom)) {
        return Ok(settled);
    }
    require_tame(context, &settled, large)?;
    let by_base = |context: &mut Evaluation, polynomial: &Polynomial| -> Exact<Vec<(Fraction, Polynomial)>> {
        let merged = with_merged_powers(&mut context.algebra, polynomial)?;
        let groups = merged.numerator().grouped(|atom| is_growing(context, atom)).into_iter();
        let base = |context: &mut Evaluation, monomial: &Monomial| {
            Ok::<_, Stop>(bases(&mut context.algebra, monomial)?.pop().map_or(Fraction::integer(1), |base| base.1))
        };
        merged.factors().is_empty().then_some(()).ok_or_else(beyond)?;
        groups.map(|(monomial, rest)| Ok((base(context, &monomial)?, rest))).collect()
    };
    // Each divisor is its dominant term, but for a part that dies out.
    let (dim, mut is_inexact) =
        (Size::dim(context.algebra.alphabet.dim(large).expect("a dimension grows")), is_changed);
    let mut quotient =
        Fraction::new(closed.numerator().clone(), closed.scale().clone(), Vec::new(), &context.algebra.budget)?;
    for (factor, exponent) in closed.factors() {
        let terms = by_base(context, factor)?;
        let mut dominant = terms.iter().position(|term| term.0.is_one());
        for (at, (base, _)) in terms.iter().enumerate() {
            let margins: Vec<_> = terms
                .iter()
                .filter(|other| other.0 != *base)
                .map(|other| relative(context, &other.0, base))
                .try_collect()?;
            if margins.iter().flatten().all(|margin| context.algebra.logic().entails(margin)) {
                dominant = Some(at);
            }
        }
        let (base, lead) = &terms[dominant.ok_or_else(beyond)?];
        for (other, _) in terms.iter().filter(|other| other.0 != *base) {
            relative(context, other, base)?
                .iter()
                .try_for_each(|margin| context.require(margin, Role::Valid, UNSTABLE))?;
            context.require_form(&Fraction::from(lead.leading(large).1).into(), Is::Regular, Role::Valid, UNSTABLE)?;
            is_inexact = true;
        }
        let algebra = &mut context.algebra;
        let term = scalar_power(algebra, base, &dim).and_then(|power| algebra.product(&power, &lead.clone().into()))?;
        quotient = algebra.product(&quotient, &algebra.reciprocal(&term)?.pow(*exponent, &algebra.budget)?)?;
    }
    let mut terms = by_base(context, quotient.numerator())?;
    // What only turns dies out if it is damped.
    let below = degree_below(&quotient, large);
    for at in (0..terms.len()).rev().filter(|_| !is_bound).collect_vec() {
        let (algebra, (base, coefficient)) = (&mut context.algebra, &terms[at]);
        let is_rational =
            |atom| !algebra.alphabet.word(atom).iter().any(|&letter| algebra.alphabet.has_inside(letter, large));
        let mut atoms =
            coefficient.atoms().into_iter().chain(quotient.factors().iter().flat_map(|factor| factor.0.atoms()));
        let is_damped = atoms.all(is_rational) && coefficient.leading(large).0 < below;
        drop(atoms);
        if is_damped && !base.is_one() && algebra.squared_norm(&base.clone().into())?.is_one() {
            for lead in quotient.factors().iter().map(|factor| factor.0.leading(large).1) {
                context.require_form(&Fraction::from(lead).into(), Is::Regular, Role::Valid, UNSTABLE)?;
            }
            terms.remove(at);
        }
    }
    let margins: Vec<_> = terms.iter().map(|term| relative(context, &term.0, &Fraction::integer(1))).try_collect()?;
    let logic = context.algebra.logic();
    let persistent = terms
        .iter()
        .zip(&margins)
        .position(|(term, margins)| !term.0.is_one() && margins.iter().any(|margin| logic.refutes(margin)));
    if let Some(at) = persistent {
        return Err(if is_changed {
            beyond()
        } else {
            divergence(context, &quotient, &terms, at, (large, form), is_bound || is_inexact)?
        });
    }
    let mut constant = Polynomial::default();
    for ((base, coefficient), margins) in terms.into_iter().zip(margins) {
        match base.is_one() {
            true => constant = coefficient,
            false => margins.iter().try_for_each(|margin| context.require(margin, Role::Valid, UNSTABLE))?,
        }
    }
    let limit = quotient.with_numerator(constant, &context.algebra.budget)?;
    context.algebra.open(limit, form.shape())
}

fn degree_below(quotient: &Fraction, large: Atom) -> i32 {
    quotient.factors().iter().map(|(factor, exponent)| factor.leading(large).0 * *exponent as i32).sum()
}

/// An exponential outweighs only what is algebraic in the dimension. The others of its kind are compared by their bases.
fn require_tame(context: &Evaluation, form: &Form, large: Atom) -> Exact<()> {
    let alphabet = &context.algebra.alphabet;
    let is_algebraic = |part: Letter| {
        !alphabet.has_inside(part, large) || matches!(alphabet.meaning(part), Meaning::Root(_) | Meaning::Inverse(_))
    };
    let is_tame = |letter: Letter| match alphabet.meaning(letter) {
        Meaning::Power { base, .. } if base.shape().is_scalar() => !alphabet.has_atom(base, large),
        _ => alphabet.parts(letter).iter().all(|&part| is_algebraic(part)),
    };
    alphabet.letters_of(form).into_iter().all(is_tame).then_some(()).ok_or_else(beyond)
}

/// That one base is less than the other in modulus.
fn relative(context: &mut Evaluation, base: &Fraction, other: &Fraction) -> Exact<Vec<Predicate>> {
    let algebra = &mut context.algebra;
    let (ratio, one) =
        (Form::from(algebra.product(base, &algebra.reciprocal(other)?)?), Form::from(Fraction::integer(1)));
    let sizes =
        if algebra.conjugate(&ratio)? == ratio { vec![ratio.negated(), ratio] } else { vec![algebra.gram(&ratio)?] };
    sizes
        .iter()
        .rev()
        .map(|size| Ok(Predicate::of(algebra.subtract(&one, size)?, Is::Positive, &algebra.alphabet)))
        .collect()
}

/// Exponentials of different bases cannot cancel, so one that does not die out leaves no limit unless its coefficient is zero.
fn divergence(
    context: &mut Evaluation,
    quotient: &Fraction,
    terms: &[(Fraction, Polynomial)],
    at: usize,
    (large, form): (Atom, &Form),
    must_grow: bool,
) -> Exact<Stop> {
    let (algebra, (base, coefficient)) = (&mut context.algebra, &terms[at]);
    let (degree, lead) = coefficient.leading(large);
    let is_rational =
        |atom| !algebra.alphabet.word(atom).iter().any(|&letter| algebra.alphabet.has_inside(letter, large));
    if !quotient.atoms().into_iter().all(|atom| {
        is_rational(atom)
            || as_exponential(algebra, atom).is_some_and(|power| !algebra.alphabet.has_atom(&power.0, large))
    }) {
        return Err(beyond());
    }
    let below = degree_below(quotient, large);
    let mut factors = quotient.factors().iter().map(|factor| Fraction::from(factor.0.leading(large).1)).collect_vec();
    for other in terms.iter().map(|term| &term.0).chain([&Fraction::integer(1)]).filter(|&other| other != base).unique()
    {
        factors.push(base.minus(other, &algebra.budget)?);
    }
    // At modulus 1 it stays bounded, and may be damped.
    if degree < below || (must_grow && degree == below) {
        factors.push(algebra.squared_norm(&base.clone().into())?.minus(&Fraction::integer(1), &algebra.budget)?);
    }
    let lead = factors.iter().try_fold(Fraction::from(lead), |product, factor| algebra.product(&product, factor))?;
    Ok(Stop::divergent(
        "there is no limit: a power does not die out as the number of steps grows",
        algebra.open(lead, form.shape())?,
    ))
}

/// With the limit for each power of a matrix and each sequence with no closed form, and whether there was one.
fn settled(context: &mut Evaluation, form: &Form, large: Atom) -> Exact<(Form, bool)> {
    let (alphabet, mut by) = (&context.algebra.alphabet, Substitution::default());
    let is_sequence = |&part: &Letter| match alphabet.meaning(part) {
        Meaning::Power { base, exponent } => {
            !base.shape().is_scalar() && exponent.dims().any(|dim| Some(dim) == alphabet.dim(large))
        }
        meaning => matches!(meaning, Meaning::Mean { .. } | Meaning::Iterate { .. }),
    };
    let sequences = alphabet.letters_of(form).into_iter().filter(is_sequence).collect_vec();
    let is_hidden =
        alphabet.letters_of(form).into_iter().any(|letter| alphabet.parts(letter)[1..].iter().any(is_sequence));
    if is_hidden || alphabet.divisors(form).iter().any(|divisor| alphabet.parts_of(divisor).iter().any(is_sequence)) {
        return Err(beyond());
    }
    for letter in sequences {
        let (alphabet, shape) = (&context.algebra.alphabet, context.algebra.alphabet.shape(&[letter]));
        let (place, inside) = match alphabet.meaning(letter).clone() {
            Meaning::Power { base, exponent } => (exponent, vec![base]),
            Meaning::Mean { moment, time } => {
                (time, [&moment.arguments[..], std::slice::from_ref(&moment.term)].concat())
            }
            Meaning::Iterate { recursion, steps, .. } => (steps, [&recursion.starts[..], &recursion.updates].concat()),
            _ => unreachable!("it was chosen for being one of these"),
        };
        let dim = alphabet.dim(large).expect("a dimension grows");
        let rises = context.algebra.logic().is_at_least(&place.with(dim, &(&Size::dim(dim) + 1)), &(&place + 1));
        if !rises || inside.iter().any(|form| alphabet.varies(form, dim) || alphabet.is_shaped_by(form, dim)) {
            return Err(beyond());
        } else if matches!(alphabet.meaning(letter), Meaning::Power { .. }) {
            if context.algebra.adjoint(&inside[0])? != inside[0] {
                return Err(Stop::unsupported(
                    "the limit of the powers of a matrix is known only if that is symmetric",
                ));
            }
            for base in [inside[0].clone(), inside[0].negated()] {
                let margin = context.algebra.subtract(&Form::identity(&shape.rows), &base)?;
                let (alphabet, predicate) = (&context.algebra.alphabet, Predicate::Form(margin.clone(), Is::Positive));
                // For a projection or a matrix of low rank, the condition would leave next to nothing.
                let has_room = margin.terms().keys().flatten().all(|&letter| {
                    alphabet.property(letter).is_cone()
                        && !alphabet.rows(letter).is_one()
                        && !alphabet.cols(letter).is_one()
                });
                if !context.algebra.logic().entails(&predicate) && !exceeds_trace(context, &margin)? {
                    has_room.then_some(()).ok_or_else(beyond)?;
                    context.require_form(&margin, Is::Positive, Role::Valid, UNSTABLE)?;
                }
            }
            by.insert(letter, Form::zero(shape));
            continue;
        }
        let stationary =
            Moments::stationary(&mut Integrator::new(&mut context.algebra, None), letter)?.ok_or_else(beyond)?;
        stationary.stable.into_iter().try_for_each(|polynomial| require_stable(context, polynomial))?;
        by.insert(letter, context.algebra.open(stationary.value, &shape)?);
    }
    let is_changed = !by.is_empty();
    let has_power = |atom| {
        as_exponential(&context.algebra, atom).is_some_and(|power| context.algebra.alphabet.dim(large) == Some(power.1))
    };
    // What is dropped here decays at a rate that is not known.
    if is_changed && form.terms().values().flat_map(Fraction::divisor_atoms).any(has_power) {
        return Err(beyond());
    }
    for atom in form
        .terms()
        .values()
        .flat_map(Fraction::atoms)
        .filter(|&atom| is_changed && has_power(atom))
        .unique()
        .collect_vec()
    {
        let base = bases(&mut context.algebra, &Monomial::power(atom, 1))?.swap_remove(0).1;
        relative(context, &base, &Fraction::integer(1))?
            .iter()
            .try_for_each(|margin| context.require(margin, Role::Valid, UNSTABLE))?;
    }
    if !is_changed {
        return Ok((form.clone(), false));
    }
    let (factors, _) = held(&mut context.algebra, form, by.keys().copied())?;
    require_tame(context, &factors, large)?;
    Ok((substitute(&mut context.algebra, form, &mut by)?, true))
}

/// Whether a form is `c I - M`, where `M` is semidefinite and `c` is more than its trace.
fn exceeds_trace(context: &mut Evaluation, form: &Form) -> Exact<bool> {
    let Some(multiple) = form.terms().get(&Word::new()) else { return Ok(false) };
    let algebra = &mut context.algebra;
    let rest = algebra.subtract(&algebra.scale(&Form::identity(&form.shape().rows), multiple)?, form)?;
    let room = multiple.minus(&algebra.trace(&rest)?, &algebra.budget)?;
    let holds = |form, is| algebra.logic().entails(&Predicate::of(form, is, &algebra.alphabet));
    Ok(holds(rest, Is::NonNegative) && holds(room.into(), Is::Positive))
}

/// That the roots of a real monic polynomial lie inside the unit circle, by Jury's test.
fn require_stable(context: &mut Evaluation, mut polynomial: Vec<Fraction>) -> Exact<()> {
    for coefficient in &polynomial {
        context.require_real(&coefficient.clone().into(), "stability is decided for a real recursion only")?;
    }
    let (algebra, budget) = (&context.algebra, &context.algebra.budget);
    let alternating = polynomial.iter().zip([false, true].into_iter().cycle());
    let alternating = alternating.map(|(own, is_odd)| if is_odd { own.negated() } else { own.clone() });
    let mut margins = vec![Fraction::sum(polynomial.clone(), budget)?, Fraction::sum(alternating, budget)?];
    while let [lead, _, .., last] = &polynomial[..] {
        margins.extend([lead.minus(last, budget)?, lead.minus(&last.negated(), budget)?]);
        let lower =
            |(own, mirror)| Ok::<_, Stop>(algebra.product(lead, own)?.minus(&algebra.product(last, mirror)?, budget)?);
        let is_last = polynomial.len() == 3;
        polynomial =
            polynomial.iter().zip(polynomial[1..].iter().rev()).filter(|_| !is_last).map(lower).try_collect()?;
    }
    margins.into_iter().try_for_each(|margin| context.require_form(&margin.into(), Is::Positive, Role::Valid, UNSTABLE))
}
