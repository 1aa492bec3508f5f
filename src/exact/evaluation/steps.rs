//! Symbolic exponents, factorials, sums and products with any bounds, and recursions.
//!
//! A body is evaluated once with its counter as a variable, or with a few terms once for each value.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Evaluation, partial, removable};
use crate::algebra::Fraction;
use crate::domain::{Condition, DimId, Shape, Size};
use crate::facts::{Is, Predicate};
use crate::form::{self, Counters, Form, Label, Slot};
use crate::model::{Fold, Function, Index, Model, NodeId, Op, Recursion};
use crate::normal::{self, Algebra, falling, finished, folded, iterate, power_of, previous};
use crate::{Exact, Role, Stop, steps};

/// So many steps are written out at once, if they are random, and if they are not.
const FEW_RANDOM: i64 = 2;
const FEW_FIXED: i64 = 400;

/// What the counters of the binders around a node stand for.
#[derive(Default)]
pub(super) struct Bindings {
    open: Vec<Binding>,
    /// By node, once a binder has needed them.
    free: Vec<BTreeSet<usize>>,
}

struct Binding {
    counter: usize,
    value: Size,
    /// By sequence, and by how far back.
    earlier: FxHashMap<(usize, i64), Form>,
}

/// That a divisor is regular at each step.
pub struct StepDivisor {
    pub predicate: Predicate,
    /// From the outermost, each with its last value. The first is 1.
    pub counters: Vec<(DimId, Size)>,
}

/// Does the work for any value of a counter, and tells the divisors that it meets how far that goes.
fn counting<T>(context: &mut Evaluation, counter: DimId, last: &Size, work: impl FnOnce(&mut Evaluation) -> T) -> T {
    let known = context.step_divisors.len();
    let found = work(context);
    context.step_divisors[known..].iter_mut().for_each(|divisor| divisor.counters.insert(0, (counter, last.clone())));
    found
}

/// How many variables for counting steps a context needs.
pub(super) fn counters(model: &Model) -> usize {
    let ops = (0..model.node_count()).map(|node| &model.node(NodeId(node)).op);
    // A determinant brings powers and products, and `Gamma` factorials.
    let is_counted =
        |op: &&Op| !op.counts().is_empty() || matches!(op, Op::Apply(function, _) if *function != Function::Abs);
    let counters = ops.filter(is_counted).map(|op| op.counter().map_or(0, |counter| counter + 1));
    counters.max().map_or(0, |binders| Counters::RESERVED + binders)
}

fn binding<'c>(context: &'c Evaluation, counter: usize) -> Exact<&'c Binding> {
    let found = context.bindings.open.iter().rfind(|binding| binding.counter == counter);
    found.ok_or_else(|| {
        Stop::unsupported("`diff`, `argmin` or `limit` depends on the index of a sum or a recursion around it")
    })
}

pub(super) fn counter(context: &Evaluation, counter: usize) -> Exact<Form> {
    Ok(context.algebra.alphabet.size(&binding(context, counter)?.value).into())
}

pub(super) fn earlier(context: &Evaluation, counter: usize, sequence: usize, back: i64) -> Exact<Form> {
    Ok(binding(context, counter)?.earlier[&(sequence, back)].clone())
}

pub(super) fn count(context: &mut Evaluation, node: NodeId) -> Exact<Size> {
    let (scalar, alphabet) = (context.form(node)?.scalar(), &context.algebra.alphabet);
    let size = alphabet.as_size(scalar.numerator()).filter(|size| alphabet.size(size) == scalar);
    size.ok_or_else(|| Stop::unsupported("an exponent, a bound or an index is no whole linear form in the dimensions"))
}

/// Among so many positions.
pub(super) fn slot(context: &mut Evaluation, index: Index, most: &Size) -> Exact<Slot> {
    let position = match index {
        Index::Named(number) => return Ok(Slot::Named(number)),
        Index::Bound(index) => return Ok(Slot::Free(index)),
        Index::At(node) => count(context, node)?,
    };
    let (algebra, counters) =
        (&mut context.algebra, context.bindings.open.iter().any(|binding| binding.value.as_literal().is_none()));
    algebra.ensure(&Condition::at_least(&position, &Size::one()).into())?;
    // The model knows how far a recursion goes.
    if !counters {
        algebra.ensure(&Condition::at_least(most, &position).into())?;
    }
    Ok(algebra.alphabet.slot_at(position))
}

pub(super) fn raised(context: &mut Evaluation, base: NodeId, exponent: NodeId) -> Exact<Form> {
    let (exponent, form) = (count(context, exponent)?, context.form(base)?);
    let (is_whole, logic) = (Predicate::of_size(&exponent, Is::NonNegative), context.algebra.logic());
    let is_regular =
        form.shape().is_scalar() && logic.entails(&Predicate::of(form.clone(), Is::Regular, logic.alphabet));
    if logic.refutes(&is_whole) && !is_regular {
        let inverse = partial::inverse(context, base)?;
        return power_of(&mut context.algebra, &inverse, &-&exponent);
    } else if !is_regular {
        context.algebra.ensure(&is_whole)?;
    }
    power_of(&mut context.algebra, &form, &exponent)
}

pub(super) fn factorial(context: &mut Evaluation, of: NodeId, stride: i64) -> Exact<Form> {
    let argument = count(context, of)?;
    let is_defined = Predicate::of_size(&(&argument + stride), Is::Positive);
    context.require(&is_defined, Role::Domain, "it takes the factorial of a negative number")?;
    normal::factorial(&mut context.algebra, &argument, stride).map(Form::from)
}

pub(super) fn binomial(context: &mut Evaluation, all: NodeId, chosen: NodeId) -> Exact<Form> {
    let (all, chosen) = (count(context, all)?, count(context, chosen)?);
    let (algebra, left) = (&mut context.algebra, &all - &chosen);
    let limits = [&chosen, &left].map(|size| Predicate::of_size(size, Is::NonNegative));
    if limits.iter().any(|limit| algebra.logic().refutes(limit)) {
        return Ok(Form::zero(Shape::scalar()));
    }
    // With a literal number of factors it is a polynomial, which is zero where too many are chosen.
    let few = [&chosen, &left].into_iter().filter_map(Size::as_literal).min();
    let (above, below) = match few {
        Some(few) => {
            algebra.ensure(&Predicate::of_size(&all, Is::NonNegative))?;
            (falling(algebra, &all, 1, few)?, vec![Size::literal(few)])
        }
        None => {
            limits.iter().try_for_each(|limit| algebra.ensure(limit))?;
            (normal::factorial(algebra, &all, 1)?, vec![chosen, left])
        }
    };
    let quotient = |quotient: Fraction, size: &Size| {
        normal::factorial(algebra, size, 1)
            .and_then(|divisor| algebra.product(&quotient, &algebra.reciprocal(&divisor)?))
    };
    below.iter().try_fold(above, quotient).map(Form::from)
}

/// The form of a node under one more binding. What depends on that is forgotten afterwards.
fn under(context: &mut Evaluation, binding: Binding, node: NodeId) -> Exact<Form> {
    let model = context.model();
    if context.bindings.free.is_empty() {
        context.bindings.free = model.free_counters();
    }
    let bound = model
        .needed(&[node])
        .into_iter()
        .filter(|inner| context.bindings.free[inner.0].contains(&binding.counter))
        .collect_vec();
    let outer = bound.iter().filter_map(|inner| context.forms.remove_entry(inner)).collect_vec();
    let bytes = context.bytes;
    context.bindings.open.push(binding);
    let form = context.form(node);
    context.bindings.open.pop();
    bound.iter().for_each(|inner| drop(context.forms.remove(inner)));
    context.forms.extend(outer);
    context.bytes = bytes;
    form
}

/// The form of a term for any positive value of its counter, and the variable that stands for that.
pub(super) fn general_term(context: &mut Evaluation, counter: usize, body: NodeId) -> Exact<(Form, DimId)> {
    if !context.bindings.open.is_empty() {
        return Err(Stop::unsupported("an infinite sum stands inside another sum, a product or a recursion"));
    }
    let variable = context.algebra.alphabet.counters().open(counter);
    let binding = Binding { counter, value: Size::dim(variable), earlier: FxHashMap::default() };
    Ok((under(context, binding, body)?, variable))
}

/// Few steps are written out. Others are tried in general first, which may fail where writing them out does not.
fn either(
    context: &mut Evaluation,
    (steps, roots): (&Size, &[NodeId]),
    in_general: impl FnOnce(&mut Evaluation) -> Exact<Form>,
    written_out: impl FnOnce(&mut Evaluation, i64) -> Exact<Form>,
) -> Exact<Form> {
    let Some(steps) = steps.as_literal() else { return in_general(context) };
    let few = if context.model().free_variables(roots).is_empty() { FEW_FIXED } else { FEW_RANDOM };
    match (steps > few).then(|| in_general(context)) {
        Some(found @ (Ok(_) | Err(Stop::Exhausted(_)))) => found,
        _ => written_out(context, steps),
    }
}

pub(super) fn fold(
    context: &mut Evaluation,
    fold: Fold,
    counter: usize,
    [first, last]: [NodeId; 2],
    body: NodeId,
) -> Exact<Form> {
    let (first, last, shape) =
        (count(context, first)?, count(context, last)?, context.shape(&context.model().node(body).shape));
    let mut terms = &(&last - &first) + 1;
    if context.algebra.logic().is_at_least(&Size::default(), &terms) {
        terms = Size::default();
    }
    let at = |context: &mut Evaluation, number: &Size| {
        under(context, Binding { counter, value: &(&first + number) + -1, earlier: FxHashMap::default() }, body)
    };
    let in_general = |context: &mut Evaluation| {
        let (variable, doubt) = (
            context.algebra.alphabet.counters().open(counter),
            context.algebra.ensure(&Condition::at_least(&terms, &Size::one()).into()).err(),
        );
        if let Some(doubt) = doubt.clone().filter(|_| !context.algebra.logic().is_at_least(&terms, &Size::default())) {
            return Err(doubt);
        }
        let (known, before) = (
            context.requirements.len(),
            doubt.as_ref().map(|_| (context.forms.clone(), context.algebra.facts.clone())),
        );
        let value = within(context, variable, &terms, |context| {
            let (body, algebra) = (at(context, &Size::dim(variable))?, &mut context.algebra);
            match fold {
                Fold::Sum => steps::sum(algebra, variable, &terms, &body),
                Fold::Product if meets_zero(algebra, variable, &terms, &body)? => Ok(Form::zero(body.shape().clone())),
                Fold::Product => {
                    folded(algebra, fold, variable, &terms, &body).and_then(|term| steps::closed_form(algebra, &term))
                }
            }
        });
        let Some((doubt, (forms, facts))) = doubt.zip(before) else { return value };
        // All that was found rests on there being a term. With none, the body needs nothing.
        context.forms = forms;
        let empty = if fold == Fold::Sum { Form::zero(shape.clone()) } else { Form::identity(&shape.rows) };
        match value {
            Err(stop @ Stop::Exhausted(_)) => Err(stop),
            Ok(value)
                if context.requirements[known..].iter().all(|it| removable::is_slight(context, &facts, it))
                    && steps::agree_where_zero(&mut context.algebra, &terms, [&value, &empty])? =>
            {
                Ok(value)
            }
            _ => Err(doubt),
        }
    };
    either(context, (&terms, &[body]), in_general, |context, terms| {
        let values: Vec<_> = (1..=terms).map(|number| at(context, &Size::literal(number))).try_collect()?;
        match fold {
            Fold::Sum => context.algebra.add(&shape, values),
            Fold::Product => values
                .iter()
                .try_fold(Form::identity(&shape.rows), |product, value| context.algebra.multiply(&product, value)),
        }
    })
}

/// Whether a scalar has a factor that is zero at one of the counter's values.
fn meets_zero(algebra: &Algebra, counter: DimId, last: &Size, body: &Form) -> Exact<bool> {
    if !body.shape().is_scalar() || body.is_zero() {
        return Ok(false);
    }
    let (factors, logic) = (body.scalar().numerator().factored(&algebra.budget)?.factors, algebra.logic());
    let sizes = factors.iter().filter_map(|factor| algebra.alphabet.as_size(&factor.0));
    let mut roots = sizes.flat_map(|size| [&Size::dim(counter) - &size, &Size::dim(counter) + &size]);
    Ok(roots.any(|root| {
        !root.dims().contains(&counter) && logic.is_at_least(&root, &Size::one()) && logic.is_at_least(last, &root)
    }))
}

/// With the fact that a counter does not pass its last value.
fn within(
    context: &mut Evaluation,
    counter: DimId,
    last: &Size,
    work: impl FnOnce(&mut Evaluation) -> Exact<Form>,
) -> Exact<Form> {
    let facts = &mut context.algebra.facts;
    *facts = facts.within(facts.range.and([Condition::at_least(last, &Size::dim(counter))]));
    let (form, facts) = (counting(context, counter, last, work), &mut context.algebra.facts);
    let others = facts.range.conditions().iter().filter(|condition| !condition.slack().dims().contains(&counter));
    *facts = facts.within(others.cloned().collect());
    form
}

pub(super) fn term(
    context: &mut Evaluation,
    id: NodeId,
    recursion: &Recursion,
    sequence: usize,
    at: NodeId,
) -> Exact<Form> {
    let (at, start) =
        (count(context, at)?, recursion.sequences.iter().map(|sequence| sequence.last_start()).max().unwrap_or(0));
    let steps = &at + -start;
    let in_general = |context: &mut Evaluation| {
        context.algebra.ensure(&Condition::non_negative(&steps).into())?;
        let (known, before) = (context.requirements.len(), context.algebra.facts.clone());
        let counter = context.algebra.alphabet.counters().open(recursion.counter);
        let state = counting(context, counter, &steps, |context| Terms::new(recursion).state(context, id, start));
        // What an update needs, the start does not, nor a term that comes before it has reached this sequence.
        if state.is_err() || context.requirements.len() > known {
            let is_slight = |requirement| removable::is_slight(context, &before, requirement);
            let lag = match state.is_ok() && context.requirements[known..].iter().all(is_slight) {
                true => None,
                false => context.model().lags(recursion, sequence).into_iter().flatten().max(),
            };
            context.algebra.ensure(&Condition::at_least(&steps, &Size::literal(1 + lag.unwrap_or(0))).into())?;
        }
        let term = iterate(&mut context.algebra, &state?, sequence, &steps)?;
        steps::closed_form(&mut context.algebra, &term)
    };
    either(context, (&steps, &[id]), in_general, |context, steps| {
        Terms::new(recursion).at(context, sequence, &Size::literal(steps + start))
    })
}

/// The terms of a recursion that have been worked out, by sequence and index.
struct Terms<'r> {
    recursion: &'r Recursion,
    known: FxHashMap<(usize, Size), Form>,
}

impl<'r> Terms<'r> {
    fn new(recursion: &'r Recursion) -> Self {
        Self { recursion, known: FxHashMap::default() }
    }

    /// The sequences that an update names, and how far back.
    fn uses(&self, model: &Model, sequence: usize) -> Vec<(usize, i64)> {
        let used = |node| match model.node(node).op {
            Op::Earlier { counter, sequence, back, .. } if counter == self.recursion.counter => Some((sequence, back)),
            _ => None,
        };
        model.needed(&[self.recursion.sequences[sequence].update]).into_iter().filter_map(used).collect()
    }

    fn at(&mut self, context: &mut Evaluation, sequence: usize, index: &Size) -> Exact<Form> {
        let defined = &self.recursion.sequences[sequence];
        if let Some(known) = self.known.get(&(sequence, index.clone())) {
            return Ok(known.clone());
        } else if let Some(index) = index.as_literal().filter(|&index| index <= defined.last_start()) {
            let start = usize::try_from(index - defined.first)
                .map_err(|_| Role::Domain.stop("it uses a recursion before its start"))?;
            return context
                .form(defined.starts[start])
                .and_then(|start| normal::unrolled(&mut context.algebra, &start));
        }
        let mut earlier = FxHashMap::default();
        for (other, back) in self.uses(context.model(), sequence) {
            earlier.insert(
                (other, back),
                crate::stack::maybe_grow(1 << 17, 1 << 22, || self.at(context, other, &(index + -back)))?,
            );
        }
        let form =
            under(context, Binding { counter: self.recursion.counter, value: index.clone(), earlier }, defined.update)?;
        context.bytes += 96 * form.length();
        self.known.insert((sequence, index.clone()), form.clone());
        Ok(form)
    }

    /// As one step on a state that starts at this index: the newest term of each sequence, and then those before.
    fn state(mut self, context: &mut Evaluation, id: NodeId, start: i64) -> Exact<std::rc::Rc<form::Recursion>> {
        let (model, sequences) = (context.model(), &self.recursion.sequences);
        let is_earlier = |node| matches!(model.node(node).op, Op::Earlier { .. });
        let is_mean_of_state = |&node: &NodeId| {
            !model.node(node).op.averaged().is_empty() && model.needed(&[node]).into_iter().any(is_earlier)
        };
        if model.needed(&[id]).iter().any(is_mean_of_state) && !model.free_variables(&[id]).is_empty() {
            return Err(Stop::unsupported("a step of a random recursion takes a mean of its own terms"));
        }
        let uses = (0..sequences.len()).flat_map(|sequence| self.uses(model, sequence));
        let lags = uses.flat_map(|(sequence, back)| (1..back).map(move |lag| (lag, sequence))).sorted().dedup();
        let components = (0..sequences.len()).map(|sequence| (0, sequence)).chain(lags).collect_vec();
        let (counter, is_complex) =
            (context.algebra.alphabet.counters().open(self.recursion.counter), model.complex_nodes()[id.0]);
        let now = &Size::dim(counter) + start;
        let first = |&(lag, sequence): &(i64, usize)| {
            // Only a sequence that takes its own last term is sure to hand its start on to each later one.
            let is_handed_on = lag == 0 && self.uses(model, sequence).contains(&(sequence, 1));
            let mut term = |context: &mut Evaluation| self.at(context, sequence, &Size::literal(start - lag));
            if is_handed_on { term(context) } else { removable::optional(context, false, term) }
        };
        let starts: Vec<_> = components.iter().map(first).try_collect()?;
        for (component, (&(lag, sequence), start)) in components.iter().zip(&starts).enumerate() {
            let before = previous(&mut context.algebra, counter, component, start.shape(), is_complex)?;
            self.known.insert((sequence, &now + (-1 - lag)), before);
        }
        let updates =
            components.iter().map(|&(lag, sequence)| self.at(context, sequence, &(&now + -lag))).try_collect()?;
        let label = Label::Terms(
            components.iter().map(|&(lag, sequence)| (sequences[sequence].name.clone(), start - lag)).collect(),
        );
        finished(&mut context.algebra, form::Recursion { counter, starts, updates, label })
    }
}
