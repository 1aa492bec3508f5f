//! Subscripts that choose an entry or a member, and conditions on them.

use std::ops::Range;

use itertools::Itertools;

use super::conventions::Star;
use super::names::{counted_memberships, family_key, key, memberships, without_fonts};
use super::parser::Entries;
use super::problem::{Ambiguous, Malformed};
use super::token::{Tok, UNEQUAL};
use super::vocabulary::UPRIGHT;
use super::{Entry, Expr, Parser, Problem, Restriction, Result, Span, Subscript, Term};
use crate::notation::GREEK;

/// Two subscripts with no comma between them have at most this many characters.
const LONGEST_PAIR: usize = 16;

/// Whether it is one Latin or Greek letter.
pub(super) fn is_letter(text: &str) -> bool {
    matches!(text.as_bytes(), [c] if c.is_ascii_alphabetic()) || GREEK.iter().any(|letter| letter.0 == text)
}

impl Parser<'_> {
    /// The one subscript that this text is.
    pub(super) fn subscript(&self, text: &str) -> Option<Subscript> {
        let (text, key) = (&*without_fonts(text), key(&without_fonts(text)));
        if text.bytes().all(|c| c.is_ascii_digit()) {
            return text.parse().ok().map(Subscript::Number);
        } else if self.indices.contains(&key) {
            return Some(Subscript::Index(key));
        } else if self.is_local(&key) || (self.names.is_random_index(&key) && !key.ends_with('_')) {
            return Some(Subscript::Variable(key));
        } else if self.declares(&key) {
            return None;
        }
        let mut members = memberships(text).chain(counted_memberships(text));
        if let Some(member) = members.find(|member| self.names.is_random_index(&member.family)) {
            let at = self.subscript(member.index).or_else(|| self.count(member.index))?;
            return Some(Subscript::Member(member.family, Box::new(at)));
        }
        let is_free = is_letter(text) && !matches!(text, "E" | "I") && !self.declares(&family_key(text));
        is_free.then_some(Subscript::Index(key))
    }

    /// The one or two subscripts of `x_i`, `A_{ij}` and `A_{1,:}`. In `A_{12}`, the digits are one number.
    pub(super) fn subscripts(&self, text: &str) -> Option<Vec<Option<Subscript>>> {
        // `w_{t+1}` and `A_{nn}` are rather names that were not declared. Digits before a letter are a row.
        let shifted = |text: &str| self.count(text).filter(|at| text.contains(['+', '-']) && self.has_bound_index(at));
        let single = |text: &str| self.subscript(text).or_else(|| shifted(text));
        let side = |text: &str| if text == ":" { Some(None) } else { single(text).map(Some) };
        let pair = |(row, col): (&str, &str)| Some(vec![side(row)?, side(col)?]);
        if let Some(only) = single(text) {
            return Some(vec![Some(only)]);
        } else if let Some(parts) = text.split_once(',') {
            return pair(parts);
        } else if is_letter(text) || text.len() > LONGEST_PAIR || text.contains(['+', '-']) {
            return None;
        }
        (1..text.len()).filter_map(|at| pair(text.split_at_checked(at)?)).exactly_one().ok()
    }

    /// Upright letters in a subscript are a label, and no indices.
    pub(super) fn has_label(&self, tokens: Range<usize>) -> bool {
        tokens.map(|at| self.token(at)).any(|token| token.kind.is_letter() && token.font == UPRIGHT)
    }

    /// At the `_` after a factor.
    pub(super) fn entry_of(&mut self, of: Expr, start: Span) -> Result<Expr> {
        let first = self.at + 1;
        // Without braces, the letters after the first may be the next factor.
        let letter = self.token(first).kind.is_letter().then_some((first..first + 1, first + 1));
        let scripts = self.script_tokens(first).into_iter().chain(letter).filter(|_| self.entries != Entries::Never);
        let is_enclosed = self.token(self.at - 1).kind == Tok::Close(b'(');
        let subscripts = |text: String| {
            let count = |text| match text {
                ":" => Some(None),
                _ => self.subscript(text).or_else(|| self.count(text)).map(Some),
            };
            self.subscripts(&text)
                .or_else(|| text.splitn(2, ',').map(count).collect::<Option<_>>().filter(|_| is_enclosed))
        };
        let found = scripts
            .filter(|(inner, _)| !self.has_label(inner.clone()))
            .find_map(|(inner, end)| Some((subscripts(self.ascii(inner)?)?, end)));
        let (subscripts, end) = found.ok_or_else(|| Problem::new(self.here(), Malformed::StraySubscript))?;
        self.at = end;
        Ok(self.entry(of, subscripts, start))
    }

    pub(super) fn entry(&mut self, of: Expr, subscripts: Vec<Option<Subscript>>, start: Span) -> Expr {
        subscripts.iter().flatten().for_each(|subscript| self.note_subscript(subscript));
        self.expr(start, Term::Entry(Box::new(Entry { of, subscripts, is_bare: true, has_doubtful_mark: false })))
    }

    /// `A^T_{ij}` and `A_{ij}^{-1}` print both scripts on `A`. This is called before a mark is read.
    pub(super) fn check_mark_on_entry(&self, base: &mut Expr) -> Result<()> {
        let Term::Entry(entry) = &mut base.term else { return Ok(()) };
        if !entry.is_bare || entry.subscripts.len() < 2 {
            return Ok(());
        }
        let was_first = self.here().start < self.token(self.at - 1).span.start;
        let script = match self.peek() {
            Tok::Caret => self.script_tokens(self.at + 1).map_or(&[][..], |script| &self.tokens[script.0]),
            Tok::Prime | Tok::Top | Tok::Dagger => &self.tokens[self.at..=self.at],
            _ => return Ok(()),
        };
        // The conjugate of an entry is the entry of the conjugate.
        if matches!(script, [star] if star.kind == Tok::Star) && self.notation.star == Some(Star::Conjugate) {
            return Ok(());
        }
        let is_entry = entry.subscripts.iter().all(Option::is_some);
        let is_transposed = script.iter().any(|&token| {
            matches!(token.kind, Tok::Prime | Tok::Top | Tok::Dagger | Tok::Star) || self.is_transposing_t(token)
        });
        if (is_entry && is_transposed) || (was_first && !is_entry) {
            return Err(Problem::new(base.span.to(self.here()), Ambiguous::MarkOnEntry));
        }
        entry.has_doubtful_mark = is_entry && (was_first || !script.iter().all(|token| token.kind.is_in_name()));
        Ok(())
    }

    pub(super) fn note_subscript(&mut self, subscript: &Subscript) {
        match subscript {
            Subscript::Index(index) => self.note_free(index),
            Subscript::Member(_, inner) => self.note_subscript(inner),
            Subscript::Count(terms, _) => {
                for (_, name) in terms {
                    self.note_free(name);
                    self.note_counted(name);
                }
            }
            Subscript::Number(_) | Subscript::Variable(_) => {}
        }
    }

    pub(super) fn note_free(&mut self, index: &str) {
        if !self.has_free(index) && self.indices.iter().all(|bound| bound != index) {
            self.free.push(index.into());
        }
    }

    /// The index or number that stands alone at this token, and the token after it.
    pub(super) fn index_at(&self, at: usize) -> Option<(Subscript, usize)> {
        let (text, end) = match self.token(at).kind {
            Tok::Digit(_) => self.script_tokens(at).and_then(|(digits, end)| Some((self.ascii(digits)?, end)))?,
            kind if kind.is_letter() => self.run_at(at).ok().map(|run| (run.text.clone(), run.end()))?,
            _ => return None,
        };
        Some((self.subscript(&text)?, end))
    }

    /// Reads `j != i`, or the like with another relation, if that stands here.
    pub(super) fn restriction(&mut self) -> Option<Restriction> {
        let (start, (left, sign)) = (self.here(), self.index_at(self.at)?);
        let relation = match self.token(sign).kind {
            Tok::Relation(relation) => Some(relation),
            kind => (kind == UNEQUAL).then_some(None)?,
        };
        let (right, end) = self.index_at(sign + 1)?;
        if matches!((&left, &right), (Subscript::Number(_), Subscript::Number(_))) {
            return None;
        }
        self.at = end;
        [&left, &right].into_iter().for_each(|side| self.note_subscript(side));
        Some(Restriction { left, relation, right, span: self.since(start) })
    }
}
