//! One statement of a display, and the clauses that restrict it.

use super::asides::{IndexList, Word, has_mean, is_name, word_at};
use super::unpunctuated;
use crate::syntax::names::decorations;
use crate::syntax::token::{Gap, Tok, Token, argument_length};
use crate::syntax::vocabulary::lacking_function;
use crate::syntax::{Caveat, Function, Listed, Parser, Problem, Relation, Sources, Span, words};

/// How a statement stands to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// It starts a row.
    Row,
    /// It starts a row, after a word such as "and".
    Below,
    /// It starts a column of an alignment.
    Column,
    /// It stands after a comma, a wide space or "and".
    Beside,
    /// It stands after `\Rightarrow`.
    Implied,
    /// It ends the display before, from which the next statement follows.
    Earlier,
}

#[derive(Clone, Debug, Default)]
pub struct Clauses {
    /// Each part of a `where`, an `if` or an `as`.
    pub(super) parts: Vec<(Word, Vec<Token>)>,
    pub lists: Vec<IndexList>,
    /// What may restrict it further, in a way that is not understood.
    pub caveat: Option<Caveat>,
    /// The relation that was turned round for "otherwise".
    pub negated: Option<Span>,
    /// Why a case cannot be read.
    pub fault: Option<Box<Problem>>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub tokens: Vec<Token>,
    pub labels: Vec<String>,
    /// Where it starts.
    pub span: Span,
    pub link: Link,
    pub clauses: Clauses,
}

impl Clauses {
    /// Those that follow the head of a statement with no formula.
    pub fn written(mut tokens: &[Token]) -> Self {
        let mut clauses = Self::default();
        while !tokens.is_empty() {
            let length = first_length(tokens);
            let start = [&[Token { gap: Gap::Space, ..tokens[0] }], &tokens[1..tokens.len().min(8)]].concat();
            let (word, skipped) = word_at(&start).unwrap_or((Word::If, 0));
            clauses.parts.push((word, tokens[skipped..length].to_vec()));
            tokens = &tokens[length..];
        }
        clauses
    }

    pub fn extend(&mut self, more: &Self) {
        self.parts.extend(more.parts.iter().cloned());
        self.lists.extend(more.lists.iter().cloned());
        self.caveat = self.caveat.take().or_else(|| more.caveat.clone());
    }

    pub fn has_condition(&self) -> bool {
        !self.lists.is_empty() || self.parts.iter().any(|part| part.0.clause() == Word::If)
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.lists.is_empty()
    }

    pub fn require(&mut self, condition: Vec<Token>) {
        self.parts.push((Word::If, condition));
    }

    /// A definition is made for all values, so it can do without the `\lambda > 0` that merely stands beside it.
    pub fn drop_asides(&mut self) {
        self.parts.retain(|part| part.0 != Word::Aside);
    }

    /// Takes out the parts of the `where` that are chosen.
    pub fn take_values(&mut self, mut is_chosen: impl FnMut(&Row) -> bool) -> Vec<Row> {
        let mut taken = Vec::new();
        self.parts.retain(|(word, tokens)| {
            let row = Row::new(tokens.clone()).filter(|row| *word == Word::Where && is_chosen(row));
            row.map(|row| taken.push(row)).is_none()
        });
        taken
    }
}

/// How many tokens the first clause has, with its word.
fn first_length(tokens: &[Token]) -> usize {
    let starts = |&at: &usize| matches!(word_at(&tokens[at..]), Some((Word::If | Word::Where | Word::As, _)));
    (1..tokens.len()).find(starts).unwrap_or(tokens.len())
}

impl Parser<'_> {
    pub fn listed_values(&mut self, list: &IndexList) -> Option<Listed> {
        let index = decorations::ascii(&Parser::new(self.sources, self.names, &[list.index], list.index.span), 0..1)?;
        let ends = [&list.first, &list.last].map(|end| self.part(end, self.notation).ok());
        Some(Listed { index, ends, span: list.index.span })
    }
}

impl IndexList {
    /// `first <= index <= last`
    pub fn condition(&self) -> Vec<Token> {
        let at_most = [Token { kind: Tok::Relation(Relation::AtMost), ..self.index }];
        let upper: &[_] = if self.last.is_empty() { &[] } else { &at_most };
        [&self.first[..], &at_most, &[self.index], upper, &self.last].concat()
    }
}

impl Row {
    pub(super) fn new(tokens: Vec<Token>) -> Option<Self> {
        Some(Self {
            span: tokens.first()?.span,
            tokens,
            labels: Vec::new(),
            link: Link::Row,
            clauses: Clauses::default(),
        })
    }

    /// The formula and its clauses, in the order that the parser wants.
    pub fn spelled(&self) -> Vec<Token> {
        let mut tokens = self.tokens.clone();
        for (word, spelling) in [(Word::Where, "where"), (Word::If, "if"), (Word::As, "as")] {
            for (at, (_, part)) in self.clauses.parts.iter().filter(|part| part.0.clause() == word).enumerate() {
                let span = part.first().map_or(self.span, |first| first.span);
                let kinds = if at == 0 { spelling.bytes().map(Tok::Letter).collect() } else { vec![Tok::Comma] };
                let gap = |at: usize| if at == 0 { Gap::Space } else { Gap::None };
                tokens.extend(kinds.into_iter().enumerate().map(|(at, kind)| Token::new(kind, span, gap(at))));
                tokens
                    .extend(part.iter().enumerate().map(|(at, token)| Token { gap: token.gap.max(gap(at)), ..*token }));
            }
        }
        crate::syntax::equivalence::mark(&mut tokens, true);
        tokens
    }

    /// The places of the relations that stand outside all brackets.
    pub(super) fn relations(&self) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..self.tokens.len()).filter(move |&at| {
            depth += self.tokens[at].kind.nesting();
            depth <= 0 && self.tokens[at].kind.is_relation()
        })
    }

    pub fn has_relation(&self) -> bool {
        self.relations().next().is_some()
    }

    pub fn has_mean(&self) -> bool {
        has_mean(&self.tokens)
    }

    /// Whether it has a `min_w`, or one of its kin.
    pub fn has_extremum(&self) -> bool {
        use Tok::{Function, Letter};
        let kinds: Vec<_> = self.tokens.iter().map(|token| token.kind).collect();
        kinds.split_inclusive(|&kind| kind == Tok::Underscore).any(|part| match *part {
            [.., Function(function), Tok::Underscore] => function.is_extremum(),
            [.., Letter(b'm'), Letter(b'i'), Letter(b'n'), Tok::Underscore] => true,
            _ => matches!(part, [.., Letter(b'm'), Letter(b'a'), Letter(b'x'), Tok::Underscore]),
        })
    }

    /// Whether its first relation is `:=` or the like.
    pub fn assigns(&self) -> bool {
        self.relations().next().is_some_and(|at| self.tokens[at].kind == Tok::Defines)
    }

    /// Whether its left side stands once more on the right, with no mark, as in `v = v - b` and `\mathcal{L} = L/2`.
    pub fn is_update(&self) -> bool {
        let Some(left) = self.left_side().filter(|left| is_name(left) && self.relations().count() == 1) else {
            return false;
        };
        let right = &self.tokens[left.len()..];
        let is_same = |&at: &usize| {
            right[at..].iter().map(|token| token.kind).take(left.len()).eq(left.iter().map(|token| token.kind))
                && !matches!(right[at - 1].kind, Tok::Caret | Tok::Underscore)
        };
        let is_marked = |next: &Token| matches!(next.kind, Tok::Caret | Tok::Underscore | Tok::Prime | Tok::Accent(_));
        let mut places = (1..right.len()).filter(is_same);
        places.next().is_some_and(|at| !right.get(at + left.len()).is_some_and(is_marked)) && places.next().is_none()
    }

    /// Makes a `:=` of its first relation.
    pub fn make_assignment(&mut self) {
        if let Some(at) = self.left_side().map(<[_]>::len) {
            self.tokens[at].kind = Tok::Defines;
        }
    }

    pub fn starts_with_relation(&self) -> bool {
        self.relations().next() == Some(0)
    }

    /// Whether it starts with a term or a factor of something earlier.
    pub fn starts_in_the_middle(&self) -> bool {
        matches!(self.tokens[0].kind, Tok::Plus | Tok::Times)
            || (self.tokens[0].kind == Tok::Minus && !self.has_relation())
    }

    pub fn starts_with_minus(&self) -> bool {
        self.tokens[0].kind == Tok::Minus
    }

    /// Whether a comma or a full stop ends it.
    pub fn is_closed(&self) -> bool {
        super::is_closed(&self.tokens)
    }

    pub fn ends_in_the_middle(&self) -> bool {
        matches!(self.tokens[..], [.., before, last] if last.kind.is_operator() && before.kind != Tok::Caret)
    }

    /// What stands before its first relation, if that is an `=`.
    pub fn left_side(&self) -> Option<&[Token]> {
        let at = self.relations().next()?;
        matches!(self.tokens[at].kind, Tok::Defines | Tok::Relation(Relation::Equal)).then_some(&self.tokens[..at])
    }

    /// The `A` of a left side `A'` or `A^{t+1}`, which may be a further matrix.
    pub fn marked_name(&self) -> Option<&[Token]> {
        let (name, mark) = self.left_side()?.split_at_checked(1)?;
        let is_counter = |script: &[Token]| {
            argument_length(script) == Some(script.len())
                && script.iter().any(|token| matches!(token.kind, Tok::Plus | Tok::Digit(b'0')))
                && script.iter().any(|token| token.kind.is_in_name())
        };
        match mark {
            [Token { kind: Tok::Prime, .. }] => Some(name),
            [Token { kind: Tok::Caret, .. }, script @ ..] => is_counter(script).then_some(name),
            _ => None,
        }
    }

    /// Makes this row, which starts with a relation, go on from the last side of another.
    pub fn continue_from(&mut self, earlier: &Row) {
        let side = &earlier.tokens[earlier.relations().last().map_or(0, |at| at + 1)..];
        self.tokens.splice(0..0, unpunctuated(side).iter().copied());
        self.clauses.extend(&earlier.clauses);
    }

    /// `a = b =: c` is `a = b` and `c = b`.
    pub(super) fn with_name_first(mut self) -> Vec<Self> {
        let relations: Vec<_> = self.relations().collect();
        let names = |at: usize| {
            at > 0
                && self.tokens.get(at + 1).is_some_and(|next| next.kind == Tok::Colon)
                && self.tokens[at].kind == Tok::Relation(Relation::Equal)
        };
        let Some((&last, earlier)) = relations.split_last().filter(|(last, _)| names(**last)) else {
            return vec![self];
        };
        let name = unpunctuated(&self.tokens[last + 2..]);
        let tokens =
            [name, &self.tokens[last..=last], &self.tokens[earlier.last().map_or(0, |at| at + 1)..last]].concat();
        let definition = Self { span: tokens[0].span, tokens, ..self.clone() };
        self.tokens.truncate(last);
        if earlier.is_empty() { vec![definition] } else { vec![self, Self { link: Link::Beside, ..definition }] }
    }

    /// Makes another row a condition of this one.
    pub fn require(&mut self, premise: &Row) {
        self.clauses.require(unpunctuated(&premise.tokens).to_vec());
        self.clauses.parts.extend(premise.clauses.parts.iter().filter(|part| part.0.clause() == Word::If).cloned());
    }

    /// Whether the letters that it starts with are one name. In `Xw`, they are two.
    pub fn starts_with_one_name(&self, sources: &Sources) -> bool {
        let letter = |token: &Token| if let Tok::Letter(letter) = token.kind { Some(letter as char) } else { None };
        let joined = self.tokens.iter().enumerate().take_while(|(at, token)| *at == 0 || token.gap == Gap::None);
        let word: String = joined.map_while(|(_, token)| letter(token)).collect();
        let is_set_as_word = sources.text(self.span).starts_with('\\');
        let is_acronym = word.len() > 2
            && (word.bytes().all(|c| c.is_ascii_uppercase()) || word[1..].bytes().all(|c| c.is_ascii_lowercase()));
        let is_apart = self.tokens.get(word.len().max(1)).is_none_or(|next| !next.kind.is_letter());
        self.tokens[0].kind.is_letter()
            && words::find(&words::FUNCTIONS, &word).is_none()
            && words::find(&words::FALLBACK_FUNCTIONS, &word).is_none_or(Function::is_common_name)
            && lacking_function(&word, false).is_none()
            && (word.len() < 2 || is_set_as_word || is_acronym)
            && (is_apart || sources.text(self.span).starts_with("\\Delta"))
    }
}
