//! A declaration with two independent properties. The symbol has the linear one, and the other is a hypothesis.

use super::Builder;
use crate::model::{Comparison, NodeId, Op, Relation, SymbolId};
use crate::syntax::{Declaration, PropertyName};

/// Keeps for the statement that the symbol is `orthogonal` or `unitary` as well.
pub(super) fn note_isometry(builder: &mut Builder, symbol: SymbolId, node: NodeId, declaration: &Declaration) {
    let (Some((property, span)), draft) = (declaration.isometry, &mut builder.draft) else { return };
    let inverse = if property == PropertyName::Unitary { draft.adjoint(node) } else { draft.transposed(node) };
    let (left, size) = (draft.like(Op::Product(vec![inverse, node]), node), draft.shape(node).rows.clone());
    let right = draft.identity(&size);
    builder.symbols.ranges.insert(symbol, vec![(Comparison { left, relation: Relation::Equal, right }, span)]);
}
