//! Transposes, adjoints and conjugates.

use super::value::Value;
use super::{Builder, ambiguity, complex, names};
use crate::model::scope::Meaning;
use crate::syntax::problem::Ambiguous;
use crate::syntax::{Expr, Mark, Names, Problem, Result, Span, Term};

pub(super) fn marked(builder: &mut Builder, base: &Expr, mark: Mark, span: Span) -> Result<Value> {
    let as_power = |builder: &mut Builder| builder.power(base, &Expr::new(Term::Name("H".into()), span));
    if mark == Mark::RaisedH && builder.bindings.index("H").is_some() && !builder.setting.declares("H") {
        return builder.power(base, &Expr::new(Term::Index("H".into()), span));
    } else if mark == Mark::RaisedH && is_h_scalar(builder, span)? {
        return as_power(builder);
    }
    let value = builder.operand(base)?.value;
    let (draft, is_on_entry) = (
        &builder.draft,
        matches!(&base.term, Term::Entry(entry) if entry.is_bare && entry.subscripts.iter().flatten().count() == 2),
    );
    let is_real_scalar = matches!(value, Value::Sized(node) if !draft.has_matrix(node) && !draft.is_complex(node));
    match mark {
        Mark::RaisedT if is_t_scalar(builder) => ambiguity::check_raised_t(&mut builder.draft, value, span)?,
        // In `(1 - eta)^H`, a declaration is missing.
        Mark::RaisedH if is_real_scalar && !builder.setting.has_complex() => return as_power(builder),
        Mark::RaisedH | Mark::Adjoint if is_on_entry => return Err(Problem::new(span, Ambiguous::MarkOnEntry)),
        Mark::WideBar => complex::doubt(builder, span, Ambiguous::WideBar)?,
        _ => {}
    }
    let (Some(mut node), draft) = (value.node(), &mut builder.draft) else { return Ok(value) };
    if !matches!(mark, Mark::Transpose | Mark::RaisedT) {
        node = draft.conjugated(node);
    }
    Ok(value.with_coefficient(if mark.transposes() { draft.transposed(node) } else { node }))
}

fn is_t_scalar(builder: &Builder) -> bool {
    let is_scalar = |t: Value| t.node().is_none_or(|t| builder.draft.shape(t).is_scalar());
    builder
        .bindings
        .argument("T")
        .map_or(builder.setting.is_dim("T") || builder.bindings.index("T").is_some(), is_scalar)
}

/// Whether a parameter or a `let` makes `H` a scalar with no vector or matrix in it.
fn is_h_scalar(builder: &mut Builder, span: Span) -> Result<bool> {
    let is_scalar = |builder: &Builder, value| match value {
        Value::Sized(node) => !builder.draft.has_matrix(node),
        other => other == Value::Zero,
    };
    if let Some(argument) = builder.bindings.argument("H") {
        return Ok(is_scalar(builder, argument));
    }
    match builder.setting.get("H").map(|entry| &entry.meaning) {
        Some(Meaning::Let(body)) if body.parameters.is_empty() && !builder.symbols.open.contains("H") => {
            // It is read apart, since the statement may not use it.
            let mut apart = builder.apart();
            let value = names::value(&mut apart, "H", span)?;
            Ok(is_scalar(&apart, value))
        }
        Some(Meaning::Let(body)) => Ok(!body.parameters.is_empty()),
        meaning => Ok(matches!(meaning, Some(Meaning::Faulty))),
    }
}
