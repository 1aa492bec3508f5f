//! A proved rate, held against the ratio of its sides as written. No finite value contradicts a rate, so the check
//! agrees or is inconclusive.

use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans};
use crate::domain::{DimId, Range};
use crate::model::{NodeId, Op, Rate, Statement, Tendency};
use crate::monte_carlo::numbers;
use crate::point::{Array, Point};
use crate::points::{LeastSizes, Setting, dependent_dims, distinct_sizes};
use crate::run::Estimator;
use crate::stream::Seed;
use crate::{Agreement, Fallible, MonteCarlo, Sampling, refuse};

/// Each step takes the variable further by this factor: where arrays grow with it, and where only numbers do.
const FACTORS: [i64; 2] = [2, 10];
const STEPS: u32 = 6;
const TOLERANCE: f64 = 0.05;
/// What the samples of one side should cost at one step, and what the fewest may.
const STEP_COST: f64 = 1e7;
const MOST_COST: f64 = 4e7;
const SAMPLES: (u64, u64) = (256, 16_384);
const MOST_INSTRUCTIONS: usize = 50_000;

struct Measurement {
    point: Point,
    ratio: f64,
    error: f64,
    samples: u64,
}

pub fn check_rate(
    statement: &Statement,
    (rate, tendency): (Rate, Tendency),
    range: &Range,
    sampling: &Sampling,
    budget: &Budget,
) -> MonteCarlo {
    let (model, mut sides) = (&statement.model, [statement.sides[0], statement.sides[1]]);
    if rate == Rate::AtLeast {
        sides.reverse();
    }
    let measured = measurements(statement, sides, tendency, range, Seed(sampling.seed).named("rate"), budget);
    let (before, last) = match measured {
        Ok(pair) => pair,
        Err(failure) => return MonteCarlo::inconclusive(failure.into()),
    };
    let (size, noise) = (last.ratio.abs(), 3.0 * last.error.hypot(before.error));
    let (fits, finding) = match rate {
        Rate::Equivalent => ((last.ratio - 1.0).abs() <= TOLERANCE + noise, "is near 1"),
        Rate::Comparable => ((last.ratio - before.ratio).abs() <= TOLERANCE * last.ratio + noise, "settles"),
        Rate::AtMost | Rate::AtLeast => (size <= (1.0 + TOLERANCE) * before.ratio.abs() + noise, "does not grow"),
    };
    let agrees = fits && last.error <= TOLERANCE * size.max(before.ratio.abs());
    let reason = match agrees {
        true => format!("the ratio {finding}"),
        false => format!("the ratio went from {:.4} to {:.4}, which does not show the rate", before.ratio, last.ratio),
    };
    MonteCarlo {
        status: Some(if agrees { Agreement::Agrees } else { Agreement::Inconclusive }),
        of: Some(format!("({})/({})", model.describe(sides[0]), model.describe(sides[1]))),
        samples: last.samples,
        estimate: Some(last.ratio),
        std_error: Some(last.error),
        at: numbers(model, &last.point),
        ..MonteCarlo::inconclusive(reason)
    }
}

/// The last two that can be taken.
fn measurements(
    statement: &Statement,
    sides: [NodeId; 2],
    tendency: Tendency,
    range: &Range,
    seed: Seed,
    budget: &Budget,
) -> Fallible<(Measurement, Measurement)> {
    let (model, setting) = (&statement.model, Setting::new(statement, range, budget));
    let base = setting.typical_point(&distinct_sizes(statement, &setting.range, LeastSizes::of_size(3)), 0, seed)?;
    let grows = |dim: DimId| tendency == Tendency::Dim(dim) || model.dims[dim.0].value.is_some();
    let has_long_parts = model.step_dims(&sides).into_iter().any(grows)
        || model.needed(&sides).into_iter().map(|node| model.node(node)).any(|node| {
            let count = if let Op::Sum { count, .. } = &node.op { Some(count) } else { None };
            [&node.shape.rows, &node.shape.cols].into_iter().chain(count).any(|size| size.dims().any(grows))
        });
    let (mut found, mut failure) = (Vec::new(), None);
    for step in 1..=STEPS {
        let mut point = base.clone();
        match tendency {
            Tendency::Dim(dim) => point.dims[dim.0] *= FACTORS[usize::from(!has_long_parts)].pow(step),
            Tendency::Scalar { symbol, to_zero } => {
                let far = FACTORS[1].pow(step) as f64;
                point.symbols[symbol.0] = vec![Array::filled(1, 1, if to_zero { far.recip() } else { far })];
            }
        }
        let dims = dependent_dims(model, &point, budget);
        match dims.and_then(|dims| measure(statement, sides, Point { dims, ..point }, &base, seed, budget)) {
            Ok(measurement) => found.push(measurement),
            Err(reason) => {
                failure = Some(reason);
                if !found.is_empty() {
                    break;
                }
            }
        }
    }
    let last = found.pop();
    found.pop().zip(last).ok_or_else(|| failure.expect("a step has failed"))
}

fn measure(
    statement: &Statement,
    sides: [NodeId; 2],
    point: Point,
    base: &Point,
    seed: Seed,
    budget: &Budget,
) -> Fallible<Measurement> {
    let (model, mut most_samples) = (&statement.model, 0);
    let mut value = |side: NodeId| {
        let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, budget);
        compiler.most_steps = MOST_INSTRUCTIONS;
        let output = compiler.unbiased(side)?;
        let estimator = Estimator::of_means(compiler.program, &[output], budget)?;
        for symbol in estimator.sources().map(|source| model.symbol(source.symbol)) {
            let mut sizes = [&symbol.shape.rows, &symbol.shape.cols].into_iter().chain(&symbol.members);
            if sizes.any(|size| size.at(&point.dims) != size.at(&base.dims)) {
                return refuse(format!("`{}` grows in a rate, which holds its traces fixed", symbol.name.ascii));
            }
        }
        if estimator.cost(SAMPLES.0) > MOST_COST {
            return refuse("a side of a rate costs too much to evaluate at growing sizes");
        }
        let samples = ((STEP_COST / estimator.sample_cost()) as u64).clamp(SAMPLES.0, SAMPLES.1);
        let estimate = estimator.estimate(&point, seed, samples)?;
        most_samples = most_samples.max(estimate.samples);
        Ok((estimate.values[0].entries[0], estimate.errors[0].entries[0]))
    };
    let ((above, above_error), (below, below_error)) = (value(sides[0])?, value(sides[1])?);
    let ratio = above / below;
    if !ratio.is_finite() || !below.is_finite() {
        return refuse("the ratio of the sides has no finite value that floating point can find");
    }
    Ok(Measurement { point, ratio, error: above_error.hypot(ratio * below_error) / below.abs(), samples: most_samples })
}
