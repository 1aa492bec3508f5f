//! A record of what an expectation did, for `wick explain`.

use super::{Integrator, White};
use crate::algebra::Fraction;
use crate::exact::Exact;
use crate::exact::diagram::{Ensemble, integrate};
use crate::exact::form::{Form, Letter};

pub(crate) enum Event {
    /// A new independent letter.
    Variable { letter: Letter, law: White },
    /// Only two moments of this letter enter.
    Noise(Letter),
    /// A letter is written in others, with the same joint law.
    Change { letter: Letter, value: Form },
    /// One letter is integrated out of a scalar.
    Integral { letter: Letter, ensemble: Ensemble, integrand: Fraction, mean: Fraction },
}

impl Integrator<'_> {
    pub(super) fn record(&mut self, event: impl FnOnce() -> Event) {
        self.journal.iter_mut().zip([event]).for_each(|(journal, event)| journal.push(event()));
    }

    pub(super) fn integrate(&mut self, scalar: &Fraction, letter: Letter, ensemble: Ensemble) -> Exact<Fraction> {
        let mean = integrate(self.algebra, scalar, letter, &ensemble)?;
        self.record(|| Event::Integral { letter, ensemble, integrand: scalar.clone(), mean: mean.clone() });
        Ok(mean)
    }

    pub(super) fn change(&mut self, form: &Form, letter: Letter, value: Form) -> Exact<Form> {
        self.record(|| Event::Change { letter, value: value.clone() });
        self.algebra.replace(form, letter, value)
    }
}
