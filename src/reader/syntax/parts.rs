//! The way down a tree to a place in its text.

use itertools::Itertools;

use super::{Chain, Declaration, Expr, NewName, NormKind, Term};

impl Expr {
    /// It, and each part of the one before that covers the position. The parts of a macro all have the span of its
    /// call, so the way ends where several cover it.
    pub fn path_to(&self, position: u32) -> Vec<&Expr> {
        let covers = |expr: &&Expr| expr.span.contains(position);
        let whole = Some(self).filter(covers);
        std::iter::successors(whole, |&expr| expr.parts().into_iter().filter(covers).exactly_one().ok()).collect()
    }

    /// The variables whose laws stand in its subscript.
    pub fn bound_names(&self) -> Vec<&NewName> {
        let Term::Call(call) = &self.term else { return Vec::new() };
        call.bound.iter().flat_map(|declaration| &declaration.items).map(|item| &item.0).collect()
    }

    fn parts(&self) -> Vec<&Expr> {
        match &self.term {
            Term::Apply(call) => [&call.0].into_iter().chain(&call.1).collect(),
            Term::Identity(size) | Term::Ones(size) => size.as_deref().into_iter().collect(),
            Term::Zero(shape) => shape.iter().flat_map(|shape| shape.iter()).collect(),
            Term::Entry(entry) => vec![&entry.of],
            Term::Blocks(rows) => rows.iter().flatten().collect(),
            Term::Add(parts) | Term::Product(parts) => parts.iter().collect(),
            Term::Negate(part) | Term::Divisor(part) | Term::Hadamard(part) | Term::Kronecker(part) => vec![part],
            Term::Marked(part, _) | Term::Factorial(part, _) | Term::Remainder(_, part) => vec![part],
            Term::Fraction(pair) | Term::Power(pair) | Term::Inner(pair) => pair.iter().collect(),
            Term::Norm(norm) => match &norm.1 {
                NormKind::Weighted(weight) => vec![&norm.0, weight],
                _ => vec![&norm.0],
            },
            Term::Call(call) => {
                let laws = call.bound.iter().flat_map(Declaration::formulas);
                call.arguments.iter().chain(&call.given).chain(call.over.iter().flatten()).chain(laws).collect()
            }
            Term::Sum(sum) => sum.range.iter().flat_map(|range| range.iter()).chain([&sum.body]).collect(),
            _ => Vec::new(),
        }
    }
}

impl Declaration {
    /// Its sizes, the arguments of its law, and the end of its family.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let sizes = self.items.iter().flat_map(|item| &item.1);
        sizes.chain(self.law.iter().flat_map(|law| &law.arguments)).chain(self.members.iter().map(|all| &all.last))
    }
}

pub fn sides_of(chains: &[Chain]) -> impl Iterator<Item = &Expr> {
    chains.iter().flat_map(|chain| &chain.sides)
}
