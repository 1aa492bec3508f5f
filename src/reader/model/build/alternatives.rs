//! The other way in which a page may mean a part of a formula, as `\tr(AB)^2` may be the trace of a square.
//!
//! A first reading lists the places that have one. A later reading takes it at those that are chosen.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Builder;
use super::value::Value;
use crate::model::{self, Op};
use crate::syntax::{Call, Expr, Function, Joint, Mark, NormKind, Span, Term};

/// Places that are listed for one statement.
const MOST_PLACES: usize = 64;
/// How many further factors a divisor may take, and how many further terms a sum or a mean.
const REACH: usize = 4;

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
    let span = expr.span;
    let shape = value.and_then(Value::node).map(|node| builder.draft.shape(node));
    let (has_columns, has_rows) = shape.map_or((false, false), |shape| (!shape.cols.is_one(), !shape.rows.is_one()));
    let at = |term| Expr::new(term, span);
    Some(at(match &expr.term {
        Term::Power(parts) => power_inside(builder, parts, span)?,
        Term::Add(terms) => {
            let extended = further_terms(builder, terms);
            row_of_blocks(builder, expr, terms, Term::Add).or(extended)?
        }
        Term::Product(factors) => {
            let (divided, decimal) = (further_factors(builder, factors), decimal(builder, factors));
            row_of_blocks(builder, expr, factors, Term::Product).or(divided).or(decimal)?
        }
        Term::Blocks(rows) if let ([left], [right]) = (&rows[0][..], &rows.last()?[..]) => {
            let is_commutator = rows.len() == 2 && has_columns && right.print.joint == Joint::Comma;
            is_chosen(builder, span, is_commutator).then_some(())?;
            let product = |a: &Expr, b: &Expr| at(Term::Product(vec![a.clone(), b.clone()]));
            Term::Add(vec![product(left, right), at(Term::Negate(Box::new(product(right, left))))])
        }
        Term::Call(call) if call.function == Function::Dagger => is_chosen(builder, span, has_columns != has_rows)
            .then(|| Term::Marked(Box::new(call.arguments[0].clone()), Mark::Adjoint))?,
        Term::Norm(norm) if let NormKind::Spectral = norm.1 => {
            // Of a random scalar, `‖z‖_2` is mostly the root of its mean square.
            let draft = &builder.draft;
            let root = value.and_then(Value::node).and_then(|node| draft.op(node).operands().pop());
            let is_likely = root.is_some_and(|square| {
                matches!(*draft.op(square), Op::SquaredNorm(of) if draft.shape(of).is_scalar() && !draft.random(of).is_empty())
            });
            is_chosen(builder, span, is_likely).then_some(())?;
            let call = |function, argument| Term::Call(Box::new(Call::new(function, vec![at(argument)])));
            let square = [Term::Norm(Box::new((norm.0.clone(), NormKind::Frobenius))), Term::Integer(2)];
            call(Function::Sqrt, call(Function::Expect, Term::Power(Box::new(square.map(at)))))
        }
        Term::Norm(norm) if let NormKind::DoubleBars = norm.1 => {
            is_chosen(builder, span, true).then(|| Term::Norm(Box::new((norm.0.clone(), NormKind::Spectral))))?
        }
        _ => return None,
    }))
}

/// `2·5` may be `2.5`.
fn decimal(builder: &mut Builder, factors: &[Expr]) -> Option<Term> {
    factors.windows(2).enumerate().find_map(|(at, pair)| {
        let (&Term::Integer(whole), &Term::Integer(decimals)) = (&pair[0].term, &pair[1].term) else { return None };
        let span = pair[0].span.to(pair[1].span);
        (pair[1].print.joint == Joint::Point && is_chosen(builder, span, true)).then_some(())?;
        let scale = BigInt::from(10).pow(decimals.checked_ilog10()? + 1);
        let number = Term::Number(Box::new(BigRational::new(&scale * whole + decimals, scale)));
        Some(Term::Product([&factors[..at], &[Expr::new(number, span)], &factors[at + 2..]].concat()))
    })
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
        && !(base.print.in_brackets || base.print.in_braces);
    is_chosen(builder, span, is_likely).then(|| {
        let power = Expr::new(Term::Power(Box::new([argument.clone(), exponent.clone()])), argument.span);
        Term::Call(Box::new(Call { arguments: vec![power], ..(**call).clone() }))
    })
}

/// TeX prints `s/2 t` as it prints `s/2t`.
fn further_factors(builder: &mut Builder, factors: &[Expr]) -> Option<Term> {
    let mut changed = None::<Vec<Expr>>;
    for (at, factor) in factors.iter().enumerate().rev() {
        let Term::Divisor(divisor) = &factor.term else { continue };
        let is_joined = |&next: &usize| factors[next].is_ordinary_factor() && !factors[next].print.joint.is_sign();
        let joined = (at + 1..factors.len()).take(REACH).take_while(is_joined);
        if let Some(last) = joined.filter(|&next| is_chosen(builder, factor.span.to(factors[next].span), true)).last() {
            let span = factor.span.to(factors[last].span);
            let whole = Term::Product([&**divisor].into_iter().chain(&factors[at + 1..=last]).cloned().collect());
            let whole = Expr::new(whole, span).inside(Term::Divisor);
            changed.get_or_insert_with(|| factors.to_vec()).splice(at..=last, [whole]);
        }
    }
    changed.map(Term::Product)
}

/// `[A \; B]` and `[A \; -B]`, whose factors or terms `join` puts together.
fn row_of_blocks(builder: &mut Builder, whole: &Expr, parts: &[Expr], join: fn(Vec<Expr>) -> Term) -> Option<Term> {
    let blocks = parts.chunk_by(|_, next| next.print.joint != Joint::Space);
    let is_row = whole.print.in_brackets
        && blocks.clone().count() > 1
        && blocks.clone().all(|block| block[0].is_ordinary_factor());
    let block = |parts: &[Expr]| match parts {
        [only] => only.clone(),
        _ => Expr::new(join(parts.to_vec()), parts[0].span),
    };
    (is_row && is_chosen(builder, whole.span, true)).then(|| Term::Blocks(vec![blocks.map(block).collect()]))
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
