//! One trace as the engine sees it: copies of the random letter, and the fixed runs between them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Size;
use crate::exact::Exact;
use crate::exact::form::{Algebra, Letter, Word, least_rotation};

/// One of the four marks below, or a gap: a run of fixed letters, perhaps empty.
pub(super) type Piece = u32;

pub(super) const UPRIGHT: Piece = 0;
pub(super) const TRANSPOSED: Piece = 1;
/// The inverse of a Wishart letter.
pub(super) const INVERSE: Piece = 2;
/// A passage through size 1. A trace with two of them falls into two.
const CUT: Piece = 3;
const FIRST_GAP: Piece = 4;

/// A position in the list of canonical cycles.
pub(super) type CycleId = u32;

/// What a trace comes to: cycles that still hold a random letter, and a fixed factor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Outcome {
    pub cycles: SmallVec<[CycleId; 2]>,
    pub factor: Monomial,
    pub weight: i64,
}

impl Outcome {
    pub fn of_weight(weight: i64) -> Self {
        Self { cycles: SmallVec::new(), factor: Monomial::one(), weight }
    }
}

pub(super) struct Cycles<'a> {
    pub algebra: &'a mut Algebra,
    letter: Letter,
    inverse: Option<Letter>,
    /// Gaps are not simplified, so that the recursion is exact for free letters.
    /// The size is that on the left, which is all that tells empty gaps apart.
    gaps: IndexSet<(Word, Size), FxBuildHasher>,
    mirrors: Vec<Piece>,
    joins: FxHashMap<(Piece, Piece), Piece>,
    /// Marks and gaps in turn, least under rotation and reflection.
    cycles: IndexSet<Box<[Piece]>, FxBuildHasher>,
    loops: FxHashMap<Piece, (Monomial, i64)>,
    /// The atoms that stand in for fixed factors that are not a single term.
    stand_ins: FxHashMap<Fraction, Atom>,
}

impl<'a> Cycles<'a> {
    pub fn new(algebra: &'a mut Algebra, letter: Letter, inverse: Option<Letter>) -> Self {
        let symmetric = algebra.alphabet.flipped(letter) == letter;
        let mirrors = vec![if symmetric { UPRIGHT } else { TRANSPOSED }, UPRIGHT, INVERSE, CUT];
        let (gaps, joins, cycles, loops, stand_ins) = Default::default();
        Self { algebra, letter, inverse, gaps, mirrors, joins, cycles, loops, stand_ins }
    }

    pub fn pieces(&self, cycle: CycleId) -> &[Piece] {
        &self.cycles[cycle as usize]
    }

    pub fn mirror(&self, piece: Piece) -> Piece {
        self.mirrors[piece as usize]
    }

    pub fn mirrored(&self, pieces: &[Piece]) -> Vec<Piece> {
        pieces.iter().rev().map(|&piece| self.mirror(piece)).collect()
    }

    fn run(&self, gap: Piece) -> &(Word, Size) {
        &self.gaps[(gap - FIRST_GAP) as usize]
    }

    pub fn length(&self, gap: Piece) -> usize {
        self.run(gap).0.len()
    }

    fn gap(&mut self, word: Word, size: Size) -> Piece {
        let mirror = self.algebra.alphabet.transposed(&word);
        let mirror_size = mirror.first().map_or(&size, |&first| self.algebra.alphabet.rows(first)).clone();
        let (own, new) = self.gaps.insert_full((word, size));
        if new {
            let (other, distinct) = self.gaps.insert_full((mirror, mirror_size));
            self.mirrors.push(other as Piece + FIRST_GAP);
            self.mirrors.extend(distinct.then_some(own as Piece + FIRST_GAP));
        }
        own as Piece + FIRST_GAP
    }

    fn join(&mut self, left: Piece, right: Piece) -> Piece {
        if let Some(&known) = self.joins.get(&(left, right)) {
            return known;
        }
        let (word, size) = self.run(left);
        let joined = self.gap(word.iter().chain(&self.run(right).0).copied().collect(), size.clone());
        self.joins.insert((left, right), joined);
        joined
    }

    /// Multiplies `outcome` by the trace of a word.
    pub fn read(&mut self, word: &[Letter], outcome: &mut Outcome) -> Exact<()> {
        let mut pieces = Vec::new();
        for &letter in word {
            let (rows, cols) = (self.algebra.alphabet.rows(letter).clone(), self.algebra.alphabet.cols(letter).clone());
            if rows.is_one() {
                pieces.extend([CUT, self.gap(Word::new(), rows.clone())]);
            }
            match letter {
                _ if letter.upright() == self.letter => pieces.push(letter.is_transposed().into()),
                _ if Some(letter) == self.inverse => pieces.push(INVERSE),
                _ => pieces.push(self.gap([letter][..].into(), rows)),
            }
            pieces.push(self.gap(Word::new(), cols));
        }
        self.close(&[&pieces], outcome)
    }

    /// Multiplies `outcome` by the trace of stretches laid end to end. A gap follows each mark.
    pub fn close(&mut self, stretches: &[&[Piece]], outcome: &mut Outcome) -> Exact<()> {
        let mut pieces = stretches.concat();
        let start =
            pieces.iter().position(|&piece| piece == CUT).or_else(|| pieces.iter().position(|&p| p < FIRST_GAP));
        pieces.rotate_left(start.unwrap_or(0));
        let mut cycle: Vec<Piece> = Vec::with_capacity(pieces.len());
        for piece in pieces {
            match cycle.last().copied() {
                Some(last) if last >= FIRST_GAP && piece >= FIRST_GAP => {
                    cycle.pop();
                    cycle.push(self.join(last, piece));
                }
                Some(_) if piece == CUT => self.keep(std::mem::replace(&mut cycle, vec![CUT]), outcome)?,
                _ => cycle.push(piece),
            }
        }
        self.keep(cycle, outcome)
    }

    fn keep(&mut self, mut cycle: Vec<Piece>, outcome: &mut Outcome) -> Exact<()> {
        if let [gap] | [CUT, gap] = cycle[..] {
            let (factor, weight) = self.fixed_loop(gap)?;
            outcome.factor = outcome.factor.times(&factor);
            outcome.weight *= weight;
            return Ok(());
        }
        let mut mirror = self.mirrored(&cycle);
        for reading in [&mut cycle, &mut mirror] {
            let start = least_rotation(reading);
            reading.rotate_left(start);
        }
        outcome.cycles.push(self.cycles.insert_full(cycle.min(mirror).into()).0 as CycleId);
        Ok(())
    }

    fn fixed_loop(&mut self, gap: Piece) -> Exact<(Monomial, i64)> {
        if !self.loops.contains_key(&gap) {
            let (word, size) = self.run(gap).clone();
            let value =
                if word.is_empty() { self.algebra.alphabet.size(&size) } else { self.algebra.trace_of(&word)? };
            let term = self.as_term(value);
            self.loops.insert(gap, term);
        }
        Ok(self.loops[&gap].clone())
    }

    /// A fixed factor as a monomial and a weight so small that a few of them cannot overflow.
    pub fn as_term(&mut self, value: Fraction) -> (Monomial, i64) {
        let small = value.as_term().and_then(|term| Some((term.0.clone(), i8::try_from(&term.1).ok()?.into())));
        small.or_else(|| value.is_zero().then(|| (Monomial::one(), 0))).unwrap_or_else(|| {
            let atom = *self.stand_ins.entry(value).or_insert_with(|| self.algebra.alphabet.formal());
            (Monomial::power(atom, 1), 1)
        })
    }

    /// The cycle as a trace again.
    pub fn trace(&mut self, cycle: CycleId) -> Exact<Fraction> {
        let (mut word, flipped) = (Word::new(), self.algebra.alphabet.flipped(self.letter));
        for &piece in self.pieces(cycle) {
            match piece {
                UPRIGHT => word.push(self.letter),
                TRANSPOSED => word.push(flipped),
                INVERSE => word.extend(self.inverse),
                CUT => {}
                gap => word.extend_from_slice(&self.run(gap).0),
            }
        }
        self.algebra.trace_of(&word)
    }

    pub fn stand_ins(&self) -> FxHashMap<Atom, Fraction> {
        self.stand_ins.iter().map(|(value, &atom)| (atom, value.clone())).collect()
    }
}
