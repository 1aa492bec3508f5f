//! The recurrence of a recursion's moments, and a proof by induction.

use super::{Explainer, Passage, Phrase, words};
use crate::Exact;
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::form::Form;
use crate::normal::{advanced, reindexed};
use crate::notation::Formula;
use crate::steps::Induction;

impl Explainer<'_, '_> {
    pub(super) fn recurrence(&mut self, moments: &[Fraction], steps: &[Fraction], starts: &[Fraction]) -> Exact<()> {
        let time = self.evaluation.algebra.alphabet.counters().time();
        let name = self.size(&Size::dim(time))?;
        self.say([
            words("Write the newest terms in those before them, and average over what that step draws. For each "),
            name,
            words(" from 1 on,"),
        ]);
        let mut at_start = Vec::new();
        for ((moment, step), start) in moments.iter().zip(steps).zip(starts).filter(|found| !found.0.0.is_one()) {
            let (algebra, moment) = (&mut self.evaluation.algebra, Form::from(moment.clone()));
            let (later, first) =
                (advanced(algebra, &moment, time)?, reindexed(algebra, &moment, &[(time, Size::one())])?);
            let [later, step, first, start] =
                [later.scalar(), step.clone(), first.scalar(), start.clone()].map(|scalar| self.opened(&scalar));
            self.passages.push(Passage::Equation(self.printer().mean(&later?)?, self.printer().mean(&step?)?));
            at_start.push(Passage::Equation(self.printer().mean(&first?)?, self.printer().form(&start?)?));
        }
        self.say([words("These close. They start from")]);
        self.passages.extend(at_start);
        self.say([words("By induction, one solution has that start and that step.")]);
        Ok(())
    }

    pub(super) fn induction(&mut self, Induction { dim, least, statements, steps, algebra }: Induction) -> Exact<()> {
        self.evaluation.algebra = algebra;
        let (name, least, zero) = (self.size(&Size::dim(dim))?, self.size(&least)?, Formula::Integer(0u8.into()));
        self.say([
            words("The sides are equal by induction on "),
            name.clone(),
            words(". Their difference is a multiple of the first of these, and all are shown to be zero together:"),
        ]);
        for statement in &statements {
            self.passages.push(Passage::Equation(self.printer().form(statement)?, zero.clone()));
        }
        self.say([words("Base case: each is zero where "), name.clone(), words(" is "), least, words(".")]);
        self.say([words("Step: suppose that they are zero at "), name, words(". At the next value they are")]);
        for (statement, step) in statements.iter().zip(&steps) {
            let later = advanced(&mut self.evaluation.algebra, statement, dim)?;
            self.passages.push(Passage::Equation(self.printer().form(&later)?, self.printer().form(step)?));
        }
        self.say([Phrase::Words("and each right side is zero by what was supposed.".into())]);
        Ok(())
    }
}
