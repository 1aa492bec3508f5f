//! Expectations. Each averaged symbol is written in independent white matrices, those under an
//! inverse are taken apart until the integrand is a polynomial, and they are integrated one by one.

mod family;
mod haar;
mod journal;
mod polar;
mod radial;
mod support;
mod whiten;
mod wishart;

use itertools::Itertools;

pub(crate) use journal::Event;

use super::diagram::Ensemble;
use super::form::{Algebra, Form, Letter, Meaning, Slot};
use super::need::Need;
use super::{Exact, Stop};
use crate::domain::{Condition, Size};
use crate::model::SymbolId;

/// A random symbol or family, or with a slot one member.
pub(crate) type Target = (SymbolId, Option<Slot>);

/// A law with no mean and identity covariance. They are integrated in this order: a Haar matrix
/// must go before the Wishart matrix whose roots it joins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum White {
    Gaussian,
    Goe,
    Haar,
    Wishart { degrees: Size },
}

/// One of several independent letters to integrate.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub letter: Letter,
    pub law: White,
}

pub(crate) struct Integrator<'a> {
    pub algebra: &'a mut Algebra,
    /// What the results rest on is added here.
    pub needs: &'a mut Vec<Need>,
    pub journal: Option<&'a mut Vec<Event>>,
}

impl Integrator<'_> {
    pub fn expect(&mut self, form: &Form, over: &[Target]) -> Exact<Form> {
        let alphabet = &self.algebra.alphabet;
        let averaged =
            |letter| owner(alphabet.meaning(letter)).is_some_and(|own| over.iter().any(|target| target.0 == own));
        let is_sum = |&letter: &Letter| matches!(alphabet.meaning(letter), Meaning::Sum { .. });
        let sums =
            alphabet.letters_of(form).into_iter().filter(is_sum).filter(|&sum| alphabet.mentions(&[sum], averaged));
        for letter in sums.collect_vec() {
            let (sum, rest) = self.algebra.pull_out_sum(form, letter)?;
            if !sum.body.is_zero() {
                let mean = stacker::maybe_grow(1 << 17, 1 << 22, || self.expect(&sum.body, over));
                let mean = if rest.is_zero() { mean? } else { mean.map_err(Stop::of_one_term)? };
                let others = self.expect(&rest, over).map_err(Stop::of_one_term)?;
                let parts = [self.algebra.sum(&mean, sum.index, &sum.count)?, others];
                return self.algebra.add(form.shape(), parts);
            }
        }
        self.over_coincidences(form, over)
    }

    /// The mean over letters that are independent, but for those of one frame.
    fn over_letters(&mut self, form: &Form, letters: &[Letter]) -> Exact<Form> {
        if letters.is_empty() {
            return Ok(form.clone());
        }
        let (form, mut variables) = self.whitened(form, letters)?;
        let form = self.made_polynomial(form, &mut variables)?;
        let mut scalar = self.algebra.close(&form)?;
        // Existence is settled for the whole integrand before any part of it is averaged away.
        let mut plan = Vec::new();
        for variable in variables {
            let room = self.room_for_moments(&scalar, &variable)?;
            let doomed = room.as_ref().is_some_and(Condition::is_false);
            self.needs.extend(room.map(Need::Moment));
            plan.push((doomed, variable));
        }
        let (doomed, known) = (plan.iter().filter(|step| step.0).count(), self.needs.len());
        for (_, variable) in &plan {
            let without = self.without_radius(&scalar, variable).map_err(|stop| match stop {
                Stop::DivisionByZero => Stop::MayDiverge,
                stop => stop,
            });
            match without? {
                Some(_) if doomed > 0 => return Err(Stop::MayDiverge),
                without => scalar = without.unwrap_or(scalar),
            }
        }
        let fails = |need: &Need| matches!(need, Need::Moment(room) if room.is_false());
        if doomed > 1 || self.needs[known..].iter().any(fails) {
            return Err(Stop::MayDiverge);
        }
        let is_matrix =
            |letter| !self.algebra.alphabet.cols(letter).is_one() && !self.algebra.alphabet.rows(letter).is_one();
        plan.sort_by_key(|(doomed, variable)| (*doomed, variable.law.clone(), is_matrix(variable.letter)));
        for (doomed, Variable { letter, law }) in plan {
            scalar = match law {
                White::Gaussian => self.integrate(&scalar, letter, Ensemble::Gaussian)?,
                White::Goe => self.integrate(&scalar, letter, Ensemble::Goe)?,
                White::Haar => self.over_haar(&scalar, letter)?,
                White::Wishart { degrees } if doomed => {
                    return Err(self.divergence(&scalar, letter, &degrees, form.shape())?);
                }
                White::Wishart { degrees } => self.over_wishart(&scalar, letter, &degrees)?,
            };
        }
        self.algebra.open(scalar, form.shape())
    }
}

/// The symbol that a letter is, or is a member of.
pub(crate) fn owner(meaning: &Meaning) -> Option<SymbolId> {
    match meaning {
        Meaning::Symbol(symbol) | Meaning::Member(symbol, _) | Meaning::Family(symbol) => Some(*symbol),
        _ => None,
    }
}

fn no_rational_form() -> Stop {
    Stop::unsupported(
        "the mean has no rational closed form in the class that is decided: a random matrix stands under an \
         inverse, a root or a division other than as a central Gram or Wishart matrix",
    )
}
