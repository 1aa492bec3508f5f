//! The pivot of each canonical cycle, and the steps from it, kept for all states that have the cycle.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Ensemble;
use super::cycle::{CycleId, Cycles, Outcome, Pieces, is_copy};
use super::monomials::{MonomialId, Monomials};
use super::surgery::Cut;
use crate::Exact;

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

/// An `Outcome` in canonical form.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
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
    pub monomials: Monomials,
    pivots: Vec<Pivot>,
    moves: Vec<Move>,
    known: FxHashMap<(CycleId, Option<CycleId>), Range<usize>>,
    /// How many moves `known` refers to.
    kept: usize,
    outcomes: Vec<Outcome>,
}

impl<'a> Surgery<'a> {
    pub fn new(cycles: Cycles<'a>, ensemble: &'a Ensemble) -> Self {
        let (pivots, moves, known, outcomes) = Default::default();
        Self { cycles, ensemble, monomials: Monomials::new(), pivots, moves, known, kept: 0, outcomes }
    }

    /// Without the monomials.
    pub fn bytes(&self) -> usize {
        self.cycles.bytes() + 64 * self.known.len() + 2 * (size_of_val(&self.pivots[..]) + size_of_val(&self.moves[..]))
    }

    #[inline]
    pub fn pivot(&mut self, cycle: CycleId) -> Pivot {
        while self.pivots.len() <= cycle as usize {
            self.pivots.push(self.best_pivot(self.pivots.len() as CycleId));
        }
        self.pivots[cycle as usize]
    }

    /// The pivot stands beside the longest run. The step then lengthens that run and no other,
    /// which keeps the number of states small.
    fn best_pivot(&self, cycle: CycleId) -> Pivot {
        let pieces = self.cycles.pieces(cycle);
        let (mut best, mut copies, mut before) = (None::<Pivot>, 0, self.cycles.length(pieces[pieces.len() - 1]));
        for (&[mark, gap], at) in pieces.as_chunks().0.iter().zip((0..).step_by(2)) {
            let after = self.cycles.length(gap);
            if is_copy(&mark) {
                let (run, backwards) = (before.max(after) as u32, before > after);
                if best.is_none_or(|best| (run, !backwards) > (best.run, !best.backwards)) {
                    best = Some(Pivot { copies, run, at, backwards });
                }
                copies += 1;
            }
            before = after;
        }
        Pivot { copies, ..best.unwrap_or_default() }
    }

    pub fn copies(&mut self, cycles: &[CycleId]) -> usize {
        cycles.iter().map(|&cycle| self.pivot(cycle).copies as usize).sum()
    }

    /// The cycle read from its pivot, towards the longest run.
    fn turned(&mut self, cycle: CycleId) -> Pieces {
        let (Pivot { at, backwards, .. }, pieces) = (self.pivot(cycle), self.cycles.pieces(cycle));
        let mut turned = Pieces::from_slice(pieces);
        if backwards {
            let (early, late) = pieces.split_at(at as usize + 1);
            let pieces = early.iter().rev().chain(late.iter().rev());
            turned.iter_mut().zip(pieces).for_each(|(to, &from)| *to = self.cycles.mirror(from));
        } else {
            turned.rotate_left(at as usize);
        }
        turned
    }

    /// What replaces `cycle` when its pivot meets its own other copies, or `cycle` and `other` when it meets those.
    /// They are not kept for a cycle that is `alone` in its state, as no state of lower order has it.
    pub fn moves(&mut self, cycle: CycleId, other: Option<CycleId>, alone: bool) -> Exact<&[Move]> {
        if let Some(known) = self.known.get(&(cycle, other)) {
            return Ok(&self.moves[known.clone()]);
        }
        self.moves.truncate(self.kept);
        let (pieces, start, mut outcomes) = (self.turned(cycle), self.kept, std::mem::take(&mut self.outcomes));
        let cut = Cut { ensemble: self.ensemble, pieces: &pieces };
        match other {
            None => cut.within(&mut self.cycles, &mut outcomes)?,
            Some(other) => {
                cut.between(&Pieces::from_slice(self.cycles.pieces(other)), &mut self.cycles, &mut outcomes)?
            }
        }
        let copies = self.copies(&[cycle]) + self.copies(other.as_slice());
        for Outcome { mut cycles, factor, weight } in outcomes.drain(..) {
            cycles.sort_unstable();
            let (same_order, factor) = (self.copies(&cycles) == copies, self.monomials.id(&factor));
            self.moves.push(Move { cycles, same_order, factor, weight });
        }
        self.outcomes = outcomes;
        self.merge_from(start);
        if !alone {
            self.kept = self.moves.len();
            self.known.insert((cycle, other), start..self.kept);
        }
        Ok(&self.moves[start..])
    }

    /// Adds up those of the latest moves that differ only in weight.
    fn merge_from(&mut self, start: usize) {
        let (moves, mut count) = (&mut self.moves[start..], 0);
        moves.sort_unstable();
        for at in 0..moves.len() {
            if let [this, next, ..] = &mut moves[at..]
                && this.factor == next.factor
                && this.cycles == next.cycles
            {
                next.weight += this.weight;
            } else if moves[at].weight != 0 {
                moves.swap(count, at);
                count += 1;
            }
        }
        self.moves.truncate(start + count);
    }
}
