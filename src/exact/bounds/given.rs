//! The parts of a statement that are not negative by their form, whatever their closed form looks like.

use num_traits::Signed;
use rustc_hash::FxHashSet;

use crate::form::Form;
use crate::model::{NodeId, Op};
use crate::{Evaluation, Exact};

pub(crate) struct Given {
    pub node: NodeId,
    /// Its closed form, which is semidefinite.
    pub form: Form,
}

pub(super) fn by_form(context: &mut Evaluation, sides: &[NodeId]) -> Exact<Vec<Given>> {
    let (model, mut found, mut given) = (context.model(), FxHashSet::default(), Vec::new());
    let complex = model.complex_nodes();
    for node in model.needed(sides) {
        let is_scalar = |node: &NodeId| model.node(*node).shape.is_scalar();
        let (is_semidefinite, is_telling) = match &model.node(node).op {
            Op::SquaredNorm(_) => (true, true),
            Op::Covariance { left, right, .. } => (left == right, true),
            Op::Power(base, exponent) => (exponent % 2 == 0 && is_scalar(base) && !complex[base.0], false),
            Op::Expect { body, .. } | Op::Conditional { body, .. } | Op::Sum { body, .. } => {
                (found.contains(body), true)
            }
            Op::Number(value) => (!value.is_negative(), false),
            Op::Dim(_) => (true, false),
            Op::Add(terms) => (terms.iter().all(|term| found.contains(term)), false),
            Op::Divide(above, below) => (found.contains(above) && found.contains(below), false),
            Op::Product(factors)
                if let &[left, right] = &factors[..]
                    && (model.node(left).op == Op::Transpose(right) || model.node(right).op == Op::Transpose(left)) =>
            {
                (!complex[node.0], true)
            }
            Op::Product(factors) => (factors.iter().all(|it| is_scalar(it) && found.contains(it)), false),
            _ => (false, false),
        };
        found.extend(is_semidefinite.then_some(node));
        let form =
            context.known_form(node).filter(|form| is_semidefinite && is_telling && !context.algebra.is_counted(form));
        if let Some(form) = form.cloned() {
            given.push(Given { node, form: context.algebra.refreshed(&form)? });
        }
    }
    Ok(given)
}
