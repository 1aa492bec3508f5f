//! One trace as the engine sees it: copies of the random letter, and the fixed runs between them.

use std::mem::take;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Field;
use super::lists::Lists;
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Size;
use crate::form::{Letter, Orientation, least_rotation};
use crate::normal::Algebra;

/// A mark, or a gap: a run of fixed letters, perhaps empty. The first four marks are the letter in each `Orientation`.
pub(super) type Piece = u32;

/// The inverse of a Wishart letter, and next its transpose.
pub(super) const INVERSE: Piece = 4;
/// A passage through size 1. A trace with two of them falls into two.
pub(super) const CUT: Piece = 6;
const FIRST_GAP: Piece = CUT + 1;
/// The first gap that is not empty.
const FIRST_RUN: Piece = FIRST_GAP + 3;

/// Whether the piece is a copy of the letter that is being integrated.
pub(super) fn is_copy(piece: &Piece) -> bool {
    *piece < INVERSE
}

/// A position in the list of canonical cycles.
pub(super) type CycleId = u32;

/// A stretch of a cycle. Most stay off the heap.
pub(super) type Pieces = SmallVec<[Piece; 14]>;

/// What a product of traces comes to: cycles that still hold a random letter, and a fixed factor.
pub(super) struct Outcome {
    pub cycles: SmallVec<[CycleId; 2]>,
    pub factor: Monomial,
    pub weight: i64,
}

impl Outcome {
    pub fn new(weight: i64) -> Self {
        Self { cycles: SmallVec::new(), factor: Monomial::one(), weight }
    }

    pub fn multiply(&mut self, (factor, weight): (Monomial, i64)) {
        self.factor = if self.factor.is_one() { factor } else { self.factor.times(&factor) };
        self.weight *= weight;
    }
}

pub(super) struct Cycles<'a> {
    pub algebra: &'a mut Algebra,
    /// Of the letter's law.
    pub field: Field,
    letter: Letter,
    inverse: Option<Letter>,
    /// The size of each empty gap: the letter's rows, its columns, and 1.
    sizes: [Size; 3],
    /// The other gaps, each stored for itself and its transpose, which is the next piece.
    /// They are not simplified, so that the recursion is exact for free letters.
    runs: Lists<Letter>,
    mirrors: Vec<Piece>,
    /// Marks and gaps in turn, least under rotation and reflection.
    cycles: Lists<Piece>,
    /// The atoms that stand in for fixed factors that are not a single term.
    stand_ins: FxHashMap<Fraction, Atom>,
    /// The trace of each empty gap, once it has been met.
    loops: [Option<(Monomial, i64)>; 3],
    /// Room to work in, so that a cut allocates nothing.
    joined: Vec<Piece>,
    readings: Vec<Piece>,
    word: Vec<Letter>,
}

impl<'a> Cycles<'a> {
    pub fn new(algebra: &'a mut Algebra, letter: Letter, inverse: Option<Letter>) -> Self {
        let mut mirrors: Vec<Piece> = (0..FIRST_RUN).collect();
        if algebra.alphabet.flipped(letter) != letter {
            mirrors[..CUT as usize].iter_mut().for_each(|mark| *mark ^= Orientation::TRANSPOSED.0);
        }
        let sizes = [algebra.alphabet.rows(letter).clone(), algebra.alphabet.cols(letter).clone(), Size::one()];
        let (runs, cycles, stand_ins, loops, joined, readings, word) = Default::default();
        Self {
            field: Field::of(&algebra.alphabet, letter),
            algebra,
            letter,
            inverse,
            sizes,
            runs,
            mirrors,
            cycles,
            stand_ins,
            loops,
            joined,
            readings,
            word,
        }
    }

    /// Reading the clock costs more than cutting a short cycle. A long one gives as many outcomes as it has pieces.
    pub fn check_budget(&self, length: usize) -> Exact<()> {
        let bytes = || length.saturating_mul(length * size_of::<Piece>());
        if length > 64 { Ok(self.algebra.budget.admit(bytes())?) } else { Ok(()) }
    }

    /// With the traces that it may have added to the alphabet.
    pub fn bytes(&self) -> usize {
        self.runs.bytes() + self.cycles.bytes() + 8 * self.mirrors.len() + 128 * self.algebra.alphabet.atoms().len()
    }

    pub fn pieces(&self, cycle: CycleId) -> &[Piece] {
        self.cycles.get(cycle)
    }

    pub fn mirror(&self, piece: Piece) -> Piece {
        self.mirrors[piece as usize]
    }

    pub fn mirrored(&self, pieces: &[Piece]) -> Pieces {
        let mut mirrored = Pieces::from_slice(pieces);
        mirrored.reverse();
        mirrored.iter_mut().for_each(|piece| *piece = self.mirror(*piece));
        mirrored
    }

    /// The stored run of a gap, and whether the gap is its transpose.
    fn run(&self, gap: Piece) -> (&[Letter], bool) {
        gap.checked_sub(FIRST_RUN).map_or((&[], false), |at| (self.runs.get(at / 2), at % 2 == 1))
    }

    fn append(&self, word: &mut Vec<Letter>, gap: Piece) {
        match self.run(gap) {
            (run, false) => word.extend_from_slice(run),
            (run, true) => word.extend(run.iter().rev().map(|&letter| self.algebra.alphabet.flipped(letter))),
        }
    }

    pub fn length(&self, gap: Piece) -> usize {
        self.run(gap).0.len()
    }

    fn empty_gap(&self, size: &Size) -> Piece {
        FIRST_GAP
            + self.sizes.iter().position(|known| known == size).expect("it lies beside the letter or a cut") as Piece
    }

    /// The gap that has the letters in `word`.
    fn gap(&mut self) -> Piece {
        let (length, known) = (self.word.len(), self.runs.len());
        self.word.extend_from_within(..);
        let (word, transposed) = self.word.split_at_mut(length);
        transposed.iter_mut().zip(word.iter().rev()).for_each(|(to, &from)| *to = self.algebra.alphabet.flipped(from));
        let order = word.cmp(&transposed);
        let upright = FIRST_RUN + 2 * self.runs.number(if order.is_le() { word } else { transposed });
        if self.runs.len() > known {
            self.mirrors.extend([upright + Piece::from(order.is_ne()), upright]);
        }
        upright + Piece::from(order.is_gt())
    }

    /// Sets `word` to the letters of these gaps.
    fn spell(&mut self, gaps: &[Piece]) {
        let mut word = take(&mut self.word);
        word.clear();
        gaps.iter().for_each(|&gap| self.append(&mut word, gap));
        self.word = word;
    }

    /// One gap for several in a row.
    fn merged(&mut self, gaps: &[Piece]) -> Piece {
        if let Ok(only) = gaps.iter().filter(|&&gap| gap >= FIRST_RUN).at_most_one() {
            return *only.unwrap_or(&gaps[0]);
        }
        self.spell(gaps);
        self.gap()
    }

    /// Multiplies `outcome` by the trace of a word.
    pub fn read(&mut self, word: &[Letter], outcome: &mut Outcome) -> Exact<()> {
        let mut pieces = Vec::new();
        for &letter in word {
            let alphabet = &self.algebra.alphabet;
            if alphabet.rows(letter).is_one() {
                pieces.extend([CUT, self.empty_gap(&Size::one())]);
            }
            match letter {
                _ if letter.upright() == self.letter => {
                    pieces.extend([letter.orientation().0, self.empty_gap(alphabet.cols(letter))])
                }
                _ if Some(letter.upright()) == self.inverse => {
                    pieces.extend([INVERSE + letter.orientation().0, self.empty_gap(alphabet.cols(letter))])
                }
                _ => {
                    self.word.clear();
                    self.word.push(letter);
                    pieces.push(self.gap());
                }
            }
        }
        self.close(&[&pieces], outcome)
    }

    /// Multiplies `outcome` by the trace of stretches laid end to end. A gap follows each mark.
    pub fn close(&mut self, stretches: &[&[Piece]], outcome: &mut Outcome) -> Exact<()> {
        let mut pieces = take(&mut self.joined);
        pieces.clear();
        stretches.iter().for_each(|stretch| pieces.extend_from_slice(stretch));
        let cut = if pieces.contains(&CUT) { pieces.iter().position(|&piece| piece == CUT) } else { None };
        let start = cut.or_else(|| pieces.iter().position(|&piece| piece < FIRST_GAP)).unwrap_or(0);
        pieces.extend_from_within(..start);
        for part in pieces[start..].chunk_by(|_, &next| next != CUT) {
            if part.iter().all(|&piece| piece >= CUT) {
                outcome.multiply(self.fixed_loop(part.strip_prefix(&[CUT]).unwrap_or(part))?);
            } else {
                outcome.cycles.push(self.id(part));
            }
        }
        self.joined = pieces;
        Ok(())
    }

    /// The same for all readings of one cycle. It starts with a mark, and several gaps may follow each.
    fn id(&mut self, pieces: &[Piece]) -> CycleId {
        self.readings.clear();
        for marked in pieces.chunk_by(|_, &next| next >= FIRST_GAP) {
            let gap = if let [_, only] = *marked { only } else { self.merged(&marked[1..]) };
            self.readings.extend_from_slice(&[marked[0], gap]);
        }
        // Each reading stands twice, so that all its rotations are slices.
        let length = self.readings.len();
        self.readings.extend_from_within(..);
        self.readings.extend_from_within(..length);
        let (mirrors, backwards) = (&self.mirrors[..], &mut self.readings[2 * length..]);
        backwards.reverse();
        backwards.iter_mut().for_each(|piece| *piece = mirrors[*piece as usize]);
        self.readings.extend_from_within(2 * length..);
        let (forwards, backwards) = self.readings.split_at(2 * length);
        let [forwards, backwards] =
            [forwards, backwards].map(|twice| &twice[least_rotation(&twice[..length])..][..length]);
        self.cycles.number(forwards.min(backwards))
    }

    fn fixed_loop(&mut self, gaps: &[Piece]) -> Exact<(Monomial, i64)> {
        if gaps.iter().any(|&gap| gap >= FIRST_RUN) {
            self.spell(gaps);
            let value = self.algebra.trace_of(&self.word)?;
            return Ok(self.as_term(&value));
        }
        let size = (gaps[0] - FIRST_GAP) as usize;
        let term = self.loops[size].clone();
        Ok(term.unwrap_or_else(|| {
            let term = self.as_term(&self.algebra.alphabet.size(&self.sizes[size]));
            self.loops[size].insert(term).clone()
        }))
    }

    /// A fixed factor as a monomial and a weight so small that a few of them cannot overflow.
    pub fn as_term(&mut self, value: &Fraction) -> (Monomial, i64) {
        let small = value.as_term().and_then(|term| Some((term.0.clone(), i8::try_from(&term.1).ok()?.into())));
        small.or_else(|| value.is_zero().then(|| (Monomial::one(), 0))).unwrap_or_else(|| {
            let atom = *self.stand_ins.entry(value.clone()).or_insert_with(|| self.algebra.alphabet.formal());
            (Monomial::power(atom, 1), 1)
        })
    }

    /// The cycles as a product of traces again, times a factor.
    pub fn product(&mut self, cycles: &[CycleId], factor: Fraction) -> Exact<Fraction> {
        cycles.iter().try_fold(factor, |product, &cycle| {
            self.trace(cycle).and_then(|trace| self.algebra.product(&product, &trace))
        })
    }

    fn trace(&mut self, cycle: CycleId) -> Exact<Fraction> {
        let (mut word, alphabet) = (Vec::new(), &self.algebra.alphabet);
        for &piece in self.pieces(cycle) {
            match piece {
                ..INVERSE => word.push(alphabet.oriented(self.letter, Orientation(piece))),
                INVERSE..CUT => {
                    word.extend(self.inverse.map(|inverse| alphabet.oriented(inverse, Orientation(piece - INVERSE))))
                }
                CUT => {}
                gap => self.append(&mut word, gap),
            }
        }
        self.algebra.trace_of(&word)
    }

    pub fn stand_ins(&self) -> FxHashMap<Atom, Fraction> {
        self.stand_ins.iter().map(|(value, &atom)| (atom, value.clone())).collect()
    }
}
