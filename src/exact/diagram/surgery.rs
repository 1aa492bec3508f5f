//! One step of integration by parts, for each ensemble.
//!
//! With the pivot `P_ab` and another copy `O_cd`, the four ends are linked again either in parallel
//! (`a` to `c`, `b` to `d`) or crosswise (`a` to `d`, `c` to `b`). A link is a delta or a copy of the letter.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Ensemble;
use super::cycle::{CycleId, Cycles, INVERSE, Outcome, Piece, TRANSPOSED, UPRIGHT};
use crate::exact::Exact;

#[derive(Clone, Copy)]
struct Relinking {
    crosswise: bool,
    /// The link that starts at `a`, and the one at `b`. A delta is nothing.
    links: [Option<Piece>; 2],
    weight: i64,
}

impl Ensemble {
    fn relinkings(&self, pivot: Piece, other: Piece, mirror_of_pivot: Piece) -> Vec<Relinking> {
        let both = |links, weight| [false, true].map(|crosswise| Relinking { crosswise, links, weight }).to_vec();
        let pairing = Relinking { crosswise: pivot != other, links: [None, None], weight: 1 };
        match (self, other) {
            (Self::Gaussian | Self::Sphere { .. }, UPRIGHT | TRANSPOSED) => vec![pairing],
            (Self::Goe, UPRIGHT) => both([None, None], 1),
            (Self::Wishart { .. }, UPRIGHT) => both([Some(UPRIGHT), None], 1),
            (Self::Wishart { .. }, INVERSE) => both([None, Some(INVERSE)], -1),
            (Self::InverseWishart { .. }, UPRIGHT) => both([Some(UPRIGHT); 2], 1),
            // (rows - 1) E[O_ab f] = Σ pairings - Σ exchanges of the two copies' column indices.
            (Self::Haar { .. }, UPRIGHT | TRANSPOSED) => {
                let second = if pivot == other { pivot } else { mirror_of_pivot };
                vec![pairing, Relinking { crosswise: pivot == other, links: [Some(pivot), Some(second)], weight: -1 }]
            }
            _ => Vec::new(),
        }
    }
}

/// A cycle turned so that its pivot comes first.
pub(super) struct Pivoted {
    pieces: Vec<Piece>,
    pub copies: usize,
    /// The length of the run of fixed letters that follows the pivot.
    pub run: usize,
}

/// The outcomes depend only on the one or two cycles that are cut, so they are kept for all states.
pub(super) struct Surgery<'a> {
    pub cycles: Cycles<'a>,
    pub ensemble: &'a Ensemble,
    pivoted: Vec<Option<Rc<Pivoted>>>,
    outcomes: FxHashMap<(CycleId, Option<CycleId>), Rc<[Outcome]>>,
    pub bytes: usize,
}

impl<'a> Surgery<'a> {
    pub fn new(cycles: Cycles<'a>, ensemble: &'a Ensemble) -> Self {
        Self { cycles, ensemble, pivoted: Vec::new(), outcomes: FxHashMap::default(), bytes: 0 }
    }

    /// The pivot stands before the longest run. The step then lengthens that run and no other,
    /// which keeps the number of states small.
    pub fn pivoted(&mut self, cycle: CycleId) -> Rc<Pivoted> {
        self.pivoted.resize(self.pivoted.len().max(cycle as usize + 1), None);
        let cycles = &self.cycles;
        let turned = self.pivoted[cycle as usize].get_or_insert_with(|| {
            let mut readings = [cycles.pieces(cycle).to_vec(), cycles.mirrored(cycles.pieces(cycle))];
            readings[1].rotate_left(1);
            let length = readings[0].len();
            let copies = (0..2).cartesian_product(0..length).filter(|&(way, at)| readings[way][at] <= TRANSPOSED);
            let (count, run) =
                (copies.clone().count() / 2, |&(way, at): &(usize, usize)| cycles.length(readings[way][at + 1]));
            let best = copies.min_by_key(|copy| std::cmp::Reverse(run(copy)));
            let (way, at) = best.unwrap_or((0, 0));
            let pieces = [&readings[way][at..], &readings[way][..at]].concat();
            Rc::new(Pivoted { pieces, copies: count, run: best.as_ref().map_or(0, run) })
        });
        turned.clone()
    }

    /// What replaces `cycle` when its pivot meets its own other copies, or `cycle` and `other` when it meets those.
    pub fn outcomes(&mut self, cycle: CycleId, other: Option<CycleId>) -> Exact<Rc<[Outcome]>> {
        if let Some(known) = self.outcomes.get(&(cycle, other)) {
            return Ok(known.clone());
        }
        let pivoted = self.pivoted(cycle);
        let mut outcomes = match other {
            None => self.within(&pivoted.pieces)?,
            Some(other) => self.between(&pivoted.pieces, self.cycles.pieces(other).to_vec())?,
        };
        outcomes.iter_mut().for_each(|outcome| outcome.cycles.sort_unstable());
        let merged = outcomes.into_iter().sorted_unstable().coalesce(|a, b| {
            let alike = a.cycles == b.cycles && a.factor == b.factor;
            if alike { Ok(Outcome { weight: a.weight + b.weight, ..a }) } else { Err((a, b)) }
        });
        let outcomes: Rc<[Outcome]> = merged.filter(|outcome| outcome.weight != 0).collect();
        self.bytes += 64 + outcomes.len() * (size_of::<Outcome>() + 4 * pivoted.pieces.len());
        self.outcomes.insert((cycle, other), outcomes.clone());
        Ok(outcomes)
    }

    /// The cycle is `P α O β`.
    fn within(&mut self, pieces: &[Piece]) -> Exact<Vec<Outcome>> {
        let mut outcomes = Vec::from_iter(self.pivot_alone(&pieces[1..])?);
        for at in (2..pieces.len()).step_by(2) {
            self.cycles.algebra.budget.check()?;
            let (alpha, beta) = (&pieces[1..at], &pieces[at + 1..]);
            for relinking in self.ensemble.relinkings(pieces[0], pieces[at], self.cycles.mirror(pieces[0])) {
                let ([first, second], mut outcome) = (relinking.links, Outcome::of_weight(relinking.weight));
                if relinking.crosswise {
                    self.cycles.close(&[first.as_slice(), beta], &mut outcome)?;
                    self.cycles.close(&[second.as_slice(), alpha], &mut outcome)?;
                } else {
                    let alpha = self.cycles.mirrored(alpha);
                    self.cycles.close(&[first.as_slice(), &alpha, second.as_slice(), beta], &mut outcome)?;
                }
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    /// The term in which a Wishart pivot, or its inverse, becomes the identity.
    fn pivot_alone(&mut self, rest: &[Piece]) -> Exact<Option<Outcome>> {
        let mut outcome = Outcome::of_weight(1);
        match self.ensemble {
            Ensemble::Wishart { degrees, .. } => {
                (outcome.factor, outcome.weight) = self.cycles.as_term(degrees.clone())
            }
            Ensemble::InverseWishart { .. } => {}
            _ => return Ok(None),
        }
        self.cycles.close(&[rest], &mut outcome)?;
        Ok(Some(outcome))
    }

    /// The cycles are `P α` and `O β`. Copies that a rotation of the second exchanges give the same outcome.
    fn between(&mut self, pieces: &[Piece], other: Vec<Piece>) -> Exact<Vec<Outcome>> {
        let length = other.len();
        let repeats = |&shift: &usize| length.is_multiple_of(shift) && other[shift..] == other[..length - shift];
        let period = (2..length).step_by(2).find(repeats).unwrap_or(length);
        let (alpha, mut outcomes) = (&pieces[1..], Vec::new());
        for at in (0..period).step_by(2) {
            self.cycles.algebra.budget.check()?;
            for relinking in self.ensemble.relinkings(pieces[0], other[at], self.cycles.mirror(pieces[0])) {
                let ([first, mut second], mut beta) = (relinking.links, [&other[at + 1..], &other[..at]].concat());
                if !relinking.crosswise {
                    (beta, second) = (self.cycles.mirrored(&beta), second.map(|link| self.cycles.mirror(link)));
                }
                let mut outcome = Outcome::of_weight(relinking.weight * (length / period) as i64);
                self.cycles.close(&[first.as_slice(), &beta, second.as_slice(), alpha], &mut outcome)?;
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }
}
