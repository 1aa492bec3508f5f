//! A statement as it was written, so that other formulas can be read in the place of its sides.

mod passage;
mod spelling;

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

pub use self::passage::{Content, Part, Passage, Slot};
use super::build::{self, Allowance, Context};
use super::scope::Setting;
use super::{Kind, Relation, Sense, Statement};
use crate::notation::Formula;
use crate::syntax::{Assertion, Expr, Macros, Moment, Parser, Problem, Sign, Sources, Span, formula_tokens};

/// In bytes. The tree of a longer statement is not kept.
const LONGEST: u32 = 20_000;

/// Other readings that are tried for one link, beside the one that differs in all places.
const MOST_READINGS: usize = 64;

/// The files and macros, once a statement is final. A copy for each one of a manuscript would take quadratic memory.
pub(super) type Texts = Arc<OnceLock<(Sources, Macros)>>;

pub struct Written {
    assertion: Assertion,
    setting: Setting,
    texts: Texts,
    moment: Moment,
    place: Span,
}

impl std::fmt::Debug for Written {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Written").field("place", &self.place).finish_non_exhaustive()
    }
}

impl Written {
    pub(super) fn new(
        assertion: Assertion,
        setting: &Setting,
        texts: &Texts,
        moment: Moment,
        place: Span,
    ) -> Option<Arc<Self>> {
        let length: u32 =
            assertion.sides.iter().flatten().map(|side| side.span.end.saturating_sub(side.span.start)).sum();
        (length <= LONGEST)
            .then(|| Arc::new(Self { assertion, setting: setting.clone(), texts: texts.clone(), moment, place }))
    }

    fn built(
        &self,
        sources: &Sources,
        kind: Kind,
        assertion: &Assertion,
        chosen: &[Span],
    ) -> (Option<Statement>, Vec<Problem>) {
        let context = Context { sources, setting: &self.setting, allowance: &Allowance::default(), chosen };
        build::statement(context, Some(kind), assertion, self.place)
    }
}

/// A formula that has been parsed in the scope of a statement.
#[derive(Clone)]
pub struct Parsed(Expr);

/// Reads text in the scope of one statement, and under its clauses.
pub struct Rereader<'a> {
    statement: &'a Statement,
    written: &'a Written,
    sources: Sources,
    macros: Macros,
}

impl Statement {
    pub fn rereader(&self) -> Option<Rereader<'_>> {
        let written = self.written.as_deref()?;
        let (sources, macros) = written.texts.get()?;
        let macros = macros.at(self.origin.typeset.unwrap_or(written.moment));
        Some(Rereader { statement: self, written, sources: sources.clone(), macros })
    }

    /// What else a page may mean by this one link. Those that differ in the fewest places come first.
    pub fn other_readings(&self) -> impl Iterator<Item = Statement> {
        let step = self.links[0].step;
        let written = self.written.as_deref().filter(|_| self.origin.typeset.is_some());
        let readings =
            written.and_then(|written| Some((written, &written.texts.get()?.0))).map(|(written, sources)| {
                let Assertion { sides, first_step, .. } = &written.assertion;
                let (before, after) = sides.split_at(step.map_or(0, |step| step - first_step));
                let others = before.iter().chain(after.iter().skip(1).filter(|side| side.is_ok()).skip(1)).flatten();
                let is_own = |place: &Span| others.clone().all(|side| !side.span.contains(place.start));
                let places = self.ambiguous.iter().copied().filter(is_own).collect_vec();
                let faults = if places.is_empty() {
                    0
                } else {
                    written.built(sources, self.kind, &written.assertion, &[]).1.len()
                };
                let choices = places.clone().into_iter().powerset().take(MOST_READINGS).chain([places]);
                choices.filter(|chosen| !chosen.is_empty()).filter_map(move |chosen| {
                    // Only a `test` takes an equation with an operator norm.
                    let other = [self.kind, Kind::Test].into_iter().find_map(|kind| {
                        let (other, problems) = written.built(sources, kind, &written.assertion, &chosen);
                        other.filter(|_| problems.len() <= faults)
                    })?;
                    let at = other.links.iter().position(|link| link.step == step)?;
                    let (sides, links) = (other.sides[at..at + 2].to_vec(), vec![other.links[at]]);
                    Some(Statement { sides, links, range_is_stated: self.range_is_stated, ..other })
                })
            });
        readings.into_iter().flatten()
    }

    /// The left side of a link with the names of its `let`s, and an equation for each value that `where` gives.
    /// Nothing if it is too long to show.
    pub fn left_side(&self, step: Option<usize>) -> Option<(Formula, Vec<Formula>)> {
        let (rereader, link) = (self.rereader()?, self.links.iter().position(|link| link.step == step).unwrap_or(0));
        let (position, mut values) = (rereader.position(step), Vec::new());
        for (name, value) in &rereader.written.assertion.fixed {
            values.push(Formula::Chain(Box::new(rereader.alone(name)?), vec![("=", rereader.alone(value)?)]));
        }
        let side = match self.links.get(link).map(|link| link.sense) {
            Some(Sense::Limit(limit)) => limit,
            _ => self.sides[link],
        };
        // The graph has the values in it already.
        let is_own = !values.is_empty() && (self.links.is_empty() || rereader.is_equation(position));
        let before_values = rereader.side(position).filter(|_| is_own).and_then(|side| rereader.alone(&side.0));
        Some((before_values.or_else(|| self.model.as_printed(side))?, values))
    }
}

impl Rereader<'_> {
    /// Where the left side of a link stands among the sides that were written.
    pub fn position(&self, step: Option<usize>) -> usize {
        step.map_or(0, |step| step - self.written.assertion.first_step)
    }

    /// Whether `=` follows the side, and no arrow or other relation.
    pub fn is_equation(&self, position: usize) -> bool {
        self.written.assertion.signs.get(position).is_some_and(|sign| sign.0 == Sign::Exact(Relation::Equal))
    }

    /// Whether it has a `where`, which changes what a `let` means.
    pub fn has_values(&self) -> bool {
        !self.written.assertion.fixed.is_empty()
    }

    pub fn side(&self, position: usize) -> Option<Parsed> {
        self.written.assertion.sides.get(position)?.as_ref().ok().cloned().map(Parsed)
    }

    /// With `is_in_place`, it is read as the statement's own formula was, which TeX may have to print.
    pub fn parse(&mut self, text: &str, is_in_place: bool) -> Option<Parsed> {
        self.parse_under(&self.written.setting, text, is_in_place)
    }

    /// What a printed formula means, even if a `read` of the scope would take some of its tokens for another.
    pub fn meaning(&mut self, formula: &Formula) -> Option<Parsed> {
        let mut setting = self.written.setting.clone();
        setting.notation.readings = 0;
        self.parse_under(&setting, &formula.text(), false)
    }

    fn parse_under(&mut self, setting: &Setting, text: &str, is_in_place: bool) -> Option<Parsed> {
        let span = self.sources.add("", text)?;
        let is_typeset = is_in_place && self.statement.origin.typeset.is_some();
        let tokens = formula_tokens(&self.sources, &self.macros, span, is_typeset).ok()?;
        Parser::new(&self.sources, setting, &tokens, span).whole_expression().ok().map(Parsed)
    }

    /// The claim that all these are equal. With `is_limit`, the first tends to the others.
    pub fn claim(&self, sides: &[Parsed], is_limit: bool) -> Option<Statement> {
        let Assertion { growing, vanishing, fixed, conditions, restrictions, lists, .. } = &self.written.assertion;
        let sign = |at| if at == 1 && is_limit { Sign::Arrow } else { Sign::Exact(Relation::Equal) };
        let assertion = Assertion {
            sides: sides.iter().map(|side| Ok(side.0.clone())).collect(),
            signs: (1..sides.len()).map(|at| (sign(at), self.written.place)).collect(),
            first_step: 1,
            growing: if is_limit { growing.clone() } else { Vec::new() },
            vanishing: if is_limit { vanishing.clone() } else { Default::default() },
            fixed: fixed.clone(),
            conditions: conditions.clone(),
            restrictions: restrictions.clone(),
            lists: lists.clone(),
        };
        let claim = self.built(Kind::Claim, &assertion)?;
        Some(Statement { range_is_stated: self.statement.range_is_stated, ..claim })
    }

    /// As the text is read without the statement's clauses.
    pub fn formula(&mut self, text: &str) -> Option<Formula> {
        let parsed = self.parse(text, false)?;
        self.alone(&parsed.0)
    }

    fn alone(&self, expr: &Expr) -> Option<Formula> {
        let (signs, growing, vanishing, fixed, conditions, restrictions, lists) = Default::default();
        let sides = vec![Ok(expr.clone())];
        let assertion =
            Assertion { sides, signs, first_step: 1, growing, vanishing, fixed, conditions, restrictions, lists };
        self.built(Kind::Derive, &assertion).and_then(|alone| alone.model.as_printed(alone.sides[0]))
    }

    fn built(&self, kind: Kind, assertion: &Assertion) -> Option<Statement> {
        let (statement, problems) = self.written.built(&self.sources, kind, assertion, &[]);
        statement.filter(|_| problems.is_empty())
    }
}
