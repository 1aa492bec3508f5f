//! A statement after `\Rightarrow`: it stands alone if what comes before is proved, and else has that as its `if`.

use super::{Outcome, Statement};
use crate::verdict::{Judgement, Verdict};
use crate::wording;

/// Each statement, with its premises before it and its conditional form after it.
pub(super) fn with_both_readings(statements: &[Statement]) -> Vec<Statement> {
    let mut all = Vec::with_capacity(statements.len());
    for statement in statements {
        let implication = statement.inner().origin.implication.as_deref();
        all.extend(implication.iter().flat_map(|implication| &implication.premises).cloned().map(Statement::new));
        all.push(statement.clone());
        all.extend(implication.and_then(|implication| implication.conditional.clone().ok()).map(Statement::new));
    }
    all
}

/// The outcomes that count for one statement, taken from those of `with_both_readings`.
pub(super) fn chosen(statement: &Statement, outcomes: &mut impl Iterator<Item = Outcome>) -> Option<Vec<Outcome>> {
    let Some(implication) = &statement.inner().origin.implication else { return Some(vec![outcomes.next()?]) };
    let mut chosen: Vec<_> = outcomes.take(implication.premises.len()).collect();
    let is_proved = |premise: &Outcome| premise.verdict() == Verdict::Proved;
    let (all_proved, alone) = (chosen.iter().all(is_proved), outcomes.next()?);
    let conditional = match &implication.conditional {
        Ok(_) => outcomes.next()?,
        Err(cause) => {
            let cause = cause.as_deref().map(wording::message).unwrap_or_default();
            let reason = format!("what stands before the arrow is not proved, and cannot be a condition: {cause}");
            Outcome { statement: statement.clone(), judgement: Judgement::undecided(reason) }
        }
    };
    // A false mean is more likely a slip than a condition, and must not pass in silence.
    chosen.retain(|premise| implication.owns_premises && (is_proved(premise) || premise.statement.inner().is_random()));
    chosen.push(if all_proved { alone } else { conditional });
    Some(chosen)
}
