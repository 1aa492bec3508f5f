//! The functions of the language.

use num_traits::ToPrimitive;

use super::capture::{self, Varied};
use super::value::Value;
use super::{Builder, averages, calculus, complex, counts, names, powers, sizes, structure};
use crate::domain::DimId;
use crate::model::{self, Argument, NodeId, Op};
use crate::syntax::problem::{Ambiguous, BadName, BadStatement, Hint, Limit, Role};
use crate::syntax::{Call, Caveat, Expr, Function, NormKind, Problem, Reach, Result, Span, Term, limits};

pub(super) fn call(builder: &mut Builder, call: &Call, span: Span) -> Result<Value> {
    let (function, first) = (call.function, &call.arguments[0]);
    let node = match function {
        Function::Expect => return averages::expectation(builder, call),
        Function::Inverse | Function::Sqrt => {
            let (value, halves) = (builder.operand(first)?.value, if function == Function::Sqrt { 1 } else { -2 });
            return value.map(&mut builder.draft, |draft, node| powers::raised(draft, node, halves, first.span));
        }
        Function::Diff | Function::Derivative => return calculus::derivative(builder, call, span),
        Function::Limit => {
            let dim = growing_dim(builder, &call.arguments[1])?;
            let build = |builder: &mut Builder| entrywise(builder, first, |body| Op::Limit { body, dim });
            return capture::body(builder, &call.arguments[1], Varied::Dim(dim), build);
        }
        Function::Series => {
            let dim = growing_dim(builder, &call.arguments[1])?;
            let terms = order(builder, &call.arguments[2], Role::SeriesLength)?;
            let build = |builder: &mut Builder| entrywise(builder, first, |body| Op::Series { body, dim, terms });
            return capture::body(builder, &call.arguments[1], Varied::Dim(dim), build);
        }
        Function::Conjugate | Function::RealPart | Function::ImaginaryPart => {
            return complex::part(builder, function, first);
        }
        Function::PartialTrace => structure::partial_trace(builder, &call.arguments, span)?,
        Function::Diagonal => return structure::diagonal(builder, first),
        Function::Vectorized => return structure::vectorized(builder, first),
        Function::Kronecker => {
            let pair = builder.operands(&call.arguments)?;
            return structure::kronecker(builder, pair[0], pair[1]);
        }
        Function::Binomial => {
            let [all, chosen] =
                [first, &call.arguments[1]].map(|count| counts::count(builder, count, Role::Argument(function.word())));
            builder.draft.scalar(Op::Binomial(all?, chosen?))
        }
        Function::Commutation => structure::commutation(builder, &call.arguments, span)?,
        Function::Variance | Function::Covariance => averages::covariance(builder, call, span)?,
        Function::Cumulant => averages::cumulant(builder, call)?,
        Function::Probability => averages::probability(builder, call, span)?,
        Function::Trace => square(builder, call, Role::Trace).map(|node| builder.draft.scalar(Op::Trace(node)))?,
        Function::NormalisedTrace => {
            let (matrix, draft) = (square(builder, call, Role::Trace)?, &mut builder.draft);
            let (trace, size) = (draft.scalar(Op::Trace(matrix)), draft.shape(matrix).rows.clone());
            let size = sizes::number(draft, &size);
            draft.scalar(Op::Divide(trace, size))
        }
        Function::Norm => {
            let operand = builder.operand(first)?;
            powers::norm(&mut builder.draft, operand, &NormKind::Frobenius, span)?
        }
        Function::PseudoInverse | Function::Dagger | Function::RaisedPlus => pseudo_inverse(builder, call, span)?,
        Function::Argmin | Function::Minimum => calculus::minimum(builder, call)?,
        Function::Solve => calculus::solution(builder, call)?,
        Function::Builtin(model::Function::OpNorm) => {
            let norm = applied(builder, model::Function::OpNorm, call)?.coefficient(&mut builder.draft);
            builder.draft.in_bounds_only(norm, span)
        }
        Function::Builtin(function) => return applied(builder, function, call),
        Function::LogDeterminant => {
            let determinant = applied(builder, model::Function::Determinant, call)?.coefficient(&mut builder.draft);
            builder.draft.scalar(Op::Apply(model::Function::Log, determinant))
        }
        Function::Bars => {
            let operand = builder.operand(first)?.scalar(&mut builder.draft, Role::Bars);
            builder.draft.scalar(Op::Apply(model::Function::Abs, operand.map_err(|problem| problem.hint(Hint::Bars))?))
        }
        Function::Sum
        | Function::Product
        | Function::Overline
        | Function::Gradient
        | Function::Maximum
        | Function::Argmax => {
            unreachable!("the parser makes other trees of these")
        }
    };
    Ok(Value::Sized(node))
}

fn entrywise(builder: &mut Builder, body: &Expr, op: impl FnOnce(NodeId) -> Op) -> Result<Value> {
    builder.operand(body)?.value.map(&mut builder.draft, |draft, body| Ok(draft.like(op(body), body)))
}

/// A derivative or a limit in a parameter would also vary every other use of its argument.
pub(super) fn check_no_parameter(builder: &mut Builder, variable: &Expr) -> Result<()> {
    if let Term::Name(key) = &variable.term
        && let Some(argument) = builder.bindings.argument(key)
        && !names::value_outside_function(builder, key, variable.span).is_ok_and(|declared| declared == argument)
    {
        return Err(Problem::new(variable.span, BadName::VariedParameter));
    }
    Ok(())
}

fn pseudo_inverse(builder: &mut Builder, call: &Call, span: Span) -> Result<NodeId> {
    let argument = &call.arguments[0];
    let operand = builder.node(argument)?;
    if call.function == Function::Dagger {
        complex::check_dagger(builder, operand, span)?;
    }
    let draft = &mut builder.draft;
    match (call.function, &argument.term) {
        _ if !draft.shape(operand).is_scalar() => {}
        (Function::RaisedPlus, Term::Add(_)) => return Err(Problem::new(span, Ambiguous::PositivePart)),
        (Function::RaisedPlus, _) => {
            let text = draft.excerpt(span);
            draft.caveat.get_or_insert(Caveat::PositivePart { text });
        }
        (Function::Dagger, Term::Name(_)) if matches!(draft.op(operand), Op::Dim(_)) => {
            return Err(Problem::new(span, Ambiguous::MarkedDimension));
        }
        _ => {}
    }
    Ok(draft.add(Op::PseudoInverse(operand), draft.shape(operand).transposed()))
}

fn applied(builder: &mut Builder, function: model::Function, call: &Call) -> Result<Value> {
    let operand = match function.argument() {
        // Each of these is 0 at 0, and so keeps a multiple of `I`.
        Argument::Entries => return entrywise(builder, &call.arguments[0], |operand| Op::Apply(function, operand)),
        Argument::Scalar => builder.scalar(&call.arguments[0], Role::Argument(function.name()))?,
        Argument::Square => square(builder, call, Role::Determinant)?,
        Argument::Matrix => builder.node(&call.arguments[0])?,
    };
    Ok(Value::Sized(builder.draft.scalar(Op::Apply(function, operand))))
}

/// The argument of a trace or a determinant.
fn square(builder: &mut Builder, call: &Call, role: Role) -> Result<NodeId> {
    let (operand, draft) = (builder.operand(&call.arguments[0])?, &mut builder.draft);
    operand.check_square(draft, role).map_err(|problem| match call.reach {
        Reach::OneFactor => problem.hint(Hint::OneFactor(call.function)),
        _ => problem,
    })?;
    operand.sized(draft)
}

/// The dimension that a `limit` or `series` lets grow.
pub(super) fn growing_dim(builder: &mut Builder, expr: &Expr) -> Result<DimId> {
    check_no_parameter(builder, expr)?;
    let (node, draft) = (builder.node(expr)?, &builder.draft);
    let name = draft.excerpt(expr.span);
    match (draft.op(node), &expr.term) {
        (_, Term::Name(key)) if builder.symbols.fixed.contains_key(&**key) => {
            Err(Problem::new(expr.span, BadStatement::FixedGrowth { name }))
        }
        (&Op::Dim(dim), _) if draft.model.dims[dim.0].value.is_none() => Ok(dim),
        _ => Err(Problem::new(expr.span, BadName::NoDimension { name })),
    }
}

pub(super) fn order(builder: &mut Builder, expr: &Expr, role: Role) -> Result<u32> {
    let node = builder.scalar(expr, role)?;
    let order = builder.draft.constant(node).filter(|value| value.is_integer()).and_then(|value| value.to_u32());
    order
        .filter(|order| (1..=limits::EXPONENT).contains(order))
        .ok_or_else(|| Problem::new(expr.span, Limit::Order { role }))
}
