//! Hypotheses and printed conditions at a point: clauses parted by `, `, and alternatives parted by `; or `.

use itertools::Itertools;

use super::formula::{mentions, words};
use super::gap::{Found, Gap};
use super::point::Point;
use super::symbol::DIMS;

pub const FULL_RANK: &str = " has full rank";
pub const HELD_FIXED: &str = " held fixed as ";
const FINITE: &str = "finite moments ";
pub const DEFINED: &str = "values at which it is defined";

pub fn is_about_dims(text: &str) -> bool {
    words(text).all(|word| DIMS.contains(&word))
}

/// Whether it has an index that no sum binds. One that a sum binds may be numbered, as `i3` is.
fn is_about_each_member(clause: &str) -> bool {
    let has = |index: &str| mentions(clause, index) || mentions(clause, &index.repeat(2));
    ["i", "j"].iter().any(|index| has(index) && !clause.contains(&format!("sum({index}")))
}

/// A comma inside brackets parts no clauses.
pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split(move |own| {
        depth += i32::from("([{".contains(own)) - i32::from(")]}".contains(own));
        own == ',' && depth == 0
    });
    parts.map(str::trim).filter(|clause| !clause.is_empty())
}

impl Point {
    /// Whether it meets those clauses of the condition that pass the test. Nothing if the evaluator cannot tell.
    pub fn meets_those(&self, condition: &str, counts: impl Fn(&str) -> bool) -> Option<bool> {
        // Truth in three values, ordered so that `and` is the least and `or` the greatest.
        const TRUTH: [Option<bool>; 3] = [Some(false), None, Some(true)];
        let truth = |clause| match self.holds(clause) {
            Ok(true) => 2,
            Err(Gap::Beyond) => 1,
            _ => 0,
        };
        // After `n <= 1`, a clause may have a shape only at that size.
        let all = |part| {
            let truths = clauses(part).filter(|clause| counts(clause)).map(truth);
            truths.take_while_inclusive(|&truth| truth > 0).min().unwrap_or(2)
        };
        TRUTH[condition.split("; or ").map(all).max().unwrap_or(2)]
    }

    pub fn meets(&self, condition: &str) -> bool {
        self.meets_those(condition, |_| true) == Some(true)
    }

    /// A point may neither certainly meet a condition nor certainly miss it.
    pub fn misses(&self, condition: &str) -> bool {
        self.meets_those(condition, |_| true) == Some(false)
    }

    fn holds(&self, clause: &str) -> Found<bool> {
        let lacks = |word| !self.values.keys().any(|name| name.split('_').next() == Some(word)) && !self.is_fixed(word);
        if clause == DEFINED || clause.contains(HELD_FIXED) || clause.starts_with(FINITE) {
            return Ok(true);
        } else if is_about_each_member(clause)
            || words(clause).any(|word| self.symbols.iter().any(|symbol| symbol.name == word) && lacks(word))
        {
            return Err(Gap::Beyond);
        } else if let Some(formula) = clause.strip_suffix(FULL_RANK) {
            let matrix = self.value(formula)?;
            return Ok(matrix.rank()? == matrix.rows.min(matrix.cols));
        }
        let relations = [" >= ", " <= ", " != ", " > ", " < ", " = "];
        let parts = relations.into_iter().find_map(|relation| Some((relation, clause.split_once(relation)?)));
        let (relation, (left, right)) = parts.unwrap_or_else(|| panic!("`{clause}` is no clause"));
        self.related(left, relation.trim(), right)
    }

    /// Sides that do not exist are in no relation. Nothing if the evaluator cannot tell.
    pub fn compares(&self, left: &str, relation: &str, right: &str) -> Option<bool> {
        match self.related(left, relation, right) {
            Err(Gap::Beyond) => None,
            found => Some(found == Ok(true)),
        }
    }

    /// Matrices are in the Loewner order.
    pub fn related(&self, left: &str, relation: &str, right: &str) -> Found<bool> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let excess = if relation.contains('<') { right.minus(&left) } else { left.minus(&right) };
        match relation {
            _ if excess.is_zero() => Ok(relation != "!=" && relation.contains('=')),
            "=" | "!=" if excess.is_nonzero() => Ok(relation == "!="),
            "=" | "!=" => Err(Gap::Beyond),
            "<" | ">" => Ok(excess.least_sign()?.is_gt()),
            _ => Ok(excess.least_sign()?.is_ge()),
        }
    }
}
