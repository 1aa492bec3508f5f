//! The leading term of an infinite sum whose term is rational in powers of its index `j`.
//!
//! A denominator whose terms have one sign is comparable to the largest of them. So the mass `j^(a + 1)/Q(j)` of an octave
//! rises and falls along a concave polygon in `log(j)`, and the sum comes from its top.

use std::cmp::Ordering;

use itertools::Itertools;

use super::expander::Expander;
use super::order::Order;
use super::series::Series;
use crate::algebra::{Atom, Fraction};
use crate::domain::{Shape, Size};
use crate::evaluation::{Evaluation, steps};
use crate::facts::{Is, Predicate, Sign};
use crate::form::{Alphabet, Form, Letter, Slot};
use crate::model::{NodeId, Property};
use crate::normal::{PowerTerm, as_powers, gamma, pi, real_power};
use crate::{Exact, Role, Stop};

const DIVERGES: &str = "an infinite sum diverges";
const UNFIT: &str = "the term of an infinite sum is not rational in fixed powers of its index";
/// The sum of `j^-s` has a closed form for even `s` up to this.
const LARGEST_EVEN: i64 = 40;

#[derive(Clone)]
pub(in crate::evaluation) struct InfiniteSum {
    /// What stands for it in the forms of the context.
    pub letter: Letter,
    pub term: Fraction,
    index: Atom,
    first: Fraction,
}

/// A power of the index, with the leading term of its coefficient.
struct Summand {
    exponent: Fraction,
    order: Order,
    lead: Fraction,
}

pub(in crate::evaluation) fn infinite_sum(
    context: &mut Evaluation,
    counter: usize,
    first: NodeId,
    body: NodeId,
) -> Exact<Form> {
    let first = steps::count(context, first)?;
    if context.infinite_sums.is_none() {
        return Err(Stop::unsupported("an infinite sum has only a rate, and none under `diff`, `min` or `limit`"));
    } else if !context.algebra.logic().is_at_least(&first, &Size::one()) {
        return Err(Stop::unsupported("an infinite sum must start at 1 or later"));
    }
    let (term, variable) = steps::general_term(context, counter, body)?;
    let (algebra, parts) = (&context.algebra, context.algebra.alphabet.parts_of(&term));
    // The letter would hide them from the mean or the sum around it.
    if parts.iter().any(|&part| algebra.law_of(part).is_some())
        || algebra.alphabet.has_index(&parts, |slot| matches!(slot, Slot::Free(_)))
        || !algebra.alphabet.is_real_form(&term)
    {
        return Err(Stop::unsupported(
            "the term of an infinite sum must be real, with no other index and nothing random",
        ));
    }
    let (term, first) = (term.scalar(), algebra.alphabet.size(&first));
    let known = context.infinite_sums.iter().flatten().find(|sum| sum.term == term && sum.first == first);
    let letter = match known {
        Some(sum) => sum.letter,
        None => {
            let letter = context.algebra.auxiliary(Shape::scalar(), Property::General)?;
            let sum = InfiniteSum { letter, term, index: Alphabet::dim_atom(variable), first };
            context.infinite_sums.iter_mut().for_each(|sums| sums.push(sum.clone()));
            letter
        }
    };
    context.algebra.letter(letter)
}

impl Expander<'_, '_> {
    /// Expands every infinite sum, since one that cancels must converge too.
    pub(super) fn expand_sums(&mut self) -> Exact<()> {
        for sum in self.context.infinite_sums.clone().unwrap_or_default() {
            let series = self.of_sum(&sum)?;
            self.known.insert(sum.letter, series);
        }
        Ok(())
    }

    fn of_sum(&mut self, sum: &InfiniteSum) -> Exact<Series> {
        let above = self.summands(&sum.term.numerator().clone().into(), sum.index)?;
        let mut below = self.summands(&sum.term.denominator(&self.context.algebra.budget)?.into(), sum.index)?;
        let signs: Vec<_> = below.iter().map(|term| self.sign(&term.lead)).try_collect()?;
        let Ok(&sign) = signs.iter().all_equal_value() else {
            return Err(Stop::unsupported("the denominator in an infinite sum has terms of both signs"));
        };
        let signed = |scalar: &Fraction| if sign.is_lt() { scalar.negated() } else { scalar.clone() };
        below.iter_mut().for_each(|term| term.lead = signed(&term.lead));
        if let Some((top, bottom)) = above.last().zip(below.last()) {
            let fall = self.slope(&top.exponent, bottom)?.negated();
            let converges = Predicate::of_scalar(fall, Is::Positive, &self.context.algebra.alphabet);
            if self.context.algebra.logic().refutes(&converges) {
                return Err(Stop::divergent(DIVERGES, Fraction::integer(1).into()));
            }
            self.context.require(&converges, Role::Domain, DIVERGES)?;
        }
        let mut parts = Vec::new();
        for term in above {
            let (order, constant) = self.of_power(&term.exponent, &below, &sum.first)?;
            let algebra = &self.context.algebra;
            let order = order.plus(&Fraction::integer(1), &term.order, algebra)?;
            let lead = Series::term(order.clone(), algebra.product(&signed(&term.lead), &constant)?);
            parts.push(Series { rests: vec![order], ..lead });
        }
        self.sum(parts)
    }

    /// By rising exponent, without those that are zero.
    fn summands(&mut self, polynomial: &Fraction, index: Atom) -> Exact<Vec<Summand>> {
        let (mut sorted, mut summands) = (Vec::<PowerTerm>::new(), Vec::new());
        for term in as_powers(&mut self.context.algebra, polynomial, index)?.ok_or_else(|| Stop::unsupported(UNFIT))? {
            if self.moves(&term.exponent.clone().into()) {
                return Err(Stop::unsupported(UNFIT));
            }
            let places: Vec<_> =
                sorted.iter().map(|other| self.compare_scalars(&other.exponent, &term.exponent)).try_collect()?;
            match places.iter().position(|place| place.is_ge()) {
                Some(at) if places[at].is_eq() => {
                    let own = &mut sorted[at].coefficient;
                    *own = self.context.algebra.total([own.clone(), term.coefficient])?;
                }
                at => sorted.insert(at.unwrap_or(sorted.len()), term),
            }
        }
        for PowerTerm { exponent, coefficient } in sorted {
            let lead = self.lead_of(&coefficient)?;
            summands.extend(lead.map(|lead| Summand { exponent, order: lead.order, lead: lead.coefficient.scalar() }));
        }
        Ok(summands)
    }

    /// The slope of the polygon, where this term of the denominator is the largest.
    fn slope(&self, exponent: &Fraction, term: &Summand) -> Exact<Fraction> {
        self.context.algebra.total([exponent.clone(), Fraction::integer(1), term.exponent.negated()])
    }

    /// The order and the constant of the sum of `j^exponent` over the denominator. It follows the polygon up from the start.
    fn of_power(&mut self, exponent: &Fraction, below: &[Summand], first: &Fraction) -> Exact<(Order, Fraction)> {
        let start = self.lead_of(first)?.ok_or(Stop::DivisionByZero)?;
        let (mut place, minus_one) = (start.order.clone(), Fraction::integer(-1));
        for _ in 0..below.len() {
            let algebra = &self.context.algebra;
            let sizes: Vec<_> =
                below.iter().map(|term| term.order.plus(&term.exponent, &place, algebra)).try_collect()?;
            let (largest, mut ruling) = (self.highest(&sizes)?.expect("a denominator has a term"), Vec::new());
            for (at, size) in sizes.iter().enumerate() {
                ruling.extend(self.compare(size, &largest)?.is_eq().then_some(at));
            }
            let (last, later) = below[ruling[ruling.len() - 1]..].split_first().expect("the largest is among them");
            let (slope, ruling) = (self.slope(exponent, last)?, ruling.iter().map(|&at| &below[at]).collect_vec());
            let algebra = &self.context.algebra;
            let mass = last.order.times(&minus_one, algebra)?.plus(&slope, &place, algebra)?;
            let direction = if later.is_empty() { Ordering::Less } else { self.sign(&slope)? };
            if direction.is_lt() {
                let constant = match &ruling[..] {
                    _ if place != start.order => self.beta_integral(exponent, &ruling)?,
                    [only] => self.tail(&slope, &start.coefficient.scalar(), &place, &only.lead)?,
                    _ => None,
                };
                return Ok((mass, constant.map_or_else(|| self.unknown_constant(), Ok)?));
            }
            let next = self.next_corner(last, later)?;
            if direction.is_eq() {
                // Each octave up to the next corner adds as much.
                let width = self.logarithm_of_order(&next.plus(&minus_one, &place, &self.context.algebra)?)?;
                let (width, algebra) = (self.lead(width)?.ok_or(Stop::DivisionByZero)?, &self.context.algebra);
                let constant = algebra.product(&width.coefficient.scalar(), &algebra.reciprocal(&last.lead)?)?;
                return Ok((mass.plus(&Fraction::integer(1), &width.order, algebra)?, constant));
            }
            place = next;
        }
        Err(Stop::unsupported("the largest terms of an infinite sum could not be found"))
    }

    /// The order of the index at which the first of the later terms catches up.
    fn next_corner(&mut self, ruling: &Summand, later: &[Summand]) -> Exact<Order> {
        let (algebra, minus_one, mut opposites) = (&self.context.algebra, Fraction::integer(-1), Vec::new());
        for term in later {
            let share = algebra.reciprocal(&term.exponent.minus(&ruling.exponent, &algebra.budget)?)?;
            opposites.push(term.order.plus(&minus_one, &ruling.order, algebra)?.times(&share, algebra)?);
        }
        self.highest(&opposites)?.expect("there is a later term").times(&minus_one, &self.context.algebra)
    }

    fn unknown_constant(&mut self) -> Exact<Fraction> {
        let letter = self.context.algebra.auxiliary(Shape::scalar(), Property::Positive)?;
        Ok(self.context.algebra.letter(letter)?.scalar())
    }

    /// The constant of the sum of `j^(slope - 1)/lead` from a start with this leading term, if it has a closed form.
    fn tail(&mut self, slope: &Fraction, start: &Fraction, order: &Order, lead: &Fraction) -> Exact<Option<Fraction>> {
        let algebra = &mut self.context.algebra;
        let even = (2..=LARGEST_EVEN).step_by(2).find(|even| *slope == Fraction::integer(1 - even));
        let sum = match even {
            _ if *order != Order::power(0) && algebra.logic().sign(start) == Sign::Positive => {
                real_power(algebra, start, slope)
                    .and_then(|it| algebra.product(&it, &algebra.reciprocal(&slope.negated())?))?
            }
            // Euler's `(k + 1/2) zeta(2 k) = sum(i in 1..k - 1, zeta(2 i) zeta(2 k - 2 i))`.
            Some(even) if *order == Order::power(0) && start.is_one() => {
                let pi = pi(algebra).scalar();
                let mut zetas = vec![algebra.times_ratio(&algebra.product(&pi, &pi)?, 1, 6)?];
                for k in 2..=even / 2 {
                    let products = zetas.iter().zip(zetas.iter().rev()).map(|(a, b)| algebra.product(a, b));
                    zetas.push(algebra.times_ratio(
                        &algebra.total(products.collect::<Exact<Vec<_>>>()?)?,
                        2,
                        2 * k + 1,
                    )?);
                }
                zetas.swap_remove(zetas.len() - 1)
            }
            _ => return Ok(None),
        };
        algebra.product(&sum, &algebra.reciprocal(lead)?).map(Some)
    }

    /// The integral of `u^exponent` over the ruling terms, if they make up `c u^a (1 + k u^d)^m`. With
    /// `p = (exponent + 1 - a)/d`, it is `B(p, m - p)/(c d k^p)`.
    fn beta_integral(&mut self, exponent: &Fraction, ruling: &[&Summand]) -> Exact<Option<Fraction>> {
        let [first, second, ..] = ruling else { return Ok(None) };
        let (rise, m, algebra) = (self.slope(exponent, first)?, ruling.len() as i64 - 1, &mut self.context.algebra);
        let d = second.exponent.minus(&first.exponent, &algebra.budget)?;
        let k = algebra.times_ratio(&algebra.product(&second.lead, &algebra.reciprocal(&first.lead)?)?, 1, m)?;
        for (i, (lower, upper)) in (1..).zip(ruling.iter().tuple_windows()) {
            let binomial = algebra.times_ratio(&algebra.product(&lower.lead, &k)?, m + 1 - i, i)?;
            if upper.exponent.minus(&lower.exponent, &algebra.budget)? != d || upper.lead != binomial {
                return Ok(None);
            }
        }
        let (p, m) = (algebra.product(&rise, &algebra.reciprocal(&d)?)?, Fraction::integer(m));
        let above = [
            gamma(algebra, &p)?,
            gamma(algebra, &m.minus(&p, &algebra.budget)?)?,
            real_power(algebra, &k, &p.negated())?,
        ];
        let below = [gamma(algebra, &m)?, d, first.lead.clone()];
        let mut shares = above.into_iter().zip(below);
        let integral = shares.try_fold(Fraction::integer(1), |product, (above, below)| {
            algebra.product(&product, &algebra.product(&above, &algebra.reciprocal(&below)?)?)
        });
        integral.map(Some)
    }
}
