//! Goes through a file statement by statement. A bad one is reported, and the others are still read.

mod displays;
mod files;
mod lets;
mod manuscript;
mod rows;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{self, Allowance, Context};
use super::outline::Formulas;
use super::scope::{Meaning, Setting};
use super::written::{Texts, Written};
use super::{Kind, Manuscript, Outline, Scope, Spans, Statement, guesses};
use crate::syntax::problem::{BadFile, Limit, Malformed};
use crate::syntax::{Assertion, Caveat, Clauses, IndexList, limits, spell};
use crate::syntax::{Diagnostic, Format, Head, Keyword, Lexer, Loader, NewName, Parser, Problem, Result, Span, Token};

/// What a file holds.
#[derive(Debug, Default)]
pub struct Document {
    pub statements: Vec<Statement>,
    pub errors: Vec<Diagnostic>,
    /// The displayed formulas of a manuscript that no statement takes.
    pub unchecked_displays: usize,
    /// The manuscript itself, or those whose displays a referee's file takes.
    pub manuscripts: Vec<Manuscript>,
}

pub(super) struct Reader<'a> {
    scope: &'a mut Scope,
    document: Document,
    files: files::Files<'a>,
    allowance: Allowance,
    /// Whether the statement that is being read comes from a `use`.
    is_used: bool,
    /// From the first `section` on: the setting before it, and the one that each section starts with.
    sections: Option<(Setting, Setting)>,
    manuscripts: Vec<displays::Displays>,
    /// The one that was used last, or else the one that is read.
    used_manuscript: Option<usize>,
    progress: manuscript::Progress,
    /// Where the rows start that a `\ref` took without the rest of their display.
    taken_rows: FxHashSet<u32>,
    restrictions: FxHashMap<displays::Shown, displays::Restriction>,
    outline: Option<&'a mut Outline>,
    /// Those of the statements that the document holds.
    texts: Texts,
    take: Option<&'a mut dyn FnMut(Statement)>,
}

/// How a file is read.
#[derive(Clone, Copy)]
struct Mode {
    format: Format,
    /// Under `use`, only what the file declares counts.
    declarations_only: bool,
}

/// Whether the rest of a file matters.
type Flow = std::ops::ControlFlow<()>;

impl<'a> Reader<'a> {
    pub fn new(scope: &'a mut Scope, loader: &'a dyn Loader) -> Self {
        Self {
            scope,
            document: Document::default(),
            files: files::Files::new(loader),
            allowance: Allowance::default(),
            is_used: false,
            sections: None,
            manuscripts: Vec::new(),
            used_manuscript: None,
            progress: Default::default(),
            taken_rows: FxHashSet::default(),
            restrictions: FxHashMap::default(),
            outline: None,
            texts: Texts::default(),
            take: None,
        }
    }

    pub fn with_outline(self, outline: &'a mut Outline) -> Self {
        Self { outline: Some(outline), ..self }
    }

    /// The statements go to `take`, each as soon as it is final, and the document has none.
    pub fn streaming(self, take: &'a mut dyn FnMut(Statement)) -> Self {
        Self { take: Some(take), ..self }
    }

    fn outline(&mut self, add: impl FnOnce(&mut Outline, &Setting)) {
        if let Some(outline) = &mut self.outline {
            add(outline, &self.scope.setting);
        }
    }

    fn outline_formulas(&mut self, keyword: Keyword, tokens: &[Token]) {
        self.outline(|outline, setting| {
            outline.formulas.push(Formulas { keyword, tokens: tokens.to_vec(), setting: setting.clone() })
        });
    }

    pub fn document(mut self, file: &str, text: String, format: Format) -> Document {
        if self.main_file(file, text, Mode { format, declarations_only: false }).is_none() {
            self.document.errors.push(Diagnostic::too_long(file));
        }
        self.list_displays();
        self.outline(|outline, setting| outline.last_setting = setting.clone());
        self.hand_over();
        if let Some((before, _)) = self.sections {
            self.scope.setting = before;
        }
        self.document
    }

    #[expect(clippy::result_large_err, reason = "a statement is larger still")]
    pub fn expression(self, file: &str, text: &str) -> std::result::Result<Statement, Diagnostic> {
        let span = self.scope.sources.add(file, text).ok_or_else(|| Diagnostic::too_long(file))?;
        self.keep_texts();
        let Scope { sources, macros, .. } = &*self.scope;
        let read = || {
            let mut lexer = Lexer::new(&[span]);
            let tokens = spell(sources, macros, lexer.statement(sources).unwrap_or_default())?;
            if let Some(more) = lexer.statement(sources) {
                return Err(Problem::new(more[0].span(), Malformed::SecondStatement));
            }
            self.assertion(None, &tokens, tokens.first().map_or(span, Token::span))
        };
        read().map_err(|problem| sources.diagnostic(*problem))
    }

    fn keep_texts(&self) {
        self.texts.get_or_init(|| (self.scope.sources.clone(), self.scope.macros.clone()));
    }

    /// Makes the statements that were read so far final.
    fn hand_over(&mut self) {
        self.keep_texts();
        self.texts = Texts::default();
        if let Some(take) = &mut self.take {
            self.document.statements.drain(..).for_each(take);
        }
    }

    /// The statement, if enough of it can be read, and all that is wrong with it.
    fn built(&self, kind: Option<Kind>, assertion: Assertion, place: Span) -> (Option<Statement>, Vec<Problem>) {
        let (statement, problems) = build::statement(self.context(), kind, &assertion, place);
        let written = || Written::new(assertion, &self.scope.setting, &self.texts, self.scope.macros.now(), place);
        (statement.map(|statement| Statement { written: written(), ..statement }), problems)
    }

    fn report(&mut self, result: Result<()>) {
        let Err(mut problem) = result else { return };
        if self.document.errors.len() == limits::ERRORS {
            problem = Problem::new(problem.span, Limit::Errors);
        }
        if self.document.errors.len() <= limits::ERRORS {
            self.document.errors.push(self.scope.sources.diagnostic(*problem));
        }
    }

    fn parser<'t>(&'t self, tokens: &'t [Token], place: Span) -> Parser<'t> {
        Parser::new(&self.scope.sources, &self.scope.setting, tokens, place)
    }

    fn context(&self) -> Context<'_> {
        Context { sources: &self.scope.sources, setting: &self.scope.setting, allowance: &self.allowance, chosen: &[] }
    }

    fn statements(&mut self, lines: &[Span], mode: Mode) -> Flow {
        let (mut lexer, mut pending) = (Lexer::new(lines), Vec::new());
        while let Some(tokens) = self.next_statement(&mut lexer, &mut pending) {
            // From the first manuscript on, a later line may define a macro, or take back what was made of a display.
            if self.manuscripts.is_empty() && !self.document.statements.is_empty() {
                self.hand_over();
            }
            let (place, first) = (tokens[0].span(), self.document.statements.len());
            let whole = place.to(tokens[tokens.len() - 1].span());
            self.outline(|outline, setting| outline.statements.push((whole, setting.clone())));
            if let Some(result) = self.about_displays(&tokens, mode) {
                self.report(result);
                self.quote(first, whole, mode);
                continue;
            }
            let head = self.parser(&tokens, place).head();
            match head {
                Ok(head) if mode.declarations_only && head.keyword == Keyword::Section => return Flow::Break(()),
                Ok(head) if mode.declarations_only && kind(head.keyword).is_some() => {}
                head => {
                    let declares = head.ok().filter(|head| head.keyword.declares());
                    let names = declares.map(|head| self.parser(&tokens[head.length..], place).intended_names());
                    let premise = self.parser(&tokens, place).intended_premise();
                    let result = self.statement(tokens, place, mode);
                    self.lose_premise(premise.filter(|_| result.is_err()));
                    self.spoil(names.filter(|_| result.is_err()).unwrap_or_default());
                    self.report(result);
                    self.quote(first, whole, mode);
                }
            }
        }
        Flow::Continue(())
    }

    fn statement(&mut self, tokens: Vec<Token>, place: Span, mode: Mode) -> Result<()> {
        let tokens = spell(&self.scope.sources, &self.scope.macros, tokens)?;
        if tokens.is_empty() {
            return Ok(());
        }
        let head = self.parser(&tokens, place).head()?;
        let rest = &tokens[head.length..];
        match head.keyword {
            Keyword::Let | Keyword::Claim | Keyword::Refute | Keyword::Derive | Keyword::Test => {
                if !head.lacks_formula || mode.format == Format::Wick {
                    return self.with_formula(&head, rest, &[], head.span);
                }
                self.wait(head, Clauses::written(rest))
            }
            Keyword::Assume => self.assume(rest, head.span),
            Keyword::Convention => {
                self.scope.setting.notation = self.parser(rest, head.span).conventions()?;
                self.scope.setting.guessed_conventions.extend(guesses::of_line(&self.scope.sources, head.span));
                Ok(())
            }
            Keyword::Read => {
                let reading = self.parser(rest, head.span).reading(&self.scope.macros)?;
                self.scope.setting.add_reading(reading);
                Ok(())
            }
            Keyword::Section => {
                self.section();
                self.parser(rest, head.span).nothing_more()
            }
            Keyword::Use => {
                self.parser(rest, head.span).nothing_more()?;
                let missing = || Problem::new(head.span, BadFile::NoPath);
                let path = head.label.as_ref().ok_or_else(missing)?;
                let was_used = std::mem::replace(&mut self.is_used, true);
                let result = self.use_file(path, head.span.to(tokens[head.length - 1].span()));
                self.is_used = was_used;
                result
            }
            keyword => self.declaration(keyword, rest, head.span),
        }
    }

    fn with_formula(&mut self, head: &Head, tokens: &[Token], lists: &[IndexList], place: Span) -> Result<()> {
        let Some(kind) = kind(head.keyword) else { return self.definitions(head, tokens, place) };
        self.outline_formulas(head.keyword, tokens);
        let mut parser = self.parser(tokens, place);
        let mut assertion = parser.assertion()?;
        assertion.lists.extend(lists.iter().filter_map(|list| parser.listed_values(list)));
        let (line, letter) = (parser.line_of_second_equation(), parser.letter_in_two_shapes());
        let first = self.document.statements.len();
        self.add(Some(kind), assertion, head, place);
        for Statement { notes, caveat, .. } in &mut self.document.statements[first..] {
            notes.extend(line.map(|it| format!("line {it} is read as further factors, not as a second equation")));
            notes.extend(letter.map(|it| format!("`\\{it}` and `\\var{it}` are read as one letter")));
            *caveat = caveat.take().or(letter.map(|letter| Caveat::TwoShapes { letter }));
        }
        Ok(())
    }

    /// Keeps what can be read of a chain, and reports the rest.
    fn add(&mut self, kind: Option<Kind>, assertion: Assertion, head: &Head, place: Span) {
        let (label, spans) = (head.label.clone(), Spans::new(head.span, place, &assertion));
        let (statement, problems) = self.built(kind, assertion, place);
        problems.into_iter().for_each(|problem| self.report(Err(Box::new(problem))));
        self.document.statements.extend(statement.map(|statement| Statement { label, spans, ..statement }));
    }

    /// A statement that has no error at all.
    fn assertion(&self, kind: Option<Kind>, tokens: &[Token], place: Span) -> Result<Statement> {
        let assertion = self.parser(tokens, place).assertion()?;
        let (statement, problems) = self.built(kind, assertion, place);
        problems
            .into_iter()
            .next()
            .map_or_else(|| Ok(statement.expect("nothing is wrong")), |first| Err(Box::new(first)))
    }

    fn section(&mut self) {
        let setting = &mut self.scope.setting;
        *setting = self.sections.get_or_insert_with(|| (setting.clone(), setting.nested())).1.clone();
    }

    fn assume(&mut self, tokens: &[Token], place: Span) -> Result<()> {
        self.outline_formulas(Keyword::Assume, tokens);
        let conditions = self.parser(tokens, place).assumptions()?;
        build::check_assumptions(self.context(), &conditions)?;
        self.scope.setting.assumptions.extend(conditions.into_iter().map(Arc::new));
        Ok(())
    }

    fn lose_premise(&mut self, premise: Option<(&'static str, Span)>) {
        self.scope.setting.unread_premise = self.scope.setting.unread_premise.or(premise);
    }

    fn declare(&mut self, name: &NewName, meaning: Meaning) -> Result<()> {
        self.scope.setting.declare(&self.scope.sources, name, meaning)
    }

    /// Marks the names of a faulty statement, but for those that have a meaning in this scope already.
    fn spoil(&mut self, names: Vec<NewName>) {
        for name in names {
            let family = self.step(&name).map(|step| step.family);
            family.iter().chain([&name]).for_each(|name| drop(self.declare(name, Meaning::Faulty)));
        }
    }

    fn declaration(&mut self, keyword: Keyword, tokens: &[Token], place: Span) -> Result<()> {
        let declaration = self.parser(tokens, place).declaration(keyword);
        let declaration =
            Arc::new(declaration.inspect_err(|_| self.spoil(self.parser(tokens, place).intended_names()))?);
        let mut first_fault = Ok(());
        for (at, (name, _)) in declaration.items.iter().enumerate() {
            let meaning = if keyword == Keyword::Dim { Meaning::Dim } else { Meaning::Symbol(declaration.clone(), at) };
            let checked = self.declare(name, meaning).and_then(|()| {
                let trial = build::check_declaration(self.context(), name);
                trial.inspect_err(|_| self.scope.setting.set(name, Meaning::Faulty))
            });
            first_fault = first_fault.and(checked);
        }
        self.outline_formulas(keyword, tokens);
        first_fault
    }
}

fn kind(keyword: Keyword) -> Option<Kind> {
    match keyword {
        Keyword::Claim => Some(Kind::Claim),
        Keyword::Refute => Some(Kind::Refute),
        Keyword::Derive => Some(Kind::Derive),
        Keyword::Test => Some(Kind::Test),
        _ => None,
    }
}
