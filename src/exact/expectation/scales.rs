//! Powers and logarithms of a chi-square variable, and of a Wishart determinant, which is a product of such variables.

use super::chi_square::{ChiSquare, SquaredLength};
use super::functions::Term;
use super::tails::Share;
use super::variables::{depends, field_of, has_variable, is_polynomial_in};
use super::{Event, Integrator, Variable, White, functions};
use crate::algebra::{Fraction, Monomial};
use crate::domain::{Condition, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Form, Meaning};
use crate::model::{Fold, Function};
use crate::normal::{Algebra, exp, folded, logarithm, root_of, scalar_power};
use crate::stop::MAY_DIVERGE;
use crate::{Exact, Requirement, Role, Stop, steps};

/// `factor unit^(halves/2 + power)`, perhaps times `shift + times log(unit)`.
struct Scale {
    factor: Fraction,
    halves: Size,
    power: Fraction,
    logarithm: Option<(Fraction, i64)>,
}

impl Scale {
    /// Of its product with a rest, from the mean of the unit's power and that of its logarithm under this weight.
    fn shares(
        &self,
        algebra: &mut Algebra,
        rest: &Fraction,
        moment: Fraction,
        mean_logarithm: impl FnOnce(&mut Algebra) -> Exact<Fraction>,
    ) -> Exact<Vec<Share>> {
        let beside = algebra.product(rest, &self.factor)?;
        let Some((shift, times)) = &self.logarithm else { return Ok(vec![Share { moment, beside }]) };
        let mean = mean_logarithm(algebra).and_then(|mean| algebra.times_ratio(&mean, *times, 1))?;
        let (shifted, of_logarithm) = (algebra.product(&beside, shift)?, algebra.product(&moment, &mean)?);
        Ok(vec![Share { moment, beside: shifted }, Share { moment: of_logarithm, beside }])
    }
}

pub(super) fn scaled(integrator: &mut Integrator, term: &Term, variables: &[Variable]) -> Exact<Option<Fraction>> {
    for (at, variable) in variables.iter().enumerate() {
        let mut variables = variables.to_vec();
        if !depends(integrator.algebra, &term.functions.clone().into(), std::slice::from_ref(variable)) {
            continue;
        }
        let shares = match without_length(integrator, term, variable)? {
            None => without_determinant(integrator, term, &mut variables[at])?,
            shares => shares,
        };
        if let Some(shares) = shares {
            let rest = integrator.after_stage(shares, &variables)?;
            let (integrand, changed) =
                (integrator.algebra.product(&term.functions.clone().into(), &term.rest)?, &variables[at]);
            integrator.record(|| Event::Function { integrand, mean: rest.clone() });
            if changed.law != variable.law {
                integrator.record(|| Event::Variable { letter: changed.letter, law: changed.law.clone() });
            }
            return integrator.of_scalar(rest, &variables).map(Some);
        }
    }
    Ok(None)
}

/// A scalar with the same mean and no root of a chi-square variable.
pub(super) fn without_root(integrator: &mut Integrator, scalar: &Fraction, variable: &Variable) -> Exact<Fraction> {
    let (mut parts, alone) = (Vec::new(), std::slice::from_ref(variable));
    for term in functions::terms(integrator.algebra, scalar, alone)? {
        let shares = (!term.functions.is_one()).then(|| without_length(integrator, &term, variable)).transpose()?;
        parts.push(match shares.flatten() {
            Some(shares) => integrator.after_stage(shares, alone)?,
            None => integrator.algebra.product(&term.functions.into(), &term.rest)?,
        });
    }
    integrator.algebra.total(parts)
}

/// Nothing unless each function that has the variable is one of a multiple of a power of the unit.
fn scale(algebra: &mut Algebra, functions: &Monomial, unit: &Monomial, variable: &Variable) -> Exact<Option<Scale>> {
    let alone = std::slice::from_ref(variable);
    let (own, others) = functions.split(|atom| has_variable(algebra, atom, alone));
    let mut scale =
        Scale { factor: others.into(), halves: Size::default(), power: Fraction::integer(0), logarithm: None };
    for &(atom, times) in own.powers() {
        let letter = algebra.alphabet.word(atom)[0];
        let meaning = algebra.alphabet.meaning(letter).clone();
        if Monomial::power(atom, 1) == *unit {
            scale.halves = &scale.halves + 2 * i64::from(times);
            continue;
        }
        let Some(argument) = meaning.argument().filter(|form| form.shape().is_scalar()) else { return Ok(None) };
        if let Meaning::Function(Function::Exp, _) = meaning {
            let Some([power, rest]) = in_logarithm(algebra, &argument.scalar(), unit, alone)? else { return Ok(None) };
            scale.power = algebra.total([scale.power, algebra.times_ratio(&power, times.into(), 1)?])?;
            let factor = exp(algebra, &algebra.times_ratio(&rest, times.into(), 1)?)?;
            scale.factor = algebra.product(&scale.factor, &factor)?;
            continue;
        }
        let (count, fixed) = in_unit(algebra, &argument.scalar(), unit)?;
        if depends(algebra, &fixed, alone) || !algebra.alphabet.is_real(letter) {
            return Ok(None);
        }
        let (factor, halves) = match meaning {
            Meaning::Root(_) if times == 1 => (root_of(algebra, &fixed.into())?.scalar(), Size::literal(count)),
            Meaning::Power { exponent, .. } => {
                let exponent = &exponent * times.into();
                (scalar_power(algebra, &fixed, &exponent)?, &exponent * (2 * count))
            }
            Meaning::Function(Function::Log, _) if times == 1 && scale.logarithm.is_none() => {
                scale.logarithm = Some((logarithm(algebra, &fixed)?, count));
                continue;
            }
            _ => return Ok(None),
        };
        (scale.factor, scale.halves) = (algebra.product(&scale.factor, &factor)?, &scale.halves + &halves);
    }
    Ok(Some(scale))
}

/// The slope and the constant of a real exponent that is linear in the unit's logarithm.
fn in_logarithm(
    algebra: &mut Algebra,
    exponent: &Fraction,
    unit: &Monomial,
    variables: &[Variable],
) -> Exact<Option<[Fraction; 2]>> {
    let (alphabet, unit) = (&algebra.alphabet, Form::from(Fraction::from(unit.clone())));
    let atom = exponent.atoms().into_iter().find(|&atom| alphabet.function(atom) == Some((Function::Log, &unit)));
    let Some(atom) = atom.filter(|_| alphabet.is_real_form(&exponent.clone().into())) else { return Ok(None) };
    let slope = exponent.derivative(atom, &algebra.budget)?;
    let rest = exponent.minus(&algebra.product(&slope, &Fraction::atom(atom))?, &algebra.budget)?;
    Ok(Some([slope, rest]).filter(|parts| parts.iter().all(|part| !depends(algebra, part, variables))))
}

/// The mean of a real power, which is required to be finite.
fn real_moment(integrator: &mut Integrator, law: &ChiSquare, power: &Fraction) -> Exact<Fraction> {
    let moved = integrator.algebra.total([integrator.algebra.times_ratio(&law.degrees, 1, 2)?, power.clone()])?;
    let predicate = Predicate::of_scalar(moved, Is::Positive, &integrator.algebra.alphabet);
    if integrator.algebra.logic().refutes(&predicate) {
        return Err(Stop::MayNotExist(MAY_DIVERGE));
    }
    integrator.requirements.push(Requirement { predicate, role: Role::Sufficient, reason: MAY_DIVERGE });
    law.real_moment(integrator.algebra, power)
}

/// The power of the unit that all terms have, and the rest.
fn in_unit(algebra: &Algebra, scalar: &Fraction, unit: &Monomial) -> Exact<(i64, Fraction)> {
    let content = scalar.numerator().content().0;
    let count = unit.powers().iter().map(|&(atom, times)| content.exponent(atom).div_euclid(times)).min().unwrap_or(0);
    let inverse = unit.powers().iter().map(|&(atom, times)| Monomial::power(atom, -times * count));
    let inverse = inverse.fold(Monomial::one(), |product, power| product.times(&power));
    Ok((count.into(), scalar.times(&inverse.into(), &algebra.budget)?))
}

/// The squared length is independent of the direction. Beside a polynomial of degree `d`, it has `d` more degrees.
fn without_length(integrator: &mut Integrator, term: &Term, variable: &Variable) -> Exact<Option<Vec<Share>>> {
    let Some(length) = SquaredLength::of(integrator.algebra, variable)? else { return Ok(None) };
    let (Some((unit, _)), alone) = (length.value.as_term(), std::slice::from_ref(variable)) else {
        return Ok(None);
    };
    let Some(scale) = scale(integrator.algebra, &term.functions, unit, variable)? else { return Ok(None) };
    let Scale { halves, power, .. } = &scale;
    let is_fixed = !integrator.algebra.alphabet.parts_of(&power.clone().into()).into_iter().any(|part| {
        integrator.algebra.law_of(part).is_some()
            || matches!(integrator.algebra.alphabet.meaning(part), Meaning::Auxiliary(_))
    });
    let Some(halves) = halves.as_literal().filter(|_| is_fixed) else { return Ok(None) };
    let mut shares = Vec::new();
    for (monomial, rest) in term.rest.numerator().grouped(|atom| has_variable(integrator.algebra, atom, alone)) {
        let (held, plain) = in_unit(integrator.algebra, &monomial.into(), unit)?;
        let part = integrator.algebra.product(&term.rest.with_numerator(rest, &integrator.algebra.budget)?, &plain)?;
        let (Some((plain, _)), true) = (plain.as_term(), is_polynomial_in(integrator.algebra, &part, alone)) else {
            return Ok(None);
        };
        let (degree, halves) =
            (length.weight * integrator.algebra.alphabet.degree(plain, variable.letter), halves + 2 * held);
        if degree + halves < 0 && power.is_zero() {
            let condition = length.integrable(degree + halves);
            integrator.require_for_moments(condition.clone());
            if condition.is_false() {
                return Err(Stop::MayNotExist(MAY_DIVERGE));
            }
        }
        let law = length.beside(integrator.algebra, degree)?;
        let twice =
            integrator.algebra.total([Fraction::integer(halves), integrator.algebra.times_ratio(power, 2, 1)?])?;
        let moment = match power.is_zero() {
            true => law.moment(integrator.algebra, halves)?,
            false => real_moment(integrator, &law, &integrator.algebra.times_ratio(&twice, 1, 2)?)?,
        };
        let mean_logarithm = |algebra: &mut Algebra| law.with_more(algebra, twice)?.mean_logarithm(algebra);
        shares.extend(scale.shares(integrator.algebra, &part, moment, mean_logarithm)?);
    }
    Ok(Some(shares))
}

/// A power of the determinant is the density of a Wishart law with other degrees, which the variable takes.
fn without_determinant(integrator: &mut Integrator, term: &Term, variable: &mut Variable) -> Exact<Option<Vec<Share>>> {
    let (White::Wishart { degrees }, value) = (variable.law.clone(), integrator.algebra.letter(variable.letter)?)
    else {
        return Ok(None);
    };
    let Some(letter) = integrator.algebra.alphabet.find(&Meaning::Function(Function::Determinant, value.clone()))
    else {
        return Ok(None);
    };
    let (unit, size) = (Monomial::power(integrator.algebra.alphabet.atom_of(letter), 1), &value.shape().rows);
    let Some(scale) = scale(integrator.algebra, &term.functions, &unit, variable)? else { return Ok(None) };
    let Scale { halves, power, logarithm, .. } = &scale;
    let (reals, is_beside) = (
        2 / field_of(integrator.algebra, variable.letter).alpha(),
        depends(integrator.algebra, &term.rest, std::slice::from_ref(variable)),
    );
    let more = if reals == 1 { Some(halves.clone()) } else { halves.halved() };
    let is_known = match halves.as_literal() {
        Some(_) => !is_beside || (more.is_some() && logarithm.is_none()),
        None => {
            logarithm.is_none()
                && halves.halved().is_some()
                && integrator.algebra.logic().is_at_least(halves, &Size::default())
        }
    };
    if !is_known || !power.is_zero() || integrator.algebra.alphabet.is_dependent(size) {
        return Ok(None);
    }
    integrator.require(Condition::at_least(&degrees, size).into());
    let room = Condition::greater(&(&(&(&(&degrees - size) + 1) * reals) + halves), &Size::default());
    if room.is_false() {
        return Err(Stop::MayNotExist(MAY_DIVERGE));
    } else if halves.as_literal().is_some_and(|halves| halves < 0) {
        integrator.require_for_moments(room);
    }
    let counters = integrator.algebra.alphabet.counters();
    let (row, inner) = (counters.spare(), counters.time());
    let left = &(&degrees + 1) - &Size::dim(row);
    let pivot = ChiSquare { degrees: integrator.algebra.alphabet.size(&(&left * reals)), reals };
    let each = match (halves.as_literal(), halves.halved()) {
        (Some(halves), _) => pivot.moment(integrator.algebra, halves)?.into(),
        (_, order) => {
            let step = integrator.algebra.alphabet.size(&(&left + &(&(&Size::dim(inner) + -1) * (2 / reals))));
            folded(integrator.algebra, Fold::Product, inner, &order.expect("it is known to be whole"), &step.into())?
        }
    };
    let moment = folded(integrator.algebra, Fold::Product, row, size, &each)?.scalar();
    if let Some(more) = more.filter(|_| is_beside) {
        variable.law = White::Wishart { degrees: &degrees + &more };
    }
    let mean_logarithm = |algebra: &mut Algebra| {
        let each = pivot.with_more(algebra, Fraction::integer(halves.constant()))?.mean_logarithm(algebra)?;
        Ok(steps::sum(algebra, row, size, &each.into())?.scalar())
    };
    scale.shares(integrator.algebra, &term.rest, moment, mean_logarithm).map(Some)
}
