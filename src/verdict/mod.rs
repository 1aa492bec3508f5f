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
use num_traits::Signed;

use crate::budget::Budget;
use crate::model::{Comparison, Kind, Op, Property, Relation, Statement};
use crate::numeric::Sampling;

pub(crate) fn judge(statement: &Statement, sampling: &Sampling, cross_check: bool, budget: &Budget) -> Judgement {
    if statement.kind == Kind::Test || statement.relations.iter().any(|relation| *relation != Relation::Equal) {
        return sampled::search(statement, sampling, budget);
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
    judgement
}

/// A scalar that `if` bounds away from zero on the positive side is as good as declared `positive`.
fn with_bounded_signs(statement: &Statement) -> Cow<'_, Statement> {
    let mut signed = Cow::Borrowed(statement);
    for &Comparison { left, relation, right } in &statement.bounds {
        let (larger, smaller) =
            if matches!(relation, Relation::Less | Relation::AtMost) { (right, left) } else { (left, right) };
        let Op::Symbol(symbol) = statement.model.node(larger).op else { continue };
        let strict = matches!(relation, Relation::Less | Relation::Greater);
        let above_zero = match &statement.model.node(smaller).op {
            Op::Number(bound) => bound.is_positive() || (strict && !bound.is_negative()),
            op => strict && *op == Op::Zero,
        };
        if above_zero && statement.model.symbol(symbol).property == Property::General {
            signed.to_mut().model.symbols[symbol.0].property = Property::Positive;
        }
    }
    signed
}
