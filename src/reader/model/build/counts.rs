//! Counts: exponents, ends of ranges and subscripts that are whole linear forms in dimensions and counters.

use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};

use super::draft::Draft;
use super::indices::{self, Selector};
use super::linear::{Linear, Variable};
use super::semidefinite::Form;
use super::value::Value;
use super::{Builder, names, powers};
use crate::model::Function;
use crate::model::{NodeId, Op};
use crate::syntax::problem::{Ambiguous, BadStep, Limit, Role};
use crate::syntax::{Expr, Problem, Result, Span, Term, limits};

pub(super) fn is_count(draft: &Draft, value: Value) -> bool {
    matches!(value, Value::Sized(node) if draft.linear(node).is_some_and(Linear::is_whole)) || value == Value::Zero
}

/// That of a node which is known to be a count.
pub(super) fn linear(draft: &Draft, count: NodeId) -> Linear {
    draft.linear(count).expect("a count is linear").clone()
}

/// That of a node which has to be one.
pub(super) fn whole(draft: &Draft, node: NodeId, role: Role, span: Span) -> Result<Linear> {
    draft.linear(node).filter(|linear| linear.is_whole()).cloned().ok_or_else(|| no_count(draft, role, span))
}

fn no_count(draft: &Draft, role: Role, span: Span) -> Box<Problem> {
    Problem::new(span, BadStep::NoCount { role, text: draft.excerpt(span) })
}

pub(super) fn count(builder: &mut Builder, expr: &Expr, role: Role) -> Result<NodeId> {
    let written = builder.scalar(expr, role)?;
    let linear = whole(&builder.draft, written, role, expr.span)?;
    node(&mut builder.draft, &linear, expr.span)
}

/// The one node of a whole form: what is added, what is subtracted, and the number.
pub(super) fn node(draft: &mut Draft, linear: &Linear, span: Span) -> Result<NodeId> {
    let mut terms = Vec::new();
    for (variable, times) in linear.terms().sorted_by_key(|term| (term.0.is_none(), term.1.is_negative())) {
        let times = times.to_i64().filter(|times| times.unsigned_abs() <= limits::SIZE as u64);
        let times = times.ok_or_else(|| Problem::new(span, Limit::Coefficient))?;
        let mut term = match variable {
            Some(Variable::Dim(dim)) => draft.scalar(Op::Dim(dim)),
            Some(Variable::Counter(counter)) => draft.scalar(Op::Counter(counter)),
            None => draft.integer(times),
        };
        if variable.is_some() && times.abs() > 1 {
            let factors = vec![draft.integer(times.abs()), term];
            term = draft.scalar(Op::Product(factors));
        }
        terms.push(if variable.is_some() && times < 0 { draft.scalar(Op::Negate(term)) } else { term });
    }
    Ok(match terms[..] {
        [] => draft.integer(0),
        [only] => only,
        _ => draft.scalar(Op::Add(terms)),
    })
}

pub(super) fn selector(draft: &mut Draft, linear: &Linear, span: Span) -> Result<Selector> {
    let count = node(draft, linear, span)?;
    Ok(linear.number().map_or(Selector::Count(count), Selector::Number))
}

/// The number that an index of this name stands for. A sum whose index is a mere position learns that it is wanted.
pub(super) fn of_selector(builder: &mut Builder, selector: Selector, name: &str, span: Span) -> Result<Linear> {
    match selector {
        Selector::Number(number) => return Ok(number.into()),
        Selector::Count(count) => return Ok(linear(&builder.draft, count)),
        Selector::Summed { sum, .. } => builder.indices.wanted = Some(sum),
        Selector::Free(_) | Selector::Random(_) => {}
    }
    Err(no_number(name, span))
}

fn no_number(index: &str, span: Span) -> Box<Problem> {
    Problem::new(span, BadStep::NoNumber { index: index.trim_end_matches('_').into() })
}

/// A bound index as a number.
pub(super) fn index(builder: &mut Builder, name: &str, span: Span) -> Result<NodeId> {
    let selector = builder.bindings.index(name).ok_or_else(|| no_number(name, span))?;
    of_selector(builder, selector, name, span).and_then(|linear| node(&mut builder.draft, &linear, span))
}

pub(super) fn subscript(builder: &mut Builder, terms: &[(i64, String)], constant: i64, span: Span) -> Result<Selector> {
    let mut sum = Linear::from(constant);
    for (times, name) in terms {
        let term = match indices::bound(builder, name, span)?.filter(|_| builder.bindings.argument(name).is_none()) {
            Some(selector) => of_selector(builder, selector, name, span)?,
            None => {
                let value = names::value(builder, name, span)?;
                // The parser cannot tell an index that a mean binds from a count.
                if let (Value::Sized(node), [(1, _)], 0) = (value, terms, constant)
                    && indices::is_position(builder, name, node)
                {
                    return Ok(Selector::Random(node));
                }
                let node = value.at(span).scalar(&mut builder.draft, Role::Subscript)?;
                whole(&builder.draft, node, Role::Subscript, span)?
            }
        };
        sum = sum.plus(term.multiple(*times));
    }
    selector(&mut builder.draft, &sum, span)
}

/// By an exponent that is neither a whole number nor half of one.
pub(super) fn power(builder: &mut Builder, base: &Expr, written: &Expr, exponent: NodeId) -> Result<Value> {
    let linear = builder.draft.linear(exponent).filter(|&linear| linear.clone().multiple(2).is_whole()).cloned();
    let Expr { span, print, .. } = *written;
    if matches!(base.term, Term::Name(_) | Term::Member(_)) && print.in_braces && print.in_brackets {
        return Err(Problem::new(span, Ambiguous::IndexOrPower));
    }
    let value = builder.operand(base)?.value;
    let Some(linear) = linear else { return real_power(builder, value, exponent, span) };
    value.map(&mut builder.draft, |draft, node| {
        Value::Sized(node).at(base.span).check_square(draft, Role::Power)?;
        let half = linear.clone().halved();
        let (base, linear) = match *draft.op(node) {
            Op::Sqrt(square) if half.is_whole() && is_norm(draft, base, square) => (square, half),
            Op::Apply(Function::Abs, _) if half.is_whole() => (draft.like(Op::Power(node, 2), node), half),
            _ if linear.is_whole() => (node, linear),
            _ if draft.constant(node).is_some_and(|value| value.is_negative()) => {
                return Err(Problem::new(base.span, BadStep::NegativeBase));
            }
            _ => (powers::root(draft, node, base.span)?, linear.multiple(2)),
        };
        let exponent = self::node(draft, &linear, span)?;
        Ok(draft.like(Op::Raised { base, exponent }, base))
    })
}

/// `exp(exponent log(base))`, of a scalar that cannot be negative or that the conditions may make positive.
fn real_power(builder: &mut Builder, base: Value, exponent: NodeId, span: Span) -> Result<Value> {
    let (draft, has_conditions) = (&mut builder.draft, builder.has_conditions);
    let may_be_positive = |node| match draft.constant(node) {
        Some(value) => value.is_positive(),
        None if draft.form(node) == Form::Semidefinite || matches!(draft.op(node), Op::Counter(_)) => true,
        None => has_conditions && !draft.is_complex(node),
    };
    match base {
        Value::Sized(base) if draft.shape(base).is_scalar() && may_be_positive(base) => {
            let logarithm = draft.scalar(Op::Apply(Function::Log, base));
            let product = draft.scalar(Op::Product(vec![exponent, logarithm]));
            Ok(Value::Sized(draft.scalar(Op::Apply(Function::Exp, product))))
        }
        _ => Err(no_count(draft, Role::Exponent, span)),
    }
}

fn is_norm(draft: &Draft, written: &Expr, square: NodeId) -> bool {
    matches!(written.term, Term::Norm(_)) || matches!(draft.op(square), Op::SquaredNorm(_))
}
