//! `if i != j` and `if i = j`, on the free indices of a statement.

use itertools::Itertools;

use super::Builder;
use super::conditions::Conditions;
use super::indices::{self, Pair};
use crate::domain::{Condition, Size};
use crate::model::{Comparison, NodeId, Op, Relation};
use crate::syntax::problem::{BadIndex, BadName, BadStatement, Limit};
use crate::syntax::{Listed, Problem, Restriction, Result, Subscript, limits};

fn letters(restriction: &Restriction) -> impl Iterator<Item = &String> {
    [&restriction.left, &restriction.right].into_iter().filter_map(|side| match side {
        Subscript::Index(letter) => Some(letter),
        _ => None,
    })
}

/// Before the sides are read: each letter that equals another, or a number, stands for that.
pub(super) fn identify(builder: &mut Builder, restrictions: &[Restriction]) -> Result<()> {
    if let Some(excess) = restrictions.get(limits::CONDITIONS) {
        return Err(Problem::new(excess.span, Limit::Conditions));
    }
    builder.inferred.free.extend(restrictions.iter().flat_map(letters).cloned());
    let identified = &mut builder.indices.identified;
    for Restriction { left, right, span, .. } in restrictions.iter().filter(|found| found.relation.is_some()) {
        let meaning = |side: &Subscript| match side {
            Subscript::Index(letter) => identified.get(letter).unwrap_or(side).clone(),
            _ => side.clone(),
        };
        let (letter, new) = match (meaning(left), meaning(right)) {
            (left, right) if left == right => continue,
            (kept, Subscript::Index(letter)) | (Subscript::Index(letter), kept) => (letter, kept),
            _ => return Err(Problem::new(*span, BadStatement::FalseCondition)),
        };
        let old = Subscript::Index(letter.clone());
        identified.values_mut().filter(|value| **value == old).for_each(|value| *value = new.clone());
        identified.insert(letter, new);
    }
    Ok(())
}

/// After the sides are read: unequal indices are hypotheses, and need room.
pub(super) fn separate(builder: &mut Builder, restrictions: &[Restriction], conditions: &mut Conditions) -> Result<()> {
    let mut unequal = Vec::new();
    for restriction @ Restriction { left, relation, right, span } in restrictions {
        if let Some(letter) = letters(restriction).find(|letter| !builder.indices.is_free(letter)) {
            return Err(Problem::new(*span, BadName::Undeclared { name: letter.clone() }));
        }
        match relation.is_none().then(|| indices::pair(builder, [left, right], *span)).transpose()? {
            Some(Pair::Positions(left, right)) if left != right => unequal.push((left, right)),
            Some(Pair::Numbers(left, right)) if left != right => {}
            Some(_) => return Err(Problem::new(*span, BadStatement::FalseCondition)),
            None => {}
        }
    }
    let draft = &mut builder.draft;
    let positions = unequal.iter().flat_map(|&(left, right)| [left, right]).unique().collect_vec();
    let is_number = |position: NodeId| matches!(draft.op(position), Op::Unit(_));
    let differ =
        |a, b| (a != b && is_number(a) && is_number(b)) || unequal.contains(&(a, b)) || unequal.contains(&(b, a));
    for &first in &positions {
        let mut distinct = vec![first];
        for &other in positions.iter().filter(|&&other| draft.shape(other) == draft.shape(first)) {
            distinct.extend(distinct.iter().all(|&old| differ(old, other)).then_some(other));
        }
        conditions.linear.push(Condition::at_least(&draft.shape(first).rows, &Size::literal(distinct.len() as i64)));
    }
    for (left, right) in unequal {
        let (left, right) = (draft.delta(left, right), draft.integer(0));
        conditions.hypotheses.push(Comparison { left, relation: Relation::Equal, right });
    }
    Ok(())
}

/// A free index takes all its values, so a list beside the formula must not leave any out.
pub(super) fn check_list(builder: &mut Builder, Listed { index, ends, span }: &Listed) -> Result<()> {
    let Some(size) = builder.indices.size_of_free(index).cloned() else { return Ok(()) };
    for (end, wanted) in ends.iter().zip([&Size::one(), &size]) {
        if let Some(Ok(end)) = end.as_ref().map(|end| builder.size(end))
            && !builder.draft.same_size(&end, wanted)
        {
            let (index, size) = (index.clone(), builder.draft.model.size_text(&size));
            return Err(Problem::new(*span, BadIndex::OtherRange { index, size }));
        }
    }
    Ok(())
}
