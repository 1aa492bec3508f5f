//! Derivatives, minima and solutions: what varies a symbol.

use super::capture::{self, Varied};
use super::value::{self, Operand, Value};
use super::{Builder, functions, inference};
use crate::domain::Shape;
use crate::model::{Layout, NodeId, Op, Property, SymbolId};
use crate::syntax::problem::{Action, BadName, BadShape, BadStatement, Cause, Hint, Role};
use crate::syntax::{Call, Caveat, Expr, Function, Problem, Reach, Result, Span, Term};

pub(super) fn derivative(builder: &mut Builder, call: &Call, span: Span) -> Result<Value> {
    let is_bare = call.reach == Reach::OneFactor && !matches!(call.arguments[0].term, Term::Apply(_));
    differentiated(builder, call, span).map_err(|problem| match problem.cause {
        Cause::Shape(BadShape::Derivative { .. }) | Cause::Statement(BadStatement::ConstantDerivative { .. })
            if is_bare =>
        {
            problem.hint(Hint::OneFactor(Function::Gradient))
        }
        _ => problem,
    })
}

fn differentiated(builder: &mut Builder, call: &Call, span: Span) -> Result<Value> {
    let (written, name) = (&call.arguments[0], &call.arguments[1]);
    let (variable, own) = varied_real(builder, name)?;
    let mut operand = capture::body(builder, name, Varied::Symbol(variable), |builder| builder.operand(written))?;
    let mut at = own;
    // In a paper, `df(t)/ds` may be the derivative of `f` at `t`, rather than zero.
    if call.function == Function::Derivative && !names(builder, operand, variable)? {
        let [body, text] = [written, name].map(|part| builder.draft.excerpt(part.span));
        let constant = || Problem::new(written.span, BadStatement::ConstantDerivative { body, variable: text });
        (operand, at) = at_point(builder, written, name, variable)?.ok_or_else(constant)?;
    } else if let Value::Sized(inner) = operand.value
        && let Op::Diff { body, variable: first, at: point, layout } = *builder.draft.op(inner)
        && (call.function, first, written.span) == (Function::Diff, variable, span)
    {
        // Of a higher derivative, only the last is taken at the point.
        operand.value = Value::Sized(builder.draft.like(Op::Diff { body, variable, at: own, layout }, inner));
        at = point;
    }
    let (of_variable, diff) = (builder.draft.shape(at).clone(), |body, layout| Op::Diff { body, variable, at, layout });
    if of_variable.is_scalar() {
        return operand
            .value
            .map(&mut builder.draft, |draft, body| Ok(draft.like(diff(body, Layout::Entrywise), body)));
    }
    let body = operand.sized(&mut builder.draft)?;
    let of_body = builder.draft.shape(body).clone();
    let is_scalar = match of_variable.cols.is_one() {
        true => inference::is_declared_scalar(builder, &of_body, written.span)?,
        false => of_body.is_scalar(),
    };
    let draft = &mut builder.draft;
    let (layout, shape) = if is_scalar {
        (Layout::Gradient, of_variable)
    } else if of_variable.cols.is_one() && of_body.cols.is_one() {
        (Layout::Jacobian, Shape::new(&of_body.rows, &of_variable.rows))
    } else {
        let (body, variable) = (operand.shaped(draft), Value::Sized(at).at(name.span).shaped(draft));
        return Err(Problem::new(written.span, BadShape::Derivative { body, variable }));
    };
    Ok(Value::Sized(draft.add(diff(body, layout), shape)))
}

/// `f(w)` and the point, if `f` is called at a name that is made from that of the variable, such as `\hat{w}` or `w_0`.
fn at_point(
    builder: &mut Builder,
    written: &Expr,
    name: &Expr,
    variable: SymbolId,
) -> Result<Option<(Operand, NodeId)>> {
    let (Term::Apply(call), Term::Name(stem)) = (&written.term, &name.term) else { return Ok(None) };
    let (function, [argument]) = (&call.0, &call.1[..]) else { return Ok(None) };
    let key = match &argument.term {
        Term::Name(key) => &**key,
        Term::Member(member) => &member.0,
        _ => "",
    };
    let Some(point) = builder.operand(argument)?.value.node().filter(|_| key.starts_with(&**stem)) else {
        return Ok(None);
    };
    let (draft, symbol) = (&builder.draft, builder.draft.model.symbol(variable));
    let is_value = draft.random(point).is_empty() && !draft.is_complex(point) && *draft.shape(point) == symbol.shape;
    if !is_value || symbol.property != Property::General {
        return Ok(None);
    }
    let note = format!("the derivative of {} is taken at {}", draft.quoted(function.span), draft.quoted(argument.span));
    builder.draft.note(note);
    let term = Term::Apply(Box::new((function.clone(), vec![name.clone()])));
    Ok(Some((builder.operand(&Expr::new(term, written.span))?, point)))
}

/// `min` or `argmin`.
pub(super) fn minimum(builder: &mut Builder, call: &Call) -> Result<NodeId> {
    let (written, name) = (&call.arguments[0], &call.arguments[1]);
    let (variable, at) = varied_real(builder, name)?;
    if call.is_unconstrained && builder.draft.model.symbol(variable).property != Property::General {
        return Err(Problem::new(name.span, BadName::ConstrainedVariable { name: builder.draft.excerpt(name.span) }));
    }
    let body =
        capture::body(builder, name, Varied::Symbol(variable), |builder| builder.scalar(written, Role::Minimised))?;
    check_occurs(builder, Value::Sized(body).at(written.span), variable, name)?;
    if call.reach == Reach::Side {
        note_last_term(builder, written, body, variable);
    }
    Ok(match call.function {
        Function::Argmin => builder.draft.like(Op::Argmin { body, variable }, at),
        _ => builder.draft.scalar(Op::Minimum { body, variable }),
    })
}

/// A last term without the variable may be meant to stand after the minimum.
fn note_last_term(builder: &mut Builder, written: &Expr, body: NodeId, variable: SymbolId) {
    let draft = &mut builder.draft;
    let (written, body) = match (&written.term, draft.op(body)) {
        (Term::Negate(opposite), &Op::Negate(node)) => (&**opposite, node),
        _ => (written, body),
    };
    if let (Term::Add(terms), Op::Add(nodes)) = (&written.term, draft.op(body))
        && let Some((last, &node)) = terms.last().zip(nodes.last())
        && last.span.end == written.span.end
        && !draft.model.names(node, variable)
    {
        let text = draft.excerpt(last.span);
        draft.note(format!("`{text}` is read as a part of what is minimised"));
        draft.caveat.get_or_insert(Caveat::EndOfMinimum { text });
    }
}

pub(super) fn solution(builder: &mut Builder, call: &Call) -> Result<NodeId> {
    let (sides, name) = (&call.arguments[..2], &call.arguments[2]);
    let (variable, at) = varied(builder, name)?;
    let operands = capture::body(builder, name, Varied::Symbol(variable), |builder| builder.operands(sides))?;
    let draft = &mut builder.draft;
    let nodes = value::of_one_shape(draft, &operands, Action::Compare)?;
    let subtracted = draft.like(Op::Negate(nodes[1]), nodes[1]);
    let body = draft.like(Op::Add(vec![nodes[0], subtracted]), subtracted);
    check_occurs(builder, Value::Sized(body).at(sides[0].span.to(sides[1].span)), variable, name)?;
    Ok(builder.draft.like(Op::Solve { body, variable }, at))
}

fn names(builder: &Builder, body: Operand, variable: SymbolId) -> Result<bool> {
    builder.work.spend(builder.draft.size(), body.span)?;
    Ok(body.value.node().is_some_and(|node| builder.draft.model.names(node, variable)))
}

/// `min(s, t)` is hardly a minimum in `t`.
fn check_occurs(builder: &Builder, body: Operand, variable: SymbolId, name: &Expr) -> Result<()> {
    if names(builder, body, variable)? {
        return Ok(());
    }
    let [text, variable] = [body.span, name.span].map(|span| builder.draft.excerpt(span));
    Err(Problem::new(body.span, BadStatement::AbsentVariable { body: text, variable }))
}

/// The symbol that varies, and its node.
fn varied(builder: &mut Builder, expr: &Expr) -> Result<(SymbolId, NodeId)> {
    if let Term::Name(key) = &expr.term
        && let Some((&key, _)) = builder.symbols.fixed.get_key_value(&**key)
        && builder.symbols.deferred.insert(key)
    {
        // `statement` sees that `deferred` has grown, and starts again.
        return Err(Problem::new(expr.span, BadStatement::EarlyValue));
    }
    functions::check_no_parameter(builder, expr)?;
    let (node, draft) = (builder.node(expr)?, &builder.draft);
    let name = draft.excerpt(expr.span);
    let id = match (draft.op(node), &expr.term) {
        (&Op::Symbol(id) | &Op::Where { variable: id, .. }, Term::Name(_)) if draft.random(node).is_empty() => id,
        _ => return Err(Problem::new(expr.span, BadName::NoVariable { text: name })),
    };
    let symbol = draft.model.symbol(id);
    let is_open = matches!(
        symbol.property,
        Property::General | Property::Symmetric | Property::Positive | Property::Semidefinite
    );
    let is_isometry = builder.symbols.declaration(id).is_some_and(|declaration| declaration.isometry.is_some());
    if is_isometry || (!symbol.shape.is_scalar() && !is_open) {
        return Err(Problem::new(expr.span, BadName::ConstrainedVariable { name }));
    }
    Ok((id, node))
}

fn varied_real(builder: &mut Builder, expr: &Expr) -> Result<(SymbolId, NodeId)> {
    let (symbol, node) = varied(builder, expr)?;
    if builder.draft.model.symbol(symbol).is_complex {
        return Err(Problem::new(expr.span, BadName::ComplexVariable { name: builder.draft.excerpt(expr.span) }));
    }
    Ok((symbol, node))
}
