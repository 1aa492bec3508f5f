//! A triangular recurrence whose coefficients change in time. Gosper's method proposes a solution in hypergeometric
//! terms, which counts only once it has been put into the recurrence.

use itertools::Itertools;

use super::aligned;
use super::hypergeometric::relations;
use super::recurrence::Recurrence;
use crate::algebra::{Fraction, Polynomial};
use crate::domain::{Condition, DimId, Size};
use crate::form::{Alphabet, Form, Meaning};
use crate::normal::{Algebra, factorial, reindexed, scalar_power};
use crate::{Exact, Stop, zero};

/// A coefficient may be zero at the first times, so the solution may have to start at a later one.
const MOST_SKIPPED: i64 = 2;
/// How far apart two factors may be that telescope.
const MOST_SHIFT: i64 = 12;
const STEPS: i64 = 3_000_000;

fn unsolved() -> Stop {
    Stop::unsupported("the recurrence has no solution in hypergeometric terms")
}

/// The first sequence at a time, which counts from 1.
pub(super) fn solution(algebra: &mut Algebra, recurrence: &Recurrence, end: &Size) -> Exact<Option<Fraction>> {
    let order = recurrence.blocks().into_iter().rev().collect_vec();
    if order.iter().any(|block| block.len() > 1) {
        return Ok(None);
    }
    for skipped in 0..=MOST_SKIPPED {
        if !algebra.logic().is_at_least(end, &Size::literal(skipped + 1)) {
            break;
        }
        let value = algebra.attempt(STEPS, |algebra| {
            let mut terms = Terms { time: algebra.alphabet.counters().time(), algebra };
            let later = (0..skipped).try_fold(recurrence.clone(), |earlier, _| terms.a_step_later(&earlier))?;
            terms.solved(&later, &order.concat()).and_then(|value| terms.at(&value, end + -skipped))
        })?;
        if value.is_some() {
            return Ok(value);
        }
    }
    Ok(None)
}

/// Scalars as functions of the time.
struct Terms<'a> {
    algebra: &'a mut Algebra,
    time: DimId,
}

impl Terms<'_> {
    fn level(&mut self, scalar: Fraction) -> Exact<Fraction> {
        Ok(aligned(self.algebra, &scalar.into())?.scalar())
    }

    fn at(&mut self, scalar: &Fraction, time: Size) -> Exact<Fraction> {
        let moved = reindexed(self.algebra, &scalar.clone().into(), &[(self.time, time)])?;
        self.level(moved.scalar())
    }

    fn shifted(&mut self, scalar: &Fraction, by: i64) -> Exact<Fraction> {
        self.at(scalar, &Size::dim(self.time) + by)
    }

    fn quotient(&mut self, above: &Fraction, below: &Fraction) -> Exact<Fraction> {
        let quotient = self.algebra.product(above, &self.algebra.reciprocal(below)?)?;
        self.level(quotient)
    }

    fn combination<'f>(&mut self, pairs: impl IntoIterator<Item = [&'f Fraction; 2]>) -> Exact<Fraction> {
        let terms: Vec<_> = pairs.into_iter().map(|[left, right]| self.algebra.product(left, right)).try_collect()?;
        let sum = Fraction::sum(terms, &self.algebra.budget)?;
        self.level(sum)
    }

    fn a_step_later(&mut self, Recurrence { rows, starts }: &Recurrence) -> Exact<Recurrence> {
        let mut later = Recurrence { rows: Vec::new(), starts: Vec::new() };
        for row in rows {
            let first: Vec<_> = row.iter().map(|term| self.at(&term.1, Size::one())).try_collect()?;
            later.starts.push(self.combination(first.iter().zip(row).map(|(first, term)| [first, &starts[term.0]]))?);
            later.rows.push(row.iter().map(|term| self.shifted(&term.1, 1).map(|next| (term.0, next))).try_collect()?);
        }
        Ok(later)
    }

    /// Each sequence comes after those that it needs.
    fn solved(&mut self, Recurrence { rows, starts }: &Recurrence, order: &[usize]) -> Exact<Fraction> {
        let (mut values, one) = (vec![Fraction::integer(0); rows.len()], Fraction::integer(1));
        for &own in order {
            let added =
                self.combination(rows[own].iter().map(|(other, coefficient)| [coefficient, &values[*other]]))?;
            values[own] = match rows[own].iter().find(|term| term.0 == own) {
                None => self.shifted(&added, -1)?,
                Some((_, ratio)) => {
                    let (free, forced) = (self.with_ratio(ratio)?, self.forced(ratio, &added)?);
                    let lacking = starts[own].minus(&self.at(&forced, Size::one())?, &self.algebra.budget)?;
                    self.combination([[&forced, &one], [&lacking, &free]])?
                }
            };
            let next = self.combination(rows[own].iter().map(|(other, coefficient)| [coefficient, &values[*other]]))?;
            let sides = [(self.shifted(&values[own], 1)?, &next), (self.at(&values[own], Size::one())?, &starts[own])];
            for (left, right) in sides {
                let gap = Form::from(self.level(left.minus(right, &self.algebra.budget)?)?);
                zero::quickly_reduced(self.algebra, &gap)?.is_zero().then_some(()).ok_or_else(unsolved)?;
            }
            self.ensure_defined(&values[own])?;
        }
        Ok(values.swap_remove(0))
    }

    /// Requires that the scalar has a value at every time.
    fn ensure_defined(&self, scalar: &Fraction) -> Exact<()> {
        for part in self.algebra.alphabet.parts_of(&scalar.clone().into()) {
            let count = match self.algebra.alphabet.meaning(part) {
                Meaning::Factorial { argument, stride } => argument + (stride - 1),
                Meaning::Power { base, exponent } if !base.shape().is_scalar() => exponent.clone(),
                _ => continue,
            };
            self.algebra.ensure(&Condition::non_negative(&count).into())?;
        }
        self.algebra.ensure_divisors(scalar)
    }

    /// The factors that have the time in them with their exponents, and what is left, which must be constant.
    fn factors(&mut self, scalar: &Fraction) -> Exact<(Vec<(Fraction, i32)>, Fraction)> {
        let (time, mut factors, mut rest) = (Alphabet::dim_atom(self.time), Vec::new(), scalar.clone());
        let below = scalar.factors().iter().map(|(factor, exponent)| (factor, -(*exponent as i32)));
        for (polynomial, power) in below.chain([(scalar.numerator(), 1)]) {
            let parts = polynomial.fully_factored(&self.algebra.budget)?;
            let all = parts.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
            let all = all.chain([(Polynomial::atom(time), parts.monomial.exponent(time))]);
            let moving = all.filter(|(factor, exponent)| *exponent != 0 && factor.atoms().contains(&time));
            factors.extend(moving.map(|(factor, exponent)| (Fraction::from(factor), exponent * power)));
        }
        for (factor, exponent) in &factors {
            rest = self.power(factor, -exponent).and_then(|power| self.algebra.product(&rest, &power))?;
        }
        if self.algebra.alphabet.varies(&rest.clone().into(), self.time) {
            Err(unsolved())
        } else {
            Ok((factors, rest))
        }
    }

    fn power(&self, base: &Fraction, exponent: i32) -> Exact<Fraction> {
        let base = if exponent < 0 { self.algebra.reciprocal(base)? } else { base.clone() };
        Ok(base.pow(exponent.unsigned_abs(), &self.algebra.budget)?)
    }

    /// The term that starts at 1 and is multiplied by this at each step, in factorials and a power.
    fn with_ratio(&mut self, ratio: &Fraction) -> Exact<Fraction> {
        let ((factors, constant), steps) = (self.factors(ratio)?, &Size::dim(self.time) + -1);
        let mut term = scalar_power(self.algebra, &constant, &steps)?;
        for (factor, exponent) in factors {
            let size = self.algebra.alphabet.as_size(factor.numerator()).ok_or_else(unsolved)?;
            let before = size.with(self.time, &Size::default());
            let stride = match (&size.with(self.time, &Size::one()) - &before).as_literal() {
                Some(1) => 1,
                Some(2) if before.as_literal().is_some() => 2,
                _ => return Err(unsolved()),
            };
            self.algebra.logic().is_at_least(&before, &Size::literal(1 - stride)).then_some(()).ok_or_else(unsolved)?;
            let [all, first] =
                [size.with(self.time, &steps), before].map(|last| factorial(self.algebra, &last, stride));
            let factors = self.quotient(&all?, &first?)?;
            term = self.algebra.product(&term, &self.power(&factors, exponent)?)?;
        }
        self.level(term)
    }

    /// One solution of `next = ratio this + added`.
    fn forced(&mut self, ratio: &Fraction, added: &Fraction) -> Exact<Fraction> {
        let (alphabet, mut parts) = (&self.algebra.alphabet, Vec::new());
        let groups = added.numerator().grouped(|atom| match alphabet.scalar_letter(atom) {
            Some(letter) => alphabet.dims_in(letter).contains(&self.time),
            None => !alphabet.word(atom).is_empty(),
        });
        for (monomial, rest) in groups {
            let term = added.with_numerator(rest.scaled(&monomial, &1.into()), &self.algebra.budget)?;
            let (later, next_ratio) = (self.shifted(&term, 1)?, self.shifted(ratio, 1)?);
            let growth = self.quotient(&later, &term).and_then(|growth| self.quotient(&growth, &next_ratio))?;
            parts.push([self.certificate(&growth)?, self.quotient(&term, ratio)?]);
        }
        self.combination(parts.iter().map(<[_; 2]>::each_ref))
    }

    /// For a term with this ratio, the rational multiple of it whose difference is the term.
    fn certificate(&mut self, ratio: &Fraction) -> Exact<Fraction> {
        let (factors, constant) = self.factors(ratio)?;
        let side = |sign: i32| {
            let copies = |(factor, exponent): &(Fraction, i32)| vec![factor.clone(); (sign * exponent).max(0) as usize];
            factors.iter().flat_map(copies).collect_vec()
        };
        let (mut above, mut below, mut polynomial) = (side(1), side(-1), Fraction::integer(1));
        for shift in 0..=MOST_SHIFT {
            for at in (0..above.len()).rev() {
                let earlier = self.shifted(&above[at], -shift)?;
                let Some(other) = below.iter().position(|factor| *factor == earlier) else { continue };
                below.swap_remove(other);
                let factor = above.swap_remove(at);
                for back in 1..=shift {
                    polynomial =
                        self.shifted(&factor, -back).and_then(|part| self.algebra.product(&polynomial, &part))?;
                }
            }
        }
        let product = |factors: Vec<Fraction>, start| {
            factors.iter().try_fold(start, |product, factor| self.algebra.product(&product, factor))
        };
        let (above, below) = (product(above, constant)?, product(below, Fraction::integer(1))?);
        let (below, time) = (self.shifted(&below, -1)?, Alphabet::dim_atom(self.time));
        let degrees = 0..=polynomial.numerator().leading(time).0 + 2;
        let powers: Vec<_> = degrees.map(|degree| self.power(&Fraction::atom(time), degree)).try_collect()?;
        let mut images = vec![Form::from(polynomial.negated())];
        for power in &powers {
            let later = self.shifted(power, 1)?;
            images.push(self.combination([[&above, &later], [&below.negated(), power]])?.into());
        }
        let weights = relations(self.algebra, self.time, &images)?.into_iter().find(|weights| !weights[0].is_zero());
        let weights = weights.ok_or_else(unsolved)?;
        let unknown = self.combination(weights[1..].iter().zip(&powers).map(<[_; 2]>::from))?;
        let [above, below] = [[&below, &unknown], [&polynomial, &weights[0]]].map(|[a, b]| self.algebra.product(a, b));
        self.quotient(&above?, &below?)
    }
}
