//! Powers and logarithms of a chi-square variable, and of a Wishart determinant, which is a product of such variables.

use super::chi_square::{ChiSquare, SquaredLength};
use super::functions::Term;
use super::variables::{depends, field_of, has_variable, is_polynomial_in};
use super::{Event, Integrator, Variable, White};
use crate::algebra::{Fraction, Monomial};
use crate::domain::{Condition, Size};
use crate::exact::facts::{Is, Predicate};
use crate::exact::form::{Form, Meaning};
use crate::exact::normal::{exp, folded, logarithm, root_of, scalar_power};
use crate::exact::stop::MAY_DIVERGE;
use crate::exact::{Exact, Requirement, Role, Stop, steps};
use crate::model::{Fold, Function};

/// `factor unit^(halves/2 + power)`, perhaps times `shift + times log(unit)`.
struct Scale {
    factor: Fraction,
    halves: Size,
    power: Fraction,
    logarithm: Option<(Fraction, i64)>,
}

impl Integrator<'_> {
    pub(super) fn scaled(&mut self, term: &Term, variables: &[Variable]) -> Exact<Option<Fraction>> {
        for (at, variable) in variables.iter().enumerate() {
            let mut variables = variables.to_vec();
            if !depends(self.algebra, &term.functions.clone().into(), std::slice::from_ref(variable)) {
                continue;
            }
            let rest = match self.without_length(term, variable)? {
                None => self.without_determinant(term, &mut variables[at])?,
                rest => rest,
            };
            if let Some(rest) = rest {
                let (integrand, changed) =
                    (self.algebra.product(&term.functions.clone().into(), &term.rest)?, &variables[at]);
                self.record(|| Event::Function { integrand, mean: rest.clone() });
                if changed.law != variable.law {
                    self.record(|| Event::Variable { letter: changed.letter, law: changed.law.clone() });
                }
                return self.of_scalar(rest, &variables).map(Some);
            }
        }
        Ok(None)
    }

    /// A scalar with the same mean and no root of a chi-square variable.
    pub(super) fn without_root(&mut self, scalar: &Fraction, variable: &Variable) -> Exact<Fraction> {
        let mut parts = Vec::new();
        for term in self.terms(scalar, std::slice::from_ref(variable))? {
            let without = (!term.functions.is_one()).then(|| self.without_length(&term, variable)).transpose()?;
            parts.push(without.flatten().map_or_else(|| self.algebra.product(&term.functions.into(), &term.rest), Ok)?);
        }
        self.algebra.total(parts)
    }

    /// Nothing unless each function that has the variable is one of a multiple of a power of the unit.
    fn scale(&mut self, functions: &Monomial, unit: &Monomial, variable: &Variable) -> Exact<Option<Scale>> {
        let alone = std::slice::from_ref(variable);
        let (own, others) = functions.split(|atom| has_variable(self.algebra, atom, alone));
        let mut scale =
            Scale { factor: others.into(), halves: Size::default(), power: Fraction::integer(0), logarithm: None };
        for &(atom, times) in own.powers() {
            let letter = self.algebra.alphabet.word(atom)[0];
            let meaning = self.algebra.alphabet.meaning(letter).clone();
            if Monomial::power(atom, 1) == *unit {
                scale.halves = &scale.halves + 2 * i64::from(times);
                continue;
            }
            let Some(argument) = meaning.argument().filter(|form| form.shape().is_scalar()) else { return Ok(None) };
            if let Meaning::Function(Function::Exp, _) = meaning {
                let Some([power, rest]) = self.in_logarithm(&argument.scalar(), unit, alone)? else { return Ok(None) };
                scale.power = self.algebra.total([scale.power, self.algebra.share(&power, times.into(), 1)?])?;
                let factor = exp(self.algebra, &self.algebra.share(&rest, times.into(), 1)?)?;
                scale.factor = self.algebra.product(&scale.factor, &factor)?;
                continue;
            }
            let (count, fixed) = self.in_unit(&argument.scalar(), unit)?;
            if depends(self.algebra, &fixed, alone) || !self.algebra.alphabet.is_real(letter) {
                return Ok(None);
            }
            let (factor, halves) = match meaning {
                Meaning::Root(_) if times == 1 => {
                    (root_of(self.algebra, &fixed.into())?.scalar(), Size::literal(count))
                }
                Meaning::Power { exponent, .. } => {
                    let exponent = &exponent * times.into();
                    (scalar_power(self.algebra, &fixed, &exponent)?, &exponent * (2 * count))
                }
                Meaning::Function(Function::Log, _) if times == 1 && scale.logarithm.is_none() => {
                    scale.logarithm = Some((logarithm(self.algebra, &fixed)?, count));
                    continue;
                }
                _ => return Ok(None),
            };
            (scale.factor, scale.halves) = (self.algebra.product(&scale.factor, &factor)?, &scale.halves + &halves);
        }
        Ok(Some(scale))
    }

    /// The slope and the constant of a real exponent that is linear in the unit's logarithm.
    fn in_logarithm(
        &mut self,
        exponent: &Fraction,
        unit: &Monomial,
        variables: &[Variable],
    ) -> Exact<Option<[Fraction; 2]>> {
        let (alphabet, unit) = (&self.algebra.alphabet, Form::from(Fraction::from(unit.clone())));
        let atom = exponent.atoms().into_iter().find(|&atom| alphabet.function(atom) == Some((Function::Log, &unit)));
        let Some(atom) = atom.filter(|_| alphabet.is_real_form(&exponent.clone().into())) else { return Ok(None) };
        let slope = exponent.derivative(atom, &self.algebra.budget)?;
        let rest = exponent.minus(&self.algebra.product(&slope, &Fraction::atom(atom))?, &self.algebra.budget)?;
        Ok(Some([slope, rest]).filter(|parts| parts.iter().all(|part| !depends(self.algebra, part, variables))))
    }

    /// Requires that the power leaves it finite.
    fn real_moment(&mut self, law: &ChiSquare, power: &Fraction) -> Exact<Fraction> {
        let moved = self.algebra.total([self.algebra.share(&law.degrees, 1, 2)?, power.clone()])?;
        let predicate = Predicate::of_scalar(moved, Is::Positive, &self.algebra.alphabet);
        if self.algebra.logic().refutes(&predicate) {
            return Err(Stop::MayNotExist(MAY_DIVERGE));
        }
        self.requirements.push(Requirement { predicate, role: Role::Sufficient, reason: MAY_DIVERGE });
        law.real_moment(self.algebra, power)
    }

    /// The power of the unit that all terms have, and the rest.
    fn in_unit(&self, scalar: &Fraction, unit: &Monomial) -> Exact<(i64, Fraction)> {
        let content = scalar.numerator().content().0;
        let count =
            unit.powers().iter().map(|&(atom, times)| content.exponent(atom).div_euclid(times)).min().unwrap_or(0);
        let inverse = unit.powers().iter().map(|&(atom, times)| Monomial::power(atom, -times * count));
        let inverse = inverse.fold(Monomial::one(), |product, power| product.times(&power));
        Ok((count.into(), scalar.times(&inverse.into(), &self.algebra.budget)?))
    }

    /// The squared length is independent of the direction. Beside a polynomial of degree `d`, it has `d` more degrees.
    fn without_length(&mut self, term: &Term, variable: &Variable) -> Exact<Option<Fraction>> {
        let Some(length) = SquaredLength::of(self.algebra, variable)? else { return Ok(None) };
        let (Some((unit, _)), alone) = (length.value.as_term(), std::slice::from_ref(variable)) else {
            return Ok(None);
        };
        let Some(Scale { factor, halves, power, logarithm }) = self.scale(&term.functions, unit, variable)? else {
            return Ok(None);
        };
        let is_fixed = !self.algebra.alphabet.parts_of(&power.clone().into()).into_iter().any(|part| {
            self.algebra.law_of(part).is_some() || matches!(self.algebra.alphabet.meaning(part), Meaning::Auxiliary(_))
        });
        let Some(halves) = halves.as_literal().filter(|_| is_fixed) else { return Ok(None) };
        let mut parts = Vec::new();
        for (monomial, rest) in term.rest.numerator().grouped(|atom| has_variable(self.algebra, atom, alone)) {
            let (held, plain) = self.in_unit(&monomial.into(), unit)?;
            let part = self.algebra.product(&term.rest.with_numerator(rest, &self.algebra.budget)?, &plain)?;
            let (Some((plain, _)), true) = (plain.as_term(), is_polynomial_in(self.algebra, &part, alone)) else {
                return Ok(None);
            };
            let (degree, halves) =
                (length.weight * self.algebra.alphabet.degree(plain, variable.letter), halves + 2 * held);
            if degree + halves < 0 && power.is_zero() {
                let condition = length.integrable(degree + halves);
                self.require_for_moments(condition.clone());
                if condition.is_false() {
                    return Err(Stop::MayNotExist(MAY_DIVERGE));
                }
            }
            let law = length.beside(self.algebra, degree)?;
            let twice = self.algebra.total([Fraction::integer(halves), self.algebra.share(&power, 2, 1)?])?;
            let mut moment = match power.is_zero() {
                true => law.moment(self.algebra, halves)?,
                false => self.real_moment(&law, &self.algebra.share(&twice, 1, 2)?)?,
            };
            if let Some((shift, times)) = &logarithm {
                let mean = law.with_more(self.algebra, twice)?.mean_logarithm(self.algebra)?;
                moment = self
                    .algebra
                    .product(&moment, &self.algebra.total([shift.clone(), self.algebra.share(&mean, *times, 1)?])?)?;
            }
            parts.push(self.algebra.product(&part, &moment)?);
        }
        self.algebra.product(&self.algebra.total(parts)?, &factor).map(Some)
    }

    /// A power of the determinant is the density of a Wishart law with other degrees, which the variable takes.
    fn without_determinant(&mut self, term: &Term, variable: &mut Variable) -> Exact<Option<Fraction>> {
        let (White::Wishart { degrees }, value) = (variable.law.clone(), self.algebra.letter(variable.letter)?) else {
            return Ok(None);
        };
        let Some(letter) = self.algebra.alphabet.find(&Meaning::Function(Function::Determinant, value.clone())) else {
            return Ok(None);
        };
        let (unit, size) = (Monomial::power(self.algebra.alphabet.atom_of(letter), 1), &value.shape().rows);
        let Some(Scale { factor, halves, power, logarithm }) = self.scale(&term.functions, &unit, variable)? else {
            return Ok(None);
        };
        let (reals, is_beside) = (
            2 / field_of(self.algebra, variable.letter).alpha(),
            depends(self.algebra, &term.rest, std::slice::from_ref(variable)),
        );
        let more = if reals == 1 { Some(halves.clone()) } else { halves.halved() };
        let is_known = match halves.as_literal() {
            Some(_) => !is_beside || (more.is_some() && logarithm.is_none()),
            None => {
                logarithm.is_none()
                    && halves.halved().is_some()
                    && self.algebra.logic().is_at_least(&halves, &Size::default())
            }
        };
        if !is_known || !power.is_zero() || self.algebra.alphabet.is_dependent(size) {
            return Ok(None);
        }
        self.require(Condition::at_least(&degrees, size).into());
        let room = Condition::greater(&(&(&(&(&degrees - size) + 1) * reals) + &halves), &Size::default());
        if room.is_false() {
            return Err(Stop::MayNotExist(MAY_DIVERGE));
        } else if halves.as_literal().is_some_and(|halves| halves < 0) {
            self.require_for_moments(room);
        }
        let counters = self.algebra.alphabet.counters();
        let (row, inner) = (counters.spare(), counters.time());
        let left = &(&degrees + 1) - &Size::dim(row);
        let pivot = ChiSquare { degrees: self.algebra.alphabet.size(&(&left * reals)), reals };
        let each = match (halves.as_literal(), halves.halved()) {
            (Some(halves), _) => pivot.moment(self.algebra, halves)?.into(),
            (_, order) => {
                let step = self.algebra.alphabet.size(&(&left + &(&(&Size::dim(inner) + -1) * (2 / reals))));
                folded(self.algebra, Fold::Product, inner, &order.expect("it is known to be whole"), &step.into())?
            }
        };
        let mut moment = folded(self.algebra, Fold::Product, row, size, &each)?.scalar();
        if let Some((shift, times)) = logarithm {
            let each =
                pivot.with_more(self.algebra, Fraction::integer(halves.constant()))?.mean_logarithm(self.algebra)?;
            let mean = steps::sum(self.algebra, row, size, &each.into())?.scalar();
            moment =
                self.algebra.product(&moment, &self.algebra.total([shift, self.algebra.share(&mean, times, 1)?])?)?;
        }
        if let Some(more) = more.filter(|_| is_beside) {
            variable.law = White::Wishart { degrees: &degrees + &more };
        }
        [factor, moment]
            .iter()
            .try_fold(term.rest.clone(), |product, next| self.algebra.product(&product, next))
            .map(Some)
    }
}
