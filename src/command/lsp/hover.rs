//! What the pointer rests on: a name or a formula, and the statement around it.

use std::time::Duration;

use lsp_types::{HoverContents, MarkupContent, MarkupKind, Range, TextDocumentPositionParams};

use super::judge::Judge;
use super::workspace::Workspace;
use crate::api::{Options, Outcome, Statement, Task};
use crate::report::editor;

/// A `claim all` makes many statements at one place.
const MOST_STATEMENTS: usize = 5;
/// How long a hover waits for a closed form.
const PATIENCE: Duration = Duration::from_secs(2);

/// What is known at once.
#[derive(Default)]
pub struct Hover {
    range: Option<Range>,
    declaration: Option<String>,
    formula: Option<Formula>,
    pending: Vec<Statement>,
    outcomes: Vec<Outcome>,
}

enum Formula {
    /// A symbol is its own closed form.
    Symbol(Statement),
    Open(Statement),
    /// Some `derive` has found its closed form already.
    Known(Box<Outcome>),
}

impl Hover {
    pub fn at(place: &TextDocumentPositionParams, workspace: &Workspace, judge: &Judge) -> Option<Self> {
        let mut hover = Self::default();
        for (reading, position) in workspace.at(place) {
            let outline = &reading.outline;
            if let Some(subject) = hover.range.is_none().then(|| outline.subject_at(position)).flatten() {
                hover.range = reading.location(subject.span).map(|location| location.range);
                hover.declaration = subject.declared.map(|name| editor::declaration(outline, name));
                hover.formula = subject.statement.map(Statement::new).map(|statement| {
                    match judge.known(&Task::new(&statement)).cloned() {
                        _ if subject.is_of_other || statement.is_parameter() => Formula::Symbol(statement),
                        Some(judgement) => Formula::Known(Box::new(Outcome { statement, judgement })),
                        None => Formula::Open(statement),
                    }
                });
            }
            let around = reading.statements.iter().filter(|tasks| reading.is_about(&tasks.statement, position));
            for tasks in around.take(MOST_STATEMENTS) {
                match judge.outcomes(tasks) {
                    Some(outcomes) => hover.outcomes.extend(outcomes),
                    None => hover.pending.push(tasks.statement.clone()),
                }
            }
        }
        Some(hover).filter(|hover| hover.range.is_some() || hover.outcomes.len() + hover.pending.len() > 0)
    }

    pub fn finish(self, options: &Options) -> lsp_types::Hover {
        let options = &Options { cross_check: false, timeout: PATIENCE.min(options.timeout), ..options.clone() };
        let formula = self.formula.map(|formula| match formula {
            Formula::Symbol(statement) => editor::shape(&statement),
            Formula::Open(statement) => editor::formula(&statement.judge(options)),
            Formula::Known(outcome) => editor::formula(&outcome),
        });
        let judged = self.outcomes.into_iter().map(|outcome| editor::statement(&outcome.corrected(options)));
        let parts =
            self.declaration.into_iter().chain(formula).chain(judged).chain(self.pending.iter().map(editor::pending));
        let content = MarkupContent { kind: MarkupKind::Markdown, value: editor::markdown(parts) };
        lsp_types::Hover { contents: HoverContents::Markup(content), range: self.range }
    }
}
