//! The equations of the recursion for one letter.

use super::{Explainer, Passage, Phrase, words};
use crate::Exact;
use crate::algebra::Fraction;
use crate::diagram::{Ensemble, steps};
use crate::form::Letter;
use crate::notation::Formula;

/// A reader follows no more steps than this for one letter.
const MOST_STEPS: usize = 40;

/// The identity that one step applies.
fn principle(ensemble: &Ensemble) -> &'static str {
    match ensemble {
        Ensemble::Gaussian | Ensemble::Goe => "By Stein's lemma",
        Ensemble::Wishart { .. } | Ensemble::InverseWishart { .. } => "By the Stein-Haff identity",
        Ensemble::Haar { .. } | Ensemble::Sphere { .. } => "Since no small rotation changes the law",
    }
}

impl Explainer<'_, '_> {
    pub(super) fn recursion(&mut self, letter: Letter, ensemble: &Ensemble, integrand: &Fraction) -> Exact<()> {
        let (listed, total) = steps(&mut self.evaluation.algebra, integrand, letter, ensemble, MOST_STEPS)?;
        let mut phrases = vec![
            words(format!("{}, one can integrate by parts: take out one ", principle(ensemble))),
            Phrase::Math(self.letter(letter)?),
            words(" and join its ends to those of each other copy."),
        ];
        phrases.extend(self.name_parameter(letter, ensemble)?);
        if matches!(ensemble, Ensemble::Haar { .. } | Ensemble::InverseWishart { .. }) {
            phrases.push(words(" The means of one order form a linear system."));
        }
        self.say(phrases);
        let hidden = total - listed.len();
        for step in listed {
            let mut left = self.mean(letter, &step.state)?;
            if !step.weight.is_one() {
                left = Formula::Product(vec![self.scalar(&step.weight)?, left]);
            }
            let right = self.mean(letter, &step.sum)?;
            self.passages.push(Passage::Equation(left, right));
        }
        if hidden > 0 {
            self.say([words(format!("{hidden} more steps of the same kind are not shown."))]);
        }
        Ok(())
    }

    fn name_parameter(&mut self, letter: Letter, ensemble: &Ensemble) -> Exact<Vec<Phrase>> {
        let (before, after) = match ensemble {
            Ensemble::Wishart { inverse: Some(_), .. } | Ensemble::InverseWishart { .. } => (
                " is the degrees of freedom, less ",
                if self.evaluation.algebra.alphabet.is_real(letter) { ", less 1." } else { "." },
            ),
            Ensemble::Haar { .. } | Ensemble::Sphere { .. } => (" is the number of rows, ", "."),
            _ => return Ok(Vec::new()),
        };
        // The inverse of a Wishart letter goes on with the parameter of its positive powers.
        let topic = format!("parameter of {:?}", self.evaluation.algebra.alphabet.parts(letter).last());
        if self.is_new(&topic) {
            let name = self.fresh_name(["nu".to_owned()].into_iter().chain((1..).map(|number| format!("nu{number}"))));
            self.names.parameter = Some(name);
        }
        let rows = self.size(&self.evaluation.algebra.alphabet.rows(letter).clone())?;
        let name = self.names.parameter.clone().map(|name| Phrase::Math(Formula::Name(name)));
        Ok([words(" Here ")].into_iter().chain(name).chain([words(before), rows, words(after)]).collect())
    }
}
