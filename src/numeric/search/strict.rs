//! A strict inequality fails where its sides are equal. Floating point can show that only where it does not round.

use super::Search;
use crate::model::Relation;
use crate::point::{Parts, Point};
use crate::points::Setting;
use crate::simulate::integer_value;

/// A strict inequality whose sides are equal polynomials in small integers.
pub(super) fn exact_equality(setting: &Setting, point: &Point) -> Option<Search> {
    let statement = setting.statement;
    matches!(statement.links[0].relation, Relation::Less | Relation::Greater).then_some(())?;
    let value = |side: usize| integer_value(&statement.model, statement.sides[side], point, setting.budget);
    let side = |side: usize| Parts::from(value(side)?).into_array(statement.model.packs_values());
    let (left, right) = (side(0)?, side(1)?);
    let summary = "the sides are equal there, and the inequality is strict".into();
    (left == right).then(|| Search::Counterexample { point: point.clone(), left, right, summary })
}
