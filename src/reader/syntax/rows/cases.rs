//! An equation whose last side is a `cases` environment: one statement for each case.

use itertools::Itertools;

use super::asides::{self, LineState, Part, Word};
use super::{Clauses, Link, Row, unpunctuated, without_layout};
use crate::syntax::lexer::command_at;
use crate::syntax::problem::BadDisplay;
use crate::syntax::token::{Gap, Tok, Token, UNEQUAL, argument_length};
use crate::syntax::vocabulary::{Command, command, lists};
use crate::syntax::{Caveat, Problem, Relation, Result, Sources, Span, latex, limits, spacing};

/// Links of one condition that are compared with those of other cases.
const MOST_COMPARISONS: usize = 12;

/// The tokens of a formula before its commands got their meaning, which made one token of the environment.
pub(super) struct Cases<'a> {
    pub sources: &'a Sources,
    pub written: &'a [Token],
    pub is_typeset: bool,
}

impl Cases<'_> {
    /// Beside an arrow, cases are no premises, and are left unread.
    pub fn parted(&self, rows: Vec<Row>) -> Vec<Row> {
        if rows.iter().any(|row| row.link == Link::Implied) {
            return rows;
        }
        rows.into_iter().flat_map(|row| self.of_row(&row).unwrap_or_else(|| vec![row])).collect()
    }

    fn of_row(&self, row: &Row) -> Option<Vec<Row>> {
        let relations: Vec<_> = row.relations().collect();
        let (&sign, earlier) = relations.split_last()?;
        let [Token { kind: environment @ Tok::Command(_), .. }] = *unpunctuated(&row.tokens[sign + 1..]) else {
            return None;
        };
        let start = &row.tokens[earlier.last().map_or(0, |at| at + 1)..=sign];
        let mut cases = self.split(self.body(environment)?, Tok::Row);
        cases.retain(|case| case.iter().any(|token| !token.kind.is_layout()));
        (start.len() > 1 && (1..=limits::CONDITIONS).contains(&cases.len())).then_some(())?;
        let chain = Row { tokens: row.tokens[..sign].to_vec(), ..row.clone() };
        let mut rows = Vec::from_iter((!earlier.is_empty()).then_some(chain));
        let is_broken = cases.iter().any(|case| self.lacks_cell(case));
        let mut read: Vec<(Vec<Token>, Clauses)> = Vec::new();
        for case in &cases {
            let only_earlier = if let [(_, first)] = &read[..] { Some(first.clone()) } else { None };
            let unread = |fault| (Vec::new(), Clauses { fault: Some(fault), ..Clauses::default() });
            read.push(self.case(case, only_earlier).unwrap_or_else(unread));
        }
        let conditions: Vec<_> = read.iter().map(|case| comparisons(&case.1)).collect();
        for (at, (case, (value, mut clauses))) in cases.into_iter().zip(read).enumerate() {
            // Where two cases overlap, the earlier or the more special one holds.
            let (own, later) = (&conditions[at], &conditions[at + 1..]);
            let mut rivals = conditions[..at].iter().chain(later.iter().filter(|other| other.len() > own.len()));
            let may_overlap = rivals.any(|other| !own.iter().any(|one| other.iter().any(|it| one.excludes(it))));
            let caveat = is_broken.then_some(Caveat::LooseRow).or(may_overlap.then_some(Caveat::OtherCase));
            clauses.caveat = clauses.caveat.take().or(caveat);
            clauses.extend(&row.clauses);
            if asides::is_name(&start[..start.len() - 1]) && !asides::has_mean(&value) {
                clauses.caveat.get_or_insert(Caveat::Assignment);
            }
            let link = if rows.is_empty() { row.link } else { Link::Column };
            rows.push(Row { tokens: [start, &value].concat(), span: case[0].span, link, clauses, ..row.clone() });
        }
        Some(rows)
    }

    /// Its step in the depth of environments and braces.
    fn nesting(&self, token: &Token) -> isize {
        match token.kind {
            Tok::Command(at) if command_at(self.sources, at) == "begin" => 1,
            Tok::Command(at) if command_at(self.sources, at) == "end" => -1,
            Tok::Open(b'{') | Tok::Close(b'{') => token.kind.nesting(),
            _ => 0,
        }
    }

    /// What stands in the environment with this `\begin`, if it is `cases`, and no macro has made two of it.
    fn body(&self, begin: Tok) -> Option<&[Token]> {
        let at = self.written.iter().position(|token| token.kind == begin && self.nesting(token) > 0)?;
        let after = &self.written[at + 1..];
        let (name, rest) = after.split_at(argument_length(after)?);
        let mut depth = 1;
        let end = rest.iter().position(|token| {
            depth += self.nesting(token);
            depth == 0
        })?;
        let is_single = rest.iter().all(|token| token.kind != begin);
        (lists("cases dcases", &words(name)) && is_single).then_some(&rest[..end])
    }

    /// The parts keep their marks.
    fn split<'t>(&self, tokens: &'t [Token], mark: Tok) -> Vec<&'t [Token]> {
        let mut depth = 0;
        let is_mark = |token: &Token| {
            depth += self.nesting(token);
            depth == 0
                && match token.kind {
                    Tok::Command(at) => command(command_at(self.sources, at)) == Some(Command::Token(mark)),
                    kind => kind == mark,
                }
        };
        tokens.split_inclusive(is_mark).collect()
    }

    /// A `\\[2pt]` leaves its length to the next case, so a cell is read as if it followed the break.
    fn cell(&self, cell: &[Token]) -> Result<(Vec<Token>, Option<Caveat>)> {
        self.translated(&[&[Token { kind: Tok::Row, ..cell[0] }], cell].concat())
    }

    /// Whether its value or its condition prints nothing, as on one line of a case that has two.
    fn lacks_cell(&self, case: &[Token]) -> bool {
        let is_silent =
            |token: &Token| token.kind.is_layout() || matches!(token.kind, Tok::Open(b'{') | Tok::Close(b'{'));
        let is_blank = |cell: &[Token]| cell.is_empty() || self.cell(cell).is_ok_and(|it| it.0.iter().all(is_silent));
        let (value, condition) = case.split_at(self.split(case, Tok::Column)[0].len());
        is_blank(value) || is_blank(condition)
    }

    fn translated(&self, tokens: &[Token]) -> Result<(Vec<Token>, Option<Caveat>)> {
        let (mut tokens, words) = match self.is_typeset {
            true => latex::typeset(self.sources, tokens.to_vec())?,
            false => (latex::translate(self.sources, tokens.to_vec())?, None),
        };
        tokens.retain(|token| !matches!(token.kind, Tok::Row | Tok::Column));
        Ok((tokens, words.map(|span| Caveat::Words { text: self.sources.excerpt(span) })))
    }

    /// Its value and its condition. `only_earlier` is the condition of the first case, if this is the second.
    fn case(&self, case: &[Token], only_earlier: Option<Clauses>) -> Result<(Vec<Token>, Clauses)> {
        let unread = || Problem::new(case[0].span.to(case[case.len() - 1].span), BadDisplay::Case);
        let cells = self.split(case, Tok::Column);
        // Where a `\\` was lost, a condition has run into the next value.
        let has_relation = |cell: &&[Token]| self.cell(cell).is_ok_and(|it| it.0.iter().any(is_comparison));
        if cells[..cells.len() - 1].iter().skip(1).any(has_relation) {
            return Err(unread());
        }
        let (mut line, mut caveat) = self.cell(cells[0])?;
        let condition = &case[cells[0].len()..];
        let is_otherwise = lists("otherwise else elsewhere ow", &words(condition));
        if !is_otherwise && cells.len() > 1 {
            let (mut condition, words) = self.translated(condition)?;
            let first = condition.first_mut().ok_or_else(unread)?;
            first.gap = Gap::Space;
            let word =
                [(b'i', Gap::Space), (b'f', Gap::None)].map(|(c, gap)| Token::new(Tok::Letter(c), first.span, gap));
            line.extend(word.into_iter().chain(condition));
            caveat = caveat.or(words);
        }
        let (mut value, mut clauses) = (None, Clauses { caveat, ..Clauses::default() });
        for part in asides::parts(&line, &mut LineState::default())? {
            match part {
                Part::Formula(_, tokens) if value.is_none() => value = Some(tokens),
                Part::Clause(Word::If | Word::For, tokens) => clauses.require(without_layout(tokens)),
                _ => return Err(unread()),
            }
        }
        if is_otherwise {
            let (condition, sign) = only_earlier.and_then(negation).ok_or_else(unread)?;
            clauses.require(condition);
            clauses.negated = Some(sign);
        }
        let mut value = value.filter(|_| !clauses.is_empty()).ok_or_else(unread)?;
        spacing::settle(&mut value, false)?;
        let value = unpunctuated(&without_layout(value)).to_vec();
        // A further relation would be a chain across the condition.
        if value.iter().any(|token| token.kind.is_relation()) { Err(unread()) } else { Ok((value, clauses)) }
    }
}

/// One link of a condition, reduced to what shows that two cases exclude each other.
struct Comparison {
    /// The letters of each side, in a fixed order of the sides.
    names: [Vec<Tok>; 2],
    /// Whether the first side may be below the second, equal to it, and above it.
    allows: [bool; 3],
}

impl Comparison {
    /// As `s < 0` does `s >= 1`, and `n = 1` does `n = 2`. Two bounds may share their end.
    fn excludes(&self, other: &Self) -> bool {
        let [(below, equal, above), (other_below, other_equal, other_above)] = [self, other].map(|it| it.allows.into());
        let shares_value = match (below || above, other_below || other_above) {
            (true, true) => false,
            (false, false) => self.names.iter().all(|side| !side.is_empty()),
            _ => equal && other_equal,
        };
        self.names == other.names && !((below && other_below) || (above && other_above) || shares_value)
    }
}

fn is_comparison(token: &Token) -> bool {
    token.kind.is_relation() || token.kind == UNEQUAL
}

fn comparisons(clauses: &Clauses) -> Vec<Comparison> {
    use Relation::{AtLeast, AtMost, Equal, Greater, Less};
    let letters = |side: &[Token]| side.iter().map(|token| token.kind).filter(|kind| kind.is_letter()).collect_vec();
    let order = |side: &[Tok]| {
        side.iter().map(|kind| if let Tok::Letter(c) | Tok::Greek(c) = *kind { c } else { 0 }).collect_vec()
    };
    let links = clauses.parts.iter().flat_map(|(_, condition)| {
        let sides = condition.split(is_comparison).map(letters).tuple_windows();
        sides.zip(condition.iter().filter(|token| is_comparison(token)))
    });
    let comparison = |((left, right), sign): ((Vec<Tok>, Vec<Tok>), &Token)| {
        let is = |any: &[Relation]| matches!(sign.kind, Tok::Relation(relation) if any.contains(&relation));
        let differs = !matches!(sign.kind, Tok::Relation(_));
        let mut allows =
            [differs || is(&[Less, AtMost]), is(&[AtMost, Equal, AtLeast]), differs || is(&[AtLeast, Greater])];
        let mut names = [left, right];
        if order(&names[0]) > order(&names[1]) {
            names.reverse();
            allows.reverse();
        }
        Comparison { names, allows }
    };
    links.take(MOST_COMPARISONS).map(comparison).collect()
}

/// The letters, digits and relations among some tokens, without the commands that set them.
fn words(tokens: &[Token]) -> String {
    let character = |token: &Token| match token.kind {
        Tok::Letter(c) | Tok::Digit(c) => Some(c.to_ascii_lowercase() as char),
        Tok::Star => Some('*'),
        kind => kind.is_relation().then_some('='),
    };
    tokens.iter().filter_map(character).collect()
}

/// Of one condition with one relation, and the place of that.
fn negation(mut clauses: Clauses) -> Option<(Vec<Token>, Span)> {
    use Relation::{AtLeast, AtMost, Equal, Greater, Less};
    let (_, mut condition) = clauses.parts.pop().filter(|_| clauses.parts.is_empty())?;
    let mut signs = condition.iter_mut().filter(|token| is_comparison(token));
    let (sign, None) = (signs.next()?, signs.next()) else { return None };
    sign.kind = match sign.kind {
        UNEQUAL => Tok::Relation(Equal),
        Tok::Relation(Equal) => UNEQUAL,
        Tok::Relation(Less) => Tok::Relation(AtLeast),
        Tok::Relation(AtLeast) => Tok::Relation(Less),
        Tok::Relation(Greater) => Tok::Relation(AtMost),
        Tok::Relation(AtMost) => Tok::Relation(Greater),
        _ => return None,
    };
    let span = sign.span;
    Some((condition, span))
}
