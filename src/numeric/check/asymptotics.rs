//! Limits and series by Richardson extrapolation: the body is evaluated at sizes that double, and a polynomial in
//! 1/n is fitted to consecutive values.

use itertools::Itertools;

use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans};
use crate::domain::{DimId, Size};
use crate::model::{Function, Model, NodeId, Op, Statement};
use crate::point::{Array, Point};
use crate::points::dependent_dims;
use crate::run::{Estimate, Estimator};
use crate::stream::Seed;
use crate::{Fallible, refuse};

/// The first size, as a multiple of those that stay fixed: where arrays grow with it, and where only numbers do.
const START: [i64; 2] = [2, 64];
const LEAST_START: i64 = 4;
/// Steps are written out, so their number cannot start as high.
const FEWEST_STEPS: i64 = 16;
const MOST_TERMS: usize = 4;
/// What the samples at one size should cost, and what the fewest may.
const SIZE_COST: f64 = 2e6;
const MOST_COST: f64 = 4e7;
/// So many times more is spent at each size where nothing else checks the means in the body.
const THOROUGH: f64 = 16.0;
const SAMPLES: (u64, u64) = (64, 16_384);
const MOST_STEPS: usize = 20_000;
/// The change between two fits must shrink by this factor, as it does for a power of n below -1/2.
const CONVERGENCE: f64 = 0.75;
/// By what factor a term's growth over one doubling must exceed another's to count as faster.
const FASTER: f64 = 1.3;

pub(super) struct Expansion {
    pub value: Array,
    pub error: Array,
    pub cost: f64,
    /// Why the error may be understated, so that the value can agree with another but not contradict it.
    caveat: Option<&'static str>,
}

/// An array with the standard error and rounding of its entries.
struct Uncertain {
    value: Array,
    error: Array,
}

/// A limit or a series, and the points at which its body is evaluated.
struct Sequence<'a> {
    model: &'a Model,
    body: NodeId,
    dim: DimId,
    /// Absent for a limit.
    terms: Option<usize>,
    /// Whether the dimension counts steps or is an exponent.
    is_stepped: bool,
    /// Of what grows, as in a real power of it. No polynomial in 1/n fits that.
    has_logarithm: bool,
    /// The factor on what a size may cost.
    effort: f64,
    base: &'a Point,
    points: Vec<Point>,
    budget: &'a Budget,
}

pub(super) fn extrapolate(
    statement: &Statement,
    node: NodeId,
    point: &Point,
    is_sole_check: bool,
    seed: Seed,
    budget: &Budget,
) -> Fallible<Expansion> {
    Sequence::new(&statement.model, node, point, is_sole_check, budget)?.expansion(seed)
}

/// Refuses unless the extrapolated value may be relied on to contradict.
pub(super) fn check_is_asymptotic(
    statement: &Statement,
    node: NodeId,
    point: &Point,
    is_sole_check: bool,
    seed: Seed,
    budget: &Budget,
) -> Fallible<()> {
    let sequence = Sequence::new(&statement.model, node, point, is_sole_check, budget)?;
    sequence.expansion(seed)?.caveat.map_or_else(|| sequence.check_dominance(seed), refuse)
}

impl<'a> Sequence<'a> {
    fn new(model: &'a Model, node: NodeId, base: &'a Point, is_sole_check: bool, budget: &'a Budget) -> Fallible<Self> {
        let (body, dim, terms) = match model.node(node).op {
            Op::Limit { body, dim } => (body, dim, None),
            Op::Series { body, dim, terms } if terms as usize <= MOST_TERMS => (body, dim, Some(terms as usize)),
            _ => return refuse(format!("no more than {MOST_TERMS} terms of a series can be extrapolated")),
        };
        let grows = |other: DimId| other == dim || model.dims[other.0].value.is_some();
        let nodes = model.needed(&[body]).into_iter().map(|node| model.node(node));
        let sizes = nodes.flat_map(|node| {
            let count = if let Op::Sum { count, .. } = &node.op { Some(count) } else { None };
            [&node.shape.rows, &node.shape.cols].into_iter().chain(count)
        });
        let sizes = sizes.collect_vec();
        let has_growing_array = sizes.iter().any(|size| size.dims().any(grows));
        let fixed: Vec<_> = (0..).map(DimId).zip(&base.dims).map(|(id, &at)| if grows(id) { 0 } else { at }).collect();
        let largest = sizes.iter().map(|size| size.at(&fixed).abs()).chain(fixed.iter().copied()).max().unwrap_or(1);
        // A multiple of the dimension at the point, so that a dimension in proportion to it stays whole, and a
        // bounded matrix can be repeated.
        let unit =
            if model.has_bounded() || model.dims.iter().any(|dim| dim.value.is_some()) { base.dims[dim.0] } else { 1 };
        let is_stepped = model.step_dims(&[body]).into_iter().any(grows);
        let has_dim =
            |node| model.needed(&[node]).iter().any(|&it| matches!(model.node(it).op, Op::Dim(id) if grows(id)));
        let is_logarithm =
            |node| matches!(model.node(node).op, Op::Apply(Function::Log, of) if has_growing_array || has_dim(of));
        let has_logarithm = model.needed(&[body]).into_iter().any(is_logarithm);
        let least = (START[usize::from(!has_growing_array)] * largest).max(LEAST_START);
        let least = if is_stepped { least.min(FEWEST_STEPS) } else { least };
        let start = num_integer::Integer::next_multiple_of(&least, &unit);
        let grown = |doublings: usize| {
            let mut point = base.clone();
            point.dims[dim.0] = start << doublings;
            dependent_dims(model, &point, budget).and_then(|dims| repeated(model, point, dims, budget))
        };
        let has_mean = model.needed(&[body]).into_iter().any(|node| !model.node(node).op.averaged().is_empty());
        let is_thorough = is_sole_check && has_mean && has_growing_array && terms.is_none();
        // A fit with one term less amplifies the noise less, and needs no more than half the largest size.
        let points = (0..terms.unwrap_or(1) + 4 - usize::from(is_thorough)).map(grown).try_collect()?;
        let effort = if is_thorough { THOROUGH } else { 1.0 };
        Ok(Self { model, body, dim, terms, is_stepped, has_logarithm, effort, base, points, budget })
    }

    fn estimator(&self, node: NodeId, point: &Point) -> Fallible<Estimator> {
        let mut compiler = Compiler::new(self.model, &point.dims, NestedMeans::Refuse, self.budget);
        compiler.most_steps = MOST_STEPS;
        let output = compiler.unbiased(node)?;
        let estimator = Estimator::of_means(compiler.program, &[output], self.budget)?;
        let grows = |size: &Size| size.at(&point.dims) != size.at(&self.base.dims);
        for symbol in estimator.sources().map(|source| self.model.symbol(source.symbol)) {
            let shape = [&symbol.shape.rows, &symbol.shape.cols].into_iter().filter(|_| !symbol.is_bounded);
            if shape.chain(&symbol.members).any(grows) {
                return refuse(format!("`{}` grows in a limit, which holds its traces fixed", symbol.name.ascii));
            }
        }
        let shape = &self.model.node(self.body).shape;
        if grows(&shape.rows) || grows(&shape.cols) {
            return refuse("the value of a limit grows in size");
        } else if estimator.cost(SAMPLES.0) > self.effort * MOST_COST {
            return refuse("the body of a limit costs too much to evaluate at growing sizes");
        }
        Ok(estimator)
    }

    fn expansion(&self, seed: Seed) -> Fallible<Expansion> {
        // A factor just below 1 looks like 1 for any number of steps that can be taken.
        let caveat = self.is_stepped.then_some("the steps that can be taken may be too few to show the limit");
        let mut caveat = caveat.or(self.has_logarithm.then_some("a logarithm may move too slowly to show the limit"));
        let (mut values, mut cost) = (Vec::new(), 0.0);
        // The largest size first, since it is the likeliest to be refused.
        for (number, point) in self.points.iter().enumerate().rev() {
            let (estimator, seed) = (self.estimator(self.body, point)?, seed.named("size").child(number as u64));
            let samples = ((self.effort * SIZE_COST / estimator.sample_cost()) as u64).clamp(SAMPLES.0, SAMPLES.1);
            let mut estimate = estimator.estimate(point, seed, samples)?;
            let mut error = estimate.errors.remove(0);
            if estimate.samples == 0 || error.peak() < 1e-6 * estimate.values[0].peak() {
                error = error.zipped(&estimator.rounding(point, seed, samples)?[0], |a, b| a + b);
            }
            if !(estimate.is_finite() && error.all_finite()) {
                return refuse("the body of a limit overflows or is undefined at growing sizes");
            } else if estimate.support < Estimate::LEAST_SUPPORT {
                caveat = Some("a few samples carry most of the variance");
            } else if !estimate.is_covered() {
                caveat = Some(Estimate::UNCOVERED);
            }
            cost += estimator.cost(samples);
            values.insert(0, Uncertain { value: estimate.values.remove(0), error });
        }
        let degree = if self.terms.is_some() { degree(&values)? } else { 0 };
        let sizes = self.points.iter().map(|point| point.dims[self.dim.0] as f64).collect_vec();
        let zero = values[0].value.mapped(|_| 0.0);
        let mut sum = Expansion { value: zero.clone(), error: zero, cost, caveat };
        let (size, mut missing) = (self.base.dims[self.dim.0] as f64, self.terms.unwrap_or(1));
        for order in 0..values.len() - 3 {
            let Uncertain { value, error } = coefficient(&sizes, &values, degree, order)?;
            if self.terms.is_some() && value.peak() <= 4.0 * error.peak() {
                sum.caveat = Some("a coefficient of a series cannot be told from zero");
            } else {
                missing -= 1;
            }
            let power = size.powi(degree - order as i32);
            sum.value = sum.value.zipped(&value, |sum, value| sum + power * value);
            sum.error = sum.error.zipped(&error, |sum, error| sum + power * error);
            if missing == 0 {
                return Ok(sum);
            }
        }
        refuse("too few terms of a series can be told from zero")
    }

    /// In `n + 10^9` a small term will overtake a large one, and values before that say nothing of the limit.
    fn check_dominance(&self, seed: Seed) -> Fallible<()> {
        for node in self.model.needed(&[self.body]) {
            let Op::Add(terms) = &self.model.node(node).op else { continue };
            if !self.model.free_variables(&[node]).is_empty() {
                return refuse("a limit has a random sum in it, whose leading term cannot be told");
            }
            let magnitude = |node: NodeId, point: &Point| -> Fallible<f64> {
                Ok(self.estimator(node, point)?.estimate(point, seed, SAMPLES.0)?.values[0].peak())
            };
            let last = &self.points[self.points.len() - 3..];
            let row = |&node: &NodeId| last.iter().map(|point| magnitude(node, point)).try_collect();
            let rows: Vec<Vec<f64>> = terms.iter().chain([&node]).map(row).collect::<Fallible<_>>()?;
            let overtakes = |a: &[f64], b: &[f64]| a[1] < b[1] && a[1] * b[0] > FASTER * b[1] * a[0];
            let mut pairs = rows[..terms.len()].iter().cartesian_product(&rows);
            if pairs.any(|(a, b)| a.windows(2).zip(b.windows(2)).any(|(a, b)| overtakes(a, b))) {
                return refuse("the sizes that can be evaluated are too small to show the limit");
            }
        }
        Ok(())
    }
}

/// The point at larger dimensions, with each bounded matrix repeated along the diagonal. That keeps `trbar` of all words.
fn repeated(model: &Model, mut point: Point, dims: Vec<i64>, budget: &Budget) -> Fallible<Point> {
    for (symbol, members) in model.symbols.iter().zip(&mut point.symbols).filter(|pair| pair.0.is_bounded) {
        let size = symbol.shape.rows.at(&dims).max(1) as usize;
        budget.admit(size.saturating_pow(2).saturating_mul(32 * members.len()))?;
        for value in members {
            if !size.is_multiple_of(value.cols) {
                return refuse(format!("`{}` cannot be repeated to fill a larger size", symbol.name.ascii));
            }
            let (block, parts) = (value.cols, value.parts(symbol.is_complex));
            let parts = parts.map(|part| {
                let entry = |i: usize, j: usize| f64::from(i / block == j / block) * part.entry(i % block, j % block);
                Array::tabulate(size, size, entry)
            });
            *value = if symbol.is_complex { parts.packed() } else { parts.re };
        }
    }
    Ok(Point { dims, ..point })
}

/// The power of n at which the values grow.
fn degree(values: &[Uncertain]) -> Fallible<i32> {
    let [.., before, last] = values else { return refuse("a series needs values at two sizes") };
    let exponent = (last.value.peak() / before.value.peak()).log2();
    if (exponent - exponent.round()).abs() < 0.2 {
        Ok(exponent.round() as i32)
    } else {
        refuse("the body of a series does not grow as a whole power")
    }
}

/// The coefficient of n^(degree - order), from three fits that each start one size later. Their changes bound the
/// error of the last.
fn coefficient(sizes: &[f64], values: &[Uncertain], degree: i32, order: usize) -> Fallible<Uncertain> {
    let count = values.len() - 2;
    let weights = Array::tabulate(count, count, |row, col| 0.5f64.powi((row * col) as i32)).inverted();
    let fit = |first: usize| {
        let zero = values[0].value.mapped(|_| 0.0);
        (0..count).fold(Uncertain { value: zero.clone(), error: zero }, |sum, at| {
            let weight = weights.entry(order, at) * sizes[first].powi(order as i32) / sizes[first + at].powi(degree);
            let value = sum.value.zipped(&values[first + at].value, |sum, value| sum + weight * value);
            Uncertain {
                value,
                error: sum.error.zipped(&values[first + at].error, |sum, error| sum.hypot(weight * error)),
            }
        })
    };
    let [first, second, last] = [0, 1, 2].map(fit);
    let change = |a: &Uncertain, b: &Uncertain| a.value.zipped(&b.value, |a, b| (a - b).abs());
    let (earlier, later) = (change(&first, &second), change(&second, &last));
    if later.peak() > CONVERGENCE * earlier.peak() + 4.0 * (second.error.peak() + last.error.peak()) {
        return refuse("the values at growing sizes do not settle");
    }
    Ok(Uncertain { error: last.error.zipped(&later, |error, change| error + 2.0 * change), value: last.value })
}
