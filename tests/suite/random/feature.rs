//! The parts of the language that a mixed statement combines, and how each is recognised in what was written.

use super::formula::mentions;
use super::generate::{NUDGE, Problem};
use super::symbol::{Kind, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Complex,
    Entries,
    Blocks,
    Kronecker,
    /// Those that are not built on the normal one.
    Laws,
    Steps,
    Derivative,
    /// A minimiser, a least value or a solution.
    Optimum,
    Determinant,
    Conditional,
    Inequality,
    Rate,
}

use Feature::*;

/// An expression may have any of these. The other two are ways to compare it.
pub const OF_EXPRESSIONS: [Feature; 10] =
    [Complex, Entries, Blocks, Kronecker, Laws, Steps, Derivative, Optimum, Determinant, Conditional];

fn has_other_law(symbol: &Symbol) -> bool {
    matches!(symbol.kind, Kind::Noise(_) | Kind::Independent(..) | Kind::Any(_) | Kind::Index(..) | Kind::Permutation)
}

/// Those of its declarations, and of a formula in them.
pub fn features(problem: &Problem, formula: &str) -> Vec<Feature> {
    let text = problem.sequences.iter().fold(formula.to_owned(), |text, sequence| text + &sequence.declaration);
    let calls = |functions: &[&str]| functions.iter().any(|function| mentions(&text, function));
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let is_present = |feature: &Feature| match feature {
        Complex => problem.symbols.iter().any(|symbol| symbol.is_complex && symbol.name != NUDGE),
        Entries => has(&[")_", ".*", "diag("]),
        Blocks => has(&["[[", "(["]),
        Kronecker => calls(&["kron", "vec", "commutation", "ptrace"]),
        Laws => problem.symbols.iter().any(has_other_law),
        Steps => has(&["; let", "prod(", "^N", "^s"]),
        Derivative => calls(&["diff"]),
        Optimum => calls(&["argmin", "min", "solve"]),
        Determinant => calls(&["det"]),
        Conditional => has(&[" | "]),
        Inequality | Rate => false,
    };
    OF_EXPRESSIONS.into_iter().filter(is_present).collect()
}
