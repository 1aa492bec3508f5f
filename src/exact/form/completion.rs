//! Finds the relations that follow from the rules, by resolving their overlaps.
//! Push-through, Woodbury and the resolvent identity all arise this way. It need not end, so it is bounded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::rewrite::Rule;
use super::trace::rotated;
use super::{Algebra, Form, Letter, Word};
use crate::algebra::Fraction;
use crate::exact::Exact;

/// The end of one rule's word is the start of another's: the length of both together,
/// the two rules, and the length of the common part.
type Overlap = Reverse<(usize, usize, usize, usize)>;

impl Algebra {
    /// Simplifies `goal` with up to `most_rules` new rules, stopping as soon as it is zero.
    pub fn completed(&mut self, goal: &Form, most_rules: usize) -> Exact<Form> {
        let mut goal = self.refreshed(goal)?;
        let (mut overlaps, mut paired) = (BinaryHeap::new(), 0);
        let limit = self.rules.all.len() + most_rules;
        let mut length = 0;
        while !goal.is_zero() && self.rules.all.len() < limit {
            while paired < self.rules.all.len() {
                self.retire_multiples_of(paired)?;
                overlaps.extend(self.overlaps_of(paired));
                paired += 1;
            }
            let Some(overlap) = overlaps.pop() else { break };
            if overlap.0.0 > length {
                length = overlap.0.0;
                goal = self.refreshed(&goal)?;
            }
            self.resolve(overlap)?;
        }
        for _ in 0..3 {
            goal = self.refreshed(&goal)?;
            if goal.is_zero() || !self.relate_rotations(&goal)? {
                break;
            }
        }
        self.refreshed(&goal)
    }

    fn overlaps_of(&self, newest: usize) -> Vec<Overlap> {
        let pairs = (0..=newest).flat_map(|other| [(other, newest), (newest, other)]).dedup();
        let found = pairs.filter_map(|(a, b)| {
            let (left, right) = (&self.rules.all[a].as_ref()?.from, &self.rules.all[b].as_ref()?.from);
            let shared = (1..left.len().min(right.len())).filter(|&shared| left.ends_with(&right[..shared]));
            Some(shared.map(move |shared| Reverse((left.len() + right.len() - shared, a, b, shared))))
        });
        found.flatten().collect()
    }

    /// The two ways to rewrite an overlap are equal.
    fn resolve(&mut self, Reverse((_, a, b, shared)): Overlap) -> Exact<()> {
        let (Some(left), Some(right)) = (self.rules.all[a].clone(), self.rules.all[b].clone()) else { return Ok(()) };
        let (head, tail) = (&left.from[..left.from.len() - shared], &right.from[shared..]);
        let terms = between(&[], &left.to, tail).chain(between(head, &right.to.negated(), &[])).collect();
        let relation = self.combination(self.alphabet.shape(&[head[0], tail[tail.len() - 1]]), terms)?;
        self.relate_both_ways(&relation)
    }

    /// Records that a form is zero, and so its transpose.
    pub(super) fn relate_both_ways(&mut self, zero: &Form) -> Exact<()> {
        self.relate(zero)?;
        if zero.shape.is_scalar() {
            return Ok(());
        }
        let transposed = self.transpose(zero)?;
        self.relate(&transposed)
    }

    /// Replaces each older rule whose word contains this rule's by what is left of it.
    fn retire_multiples_of(&mut self, newest: usize) -> Exact<()> {
        let Some(rule) = self.rules.all[newest].clone() else { return Ok(()) };
        for older in 0..newest {
            let contains = |old: &mut std::rc::Rc<Rule>| old.from.windows(rule.from.len()).any(|w| *w == *rule.from);
            let Some(old) = self.rules.all[older].take_if(contains) else { continue };
            self.rules.forget();
            let terms = between(&[], &old.to, &[]).chain([(old.from.clone(), Fraction::integer(-1))]);
            let relation = self.combination(old.to.shape.clone(), terms.collect())?;
            self.relate(&relation)?;
        }
        Ok(())
    }

    /// A trace may be rewritten in any rotation, and what the results differ by is zero.
    /// Tries the rules' own words and the goal's traces, and says whether anything was learnt.
    fn relate_rotations(&mut self, goal: &Form) -> Exact<bool> {
        let known = self.rules.trace_rules.len();
        let square = self.rules.all.iter().flatten().filter(|rule| rule.to.shape.is_square());
        let traces = goal.terms.values().flat_map(Fraction::atoms).map(|atom| Word::from(self.alphabet.word(atom)));
        let words = square.map(|rule| rule.from.clone()).chain(traces.filter(|word| !word.is_empty())).collect_vec();
        for word in words.iter().take(400) {
            let cut = word.iter().position(|&letter| self.alphabet.rows(letter).is_one());
            let starts = cut.map_or(0..word.len().min(64), |cut| cut..cut + 1);
            let rotations = starts.map(|start| rotated(word, start));
            for rotation in rotations.flat_map(|own| [self.alphabet.transposed(&own), own]).collect_vec() {
                let Some(terms) = self.rewritten(&rotation)? else { continue };
                let other = self.trace_of_sum(&terms, &self.alphabet.rows(rotation[0]).clone())?;
                let relation = self.trace_of(word)?.minus(&other, &self.budget)?;
                let relation = self.refreshed(&relation.into())?;
                self.relate(&relation)?;
            }
        }
        Ok(self.rules.trace_rules.len() > known)
    }
}

fn between<'a>(
    head: &'a [Letter],
    middle: &'a Form,
    tail: &'a [Letter],
) -> impl Iterator<Item = (Word, Fraction)> + 'a {
    middle.terms.iter().map(move |(word, own)| (head.iter().chain(word).chain(tail).copied().collect(), own.clone()))
}
