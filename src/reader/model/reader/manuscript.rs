//! Goes through a manuscript, and gives its statements their formulas.

use std::sync::Arc;

use super::displays::Shown;
use super::{Mode, Reader};
use crate::model::{Display, Fate, Place};
use crate::syntax::problem::{BadDisplay, Limit, Malformed};
use crate::syntax::{Clauses, Head, Keyword, Lexer, Mathematics, Passage, Problem, Result, Scanner, Span, limits};

/// How far the reading of one manuscript has come.
#[derive(Default)]
pub(super) struct Progress {
    /// Its place among the reader's manuscripts.
    pub manuscript: usize,
    /// The statements that wait for the next formula.
    waiting: Vec<(Head, Clauses)>,
    /// Under `use`, a statement that is not read waits for the next formula.
    pub is_reserved: bool,
    /// A `skip` waits for the next display, with its reason.
    pub skip: Option<Option<String>>,
    /// The `claim all` in force.
    pub all: Option<(Head, Clauses)>,
    section: Option<Arc<str>>,
    /// Under `use`, nothing but the displays counts after the first `section`.
    displays_only: bool,
    /// The last formula, if it is inline.
    inline: Option<Span>,
}

impl Reader<'_> {
    /// Reads one file of a manuscript. A notebook has several parts.
    pub(super) fn manuscript(&mut self, parts: &[Span], mode: Mode) {
        let (had_all, was_displays_only) = (self.progress.all.is_some(), self.progress.displays_only);
        let mut at_section = None;
        for &part in parts {
            let mut scanner = Scanner::new(part, mode.format);
            while let Some(passage) = scanner.next(&self.scope.sources, &mut self.scope.macros) {
                let result = self.passage(passage, mode);
                if self.progress.displays_only {
                    at_section.get_or_insert(self.scope.macros.now());
                } else {
                    self.report(result);
                }
            }
        }
        at_section.filter(|_| !was_displays_only).into_iter().for_each(|moment| self.scope.macros.restore(moment));
        self.progress.displays_only = was_displays_only;
        self.progress.all.take_if(|_| !had_all);
    }

    fn passage(&mut self, passage: Passage, mode: Mode) -> Result<()> {
        match passage {
            Passage::Statements(_) if self.progress.displays_only => {}
            Passage::Statements(lines) => self.progress.displays_only = self.statements(&lines, mode).is_break(),
            Passage::Mathematics(mathematics) => return self.mathematics(mathematics, mode),
            Passage::Unrecognised { span, displayed } => return self.unrecognised(span, displayed),
            Passage::Heading(title) => self.progress.section = Some(title.into()),
            Passage::Input(input) => return self.input(&input, mode),
            Passage::Fault(problem) => return Err(problem),
            Passage::Unclosed { harmless: true, .. } if self.progress.waiting.is_empty() => {}
            Passage::Unclosed { opening: span, .. } => {
                self.progress.waiting.clear();
                return Err(Problem::new(span, Malformed::Unclosed { opening: self.scope.sources.excerpt(span) }));
            }
        }
        Ok(())
    }

    pub(super) fn wait(&mut self, head: Head, clauses: Clauses) -> Result<()> {
        if self.progress.waiting.len() >= limits::WAITING {
            return Err(Problem::new(head.span, Limit::Waiting));
        }
        self.progress.waiting.push((head, clauses));
        Ok(())
    }

    fn unrecognised(&mut self, span: Span, displayed: bool) -> Result<()> {
        let problem = Problem::new(span, BadDisplay::Unrecognised);
        let is_awaited = !std::mem::take(&mut self.progress.waiting).is_empty();
        if displayed {
            let fate = match self.progress.skip.take() {
                _ if is_awaited => Fate::Taken,
                Some(reason) => Fate::Skipped(reason),
                None if self.progress.all.is_some() => {
                    Fate::Unreadable(vec![self.scope.sources.diagnostic(*problem.clone())])
                }
                None => Fate::Untaken,
            };
            self.add_display(span, None, fate);
        }
        if is_awaited { Err(problem) } else { Ok(()) }
    }

    fn add_display(&mut self, span: Span, mathematics: Option<Mathematics>, fate: Fate) -> Shown {
        let (sources, displays) = (&self.scope.sources, &mut self.manuscripts[self.progress.manuscript].displays);
        let source = sources.text(span).trim();
        let leading = sources.text(span).len() - sources.text(span).trim_start().len();
        let place = Place {
            number: displays.len() + 1,
            file: sources.file(span).into(),
            line: sources.line(span.part(leading..leading)),
            section: self.progress.section.clone(),
            labels: mathematics.iter().flat_map(|mathematics| mathematics.labels(sources)).collect(),
            source: source.into(),
        };
        displays.push(Display { place: Arc::new(place), fate, mathematics });
        Shown { manuscript: self.progress.manuscript, at: displays.len() - 1 }
    }

    fn mathematics(&mut self, mut mathematics: Mathematics, mode: Mode) -> Result<()> {
        self.outline(|outline, _| outline.mathematics.push(mathematics.whole));
        for &comment in mathematics.comments.iter().filter(|_| !self.progress.displays_only).collect::<Vec<_>>() {
            let after = self.scope.sources.around(comment).1;
            let line = after.bytes().take(limits::RUN_LENGTH).take_while(|byte| !b"\r\n".contains(byte)).count();
            let rest = comment.at_end().part(0..after.floor_char_boundary(line));
            let tokens = [comment, rest].map(|part| Lexer::mathematics(&self.scope.sources, part)).concat();
            self.lose_premise(self.parser(&tokens, comment).intended_premise());
            let problem = Problem::new(comment, BadDisplay::CommentInFormula);
            self.report(Err(problem));
        }
        let inline =
            std::mem::replace(&mut self.progress.inline, (!mathematics.displayed).then_some(mathematics.whole));
        mathematics.follows_inline = inline.is_some_and(|inline| {
            let after = self.scope.sources.around(inline).1.trim_start();
            after.starts_with(['%', '<']) || after.starts_with(self.scope.sources.text(mathematics.whole))
        });
        let (waiting, is_reserved) =
            (std::mem::take(&mut self.progress.waiting), std::mem::take(&mut self.progress.is_reserved));
        if !mathematics.displayed {
            let manuscript = &mut self.manuscripts[self.progress.manuscript];
            manuscript.inline.push((manuscript.displays.len(), mathematics.clone()));
        }
        let shown = mathematics.displayed.then(|| {
            let fate = match self.progress.skip.take() {
                _ if waiting.iter().any(|(head, _)| head.keyword != Keyword::Let) => Fate::Taken,
                _ if !waiting.is_empty() => Fate::Defines,
                _ if is_reserved => Fate::Reserved,
                Some(reason) => Fate::Skipped(reason),
                None => Fate::Untaken,
            };
            self.add_display(mathematics.body, Some(mathematics.clone()), fate)
        });
        if let Some((shown, (head, clauses))) =
            shown.zip(self.progress.all.clone().filter(|_| !self.progress.displays_only))
        {
            self.claim_if_untaken(shown, &head, &clauses, mode.declarations_only);
        }
        let Some((first, _)) = waiting.first() else { return Ok(()) };
        if let Some(conditional) = mathematics.conditional.filter(|opening| opening.start > first.span.start) {
            return Err(Problem::new(conditional, BadDisplay::NextFormula));
        }
        let rows = self.rows(&mathematics, shown)?;
        for (head, clauses) in &waiting {
            self.take(head, clauses, rows.clone(), &self.origin(&mathematics, shown), false);
        }
        Ok(())
    }

    pub(super) fn give_up_waiting(&mut self) {
        for (head, _) in std::mem::take(&mut self.progress.waiting) {
            self.report(Err(Problem::new(head.span, BadDisplay::NoFormula)));
        }
    }
}
