//! Name resolution: the value of a dimension, a symbol or a `let` in this statement, after its `where`.

use num_traits::{One, Signed, Zero};

use super::draft::Draft;
use super::indices::Selector;
use super::symbols::{Mentions, Values};
use super::value::{Operand, Value};
use super::{Builder, capture, counts, indices, laws, lets, parameters, properties, sizes};
use crate::model::scope::{Entry, Meaning, base_of_mark};
use crate::model::{Dim, NodeId, Op, Property, Symbol, SymbolId};
use crate::syntax::problem::{Ambiguous, BadLaw, BadName, BadShape, BadStatement, BadStep, Role};
use crate::syntax::{Declaration, Names, Problem, PropertyName, Result, Span, without_fonts};

pub(super) fn entry<'a>(builder: &Builder<'a>, key: &str, span: Span) -> Result<&'a Entry> {
    match builder.setting.get(key) {
        Some(Entry { name, meaning: Meaning::Faulty, .. }) => {
            let (ascii, line) = (&name.name.ascii, builder.draft.sources.line(name.span));
            Err(Problem::new(span, BadName::Faulty { name: ascii.clone(), line }))
        }
        Some(entry) if let Some(rival) = builder.setting.rival(entry) => {
            let line = builder.draft.sources.line_from(entry.name.span, rival.name.span);
            Err(Problem::new(rival.name.span, BadName::Redeclared { name: rival.name.name.ascii.clone(), line }))
        }
        entry => entry.ok_or_else(|| Problem::new(span, BadName::Undeclared { name: key.into() })),
    }
}

/// Builds the value of a name, which must not need itself.
pub(super) fn without_cycle<'a, T>(
    builder: &mut Builder<'a>,
    entry: &'a Entry,
    span: Span,
    build: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<T> {
    if !builder.symbols.open.insert(&entry.name.key) {
        return Err(Problem::new(span, BadName::Circular { name: entry.name.name.ascii.clone() }));
    }
    let result = build(builder);
    builder.symbols.open.remove(entry.name.key.as_str());
    result
}

pub(super) fn value(builder: &mut Builder, key: &str, span: Span) -> Result<Value> {
    builder.bindings.check_is_no_index(key, span)?;
    if let Some(argument) = builder.bindings.argument(key) {
        builder.bindings.check_has_no_index(key, &without_fonts(key), span)?;
        capture::note_use(builder, argument, span, Some(key));
        return Ok(argument);
    } else if builder.bindings.is_index_of_update(key) {
        return counts::index(builder, key, span).map(Value::Sized);
    }
    let value = value_outside_function(builder, key, span)?;
    capture::note_use(builder, value, span, None);
    // In a `let` that stands under such an index, either may be meant.
    match builder.bindings.index(key) {
        Some(Selector::Count(count)) if value != Value::Sized(count) && !builder.setting.is_random_index(key) => {
            Err(Problem::new(span, Ambiguous::IndexOrName { name: key.into() }))
        }
        _ => Ok(value),
    }
}

/// What the name is where no parameter hides it.
pub(super) fn value_outside_function(builder: &mut Builder, key: &str, span: Span) -> Result<Value> {
    builder.symbols.mentions.extend(builder.setting.parameter(key).or(builder.inferred.rebound.get(key).copied()));
    if let Some((.., node)) = builder.bindings.variables().find(|variable| variable.0 == key) {
        builder.bindings.check_has_no_index(key, &without_fonts(key), span)?;
        return Ok(Value::Sized(node));
    }
    let entry = entry(builder, key, span)?;
    builder.bindings.check_has_no_index(key, &entry.name.name.ascii, span)?;
    let (value, mentions) = match known_values(builder, entry).get(key) {
        Some(known) => known.clone(),
        None => {
            let known = with_mentions(builder, |builder| {
                without_cycle(builder, entry, span, |builder| new_value(builder, entry, span))
            })?;
            known_values(builder, entry).insert(&entry.name.key, known.clone());
            known
        }
    };
    builder.work.spend(mentions.len(), span)?;
    check_law(builder, entry, &mentions, span)?;
    indices::check_left_random(builder, value, &[], span)?;
    builder.symbols.mentions.extend(mentions);
    Ok(value)
}

/// A subscript cannot give a law to a name that a declared law rests on.
fn check_law(builder: &Builder, entry: &Entry, mentions: &Mentions, span: Span) -> Result<()> {
    let is_random = matches!(&entry.meaning, Meaning::Symbol(declaration, _) if declaration.law.is_some());
    let rebound = builder.bindings.variables().find(|bound| is_random && mentions.contains(bound.0.as_str()));
    rebound.map_or(Ok(()), |(_, bound, _)| {
        let (name, descendant) = (builder.draft.model.symbol(bound).name.ascii.clone(), entry.name.name.ascii.clone());
        Err(Problem::new(span, BadLaw::ReboundAncestor { name, descendant }))
    })
}

fn new_value<'a>(builder: &mut Builder<'a>, entry: &'a Entry, span: Span) -> Result<Value> {
    if let Some(base) = base_of_mark(&entry.name.key).and_then(|base| builder.setting.get(base)) {
        let (name, base) = (&entry.name.name.ascii, &base.name.name.ascii);
        builder.draft.note(format!("`{name}` is read as the name of its own that it is, not as made from `{base}`"));
    }
    match &entry.meaning {
        _ if builder.setting.is_also_term(entry) => {
            Err(Problem::new(span, BadStep::NameOrTerm { name: entry.name.name.ascii.clone() }))
        }
        Meaning::Let(body) => lets::expand(builder, entry, body, &[], span),
        Meaning::Symbol(declaration, at) => {
            builder.unbound(|builder| symbol(builder, entry, declaration, *at)).map(Value::Sized)
        }
        _ => builder.unbound(|builder| dim(builder, entry)).map(Value::Sized),
    }
}

fn known_values<'b, 'a>(builder: &'b mut Builder<'a>, entry: &Entry) -> &'b mut Values<'a> {
    let under_binder = builder.bindings.lets().filter(|_| matches!(entry.meaning, Meaning::Let(_)));
    under_binder.unwrap_or(&mut builder.symbols.values)
}

/// Builds something, and gives its mentions instead of adding them to those of the formula around it.
pub(super) fn with_mentions<'a, T>(
    builder: &mut Builder<'a>,
    build: impl FnOnce(&mut Builder<'a>) -> Result<T>,
) -> Result<(T, Mentions<'a>)> {
    let outer = std::mem::take(&mut builder.symbols.mentions);
    let built = build(builder);
    let mentions = std::mem::replace(&mut builder.symbols.mentions, outer);
    Ok((built?, mentions))
}

fn dim<'a>(builder: &mut Builder<'a>, entry: &'a Entry) -> Result<NodeId> {
    let mut value = None;
    if let Some(&given) = builder.symbols.fixed.get(entry.name.key.as_str()) {
        let node = builder.operand(given)?.not_random(&builder.draft)?.scalar(&mut builder.draft, Role::Dimension)?;
        let draft = &mut builder.draft;
        check_real(draft, &entry.name.name.ascii, Value::Sized(node).at(given.span))?;
        if draft.constant(node).is_some() || draft.linear(node).is_some_and(|linear| linear.is_whole()) {
            draft.require_positive(&sizes::size(draft, node, given.span)?);
            return Ok(node);
        }
        check_independent(draft, node, given.span)?;
        value = Some(node);
    }
    let dim = builder.symbols.add_dim(
        &mut builder.draft.model,
        entry,
        Dim { name: builder.setting.printed(&entry.name), value },
    )?;
    Ok(builder.draft.scalar(Op::Dim(dim)))
}

/// The value of a dimension cannot name another dimension that has one.
fn check_independent(draft: &Draft, node: NodeId, span: Span) -> Result<()> {
    let has_value = |&node: &NodeId| matches!(*draft.op(node), Op::Dim(dim) if draft.model.dims[dim.0].value.is_some());
    draft.model.needed(&[node]).into_iter().find(has_value).map_or(Ok(()), |other| {
        Err(Problem::new(span, BadStatement::ValueNamesFixed { name: draft.model.describe(other) }))
    })
}

pub(super) fn family(builder: &mut Builder, key: &str, span: Span) -> Result<SymbolId> {
    let entry = entry(builder, key, span)?;
    if !builder.symbols.families.contains_key(key) {
        let Meaning::Symbol(declaration, at) = &entry.meaning else {
            return Err(Problem::new(span, BadLaw::LetIsNoVariable { name: entry.name.name.ascii.clone() }));
        };
        let declared = |builder: &mut Builder| builder.unbound(|builder| laws::declared(builder, declaration, *at));
        let (symbol, mentions) = with_mentions(builder, |builder| without_cycle(builder, entry, span, declared))?;
        let family = builder.symbols.add(&mut builder.draft.model, Some(entry), symbol, span)?;
        parameters::note_ranges(builder, family, declaration)?;
        builder.symbols.families.insert(&entry.name.key, (family, mentions));
    }
    let (family, mentions) = &builder.symbols.families[key];
    check_law(builder, entry, mentions, span)?;
    builder.symbols.mentions.extend(mentions);
    Ok(*family)
}

fn symbol<'a>(builder: &mut Builder<'a>, entry: &'a Entry, declaration: &Declaration, at: usize) -> Result<NodeId> {
    let (symbol, key) = (laws::declared(builder, declaration, at)?, entry.name.key.as_str());
    let given = builder.symbols.fixed.get(key).copied().map(|given| builder.operand(given)).transpose()?;
    let value = match given.map(|given| fitted(&mut builder.draft, &symbol, declaration, given)).transpose()? {
        Some(value) if !builder.symbols.deferred.contains(key) => return Ok(value),
        None if symbol.property == Property::Skew && symbol.shape.is_scalar() => return Ok(builder.draft.integer(0)),
        value => value,
    };
    let symbol = builder.symbols.add(&mut builder.draft.model, Some(entry), symbol, entry.name.span)?;
    parameters::note_ranges(builder, symbol, declaration)?;
    let op = value.map_or(Op::Symbol(symbol), |value| Op::Where { variable: symbol, value });
    let node = builder.draft.leaf(op, symbol, !declaration.items[at].1.is_empty());
    properties::note_isometry(builder, symbol, node, declaration);
    Ok(node)
}

fn check_real(draft: &Draft, name: &str, given: Operand) -> Result<()> {
    if given.value.is_complex(draft) {
        return Err(Problem::new(
            given.span,
            BadStatement::ComplexValue { name: name.into(), value: draft.excerpt(given.span) },
        ));
    }
    Ok(())
}

/// The value that `where` gives a symbol, if it fits the declaration.
fn fitted(draft: &mut Draft, symbol: &Symbol, declaration: &Declaration, given: Operand) -> Result<NodeId> {
    let name = &symbol.name.ascii;
    let Some(node) = given.not_random(draft)?.value.fit(draft, &symbol.shape) else {
        let (declared, found) = (draft.model.extent(&symbol.shape), given.shaped(draft));
        return Err(Problem::new(given.span, BadShape::Value { name: name.clone(), declared, found }));
    };
    if !symbol.is_complex {
        check_real(draft, name, given)?;
    }
    let mut properties = declaration.property.into_iter().chain(declaration.isometry);
    properties.try_for_each(|property| check_property(draft, name, declaration, property, given)).map(|()| node)
}

fn check_property(
    draft: &mut Draft,
    name: &str,
    declaration: &Declaration,
    (property, span): (PropertyName, Span),
    given: Operand,
) -> Result<()> {
    if property == PropertyName::Orthonormal && declaration.items.len() > 1 {
        return Err(Problem::new(given.span, BadStatement::ValueInFrame { name: name.into() }));
    }
    let coefficient = given.value.coefficient(draft);
    let fits = draft.constant(coefficient).is_none_or(|multiple| match property {
        PropertyName::Symmetric | PropertyName::Diagonal | PropertyName::Hermitian | PropertyName::Complex => true,
        PropertyName::Bounded => true,
        PropertyName::Semidefinite => !multiple.is_negative(),
        PropertyName::Skew => multiple.is_zero(),
        PropertyName::Positive => multiple.is_positive(),
        PropertyName::Projection => multiple.is_zero() || multiple.is_one(),
        PropertyName::Orthogonal | PropertyName::Orthonormal | PropertyName::Unitary => multiple.abs().is_one(),
    });
    if fits {
        Ok(())
    } else {
        Err(Problem::new(
            given.span,
            BadStatement::ValueLacksProperty {
                name: name.into(),
                property: draft.excerpt(span),
                value: draft.excerpt(given.span),
            },
        ))
    }
}
