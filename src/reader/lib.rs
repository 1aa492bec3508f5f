//! From text to statements: `syntax` parses, and `model` resolves the names and checks the shapes.

pub mod model;
pub mod scan;
pub mod syntax;
pub mod wording;

use wickcheck_base::{builtins, domain, notation, stack};
