//! Brings the nodes of a graph into normal form, in a context that keeps every condition which that has needed.
//!
//! A rule that a step makes, such as `inv(M) M = I`, holds only under that step's condition, and any later step may
//! use it. So conditions belong to the context and are never taken back: a value has all that came before it. The body
//! of a binder gets a context of its own, and what leaves that is made again outside, by `import`.

mod asymptotics;
mod audit;
mod averages;
mod bounded;
mod conditioning;
mod confinement;
mod derivatives;
mod equivalents;
mod expansion;
mod functions;
mod growth;
mod hypotheses;
mod import;
mod laws;
mod linear;
mod marchenko_pastur;
mod minimum;
mod node;
mod padding;
mod partial;
mod pseudo_inverse;
mod rate;
mod removable;
mod scaling;
mod solution;
mod spectral;
mod stationary;
mod steps;
mod structure;
mod symbols;
mod ties;
mod unknown;
mod valley;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub use audit::{Audit, Standing};
pub(super) use bounded::NormalisedTraces;

use super::expectation::Event;
use super::facts::{Facts, Is, Predicate};
use super::form::{Alphabet, Form, Letter, Meaning, Slot};
use super::normal::{Algebra, unrolled, with_merged_exponentials};
use super::steps::{ALIGNMENT_STEPS, Induction, aligned, by_induction, with_means_iterated};
use super::{Exact, Requirement, Role, Stop, zero};
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Range, Shape, Size};
use crate::model::{Averaged, Index, Law, Model, NodeId, Op, Order, Statement, SymbolId};

/// The part of a statement's range that a context speaks of.
#[derive(Clone)]
pub struct Region {
    /// Each of the model's dimensions, in terms of those that are left free.
    pub dims: Vec<Size>,
    pub range: Range,
    pub premises: Vec<Premise>,
}

/// A predicate from another context, which is assumed in this one.
#[derive(Clone)]
pub struct Premise {
    alphabet: Rc<Alphabet>,
    predicate: Predicate,
    /// Whether it goes before the hypotheses, whose closed forms may depend on it.
    is_early: bool,
}

/// A closed form, which is the node's value where the conditions hold.
#[derive(Clone, Debug)]
pub struct Value {
    pub form: Form,
    pub conditions: Vec<Requirement>,
}

/// A variable that is fresh in a context.
#[derive(Clone, Copy, PartialEq)]
enum Binder {
    /// Of `limit` and `series`.
    Large(DimId),
    /// Of `diff`: it is near the value that it has outside, and is known to be positive if that is.
    Near { scalar: SymbolId, is_positive: bool },
    /// Of `argmin`, `min` and `solve`, with the body.
    Free(SymbolId, NodeId),
    /// Of a rate: the scalar is the dimension that grows, or its reciprocal.
    Tied { scalar: SymbolId, large: DimId, to_zero: bool },
}

/// What has been assumed and is no requirement: a binder cannot say it in the terms outside, or a law brings it.
#[derive(Clone)]
pub(super) enum Remark {
    HeldFixed(Form, DimId),
    Holds(Predicate),
    /// Moments up to this order.
    Finite(SymbolId, usize),
}

pub struct Evaluation<'s> {
    pub statement: &'s Statement,
    /// Whether a proof of the statement on a dense set does. It is found when a pivot first asks.
    extends_by_continuity: OnceCell<bool>,
    region: Rc<Region>,
    /// From the outermost.
    binders: Vec<Binder>,
    /// As in the region, but a dimension that a limit binds has a fresh variable.
    dims: Vec<Size>,
    /// Families of which some expectation averages one member alone, or of which a count picks one.
    singled_out: Vec<SymbolId>,
    pub(super) algebra: Algebra,
    hypotheses: hypotheses::Hypotheses,
    bindings: steps::Bindings,
    /// Present in the context of a rate.
    infinite_sums: Option<Vec<rate::InfiniteSum>>,
    /// In the order in which they were needed. None follows from the hypotheses and those before it.
    requirements: Vec<Requirement>,
    /// No closed form rests on these, but where one is singular the formula has no value.
    pub step_divisors: Vec<steps::StepDivisor>,
    /// Whether the body of a binder has had one. The contexts of one trial share this.
    pub has_bound_step_divisor: Rc<Cell<bool>>,
    /// That the divisors of the conditions' closed forms are not zero. A proof needs none of this, but a point does.
    pub passed_divisors: Vec<Predicate>,
    /// The conditions at whose edge a moment diverges, whether the hypotheses settle them or not.
    pub poles: Vec<Condition>,
    forms: FxHashMap<NodeId, Exact<Form>>,
    bytes: usize,
    /// What each expectation did, if that is wanted.
    pub(super) journal: Option<Vec<(NodeId, Vec<Event>)>>,
    pub(super) remarks: Vec<Remark>,
    /// Under a limit, the bounded unknowns by which means differ from their equivalents.
    pub(super) rests: Vec<Letter>,
    /// The contexts of binders that have a journal or remarks.
    pub(super) inner: Vec<Evaluation<'s>>,
}

impl<'s> Evaluation<'s> {
    /// A context for evaluating `roots`. With `recorded`, it keeps each step for a derivation.
    pub fn new(
        statement: &'s Statement,
        roots: &[NodeId],
        region: &Region,
        recorded: bool,
        budget: &Budget,
    ) -> Exact<Self> {
        let model = &statement.model;
        let compared = statement.hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
        let nodes = model.needed(&compared.chain(roots.iter().copied()).collect_vec());
        let counted = nodes.iter().filter_map(|&node| match model.node(node).op {
            Op::Member(family, Index::At(_)) => Some(family),
            _ => None,
        });
        let averaged = nodes.iter().copied().flat_map(|node| model.node(node).op.averaged());
        let singled_out = averaged
            .filter_map(|averaged| if let Averaged::Member(family, _) = averaged { Some(*family) } else { None });
        let mut context = Self::open(
            statement,
            Rc::new(region.clone()),
            Vec::new(),
            singled_out.chain(counted).collect(),
            recorded,
            budget,
        )?;
        laws::learn_for_points(&mut context, roots)?;
        Ok(context)
    }

    /// A context for the body of a binder. It shares no letter, rule or condition with this one.
    fn child(&self, binder: Binder) -> Exact<Self> {
        let binders = [&self.binders[..], &[binder]].concat();
        let child = Self::open(
            self.statement,
            self.region.clone(),
            binders,
            self.singled_out.clone(),
            self.journal.is_some(),
            &self.algebra.budget,
        )?;
        Ok(Self { has_bound_step_divisor: self.has_bound_step_divisor.clone(), ..child })
    }

    fn open(
        statement: &'s Statement,
        region: Rc<Region>,
        binders: Vec<Binder>,
        singled_out: Vec<SymbolId>,
        recorded: bool,
        budget: &Budget,
    ) -> Exact<Self> {
        let (dims, count) = symbols::bound_dims(&statement.model, &region.dims, &binders);
        let algebra = Algebra::new(
            Alphabet::new(count, steps::counters(&statement.model)),
            Facts::new(region.range.clone()),
            budget.clone(),
        );
        let (hypotheses, requirements, poles, forms, bytes, remarks, inner) = Default::default();
        let journal = recorded.then(Vec::new);
        let mut context = Self {
            statement,
            extends_by_continuity: OnceCell::new(),
            region,
            binders,
            dims,
            singled_out,
            algebra,
            hypotheses,
            bindings: Default::default(),
            infinite_sums: None,
            requirements,
            step_divisors: Vec::new(),
            has_bound_step_divisor: Rc::default(),
            passed_divisors: Vec::new(),
            poles,
            forms,
            bytes,
            journal,
            remarks,
            rests: Vec::new(),
            inner,
        };
        symbols::declare(&mut context)?;
        hypotheses::assume_all(&mut context)?;
        Ok(context)
    }

    fn keep(&mut self, inner: Self) {
        if inner.journal.is_some() || !inner.remarks.is_empty() || !inner.inner.is_empty() {
            self.bytes += inner.bytes;
            self.inner.push(inner);
        }
    }

    pub fn model(&self) -> &'s Model {
        &self.statement.model
    }

    pub fn value(&mut self, node: NodeId) -> Exact<Value> {
        let mut form = self.form(node).and_then(|form| unrolled(&mut self.algebra, &form))?;
        if self.algebra.alphabet.has_functions() {
            let merged = |(word, scalar)| Ok((word, with_merged_exponentials(&mut self.algebra, &scalar)?));
            let terms = form.terms.into_iter().map(merged).collect::<Exact<Vec<_>>>()?;
            form = self.algebra.collect(form.shape, terms)?;
        }
        Ok(Value { form, conditions: self.requirements.clone() })
    }

    /// The form of a node that has been evaluated here. It rests on `requirements`.
    pub fn known_form(&self, node: NodeId) -> Option<&Form> {
        self.forms.get(&node)?.as_ref().ok()
    }

    /// Rewrites the form of a node so that it has a value at a point, if it has means that only a recursion gives.
    pub fn iterate_means(&mut self, node: NodeId) -> Exact<()> {
        let Some(form) = self.known_form(node).filter(|_| self.algebra.alphabet.has_counters()).cloned() else {
            return Ok(());
        };
        let iterated = self.algebra.attempt(ALIGNMENT_STEPS, |algebra| with_means_iterated(algebra, &form))?;
        self.forms.extend(iterated.map(|form| (node, Ok(form))));
        Ok(())
    }

    /// All that the values so far rest on, and the failures too.
    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// The hypotheses of the statement and of the region, but for the linear ones. An error if one has no closed form.
    pub fn hypotheses(&self) -> Result<&[Predicate], &Stop> {
        self.hypotheses.unknown.as_ref().map_or(Ok(&self.hypotheses.predicates), Err)
    }

    /// A part of the region outside which the hypotheses are false.
    pub fn range(&self) -> &Range {
        if self.hypotheses.are_conditional { &self.region.range } else { &self.hypotheses.facts.range }
    }

    /// The part of `range` in which the requirements on dimensions hold.
    pub fn inner_range(&self) -> &Range {
        &self.algebra.facts.range
    }

    /// Whether these dimensions are among those that the context speaks of.
    pub fn covers(&self, dims: &[i64]) -> bool {
        self.hypotheses.facts.range.contains(dims) && self.fits(dims)
    }

    /// Whether the dimensions give the letters the shapes that the symbols have there.
    pub fn fits(&self, dims: &[i64]) -> bool {
        self.dims.iter().zip(dims).all(|(size, &value)| size.at(dims) == value)
    }

    /// A predicate of this context, to be assumed in another.
    pub fn premise(&self, predicate: Predicate) -> Premise {
        Premise {
            alphabet: Rc::new(self.algebra.alphabet.clone()),
            predicate,
            is_early: self.hypotheses.are_conditional,
        }
    }

    pub fn difference(&mut self, left: &Form, right: &Form) -> Exact<Form> {
        let difference = self.algebra.subtract(left, right)?;
        self.algebra.refreshed(&difference)
    }

    /// An equal form, which is zero if the cheaper methods show that.
    pub fn reduced(&mut self, form: &Form) -> Exact<Form> {
        let is_stepped =
            !form.is_zero() && (self.algebra.alphabet.has_counters() || self.algebra.alphabet.has_functions());
        let level =
            is_stepped.then(|| self.algebra.attempt(ALIGNMENT_STEPS, |algebra| aligned(algebra, form))).transpose()?;
        let form = level.as_ref().and_then(Option::as_ref).unwrap_or(form);
        if form.is_zero() { Ok(form.clone()) } else { zero::quickly_reduced(&mut self.algebra, form) }
    }

    /// True only if it is zero, by any method.
    pub fn vanishes(&mut self, form: &Form) -> Exact<bool> {
        Ok(self.induction(form)?.is_some()
            || zero::vanishes(&mut self.algebra, form)?
            || averages::vanishes_on_support(&self.algebra, form)?)
    }

    /// A hypothesis that names a dimension need not hold at its other values.
    pub(super) fn induction(&self, form: &Form) -> Exact<Option<Induction>> {
        let alphabet = &self.algebra.alphabet;
        let stated = self.hypotheses.predicates.iter().filter(|predicate| predicate.conditions().is_none());
        let dependent = alphabet.dims().map(Size::dim).filter(|size| alphabet.is_dependent(size));
        let tied = stated
            .map(|predicate| predicate.form(alphabet))
            .chain(dependent.map(|size| alphabet.size(&size).into()))
            .collect_vec();
        let is_free =
            |&dim: &DimId| tied.iter().all(|form| !alphabet.varies(form, dim) && !alphabet.is_shaped_by(form, dim));
        by_induction(&self.algebra, form, &alphabet.dims().filter(is_free).collect_vec())
    }

    /// That two indices in these predicates differ, and that they are equal, if that is open.
    pub fn coincidence(&mut self, predicates: &[Predicate]) -> Exact<Option<[Predicate; 2]>> {
        let (algebra, model) = (&mut self.algebra, &self.statement.model);
        let alphabet = &algebra.alphabet;
        let is_free = |letter| matches!(*alphabet.meaning(letter), Meaning::Symbol(id) if alphabet.is_point(letter) && model.symbol(id).law.is_none());
        let parts = predicates.iter().flat_map(|predicate| alphabet.parts_of(&predicate.form(alphabet))).unique();
        let settled =
            parts.filter(|&part| is_free(part) || matches!(alphabet.place(part), Some(Slot::Named(_)))).collect_vec();
        let pairs = settled.into_iter().array_combinations().filter(|&[a, b]| alphabet.rows(a) == alphabet.rows(b));
        for [first, second] in pairs.collect_vec() {
            let (first, second) = (algebra.letter(first)?, algebra.letter(second)?);
            let delta = algebra.inner(&first, &second)?;
            if !delta.atoms().is_empty() {
                return Ok(Some(
                    [delta.into(), algebra.subtract(&first, &second)?].map(|zero| Predicate::Form(zero, Is::Zero)),
                ));
            }
        }
        Ok(None)
    }

    /// That each entry is zero, as a predicate on a scalar.
    pub fn being_zero(&mut self, form: &Form) -> Exact<Predicate> {
        let size = if form.shape().is_scalar() { form.scalar() } else { self.algebra.squared_norm(form)? };
        Ok(Predicate::of_scalar(size, Is::Zero, &self.algebra.alphabet))
    }

    fn size(&self, size: &Size) -> Size {
        size.map(|dim| self.dims[dim.0].clone())
    }

    fn shape(&self, shape: &Shape) -> Shape {
        Shape { rows: self.size(&shape.rows), cols: self.size(&shape.cols) }
    }

    fn binds(&self, symbol: SymbolId) -> bool {
        self.binders
            .iter()
            .any(|binder| matches!(*binder, Binder::Near { scalar, .. } | Binder::Free(scalar, _) if scalar == symbol))
    }

    /// The operands that are evaluated in this context, and not in that of a binder.
    fn operands(&self, node: NodeId) -> Vec<NodeId> {
        match &self.model().node(node).op {
            Op::Where { variable: scalar, .. } if self.binds(*scalar) => Vec::new(),
            Op::Diff { at, .. } => vec![*at],
            // With a single position, no two differ.
            Op::When { left, order: Order::Unequal | Order::Before, .. }
                if self.shape(&self.model().node(*left).shape).is_scalar() =>
            {
                Vec::new()
            }
            Op::When { left, right, .. } => vec![*left, *right],
            Op::Argmin { .. } | Op::Minimum { .. } | Op::Solve { .. } | Op::Limit { .. } | Op::Series { .. } => {
                Vec::new()
            }
            Op::Rate { .. } | Op::Leading { .. } => Vec::new(),
            op @ (Op::Fold { .. } | Op::InfiniteSum { .. } | Op::Term { .. }) => op.counts(),
            Op::Symbol(symbol) | Op::Member(symbol, _) => {
                self.model().symbol(*symbol).law.iter().flat_map(Law::arguments).collect()
            }
            op => op.operands(),
        }
    }

    /// A node that has no closed form keeps the reason, and the others go on: one that does not exist says more.
    pub(super) fn form(&mut self, root: NodeId) -> Exact<Form> {
        self.hypotheses.obstacle.clone().map_or(Ok(()), Err)?;
        let (mut pending, mut needed) = (vec![root], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if !self.forms.contains_key(&node) && needed.insert(node) {
                pending.extend(self.operands(node));
            }
        }
        for node in needed.into_iter().sorted_unstable() {
            let form = crate::stack::maybe_grow(1 << 17, 1 << 22, || node::evaluate(self, node));
            self.bytes += form.as_ref().map_or(0, |form| 256 + 96 * form.length());
            match form {
                Err(stop @ (Stop::Exhausted(_) | Stop::Split { .. })) => return Err(stop),
                form => self.forms.insert(node, form),
            };
            self.algebra.budget.admit(self.bytes)?;
        }
        self.forms[&root].clone()
    }

    /// Goes on where the predicate holds. Stops if it holds nowhere.
    fn require(&mut self, predicate: &Predicate, role: Role, reason: &'static str) -> Exact<()> {
        if let Predicate::Form(form, Is::Positive) = predicate
            && form.shape().is_scalar()
        {
            return [Is::NonNegative, Is::Regular]
                .iter()
                .try_for_each(|&is| self.require(&predicate.with(false, is), role, reason));
        }
        if role.is_necessary() {
            removable::avoid_own_divisors(self, predicate)?;
        }
        for part in self.algebra.logic().simplified(predicate)? {
            // One part may settle the next.
            if self.algebra.logic().entails(&part) {
                continue;
            } else if self.algebra.is_counted(&part.form(&self.algebra.alphabet)) {
                // A divisor that vanishes at special values only does so at each step.
                if role != Role::Divisor || self.algebra.ensure(&part).is_err() {
                    return Err(Stop::Unsupported(format!("it could not be ruled out that at some step {reason}")));
                }
                self.has_bound_step_divisor.update(|has| has || !self.binders.is_empty());
                self.step_divisors.push(steps::StepDivisor { predicate: part, counters: Vec::new() });
                continue;
            } else if self.algebra.logic().refutes(&part) || (role == Role::Valid && self.picks_a_piece(&part)?) {
                return Err(role.stop(reason));
            }
            self.require_mean_square(&part, role, reason)?;
            self.algebra.assume(&part);
            self.requirements.push(Requirement { predicate: part, role, reason });
        }
        Ok(())
    }

    /// Special values of the fixed symbols may make a random scalar zero almost surely. Its mean square says which.
    fn require_mean_square(&mut self, predicate: &Predicate, role: Role, reason: &'static str) -> Exact<()> {
        let (Predicate::Form(form, Is::Regular), Some(others)) = (predicate, audit::values_that_count(self, role))
        else {
            return Ok(());
        };
        if !self.algebra.is_random(form) || Audit::new(self, &[]).is_regular_throughout(form, others)? {
            return Ok(());
        }
        let square = averages::mean_square(&mut self.algebra, form)?;
        square.map_or(Ok(()), |square| self.require_form(&square, Is::Regular, role, reason))
    }

    /// Whether a matrix may be regular on some pieces only of the projections or frames in it. A calculation that needs
    /// this says nothing of the others, which are no special values.
    fn picks_a_piece(&self, predicate: &Predicate) -> Exact<bool> {
        let (Predicate::Form(form, Is::Regular), alphabet) = (predicate, &self.algebra.alphabet) else {
            return Ok(false);
        };
        let has_pieces = |letter: Letter| {
            matches!(alphabet.meaning(letter), Meaning::Symbol(_))
                && self.algebra.law_of(letter).is_none()
                && alphabet.shape(&[letter]).is_square()
                && !alphabet.property(letter).is_cone()
        };
        Ok(!form.shape().is_scalar()
            && alphabet.parts_of(form).into_iter().any(has_pieces)
            && !self.algebra.logic().is_densely_regular(form)?)
    }

    /// Stops unless the form is real, or Hermitian, for all values.
    fn require_real(&mut self, form: &Form, reason: &str) -> Exact<()> {
        if self.algebra.alphabet.is_all_real() {
            return Ok(());
        }
        let skew = self.algebra.adjoint(form).and_then(|adjoint| self.difference(form, &adjoint))?;
        self.require_zero_for_all(&skew, reason)
    }

    /// Stops unless the part of a form that makes it complex is zero.
    fn require_zero_for_all(&mut self, imaginary: &Form, reason: &str) -> Exact<()> {
        match self.reduced(imaginary)?.is_zero() {
            true => Ok(()),
            false => Err(Stop::Unsupported(format!("{reason}, and this one may be complex"))),
        }
    }

    fn require_form(&mut self, form: &Form, is: Is, role: Role, reason: &'static str) -> Exact<()> {
        self.require(&Predicate::of(form.clone(), is, &self.algebra.alphabet), role, reason)
    }
}
