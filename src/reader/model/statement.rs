//! One statement, ready to be judged.

use std::collections::BTreeSet;

use super::{Function, Landau, Model, NodeId, Op, Rate, Relation, SymbolId};
use crate::domain::{DimId, Range};
use crate::syntax::{Assertion, Caveat, Span};

/// What a statement demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// It must be proved.
    Claim,
    /// It must be refuted.
    Refute,
    /// Its closed form is wanted.
    Derive,
    /// It must survive a numerical search for a counterexample.
    Test,
}

/// Two nodes of one shape, compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub left: NodeId,
    pub relation: Relation,
    pub right: NodeId,
}

/// What is said of two neighbours in a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub relation: Relation,
    pub sense: Sense,
    /// Its number as it was written, if it was one of several. Past an unreadable side, it has the first of two.
    pub step: Option<usize>,
}

/// In what sense a relation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Exact,
    /// `\approx`, which is neither true nor false.
    Approximate,
    /// `\neq`, which is not judged.
    Unequal,
    /// An arrow inside a chain: this node, the `Limit` of the left side, is the right side.
    Limit(NodeId),
    /// The left side, a scalar, grows or falls without bound. The right side is a zero that only holds its place.
    Infinite {
        dim: DimId,
        is_negative: bool,
    },
    /// Up to the remainders of the two sides, as `dim` grows and all else is fixed. At least one side has one.
    Asymptotic {
        dim: DimId,
        left: Option<Remainder>,
        right: Option<Remainder>,
    },
    /// Of two scalars, with all else fixed.
    Rate(Rate, Tendency),
}

/// What moves in a rate, and where to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tendency {
    Dim(DimId),
    /// To 0 from above, or else to infinity.
    Scalar {
        symbol: SymbolId,
        to_zero: bool,
    },
}

/// `O(order)` or `o(order)`, which its side does not include. The order is a scalar, or has the shape of the side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remainder {
    pub landau: Landau,
    pub order: NodeId,
}

impl Link {
    pub fn exact(relation: Relation) -> Self {
        Self { relation, sense: Sense::Exact, step: None }
    }
}

/// Where a statement is written, for an editor to mark.
#[derive(Clone, Debug, Default)]
pub struct Spans {
    /// In a manuscript it stands apart from the formula, perhaps in another file.
    pub keyword: Span,
    pub formula: Span,
    /// Each link by its step: the sign and the side after it.
    pub links: Vec<(usize, Span)>,
}

impl Spans {
    pub(super) fn new(keyword: Span, start: Span, assertion: &Assertion) -> Self {
        let sides = assertion.sides.iter().map(|side| side.as_ref().map_or_else(|fault| fault.span, |side| side.span));
        let links = assertion.signs.iter().zip(sides.clone().skip(1)).map(|(sign, side)| sign.1.to(side));
        Self { keyword, formula: sides.fold(start, Span::to), links: (assertion.first_step..).zip(links).collect() }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: Kind,
    pub label: Option<String>,
    pub file: String,
    pub line: usize,
    pub spans: Spans,
    pub origin: super::Origin,
    /// Its text, unless that is very long.
    pub written: Option<std::sync::Arc<super::written::Written>>,
    pub model: Model,
    /// The sides of a chain, all of one shape. A `derive` has one.
    pub sides: Vec<NodeId>,
    /// `links[i]` compares `sides[i]` with `sides[i + 1]`.
    pub links: Vec<Link>,
    /// The linear conditions of `if` and `assume`, and those that the symbols bring: every size is
    /// at least 1, `x_4` needs four members, and a frame has no more columns than rows.
    pub range: Range,
    /// The other conditions of `if` and `assume`, in fixed symbols. Between matrices, an inequality is the Loewner order.
    pub hypotheses: Vec<Comparison>,
    /// The places among them of those that only give the ranges of the arguments of laws.
    pub of_laws: std::ops::Range<usize>,
    /// Whether an `if` or `assume` is in force. The range is then part of the claim.
    pub range_is_stated: bool,
    /// Remarks on the reading, where the author may have meant something else.
    pub notes: Vec<String>,
    /// Why a manuscript may be right even if this is false.
    pub caveat: Option<Caveat>,
    /// The places that a page may mean in another way.
    pub ambiguous: Vec<Span>,
    /// It has a `\neq` among its links, and so at best undecided.
    pub is_partial: bool,
}

impl Statement {
    /// The hypotheses whose symbols are gone through case by case. In a stated range a case in which a side does not
    /// exist refutes, so there the range of a law's argument is not among them.
    pub fn judged_ranges(&self) -> impl Iterator<Item = &Comparison> {
        let is_judged = |at: &usize| !self.range_is_stated || !self.of_laws.contains(at);
        (0..self.hypotheses.len()).filter(is_judged).map(|at| &self.hypotheses[at])
    }

    /// Whether it is a chain with an inequality in it, and no limit, rate or approximation.
    pub fn is_inequality(&self) -> bool {
        self.links.iter().all(|link| link.sense == Sense::Exact)
            && self.links.iter().any(|link| link.relation != Relation::Equal)
    }

    /// Of one link. A page also displays the bounds that it assumes, and those that hold only with high probability.
    pub fn caveat_of_link(&self) -> Option<Caveat> {
        let is_printed_bound = self.origin.is_of_all && self.links[0].relation != Relation::Equal;
        self.caveat.clone().or_else(|| match () {
            _ if self.may_reach_kink() => Some(Caveat::Kink),
            _ if !is_printed_bound => None,
            _ if !self.model.free_variables(&self.sides).is_empty() => Some(Caveat::HighProbability),
            _ => self.has_loose_symbol().then_some(Caveat::Assumption),
        })
    }

    /// Many texts put `sign(0) = 1`, or give `relu` the derivative 0 at 0, by a case that includes its end.
    fn may_reach_kink(&self) -> bool {
        let ops = || (0..self.model.node_count()).map(|node| &self.model.node(NodeId(node)).op);
        let has = |function: Function| ops().any(|op| matches!(op, Op::Apply(applied, _) if *applied == function));
        let has_derivative = || ops().any(|op| matches!(op, Op::Diff { .. }));
        self.hypotheses.iter().any(|it| !matches!(it.relation, Relation::Less | Relation::Greater))
            && (has(Function::Sign) || (has_derivative() && (has(Function::Relu) || has(Function::Abs))))
    }

    /// Whether one side has a fixed symbol that nothing ties to the other, or there are only dimensions.
    fn has_loose_symbol(&self) -> bool {
        let (model, compared) = (&self.model, self.hypotheses.iter().flat_map(|it| [it.left, it.right]));
        let fixed = |roots: &[NodeId]| {
            let symbols = model.needed(roots).into_iter().filter_map(|node| match model.node(node).op {
                Op::Symbol(id) | Op::Member(id, _) => model.symbol(id).law.is_none().then_some(id),
                _ => None,
            });
            BTreeSet::from_iter(symbols)
        };
        let [left, right, tied] = [&self.sides[..1], &self.sides[1..], &Vec::from_iter(compared)].map(fixed);
        let is_on_sizes = model.symbols.is_empty() && !model.dims.is_empty();
        is_on_sizes || left.symmetric_difference(&right).any(|symbol| !tied.contains(symbol))
    }

    /// Whether it has a random symbol, inside a mean or not.
    pub fn is_random(&self) -> bool {
        self.model.symbols.iter().any(|symbol| symbol.law.is_some())
    }
}
