//! Dimensions at which one cannot be mistaken for another.

use itertools::Itertools;
use rand::RngExt;

use crate::domain::{DimId, Range, Size};
use crate::model::Statement;
use crate::stream::Seed;

const ATTEMPTS: i64 = 40;

/// Where dimensions start. A larger array is often less noisy, but each further step makes the tails heavier.
#[derive(Clone, Copy)]
pub struct LeastSizes {
    pub size: i64,
    /// For a dimension that counts steps, terms or factors, and is the size of no array.
    pub steps: i64,
}

impl LeastSizes {
    pub const fn of_size(size: i64) -> Self {
        Self { size, steps: 3 }
    }
}

/// Points of the range with dimensions from the floor up, best first: distinct, above 1, and small.
pub fn distinct_sizes(statement: &Statement, range: &Range, floor: LeastSizes) -> Vec<Vec<i64>> {
    let (model, mut stream) = (&statement.model, Seed(0).stream());
    let (count, mut steps) = (model.dims.len(), model.step_dims(&statement.sides));
    let shapes = model.symbols.iter().flat_map(|symbol| [&symbol.shape.rows, &symbol.shape.cols]);
    steps.retain(|&dim| shapes.clone().flat_map(Size::dims).all(|other| other != dim));
    let floor = |dim: DimId| if steps.contains(&dim) { floor.steps } else { floor.size };
    let points = (0..ATTEMPTS).filter_map(|attempt| {
        // The last attempts reach far, for a condition such as `N = 2 n` that must also clear a margin.
        let reach = if attempt < ATTEMPTS - 8 { count as i64 + attempt / 4 } else { 2 << (attempt + 8 - ATTEMPTS) };
        range.point(count, |dim, least| match attempt {
            0 => least.max(floor(dim) + dim.0 as i64),
            _ => least.max(floor(dim)) + stream.random_range(0..=reach),
        })
    });
    let dims = (0..count).map(|dim| Size::dim(DimId(dim)));
    let sizes = shapes.cloned().chain(dims).chain([Size::one()]).unique().collect_vec();
    let flaws = |dims: &Vec<i64>| sizes.len() - sizes.iter().map(|size| size.at(dims)).unique().count();
    let length = |dims: &Vec<i64>| steps.iter().map(|dim| dims[dim.0]).sum::<i64>();
    points.unique().sorted_by_cached_key(|dims| (flaws(dims), length(dims), dims.iter().sum::<i64>())).collect()
}
