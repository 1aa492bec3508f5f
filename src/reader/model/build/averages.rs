//! `E`, `Var`, `Cov`, `cumulant` and `Pr`, and what each averages over.

use itertools::Itertools;

use super::bindings::Binding;
use super::draft::Draft;
use super::indices::Selector;
use super::value::Value;
use super::{Builder, conditional, counts, functions, laws, markov, names, parameters};
use crate::domain::Shape;
use crate::model::{Averaged, Comparison, Index, Law, NodeId, Op, Property, Relation, Symbol, SymbolId};
use crate::syntax::problem::{Ambiguous, BadLaw, BadShape, BadStep, Limit, Role};
use crate::syntax::{
    Call, Declaration, Expr, LawCall, LawName, NewName, Problem, Result, Span, Subscript, Term, family_key, limits,
    without_fonts,
};

pub(super) fn expectation(builder: &mut Builder, call: &Call) -> Result<Value> {
    let value = builder.operand(&call.arguments[0])?.value;
    let body = value.coefficient(&mut builder.draft);
    if let Some(given) = given_formulas(builder, call, &[body])? {
        return Ok(value.with_coefficient(conditional::mean(&mut builder.draft, body, &given)));
    }
    let over = over(builder, call, &[body])?;
    Ok(value.with_coefficient(builder.draft.like(Op::Expect { over, body }, body)))
}

pub(super) fn covariance(builder: &mut Builder, call: &Call, span: Span) -> Result<NodeId> {
    let (operands, draft) = (builder.operands(&call.arguments)?, &mut builder.draft);
    let (left, right) = (operands[0].sized(draft)?, operands[operands.len() - 1].sized(draft)?);
    if !draft.same_size(&draft.shape(left).cols, &draft.shape(right).cols) {
        let operands = operands.iter().map(|operand| operand.shaped(draft)).collect();
        return Err(Problem::new(span, BadShape::Covariance { operands }));
    }
    let shape = Shape::new(&draft.shape(left).rows, &draft.shape(right).rows);
    if let Some(given) = given_formulas(builder, call, &[left, right])? {
        return Ok(conditional::covariance(&mut builder.draft, [left, right], &given, &shape));
    }
    let over = over(builder, call, &[left, right])?;
    Ok(builder.draft.add(Op::Covariance { over, left, right }, shape))
}

pub(super) fn cumulant(builder: &mut Builder, call: &Call) -> Result<NodeId> {
    let order = functions::order(builder, &call.arguments[0], Role::CumulantOrder)?;
    let body = builder.scalar(&call.arguments[1], Role::Argument(call.function.word()))?;
    let over = over(builder, call, &[body])?;
    Ok(builder.draft.scalar(Op::Cumulant { over, order, body }))
}

pub(super) fn probability(builder: &mut Builder, call: &Call, span: Span) -> Result<NodeId> {
    let Some(relation) = call.relation.filter(|&relation| relation != Relation::Equal) else {
        return Err(Problem::new(span, BadLaw::EventIsNoInequality));
    };
    let role = Role::SideOfEvent;
    let (left, right) = (builder.scalar(&call.arguments[0], role)?, builder.scalar(&call.arguments[1], role)?);
    let over = over(builder, call, &[left, right])?;
    let probability = builder.draft.scalar(Op::Probability { over, event: Comparison { left, relation, right } });
    Ok(builder.draft.in_bounds_only(probability, span))
}

/// Builds a call with the variables that its subscript binds.
pub(super) fn with_bound_variables<'a>(
    builder: &mut Builder<'a>,
    call: &Call,
    build: impl FnOnce(&mut Builder<'a>) -> Result<Value>,
) -> Result<Value> {
    if call.bound.is_empty() {
        return build(builder);
    }
    let (setting, depth) = (builder.setting, builder.bindings.depth());
    let declared = bound_names(&call.bound).filter_map(|name| setting.get(&name.key));
    let parts = bound_names(&call.bound).filter_map(|name| Some((name, setting.whole_of(name)?))).collect_vec();
    builder.inferred.rebound.extend(declared.chain(parts.iter().map(|it| it.1)).map(|entry| entry.name.key.as_str()));
    let build = |builder: &mut Builder<'a>| {
        let value = build(builder)?;
        let mut named = parts.iter().filter(|it| builder.symbols.mentions.contains(it.1.name.key.as_str()));
        named.try_for_each(|(name, whole)| check_is_no_part(builder, name, &whole.name)).map(|()| value)
    };
    let built = (0..call.bound.len())
        .try_for_each(|at| bind(builder, &call.bound, at))
        .and_then(|()| under(builder, &call.bound, build));
    (depth..builder.bindings.depth()).for_each(|_| drop(builder.bindings.close()));
    built
}

/// A bound `x_1` is a new variable, which the family or the array `x` in the same mean would not see.
fn check_is_no_part(builder: &Builder, name: &NewName, whole: &NewName) -> Result<()> {
    let bound = builder.bindings.variables().find(|bound| *bound.0 == name.key);
    if whole.key.ends_with('_') || bound.is_some_and(|bound| builder.draft.shape(bound.2).is_scalar()) {
        let [part, whole] = [name, whole].map(|it| it.name.ascii.clone());
        return Err(Problem::new(name.span, Ambiguous::PartOrBound { part, whole }));
    }
    Ok(())
}

fn bound_names(laws: &[Declaration]) -> impl Iterator<Item = &NewName> {
    laws.iter().flat_map(|declaration| &declaration.items).map(|item| &item.0)
}

/// Builds something that does not rest on the declared names which these laws hide.
fn under<'a, T>(
    builder: &mut Builder<'a>,
    laws: &[Declaration],
    build: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<T> {
    let (built, mut mentions) = names::with_mentions(builder, build)?;
    mentions.retain(|&key| bound_names(laws).all(|name| name.key != key));
    builder.symbols.mentions.extend(mentions);
    Ok(built)
}

/// Binds the variables of one law of a subscript. It sees those before it, and must not name those after it.
fn bind(builder: &mut Builder, laws: &[Declaration], at: usize) -> Result<()> {
    let (declaration, law) = (&laws[at], laws[at].law.as_ref().expect("a bound variable has a law"));
    under(builder, &laws[..at], |builder| {
        let items = 0..declaration.items.len();
        let bindings: Vec<_> = items.map(|item| bound_variable(builder, declaration, item, law)).try_collect()?;
        if let Some(later) = bound_names(&laws[at + 1..]).find(|it| builder.symbols.mentions.contains(&*it.key)) {
            let [name, descendant] = [later, &declaration.items[0].0].map(|it| it.name.ascii.clone());
            return Err(Problem::new(later.span, BadLaw::ReboundAncestor { name, descendant }));
        }
        bindings.into_iter().for_each(|binding| builder.bindings.open(binding));
        Ok(())
    })
}

/// Two means that do not enclose each other share a variable of one name and law.
fn bound_variable<'a>(
    builder: &mut Builder,
    declaration: &Declaration,
    at: usize,
    law: &LawCall,
) -> Result<Binding<'a>> {
    let ((name, _), new) = (&declaration.items[at], laws::bound(builder, declaration, at, law)?);
    let model = &mut builder.draft.model;
    let is_same = |old: &Symbol| (&old.name, &old.shape, &old.law) == (&new.name, &new.shape, &new.law);
    let is_free = |symbol: SymbolId| builder.bindings.variables().all(|open| open.1 != symbol);
    let symbol = match model.bound.iter().find(|&&old| is_same(model.symbol(old)) && is_free(old)) {
        Some(&old) => old,
        None => builder.symbols.add(model, None, new, name.span).inspect(|&symbol| model.bound.push(symbol))?,
    };
    parameters::note_ranges(builder, symbol, declaration)?;
    Ok(Binding::Variable { key: name.key.clone(), symbol, node: builder.draft.leaf(Op::Symbol(symbol), symbol, false) })
}

/// All that is random after the bar, if a formula is among it. Beside a subscript, a whole family or a term of a
/// recursion at a count there is nothing, and `over` refuses the formula. A numbered term is a formula like any other,
/// unless its future is all that is left to average.
fn given_formulas(builder: &mut Builder, call: &Call, bodies: &[NodeId]) -> Result<Option<Vec<NodeId>>> {
    let is_family = |name: &Expr| matches!(&name.term, Term::Name(key) if key.ends_with('_'));
    if call.over.is_some() || call.given.iter().any(is_family) {
        return Ok(None);
    }
    let values: Vec<_> = call.given.iter().map(|name| builder.operand_or_index(name)).try_collect()?;
    let draft = &builder.draft;
    let nodes = values.iter().filter(|given| given.value.is_random(draft)).filter_map(|given| given.value.node());
    let nodes = nodes.unique().collect_vec();
    let variables = nodes.iter().filter_map(|&node| single_variable(draft, node)).collect_vec();
    let has_formula = variables.len() < nodes.len() || is_posterior(draft, &variables, bodies);
    let is_at_count =
        |&node: &NodeId| matches!(*draft.op(node), Op::Term { at, .. } if counts::linear(draft, at).number().is_none());
    if !has_formula || nodes.iter().any(is_at_count) {
        return Ok(None);
    }
    let is_state =
        matches!(nodes[..], [term] if markov::future(&mut builder.draft, term, bodies, call.given[0].span).is_some());
    Ok((!is_state).then_some(nodes))
}

/// Whether a given normal variable is a formula in what is averaged, through its law.
fn is_posterior(draft: &Draft, given: &[Averaged], bodies: &[NodeId]) -> bool {
    let named = bodies.iter().flat_map(|&body| draft.random(body)).copied().collect_vec();
    let is_averaged = |symbol| !given.contains(&Averaged::Symbol(symbol));
    let reached = draft.with_ancestors(&named, is_averaged);
    given.iter().map(|variable| variable.symbol()).any(|symbol| {
        let ancestors = draft.with_ancestors(&draft.parents(symbol).collect_vec(), |_| true);
        matches!(draft.model.symbol(symbol).law, Some(Law::Normal { .. }))
            && ancestors.into_iter().any(|ancestor| is_averaged(ancestor) && reached.contains(&ancestor))
    })
}

/// The subscript, less what the bodies do not depend on; or without one, all that is random in them and not given.
fn over(builder: &mut Builder, call: &Call, bodies: &[NodeId]) -> Result<Vec<Averaged>> {
    let named = bodies.iter().flat_map(|&body| builder.draft.random(body)).copied().collect_vec();
    let random = builder.draft.with_ancestors(&named, |_| true);
    builder.indices.of_families.extend(call.family_indices.iter().cloned());
    check_outer_indices(builder, call, bodies)?;
    let (mut listed, own) = (Vec::new(), std::mem::take(&mut builder.draft.own.named));
    for name in call.over.iter().flatten() {
        let variables = variables(builder, name, &random)?;
        if variables.is_empty() {
            return Err(Problem::new(name.span, BadLaw::NotRandom { text: builder.draft.excerpt(name.span) }));
        }
        listed.extend(variables.into_iter().map(|variable| (variable, name.span)));
    }
    builder.draft.own.named = own;
    builder.draft.own.listed.extend(listed.iter().map(|item| item.0.symbol()));
    let mut over = listed.iter().map(|item| item.0).sorted().dedup().collect_vec();
    for &(averaged, span) in listed.iter().unique_by(|item| item.0.symbol()) {
        check_frame(builder, averaged.symbol(), &over, span)?;
    }
    let mut held = Vec::new();
    let mut terms = Vec::new();
    for name in &call.given {
        held.extend(given(builder, name, &random, &mut terms)?.map(|given| (given, name.span)));
    }
    if let Some(&(term, span)) = terms.first() {
        let is_plain = terms.len() == 1 && held.is_empty() && call.over.is_none();
        let future = is_plain.then(|| markov::future(&mut builder.draft, term, bodies, span)).flatten();
        return future.ok_or_else(|| Problem::new(span, BadStep::GivenTerm { text: builder.draft.excerpt(span) }));
    }
    if call.over.is_none() {
        // What a given variable rests on does not matter through that one.
        let is_averaged = |symbol| held.iter().all(|given| given.0 != Averaged::Symbol(symbol));
        over = builder.draft.with_ancestors(&named, is_averaged).into_iter().map(Averaged::Symbol).collect();
    }
    for &(given, span) in &held {
        over = without(builder, over, given, bodies, call.over.is_some(), span)?;
    }
    let is_covered =
        |item: Averaged| item != Averaged::Symbol(item.symbol()) && over.contains(&Averaged::Symbol(item.symbol()));
    let over = over
        .iter()
        .copied()
        .filter(|&item| random.contains(&item.symbol()) && !is_covered(item))
        .sorted()
        .collect_vec();
    let left = builder.draft.with_ancestors(&named, |symbol| over.iter().any(|item| item.symbol() == symbol));
    let left = left.into_iter().filter(|&symbol| !over.contains(&Averaged::Symbol(symbol)));
    for symbol in left.chain(held.iter().map(|given| given.0.symbol())) {
        check_ancestors(&builder.draft, symbol, &over, call.arguments[0].span)?;
    }
    Ok(over)
}

/// The `x_i` of `E_{x_i}` may be the whole family, where it was written apart from the index `i` around it.
fn check_outer_indices(builder: &mut Builder, call: &Call, bodies: &[NodeId]) -> Result<()> {
    let ambiguous = |index: &str, span| Err(Problem::new(span, Ambiguous::FamilyOrMember { index: index.into() }));
    // The law of a family is parsed before its index is known.
    if let Some((index, span)) = call.family_indices.iter().find(|it| builder.bindings.index(&it.0).is_some()) {
        return ambiguous(index, *span);
    }
    for name in call.over.iter().flatten().chain(&call.given) {
        if let Term::Member(member) = &name.term
            && let Subscript::Index(index) = &member.1
            && let Some(selector) = builder.bindings.index(index)
            && builder.bindings.is_foreign_to_let(index)
            && let Some(node) = builder.operand_or_index(name)?.value.node()
            && let Op::Member(family, _) = *builder.draft.op(node)
        {
            builder.work.spend(builder.draft.size(), name.span)?;
            let mut members = builder.draft.model.needed(bodies);
            members.retain(|&part| matches!(*builder.draft.op(part), Op::Member(other, _) if other == family));
            // At a number, the member may be there by chance. Then both readings agree only if it is alone.
            if !members.contains(&node) || (members.len() > 1 && !matches!(selector, Selector::Summed { .. })) {
                return ambiguous(index, name.span);
            }
        }
    }
    Ok(())
}

/// Given a variable, those in its law no longer have their own laws.
fn check_ancestors(draft: &Draft, held: SymbolId, over: &[Averaged], span: Span) -> Result<()> {
    let (model, ancestors) = (&draft.model, draft.with_ancestors(&draft.parents(held).collect_vec(), |_| true));
    let are_tied = |a: SymbolId, b: SymbolId| {
        let property = model.symbol(a).property;
        a == b || (matches!(property, Property::Orthonormal { .. }) && property == model.symbol(b).property)
    };
    let averaged =
        over.iter().map(|item| item.symbol()).find(|&item| ancestors.iter().any(|&other| are_tied(item, other)));
    averaged.map_or(Ok(()), |averaged| {
        let [averaged, held] = [averaged, held].map(|symbol| model.symbol(symbol).name.ascii.clone());
        Err(Problem::new(span, BadLaw::HeldDescendant { averaged, held }))
    })
}

/// The family that a name stands for as a whole. `random` is what the bodies depend on.
fn whole_family(builder: &mut Builder, name: &Expr, random: &[SymbolId]) -> Result<Option<Averaged>> {
    let Term::Name(key) = &name.term else { return Ok(None) };
    if key.ends_with('_') {
        return names::family(builder, key, name.span).map(|family| Some(Averaged::Symbol(family)));
    }
    let occurs = |key: &str| random.iter().any(|&symbol| builder.symbols.key(symbol) == key);
    let bound = builder.bindings.variables().find(|bound| **bound.0 == **key);
    let is_single = bound.map_or_else(|| occurs(key), |bound| random.contains(&bound.1));
    if occurs(&family_key(key)) && !is_single && builder.bindings.argument(key).is_none() {
        return Err(Problem::new(name.span, Ambiguous::FamilyOrVariable { name: without_fonts(key).into() }));
    }
    Ok(None)
}

/// What a name in a subscript stands for: itself, or the variables in a `let`.
fn variables(builder: &mut Builder, name: &Expr, random: &[SymbolId]) -> Result<Vec<Averaged>> {
    if let Some(family) = whole_family(builder, name, random)? {
        return Ok(builder.draft.model.symbol(family.symbol()).law.iter().map(|_| family).collect());
    }
    let node = builder.operand_or_index(name)?.sized(&mut builder.draft)?;
    if let Some(only) = single_variable(&builder.draft, node) {
        return Ok(vec![only]);
    }
    builder.work.spend(builder.draft.size(), name.span)?;
    let (draft, model) = (&builder.draft, &builder.draft.model);
    let is_drawn = |part| model.as_selection(part).is_some_and(|selection| !draft.random(selection.term).is_empty());
    let is_of_family = matches!(&name.term, Term::Member(member) if builder.symbols.families.contains_key(&*member.0));
    if model.needed(&[node]).into_iter().any(is_drawn) || (is_of_family && model.as_selection(node).is_some()) {
        return Err(Problem::new(name.span, BadLaw::ChosenMember { text: draft.excerpt(name.span) }));
    }
    let has_steps = |part| draft.op(part).counter().is_some() || matches!(draft.op(part), Op::Earlier { .. });
    if model.needed(&[node]).into_iter().any(|part| has_steps(part) && !draft.random(part).is_empty()) {
        return Err(Problem::new(name.span, BadStep::AveragedSteps { text: draft.excerpt(name.span) }));
    }
    // The variables in the laws of those are not in the `let`.
    let named = draft.random(node);
    Ok(draws(builder, &[node], name.span)?.into_iter().filter(|draw| named.contains(&draw.symbol())).collect())
}

fn single_variable(draft: &Draft, node: NodeId) -> Option<Averaged> {
    match *draft.op(node) {
        Op::Symbol(symbol) if !draft.random(node).is_empty() => Some(Averaged::Symbol(symbol)),
        Op::Member(family, index) if !draft.random(node).is_empty() => Some(Averaged::Member(family, index)),
        Op::Transpose(operand) | Op::Conjugate(operand) => single_variable(draft, operand),
        _ => None,
    }
}

fn draws(builder: &Builder, roots: &[NodeId], span: Span) -> Result<Vec<Averaged>> {
    builder.work.spend(builder.draft.size(), span)?;
    match builder.draft.model.free_draws(roots) {
        draws if draws.len() <= limits::SYMBOLS => Ok(draws.into_iter().collect()),
        _ => Err(Problem::new(span, Limit::Averaged)),
    }
}

/// What a formula after the bar holds fixed. Nothing, if it is fixed anyway, or is a term, which joins `terms`.
fn given(
    builder: &mut Builder,
    name: &Expr,
    random: &[SymbolId],
    terms: &mut Vec<(NodeId, Span)>,
) -> Result<Option<Averaged>> {
    if let Some(family) = whole_family(builder, name, random)? {
        return Ok(Some(family).filter(|family| builder.draft.model.symbol(family.symbol()).law.is_some()));
    }
    let (value, draft) = (builder.operand_or_index(name)?.value, &builder.draft);
    let Some(node) = value.node().filter(|_| value.is_random(draft)) else { return Ok(None) };
    if let Op::Term { .. } = draft.op(node) {
        terms.push((node, name.span));
        return Ok(None);
    }
    single_variable(draft, node)
        .map(Some)
        .ok_or_else(|| Problem::new(name.span, BadLaw::GivenFormula { text: draft.excerpt(name.span) }))
}

/// Takes what is given out of what is averaged. What a subscript lists cannot be given too.
fn without(
    builder: &Builder,
    mut over: Vec<Averaged>,
    given: Averaged,
    bodies: &[NodeId],
    is_listed: bool,
    span: Span,
) -> Result<Vec<Averaged>> {
    let (family, model) = (given.symbol(), &builder.draft.model);
    if given != Averaged::Symbol(family) && !is_listed && over.contains(&Averaged::Symbol(family)) {
        over.retain(|item| item.symbol() != family);
        over.extend(draws(builder, bodies, span)?.into_iter().filter(|draw| draw.symbol() == family));
    }
    if !is_listed {
        over.retain(|&item| item != given && given != Averaged::Symbol(item.symbol()));
    }
    let frame = Some(model.symbol(family).property).filter(|property| matches!(property, Property::Orthonormal { .. }));
    let is_tied = |item: &Averaged| match (*item, given) {
        (Averaged::Member(_, a), Averaged::Member(_, b)) if are_apart(&builder.draft, a, b) => false,
        _ => item.symbol() == family || Some(model.symbol(item.symbol()).property) == frame,
    };
    if over.iter().any(is_tied) {
        return Err(Problem::new(span, BadLaw::GivenDependent { text: builder.draft.excerpt(span) }));
    }
    Ok(over)
}

fn are_apart(draft: &Draft, a: Index, b: Index) -> bool {
    let both = markov::position(draft, a).zip(markov::position(draft, b));
    both.and_then(|(a, b)| a.minus(&b).number()).is_some_and(|distance| distance != 0)
}

/// Given some of its vectors, the rest of a frame is not uniform.
fn check_frame(builder: &Builder, symbol: SymbolId, listed: &[Averaged], span: Span) -> Result<()> {
    let Some(declaration) = builder.symbols.declaration(symbol) else { return Ok(()) };
    if declaration.law.as_ref().is_none_or(|law| law.name != LawName::Orthonormal) {
        return Ok(());
    }
    let is_listed = |key: &str| listed.iter().any(|item| builder.symbols.key(item.symbol()) == key);
    declaration.items.iter().find(|item| !is_listed(&item.0.key)).map_or(Ok(()), |(other, _)| {
        let (name, other) = (&builder.draft.model.symbol(symbol).name.ascii, &other.name.ascii);
        Err(Problem::new(span, BadLaw::PartOfFrame { name: name.clone(), other: other.clone() }))
    })
}
