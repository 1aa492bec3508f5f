//! One step or a few for each node of the graph.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use num_traits::ToPrimitive;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::chain::LONGEST_CHAIN;
use super::counts::{binomial, factorial};
use super::steps::Terms;
use super::{
    Instruction, Pair, Program, Register, Source, calculus, chain, complex, conditioning, counts, entries, expectation,
    functions, infinite_sum, laws, optimum, steps,
};
use crate::budget::Budget;
use crate::domain::{Shape, Size};
use crate::model::{Averaged, Index, Model, NodeId, Op, Recursion, SymbolId};
use crate::{Fallible, refuse};

/// What a step takes in the program, in the tables that build it and in its schedule.
const STEP_BYTES: usize = 512;
const HEAVY_TAILED_EXPONENT: u32 = 8;

/// What to do with an expectation that depends on an outer draw and enters non-polynomially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NestedMeans {
    Refuse,
    /// Average this many draws within each sample, which leaves a bias.
    Average(usize),
}

/// The counter of a fold or a recursion, at one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Counter {
    pub number: usize,
    pub value: i64,
    /// For a recursion, which of the compiler's runs holds its earlier terms.
    pub run: Option<usize>,
}

/// Where in the formula a node stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Context {
    /// The symbols, or single members, that are being averaged over, each with its copy. Later entries win.
    pub drawn: Vec<(SymbolId, Option<usize>, usize)>,
    /// The member that each sum's index stands for.
    pub indices: Vec<(usize, usize)>,
    pub counters: Vec<Counter>,
    /// Variables that a derivative, a minimiser or a solution has moved.
    pub moved: Vec<(SymbolId, Pair)>,
    /// The copy that an expectation here draws.
    pub copy: usize,
    /// Whether the value itself is needed. If not, anything with the right mean will do.
    pub pointwise: bool,
}

impl Context {
    /// Inside one term of a sum.
    pub fn at(&self, index: usize, coordinate: usize) -> Self {
        let mut context = self.clone();
        context.indices.push((index, coordinate));
        context
    }

    /// Inside one step of a fold or a recursion.
    pub fn counting(&self, counter: Counter) -> Self {
        let mut context = self.clone();
        context.counters.push(counter);
        context
    }

    /// With a variable at another place.
    pub fn moving(&self, variable: SymbolId, place: Pair) -> Self {
        let mut context = self.clone();
        context.moved.push((variable, place));
        context
    }

    pub fn place(&self, variable: SymbolId) -> Option<Pair> {
        self.moved.iter().rfind(|moved| moved.0 == variable).map(|moved| moved.1)
    }

    pub fn counter(&self, number: usize) -> Option<Counter> {
        self.counters.iter().rfind(|counter| counter.number == number).copied()
    }
}

/// What a node holds, its operands included.
#[derive(Clone, Debug, Default)]
struct Contents {
    expectation: bool,
    probability: bool,
    indexed_expectation: bool,
    free_indices: BTreeSet<usize>,
    free_counters: BTreeSet<usize>,
}

impl Contents {
    fn has_free_index(&self) -> bool {
        !(self.free_indices.is_empty() && self.free_counters.is_empty())
    }
}

pub struct Compiler<'a> {
    pub program: Program,
    /// Whether `NestedMeans::Average` was used.
    pub biased: bool,
    /// Whether an event that changes with the inner draws counts extra, so that their share can be measured.
    pub counts_ambiguous: bool,
    /// A longer program is refused.
    pub most_steps: usize,
    /// Limits and series whose values the point holds, in this order after its symbols.
    pub extrapolated: &'a [NodeId],
    /// Whether the point holds an `OpenLaw` for each `Noise` and `Any`, in place of their unknown symbols.
    pub varies_laws: bool,
    /// Whether the values of nodes are handed out packed.
    pub packs: bool,
    /// Whether the least value on a grid may stand for that of a function.
    pub may_scan: bool,
    /// What stands for some draws under a conditional mean.
    pub(super) pinned: FxHashMap<Instruction, Register>,
    pub(super) model: &'a Model,
    pub(super) inner: NestedMeans,
    pub(super) branches: FxHashMap<(usize, usize), usize>,
    pub(super) runs: IndexMap<(&'a Recursion, Context), Terms, FxBuildHasher>,
    pub(super) dims: &'a [i64],
    budget: &'a Budget,
    contents: FxHashMap<NodeId, Contents>,
    lowered: FxHashMap<(NodeId, Context), Pair>,
}

impl<'a> Compiler<'a> {
    pub fn new(model: &'a Model, dims: &'a [i64], inner: NestedMeans, budget: &'a Budget) -> Self {
        let (program, branches, runs, lowered) = Default::default();
        Self {
            program,
            biased: false,
            counts_ambiguous: false,
            most_steps: usize::MAX,
            extrapolated: &[],
            varies_laws: false,
            packs: model.packs_values(),
            may_scan: true,
            pinned: FxHashMap::default(),
            model,
            inner,
            branches,
            runs,
            dims,
            budget,
            contents: FxHashMap::default(),
            lowered,
        }
    }

    /// A register whose mean is the node's value.
    pub fn unbiased(&mut self, node: NodeId) -> Fallible<Register> {
        self.unbiased_pair(node).map(|value| self.program.packed(value, self.packs))
    }

    pub fn unbiased_pair(&mut self, node: NodeId) -> Fallible<Pair> {
        self.lower(node, &Context::default())
    }

    /// For a node without expectations that must be real.
    pub fn real_value(&mut self, node: NodeId) -> Fallible<Register> {
        self.unbiased_pair(node).map(|value| self.program.real(value))
    }

    /// The node's value, with each random symbol outside an expectation drawn afresh in every sample.
    pub fn sampled(&mut self, node: NodeId) -> Fallible<Pair> {
        let random = self.model.symbols.iter().enumerate().filter(|(_, symbol)| symbol.law.is_some());
        let drawn = random.map(|(at, _)| (SymbolId(at), None, 0)).collect();
        let context = Context { drawn, copy: expectation::branch(self, 0, 0), pointwise: true, ..Context::default() };
        self.lower(node, &context)
    }

    /// Whether an outermost expectation in the node names an index or a counter that is bound outside that expectation.
    pub fn has_indexed_expectation(&mut self, node: NodeId) -> bool {
        self.contents(node).indexed_expectation
    }

    pub(super) fn has_expectation(&mut self, node: NodeId) -> bool {
        self.contents(node).expectation
    }

    pub(super) fn has_probability(&mut self, node: NodeId) -> bool {
        self.contents(node).probability
    }

    pub(super) fn has_free_index(&mut self, node: NodeId) -> bool {
        self.contents(node).has_free_index()
    }

    fn contents(&mut self, node: NodeId) -> &Contents {
        if !self.contents.contains_key(&node) {
            for part in self.model.needed(&[node]) {
                self.contents.insert(part, contents(&self.model.node(part).op, &self.contents));
            }
        }
        &self.contents[&node]
    }

    pub(super) fn size(&self, size: &Size) -> Fallible<usize> {
        match size.at(self.dims) {
            value if value < 1 => refuse(format!("a size is {value} at these dimensions")),
            value => usize::try_from(value).or_else(|_| refuse(format!("a size of {value} is too large"))),
        }
    }

    pub(super) fn shape(&self, shape: &Shape) -> Fallible<(usize, usize)> {
        Ok((self.size(&shape.rows)?, self.size(&shape.cols)?))
    }

    /// Asks for room for this many more steps.
    pub(super) fn reserve(&self, steps: usize) -> Fallible<()> {
        let steps = steps.saturating_add(self.program.length().max(self.lowered.len()));
        if steps > self.most_steps {
            return refuse("the formula is too long when its sums are written out");
        }
        Ok(self.budget.admit(steps.saturating_mul(STEP_BYTES))?)
    }

    /// The context without what makes no difference to these nodes.
    pub(super) fn seen_by(&mut self, nodes: &[NodeId], context: &Context) -> Context {
        let mut seen = context.clone();
        let mut any = |test: &dyn Fn(&Contents) -> bool| nodes.iter().any(|&node| test(self.contents(node)));
        seen.indices.retain(|(index, _)| any(&|contents| contents.free_indices.contains(index)));
        seen.counters.retain(|counter| any(&|contents| contents.free_counters.contains(&counter.number)));
        if !any(&|contents| contents.expectation) {
            (seen.copy, seen.pointwise) = (0, false);
        }
        seen
    }

    pub(super) fn lower(&mut self, node: NodeId, context: &Context) -> Fallible<Pair> {
        let key = (node, self.seen_by(&[node], context));
        self.reserve(1)?;
        if let Some(&value) = self.lowered.get(&key) {
            return Ok(value);
        }
        let value = crate::stack::maybe_grow(128 << 10, 2 << 20, || self.translate(node, &key.1))?;
        self.lowered.insert(key, value);
        Ok(value)
    }

    pub(super) fn pointwise(&mut self, node: NodeId, context: &Context) -> Fallible<Pair> {
        self.lower(node, &Context { pointwise: true, ..context.clone() })
    }

    /// The value itself, which is undefined where it is not real.
    pub(super) fn real(&mut self, node: NodeId, context: &Context) -> Fallible<Register> {
        self.pointwise(node, context).map(|value| self.program.real(value))
    }

    fn translate(&mut self, id: NodeId, context: &Context) -> Fallible<Pair> {
        let node = self.model.node(id);
        let shape = self.shape(&node.shape)?;
        match &node.op {
            Op::Number(number) => Ok(self.program.number(number.to_f64().unwrap_or(f64::NAN)).into()),
            Op::ImaginaryUnit => Ok(Pair { re: self.program.number(0.0), im: Some(self.program.number(1.0)) }),
            Op::Dim(dim) => Ok(self.program.number(self.dims[dim.0] as f64).into()),
            Op::Identity => Ok(self.program.push(Instruction::Identity, shape).into()),
            Op::Zero => Ok(self.program.zeros(shape).into()),
            Op::Ones => Ok(self.program.ones(shape).into()),
            Op::Unit(index) => entries::unit(self, *index, shape.0, context).map(Pair::from),
            Op::Entry { of, row, col } => entries::entry(self, *of, *row, *col, context),
            Op::When { left, order, right, body } => entries::when(self, (*left, *order, *right), *body, context),
            Op::DiagonalMatrix(a) => self.linear(Instruction::DiagonalMatrix, *a, shape, context),
            Op::Diagonal(a) => self.linear(Instruction::Diagonal, *a, shape, context),
            &Op::PartialTrace { of, traced, .. } => {
                self.linear(|of| Instruction::PartialTrace { of, is_first: traced == 0 }, of, shape, context)
            }
            Op::Hadamard(a, b) => self.bilinear(Instruction::Hadamard, [*a, *b], shape, context),
            Op::Kronecker(a, b) => self.bilinear(Instruction::Kronecker, [*a, *b], shape, context),
            Op::Vectorized(a) => {
                self.lower(*a, context).map(|a| complex::each(&mut self.program, a, Program::vectorized))
            }
            Op::Commutation(of) => Ok(self.program.push(Instruction::Commutation(self.size(&of.rows)?), shape).into()),
            Op::Blocks(rows) => entries::blocks(self, rows, context),
            Op::Symbol(symbol) => laws::symbol(self, Source { symbol: *symbol, member: 0 }, context),
            Op::Member(symbol, index) => laws::symbol(self, self.member(*symbol, *index, context)?, context),
            Op::Add(terms) => self.total(terms.len(), |this, at| this.lower(terms[at], context)),
            Op::Sum { index, count, body } => match self.model.as_selection(id) {
                Some(selection) => entries::selected(self, &selection, self.size(count)?, context),
                None => self.total(self.size(count)?, |this, at| this.lower(*body, &context.at(*index, at))),
            },
            Op::Counter(_) => counts::count(self, id, context).map(|value| self.program.number(value as f64).into()),
            Op::Raised { base, exponent } => self.raised(*base, counts::count(self, *exponent, context)?, context),
            Op::Factorial { of, stride } => {
                counts::count(self, *of, context).map(|of| self.program.number(factorial(of, *stride)).into())
            }
            Op::Binomial(all, chosen) => {
                let ways = binomial(counts::count(self, *all, context)?, counts::count(self, *chosen, context)?);
                Ok(self.program.number(ways).into())
            }
            &Op::InfiniteSum { counter, first, body } => {
                infinite_sum::infinite_sum(self, counter, first, body, context)
            }
            Op::Rate { .. } | Op::Leading { .. } => refuse("a rate has no value at one point"),
            &Op::Fold { fold, counter, first, last, body } => {
                steps::fold(self, fold, counter, [first, last], body, context)
            }
            Op::Term { recursion, sequence, at } => steps::term(self, recursion, *sequence, *at, context),
            &Op::Earlier { counter, sequence, back, .. } => steps::earlier(self, counter, sequence, back, context),
            Op::Negate(a) => self.lower(*a, context).map(|a| complex::multiple(&mut self.program, -1.0, a)),
            Op::Transpose(a) => self.lower(*a, context).map(|a| complex::transposed(&mut self.program, a)),
            Op::Conjugate(a) => self.lower(*a, context).map(|a| complex::conjugate(&mut self.program, a)),
            Op::RealPart(a) => self.lower(*a, context).map(|a| a.re.into()),
            Op::ImaginaryPart(a) => {
                self.lower(*a, context).map(|a| complex::imaginary_part(&mut self.program, a).into())
            }
            Op::Product(_) => self.product(id, false, context),
            Op::Trace(a) => self.product(*a, true, context),
            Op::Power(base, exponent) => self.power(*base, *exponent, context),
            Op::SquaredNorm(a) => {
                let copies = expectation::independent(self, &[*a, *a], context)?;
                let conjugate = complex::conjugate(&mut self.program, copies[1]);
                Ok(complex::bilinear(&mut self.program, copies[0], conjugate, Program::dot).re.into())
            }
            Op::Divide(a, b) | Op::Ratio(a, b) => {
                let (a, b) = (self.lower(*a, context)?, self.pointwise(*b, context)?);
                let reciprocal = complex::inverted(&mut self.program, b);
                Ok(complex::scaled(&mut self.program, reciprocal, a))
            }
            Op::Inverse(a) => self.pointwise(*a, context).map(|a| complex::inverted(&mut self.program, a)),
            Op::PseudoInverse(a) => self.pointwise(*a, context).map(|a| complex::pseudo_inverted(&mut self.program, a)),
            Op::Sqrt(a) => self.pointwise(*a, context).map(|a| complex::square_root(&mut self.program, a)),
            Op::Pi => Ok(self.program.number(std::f64::consts::PI).into()),
            Op::Apply(function, a) => functions::applied(self, *function, *a, context),
            Op::Expect { over, body } => expectation::expect(self, over, *body, context),
            Op::Covariance { over, left, right } => {
                expectation::covariance(self, over, [*left, *right], false, context)
            }
            Op::Cumulant { over, order, body } => expectation::cumulant(self, over, *order as usize, *body, context),
            Op::Probability { over, event } => expectation::probability(self, over, event, context),
            Op::Conditional { body, given, over } => conditioning::conditional(self, over, *body, given, context),
            Op::Where { variable, value } => context.place(*variable).map_or_else(|| self.lower(*value, context), Ok),
            &Op::Diff { body, variable, at, layout } => calculus::derivative(self, body, variable, at, layout, context),
            Op::Argmin { body, variable } => {
                optimum::optimum(self, *body, *variable, context).map(|optimum| optimum.place)
            }
            Op::Minimum { body, variable } => {
                optimum::optimum(self, *body, *variable, context).map(|least| least.value.into())
            }
            Op::Solve { body, variable } => optimum::solution(self, *body, *variable, context),
            Op::Limit { .. } | Op::Series { .. } => self.limit(id, shape, context),
        }
    }

    /// One step that is linear in its operand.
    fn linear(
        &mut self,
        step: impl Fn(Register) -> Instruction,
        a: NodeId,
        shape: (usize, usize),
        context: &Context,
    ) -> Fallible<Pair> {
        self.lower(a, context).map(|a| a.map(|part| self.program.push(step(part), shape)))
    }

    fn bilinear(
        &mut self,
        step: fn(Register, Register) -> Instruction,
        factors: [NodeId; 2],
        shape: (usize, usize),
        context: &Context,
    ) -> Fallible<Pair> {
        let factors = expectation::independent(self, &factors, context)?;
        Ok(complex::bilinear(&mut self.program, factors[0], factors[1], |program, a, b| {
            program.push(step(a, b), shape)
        }))
    }

    fn limit(&mut self, id: NodeId, shape: (usize, usize), context: &Context) -> Fallible<Pair> {
        let Some(at) = self.extrapolated.iter().position(|&node| node == id) else {
            return refuse("a limit or a series cannot be sampled at a finite size");
        };
        let mut varying = context.moved.iter().map(|moved| moved.0).chain(context.drawn.iter().map(|drawn| drawn.0));
        let is_member = |node: NodeId| matches!(self.model.node(node).op, Op::Member(..));
        let has_member = !context.drawn.is_empty() && self.model.needed(&[id]).into_iter().any(is_member);
        if has_member || varying.any(|symbol| self.model.names(id, symbol)) {
            return refuse("a limit or a series depends on what a mean, `diff` or `argmin` around it varies");
        }
        let source = Source { symbol: SymbolId(self.model.symbols.len() + at), member: 0 };
        Ok(self.program.input(source, shape, self.packs, self.packs))
    }

    pub(super) fn member(&self, symbol: SymbolId, index: Index, context: &Context) -> Fallible<Source> {
        let family = self.model.symbol(symbol);
        let count = family.members.as_ref().map_or(Ok(1), |members| self.size(members))?;
        match counts::position(self, index, context) {
            Some(member) if member < count => Ok(Source { symbol, member }),
            _ => refuse(format!("the family `{}` has no such member at these dimensions", family.name.ascii)),
        }
    }

    /// Adds each term as soon as it is there, so that few are held at once.
    pub(super) fn total(
        &mut self,
        count: usize,
        mut term: impl FnMut(&mut Self, usize) -> Fallible<Pair>,
    ) -> Fallible<Pair> {
        self.reserve(count)?;
        let first = term(self, 0)?;
        (1..count).try_fold(first, |sum, at| term(self, at).map(|next| complex::sum(&mut self.program, sum, next)))
    }

    fn product(&mut self, id: NodeId, traced: bool, context: &Context) -> Fallible<Pair> {
        let node = self.model.node(id);
        let mut factors = if let Op::Product(factors) = &node.op { factors.clone() } else { vec![id] };
        if node.shape.rows.is_one() || node.shape.cols.is_one() {
            factors = self.opened(factors);
        }
        let factors = expectation::independent(self, &factors, context)?;
        Ok(chain::product(&mut self.program, &factors, traced))
    }

    /// Opens the products among the factors: next to a vector, `X (X' b)` is cheaper than `(X X') b`.
    fn opened(&self, factors: Vec<NodeId>) -> Vec<NodeId> {
        let parts = |id: NodeId| match self.model.node(id) {
            node if node.shape.rows.is_one() || node.shape.cols.is_one() => vec![id],
            node => match &node.op {
                Op::Product(parts) => parts.clone(),
                Op::Power(base, exponent @ 2..=4) => vec![*base; *exponent as usize],
                _ => vec![id],
            },
        };
        let opened: Vec<_> = factors.iter().flat_map(|&id| parts(id)).collect();
        if opened.len() <= factors.len() || opened.len() > LONGEST_CHAIN { factors } else { self.opened(opened) }
    }

    fn power(&mut self, base: NodeId, exponent: u32, context: &Context) -> Fallible<Pair> {
        let power = if self.has_expectation(base) && !context.pointwise && exponent > 0 {
            self.reserve(exponent as usize)?;
            let factors = expectation::independent(self, &vec![base; exponent as usize], context)?;
            chain::product(&mut self.program, &factors, false)
        } else {
            self.lower(base, context).map(|base| complex::power(&mut self.program, base, exponent))?
        };
        Ok(self.note_power(power, exponent))
    }

    fn raised(&mut self, base: NodeId, exponent: i64, context: &Context) -> Fallible<Pair> {
        let Ok(size) = u32::try_from(exponent.unsigned_abs()) else {
            return refuse(format!("an exponent is beyond {}", u32::MAX));
        };
        if exponent >= 0 {
            return self.power(base, size, context);
        }
        let inverse = self.pointwise(base, context).map(|base| complex::inverted(&mut self.program, base))?;
        let power = complex::power(&mut self.program, inverse, size);
        Ok(self.note_power(power, size))
    }

    pub(super) fn note_power(&mut self, power: Pair, exponent: u32) -> Pair {
        if exponent >= HEAVY_TAILED_EXPONENT {
            self.program.mark_heavy_tailed(power.re);
        }
        power
    }
}

fn contents(op: &Op, earlier: &FxHashMap<NodeId, Contents>) -> Contents {
    let mut contents = Contents { probability: matches!(op, Op::Probability { .. }), ..Contents::default() };
    for operand in op.operands() {
        contents.expectation |= earlier[&operand].expectation;
        contents.probability |= earlier[&operand].probability;
        contents.indexed_expectation |= earlier[&operand].indexed_expectation;
        contents.free_indices.extend(&earlier[&operand].free_indices);
        contents.free_counters.extend(&earlier[&operand].free_counters);
    }
    contents.free_counters.retain(|&free| op.counter() != Some(free));
    match op {
        Op::Counter(counter) | Op::Earlier { counter, .. } => contents.free_counters.extend([counter]),
        Op::Member(_, Index::Bound(index)) | Op::Unit(Index::Bound(index)) => contents.free_indices.extend([index]),
        Op::Sum { index, .. } => contents.free_indices.retain(|free| free != index),
        Op::Expect { over, .. }
        | Op::Covariance { over, .. }
        | Op::Cumulant { over, .. }
        | Op::Conditional { over, .. }
        | Op::Probability { over, .. } => {
            contents.expectation = true;
            contents.free_indices.extend(over.iter().filter_map(|averaged| match averaged {
                Averaged::Member(_, Index::Bound(index)) => Some(index),
                _ => None,
            }));
            contents.indexed_expectation = contents.has_free_index();
        }
        _ => {}
    }
    contents
}
