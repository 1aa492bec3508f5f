//! A real power is `exp(exponent log(base))` in the graph.

use num_traits::Signed;

use super::{Function, Model, NodeId, Op, Property};

impl Model {
    /// The base and the exponent, if the power reads back as this node whatever the conditions are.
    pub(super) fn as_real_power(&self, node: NodeId) -> Option<[NodeId; 2]> {
        let op = |node: NodeId| &self.node(node).op;
        let &Op::Apply(Function::Exp, product) = op(node) else { return None };
        let Op::Product(factors) = op(product) else { return None };
        let &[exponent, logarithm] = &factors[..] else { return None };
        let &Op::Apply(Function::Log, base) = op(logarithm) else { return None };
        let is_positive = |part: NodeId| match *op(part) {
            Op::Number(ref value) => value.is_positive(),
            Op::Symbol(symbol) => self.symbol(symbol).property == Property::Positive,
            Op::Dim(_) | Op::Pi | Op::Add(_) | Op::Divide(..) | Op::Sqrt(_) | Op::Trace(_) => true,
            Op::Product(_) | Op::Power(..) | Op::Inverse(_) => self.node(part).shape.is_scalar(),
            _ => false,
        };
        // Any other exponent may be a count, or half of one.
        let is_real = |part: NodeId| matches!(op(part), Op::Symbol(_) | Op::Where { .. });
        let has_sign = matches!(op(base), Op::Counter(_)) || self.needed(&[base]).into_iter().all(is_positive);
        (has_sign && self.needed(&[exponent]).into_iter().any(is_real)).then_some([base, exponent])
    }
}
