//! Sizes, and the linear conditions on them that make up a range.

mod range;
mod size;

pub use range::{Condition, Range};
pub use size::{DimId, Dims, Shape, Size};
