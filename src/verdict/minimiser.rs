//! What a numerical `argmin`, `min` or `solve` makes of an `if` on its variable: it can keep to a sign, and to no other bound.

use std::borrow::Cow;

use num_traits::Zero;

use crate::model::{Comparison, NodeId, Op, Property, Relation, Statement};

pub(super) fn with_positive_variables(statement: &Statement) -> Result<Cow<'_, Statement>, &'static str> {
    let (model, mut signed) = (&statement.model, Cow::Borrowed(statement));
    for variable in (0..model.node_count()).filter_map(|node| model.node(NodeId(node)).op.unknown()) {
        for &Comparison { left, relation, right } in &statement.hypotheses {
            let (larger, smaller) =
                if matches!(relation, Relation::Less | Relation::AtMost) { (right, left) } else { (left, right) };
            let is_variable = matches!(model.node(larger).op, Op::Symbol(symbol) | Op::Where { variable: symbol, .. } if symbol == variable);
            let is_zero = matches!(&model.node(smaller).op, Op::Number(value) if value.is_zero())
                || model.node(smaller).op == Op::Zero;
            if is_variable && is_zero && model.symbol(variable).shape.is_scalar() && relation != Relation::Equal {
                let property = &mut signed.to_mut().model.symbols[variable.0].property;
                let may_be_zero = is_closed(relation) && *property != Property::Positive;
                *property = if may_be_zero { Property::Semidefinite } else { Property::Positive };
            } else if model.names(left, variable) || model.names(right, variable) {
                return Err("a condition names what an `argmin`, `min` or `solve` varies");
            }
        }
    }
    Ok(signed)
}

/// The cross-check may pass over a bound, unless a minimum may lie on it.
pub(super) fn for_cross_check(statement: &Statement) -> Result<Cow<'_, Statement>, &'static str> {
    let model = &statement.model;
    let has_closed_bound = |node: NodeId| {
        let Some(variable) = model.node(node).op.minimised() else { return false };
        let mut closed = statement.hypotheses.iter().filter(|hypothesis| is_closed(hypothesis.relation));
        closed.any(|bound| model.names(bound.left, variable) || model.names(bound.right, variable))
    };
    match (0..model.node_count()).map(NodeId).any(has_closed_bound) {
        true => with_positive_variables(statement),
        false => Ok(Cow::Borrowed(statement)),
    }
}

fn is_closed(relation: Relation) -> bool {
    matches!(relation, Relation::AtMost | Relation::AtLeast)
}
