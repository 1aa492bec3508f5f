//! One step of integration by parts, for each ensemble.
//!
//! With the pivot `P_ab` and another copy `O_cd`, the four ends are linked again either in parallel
//! (`a` to `c`, `b` to `d`) or crosswise (`a` to `d`, `c` to `b`). A link is a delta or a copy of the letter.
//! A complex law keeps only the terms in which each index of the letter meets one of its conjugate.

use itertools::Itertools;

use super::cycle::{CUT, Cycles, Outcome, Piece, Pieces, is_copy};
use super::{Ensemble, Field};
use crate::Exact;
use crate::form::Orientation;

#[derive(Clone, Copy)]
struct Relinking {
    crosswise: bool,
    /// The link that starts at `a`, and the one at `b`. A delta is nothing.
    links: [Option<Piece>; 2],
    weight: i64,
}

impl Ensemble {
    fn relinkings(&self, field: Field, pivot: Piece, other: Piece) -> [Option<Relinking>; 2] {
        let (turn, is_real) = (Orientation(pivot ^ other), field == Field::Real);
        let pairing = Relinking { crosswise: turn.is_transposed(), links: [None, None], weight: 1 };
        let exchange = |links, weight| Relinking { crosswise: !turn.is_transposed(), links, weight };
        let self_adjoint = |links, weight| match field {
            Field::Real => [false, true].map(|crosswise| Some(Relinking { crosswise, links, weight })),
            Field::Complex => [Some(exchange(links, weight)), None],
        };
        let both = [Some(pivot), Some(other)];
        match self {
            Self::Gaussian | Self::Sphere { .. } if is_real || turn.is_conjugated() => [Some(pairing), None],
            Self::Gaussian | Self::Sphere { .. } => [None, None],
            Self::Goe => self_adjoint([None, None], 1),
            Self::Wishart { .. } if is_copy(&other) => self_adjoint([Some(pivot), None], 1),
            Self::Wishart { .. } => self_adjoint([None, Some(other)], -1),
            Self::InverseWishart { .. } => self_adjoint(both, 1),
            // The weight times E[O_ab f] is Σ pairings - Σ exchanges of the two copies' column indices.
            Self::Haar { .. } if is_real => [Some(pairing), Some(exchange(both, -1))],
            Self::Haar { .. } => [Some(if turn.is_conjugated() { pairing } else { exchange(both, -1) }), None],
        }
    }
}

/// The positions of the letter and of its inverse.
fn marks(pieces: &[Piece]) -> impl Iterator<Item = usize> {
    pieces.iter().positions(|&piece| piece < CUT)
}

/// One step, on a cycle that starts with its pivot.
pub(super) struct Cut<'a> {
    pub ensemble: &'a Ensemble,
    pub pieces: &'a [Piece],
}

impl Cut<'_> {
    /// The cycle is `P α O β`.
    pub fn within(&self, cycles: &mut Cycles, outcomes: &mut Vec<Outcome>) -> Exact<()> {
        let pieces = self.pieces;
        if let Some(outcome) = self.pivot_alone(cycles)? {
            outcomes.push(outcome);
        }
        for at in marks(pieces).skip(1) {
            cycles.check_budget(pieces.len())?;
            let (alpha, beta) = (&pieces[1..at], &pieces[at + 1..]);
            for relinking in self.ensemble.relinkings(cycles.field, pieces[0], pieces[at]).into_iter().flatten() {
                let ([first, second], mut outcome) = (relinking.links, Outcome::new(relinking.weight));
                if relinking.crosswise {
                    cycles.close(&[first.as_slice(), beta], &mut outcome)?;
                    cycles.close(&[second.as_slice(), alpha], &mut outcome)?;
                } else {
                    let alpha = cycles.mirrored(alpha);
                    cycles.close(&[first.as_slice(), &alpha, second.as_slice(), beta], &mut outcome)?;
                }
                outcomes.push(outcome);
            }
        }
        Ok(())
    }

    /// The term in which a Wishart pivot, or its inverse, becomes the identity.
    fn pivot_alone(&self, cycles: &mut Cycles) -> Exact<Option<Outcome>> {
        let factor = match self.ensemble {
            Ensemble::Wishart { degrees, .. } => Some(cycles.as_term(degrees)),
            Ensemble::InverseWishart { .. } => None,
            _ => return Ok(None),
        };
        let mut outcome = Outcome::new(1);
        factor.into_iter().for_each(|factor| outcome.multiply(factor));
        cycles.close(&[&self.pieces[1..]], &mut outcome)?;
        Ok(Some(outcome))
    }

    /// The cycles are `P α` and `O β`. Copies that a rotation of the second exchanges give the same outcome.
    pub fn between(&self, other: &[Piece], cycles: &mut Cycles, outcomes: &mut Vec<Outcome>) -> Exact<()> {
        let (pivot, alpha, length) = (self.pieces[0], &self.pieces[1..], other.len());
        let repeats = |&shift: &usize| length.is_multiple_of(shift) && other[shift..] == other[..length - shift];
        let period = (2..=length / 2).step_by(2).find(repeats).unwrap_or(length);
        for at in marks(&other[..period]) {
            cycles.check_budget(alpha.len() + length)?;
            for relinking in self.ensemble.relinkings(cycles.field, pivot, other[at]).into_iter().flatten() {
                let ([first, mut second], mut beta) = (relinking.links, Pieces::from_slice(&other[at + 1..]));
                beta.extend_from_slice(&other[..at]);
                if !relinking.crosswise {
                    (beta, second) = (cycles.mirrored(&beta), second.map(|link| cycles.mirror(link)));
                }
                let mut outcome = Outcome::new(relinking.weight * (length / period) as i64);
                cycles.close(&[first.as_slice(), &beta, second.as_slice(), alpha], &mut outcome)?;
                outcomes.push(outcome);
            }
        }
        Ok(())
    }
}
