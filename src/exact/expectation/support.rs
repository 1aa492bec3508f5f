//! An integrand must be defined almost surely, even where what could fail has cancelled from it.
//!
//! A polynomial that is not zero everywhere is almost surely not zero, if the law's support is
//! irreducible. The orthogonal group has two components, noise may be discrete, and a root has branches.

use super::{Integrator, Target, owner};
use crate::exact::form::{Form, Letter, Meaning, Sign, Slot};
use crate::exact::law::Distribution;
use crate::exact::need::Need;
use crate::exact::{Exact, Stop};

impl Integrator<'_> {
    /// `needs` are those of the integrand as it was written.
    pub fn check_almost_surely_defined(&self, needs: &[Need], over: &[Target]) -> Exact<()> {
        let alphabet = &self.algebra.alphabet;
        let averaged =
            |letter| owner(alphabet.meaning(letter)).is_some_and(|own| over.iter().any(|target| target.0 == own));
        let holds = |need: &Need| match need {
            Need::Radicand(scalar) | Need::Positive(scalar) => {
                self.algebra.sign(scalar) != Sign::Unknown
                    || !alphabet.parts_of(&scalar.clone().into()).into_iter().any(averaged)
            }
            Need::Invertible(form) => {
                let mut parts =
                    alphabet.parts_of(form).into_iter().filter(|&part| alphabet.mentions(&[part], averaged));
                self.algebra.definiteness(form) == Sign::Positive || parts.all(|part| self.is_harmless(part, form))
            }
            _ => true,
        };
        match needs.iter().all(holds) {
            true => Ok(()),
            false => Err(Stop::unsupported(
                "the integrand may be undefined with positive probability, through a root, an inverse, a division or an `argmin`",
            )),
        }
    }

    /// Whether this random part cannot make the form singular on a piece of its support.
    fn is_harmless(&self, part: Letter, form: &Form) -> bool {
        let alphabet = &self.algebra.alphabet;
        let has_it = |atom| alphabet.mentions(alphabet.word(atom), |own| own == part);
        let is_factor = form.only_term().is_some_and(|term| term.1.numerator().grouped(has_it).len() == 1);
        let in_traces = form.terms().values().any(|own| own.atoms().into_iter().any(has_it));
        match (alphabet.meaning(part), owner(alphabet.meaning(part)).and_then(|own| self.algebra.laws.of(own))) {
            (Meaning::Root(_), _) => is_factor,
            (_, Some(Distribution::Haar)) if matches!(alphabet.meaning(part).slot(), Some(Slot::Bound(_))) => false,
            (_, Some(Distribution::Haar)) => is_factor && (!in_traces || alphabet.cols(part).is_one()),
            (_, Some(Distribution::Noise { .. })) => false,
            _ => true,
        }
    }
}
