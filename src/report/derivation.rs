//! A derivation as text, as LaTeX for an appendix, or as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::wording::counted;
use crate::api::Derivation;
use crate::exact::{Passage, Phrase};
use crate::notation::Formula;

/// The words are the engine's own, so only the formulas have a user's text.
fn sentence(phrases: &[Phrase], math: impl Fn(&Formula) -> String) -> String {
    sentence_with(phrases, math, str::to_owned)
}

fn sentence_with(phrases: &[Phrase], math: impl Fn(&Formula) -> String, verbatim: fn(&str) -> String) -> String {
    let written = phrases.iter().map(|phrase| match phrase {
        Phrase::Words(words) => words.clone(),
        Phrase::Math(formula) => math(formula),
        Phrase::Verbatim(text) => verbatim(text),
    });
    written.collect()
}

fn equation(left: &Formula, right: &Formula) -> Formula {
    Formula::Chain(Box::new(left.clone()), vec![("=", right.clone())])
}

fn inline(formula: &Formula) -> String {
    format!("${}$", formula.latex())
}

fn pairings(count: usize, term: &Formula, why: &[Phrase], math: fn(&Formula) -> String) -> String {
    let (verb, example) = if count == 1 { ("gives", "") } else { ("give", "for one, ") };
    format!("{} {verb} {}: {example}{}.", counted(count, "pairing"), math(term), sentence(why, math))
}

/// For a terminal.
pub fn text(out: &mut dyn Write, derivation: &Derivation) -> io::Result<()> {
    for (at, passage) in derivation.passages.iter().enumerate() {
        match passage {
            Passage::Sentence(phrases) => {
                writeln!(out, "{}{}", if at == 0 { "" } else { "\n" }, sentence(phrases, Formula::text))?
            }
            Passage::Equation(left, right) => writeln!(out, "    {}", equation(left, right).text())?,
            Passage::Pairings { count, term, why, .. } => {
                writeln!(out, "    {}", pairings(*count, term, why, Formula::text))?
            }
        }
    }
    derivation.condition.iter().try_for_each(|condition| writeln!(out, "\nThis holds for {condition}."))
}

/// A fragment that needs amsmath, and looks better with amssymb.
pub fn latex(out: &mut dyn Write, derivation: &Derivation) -> io::Result<()> {
    writeln!(out, "\\providecommand{{\\mathbb}}{{\\mathbf}}\n\\begin{{flushleft}}")?;
    let is_item = |passage: &Passage| matches!(passage, Passage::Pairings { .. });
    for run in derivation.passages.chunk_by(|a, b| is_item(a) && is_item(b)) {
        let mut lines = run.iter().map(|passage| match passage {
            Passage::Sentence(phrases) => sentence_with(phrases, inline, |text| format!("\\verb|{text}|")),
            Passage::Equation(left, right) => equation(left, right).latex_display(),
            Passage::Pairings { count, term, why, .. } => format!("\\item {}", pairings(*count, term, why, inline)),
        });
        let lines = lines.join("\n");
        if is_item(&run[0]) {
            writeln!(out, "\\begin{{itemize}}\n{lines}\n\\end{{itemize}}")?
        } else {
            writeln!(out, "{lines}")?
        }
    }
    derivation.condition.iter().try_for_each(|condition| writeln!(out, "This holds for \\verb|{condition}|."))?;
    writeln!(out, "\\end{{flushleft}}")
}

/// The passages in order, with formulas as text.
pub fn json(derivation: &Derivation) -> serde_json::Value {
    let passages = derivation.passages.iter().map(|passage| match passage {
        Passage::Sentence(phrases) => json!({ "text": sentence(phrases, Formula::text) }),
        Passage::Equation(left, right) => json!({ "left": left.text(), "right": right.text() }),
        Passage::Pairings { count, term, why, .. } => {
            json!({ "pairings": count, "term": term.text(), "text": sentence(why, Formula::text) })
        }
    });
    json!({ "version": 1, "steps": passages.collect_vec(), "condition": derivation.condition })
}
