//! Numeric bounds on scalars, kept to notice those that contradict each other.

use num_rational::BigRational;
use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::semidefinite::{Form, has_property};
use crate::model::{Comparison, NodeId, Op, Property, Relation};

/// An end of an interval. Of two at the same number, the open one is the greater.
type End = (BigRational, bool);

/// For each scalar its lower end, and the negative of its upper end.
#[derive(Default)]
pub(super) struct Bounds(FxHashMap<NodeId, [Option<End>; 2]>);

impl Bounds {
    /// Adds a hypothesis, if one side is a number. Gives the other side if no value is left for it.
    pub fn add(&mut self, draft: &Draft, Comparison { left, relation, right }: Comparison) -> Option<NodeId> {
        let zero = BigRational::zero();
        [(left, relation, right), (right, relation.reversed(), left)].into_iter().find_map(|(node, relation, other)| {
            let number = if *draft.op(other) == Op::Zero { zero.clone() } else { draft.constant(other)? };
            if has_property(draft, node, Property::Positive) {
                self.narrow(node, Relation::Greater, &zero);
            } else if draft.form(node) == Form::Semidefinite {
                self.narrow(node, Relation::AtLeast, &zero);
            }
            (!self.narrow(node, relation, &number)).then_some(node)
        })
    }

    /// Adds `scalar relation number`, and tells whether a value is left.
    fn narrow(&mut self, scalar: NodeId, relation: Relation, number: &BigRational) -> bool {
        let [lower, upper] = self.0.entry(scalar).or_default();
        let open = matches!(relation, Relation::Less | Relation::Greater);
        if !matches!(relation, Relation::Less | Relation::AtMost) {
            *lower = lower.take().max(Some((number.clone(), open)));
        }
        if !matches!(relation, Relation::Greater | Relation::AtLeast) {
            *upper = upper.take().max(Some((-number, open)));
        }
        let (Some(lower), Some(upper)) = (lower, upper) else { return true };
        let most = -&upper.0;
        lower.0 < most || (lower.0 == most && !lower.1 && !upper.1)
    }
}
