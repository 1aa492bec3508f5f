//! The functions and constants whose words give way to every other reading of their letters.

use super::{Piece, Run, family_key, without_fonts};
use crate::syntax::token::{Gap, Tok};
use crate::syntax::vocabulary::UPRIGHT;
use crate::syntax::words::{self, NewWord};
use crate::syntax::{Function, Parser};

impl Parser<'_> {
    /// The pieces of a run up to such a word. Names may stand before a word that is one letter, as in `xe^s`,
    /// but `prelu` is no product.
    pub(super) fn last_word(&self, run: &Run) -> Option<Vec<(Piece, usize)>> {
        let starts = [(0, self.at)].into_iter().chain(run.cuts.iter().copied());
        starts.enumerate().find_map(|(before, (from, first))| {
            let word = run.cuts[before..].iter().rev().find_map(|&(to, end)| {
                let is_letter = end == first + 1;
                let is_whole = from == 0 && (to == run.text.len() || run.text[to..].starts_with('_'));
                (is_letter || is_whole).then(|| self.word_between(&run.text[from..to], first, end))?
            })?;
            let names = Run { text: run.text[..from].into(), cuts: run.cuts[..before].into() };
            let names = if before == 0 { Vec::new() } else { self.split(&names).ok()?? };
            let are_names = names.iter().all(|name| !matches!(name.0, Piece::Function(_)));
            are_names.then(|| [word].into_iter().chain(names).collect())
        })
    }

    /// `\operatorname{sgn}` is no product, even where `s`, `g` and `n` are names.
    pub(super) fn operator_name(&self, run: &Run) -> Option<Piece> {
        let is_upright = self.tokens[self.at..run.end()].iter().all(|token| token.font == UPRIGHT);
        let (piece, _) = (is_upright).then(|| self.word_between(&run.text, self.at, run.end()))??;
        matches!(piece, Piece::Function(_)).then_some(piece)
    }

    /// As a script or under a root.
    pub(super) fn first_pi(&self, run: &Run) -> Option<(Piece, usize)> {
        let &(_, end) = run.cuts.iter().find(|cut| &run.text[..cut.0] == "pi")?;
        (end == run.end() || end == self.at + 1).then(|| self.word_between("pi", self.at, end))?
    }

    /// The word that these tokens spell, if what follows fits it.
    pub(in crate::syntax) fn word_between(&self, spelling: &str, first: usize, end: usize) -> Option<(Piece, usize)> {
        let (word, font) = (without_fonts(spelling), self.token(first).font);
        // A bold letter is a vector or a matrix that was not declared.
        let is_plain = matches!(font, 0 | UPRIGHT) && !self.names.declares(&family_key(spelling));
        let piece = match &*word {
            "pi" if is_plain && self.ends_number(end) => Piece::Word(NewWord::Pi),
            "e" if is_plain && self.has_exponent(end) => Piece::Word(NewWord::Exponential),
            "gamma" => return None,
            "Gamma" if !matches!(font, 0 | UPRIGHT) => return None,
            word => {
                let function = words::find(&words::LAST_FUNCTIONS, word)?;
                let may_be_bare = function.may_be_bare() && (function != Function::SIGN || font == UPRIGHT);
                let fits = match self.token(end).kind {
                    Tok::Underscore => function.is_extremum() || function == Function::Gradient,
                    Tok::Caret => {
                        let after = self.script_tokens(end + 1).map(|script| self.token(script.1).kind);
                        may_be_bare || function == Function::Gradient || (self.is_power(end) && after?.nesting() > 0)
                    }
                    next => may_be_bare || next.nesting() > 0,
                };
                fits.then_some(Piece::Function(function))?
            }
        };
        Some((piece, end))
    }

    /// Whether a whole number is raised here.
    fn is_power(&self, caret: usize) -> bool {
        self.script_tokens(caret + 1)
            .is_some_and(|(script, _)| script.into_iter().all(|at| self.token(at).kind.is_digit()))
    }

    /// Whether a superscript starts here that transposes or decorates.
    fn is_raised_mark(&self, caret: usize) -> bool {
        let first = caret + 1 + usize::from(self.token(caret + 1).kind == Tok::Open(b'{'));
        let is_label = first > caret + 1
            && self.token(first).kind == Tok::Open(b'(')
            && self.end_of_group(first).is_some_and(|end| self.token(end).kind == Tok::Close(b'{'));
        let is_letter_mark = self.token(first).kind.is_letter() && self.mark_at(first).is_some();
        is_label || is_letter_mark || matches!(self.token(first).kind, Tok::Star | Tok::Top | Tok::Prime | Tok::Dagger)
    }

    /// `\pi_k`, `\pi^\top` and `\pi(x)` are about something else.
    fn ends_number(&self, end: usize) -> bool {
        match self.token(end).kind {
            Tok::Underscore | Tok::Prime | Tok::Top | Tok::Dagger => false,
            Tok::Caret => !self.is_raised_mark(end),
            Tok::Open(b'(') if self.token(end).gap != Gap::Space => {
                !self.token(end + 1).kind.is_letter()
                    || self.run_at(end + 1).is_ok_and(|run| self.token(run.end()).kind != Tok::Close(b'('))
            }
            _ => true,
        }
    }

    /// `e^2` and `e^\top` are rather of an error that was not declared.
    fn has_exponent(&self, end: usize) -> bool {
        self.token(end).kind == Tok::Caret && !self.is_raised_mark(end) && !self.is_power(end)
    }
}
