//! A record of what an expectation did, for `wick explain`.

use super::{Integrator, White};
use crate::algebra::Fraction;
use crate::exact::diagram::Ensemble;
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
        if let Some(journal) = &mut self.journal {
            journal.push(event());
        }
    }
}
