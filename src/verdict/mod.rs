//! From a statement to its verdict. A zero difference proves, only a witness refutes, and all else is undecided.

mod case;
mod decide;
mod derive;
mod draw;
mod equation;
mod extent;
mod hint;
mod judgement;
mod sampled;
mod slip;
#[cfg(test)]
mod tests;
mod trial;
mod witness;

use std::borrow::Cow;

pub(crate) use derive::{explain, value_at};
pub(crate) use judgement::{Judgement, Mismatch, Value, Verdict, Witness};
use num_traits::{Signed, Zero};

use crate::budget::Budget;
use crate::model::{Kind, NodeId, Op, Property, Relation, Statement};
use crate::numeric::Sampling;

pub(crate) fn judge(statement: &Statement, sampling: &Sampling, cross_check: bool, budget: &Budget) -> Judgement {
    if statement.kind == Kind::Test || statement.relations.iter().any(|relation| *relation != Relation::Equal) {
        return with_step_of_chain(sampled::search(statement, sampling, budget), statement);
    }
    let statement = &*with_bounded_signs(statement);
    let mut trials = Vec::new();
    let judged = match statement.kind {
        Kind::Derive => derive::derive(statement, &mut trials, budget),
        _ => equation::judge_chain(statement, &mut trials, budget),
    };
    let mut judgement = judged.unwrap_or_else(Judgement::undecided);
    if let Some(step) = judgement.step {
        judgement.hint = hint::hint(statement, [statement.sides[step - 1], statement.sides[step]], &trials, budget);
    }
    if cross_check && statement.kind == Kind::Derive && judgement.verdict == Verdict::Undecided {
        judgement.monte_carlo = sampled::estimate(statement, sampling, budget);
    } else if cross_check {
        judgement.monte_carlo = sampled::cross_check(statement, &trials, sampling, budget);
    }
    with_step_of_chain(judgement, statement)
}

fn with_step_of_chain(judgement: Judgement, statement: &Statement) -> Judgement {
    Judgement { step: judgement.step.filter(|_| statement.relations.len() > 1), ..judgement }
}

/// A scalar that `if` keeps from being negative is as good as declared `positive`. Its value zero
/// follows by continuity, which only a limit or a minimiser can break.
fn with_bounded_signs(statement: &Statement) -> Cow<'_, Statement> {
    let (model, mut signed) = (&statement.model, Cow::Borrowed(statement));
    let jumps = |node| {
        matches!(
            model.node(NodeId(node)).op,
            Op::Limit { .. } | Op::Series { .. } | Op::Argmin { .. } | Op::Diff { .. }
        )
    };
    for bound in statement.bounds.iter().filter(|bound| bound.relation != Relation::Equal) {
        let (larger, smaller, strict) = trial::ordered(bound);
        let (Op::Symbol(symbol), least) = (&model.node(larger).op, &model.node(smaller).op) else { continue };
        let positive = match least {
            Op::Number(least) if !least.is_zero() => least.is_positive(),
            Op::Number(_) | Op::Zero => strict || !(0..model.node_count()).any(jumps),
            _ => false,
        };
        if positive && model.symbol(*symbol).property == Property::General {
            signed.to_mut().model.symbols[symbol.0].property = Property::Positive;
        }
    }
    signed
}
