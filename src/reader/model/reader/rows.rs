//! Makes statements of the rows of a display.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Reader, kind};
use crate::model::scope::{Entry, Meaning, base_of_mark};
use crate::model::{Implication, Kind, Op, Origin, Relation, Statement, SymbolId};
use crate::syntax::problem::{Ambiguous, BadDisplay, Cause};
use crate::syntax::{
    Caveat, Clauses, Definition, Diagnostic, Head, Keyword, Link, Names, NewName, Problem, Result, Row, Span,
    Subscript, Term, Token,
};

/// Each statement of a longer display has only its own lines as its source.
const LONGEST_SHARED_SOURCE: usize = 4000;

/// The statement that takes some rows.
#[derive(Clone, Copy)]
struct Taker<'t> {
    head: &'t Head,
    origin: &'t Origin,
}

impl Reader<'_> {
    /// Does some reading, and gives its statements and errors, which the document does not get.
    pub(super) fn trial(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> (Vec<Statement>, Vec<Diagnostic>) {
        let outer = std::mem::take(&mut self.document);
        let result = read(self);
        self.report(result);
        let inner = std::mem::replace(&mut self.document, outer);
        (inner.statements, inner.errors)
    }

    /// With `may_define`, a row whose left side is new defines it. Tells whether any row was something else.
    pub(super) fn take(
        &mut self,
        head: &Head,
        clauses: &Clauses,
        mut rows: Vec<Row>,
        origin: &Origin,
        may_define: bool,
    ) -> bool {
        let (taker, compares) = (Taker { head, origin }, !matches!(head.keyword, Keyword::Let | Keyword::Derive));
        let definer = Taker { head: &Head { keyword: Keyword::Let, ..head.clone() }, origin };
        let (mut premises, mut has_claim) = (Vec::new(), false);
        let (mut values, mut recalled) = (FxHashSet::default(), Vec::new());
        rows.iter_mut().for_each(|row| self.bound_dimensions(row));
        if compares && origin.source.is_some() && self.has_distant_premise(&rows) {
            rows.iter_mut().for_each(|row| _ = row.clauses.caveat.get_or_insert(Caveat::Neighbour));
        }
        if compares && origin.source.is_some() {
            self.doubt_neighbours(&mut rows);
        }
        let groups: Vec<_> = rows.chunk_by(|_, next| next.link == Link::Beside).collect();
        for (at, group) in groups.iter().enumerate() {
            let is_implied = compares && group[0].link == Link::Implied;
            let is_premise = compares && groups.get(at + 1).is_some_and(|next| next[0].link == Link::Implied);
            let (mut claims, first_recalled) = (Vec::new(), recalled.len());
            for mut row in group.iter().cloned() {
                // In "a = b, where b = c", the second equation defines a new name, or recalls a definition.
                let is_printed = origin.source.is_some();
                let is_value = |value: &Row| {
                    is_printed
                        && value.left_side().is_some()
                        && (values.contains(&value.span.start) || !self.starts_with_free(value))
                };
                for value in row.clauses.take_values(is_value) {
                    match self.defines(&value) {
                        _ if !values.insert(value.span.start) => {}
                        true => self.state(definer, &value),
                        false if compares => recalled.push(value),
                        false => {}
                    }
                }
                if is_printed && row.has_extremum() && self.may_be_constrained(&row, &rows) {
                    if head.keyword == Keyword::Let || (may_define && self.defines(&row)) {
                        self.report(Err(Problem::new(row.span, BadDisplay::ConstrainedMinimum)));
                        continue;
                    }
                    row.clauses.caveat.get_or_insert(Caveat::Neighbour);
                }
                if rows.len() == 1 && (head.keyword == Keyword::Let || (may_define && self.defines(&row))) {
                    row.clauses.drop_asides();
                }
                match may_define && self.defines(&row) && !self.may_restrict_indices(&row) {
                    true => self.define_if_readable(definer, &row),
                    false => claims.push(row),
                }
            }
            if let Some(row) = claims
                .iter()
                .find(|row| compares && !is_premise && row.link == Link::Beside && self.may_be_condition(row))
            {
                let problem = Problem::new(row.tokens[0].span(), Ambiguous::ConditionOrEquation);
                self.report(Err(problem));
                claims.clear();
            }
            let mut beside = claims
                .iter()
                .filter(|row| row.link == Link::Beside || claims.len() > 1)
                .chain(&recalled[first_recalled..]);
            if compares && !is_premise && origin.source.is_some() && beside.any(|row| self.may_be_constraint(row)) {
                for row in claims.iter_mut().chain(&mut recalled[first_recalled..]) {
                    row.clauses.caveat.get_or_insert(Caveat::Neighbour);
                }
            }
            claims.iter_mut().for_each(|row| row.clauses.extend(clauses));
            let earlier = std::mem::replace(&mut premises, claims.clone());
            let owns_premises = at > 0 && !matches!(groups[at - 1][0].link, Link::Implied | Link::Earlier);
            for (index, row) in claims.iter().enumerate().filter(|(_, row)| row.link != Link::Earlier) {
                has_claim |= is_implied || !is_premise;
                if is_implied && !earlier.is_empty() {
                    self.imply(taker, &earlier, row, owns_premises && index == 0);
                } else if is_implied || !is_premise {
                    self.state(taker, row);
                }
            }
        }
        let claimer = Taker { head: &Head { keyword: Keyword::Claim, ..head.clone() }, origin };
        for mut row in recalled {
            row.clauses.extend(clauses);
            self.state(claimer, &row);
            has_claim = true;
        }
        has_claim
    }

    /// A row such as `N = n`, `N > n` or `b' b = 1` may be a condition of all the others, wherever it stands.
    /// A row with no relation may belong to the one above it.
    fn doubt_neighbours(&self, rows: &mut [Row]) {
        if rows.len() < 2 || rows.iter().any(|row| row.link == Link::Implied) {
            return;
        }
        let is_condition = |row: &Row| {
            let both = || self.assertion(Some(Kind::Claim), &row.tokens, row.span);
            !row.has_mean()
                && row.clauses.is_empty()
                && both().is_ok_and(|both| {
                    let is_on_sizes = both.model.symbols.is_empty() && both.is_inequality();
                    !both.is_random() && (is_on_sizes || self.may_be_condition(row) || self.may_be_constraint(row))
                })
        };
        let conditions: Vec<_> = (0..rows.len()).filter(|&at| is_condition(&rows[at])).take(2).collect();
        let has_mean = rows.iter().any(Row::has_mean);
        for at in 0..rows.len() {
            if conditions.iter().any(|&other| other != at || has_mean) {
                rows[at].clauses.caveat.get_or_insert(Caveat::Neighbour);
            } else if rows.get(at + 1).is_some_and(|next| !next.has_relation()) && !rows[at].is_closed() {
                rows[at].clauses.caveat.get_or_insert(Caveat::LooseRow);
            }
        }
    }

    /// Whether a condition or an equation follows the row, which may confine the variable of its minimum.
    fn may_be_constrained(&self, row: &Row, rows: &[Row]) -> bool {
        let mut later = rows.iter().filter(|other| other.span.start > row.span.start);
        let may_confine = |other: &Row| other.link != Link::Implied && !other.has_extremum() && !self.defines(other);
        row.clauses.has_condition() || later.next().is_some_and(may_confine)
    }

    /// A list of a dimension's values is a condition.
    fn bound_dimensions(&self, row: &mut Row) {
        for list in std::mem::take(&mut row.clauses.lists) {
            if self.assertion(Some(Kind::Derive), &[list.index], row.span).is_ok_and(|index| is_free(&index)) {
                row.clauses.require(list.condition());
            } else {
                row.clauses.lists.push(list);
            }
        }
    }

    /// A condition at the end of a display may be meant for all the rows that have none.
    pub(super) fn doubt_earlier_rows(&self, rows: &mut [Row]) {
        let is_restricted = |row: &Row| {
            let mut row = row.clone();
            self.bound_dimensions(&mut row);
            let is_value = |value: &Row| value.left_side().is_some() && !self.starts_with_free(value);
            let values = row.clauses.take_values(is_value);
            !row.clauses.is_empty() || values.iter().any(|value| !self.defines(value) && self.may_be_constraint(value))
        };
        let Some(start @ 1..) = rows.iter().rposition(|row| row.link != Link::Beside) else { return };
        let (earlier, last) = rows.split_at_mut(start);
        let is_condition =
            |row: &Row| self.may_be_condition(row) || (!self.defines(row) && self.may_be_constraint(row));
        if last.iter().any(is_restricted) || last[1..].iter().any(is_condition) {
            for row in earlier.iter_mut().filter(|row| !is_restricted(row)) {
                row.clauses.caveat.get_or_insert(Caveat::LaterCondition);
            }
        }
    }

    /// Whether its left side is one name or function that has no meaning yet.
    pub(super) fn defines(&self, row: &Row) -> bool {
        row.starts_with_one_name(&self.scope.sources)
            && row.left_side().is_some_and(|left| {
                let left = self.parser(left, row.span).without_entries().whole_expression();
                left.ok().is_none_or(|left| match &left.term {
                    Term::Pi => true,
                    Term::Call(call) => call.function.is_common_name(),
                    term => self.is_first_start(term),
                })
            })
            && self.parser(&row.tokens, row.span).definitions().is_ok_and(|new| {
                // `f'` and `f^{-1}` have their meaning from `f`.
                let key = &*new[0].name.key;
                [key].into_iter().chain(base_of_mark(key)).all(|key| self.scope.setting.parameters(key) == 0)
                    && !self.is_about_entry(row, &new[0])
            })
    }

    /// As `w_0` is, after a `w_{s+1}` that has no start yet.
    fn is_first_start(&self, term: &Term) -> bool {
        let Term::Member(member) = term else { return false };
        self.scope.setting.get(&member.0).is_some_and(|family| {
            matches!((&family.meaning, &member.1), (Meaning::Let(body), Subscript::Number(..=1)) if body.shift > 0)
                && self.scope.setting.starts(family).is_empty()
        })
    }

    /// Beside a vector `w`, the display `w_1 = ...` names another vector. It is about entries if its right side
    /// has some too, or if it says which it means.
    fn is_about_entry(&self, row: &Row, Definition { name, parameters, formula, .. }: &Definition) -> bool {
        let left = row.left_side().and_then(|left| self.parser(left, row.span).whole_expression().ok());
        let is_plain = |indices| {
            let parser = self.parser(&row.tokens[formula.clone()], row.span).without_entries();
            parser.within(self.scope.setting.notation, indices, parameters.clone()).whole_expression().is_ok()
        };
        match left.map(|left| left.term) {
            Some(term) if self.is_first_start(&term) => false,
            // Beside a family of `N` members, `x_{N+1} = ...` names one more.
            Some(Term::Member(member)) if matches!(member.1, Subscript::Count(..)) => {
                matches!(self.scope.setting.get(&member.0), Some(Entry { meaning: Meaning::Let(_), .. }))
            }
            Some(Term::Member(_)) => true,
            Some(Term::Entry(entry)) => {
                let has_index = entry.subscripts.iter().any(|at| matches!(at, Some(Subscript::Index(_))));
                let indices = name.as_members().map(|member| member.1).collect();
                ((has_index && row.clauses.has_condition()) || !is_plain(indices))
                    && self.assertion(Some(Kind::Claim), &row.tokens, row.span).is_ok()
            }
            _ => false,
        }
    }

    fn starts_with_free(&self, row: &Row) -> bool {
        let left = row.left_side().and_then(|left| self.assertion(Some(Kind::Derive), left, row.span).ok());
        left.is_some_and(|left| is_free(&left))
    }

    /// As a claim, `N = 2n` could not hold, whatever the value of the right side.
    fn may_be_condition(&self, row: &Row) -> bool {
        let both = || self.assertion(Some(Kind::Claim), &row.tokens, row.span);
        self.may_restrict_indices(row)
            || self.starts_with_free(row)
                && !both().is_ok_and(|both| both.model.needed(&both.sides[1..]).contains(&both.sides[0]))
    }

    /// As `i = j` does, beside another equation.
    fn may_restrict_indices(&self, row: &Row) -> bool {
        row.link == Link::Beside && self.parser(&row.tokens, row.span).is_equation_of_indices()
    }

    /// Such as `b' b = 1`: a constant value for a formula in fixed symbols that no definition ties together.
    /// What cannot be read may be one too.
    fn may_be_constraint(&self, row: &Row) -> bool {
        !row.has_mean()
            && self.assertion(Some(Kind::Claim), &row.tokens, row.span).ok().is_none_or(|both| {
                let model = &both.model;
                let is_symbol = |node: &_| matches!(model.node(*node).op, Op::Symbol(_));
                !both.is_random()
                    && model.abbreviations.is_empty()
                    && !model.symbols.is_empty()
                    && !model.needed(&both.sides[1..]).iter().any(is_symbol)
            })
    }

    /// Whether an equation may be a condition of more than the one row after it, as in a system that an arrow solves.
    fn has_distant_premise(&self, rows: &[Row]) -> bool {
        let Some(arrow) = rows.iter().rposition(|row| row.link == Link::Implied) else { return false };
        let may_be_premise = |row: &Row| row.link != Link::Implied && !row.has_mean() && !self.defines(row);
        rows.iter().filter(|row| row.link != Link::Beside).count() > 2 && rows[..arrow].iter().any(may_be_premise)
    }

    fn state(&mut self, taker: Taker, row: &Row) {
        if let Some(fault) = &row.clauses.fault {
            return self.report(Err(fault.clone()));
        }
        let label = taker.head.label.clone().or_else(|| row.labels.first().cloned());
        let first = self.document.statements.len();
        let result =
            self.with_formula(&Head { label, ..taker.head.clone() }, &row.spelled(), &row.clauses.lists, row.span);
        let is_of_negation = |problem: &Problem| Some(problem.span) == row.clauses.negated;
        self.report(
            result.map_err(|it| if is_of_negation(&it) { Problem::new(row.span, BadDisplay::Case) } else { it }),
        );
        let captured = self.document.statements[first..].iter().find_map(|statement| match &statement.caveat {
            Some(Caveat::CapturedArgument { text }) if taker.origin.source.is_some() => Some(text.clone()),
            _ => None,
        });
        if let Some(text) = captured {
            self.document.statements.truncate(first);
            self.report(Err(Problem::new(row.span, Ambiguous::CapturedArgument { text })));
        }
        // Of two matrices, neither need be the greater.
        let orders_matrices = |statement: &Statement| {
            let mut orders = statement.hypotheses.iter().filter(|it| it.relation != Relation::Equal);
            orders.any(|it| !statement.model.node(it.left).shape.is_scalar())
        };
        if row.clauses.negated.is_some() && self.document.statements[first..].iter().any(orders_matrices) {
            self.document.statements.truncate(first);
            self.report(Err(Problem::new(row.span, BadDisplay::Case)));
        }
        let mut origin = Origin { row: row.span, ..taker.origin.clone() };
        if origin.source.as_ref().is_some_and(|source| source.len() > LONGEST_SHARED_SOURCE) {
            origin.source = Some(self.scope.sources.text(row.span.to(row.tokens[row.tokens.len() - 1].span())).into());
        }
        let may_assign = origin.is_of_all && taker.head.keyword != Keyword::Let && row.link != Link::Implied;
        let is_unsure = matches!(row.clauses.caveat, Some(Caveat::NarrowSpace | Caveat::LooseRow));
        if (taker.head.keyword == Keyword::Let && is_unsure)
            || (may_assign && row.assigns() && row.left_side().is_some_and(|left| self.is_name(left)))
        {
            self.doubt_definition(row);
        }
        let is_iterate = may_assign
            && row.marked_name().is_some_and(|name| {
                self.assertion(Some(Kind::Derive), name, row.span).is_ok_and(|name| is_free(&name))
            });
        for statement in &mut self.document.statements[first..] {
            let assigns =
                may_assign && (row.assigns() || ((is_iterate || is_free(statement)) && !statement.is_random()));
            let own = statement.caveat.take().or(assigns.then_some(Caveat::Assignment));
            (statement.origin, statement.caveat) = (origin.clone(), row.clauses.caveat.clone().or(own));
        }
    }

    /// Whether it may give a defined name another formula: the text `announces` that, or the formula has the name
    /// itself or a further symbol.
    pub(super) fn may_redefine(&self, row: &Row, announces: bool) -> bool {
        let Some(left) = row.left_side().filter(|left| self.is_name(left)) else { return false };
        let Ok(name) = self.assertion(Some(Kind::Derive), left, row.span) else { return false };
        let free_symbols = |Statement { model, sides, .. }: &Statement| {
            let is_free = |&at: &usize| sides.iter().any(|&side| model.names_freely(side, SymbolId(at)));
            (0..model.symbols.len()).filter(is_free).count()
        };
        let has_further_symbol = |both: Statement| free_symbols(&both) > free_symbols(&name);
        !matches!(name.model.node(name.sides[0]).op, Op::Symbol(_) | Op::Dim(_))
            && row.clauses.is_empty()
            && (announces
                || row.is_update()
                || self.assertion(Some(Kind::Claim), &row.tokens, row.span).is_ok_and(has_further_symbol))
    }

    fn is_name(&self, tokens: &[Token]) -> bool {
        let formula = self.parser(tokens, Span::default()).whole_expression();
        formula.is_ok_and(|formula| matches!(formula.term, Term::Name(_) | Term::Apply(_)))
    }

    /// No later formula that has the name on the left of this row is refuted.
    pub(super) fn doubt_definition(&mut self, row: &Row) {
        if let Some(name) = self.parser(&row.tokens, row.span).intended_names().into_iter().next() {
            self.scope.setting.doubtful.insert_mut(name.key);
        }
    }

    /// Where the formula cannot be read, the name is left for a later display to define.
    fn define_if_readable(&mut self, definer: Taker, row: &Row) {
        let (setting, errors) = (self.scope.setting.clone(), self.document.errors.len());
        self.state(definer, row);
        let is_faulty =
            |name: &NewName| matches!(self.scope.setting.get(&name.key), Some(Entry { meaning: Meaning::Faulty, .. }));
        if self.document.errors.len() > errors
            && self.parser(&row.tokens, row.span).intended_names().iter().any(is_faulty)
        {
            self.scope.setting = setting;
        }
    }

    /// The one statement of a row, or the first thing that is wrong with it.
    fn attempt(&mut self, taker: Taker, row: &Row) -> std::result::Result<Statement, Option<Box<Cause>>> {
        let (mut statements, errors) = self.trial(|reader| {
            reader.state(taker, row);
            Ok(())
        });
        let cause = errors.into_iter().next().map(|error| Box::new(error.cause));
        statements.pop().filter(|_| cause.is_none()).ok_or(cause)
    }

    /// Whether the premises are proved is known only later, so the conclusion is read both ways.
    fn imply(&mut self, taker: Taker, premises: &[Row], conclusion: &Row, owns_premises: bool) {
        let mut conditional = conclusion.clone();
        premises.iter().for_each(|premise| conditional.require(premise));
        let claimer = Taker { head: &Head { keyword: Keyword::Claim, ..taker.head.clone() }, ..taker };
        let premises =
            premises.iter().map(|premise| self.attempt(claimer, premise)).collect::<std::result::Result<Vec<_>, _>>();
        let note = "what stands before the arrow is not proved, and is taken as a condition";
        let first = self.document.statements.len();
        let Ok(mut premises) = premises else {
            self.state(taker, &conditional);
            return self.document.statements[first..]
                .iter_mut()
                .for_each(|statement| statement.notes.push(note.into()));
        };
        premises.iter_mut().for_each(|premise| premise.caveat = Some(Caveat::Premise));
        let mut conditional = self.attempt(taker, &conditional);
        conditional.iter_mut().for_each(|statement| statement.notes.push(note.into()));
        self.state(taker, conclusion);
        if let Some(statement) = self.document.statements.get_mut(first).filter(|_| kind(taker.head.keyword).is_some())
        {
            statement.origin.implication = Some(Arc::new(Implication { premises, owns_premises, conditional }));
        }
    }
}

/// Whether it is one dimension, or one symbol that is not random.
fn is_free(formula: &Statement) -> bool {
    match formula.model.node(formula.sides[0]).op {
        Op::Symbol(symbol) => formula.model.symbol(symbol).law.is_none(),
        ref op => matches!(op, Op::Dim(_)),
    }
}
