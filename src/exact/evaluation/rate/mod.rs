//! The rule of `asymp`, `lesssim` and `~`: the sides are evaluated as a dimension grows, and their leading terms compared.
//!
//! Where a sign or the order of two exponents is open, the range is parted. So each result holds at all values of its
//! case, the special ones too.

mod expander;
mod functions;
mod order;
mod series;
mod sums;

use std::cmp::Ordering;

use itertools::Itertools;

use self::expander::{Expander, with_enough_terms};
use self::order::Order;
use self::series::Series;
pub(super) use self::sums::{InfiniteSum, infinite_sum};
use super::asymptotics::{grows, hold_traces, when_large};
use super::bounded::is_bounded_and_grows;
use super::hypotheses::BOUNDED;
use super::import::Import;
use super::{Binder, Evaluation, NormalisedTraces, symbols};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{DimId, Shape};
use crate::facts::{Facts, Is, Predicate};
use crate::form::{Form, Meaning};
use crate::model::{Function, NodeId, Property, Rate, Tendency};
use crate::normal::{Substitution, exp, flattened, logarithm, unrolled};
use crate::{Exact, Requirement, Role, Stop};

const GROWING_TRACES: &str = "a rate holds traces fixed, and those of this matrix grow with its size";
const UNBOUNDED: &str = "there is no finite limit: the expression grows with the dimension";

/// 1 if the relation holds. Else 0, or for `~` the limit of the ratio.
pub(super) fn truth(
    outer: &mut Evaluation,
    mut sides: [NodeId; 2],
    rate: Rate,
    moving: (Tendency, DimId),
) -> Exact<Form> {
    if rate == Rate::AtLeast {
        sides.reverse();
    }
    let mut found = in_the_limit(outer, &sides, moving, |expander, sides| {
        // A common factor may have any sign, and may vanish.
        let reduced = expander.without_cases(|expander| {
            let [above, below] = in_lowest_terms(expander, &sides[0], &sides[1])?;
            compared(expander, &above, &below, rate)
        })?;
        Ok(vec![match reduced {
            Some(truth) if truth.is_one() => truth,
            _ => compared(expander, &sides[0], &sides[1], rate)?,
        }])
    })?;
    Ok(found.remove(0).into())
}

/// Of a real scalar, outside any other binder.
pub(super) fn limit(outer: &mut Evaluation, body: NodeId, dim: DimId) -> Exact<Form> {
    let mut found = in_the_limit(outer, &[body], (Tendency::Dim(dim), dim), |expander, sides| {
        let (series, one) = (expander.of_scalar(&sides[0])?, Order::power(0));
        // Where the orders are evident, no coefficient needs a sign.
        let kept = expander.sum([series.clone(), Series { terms: Vec::new(), rests: vec![one.clone()] }])?;
        if kept.terms.iter().all(|term| term.0 == one) && expander.is_evidently_within(&kept, &one)? {
            return Ok(vec![expander.context.algebra.total(kept.terms.iter().map(|term| term.1.scalar()))?]);
        }
        let Some(lead) = expander.lead(series)? else { return Ok(vec![Fraction::integer(0)]) };
        match expander.compare(&lead.order, &one)? {
            Ordering::Less => Ok(vec![Fraction::integer(0)]),
            Ordering::Equal => Ok(vec![lead.coefficient.scalar()]),
            Ordering::Greater => Err(Stop::divergent(UNBOUNDED, Fraction::integer(1).into())),
        }
    })?;
    Ok(found.remove(0).into())
}

pub(super) fn leading_term(
    outer: &mut Evaluation,
    body: NodeId,
    is_order: bool,
    moving @ (tendency, _): (Tendency, DimId),
) -> Exact<Form> {
    let parts = in_the_limit(outer, &[body], moving, |expander, sides| {
        Ok(match expander.lead_of(&sides[0])? {
            None => vec![Fraction::integer(0)],
            Some(lead) if is_order => lead.order.0.into(),
            Some(lead) => vec![lead.coefficient.scalar()],
        })
    })?;
    if let [coefficient] = &parts[..] {
        return Ok(coefficient.clone().into());
    }
    let variable = match tendency {
        Tendency::Dim(dim) => outer.algebra.alphabet.size(&outer.dims[dim.0]),
        Tendency::Scalar { symbol, to_zero } => {
            let scalar = symbols::symbol(outer, symbol)?;
            outer.require_form(&scalar, Is::Positive, Role::Valid, "a scalar tends to 0 from above")?;
            if to_zero { outer.algebra.reciprocal(&scalar.scalar())? } else { scalar.scalar() }
        }
    };
    let (algebra, mut exponent) = (&mut outer.algebra, Vec::new());
    for (at, multiple) in parts.iter().enumerate().filter(|part| !part.1.is_zero()) {
        // The logarithms of the scales, as `Order` lists them.
        let mut scale = variable.clone();
        for _ in 1..at {
            scale = logarithm(algebra, &scale)?;
        }
        if at == 0 {
            scale = logarithm(algebra, &variable).and_then(|logarithm| algebra.product(&scale, &logarithm))?;
        }
        exponent.push(algebra.product(multiple, &scale)?);
    }
    let (is_power, exponent) = (exponent.len() == 1 && !parts[2].is_zero(), algebra.total(exponent)?);
    if is_power && parts[2].as_rational().is_none_or(|number| !number.is_integer()) {
        // It is only printed, and `exp` would take out the whole part of the exponent.
        let power = Meaning::Function(Function::Exp, exponent.into());
        let power = algebra.alphabet.insert(power, Shape::scalar(), Property::Positive);
        return algebra.letter(power);
    }
    exp(algebra, &exponent).map(Form::from)
}

/// Two polynomials with the ratio of the sides, of which the second is not zero.
fn in_lowest_terms(expander: &mut Expander, left: &Fraction, right: &Fraction) -> Exact<[Fraction; 2]> {
    let algebra = &expander.context.algebra;
    let ratio = algebra.product(left, &algebra.reciprocal(right)?)?;
    let clearing = ratio.numerator().content().0.meet(&Monomial::one()).inverse();
    let parts = [ratio.numerator().clone(), ratio.denominator(&algebra.budget)?];
    let [above, below] = parts.map(|part| Fraction::from(part.scaled(&clearing, &1.into())));
    // A quotient may count on its divisor not being zero, as that by a delta does.
    if !algebra.product(left, &below)?.minus(&algebra.product(right, &above)?, &algebra.budget)?.is_zero() {
        return Err(Stop::DivisionByZero);
    }
    expander.lead_of(&below)?.map(|_| [above, below]).ok_or(Stop::DivisionByZero)
}

fn compared(expander: &mut Expander, left: &Fraction, right: &Fraction, rate: Rate) -> Exact<Fraction> {
    let (truth, is_bound) =
        (|holds: bool| Fraction::integer(u8::from(holds)), matches!(rate, Rate::AtMost | Rate::AtLeast));
    let (left, right) = (expander.of_scalar(left)?, expander.lead_of(right)?);
    // A bound does not ask whether a coefficient vanishes.
    if let Some(right) = right.as_ref().filter(|_| is_bound)
        && expander.is_evidently_within(&left, &right.order)?
    {
        return Ok(truth(true));
    }
    let (left, right) = match (expander.lead(left)?, right) {
        (Some(left), Some(right)) => (left, right),
        (left, right) => return Ok(truth(left.is_none() && (is_bound || right.is_none()))),
    };
    let order = expander.compare(&left.order, &right.order)?;
    if is_bound || order.is_ne() {
        return Ok(truth(is_bound && order.is_le()));
    }
    let (left, right) = (left.coefficient.scalar(), right.coefficient.scalar());
    let is_positive = expander.sign(&left)? == expander.sign(&right)?;
    let algebra = &expander.context.algebra;
    match rate == Rate::Equivalent && is_positive {
        true => algebra.product(&left, &algebra.reciprocal(&right)?),
        false => Ok(truth(is_positive)),
    }
}

/// Evaluates the sides as the variable moves, and brings out what `work` finds of them with the conditions for that.
fn in_the_limit(
    outer: &mut Evaluation,
    sides: &[NodeId],
    (tendency, dim): (Tendency, DimId),
    work: impl Fn(&mut Expander, &[Fraction]) -> Exact<Vec<Fraction>>,
) -> Exact<Vec<Fraction>> {
    let mut binders = vec![Binder::Large(dim)];
    if let Tendency::Scalar { symbol, to_zero } = tendency {
        binders.push(Binder::Tied { scalar: symbol, large: dim, to_zero });
    }
    let (region, singled_out) = (outer.region.clone(), outer.singled_out.clone());
    let mut inner = Evaluation::open(outer.statement, region, binders, singled_out, false, &outer.algebra.budget)?;
    inner.infinite_sums = Some(Vec::new());
    inner.has_bound_step_divisor = outer.has_bound_step_divisor.clone();
    let large = inner.algebra.facts.large[0].dim;
    let mut sides = evaluated(&mut inner, sides, dim, large);
    if matches!(sides, Err(Stop::Undefined { .. })) {
        sides = hold_traces(&mut inner, &Form::zero(Shape::scalar()), dim, large).and(sides);
    }
    let moving = inner.requirements.iter().filter(|&it| is_expanded(&inner, it, large)).cloned().collect_vec();
    forget_what_moves(&mut inner, large);
    let result = with_enough_terms(&mut inner, large, |expander| {
        if let Err(stop @ Stop::Exhausted(_)) = &sides {
            return Err(stop.clone());
        }
        expander.expand_sums()?;
        moving.iter().try_for_each(|requirement| verify(expander, requirement))?;
        let found = match &sides {
            Ok(sides) => work(expander, sides)?,
            Err(Stop::Split { on, .. }) if expander.moves(&on.form(&expander.context.algebra.alphabet)) => {
                expander.lead_of(&on.form(&expander.context.algebra.alphabet).scalar())?;
                return Err(Stop::unsupported("the closed form depends on a condition on what moves"));
            }
            Err(Stop::Undefined { unless_zero: Some(form), .. }) if expander.moves(form) => {
                return Err(Stop::MayNotExist("a side is not known to exist as the variable moves"));
            }
            Err(stop) => return Err(stop.clone()),
        };
        match found.iter().any(|scalar| has_unknown(expander.context, &scalar.clone().into())) {
            true => Err(Stop::unsupported("the constant of an infinite sum has no closed form")),
            false => Ok(found),
        }
    });
    let mut exported = Vec::new();
    for requirement in inner.requirements.clone().into_iter().filter(|requirement| !moving.contains(requirement)) {
        if has_unknown(&inner, &requirement.predicate.form(&inner.algebra.alphabet)) {
            return Err(Stop::unsupported("a condition on a matrix has an infinite sum in it"));
        }
        exported.extend(when_large(&mut inner, requirement, large)?);
    }
    let mut import = Import::of_child(outer, &inner, Role::Valid, Substitution::default());
    exported.iter().try_for_each(|requirement| import.require(requirement, requirement.role))?;
    let result = match result {
        Ok(found) => found.into_iter().map(|scalar| import.form(&scalar.into()).map(|form| form.scalar())).collect(),
        Err(Stop::Unsupported(reason)) if reason == BOUNDED && tendency != Tendency::Dim(dim) => {
            Err(Stop::unsupported("the conditions keep the scalar from its limit"))
        }
        Err(stop) => import.result(Err(stop)).map(|_| Vec::new()),
    };
    outer.keep(inner);
    result
}

fn evaluated(inner: &mut Evaluation, sides: &[NodeId], dim: DimId, large: Atom) -> Exact<Vec<Fraction>> {
    let mut scalars = Vec::new();
    for &side in sides {
        let form = inner.form(side).map_err(Stop::of_operand)?;
        let form = unrolled(&mut inner.algebra, &form).and_then(|form| flattened(&mut inner.algebra, &form))?;
        inner.require_real(&form, "a rate compares real numbers")?;
        scalars.push(form.scalar());
    }
    if !inner.rests.is_empty() {
        return Err(Stop::unsupported("a rate does not use the Marchenko-Pastur law: write a `limit`, or `o(1)`"));
    }
    NormalisedTraces::check_hypotheses(inner, large)?;
    let (algebra, terms) = (&inner.algebra, inner.infinite_sums.iter().flatten().map(|sum| &sum.term));
    let atoms = scalars.iter().chain(terms).flat_map(Fraction::atoms).unique();
    let all = Form::from(algebra.total(atoms.map(Fraction::atom))?);
    for part in algebra.alphabet.parts_of(&all) {
        if algebra.law_of(part).is_some() {
            return Err(Stop::unsupported("a rate needs an expectation around all that is random"));
        } else if algebra.facts.large[0].varying.contains(&part.upright()) || is_bounded_and_grows(inner, part, large) {
            return Err(Stop::unsupported(GROWING_TRACES));
        } else if let Meaning::Function(Function::Determinant, matrix) = algebra.alphabet.meaning(part)
            && algebra.alphabet.size(&matrix.shape().rows).atoms().contains(&large)
        {
            return Err(Stop::unsupported("a rate cannot expand the determinant of a matrix that grows"));
        }
    }
    let domains = inner.requirements.iter().filter(|it| it.role != Role::Valid && it.predicate.is() != Is::Regular);
    let mut parts = domains.flat_map(|it| algebra.alphabet.parts_of(&it.predicate.form(&algebra.alphabet)));
    if parts.any(|part| is_bounded_and_grows(inner, part, large)) {
        return Err(Stop::unsupported(GROWING_TRACES));
    }
    // The inverse of a sum may have been written through that of one term, which is a constant only where it exists.
    let inverted =
        algebra.alphabet.parts_of(&all).into_iter().filter_map(|part| match algebra.alphabet.meaning(part) {
            Meaning::Inverse(matrix) if !expander::moves(inner, matrix, large) => Some(Form::clone(matrix)),
            _ => None,
        });
    for matrix in inverted.collect_vec() {
        inner.require_form(&matrix, Is::Regular, Role::Valid, "the leading term of a matrix is singular")?;
    }
    hold_traces(inner, &all, dim, large).map(|()| scalars)
}

/// An infinite sum, or its constant.
fn has_unknown(context: &Evaluation, form: &Form) -> bool {
    let alphabet = &context.algebra.alphabet;
    alphabet.parts_of(form).into_iter().any(|part| matches!(alphabet.meaning(part), Meaning::Auxiliary(_)))
}

fn has_growing_part(context: &Evaluation, form: &Form, large: Atom) -> bool {
    let alphabet = &context.algebra.alphabet;
    alphabet.parts_of(form).into_iter().any(|part| grows(alphabet, part, large))
}

/// Whether the leading term of its subject decides it.
fn is_expanded(context: &Evaluation, requirement: &Requirement, large: Atom) -> bool {
    let (algebra, form) = (&context.algebra, requirement.predicate.form(&context.algebra.alphabet));
    form.shape().is_scalar()
        && expander::moves(context, &form, large)
        && algebra.alphabet.parts_of(&form).into_iter().all(|part| algebra.law_of(part).is_none())
}

/// The context has assumed what its sides need. That must not serve to show that it holds.
fn forget_what_moves(context: &mut Evaluation, large: Atom) {
    let required = context.requirements.iter().map(|requirement| &requirement.predicate);
    let (moving, steady): (Vec<_>, Vec<_>) = (context.hypotheses.predicates.iter().chain(required).cloned())
        .partition(|predicate| expander::moves(context, &predicate.form(&context.algebra.alphabet), large));
    if !moving.is_empty() {
        let old = std::mem::replace(&mut context.algebra.facts, Facts::new(context.region.range.clone()));
        (context.algebra.facts.large, context.algebra.facts.constraints) = (old.large, old.constraints);
        steady.iter().for_each(|predicate| context.algebra.assume(predicate));
    }
}

fn verify(expander: &mut Expander, Requirement { predicate, role, reason }: &Requirement) -> Exact<()> {
    let sign = match expander.lead_of(&Predicate::form(predicate, &expander.context.algebra.alphabet).scalar())? {
        Some(lead) => expander.sign(&lead.coefficient.scalar())?,
        None => Ordering::Equal,
    };
    let holds = match predicate.is() {
        Is::Zero => sign.is_eq(),
        Is::Regular => sign.is_ne(),
        Is::NonNegative => sign.is_ge(),
        Is::Positive => sign.is_gt(),
    };
    if holds { Ok(()) } else { Err(role.stop(reason)) }
}
