//! One trace as the engine sees it: copies of the random letter, and the fixed runs between them.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Field;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::Size;
use crate::exact::Exact;
use crate::exact::form::{Letter, Orientation, Word, least_rotation};
use crate::exact::normal::Algebra;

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

/// A cycle as a cut leaves it: it starts with a mark, and several gaps may follow each. Most stay off the heap.
pub(super) type Pieces = SmallVec<[Piece; 14]>;

/// What a product of traces comes to: cycles that still hold a random letter, and a fixed factor.
#[derive(Clone)]
pub(super) struct Outcome {
    pub cycles: SmallVec<[Pieces; 2]>,
    pub factor: Monomial,
    pub weight: i64,
}

impl Outcome {
    pub fn one() -> Self {
        Self { cycles: SmallVec::new(), factor: Monomial::one(), weight: 1 }
    }

    pub fn times(&self, weight: i64) -> Self {
        let mut cycles = SmallVec::new();
        self.cycles.iter().for_each(|cycle| cycles.push(Pieces::from_slice(cycle)));
        Self { cycles, factor: self.factor.clone(), weight: self.weight * weight }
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
    runs: IndexSet<Word, FxBuildHasher>,
    mirrors: Vec<Piece>,
    /// Marks and gaps in turn, least under rotation and reflection.
    cycles: IndexSet<SmallVec<[Piece; 4]>, FxBuildHasher>,
    /// The atoms that stand in for fixed factors that are not a single term.
    stand_ins: FxHashMap<Fraction, Atom>,
}

impl<'a> Cycles<'a> {
    pub fn new(algebra: &'a mut Algebra, letter: Letter, inverse: Option<Letter>) -> Self {
        let mut mirrors: Vec<Piece> = (0..FIRST_RUN).collect();
        if algebra.alphabet.flipped(letter) != letter {
            mirrors[..CUT as usize].iter_mut().for_each(|mark| *mark ^= Orientation::TRANSPOSED.0);
        }
        let sizes = [algebra.alphabet.rows(letter).clone(), algebra.alphabet.cols(letter).clone(), Size::one()];
        let (runs, cycles, stand_ins) = Default::default();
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
        }
    }

    /// Reading the clock costs more than cutting a short cycle. A long one gives as many outcomes as it has pieces.
    pub fn check_budget(&self, length: usize) -> Exact<()> {
        let bytes = || length.saturating_mul(length * size_of::<Piece>());
        if length > 64 { Ok(self.algebra.budget.admit(bytes())?) } else { Ok(()) }
    }

    pub fn reserve(&mut self, cycles: usize) {
        self.cycles.reserve(cycles);
        self.runs.reserve(cycles);
    }

    pub fn has_inverse(&self) -> bool {
        self.inverse.is_some()
    }

    pub fn pieces(&self, cycle: CycleId) -> &[Piece] {
        &self.cycles[cycle as usize]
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
        gap.checked_sub(FIRST_RUN).map_or((&[], false), |at| (&self.runs[at as usize / 2], at % 2 == 1))
    }

    fn append(&self, word: &mut Word, gap: Piece) {
        match self.run(gap) {
            (run, false) => word.extend_from_slice(run),
            (run, true) => run.iter().rev().for_each(|&letter| word.push(self.algebra.alphabet.flipped(letter))),
        }
    }

    pub fn length(&self, gap: Piece) -> usize {
        self.run(gap).0.len()
    }

    fn empty_gap(&self, size: &Size) -> Piece {
        FIRST_GAP
            + self.sizes.iter().position(|known| known == size).expect("it lies beside the letter or a cut") as Piece
    }

    fn gap(&mut self, word: Word) -> Piece {
        let transposed = self.algebra.alphabet.transposed(&word);
        let order = word.cmp(&transposed);
        let (at, new) = self.runs.insert_full(if order.is_le() { word } else { transposed });
        let upright = FIRST_RUN + 2 * at as Piece;
        if new {
            self.mirrors.extend([upright + Piece::from(order.is_ne()), upright]);
        }
        upright + Piece::from(order.is_gt())
    }

    fn word(&self, gaps: &[Piece]) -> Word {
        let mut word = Word::new();
        gaps.iter().for_each(|&gap| self.append(&mut word, gap));
        word
    }

    /// One gap for several in a row.
    fn joined(&mut self, gaps: &[Piece]) -> Piece {
        match gaps.iter().filter(|&&gap| gap >= FIRST_RUN).at_most_one() {
            Ok(only) => *only.unwrap_or(&gaps[0]),
            Err(_) => self.gap(self.word(gaps)),
        }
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
                _ => pieces.push(self.gap([letter][..].into())),
            }
        }
        self.close(&[&pieces], outcome)
    }

    /// Multiplies `outcome` by the trace of stretches laid end to end. A gap follows each mark.
    pub fn close(&mut self, stretches: &[&[Piece]], outcome: &mut Outcome) -> Exact<()> {
        let mut pieces = Pieces::new();
        stretches.iter().for_each(|stretch| pieces.extend_from_slice(stretch));
        let first = |wanted: fn(&Piece) -> bool| pieces.iter().position(wanted);
        let start = first(|&piece| piece == CUT).or_else(|| first(|&piece| piece < FIRST_GAP));
        pieces.rotate_left(start.unwrap_or(0));
        for part in pieces.chunk_by(|_, &next| next != CUT) {
            if part.iter().all(|&piece| piece >= CUT) {
                outcome.multiply(self.fixed_loop(part.strip_prefix(&[CUT]).unwrap_or(part))?);
            } else {
                outcome.cycles.push(Pieces::from_slice(part));
            }
        }
        Ok(())
    }

    /// The same for all readings of one cycle.
    pub fn id(&mut self, pieces: &[Piece]) -> CycleId {
        let mut cycle = Pieces::new();
        for marked in pieces.chunk_by(|_, &next| next >= FIRST_GAP) {
            cycle.push(marked[0]);
            cycle.push(if let [_, only] = *marked { only } else { self.joined(&marked[1..]) });
        }
        let mut mirror = self.mirrored(&cycle);
        for reading in [&mut cycle, &mut mirror] {
            let start = least_rotation(reading);
            reading.rotate_left(start);
        }
        self.cycles.insert_full(SmallVec::from_slice(cycle.as_slice().min(mirror.as_slice()))).0 as CycleId
    }

    fn fixed_loop(&mut self, gaps: &[Piece]) -> Exact<(Monomial, i64)> {
        let value = match &self.word(gaps)[..] {
            [] => self.algebra.alphabet.size(&self.sizes[(gaps[0] - FIRST_GAP) as usize]),
            word => self.algebra.trace_of(word)?,
        };
        Ok(self.as_term(&value))
    }

    /// A fixed factor as a monomial and a weight so small that a few of them cannot overflow.
    pub fn as_term(&mut self, value: &Fraction) -> (Monomial, i64) {
        let small = value.as_term().and_then(|term| Some((term.0.clone(), i8::try_from(&term.1).ok()?.into())));
        small.or_else(|| value.is_zero().then(|| (Monomial::one(), 0))).unwrap_or_else(|| {
            let atom = *self.stand_ins.entry(value.clone()).or_insert_with(|| self.algebra.alphabet.formal());
            (Monomial::power(atom, 1), 1)
        })
    }

    /// The cycle as a trace again.
    pub fn trace(&mut self, cycle: CycleId) -> Exact<Fraction> {
        let (mut word, alphabet) = (Word::new(), &self.algebra.alphabet);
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
