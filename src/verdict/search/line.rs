//! Values of one symbol along a line. The goals are rational functions there, so they change only at their zeros and poles.

use faer::c64;
use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;
use rand::seq::{IndexedRandom, SliceRandom};

use super::draw::Sampler;
use crate::algebra::{Atom, Enclosure, Fraction, Matrix, Number, Polynomial, Surd};
use crate::budget::Budget;
use crate::exact::{Evaluator, Is, Predicate, Valuation};
use crate::model::SymbolId;
use crate::verdict::evidence::ExactPoint;
use crate::verdict::trial::Trial;

/// The grids on which places are tried have steps of ten to minus these.
const DIGITS: [u32; 7] = [0, 1, 2, 4, 8, 16, 40];
const PARAMETER: Atom = Atom(0);

/// The real and the imaginary part, as rational functions of the line's parameter. Nothing if a step has left those.
#[derive(Clone, PartialEq)]
struct Function(Option<[Fraction; 2]>);

fn real(value: Fraction) -> Function {
    Function(Some([value, Fraction::integer(0)]))
}

fn constant(value: &Surd) -> Function {
    let parts = || Some(value.parts()?.map(|part| part.as_rational().as_ref().map(Fraction::from)));
    Function(parts().and_then(|[real, imaginary]| Some([real?, imaginary?])))
}

/// `a b + c d`.
fn dot([a, b, c, d]: [&Fraction; 4]) -> Option<Fraction> {
    let budget = Budget::ample();
    Fraction::sum([a.times(b, &budget).ok()?, c.times(d, &budget).ok()?], &budget).ok()
}

impl Function {
    fn with(&self, other: &Self, operation: impl Fn(&[Fraction; 2], &[Fraction; 2]) -> Option<[Fraction; 2]>) -> Self {
        Self(self.0.as_ref().zip(other.0.as_ref()).and_then(|(left, right)| operation(left, right)))
    }
}

impl Number for Function {
    fn integer(value: &BigInt) -> Self {
        real(Fraction::integer(value.clone()))
    }

    fn imaginary_unit() -> Self {
        Self(Some([0, 1].map(Fraction::integer)))
    }

    fn conjugate(&self) -> Self {
        Self(self.0.as_ref().map(|[real, imaginary]| [real.clone(), imaginary.negated()]))
    }

    fn is_zero(&self) -> bool {
        self.0.as_ref().is_some_and(|parts| parts.iter().all(Fraction::is_zero))
    }

    fn plus(&self, other: &Self) -> Self {
        let sum = |a: &Fraction, b: &Fraction| Fraction::sum([a.clone(), b.clone()], &Budget::ample()).ok();
        self.with(other, |[a, b], [c, d]| Some([sum(a, c)?, sum(b, d)?]))
    }

    fn times(&self, other: &Self) -> Self {
        self.with(other, |[a, b], [c, d]| Some([dot([a, c, &b.negated(), d])?, dot([a, d, b, c])?]))
    }

    fn reciprocal(&self) -> Option<Self> {
        let reciprocal = |value: &Fraction| value.reciprocal(&Budget::ample()).ok()?.map(real);
        match self.0.as_ref()? {
            [a, b] if b.is_zero() => reciprocal(a),
            [a, b] => Some(self.conjugate().times(&reciprocal(&dot([a, a, b, b])?)?)),
        }
    }

    fn cost(&self) -> usize {
        let length = |value: &Fraction| value.numerator().terms().len() + value.factors().len();
        self.0.as_ref().map_or(1, |parts| 10 * parts.iter().map(length).sum::<usize>().pow(2))
    }

    fn approximate(&self) -> c64 {
        c64::ZERO
    }

    fn enclosed(&self) -> Enclosure {
        let real = self.0.as_ref().filter(|parts| parts[1].is_zero()).and_then(|parts| parts[0].as_rational());
        real.map_or(Enclosure::Unknown, |value| Enclosure::Exact(value.into()))
    }

    fn from_enclosure(value: &Enclosure) -> Option<Self> {
        Surd::from_enclosure(value).as_ref().map(constant)
    }

    fn root(matrix: &Matrix<Self>, budget: &Budget) -> Option<Matrix<Self>> {
        let square = matrix.entries().iter().exactly_one().ok()?.0.as_ref()?[0].as_rational()?;
        Some(Surd::root(&Matrix::scalar(square.into()), budget)?.map(constant))
    }
}

/// The value `start + t direction` with the fewest `misses`, on the coarsest grid that has one with none.
pub(super) fn along(
    trial: &Trial,
    point: &ExactPoint,
    id: SymbolId,
    [start, direction]: [&Matrix<Surd>; 2],
    goals: &[&Predicate],
    sampler: &mut Sampler,
    misses: impl Fn(&Matrix<Surd>) -> Option<usize>,
) -> Option<Matrix<Surd>> {
    let symbols = point.symbols.iter().map(|members| members.iter().map(|value| value.map(constant)).collect());
    let mut line = Valuation { dims: point.dims.clone(), symbols: symbols.collect() };
    let parameter = real(Fraction::atom(PARAMETER));
    line.symbols[id.0].fill(start.map(constant).plus(&direction.map(constant).scaled(&parameter)));
    let subjects = goals.iter().filter_map(|goal| Evaluator::new(&trial.evaluation, &line).subject(goal));
    let functions = subjects.flat_map(|subject| subject.entries().to_vec()).filter_map(|function| function.0).flatten();
    let polynomials =
        functions.flat_map(|function| function.divisors().chain([function.numerator().clone()]).collect_vec());
    let polynomials = polynomials.filter(|polynomial| polynomial.terms().len() > 1).unique().take(32).collect_vec();
    let are_scalars = goals.iter().all(|goal| trial.evaluation.subject(goal).shape().is_scalar());
    let is_equation = goals.iter().any(|goal| goal.is() == Is::Zero);
    let (denominator, mut best) = (sampler.denominator(), None);
    for digits in DIGITS.into_iter().take(if is_equation { 1 } else { DIGITS.len() }) {
        let grid = BigInt::from(10).pow(digits) * denominator;
        let near = polynomials
            .iter()
            .filter_map(|polynomial| Some(polynomial.univariate()?.stretched(&grid)?.near_roots()))
            .flatten();
        // A finer grid shows something new only where this one has not parted the roots.
        let near = near.chain([0.into()]).sorted().collect_vec();
        let is_crowded = near.windows(3).any(|three| &three[2] - &three[0] <= 2.into());
        let far = [&grid * &grid * 2, -&grid * &grid * 2, 0.into()];
        let places = near.into_iter().chain(far).flat_map(|place| [&place - 1, &place + 1, place]).unique();
        let places = places.map(|place| Surd::from(BigRational::new(place, grid.clone())));
        let mut places = places.chain(polynomials.iter().filter(|_| digits == 0).flat_map(zeros)).collect_vec();
        places.shuffle(&mut sampler.rng);
        for value in places.into_iter().map(|place| start.plus(&direction.scaled(&place))) {
            match misses(&value) {
                Some(0) if is_equation || !sampler.is_generic() => return Some(value),
                // A round place, such as the middle of a ball, may be special.
                Some(0) => return Some(nudged(&value, direction, sampler, &misses).unwrap_or(value)),
                Some(count) if best.as_ref().is_none_or(|best: &(usize, _)| count < best.0) => {
                    best = Some((count, value))
                }
                _ => {}
            }
        }
        if !is_crowded && digits > 0 && are_scalars {
            break;
        }
    }
    best.map(|best| best.1)
}

/// A value nearby on the line that misses nothing either.
fn nudged(
    value: &Matrix<Surd>,
    direction: &Matrix<Surd>,
    sampler: &mut Sampler,
    misses: impl Fn(&Matrix<Surd>) -> Option<usize>,
) -> Option<Matrix<Surd>> {
    let digit = *[-7, -3, -1, 1, 3, 7].choose(&mut sampler.rng)?;
    let steps = DIGITS[1..].iter().map(|&digits| BigRational::new(digit.into(), BigInt::from(10).pow(digits)));
    steps.map(|step| value.plus(&direction.scaled(&step.into()))).find(|value| misses(value) == Some(0))
}

/// The rational ones, and those of a quadratic.
fn zeros(polynomial: &Polynomial) -> Vec<Surd> {
    let polynomial = polynomial.primitive();
    let coefficient = |power| {
        polynomial.terms().iter().find(|term| term.0.degree() == power).map_or(BigInt::ZERO, |term| term.1.clone())
    };
    let by_formula = || {
        let [c, b, a] = [0, 1, 2].map(coefficient);
        let (root, share) = (Surd::integer(&(&b * &b - 4 * &a * c)).sqrt()?, Surd::integer(&(a * 2)).reciprocal()?);
        Some([root.negated(), root].map(|root| root.plus(&Surd::integer(&-&b)).times(&share)).to_vec())
    };
    match polynomial.leading(PARAMETER).0 {
        2 => by_formula().unwrap_or_default(),
        _ => polynomial.rational_roots().into_iter().flatten().map(Surd::from).collect(),
    }
}
