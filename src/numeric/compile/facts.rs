//! What is known of a step's result before it is run.

use super::{Function, Instruction, Program, Register, Variate};
use crate::special::Growth;

/// What the form of a matrix says of its rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rank {
    pub most: usize,
    /// Whether generic values reach it. A difference or a projection may fall short.
    pub reached: bool,
}

impl Rank {
    /// The rank of a sum. `full` is the most that its shape allows.
    pub(super) fn plus(self, other: Rank, full: usize) -> Rank {
        let reached = self.reached && other.reached && self.most.max(other.most) == full;
        Rank { most: full.min(self.most + other.most), reached }
    }

    pub(super) fn times(self, other: Rank) -> Rank {
        Rank { most: self.most.min(other.most), reached: self.reached && other.reached }
    }
}

/// What follows from a step's operands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// The least copy among the draws that it depends on. Absent if it is the same in every sample.
    pub first_copy: Option<usize>,
    /// How many rounds of averaging must come before it.
    pub round: usize,
    /// Whether a draw reaches it other than through an indicator.
    pub unbounded: bool,
    /// An exponential, a high power or the like, whose mean can lie in a tail that no sample reaches.
    pub heavy_tailed: bool,
    /// Whether a `Step` of something random reaches it, so that it can be constant but on a rare event.
    pub jumps: bool,
    pub symmetric: bool,
    /// It is noted only for the imaginary part of a Hermitian matrix.
    pub skew: bool,
    /// Whether it is an input whose small entries are only as accurate as its large ones.
    pub is_inexact_input: bool,
    pub rank: Rank,
    /// As a polynomial in the unbounded draws. Any other function counts as its argument does.
    pub degree: u32,
    /// As a polynomial in the draws that have rare outcomes. It has no bound under an inverse, `log` or `exp`.
    pub discrete_degree: u32,
    /// Whether its entries are integers.
    pub whole: bool,
}

pub(super) fn infer(program: &Program, instruction: Instruction, (rows, cols): (usize, usize)) -> Facts {
    use Instruction::*;
    let operands = || instruction.operands().into_iter().map(|operand| program.facts(operand));
    let inherited = Facts {
        first_copy: operands().filter_map(|facts| facts.first_copy).min(),
        round: operands().map(|facts| facts.round).max().unwrap_or(0),
        unbounded: operands().any(|facts| facts.unbounded),
        heavy_tailed: match instruction {
            Apply(function, _) => function == Function::Step || function.growth() == Growth::Exponential,
            Determinant { is_logarithm, .. } => !is_logarithm,
            // Two events may each be common, and hardly ever meet.
            Scale(a, b) | Hadamard(a, b) | Dot(a, b) | Product(a, b) => {
                program.facts(a).jumps && program.facts(b).jumps
            }
            _ => false,
        },
        jumps: matches!(instruction, Apply(Function::Step, a) if program.is_random(a))
            || operands().any(|facts| facts.jumps),
        symmetric: match instruction {
            Identity | Root(_) | DiagonalMatrix(_) => true,
            Product(left, right) => left == right,
            Scale(_, a) => program.facts(a).symmetric,
            Add(a, b) | ScaleAdd(_, a, b) => program.facts(a).symmetric && program.facts(b).symmetric,
            _ => false,
        },
        skew: match instruction {
            Scale(_, a) => program.facts(a).skew,
            Add(a, b) | ScaleAdd(_, a, b) => program.facts(a).skew && program.facts(b).skew,
            _ => false,
        },
        is_inexact_input: false,
        rank: self::rank(program, instruction, rows.min(cols)),
        degree: step_degree(program, instruction),
        discrete_degree: self::discrete_degree(program, instruction),
        whole: match instruction {
            Constant(bits) => f64::from_bits(bits).fract() == 0.0,
            Draw { variate, .. } => {
                use Variate::*;
                matches!(variate, Sign | Bernoulli | Poisson | Index | Permutation)
            }
            Unit(_) | Locate(_) | Indicator(..) | Apply(Function::Step, _) => true,
            Apply(function, a) => function == Function::Abs && program.facts(a).whole,
            Input(_) | Mean(_) | Quadrature { .. } | Orthonormalize(_) | Vertex(_) => false,
            Inverse(_) | PseudoInverse { .. } | Root(_) | TopEigenvalue(_) => false,
            ComplexOrthonormalize(_) | ComplexInverse { .. } | Modulus(..) => false,
            Determinant { .. } | Solution { .. } => false,
            _ => operands().all(|facts| facts.whole),
        },
    };
    match instruction {
        Draw { copy, .. } => {
            Facts { first_copy: inherited.first_copy.into_iter().chain([copy]).min(), unbounded: true, ..inherited }
        }
        Mean(_) => Facts { round: inherited.round + 1, rank: inherited.rank, ..Facts::default() },
        Indicator(..) => Facts { unbounded: false, ..inherited },
        _ => inherited,
    }
}

fn rank(program: &Program, instruction: Instruction, full: usize) -> Rank {
    use Instruction::*;
    let most = |register| program.facts(register).rank.most;
    let reached = instruction.operands().into_iter().all(|operand| program.facts(operand).rank.reached);
    let unknown = Rank { most: full, reached: false };
    match instruction {
        Constant(bits) => Rank { most: usize::from(bits != 0), reached: f64::from_bits(bits) >= 0.0 },
        Add(a, b) | ScaleAdd(_, a, b) => Rank { reached, ..program.facts(a).rank }.plus(program.facts(b).rank, full),
        Product(a, b) => program.facts(a).rank.times(program.facts(b).rank),
        Scale(_, a) | Transpose(a) | Root(a) | PseudoInverse { matrix: a, .. } => Rank { most: most(a), reached },
        Inverse(_) => Rank { most: full, reached: true },
        Mean(a) => Rank { most: full, reached: reached && most(a) == full },
        Kronecker(a, b) => Rank { most: most(a).saturating_mul(most(b)), reached },
        Above(a, b) | Beside(a, b) => Rank { most: full.min(most(a) + most(b)), reached: false },
        // These bring zeros or repeat entries, or may pick entries that are zero.
        Hadamard(..) | Window { .. } | Reshape(_) | Diagonal(_) | DiagonalMatrix(_) | Pick(..) | Where(..) => unknown,
        Commutation(_) | Unit(_) | PartialTrace { .. } | Apply(Function::Step, _) => unknown,
        Determinant { .. } | Vertex(_) | Solution { .. } => unknown,
        Apply(..) | Modulus(..) if full > 1 => unknown,
        _ => Rank { most: full, reached },
    }
}

fn step_degree(program: &Program, instruction: Instruction) -> u32 {
    let degree = polynomial_degree(instruction, |register| program.facts(register).degree);
    match instruction {
        // Their tails are those of a squared normal variable.
        Instruction::Draw { variate: Variate::Exponential | Variate::ChiSquared | Variate::Poisson, .. } => {
            degree.max(2)
        }
        Instruction::Draw { variate: Variate::Index, .. } | Instruction::Orthonormalize(_) => 0,
        Instruction::ComplexOrthonormalize(_) | Instruction::Apply(Function::Step, _) => 0,
        Instruction::Determinant { matrix, is_logarithm: false } => {
            degree.saturating_mul(u32::try_from(program.shape(matrix).1).unwrap_or(u32::MAX))
        }
        Instruction::Draw { .. } => degree.max(1),
        _ => degree,
    }
}

fn discrete_degree(program: &Program, instruction: Instruction) -> u32 {
    use Instruction::*;
    let degree = polynomial_degree(instruction, |register| program.facts(register).discrete_degree);
    match instruction {
        Draw { variate, .. } => degree.saturating_add(variate.has_rare_outcomes().into()),
        Inverse(_) | ComplexInverse { .. } | PseudoInverse { .. } => degree.saturating_mul(u32::MAX),
        Determinant { .. } | Vertex(_) | Solution { .. } | Least(_) => degree.saturating_mul(u32::MAX),
        Apply(Function::Sqrt | Function::Abs | Function::Stride | Function::TruncationGuard, _) => degree,
        Apply(..) => degree.saturating_mul(u32::MAX),
        _ => degree,
    }
}

fn polynomial_degree(instruction: Instruction, degree: impl Fn(Register) -> u32) -> u32 {
    use Instruction::*;
    match instruction {
        Mean(_) | Indicator(..) | Apply(Function::SignGuard, _) => 0,
        Scale(a, b) | Product(a, b) | Dot(a, b) | Hadamard(a, b) | Kronecker(a, b) | Pick(a, b) | Where(a, b) => {
            degree(a).saturating_add(degree(b))
        }
        ScaleAdd(a, b, c) => degree(a).saturating_add(degree(b)).max(degree(c)),
        _ => instruction.operands().into_iter().map(degree).max().unwrap_or(0),
    }
}
