//! Functions of one matrix commute, so the words that differ only in those add up to a product.
//!
//! Such a word is a skeleton of other letters, with a rational function in each gap. Each gap has its own variable.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::search::{Local, Search, cost};
use super::term::{Sort, factors};
use crate::Exact;
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::closed_form::coefficient::product;
use crate::form::{Form, Letter, Meaning, Word, rotated};
use crate::notation::Formula;

const MOST_GENERATORS: usize = 6;
const LONGEST_WORD: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ends {
    Open,
    /// At size 1, so that it equals its transpose.
    Closed,
    /// In a trace. The first gap is the last one too.
    Joined,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Skeleton {
    letters: Word,
    ends: Ends,
}

impl Search<'_> {
    /// Chooses the matrices to collect functions of: the square letters, and the shortest word of each matrix that is
    /// inverted or was written. Each written piece that is a function of one is remembered.
    pub(super) fn find_generators(&mut self) -> Exact<()> {
        let (alphabet, stand_ins) = (self.alphabet, self.stand_ins);
        let letters = alphabet.letters_of(&stand_ins.form);
        let inverted = letters.iter().filter_map(|&letter| self.inverted(letter)).collect_vec();
        let pieces =
            stand_ins.pieces.iter().filter(|piece| piece.form.shape().is_square() && !piece.form.shape().is_scalar());
        let matrices = inverted.into_iter().chain(pieces.clone().map(|piece| &piece.form));
        let words = matrices
            .filter_map(|matrix| matrix.terms().keys().filter(|word| !word.is_empty()).min_by_key(|word| word.len()));
        let words = words.cloned().chain(letters.iter().map(|&letter| Word::from_slice(&[letter])));
        let is_square =
            |word: &Word| alphabet.shape(word).is_square() && !alphabet.shape(word).is_scalar() && self.is_plain(word);
        self.generators = words.filter(is_square).unique().take(MOST_GENERATORS).collect();
        for (generator, piece) in self.generators.clone().iter().cartesian_product(pieces) {
            if let Some(value) = self.function(&piece.form, generator, 0)? {
                self.learn(value, piece.name.clone());
            }
        }
        Ok(())
    }

    fn inverted(&self, letter: Letter) -> Option<&Form> {
        match self.alphabet.meaning(letter) {
            _ if letter != letter.upright() => None,
            Meaning::Inverse(matrix) => Some(matrix),
            _ => self.stand_ins.letters.iter().find(|it| it.letter == letter && it.is_inverse).map(|it| &it.matrix),
        }
    }

    /// Whether each letter prints alike, whatever stands beside it.
    fn is_plain(&self, word: &[Letter]) -> bool {
        let is_plain = |&letter: &Letter| {
            !self.alphabet.is_coordinate(letter)
                && !matches!(self.alphabet.meaning(letter), Meaning::Family(_) | Meaning::Sum { .. })
        };
        word.len() <= LONGEST_WORD && word.iter().all(is_plain)
    }

    /// The matrix as a function of the generator, if it is one.
    fn function(&mut self, matrix: &Form, generator: &Word, gap: usize) -> Exact<Option<Fraction>> {
        if *matrix.shape() != self.alphabet.shape(generator) {
            return Ok(None);
        }
        let mut terms = Vec::new();
        for (word, coefficient) in matrix.terms() {
            let (value, []) = self.run(word, generator, gap)? else { return Ok(None) };
            terms.push(value.times(coefficient, self.budget)?);
        }
        Ok(Some(Fraction::sum(terms, self.budget)?).filter(|sum| !sum.is_zero()))
    }

    /// The function of the generator that a word starts with, and the rest of the word.
    fn run<'w>(&mut self, mut word: &'w [Letter], generator: &Word, gap: usize) -> Exact<(Fraction, &'w [Letter])> {
        let mut value = Fraction::integer(1);
        while let Some(&first) = word.first() {
            let (factor, length) = if word.starts_with(generator) {
                (Fraction::atom(self.atom(Local::Variable(generator.clone(), gap))), generator.len())
            } else if let Some(matrix) = self.inverted(first).cloned()
                && let Some(function) = self.function(&matrix, generator, gap)?
            {
                (function.reciprocal(self.budget)?.expect("it is not zero"), 1)
            } else {
                break;
            };
            (value, word) = (value.times(&factor, self.budget)?, &word[length..]);
        }
        Ok((value, word))
    }

    fn reading(&mut self, mut word: &[Letter], generator: &Word) -> Exact<(Word, Fraction)> {
        let (mut letters, mut value) = (Word::new(), Fraction::integer(1));
        loop {
            let (function, rest) = self.run(word, generator, letters.len())?;
            value = value.times(&function, self.budget)?;
            let Some((&letter, later)) = rest.split_first() else { return Ok((letters, value)) };
            letters.push(letter);
            word = later;
        }
    }

    /// Splits a word or a trace into its skeleton and the functions in its gaps. A trace has several readings, so this
    /// averages those with the least skeleton.
    fn skeleton(&mut self, atom: Atom, generator: &Word) -> Exact<Option<(Skeleton, Fraction)>> {
        let alphabet = self.alphabet;
        let (word, ends) = match self.local(atom) {
            Some(Local::Word(word)) => (word.clone(), Ends::Open),
            None if self.sort(atom) == Sort::Trace && alphabet.scalar_letter(atom).is_none() => {
                let word = Word::from_slice(alphabet.word(atom));
                let ends = if alphabet.rows(word[0]).is_one() { Ends::Closed } else { Ends::Joined };
                (word, ends)
            }
            _ => return Ok(None),
        };
        if !self.is_plain(&word) {
            return Ok(None);
        }
        let turned = (ends != Ends::Open).then(|| alphabet.transposed(&word));
        let starts = 0..if ends == Ends::Joined { word.len() } else { 1 };
        let mut readings = Vec::new();
        for (word, start) in [&word].into_iter().chain(&turned).cartesian_product(starts) {
            let (letters, value) = self.reading(&rotated(word, start), generator)?;
            let last = self.atom(Local::Variable(generator.clone(), letters.len()));
            if ends != Ends::Joined || letters.is_empty() || !value.atoms().contains(&last) {
                readings.push((letters, value));
            }
        }
        let least = readings.into_iter().unique().min_set_by_key(|reading| (reading.0.len(), reading.0.clone()));
        let Some(letters) = least.first().map(|reading| reading.0.clone()) else { return Ok(None) };
        let share = Fraction::integer(least.len()).reciprocal(self.budget)?.expect("there is a reading");
        let mean =
            Fraction::sum(least.into_iter().map(|reading| reading.1), self.budget)?.times(&share, self.budget)?;
        Ok(Some((Skeleton { letters, ends }, mean)))
    }

    /// For each generator that shortens it, the fraction with one new atom for each sum of words that is a product.
    pub(super) fn folded(&mut self, scalar: &Fraction) -> Exact<Vec<Fraction>> {
        let mut found = Vec::new();
        for generator in self.generators.clone() {
            let mut members = IndexMap::<Skeleton, FxHashMap<Atom, Fraction>>::new();
            for atom in scalar.numerator().atoms() {
                if let Some((skeleton, value)) = self.skeleton(atom, &generator)? {
                    members.entry(skeleton).or_default().insert(atom, value);
                }
            }
            let mut whole = Fraction::from(scalar.numerator().clone());
            for (skeleton, values) in members.iter().filter(|(_, values)| values.values().any(|value| !value.is_one()))
            {
                whole = self.with_skeleton(&whole, skeleton, values, &generator)?;
            }
            let whole = whole.times(&scalar.with_numerator(Polynomial::constant(1), self.budget)?, self.budget)?;
            found.extend(Some(whole).filter(|whole| whole != scalar));
        }
        Ok(found)
    }

    fn with_skeleton(
        &mut self,
        whole: &Fraction,
        skeleton: &Skeleton,
        values: &FxHashMap<Atom, Fraction>,
        generator: &Word,
    ) -> Exact<Fraction> {
        // The trace of the identity is a dimension.
        let size = self.alphabet.size(self.alphabet.rows(generator[0]));
        let size = size.as_term().filter(|_| skeleton.letters.is_empty() && skeleton.ends == Ends::Joined);
        let size = size
            .filter(|(monomial, value)| monomial.degree() == 1 && *value == 1.into())
            .map(|size| size.0.powers()[0].0);
        let is_other = |atom| !values.contains_key(&atom) && self.sort(atom) != Sort::Parameter;
        let mut parts = Vec::new();
        for (others, sum) in whole.numerator().grouped(is_other) {
            let folded_part = |monomial: &Monomial| monomial.part(|atom| values.contains_key(&atom));
            let terms_with = |is_chosen: &dyn Fn(&Monomial) -> bool| {
                sum.terms().iter().filter(|term| is_chosen(&term.0)).cloned().collect::<Polynomial>()
            };
            let linear = terms_with(&|monomial| matches!(folded_part(monomial).powers(), [(_, 1)]));
            let constant = terms_with(&|monomial| {
                folded_part(monomial).is_one() && size.is_some_and(|size| monomial.exponent(size) > 0)
            });
            let mut best = (0, Fraction::from(sum.clone()));
            for constant in [constant, Polynomial::default()].into_iter().dedup().filter(|_| !linear.is_zero()) {
                let per_entry = size
                    .map_or_else(Polynomial::default, |size| constant.unscaled(&Monomial::power(size, 1), &1.into()));
                let Some(function) = Fraction::from(linear.clone()).substituted(values, self.budget)? else { continue };
                let function = Fraction::sum([function, per_entry.into()], self.budget)?;
                let Some(folded) = self.as_product(&function, skeleton, generator, size)? else { continue };
                let taken = Fraction::from(linear.plus(&constant));
                let saving = cost(&self.written_out(&taken)?).saturating_sub(cost(&self.fraction(&folded)?));
                if saving > best.0 {
                    best = (saving, Fraction::sum([sum.clone().into(), taken.negated(), folded], self.budget)?);
                }
            }
            parts.push(best.1.times(&others.into(), self.budget)?);
        }
        let share = whole.with_numerator(Polynomial::constant(1), self.budget)?;
        Ok(Fraction::sum(parts, self.budget)?.times(&share, self.budget)?)
    }

    /// A scalar times one new atom, if the function is a product of one for each gap, and is more than a sum in a trace.
    /// Under a trace, its size stands only where it was written.
    fn as_product(
        &mut self,
        function: &Fraction,
        skeleton: &Skeleton,
        generator: &Word,
        size: Option<Atom>,
    ) -> Exact<Option<Fraction>> {
        let variables =
            (0..=skeleton.letters.len()).map(|gap| self.atom(Local::Variable(generator.clone(), gap))).collect_vec();
        if function.is_zero() {
            return Ok(None);
        }
        let parts = self.factors(function.numerator())?;
        let atoms = parts.monomial.powers().iter().map(|&(atom, times)| (Polynomial::atom(atom), times));
        let above = parts.factors.iter().map(|(sum, times)| (sum.clone(), *times as i32));
        let below = function.factors().iter().map(|(sum, times)| (sum.clone(), -(*times as i32)));
        let (mut gaps, mut scalar) = (vec![Fraction::integer(1); variables.len()], function.clone());
        for (sum, times) in atoms.chain(above).chain(below) {
            let Ok(gap) = variables.iter().positions(|variable| sum.atoms().contains(variable)).at_most_one() else {
                return Ok(None);
            };
            let Some(gap) = gap else { continue };
            if size.is_some_and(|size| sum.atoms().contains(&size)) && times > 0 && !self.is_known(&sum) {
                return Ok(None);
            }
            let power = Fraction::from(sum).pow(times.unsigned_abs(), self.budget)?;
            let mut pair = [power.reciprocal(self.budget)?.expect("a factor is not zero"), power];
            pair.rotate_left(usize::from(times > 0));
            (gaps[gap], scalar) = (gaps[gap].times(&pair[0], self.budget)?, scalar.times(&pair[1], self.budget)?);
        }
        let (mut written, mut is_compact) = (Vec::new(), skeleton.ends == Ends::Open || parts.factors.len() > 1);
        for (gap, function) in gaps.iter().enumerate() {
            let first = FxHashMap::from_iter([(variables[gap], Fraction::atom(variables[0]))]);
            let function = function.substituted(&first, self.budget)?.expect("a variable is not zero");
            let mut terms = self.gap(&function, &mut scalar)?;
            let is_written = function.numerator().terms().len() > 1 && self.is_known(function.numerator());
            is_compact |= is_written || !function.factors().is_empty() || terms.iter().any(has_power_or_name);
            written.append(&mut terms);
            let end = (gap + 1..gaps.len()).find(|&later| !gaps[later].is_one()).unwrap_or(gaps.len() - 1);
            if gap == 0 || !gaps[gap].is_one() {
                written.extend(self.printer.word(&skeleton.letters[gap..end])?);
            }
        }
        let whole = if written.is_empty() { Formula::Identity } else { product(written) };
        let printed = match skeleton.ends {
            _ if !is_compact || (whole == Formula::Identity && skeleton.ends != Ends::Open) => return Ok(None),
            Ends::Open => Local::Printed(whole, Sort::Matrix),
            Ends::Closed => Local::Printed(whole, Sort::Trace),
            Ends::Joined => Local::Printed(Formula::Trace(Box::new(whole)), Sort::Trace),
        };
        Ok(Some(scalar.times(&Fraction::atom(self.atom(printed)), self.budget)?))
    }

    fn is_known(&self, sum: &Polynomial) -> bool {
        self.known.iter().any(|known| known.value.numerator().primitive() == sum.primitive())
    }

    /// The factors that stand in a gap. What they leave over goes to the scalar.
    fn gap(&mut self, function: &Fraction, scalar: &mut Fraction) -> Exact<Vec<Formula>> {
        let mut terms = self.fraction(function)?;
        if let [only] = &terms[..] {
            let content = Fraction::from(&only.number).times(&only.monomial.clone().into(), self.budget)?;
            let rest = function.times(&content.reciprocal(self.budget)?.expect("a term is not zero"), self.budget)?;
            (*scalar, terms) = (scalar.times(&content, self.budget)?, self.fraction(&rest)?);
        }
        let is_turned = match &terms[..] {
            [only] => only.number < num_rational::BigRational::default(),
            _ => self.orientation(function.numerator(), &terms).0,
        };
        if is_turned {
            (*scalar, terms) = (scalar.negated(), terms.iter().map(super::term::Term::negated).collect());
        }
        Ok(factors(&terms))
    }
}

/// Whether it has the power of a sum, or the name of a `let`.
fn has_power_or_name(formula: &Formula) -> bool {
    match formula {
        Formula::Power { base, .. } if matches!(**base, Formula::Add(_)) => true,
        Formula::Abbreviation(..) => true,
        _ => formula.parts().into_iter().any(has_power_or_name),
    }
}
