//! What the estimates at one point say about a relation.

use super::gap::Gap;
use super::order::check_symmetric;
use crate::Fallible;
use crate::model::Relation;
use crate::point::Array;
use crate::run::Estimate;

const RELATIVE_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(super) struct Measurement {
    pub gap: Gap,
    /// Whether chance and rounding cannot explain the violation.
    pub certain: bool,
    /// The violation relative to the sides, less what noise may have added.
    pub tightness: f64,
    pub z: f64,
    pub samples: u64,
    pub sample_cost: f64,
    /// Why the point says nothing either way.
    pub obstacle: Option<&'static str>,
}

impl Measurement {
    /// The outputs of the estimate are left minus right, left, and right. `rounding` bounds the rounding error of the
    /// first. If the sides are packed, an inequality is judged on their Hermitian part.
    pub fn new(
        relation: Relation,
        estimate: &Estimate,
        is_packed: bool,
        rounding: &Array,
        least_support: f64,
    ) -> Fallible<Self> {
        let (difference, error) = (&estimate.values[0], &estimate.errors[0]);
        let sides = [1, 2].map(|side| estimate.values[side].peak());
        let size = sides[0].max(sides[1]);
        let rounding = rounding.mapped(|rounding| rounding + RELATIVE_TOLERANCE * size + 1e-200);
        let noise = estimate.critical_z() * error.frobenius() + rounding.frobenius();
        let gap = match relation {
            Relation::Equal => Gap::new(relation, difference, error, &rounding),
            _ if is_packed => Gap::new(relation, &difference.embedded(true), error, &rounding),
            _ => check_symmetric(difference, noise).map(|()| Gap::new(relation, difference, error, &rounding))?,
        };
        let certain =
            gap.excess(estimate.critical_z()) > 0.0 && estimate.support >= least_support && estimate.is_covered();
        let obstacle = if !estimate.is_covered() && gap.excess(estimate.critical_z()) > 0.0 {
            Some(Estimate::UNCOVERED)
        } else if estimate.support < 2.5 || !certain && gap.excess(estimate.critical_z()) > 0.0 {
            Some("a few samples carry most of the variance")
        } else if !gap.rounding.is_finite() || gap.violation > 1e-6 && gap.rounding > 0.25 * size && gap.error == 0.0 {
            Some("rounding error swamps the sides")
        } else {
            None
        };
        let tightness = (gap.violation - 2.0 * gap.error) / size.max(f64::MIN_POSITIVE);
        Ok(Self { gap, certain, tightness, z: gap.z(), samples: estimate.samples, sample_cost: 0.0, obstacle })
    }

    /// Where the sides are equal, as at zero, there is nothing to climb.
    pub fn has_slope(&self) -> bool {
        self.obstacle.is_none() && self.tightness.abs() > RELATIVE_TOLERANCE
    }

    /// Whether more samples could turn it into a violation.
    pub fn is_open(&self) -> bool {
        self.gap.error > 0.0 && (self.z > -3.0 || self.obstacle.is_some())
    }
}
