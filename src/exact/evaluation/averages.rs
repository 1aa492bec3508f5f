//! Means, covariances and cumulants.

use super::equivalents::Equivalents;
use super::node::member_slot;
use super::{Evaluation, Remark};
use crate::algebra::Fraction;
use crate::expectation::{Event, Integrator, from_moments};
use crate::form::{Form, Meaning};
use crate::law::Distribution;
use crate::model::{Averaged, NodeId, SymbolId};
use crate::normal::{Algebra, Substitution, rebuilt, substitute};
use crate::steps::Moments;
use crate::{Exact, Predicate, Requirement, Role, Stop, zero};

const PARTING_STEPS: i64 = 2_000_000;
const SQUARING_STEPS: i64 = 200_000;

/// The integrand's own conditions stay as they are. One that names a random letter is meant almost surely.
pub(super) fn expect(context: &mut Evaluation, id: NodeId, body: &Form, over: &[Averaged]) -> Exact<Form> {
    let recorded = journal(&mut context.journal, id).map_or(0, |events| events.len());
    let mean = expect_given(context, id, body, over, &mut Substitution::default());
    if !matches!(mean, Err(Stop::Unsupported(_))) {
        return mean;
    }
    let Some(equivalents) = Equivalents::of(context, body, over)? else { return mean };
    journal(&mut context.journal, id).into_iter().for_each(|events| events.truncate(recorded));
    equivalents.require_moments(context, body)?;
    let others = Vec::from_iter(over.iter().copied().filter(|other| other.symbol() != equivalents.symbol));
    let integrand = expect_given(context, id, body, &others, &mut Substitution::default())?;
    let [mean, leading] = equivalents.mean(context, &integrand)?;
    if let Some(events) = journal(&mut context.journal, id) {
        events.push(Event::Equivalent { integrand, leading });
    }
    Ok(mean)
}

/// The record of what this node's means do, if one is kept.
pub(super) fn journal(journal: &mut Option<Vec<(NodeId, Vec<Event>)>>, id: NodeId) -> Option<&mut Vec<Event>> {
    let journal = journal.as_mut()?;
    if journal.last().is_none_or(|last| last.0 != id) {
        journal.push((id, Vec::new()));
    }
    journal.last_mut().map(|entry| &mut entry.1)
}

/// Some fixed letters of the body may stand for what is given. A condition speaks of their values.
pub(super) fn expect_given(
    context: &mut Evaluation,
    id: NodeId,
    body: &Form,
    over: &[Averaged],
    given: &mut Substitution,
) -> Exact<Form> {
    let target = |averaged: &Averaged| match *averaged {
        Averaged::Symbol(symbol) => Ok((symbol, None)),
        Averaged::Member(family, index) => member_slot(context, family, index).map(|slot| (family, Some(slot))),
    };
    let over = over.iter().map(target).collect::<Exact<Vec<_>>>()?;
    let mut integrator = Integrator::new(&mut context.algebra, journal(&mut context.journal, id));
    let start = integrator.mark();
    let mut mean = Moments::expect(&mut integrator, body, &over);
    // An inverse that was kept whole may cancel once it is taken apart.
    if let Err(Stop::Unsupported(_)) = mean
        && let Some(parted) = with_inverses_parted(integrator.algebra, body)?
    {
        integrator.go_back(start);
        mean = Moments::expect(&mut integrator, &parted, &over);
    }
    context.remarks.extend(integrator.finite.into_iter().map(|(symbol, order)| Remark::Finite(symbol, order)));
    for Requirement { predicate, role, reason } in integrator.requirements {
        context.poles.extend(predicate.conditions().filter(|_| role == Role::Sufficient).into_iter().flatten());
        // That a mean is infinite rests on the changes of variables, and on no bound for moments.
        if mean.is_ok() || (role == Role::Valid && matches!(mean, Err(Stop::Undefined { .. }))) {
            let predicate = match predicate {
                Predicate::Form(form, is) if !given.is_empty() => {
                    Predicate::of(substitute(&mut context.algebra, &form, given)?, is, &context.algebra.alphabet)
                }
                predicate => predicate,
            };
            context.require(&predicate, role, reason)?;
        }
    }
    mean
}

fn with_inverses_parted(algebra: &mut Algebra, body: &Form) -> Exact<Option<Form>> {
    let is_whole = |part| matches!(algebra.alphabet.meaning(part), Meaning::Inverse(sum) if sum.terms().len() > 1);
    if !algebra.alphabet.parts_of(body).into_iter().any(is_whole) {
        return Ok(None);
    }
    let parted = algebra.attempt(PARTING_STEPS, |algebra| rebuilt(algebra, body))?;
    let alphabet = &algebra.alphabet;
    let is_fixed = |atom| !alphabet.mentions(alphabet.word(atom), |part| algebra.law_of(part).is_some());
    let has_cancelled = |parted: &Form| {
        parted.terms().values().flat_map(Fraction::factors).flat_map(|factor| factor.0.atoms()).all(is_fixed)
    };
    Ok(parted.filter(|parted| parted != body && has_cancelled(parted)))
}

/// Takes a function of a matrix. If a mean is to be taken over all that is random in that, its terms stay together.
pub(super) fn of_whole(
    context: &mut Evaluation,
    matrix: NodeId,
    function: impl FnOnce(&mut Evaluation) -> Exact<Form>,
) -> Exact<Form> {
    let (model, algebra) = (context.model(), &context.algebra);
    let sum = context.known_form(matrix).filter(|form| form.terms().len() > 1);
    let mut random = sum.map(|sum| algebra.alphabet.symbols_of(sum)).unwrap_or_default();
    random.retain(|symbol| algebra.laws.distributions.contains_key(symbol));
    let is_its_mean = |node: NodeId| {
        let over = model.node(node).op.averaged();
        random.iter().all(|&symbol| over.contains(&Averaged::Symbol(symbol))) && model.needed(&[node]).contains(&matrix)
    };
    let is_averaged = !random.is_empty() && (0..model.node_count()).map(NodeId).any(is_its_mean);
    let before = std::mem::replace(&mut context.algebra.keeps_random_sums, is_averaged);
    let value = function(context);
    context.algebra.keeps_random_sums = before;
    value
}

pub(super) fn covariance(
    context: &mut Evaluation,
    id: NodeId,
    left: &Form,
    right: &Form,
    over: &[Averaged],
) -> Exact<Form> {
    let right = context.algebra.adjoint(right)?;
    let product = context.algebra.multiply(left, &right)?;
    let joint = expect(context, id, &product, over)?;
    let left_mean = expect(context, id, left, over)?;
    let right_mean = if right == *left { left_mean.clone() } else { expect(context, id, &right, over)? };
    context.algebra.multiply(&left_mean, &right_mean).and_then(|apart| context.algebra.subtract(&joint, &apart))
}

pub(super) fn cumulant(
    context: &mut Evaluation,
    id: NodeId,
    body: &Form,
    order: u32,
    over: &[Averaged],
) -> Exact<Form> {
    if order > 1 {
        context.require_real(body, "a cumulant is taken of a real variable only")?;
    }
    let (mut power, mut moments) = (Form::from(Fraction::integer(1)), Vec::new());
    for _ in 0..order {
        power = context.algebra.multiply(&power, body)?;
        moments.push(expect(context, id, &power, over)?.scalar());
    }
    Ok(from_moments(&context.algebra, &moments)?.pop().expect("the order is at least 1").into())
}

/// The mean square of a random scalar, if it is quickly found and needs no condition. Else the algebra stays as it was.
pub(super) fn mean_square(algebra: &mut Algebra, form: &Form) -> Exact<Option<Form>> {
    let is_random = |part| algebra.law_of(part).is_some();
    if !form.shape().is_scalar() || !algebra.alphabet.parts_of(form).into_iter().any(is_random) {
        return Ok(None);
    }
    let over: Vec<_> = algebra.laws.distributions.keys().map(|&symbol| (symbol, None)).collect();
    let mean_in = |algebra: &mut Algebra| {
        let square = algebra.squared_norm(form)?;
        let mut integrator = Integrator::new(algebra, None);
        let mean = integrator.expect(&square.into(), &over)?;
        Ok((integrator.requirements.is_empty() && integrator.finite.is_empty()).then_some(mean))
    };
    match algebra.clone().attempt(SQUARING_STEPS, mean_in)?.flatten() {
        Some(_) => mean_in(algebra),
        None => Ok(None),
    }
}

/// Whether a form is zero almost surely because its discrete variables take few values: its square then has mean zero.
pub(super) fn vanishes_on_support(algebra: &Algebra, form: &Form) -> Exact<bool> {
    let is_discrete =
        |symbol: &SymbolId| algebra.laws.distributions.get(symbol).is_some_and(Distribution::may_have_atoms);
    let over = algebra
        .alphabet
        .symbols_of(form)
        .into_iter()
        .filter(is_discrete)
        .map(|symbol| (symbol, None))
        .collect::<Vec<_>>();
    let has_no_mean_square = |algebra: &mut Algebra, form: &Form| {
        let square = algebra.squared_norm(form)?;
        let mut integrator = Integrator::new(algebra, None);
        let mean = integrator.expect(&square.into(), &over)?;
        let Integrator { requirements, finite, .. } = integrator;
        let is_valid =
            finite.is_empty() && requirements.iter().all(|needed| algebra.logic().entails(&needed.predicate));
        Ok(is_valid && zero::quickly_reduced(algebra, &mean)?.is_zero())
    };
    Ok(!over.is_empty() && zero::holds(algebra, form, has_no_mean_square)?)
}
