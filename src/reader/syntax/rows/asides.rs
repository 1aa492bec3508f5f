//! Parts one line of a display into its equations and its conditions, and drops what only annotates them.

use itertools::Itertools;

use super::Link;
use crate::syntax::latex::{IMPLIES, REMARK, remark};
use crate::syntax::spacing::{is_number, widths};
use crate::syntax::token::{Gap, Tok, Token, WIDE, argument_length};
use crate::syntax::{Function, Relation, Result, Sources, Span};

/// From this width on, a space parts two equations. It is that of `\quad`.
const PARTING: u8 = 18;
/// The width of `\;`.
const THICK: u8 = 5;
/// Bytes between two tokens that are searched for the end of a line.
const LONGEST_GAP: usize = 200;

/// The word before a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    If,
    For,
    Where,
    As,
    And,
    Implies,
    /// None: the condition merely stands beside its formula.
    Aside,
}

impl Word {
    /// The word of the clause that it starts.
    pub fn clause(self) -> Self {
        if matches!(self, Self::For | Self::Aside) { Self::If } else { self }
    }
}

pub(super) enum Part {
    Formula(Link, Vec<Token>),
    /// After `if`, `where` or `as`.
    Clause(Word, Vec<Token>),
    List(IndexList),
}

/// `i = 1, \dots, p`, which restricts `i` if that is a dimension.
#[derive(Clone, Debug)]
pub struct IndexList {
    pub index: Token,
    pub(super) first: Vec<Token>,
    pub(super) last: Vec<Token>,
}

/// What stands between two parts.
#[derive(Default)]
struct Separator<'t> {
    tokens: &'t [Token],
    word: Option<Word>,
    has_comma: bool,
    width: u8,
}

/// What is carried from one line to the next.
#[derive(Default)]
pub(super) struct LineState {
    depth: isize,
    is_open: bool,
}

impl LineState {
    /// Whether the line ended with an operator, or inside brackets.
    pub fn is_unfinished(&self) -> bool {
        self.is_open || self.depth > 0
    }
}

/// Whether a column of an alignment may be a condition on the column before it. `follows_gap` after `&&`.
pub(super) fn may_be_aside(column: &[Token], follows_gap: bool) -> bool {
    let core = trimmed(column);
    let is_list = content(core).any(|kind| kind == Tok::Dots);
    let is_marked =
        word_at(core).is_some_and(|word| word.0 != Word::And) || content(core).next() == Some(Tok::Stray(REMARK));
    is_marked || relations(core).next().is_none_or(|relation| follows_gap && (is_bound(relation) || is_list))
}

struct Line<'t> {
    tokens: &'t [Token],
    widths: Vec<u8>,
    at: usize,
    depth: isize,
    parts: Vec<Part>,
    /// The formula so far has a relation.
    related: bool,
    /// The clause that goes on, and whether a word started it.
    clause: Option<(Word, bool)>,
    /// Something was taken out since the formula, so that no factor may follow.
    interrupted: bool,
    /// A wide space was taken to stand between factors.
    has_wide_product: bool,
}

pub(super) fn parts(line: &[Token], carried: &mut LineState) -> Result<Vec<Part>> {
    let is_ending = |token: &&Token| matches!(token.kind, Tok::Label | Tok::Row);
    let tokens: Vec<_> = line.iter().filter(|token| !is_ending(token)).copied().collect();
    let related = carried.is_open || carried.depth > 0 || content(&tokens).next().is_some_and(Tok::is_operator);
    let mut read = Line { depth: carried.depth, related, ..Line::new(&tokens, None) };
    read.read()?;
    let mut ending = content(&tokens).rev().filter(|&kind| kind != Tok::Stray(REMARK));
    let (last, before) = (ending.next(), ending.next());
    carried.depth = read.depth;
    carried.is_open = last
        .map_or(carried.is_open, |last| last.is_operator() && !matches!(before, Some(Tok::Caret | Tok::Underscore)));
    let mut parts = read.parts;
    if !parts.iter().any(|part| matches!(part, Part::Formula(..))) {
        parts.insert(0, Part::Formula(Link::Row, Vec::new()));
    }
    for part in &mut parts {
        if let Part::Formula(_, tokens) = part {
            tokens.extend(line.iter().filter(is_ending));
        }
    }
    Ok(parts)
}

fn content(tokens: &[Token]) -> impl DoubleEndedIterator<Item = Tok> + Clone {
    tokens.iter().map(|token| token.kind).filter(|kind| !kind.is_layout())
}

/// Without layout at its ends, and without a closing full stop.
fn trimmed(tokens: &[Token]) -> &[Token] {
    let first = tokens.iter().position(|token| !token.kind.is_layout()).unwrap_or(tokens.len());
    let last = tokens.iter().rposition(|token| !token.kind.is_layout() && token.kind != Tok::Stop);
    &tokens[first..last.map_or(first, |last| first.max(last + 1))]
}

/// The word that these tokens start with, and its length.
pub(super) fn word_at(tokens: &[Token]) -> Option<(Word, usize)> {
    let first = tokens.first()?;
    if matches!(first.kind, Tok::Stray(IMPLIES | '⟹' | '∴')) {
        return Some((Word::Implies, 1));
    } else if first.kind == Tok::Stray('∀') {
        return Some((Word::For, 1));
    }
    let spells = |&(word, _): &(&str, Word)| {
        let is_joined = |at: usize| tokens.get(at).is_some_and(|next| next.gap == Gap::None && next.kind.is_in_name());
        tokens.iter().map(|token| token.kind).take(word.len()).eq(word.bytes().map(Tok::Letter))
            && (1..word.len()).all(is_joined)
            && !is_joined(word.len())
    };
    let words = [("if", Word::If), ("for", Word::For), ("where", Word::Where), ("as", Word::As), ("and", Word::And)];
    let (spelling, word) = words.into_iter().find(spells).filter(|_| first.gap != Gap::None)?;
    // Elsewhere `as` is a product.
    let grows = || matches!(tokens, [_, _, name, arrow, ..] if name.kind.is_letter() && arrow.kind == Tok::Arrow);
    (word != Word::As || grows()).then_some((word, spelling.len()))
}

/// `n \to \infty` or `x \to 0`
fn is_growth(tokens: &[Token]) -> bool {
    let rest = content(tokens).skip(1).filter(|kind| !matches!(kind, Tok::Caret | Tok::Plus) && kind.nesting() == 0);
    content(tokens).skip(1).eq([Tok::Arrow, Tok::Infinity])
        || matches!(rest.collect::<Vec<_>>()[..], [Tok::Arrow, Tok::Digit(_)])
}

fn is_bound(kind: Tok) -> bool {
    use Relation::{AtLeast, AtMost, Greater, Less};
    matches!(kind, Tok::Relation(Less | AtMost | AtLeast | Greater) | Tok::Stray('≠') | Tok::Unequal)
}

/// In `a = b \; N > n` and `a = b \; c = d`, the space is too narrow to part two formulas, and too wide for a product.
/// So is the end of a row, where rows run together.
pub(super) fn may_be_two(tokens: &[Token]) -> bool {
    let (mut last, mut depth, mut related) = (Tok::Plus, 0, false);
    let (mut is_broken, mut is_parted, mut in_this_row) = (false, false, false);
    widths(tokens, 0).into_iter().zip(tokens).any(|(width, &Token { kind, .. })| {
        is_broken |= kind == Tok::Row;
        in_this_row &= kind != Tok::Row;
        if kind.is_layout() {
            return false;
        }
        let starts_second = is_parted && (is_bound(kind) || (in_this_row && kind.is_relation()));
        if (std::mem::take(&mut is_broken) || width >= THICK) && !last.is_operator() && !kind.is_operator() {
            is_parted |= width >= THICK || depth == 0;
            in_this_row |= related && depth == 0;
        }
        (is_parted, in_this_row) = (is_parted && !kind.is_relation(), in_this_row && !kind.is_relation());
        (last, depth, related) = (kind, depth + kind.nesting(), related || kind.is_relation());
        starts_second
    })
}

/// The start of the second of two successive lines of the source that each hold a whole equation, as where a `\\` was forgotten.
pub(in crate::syntax) fn second_equation(sources: &Sources, tokens: &[Token]) -> Option<Span> {
    let shares_line = |last: &Token, next: &Token| {
        let gap = next.span.start.saturating_sub(last.span.end) as usize;
        gap == 0 || !sources.around(last.span).1.bytes().take(gap.min(LONGEST_GAP)).any(|byte| byte == b'\n')
    };
    let is_equation = |line: &[Token]| {
        let ends = [content(line).next(), content(line).next_back()];
        !ends.into_iter().flatten().any(Tok::is_operator)
            && content(line).map(Tok::nesting).sum::<isize>() == 0
            && relations(line).next().is_some()
    };
    let mut pairs = tokens.chunk_by(shares_line).tuple_windows();
    pairs.find(|(first, second)| is_equation(first) && is_equation(second)).map(|pair| pair.1[0].span)
}

/// `0 < s, t < 1`
pub(super) fn may_share_bounds(first: &[Token], second: &[Token]) -> bool {
    let is_bound = |token: &Token| is_bound(token.kind);
    let names = [first.rsplit(is_bound).next(), second.split(is_bound).next()];
    [first, second].iter().all(|part| part.iter().any(is_bound))
        && names.into_iter().flatten().all(is_name)
        && !first[0].kind.is_letter()
}

/// The relations that stand outside all brackets.
fn relations(tokens: &[Token]) -> impl Iterator<Item = Tok> {
    let mut depth = 0;
    content(tokens).filter(move |&kind| {
        depth += kind.nesting();
        depth <= 0 && (kind.is_relation() || is_bound(kind))
    })
}

/// `z \sim N(0, I)`
fn has_law(tokens: &[Token]) -> bool {
    content(tokens).take_while(|kind| !matches!(kind, Tok::Open(b'(' | b'['))).any(|kind| kind == Tok::Follows)
}

pub(in crate::syntax) fn has_mean(tokens: &[Token]) -> bool {
    use Function::{Covariance, Expect, Probability, Variance};
    let kinds: Vec<_> = content(tokens).collect();
    let spells =
        |word: &str| kinds.windows(word.len()).any(|run| run.iter().copied().eq(word.bytes().map(Tok::Letter)));
    kinds.iter().any(|kind| matches!(kind, Tok::Function(Expect | Variance | Covariance | Probability)))
        || ["E", "Var", "Cov", "Pr"].into_iter().any(spells)
}

/// One letter, perhaps with an accent and a subscript.
pub(super) fn is_name(tokens: &[Token]) -> bool {
    let [first, rest @ ..] = tokens else { return false };
    let rest = &rest[usize::from(matches!(rest, [Token { kind: Tok::Accent(_), .. }, ..]))..];
    let is_subscript = |(mark, script): (&Token, &[Token])| {
        mark.kind == Tok::Underscore && argument_length(script) == Some(script.len())
    };
    first.kind.is_letter() && rest.split_first().is_none_or(is_subscript)
}

/// The formula without a closing `\in \mathbb{R}^n`, which gives no more than its size.
fn without_space(tokens: &[Token]) -> Option<&[Token]> {
    let tokens = &tokens[..tokens.iter().rposition(|token| !token.kind.is_layout() && token.kind != Tok::Stop)? + 1];
    let at = tokens.iter().rposition(|token| token.kind == Tok::In)?;
    match &tokens[at + 1..] {
        [Token { kind: Tok::Letter(b'R'), .. }] => Some(&tokens[..at]),
        [Token { kind: Tok::Letter(b'R'), .. }, Token { kind: Tok::Caret, .. }, size @ ..] => {
            (argument_length(size) == Some(size.len()) && !has_sign_alone(size)).then_some(&tokens[..at])
        }
        _ => None,
    }
}

/// The `+` of `\mathbb{R}^+` is a condition.
fn has_sign_alone(size: &[Token]) -> bool {
    !size.iter().any(|token| token.kind.is_in_name()) || size.iter().any(|token| token.kind.is_relation())
}

fn in_brackets(tokens: &[Token]) -> Option<&[Token]> {
    let [Token { kind: Tok::Open(b'(' | b'['), .. }, inner @ .., Token { kind: Tok::Close(_), .. }] = tokens else {
        return None;
    };
    let mut depth = 0;
    let stays_open = |kind: Tok| {
        depth += kind.nesting();
        depth >= 0
    };
    content(inner).all(stays_open).then_some(inner)
}

/// `3.1`, `2a`, `A.3`, `*` or `\dagger`. In `2n`, the letter may be a factor.
fn is_equation_number(inner: &[Token]) -> bool {
    match inner {
        [Token { kind: Tok::Letter(b'A'..=b'Z'), .. }, Token { kind: Tok::Stop, .. }, rest @ ..] => is_number(rest),
        [.., Token { kind: Tok::Letter(b'f'..=b'z' | b'A'..=b'Z'), .. }] => false,
        [_, ..] if content(inner).all(|kind| matches!(kind, Tok::Star | Tok::Dagger)) => true,
        _ => is_number(inner),
    }
}

impl<'t> Line<'t> {
    fn new(tokens: &'t [Token], clause: Option<Word>) -> Self {
        let (at, depth, parts, related, interrupted, has_wide_product) = Default::default();
        let clause = clause.map(|word| (word, true));
        Self {
            tokens,
            widths: widths(tokens, PARTING),
            at,
            depth,
            parts,
            related,
            clause,
            interrupted,
            has_wide_product,
        }
    }

    fn read(&mut self) -> Result<()> {
        while self.at < self.tokens.len() {
            let separator = self.separator();
            self.clause = match separator.word {
                Some(Word::Implies) => None,
                Some(Word::And) | None => self.clause,
                Some(word) => Some((word, true)),
            };
            if (self.has_formula() || self.clause.is_some()) && self.index_lists() {
                self.interrupted = true;
                continue;
            }
            let item = self.item();
            self.place(&separator, item)?;
        }
        Ok(())
    }

    fn has_formula(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Formula(..)))
    }

    fn next_content(&self, at: usize) -> usize {
        (at..self.tokens.len()).find(|&at| !self.tokens[at].kind.is_layout()).unwrap_or(self.tokens.len())
    }

    fn separator(&mut self) -> Separator<'t> {
        let (start, mut separator) = (self.at, Separator::default());
        loop {
            let at = self.next_content(self.at);
            separator.width = separator.width.max(self.widths.get(at).copied().unwrap_or(0));
            let length = match (self.tokens.get(at).map(|token| token.kind), word_at(&self.tokens[at..])) {
                _ if self.depth > 0 => break,
                (Some(Tok::Comma | Tok::Stray(';')), _) => {
                    separator.has_comma = true;
                    1
                }
                (Some(Tok::Stray(REMARK)), _) => {
                    // What follows a remark is no factor, and what stands before it no condition.
                    (self.interrupted, separator.has_comma) = (true, true);
                    1
                }
                (_, Some((word, length))) => {
                    separator.word = Some(separator.word.filter(|_| word == Word::And).unwrap_or(word));
                    length
                }
                _ => break,
            };
            self.at = at + length;
        }
        Separator { tokens: &self.tokens[start..self.at], ..separator }
    }

    /// The tokens up to the next separator or wide space.
    fn item(&mut self) -> &'t [Token] {
        let (start, mut last) = (self.at, None::<Tok>);
        loop {
            let at = self.next_content(self.at);
            let Some(&Token { kind, .. }) = self.tokens.get(at) else {
                self.at = at;
                break;
            };
            let is_separator =
                matches!(kind, Tok::Comma | Tok::Stray(';' | REMARK)) || word_at(&self.tokens[at..]).is_some();
            let is_apart =
                self.widths[at] >= WIDE && !kind.is_operator() && last.is_some_and(|last| !last.is_operator());
            if last.is_some() && self.depth <= 0 && (is_separator || is_apart) {
                break;
            }
            (self.at, self.depth, last) = (at + 1, self.depth + kind.nesting(), Some(kind));
        }
        &self.tokens[start..self.at]
    }

    fn place(&mut self, separator: &Separator<'t>, item: &'t [Token]) -> Result<()> {
        let (core, has_formula) = (trimmed(item), self.has_formula());
        let next = self.next_content(self.at);
        let goes_on = self.tokens.get(next).is_some_and(|next| !matches!(next.kind, Tok::Comma | Tok::Stop));
        let inner = in_brackets(core);
        let is_set_off = if has_formula || self.clause.is_some() {
            separator.width >= WIDE
        } else {
            goes_on && !self.related && self.widths[next] >= WIDE
        };
        if core.is_empty() && separator.word.is_none() {
            // A closing comma or full stop tells that the next row starts anew.
            let closing = separator.tokens.iter().chain(item).filter(|token| token.kind != Tok::Stray(REMARK));
            if self.clause.is_none() {
                self.extend_formula(closing);
            }
        } else if is_set_off && inner.is_some_and(is_equation_number) {
            self.interrupted = has_formula;
        } else if let Some(inner) = inner.filter(|inner| {
            has_formula
                && (is_set_off || separator.has_comma || separator.word.is_some() || word_at(inner).is_some())
                && (word_at(inner).is_some() || relations(inner).next().is_some())
        }) {
            self.conditions_in_brackets(inner, self.clause.map_or(Word::Aside, |clause| clause.0))?;
        } else if self.is_quantified(core, has_formula) {
            (self.interrupted, self.clause) = (has_formula, self.clause.filter(|_| has_formula));
        } else if let Some((word, _)) = self.clause.filter(|clause| !self.starts_equation(separator, core, clause.1)) {
            self.push_clause(word, core);
        } else {
            return self.formula(
                separator,
                without_space(item).filter(|rest| relations(rest).next().is_some()).unwrap_or(item),
            );
        }
        Ok(())
    }

    /// The `x` of "for all x", or `x \in \mathbb{R}^n`, which say nothing that its declaration does not.
    fn is_quantified(&self, core: &[Token], has_formula: bool) -> bool {
        let is_for = matches!(self.clause, Some((Word::For, _)));
        let is_described =
            self.tokens.get(self.next_content(self.at)).is_some_and(|next| next.kind == Tok::Stray(REMARK));
        match without_space(core) {
            Some(name) => is_name(name) && (has_formula || is_for),
            None => is_for && is_name(core) && !self.shares_bound() && !is_described,
        }
    }

    /// Whether the name that was just read is the `s` of `s, t > 0` or `s, t \to 0`.
    fn shares_bound(&self) -> bool {
        let mut list = content(&self.tokens[self.at..]).take(8);
        list.find(|&kind| kind != Tok::Comma && !kind.is_in_name())
            .is_some_and(|kind| is_bound(kind) || kind == Tok::Arrow)
    }

    fn starts_equation(&self, separator: &Separator, core: &[Token], is_explicit: bool) -> bool {
        let has_own_clause =
            matches!(word_at(&self.tokens[self.next_content(self.at)..]), Some((Word::If | Word::For, _)));
        let is_equation = relations(core).next().is_some_and(|relation| !is_bound(relation));
        matches!(separator.word, None | Some(Word::And))
            && (has_mean(core) || (is_equation && (!is_explicit || (has_own_clause && separator.width >= PARTING))))
    }

    fn push_clause(&mut self, word: Word, core: &[Token]) {
        let is_bounded = relations(core).next().is_some_and(is_bound);
        let word = if word == Word::Where && (is_bounded || has_law(core)) { Word::Aside } else { word };
        let word = if is_growth(core) { Word::As } else { word };
        self.parts.push(Part::Clause(word, core.to_vec()));
        self.interrupted = true;
    }

    /// A mean in brackets, as in `(E[x] = 0)`, is a reason and no condition.
    fn conditions_in_brackets(&mut self, inner: &'t [Token], word: Word) -> Result<()> {
        self.interrupted = true;
        if in_brackets(inner).is_some() {
            return Err(remark(inner[0].span));
        } else if has_mean(inner) && word_at(inner).is_none() {
            return Ok(());
        }
        let mut line = Line::new(inner, Some(word));
        line.read()?;
        if line.has_formula() {
            return Err(remark(inner[0].span));
        }
        self.parts.append(&mut line.parts);
        Ok(())
    }

    fn formula(&mut self, separator: &Separator<'t>, item: &'t [Token]) -> Result<()> {
        let (core, relation) = (trimmed(item), relations(item).next());
        let is_parted =
            separator.has_comma || separator.word.is_some() || (separator.width >= PARTING && !self.has_wide_product);
        let starts_anew = core.first().is_some_and(|first| first.kind == Tok::Minus || !first.kind.is_operator());
        let is_statement = self.related && is_parted && starts_anew && relation.is_some();
        let link = if separator.word == Some(Word::Implies) {
            Link::Implied
        } else if !self.has_formula() {
            if separator.word.is_some() { Link::Below } else { Link::Row }
        } else if is_statement
            && separator.word.is_none()
            && (is_growth(core) || (relation.is_some_and(is_bound) && self.is_condition(core)))
        {
            self.clause = Some((Word::Aside, false));
            self.push_clause(Word::Aside, core);
            return Ok(());
        } else if self.related && is_parted && relation.is_none() && has_law(core) {
            self.push_clause(Word::Aside, core);
            return Ok(());
        } else if is_statement {
            Link::Beside
        } else if (self.interrupted && starts_anew)
            || (self.related && is_parted && is_name(core) && self.shares_bound())
        {
            return Err(remark(core[0].span));
        } else {
            self.has_wide_product |= starts_anew;
            self.related |= relation.is_some();
            let separator = separator.tokens.iter().filter(|token| token.kind != Tok::Stray(REMARK));
            self.extend_formula(separator.chain(item));
            return Ok(());
        };
        let mut tokens = item.to_vec();
        if link == Link::Row {
            tokens.splice(0..0, separator.tokens.iter().filter(|token| token.kind != Tok::Stray(REMARK)).copied());
        }
        self.related = relation.is_some() || (self.related && link == Link::Row);
        (self.clause, self.interrupted, self.has_wide_product) = (None, false, false);
        self.parts.push(Part::Formula(link, tokens));
        Ok(())
    }

    /// Whether an inequality restricts the formula before it. Beside another inequality, only a plain one does.
    fn is_condition(&self, core: &[Token]) -> bool {
        let is_plain = content(core).all(|kind| {
            kind.is_in_name() || kind.is_operator() || is_bound(kind) || matches!(kind, Tok::Stop | Tok::Underscore)
        });
        let is_equation = |part: &Part| matches!(part, Part::Formula(_, tokens) if !relations(tokens).any(is_bound));
        !has_mean(core)
            && (is_plain || self.parts.iter().rfind(|part| matches!(part, Part::Formula(..))).is_some_and(is_equation))
    }

    fn extend_formula(&mut self, more: impl Iterator<Item = &'t Token>) {
        match self.parts.iter_mut().rfind(|part| matches!(part, Part::Formula(..))) {
            Some(Part::Formula(_, tokens)) => tokens.extend(more),
            _ => self.parts.push(Part::Formula(Link::Row, more.copied().collect())),
        }
    }

    /// Takes `i, j = 1, \dots, p`, `i \in \{1, \dots, p\}` or `i \in [p]`, if one of them comes next.
    fn index_lists(&mut self) -> bool {
        let ahead: Vec<_> =
            (self.at..self.tokens.len()).filter(|&at| !self.tokens[at].kind.is_layout()).take(40).collect();
        let tokens: Vec<_> = ahead.iter().map(|&at| self.tokens[at]).collect();
        let is_apart = |at: usize| self.widths[ahead[at]] >= WIDE || word_at(&tokens[at..]).is_some();
        let Some((lists, length)) = index_lists(&tokens, is_apart) else { return false };
        self.parts.extend(lists.into_iter().map(Part::List));
        self.at = ahead[length - 1] + 1;
        self.clause = self.clause.filter(|_| self.has_formula());
        true
    }
}

/// The lists that the tokens start with, and their length.
fn index_lists(tokens: &[Token], is_apart: impl Fn(usize) -> bool) -> Option<(Vec<IndexList>, usize)> {
    let kind = |at: usize| tokens.get(at).map_or(Tok::End, |token| token.kind);
    let sign = (1..).step_by(2).find(|&at| kind(at) != Tok::Comma)?;
    let indices: Vec<_> = tokens.get(..sign)?.iter().step_by(2).copied().collect();
    indices.iter().all(|index| index.kind.is_letter()).then_some(())?;
    let is_braced = kind(sign + 1) == Tok::Open(b'{');
    let (first, start) = match (kind(sign), kind(sign + 1)) {
        (Tok::In, Tok::Open(b'[')) => (vec![Token { kind: Tok::Digit(b'1'), ..tokens[sign] }], sign + 2),
        (Tok::In | Tok::Relation(Relation::Equal), _) => {
            let first = sign + 1 + usize::from(is_braced);
            let Tok::Digit(digit) = kind(first) else { return None };
            let step = |at: usize| {
                kind(first + 2 * at - 1) == Tok::Comma && kind(first + 2 * at) == Tok::Digit(digit + at as u8)
            };
            let mut at = first + 2 * (1..9).take_while(|&at| step(at)).count() + 1;
            at += usize::from(kind(at) == Tok::Comma);
            (kind(at) == Tok::Dots).then_some(())?;
            (vec![tokens[first]], at + 1 + usize::from(kind(at + 1) == Tok::Comma))
        }
        _ => return None,
    };
    let is_in_last = |&at: &usize| {
        (kind(at).is_in_name() || matches!(kind(at), Tok::Plus | Tok::Minus | Tok::Underscore)) && !is_apart(at)
    };
    let end = start + (start..).take_while(is_in_last).count();
    let is_bracketed = is_braced || kind(sign + 1) == Tok::Open(b'[');
    let is_whole = if is_bracketed {
        kind(end).nesting() < 0
    } else {
        matches!(kind(end), Tok::End | Tok::Comma | Tok::Stop | Tok::Stray(_)) || is_apart(end)
    };
    let list = |index| IndexList { index, first: first.clone(), last: tokens[start..end].to_vec() };
    is_whole.then(|| (indices.into_iter().map(list).collect(), end + usize::from(is_bracketed)))
}
