//! Going to where a name is declared, and completing one.

use itertools::Itertools;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, Location, TextDocumentPositionParams, TextEdit,
};

use super::files::path_of;
use super::workspace::Workspace;
use crate::report::editor;
use crate::syntax::{Format, WORDS};

/// The declaration of a name, or the formulas that a statement takes from elsewhere.
pub fn definition(place: &TextDocumentPositionParams, workspace: &Workspace) -> Option<Vec<Location>> {
    workspace.at(place).find_map(|(reading, position)| {
        if let Some(name) = reading.outline.subject_at(position).and_then(|subject| subject.declared) {
            return Some(vec![reading.location(name)?]);
        }
        let written = reading.outline.statement_at(position)?;
        let spans = reading.statements.iter().map(|tasks| &tasks.statement.inner().spans);
        let taken =
            spans.filter(|spans| written.contains(spans.keyword.start) && !written.contains(spans.formula.start));
        Some(taken.filter_map(|spans| reading.location(spans.formula)).collect_vec()).filter(|all| !all.is_empty())
    })
}

/// The names in force, and in a statement the words of the language. Prose gets nothing.
pub fn completion(place: &TextDocumentPositionParams, workspace: &Workspace) -> Option<Vec<CompletionItem>> {
    let (reading, position) = workspace.at(place).next()?;
    let (outline, buffer) = (&reading.outline, workspace.buffers.find(&path_of(&place.text_document.uri))?);
    let (line, cursor) = (buffer.text.bytes_of_line(place.position.line as usize), buffer.text.byte(place.position));
    let before = &buffer.text.as_str()[line.start..cursor];
    let is_statement = buffer.format == Format::Wick
        || before.to_lowercase().contains("wick:")
        || outline.statement_at(position).is_some();
    if !is_statement && !outline.is_mathematics(position) {
        return None;
    }
    // A number before a name is a factor.
    let word = &before[before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len()..];
    let word = word.trim_start_matches(|letter: char| !letter.is_alphabetic());
    let is_command = before[..before.len() - word.len()].ends_with('\\');
    let range = buffer.text.range(cursor - word.len() - usize::from(is_command)..cursor);
    let item = |label: &str, kind, detail| CompletionItem {
        label: label.into(),
        kind: Some(kind),
        detail,
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, label.into()))),
        ..CompletionItem::default()
    };
    let is_latex = is_command || !is_statement;
    let names = outline.names_at(position).into_iter().map(|(name, declared)| {
        let spelling = if is_latex { &name.latex } else { &name.ascii };
        item(spelling, CompletionItemKind::VARIABLE, Some(editor::declaration(outline, declared)))
    });
    let words = WORDS.iter().filter(|_| !is_latex).map(|word| item(word, CompletionItemKind::KEYWORD, None));
    Some(names.chain(words).unique_by(|item| item.label.clone()).collect())
}
