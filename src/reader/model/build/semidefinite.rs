//! What the form of an expression shows: that it is its own adjoint, or positive semidefinite.

use itertools::Itertools;
use num_traits::{Signed, Zero};

use super::counts;
use super::draft::Draft;
use crate::model::Function;
use crate::model::{Bound, Fold, Law, NodeId, Op, Property, Symbol, Values};

/// Products are opened to find `A S A'` only up to this many factors.
const MOST_FACTORS: usize = 1000;

/// Each implies those before it. `Symmetric` is meant with the adjoint, so a scalar has that form if it is real.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Unknown,
    Symmetric,
    Semidefinite,
}

pub(super) fn has_property(draft: &Draft, node: NodeId, property: Property) -> bool {
    matches!(*draft.op(node), Op::Symbol(symbol) if draft.model.symbol(symbol).property == property)
}

/// The form of a node, from those of its operands.
pub(super) fn form(draft: &Draft, node: NodeId) -> Form {
    match form_of_op(draft, node) {
        form if form == Form::Semidefinite || !draft.shape(node).is_scalar() || draft.is_complex(node) => form,
        _ if draft.linear(node).is_some_and(|linear| linear.is_never_negative()) => Form::Semidefinite,
        _ => Form::Symmetric,
    }
}

fn form_of_op(draft: &Draft, node: NodeId) -> Form {
    match *draft.op(node) {
        _ if !draft.shape(node).is_square() => Form::Unknown,
        Op::Number(ref value) if value.is_negative() => Form::Symmetric,
        Op::Number(_) | Op::Dim(_) | Op::Identity | Op::Zero | Op::Sqrt(_) | Op::SquaredNorm(_) => Form::Semidefinite,
        Op::Apply(Function::Exp, exponent) if draft.form(exponent) == Form::Unknown => Form::Unknown,
        Op::Apply(Function::OpNorm | Function::Exp | Function::Arccos, _) | Op::Probability { .. } | Op::Pi => {
            Form::Semidefinite
        }
        Op::Apply(Function::Abs | Function::Relu | Function::Step, _) if draft.shape(node).is_scalar() => {
            Form::Semidefinite
        }
        Op::Apply(Function::Abs | Function::Relu | Function::Step | Function::Sign, a) if !draft.is_complex(a) => {
            draft.form(a).min(Form::Symmetric)
        }
        Op::Apply(Function::Determinant | Function::Gamma, a) => draft.form(a),
        Op::Covariance { left, right, .. } if left == right => Form::Semidefinite,
        Op::Symbol(symbol) | Op::Member(symbol, _) | Op::Where { variable: symbol, .. } => {
            match draft.model.symbol(symbol) {
                symbol if matches!(symbol.law, Some(Law::Wishart { .. })) => Form::Semidefinite,
                symbol
                    if matches!(
                        symbol.property,
                        Property::Positive | Property::Semidefinite | Property::Projection
                    ) =>
                {
                    Form::Semidefinite
                }
                symbol if symbol.shape.is_scalar() && has_no_negative_draw(draft, symbol) => Form::Semidefinite,
                symbol if symbol.property == Property::Symmetric => Form::Symmetric,
                _ => Form::Unknown,
            }
        }
        Op::Product(_) if draft.model.as_delta(node).is_some() => Form::Semidefinite,
        Op::Add(ref terms) => form_of_sum(draft, terms),
        Op::Product(ref factors) => form_of_product(draft, factors),
        Op::Negate(operand) => draft.form(operand).min(Form::Symmetric),
        Op::Divide(dividend, divisor) => draft.form(dividend).min(draft.form(divisor)),
        Op::Power(base, exponent) if exponent % 2 == 0 && draft.form(base) >= Form::Symmetric => Form::Semidefinite,
        Op::Raised { base, exponent } => match draft.form(base) {
            Form::Symmetric if counts::linear(draft, exponent).halved().is_whole() => Form::Semidefinite,
            form => form,
        },
        Op::Factorial { .. } => Form::Semidefinite,
        Op::Fold { fold, body, .. } if fold == Fold::Sum || draft.shape(body).is_scalar() => draft.form(body),
        Op::Power(a, _) | Op::Transpose(a) | Op::Inverse(a) | Op::PseudoInverse(a) | Op::Trace(a) => draft.form(a),
        Op::Conjugate(a) | Op::RealPart(a) | Op::PartialTrace { of: a, .. } => draft.form(a),
        Op::Expect { body, .. } | Op::Conditional { body, .. } | Op::Sum { body, .. } | Op::When { body, .. } => {
            draft.form(body)
        }
        Op::Hadamard(left, right) | Op::Kronecker(left, right) => draft.form(left).min(draft.form(right)),
        Op::DiagonalMatrix(column) if has_no_negative_entry(draft, column) => Form::Semidefinite,
        Op::DiagonalMatrix(column) if !draft.is_complex(column) => Form::Symmetric,
        Op::Commutation(ref shape) if shape.is_square() => Form::Symmetric,
        Op::Entry { of, row, col } if row == col => draft.form(of),
        Op::Entry { of, .. } if has_no_negative_entry(draft, of) => Form::Semidefinite,
        Op::Blocks(ref rows) => form_of_blocks(draft, rows),
        _ => Form::Unknown,
    }
}

fn has_no_negative_draw(draft: &Draft, symbol: &Symbol) -> bool {
    match &symbol.law {
        Some(Law::Independent(marginal, arguments)) => match marginal.values() {
            Values::Interval(Some(Bound::Argument(at)), _) => draft.form(arguments[at]) == Form::Semidefinite,
            values => values.are_non_negative(),
        },
        law => symbol.property == Property::Position || matches!(law, Some(Law::Permutation)),
    }
}

/// Whether the form of a node shows that.
pub(super) fn has_no_negative_entry(draft: &Draft, node: NodeId) -> bool {
    let mut pending = vec![node];
    for _ in 0..MOST_FACTORS {
        let Some(node) = pending.pop() else { return true };
        match *draft.op(node) {
            _ if draft.shape(node).is_scalar() && draft.form(node) == Form::Semidefinite => {}
            _ if draft.shape(node).is_scalar() => return false,
            Op::Ones | Op::Unit(_) | Op::Zero | Op::Identity => {}
            Op::Apply(Function::Abs | Function::Relu | Function::Step, _) => {}
            Op::Symbol(symbol) | Op::Member(symbol, _) if has_no_negative_draw(draft, draft.model.symbol(symbol)) => {}
            Op::Diagonal(matrix) if draft.form(matrix) == Form::Semidefinite => {}
            Op::Hadamard(left, right) if Oriented::of(draft, left) == Oriented::of(draft, right).conjugate(draft) => {}
            Op::Add(_)
            | Op::Product(_)
            | Op::Divide(..)
            | Op::Transpose(_)
            | Op::Sum { .. }
            | Op::Blocks(_)
            | Op::Hadamard(..)
            | Op::Kronecker(..) => pending.extend(draft.op(node).operands()),
            _ => return false,
        }
    }
    false
}

/// That of the diagonal blocks if the others are zero, and at most `Symmetric` if they mirror each other.
fn form_of_blocks(draft: &Draft, rows: &[Vec<NodeId>]) -> Form {
    if rows.len() != rows[0].len() {
        return Form::Unknown;
    }
    let is_zero = |block| *draft.op(block) == Op::Zero || draft.constant(block).is_some_and(|value| value.is_zero());
    let form = |(i, j): (usize, usize)| match (rows[i][j], rows[j][i]) {
        (block, _) if i == j => draft.form(block),
        (above, below) if is_zero(above) && is_zero(below) => Form::Semidefinite,
        (above, below) if above == below => draft.form(above).min(Form::Symmetric),
        (above, below) if are_adjoints(draft, above, below) => Form::Symmetric,
        _ => Form::Unknown,
    };
    (0..rows.len()).flat_map(|i| (i..rows.len()).map(move |j| (i, j))).map(form).min().unwrap_or(Form::Unknown)
}

fn form_of_sum(draft: &Draft, terms: &[NodeId]) -> Form {
    let is_projection = |node| has_property(draft, node, Property::Projection);
    match *terms {
        [one, other]
            if *draft.op(one) == Op::Identity && matches!(*draft.op(other), Op::Negate(p) if is_projection(p)) =>
        {
            Form::Semidefinite
        }
        [one, other] if are_adjoints(draft, one, other) => draft.form(one).max(Form::Symmetric),
        _ => terms.iter().map(|&term| draft.form(term)).min().unwrap_or(Form::Unknown),
    }
}

fn form_of_product(draft: &Draft, factors: &[NodeId]) -> Form {
    let (scalars, matrices): (Vec<_>, Vec<_>) =
        factors.iter().copied().partition(|&factor| draft.shape(factor).is_scalar());
    let word = matrices.iter().map(|&matrix| Oriented::of(draft, matrix)).collect_vec();
    let opened = opened_word(draft, &word).map_or(Form::Unknown, |(word, sign)| form_of_word(draft, &word).min(sign));
    form_of_scalars(draft, &scalars).min(form_of_word(draft, &word).max(opened))
}

/// That of their product. Each pairs with its conjugate, which for a real one is itself.
fn form_of_scalars(draft: &Draft, scalars: &[NodeId]) -> Form {
    let counts = scalars.iter().map(|&scalar| Oriented::of(draft, scalar)).counts();
    let form = |(scalar, count): (&Oriented, &usize)| match draft.form(scalar.node) {
        Form::Unknown if counts.get(&scalar.conjugate(draft)) == Some(count) => Form::Semidefinite,
        Form::Symmetric if count.is_multiple_of(2) => Form::Semidefinite,
        form => form,
    };
    counts.iter().map(form).min().unwrap_or(Form::Semidefinite)
}

/// A node with the marks on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Oriented {
    node: NodeId,
    is_transposed: bool,
    /// Never of a real one.
    is_conjugated: bool,
}

impl Oriented {
    fn of(draft: &Draft, node: NodeId) -> Self {
        Self { node, is_transposed: false, is_conjugated: false }.on(draft, node)
    }

    /// These marks on another node, along with its own.
    fn on(self, draft: &Draft, node: NodeId) -> Self {
        match *draft.op(node) {
            Op::Transpose(operand) => Self { is_transposed: !self.is_transposed, ..self }.on(draft, operand),
            Op::Conjugate(operand) => Self { is_conjugated: !self.is_conjugated, ..self }.on(draft, operand),
            _ => Self {
                node,
                is_transposed: self.is_transposed
                    && !draft.shape(node).is_scalar()
                    && !has_property(draft, node, Property::ComplexSymmetric),
                is_conjugated: self.is_conjugated && draft.is_complex(node),
            },
        }
    }

    fn conjugate(self, draft: &Draft) -> Self {
        Self { is_conjugated: !self.is_conjugated, ..self }.on(draft, self.node)
    }

    fn adjoint(self, draft: &Draft) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }.conjugate(draft)
    }
}

/// Of two different nodes, by their marks alone.
fn are_adjoints(draft: &Draft, one: NodeId, other: NodeId) -> bool {
    one != other && Oriented::of(draft, one) == Oriented::of(draft, other).adjoint(draft)
}

/// The matrices of a product with inner products and quotients opened. The form is that of the scalars that were
/// left out.
fn opened_word(draft: &Draft, matrices: &[Oriented]) -> Option<(Vec<Oriented>, Form)> {
    let mut pending = matrices.iter().rev().copied().collect_vec();
    let (mut word, mut sign) = (Vec::new(), Form::Semidefinite);
    for _ in 0..MOST_FACTORS {
        let Some(next) = pending.pop() else { return Some((word, sign)) };
        let turned = |&part: &NodeId| next.on(draft, part);
        match draft.op(next.node) {
            _ if draft.shape(next.node).is_scalar() => sign = sign.min(draft.form(next.node)),
            Op::Divide(dividend, divisor) => pending.extend([dividend, divisor].map(turned)),
            Op::Product(factors) if next.is_transposed => pending.extend(factors.iter().map(turned)),
            Op::Product(factors) => pending.extend(factors.iter().rev().map(turned)),
            _ => word.push(next),
        }
    }
    None
}

/// `A M A'` has the form of `M`.
fn form_of_word(draft: &Draft, mut word: &[Oriented]) -> Form {
    while let [first, inner @ .., last] = word {
        if *first != last.adjoint(draft) && (first != last || draft.form(first.node) < Form::Symmetric) {
            return Form::Unknown;
        }
        word = inner;
    }
    word.first().map_or(Form::Semidefinite, |middle| draft.form(middle.node))
}
