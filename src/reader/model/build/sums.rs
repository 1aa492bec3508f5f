//! Sums over the members of a family, or over entries. Other sums, and products, are left to `folds`.

use itertools::Itertools;

use super::draft::Draft;
use super::indices::{self, Pair, Selector, Use};
use super::value::{self, Value};
use super::{Builder, folds, rates, sizes};
use crate::domain::{Condition, Range, Size};
use crate::model::{NodeId, Op, Order, Relation};
use crate::syntax::problem::{Ambiguous, BadStatement, Role};
use crate::syntax::{Problem, Result, Span, Subscript, Sum, Term, limits};

pub(super) fn sum(builder: &mut Builder, sum: &Sum, span: Span) -> Result<Value> {
    // In `\sum_i \sum_{i \ne j}` the second sum is meant to run over `j`.
    if sum.has_second && builder.bindings.index(&sum.index).is_some() {
        return Err(Problem::new(span, Ambiguous::SummedTwice { index: sum.index.clone() }));
    }
    if sum.is_second && !is_summed(builder, sum, span)? {
        return summand(builder, sum);
    }
    let ends = match sum.range.as_deref() {
        Some([first, last]) if matches!(last.term, Term::Infinity) && builder.has_rate && !sum.is_product => {
            return rates::infinite_sum(builder, sum, first, span);
        }
        Some([first, last]) => Some([builder.scalar(first, Role::Bound)?, builder.scalar(last, Role::Bound)?]),
        None => None,
    };
    let (site, depth) = ((span, sum.index.clone()), builder.indices.depth());
    let has_counter = ends.iter().flatten().any(|&end| !builder.draft.counters(end).is_empty());
    if !sum.is_product && !has_counter && (ends.is_none() || !builder.indices.folded.contains(&site)) {
        builder.indices.wanted = None;
        match over_positions(builder, sum, ends, span) {
            Ok(Some(value)) => return Ok(value),
            Err(problem) if ends.is_none() || builder.indices.wanted != Some(depth) => return Err(problem),
            _ => builder.indices.wanted = None,
        }
        builder.indices.folded.insert(site);
    }
    folds::fold(builder, sum, ends.ok_or_else(|| Problem::new(span, BadStatement::SumWithoutRange))?, span)
}

/// Nothing if the range is neither all that the index chooses from, nor a few numbers.
fn over_positions(builder: &mut Builder, sum: &Sum, ends: Option<[NodeId; 2]>, span: Span) -> Result<Option<Value>> {
    let index = indices::new_number(builder, 0, span)?;
    let range = match ends.zip(sum.range.as_deref()) {
        Some((ends, written)) => {
            let [first, last] = [0, 1].map(|at| sizes::whole(&builder.draft, ends[at], written[at].span));
            Some((first?, last?))
        }
        None => None,
    };
    let numbers = range.as_ref().and_then(|(first, last)| Some(first.as_literal()?..=last.as_literal()?));
    let numbers = numbers.filter(|numbers| (0..limits::UNROLLED_TERMS).contains(&(numbers.end() - numbers.start())));
    let is_from_one =
        range.as_ref().is_none_or(|(first, last)| first.is_one() && last.as_literal().is_none_or(|last| last >= 1));
    if !is_from_one && numbers.is_none() {
        return Ok(None);
    }
    // A short range of numbers may be a part of a larger size.
    let size = range.as_ref().filter(|_| numbers.is_none()).map(|range| range.1.clone());
    let (body, uses) = indices::summed(builder, &sum.index, (index, size), |builder, _| summand(builder, sum))?;
    let count = match (range, uses.first()) {
        (Some((_, last)), _) => last,
        (None, Some(used)) => {
            indices::check_uses(builder, &uses, (&used.0, indices::first_of(&builder.draft, used)), span)?;
            used.0.clone()
        }
        (None, None) => return Err(Problem::new(span, BadStatement::SumWithoutRange)),
    };
    let draft = &mut builder.draft;
    let is_whole = |used: &Use| {
        indices::first_of(draft, used) == 1
            && (used.0 == count || (numbers.is_none() && draft.same_size(&used.0, &count)))
    };
    // Nothing says that there is a term, unless the index chooses from so many.
    let may_be_empty = uses.is_empty()
        && sum.restrictions.is_empty()
        && !Range::default().implies(&Condition::at_least(&count, &Size::one()));
    if ends.is_none() || (is_from_one && !may_be_empty && uses.iter().all(is_whole)) {
        draft.require_positive(&count);
        return body.map(draft, |draft, body| Ok(draft.like(Op::Sum { index, count, body }, body))).map(Some);
    }
    numbers.map(|numbers| unrolled(builder, sum, numbers)).transpose()
}

/// Whether the `j` of `\sum_{i \ne j}` has no meaning outside, as far as is known.
fn is_summed(builder: &mut Builder, sum: &Sum, span: Span) -> Result<bool> {
    let (second, listed) = (&sum.index, &builder.indices.listed);
    let first = sum
        .restrictions
        .iter()
        .find_map(|found| if let Subscript::Index(first) = &found.left { Some(first) } else { None });
    let is_listed = listed.contains(second) && first.is_some_and(|first| !listed.contains(first));
    if builder.bindings.index(second).is_some() || builder.inferred.free.contains(second) || is_listed {
        if builder.bindings.is_foreign_to_let(second) {
            return Err(Problem::new(span, Ambiguous::SecondIndex { index: second.clone() }));
        }
        return Ok(false);
    }
    builder.indices.seconds.insert(second.clone());
    // One who writes `j \ne i` has often fixed `i` in the text.
    if let Some(first) = first.filter(|&first| first > second) {
        builder.draft.note(format!("{} runs over both `{first}` and `{second}`", builder.draft.quoted(span)));
    }
    Ok(true)
}

fn summand(builder: &mut Builder, sum: &Sum) -> Result<Value> {
    let read = |builder: &mut Builder| builder.operand(&sum.body).map(|body| body.value);
    let body = match equal_index(builder, sum)? {
        Some(other) => indices::with_index(builder, &sum.index, other, read)?,
        None => read(builder)?,
    };
    sum.restrictions.iter().rev().try_fold(body, |body, restriction| {
        let pair = indices::pair(builder, [&restriction.left, &restriction.right], restriction.span)?;
        body.map(&mut builder.draft, |draft, body| Ok(restricted(draft, pair, restriction.relation, body)))
    })
}

/// The `i` of `if j = i`. A term that is written in it shows what it needs on the diagonal. Only the index of a sum will
/// do: a mean in the term treats the others differently.
fn equal_index(builder: &mut Builder, sum: &Sum) -> Result<Option<Selector>> {
    let is_own = |side: &Subscript| matches!(side, Subscript::Index(index) if *index == sum.index);
    let mut equations = sum.restrictions.iter().filter(|found| found.relation == Some(Relation::Equal));
    let Some(found) = equations.find(|found| is_own(&found.left) != is_own(&found.right)) else { return Ok(None) };
    let other = indices::selector(builder, if is_own(&found.left) { &found.right } else { &found.left }, found.span)?;
    let is_position = matches!(builder.bindings.index(&sum.index), Some(Selector::Summed { .. }));
    Ok((is_position && matches!(other, Selector::Summed { .. })).then_some(other))
}

/// The body where the two stand in that relation, or without one are unequal, and else zero.
fn restricted(draft: &mut Draft, pair: Pair, relation: Option<Relation>, body: NodeId) -> NodeId {
    let (left, right) = match pair {
        Pair::Positions(left, right) => (left, right),
        Pair::Numbers(left, right) => {
            let holds = match relation {
                None => left != right,
                Some(Relation::Equal) => left == right,
                Some(Relation::Less) => left < right,
                Some(Relation::AtMost) => left <= right,
                Some(Relation::AtLeast) => left >= right,
                Some(Relation::Greater) => left > right,
            };
            return if holds { body } else { draft.zero(&draft.shape(body).clone()) };
        }
    };
    let op = match relation {
        None => Op::When { left, order: Order::Unequal, right, body },
        Some(Relation::Less) => Op::When { left, order: Order::Before, right, body },
        Some(Relation::Greater) => Op::When { left: right, order: Order::Before, right: left, body },
        Some(Relation::Equal) => Op::When { left, order: Order::Equal, right, body },
        Some(weak) => {
            let strict = if weak == Relation::AtMost { Relation::Less } else { Relation::Greater };
            let part = |relation| restricted(draft, Pair::Positions(left, right), Some(relation), body);
            Op::Add([strict, Relation::Equal].map(part).into())
        }
    };
    draft.like(op, body)
}

fn unrolled(builder: &mut Builder, sum: &Sum, numbers: std::ops::RangeInclusive<i64>) -> Result<Value> {
    let span = sum.body.span;
    let term = |number| {
        let before = builder.work.parts();
        let value =
            indices::with_index(builder, &sum.index, Selector::Number(number), |builder| summand(builder, sum))?;
        builder.work.repeat(builder.work.parts() - before, span).map(|()| value.at(span))
    };
    let terms: Result<Vec<_>> = numbers.map(term).try_collect();
    match &terms?[..] {
        [only] => Ok(only.value),
        terms => value::sum(&mut builder.draft, terms),
    }
}
