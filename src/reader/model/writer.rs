//! Writes the nodes of a graph as formulas.

mod entries;
mod laws;
mod steps;

use itertools::Itertools;
use num_traits::Signed;

use super::build::as_covariance;
use super::reading::{integer, signed};
use super::{Averaged, Function, Index, Model, NodeId, Op, Symbol, SymbolId};
use crate::notation::{Formula, Name};

const DEEPEST: usize = 60;

pub(super) struct Writer<'a> {
    model: &'a Model,
    /// Whether a node that a `let` has named is written as that name.
    folds: bool,
    room: usize,
    depth: usize,
    /// Whether an `I` needs its size, since no neighbour gives it.
    shows_sizes: bool,
    /// The indices that are written as a position, the innermost last.
    selected: Vec<(usize, Formula)>,
    /// How many sums it has opened that the graph does not have.
    added_sums: usize,
    /// The counters around it, each with its name.
    counters: Vec<(usize, String)>,
    /// In the law of a family, the number that `Index::Bound(0)` starts from.
    own_first: i64,
    /// Whether each node is complex. It is empty if none is.
    complex: Vec<bool>,
}

impl<'a> Writer<'a> {
    /// It writes at most `room` nodes.
    pub fn new(model: &'a Model, folds: bool, room: usize) -> Self {
        let complex = if model.packs_values() { model.complex_nodes() } else { Vec::new() };
        let (selected, counters) = Default::default();
        Self {
            model,
            folds,
            room,
            complex,
            selected,
            counters,
            own_first: 1,
            depth: 0,
            shows_sizes: false,
            added_sums: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    pub fn formula(&mut self, node: NodeId) -> Formula {
        if self.room == 0 || self.depth == DEEPEST {
            return Formula::Ellipsis;
        }
        self.room -= 1;
        if let Some(name) = self.model.abbreviations.get(&node).filter(|_| self.folds) {
            return Formula::Name(name.clone());
        }
        self.depth += 1;
        let formula = self.operation(node);
        self.depth -= 1;
        formula
    }

    fn boxed(&mut self, node: NodeId) -> Box<Formula> {
        Box::new(self.formula(node))
    }

    fn all(&mut self, nodes: &[NodeId]) -> Vec<Formula> {
        nodes.iter().map(|&node| self.formula(node)).take_while_inclusive(|part| *part != Formula::Ellipsis).collect()
    }

    fn operation(&mut self, node: NodeId) -> Formula {
        let model = self.model;
        if let Some(formula) = self.of_entries(node).or_else(|| self.of_steps(node)) {
            return formula;
        }
        match model.node(node).op {
            Op::Number(ref value) => {
                let [above, below] =
                    [value.numer(), value.denom()].map(|part| Formula::Integer(part.magnitude().clone()));
                signed(
                    value.is_negative(),
                    if value.is_integer() { above } else { Formula::Divide(Box::new(above), Box::new(below)) },
                )
            }
            Op::Dim(dim) => model.dim_formula(dim),
            Op::Symbol(symbol) | Op::Where { variable: symbol, .. } => self.name(symbol),
            Op::Member(family, index) => self.member(family, index),
            Op::Identity => Formula::Identity,
            Op::Zero => integer(0),
            Op::Diff { variable, at, .. } if !model.names(at, variable) => {
                let point = vec![("where", self.name(variable)), ("=", self.formula(at))];
                Formula::Chain(Box::new(self.call(node)), point)
            }
            Op::Pi => Formula::Name(Name::new("pi")),
            Op::Conditional { body, ref given, .. } => self.conditional("E", &[body], given),
            Op::Add(_) if let Some(([left, right], given)) = as_covariance(model, node) => match left == right {
                true => self.conditional("Var", &[left], given),
                false => self.conditional("Cov", &[left, right], given),
            },
            Op::Apply(Function::Abs, _) if !model.node(node).shape.is_scalar() => {
                Formula::Unhidden(Box::new(self.call(node)))
            }
            Op::Add(ref terms) => Formula::Add(self.all(terms)),
            Op::Product(ref factors) => Formula::Product(self.all(factors)),
            Op::Negate(a) => Formula::Negate(self.boxed(a)),
            Op::Divide(a, b) | Op::Ratio(a, b) => Formula::Divide(self.boxed(a), self.boxed(b)),
            Op::ImaginaryUnit => Formula::ImaginaryUnit,
            Op::Transpose(a) if let Op::Conjugate(bare) = model.node(a).op => Formula::Adjoint(self.boxed(bare)),
            Op::Transpose(a) if self.complex.get(a.0) == Some(&true) => Formula::PlainTranspose(self.boxed(a)),
            Op::Transpose(a) => Formula::Transpose(self.boxed(a)),
            Op::Power(..) | Op::Inverse(_) | Op::Sqrt(_) | Op::SquaredNorm(_) => self.power(node),
            Op::Trace(a) => Formula::Trace(self.boxed(a)),
            Op::Sum { index, ref count, body } => self.sum(index, count, body),
            _ => self.call(node),
        }
    }

    /// Undoes the steps in which `S^(-3/2)` and `norm(v)^4` were built.
    fn power(&mut self, mut node: NodeId) -> Formula {
        let (op, mut halves) = (|node| &self.model.node(node).op, 2);
        if let Op::Power(base, exponent) = *op(node) {
            (node, halves) = (base, 2 * i64::from(exponent));
        }
        if let Op::Inverse(base) = *op(node) {
            (node, halves) = (base, -halves);
        }
        if let Op::Sqrt(base) = *op(node)
            && halves % 4 != 0
        {
            (node, halves) = (base, halves / 2);
        }
        match *op(node) {
            Op::SquaredNorm(a) if self.model.node(a).shape.cols.is_one() => {
                Formula::Power { base: Box::new(Formula::call("norm", Vec::new(), self.all(&[a]))), halves: 2 * halves }
            }
            Op::SquaredNorm(a) => Formula::Power { base: Box::new(Formula::Norm(self.boxed(a))), halves: 2 * halves },
            _ if halves == 1 => Formula::Sqrt(self.boxed(node)),
            _ => Formula::Power { base: self.boxed(node), halves },
        }
    }

    fn call(&mut self, node: NodeId) -> Formula {
        let model = self.model;
        let (function, over, mut arguments): (_, &[Averaged], _) = match model.node(node).op {
            Op::Expect { ref over, body } => ("E", over, self.all(&[body])),
            Op::Covariance { ref over, left, right } if left == right => ("Var", over, self.all(&[left])),
            Op::Covariance { ref over, left, right } => ("Cov", over, self.all(&[left, right])),
            Op::Cumulant { ref over, order, body } => {
                ("cumulant", over, vec![integer(order.into()), self.formula(body)])
            }
            Op::Probability { ref over, event } => (
                "Pr",
                over,
                vec![Formula::Chain(self.boxed(event.left), vec![(event.relation.text(), self.formula(event.right))])],
            ),
            Op::Diff { body, variable, .. } => ("diff", &[], vec![self.formula(body), self.name(variable)]),
            Op::Argmin { body, variable } => ("argmin", &[], vec![self.formula(body), self.name(variable)]),
            Op::Limit { body, dim } => ("limit", &[], vec![self.formula(body), model.dim_formula(dim)]),
            Op::Series { body, dim, terms } => {
                ("series", &[], vec![self.formula(body), model.dim_formula(dim), integer(terms.into())])
            }
            Op::DiagonalMatrix(a) | Op::Diagonal(a) => ("diag", &[], vec![self.with_sizes(a)]),
            Op::Vectorized(a) => ("vec", &[], vec![self.with_sizes(a)]),
            Op::Kronecker(a, b) => ("kron", &[], vec![self.with_sizes(a), self.with_sizes(b)]),
            Op::Commutation(ref shape) => {
                ("commutation", &[], vec![model.size_formula(&shape.rows), model.size_formula(&shape.cols)])
            }
            Op::Binomial(all, chosen) => ("binom", &[], vec![self.count(all, 0), self.count(chosen, 0)]),
            Op::PseudoInverse(a) => ("pinv", &[], self.all(&[a])),
            Op::Apply(Function::Determinant, a) if !matches!(model.node(a).op, Op::Add(_)) => {
                ("det", &[], vec![self.with_sizes(a)])
            }
            Op::Apply(function, a) => (function.name(), &[], self.all(&[a])),
            Op::Minimum { body, variable } => ("min", &[], vec![self.formula(body), self.name(variable)]),
            Op::Solve { body, variable } => ("solve", &[], vec![self.equation(body), self.name(variable)]),
            Op::Conjugate(a) => ("conj", &[], self.all(&[a])),
            Op::RealPart(a) => ("Re", &[], self.all(&[a])),
            Op::ImaginaryPart(a) => ("Im", &[], self.all(&[a])),
            Op::PartialTrace { of, ref sizes, traced } => {
                let rest = sizes.iter().map(|size| model.size_formula(size)).chain((traced == 0).then(|| integer(1)));
                ("ptrace", &[], [self.with_sizes(of)].into_iter().chain(rest).collect())
            }
            _ => unreachable!("`operation` writes all that is no function"),
        };
        if over.is_empty() && matches!(function, "E" | "Var" | "Cov" | "cumulant" | "Pr") {
            // Without a subscript it would average over all, so what is still random is shown as given.
            let draws = model.free_draws(&[node]);
            let given =
                draws.iter().enumerate().map(|(at, &draw)| (if at == 0 { "|" } else { "," }, self.variable(draw)));
            let last = arguments.pop().map(|last| Formula::Chain(Box::new(last), given.collect()));
            arguments.extend(last);
        }
        let is_bound = |item: Averaged| model.bound.contains(&item.symbol());
        let over = over.iter().sorted_by_key(|&&item| !is_bound(item));
        let over = over.map(|&item| if is_bound(item) { self.with_law(item.symbol()) } else { self.variable(item) });
        Formula::call(function, over.collect(), arguments)
    }

    fn conditional(&mut self, function: &'static str, arguments: &[NodeId], given: &[NodeId]) -> Formula {
        let mut arguments = self.all(arguments);
        let given = self.all(given).into_iter().enumerate().map(|(at, part)| (if at == 0 { "|" } else { "," }, part));
        let last = arguments.pop().map(|last| Formula::Chain(Box::new(last), given.collect()));
        Formula::call(function, Vec::new(), arguments.into_iter().chain(last).collect())
    }

    /// That the node is zero.
    fn equation(&mut self, node: NodeId) -> Formula {
        let op = |node| &self.model.node(node).op;
        match op(node) {
            Op::Add(terms)
                if let [left, last] = terms[..]
                    && let Op::Negate(right) = *op(last) =>
            {
                Formula::Chain(self.boxed(left), vec![("=", self.formula(right))])
            }
            _ => Formula::Chain(self.boxed(node), vec![("=", integer(0))]),
        }
    }

    fn variable(&self, variable: Averaged) -> Formula {
        match variable {
            Averaged::Symbol(symbol) => self.name(symbol),
            Averaged::Member(family, index) => self.member(family, index),
        }
    }

    fn name(&self, symbol: SymbolId) -> Formula {
        Formula::Name(self.model.symbol(symbol).name.whole())
    }

    fn member(&self, family: SymbolId, index: Index) -> Formula {
        let Symbol { name, first, .. } = self.model.symbol(family);
        Formula::Member(name.clone(), self.index(index, *first).text())
    }

    /// Where the first position is written as `first`.
    fn index(&self, index: Index, first: i64) -> Formula {
        match index {
            Index::At(count) => self.count(count, first - 1),
            Index::Named(number) => steps::shifted(Vec::new(), number + first - 1),
            Index::Bound(index) => {
                let name = match self.selected.iter().rfind(|selected| selected.0 == index) {
                    Some((_, position)) => position.clone(),
                    None => Formula::Name(Name::new(&self.model.index_name(index))),
                };
                steps::shifted(vec![name], first - if index == 0 { self.own_first } else { 1 })
            }
        }
    }
}
