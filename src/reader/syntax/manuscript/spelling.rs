//! A formula as LaTeX that needs none of the manuscript's macros.

use super::Mathematics;
use super::mathematics::is_display;
use crate::notation::{ACCENTS, GREEK};
use crate::syntax::lexer::command_at;
use crate::syntax::token::{Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::BLACKBOARD;
use crate::syntax::vocabulary::{WITH_COLUMNS, lists};
use crate::syntax::{Function, Macros, Relation, Sources};

/// Tokens of a formula that is spelled out, and how deeply its braces may nest.
const LONGEST: usize = 5000;
const DEEPEST: isize = 30;

impl Mathematics {
    /// Each character and command, without numbers, labels and delimiters, and whether a space stands before it.
    pub fn spelled(&self, sources: &Sources, macros: &Macros) -> Option<Vec<(String, bool)>> {
        let tokens = self.tokens(sources, macros).ok().filter(|tokens| tokens.len() <= LONGEST)?;
        let (mut rest, mut spelled, mut depth) = (&tokens[..], Vec::new(), 0);
        while let Some(token) = rest.split_off_first() {
            let text = spelling(sources, token);
            let argument = |rest: &[Token]| argument_length(rest).unwrap_or(0);
            let name = || {
                rest[..argument(rest)]
                    .iter()
                    .filter(|t| t.kind.is_letter())
                    .map(|t| spelling(sources, t))
                    .collect::<String>()
            };
            match text.as_str() {
                "\\nonumber" | "\\notag" | "\\qedhere" | "\\[" | "\\]" => {}
                "\\label" | "\\tag" => {
                    rest = &rest[usize::from(rest.first().is_some_and(|star| star.kind == Tok::Star))..];
                    rest = &rest[argument(rest)..];
                }
                "\\begin" | "\\end" if is_display(&name()) => {
                    let arguments = 1 + usize::from(text == "\\begin" && lists(WITH_COLUMNS, &name()));
                    (0..arguments).for_each(|_| rest = &rest[argument(rest)..]);
                }
                _ => spelled.push((text, token.gap == Gap::Space)),
            }
            depth += token.kind.nesting();
            (depth <= DEEPEST).then_some(())?;
        }
        Some(spelled)
    }

    /// To be set as a display.
    pub fn latex(&self, sources: &Sources, macros: &Macros) -> Option<String> {
        let spelled = self.spelled(sources, macros)?;
        let (mut latex, mut depth, mut has_rows, mut after_word) = (String::new(), 0, false, false);
        for (text, is_spaced) in &spelled {
            depth += i32::from(text == "\\begin") - i32::from(text == "\\end");
            has_rows |= depth == 0 && lists("& \\\\", text);
            if *is_spaced || (after_word && text.starts_with(char::is_alphabetic)) {
                latex.push(' ');
            }
            after_word = text.starts_with('\\');
            latex += match text.as_str() {
                "\\E" => "\\mathbb{E}",
                "\\tr" | "\\Tr" => "\\operatorname{tr}",
                "\\Var" => "\\operatorname{Var}",
                "\\Cov" => "\\operatorname{Cov}",
                "\\mbox" => "\\text",
                "\\ensuremath" | "\\xspace" => "",
                text => text,
            };
        }
        Some(if has_rows { format!("\\begin{{aligned}}{latex}\\end{{aligned}}") } else { latex })
    }
}

/// The text of a macro's token is not that of its span.
fn spelling(sources: &Sources, token: &Token) -> String {
    let text = match token.kind {
        Tok::Command(start) => return format!("\\{}", command_at(sources, start)),
        Tok::Greek(at) => return format!("\\{}", GREEK[usize::from(at)].0),
        Tok::Accent(at) => return ACCENTS[usize::from(at)].1.into(),
        Tok::Stray(c) => return c.into(),
        Tok::Letter(b'C') if token.font == BLACKBOARD => "ℂ",
        Tok::Open(b'<') => "\\langle",
        Tok::Close(b'<') => "\\rangle",
        Tok::Letter(c) | Tok::Digit(c) | Tok::Open(c) => return char::from(c).into(),
        Tok::Close(b'(') => ")",
        Tok::Close(b'[') => "]",
        Tok::Close(_) => "}",
        Tok::Function(Function::Expect) => "\\E",
        Tok::Relation(Relation::Equal) => "=",
        Tok::Relation(Relation::Less) => "<",
        Tok::Relation(Relation::Greater) => ">",
        Tok::Relation(Relation::AtMost) => "\\le",
        Tok::Relation(Relation::AtLeast) => "\\ge",
        Tok::Bar(_) => "|",
        Tok::Norm(_) | Tok::Bars(_) => "\\|",
        Tok::Plus => "+",
        Tok::Minus => "-",
        Tok::Star => "*",
        Tok::Slash => "/",
        Tok::Caret => "^",
        Tok::Underscore => "_",
        Tok::Prime => "'",
        Tok::Comma => ",",
        Tok::Colon => ":",
        Tok::Stop => ".",
        Tok::Dots => "\\dots",
        Tok::In => "\\in",
        Tok::Follows => "\\sim",
        Tok::Defines => ":=",
        Tok::Tilde => "~",
        Tok::Row => "\\\\",
        Tok::Column => "&",
        Tok::Times if sources.text(token.span) == "×" => "\\times",
        _ => sources.text(token.span),
    };
    text.into()
}
