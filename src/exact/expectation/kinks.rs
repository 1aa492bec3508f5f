//! Signs and absolute values of one or two centred normal forms, beside a polynomial.
//!
//! By Stein's lemma, moving the variables along their covariances with the forms turns the polynomial into derivatives
//! of the signs, whose means are those of the arcsine law.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::functions::Term;
use super::variables::{depends, has_variable, is_polynomial_in, is_variable};
use super::{Event, Integrator, Variable, White, functions, sums};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Shape;
use crate::facts::{Is, Predicate, Sign};
use crate::form::Form;
use crate::model::{Function, Property};
use crate::normal::{Algebra, Substitution, applied, flattened, pi, root_of, substitute};
use crate::{Exact, Stop};

/// The sign of a form, taken so many times.
struct Kink {
    form: Fraction,
    times: i32,
    /// Whether the form stands beside its sign, so that nothing jumps where its variance is zero.
    is_continuous: bool,
}

/// A polynomial in the shifts along the forms whose signs count, and the covariances of all the forms.
struct Shifted {
    mean: Fraction,
    shifts: Vec<Atom>,
    variances: Vec<Fraction>,
    covariance: Fraction,
}

pub(super) fn kinked(integrator: &mut Integrator, term: &Term, variables: &[Variable]) -> Exact<Option<Fraction>> {
    let normal = variables.iter().filter(|variable| {
        variable.law == White::Gaussian
            && depends(integrator.algebra, &term.functions.clone().into(), std::slice::from_ref(variable))
    });
    let normal = normal.cloned().collect_vec();
    // A product of two variables is linear in each, given the other.
    for chosen in [&normal[..]].into_iter().chain(normal.chunks(1).filter(|_| normal.len() > 1)) {
        let Some((mut kinks, polynomial)) = kinks(integrator.algebra, term, chosen)? else { continue };
        kinks.sort_by_key(|kink| kink.times % 2 == 0);
        // The signs may average away a factor that has no mean.
        integrator.require_mean(&polynomial, variables)?;
        let shifted = shifted(integrator, &kinks, polynomial, chosen)?;
        let others = variables.iter().filter(|variable| chosen.iter().all(|own| own.letter != variable.letter));
        let others = others.cloned().collect_vec();
        let mean = by_coincidence(integrator, &kinks, shifted, &others)?;
        let integrand = integrator.algebra.product(&term.functions.clone().into(), &term.rest)?;
        integrator.record(|| Event::Function { integrand, mean: mean.clone() });
        return integrator.of_scalar(mean, &others).map(Some);
    }
    Ok(None)
}

/// The term's kinks and the factor beside them, if that is a polynomial and at most two signs have an odd power.
fn kinks(algebra: &mut Algebra, term: &Term, variables: &[Variable]) -> Exact<Option<(Vec<Kink>, Fraction)>> {
    let (own, others) = term.functions.split(|atom| has_variable(algebra, atom, variables));
    let (mut kinks, mut rest) = (Vec::<Kink>::new(), algebra.product(&others.into(), &term.rest)?);
    for &(atom, times) in own.powers() {
        let alphabet = &algebra.alphabet;
        let (form, is_continuous) = match (alphabet.function(atom), alphabet.radicand(atom)) {
            (Some((Function::Sign, form)), _) if times > 0 => (form.scalar(), false),
            (_, Some(square))
                if times == 1
                    && let Some(form) = base_of_square(algebra, &square)? =>
            {
                (form, true)
            }
            _ => return Ok(None),
        };
        let form = exposed(algebra, form, variables)?;
        let degree = |monomial: &Monomial| {
            variables.iter().map(|variable| algebra.alphabet.degree(monomial, variable.letter)).sum::<i64>()
        };
        let is_linear = form.numerator().terms().iter().all(|term| degree(&term.0) == 1);
        if !is_linear || !is_polynomial_in(algebra, &form, variables) || !algebra.logic().is_real(form.numerator()) {
            return Ok(None);
        } else if is_continuous {
            rest = algebra.product(&rest, &form)?;
        }
        match kinks.iter_mut().find(|kink| kink.form == form || kink.form == form.negated()) {
            Some(kink) => {
                rest = if kink.form != form && times % 2 == 1 { rest.negated() } else { rest };
                (kink.times, kink.is_continuous) = (kink.times + times, kink.is_continuous || is_continuous);
            }
            None => kinks.push(Kink { form, times, is_continuous }),
        }
    }
    let counted = kinks.iter().filter(|kink| kink.times % 2 == 1).count();
    Ok((!kinks.is_empty() && counted <= 2 && is_polynomial_in(algebra, &rest, variables)).then_some((kinks, rest)))
}

/// A form that is linear in one variable under sums over indices, as an inner product with that variable.
fn exposed(algebra: &mut Algebra, form: Fraction, variables: &[Variable]) -> Exact<Fraction> {
    let [variable] = variables else { return Ok(form) };
    if is_polynomial_in(algebra, &form, variables) {
        return Ok(form);
    }
    let value = algebra.letter(variable.letter)?;
    let Some(slope) = algebra.scale(&value, &form).and_then(|product| mean_under_sums(algebra, &product, variables))?
    else {
        return Ok(form);
    };
    let inner = algebra.outer(&value, &slope).and_then(|product| algebra.trace(&product))?;
    let gap = Form::from(inner.minus(&form, &algebra.budget)?);
    Ok(if flattened(algebra, &gap)?.is_zero() { inner } else { form })
}

/// Nothing unless the form is a polynomial in these normal variables once its sums are opened.
fn mean_under_sums(algebra: &mut Algebra, form: &Form, variables: &[Variable]) -> Exact<Option<Form>> {
    if let Some(parts) = sums::parted(algebra, form, |_, letter| is_variable(letter, variables))? {
        let means = mean_under_sums(algebra, &parts.sum.body, variables)?.zip(mean_under_sums(
            algebra,
            &parts.rest,
            variables,
        )?);
        return means.map(|(term, rest)| parts.joined(algebra, &term, rest)).transpose();
    }
    let closed = algebra.close(form)?;
    is_polynomial_in(algebra, &closed, variables)
        .then(|| functions::gaussian_mean(algebra, form, variables))
        .transpose()
}

fn base_of_square(algebra: &Algebra, square: &Fraction) -> Exact<Option<Fraction>> {
    let parts = square.numerator().fully_factored(&algebra.budget)?;
    let base = match (parts.monomial.powers(), &parts.factors[..]) {
        (&[(atom, 2)], []) => Fraction::atom(atom),
        ([], [(factor, 2)]) => factor.clone().into(),
        _ => return Ok(None),
    };
    Ok((algebra.product(&base, &base)? == *square).then_some(base))
}

fn shifted(
    integrator: &mut Integrator,
    kinks: &[Kink],
    polynomial: Fraction,
    variables: &[Variable],
) -> Exact<Shifted> {
    let covariance = |integrator: &mut Integrator, form: &Form, kink: &Kink| {
        integrator
            .algebra
            .scale(form, &kink.form)
            .and_then(|product| functions::gaussian_mean(integrator.algebra, &product, variables))
    };
    let counted = kinks.iter().filter(|kink| kink.times % 2 == 1).collect_vec();
    let (mut shifts, mut by) = (Vec::new(), Substitution::default());
    for _ in &counted {
        let shift = integrator.algebra.auxiliary(Shape::scalar(), Property::General)?;
        shifts.push(integrator.algebra.alphabet.atom_of(shift));
    }
    for variable in variables {
        let mut parts = vec![integrator.algebra.letter(variable.letter)?];
        for (kink, &shift) in counted.iter().zip(&shifts) {
            let direction = covariance(integrator, &parts[0], kink)?;
            parts.push(integrator.algebra.scale(&direction, &Fraction::atom(shift))?);
        }
        by.insert(variable.letter, integrator.algebra.add(&parts[0].shape().clone(), parts)?);
    }
    let moved = substitute(integrator.algebra, &polynomial.into(), &mut by)?;
    let mean = functions::gaussian_mean(integrator.algebra, &moved, variables)?.scalar();
    let mut between =
        |one: &Kink, other| covariance(integrator, &one.form.clone().into(), other).map(|form| form.scalar());
    let variances = kinks.iter().map(|kink| between(kink, kink)).try_collect()?;
    let covariance = if let [one, other] = counted[..] { between(one, other)? } else { Fraction::integer(0) };
    Ok(Shifted { mean, shifts, variances, covariance })
}

/// Where the covariances depend on whether two indices are equal, each is a case.
fn by_coincidence(
    integrator: &mut Integrator,
    kinks: &[Kink],
    shifted: Shifted,
    others: &[Variable],
) -> Exact<Fraction> {
    let algebra = &*integrator.algebra;
    let is_delta = |&atom: &Atom| matches!(algebra.alphabet.word(atom), word @ [_, _] if word.iter().all(|&end| algebra.alphabet.is_point(end)));
    let mut atoms = shifted.variances.iter().chain([&shifted.covariance]).flat_map(Fraction::atoms);
    let Some(delta) = atoms.find(is_delta) else { return of_signs(integrator, kinks, &shifted, others) };
    let mut cases = Vec::new();
    for (value, weight) in
        [(1, Fraction::atom(delta)), (0, Fraction::integer(1).minus(&Fraction::atom(delta), &algebra.budget)?)]
    {
        let put = |scalar: &Fraction| integrator.algebra.put(scalar, delta, Fraction::integer(value));
        let (mean, covariance) = (put(&shifted.mean)?, put(&shifted.covariance)?);
        let variances = shifted.variances.iter().map(put).try_collect()?;
        let mean = by_coincidence(
            integrator,
            kinks,
            Shifted { mean, shifts: shifted.shifts.clone(), variances, covariance },
            others,
        )?;
        cases.push(integrator.algebra.product(&mean, &weight)?);
    }
    integrator.algebra.total(cases)
}

fn of_signs(integrator: &mut Integrator, kinks: &[Kink], shifted: &Shifted, others: &[Variable]) -> Exact<Fraction> {
    let Shifted { mean, shifts, variances, covariance } = shifted;
    // Indices cannot coincide in every way, and in one that is impossible these are no covariances.
    let mut signed = variances.clone();
    if shifts.len() == 2 {
        let products = [[&variances[0], &variances[1]], [covariance; 2]].map(|[a, b]| integrator.algebra.product(a, b));
        let [product, square] = products;
        signed.push(product?.minus(&square?, &integrator.algebra.budget)?);
    }
    let is_negative = |scalar: &Fraction| integrator.algebra.logic().sign(&scalar.negated()) == Sign::Positive;
    if variances.iter().any(Fraction::is_zero) || signed.iter().any(is_negative) {
        return Ok(Fraction::integer(0));
    }
    for (_, variance) in kinks.iter().zip(variances).filter(|pair| !pair.0.is_continuous) {
        if depends(integrator.algebra, variance, others) {
            return Err(Stop::unsupported("a sign is taken of what may be zero with positive probability"));
        }
        integrator.require(Predicate::of_scalar(variance.clone(), Is::Regular, &integrator.algebra.alphabet));
    }
    let mut coefficients = Vec::new();
    for (monomial, rest) in mean.numerator().grouped(|atom| shifts.contains(&atom)) {
        let orders = [0, 1].map(|at| shifts.get(at).map_or(0, |&shift| monomial.exponent(shift)));
        if (orders[0] + orders[1] + shifts.len() as i32) % 2 == 0 {
            coefficients.push((orders, mean.with_numerator(rest, &integrator.algebra.budget)?));
        }
    }
    let value = match shifts.len() {
        0 => mean.clone(),
        1 => of_one_sign(integrator.algebra, &coefficients, &variances[0])?,
        _ => of_two_signs(integrator.algebra, &coefficients, [&variances[0], &variances[1], covariance])?,
    };
    let is_fixed = |divisor: &Fraction| !depends(integrator.algebra, divisor, others);
    let divisors = value.divisors().map(Fraction::from).filter(is_fixed).collect_vec();
    for divisor in divisors {
        if !integrator.algebra.logic().is_densely_regular(&divisor.clone().into())? {
            integrator.require(Predicate::of_scalar(divisor, Is::Regular, &integrator.algebra.alphabet));
        }
    }
    Ok(value)
}

fn two_over_pi(algebra: &mut Algebra) -> Exact<Fraction> {
    let pi = pi(algebra).scalar();
    algebra.times_ratio(&algebra.reciprocal(&pi)?, 2, 1)
}

/// The mean of the sign's derivative of order `2 k + 1` is `(-1)^k (2 k - 1)!!/variance^k` times that of the first.
fn of_one_sign(algebra: &mut Algebra, coefficients: &[([i32; 2], Fraction)], variance: &Fraction) -> Exact<Fraction> {
    let (share, mut terms) = (algebra.reciprocal(variance)?, Vec::new());
    for ([order, _], coefficient) in coefficients {
        let first = algebra.product(coefficient, &share)?;
        let step = |term, k| algebra.product(&algebra.times_ratio(&term, 1 - 2 * k, 1)?, &share);
        terms.push((1..=i64::from(order / 2)).try_fold(first, step)?);
    }
    let (sum, height) = (algebra.total(terms)?, two_over_pi(algebra)?);
    if sum.is_zero() {
        return Ok(sum);
    }
    let root = root_of(algebra, &algebra.product(&height, variance)?.into())?;
    algebra.product(&sum, &root.scalar())
}

/// With `D` the determinant of the covariances, each mean of a derivative is a fraction times `2/(pi sqrt(D))`.
/// The heat equation gives it from a lower one.
fn of_two_signs(
    algebra: &mut Algebra,
    coefficients: &[([i32; 2], Fraction)],
    values: [&Fraction; 3],
) -> Exact<Fraction> {
    let atoms = [(); 3].map(|()| algebra.alphabet.formal());
    let formal = atoms.map(Fraction::atom);
    let determinant = |[first, second, between]: [&Fraction; 3]| {
        Ok::<_, Stop>(algebra.product(first, second)?.minus(&algebra.product(between, between)?, &algebra.budget)?)
    };
    let (whole, value) = (determinant(formal.each_ref())?, determinant(values)?);
    let share = algebra.times_ratio(&algebra.reciprocal(&whole)?, -1, 2)?;
    let slope = |fraction: Fraction, (atom, times): (Atom, i64)| {
        let of_root =
            algebra.product(&algebra.product(&fraction, &share)?, &whole.derivative(atom, &algebra.budget)?)?;
        algebra.times_ratio(&algebra.total([fraction.derivative(atom, &algebra.budget)?, of_root])?, times, 1)
    };
    let (by, mut terms) = (FxHashMap::from_iter(atoms.into_iter().zip(values.map(Fraction::clone))), Vec::new());
    for (orders, coefficient) in coefficients.iter().filter(|term| term.0 != [0, 0] && !value.is_zero()) {
        let (both, mut alone) = (orders[0].min(orders[1]), (orders[0] - orders[1]).abs() / 2);
        let own = usize::from(orders[1] > orders[0]);
        let first = if both > 0 {
            Fraction::integer(1)
        } else {
            alone -= 1;
            algebra.product(&formal[2].negated(), &algebra.reciprocal(&formal[own])?)?
        };
        let steps = (1..both).map(|_| (atoms[2], 1)).chain((0..alone).map(|_| (atoms[own], 2)));
        let fraction = { steps }.try_fold(first, slope)?;
        terms.push(algebra.product(coefficient, &algebra.put_all(&fraction, &by)?)?);
    }
    let sum = algebra.total(terms)?;
    let mut parts = Vec::new();
    if !sum.is_zero() {
        let (sum, root) = (algebra.product(&sum, &algebra.reciprocal(&value)?)?, root_of(algebra, &value.into())?);
        parts.push(algebra.product(&sum, &root.scalar())?);
    }
    if let Some((_, coefficient)) = coefficients.iter().find(|term| term.0 == [0, 0]) {
        let spread = root_of(algebra, &algebra.product(values[0], values[1])?.into())?.scalar();
        let correlation = algebra.product(values[2], &algebra.reciprocal(&spread)?)?;
        let angle = applied(algebra, Function::Arcsin, &correlation.into())?.scalar();
        parts.push(algebra.product(coefficient, &angle)?);
    }
    let height = two_over_pi(algebra)?;
    algebra.product(&algebra.total(parts)?, &height)
}
