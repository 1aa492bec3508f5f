//! The starts of a sequence, and the shapes that they leave it.

use itertools::Itertools;

use super::draft::Draft;
use super::value::{Operand, Value};
use super::{Builder, names};
use crate::domain::{Shape, Size};
use crate::model::NodeId;
use crate::model::scope::Entry;
use crate::syntax::problem::BadStep;
use crate::syntax::{Problem, Result};

/// The shapes that are tried for a start of `0` have their sides among so many sizes.
const MOST_SIZES: usize = 8;
/// A size that no formula asks for.
const ANY_SIZE: i64 = 999_983;

/// The index of the first, and each with the place of its name.
pub(super) fn read(builder: &mut Builder, sequence: &Entry) -> Result<(i64, Vec<Operand>)> {
    let starts = builder.setting.starts(sequence);
    if let Some((before, after)) = starts.iter().tuple_windows().find(|(before, after)| after.0 != before.0 + 1) {
        let missing = sequence.name.name.member(&(before.0 + 1).to_string()).ascii.clone();
        return Err(Problem::new(after.1.name.span, BadStep::Gap { missing }));
    }
    let value = |(_, Entry { name, .. }): &(i64, &Entry)| {
        names::value_outside_function(builder, &name.key, name.span).map(|value| value.at(name.span))
    };
    Ok((starts[0].0, starts.iter().map(value).try_collect()?))
}

/// That of the first start that has one.
pub(super) fn shape(draft: &Draft, starts: &[Operand]) -> Option<Shape> {
    let sized = starts.iter().filter_map(|start| if let Value::Sized(node) = start.value { Some(node) } else { None });
    sized.map(|node| draft.shape(node).clone()).next()
}

fn admits(starts: &[Operand], shape: &Shape) -> bool {
    shape.is_square() || starts.iter().all(|start| start.value == Value::Zero)
}

/// For starts that are all `0` or `I`: the shapes that are made of the sizes met so far, a scalar first.
pub(super) fn candidates(draft: &Draft, starts: &[Operand]) -> Vec<Shape> {
    let shapes = (0..draft.model.node_count()).rev().map(|node| draft.shape(NodeId(node)));
    let is_plain = |size: &&Size| {
        size.as_literal() != Some(ANY_SIZE) && size.dims().all(|dim| draft.open_sizes.borrow().span(dim).is_none())
    };
    let (one, sides) = (Size::one(), shapes.flat_map(|shape| [&shape.rows, &shape.cols]).filter(is_plain));
    let sizes = [&one].into_iter().chain(sides).unique().take(MOST_SIZES).collect_vec();
    let shapes = sizes.iter().cartesian_product(&sizes).map(|(cols, rows)| Shape::new(rows, cols));
    shapes.filter(|shape| admits(starts, shape)).collect()
}

/// If a step takes one of these as well as the shape that was found, nothing has decided that.
pub(super) fn rivals(starts: &[Operand], found: &Shape) -> Vec<Shape> {
    let any = Size::literal(ANY_SIZE);
    let shapes = [Shape::new(&any, &found.cols), Shape::new(&found.rows, &any), Shape::square(&any)];
    shapes.into_iter().filter(|shape| admits(starts, shape)).collect()
}
