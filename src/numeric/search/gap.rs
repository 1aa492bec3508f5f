//! By how much a relation fails.

use crate::model::Relation;
use crate::point::Array;

/// The violation of one link and what it is uncertain by. It is negative where the link holds with room to spare.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub violation: f64,
    pub error: f64,
    pub rounding: f64,
}

impl Gap {
    /// From left minus right, with the standard error and the bound on rounding of each entry.
    pub fn new(relation: Relation, difference: &Array, error: &Array, rounding: &Array) -> Self {
        if relation == Relation::Equal {
            let entry = |at: usize| Gap {
                violation: difference.entries[at].abs(),
                error: error.entries[at],
                rounding: rounding.entries[at],
            };
            let excess = |gap: &Gap| gap.excess(4.0);
            return (1..difference.entries.len())
                .map(entry)
                .fold(entry(0), |a, b| if excess(&b) > excess(&a) { b } else { a });
        }
        // The Loewner order. By Weyl's inequality no eigenvalue moves by more than the norm of the errors.
        let (least, greatest) = difference.zipped(&difference.flipped(), f64::midpoint).spectrum_ends();
        let violation = if matches!(relation, Relation::Less | Relation::AtMost) { greatest } else { -least };
        Gap { violation, error: error.frobenius(), rounding: rounding.frobenius() + 1e-13 * difference.frobenius() }
    }

    /// What is left of the violation after rounding and this many standard errors.
    pub fn excess(&self, errors: f64) -> f64 {
        self.violation - self.rounding - errors * self.error
    }

    pub fn z(&self) -> f64 {
        self.excess(0.0) / self.error.max(f64::MIN_POSITIVE)
    }
}
