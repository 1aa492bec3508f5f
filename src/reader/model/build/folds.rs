//! Sums and products with any ends, whose index is a number.

use num_traits::Signed;

use super::draft::Draft;
use super::indices::{self, Selector};
use super::linear::Linear;
use super::value::Value;
use super::{Builder, counts};
use crate::model::{Fold, NodeId, Op};
use crate::syntax::problem::{BadStep, Role};
use crate::syntax::{Expr, Problem, Result, Span, Sum, Term};

/// Whether a range has no value, whatever the dimensions are.
pub(super) fn is_empty([first, last]: &[Linear; 2]) -> bool {
    first.clone().minus(last).plus((-1).into()).is_never_negative()
}

pub(super) fn fold(builder: &mut Builder, sum: &Sum, ends: [NodeId; 2], span: Span) -> Result<Value> {
    let written = sum.range.as_deref().expect("it has ends");
    if let Some(span) = sum.restrictions.first().map(|first| first.span) {
        return Err(Problem::new(span, BadStep::Restricted));
    }
    let [first, last] = [0, 1].map(|at| counts::whole(&builder.draft, ends[at], Role::Bound, written[at].span));
    let ends = [first?, last?];
    check_rises(builder, &ends, written)?;
    indices::new_number(builder, 0, span)?;
    let read = |builder: &mut Builder| {
        let body = builder.operand(&sum.body)?;
        if sum.is_product {
            body.check_square(&builder.draft, Role::Factor).map_err(|problem| match sum.is_open {
                true => Problem::new(span, BadStep::EndOfProduct),
                false => problem,
            })?;
        }
        Ok(body.value)
    };
    let [first, last] = [0, 1].map(|at| counts::node(&mut builder.draft, &ends[at], written[at].span));
    let (first, last) = (first?, last?);
    // This one may also choose from a size that `where` makes 1.
    if let Some(only) = ends[0].number().filter(|_| first == last) {
        return indices::with_index(builder, &sum.index, Selector::Number(only), read);
    }
    let counter = builder.draft.new_counter();
    let selector = Selector::Count(builder.draft.scalar(Op::Counter(counter)));
    builder.indices.folds.push((counter, ends));
    let body = indices::with_index(builder, &sum.index, selector, read);
    builder.indices.folds.pop();
    body?.map(&mut builder.draft, |draft, body| {
        if sum.is_product && sum.is_open && may_end_earlier(draft, body, counter) {
            return Err(Problem::new(span, BadStep::EndOfProduct));
        }
        let fold = if sum.is_product { Fold::Product } else { Fold::Sum };
        Ok(draft.like(Op::Fold { fold, counter, first, last, body }, body))
    })
}

/// A paper's `\prod_{j=t}^{1}` is no empty product. A range that is short only by a value from `where` is.
fn check_rises(builder: &Builder, [first, last]: &[Linear; 2], written: &[Expr; 2]) -> Result<()> {
    let [is_from_number, is_to_number] = written.each_ref().map(|end| matches!(end.term, Term::Integer(_)));
    let fall = first.clone().minus(last);
    let descends = match fall.number() {
        Some(fall) => fall > 1 && (is_to_number || first.number().is_none()),
        None if is_to_number && last.number().is_some_and(|last| last <= 1) => {
            first.terms().all(|(variable, times)| variable.is_none() || times.is_positive())
        }
        // It never has more than two values.
        None => {
            let least =
                builder.indices.folds.iter().rev().fold(fall, |fall, (counter, ends)| fall.least(*counter, ends));
            !is_from_number && (last.has_counter() || !first.has_counter()) && least.plus(1.into()).is_never_negative()
        }
    };
    if descends { Err(Problem::new(written[0].span.to(written[1].span), BadStep::Descending)) } else { Ok(()) }
}

/// Whether the last factor is the same for all values of the counter, and could stand on its own.
fn may_end_earlier(draft: &Draft, body: NodeId, counter: usize) -> bool {
    let last = draft.op(body).operands().pop().unwrap_or(body);
    let closes_scalar = draft.shape(body).is_scalar() && !draft.shape(last).is_scalar();
    !draft.counters(if closes_scalar { body } else { last }).contains(&counter)
}
