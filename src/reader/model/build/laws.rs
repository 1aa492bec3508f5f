//! A declared symbol: its shape, its property and its law.

use num_traits::Zero;

use super::draft::Draft;
use super::semidefinite::Form;
use super::value::{Operand, Value};
use super::{Builder, indices, parameters, sizes};
use crate::domain::{Shape, Size};
use crate::model::scope::Meaning;
use crate::model::{Law, NodeId, Op, Property, Symbol};
use crate::syntax::problem::{BadLaw, BadShape, Need, Role};
use crate::syntax::{Declaration, Expr, LawCall, LawName, Members, NewName, Problem, PropertyName, Result, Span};

/// One item of a declaration. The law of a family is read with the index of that.
pub(super) fn declared(builder: &mut Builder, declaration: &Declaration, at: usize) -> Result<Symbol> {
    let shape = builder.unbound(|builder| shape(builder, &declaration.items[at].1))?;
    let Some(Members { index: name, first, last }) = &declaration.members else {
        let arguments = arguments(builder, declaration)?;
        return with_shape(builder, declaration, at, (shape, None), &arguments);
    };
    let count = builder.scalar(last, Role::Size)?;
    let members = &sizes::whole(&builder.draft, count, last.span)? + (1 - first);
    let members = sizes::may_be_positive(&builder.draft, members, last.span)?;
    let (arguments, uses) =
        indices::summed(builder, name, (0, Some(members.clone())), |builder, _| arguments(builder, declaration))?;
    indices::check_uses(builder, &uses, (&members, *first), last.span)?;
    let symbol = with_shape(builder, declaration, at, (shape, Some(members)), &arguments)?;
    Ok(Symbol { index: varies(&builder.draft, &arguments).then_some(0), first: *first, ..symbol })
}

/// A variable that the subscript of a mean binds.
pub(super) fn bound(builder: &mut Builder, declaration: &Declaration, at: usize, law: &LawCall) -> Result<Symbol> {
    let ((name, sizes), arguments) = (&declaration.items[at], arguments(builder, declaration)?);
    if law.name == LawName::Orthonormal {
        return Err(Problem::new(law.span, BadLaw::InSubscript));
    } else if varies(&builder.draft, &arguments) {
        return Err(Problem::new(law.span, BadLaw::VariesWithSum));
    }
    let is_implied = sizes.is_empty() && !law.name.is_of_index();
    let shape = if is_implied { implied_shape(builder, name, law, &arguments)? } else { shape(builder, sizes)? };
    builder.symbols.forget_frames(law.span);
    with_shape(builder, declaration, at, (shape, None), &arguments)
}

fn varies(draft: &Draft, arguments: &[Operand]) -> bool {
    arguments.iter().filter_map(|argument| argument.value.node()).any(|node| draft.has_open_index(node))
}

/// Those of `Weighted` are the end of its range, and the column of its weights.
fn arguments(builder: &mut Builder, declaration: &Declaration) -> Result<Vec<Operand>> {
    let Some(law) = &declaration.law else { return Ok(Vec::new()) };
    let mut arguments = builder.operands(&law.arguments)?;
    if let Some((name, weight)) = &law.weight {
        let (count, index) = (builder.size(&law.arguments[0])?, indices::new_number(builder, 0, law.span)?);
        let read = |builder: &mut Builder, _| builder.scalar(weight, Role::Weight);
        let (node, uses) = indices::summed(builder, name, (index, Some(count.clone())), read)?;
        indices::check_uses(builder, &uses, (&count, 1), weight.span)?;
        arguments.push(Value::Sized(parameters::stacked(&mut builder.draft, node, index, &count)).at(weight.span));
    }
    Ok(arguments)
}

/// From the arguments of the law, and as far as they leave it open, from the declared symbol of that name.
fn implied_shape(builder: &mut Builder, name: &NewName, law: &LawCall, arguments: &[Operand]) -> Result<Shape> {
    let declared = match builder.setting.get(&name.key).map(|entry| &entry.meaning) {
        Some(Meaning::Symbol(other, at)) => Some(builder.unbound(|builder| shape(builder, &other.items[*at].1))?),
        _ => None,
    };
    let of = |at: usize| {
        if let Value::Sized(node) = arguments.get(at)?.value { Some(builder.draft.shape(node)) } else { None }
    };
    let rows = |at: usize| of(at).map(|shape| shape.rows.clone());
    let (rows, cols) = match law.name {
        LawName::Normal | LawName::Any => {
            (rows(1).or(rows(0)), rows(2).or(of(0).map(|mean| mean.cols.clone()).filter(|cols| !cols.is_one())))
        }
        LawName::Wishart => (rows(1), rows(1)),
        _ => (None, None),
    };
    let is_scalar = matches!(law.name, LawName::Noise | LawName::Independent(_))
        || (law.name == LawName::Normal && arguments.is_empty());
    match (rows, declared) {
        (rows, Some(declared)) if rows.as_ref().is_none_or(|rows| *rows == declared.rows) => {
            Some(Shape { cols: cols.unwrap_or(declared.cols), ..declared })
        }
        // `z ~ N(0, 1)` may be meant for each entry of a declared vector.
        (Some(rows), declared) if declared.is_none() || !rows.is_one() => {
            cols.or((arguments.len() < 3).then(Size::one)).map(|cols| Shape { rows, cols })
        }
        (_, declared) => (is_scalar && declared.is_none()).then(Shape::scalar),
    }
    .ok_or_else(|| Problem::new(name.span, BadLaw::UnclearSize))
}

fn with_shape(
    builder: &mut Builder,
    declaration: &Declaration,
    at: usize,
    (shape, members): (Shape, Option<Size>),
    arguments: &[Operand],
) -> Result<Symbol> {
    let name = &declaration.items[at].0;
    let is_diagonal = declaration.is_diagonal && !shape.is_scalar();
    let mut symbol = Symbol {
        is_diagonal,
        is_bounded: declaration.is_bounded,
        is_complex: declaration.is_complex,
        members,
        ..Symbol::fixed(builder.setting.printed(name), shape)
    };
    if symbol.is_bounded && !symbol.shape.is_square() {
        return Err(misshapen(&builder.draft, &symbol, name.span, Need::Square));
    }
    if let Some((property, span)) = declaration.property {
        symbol.property = match property {
            PropertyName::Orthonormal => builder.symbols.frame(span, 0),
            _ if !symbol.shape.is_square() => return Err(misshapen(&builder.draft, &symbol, span, Need::Square)),
            PropertyName::Orthogonal if symbol.is_complex && !symbol.shape.is_scalar() => Property::ComplexOrthogonal,
            PropertyName::Orthogonal | PropertyName::Unitary => builder.symbols.frame(span, at),
            PropertyName::Complex | PropertyName::Bounded => Property::General,
            PropertyName::Symmetric | PropertyName::Diagonal | PropertyName::Hermitian if symbol.shape.is_scalar() => {
                Property::General
            }
            PropertyName::Symmetric | PropertyName::Diagonal if symbol.is_complex => Property::ComplexSymmetric,
            PropertyName::Symmetric | PropertyName::Diagonal | PropertyName::Hermitian => Property::Symmetric,
            PropertyName::Semidefinite => Property::Semidefinite,
            PropertyName::Skew => Property::Skew,
            PropertyName::Positive => Property::Positive,
            PropertyName::Projection => Property::Projection,
        };
        // What is its own adjoint has a real diagonal, and a scalar whose square is 1 is real.
        let is_self_adjoint = symbol.property.is_self_adjoint() || property == PropertyName::Hermitian;
        symbol.is_complex &= match symbol.shape.is_scalar() {
            true => !is_self_adjoint && property != PropertyName::Orthogonal,
            false => !(is_self_adjoint && is_diagonal),
        };
    }
    if let Some(call) = &declaration.law {
        if call.name.is_of_index() {
            if !declaration.items[at].1.is_empty() {
                return Err(misshapen(&builder.draft, &symbol, call.span, Need::Scalar));
            }
            symbol.shape.rows = size(&mut builder.draft, arguments[0])?;
        }
        symbol.law = Some(law(&mut builder.draft, &symbol, call, arguments)?);
        symbol.property = match call.name {
            LawName::Wishart | LawName::Goe => Property::Symmetric,
            LawName::Sphere | LawName::Haar | LawName::Permutation => builder.symbols.frame(call.span, at),
            LawName::Orthonormal => builder.symbols.frame(call.span, 0),
            LawName::UniformIndex | LawName::Weighted => Property::Position,
            _ => Property::General,
        };
    }
    if let Property::Orthonormal { frame } = symbol.property {
        check_columns(&builder.draft, &symbol, name.span)?;
        let (first, sizes) = &declaration.items[builder.symbols.first_of_frame(frame)];
        if first.key != name.key && self::shape(builder, &sizes[..sizes.len().min(1)])?.rows != symbol.shape.rows {
            let (this, first) = (&name.name.ascii, &first.name.ascii);
            return Err(Problem::new(name.span, BadLaw::FrameLengths { name: this.clone(), first: first.clone() }));
        }
    }
    Ok(symbol)
}

fn shape(builder: &mut Builder, sizes: &[Expr]) -> Result<Shape> {
    let mut size = |at: usize| sizes.get(at).map_or(Ok(Size::one()), |size| builder.size(size));
    Ok(Shape { rows: size(0)?, cols: size(1)? })
}

fn misshapen(draft: &Draft, symbol: &Symbol, span: Span, need: Need) -> Box<Problem> {
    let shape = draft.model.extent(&symbol.shape);
    Problem::new(span, BadLaw::Misshapen { word: draft.excerpt(span), need, name: symbol.name.ascii.clone(), shape })
}

fn check_columns(draft: &Draft, Symbol { name, shape, .. }: &Symbol, span: Span) -> Result<()> {
    if (&shape.rows - &shape.cols).as_literal().is_some_and(|spare| spare < 0) {
        let (name, shape) = (&name.ascii, draft.model.extent(shape));
        return Err(Problem::new(span, BadLaw::TooManyColumns { name: name.clone(), shape }));
    }
    Ok(())
}

fn law(draft: &mut Draft, symbol: &Symbol, call: &LawCall, arguments: &[Operand]) -> Result<Law> {
    let (shape, span) = (&symbol.shape, call.span);
    if let Some(argument) = arguments.iter().find(|argument| !call.is_complex && argument.value.is_complex(draft)) {
        return Err(Problem::new(argument.span, BadLaw::ComplexArgument { text: draft.excerpt(argument.span) }));
    }
    Ok(match call.name {
        LawName::Normal => Law::Normal {
            mean: arguments.first().map_or(Ok(None), |&given| mean(draft, symbol, given))?,
            rows: covariance(draft, arguments.get(1), &shape.rows)?,
            cols: covariance(draft, arguments.get(2), &shape.cols)?,
        },
        LawName::Wishart | LawName::Goe | LawName::Permutation if !shape.is_square() => {
            return Err(misshapen(draft, symbol, span, Need::Square));
        }
        LawName::Wishart => Law::Wishart {
            degrees: size(draft, arguments[0])?,
            scale: covariance(draft, arguments.get(1), &shape.rows)?,
        },
        LawName::Goe => Law::Goe,
        LawName::Sphere | LawName::Any if !shape.cols.is_one() => {
            return Err(misshapen(draft, symbol, span, Need::Vector));
        }
        LawName::Orthonormal if symbol.members.is_some() => {
            return Err(Problem::new(span, BadLaw::OrthonormalFamily));
        }
        LawName::Sphere | LawName::Haar | LawName::Orthonormal => Law::Haar,
        LawName::Noise => {
            let variance = covariance(draft, arguments.first(), &Size::one())?;
            let mut moments = vec![variance.unwrap_or_else(|| draft.integer(1))];
            moments.extend(scalars(draft, &arguments[1..])?);
            Law::Noise { moments, unknown: Vec::new() }
        }
        LawName::Any => Law::Any {
            mean: mean(draft, symbol, arguments[0])?,
            covariance: covariance(draft, arguments.get(1), &shape.rows)?,
            jumps: None,
        },
        LawName::UniformIndex | LawName::Weighted => {
            Law::Index { weights: arguments.get(1).and_then(|weights| weights.value.node()) }
        }
        LawName::Permutation => Law::Permutation,
        LawName::Independent(marginal) => Law::Independent(marginal, scalars(draft, arguments)?),
    })
}

fn size(draft: &mut Draft, argument: Operand) -> Result<Size> {
    let node = argument.not_random(draft)?.scalar(draft, Role::Size)?;
    sizes::size(draft, node, argument.span)
}

fn scalars(draft: &mut Draft, arguments: &[Operand]) -> Result<Vec<NodeId>> {
    arguments.iter().map(|argument| argument.scalar(draft, Role::Parameter)).collect()
}

/// Gives nothing for zero.
fn mean(draft: &mut Draft, symbol: &Symbol, mean: Operand) -> Result<Option<NodeId>> {
    let column = Shape::new(&symbol.shape.rows, &Size::one());
    let Some(node) = mean.value.fit(draft, &symbol.shape).or_else(|| mean.value.fit(draft, &column)) else {
        let (wanted, found) = (draft.model.extent(&symbol.shape), mean.shaped(draft));
        return Err(Problem::new(mean.span, BadShape::Mean { name: symbol.name.ascii.clone(), wanted, found }));
    };
    let is_zero = *draft.op(node) == Op::Zero || draft.constant(node).is_some_and(|value| value.is_zero());
    Ok((!is_zero).then_some(node))
}

/// Gives nothing for `I`.
fn covariance(draft: &mut Draft, covariance: Option<&Operand>, size: &Size) -> Result<Option<NodeId>> {
    let Some(covariance) = covariance else { return Ok(None) };
    let (span, shape) = (covariance.span, Shape::square(size));
    let Some(node) = covariance.value.fit(draft, &shape) else {
        let (wanted, found) = (draft.model.extent(&shape), covariance.shaped(draft));
        return Err(Problem::new(span, BadShape::CovarianceOfLaw { wanted, found }));
    };
    if draft.form(node) != Form::Semidefinite {
        return Err(Problem::new(span, BadLaw::IndefiniteCovariance { text: draft.excerpt(span) }));
    }
    Ok(Some(node).filter(|&node| node != draft.identity(size)))
}
