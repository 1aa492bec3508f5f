//! The correction of a false claim, as a quick fix.

use std::sync::Arc;

use itertools::Itertools;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Diagnostic, Location, TextEdit, Uri, WorkspaceEdit};

use super::diagnostics;
use super::files::path_of;
use super::judge::Judge;
use super::text::Text;
use super::workspace::Workspace;
use crate::api::{Correction, Options, Outcome, Status};
use crate::report::editor;

/// A selection may hold many false claims, and each takes a search.
const MOST_CLAIMS: usize = 20;

/// A false claim on the lines that were asked about.
struct Claim {
    outcome: Outcome,
    marks: Vec<Diagnostic>,
    /// The file of its formula.
    uri: Uri,
    text: Arc<Text>,
}

pub struct Fixes(Vec<Claim>);

impl Fixes {
    pub fn at(asked: &CodeActionParams, workspace: &Workspace, judge: &Judge, verbose: bool) -> Option<Self> {
        let (path, lines) = (path_of(&asked.text_document.uri), asked.range.start.line..=asked.range.end.line);
        let is_asked = |Location { uri, range }: &Location| {
            path_of(uri) == path && range.start.line <= *lines.end() && range.end.line >= *lines.start()
        };
        let claims = workspace.readings().flat_map(|reading| {
            let outcomes = reading.statements.iter().filter_map(|tasks| judge.outcomes(tasks)).flatten();
            outcomes.filter(|outcome| outcome.status() == Status::Fails).filter_map(|outcome| {
                let spans = &outcome.statement().inner().spans;
                [spans.formula, spans.keyword].into_iter().filter_map(|span| reading.location(span)).find(is_asked)?;
                let marks = diagnostics::verdict(reading, &outcome, verbose).into_iter();
                let marks = marks.filter(|mark| path_of(&mark.0) == path).map(|mark| mark.1).collect();
                let file = reading.file(outcome.statement().file())?;
                Some(Claim { marks, uri: file.uri.clone(), text: file.text.clone(), outcome })
            })
        });
        let is_wanted = asked.context.only.as_ref().is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
        Some(Self(claims.take(MOST_CLAIMS).collect())).filter(|fixes| is_wanted && !fixes.0.is_empty())
    }

    /// A correction depends on the spelling and the place, so it is looked for only now.
    pub fn actions(self, options: &Options) -> Vec<CodeAction> {
        let action = |Claim { outcome, marks, uri, text }: Claim| {
            let outcome = outcome.corrected(options);
            let Correction { span, text: new, .. } =
                outcome.correction().filter(|correction| correction.file == outcome.statement().file())?;
            let title = editor::fix(&new);
            let edits = vec![TextEdit::new(text.range(span), new)];
            Some(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(marks),
                edit: Some(WorkspaceEdit::new([(uri, edits)].into())),
                ..CodeAction::default()
            })
        };
        self.0.into_iter().filter_map(action).dedup_by(|one, other| one.edit == other.edit).collect()
    }
}
