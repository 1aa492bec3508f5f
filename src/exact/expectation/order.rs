//! Moments of symbolic order: of a squared length, and of a linear form in normal variables or in a point of the sphere.
//!
//! Each is a power of a variable that is independent of the rest, so it becomes a factor of a polynomial's mean.

use itertools::Itertools;

use super::chi_square::{ChiSquare, SquaredLength};
use super::tails::Share;
use super::variables::{field_of, has_variable, is_variable};
use super::{Integrator, Variable, White, functions};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::diagram::Field;
use crate::domain::{Condition, Shape, Size};
use crate::form::{Form, Letter};
use crate::model::{Function, Property};
use crate::normal::{
    Algebra, Substitution, as_exponential, bases, factorial, replace, root_of, scalar_power, substitute,
};
use crate::{Exact, Is, Predicate, Stop};

fn beyond() -> Stop {
    Stop::unsupported(
        "a moment of symbolic order is known only for a chi-square, a centred normal or a sphere variable",
    )
}

fn has_letter(algebra: &Algebra, atom: Atom, letter: Letter) -> bool {
    algebra.alphabet.mentions(algebra.alphabet.word(atom), |part| part == letter)
}

fn random_powers(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> Vec<Atom> {
    let alphabet = &algebra.alphabet;
    // That of a determinant has a rule of its own.
    let is_plain = |(base, _): (Form, _)| alphabet.values_of(Function::Determinant, &base).is_empty();
    scalar
        .atoms()
        .into_iter()
        .filter(|&atom| as_exponential(algebra, atom).is_some_and(is_plain) && has_variable(algebra, atom, variables))
        .collect()
}

/// A form with the same mean and no random base under a symbolic exponent.
pub(super) fn without_orders(integrator: &mut Integrator, form: Form, variables: &mut Vec<Variable>) -> Exact<Form> {
    if !integrator.algebra.alphabet.has_counters() {
        return Ok(form);
    }
    let scalar = integrator.algebra.close(&form)?;
    let powers = random_powers(integrator.algebra, &scalar, variables);
    if powers.is_empty() {
        return Ok(form);
    } else if scalar
        .factors()
        .iter()
        .any(|factor| !random_powers(integrator.algebra, &factor.0.clone().into(), variables).is_empty())
    {
        return Err(beyond());
    }
    let mut shares = Vec::new();
    for (monomial, rest) in scalar.numerator().grouped(|atom| powers.contains(&atom)) {
        let term = scalar.with_numerator(rest.scaled(&monomial, &1.into()), &integrator.algebra.budget)?;
        match monomial.is_one() {
            true => shares.push(Share { moment: Fraction::integer(1), beside: term }),
            false => shares.extend(of_order(integrator, term, variables)?),
        }
    }
    let rest = integrator.after_stage(shares, variables)?;
    integrator.algebra.open(rest, form.shape())
}

/// Averages the random powers out of a term that has the same ones throughout.
fn of_order(integrator: &mut Integrator, mut term: Fraction, variables: &mut Vec<Variable>) -> Exact<Vec<Share>> {
    let first = random_powers(integrator.algebra, &term, variables)[0];
    let base = as_exponential(integrator.algebra, first).expect("it was chosen for that").0;
    let parts = integrator.algebra.alphabet.parts_of(&base);
    let inside = variables.iter().filter(|variable| parts.contains(&variable.letter)).cloned().collect_vec();
    if let [Variable { letter, law: White::Haar }] = inside[..] {
        return on_sphere(integrator, &term, letter, variables);
    }
    let is_real_normal =
        |variable: &Variable| variable.law == White::Gaussian && integrator.algebra.alphabet.is_real(variable.letter);
    let mut variance = Fraction::integer(1);
    let linear = inside
        .iter()
        .all(is_real_normal)
        .then(|| linear_factor(integrator.algebra, &base.scalar(), &inside))
        .transpose()?
        .flatten();
    let variable = match (linear, &inside[..]) {
        (_, [only]) if integrator.algebra.alphabet.shape(&[only.letter]).is_scalar() => only.clone(),
        (Some(linear), _) => {
            let letter;
            (term, letter, variance) = along(integrator, &term, &linear, &inside)?;
            Variable { letter, law: White::Gaussian }
        }
        (None, [only]) => only.clone(),
        _ => return Err(beyond()),
    };
    let shares = radially(integrator.algebra, &term, &variable, &variance, variables)?;
    let is_done = shares.iter().all(|share| random_powers(integrator.algebra, &share.beside, variables).is_empty());
    if is_done { Ok(shares) } else { Err(beyond()) }
}

/// The real linear form in the variables of which the base is a power, up to a fixed factor.
fn linear_factor(algebra: &mut Algebra, base: &Fraction, variables: &[Variable]) -> Exact<Option<Fraction>> {
    let (parts, alphabet) = (base.numerator().fully_factored(&algebra.budget)?, &algebra.alphabet);
    let degree =
        |monomial: &Monomial| variables.iter().map(|variable| alphabet.degree(monomial, variable.letter)).sum::<i64>();
    let atoms = parts.monomial.powers().iter().map(|power| Polynomial::atom(power.0));
    let mut factors = atoms.chain(parts.factors.into_iter().map(|factor| factor.0));
    let linear = factors
        .find(|factor| factor.terms().iter().all(|term| degree(&term.0) == 1) && algebra.logic().is_real(factor));
    Ok(linear.map(Fraction::from))
}

/// Each variable is its regression on the linear form, plus an independent rest. The form becomes a letter, with a variance.
fn along(
    integrator: &mut Integrator,
    term: &Fraction,
    linear: &Fraction,
    variables: &[Variable],
) -> Exact<(Fraction, Letter, Fraction)> {
    let mean = |integrator: &mut Integrator, form: Form| functions::gaussian_mean(integrator.algebra, &form, variables);
    let alphabet = &integrator.algebra.alphabet;
    let is_hidden = |letter: Letter| alphabet.parts(letter)[1..].iter().any(|part| is_variable(*part, variables));
    if alphabet.letters_of(&linear.clone().into()).into_iter().any(is_hidden) || linear.divisor_atoms().next().is_some()
    {
        return Err(beyond());
    }
    let variance = mean(integrator, integrator.algebra.product(linear, linear)?.into())?.scalar();
    integrator.algebra.ensure(&Predicate::of_scalar(variance.clone(), Is::Regular, &integrator.algebra.alphabet))?;
    let (letter, mut by) = (integrator.algebra.auxiliary(Shape::scalar(), Property::General)?, Substitution::default());
    let gap = integrator.algebra.letter(letter)?.scalar().minus(linear, &integrator.algebra.budget)?;
    let share = integrator.algebra.product(&gap, &integrator.algebra.reciprocal(&variance)?)?;
    for variable in variables {
        let value = integrator.algebra.letter(variable.letter)?;
        let covariance = mean(integrator, integrator.algebra.scale(&value, linear)?)?;
        by.insert(
            variable.letter,
            integrator.algebra.add(covariance.shape(), [value, integrator.algebra.scale(&covariance, &share)?])?,
        );
    }
    Ok((substitute(integrator.algebra, &term.clone().into(), &mut by)?.scalar(), letter, variance))
}

/// A point of the sphere is a normal vector over its length, which is independent of it.
fn on_sphere(
    integrator: &mut Integrator,
    term: &Fraction,
    letter: Letter,
    variables: &mut Vec<Variable>,
) -> Exact<Vec<Share>> {
    let shape = integrator.algebra.alphabet.shape(&[letter]);
    if !shape.cols.is_one() || !integrator.algebra.alphabet.is_real(letter) {
        return Err(beyond());
    }
    let (normal, mut shares) = (integrator.variable(&shape, White::Gaussian, Field::Real, variables)?, Vec::new());
    if term.divisor_atoms().any(|atom| has_letter(integrator.algebra, atom, letter)) {
        return Err(beyond());
    }
    for (monomial, rest) in term.numerator().grouped(|atom| has_letter(integrator.algebra, atom, letter)) {
        let degree = homogeneous_degree(integrator.algebra, &monomial, letter)?;
        let times = |own: &Monomial| term.with_numerator(rest.scaled(own, &1.into()), &integrator.algebra.budget);
        let Some(half) = degree.halved() else {
            (&degree + 1).halved().ok_or_else(beyond)?;
            let beside = times(&monomial.part(|atom| as_exponential(integrator.algebra, atom).is_none()))?;
            shares.push(Share { moment: Fraction::integer(0), beside });
            continue;
        };
        let piece = times(&monomial)?;
        let piece = replace(integrator.algebra, &piece.into(), letter, normal.clone())?.scalar();
        let law = ChiSquare { degrees: integrator.algebra.alphabet.size(&shape.rows), reals: 1 };
        let (own, length) = (of_order(integrator, piece, variables)?, law.symbolic_moment(integrator.algebra, &half)?);
        for Share { moment, beside } in own {
            let moment = integrator.algebra.product(&moment, &integrator.algebra.reciprocal(&length)?)?;
            shares.push(Share { moment, beside });
        }
    }
    Ok(shares)
}

/// The degree in a letter, which may stand in the base of a power but in no other compound letter.
fn homogeneous_degree(algebra: &Algebra, monomial: &Monomial, letter: Letter) -> Exact<Size> {
    let (alphabet, mut degree) = (&algebra.alphabet, Size::default());
    for &(atom, exponent) in monomial.powers() {
        let own = match as_exponential(algebra, atom) {
            Some((base, dim)) => {
                let (base, has_it) = (base.scalar(), |atom| has_letter(algebra, atom, letter));
                let degrees: Vec<_> = base
                    .numerator()
                    .terms()
                    .iter()
                    .map(|term| homogeneous_degree(algebra, &term.0, letter))
                    .try_collect()?;
                let degree = degrees
                    .iter()
                    .all_equal_value()
                    .ok()
                    .and_then(Size::as_literal)
                    .filter(|_| !base.divisor_atoms().any(has_it));
                &Size::dim(dim) * degree.ok_or_else(beyond)?
            }
            None if alphabet.word(atom).iter().any(|&other| alphabet.parts(other)[1..].contains(&letter)) => {
                return Err(beyond());
            }
            None => Size::literal(alphabet.degree(&Monomial::power(atom, 1), letter)),
        };
        degree = &degree + &(&own * exponent.into());
    }
    Ok(degree)
}

/// The atoms whose product is the variable's squared length, or for a real normal scalar that scalar.
fn radius(algebra: &mut Algebra, variable: &Variable) -> Exact<Monomial> {
    let value = algebra.letter(variable.letter)?;
    let radius = match variable.law {
        White::Gaussian if value.shape().is_scalar() && algebra.alphabet.is_real(variable.letter) => value.scalar(),
        _ => SquaredLength::of(algebra, variable)?.ok_or_else(beyond)?.value,
    };
    radius.as_term().map(|term| term.0.clone()).ok_or_else(beyond)
}

/// Where each random base is a multiple of a power of the radius: for `g` of degree `d` in `m` real entries,
/// `E[radius^k g]` is `E[g] (m + d) (m + d + 2) ...`. A real scalar is averaged altogether.
fn radially(
    algebra: &mut Algebra,
    term: &Fraction,
    variable: &Variable,
    variance: &Fraction,
    variables: &[Variable],
) -> Exact<Vec<Share>> {
    let (letter, radius, budget) = (variable.letter, radius(algebra, variable)?, algebra.budget.clone());
    let (unit, mut shares) = (radius.powers()[0].0, Vec::new());
    if term.factors().iter().flat_map(|factor| factor.0.atoms()).any(|atom| has_letter(algebra, atom, letter)) {
        return Err(beyond());
    }
    let without = |monomial: &Monomial, count: i32| {
        radius.powers().iter().fold(monomial.clone(), |rest, power| rest.over(&Monomial::power(power.0, count)))
    };
    for (monomial, rest) in term.numerator().grouped(|atom| has_letter(algebra, atom, letter)) {
        let (powers, plain) = monomial.split(|atom| as_exponential(algebra, atom).is_some());
        let held = radius.powers().iter().map(|power| plain.exponent(power.0)).min().unwrap_or(0);
        let (mut order, plain) = (Size::literal(held.into()), without(&plain, held));
        let mut value = term.with_numerator(rest.scaled(&plain, &1.into()), &budget)?;
        for (dim, base) in bases(algebra, &powers)? {
            let count = base.numerator().leading(unit).0;
            let fixed = base.times(&without(&Monomial::one(), count).into(), &budget)?;
            if fixed
                .atoms()
                .into_iter()
                .any(|atom| has_letter(algebra, atom, letter) || has_variable(algebra, atom, variables))
            {
                return Err(beyond());
            }
            value = scalar_power(algebra, &fixed, &Size::dim(dim)).and_then(|power| algebra.product(&value, &power))?;
            order = &order + &(&Size::dim(dim) * count.into());
        }
        let degree = homogeneous_degree(algebra, &plain, letter)?.constant();
        if plain.powers().iter().any(|power| power.1 < 0) {
            return Err(beyond());
        }
        shares.push(Share { moment: moment(algebra, variable, &order, degree, variance)?, beside: value });
    }
    Ok(shares)
}

fn moment(
    algebra: &mut Algebra,
    variable: &Variable,
    order: &Size,
    degree: i64,
    variance: &Fraction,
) -> Exact<Fraction> {
    let (shape, reals) = (algebra.alphabet.shape(&[variable.letter]), 2 / field_of(algebra, variable.letter).alpha());
    algebra.ensure(&Condition::non_negative(order).into())?;
    if variable.law == White::Gaussian && shape.is_scalar() && reals == 1 {
        let even = factorial(algebra, &(order + -1), 2)?;
        let spread = match (order.halved(), (order + 1).halved()) {
            (Some(half), _) => scalar_power(algebra, variance, &half)?,
            (_, Some(_)) => Fraction::integer(0),
            _ => {
                let root = root_of(algebra, &variance.clone().into())?.scalar();
                let both = [scalar_power(algebra, &root, order)?, scalar_power(algebra, &root.negated(), order)?];
                algebra.product(&Fraction::sum(both, &algebra.budget)?, &algebra.reciprocal(&Fraction::integer(2))?)?
            }
        };
        return algebra.product(&even, &spread);
    }
    let length = SquaredLength::of(algebra, variable)?.ok_or_else(beyond)?;
    length.beside(algebra, length.weight * degree)?.symbolic_moment(algebra, order)
}
