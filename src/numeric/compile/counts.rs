//! Whole numbers that the dimensions and the counters decide: ends, exponents, factorials and binomials.

use num_traits::ToPrimitive;

use super::Compiler;
use super::lower::Context;
use crate::model::{Index, NodeId, Op};
use crate::{Fallible, refuse};

pub(super) fn count(compiler: &Compiler, node: NodeId, context: &Context) -> Fallible<i64> {
    whole(compiler, node, context).map_or_else(|| refuse("a count is too large, or stands outside its sum"), Ok)
}

fn whole(compiler: &Compiler, node: NodeId, context: &Context) -> Option<i64> {
    let whole = |node: &NodeId| self::whole(compiler, *node, context);
    match &compiler.model.node(node).op {
        Op::Number(number) if number.is_integer() => number.to_i64(),
        Op::Zero => Some(0),
        Op::Dim(dim) => Some(compiler.dims[dim.0]),
        Op::Counter(counter) => context.counter(*counter).map(|counter| counter.value),
        Op::Negate(a) => whole(a)?.checked_neg(),
        Op::Add(terms) => terms.iter().try_fold(0i64, |sum, term| sum.checked_add(whole(term)?)),
        Op::Product(factors) => factors.iter().try_fold(1i64, |product, next| product.checked_mul(whole(next)?)),
        _ => None,
    }
}

/// What an index stands for, from 0.
pub(super) fn position(compiler: &Compiler, index: Index, context: &Context) -> Option<usize> {
    let number = match index {
        Index::Named(number) => number,
        Index::At(count) => whole(compiler, count, context)?,
        Index::Bound(index) => return context.indices.iter().rfind(|bound| bound.0 == index).map(|bound| bound.1),
    };
    usize::try_from(number).ok()?.checked_sub(1)
}

/// Not a number below `0!` and `(-1)!!`.
pub(super) fn factorial(of: i64, stride: i64) -> f64 {
    if of <= -stride {
        return f64::NAN;
    }
    until_overflow((1..=of).rev().step_by(stride as usize), |product, factor| product * factor as f64)
}

pub(super) fn binomial(all: i64, chosen: i64) -> f64 {
    if !(0..=all).contains(&chosen) {
        return 0.0;
    }
    until_overflow(0..chosen.min(all - chosen), |ways, at| ways * (all - at) as f64 / (at + 1) as f64)
}

/// A product that grows, and so overflows after a thousand factors or so, however many there are.
fn until_overflow(mut factors: impl Iterator<Item = i64>, times: impl Fn(f64, i64) -> f64) -> f64 {
    let product = factors.try_fold(1.0, |product, factor| Some(times(product, factor)).filter(|it| it.is_finite()));
    product.unwrap_or(f64::INFINITY)
}
