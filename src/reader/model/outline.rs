//! What stands where in the text that was read, for an editor to ask about. No verdict depends on it.

use itertools::Itertools;

use super::build::{self, Allowance, Context};
use super::scope::{Entry, Setting};
use super::{Kind, Statement};
use crate::notation::Name;
use crate::syntax::{
    Assertion, Definition, Expr, Keyword, NewName, Parser, Sources, Span, Subscript, Term, Token, sides_of,
};

/// So many formulas around a place are tried, from the inside, for one that can stand alone.
const MOST_TRIALS: usize = 6;

/// Positions are those of `sources`.
#[derive(Debug, Default)]
pub struct Outline {
    pub sources: Sources,
    /// The files that are parts of the manuscript, and so have no meaning alone.
    pub inputs: Vec<String>,
    /// Each statement as it is written, with the setting before it.
    pub(super) statements: Vec<(Span, Setting)>,
    pub(super) last_setting: Setting,
    pub(super) formulas: Vec<Formulas>,
    /// The displayed and inline formulas of manuscripts.
    pub(super) mathematics: Vec<Span>,
}

/// What follows a keyword, with the setting after it. In a manuscript the tokens come from several places.
#[derive(Debug)]
pub(super) struct Formulas {
    pub keyword: Keyword,
    pub tokens: Vec<Token>,
    pub setting: Setting,
}

/// The name at some place, or else the least formula around it.
pub struct Subject {
    pub span: Span,
    /// Of a name, where it is declared.
    pub declared: Option<Span>,
    /// A `derive` of it, if it can stand alone.
    pub statement: Option<Statement>,
    /// That is of another member of its family, and so tells only the shape.
    pub is_of_other: bool,
}

/// A formula of a statement, and what the statement says of it.
struct Root {
    expr: Expr,
    /// For a side: the `where` and `if` that hold for it.
    clauses: Option<Assertion>,
    /// Of the body of a `let` that has parameters or an index: their keys, and the name that has them.
    parameters: Option<(Vec<String>, Span)>,
}

impl Outline {
    /// Whether no statement is written anywhere, as in a manuscript that has nothing to do with `wick`.
    pub fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    /// The statement that is written around a position, or ends there.
    pub fn statement_at(&self, position: u32) -> Option<Span> {
        self.statements.iter().map(|written| written.0).find(|span| (span.start..=span.end).contains(&position))
    }

    pub fn is_mathematics(&self, position: u32) -> bool {
        self.mathematics.iter().any(|span| span.contains(position))
    }

    /// The names in force, each with the place of its declaration.
    pub fn names_at(&self, position: u32) -> Vec<(&Name, Span)> {
        let file = self.sources.file(Span { start: position, end: position });
        let next = self.statements.iter().find(|(span, _)| span.end >= position && self.sources.file(*span) == file);
        let setting = next.map_or(&self.last_setting, |next| &next.1);
        setting.usable().map(|entry| (&entry.name.name, entry.name.span)).collect()
    }

    pub fn subject_at(&self, position: u32) -> Option<Subject> {
        let has_token = |formulas: &&Formulas| formulas.tokens.iter().any(|token| token.span().contains(position));
        self.formulas.iter().rev().filter(has_token).find_map(|formulas| {
            let within = |root: &Root| self.subject_in(root, &formulas.setting, position);
            self.roots(formulas).iter().find_map(within).or_else(|| {
                let entry = formulas.setting.usable().find(|entry| entry.name.span.contains(position))?;
                Some(self.named(entry, entry.name.span, &formulas.setting))
            })
        })
    }

    fn roots(&self, Formulas { keyword, tokens, setting }: &Formulas) -> Vec<Root> {
        let parser = |tokens| Parser::new(&self.sources, setting, tokens, Span::default());
        let plain = |expr: &Expr| Root { expr: expr.clone(), clauses: None, parameters: None };
        match *keyword {
            Keyword::Assume => sides_of(&parser(tokens).assumptions().unwrap_or_default()).map(plain).collect(),
            Keyword::Let => {
                let definitions = parser(tokens).definitions().unwrap_or_default().into_iter();
                let bodies = definitions.filter_map(|Definition { name, parameters, formula, .. }| {
                    possible_indices(&name).find_map(|indices| {
                        let bound = [&parameters[..], &indices].concat();
                        let body = parser(&tokens[formula.clone()]);
                        let expr =
                            body.within(setting.notation, indices, parameters.clone()).whole_expression().ok()?;
                        Some(Root {
                            expr,
                            clauses: None,
                            parameters: (!bound.is_empty()).then_some((bound, name.span)),
                        })
                    })
                });
                bodies.collect()
            }
            keyword if keyword.declares() => {
                parser(tokens).declaration(keyword).iter().flat_map(|found| found.formulas()).map(plain).collect()
            }
            _ => {
                let Ok(mut assertion) = parser(tokens).assertion() else { return Vec::new() };
                let sides = std::mem::take(&mut assertion.sides).into_iter().flatten();
                let sides = sides.map(|expr| Root { expr, clauses: Some(assertion.clone()), parameters: None });
                let values = assertion.fixed.iter().flat_map(|(name, value)| [name, value]);
                sides.chain(values.chain(sides_of(&assertion.conditions)).map(plain)).collect()
            }
        }
    }

    fn subject_in(&self, root: &Root, setting: &Setting, position: u32) -> Option<Subject> {
        let path = root.expr.path_to(position);
        let last = *path.last()?;
        let (parameters, function) = root.parameters.clone().unwrap_or_default();
        // Under a binder a part may mean something else than it does alone.
        let binds = |expr: &&Expr| matches!(expr.term, Term::Sum(_)) || !expr.bound_names().is_empty();
        let free = match path.iter().position(binds) {
            _ if root.parameters.is_some() => &[],
            Some(binder) => &path[..=binder],
            None => &path[..],
        };
        let subject =
            |expr: &Expr, declared, statement| Subject { span: expr.span, declared, statement, is_of_other: false };
        let key = match &last.term {
            Term::Name(key) => Some(&**key),
            Term::Member(member) => Some(member.0.as_str()),
            _ => None,
        };
        if let Some(key) = key {
            let bound = path.iter().rev().flat_map(|expr| expr.bound_names()).find(|name| name.key == key);
            let local = bound.map(|name| name.span).or(parameters.iter().any(|own| own == key).then_some(function));
            if local.is_some() {
                return Some(subject(last, local, None));
            }
            let entry = setting.get(key)?;
            let alone = (free.len() == path.len()).then(|| self.derivation(last, root.clauses.as_ref(), setting));
            return Some(match alone.flatten() {
                None => self.named(entry, last.span, setting),
                statement => subject(last, Some(entry.name.span), statement),
            });
        }
        let is_whole = |expr: &&&Expr| {
            let is_number = matches!(expr.term, Term::Integer(_) | Term::Number(_));
            !is_number && expr.is_ordinary_factor()
        };
        free.iter().rev().filter(is_whole).take(MOST_TRIALS).find_map(|expr| {
            let statement = self.derivation(expr, root.clauses.as_ref(), setting)?;
            Some(subject(expr, None, Some(statement)))
        })
    }

    /// A name as it is declared.
    fn named(&self, entry: &Entry, span: Span, setting: &Setting) -> Subject {
        let (key, is_family) = (&entry.name.key, entry.name.key.ends_with('_'));
        let term = match is_family {
            true => Term::Member(Box::new((key.clone(), Subscript::Number(1)))),
            false => Term::Name(key.as_str().into()),
        };
        let statement = self.derivation(&Expr::new(term, span), None, setting);
        Subject { span, declared: Some(entry.name.span), statement, is_of_other: is_family }
    }

    fn derivation(&self, expr: &Expr, clauses: Option<&Assertion>, setting: &Setting) -> Option<Statement> {
        let assertion = Assertion {
            sides: vec![Ok(expr.clone())],
            signs: Vec::new(),
            first_step: 1,
            growing: Vec::new(),
            vanishing: Vec::new(),
            fixed: clauses.map(|clauses| clauses.fixed.clone()).unwrap_or_default(),
            conditions: clauses.map(|clauses| clauses.conditions.clone()).unwrap_or_default(),
            restrictions: clauses.map(|clauses| clauses.restrictions.clone()).unwrap_or_default(),
            lists: Vec::new(),
        };
        let context = Context { sources: &self.sources, setting, allowance: &Allowance::default(), chosen: &[] };
        let (statement, problems) = build::statement(context, None, &assertion, expr.span);
        statement.filter(|statement| problems.is_empty() && statement.kind == Kind::Derive)
    }
}

/// The indices under which the body of a `let` may stand: none, or one that its name has.
fn possible_indices(name: &NewName) -> impl Iterator<Item = Vec<String>> {
    let indices = name.as_step().map(|step| step.index).into_iter().chain(name.as_members().map(|member| member.1));
    [Vec::new()].into_iter().chain(indices.unique().map(|index| vec![index]))
}
