//! What moves in a rate, and the infinite sums that may stand in one.

use itertools::Itertools;

use super::draft::Draft;
use super::indices::{self, Selector};
use super::value::Value;
use super::{Builder, counts, functions};
use crate::model::{Function, NodeId, Op, Tendency};
use crate::syntax::problem::{BadStatement, BadStep, Role};
use crate::syntax::{Assertion, Expr, Problem, Result, Span, Sum, Term, limits};

/// What the clauses and arrows name, with its node.
pub(super) fn named(builder: &mut Builder, assertion: &Assertion) -> Result<Option<(Tendency, NodeId)>> {
    let growing = assertion.growing.iter().map(|name| (name, false));
    let mut found = None;
    for (name, to_zero) in growing.chain(assertion.vanishing.iter().map(|name| (name, true))) {
        let next = tendency(builder, name, to_zero)?;
        if *found.get_or_insert(next) != next {
            return Err(Problem::new(name.span, BadStatement::SecondGrowth));
        }
    }
    Ok(found)
}

fn tendency(builder: &mut Builder, name: &Expr, to_zero: bool) -> Result<(Tendency, NodeId)> {
    let is_fixed = matches!(&name.term, Term::Name(key) if builder.symbols.fixed.contains_key(&**key));
    if builder.has_rate && !is_fixed {
        let (node, draft) = (builder.node(name)?, &builder.draft);
        match *draft.op(node) {
            Op::Dim(_) if !to_zero => {}
            Op::Symbol(symbol)
                if draft.shape(node).is_scalar()
                    && draft.model.symbol(symbol).law.is_none()
                    && draft.model.symbol(symbol).property.is_cone()
                    && !draft.is_complex(node) =>
            {
                return Ok((Tendency::Scalar { symbol, to_zero }, node));
            }
            _ => return Err(Problem::new(name.span, BadStatement::NoVariable { name: draft.excerpt(name.span) })),
        }
    }
    let dim = functions::growing_dim(builder, name)?;
    Ok((Tendency::Dim(dim), builder.draft.scalar(Op::Dim(dim))))
}

pub(super) fn infinite_sum(builder: &mut Builder, sum: &Sum, first: &Expr, span: Span) -> Result<Value> {
    if let Some(restriction) = sum.restrictions.first() {
        return Err(Problem::new(restriction.span, BadStep::Restricted));
    }
    let first = counts::count(builder, first, Role::Bound)?;
    indices::new_number(builder, 0, span)?;
    let counter = builder.draft.new_counter();
    let selector = Selector::Count(builder.draft.scalar(Op::Counter(counter)));
    builder.indices.folds.push((counter, [counts::linear(&builder.draft, first), limits::SIZE.into()]));
    let body = indices::with_index(builder, &sum.index, selector, |builder| builder.operand(&sum.body));
    builder.indices.folds.pop();
    let draft = &mut builder.draft;
    let body = body?.sized(draft)?;
    let node = draft.scalar(Op::InfiniteSum { counter, first, body });
    if !draft.shape(body).is_scalar() || !draft.counters(node).is_empty() || !is_in_powers(draft, body) {
        return Err(Problem::new(sum.body.span, BadStatement::Summand));
    }
    Ok(Value::Sized(node))
}

/// Whether the counter stands only under arithmetic, and under roots and logarithms of products. The sign of a
/// difference with the counter in it then decides nothing.
fn is_in_powers(draft: &Draft, body: NodeId) -> bool {
    let counted = |root: NodeId| {
        draft.model.needed(&[root]).into_iter().filter(|&node| !draft.counters(node).is_empty()).collect_vec()
    };
    let is_product = |root| counted(root).into_iter().all(|node| !matches!(draft.op(node), Op::Add(_)));
    counted(body).into_iter().all(|node| match *draft.op(node) {
        _ if !draft.shape(node).is_scalar() => false,
        Op::Counter(_) | Op::Add(_) | Op::Negate(_) | Op::Product(_) | Op::Divide(..) => true,
        Op::Power(..) | Op::Inverse(_) | Op::Apply(Function::Exp, _) => true,
        Op::Sqrt(base) | Op::Apply(Function::Log, base) => is_product(base),
        Op::Raised { base, exponent } => is_product(base) && draft.counters(exponent).is_empty(),
        _ => false,
    })
}
