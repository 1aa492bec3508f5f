//! Reads a matrix or a scalar as a quadratic form in white Gaussian letters.

use itertools::Itertools;

use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::form::{Alphabet, Form, Letter, Orientation, Word, rotated};
use crate::normal::Algebra;

/// `coefficient · left · X_first · middle · X_second' · right`. Of a scalar, the trace of that.
#[derive(Clone)]
pub(super) struct Term {
    pub coefficient: Fraction,
    pub left: Word,
    pub first: usize,
    pub middle: Word,
    pub second: usize,
    pub right: Word,
}

pub(super) struct Quadratic {
    /// Each Gaussian letter, in the orientation of `X`.
    pub sides: Vec<Letter>,
    pub terms: Vec<Term>,
}

impl Quadratic {
    /// All ways to read the subject. The letters must not stand inside others.
    pub fn readings(algebra: &Algebra, subject: &Form, letters: &[Letter]) -> Exact<Vec<Self>> {
        let (alphabet, mut readings) = (&algebra.alphabet, Vec::new());
        if !subject.shape().is_scalar() {
            return Ok(Vec::from_iter(Self::of_matrix(alphabet, subject, letters)));
        }
        let sides = |turn: Orientation| {
            let rows = alphabet.rows(alphabet.oriented(letters[0], turn));
            let fitting = |&letter: &Letter| match alphabet.oriented(letter, turn) {
                side if alphabet.rows(side) == rows => side,
                side => alphabet.oriented(side, Orientation::ADJOINT),
            };
            letters.iter().map(fitting).collect_vec()
        };
        for sides in Orientation::ALL.into_iter().map(sides).unique() {
            readings.extend(Self::of_scalar(algebra, &subject.scalar(), sides)?);
        }
        Ok(readings)
    }

    fn of_matrix(alphabet: &Alphabet, matrix: &Form, letters: &[Letter]) -> Option<Self> {
        let is_chosen = |letter: &Letter| letters.contains(&letter.upright());
        let firsts = matrix.terms().keys().filter_map(|word| word.iter().copied().find(is_chosen));
        let sides = firsts.unique_by(|side| side.upright()).collect_vec();
        let terms = matrix.terms().iter().map(|(word, coefficient)| {
            let is_fixed = coefficient.atoms().into_iter().all(|atom| !alphabet.word(atom).iter().any(is_chosen));
            Term::of_word(alphabet, word, &sides, coefficient).filter(|_| is_fixed)
        });
        let terms = terms.collect::<Option<_>>().filter(|_| sides.len() == letters.len())?;
        Some(Self { sides, terms })
    }

    /// A product of traces may be read in several ways, which share its coefficient.
    fn of_scalar(algebra: &Algebra, scalar: &Fraction, sides: Vec<Letter>) -> Exact<Option<Self>> {
        let (alphabet, mut terms) = (&algebra.alphabet, Vec::new());
        let is_chosen = |letter: &Letter| sides.iter().any(|side| side.upright() == letter.upright());
        for (monomial, rest) in scalar.numerator().grouped(|atom| alphabet.word(atom).iter().any(is_chosen)) {
            let whole = scalar.with_numerator(rest, &algebra.budget)?;
            let cycles = cycles(alphabet, &monomial);
            let starts = cycles.iter().flat_map(|cycle| {
                cycle.iter().positions(|letter| sides.contains(letter)).map(|start| rotated(cycle, start))
            });
            let ways = starts.filter_map(|word| Term::of_word(alphabet, &word, &sides, &whole)).collect_vec();
            if ways.is_empty() {
                return Ok(None);
            }
            let share = algebra.product(&whole, &algebra.reciprocal(&Fraction::integer(ways.len()))?)?;
            terms.extend(ways.into_iter().map(|way| Term { coefficient: share.clone(), ..way }));
        }
        Ok(Some(Self { sides, terms }))
    }
}

impl Term {
    fn of_word(alphabet: &Alphabet, word: &[Letter], sides: &[Letter], coefficient: &Fraction) -> Option<Self> {
        let is_chosen = |letter: &Letter| sides.iter().any(|side| side.upright() == letter.upright());
        let [start, end] = word.iter().positions(is_chosen).collect_array()?;
        Some(Self {
            coefficient: coefficient.clone(),
            left: word[..start].into(),
            first: sides.iter().position(|&side| side == word[start])?,
            middle: word[start + 1..end].into(),
            second: sides.iter().position(|&side| alphabet.oriented(side, Orientation::ADJOINT) == word[end])?,
            right: word[end + 1..].into(),
        })
    }
}

/// The words whose trace is the monomial, up to rotation. Two traces are one only if both pass through size 1.
fn cycles(alphabet: &Alphabet, monomial: &Monomial) -> Vec<Word> {
    let ways = |atom| [Word::from(alphabet.word(atom)), alphabet.transposed(alphabet.word(atom))];
    let atoms = match *monomial.powers() {
        [(atom, 1)] => return ways(atom).into(),
        [(atom, 2)] => [atom; 2],
        [(first, 1), (second, 1)] => [first, second],
        _ => return Vec::new(),
    };
    let are_paths = atoms.iter().all(|&atom| alphabet.rows(alphabet.word(atom)[0]).is_one());
    let pairs = ways(atoms[0]).into_iter().cartesian_product(ways(atoms[1])).filter(|_| are_paths);
    pairs.map(|(first, second)| first.into_iter().chain(second).collect()).collect()
}
