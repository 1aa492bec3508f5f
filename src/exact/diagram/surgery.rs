//! One step of integration by parts, for each ensemble.
//!
//! With the pivot `P_ab` and another copy `O_cd`, the four ends are linked again either in parallel
//! (`a` to `c`, `b` to `d`) or crosswise (`a` to `d`, `c` to `b`). A link is a delta or a copy of the letter.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Ensemble;
use super::cycle::{CycleId, Cycles, INVERSE, Outcome, Piece, TRANSPOSED, UPRIGHT};
use super::tally::{Adder, MonomialId};
use crate::exact::Exact;

#[derive(Clone, Copy)]
struct Relinking {
    crosswise: bool,
    /// The link that starts at `a`, and the one at `b`. A delta is nothing.
    links: [Option<Piece>; 2],
    weight: i64,
}

impl Ensemble {
    fn relinkings(&self, pivot: Piece, other: Piece, mirror_of_pivot: Piece) -> SmallVec<[Relinking; 2]> {
        let both = |links, weight| [false, true].map(|crosswise| Relinking { crosswise, links, weight }).into();
        let pairing = Relinking { crosswise: pivot != other, links: [None, None], weight: 1 };
        match (self, other) {
            (Self::Gaussian | Self::Sphere { .. }, UPRIGHT | TRANSPOSED) => smallvec![pairing],
            (Self::Goe, UPRIGHT) => both([None, None], 1),
            (Self::Wishart { .. }, UPRIGHT) => both([Some(UPRIGHT), None], 1),
            (Self::Wishart { .. }, INVERSE) => both([None, Some(INVERSE)], -1),
            (Self::InverseWishart { .. }, UPRIGHT) => both([Some(UPRIGHT); 2], 1),
            // (rows - 1) E[O_ab f] = Σ pairings - Σ exchanges of the two copies' column indices.
            (Self::Haar { .. }, UPRIGHT | TRANSPOSED) => {
                let second = if pivot == other { pivot } else { mirror_of_pivot };
                smallvec![
                    pairing,
                    Relinking { crosswise: pivot == other, links: [Some(pivot), Some(second)], weight: -1 }
                ]
            }
            _ => SmallVec::new(),
        }
    }
}

/// The copy of the letter that a cycle gives up first.
#[derive(Clone, Copy, Default)]
pub(super) struct Pivot {
    /// How many copies the cycle has.
    pub copies: u32,
    /// The length of the run of fixed letters beside the pivot.
    pub run: u32,
    at: u32,
    /// Whether that run comes before it, so that the cycle is read backwards.
    backwards: bool,
}

/// An `Outcome`, ready for use.
pub(super) struct Move {
    pub cycles: SmallVec<[CycleId; 2]>,
    pub same_order: bool,
    pub factor: MonomialId,
    pub weight: i64,
}

/// The moves depend only on the one or two cycles that are cut, so they are kept for all states.
pub(super) struct Surgery<'a> {
    pub cycles: Cycles<'a>,
    pub ensemble: &'a Ensemble,
    pivots: Vec<Pivot>,
    moves: Vec<Move>,
    known: FxHashMap<(CycleId, Option<CycleId>), Range<usize>>,
    /// How many moves `known` refers to.
    kept: usize,
    pub bytes: usize,
}

impl<'a> Surgery<'a> {
    pub fn new(cycles: Cycles<'a>, ensemble: &'a Ensemble) -> Self {
        Self { cycles, ensemble, pivots: Vec::new(), moves: Vec::new(), known: FxHashMap::default(), kept: 0, bytes: 0 }
    }

    /// The pivot stands beside the longest run. The step then lengthens that run and no other,
    /// which keeps the number of states small.
    pub fn pivot(&mut self, cycle: CycleId) -> Pivot {
        for next in self.pivots.len() as CycleId..=cycle {
            let pieces = self.cycles.pieces(next);
            let (mut best, mut copies) = (None::<Pivot>, 0);
            for backwards in [false, true] {
                for at in pieces.iter().positions(|&piece| piece <= TRANSPOSED) {
                    let gap = if backwards { at.checked_sub(1).unwrap_or(pieces.len() - 1) } else { at + 1 };
                    let run = self.cycles.length(pieces[gap % pieces.len()]) as u32;
                    best =
                        best.filter(|best| best.run >= run).or(Some(Pivot { copies, run, at: at as u32, backwards }));
                    copies += u32::from(!backwards);
                }
            }
            self.pivots.push(Pivot { copies, ..best.unwrap_or_default() });
        }
        self.pivots[cycle as usize]
    }

    pub fn copies(&mut self, cycles: &[CycleId]) -> usize {
        cycles.iter().map(|&cycle| self.pivot(cycle).copies as usize).sum()
    }

    /// The cycle read from its pivot, towards the longest run.
    fn turned(&mut self, cycle: CycleId) -> Vec<Piece> {
        let (Pivot { at, backwards, .. }, pieces) = (self.pivot(cycle), self.cycles.pieces(cycle));
        let mut turned = if backwards { self.cycles.mirrored(pieces) } else { pieces.to_vec() };
        turned.rotate_left(if backwards { pieces.len() - 1 - at as usize } else { at as usize });
        turned
    }

    /// What replaces `cycle` when its pivot meets its own other copies, or `cycle` and `other` when it meets those.
    /// They are not kept for a cycle that is `alone` in its state, as no state of lower order has it.
    pub fn moves(&mut self, cycle: CycleId, other: Option<CycleId>, alone: bool, adder: &mut Adder) -> Exact<&[Move]> {
        if let Some(known) = self.known.get(&(cycle, other)) {
            return Ok(&self.moves[known.clone()]);
        }
        self.moves.truncate(self.kept);
        let (pieces, start) = (self.turned(cycle), self.kept);
        let mut outcomes = match other {
            None => self.within(&pieces)?,
            Some(other) => self.between(&pieces, self.cycles.pieces(other).to_vec())?,
        };
        outcomes.iter_mut().for_each(|outcome| outcome.cycles.sort_unstable());
        outcomes.sort_unstable();
        let copies = self.copies(&[cycle]) + self.copies(other.as_slice());
        for alike in outcomes.chunk_by(|a, b| a.cycles == b.cycles && a.factor == b.factor) {
            let (Outcome { cycles, factor, .. }, weight) = (&alike[0], alike.iter().map(|own| own.weight).sum());
            let same_order = self.copies(cycles) == copies;
            self.moves.extend((weight != 0).then(|| Move {
                cycles: cycles.clone(),
                same_order,
                factor: adder.id(factor),
                weight,
            }));
        }
        self.bytes += 64 + (self.moves.len() - start) * (256 + 4 * pieces.len());
        if !alone {
            self.kept = self.moves.len();
            self.known.insert((cycle, other), start..self.kept);
        }
        Ok(&self.moves[start..])
    }

    /// The cycle is `P α O β`.
    fn within(&mut self, pieces: &[Piece]) -> Exact<Vec<Outcome>> {
        let mut outcomes = Vec::from_iter(self.pivot_alone(&pieces[1..])?);
        for at in (2..pieces.len()).step_by(2) {
            self.cycles.check_budget(pieces.len())?;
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
            self.cycles.check_budget(pieces.len() + length)?;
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
