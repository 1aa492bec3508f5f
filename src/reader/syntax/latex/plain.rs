//! Older ways to set a fraction, a binomial coefficient and an alignment.

use crate::syntax::Sources;
use crate::syntax::lexer::command_at;
use crate::syntax::token::{Gap, Tok, Token, argument_length};

fn is_command(sources: &Sources, token: &Token, name: &str) -> bool {
    matches!(token.kind, Tok::Command(start) if command_at(sources, start) == name)
}

/// Turns `{a \over b}` into `{\frac{a}{b}}`, or the like for another command and the token that it stands for.
pub(super) fn with_prefix(sources: &Sources, tokens: Vec<Token>, infix: &str, prefix: Tok) -> Vec<Token> {
    if !tokens.iter().any(|token| is_command(sources, token, infix)) {
        return tokens;
    }
    // For each open group: the place of its brace, unless it is a `\left`, and that of its first `\over`.
    let (mut groups, mut has_over) = (Vec::new(), vec![false; tokens.len()]);
    for (at, token) in tokens.iter().enumerate() {
        if token.kind == Tok::Open(b'{') || is_command(sources, token, "left") {
            groups.push(((token.kind == Tok::Open(b'{')).then_some(at), None));
        } else if token.kind == Tok::Close(b'{') || is_command(sources, token, "right") {
            if let Some((Some(start), Some(over))) = groups.pop().filter(|_| token.kind == Tok::Close(b'{')) {
                (has_over[start], has_over[over], has_over[at]) = (true, true, true);
            }
        } else if let Some((_, over @ None)) = groups.last_mut().filter(|_| is_command(sources, token, infix)) {
            *over = Some(at);
        }
    }
    let (open, close) = (Tok::Open(b'{'), Tok::Close(b'{'));
    let replaced = |(token, has_over): (Token, bool)| {
        let kinds = match token.kind {
            kind if !has_over => vec![kind],
            Tok::Open(_) => vec![open, prefix, open],
            Tok::Close(_) => vec![close, close],
            _ => vec![close, open],
        };
        kinds.into_iter().map(move |kind| Token {
            kind,
            gap: if has_over { token.gap.max(Gap::Edge) } else { token.gap },
            ..token
        })
    };
    tokens.into_iter().zip(has_over).flat_map(replaced).collect()
}

/// An `array` that is the whole formula is an alignment, and no matrix.
pub(super) fn without_array(sources: &Sources, mut tokens: Vec<Token>) -> Vec<Token> {
    let is_edge = |at: usize, command: &str| {
        is_command(sources, &tokens[at], command)
            && tokens[at + 1..].iter().skip(1).take(5).map(|token| token.kind).eq(b"array".map(Tok::Letter))
    };
    let edges: Vec<_> = (0..tokens.len()).filter(|&at| is_edge(at, "begin") || is_edge(at, "end")).collect();
    let length = "_{array}".len();
    if let [0, end] = edges[..]
        && tokens.iter().skip(end + length).all(|token| matches!(token.kind, Tok::Stop | Tok::Comma))
        && let Some(columns) = tokens.get(length..end).and_then(argument_length).filter(|&columns| columns > 1)
    {
        tokens.truncate(end);
        tokens.drain(..length + columns);
    }
    tokens
}
