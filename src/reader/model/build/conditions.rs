//! The conditions of `if` and `assume`: linear ones on dimensions, and hypotheses.

use itertools::Itertools;

use super::Builder;
use super::bounds::Bounds;
use super::draft::Draft;
use super::value;
use crate::domain::{Condition, Size};
use crate::model::{Comparison, Relation};
use crate::syntax::problem::{Action, BadStatement, Limit, Role};
use crate::syntax::{Chain, Problem, Result, Span, limits};

#[derive(Default)]
pub(super) struct Conditions {
    pub linear: Vec<Condition>,
    pub hypotheses: Vec<Comparison>,
}

impl Conditions {
    pub fn read(&mut self, builder: &mut Builder, chain: &Chain) -> Result<()> {
        if self.linear.len() + self.hypotheses.len() + chain.relations.len() > limits::CONDITIONS {
            return Err(Problem::new(chain.sides[0].span, Limit::Conditions));
        }
        let (sides, draft) = (builder.operands(&chain.sides)?, &mut builder.draft);
        sides.iter().try_for_each(|side| side.not_random(draft).map(drop))?;
        let nodes = value::of_one_shape(draft, &sides, Action::Compare)?;
        if chain.relations.iter().any(|link| link.0 != Relation::Equal) {
            value::leading(draft, &sides).check_square(draft, Role::Inequality)?;
        }
        let links = sides.iter().zip(nodes).tuple_windows().zip(&chain.relations);
        links.into_iter().try_for_each(|(((first, left), (second, right)), &(relation, _))| {
            self.add(draft, Comparison { left, relation, right }, first.span.to(second.span))
        })
    }

    pub fn add(&mut self, draft: &Draft, comparison: Comparison, span: Span) -> Result<()> {
        let Some((left, right)) = draft.linear(comparison.left).zip(draft.linear(comparison.right)) else {
            self.hypotheses.push(comparison);
            let contradicted = Bounds::default().add(draft, comparison);
            return contradicted.map_or(Ok(()), |_| Err(Problem::new(span, BadStatement::FalseCondition)));
        };
        let (excess, zero) = (left.clone().plus(right.clone().negated()).cleared().size(span)?, Size::default());
        self.linear.extend(match comparison.relation {
            Relation::Greater => vec![Condition::greater(&excess, &zero)],
            Relation::Less => vec![Condition::greater(&zero, &excess)],
            Relation::AtLeast => vec![Condition::at_least(&excess, &zero)],
            Relation::AtMost => vec![Condition::at_least(&zero, &excess)],
            Relation::Equal => vec![Condition::at_least(&excess, &zero), Condition::at_least(&zero, &excess)],
        });
        Ok(())
    }

    pub fn check_bounds(&self, draft: &Draft, place: Span) -> Result<()> {
        let mut bounds = Bounds::default();
        self.hypotheses.iter().find_map(|&hypothesis| bounds.add(draft, hypothesis)).map_or(Ok(()), |node| {
            Err(Problem::new(place, BadStatement::ContradictoryBounds { bounded: draft.model.describe(node) }))
        })
    }
}
