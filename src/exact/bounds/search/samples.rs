//! Points of the range in floating point. A goal that is negative at one of them is not worked on.

use faer::c64;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::algebra::{Atom, Fraction, Matrix, Number, Polynomial, Surd};
use crate::form::{Form, Letter, Meaning};
use crate::normal::Algebra;
use crate::{Evaluator, Valuation};

/// A value counts as negative beyond this share of the terms that it is summed from, and beyond this size.
const ROUNDING: f64 = 1e-8;
const WORST_CONDITION: f64 = 1e5;
/// The sizes of the values that new variables take.
const SIZES: [f64; 10] = [0.003, 0.04, 0.21, 0.47, 0.8, 0.97, 1.3, 2.7, 11.0, 170.0];
/// How often they are drawn to meet what is known of them.
const DRAWS: usize = 12;

pub(super) struct Samples(Vec<Sample>);

#[derive(Clone)]
struct Sample {
    point: std::rc::Rc<Valuation<c64>>,
    variables: FxHashMap<Letter, Matrix<c64>>,
    atoms: FxHashMap<Atom, Option<c64>>,
}

impl Samples {
    /// Without the points at which a matrix inside the goal is too near to singular for floating point.
    pub fn at(points: &[Valuation<Surd>], algebra: &Algebra, goal: &Form) -> Self {
        let rounded = |point: &Valuation<Surd>| {
            let symbols = point.symbols.iter().map(|all| all.iter().map(|it| it.map(Surd::approximate)).collect());
            let point = Valuation { dims: point.dims.clone(), symbols: symbols.collect() }.into();
            Sample { point, variables: Default::default(), atoms: Default::default() }
        };
        let meanings = algebra.alphabet.parts_of(goal).into_iter().map(|part| algebra.alphabet.meaning(part));
        let inner =
            meanings.filter(|it| matches!(it, Meaning::Inverse(_) | Meaning::Root(_))).filter_map(Meaning::argument);
        let inner = inner.filter(|form| !form.shape().is_scalar()).collect_vec();
        let is_tame = |sample: &Sample| {
            let mut at = Evaluator::of(algebra, &sample.point, Default::default());
            let mut values = inner.iter().filter_map(|form| at.form(form));
            values.all(|it| {
                it.inverse(&algebra.budget).is_some_and(|inverse| inverse.peak() * it.peak() < WORST_CONDITION)
            })
        };
        Self(points.iter().map(rounded).filter(is_tame).collect())
    }

    pub fn refute(&mut self, algebra: &Algebra, goal: &Fraction) -> bool {
        self.0.iter_mut().any(|sample| sample.is_negative(algebra, goal))
    }

    /// Of an atom that is the same at all points.
    pub fn constant(&mut self, algebra: &Algebra, atom: Atom) -> Option<f64> {
        self.0.first_mut()?.atom(algebra, atom).map(|value| value.re)
    }

    /// Those that meet the facts of a branch, with values for the new variables of its goal.
    pub fn within(&self, algebra: &Algebra, goal: &Form) -> Self {
        let (alphabet, mut rng) = (&algebra.alphabet, Xoshiro256PlusPlus::seed_from_u64(0));
        let facts =
            algebra.facts.signed().filter(|fact| fact.0.shape().is_scalar()).map(|it| it.0.scalar()).collect_vec();
        let variables =
            alphabet.parts_of(goal).into_iter().filter(|&it| matches!(alphabet.meaning(it), Meaning::Auxiliary(_)));
        let variables = variables.collect_vec();
        let mut extended = |sample: &Sample| {
            let new = variables.iter().filter(|letter| !sample.variables.contains_key(letter)).collect_vec();
            (0..if new.is_empty() { 1 } else { DRAWS }).find_map(|_| {
                let mut sample = sample.clone();
                for &&letter in &new {
                    let rows = usize::try_from(alphabet.rows(letter).at(&sample.point.dims)).ok()?;
                    let mut entry =
                        || SIZES.choose(&mut rng).map_or(0.0, |it| if rng.random_ratio(3, 4) { *it } else { -it });
                    sample.variables.insert(letter, Matrix::from_fn(rows, 1, |_, _| entry().into()));
                }
                facts.iter().all(|fact| !sample.is_negative(algebra, fact)).then_some(sample)
            })
        };
        let inside = self.0.iter().filter(|sample| algebra.facts.range.contains(&sample.point.dims));
        Self(inside.filter_map(&mut extended).collect())
    }
}

impl Sample {
    fn atom(&mut self, algebra: &Algebra, atom: Atom) -> Option<c64> {
        let (point, variables) = (&self.point, &self.variables);
        let value = || Evaluator::of(algebra, point, variables.clone()).scalar(&Fraction::atom(atom));
        *self.atoms.entry(atom).or_insert_with(value)
    }

    /// Nothing if rounding could have made it.
    fn value(&mut self, algebra: &Algebra, polynomial: &Polynomial) -> Option<c64> {
        let (mut sum, mut gross) = (c64::ZERO, 1.0);
        for (monomial, coefficient) in polynomial.terms() {
            let mut powers = monomial.powers().iter();
            let term = powers.try_fold(c64::integer(coefficient), |term, &(atom, e)| {
                Some(term * self.atom(algebra, atom)?.pow(e)?)
            })?;
            (sum, gross) = (sum + term, gross + term.norm());
        }
        (sum.norm() > ROUNDING * gross).then_some(sum)
    }

    fn is_negative(&mut self, algebra: &Algebra, scalar: &Fraction) -> bool {
        let above = self.value(algebra, scalar.numerator());
        let divided = |value: c64, (factor, exponent): &(Polynomial, u32)| {
            Some(value * self.value(algebra, factor)?.pow(-(*exponent as i32))?)
        };
        above.and_then(|above| scalar.factors().iter().try_fold(above, divided)).is_some_and(|value| value.re < 0.0)
    }
}
