//! Words in a display. A remark is passed over, and a word that joins or restricts formulas gets one spelling.

use itertools::Itertools;

use super::Reader;
use crate::syntax::problem::Ambiguous;
use crate::syntax::token::{Gap, Tok, Token, UNEQUAL, WIDE, argument_length};
use crate::syntax::vocabulary::{Command, Wrap, lists};
use crate::syntax::{Problem, Relation, Result, Span};

/// Tokens of a remark that are looked at.
const LONGEST: usize = 400;

/// Stands, as a stray character, for every arrow and word of implication.
pub(in crate::syntax) const IMPLIES: char = '⇒';
/// Stands, as a stray character, where a remark was passed over.
pub(in crate::syntax) const REMARK: char = '※';

/// Each word that the parser knows, with the phrases that mean it. The longer of two comes first.
const PHRASES: [(&str, &str); 5] = [
    (
        "⇒",
        "and so,and hence,and thus,and therefore,so that,so,hence,thus,therefore,which gives,which implies,implies,\
 which means that,which means,and in particular,in particular",
    ),
    ("if", "if,whenever,when,provided that,provided,assuming that,assuming,as long as,valid for,valid if,valid when"),
    ("for", "for all,for any,for every,for each,for"),
    ("where", "where,with"),
    ("and", "and similarly,and also,and,while,whereas,but"),
];
/// A remark that starts with one of these gives a reason.
const REASONS: &str = "by since because using from see recall note via due as";
/// These may restrict a formula, even in a reason.
const RESTRICTING: &str = "if when whenever provided unless assuming only otherwise";
/// With one of these, the rows of a display are no claims.
const POSING: &str = "subject s.t assume suppose minimize minimise maximize maximise";
/// These may restrict or weaken a formula, in a remark that is no reason.
const QUALIFYING: &str = "for where case even odd large small probability distribution law \
    approximately approx asymptotically up not false wrong or with w.h.p whp w.p except leading lower higher \
 plus minus times modulo ignoring dropping omitting neglecting divided multiplied squared fails";

pub(in crate::syntax) fn remark(span: Span) -> Box<Problem> {
    Problem::new(span, Ambiguous::Remark)
}

/// The argument of a `\text`.
struct Prose<'a> {
    /// The bracket or comma that it starts with, if any.
    opening: &'a [Token],
    /// Each word in lower case, with its count of tokens. A formula among them is an empty word.
    words: Vec<(String, usize)>,
    inner: &'a [Token],
    after: &'a [Token],
    span: Span,
}

impl<'a> Prose<'a> {
    fn read(command: Span, rest: &'a [Token]) -> Option<Self> {
        let (argument, after) = rest.split_at(argument_length(rest.iter().take(LONGEST))?);
        let [_, inner @ .., close] = argument else { return None };
        let (opening, inner) =
            inner.split_at(usize::from(matches!(inner.first()?.kind, Tok::Open(b'(' | b'[') | Tok::Comma)));
        let word = |tokens: &[Token]| {
            let letters = tokens.iter().map(|token| match token.kind {
                Tok::Letter(letter) => Some(letter.to_ascii_lowercase() as char),
                Tok::Stop => Some('.'),
                Tok::Comma | Tok::Colon | Tok::Close(_) | Tok::Tilde => Some(' '),
                _ => None,
            });
            let word: String = letters.collect::<Option<_>>().unwrap_or_default();
            (word.trim_matches(['.', ' ']).to_owned(), tokens.len())
        };
        let words = inner.chunk_by(|last, next| next.gap == Gap::None && last.kind != Tok::Tilde).map(word).collect();
        Some(Self { opening, words, inner, after, span: command.to(close.span) })
    }

    fn starts_with(&self, phrase: &str) -> Option<usize> {
        let words = self.words.get(..phrase.split(' ').count())?;
        words.iter().map(|word| &word.0).eq(phrase.split(' ')).then(|| words.iter().map(|word| word.1).sum())
    }

    fn has_any(&self, words: &str) -> bool {
        self.words.iter().any(|word| lists(words, &word.0))
    }
}

impl<'a> Reader<'a> {
    /// Reads the command if it is one of words, or stands for one, and tells whether it was.
    pub(super) fn words(&mut self, name: &str, span: Span) -> Result<bool> {
        match name {
            "Rightarrow" | "Longrightarrow" | "implies" | "therefore" => self.push_word("⇒", span),
            // The label of bookdown, `(\#eq:name)`.
            "#" if self.groups.is_empty() && self.output.last().is_some_and(|last| last.kind == Tok::Open(b'(')) => {
                let end = self.rest.iter().position(|token| token.kind == Tok::Close(b'(')).filter(|&end| end > 0);
                let Some((label, after)) = end.map(|end| self.rest.split_at(end)) else { return Ok(false) };
                (self.rest, self.depth) = (&after[1..], self.depth - 1);
                self.output.pop();
                self.push(Tok::Label, label[0].span.to(label[label.len() - 1].span));
            }
            "forall" => self.push_word("for", span),
            "text" | "textrm" | "textit" | "textnormal" | "textup" | "mbox" | "hbox" if self.groups.is_empty() => {
                return Prose::read(span, self.rest).map_or(Ok(false), |prose| self.prose(&prose));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn push_word(&mut self, word: &str, span: Span) {
        self.gap = Gap::Space;
        word.chars().for_each(|c| self.push(if c == IMPLIES { Tok::Stray(c) } else { Tok::Letter(c as u8) }, span));
        self.gap = Gap::Space;
    }

    fn prose(&mut self, prose: &Prose<'a>) -> Result<bool> {
        if prose.starts_with("if and only if").is_some() || prose.has_any(POSING) {
            return Err(remark(prose.span));
        }
        let phrases = PHRASES.iter().flat_map(|(word, phrases)| phrases.split(',').map(move |phrase| (*word, phrase)));
        let known = phrases.into_iter().find_map(|(word, phrase)| Some((word, prose.starts_with(phrase)?)));
        let is_raised = matches!(self.output.last(), Some(Token { kind: Tok::Caret | Tok::Underscore, .. }));
        match known {
            _ if is_raised => Ok(false),
            Some((word, length)) => self.go_on_after(word, length, prose),
            None => self.remark_at(prose).inspect(|&is_remark| {
                // A word between spaces, as in `= 1 \text{ at } n = 1`, may start a condition inside a side.
                let text = self.sources.text(prose.span);
                if !is_remark && (text.contains("{ ") || text.ends_with(" }")) {
                    self.caveat.get_or_insert(prose.span);
                }
            }),
        }
    }

    /// Puts a word in place of the first tokens of a text, and reads the others as a formula.
    fn go_on_after(&mut self, word: &str, length: usize, prose: &Prose<'a>) -> Result<bool> {
        prose.opening.iter().try_for_each(|&opening| self.token(opening))?;
        self.push_word(word, prose.span);
        self.open(Some(Wrap::Plain), prose.span, true);
        self.rest = &self.rest[1 + prose.opening.len() + length..];
        Ok(true)
    }

    /// The width of the space before the token at this place of the output, which may still be to come.
    fn width_before(&self, at: usize) -> u8 {
        let layout = self.output[..at].iter().rev().take(8).take_while(|token| token.kind.is_layout());
        let width = |token: &Token| token.space.saturating_add(if token.kind == Tok::Column { 18 } else { 3 });
        layout.map(width).fold(self.output.get(at).map_or(self.space, |token| token.space), u8::saturating_add)
    }

    /// Where the bracket opens that a text starts. Its subject may come first, as in `(X \text{ is fixed})`.
    fn bracket_of(&self, prose: &Prose) -> Option<usize> {
        let has_subject = lists("is are has have", &prose.words.first()?.0);
        let mut depth = 0;
        let before = self.output.iter().rev().take(if has_subject { LONGEST } else { 1 });
        let back = before.take_while(|token| !token.kind.is_relation()).position(|token| {
            depth += token.kind.nesting();
            depth > 0
        })?;
        Some(self.output.len() - 1 - back)
            .filter(|&at| self.depth == 1 && matches!(self.output[at].kind, Tok::Open(b'(' | b'[')))
    }

    fn remark_at(&mut self, prose: &Prose<'a>) -> Result<bool> {
        let bracket = self.bracket_of(prose);
        let (in_bracket, start) = (bracket.is_some(), bracket.unwrap_or(self.output.len()));
        let last = self.output[..start].iter().rev().take(LONGEST).find(|token| !token.kind.is_layout());
        let starts_row =
            self.output[..start].iter().rev().take(8).take_while(|t| t.kind.is_layout()).any(|t| t.kind == Tok::Row);
        let (width, first) = (self.width_before(start), prose.words.first().map_or("", |word| &word.0));
        let is_reason = lists(REASONS, first);
        let is_bracketed = in_bracket || prose.opening.first().is_some_and(|opening| opening.kind != Tok::Comma);
        let opened: isize = prose.inner.iter().chain(prose.opening).map(|token| token.kind.nesting()).sum();
        let tail = self.tail(prose.after, isize::from(in_bracket) + opened > 0);
        let is_phrase =
            prose.words.len() > 1 || first.contains('.') || (first.len() > 3 && width >= 36 && tail.is_empty());
        let is_remark = is_reason || (!starts_row && width >= WIDE && (is_bracketed || is_phrase));
        let kinds = |tokens: &'a [Token]| {
            tokens.iter().filter_map(|token| match self.meaning(token.kind) {
                Some(Command::Token(kind)) => Some(kind),
                _ => None,
            })
        };
        let is_operand =
            kinds(tail).next().is_some_and(|next| next.is_operator() || matches!(next, Tok::Caret | Tok::Underscore));
        let follows_formula = last.is_some_and(|last| starts_row || !last.kind.is_operator());
        let is_formula = prose.words.iter().all(|word| word.0.len() < 2) && kinds(prose.inner).any(Tok::is_relation);
        // The `(i)` that a row starts with.
        let is_label = (starts_row || last.is_none()) && is_bracketed && prose.words.len() == 1 && tail.is_empty();
        let (is_remark, follows_formula) = (is_remark || is_label, follows_formula || is_label);
        if !is_remark || is_operand || !follows_formula || is_formula || self.depth != isize::from(in_bracket) {
            return Ok(false);
        } else if first == "as" && kinds(prose.inner).chain(kinds(tail)).any(|kind| kind == Tok::Arrow) {
            return self.go_on_after("as", 2, prose);
        }
        let relations: Vec<_> = kinds(prose.inner).chain(kinds(tail)).filter(|kind| kind.is_relation()).collect();
        let mut triples = kinds(prose.inner).chain(kinds(tail)).tuple_windows();
        let parts_indices = triples.any(|(left, sign, right)| left.is_letter() && sign == UNEQUAL && right.is_letter());
        let is_bound = parts_indices
            || relations.iter().any(|kind| !matches!(kind, Tok::Relation(Relation::Equal) | Tok::Defines));
        let is_plain = prose.words.iter().skip(1).all(|word| word.0.len() < 2);
        if is_bound && is_plain && lists("since because as", first) {
            return self.go_on_after("if", first.len(), prose);
        }
        let hides_equation = kinds(tail).any(Tok::is_relation) && prose.words.len() > 2;
        let may_restrict = !is_reason && (prose.has_any(QUALIFYING) || !relations.is_empty());
        // The first name of `\text{as } n, N \to \infty` is no reason.
        let is_list = first == "as" && relations.is_empty() && is_plain && tail.len() < 3;
        if is_list
            || prose.has_any(RESTRICTING)
            || may_restrict
            || hides_equation
            || (is_bound && !lists("by using", first))
        {
            return Err(remark(prose.span));
        }
        self.note_caveat(&[prose.opening, prose.inner, tail].concat(), is_reason, prose.span);
        self.output.truncate(start);
        self.depth = 0;
        self.rest = &prose.after[tail.len()..];
        self.emit(Tok::Stray(REMARK), prose.span).map(|()| true)
    }

    /// The formula that belongs to a remark: up to a wide space, a comma, or the end of its bracket or row.
    fn tail(&self, after: &'a [Token], in_bracket: bool) -> &'a [Token] {
        let mut depth = isize::from(in_bracket);
        let ends = |token: &Token| {
            let meaning = self.meaning(token.kind);
            let ends = match meaning {
                _ if in_bracket && depth <= 0 => true,
                Some(Command::Token(Tok::Row | Tok::Column) | Command::Environment | Command::Label) => true,
                Some(Command::Space(width)) => width >= WIDE && depth <= 0,
                _ => token.kind == Tok::Comma && depth <= 0,
            };
            depth += token.kind.nesting();
            ends
        };
        &after[..after.iter().position(ends).unwrap_or(after.len())]
    }
}
