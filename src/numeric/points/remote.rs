//! A point far from where the inverses of a statement are singular, found by trying a few.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::{LeastSizes, Setting, distinct_sizes};
use crate::budget::Budget;
use crate::compile::{Compiler, Instruction, NestedMeans};
use crate::model::Statement;
use crate::point::{Array, Point};
use crate::run::{Draws, Estimator};
use crate::stream::Seed;
use crate::{Fallible, attempted, refuse};

const SIZES: [i64; 3] = [8, 24, 64];
const CANDIDATES: usize = 40;
/// ‖A‖‖A⁻¹‖/n in the Frobenius norm, which is 1 for the identity.
const WELL_CONDITIONED: f64 = 3.0;

/// Moderate sizes at which every inverse is well conditioned, or else as well as was found.
pub fn remote_point(statement: &Statement, seed: u64, budget: &Budget) -> Result<Point, String> {
    let setting = Setting::new(statement, &statement.range, budget);
    let mut best: Option<(f64, Point)> = None;
    let mut failure = refuse("no dimensions were found in the range");
    for dims in candidates(&setting) {
        let rated =
            setting.typical_point(&[dims], 0, Seed(seed)).and_then(|point| Ok((condition(&setting, &point)?, point)));
        match attempted(rated)? {
            Ok((condition, point)) if condition < WELL_CONDITIONED => return Ok(point),
            Ok(rated) => best = best.into_iter().chain([rated]).min_by(|a, b| a.0.total_cmp(&b.0)),
            Err(reason) => failure = refuse(reason),
        }
    }
    match best {
        Some((condition, point)) if condition.is_finite() => Ok(point),
        Some(_) => Err("a matrix that is inverted was singular at every size tried".into()),
        None => Ok(failure?),
    }
}

fn candidates(setting: &Setting) -> Vec<Vec<i64>> {
    let (model, mut stream) = (&setting.statement.model, Seed(0).stream());
    let mut wish = |dim: crate::domain::DimId, least: i64| {
        SIZES.choose(&mut stream).map_or(least, |&size| (size + 2 * dim.0 as i64).max(least + size - SIZES[0]))
    };
    let spread = (0..CANDIDATES).filter_map(|_| setting.range.point(model.dims.len(), &mut wish));
    let spread = spread.sorted_by_key(|dims| (dims.iter().sum::<i64>(), dims.clone()));
    distinct_sizes(setting.statement, &setting.range, LeastSizes::of_size(SIZES[0]))
        .into_iter()
        .take(1)
        .chain(spread)
        .unique()
        .collect()
}

/// The worst condition number among a few draws of each matrix that is inverted.
fn condition(setting: &Setting, point: &Point) -> Fallible<f64> {
    let mut compiler = Compiler::new(&setting.statement.model, &point.dims, NestedMeans::Average(2), setting.budget);
    let sides: Vec<_> = setting.statement.sides.iter().map(|&side| compiler.unbiased(side)).try_collect()?;
    let program = compiler.program;
    let inverted = program.needed(&sides, |_| false).into_iter().filter_map(|step| match program.instruction(step) {
        Instruction::Inverse(matrix) | Instruction::ComplexInverse { matrix, .. } => Some(matrix),
        _ => None,
    });
    let (inverted, mut worst) = (inverted.collect(), 1f64);
    // Only a packed matrix is not square.
    let inverse = |a: &Array| if a.rows == a.cols { a.inverted() } else { a.complex_inverted(false) };
    let rate = |a: &Array| a.frobenius() * inverse(a).frobenius() / a.cols as f64;
    let draws = Draws { count: 16, samples: 1024, spread: 1.0 };
    Estimator::new(program, inverted, setting.budget)?.draw(point, Seed(0), draws, |matrices| {
        worst = matrices
            .iter()
            .map(rate)
            .fold(worst, |worst, rate| if rate.is_nan() { f64::INFINITY } else { worst.max(rate) });
    })?;
    Ok(worst)
}
