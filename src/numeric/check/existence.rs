//! Whether a side fails to exist at a point of a stated range. Floating point cannot tell a zero from a small number,
//! so only causes that rounding cannot imitate count.

use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans, Register};
use crate::model::{Model, NodeId, Op, Relation, Statement, SymbolId};
use crate::monte_carlo::numbers;
use crate::point::{Array, Point};
use crate::run::Estimator;
use crate::simulate::integer_value;
use crate::stream::Seed;
use crate::{Agreement, Fallible, MonteCarlo, attempted};

/// A value counts as negative if it is below zero by this, beyond its rounding.
const MARGIN: f64 = 1e-6;

/// The contradiction, if a part of a side has no value although the stated range claims the point.
pub(super) fn missing_side(statement: &Statement, point: &Point, budget: &Budget) -> Fallible<Option<MonteCarlo>> {
    let (model, evaluator) = (&statement.model, Evaluator { statement, point, budget });
    let is_claimed = statement.range_is_stated && !statement.links.is_empty();
    if !is_claimed || !model.dims.iter().filter_map(|dim| dim.value).all(|value| evaluator.is_stated(value, None)) {
        return Ok(None);
    }
    // A term that a sum leaves out need not exist, nor need a step that is never taken.
    let nodes = model.outside_limits(&statement.sides);
    let restricted: Vec<_> = nodes
        .iter()
        .copied()
        .filter(|&node| matches!(model.node(node).op, Op::When { .. } | Op::Fold { .. } | Op::Term { .. }))
        .collect();
    let restricted = model.needed(&restricted);
    for node in nodes.into_iter().filter(|node| restricted.binary_search(node).is_err()) {
        if let Ok(Some(cause)) = attempted(evaluator.cause(node))? {
            let (status, of) = (Some(Agreement::Contradicts), Some(model.describe(node)));
            let reason = format!("it does not exist at a point of the stated range, since {cause}");
            return Ok(Some(MonteCarlo { status, of, at: numbers(model, point), ..MonteCarlo::inconclusive(reason) }));
        }
    }
    Ok(None)
}

struct Evaluator<'a> {
    statement: &'a Statement,
    point: &'a Point,
    budget: &'a Budget,
}

impl Evaluator<'_> {
    fn cause(&self, node: NodeId) -> Fallible<Option<&'static str>> {
        let model = &self.statement.model;
        let mut compiler = Compiler::new(model, &self.point.dims, NestedMeans::Refuse, self.budget);
        let is_scalar = |node| model.node(node).shape.is_scalar();
        Ok(match model.node(node).op {
            Op::Sqrt(a) if is_scalar(a) && self.is_stated(a, None) => {
                let radicand = compiler.real_value(a)?;
                self.is_negative(compiler, radicand)?.then_some("the radicand is negative")
            }
            Op::Argmin { body, variable: scalar } | Op::Minimum { body, variable: scalar }
                if self.is_stated(body, Some(scalar)) =>
            {
                let curvature = compiler.downward_curvature(body, scalar)?;
                self.is_negative(compiler, curvature)?.then_some("the parabola opens downwards")
            }
            Op::Divide(_, a) | Op::Inverse(a) if is_scalar(a) => {
                let is_zero = fixed_symbols(model, a).all(|symbol| self.is_pinned(symbol))
                    && model.free_variables(&[a]).is_empty()
                    && integer_value(model, a, self.point, self.budget) == Some(Array::filled(1, 1, 0.0));
                is_zero.then_some("the divisor is zero")
            }
            Op::Inverse(a) => {
                let matrix = compiler.sampled(a)?;
                let is_singular = compiler.program.rank_of(matrix).most < compiler.program.shape(matrix.re).0;
                is_singular.then_some("the matrix cannot have full rank")
            }
            _ => None,
        })
    }

    fn is_negative(&self, compiler: Compiler, register: Register) -> Fallible<bool> {
        let estimator = Estimator::of_means(compiler.program, &[register], self.budget)?;
        if estimator.is_sampled() {
            return Ok(false);
        }
        let value = estimator.estimate(self.point, Seed(0), 0)?.values[0].entries[0];
        Ok(value + estimator.rounding(self.point, Seed(0), 0)?[0].entries[0] < -MARGIN)
    }

    /// Whether a hypothesis names each fixed symbol of the node, other than a bound one. Else no range is stated for it.
    fn is_stated(&self, node: NodeId, bound: Option<SymbolId>) -> bool {
        let Statement { model, hypotheses, .. } = self.statement;
        let sides = hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
        let is_named = |symbol| sides.clone().any(|side| model.names(side, symbol));
        fixed_symbols(model, node).filter(|&symbol| Some(symbol) != bound).all(is_named)
    }

    /// Whether a hypothesis such as `s = 3` leaves the symbol one value.
    fn is_pinned(&self, symbol: SymbolId) -> bool {
        let Statement { model, hypotheses, .. } = self.statement;
        let pins = |name, value| model.node(name).op == Op::Symbol(symbol) && fixed_symbols(model, value).count() == 0;
        let mut equations = hypotheses.iter().filter(|hypothesis| hypothesis.relation == Relation::Equal);
        equations.any(|equation| pins(equation.left, equation.right) || pins(equation.right, equation.left))
    }
}

fn fixed_symbols(model: &Model, node: NodeId) -> impl Iterator<Item = SymbolId> {
    model.needed(&[node]).into_iter().filter_map(|node| match model.node(node).op {
        Op::Symbol(symbol) | Op::Member(symbol, _) => model.symbol(symbol).law.is_none().then_some(symbol),
        _ => None,
    })
}
