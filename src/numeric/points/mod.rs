//! Values for the dimensions and symbols of a statement, which honour its properties, `where` and hypotheses.

mod complex;
mod given;
mod hypotheses;
mod open_laws;
mod parameters;
mod positions;
mod remote;
mod seeded;
mod setting;
mod sites;
mod sizes;
mod values;

pub(super) use complex::{embedded_property, fits};
pub use remote::remote_point;
pub use seeded::seeded_point;
pub use setting::dependent_size;
pub(super) use setting::{Part, Placement, Setting, dependent_dims};
pub(super) use sites::{Site, sites};
pub(super) use sizes::{LeastSizes, distinct_sizes};
pub(super) use values::{has_property, orthonormal_columns, projection, symmetrized};
