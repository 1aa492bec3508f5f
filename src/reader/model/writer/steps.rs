//! Counts, and the powers, factorials, sums, products and terms that they count.

use num_traits::ToPrimitive;

use super::Writer;
use crate::model::reading::{infinity, integer, signed};
use crate::model::{Fold, Function, NodeId, Op};
use crate::notation::{Formula, Name};

impl Writer<'_> {
    /// Nothing for a node of another kind.
    pub(super) fn of_steps(&mut self, node: NodeId) -> Option<Formula> {
        Some(match self.model.node(node).op {
            Op::Counter(counter) => self.counter(counter),
            Op::Raised { base, exponent } => {
                Formula::Raised { base: self.boxed(base), exponent: Box::new(self.count(exponent, 0)) }
            }
            Op::Factorial { of, stride } => Formula::Factorial { of: Box::new(self.count(of, 0)), stride },
            Op::Fold { fold, counter, first, last, body } => {
                self.fold(fold, counter, [first, last].map(|end| self.count(end, 0)), body)
            }
            Op::InfiniteSum { counter, first, body } => {
                self.fold(Fold::Sum, counter, [self.count(first, 0), infinity()], body)
            }
            Op::Apply(Function::Exp, _) if let Some([base, exponent]) = self.model.as_real_power(node) => {
                Formula::Raised { base: self.boxed(base), exponent: self.boxed(exponent) }
            }
            Op::Term { ref recursion, sequence, at } => {
                Formula::Member(recursion.sequences[sequence].name.clone(), self.count(at, 0).text())
            }
            // Only a message about a part of an update comes to one.
            Op::Earlier { .. } => Formula::Ellipsis,
            _ => return None,
        })
    }

    fn fold(&mut self, fold: Fold, counter: usize, ends: [Formula; 2], body: NodeId) -> Formula {
        let [first, last] = ends.map(Box::new);
        let index = self.model.counter_names().nth(self.counters.len()).expect("there are numbers enough");
        self.counters.push((counter, index.clone()));
        let body = self.boxed(body);
        self.counters.pop();
        Formula::Fold { is_product: fold == Fold::Product, index: index.into(), first, last, body }
    }

    fn counter(&self, counter: usize) -> Formula {
        let name = self.counters.iter().rfind(|open| open.0 == counter).map(|open| open.1.clone());
        let unbound =
            || self.model.counter_names().nth(self.counters.len() + counter).expect("there are numbers enough");
        Formula::Name(Name::new(&name.unwrap_or_else(unbound)))
    }

    /// With a number added.
    pub(super) fn count(&self, node: NodeId, shift: i64) -> Formula {
        let op = |node| &self.model.node(node).op;
        let mut terms = if let Op::Add(terms) = op(node) { &terms[..] } else { &[node] };
        let mut constant = 0;
        if let [rest @ .., last] = terms
            && let Op::Number(value) = op(*last)
            && let Some(value) = value.to_i64()
        {
            (terms, constant) = (rest, value);
        }
        let parts = |term: &NodeId| match op(*term) {
            Op::Negate(opposite) => Formula::Negate(Box::new(self.count(*opposite, 0))),
            Op::Product(factors) => Formula::Product(factors.iter().map(|&factor| self.count(factor, 0)).collect()),
            Op::Dim(dim) => self.model.dim_formula(*dim),
            Op::Counter(counter) => self.counter(*counter),
            _ => unreachable!("a count is a sum of multiples"),
        };
        shifted(terms.iter().map(parts).collect(), constant + shift)
    }
}

pub(super) fn shifted(mut terms: Vec<Formula>, shift: i64) -> Formula {
    if shift != 0 || terms.is_empty() {
        let is_first = shift > 0 && matches!(terms.first(), Some(Formula::Negate(_)));
        terms.insert(if is_first { 0 } else { terms.len() }, signed(shift < 0, integer(shift.unsigned_abs())));
    }
    if terms.len() == 1 { terms.swap_remove(0) } else { Formula::Add(terms) }
}
