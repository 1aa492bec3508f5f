//! What is done for the reader once a verdict stands. Each text made here is read back and proved before it is shown.

mod arrangement;
mod correction;

pub(crate) use correction::Correction;

use self::arrangement::Arranger;
use super::{Judgement, Verdict};
use crate::budget::Budget;
use crate::exact::Layout;
use crate::model::{Kind, Statement};

pub(crate) fn present(statement: &Statement, judgement: &mut Judgement, layout: Layout, budget: &Budget) {
    // A proved claim has its author's own closed form.
    let is_shown = layout.is_asked_for() || !matches!(judgement.verdict, Verdict::Proved | Verdict::Tested);
    if is_shown && judgement.value.is_some() && !arrange(statement, judgement, layout, budget) && layout.is_asked_for()
    {
        judgement.remark("the value could not be brought into the layout that was asked for");
    }
    if statement.kind == Kind::Claim && judgement.verdict == Verdict::Refuted {
        judgement.correction = correction::correction(statement, judgement, budget);
    }
}

/// Tells whether the value was replaced.
fn arrange(statement: &Statement, judgement: &mut Judgement, layout: Layout, budget: &Budget) -> bool {
    // The terms of a recursion are means, and reading those back would derive them again.
    let Some(mut arranger) =
        Arranger::new(statement, judgement.step, layout, budget).filter(|_| judgement.recursion.is_empty())
    else {
        return false;
    };
    let range = if let [only] = &judgement.extents[..] { Some(&only.range) } else { None };
    if let Some(value) = judgement.value.as_ref().and_then(|value| arranger.arranged(value, range)) {
        judgement.plain_value = judgement.value.replace(value);
    }
    if let Some(difference) = judgement.difference.as_ref().and_then(|difference| arranger.arranged(difference, range))
    {
        judgement.difference = Some(difference);
    }
    for branch in &mut judgement.branches {
        if let Some(value) = arranger.arranged(&branch.value, Some(&branch.range)) {
            branch.value = value;
        }
    }
    judgement.plain_value.is_some()
}
