//! Whole statements.

use std::ops::Range;

use itertools::Itertools;

use super::lexer::unquoted;
use super::problem::{BadName, BadShape, Declared, Hint, Limit, Wanted};
use super::slips;
use super::token::{Gap, Tok, Token};
use super::{
    Declaration, Definition, Expr, Keyword, Members, NewName, Parser, Problem, PropertyName, assertions, expression,
    laws, names, sums,
};
use super::{Relation, Result, Span, Term, limits, words};

/// How a statement starts.
#[derive(Clone, Debug)]
pub struct Head {
    pub keyword: Keyword,
    pub span: Span,
    /// The label, title or path in quotes.
    pub label: Option<String>,
    /// How many tokens it has.
    pub length: usize,
    /// Nothing but clauses follows it.
    pub lacks_formula: bool,
}

impl Head {
    pub(super) fn starts_random(tokens: &[Token]) -> bool {
        let letter = |token: &Token| if let Tok::Letter(c) = token.kind { c.to_ascii_lowercase() } else { 0 };
        tokens.iter().take(6).map(letter).eq(*b"random")
    }
}

/// Whether every matrix with the first property has the second.
fn implies(stronger: PropertyName, weaker: PropertyName) -> bool {
    use PropertyName::*;
    stronger == weaker
        || matches!((stronger, weaker), (Positive | Projection, Semidefinite | Symmetric) | (Semidefinite, Symmetric))
}

impl Parser<'_> {
    pub fn head(&mut self) -> Result<Head> {
        let (word, span) = (self.word(), self.word_span());
        let Some(keyword) = words::find(words::KEYWORDS, &word).or_else(|| words::find(words::UNRESERVED, &word))
        else {
            let keywords = || words::spellings(words::KEYWORDS).chain(words::spellings(words::UNRESERVED));
            let all = || Hint::Keywords(keywords().collect());
            let near = slips::nearest(&word, keywords());
            let problem = self.expected(Wanted::Keyword);
            let hint = near.map(|near| Hint::NearWord(near.into())).or(problem.hint.clone()).unwrap_or_else(all);
            return Err(problem.hint(hint));
        };
        self.at += word.len();
        let declares = (keyword.declares() && keyword != Keyword::Let) || keyword == Keyword::Read;
        let label = (self.peek() == Tok::Quoted && !declares).then(|| unquoted(self.sources.text(self.here())));
        self.at += usize::from(label.is_some());
        self.eat(Tok::Colon);
        let lacks_formula =
            self.peek() == Tok::End || self.at_word("where") || self.at_word("if") || assertions::at_as_clause(self);
        Ok(Head { keyword, span, label, length: self.at, lacks_formula })
    }

    /// The end of a `section` or a `use`.
    pub fn nothing_more(&mut self) -> Result<()> {
        self.finish().map_err(|problem| problem.hint(misspelt_keyword(self).unwrap_or(Hint::Quotes)))
    }

    pub fn definitions(&mut self) -> Result<Vec<Definition>> {
        let definitions = self.list(definition)?;
        self.finish()?;
        Ok(definitions)
    }

    /// The names that a faulty declaration seems to be about.
    pub fn intended_names(&mut self) -> Vec<NewName> {
        let (mut names, mut depth, mut due) = (Vec::new(), 0, true);
        while self.peek() != Tok::End {
            if std::mem::take(&mut due)
                && let Ok(name) = names::new_name(self)
            {
                names.push(name);
                continue;
            }
            depth += self.peek().nesting();
            due = depth == 0 && self.peek() == Tok::Comma;
            self.at += 1;
        }
        names
    }

    /// The keyword of a statement that later ones rest on, even if it is misspelled or lacks the `;` before it.
    pub fn intended_premise(&mut self) -> Option<(&'static str, Span)> {
        while self.peek() != Tok::End {
            let length = self.word_length();
            let is_meant = |&word: &&str| match word {
                "read" => self.ahead(length) == Tok::Quoted && self.at_word(word),
                _ => length.abs_diff(word.len()) <= 1 && strsim::osa_distance(&self.word().to_lowercase(), word) <= 1,
            };
            if let Some(word) = ["assume", "convention", "read"].into_iter().find(is_meant) {
                return Some((word, self.word_span()));
            }
            self.at += length.max(1);
        }
        None
    }

    pub fn declaration(&mut self, keyword: Keyword) -> Result<Declaration> {
        let items = self.list(|parser| item(parser, keyword))?;
        let mut declaration = Declaration {
            items,
            property: None,
            isometry: None,
            is_diagonal: false,
            is_bounded: false,
            is_complex: false,
            law: None,
            members: None,
        };
        if keyword == Keyword::Random {
            self.expect(Tok::Follows, Wanted::TildeAndLaw).map_err(|problem| problem.hint(Hint::Random))?;
            let law = laws::law(self, &declaration.items[0].0)?;
            (declaration.is_complex, declaration.law) = (law.is_complex, Some(law));
            if self.ahead(1).is_letter() {
                self.eat(Tok::Comma);
            }
        } else {
            properties(self, keyword, &mut declaration)?;
        }
        if keyword != Keyword::Dim && self.eat_word("for") {
            declaration.members = Some(family(self, &mut declaration.items)?);
            if let Some((PropertyName::Orthonormal, span)) = declaration.property {
                return Err(Problem::new(span, BadShape::OrthonormalMembers));
            } else if let Some((_, span)) = declaration.isometry {
                return Err(Problem::new(span, BadShape::CombinedMembers));
            }
        }
        self.finish()?;
        Ok(declaration)
    }
}

/// A line whose keyword is misspelt is taken to continue the statement before it.
pub(super) fn misspelt_keyword(parser: &Parser) -> Option<Hint> {
    let word = parser.sources.starts_line(parser.here()).then(|| parser.word())?;
    slips::nearest(&word, words::spellings(words::KEYWORDS)).map(|near| Hint::NearWord(near.into()))
}

fn definition(parser: &mut Parser) -> Result<Definition> {
    let name = names::new_name(parser)?;
    let parameters = if parser.peek().nesting() > 0 { self::parameters(parser)? } else { Vec::new() };
    if !parser.eat(Tok::Defines) && !parser.eat(Tok::Relation(Relation::Equal)) {
        return Err(parser.expected(Wanted::Text("=")).hint(Hint::Let));
    }
    let (start, mut depth, mut relations, mut has_clause) = (parser.at, 0, Vec::new(), false);
    // The bars of a norm hold no comma, so only brackets count.
    while parser.peek() != Tok::End && (depth > 0 || !at_next_definition(parser)) {
        if depth == 0 && parser.gap(0) != Gap::None && parser.at_clause() {
            (parser.at, has_clause) = (parser.tokens.len(), true);
            break;
        }
        relations.extend((depth == 0 && parser.peek().is_relation()).then_some(parser.at));
        depth += parser.peek().nesting();
        parser.at += 1;
    }
    let sides = [start - 1].into_iter().chain(relations.iter().copied()).chain([parser.at]).tuple_windows();
    let equal =
        sides.take_while(|&(sign, _)| matches!(parser.token(sign).kind, Tok::Defines | Tok::Relation(Relation::Equal)));
    // Under a clause, the later sides equal the first only in part.
    let sides =
        equal.take(if has_clause { 1 } else { limits::UNREAD_SIDES }).map(|(sign, end)| sign + 1..end).collect_vec();
    let formula = defining_side(parser, &sides, &parameters);
    Ok(Definition { name, parameters, formula, chain: (!relations.is_empty()).then_some(start..parser.at) })
}

/// The first side that can be read, or else the first that only lacks a declaration.
fn defining_side(parser: &Parser, sides: &[Range<usize>], parameters: &[String]) -> Range<usize> {
    let rank = |side: &&Range<usize>| {
        let inner = Parser::new(parser.sources, parser.names, &parser.tokens[(*side).clone()], parser.here());
        match inner.within(parser.notation, Vec::new(), parameters.to_vec()).whole_expression() {
            Ok(_) => 0,
            Err(problem) if problem.cause.is_unknown() && problem.cause.depends_on_scope() => 1,
            Err(_) => 2,
        }
    };
    if let [only] = sides { only } else { sides.iter().min_by_key(rank).expect("a definition has a side") }.clone()
}

fn parameters(parser: &mut Parser) -> Result<Vec<String>> {
    let hint = Hint::Parameters;
    let names = parser.bracketed(|parser| parser.list(names::new_name)).map_err(|problem| problem.hint(hint))?;
    if let Some(excess) = names.get(limits::PARAMETERS) {
        return Err(Problem::new(excess.span, Limit::Parameters));
    }
    match names.iter().duplicates_by(|name| &name.key).next() {
        Some(twice) => Err(Problem::new(twice.span, BadName::RepeatedParameter)),
        None => Ok(names.into_iter().map(|name| name.key).collect()),
    }
}

fn at_next_definition(parser: &Parser) -> bool {
    (parser.peek() == Tok::Comma && !parser.ahead(1).is_relation())
        || (parser.gap(0) == Gap::Space && parser.at_word("and"))
}

pub(super) fn item(parser: &mut Parser, keyword: Keyword) -> Result<(NewName, Vec<Expr>)> {
    let name = names::new_name(parser)?;
    let has_sizes = matches!(parser.peek(), Tok::Open(_));
    let sizes = if has_sizes { parser.bracketed(|parser| parser.list(expression::expression))? } else { Vec::new() };
    let (counts, declared) = match keyword {
        Keyword::Vector => (1..=1, Declared::Vector),
        Keyword::Matrix => (2..=2, Declared::Matrix),
        Keyword::Random => (0..=2, Declared::Random),
        _ => (0..=0, Declared::Scalar),
    };
    if counts.contains(&sizes.len()) {
        Ok((name, sizes))
    } else {
        Err(Problem::new(parser.since(name.span), BadShape::SizeCount { declared }))
    }
}

fn properties(parser: &mut Parser, keyword: Keyword, declaration: &mut Declaration) -> Result<()> {
    use PropertyName::*;
    let (mut found, mut isometry, mut symmetric, mut is_hermitian) = (None, None, None, false);
    while parser.peek().is_letter() && !parser.at_word("for") {
        let (span, property) = (parser.word_span(), property(parser)?);
        let fits = match keyword {
            Keyword::Matrix => true,
            Keyword::Vector => matches!(property, Orthonormal | Complex),
            Keyword::Scalar => matches!(property, Positive | Semidefinite | Complex | Hermitian | Unitary),
            _ => property == Positive,
        };
        declaration.is_diagonal |= property == Diagonal;
        declaration.is_bounded |= property == Bounded;
        declaration.is_complex |= matches!(property, Complex | Hermitian | Unitary);
        is_hermitian |= property == Hermitian;
        symmetric = symmetric.or((property == Symmetric).then_some(span));
        let (kept, property) = match property {
            _ if !fits => return Err(Problem::new(span, BadShape::UnfitProperty)),
            Complex | Bounded => continue,
            Orthogonal | Unitary => (&mut isometry, property),
            Hermitian | Diagonal => (&mut found, Symmetric),
            _ => (&mut found, property),
        };
        match *kept {
            Some((earlier, _)) if implies(earlier, property) => {}
            Some((earlier, _)) if !implies(property, earlier) => {
                return Err(Problem::new(span, BadShape::ClashingProperties));
            }
            _ => *kept = Some((property, span)),
        }
    }
    match (found, isometry) {
        (None, _) => found = isometry,
        (Some((Symmetric | Skew, _)), _) | (_, None) => declaration.isometry = isometry,
        // Only the identity is both, or the columns are said twice to be orthonormal.
        (Some((_, first)), Some((_, second))) => {
            let last = std::cmp::max_by_key(first, second, |span| span.start);
            return Err(Problem::new(last, BadShape::ClashingProperties));
        }
    }
    if let Some((property @ Symmetric, _)) = &mut found
        && is_hermitian
    {
        *property = Hermitian;
    }
    // With the transpose and with the adjoint, it would be real.
    if let Some(span) = symmetric
        && declaration.is_complex
        && !matches!(found, Some((Symmetric, _)))
    {
        return Err(Problem::new(span, BadShape::ClashingProperties).hint(Hint::Hermitian));
    }
    if parser.peek() == Tok::Comma && (found.is_some() || declaration.is_complex || declaration.is_bounded) {
        parser.skip_punctuation();
        parser.finish().map_err(|p| p.hint(Hint::PropertiesLast))?;
    }
    if matches!(parser.peek(), Tok::Follows) {
        return Err(parser.expected(Wanted::EndOfStatement).hint(Hint::OnlyRandomHasLaw));
    }
    declaration.property = found;
    Ok(())
}

/// One word, or `skew-symmetric`, `positive definite` or `positive semidefinite`.
fn property(parser: &mut Parser) -> Result<PropertyName> {
    let property = listed(parser, words::PROPERTIES, Wanted::Property)?;
    let mut goes_on = |word| {
        parser.at += usize::from(parser.peek() == Tok::Minus && parser.gap(1) == Gap::None);
        parser.eat_word(word)
    };
    match property {
        PropertyName::Skew => _ = goes_on("symmetric"),
        PropertyName::Positive if goes_on("semidefinite") || (goes_on("semi") && goes_on("definite")) => {
            return Ok(PropertyName::Semidefinite);
        }
        PropertyName::Positive => _ = goes_on("definite"),
        _ => {}
    }
    Ok(property)
}

pub(super) fn listed<T: Copy>(parser: &mut Parser, table: &'static [(&'static str, T)], wanted: Wanted) -> Result<T> {
    let word = parser.word();
    let Some(found) = words::find(table, &word) else {
        let all = || Hint::Known(words::spellings(table).collect());
        let near = slips::nearest(&word, words::spellings(table));
        return Err(parser.expected(wanted).hint(near.map_or_else(all, |near| Hint::NearWord(near.into()))));
    };
    parser.at += word.len();
    Ok(found)
}

/// Reads `i in 1..N`, and takes the subscript `i` off each name.
fn family(parser: &mut Parser, items: &mut [(NewName, Vec<Expr>)]) -> Result<Members> {
    let index = names::new_name(parser)?.key;
    let [first, last] = sums::range(parser)?;
    let Term::Integer(first @ ..=0xffff) = first.term else {
        return Err(Problem::new(first.span, BadName::FamilyStart));
    };
    for (item, _) in items {
        let Some((family, _)) = item.as_members().find(|member| member.1 == index) else {
            return Err(Problem::new(item.span, BadName::FamilyWithoutIndex { index }));
        };
        *item = family;
    }
    Ok(Members { index, first: first.into(), last })
}
