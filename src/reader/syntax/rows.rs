//! Takes the layout out of a formula, and parts an alignment into its statements.

mod asides;
mod cases;
mod row;

pub use self::asides::IndexList;
use self::asides::{LineState, Part};
pub(super) use self::asides::{has_mean, second_equation};
use self::cases::Cases;
pub use self::row::{Clauses, Link, Row};
use super::equivalence;
use super::lexer::command_at;
use super::problem::{Ambiguous, BadDisplay, Limit};
use super::token::{Gap, Tok, Token, argument_length};
use super::vocabulary::lists;
use super::{Caveat, Head, Lexer, Macros, Mathematics, Problem, Result, Sources, Span, latex, limits, spacing};

/// Scripts longer than this stay in the order in which they were written.
const LONGEST_SCRIPT: usize = 32;

/// Stands, as a stray character, where a row may or may not continue the one above.
pub(super) const NEW_ROW: char = '\n';

/// The tokens of one statement, ready for the parser.
pub fn spell(sources: &Sources, macros: &Macros, tokens: Vec<Token>) -> Result<Vec<Token>> {
    let has_law = Head::starts_random(&tokens);
    let mut tokens = latex::translate(sources, macros.expand(sources, tokens)?)?;
    if let Some(tilde) = tokens.iter_mut().find(|token| has_law && matches!(token.kind, Tok::Tilde | Tok::Follows)) {
        tilde.kind = Tok::Follows;
    }
    equivalence::mark(&mut tokens, false);
    check_one_statement(&tokens)?;
    spacing::settle(&mut tokens, true)?;
    Ok(without_layout(tokens))
}

/// Those of one formula with no relation in it.
pub fn formula_tokens(sources: &Sources, macros: &Macros, span: Span, is_typeset: bool) -> Result<Vec<Token>> {
    if !is_typeset {
        return spell(sources, macros, Lexer::new(&[span]).statement(sources).unwrap_or_default());
    }
    let (mut tokens, _) = latex::typeset(sources, macros.expand(sources, Lexer::mathematics(sources, span))?)?;
    spacing::settle(&mut tokens, false)?;
    Ok(without_layout(tokens))
}

/// Outside a manuscript rows run together, which would make a product of the `b` and `c` in `a &= b \\ c &= d`.
fn check_one_statement(tokens: &[Token]) -> Result<()> {
    let (mut related, mut ends_in_operand) = (false, false);
    for row in tokens.split(|token| token.kind == Tok::Row) {
        let could_start = |kind: Tok| kind == Tok::Minus || !(kind.is_operator() || kind.is_layout());
        if related && ends_in_operand && is_aligned(row) && could_start(row[0].kind) {
            return Err(Problem::new(row[0].span, Ambiguous::StartOfRow));
        }
        related |= row.iter().any(|token| token.kind.is_relation());
        ends_in_operand =
            row.iter().rfind(|token| !token.kind.is_layout()).is_some_and(|last| !last.kind.is_operator());
    }
    Ok(())
}

/// The statements of a manuscript's formula. In a `multline` the rows are one.
pub fn rows(sources: &Sources, macros: &Macros, mathematics: &Mathematics) -> Result<Vec<Row>> {
    let written = mathematics.tokens(sources, macros)?;
    check_no_delimiters(sources, &written)?;
    let (mut tokens, words) = latex::typeset(sources, written.clone())?;
    equivalence::mark(&mut tokens, true);
    let mut drafts = drafts(&tokens, mathematics.multline)?;
    for draft in &mut drafts {
        let words = words.map(|span| Caveat::Words { text: sources.excerpt(span) });
        let shares_bounds = draft.clauses.parts.windows(2).any(|pair| asides::may_share_bounds(&pair[0].1, &pair[1].1));
        let may_be_two = asides::may_be_two(&draft.tokens) || second_equation(sources, &draft.tokens).is_some();
        draft.clauses.caveat =
            words.or(may_be_two.then_some(Caveat::NarrowSpace)).or(shares_bounds.then_some(Caveat::SharedBounds));
    }
    drafts.iter_mut().try_for_each(|draft| spacing::settle(&mut draft.tokens, false))?;
    let rows = drafts.into_iter().filter_map(|draft| row(sources, draft)).flat_map(Row::with_name_first).collect();
    Ok(Cases { sources, written: &written, is_typeset: true }.parted(rows))
}

/// The statements of a display that was pasted into a statement. Nothing if there is only a formula and its clauses.
pub fn pasted_rows(sources: &Sources, macros: &Macros, tokens: &[Token]) -> Result<Option<Vec<Row>>> {
    let mut depth = 0;
    let mut formula =
        (0..tokens.len()).take_while(|&at| !spacing::starts_clause(&tokens[at..])).map(|at| tokens[at].kind);
    let may_part = |kind: Tok| {
        depth += kind.nesting();
        matches!(kind, Tok::Command(_) | Tok::Column | Tok::Tilde | Tok::Stray(_)) || (kind == Tok::Comma && depth == 0)
    };
    let has_arrow = || tokens.iter().take(5).any(|token| token.kind == Tok::Arrow);
    if !formula.any(may_part) || (spacing::starts_with_any(tokens, &["as"]) && has_arrow()) {
        return Ok(None);
    }
    let written = macros.expand(sources, tokens.to_vec())?;
    let mut tokens = latex::translate(sources, written.clone())?;
    equivalence::mark(&mut tokens, false);
    let mut drafts = drafts(&tokens, true)?;
    for draft in &mut drafts {
        check_one_statement(&draft.tokens)?;
        spacing::settle(&mut draft.tokens, true)?;
    }
    let rows = drafts.into_iter().filter_map(|draft| row(sources, draft)).collect();
    Ok(Some(Cases { sources, written: &written, is_typeset: false }.parted(rows)).filter(|rows| !rows.is_empty()))
}

/// A statement that still has its layout.
struct Draft {
    tokens: Vec<Token>,
    link: Link,
    clauses: Clauses,
}

/// `run_together` if the end of a row never ends a statement.
fn drafts(tokens: &[Token], run_together: bool) -> Result<Vec<Draft>> {
    let (mut drafts, mut carried) = (Vec::<Draft>::new(), LineState::default());
    // A clause restricts the statements from this one on: those of its row since the last clause.
    let (mut restricted, mut after_clause) = (0, false);
    // The column of an alignment in which the last statement stands.
    let mut last_column = 0;
    for line in tokens.split_inclusive(|token| token.kind == Tok::Row) {
        for (column, piece) in columns(line).into_iter().enumerate() {
            let is_settled = (run_together && column == 0) || carried.is_unfinished();
            for part in asides::parts(piece, &mut carried)? {
                let mut clauses = Clauses::default();
                match part {
                    Part::Formula(link, tokens) => {
                        let starts_line =
                            link != Link::Beside && column == 0 && tokens.iter().any(|token| !token.kind.is_layout());
                        let tokens = match drafts.last_mut() {
                            Some(last) if link == Link::Row => {
                                // The row above has several equations, and this may go on from another.
                                let is_apart = column != last_column || last.link == Link::Beside;
                                let first = tokens.iter().find(|token| !token.kind.is_layout());
                                if let Some(first) =
                                    first.filter(|first| is_apart && !is_settled && first.kind.is_relation())
                                {
                                    return Err(Problem::new(first.span, Ambiguous::ContinuedRow));
                                }
                                continued(&mut last.tokens, tokens, is_settled)
                            }
                            _ => Some(tokens),
                        };
                        let link = if link == Link::Row && column > 0 { Link::Column } else { link };
                        last_column = if tokens.is_some() { column } else { last_column };
                        drafts.extend(tokens.map(|tokens| Draft { tokens, link, clauses }));
                        if std::mem::take(&mut after_clause) || starts_line {
                            restricted = drafts.len() - 1;
                        }
                        continue;
                    }
                    Part::Clause(word, tokens) => clauses.parts.push((word, without_layout(tokens))),
                    Part::List(list) => clauses.lists.push(list),
                }
                for draft in &mut drafts[restricted..] {
                    draft.clauses.extend(&clauses);
                    if draft.clauses.parts.len() + draft.clauses.lists.len() > limits::CONDITIONS {
                        return Err(Problem::new(piece[0].span, Limit::Conditions));
                    }
                }
                after_clause = true;
            }
        }
    }
    match drafts.iter().find(|draft| !draft.clauses.parts.is_empty() && draft.tokens.iter().all(|t| t.kind.is_layout()))
    {
        Some(_) => Err(Problem::new(tokens[0].span, BadDisplay::ConditionFirst)),
        None => Ok(drafts),
    }
}

/// Adds a row to the statement above it, or gives it back if it starts one of its own.
fn continued(above: &mut Vec<Token>, row: Vec<Token>, is_settled: bool) -> Option<Vec<Token>> {
    match row.iter().find(|token| !token.kind.is_layout()).filter(|_| !is_settled) {
        Some(first) if first.kind == Tok::Minus && is_closed(above) => return Some(row),
        Some(first) if is_doubtful(above, &row) => above.push(Token { kind: Tok::Stray(NEW_ROW), ..*first }),
        Some(first) if !first.kind.is_operator() => return Some(row),
        _ => {}
    }
    above.extend(row);
    None
}

/// Inside mathematics, `\[` is no delimiter. It is how Markdown escapes a bracket.
fn check_no_delimiters(sources: &Sources, tokens: &[Token]) -> Result<()> {
    let delimits = |token: &&Token| matches!(token.kind, Tok::Command(at) if lists("( ) [ ]", command_at(sources, at)));
    match tokens.iter().take(tokens.len().saturating_sub(1)).skip(1).find(delimits) {
        Some(token) => Err(Problem::new(token.span, Ambiguous::EscapedBracket)),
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

fn unpunctuated(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.iter().rposition(|token| !matches!(token.kind, Tok::Comma | Tok::Stop)).map_or(0, |at| at + 1)]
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

fn row(sources: &Sources, Draft { tokens, link, clauses }: Draft) -> Option<Row> {
    let labels = tokens.iter().filter(|token| token.kind == Tok::Label).map(|token| sources.text(token.span).into());
    let labels = labels.collect();
    Some(Row { labels, link, clauses, ..Row::new(without_layout(tokens))? })
}

/// The row `a &= b & c &= d` holds two equations.
fn columns(row: &[Token]) -> Vec<&[Token]> {
    let marks: Vec<usize> = (0..row.len()).filter(|&at| row[at].kind == Tok::Column).collect();
    let has_relation = |tokens: &[Token]| tokens.iter().any(|token| token.kind.is_relation());
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in (1..marks.len().saturating_sub(1)).step_by(2) {
        let column = &row[marks[at]..marks.get(at + 2).copied().unwrap_or(row.len())];
        let follows_gap = marks[at + 1] == marks[at] + 1;
        if has_relation(column) && !asides::may_be_aside(column, follows_gap) {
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
