//! The expression graph.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use num_rational::BigRational;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Comparison, Dim, Fold, Function, Law, Property, Rate, Recursion, Symbol, SymbolId, Tendency};
use crate::domain::{DimId, Shape, Size};
use crate::notation::Name;

/// A position in a model's list of nodes. Operands come before the node that uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// Which member of a family is meant, or which coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Index {
    /// `x_3`, counted from 1.
    Named(i64),
    /// The index of an enclosing `Sum`, or in the law of a family its own.
    /// A sum never has the number of one that encloses it, but may have a lower one.
    Bound(usize),
    /// A count, from 1 whatever the family starts at. It lies among the positions wherever it is used.
    At(NodeId),
}

/// What an expectation averages over. A frame of `Orthonormal` vectors is listed whole or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Averaged {
    /// A random symbol, or a whole family.
    Symbol(SymbolId),
    Member(SymbolId, Index),
}

impl Averaged {
    pub fn symbol(self) -> SymbolId {
        let (Averaged::Symbol(symbol) | Averaged::Member(symbol, _)) = self;
        symbol
    }

    /// That of a member at `Index::At`.
    pub fn count(self) -> Option<NodeId> {
        if let Averaged::Member(_, Index::At(count)) = self { Some(count) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Equal,
    Unequal,
    Before,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Number(BigRational),
    ImaginaryUnit,
    Dim(DimId),
    Symbol(SymbolId),
    Member(SymbolId, Index),
    Identity,
    Zero,
    /// A column of ones.
    Ones,
    /// A column of the identity. Each *position* is a node with such a value: this one, or a symbol or member with
    /// `Property::Position`. So Kronecker's delta is an inner product.
    Unit(Index),
    /// With one position, a row or a column; with both, an entry. A side of size 1 has none.
    Entry {
        of: NodeId,
        row: Option<NodeId>,
        col: Option<NodeId>,
    },
    /// `body` where two positions stand in that order. Elsewhere it is zero, whether `body` exists or not.
    When {
        left: NodeId,
        order: Order,
        right: NodeId,
        body: NodeId,
    },
    /// The diagonal matrix of a column.
    DiagonalMatrix(NodeId),
    /// The diagonal of a square matrix, as a column.
    Diagonal(NodeId),
    /// Of two nodes of one shape.
    Hadamard(NodeId, NodeId),
    Kronecker(NodeId, NodeId),
    /// The columns, stacked.
    Vectorized(NodeId),
    /// For `M` of this shape, it takes `vec(M)` to `vec(M')`.
    Commutation(Shape),
    /// Of a matrix whose rows and columns are pairs from these two sizes: the trace over one of them.
    PartialTrace {
        of: NodeId,
        sizes: [Size; 2],
        /// 0 or 1.
        traced: usize,
    },
    /// By rows, all of one length. The blocks of a row have one height, and those of a column one width.
    Blocks(Vec<Vec<NodeId>>),
    /// Terms of one shape.
    Add(Vec<NodeId>),
    Negate(NodeId),
    /// The 1 by 1 factors are scalars. The others, in order, form a well-shaped matrix product.
    Product(Vec<NodeId>),
    /// Anything, over a scalar.
    Divide(NodeId, NodeId),
    /// A remainder over its order. Where the order is zero, it is zero if the remainder is, and else infinite.
    Ratio(NodeId, NodeId),
    /// The plain one. An adjoint is the transpose of a `Conjugate`.
    Transpose(NodeId),
    /// These three act entry by entry.
    Conjugate(NodeId),
    RealPart(NodeId),
    ImaginaryPart(NodeId),
    /// Of a square matrix. A negative power is a power of an `Inverse`.
    Power(NodeId, u32),
    Inverse(NodeId),
    PseudoInverse(NodeId),
    /// Of a scalar, or of a matrix that is positive semidefinite by its form.
    Sqrt(NodeId),
    Trace(NodeId),
    /// The sum of the squared moduli of the entries. A norm is its `Sqrt`.
    SquaredNorm(NodeId),
    /// `over` is always spelled out, for a plain `E` too.
    Expect {
        over: Vec<Averaged>,
        body: NodeId,
    },
    /// `E[left right'] - E[left] E[right]'`, with the adjoint.
    Covariance {
        over: Vec<Averaged>,
        left: NodeId,
        right: NodeId,
    },
    /// Of a scalar. The order is at least 1.
    Cumulant {
        over: Vec<Averaged>,
        order: u32,
        body: NodeId,
    },
    /// Over `Index::Bound(index)` from 1 to `count`, which is the size of all that it indexes.
    Sum {
        index: usize,
        count: Size,
        body: NodeId,
    },
    /// The index of the `Fold` or `Recursion` around it that has this number. No binder has that of one around it.
    Counter(usize),
    /// Of a square matrix, by a count that is no number. Half of a count is a power of a `Sqrt`.
    Raised {
        base: NodeId,
        exponent: NodeId,
    },
    /// Of a count. The stride is 1 or 2.
    Factorial {
        of: NodeId,
        stride: i64,
    },
    /// Of two counts.
    Binomial(NodeId, NodeId),
    /// As the counter goes from one count to the other.
    Fold {
        fold: Fold,
        counter: usize,
        first: NodeId,
        last: NodeId,
        body: NodeId,
    },
    /// Of scalars that are rational in powers of the counter. It has no counter of a binder around it.
    InfiniteSum {
        counter: usize,
        first: NodeId,
        body: NodeId,
    },
    /// 1 if two scalars stand in that relation, and else another number. Like `Leading`, only a verdict makes it.
    /// `large` grows: it is the dimension that moves, or else stands for the scalar or its reciprocal.
    Rate {
        sides: [NodeId; 2],
        rate: Rate,
        tendency: Tendency,
        large: DimId,
    },
    /// The order of the term to which a scalar is equivalent, or its coefficient.
    Leading {
        body: NodeId,
        is_order: bool,
        tendency: Tendency,
        large: DimId,
    },
    /// Of one of the sequences, at a count that is not before its first index.
    Term {
        recursion: Recursion,
        sequence: usize,
        at: NodeId,
    },
    /// In an update, a term that is so far before the one that it gives, perhaps 0.
    Earlier {
        counter: usize,
        sequence: usize,
        back: i64,
        /// Whether any sequence of the recursion is complex by its form.
        is_complex: bool,
    },
    /// A symbol that `where` fixes and that a `Diff` or `Argmin` varies: under one of those it is their variable,
    /// and elsewhere it is `value`.
    Where {
        variable: SymbolId,
        value: NodeId,
    },
    /// The derivative where the variable is `at`: the symbol itself, its `Where`, or a fixed point that does not name it.
    /// In a scalar it has the body's shape.
    /// Of a scalar it has the variable's, and of a vector in a vector one row for each entry of the body.
    /// `layout` says which of these the declared shapes meant, whatever `where` has made of them.
    Diff {
        body: NodeId,
        variable: SymbolId,
        at: NodeId,
        layout: Layout,
    },
    /// Of a scalar, in the shape of the variable.
    Argmin {
        body: NodeId,
        variable: SymbolId,
    },
    Limit {
        body: NodeId,
        dim: DimId,
    },
    Series {
        body: NodeId,
        dim: DimId,
        terms: u32,
    },
    /// Of a comparison of scalars.
    Probability {
        over: Vec<Averaged>,
        event: Comparison,
    },
    Pi,
    Apply(Function, NodeId),
    /// The least value of a scalar, as `Argmin` varies it.
    Minimum {
        body: NodeId,
        variable: SymbolId,
    },
    /// The one value of the variable at which the body is zero. It is bound as by `Argmin`.
    Solve {
        body: NodeId,
        variable: SymbolId,
    },
    /// The mean given the values of formulas that are not all single variables. `over` is all that is random in the body
    /// and in those, and it is still random in the result.
    Conditional {
        body: NodeId,
        given: Vec<NodeId>,
        over: Vec<Averaged>,
    },
}

impl Op {
    /// What this node averages over.
    pub fn averaged(&self) -> &[Averaged] {
        match self {
            Op::Expect { over, .. } | Op::Covariance { over, .. } => over,
            Op::Cumulant { over, .. } | Op::Probability { over, .. } => over,
            _ => &[],
        }
    }

    /// The variable of an `argmin` or `min`.
    pub fn minimised(&self) -> Option<SymbolId> {
        match *self {
            Op::Argmin { variable, .. } | Op::Minimum { variable, .. } => Some(variable),
            _ => None,
        }
    }

    /// That, or the variable of a `solve`.
    pub fn unknown(&self) -> Option<SymbolId> {
        if let Op::Solve { variable, .. } = *self { Some(variable) } else { self.minimised() }
    }

    /// Whether it may have a value that is not real, going by its form alone: `x' x` may. Roots, logarithms, minimisers
    /// and inequalities are defined only where their operands are real, or Hermitian.
    pub fn is_complex(&self, symbol: impl Fn(SymbolId) -> bool, operand: impl Fn(NodeId) -> bool) -> bool {
        use Op::*;
        match *self {
            ImaginaryUnit => true,
            Earlier { is_complex, .. } => is_complex,
            Symbol(id) | Member(id, _) => symbol(id),
            RealPart(_) | ImaginaryPart(_) | SquaredNorm(_) => false,
            Apply(function, _) if !function.keeps_complex() => false,
            Argmin { variable, .. } | Solve { variable, .. } if symbol(variable) => true,
            Argmin { .. } | Minimum { .. } | Probability { .. } => false,
            _ => self.operands().into_iter().any(operand),
        }
    }

    pub fn operands(&self) -> Vec<NodeId> {
        match self {
            Op::Number(_) => Vec::new(),
            op => op.clone().operands_mut().into_iter().map(|operand| *operand).collect(),
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut NodeId> {
        use Op::*;
        match self {
            Member(_, Index::At(at)) | Unit(Index::At(at)) | Factorial { of: at, .. } => vec![at],
            Counter(_) | Earlier { .. } => vec![],
            Raised { base: a, exponent: b } | Binomial(a, b) => vec![a, b],
            Fold { first, last, body, .. } => vec![body, first, last],
            InfiniteSum { first, body, .. } => vec![body, first],
            Rate { sides, .. } => sides.iter_mut().collect(),
            Leading { body, .. } => vec![body],
            Term { recursion, at, .. } => {
                let sequences = recursion.sequences.iter_mut();
                [at].into_iter()
                    .chain(sequences.flat_map(|sequence| sequence.starts.iter_mut().chain([&mut sequence.update])))
                    .collect()
            }
            Number(_) | Dim(_) | Symbol(_) | Member(..) | Identity | Zero | Ones | Unit(_) | Commutation(_) => vec![],
            ImaginaryUnit | Pi => vec![],
            Conjugate(a) | RealPart(a) | ImaginaryPart(a) | PartialTrace { of: a, .. } => vec![a],
            Entry { of, row, col } => [Some(of), row.as_mut(), col.as_mut()].into_iter().flatten().collect(),
            When { left, right, body, .. } => vec![left, right, body],
            DiagonalMatrix(a) | Diagonal(a) | Vectorized(a) => vec![a],
            Hadamard(left, right) | Kronecker(left, right) => vec![left, right],
            Blocks(rows) => rows.iter_mut().flatten().collect(),
            Add(nodes) | Product(nodes) => nodes.iter_mut().collect(),
            Divide(left, right) | Ratio(left, right) => vec![left, right],
            Covariance { left, right, over } => with_counts(vec![left, right], over),
            Probability { event, over } => with_counts(vec![&mut event.left, &mut event.right], over),
            Negate(a) | Transpose(a) | Power(a, _) | Inverse(a) | PseudoInverse(a) | Sqrt(a) => vec![a],
            Trace(a) | SquaredNorm(a) | Apply(_, a) => vec![a],
            Minimum { body, .. } | Solve { body, .. } => vec![body],
            Conditional { body, given, .. } => [body].into_iter().chain(given).collect(),
            Expect { body, over } | Cumulant { body, over, .. } => with_counts(vec![body], over),
            Sum { body, .. } => vec![body],
            Where { value, .. } => vec![value],
            Diff { body, at, .. } => vec![body, at],
            Argmin { body, .. } | Limit { body, .. } | Series { body, .. } => vec![body],
        }
    }
}

/// The counts at which a mean takes single members come after its other operands.
fn with_counts<'a>(mut operands: Vec<&'a mut NodeId>, over: &'a mut [Averaged]) -> Vec<&'a mut NodeId> {
    operands.extend(over.iter_mut().filter_map(|averaged| match averaged {
        Averaged::Member(_, Index::At(at)) => Some(at),
        _ => None,
    }));
    operands
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// The variable is a scalar.
    Entrywise,
    /// The body is a scalar. In a symmetric matrix it is the symmetric part.
    Gradient,
    /// Both are columns.
    Jacobian,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub shape: Shape,
}

/// The dimensions and symbols that one statement uses, in order of declaration, and its graph.
/// Equal expressions are one node. The arguments of a symbol's law come before any node that names it.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub dims: Vec<Dim>,
    pub symbols: Vec<Symbol>,
    nodes: IndexSet<Node, FxBuildHasher>,
    /// The nodes that a `let` has named.
    pub(super) abbreviations: FxHashMap<NodeId, Name>,
    /// The symbols that the subscript of a mean binds, and that no statement declares.
    pub(super) bound: Vec<SymbolId>,
    /// The words of the language that the scope hides, and that a printed formula must do without.
    pub hidden: Vec<&'static str>,
}

/// A member or a `let` at a free or random position: the sum over `index` of its delta with that, times `term`.
pub struct Selection {
    pub index: usize,
    pub position: NodeId,
    pub term: NodeId,
}

impl Model {
    pub fn add(&mut self, op: Op, shape: Shape) -> NodeId {
        NodeId(self.nodes.insert_full(Node { op, shape }).0)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// The name that a `let` has given it.
    pub fn abbreviation(&self, node: NodeId) -> Option<&Name> {
        self.abbreviations.get(&node)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }

    pub fn has_bounded(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_bounded)
    }

    pub(super) fn with_room_for(nodes: usize) -> Self {
        Self { nodes: IndexSet::with_capacity_and_hasher(nodes, FxBuildHasher), ..Self::default() }
    }

    pub(super) fn take_nodes(&mut self) -> impl Iterator<Item = Node> + use<> {
        std::mem::take(&mut self.nodes).into_iter()
    }

    pub(super) fn has_imaginary_unit(&self) -> bool {
        self.nodes.contains(&Node { op: Op::ImaginaryUnit, shape: Shape::scalar() })
    }

    /// Whether anything in it is complex. The values of all its nodes are then packed, so no check can miss a part.
    pub fn packs_values(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_complex) || self.has_imaginary_unit()
    }

    /// `Op::is_complex` of each node.
    pub fn complex_nodes(&self) -> Vec<bool> {
        self.nodes.iter().fold(Vec::with_capacity(self.nodes.len()), |mut known, node| {
            known.push(node.op.is_complex(|id| self.symbol(id).is_complex, |operand| known[operand.0]));
            known
        })
    }

    /// The nodes that `roots` need, the arguments of laws included, operands first.
    pub fn needed(&self, roots: &[NodeId]) -> Vec<NodeId> {
        self.reached(roots, |_| true)
    }

    /// The same, without what stands only under a `limit` or a `series`.
    pub fn outside_limits(&self, roots: &[NodeId]) -> Vec<NodeId> {
        self.reached(roots, |op| !matches!(op, Op::Limit { .. } | Op::Series { .. }))
    }

    fn reached(&self, roots: &[NodeId], enters: impl Fn(&Op) -> bool) -> Vec<NodeId> {
        let (mut pending, mut seen) = (roots.to_vec(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            let op = &self.node(id).op;
            if !seen.insert(id) || !enters(op) {
                continue;
            }
            pending.extend(op.operands());
            if let Op::Symbol(symbol) | Op::Member(symbol, _) = op {
                pending.extend(self.symbol(*symbol).law.iter().flat_map(Law::arguments));
            }
        }
        seen.into_iter().sorted_unstable().collect()
    }

    /// The `u` and `v` of `u' v`.
    fn as_inner_product(&self, node: NodeId) -> Option<(NodeId, NodeId)> {
        let Op::Product(factors) = &self.node(node).op else { return None };
        let (&[_, right], &Op::Transpose(left)) = (&factors[..], &self.node(factors[0]).op) else { return None };
        Some((left, right))
    }

    /// The two positions, if the node is their inner product.
    pub fn as_delta(&self, node: NodeId) -> Option<(NodeId, NodeId)> {
        self.as_inner_product(node).filter(|&(left, right)| self.is_position(left) && self.is_position(right))
    }

    pub fn as_selection(&self, node: NodeId) -> Option<Selection> {
        let Op::Sum { index, body, .. } = self.node(node).op else { return None };
        let ((unit, position), term) = match self.node(body).op {
            Op::Product(ref factors) if let [delta, term] = factors[..] => (self.as_inner_product(delta)?, term),
            Op::When { left, order: Order::Equal, right, body } => ((left, right), body),
            _ => return None,
        };
        let is_chosen = self.node(unit).op == Op::Unit(Index::Bound(index)) && self.is_chosen_outside(position, index);
        is_chosen.then_some(Selection { index, position, term })
    }

    /// Whether the node is a free or random position that does not vary with that index.
    fn is_chosen_outside(&self, node: NodeId, index: usize) -> bool {
        match self.node(node).op {
            Op::Symbol(_) => self.is_position(node),
            Op::Member(_, at) => at != Index::Bound(index) && self.is_position(node),
            _ => self.as_selection(node).is_some_and(|inner| {
                let is_own = matches!(self.node(inner.term).op, Op::Member(_, at) if at == Index::Bound(inner.index));
                is_own && self.is_position(inner.term) && !self.names_index(inner.position, index)
            }),
        }
    }

    /// Whether a member at this index is among the operands of the node, however deep.
    fn names_index(&self, node: NodeId, index: usize) -> bool {
        match &self.node(node).op {
            Op::Member(_, at) => *at == Index::Bound(index),
            op => op.operands().into_iter().any(|operand| self.names_index(operand, index)),
        }
    }

    pub fn is_position(&self, node: NodeId) -> bool {
        match self.node(node).op {
            Op::Unit(_) => true,
            Op::Symbol(symbol) | Op::Member(symbol, _) => self.symbol(symbol).property == Property::Position,
            _ => self.as_selection(node).is_some_and(|selection| self.is_position(selection.term)),
        }
    }

    /// The random symbols of these nodes that no expectation covers, in order. Those in the law of a symbol count.
    pub fn free_variables(&self, roots: &[NodeId]) -> Vec<SymbolId> {
        let nodes = self.needed(roots);
        let is_free = |&symbol: &SymbolId| {
            let mut free = vec![false; self.nodes.len()];
            for &node in &nodes {
                free[node.0] = match &self.node(node).op {
                    Op::Symbol(named) | Op::Member(named, _) => {
                        *named == symbol
                            || self.symbol(*named).law.iter().flat_map(Law::arguments).any(|node| free[node.0])
                    }
                    op if op.averaged().contains(&Averaged::Symbol(symbol)) => false,
                    op => op.operands().iter().any(|operand| free[operand.0]),
                };
            }
            roots.iter().any(|root| free[root.0])
        };
        (0..self.symbols.len()).map(SymbolId).filter(|id| self.symbol(*id).law.is_some() && is_free(id)).collect()
    }

    /// The same member by member. A sum over a family counts as all of it, and so do the members that the
    /// counter of a `Fold` or a recursion chooses.
    pub fn free_draws(&self, roots: &[NodeId]) -> BTreeSet<Averaged> {
        let (mut free, counters) = (FxHashMap::<NodeId, BTreeSet<Averaged>>::default(), OnceCell::new());
        let has_counter =
            |count: NodeId, counter| counters.get_or_init(|| self.free_counters())[count.0].contains(&counter);
        for node in self.needed(roots) {
            let op = &self.node(node).op;
            let inner = op.operands().into_iter().filter_map(|operand| free.get(&operand)).flatten();
            let is_free =
                |draw: &Averaged| ![*draw, Averaged::Symbol(draw.symbol())].iter().any(|d| op.averaged().contains(d));
            let summed = |draw| match (draw, op) {
                (Averaged::Member(family, Index::Bound(at)), Op::Sum { index, .. }) if at == *index => {
                    Averaged::Symbol(family)
                }
                (Averaged::Member(family, Index::At(at)), _)
                    if op.counter().is_some_and(|own| has_counter(at, own)) =>
                {
                    Averaged::Symbol(family)
                }
                _ => draw,
            };
            let draws = match *op {
                Op::Symbol(symbol) => self.with_draws_of_law(Averaged::Symbol(symbol), &free),
                Op::Member(family, index) => self.with_draws_of_law(Averaged::Member(family, index), &free),
                _ => inner.copied().filter(is_free).map(summed).collect(),
            };
            free.insert(node, draws);
        }
        roots.iter().flat_map(|root| &free[root]).copied().collect()
    }

    /// Nothing for what is fixed.
    fn with_draws_of_law(&self, draw: Averaged, free: &FxHashMap<NodeId, BTreeSet<Averaged>>) -> BTreeSet<Averaged> {
        let Symbol { law: Some(law), index: own, .. } = self.symbol(draw.symbol()) else { return BTreeSet::new() };
        let of_member = |&parent: &Averaged| match (parent, draw) {
            (Averaged::Member(family, Index::Bound(at)), Averaged::Member(_, index)) if Some(at) == *own => {
                Averaged::Member(family, index)
            }
            _ => parent,
        };
        law.arguments().iter().flat_map(|argument| &free[argument]).map(of_member).chain([draw]).collect()
    }

    /// The random symbol whose law leaves this one open.
    pub fn owner_of_unknown(&self, unknown: SymbolId) -> Option<SymbolId> {
        self.symbols
            .iter()
            .position(|symbol| symbol.law.iter().any(|law| law.unknowns().contains(&unknown)))
            .map(SymbolId)
    }

    /// Whether the symbol is in the node, or in the law of one that is.
    pub fn names(&self, node: NodeId, symbol: SymbolId) -> bool {
        self.is_among(self.needed(&[node]), symbol)
    }

    /// The same, outside each `argmin`, `min` and `solve` that varies it.
    pub fn names_freely(&self, node: NodeId, symbol: SymbolId) -> bool {
        self.is_among(self.reached(&[node], |op| op.unknown() != Some(symbol)), symbol)
    }

    fn is_among(&self, nodes: Vec<NodeId>, symbol: SymbolId) -> bool {
        let is_it = |op: &Op| matches!(*op, Op::Symbol(named) | Op::Where { variable: named, .. } if named == symbol);
        nodes.into_iter().any(|part| is_it(&self.node(part).op))
    }

    /// The value that `where` gives a scalar, if it is still a symbol because something varies it.
    pub fn value_of(&self, symbol: SymbolId) -> Option<NodeId> {
        self.nodes.iter().find_map(|node| match node.op {
            Op::Where { variable: scalar, value } if scalar == symbol => Some(value),
            _ => None,
        })
    }
}

impl Law {
    pub fn arguments(&self) -> Vec<NodeId> {
        match self {
            Law::Normal { mean, rows, cols } => [*mean, *rows, *cols].into_iter().flatten().collect(),
            Law::Wishart { scale, .. } => scale.iter().copied().collect(),
            Law::Independent(_, arguments) | Law::Noise { moments: arguments, .. } => arguments.clone(),
            Law::Any { mean, covariance, .. } => [*mean, *covariance].into_iter().flatten().collect(),
            Law::Index { weights } => weights.iter().copied().collect(),
            Law::Goe | Law::Haar | Law::Permutation => vec![],
        }
    }

    /// The fixed symbols that stand for what the law leaves open.
    pub fn unknowns(&self) -> &[SymbolId] {
        match self {
            Law::Noise { unknown, .. } => unknown,
            Law::Any { jumps, .. } => jumps.as_slice(),
            _ => &[],
        }
    }
}
