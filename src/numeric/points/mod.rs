//! Values for the dimensions and symbols of a statement, which honour its properties, ties and bounds.

mod bounds;
mod given;
mod remote;
mod seeded;
mod setting;
mod sizes;
mod values;

pub(crate) use remote::remote_point;
pub(crate) use seeded::seeded_point;
pub(super) use setting::{Chance, Setting};
pub(super) use sizes::distinct_sizes;
pub(super) use values::{has_property, orthonormal_columns, projection, symmetrized};
