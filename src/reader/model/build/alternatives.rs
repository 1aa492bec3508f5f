//! The other way in which a page may mean a part of a formula, as `\tr(AB)^2` may be the trace of a square.
//!
//! A first reading lists the places that have one. A later reading takes it at those that are chosen.

use super::Builder;
use super::value::Value;
use crate::model;
use crate::syntax::{Call, Expr, Function, Mark, NormKind, Sources, Span, Term};

/// Places that are listed for one statement.
const MOST_PLACES: usize = 64;
/// How many further factors a divisor may take, and how many further terms a sum or a mean.
const REACH: usize = 4;

const DOTS: [&str; 6] = ["\\cdot", "\\times", "*", "·", "⋅", "×"];
const SPACES: [&str; 8] = ["\\,", "\\:", "\\;", "\\ ", "~", "quad", "space", "&"];

/// Lists the places of a part that has been built.
pub(super) fn list(builder: &mut Builder, expr: &Expr, value: Value) {
    if builder.chosen.is_empty() {
        other(builder, expr, Some(value));
    }
}

/// What to build in place of this part.
pub(super) fn chosen(builder: &mut Builder, expr: &Expr) -> Option<Expr> {
    (!builder.chosen.is_empty()).then(|| other(builder, expr, None)).flatten()
}

/// Only a first reading knows enough to tell whether a place `is_likely`.
fn is_chosen(builder: &mut Builder, place: Span, is_likely: bool) -> bool {
    let places = &mut builder.draft.ambiguous;
    if is_likely && places.len() < MOST_PLACES && !places.contains(&place) {
        places.push(place);
    }
    builder.chosen.contains(&place)
}

fn other(builder: &mut Builder, expr: &Expr, value: Option<Value>) -> Option<Expr> {
    let (span, sources) = (expr.span, builder.draft.sources);
    let shape = value.and_then(Value::node).map(|node| builder.draft.shape(node));
    let (has_columns, has_rows) = shape.map_or((false, false), |shape| (!shape.cols.is_one(), !shape.rows.is_one()));
    let at = |term| Expr { term, span };
    Some(at(match &expr.term {
        Term::Power(parts) => power_inside(builder, parts, span)?,
        Term::Add(terms) => {
            let extended = further_terms(builder, terms);
            row_of_blocks(builder, terms, Term::Add, span).or(extended)?
        }
        Term::Product(factors) => {
            let divided = further_factors(builder, factors);
            row_of_blocks(builder, factors, Term::Product, span).or(divided)?
        }
        Term::Blocks(rows) if let ([left], [right]) = (&rows[0][..], &rows.last()?[..]) => {
            let is_commutator = rows.len() == 2 && has_columns && sources.text(left.span.to(right.span)).contains(',');
            is_chosen(builder, span, is_commutator).then_some(())?;
            let product = |a: &Expr, b: &Expr| at(Term::Product(vec![a.clone(), b.clone()]));
            Term::Add(vec![product(left, right), at(Term::Negate(Box::new(product(right, left))))])
        }
        Term::Call(call) if call.function == Function::Dagger => is_chosen(builder, span, has_columns != has_rows)
            .then(|| Term::Marked(Box::new(call.arguments[0].clone()), Mark::Adjoint))?,
        Term::Norm(norm) if sources.text(span).ends_with("||") => {
            is_chosen(builder, span, true).then(|| Term::Norm(Box::new((norm.0.clone(), NormKind::Spectral))))?
        }
        _ => return None,
    }))
}

fn is_bracketed(sources: &Sources, span: Span) -> bool {
    sources.text(span).trim_start_matches("\\left").trim_start_matches('\\').starts_with(['(', '[', '{'])
}

/// Whether one of these signs is written between two factors.
fn are_parted(sources: &Sources, first: &Expr, second: &Expr, signs: &[&str]) -> bool {
    let length = second.span.start.saturating_sub(first.span.end) as usize;
    let between = sources.around(first.span).1.get(..length).unwrap_or_default();
    signs.iter().any(|sign| between.contains(sign))
}

/// `E(x - m)^2` is mostly a variance, but `E(x)^2` the square of a mean.
fn power_inside(builder: &mut Builder, [base, exponent]: &[Expr; 2], span: Span) -> Option<Term> {
    use model::Function::{Exp, Log};
    let Term::Call(call) = &base.term else { return None };
    let [argument] = &call.arguments[..] else { return None };
    let takes_power = matches!(
        call.function,
        Function::Expect
            | Function::Variance
            | Function::Trace
            | Function::NormalisedTrace
            | Function::Builtin(Exp | Log)
    );
    let is_likely = takes_power
        && !matches!(argument.term, Term::Name(_) | Term::Member(_) | Term::Entry(_))
        && call.given.is_empty()
        && exponent.span.start >= argument.span.start
        && !is_bracketed(builder.draft.sources, base.span);
    is_chosen(builder, span, is_likely).then(|| {
        let power = Expr { term: Term::Power(Box::new([argument.clone(), exponent.clone()])), span: argument.span };
        Term::Call(Box::new(Call { arguments: vec![power], ..(**call).clone() }))
    })
}

/// TeX prints `s/2 t` as it prints `s/2t`.
fn further_factors(builder: &mut Builder, factors: &[Expr]) -> Option<Term> {
    let (sources, mut changed) = (builder.draft.sources, None::<Vec<Expr>>);
    for (at, factor) in factors.iter().enumerate().rev() {
        let Term::Divisor(divisor) = &factor.term else { continue };
        let is_joined = |&next: &usize| {
            factors[next].is_ordinary_factor() && !are_parted(sources, &factors[next - 1], &factors[next], &DOTS)
        };
        let joined = (at + 1..factors.len()).take(REACH).take_while(is_joined);
        if let Some(last) = joined.filter(|&next| is_chosen(builder, factor.span.to(factors[next].span), true)).last() {
            let span = factor.span.to(factors[last].span);
            let whole = Term::Product([&**divisor].into_iter().chain(&factors[at + 1..=last]).cloned().collect());
            let whole = Expr { term: Term::Divisor(Box::new(Expr { term: whole, span })), span };
            changed.get_or_insert_with(|| factors.to_vec()).splice(at..=last, [whole]);
        }
    }
    changed.map(Term::Product)
}

/// `[A \; B]` and `[A \; -B]`, whose factors or terms `join` puts together.
fn row_of_blocks(builder: &mut Builder, parts: &[Expr], join: fn(Vec<Expr>) -> Term, span: Span) -> Option<Term> {
    let sources = builder.draft.sources;
    let is_apart = |first: &Expr, second: &Expr| {
        are_parted(sources, first, second, &SPACES) && !are_parted(sources, first, second, &["+"])
    };
    let blocks = parts.chunk_by(|first, second| !is_apart(first, second));
    let is_row = span.start < parts[0].span.start
        && sources.text(span).starts_with(['(', '['])
        && blocks.clone().count() > 1
        && blocks.clone().all(|block| block[0].is_ordinary_factor());
    let block = |parts: &[Expr]| match parts {
        [only] => only.clone(),
        _ => Expr { term: join(parts.to_vec()), span: parts[0].span },
    };
    (is_row && is_chosen(builder, span, true)).then(|| Term::Blocks(vec![blocks.map(block).collect()]))
}

/// The innermost sum, mean or derivative that a term ends in, with no bracket after it.
fn open_end(term: &Expr) -> Option<&Expr> {
    let (last, takes_terms) = match &term.term {
        Term::Sum(sum) => (&sum.body, !sum.is_product),
        Term::Call(call) => {
            (&call.arguments[0], matches!(call.function, Function::Expect | Function::Diff | Function::Derivative))
        }
        Term::Negate(inner) => (&**inner, false),
        Term::Product(factors) => (factors.last()?, false),
        _ => return None,
    };
    (last.span.end == term.span.end).then(|| open_end(last).or(takes_terms.then_some(term))).flatten()
}

/// Puts further terms under the `open_end` of a term.
fn extend(term: &mut Expr, further: &[Expr]) {
    let is_end = open_end(term).is_some_and(|end| std::ptr::eq(end, term));
    let last = match &mut term.term {
        Term::Sum(sum) => &mut sum.body,
        Term::Call(call) => &mut call.arguments[0],
        Term::Negate(inner) => &mut **inner,
        Term::Product(factors) => factors.last_mut().expect("a product has a factor"),
        _ => return,
    };
    match is_end {
        true => last.term = Term::Add([&*last].into_iter().chain(further).cloned().collect()),
        false => extend(last, further),
    }
}

/// `\E a + b`, and `\sum_i a_i + b_i`, where `i` would stay free.
fn further_terms(builder: &mut Builder, terms: &[Expr]) -> Option<Term> {
    let (mut changed, mut next_open) = (None::<Vec<Expr>>, terms.len());
    for (at, term) in terms.iter().enumerate().rev() {
        let Some(end) = open_end(term) else { continue };
        let is_likely = if let Term::Sum(sum) = &end.term { builder.indices.is_free(&sum.index) } else { true };
        let later = (at + 1..std::mem::replace(&mut next_open, at)).take(REACH);
        if let Some(last) = later.filter(|&next| is_chosen(builder, term.span.to(terms[next].span), is_likely)).last() {
            let changed = changed.get_or_insert_with(|| terms.to_vec());
            extend(&mut changed[at], &terms[at + 1..=last]);
            changed.drain(at + 1..=last);
        }
    }
    changed.map(Term::Add)
}
