//! Finds the relations that follow from the rules, by resolving their overlaps.
//! Push-through, Woodbury and the resolvent identity all arise this way. It need not end, so it is bounded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use crate::Exact;
use crate::algebra::Fraction;
use crate::form::{Form, Letter, Word, rotated};
use crate::normal::{Algebra, Rule};

/// The end of one rule's word is the start of another's: the length of both together,
/// the two rules, and the length of the common part.
type Overlap = Reverse<(usize, usize, usize, usize)>;

/// Simplifies `goal` with up to `most_rules` new rules, stopping as soon as it is zero.
pub fn completed(algebra: &mut Algebra, goal: &Form, most_rules: usize) -> Exact<Form> {
    let mut goal = algebra.refreshed(goal)?;
    let (mut overlaps, mut paired) = (BinaryHeap::new(), 0);
    let limit = algebra.rules.all.len() + most_rules;
    let mut length = 0;
    while !goal.is_zero() && algebra.rules.all.len() < limit {
        while paired < algebra.rules.all.len() {
            retire_multiples_of(algebra, paired)?;
            overlaps.extend(overlaps_of(algebra, paired));
            paired += 1;
        }
        let Some(overlap) = overlaps.pop() else { break };
        if overlap.0.0 > length {
            length = overlap.0.0;
            goal = algebra.refreshed(&goal)?;
        }
        resolve(algebra, overlap)?;
    }
    for _ in 0..3 {
        goal = algebra.refreshed(&goal)?;
        if goal.is_zero() || !relate_rotations(algebra, &goal)? {
            break;
        }
    }
    algebra.refreshed(&goal)
}

fn overlaps_of(algebra: &Algebra, newest: usize) -> Vec<Overlap> {
    let pairs = (0..=newest).flat_map(|other| [(other, newest), (newest, other)]).dedup();
    let found = pairs.filter_map(|(a, b)| {
        let (left, right) = (&algebra.rules.all[a].as_ref()?.from, &algebra.rules.all[b].as_ref()?.from);
        let shared = (1..left.len().min(right.len())).filter(|&shared| left.ends_with(&right[..shared]));
        Some(shared.map(move |shared| Reverse((left.len() + right.len() - shared, a, b, shared))))
    });
    found.flatten().collect()
}

/// The two ways to rewrite an overlap are equal.
fn resolve(algebra: &mut Algebra, Reverse((_, a, b, shared)): Overlap) -> Exact<()> {
    let (Some(left), Some(right)) = (algebra.rules.all[a].clone(), algebra.rules.all[b].clone()) else { return Ok(()) };
    let (head, tail) = (&left.from[..left.from.len() - shared], &right.from[shared..]);
    let terms = between(&[], &left.to, tail).chain(between(head, &right.to.negated(), &[])).collect();
    let relation = algebra.combination(algebra.alphabet.shape(&[head[0], tail[tail.len() - 1]]), terms)?;
    algebra.relate_both_ways(&relation)
}

/// Replaces each older rule whose word contains this rule's by what is left of it.
fn retire_multiples_of(algebra: &mut Algebra, newest: usize) -> Exact<()> {
    let Some(rule) = algebra.rules.all[newest].clone() else { return Ok(()) };
    for older in 0..newest {
        let contains = |old: &mut std::rc::Rc<Rule>| old.from.windows(rule.from.len()).any(|w| *w == *rule.from);
        let Some(old) = algebra.rules.all[older].take_if(contains) else { continue };
        algebra.rules.forget();
        let terms = between(&[], &old.to, &[]).chain([(old.from.clone(), Fraction::integer(-1))]);
        let relation = algebra.combination(old.to.shape.clone(), terms.collect())?;
        algebra.relate(&relation)?;
    }
    Ok(())
}

/// A trace may be rewritten in any rotation, and what the results differ by is zero.
/// Tries the rules' own words and the goal's traces, and says whether anything was learnt.
fn relate_rotations(algebra: &mut Algebra, goal: &Form) -> Exact<bool> {
    let known = algebra.rules.trace_rules.len();
    let square = algebra.rules.all.iter().flatten().filter(|rule| rule.to.shape.is_square());
    let traces = goal.terms.values().flat_map(Fraction::atoms).map(|atom| Word::from(algebra.alphabet.word(atom)));
    let words = square.map(|rule| rule.from.clone()).chain(traces.filter(|word| !word.is_empty())).collect_vec();
    for word in words.iter().take(400) {
        let cut = word.iter().position(|&letter| algebra.alphabet.rows(letter).is_one());
        let starts = cut.map_or(0..word.len().min(64), |cut| cut..cut + 1);
        let rotations = starts.map(|start| rotated(word, start));
        for rotation in rotations.flat_map(|rotation| [algebra.alphabet.transposed(&rotation), rotation]).collect_vec()
        {
            let Some(terms) = algebra.rewritten(&rotation)? else { continue };
            let other = algebra.trace_of_sum(&terms, &algebra.alphabet.rows(rotation[0]).clone())?;
            let relation = algebra.trace_of(word)?.minus(&other, &algebra.budget)?;
            let relation = algebra.refreshed(&relation.into())?;
            algebra.relate(&relation)?;
        }
    }
    Ok(algebra.rules.trace_rules.len() > known)
}

fn between<'a>(
    head: &'a [Letter],
    middle: &'a Form,
    tail: &'a [Letter],
) -> impl Iterator<Item = (Word, Fraction)> + 'a {
    middle
        .terms
        .iter()
        .map(move |(word, scalar)| (head.iter().chain(word).chain(tail).copied().collect(), scalar.clone()))
}
