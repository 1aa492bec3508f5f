//! `diff` and `argmin`, on closed forms.

use itertools::Itertools;

use super::Evaluation;
use crate::exact::expectation::owner;
use crate::exact::form::{Form, Meaning, Sign};
use crate::exact::law::Distribution;
use crate::exact::need::Need;
use crate::exact::{Exact, Stop};
use crate::model::{NodeId, Property, SymbolId};

impl Evaluation<'_> {
    pub(super) fn derivative(&mut self, id: NodeId, body: &Form, scalar: SymbolId) -> Exact<Form> {
        let letter = self.letter(scalar);
        let body = self.untied(body, |algebra, _, value| algebra.alphabet.parts_of(value).contains(&letter))?;
        let alphabet = &self.algebra.alphabet;
        let laws =
            alphabet.parts_of(&body).into_iter().filter_map(|own| self.algebra.laws.of(owner(alphabet.meaning(own))?));
        if laws.flat_map(Distribution::arguments).any(|argument| alphabet.parts_of(&argument).contains(&letter)) {
            return Err(Stop::unsupported(
                "the law of a variable that is still random depends on this scalar: take the expectation first",
            ));
        }
        // A root has no derivative where it is zero.
        let parts = alphabet.parts_of(&body).into_iter().filter(|&own| alphabet.parts(own).contains(&letter));
        let squares = parts.map(|own| alphabet.meaning(own)).filter(|own| matches!(own, Meaning::Root(_)));
        self.needs[id.0].extend(squares.filter_map(Meaning::argument).cloned().map(Need::Invertible).collect_vec());
        self.algebra.derivative(&body, letter)
    }

    pub(super) fn argmin(&mut self, id: NodeId, body: &Form, scalar: SymbolId) -> Exact<Form> {
        let (letter, slope) = (self.letter(scalar), self.derivative(id, body, scalar)?);
        let curvature = self.algebra.derivative(&slope, letter)?;
        if self.algebra.alphabet.parts_of(&curvature).contains(&letter) {
            return Err(Stop::unsupported("`argmin` needs a quadratic in its variable"));
        } else if self.algebra.sign(&curvature.scalar().negated()) >= Sign::NonNegative {
            return Err(Stop::unsupported(
                "`argmin` is refused: the leading coefficient is not positive, so there is no minimum",
            ));
        }
        let (variable, inverse) = (self.algebra.letter(letter)?, self.invert(id, &curvature)?);
        let best = self.algebra.multiply(&slope, &inverse).and_then(|step| self.algebra.subtract(&variable, &step))?;
        self.needs[id.0].push(Need::Positive(curvature.scalar()));
        if self.model.symbol(scalar).property == Property::Positive {
            self.needs[id.0].push(Need::Positive(best.scalar()));
        }
        Ok(best)
    }
}
