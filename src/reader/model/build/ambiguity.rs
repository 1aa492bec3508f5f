//! Formulas that a reader could take in another way, which only shapes and laws show.

use itertools::Itertools;

use super::Builder;
use super::draft::Draft;
use super::value::Value;
use crate::model::scope::{Entry, Meaning};
use crate::model::{Op, SymbolId};
use crate::syntax::problem::Ambiguous;
use crate::syntax::{Call, Caveat, Expr, Function, Joint, Problem, Reach, Result, Span, Term};

/// How many means of one product are looked at, and how many factors after a gradient.
const MOST_MEANS: usize = 16;

/// The mean that a factor starts with, under any marks.
fn leading_mean(factor: &Expr) -> Option<&Call> {
    match &factor.term {
        Term::Call(call) if call.function == Function::Expect => Some(call),
        Term::Call(call) if call.arguments[0].span.start == factor.span.start => leading_mean(&call.arguments[0]),
        Term::Marked(inner, _) if inner.span.start == factor.span.start => leading_mean(inner),
        Term::Hadamard(inner) | Term::Kronecker(inner) => leading_mean(inner),
        Term::Entry(entry) if entry.of.span.start == factor.span.start => leading_mean(&entry.of),
        Term::Power(parts) if parts[0].span.start == factor.span.start => leading_mean(&parts[0]),
        _ => None,
    }
}

/// The function without brackets that a factor ends in.
fn bare_call(factor: &Expr) -> Option<&Call> {
    match &factor.term {
        Term::Call(call) if call.reach == Reach::OneFactor => Some(call),
        Term::Divisor(inner) | Term::Hadamard(inner) | Term::Kronecker(inner) | Term::Negate(inner)
            if inner.span.end == factor.span.end =>
        {
            bare_call(inner)
        }
        Term::Power(parts) if parts[0].span.end == factor.span.end => bare_call(&parts[0]),
        _ => None,
    }
}

pub(super) fn check_product(builder: &mut Builder, factors: &[Expr], values: &[Value]) -> Result<()> {
    check_reach(builder, factors, values)?;
    check_first_factor(builder, factors, values)?;
    factors.windows(2).zip(values.windows(2)).try_for_each(|(pair, values)| check_application(builder, pair, values))
}

/// A function without brackets takes one factor. That is refused if taking more would change the value.
fn check_reach(builder: &Builder, factors: &[Expr], values: &[Value]) -> Result<()> {
    let (draft, mut later) = (&builder.draft, Vec::<(&Expr, Value)>::new());
    let (mut random, mut matrix, mut any) = (None, None, None);
    for (factor, &value) in factors.iter().zip(values).rev() {
        let mut head = factor;
        // As by the space of `\det A \, A^{-1}`.
        let is_set_off =
            later.last().is_some_and(|(next, _)| next.print.joint == Joint::Space || next.print.joint.is_sign());
        while let Some(call) = bare_call(head) {
            let covered = match call.function {
                Function::Expect => random,
                Function::DETERMINANT | Function::Diff | Function::Derivative if is_set_off => None,
                Function::Trace | Function::NormalisedTrace | Function::DETERMINANT => matrix,
                Function::Diff | Function::Derivative => later
                    .iter()
                    .rev()
                    .take(MOST_MEANS)
                    .find(|(factor, value)| may_be_differentiated(builder, call, factor, *value))
                    .map(|later| later.0.span),
                _ => any,
            };
            if let Some(covered) = covered {
                return Err(also_covers(draft, call, head.span, covered));
            }
            head = &call.arguments[0];
        }
        later.push((factor, value));
        any = Some(factor.span);
        random = any.filter(|_| value.is_random(draft)).or(random);
        matrix = any.filter(|_| value.is_matrix(draft)).or(matrix);
    }
    Ok(())
}

/// Whether a factor after a gradient has its variable. The brackets of a function's call end the gradient.
fn may_be_differentiated(builder: &Builder, gradient: &Call, factor: &Expr, value: Value) -> bool {
    let model = &builder.draft.model;
    let (Term::Name(key), Some(node)) = (&gradient.arguments[1].term, value.node()) else { return false };
    let mut symbols = (0..model.symbols.len()).map(SymbolId).filter(|&symbol| builder.symbols.key(symbol) == &**key);
    let mut body = &gradient.arguments[0];
    while let Term::Call(inner) = &body.term
        && inner.function == Function::Derivative
    {
        body = &inner.arguments[0];
    }
    let is_gradient =
        bare_call(factor).is_some_and(|call| matches!(call.function, Function::Diff | Function::Derivative));
    !is_gradient && !matches!(body.term, Term::Apply(_)) && symbols.any(|symbol| model.names(node, symbol))
}

/// In `\E (Ax)(Ax)^T`, the `x` would stay random.
fn check_first_factor(builder: &Builder, factors: &[Expr], values: &[Value]) -> Result<()> {
    let draft = &builder.draft;
    let means = factors.iter().enumerate().filter_map(|(at, factor)| Some((at, leading_mean(factor)?)));
    let means = means.take(MOST_MEANS).collect_vec();
    for &(at, call) in means.iter().filter(|mean| mean.1.reach == Reach::FirstFactor) {
        // After a plain `E`, or among several means, the brackets are its own unless more brackets follow.
        let is_sure = means.len() > 1 || draft.sources.text(factors[at].span).starts_with('E');
        let casts_doubt = |factor: &Expr| !is_sure || factor.print.opening.is_some();
        let mut later = factors.iter().zip(values).skip(at + 1);
        if let Some((covered, _)) =
            later.find(|&(factor, &value)| casts_doubt(factor) && would_average(builder, call, value))
        {
            return Err(also_covers(draft, call, factors[at].span, covered.span));
        }
    }
    Ok(())
}

fn would_average(builder: &Builder, call: &Call, value: Value) -> bool {
    let is_averaged = |symbol: &SymbolId| {
        let is_listed = |name: &Expr| matches!(&name.term, Term::Name(key) if **key == *builder.symbols.key(*symbol));
        call.over.as_ref().is_none_or(|over| over.iter().any(is_listed))
    };
    matches!(value, Value::Sized(node) if builder.draft.random(node).iter().any(is_averaged))
}

fn also_covers(draft: &Draft, call: &Call, span: Span, covered: Span) -> Box<Problem> {
    let function = if call.function == Function::Derivative { Function::Diff } else { call.function };
    Problem::new(span.to(covered), Ambiguous::Reach { function: function.word(), factor: draft.excerpt(covered) })
}

/// A name with brackets right after it, which a product would not need, looks like a function.
fn check_application(builder: &mut Builder, pair: &[Expr], values: &[Value]) -> Result<()> {
    let (Term::Name(head), draft) = (&pair[0].term, &mut builder.draft) else { return Ok(()) };
    let (span, print) = (pair[0].span.to(pair[1].span), pair[1].print);
    let is_joined = print.joint == Joint::Nothing;
    if print.opening.is_none() || !(is_joined || print.joint == Joint::Blank) {
        return Ok(());
    }
    let is_scalar = |value| matches!(value, Value::Sized(node) if matches!(draft.op(node), Op::Symbol(_) | Op::Dim(_)) && draft.shape(node).is_scalar());
    let is_let = matches!(builder.setting.get(head), Some(Entry { meaning: Meaning::Let(_), .. }));
    // `V(lambda)` is hardly meant as a product, if `V` is an abbreviation and `lambda` a scalar.
    if is_let
        && is_joined
        && matches!(pair[1].term, Term::Name(_))
        && is_scalar(values[1])
        && print.opening == Some(b'(')
    {
        return Err(Problem::new(span, Ambiguous::CallOrProduct));
    }
    let (inner, is_marked) = match &pair[1].term {
        Term::Power(parts) if parts[0].span.start == pair[1].span.start => (&parts[0].term, true),
        Term::Marked(base, _) if base.span.start == pair[1].span.start => (&base.term, true),
        term => (term, false),
    };
    let is_single = matches!(inner, Term::Name(_) | Term::Member(_) | Term::Integer(_)) || matches!(&**head, "O" | "o");
    let is_product = matches!(inner, Term::Product(_)) && !is_marked && is_scalar(values[0]);
    if is_single {
        let text = draft.excerpt(span);
        draft.caveat.get_or_insert(Caveat::Call { text });
    }
    if is_joined && (is_single || is_product) {
        draft.note(format!(
            "{} is read as a product, since {} is no function",
            draft.quoted(span),
            draft.quoted(pair[0].span)
        ));
    }
    Ok(())
}

/// Where `T` is a dimension, `^T` may be meant as a power.
pub(super) fn check_raised_t(draft: &mut Draft, base: Value, span: Span) -> Result<()> {
    let (has_matrix, is_square) = match base {
        Value::Sized(node) => (draft.has_matrix(node), draft.shape(node).is_square()),
        other => (other != Value::Zero, true),
    };
    if !has_matrix {
        return Err(Problem::new(span, Ambiguous::RaisedT));
    }
    if is_square {
        draft.note(format!("{} is read as a transpose, not as a power of the dimension `T`", draft.quoted(span)));
    }
    Ok(())
}
