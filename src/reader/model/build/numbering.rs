//! From the numbers of a draft to those of the model, which holds only what is used, in order of declaration.

use crate::model::Tendency;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compact::Used;
use crate::domain::{DimId, Shape, Size};
use crate::model::{
    Averaged, Comparison, Dim, Law, Link, Model, NodeId, Op, Property, Remainder, Sense, Symbol, SymbolId,
};
use crate::notation::Name;

pub(super) struct Numbering {
    /// The old number of each dimension and symbol that is kept, and that of the symbol's frame.
    dims: Vec<usize>,
    symbols: Vec<usize>,
    frames: Vec<Option<usize>>,
    /// The new number of each old node.
    nodes: Vec<NodeId>,
    counters: FxHashMap<usize, usize>,
}

/// Each binder gets the least number above those inside it, so that equal ones become one node.
fn counters(old: &Model, used: &Used) -> FxHashMap<usize, usize> {
    let (mut counters, mut above) = (FxHashMap::default(), vec![0; old.node_count()]);
    for &node in if old.has_counts() { &used.nodes[..] } else { &[] } {
        let (op, mut inner) = (&old.node(node).op, old.node(node).op.operands());
        if let Op::Symbol(symbol) | Op::Member(symbol, _) = op {
            inner.extend(old.symbol(*symbol).law.iter().flat_map(Law::arguments));
        }
        let least = inner.iter().map(|operand| above[operand.0]).max().unwrap_or(0);
        counters.extend(op.counter().map(|counter| (counter, least)));
        above[node.0] = least + usize::from(op.counter().is_some());
    }
    counters
}

fn position(kept: &[usize], old: usize) -> usize {
    kept.iter().position(|&other| other == old).expect("what a used node names is used")
}

/// Gives each bound variable a name that nothing else in the model has.
fn rename_bound(model: &mut Model) {
    let declared =
        (0..model.symbols.len()).filter(|&at| !model.bound.contains(&SymbolId(at))).map(|at| &model.symbols[at].name);
    let others = declared.chain(model.dims.iter().map(|dim| &dim.name)).filter(|_| !model.bound.is_empty());
    let mut taken: FxHashSet<_> = others.map(|name| name.ascii.clone()).collect();
    for bound in &model.bound {
        let name = &mut model.symbols[bound.0].name;
        let stem = name.ascii.split(|c: char| !c.is_ascii_alphabetic()).next().filter(|stem| !stem.is_empty());
        let numbered = (2..).map(|number| Name::new(&format!("{}_{{({number})}}", stem.unwrap_or("x"))));
        let free = [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.ascii.clone()));
        *name = free.expect("there are numbers enough");
    }
}

impl Numbering {
    /// `ranks` orders the dimensions and the symbols.
    pub fn new(old: &Model, ranks: &[Vec<usize>; 2], used: &Used) -> Self {
        let in_order = |ranks: &[usize], used: &[bool]| {
            (0..used.len()).filter(|&at| used[at]).sorted_by_key(|&at| ranks[at]).collect_vec()
        };
        let (dims, symbols) = (in_order(&ranks[0], &used.dims), in_order(&ranks[1], &used.symbols));
        let frames = symbols.iter().map(|&symbol| match old.symbols[symbol].property {
            Property::Orthonormal { frame } => Some(frame),
            _ => None,
        });
        Self {
            frames: frames.collect(),
            counters: counters(old, used),
            dims,
            symbols,
            nodes: vec![NodeId(usize::MAX); old.node_count()],
        }
    }

    pub fn model(mut self, old: &mut Model, used: &Used) -> (Model, Self) {
        let (mut model, mut wanted) = (Model::with_room_for(used.nodes.len()), used.nodes.iter().peekable());
        for (at, node) in old.take_nodes().enumerate().filter(|&(at, _)| wanted.next_if_eq(&&NodeId(at)).is_some()) {
            self.nodes[at] = model.add(self.op(node.op), self.shape(&node.shape));
        }
        let dim = |dim: &Dim| Dim { name: dim.name.clone(), value: dim.value.map(|node| self.node(node)) };
        model.dims = self.dims.iter().map(|&at| dim(&old.dims[at])).collect();
        model.symbols = self.symbols.iter().map(|&at| self.whole_symbol(&old.symbols[at])).collect();
        model.bound = old.bound.iter().filter(|old| used.symbols[old.0]).map(|&old| self.symbol(old)).collect();
        model.hidden = std::mem::take(&mut old.hidden);
        rename_bound(&mut model);
        let named = old.abbreviations.drain().filter(|(node, _)| used.nodes.binary_search(node).is_ok());
        model.abbreviations = named.map(|(node, name)| (self.node(node), name)).collect();
        (model, self)
    }

    pub fn node(&self, node: NodeId) -> NodeId {
        self.nodes[node.0]
    }

    fn dim(&self, dim: DimId) -> DimId {
        DimId(position(&self.dims, dim.0))
    }

    fn symbol(&self, symbol: SymbolId) -> SymbolId {
        SymbolId(position(&self.symbols, symbol.0))
    }

    pub fn size(&self, size: &Size) -> Size {
        if size.terms().is_empty() { size.clone() } else { size.map(|dim| Size::dim(self.dim(dim))) }
    }

    fn shape(&self, shape: &Shape) -> Shape {
        Shape { rows: self.size(&shape.rows), cols: self.size(&shape.cols) }
    }

    pub fn comparison(&self, comparison: Comparison) -> Comparison {
        Comparison { left: self.node(comparison.left), right: self.node(comparison.right), ..comparison }
    }

    pub fn link(&self, link: Link) -> Link {
        let remainder = |old: Option<Remainder>| old.map(|old| Remainder { order: self.node(old.order), ..old });
        let sense = match link.sense {
            Sense::Exact | Sense::Approximate | Sense::Unequal => link.sense,
            Sense::Rate(rate, Tendency::Dim(dim)) => Sense::Rate(rate, Tendency::Dim(self.dim(dim))),
            Sense::Rate(rate, Tendency::Scalar { symbol, to_zero }) => {
                Sense::Rate(rate, Tendency::Scalar { symbol: self.symbol(symbol), to_zero })
            }
            Sense::Limit(limit) => Sense::Limit(self.node(limit)),
            Sense::Infinite { dim, is_negative } => Sense::Infinite { dim: self.dim(dim), is_negative },
            Sense::Asymptotic { dim, left, right } => {
                Sense::Asymptotic { dim: self.dim(dim), left: remainder(left), right: remainder(right) }
            }
        };
        Link { sense, ..link }
    }

    fn whole_symbol(&self, symbol: &Symbol) -> Symbol {
        let node = |node: &Option<NodeId>| node.map(|node| self.node(node));
        let law = symbol.law.as_ref().map(|law| match law {
            Law::Normal { mean, rows, cols } => Law::Normal { mean: node(mean), rows: node(rows), cols: node(cols) },
            Law::Wishart { degrees, scale } => Law::Wishart { degrees: self.size(degrees), scale: node(scale) },
            Law::Noise { moments, .. } => {
                Law::Noise { moments: moments.iter().map(|&node| self.node(node)).collect(), unknown: Vec::new() }
            }
            Law::Independent(marginal, arguments) => {
                Law::Independent(*marginal, arguments.iter().map(|&node| self.node(node)).collect())
            }
            Law::Any { mean, covariance, .. } => {
                Law::Any { mean: node(mean), covariance: node(covariance), jumps: None }
            }
            Law::Index { weights } => Law::Index { weights: node(weights) },
            Law::Goe | Law::Haar | Law::Permutation => law.clone(),
        });
        let property = match symbol.property {
            Property::Orthonormal { frame } => Property::Orthonormal {
                frame: position(&self.frames.iter().flatten().copied().unique().collect_vec(), frame),
            },
            other => other,
        };
        let (shape, members) = (self.shape(&symbol.shape), symbol.members.as_ref().map(|count| self.size(count)));
        Symbol { name: symbol.name.clone(), shape, property, law, members, ..*symbol }
    }

    /// With each vector of a frame come the others.
    fn averaged(&self, over: &[Averaged]) -> Vec<Averaged> {
        let with_frame = |&averaged: &Averaged| match (averaged, self.symbol(averaged.symbol())) {
            (Averaged::Member(_, index), family) => vec![Averaged::Member(family, index)],
            (_, symbol) if self.frames[symbol.0].is_none() => vec![Averaged::Symbol(symbol)],
            (_, symbol) => self
                .frames
                .iter()
                .positions(|&f| f == self.frames[symbol.0])
                .map(SymbolId)
                .map(Averaged::Symbol)
                .collect(),
        };
        over.iter().flat_map(with_frame).sorted().dedup().collect()
    }

    fn op(&self, mut op: Op) -> Op {
        use Op::*;
        op.operands_mut().into_iter().for_each(|node| *node = self.node(*node));
        match &mut op {
            Dim(dim) | Limit { dim, .. } | Series { dim, .. } => *dim = self.dim(*dim),
            Symbol(s)
            | Member(s, _)
            | Where { variable: s, .. }
            | Diff { variable: s, .. }
            | Minimum { variable: s, .. }
            | Solve { variable: s, .. }
            | Argmin { variable: s, .. } => *s = self.symbol(*s),
            Counter(counter) | Fold { counter, .. } | Earlier { counter, .. } => *counter = self.counters[counter],
            InfiniteSum { counter, .. } => *counter = self.counters[counter],
            Term { recursion, .. } => recursion.counter = self.counters[&recursion.counter],
            Commutation(shape) => *shape = self.shape(shape),
            PartialTrace { sizes, .. } => *sizes = sizes.each_ref().map(|size| self.size(size)),
            Sum { count, .. } => *count = self.size(count),
            Expect { over, .. }
            | Covariance { over, .. }
            | Cumulant { over, .. }
            | Probability { over, .. }
            | Conditional { over, .. } => *over = self.averaged(over),
            _ => {}
        }
        op
    }
}
