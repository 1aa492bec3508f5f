//! Statements that choose among the displays of a manuscript: all of them, or one by its label or number.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Mode, Reader, kind};
use crate::model::{Display, Fate, Manuscript, Origin, Scope, Statement, guesses};
use crate::syntax::problem::BadDisplay;
use crate::syntax::{
    Caveat, Clauses, Directive, Format, Head, Keyword, Lexer, Link, Mathematics, Problem, Result, Row, Span, Token,
};
use crate::syntax::{limits, pasted_rows, rows, spell};

/// The displays of a manuscript that was read.
pub(super) struct Displays {
    pub name: String,
    pub displays: Vec<Display>,
    pub inline: Vec<(usize, Mathematics)>,
    /// They are the subject of this reading, which does more than use the declarations.
    pub is_listed: bool,
}

/// The clauses that hold for one display, whichever statement takes it.
#[derive(Clone, Default)]
pub(super) struct Restriction {
    clauses: Clauses,
    notes: Vec<String>,
}

/// Finds one display again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shown {
    pub manuscript: usize,
    pub at: usize,
}

impl Reader<'_> {
    fn display(&mut self, shown: Shown) -> &mut Display {
        &mut self.manuscripts[shown.manuscript].displays[shown.at]
    }

    /// The lexer does not know the directives, which may be names. `pending` has the statements that it ran together.
    pub(super) fn next_statement(&self, lexer: &mut Lexer, pending: &mut Vec<Vec<Token>>) -> Option<Vec<Token>> {
        if pending.is_empty() {
            let (mut tokens, mut ends) = (lexer.statement(&self.scope.sources)?, vec![0]);
            while let Some(rest @ [first, ..]) = ends.last().map(|&end| &tokens[end..]) {
                ends.push(tokens.len() - rest.len() + self.parser(rest, first.span()).statement_length());
            }
            pending.extend(ends[1..ends.len() - 1].iter().rev().map(|&end| tokens.split_off(end)));
            pending.push(tokens);
        }
        pending.pop()
    }

    /// Carries out a statement that is about displays, if these tokens are one.
    pub(super) fn about_displays(&mut self, tokens: &[Token], mode: Mode) -> Option<Result<()>> {
        let place = tokens[0].span();
        let in_manuscript = mode.format != Format::Wick;
        let written = |reader: &Self, clauses: usize| {
            spell(&reader.scope.sources, &reader.scope.macros, tokens[clauses..].to_vec())
                .map(|tokens| Clauses::written(&tokens))
        };
        Some(match self.parser(tokens, place).directive() {
            Some(Directive::All(head, clauses)) => written(self, clauses).and_then(|clauses| match in_manuscript {
                true => {
                    self.progress.all = Some((head, clauses));
                    Ok(())
                }
                false => self.claim_all(&head, &clauses, mode),
            }),
            Some(Directive::Reference(head, ..)) if mode.declarations_only && head.keyword != Keyword::Let => Ok(()),
            Some(Directive::Reference(head, name, clauses)) => {
                written(self, clauses).and_then(|clauses| self.take_reference(&head, name, &clauses))
            }
            Some(Directive::Skip(Some(name), reason)) => self.find(name).map(|shown| {
                self.retract(shown);
                self.display(shown).fate = Fate::Skipped(reason);
            }),
            Some(Directive::Restrict(name, clauses)) => {
                written(self, clauses).and_then(|clauses| self.restrict(name, &clauses))
            }
            Some(Directive::Skip(None, reason)) if in_manuscript => {
                self.progress.skip = Some(reason);
                Ok(())
            }
            Some(Directive::End) if in_manuscript => {
                self.progress.all = None;
                Ok(())
            }
            Some(_) => Err(Problem::new(place, BadDisplay::OutsideManuscript)),
            None => return self.pasted(tokens, mode),
        })
    }

    /// A claim whose formula has the layout of a display.
    fn pasted(&mut self, tokens: &[Token], mode: Mode) -> Option<Result<()>> {
        let head = self.parser(tokens, tokens[0].span()).head().ok().filter(|head| kind(head.keyword).is_some())?;
        self.progress.is_reserved |= mode.declarations_only && head.lacks_formula;
        if mode.declarations_only || head.lacks_formula || head.keyword == Keyword::Derive {
            return None;
        }
        let rows = pasted_rows(&self.scope.sources, &self.scope.macros, &tokens[head.length..]).transpose()?;
        Some(rows.map(|mut rows| {
            rows.iter_mut().for_each(|row| (row.span, row.labels) = (head.span, Vec::new()));
            self.take(&head, &Clauses::default(), rows, &Origin::default(), false);
        }))
    }

    /// Makes these the displays that the next file takes, as if it had used their manuscript.
    pub(in crate::model) fn with_displays(mut self, name: &str, displays: Vec<Display>) -> Self {
        self.used_manuscript = Some(self.manuscripts.len());
        self.manuscripts.push(Displays { name: name.into(), displays, inline: Vec::new(), is_listed: true });
        self
    }

    /// The manuscript that a `\ref` or a `claim all` is about.
    fn subject(&mut self, place: Span) -> Result<usize> {
        let subject = self.used_manuscript.ok_or_else(|| Problem::new(place, BadDisplay::NoManuscript))?;
        self.manuscripts[subject].is_listed = true;
        Ok(subject)
    }

    /// A label comes before a number.
    fn find(&mut self, name: Span) -> Result<Shown> {
        let manuscript = self.subject(name)?;
        let (text, Displays { displays, name: file, .. }) =
            (self.scope.sources.text(name).trim(), &self.manuscripts[manuscript]);
        let mut labelled =
            displays.iter().enumerate().filter(|(_, display)| display.place.labels.iter().any(|label| label == text));
        let numbered = || text.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < displays.len());
        match (labelled.next(), labelled.next()) {
            (Some((_, first)), Some((_, second))) => {
                let (first, second) = (first.place.number, second.place.number);
                Err(Problem::new(name, BadDisplay::RepeatedLabel { first, second }))
            }
            (found, _) => {
                found.map(|found| found.0).or_else(numbered).map(|at| Shown { manuscript, at }).ok_or_else(|| {
                    Problem::new(name, BadDisplay::UnknownLabel { file: file.to_string(), displays: displays.len() })
                })
            }
        }
    }

    fn restrict(&mut self, name: Span, clauses: &Clauses) -> Result<()> {
        let shown = self.find(name)?;
        if matches!(self.display(shown).fate, Fate::Claimed | Fate::Taken | Fate::Unreadable(_)) {
            return Err(Problem::new(name, BadDisplay::TakenAlready));
        }
        let restriction = self.restrictions.entry(shown).or_default();
        restriction.clauses.extend(clauses);
        restriction.notes.extend(guesses::of_line(&self.scope.sources, name));
        Ok(())
    }

    /// Like `take`, with what `restrict` has said of the display.
    fn take_restricted(
        &mut self,
        shown: Shown,
        head: &Head,
        clauses: &Clauses,
        rows: Vec<Row>,
        origin: &Origin,
    ) -> bool {
        let Restriction { clauses: mut all, notes } = self.restrictions.get(&shown).cloned().unwrap_or_default();
        // A text hardly lists all that its formula needs, so a `restrict` does not claim that the sides exist.
        let only_narrows = all.has_condition()
            && !clauses.has_condition()
            && !rows.iter().any(|row| row.clauses.has_condition())
            && self.scope.setting.assumptions.is_empty();
        all.extend(clauses);
        let first = self.document.statements.len();
        let has_claim = self.take(head, &all, rows, origin, origin.is_of_all);
        let restrict = |statement: &mut Statement| {
            statement.notes.extend(notes.clone());
            statement.range_is_stated &= !only_narrows;
        };
        for statement in &mut self.document.statements[first..] {
            restrict(statement);
            if let Some(implication) = statement.origin.implication.as_mut().map(Arc::make_mut) {
                implication.premises.iter_mut().chain(&mut implication.conditional).for_each(restrict);
            }
        }
        has_claim
    }

    /// Takes back what `claim all` made of a display.
    fn retract(&mut self, shown: Shown) {
        let Display { place, fate, .. } = self.display(shown).clone();
        if matches!(fate, Fate::Claimed | Fate::Unreadable(_)) {
            let is_of_it = |origin: &Origin| origin.display.as_ref().is_some_and(|other| Arc::ptr_eq(other, &place));
            self.document.statements.retain(|statement| !is_of_it(&statement.origin));
        }
    }

    fn take_reference(&mut self, head: &Head, name: Span, clauses: &Clauses) -> Result<()> {
        let shown = self.find(name)?;
        let Display { mathematics, fate, .. } = self.display(shown).clone();
        let mathematics = mathematics.ok_or_else(|| Problem::new(name, BadDisplay::UnknownLayout))?;
        let (label, mut rows) =
            (self.scope.sources.text(name).trim().to_owned(), self.rows(&mathematics, Some(shown))?);
        let is_whole =
            rows.len() == 1 || !mathematics.numbers_rows || !rows.iter().any(|row| row.labels.contains(&label));
        if !is_whole {
            let lines = rows.chunk_by(|_, next| matches!(next.link, Link::Beside | Link::Column | Link::Implied));
            rows = lines.filter(|line| line.iter().any(|row| row.labels.contains(&label))).flatten().cloned().collect();
        }
        if head.keyword == Keyword::Let && matches!(fate, Fate::Defines) {
            rows.retain(|row| self.defines(row));
        }
        if is_whole {
            self.retract(shown);
            self.display(shown).fate = if head.keyword == Keyword::Let { Fate::Defines } else { Fate::Taken };
        } else {
            // The other rows are still left to `claim all`.
            self.taken_rows.extend(rows.iter().map(|row| row.span.start));
            let is_taken = |origin: &Origin| origin.is_of_all && self.taken_rows.contains(&origin.row.start);
            self.document.statements.retain(|statement| !is_taken(&statement.origin));
        }
        self.take_restricted(shown, head, clauses, rows, &self.origin(&mathematics, Some(shown)));
        Ok(())
    }

    fn claim_all(&mut self, head: &Head, clauses: &Clauses, mode: Mode) -> Result<()> {
        let manuscript = self.subject(head.span)?;
        for at in 0..self.manuscripts[manuscript].displays.len() {
            self.claim_if_untaken(Shown { manuscript, at }, head, clauses, mode.declarations_only);
        }
        Ok(())
    }

    /// What cannot be read here is no error, and is kept as the reason that the display is unchecked.
    pub(super) fn claim_if_untaken(&mut self, shown: Shown, head: &Head, clauses: &Clauses, definitions_only: bool) {
        let Display { mathematics: Some(mathematics), fate: Fate::Untaken, .. } = self.display(shown).clone() else {
            return;
        };
        let (mut has_relation, mut has_claim, mut is_second_half) = (true, false, false);
        let mut has_earlier_premise = false;
        let (statements, causes) = self.trial(|reader| {
            let mut rows = reader.rows(&mathematics, Some(shown))?;
            has_earlier_premise = rows[0].link == Link::Earlier && !rows[0].has_mean();
            is_second_half = rows.first().is_some_and(Row::starts_in_the_middle);
            reader.check_whole(shown, &rows)?;
            has_relation = rows.iter().any(Row::has_relation);
            if has_relation && !rows[0].has_relation() {
                return Err(Problem::new(rows[0].span, BadDisplay::Constraints));
            }
            rows.retain(|row| has_relation && !reader.taken_rows.contains(&row.span.start));
            if let Some(first) = rows.first_mut()
                && reader.may_redefine(first, announces_definition(reader.scope.sources.around(mathematics.whole).0))
            {
                first.make_assignment();
            }
            let origin = Origin { is_of_all: true, ..reader.origin(&mathematics, Some(shown)) };
            has_claim = reader.take_restricted(shown, head, clauses, rows, &origin);
            Ok(())
        });
        self.display(shown).fate = match () {
            () if definitions_only && (has_claim || !causes.is_empty() || !has_relation) => Fate::Untaken,
            () if !causes.is_empty() => Fate::Unreadable(causes),
            () if !has_relation => Fate::NoRelation,
            () if has_claim => Fate::Claimed,
            () => Fate::Defines,
        };
        if has_earlier_premise {
            let earlier = self.display(Shown { at: shown.at - 1, ..shown }).place.clone();
            let is_of_it = |origin: &Origin| origin.display.as_ref().is_some_and(|place| Arc::ptr_eq(place, &earlier));
            let statements = self.document.statements.iter_mut().rev().take_while(|last| is_of_it(&last.origin));
            for statement in statements.filter(|last| last.origin.is_of_all && last.origin.implication.is_none()) {
                statement.caveat.get_or_insert(Caveat::Premise);
            }
        }
        self.document.statements.extend(statements.into_iter().filter(|_| !definitions_only));
        if is_second_half
            && let Ok(first_half) = self.last_row(shown, 1)
            && matches!(self.display(Shown { at: shown.at - 1, ..shown }).fate, Fate::Defines)
        {
            self.doubt_definition(&first_half);
        }
        if let Some(at) = shown.at.checked_sub(1)
            && is_second_half
            && matches!(self.display(Shown { at, ..shown }).fate, Fate::Claimed)
        {
            self.retract(Shown { at, ..shown });
            let cause = self.scope.sources.diagnostic(*broken(mathematics.body));
            self.display(Shown { at, ..shown }).fate = Fate::Unreadable(vec![cause]);
        }
    }

    /// Refuses the second half of a side that is broken between two displays.
    fn check_whole(&mut self, shown: Shown, rows: &[Row]) -> Result<()> {
        let follows_half = shown.at > 0
            && !matches!(self.display(Shown { at: shown.at - 1, ..shown }).fate, Fate::Claimed | Fate::Defines)
            && self.last_row(shown, 1).is_ok_and(|last| last.ends_in_the_middle());
        match rows
            .first()
            .filter(|first| first.starts_in_the_middle() || (follows_half && !first.starts_with_relation()))
        {
            Some(first) => Err(broken(first.span)),
            None => Ok(()),
        }
    }

    /// The last statement of the display that stands so many before this one.
    fn last_row(&self, shown: Shown, back: usize) -> Result<Row> {
        let displays = &self.manuscripts[shown.manuscript].displays;
        let place = displays[shown.at].mathematics.as_ref().map_or(Span::default(), |mathematics| mathematics.body);
        let missing = || Problem::new(place, BadDisplay::NothingToContinue);
        let earlier =
            shown.at.checked_sub(back).and_then(|at| displays[at].mathematics.as_ref()).ok_or_else(missing)?;
        rows(&self.scope.sources, &self.scope.macros, earlier)?.pop().ok_or_else(missing)
    }

    /// The statements of a formula. A display that starts with a relation goes on from the one before.
    pub(super) fn rows(&self, mathematics: &Mathematics, shown: Option<Shown>) -> Result<Vec<Row>> {
        let mut rows = rows(&self.scope.sources, &self.scope.macros, mathematics)?;
        let own_label = mathematics.label.map(|label| self.scope.sources.text(label).to_owned());
        let shared = rows.iter().find_map(|row| row.labels.first().cloned()).filter(|_| !mathematics.numbers_rows);
        let shared = shared.or(own_label);
        rows.iter_mut().filter(|row| row.labels.is_empty()).for_each(|row| row.labels.extend(shared.clone()));
        self.doubt_earlier_rows(&mut rows);
        let first = rows.first_mut().ok_or_else(|| Problem::new(mathematics.body, BadDisplay::Empty))?;
        let Some(shown) = shown.filter(|_| first.starts_with_relation() || first.link == Link::Implied) else {
            return Ok(rows);
        };
        if mathematics.follows_inline {
            return Err(Problem::new(first.span, BadDisplay::ContinuesInline));
        }
        let mut earlier = self.last_row(shown, 1)?;
        if first.link != Link::Implied && matches!(earlier.link, Link::Beside | Link::Column) {
            return Err(Problem::new(first.span, BadDisplay::ContinuesSeveral));
        }
        // A chain keeps the conditions that its earlier displays have.
        let mut link = earlier.clone();
        for back in 2..=limits::CONTINUED {
            let Some(before) = link.starts_with_relation().then(|| self.last_row(shown, back).ok()).flatten() else {
                break;
            };
            match back {
                2 => earlier.continue_from(&before),
                _ => earlier.clauses.extend(&before.clauses),
            }
            link = before;
        }
        if first.link != Link::Implied && link.link == Link::Implied {
            return Err(Problem::new(first.span, BadDisplay::ContinuesConclusion));
        }
        match first.link {
            Link::Implied => rows.insert(0, Row { link: Link::Earlier, ..earlier }),
            _ => {
                first.continue_from(&earlier);
                if self.follows_new_sentence(shown) {
                    first.clauses.caveat.get_or_insert(Caveat::OtherSubject);
                }
            }
        }
        Ok(rows)
    }

    /// Whether a sentence starts, or a formula or a noun stands, between this display and the one before.
    fn follows_new_sentence(&self, shown: Shown) -> bool {
        self.text_before(shown).is_none_or(|text| {
            let mut printed = text.lines().map(|line| line.split("wick:").next().unwrap_or_default());
            let mut words = text.split_whitespace().take_while(|word| !matches!(*word, "by" | "using"));
            printed.any(|line| line.contains(|c: char| c.is_uppercase() || c == '$') || line.contains("\\("))
                || words.any(|word| matches!(word, "the" | "its" | "their" | "whose"))
        })
    }

    /// What stands between this display and the one before.
    fn text_before(&self, shown: Shown) -> Option<&str> {
        let displays = &self.manuscripts[shown.manuscript].displays;
        let whole = |at: usize| displays[at].mathematics.as_ref().map(|mathematics| mathematics.whole);
        let (earlier, later) = (whole(shown.at - 1)?, whole(shown.at)?);
        self.scope.sources.around(earlier).1.get(..later.start.checked_sub(earlier.end)? as usize)
    }

    /// The rows on both sides of the break, if this display may start with a further term of the one before.
    fn broken_rows(&self, shown: Shown) -> Option<[Span; 2]> {
        let display = &self.manuscripts[shown.manuscript].displays[shown.at];
        let left = display.place.source.split('=').next()?;
        ["+", "-", "−", "\\times", "\\cdot"].iter().any(|sign| left.contains(sign)).then_some(())?;
        let own = rows(&self.scope.sources, &self.scope.macros, display.mathematics.as_ref()?).ok()?;
        let is_prose = |line: &str| {
            let printed = line.split('%').next().and_then(|line| line.split("<!--").next()).unwrap_or_default();
            printed.split_whitespace().any(|word| word.starts_with(char::is_alphabetic))
        };
        let is_adjacent = self.text_before(shown).is_some_and(|text| !text.lines().any(is_prose));
        let first = own.first().filter(|row| row.starts_in_the_middle() || (row.starts_with_minus() && is_adjacent))?;
        let last = self.last_row(shown, 1).ok().filter(|last| !last.is_closed())?;
        Some([last.span, first.span])
    }

    /// This waits for the end, since the first half is taken before the second is seen.
    fn doubt_broken_sides(&mut self) {
        let shown = self.manuscripts.iter().enumerate().filter(|(_, displays)| displays.is_listed);
        let shown = shown.flat_map(|(manuscript, own)| (1..own.displays.len()).map(move |at| Shown { manuscript, at }));
        let starts: FxHashSet<_> =
            shown.filter_map(|shown| self.broken_rows(shown)).flatten().map(|row| row.start).collect();
        for statement in &mut self.document.statements {
            if statement.origin.display.is_some() && starts.contains(&statement.origin.row.start) {
                statement.caveat.get_or_insert(Caveat::BrokenSide);
            }
        }
    }

    /// Gives the statements from this one on, which stand in a comment of a manuscript, their source.
    pub(super) fn quote(&mut self, first: usize, span: Span, mode: Mode) {
        for statement in self.document.statements.iter_mut().skip(first).filter(|_| mode.format != Format::Wick) {
            statement.origin.source.get_or_insert_with(|| self.scope.sources.text(span).into());
        }
    }

    pub(super) fn list_displays(&mut self) {
        self.doubt_broken_sides();
        let Scope { sources, macros, .. } = &*self.scope;
        for Displays { name, mut displays, inline, .. } in
            self.manuscripts.drain(..).filter(|displays| displays.is_listed)
        {
            let has_taken_row = |body: Span| self.taken_rows.iter().any(|row| (body.start..body.end).contains(row));
            for display in displays.iter_mut().filter(|display| matches!(display.fate, Fate::Untaken)) {
                if display.mathematics.as_ref().is_some_and(|mathematics| has_taken_row(mathematics.body)) {
                    display.fate = Fate::Taken;
                }
            }
            self.document.unchecked_displays += displays.iter().filter(|display| display.fate.is_unchecked()).count();
            self.document.manuscripts.push(Manuscript {
                name,
                displays,
                inline,
                sources: sources.clone(),
                macros: macros.clone(),
            });
        }
    }

    pub(super) fn origin(&self, mathematics: &Mathematics, shown: Option<Shown>) -> Origin {
        let display = shown.map(|shown| self.manuscripts[shown.manuscript].displays[shown.at].place.clone());
        let source = || self.scope.sources.text(mathematics.body).trim().into();
        Origin {
            source: Some(display.as_ref().map_or_else(source, |place| place.source.clone())),
            display,
            typeset: Some(mathematics.moment),
            ..Origin::default()
        }
    }
}

/// Whether the last few words of this text lead up to a definition.
fn announces_definition(text: &str) -> bool {
    let sentence = text[text.ceil_char_boundary(text.len().saturating_sub(80))..].rsplit(['.', ']']).next();
    let words = sentence.unwrap_or_default().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(str::to_lowercase).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    words.iter().any(|word| matches!(*word, "define" | "redefine" | "redefined" | "instead"))
        || matches!(words[..], [.., "let" | "set" | "put" | "take"] | [.., "defined", "as" | "by"])
}

fn broken(span: Span) -> Box<Problem> {
    Problem::new(span, BadDisplay::BrokenSide)
}
