//! A whole statement: its kind, its sides and its clauses.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bindings::Free;
use super::chain::{self, Faults};
use super::compact::{self, Parts};
use super::conditions::Conditions;
use super::{
    Builder, Context, caveats, complex, extents, indices, inference, moments, names, parameters, restrictions,
};
use crate::domain::Range;
use crate::model::guesses;
use crate::model::scope::{Entry, Meaning};
use crate::model::{Kind, Link, Relation, Sense, Statement};
use crate::syntax::problem::{BadStatement, Cause, Hint, Limit, Obstacle};
use crate::syntax::{Assertion, Chain, Expr, NewName, Problem, Result, Sign, Span, Term, limits};

/// The statement, if enough of it can be read, and all that is wrong with it. Without a kind, the relations decide it.
pub(in crate::model) fn statement(
    context: Context,
    kind: Option<Kind>,
    assertion: &Assertion,
    place: Span,
) -> (Option<Statement>, Vec<Problem>) {
    let unread = assertion.sides.iter().enumerate().filter_map(|(at, side)| Some((at, side.as_ref().err()?.clone())));
    let mut faults: Faults = unread.collect();
    let statement = without_faults(context, kind, assertion, &mut faults, place);
    let unjudged = unjudged_link(assertion);
    let problems = faults.into_values().chain(statement.as_ref().err().cloned()).chain(unjudged.clone());
    let is_judged = |link: &Link| link.sense != Sense::Unequal;
    let statement = statement.ok().map(|statement| Statement { is_partial: unjudged.is_some(), ..statement });
    (
        statement.filter(|statement| !statement.is_partial || statement.links.iter().any(is_judged)),
        problems.map(|problem| *problem).unique_by(|problem| (problem.span.start, problem.cause.clone())).collect(),
    )
}

/// The first `\neq`, which is not judged. The other links of its chain are judged all the same.
fn unjudged_link(assertion: &Assertion) -> Option<Box<Problem>> {
    let unequal = assertion.signs.iter().find(|sign| sign.0 == Sign::Unequal);
    unequal.map(|sign| Problem::new(sign.1, BadStatement::UnequalSides))
}

/// Starts again whenever it learns of a faulty side, or of a value that must wait for a `diff`.
fn without_faults(
    context: Context,
    kind: Option<Kind>,
    assertion: &Assertion,
    faults: &mut Faults,
    place: Span,
) -> Result<Statement> {
    if let Some((keyword, premise)) = context.setting.unread_premise {
        let line = context.sources.line_from(premise, place);
        return Err(Problem::new(place, BadStatement::UnreadPremise { keyword, line }));
    }
    let mut deferred = FxHashSet::default();
    let (mut builder, parts) = loop {
        let (known, earlier) = (deferred.len() + faults.len(), faults.clone());
        let (builder, parts) = inference::settled(context, !assertion.fixed.is_empty(), |builder| {
            builder.symbols.deferred.clone_from(&deferred);
            faults.clone_from(&earlier);
            parts(builder, kind, assertion, faults, place)
        });
        match parts {
            Err(_) if builder.symbols.deferred.len() + faults.len() > known => deferred = builder.symbols.deferred,
            parts => break (builder, parts?),
        }
    };
    if !faults.is_empty() {
        let sides = faults.keys().map(|at| at + assertion.first_step).join(", ");
        builder.draft.notes.push(format!("the chain is judged without the sides that cannot be read: {sides}"));
    }
    builder.draft.notes.extend(guesses::note(context.sources, builder.symbols.used(context.setting)));
    builder.draft.notes.extend(context.setting.guessed_conventions.iter().cloned());
    builder.draft.model.hidden = context.setting.hidden_words(builder.draft.has_complex());
    builder.draft.model.hidden.extend((builder.draft.has_complex() && builder.indices.is_free("i")).then_some("i"));
    if builder.draft.model.has_counts() {
        builder.draft.model.hidden.extend(context.setting.hidden_counters());
    }
    let (size, ranks) = (builder.draft.size(), builder.symbols.ranks(&builder.draft));
    let mut statement = compact::statement(builder.draft, &ranks, parts, place)?;
    context.allowance.keep(size);
    moments::add_unknowns(&mut statement.model, place).map(|()| statement)
}

/// Reads a declaration where it stands, so that its errors are reported there.
pub(in crate::model) fn check_declaration(context: Context, name: &NewName) -> Result<()> {
    let read = |builder: &mut Builder| match name.key.ends_with('_') {
        true => names::family(builder, &name.key, name.span).map(drop),
        false => names::value(builder, &name.key, name.span).map(drop),
    };
    inference::settled(context, false, read).1
}

pub(in crate::model) fn check_assumptions(context: Context, new: &[Chain]) -> Result<()> {
    let span = new[0].sides[0].span;
    let read = |builder: &mut Builder| {
        let mut conditions = Conditions::default();
        read_assumptions(builder, &mut conditions, span)?;
        new.iter().try_for_each(|chain| conditions.read(builder, chain))?;
        conditions.check_bounds(&builder.draft, span)?;
        if Range::from_iter(conditions.linear).is_empty() {
            return Err(Problem::new(span, BadStatement::ContradictoryAssumptions));
        }
        Ok(())
    };
    inference::settled(context, false, read).1
}

/// One that was right where it stands may fail here, after a new declaration or a `where`.
fn read_assumptions(builder: &mut Builder, conditions: &mut Conditions, place: Span) -> Result<()> {
    builder.setting.assumptions.iter().try_for_each(|chain| {
        conditions.read(builder, chain).map_err(|problem| {
            let line = builder.draft.sources.line_from(chain.sides[0].span, place);
            Problem::new(place, Cause::InAssumption { line, cause: Box::new(problem.cause) })
        })
    })
}

fn parts<'a>(
    builder: &mut Builder<'a>,
    stated: Option<Kind>,
    assertion: &'a Assertion,
    faults: &mut Faults,
    place: Span,
) -> Result<Parts> {
    let is_inequality = |sign: Sign| matches!(sign, Sign::Exact(relation) if relation != Relation::Equal);
    let inequality = assertion.signs.iter().find(|sign| is_inequality(sign.0)).map(|sign| sign.1);
    let kind = stated.unwrap_or(match assertion.signs[..] {
        [] => Kind::Derive,
        _ => inequality.map_or(Kind::Claim, |_| Kind::Test),
    });
    builder.has_rate = assertion.signs.iter().any(|sign| matches!(sign.0, Sign::Rate(_)));
    builder.has_conditions |= builder.has_rate || !assertion.conditions.is_empty();
    check_kind(kind, assertion)?;
    if !builder.inferred.ignores_values {
        assertion.fixed.iter().try_for_each(|(name, value)| fix(builder, name, value))?;
    }
    restrictions::identify(builder, &assertion.restrictions)?;
    builder.indices.listed = assertion.lists.iter().map(|list| list.index.clone()).collect();
    builder.bindings.free = Free::Any;
    let chain = chain::chain(builder, assertion, faults)?;
    indices::check_families(builder)?;
    assertion.lists.iter().try_for_each(|list| restrictions::check_list(builder, list))?;
    caveats::check_calls(&mut builder.draft, &chain.sides);
    caveats::check_sides(builder, assertion, &chain.sides);
    caveats::check_pi(&mut builder.draft);
    caveats::check_calculus(&mut builder.draft, &chain.sides, chain.sides.len() < assertion.sides.len());
    let is_sampled = kind == Kind::Test || inequality.is_some() || (kind == Kind::Derive && stated.is_none());
    if let Some((span, is_norm)) = builder.draft.numerical.filter(|_| !is_sampled) {
        let problem = Problem::new(span, BadStatement::OnlyNumerical { text: builder.draft.excerpt(span) });
        return Err(if is_norm { problem.hint(Hint::Frobenius) } else { problem });
    }
    let mut conditions = Conditions::default();
    builder.bindings.free = Free::Known;
    assertion.conditions.iter().try_for_each(|chain| conditions.read(builder, chain))?;
    restrictions::separate(builder, &assertion.restrictions, &mut conditions)?;
    builder.bindings.free = Free::None;
    let of_if = conditions.linear.len();
    read_assumptions(builder, &mut conditions, place)?;
    let written = conditions.hypotheses.len();
    parameters::add_ranges(builder, &chain.sides, &mut conditions)?;
    conditions.check_bounds(&builder.draft, place)?;
    // A value that the statement does not use can still be wrong.
    assertion.fixed.iter().try_for_each(|(name, _)| builder.operand(name).map(drop))?;
    complex::check_doubts(builder)?;
    let hypotheses = conditions.hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
    let roots = chain.sides.iter().chain(&chain.roots).copied().chain(hypotheses).collect_vec();
    let extents = extents::conditions(&mut builder.draft, &roots, &conditions.linear, place)?;
    let background = conditions.linear.drain(of_if..).chain(builder.draft.required.drain(..)).collect();
    conditions.linear.extend(extents);
    Ok(Parts {
        kind,
        chain,
        range_is_stated: !assertion.conditions.is_empty()
            || !assertion.restrictions.is_empty()
            || !builder.setting.assumptions.is_empty(),
        stated: conditions.linear,
        background,
        of_laws: written..conditions.hypotheses.len(),
        hypotheses: conditions.hypotheses,
    })
}

/// One part of a `where` clause.
fn fix<'a>(builder: &mut Builder<'a>, name: &'a Expr, value: &'a Expr) -> Result<()> {
    let (key, fixed) = (if let Term::Name(key) = &name.term { &**key } else { "" }, &mut builder.symbols.fixed);
    let obstacle = match builder.setting.get(key) {
        None => Obstacle::Undeclared,
        Some(Entry { meaning: Meaning::Let(_), .. }) => Obstacle::Let,
        Some(Entry { meaning: Meaning::Symbol(declaration, _), .. }) if declaration.law.is_some() => Obstacle::Random,
        _ if fixed.len() >= limits::CONDITIONS => {
            return Err(Problem::new(name.span, Limit::Values));
        }
        _ if fixed.insert(key, value).is_some() => Obstacle::Fixed,
        _ => return Ok(()),
    };
    Err(Problem::new(name.span, BadStatement::CannotFix { text: builder.draft.excerpt(name.span), obstacle }))
}

fn check_kind(kind: Kind, assertion: &Assertion) -> Result<()> {
    match (kind, assertion.signs.first()) {
        (Kind::Derive, Some(&(_, span))) => Err(Problem::new(span, BadStatement::DerivedComparison)),
        (Kind::Derive, None) => Ok(()),
        (_, None) => Err(Problem::new(assertion.sides[0].clone()?.span, BadStatement::NoRelation)),
        _ => Ok(()),
    }
}
