//! What is found of an equation on a part of its range, and how the parts add up.

use itertools::Itertools;

use super::Witness;
use super::extent::Extent;
use crate::domain::Range;

pub(super) enum Finding {
    /// It is proved on the union of these.
    Holds(Vec<Extent>),
    /// The part is empty, or without a stated range a side exists nowhere in it.
    Vacuous(String),
    /// The part has no large values of a dimension that a limit is taken in.
    Bounded(String),
    False {
        witness: Witness,
        reason: Option<String>,
        trial: usize,
    },
    Open(String),
}

/// The findings on parts that together make up a whole.
pub(super) struct Union {
    /// What the extents come to, as long as each part holds throughout.
    whole: Option<Extent>,
    extents: Vec<Extent>,
    open: Option<String>,
    vacuous: String,
}

impl Union {
    pub fn making_up(whole: Option<Extent>) -> Self {
        Self { whole, extents: Vec::new(), open: None, vacuous: "the range is empty".into() }
    }

    /// Gives a refutation back, since it settles the whole. Without a `part`, the caller vouches for the extent.
    pub fn add(&mut self, finding: Finding, part: Option<&Range>) -> Option<Finding> {
        match finding {
            Finding::False { .. } => return Some(finding),
            Finding::Open(reason) | Finding::Bounded(reason) => self.open = self.open.take().or(Some(reason)),
            Finding::Vacuous(reason) => (self.whole, self.vacuous) = (None, reason),
            Finding::Holds(extents) => {
                let throughout = part.is_none_or(|part| extents.iter().any(|extent| extent.covers(part)));
                self.whole.take_if(|_| !throughout);
                self.extents.extend(extents);
            }
        }
        None
    }

    pub fn finding(self) -> Finding {
        let provisos = self.extents.iter().flat_map(|extent| extent.provisos.clone()).unique().collect();
        match (self.open, self.whole) {
            (Some(reason), _) => Finding::Open(reason),
            _ if self.extents.is_empty() => Finding::Vacuous(self.vacuous),
            (None, Some(whole)) => Finding::Holds(vec![Extent { provisos, ..whole }]),
            (None, None) => Finding::Holds(self.extents),
        }
    }
}
