//! A bound on a probability. Each theorem is a list of premises without probabilities, judged like any other claim.

mod moments;
mod sums;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::argument::{closed_form, in_words, words};
use super::equation::{existence, verdict_on};
use super::extent::Extent;
use super::{Judgement, Verdict};
use crate::budget::Budget;
use crate::domain::Shape;
use crate::exact::{Passage, Phrase};
use crate::model::{Averaged, Comparison, Function, Link, Model, NodeId, Op, Property, Relation, Statement};

/// The steps for one premise, and for all of one statement.
const PREMISE_STEPS: i64 = 15_000_000;
const STEPS: i64 = 60_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Methods {
    /// Those that the form of the bound suggests, and no high moment.
    Usual,
    All,
}

/// `Pr[value >= threshold] <= bound`, or the same with `>` or `<`. The threshold is fixed while `over` varies.
struct Tail {
    model: Model,
    over: Vec<Averaged>,
    value: NodeId,
    threshold: NodeId,
    /// Whether the event holds at the threshold.
    is_closed: bool,
    bound: NodeId,
    /// `<=` or `<`.
    relation: Relation,
    /// What is compared and is complex by its form. It must be shown real, as the fields above hold only real parts.
    complex: Vec<NodeId>,
}

/// A theorem, which gives the bound if all its premises hold.
struct Method {
    name: String,
    /// What the argument shows the closed forms of, each after its words.
    quantities: Vec<(&'static str, NodeId)>,
    /// Those that are soonest seen to fail come first.
    premises: Vec<Premise>,
}

/// A comparison, and what it says in words.
type Premise = (Comparison, &'static str);

const IS_WITHIN: &str = "The theorem's bound is within the one that is claimed";

fn premise(left: NodeId, relation: Relation, right: NodeId, words: &'static str) -> Premise {
    (Comparison { left, relation, right }, words)
}

pub(super) fn is_tail(statement: &Statement) -> bool {
    statement.sides.iter().any(|&side| has_probability(&statement.model, side))
}

fn has_probability(model: &Model, node: NodeId) -> bool {
    model.needed(&[node]).into_iter().any(|part| matches!(model.node(part).op, Op::Probability { .. }))
}

pub(super) fn judge_tail(statement: &Statement, wanted: Methods, budget: &Budget) -> Judgement {
    let Some(mut tail) = Tail::of(statement) else {
        return Judgement::undecided(
            "a probability is bounded only where it stands alone on one side, or in a sum there",
        );
    };
    let (one, is_strict) = (tail.number(1), tail.relation == Relation::Less);
    let premises = vec![premise(one, tail.relation, tail.bound, IS_WITHIN)];
    let trivial = Method { name: "No probability exceeds 1".into(), quantities: Vec::new(), premises };
    // A bound with an exponential in it most likely comes from a theorem that gives one.
    let is_exponential = |node| matches!(tail.model.node(node).op, Op::Apply(Function::Exp | Function::Log, _));
    let is_exponential = tail.model.needed(&statement.sides).into_iter().any(is_exponential);
    let exponential = [sums::methods(&mut tail), moments::exponential(&mut tail)].into_iter().flatten().collect_vec();
    let (early, late) = if is_exponential { (exponential, Vec::new()) } else { (Vec::new(), exponential) };
    let mut methods = [vec![trivial], early, moments::low(&mut tail)].into_iter().flatten().collect_vec();
    if wanted == Methods::All {
        methods.extend(moments::high(&mut tail).into_iter().chain(late));
    }
    // A theorem is needed only where the trivial bound does not suffice.
    let is_small = Comparison {
        left: tail.bound,
        relation: if is_strict { Relation::AtMost } else { Relation::Less },
        right: one,
    };
    let complex = tail.complex.clone();
    let may_restrict = wanted == Methods::All && tail.can_assume_of(tail.bound);
    let is_real = |node| premise(node, Relation::Equal, tail.add(Op::RealPart(node)), "It is real");
    let reality = complex.into_iter().map(is_real).collect_vec();
    let (parts, model) = (vec![tail.threshold, tail.bound, tail.value], tail.model.clone());
    let mut judge = Premises { statement, tail, budget: budget.with_fuel(STEPS), known: Default::default() };
    // The claim is made wherever the event and the bound exist.
    let exists = existence(Statement { model, ..statement.clone() }, parts, &judge.budget.with_fuel(PREMISE_STEPS));
    if exists.verdict != Verdict::Proved {
        let cause = exists.reason.unwrap_or_default();
        return Judgement::undecided(format!("it could not be shown that the event and the bound exist: {cause}"));
    }
    if judge.arguments(&reality, None, &exists.extents).is_none() {
        return Judgement::undecided("the sides of the event and of the claim are not known to be real");
    }
    let restrictions = [None].into_iter().chain(may_restrict.then_some(Some(is_small)));
    let found = methods.iter().cartesian_product(restrictions.collect_vec()).find_map(|(method, restriction)| {
        let arguments = judge.arguments(&method.premises, restriction, &exists.extents)?;
        Some(judge.told(method, restriction, arguments, budget))
    });
    match (found, budget.check()) {
        (Some(argument), _) => Judgement { argument, value: None, ..exists },
        (None, Err(cause)) => Judgement::undecided(cause),
        (None, Ok(())) => Judgement::undecided(
            "the bound was not found to follow from the inequalities of Markov, Chebyshev, Cantelli, Chernoff or Bernstein",
        ),
    }
}

struct Premises<'a> {
    statement: &'a Statement,
    tail: Tail,
    budget: Budget,
    known: FxHashMap<(Comparison, Option<Comparison>), Judgement>,
}

impl Premises<'_> {
    /// Judges a premise. Like the whole claim, it is made only where the threshold and the bound exist.
    fn of(&mut self, premise: Comparison, restriction: Option<Comparison>) -> Judgement {
        let Self { statement, tail, budget, known } = self;
        let judge = || {
            let shape = tail.model.node(premise.right).shape.clone();
            let factors = vec![tail.number(0), tail.threshold, tail.bound, premise.right];
            let nothing = tail.model.add(Op::Product(factors), shape.clone());
            let sides = vec![premise.left, tail.model.add(Op::Add(vec![nothing, premise.right]), shape)];
            let hypotheses = statement.hypotheses.iter().copied().chain(restriction).collect();
            let links = vec![Link::exact(premise.relation)];
            let claim = Statement { model: tail.model.clone(), sides, links, hypotheses, ..(*statement).clone() };
            verdict_on(&claim, &mut Vec::new(), &budget.with_fuel(PREMISE_STEPS)).0
        };
        known.entry((premise, restriction)).or_insert_with(judge).clone()
    }

    /// Nothing unless each premise is proved wherever the claim is made, with no condition of its own.
    fn arguments(
        &mut self,
        premises: &[Premise],
        restriction: Option<Comparison>,
        claimed: &[Extent],
    ) -> Option<Vec<Vec<Passage>>> {
        let covers = |part: &Extent, own: &Extent| {
            own.covers(part)
                && own.provisos.iter().all(|clause| part.provisos.contains(clause) && clause != Extent::DOUBT)
        };
        let argument = |premise: &Premise| {
            // What holds everywhere holds under the restriction.
            let mut judgements =
                [None, restriction].into_iter().dedup().map(|restriction| self.of(premise.0, restriction));
            let is_throughout =
                |it: &Judgement| claimed.iter().all(|part| it.extents.iter().any(|own| covers(part, own)));
            judgements.find(|it| it.verdict == Verdict::Proved && is_throughout(it)).map(|it| it.argument)
        };
        premises.iter().map(argument).collect()
    }

    fn told(
        &self,
        method: &Method,
        restriction: Option<Comparison>,
        arguments: Vec<Vec<Passage>>,
        budget: &Budget,
    ) -> Vec<Passage> {
        let statement = Statement { model: self.tail.model.clone(), ..self.statement.clone() };
        let mut opening =
            Vec::from_iter(restriction.map(|_| words("The claim is trivial unless its bound is below 1. ")));
        opening.push(words(&method.name));
        for (name, node) in &method.quantities {
            let value = closed_form(&statement, *node, budget).unwrap_or_else(|| statement.model.written(*node));
            opening.extend([words(name), Phrase::Math(value)]);
        }
        let mut told = Vec::new();
        let mut passages = vec![Passage::Sentence([opening, vec![words(".")]].concat())];
        for (premise, argument) in method.premises.iter().zip(arguments) {
            let text = (premise.1, in_words(&argument));
            if told.contains(&text) {
                continue;
            }
            told.push(text);
            passages.push(Passage::Sentence(vec![words(premise.1), words(".")]));
            // One line says no more than that a sign is plain.
            passages.extend(if argument.len() > 1 || premise.1 == IS_WITHIN { argument } else { Vec::new() });
        }
        passages
    }
}

impl Tail {
    fn of(statement: &Statement) -> Option<Self> {
        let mut model = statement.model.clone();
        let (mut side, mut relation, mut bound) = (statement.sides[0], statement.links[0].relation, statement.sides[1]);
        if has_probability(&model, bound) {
            (side, relation, bound) = (bound, relation.reversed(), side);
        }
        (!has_probability(&model, bound) && model.node(side).shape.is_scalar()).then_some(())?;
        let written_bound = bound;
        let (over, event) = loop {
            match model.node(side).op.clone() {
                Op::Probability { over, event } => break (over, event),
                Op::Negate(inner) => {
                    (side, relation, bound) =
                        (inner, relation.reversed(), model.add(Op::Negate(bound), Shape::scalar()))
                }
                Op::Add(terms) => {
                    let (inner, rest): (Vec<_>, Vec<_>) =
                        terms.into_iter().partition(|&term| has_probability(&model, term));
                    let rest = rest
                        .into_iter()
                        .map(|term| model.add(Op::Negate(term), Shape::scalar()))
                        .chain([bound])
                        .collect();
                    (side, bound) = (inner.into_iter().exactly_one().ok()?, model.add(Op::Add(rest), Shape::scalar()));
                }
                _ => return None,
            }
        };
        let is_upward = |relation| matches!(relation, Relation::AtLeast | Relation::Greater);
        let (mut larger, mut smaller) =
            if is_upward(event.relation) { (event.left, event.right) } else { (event.right, event.left) };
        let mut is_closed = matches!(event.relation, Relation::AtLeast | Relation::AtMost);
        let is_complex = model.complex_nodes();
        let complex = [larger, smaller, written_bound, bound].into_iter().filter(|node| is_complex[node.0]).collect();
        [larger, smaller, bound] = [larger, smaller, bound]
            .map(|node| if is_complex[node.0] { model.add(Op::RealPart(node), Shape::scalar()) } else { node });
        let mut tail = Self { model, over, value: larger, threshold: smaller, is_closed, bound, relation, complex };
        // A bound from below is one from above for the opposite event.
        if is_upward(relation) {
            (larger, smaller, is_closed) = (smaller, larger, !is_closed);
            let one = tail.number(1);
            (tail.bound, tail.relation) = (tail.minus(one, bound), relation.reversed());
        }
        (tail.value, tail.threshold) = match [larger, smaller].map(|side| tail.varies(side)) {
            [_, false] => (larger, smaller),
            [false, true] => (tail.add(Op::Negate(smaller)), tail.add(Op::Negate(larger))),
            [true, true] => (tail.minus(larger, smaller), tail.number(0)),
        };
        while let Some((value, threshold)) = tail.without_factor() {
            (tail.value, tail.threshold) = (value, threshold);
        }
        // A bound that is random in the same symbols is no number for the probability to stay below.
        (!tail.varies(tail.bound)).then_some(Self { is_closed, ..tail })
    }

    /// The same event, if its value is a norm times a factor that is positive by its form.
    fn without_factor(&mut self) -> Option<(NodeId, NodeId)> {
        let is_norm = |node: NodeId| {
            matches!(self.model.node(node).op, Op::Apply(Function::Abs | Function::OpNorm, _) | Op::Sqrt(_))
        };
        match self.model.node(self.value).op.clone() {
            Op::Divide(norm, below) if is_norm(norm) && self.is_positive(below) => {
                Some((norm, self.times(&[self.threshold, below])))
            }
            Op::Product(factors) => {
                let (positive, rest): (Vec<_>, Vec<_>) =
                    factors.into_iter().partition(|&factor| self.is_positive(factor));
                let norm = rest.into_iter().exactly_one().ok().filter(|&norm| is_norm(norm) && !positive.is_empty())?;
                let factor = self.times(&positive);
                Some((norm, self.add(Op::Divide(self.threshold, factor))))
            }
            _ => None,
        }
    }

    fn is_positive(&self, node: NodeId) -> bool {
        self.model.needed(&[node]).into_iter().all(|part| match &self.model.node(part).op {
            Op::Number(value) => num_traits::Signed::is_positive(value),
            Op::Symbol(id) => matches!(self.model.symbol(*id), it if it.property == Property::Positive && it.shape.is_scalar() && it.law.is_none()),
            op => matches!(op, Op::Dim(_) | Op::Add(_) | Op::Product(_) | Op::Divide(..) | Op::Power(..) | Op::Sqrt(_)),
        })
    }

    /// Whether a hypothesis on the node only narrows the range. One on the variable of a `min` would constrain that minimum.
    fn can_assume_of(&self, node: NodeId) -> bool {
        let mut unknowns = (0..self.model.node_count()).filter_map(|at| self.model.node(NodeId(at)).op.unknown());
        self.model.free_variables(&[node]).is_empty() && !unknowns.any(|unknown| self.model.names(node, unknown))
    }

    fn varies(&self, node: NodeId) -> bool {
        self.model.free_variables(&[node]).iter().any(|&symbol| self.over.iter().any(|it| it.symbol() == symbol))
    }

    fn add(&mut self, op: Op) -> NodeId {
        self.model.add(op, Shape::scalar())
    }

    fn number(&mut self, value: i64) -> NodeId {
        self.add(Op::Number(num_rational::BigRational::from_integer(value.into())))
    }

    fn minus(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let shape = self.model.node(left).shape.clone();
        let negated = match self.model.node(right).op {
            Op::Negate(inner) => inner,
            _ => self.model.add(Op::Negate(right), shape.clone()),
        };
        self.model.add(Op::Add(vec![left, negated]), shape)
    }

    fn times(&mut self, factors: &[NodeId]) -> NodeId {
        if let [only] = factors { *only } else { self.add(Op::Product(factors.to_vec())) }
    }

    fn power(&mut self, base: NodeId, exponent: u32) -> NodeId {
        if exponent == 1 { base } else { self.add(Op::Power(base, exponent)) }
    }

    fn mean(&mut self, body: NodeId) -> NodeId {
        let shape = self.model.node(body).shape.clone();
        self.model.add(Op::Expect { over: self.over.clone(), body }, shape)
    }

    /// The `a` of an event `abs(a) >= t`, if it is real.
    fn under_modulus(&self) -> Option<NodeId> {
        let Op::Apply(Function::Abs, inner) = self.model.node(self.value).op else { return None };
        (!self.model.complex_nodes()[inner.0]).then_some(inner)
    }
}
