//! The graph while it grows, with what is known of each node.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use indexmap::IndexSet;
use num_rational::BigRational;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::allowance::too_deep;
use super::linear::{self, Linear};
use super::open_sizes::OpenSizes;
use super::semidefinite::{self, Form};
use crate::domain::{Condition, Shape, Size};
use crate::model::{Averaged, Index, Law, Model, NodeId, Op, SymbolId};
use crate::syntax::problem::Limit;
use crate::syntax::{Caveat, Problem, Result, Sources, Span, limits};

/// This many operands take the memory of one node.
const OPERANDS_PER_NODE: usize = 16;

#[derive(Default)]
struct Facts {
    depth: usize,
    /// The most factors in one term, once it is multiplied out.
    degree: u64,
    /// Whether a vector or matrix is in it, even one of size 1.
    has_matrix: bool,
    is_complex: bool,
    /// It is a product whose last factor was written as a bare `0`.
    ends_in_zero: bool,
    /// All its sums have numbers below this.
    sums: usize,
    /// The numbers of the indices that it names and that no sum in it binds, as bits.
    open_indices: u64,
    /// The counters that it has and does not bind.
    counters: SmallVec<[usize; 2]>,
    /// The random symbols that no `E` inside it averages over. Of those in their laws, it has only what an `E` leaves.
    random: SmallVec<[SymbolId; 2]>,
    linear: OnceCell<Option<Box<Linear>>>,
    form: OnceCell<Form>,
}

pub(super) struct Draft<'a> {
    pub sources: &'a Sources,
    /// Its dimensions and symbols are in order of first use, until `compact` sorts them.
    pub model: Model,
    facts: Vec<Facts>,
    operands: usize,
    has_complex: bool,
    /// That the sizes of `I`, of sums and of `where` are at least 1.
    pub required: IndexSet<Condition>,
    /// The first function that only an inequality or a test may have, and whether it is the operator norm.
    pub numerical: Option<(Span, bool)>,
    pub notes: Vec<String>,
    pub open_sizes: RefCell<OpenSizes>,
    pub caveat: Option<Caveat>,
    /// The places that have another reading.
    pub ambiguous: Vec<Span>,
    /// The calls whose mean has averaged a random argument along with other variables.
    pub averaged_calls: Vec<(NodeId, Span)>,
    pub own: super::caveats::OwnVariables,
    /// How many counters there are. Each binder has its own, until `numbering` lets them share.
    counters: usize,
    /// Where each term, and each member or entry at a count, is first written.
    pub places: FxHashMap<NodeId, Span>,
}

impl<'a> Draft<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let (model, facts, operands, required, numerical, notes, caveat, averaged_calls, open_sizes, own) =
            Default::default();
        let (has_complex, counters, places, ambiguous) = Default::default();
        Self {
            sources,
            has_complex,
            counters,
            places,
            model,
            facts,
            operands,
            required,
            numerical,
            notes,
            caveat,
            ambiguous,
            averaged_calls,
            open_sizes,
            own,
        }
    }

    pub fn add(&mut self, op: Op, shape: Shape) -> NodeId {
        let node = self.model.add(op, shape);
        if node.0 == self.facts.len() {
            let operands = self.op(node).operands();
            self.operands += operands.len();
            self.facts.push(self.facts_of(node, &operands));
            self.has_complex |= self.is_complex(node);
        }
        node
    }

    fn facts_of(&self, node: NodeId, operands: &[NodeId]) -> Facts {
        let (op, mut facts) = (self.op(node), Facts { has_matrix: !self.shape(node).is_scalar(), ..Facts::default() });
        for operand in operands.iter().map(|operand| &self.facts[operand.0]) {
            facts.depth = facts.depth.max(operand.depth + 1);
            facts.degree = match op {
                Op::Product(_) | Op::Divide(..) | Op::Hadamard(..) | Op::Kronecker(..) => {
                    facts.degree.saturating_add(operand.degree)
                }
                Op::Power(_, exponent) => operand.degree.saturating_mul((*exponent).into()),
                _ => facts.degree.max(operand.degree),
            };
            facts.has_matrix |= operand.has_matrix;
            facts.sums = facts.sums.max(operand.sums);
            facts.open_indices |= operand.open_indices;
            for &counter in operand.counters.iter().filter(|&&counter| op.counter() != Some(counter)) {
                facts.counters.extend((!facts.counters.contains(&counter)).then_some(counter));
            }
            for symbol in &operand.random {
                if let Err(at) = facts.random.binary_search(symbol) {
                    facts.random.insert(at, *symbol);
                }
            }
        }
        facts.is_complex = op.is_complex(|id| self.model.symbol(id).is_complex, |operand| self.is_complex(operand));
        if !op.averaged().is_empty() {
            let is_averaged = |symbol| op.averaged().contains(&Averaged::Symbol(symbol));
            facts.random =
                self.with_ancestors(&facts.random, is_averaged).into_iter().filter(|&s| !is_averaged(s)).collect();
        }
        if let Op::Member(_, Index::Bound(index)) | Op::Unit(Index::Bound(index)) = op {
            facts.open_indices = 1 << index;
        }
        match op {
            Op::Symbol(symbol) | Op::Member(symbol, _) if self.model.symbol(*symbol).law.is_some() => {
                facts.random.push(*symbol)
            }
            Op::Sum { index, .. } => {
                facts.sums = facts.sums.max(index + 1);
                facts.open_indices &= !(1 << index);
            }
            Op::Counter(counter) | Op::Earlier { counter, .. } => facts.counters.push(*counter),
            Op::Number(value) => facts.degree = value.numer().bits().max(value.denom().bits()) / 64,
            _ => {}
        }
        Facts { degree: facts.degree.max(1), ..facts }
    }

    /// The random symbols that the law of this one names.
    pub fn parents(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
        let arguments = self.model.symbol(symbol).law.iter().flat_map(Law::arguments);
        arguments.flat_map(|argument| self.random(argument)).copied()
    }

    /// These symbols, with the parents of each that is followed, in order.
    pub fn with_ancestors(&self, symbols: &[SymbolId], is_followed: impl Fn(SymbolId) -> bool) -> Vec<SymbolId> {
        let (mut pending, mut found) = (symbols.to_vec(), BTreeSet::new());
        while let Some(symbol) = pending.pop() {
            if found.insert(symbol) && is_followed(symbol) {
                pending.extend(self.parents(symbol));
            }
        }
        found.into_iter().collect()
    }

    /// Whether two sizes are equal, if those that are still open are chosen to that end.
    pub fn same_size(&self, a: &Size, b: &Size) -> bool {
        a == b || self.open_sizes.borrow_mut().unify(a, b)
    }

    pub fn same_shape(&self, a: &Shape, b: &Shape) -> bool {
        self.same_size(&a.cols, &b.cols) && self.same_size(&a.rows, &b.rows)
    }

    pub fn is_square(&self, shape: &Shape) -> bool {
        self.same_size(&shape.rows, &shape.cols)
    }

    /// A node with the shape of its operand.
    pub fn like(&mut self, op: Op, operand: NodeId) -> NodeId {
        self.add(op, self.shape(operand).clone())
    }

    pub fn scalar(&mut self, op: Op) -> NodeId {
        self.add(op, Shape::scalar())
    }

    /// Notes a probability or an operator norm, which no equation may have.
    pub fn in_bounds_only(&mut self, node: NodeId, span: Span) -> NodeId {
        self.numerical.get_or_insert((span, matches!(self.model.node(node).op, Op::Apply(..))));
        node
    }

    /// A symbol or a member, which may have been declared with sizes that are 1 here.
    pub fn leaf(&mut self, op: Op, symbol: SymbolId, has_sizes: bool) -> NodeId {
        let node = self.add(op, self.model.symbol(symbol).shape.clone());
        self.facts[node.0].has_matrix |= has_sizes;
        node
    }

    pub fn new_counter(&mut self) -> usize {
        self.counters += 1;
        self.counters - 1
    }

    /// An `Op::Earlier` of a recursion that has these random symbols.
    pub fn earlier(&mut self, op: Op, shape: Shape, random: &[SymbolId]) -> NodeId {
        let node = self.add(op, shape);
        self.facts[node.0].random = random.into();
        node
    }

    /// Notes where a node is written, if it has a count.
    pub fn placed(&mut self, node: NodeId, span: Span) -> NodeId {
        if !self.op(node).counts().is_empty() {
            self.places.entry(node).or_insert(span);
        }
        node
    }

    pub fn integer(&mut self, value: i64) -> NodeId {
        self.scalar(Op::Number(num_bigint::BigInt::from(value).into()))
    }

    pub fn identity(&mut self, size: &Size) -> NodeId {
        if size.is_one() { self.integer(1) } else { self.add(Op::Identity, Shape::square(size)) }
    }

    pub fn zero(&mut self, shape: &Shape) -> NodeId {
        if shape.is_scalar() { self.integer(0) } else { self.add(Op::Zero, shape.clone()) }
    }

    /// `Ones` or a `Unit`.
    pub fn column(&mut self, op: Op, size: &Size) -> NodeId {
        if size.is_one() { self.integer(1) } else { self.add(op, Shape::new(size, &Size::one())) }
    }

    /// Kronecker's delta of two positions.
    pub fn delta(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let row = self.transposed(left);
        self.scalar(Op::Product(vec![row, right]))
    }

    pub fn transposed(&mut self, node: NodeId) -> NodeId {
        match self.op(node) {
            _ if self.shape(node).is_scalar() => node,
            Op::Transpose(operand) => *operand,
            _ => self.add(Op::Transpose(node), self.shape(node).transposed()),
        }
    }

    /// A transpose stays outermost.
    pub fn conjugated(&mut self, node: NodeId) -> NodeId {
        match *self.op(node) {
            _ if !self.is_complex(node) => node,
            Op::Conjugate(operand) => operand,
            Op::Transpose(operand) => {
                let conjugate = self.conjugated(operand);
                self.transposed(conjugate)
            }
            _ => self.like(Op::Conjugate(node), node),
        }
    }

    pub fn adjoint(&mut self, node: NodeId) -> NodeId {
        let conjugate = self.conjugated(node);
        self.transposed(conjugate)
    }

    pub fn mark_ends_in_zero(&mut self, product: NodeId) {
        self.facts[product.0].ends_in_zero = true;
    }

    /// `A 0` as a product with a zero that has this many columns.
    pub fn with_zero_columns(&mut self, product: NodeId, cols: &Size) -> Option<NodeId> {
        let (Op::Product(factors), true) = (self.op(product), self.facts[product.0].ends_in_zero) else { return None };
        let (mut factors, shape) = (factors.clone(), self.shape(product).clone());
        let zero = Some(Shape::new(&shape.cols, cols)).filter(|zero| !zero.is_scalar())?;
        *factors.last_mut()? = self.add(Op::Zero, zero);
        Some(self.add(Op::Product(factors), Shape::new(&shape.rows, cols)))
    }

    pub fn ends_in_zero(&self, node: NodeId) -> bool {
        self.facts[node.0].ends_in_zero
    }

    pub fn require_positive(&mut self, size: &Size) {
        self.required.insert(Condition::at_least(size, &Size::one()));
    }

    pub fn note(&mut self, note: String) {
        if self.notes.len() < limits::NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Its memory, in nodes.
    pub fn size(&self) -> usize {
        self.facts.len() + self.operands / OPERANDS_PER_NODE
    }

    pub fn check_limits(&self, node: NodeId, span: Span) -> Result<()> {
        if self.facts[node.0].depth > limits::DEPTH {
            return Err(too_deep(span));
        }
        if self.facts[node.0].degree > limits::DEGREE {
            return Err(Problem::new(span, Limit::Degree));
        }
        Ok(())
    }

    pub fn op(&self, node: NodeId) -> &Op {
        &self.model.node(node).op
    }

    pub fn shape(&self, node: NodeId) -> &Shape {
        &self.model.node(node).shape
    }

    pub fn is_leaf(&self, node: NodeId) -> bool {
        self.facts[node.0].depth == 0
    }

    pub fn has_matrix(&self, node: NodeId) -> bool {
        self.facts[node.0].has_matrix
    }

    /// By its form.
    pub fn is_complex(&self, node: NodeId) -> bool {
        self.facts[node.0].is_complex
    }

    /// Whether any node is.
    pub fn has_complex(&self) -> bool {
        self.has_complex
    }

    pub fn sums(&self, node: NodeId) -> usize {
        self.facts[node.0].sums
    }

    /// Whether it varies with the index of a binder around it, or with that of the family whose law it is in.
    pub fn has_open_index(&self, node: NodeId) -> bool {
        self.facts[node.0].open_indices != 0 || !self.counters(node).is_empty()
    }

    /// Those that it does not bind.
    pub fn counters(&self, node: NodeId) -> &[usize] {
        &self.facts[node.0].counters
    }

    pub fn random(&self, node: NodeId) -> &[SymbolId] {
        &self.facts[node.0].random
    }

    pub fn linear(&self, node: NodeId) -> Option<&Linear> {
        let find = || crate::stack::maybe_grow(64 << 10, 1 << 20, || linear::of(self, node)).map(Box::new);
        self.facts[node.0].linear.get_or_init(find).as_deref()
    }

    pub fn constant(&self, node: NodeId) -> Option<BigRational> {
        if let Op::Number(value) = self.op(node) { Some(value.clone()) } else { self.linear(node)?.constant() }
    }

    pub fn form(&self, node: NodeId) -> Form {
        let find = || crate::stack::maybe_grow(64 << 10, 1 << 20, || semidefinite::form(self, node));
        *self.facts[node.0].form.get_or_init(find)
    }

    pub fn excerpt(&self, span: Span) -> String {
        self.sources.excerpt(span)
    }

    pub fn quoted(&self, span: Span) -> String {
        format!("`{}`", self.sources.excerpt(span))
    }
}
