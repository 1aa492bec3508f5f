//! A derivative, a minimum or a limit in a function would also vary its variable inside an argument.
//!
//! That is what `let D(u) = diff(u, s)` is for. But where the formula has the variable too, as in
//! `let prox(u) = argmin((s - u)^2 + s^2, s)`, the argument is a value that stays fixed, and so must be free of it.

use super::Builder;
use super::value::Value;
use crate::domain::{DimId, Size};
use crate::model::{Model, NodeId, Op, SymbolId};
use crate::syntax::problem::BadName;
use crate::syntax::{Expr, Problem, Result, Span, Term};

/// A use of a name inside a `let`.
pub(super) struct Use {
    node: NodeId,
    span: Span,
    /// If it is a parameter: its key, and how many binders stand outside its function.
    parameter: Option<(String, usize)>,
}

#[derive(Clone, Copy)]
pub(super) enum Varied {
    Symbol(SymbolId),
    Dim(DimId),
}

impl Varied {
    fn is_in(self, model: &Model, node: NodeId) -> bool {
        match self {
            Self::Symbol(symbol) => model.names_freely(node, symbol),
            Self::Dim(dim) => {
                model
                    .needed(&[node])
                    .iter()
                    .any(|&it| matches!(model.node(it).op, Op::Dim(it) if moves(model, it, dim)))
                    || self.shapes(model, node)
            }
        }
    }

    /// What has a size that grows cannot stay fixed.
    fn shapes(self, model: &Model, node: NodeId) -> bool {
        let Self::Dim(dim) = self else { return false };
        let shapes = model.needed(&[node]).into_iter().map(|part| &model.node(part).shape);
        shapes.flat_map(|shape| [&shape.rows, &shape.cols]).flat_map(Size::dims).any(|it| moves(model, it, dim))
    }
}

fn moves(model: &Model, dim: DimId, large: DimId) -> bool {
    dim == large || model.dims[dim.0].value.is_some()
}

pub(super) fn note_use(builder: &mut Builder, value: Value, span: Span, parameter: Option<&str>) {
    if let Some(node) = value.node().filter(|_| builder.bindings.depth() > 0) {
        let parameter = parameter.map(|key| (key.into(), builder.bindings.outside_let));
        builder.bindings.uses.push(Use { node, span, parameter });
    }
}

/// Builds the body in which `name` is varied.
pub(super) fn body<'a, T>(
    builder: &mut Builder<'a>,
    name: &Expr,
    varied: Varied,
    build: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<T> {
    let start = builder.bindings.uses.len();
    let built = build(builder)?;
    let (model, uses) = (&builder.draft.model, &builder.bindings.uses[start..]);
    // A parameter with the name of the variable is that variable.
    let is_own = |key: &String| matches!(&name.term, Term::Name(own) if **own == **key);
    let is_argument = |it: &&Use| {
        it.parameter.as_ref().is_some_and(|(key, depth)| *depth == builder.bindings.outside_let && !is_own(key))
    };
    let is_written = |it: &&Use| it.parameter.as_ref().is_none_or(|(key, _)| is_own(key));
    let first_with_it = |uses: &mut dyn Iterator<Item = &Use>, is_fixed: bool| -> Result<Option<Span>> {
        for &Use { node, span, .. } in uses {
            builder.work.spend(builder.draft.size(), span)?;
            if varied.is_in(model, node) && !(is_fixed && varied.shapes(model, node)) {
                return Ok(Some(span));
            }
        }
        Ok(None)
    };
    if let Some(span) = first_with_it(&mut uses.iter().filter(is_argument), true)?
        && first_with_it(&mut uses.iter().filter(is_written), false)?.is_some()
    {
        let [parameter, variable] = [span, name.span].map(|span| builder.draft.excerpt(span));
        return Err(Problem::new(span, BadName::VariedArgument { parameter, variable }));
    }
    Ok(built)
}
