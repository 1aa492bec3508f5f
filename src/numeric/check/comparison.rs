//! What an estimate says about a closed form, or about the other side of a link.

use itertools::Itertools;

use crate::model::{Model, NodeId};
use crate::point::{Array, Point};
use crate::run::Estimate;
use crate::{Agreement, MonteCarlo};

/// The relative error that `agrees` promises to have seen.
const VISIBLE_ERROR: f64 = 0.05;
/// In standard errors: an estimate further off is suspect, and an error of `SURELY_SEEN` would be further off.
const SUSPECT: f64 = 3.5;
const SURELY_SEEN: f64 = 7.5;
/// A smaller relative difference never counts, whatever the bounds on rounding say.
const EXACT_ROUNDING: f64 = 1e-9;
/// Values are of order 1, so a smaller difference may be all that is left of such terms.
const LEAST_DIFFERENCE: f64 = 1e-9;

pub(super) struct Comparison {
    pub estimate: Estimate,
    pub exact: Array,
    pub rounding: Array,
    pub is_packed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Agrees,
    Noisy,
    HeavyTails,
    NearPole,
    /// Too far off to agree, and not far enough to be sure.
    Suspect,
    Differs,
}

impl Comparison {
    /// The entry that is furthest off, and by how many standard errors.
    fn worst(&self) -> (usize, f64) {
        let floor = (EXACT_ROUNDING * self.exact.peak()).max(f64::MIN_POSITIVE);
        let mut errors = self.estimate.errors[0].zipped(&self.rounding, |error, rounding| error + rounding + floor);
        if self.is_packed {
            // A part that is constant would otherwise show what rounding the other leaves in a closed form.
            let (re, im) = errors.entries.split_at_mut(self.exact.entries.len() / 2);
            re.iter_mut().zip(im).for_each(|(re, im)| (*re, *im) = (re.max(*im), re.max(*im)));
        }
        let z = self.differences().zipped(&errors, |difference, error| difference / error).entries;
        let worst = z.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0);
        (worst, z[worst].clamp(-1e300, 1e300))
    }

    /// In standard errors, with rounding counted as error.
    pub fn distance(&self) -> f64 {
        self.worst().1.abs()
    }

    pub fn is_suspect(&self) -> bool {
        self.distance() > SUSPECT
    }

    /// Allows for a further error. One that is not a number could be anything.
    pub fn widen(&mut self, error: &Array) {
        let widened = |rounding: f64, error: f64| if error.is_finite() { rounding + error.abs() } else { f64::MAX };
        self.rounding = self.rounding.zipped(error, widened);
    }

    /// Whether rounding leaves something to compare. Where the value is zero, the inputs are still of order 1.
    pub fn is_sharp(&self) -> bool {
        SURELY_SEEN * self.rounding.peak() <= VISIBLE_ERROR * self.exact.peak().max(f64::from(self.vanishes()))
    }

    fn differences(&self) -> Array {
        self.estimate.values[0].zipped(&self.exact, |estimate, exact| estimate - exact)
    }

    fn spread(&self) -> f64 {
        self.estimate.errors[0].peak() * (self.estimate.samples as f64).sqrt()
    }

    /// Whether the closed form is zero, but for rounding.
    fn vanishes(&self) -> bool {
        self.exact.peak() <= self.rounding.peak().max(1e-13 * self.spread())
    }

    /// The error that would surely have been seen.
    fn visible(&self) -> f64 {
        let beyond = self.estimate.allowing_for_entries(SUSPECT) - SUSPECT;
        (SURELY_SEEN + beyond) * (self.estimate.errors[0].peak() + self.rounding.peak())
    }

    /// The visible error relative to the closed form, or to the spread of one sample if the closed form is zero.
    fn resolution(&self) -> f64 {
        match self.vanishes() {
            true if self.spread() <= self.rounding.peak() => 0.0,
            true => self.visible() / self.spread(),
            false => self.visible() / self.exact.peak(),
        }
    }

    /// By what factor the support falls short of what is needed. A sample that is constant but for rounding needs none.
    pub fn lacking_support(&self) -> f64 {
        if self.spread() <= self.rounding.peak() && self.worst().1.abs() < 1.0 {
            return 0.0;
        }
        Estimate::LEAST_SUPPORT / self.estimate.support
    }

    pub fn samples_needed(&self) -> f64 {
        let needed =
            self.estimate.samples as f64 * (self.resolution() / VISIBLE_ERROR).powi(2).max(self.lacking_support());
        if needed.is_nan() { f64::INFINITY } else { needed }
    }

    pub fn outcome(&self) -> Outcome {
        let (entry, z) = self.worst();
        if !self.estimate.is_finite() || self.lacking_support() > 1.0 {
            Outcome::HeavyTails
        } else if z.abs() > self.estimate.critical_z() && self.is_appreciable(entry) && self.estimate.is_covered() {
            if self.estimate.has_open_tail { Outcome::Suspect } else { Outcome::Differs }
        } else if z.abs() > self.estimate.allowing_for_entries(SUSPECT) {
            Outcome::Suspect
        } else if self.resolution() <= VISIBLE_ERROR {
            Outcome::Agrees
        } else {
            Outcome::Noisy
        }
    }

    /// Only a sample without noise can be precise enough to see the rounding of the closed form.
    fn is_appreciable(&self, entry: usize) -> bool {
        self.spread() > self.rounding.peak() || self.differences().entries[entry].abs() > LEAST_DIFFERENCE
    }

    pub fn report(&self, outcome: Outcome, model: &Model, node: NodeId, point: &Point) -> MonteCarlo {
        if !self.estimate.is_finite() {
            let reason = "some samples overflow or are undefined in floating point";
            return MonteCarlo { of: Some(model.describe(node)), ..MonteCarlo::inconclusive(reason.into()) };
        }
        let (entry, z) = self.worst();
        let (status, reason) = match outcome {
            Outcome::Agrees => (Agreement::Agrees, format!("an error of {} would show", self.visible_error())),
            Outcome::Differs => (Agreement::Contradicts, "a second, larger sample confirms it".into()),
            Outcome::Noisy if self.estimate.samples == 0 => {
                (Agreement::Inconclusive, "rounding or extrapolation could hide an error of 5%".into())
            }
            Outcome::Noisy => {
                (Agreement::Inconclusive, format!("too noisy to see an error below {}", self.visible_error()))
            }
            Outcome::HeavyTails => (Agreement::Inconclusive, "a few samples carry most of the variance".into()),
            Outcome::NearPole => (Agreement::Inconclusive, "so near a pole the variance may be infinite".into()),
            Outcome::Suspect if !self.estimate.is_covered() => (Agreement::Inconclusive, Estimate::UNCOVERED.into()),
            Outcome::Suspect if self.estimate.has_open_tail => {
                (Agreement::Inconclusive, "the estimate is off, but its variance may be infinite".into())
            }
            Outcome::Suspect => (Agreement::Inconclusive, "the estimate is off, but by too little to be sure".into()),
        };
        let bare = MonteCarlo::bare(model, node, point, &self.estimate, Some(&self.exact), entry);
        MonteCarlo { status: Some(status), z: Some(z), reason: Some(reason), ..bare }
    }

    fn visible_error(&self) -> String {
        match 100.0 * self.resolution() {
            _ if self.vanishes() => format!("{:.0e}", self.visible().max(LEAST_DIFFERENCE)),
            percent if percent > 1000.0 => "1000%".into(),
            percent => format!("{}%", percent.ceil().max(1.0)),
        }
    }
}
