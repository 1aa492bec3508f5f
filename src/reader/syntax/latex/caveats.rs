//! Tells the words that give a reason for an equation from those that may restrict or weaken it.

use super::Reader;
use crate::syntax::lexer::command_at;
use crate::syntax::rows::has_mean;
use crate::syntax::token::{Gap, Tok, Token};
use crate::syntax::vocabulary::{CONNECTIVES, Command, UPRIGHT, Wrap, lists};
use crate::syntax::{Relation, Span};

/// Words that name a rule of calculation, or say what became of a term.
const RULES: &str = "linear linearity symmetry independent independence uncorrelated cyclic cyclicity invariance \
    def definition lemma theorem proposition corollary eq equation identity formula property rule algebra trace tower \
    isserlis wick stein pythagoras woodbury expand expanding rearrange rearranging substitute substituting simplify \
    simplifying term terms vanishes cancel cancels constant constants fixed random surely result results above earlier \
    distribute factor";
/// With one of these, even a reason brings in a hypothesis or an approximation.
const SUPPOSING: &str = "assumption assumptions assumed hypothesis condition constraint optimality optimum choice \
    normalisation normalization taylor order limit large small approximation approximately ignoring neglecting \
    dropping omitting law distribution if when whenever provided assuming case";

const THIRD_LABEL: [Tok; 3] = [Tok::Open(b'('), Tok::Letter(b'c'), Tok::Close(b'(')];

/// Over an `=`, each of these makes a demand or a question of it, or weakens it.
fn is_qualifier(kind: Tok) -> bool {
    matches!(kind, Tok::Bang | Tok::Stray('?') | Tok::Plus | Tok::Times | Tok::Stop | Tok::Follows | Tok::Function(_))
}

impl Reader<'_> {
    /// The script of a brace mostly names what is in it. An `=0`, `=1` or `=I` under no mean may be an assumption.
    pub(super) fn note_script(&mut self, script: &[Token], start: usize, span: Span) {
        let is_equal = |token: &&Token| token.kind == Tok::Relation(Relation::Equal);
        let value: Vec<_> = script.iter().skip_while(is_equal).map(|token| token.kind).take(2).collect();
        let is_constant =
            matches!(value[..], [Tok::Digit(b'0' | b'1') | Tok::Letter(b'I')] | [Tok::Letter(b'I'), Tok::Underscore]);
        let is_named = value.first() == Some(&Tok::Letter(b'I')) && !is_equal(&&script[0]);
        let has_words = script.windows(2).any(|pair| pair.iter().all(|token| token.kind.is_letter()));
        if is_constant && !is_named && !has_mean(&self.output[start..]) {
            self.caveat.get_or_insert(span);
        } else if has_words
            && script.iter().any(|token| self.meaning(token.kind) == Some(Command::Wrap(Wrap::Font(UPRIGHT))))
        {
            self.note_caveat(script, true, span);
        }
    }

    /// The argument of a `\tag` or an `\intertext`, which has just been taken. Outside dollars, `<` is no relation.
    pub(super) fn note_text(&mut self, text: &[Token], command: Span) {
        let span = self.since(command);
        let has_formula = self.sources.text(span).contains(['$', '=', '(']);
        let words: Vec<_> = text.iter().copied().filter(|token| has_formula || !token.kind.is_relation()).collect();
        self.note_caveat(&words, true, span);
    }

    /// Keeps the place of words that are passed over, unless they are known to leave the equation as it is.
    pub(super) fn note_caveat(&mut self, tokens: &[Token], is_reason: bool, span: Span) {
        let letter = |token: &Token| if let Tok::Letter(c) = token.kind { Some(c as char) } else { None };
        let runs = tokens.chunk_by(|a, b| letter(a).and(letter(b)).is_some() && b.gap == Gap::None);
        let words: Vec<String> = runs.filter_map(|run| run.iter().map(letter).collect()).collect();
        let says = |any: &str| words.iter().any(|word| lists(any, &word.to_ascii_lowercase()));
        let calls = |any: &str| {
            tokens
                .iter()
                .any(|token| matches!(token.kind, Tok::Command(at) if lists(any, command_at(self.sources, at))))
        };
        let has = |is_wanted: fn(Tok) -> bool| {
            tokens.iter().any(|token| matches!(self.meaning(token.kind), Some(Command::Token(kind)) if is_wanted(kind)))
        };
        // A mean follows from the declared law. Any other relation may be news.
        let has_mean = words.iter().any(|word| lists("E Var Cov var cov", word)) || calls("E Var Cov");
        let relates = (has(Tok::is_relation) || calls(CONNECTIVES)) && !has_mean;
        let is_label = match &words[..] {
            [] => has(Tok::is_digit) || !has(is_qualifier),
            // In law, unless it is the fourth of the labels.
            [word] if word == "d" => self.all.windows(3).any(|run| run.iter().map(|token| token.kind).eq(THIRD_LABEL)),
            [word] => word.len() <= 3 && word != "mod" && has(|kind| kind == Tok::Open(b'(')),
            _ => false,
        };
        let is_known = is_reason
            || is_label
            || calls("ref eqref cref Cref autoref")
            || says(RULES)
            || lists("as iid", &words.concat());
        if relates || says(SUPPOSING) || !is_known {
            self.caveat.get_or_insert(span);
        }
    }
}
