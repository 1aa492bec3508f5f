//! An integrand must be defined almost surely, even where what could fail has cancelled from it.
//!
//! A polynomial that is not zero everywhere is almost surely not zero, if the law's support is
//! irreducible. The orthogonal group has two components, noise may be discrete, and a root has branches.

use super::{Integrator, Target};
use crate::exact::form::{Form, Letter, Meaning, Sign, Slot};
use crate::exact::law::Distribution;
use crate::exact::need::Need;
use crate::exact::{Exact, Stop};

impl Integrator<'_> {
    /// `needs` are those of the integrand as it was written.
    pub fn check_almost_surely_defined(&self, needs: &[Need], over: &[Target]) -> Exact<()> {
        let alphabet = &self.algebra.alphabet;
        let averaged = |letter| self.is_averaged(letter, over);
        let holds = |need: &Need| match need {
            Need::Radicand(scalar) | Need::Positive(scalar) => {
                self.algebra.sign(scalar) != Sign::Unknown
                    || !alphabet.parts_of(&scalar.clone().into()).into_iter().any(averaged)
            }
            Need::Invertible(form) => self.stays_regular(form, over),
            _ => true,
        };
        match needs.iter().all(holds) {
            true => Ok(()),
            false => Err(Stop::unsupported(
                "the integrand may be undefined with positive probability, through a root, an inverse, a division or an `argmin`",
            )),
        }
    }

    fn stays_regular(&self, form: &Form, over: &[Target]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let is_random = |part: &Letter| alphabet.mentions(&[*part], |letter| self.is_averaged(letter, over));
        self.algebra.definiteness(form) == Sign::Positive
            || alphabet.parts_of(form).into_iter().filter(is_random).all(|part| self.is_harmless(part, form, over))
    }

    /// Whether this random part cannot make the form singular on a piece of its support.
    fn is_harmless(&self, part: Letter, form: &Form, over: &[Target]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let has_it = |atom| alphabet.mentions(alphabet.word(atom), |own| own == part);
        let is_factor = form.only_term().is_some_and(|term| term.1.numerator().grouped(has_it).len() == 1);
        let in_traces = form.terms().values().any(|own| own.atoms().into_iter().any(has_it));
        match (alphabet.meaning(part), self.algebra.law_of(part)) {
            (Meaning::Root(square), _) => is_factor && self.stays_regular(square, over),
            (_, Some(Distribution::Haar)) if matches!(alphabet.meaning(part).slot(), Some(Slot::Bound(_))) => false,
            (_, Some(Distribution::Haar)) => is_factor && (!in_traces || alphabet.cols(part).is_one()),
            (_, Some(Distribution::Noise { .. })) => false,
            _ => true,
        }
    }
}
