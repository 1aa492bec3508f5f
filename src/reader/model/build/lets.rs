//! Writes out a `let` where it is used, with the arguments of a function.

use std::cell::Cell;

use super::bindings::Binding;
use super::value::{Operand, Value};
use super::{Builder, caveats, indices, members, names};
use crate::model::scope::{Body, Entry, Meaning};
use crate::syntax::problem::{Ambiguous, BadName, Cause};
use crate::syntax::{Expr, Parser, Problem, Result, Span, Term};

/// The arguments get their values here, so that nothing in the function can change what they mean.
pub(super) fn apply(builder: &mut Builder, function: &Expr, arguments: &[Expr], span: Span) -> Result<Value> {
    let arguments = builder.operands(arguments)?;
    match &function.term {
        Term::Member(member) => members::member(builder, &member.0, &member.1, &arguments, span),
        Term::Name(key) => {
            let entry = names::entry(builder, key, span)?;
            builder.bindings.check_has_no_index(key, &entry.name.name.ascii, span)?;
            let Meaning::Let(body) = &entry.meaning else { return Err(misapplied(entry, span)) };
            names::without_cycle(builder, entry, span, |builder| expand(builder, entry, body, &arguments, span))
        }
        _ => unreachable!("only a name has parameters"),
    }
}

/// A declaration or an `assume` was parsed when the name had another meaning.
pub(super) fn misapplied(entry: &Entry, span: Span) -> Box<Problem> {
    Problem::new(span, BadName::OtherArguments { name: entry.name.name.ascii.clone() })
}

pub(super) fn expand<'a>(
    builder: &mut Builder<'a>,
    entry: &'a Entry,
    body: &'a Body,
    arguments: &[Operand],
    span: Span,
) -> Result<Value> {
    if arguments.len() != body.parameters.len() {
        return Err(misapplied(entry, span));
    }
    builder.work.spend(body.tokens.len(), span)?;
    if !builder.symbols.read.insert(&entry.name.key) {
        builder.work.repeat(body.tokens.len(), span)?;
    }
    let outer = std::mem::take(&mut builder.draft.own);
    let read = names::with_mentions(builder, |builder| formula(builder, entry, body, arguments));
    let own = std::mem::replace(&mut builder.draft.own, outer);
    let (value, mentions) = read.map_err(|problem| {
        if builder.symbols.open.len() != 1 {
            return problem;
        }
        let (name, line) = (entry.name.name.ascii.clone(), builder.draft.sources.line(span));
        problem.within(|cause| Cause::InLet { name, line, cause })
    })?;
    for (key, argument) in body.parameters.iter().zip(arguments).filter(|pair| mentions.contains(pair.0.as_str())) {
        check_hidden(builder, entry, key, *argument)?;
    }
    builder.symbols.mentions.extend(mentions);
    indices::check_left_random(builder, value, arguments, span)?;
    if arguments.iter().any(|argument| argument.value.is_random(&builder.draft))
        && (!value.is_random(&builder.draft) || !own.listed.is_empty())
    {
        builder.work.spend(builder.draft.size(), span)?;
        caveats::note_call(&mut builder.draft, value, arguments, &own, span);
    }
    builder.draft.own.named.extend(own.named);
    builder.draft.own.listed.extend(own.listed);
    if let (Value::Sized(node), None, []) = (value, builder.bindings.lets(), arguments)
        && !builder.draft.is_leaf(node)
    {
        builder.draft.model.abbreviations.entry(node).or_insert_with(|| builder.setting.printed(&entry.name));
    }
    Ok(value)
}

fn formula<'a>(builder: &mut Builder<'a>, entry: &Entry, body: &'a Body, arguments: &[Operand]) -> Result<Value> {
    let (draft, bindings) = (&builder.draft, &mut builder.bindings);
    let locals = bindings.variables().map(|variable| variable.0).chain(&body.parameters).cloned().collect();
    let parser = Parser::new(draft.sources, builder.setting, &body.tokens, entry.name.span);
    let formula = parser.within(body.notation, bindings.indices(0).cloned().collect(), locals).whole_expression()?;
    let (depth, values): (_, Vec<_>) = (bindings.depth(), arguments.iter().map(|argument| argument.value).collect());
    let sums = values.iter().filter_map(|argument| argument.node()).map(|node| draft.sums(node)).max().unwrap_or(0);
    let outside = std::mem::replace(&mut bindings.outside_let, depth);
    bindings.open(Binding::Parameters { body, arguments: values, sums, is_used: Cell::new(false) });
    let operand = builder.operand(&formula);
    let is_constant = matches!(builder.bindings.close(), Some(Binding::Parameters { is_used, .. }) if !is_used.get());
    builder.bindings.outside_let = outside;
    let value = operand?.value;
    for (key, argument) in body.parameters.iter().zip(arguments).filter(|_| is_constant) {
        check_is_function(builder, entry, key, *argument)?;
    }
    Ok(value)
}

/// `Bias(\hat\theta) = -\theta` is about one estimator, and says nothing of another.
fn check_is_function(builder: &mut Builder, function: &Entry, key: &str, argument: Operand) -> Result<()> {
    let is_particular = builder.setting.get(key).is_some_and(|hidden| match &hidden.meaning {
        Meaning::Symbol(declaration, _) => declaration.law.is_some(),
        meaning => matches!(meaning, Meaning::Let(_)),
    });
    if !is_particular || is_hidden_name(builder, key, argument) {
        return Ok(());
    }
    let (function, name) = (function.name.name.ascii.clone(), crate::syntax::without_fonts(key).into());
    Err(Problem::new(argument.span, Ambiguous::UnusedParameter { name, function }))
}

fn is_hidden_name(builder: &mut Builder, key: &str, argument: Operand) -> bool {
    names::value_outside_function(builder, key, argument.span).is_ok_and(|hidden| hidden == argument.value)
}

/// The function also rests on the name that its parameter hides, through a `let`, a size or a law.
/// A reader may or may not expect the argument to stand there too, which matters unless it is that name.
fn check_hidden(builder: &mut Builder, function: &Entry, key: &str, argument: Operand) -> Result<()> {
    if is_hidden_name(builder, key, argument) {
        return Ok(());
    }
    let (function, name) = (&function.name.name.ascii, crate::syntax::without_fonts(key));
    Err(Problem::new(argument.span, Ambiguous::HiddenParameter { name: name.into(), function: function.clone() }))
}
