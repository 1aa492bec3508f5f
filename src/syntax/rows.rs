//! Takes the layout out of a formula, and parts an alignment into its statements.

use super::lexer::command_at;
use super::token::{Gap, Tok, Token, argument_length};
use super::vocabulary::lists;
use super::{Head, Macros, Problem, Result, Sources, Span, latex, spacing};

/// Scripts longer than this stay in the order in which they were written.
const LONGEST_SCRIPT: usize = 32;

/// Stands, as a stray character, where a row may or may not continue the one above.
pub(super) const NEW_ROW: char = '\n';

/// One statement of a display.
pub(crate) struct Row {
    pub tokens: Vec<Token>,
    pub label: Option<String>,
    /// Where it starts.
    pub span: Span,
}

/// The tokens of one statement, ready for the parser.
pub(crate) fn spell(sources: &Sources, macros: &Macros, tokens: Vec<Token>) -> Result<Vec<Token>> {
    let has_law = Head::starts_random(&tokens);
    let mut tokens = latex::translate(sources, macros.expand(sources, tokens)?)?;
    if let Some(tilde) = tokens.iter_mut().find(|token| has_law && matches!(token.kind, Tok::Tilde | Tok::Follows)) {
        tilde.kind = Tok::Follows;
    }
    check_one_statement(&tokens)?;
    spacing::settle(&mut tokens, true)?;
    Ok(without_layout(tokens))
}

/// Outside a manuscript rows run together, which would make a product of the `b` and `c` in `a &= b \\ c &= d`.
fn check_one_statement(tokens: &[Token]) -> Result<()> {
    let (mut related, mut ends_in_operand) = (false, false);
    for row in tokens.split(|token| token.kind == Tok::Row) {
        let could_start = |kind: Tok| kind == Tok::Minus || !(kind.is_operator() || kind.is_layout());
        if related && ends_in_operand && is_aligned(row) && could_start(row[0].kind) {
            return Err(Problem::new(row[0].span, "it is ambiguous whether this row starts another equation")
                .hint("give it a statement of its own, or start it with `&` and an operator"));
        }
        related |= row.iter().any(|token| token.kind.is_relation());
        ends_in_operand =
            row.iter().rfind(|token| !token.kind.is_layout()).is_some_and(|last| !last.kind.is_operator());
    }
    Ok(())
}

/// The statements of a manuscript's formula. In a `multline` there is only one.
pub(crate) fn rows(sources: &Sources, macros: &Macros, tokens: Vec<Token>, multline: bool) -> Result<Vec<Row>> {
    let tokens = macros.expand(sources, tokens)?;
    check_no_delimiters(sources, &tokens)?;
    let tokens = latex::translate(sources, tokens)?;
    let mut statements: Vec<Vec<Token>> = Vec::new();
    let (mut open, mut depth) = (false, 0);
    for piece in tokens.split_inclusive(|token| token.kind == Tok::Row).flat_map(columns) {
        let mut content = piece.iter().map(|token| token.kind).filter(|&kind| !kind.is_layout());
        let (first, is_settled) = (piece.iter().find(|token| !token.kind.is_layout()), multline || open || depth > 0);
        let continues = is_settled || first.is_none_or(|first| first.kind.is_operator());
        match statements.last_mut() {
            Some(statement)
                if !is_settled && first.is_some_and(|first| first.kind == Tok::Minus) && is_closed(statement) =>
            {
                statements.push(piece.to_vec());
            }
            Some(statement) if !is_settled && let Some(first) = first.filter(|_| is_doubtful(statement, piece)) => {
                statement.push(Token { kind: Tok::Stray(NEW_ROW), ..*first });
                statement.extend(piece);
            }
            Some(statement) if continues => statement.extend(piece),
            _ => statements.push(piece.to_vec()),
        }
        depth += content.clone().map(Tok::nesting).sum::<isize>();
        let mut last = || content.next_back();
        open = last().map_or(open, |kind| kind.is_operator() && !matches!(last(), Some(Tok::Caret | Tok::Underscore)));
    }
    statements.iter_mut().try_for_each(|statement| spacing::settle(statement, false))?;
    Ok(statements.into_iter().filter_map(|tokens| row(sources, tokens)).collect())
}

/// Inside mathematics, `\[` is no delimiter. It is how Markdown escapes a bracket.
fn check_no_delimiters(sources: &Sources, tokens: &[Token]) -> Result<()> {
    let delimits = |token: &&Token| matches!(token.kind, Tok::Command(at) if lists("( ) [ ]", command_at(sources, at)));
    match tokens.iter().take(tokens.len().saturating_sub(1)).skip(1).find(delimits) {
        Some(token) => Err(Problem::new(token.span, "this is ambiguous: an escaped bracket, or the edge of a formula")
            .hint("write the bracket without a backslash")),
        None => Ok(()),
    }
}

/// Whether a comma or a full stop has ended it.
fn is_closed(statement: &[Token]) -> bool {
    statement
        .iter()
        .rfind(|token| !token.kind.is_layout())
        .is_some_and(|last| matches!(last.kind, Tok::Comma | Tok::Stop))
}

fn is_aligned(row: &[Token]) -> bool {
    let aligns = |a: &Token, b: &Token| a.kind == Tok::Column && b.kind.is_relation();
    row.windows(2).any(|pair| aligns(&pair[0], &pair[1]) || aligns(&pair[1], &pair[0]))
}

/// After `a &= b`, the row `-c &= d` looks like a new equation, and the row `& (c)` like a further factor.
fn is_doubtful(above: &[Token], row: &[Token]) -> bool {
    let has_operator_first = row.iter().find(|token| !token.kind.is_layout()).is_some_and(|t| t.kind.is_operator());
    let looks_otherwise = match row.iter().map(|token| token.kind).find(|&kind| kind != Tok::Label) {
        Some(Tok::Minus) => is_aligned(row),
        Some(Tok::Column) => !has_operator_first && row.iter().all(|token| !token.kind.is_relation()),
        _ => false,
    };
    looks_otherwise && is_aligned(above)
}

fn row(sources: &Sources, tokens: Vec<Token>) -> Option<Row> {
    let label = tokens.iter().find(|token| token.kind == Tok::Label).map(|token| sources.text(token.span).into());
    let tokens = without_layout(tokens);
    Some(Row { span: tokens.first()?.span, tokens, label })
}

/// The row `a &= b & c &= d` holds two equations.
fn columns(row: &[Token]) -> Vec<&[Token]> {
    let marks: Vec<usize> = (0..row.len()).filter(|&at| row[at].kind == Tok::Column).collect();
    let has_relation = |tokens: &[Token]| tokens.iter().any(|token| token.kind.is_relation());
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in (1..marks.len().saturating_sub(1)).step_by(2) {
        let column = &row[marks[at]..marks.get(at + 2).copied().unwrap_or(row.len())];
        let first = column.iter().position(|token| !token.kind.is_layout());
        if has_relation(column) && !first.is_some_and(|first| spacing::starts_clause(&column[first..])) {
            pieces.push(&row[std::mem::replace(&mut start, marks[at])..marks[at]]);
        }
    }
    pieces.push(&row[start..]);
    pieces
}

fn without_layout(mut tokens: Vec<Token>) -> Vec<Token> {
    join_repeated_operators(&mut tokens);
    let mut after_layout = false;
    tokens.retain_mut(|token| {
        if std::mem::replace(&mut after_layout, token.kind.is_layout()) {
            token.gap = Gap::Space;
        }
        !after_layout
    });
    (0..tokens.len()).for_each(|at| put_subscript_first(&mut tokens[at..]));
    tokens
}

/// Some authors repeat an operator after a row break. A repeated minus may also be meant twice, and is refused.
fn join_repeated_operators(tokens: &mut [Token]) {
    let (mut operator, mut broken, mut before) = (None, false, Tok::End);
    for token in tokens {
        broken |= token.kind == Tok::Row;
        if token.kind.is_layout() {
            continue;
        }
        if std::mem::take(&mut broken) && operator == Some(token.kind) {
            token.kind = if token.kind == Tok::Minus { Tok::Stray('-') } else { Tok::Column };
        }
        operator =
            Some(token.kind).filter(|kind| kind.is_operator() && !matches!(before, Tok::Caret | Tok::Underscore));
        before = token.kind;
    }
}

/// `x^T_1` is `x_1^T`.
fn put_subscript_first(tokens: &mut [Token]) {
    let script = |at: usize| argument_length(tokens.iter().skip(at + 1).take(LONGEST_SCRIPT)).map(|length| length + 1);
    let raised = match tokens[0].kind {
        Tok::Caret => script(0),
        Tok::Prime => Some(1),
        _ => None,
    };
    let Some(raised) = raised.filter(|&at| tokens.get(at).is_some_and(|token| token.kind == Tok::Underscore)) else {
        return;
    };
    let Some(lowered) = script(raised) else { return };
    let digits = tokens[raised + lowered - 1..].windows(2).take(LONGEST_SCRIPT);
    let more = digits.take_while(|pair| pair.iter().all(|t| t.kind.is_digit()) && pair[1].gap == Gap::None).count();
    let last = raised + lowered + more - 1;
    let end = tokens[last].span;
    tokens[..=last].rotate_left(raised);
    tokens[last].span = tokens[last].span.to(end);
}
