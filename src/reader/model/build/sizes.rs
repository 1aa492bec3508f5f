//! Sizes: whole polynomials in the dimensions, within the limits.

use super::draft::Draft;
use crate::domain::Size;
use crate::model::{NodeId, Op};
use crate::syntax::problem::{BadShape, Limit};
use crate::syntax::{Problem, Result, Span, limits};

/// No more nodes than this are looked at for a size that is not linear.
const MOST_NODES: usize = 1000;

fn numbers(size: &Size) -> impl Iterator<Item = i64> {
    size.terms().iter().map(|term| term.1).chain([size.constant()]).map(i64::abs)
}

pub(super) fn bounded(size: Size) -> Option<Size> {
    (size.terms().len() <= limits::SIZE_TERMS && numbers(&size).all(|number| number <= limits::SIZE)).then_some(size)
}

pub(super) fn bounded_product(a: &Size, b: &Size) -> Option<Size> {
    // Then no coefficient overflows on the way.
    numbers(a).sum::<i64>().checked_mul(numbers(b).sum())?;
    bounded(a.times(b)?)
}

pub(super) fn product(a: &Size, b: &Size, span: Span) -> Result<Size> {
    bounded_product(a, b).ok_or_else(|| Problem::new(span, Limit::SizeProduct))
}

pub(super) fn sum(a: &Size, b: &Size, span: Span) -> Result<Size> {
    bounded(a + b).ok_or_else(|| Problem::new(span, Limit::SizeProduct))
}

/// One of any sign.
pub(super) fn whole(draft: &Draft, node: NodeId, span: Span) -> Result<Size> {
    polynomial(draft, node, span, &mut { MOST_NODES })
}

fn polynomial(draft: &Draft, node: NodeId, span: Span, room: &mut usize) -> Result<Size> {
    *room = room.checked_sub(1).ok_or_else(|| Problem::new(span, Limit::SizeProduct))?;
    let mut of = |node: NodeId| crate::stack::maybe_grow(64 << 10, 1 << 20, || polynomial(draft, node, span, room));
    match (draft.linear(node), draft.op(node)) {
        (Some(linear), _) if linear.is_whole() && !linear.has_counter() => linear.size(span),
        (None, Op::Add(terms)) => terms.iter().try_fold(Size::default(), |size, &term| sum(&size, &of(term)?, span)),
        (None, &Op::Negate(operand)) => Ok(-&of(operand)?),
        (None, Op::Product(factors)) => {
            factors.iter().try_fold(Size::one(), |size, &factor| product(&size, &of(factor)?, span))
        }
        (None, &Op::Power(base, exponent)) => {
            let base = of(base)?;
            (0..exponent).try_fold(Size::one(), |size, _| product(&size, &base, span))
        }
        _ => Err(Problem::new(span, BadShape::NoSize { text: draft.excerpt(span) })),
    }
}

/// One that can be positive.
pub(super) fn size(draft: &Draft, node: NodeId, span: Span) -> Result<Size> {
    may_be_positive(draft, whole(draft, node, span)?, span)
}

pub(super) fn may_be_positive(draft: &Draft, size: Size, span: Span) -> Result<Size> {
    let most = size.terms().iter().try_fold(size.constant(), |most, &(_, c)| (c < 0).then_some(most + c));
    if most.is_some_and(|most| most < 1) {
        return Err(Problem::new(span, BadShape::EmptySize { size: draft.model.size_text(&size) }));
    }
    Ok(size)
}

/// A size as a scalar.
pub(super) fn number(draft: &mut Draft, size: &Size) -> NodeId {
    let mut terms = Vec::new();
    for &(dims, multiple) in size.terms() {
        let mut factors = Vec::from_iter((multiple != 1).then(|| draft.integer(multiple)));
        factors.extend(dims.iter().map(|dim| draft.scalar(Op::Dim(dim))));
        terms.push(if let [only] = factors[..] { only } else { draft.scalar(Op::Product(factors)) });
    }
    terms.extend((size.constant() != 0).then(|| draft.integer(size.constant())));
    if let [only] = terms[..] { only } else { draft.scalar(Op::Add(terms)) }
}
