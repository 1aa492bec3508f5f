//! Estimates, samples and values of an expression at a given point.

use itertools::Itertools;

use super::compile::{Compiler, NestedMeans, Register};
use super::run::{Draws, Estimate, Estimator};
use super::stream::Seed;
use super::{Fallible, MonteCarlo, Sampling, refuse};
use crate::budget::Budget;
use crate::model::{Model, NodeId, Op, Statement};
use crate::point::{Array, Point};

/// With no count given: a million samples, or fewer if they would cost more than this.
const DEFAULT_COST: f64 = 3e8;

/// Integers below this, and sums of a few thousand of them, are held exactly.
const LARGEST_INTEGER: f64 = 1e9;

const NOT_FINITE: &str = "the expression has no finite value at these sizes: \
    a matrix is singular, a function is outside its domain, or a number overflows";

pub const NOT_REAL: &str = "the value is not real";

/// The estimate of the first side, which may be any function of expectations.
pub fn simulate(
    statement: &Statement,
    point: &Point,
    sampling: &Sampling,
    budget: &Budget,
) -> Result<MonteCarlo, String> {
    let model = &statement.model;
    let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, budget);
    let output = compiler.unbiased(statement.sides[0])?;
    let estimator = Estimator::of_means(compiler.program, &[output], budget)?;
    if let Some(random) =
        estimator.sources().map(|source| model.symbol(source.symbol)).find(|symbol| symbol.law.is_some())
    {
        return Err(format!("the expression is still random in `{}`: wrap it in E[...]", random.name.ascii));
    }
    let samples = sampling.samples.unwrap_or_else(|| default_samples(&estimator));
    let estimate = estimator.estimate(point, Seed(sampling.seed).named("simulate"), samples)?;
    if !estimate.is_finite() {
        return Err(NOT_FINITE.into());
    }
    let largest = estimate.values[0].entries.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs()));
    let warning = "a few samples carry most of the variance, so the standard error is not reliable";
    let reason = match estimate.errors[0].peak() {
        _ if estimate.support < Estimate::LEAST_SUPPORT => Some(warning.into()),
        0.0 if !estimate.is_covered() => Some(Estimate::UNCOVERED.into()),
        _ => None,
    };
    Ok(MonteCarlo {
        reason,
        ..MonteCarlo::bare(model, statement.sides[0], point, &estimate, None, largest.unwrap_or(0))
    })
}

/// A power of ten.
fn default_samples(estimator: &Estimator) -> u64 {
    10u64.pow((DEFAULT_COST / estimator.sample_cost()).log10().clamp(2.0, 6.0) as u32)
}

/// Samples of a scalar first side that is still random.
pub fn draws(
    statement: &Statement,
    point: &Point,
    count: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Vec<f64>, String> {
    let (model, side) = (&statement.model, statement.sides[0]);
    let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, budget);
    let output = compiler.sampled(side)?;
    if compiler.program.shape(output.re) != (1, 1) {
        return Err("only a scalar has a distribution function, and this is a vector or a matrix".into());
    }
    budget.admit(count.saturating_mul(size_of::<f64>())).map_err(|exhausted| exhausted.to_string())?;
    let outputs = [compiler.program.real(output)].into_iter().chain(output.im).collect();
    let estimator = Estimator::new(compiler.program, outputs, budget)?;
    let (draws, mut values) = (Draws { count, samples: default_samples(&estimator), spread: 1.0 }, Vec::new());
    let mut failure = None;
    estimator.draw(point, Seed(seed), draws, |outputs| {
        let (value, im) = (outputs[0].entries[0], outputs.get(1).map_or(0.0, |im| im.entries[0]));
        if !value.is_finite() {
            failure = Some(if im.is_normal() { NOT_REAL } else { NOT_FINITE });
        }
        values.push(value);
    })?;
    failure.map_or(Ok(values), |failure| Err(failure.into()))
}

/// The value of a node without expectations, packed if the model packs its values.
pub(super) fn value_of(model: &Model, node: NodeId, point: &Point, budget: &Budget) -> Fallible<Array> {
    let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, budget);
    compiler.unbiased(node).and_then(|output| evaluated(compiler, output, point, budget))
}

/// The same, for one that must be real. Where it is not, it is not a number.
pub(super) fn real_value_of(model: &Model, node: NodeId, point: &Point, budget: &Budget) -> Fallible<Array> {
    let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, budget);
    compiler.real_value(node).and_then(|output| evaluated(compiler, output, point, budget))
}

fn evaluated(compiler: Compiler, output: Register, point: &Point, budget: &Budget) -> Fallible<Array> {
    let estimator = Estimator::of_means(compiler.program, &[output], budget)?;
    if estimator.is_sampled() {
        return refuse("an expectation stands where a plain value is needed");
    }
    Ok(estimator.estimate(point, Seed(0), 0)?.values.remove(0))
}

/// The value of a polynomial in small real integers, which floating point holds without rounding.
pub(super) fn integer_value(model: &Model, node: NodeId, point: &Point, budget: &Budget) -> Option<Array> {
    let nodes = model.needed(&[node]);
    let is_small = |entry: &f64| entry.fract() == 0.0 && entry.abs() < LARGEST_INTEGER;
    let real = |node| value_of(model, node, point, budget).ok()?.parts(model.packs_values()).into_array(false);
    let value = |node| real(node).filter(|value| value.entries.iter().all(is_small));
    let is_polynomial = |&node: &NodeId| match model.node(node).op {
        Op::Raised { exponent, .. } => value(exponent).is_some_and(|exponent| exponent.entries[0] >= 0.0),
        ref op => keeps_integers(op),
    };
    let whole = nodes.iter().all(is_polynomial).then(|| value(node))??;
    nodes.into_iter().all(|node| value(node).is_some()).then_some(whole)
}

fn keeps_integers(op: &Op) -> bool {
    use Op::*;
    match op {
        Number(number) => number.is_integer(),
        Dim(_) | Symbol(_) | Identity | Zero | Add(_) | Negate(_) | Product(_) | Transpose(_) | Power(..) => true,
        Trace(_)
        | SquaredNorm(_)
        | Apply(crate::model::Function::Abs, _)
        | Member(..)
        | Ones
        | Unit(_)
        | Entry { .. }
        | Blocks(_) => true,
        Diagonal(_) | DiagonalMatrix(_) | Hadamard(..) | Kronecker(..) | Vectorized(_) | Commutation(_) => true,
        Conjugate(_) | RealPart(_) | ImaginaryPart(_) | PartialTrace { .. } | Factorial { .. } | Binomial(..) => true,
        _ => false,
    }
}
