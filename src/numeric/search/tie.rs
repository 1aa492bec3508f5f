//! A strict inequality fails where its sides are equal. Floating point can show that only where it does not round.

use super::Search;
use crate::model::{Op, Point, Relation};
use crate::numeric::Fallible;
use crate::numeric::points::Setting;
use crate::numeric::simulate::value_of;

/// Integers below this, and sums of a few thousand of them, are held exactly.
const LARGEST: f64 = 1e9;

/// A link whose sides are equal polynomials in small integers.
pub(super) fn exact_tie(setting: &Setting, point: &Point) -> Fallible<Option<Search>> {
    let statement = setting.statement;
    let value = |node| value_of(&statement.model, node, point, setting.budget);
    for (step, (sides, relation)) in statement.sides.windows(2).zip(&statement.relations).enumerate() {
        if !matches!(relation, Relation::Less | Relation::Greater) {
            continue;
        }
        let nodes = statement.model.needed(sides);
        if !nodes.iter().all(|&node| keeps_integers(&statement.model.node(node).op)) {
            continue;
        }
        let (left, right) = (value(sides[0])?, value(sides[1])?);
        let small = |entry: &f64| entry.fract() == 0.0 && entry.abs() < LARGEST;
        if left == right && nodes.into_iter().all(|node| value(node).is_ok_and(|value| value.entries.iter().all(small)))
        {
            let summary = "the sides are equal there, and the inequality is strict".into();
            return Ok(Some(Search::Counterexample { point: point.clone(), step, left, right, summary }));
        }
    }
    Ok(None)
}

fn keeps_integers(op: &Op) -> bool {
    use Op::*;
    match op {
        Number(number) => number.is_integer(),
        Dim(_) | Symbol(_) | Identity | Zero | Add(_) | Negate(_) | Product(_) | Transpose(_) | Power(..) => true,
        Trace(_) | SquaredNorm(_) | Abs(_) => true,
        _ => false,
    }
}
