//! A polynomial in sums is a weighted mean of one term over the summed indices, so it has the sign of that term.
//!
//! `tr(f(H) P)` is such a sum, over the eigenvalues of `H`, if `P` is semidefinite. Each factor of a product has an index
//! of its own, and the term is averaged over the ways to give them out.

use indexmap::IndexMap;
use itertools::Itertools;

use super::certificate::{Checker, Proof, demand, rejection};
use super::spectrum::Spectrum;
use crate::Exact;
use crate::algebra::{Atom, Fraction};
use crate::domain::Size;
use crate::form::{Meaning, Slot, Word};
use crate::normal::{Algebra, flattened, open_sum, renamed, selector, sum_over};

#[derive(Clone)]
pub(crate) enum Measure {
    /// On the eigenvalues of a matrix. The bounds are semidefinite functions of it.
    Spectrum(Spectrum, Vec<Proof>),
    /// On an index up to this size.
    Terms(Size),
}

#[derive(Clone)]
pub(crate) struct Average {
    pub measure: Measure,
    /// The sums that are opened. All others are constants.
    pub atoms: Vec<Atom>,
    /// The numbers of the new eigenvalues or indices.
    pub variables: Vec<usize>,
    /// Whether two indices of equal weights are taken to differ, with a term of its own for where they do not.
    pub are_distinct: bool,
}

impl Measure {
    pub fn bounds(&self) -> &[Proof] {
        if let Self::Spectrum(_, bounds) = self { bounds } else { &[] }
    }

    /// The `P` that weighs the terms of an atom, if that is a sum. It is empty for equal weights.
    pub(super) fn weight(&self, algebra: &Algebra, atom: Atom) -> Option<Word> {
        let alphabet = &algebra.alphabet;
        match (self, alphabet.scalar_letter(atom).map(|letter| (letter, alphabet.meaning(letter)))) {
            (Self::Spectrum(spectrum, _), _) => spectrum.weight(algebra, atom),
            (Self::Terms(count), _) if count.is_one() => None,
            (Self::Terms(count), Some((letter, Meaning::Sum { counts, .. }))) => {
                (letter == letter.upright() && counts.contains(count)).then(Word::new)
            }
            (Self::Terms(count), _) => alphabet.word(atom).iter().any(|&it| alphabet.rows(it) == count).then(Word::new),
        }
    }

    fn mass(&self, algebra: &mut Algebra, weight: &Word) -> Exact<Fraction> {
        match self {
            _ if !weight.is_empty() => algebra.trace_of(weight),
            Self::Spectrum(spectrum, _) => Ok(algebra.alphabet.size(&spectrum.0.shape().rows)),
            Self::Terms(count) => Ok(algebra.alphabet.size(count)),
        }
    }

    /// One term of the sum, without its weight.
    fn term(&self, checker: &mut Checker, atom: Atom, variable: usize) -> Exact<Fraction> {
        let count = match self {
            Self::Spectrum(spectrum, _) => return spectrum.term(checker, atom, variable),
            Self::Terms(count) => count,
        };
        let (algebra, slot) = (&mut checker.algebra, Slot::Free(variable));
        if let Some(letter) = algebra.alphabet.scalar_letter(atom) {
            let mut sum = open_sum(algebra, letter)?;
            let index = sum.indices.remove(sum.indices.iter().position(|it| it.1 == *count).ok_or_else(rejection)?);
            let body = renamed(algebra, &sum.body, &[(index.0, slot)])?;
            return Ok(sum_over(algebra, &body, &sum.indices)?.scalar());
        }
        let word = Word::from(algebra.alphabet.word(atom));
        let places = word.iter().positions(|&letter| algebra.alphabet.rows(letter) == count);
        let at = places.min_by_key(|at| (2 * at).abs_diff(word.len())).ok_or_else(rejection)?;
        let (unit, turned) = (selector(algebra, count, slot)?, algebra.word(&[&word[at..], &word[..at]].concat())?);
        let entry = algebra.multiply(&turned, &unit).and_then(|column| algebra.inner(&unit, &column))?;
        Ok(flattened(algebra, &entry.into())?.scalar())
    }
}

impl Average {
    /// The term whose mean is the goal. What is known of the new variables is assumed.
    pub(super) fn term(&self, checker: &mut Checker, goal: &Fraction) -> Exact<Fraction> {
        let mut sums = IndexMap::<Word, Vec<Atom>>::new();
        for &atom in self.atoms.iter().unique() {
            demand(!goal.divisor_atoms().contains(&atom))?;
            sums.entry(self.measure.weight(&checker.algebra, atom).ok_or_else(rejection)?).or_default().push(atom);
        }
        let groups = goal.numerator().grouped(|atom| self.atoms.contains(&atom));
        let mut terms = groups.iter().map(|group| Fraction::from(group.1.clone())).collect_vec();
        let mut unused = &self.variables[..];
        for (weight, atoms) in sums {
            let factors = groups.iter().map(|(monomial, _)| {
                atoms.iter().flat_map(|&atom| vec![atom; monomial.exponent(atom) as usize]).collect_vec()
            });
            let factors = factors.collect_vec();
            let variables =
                unused.split_off(..factors.iter().map(Vec::len).fold(0, usize::max)).ok_or_else(rejection)?;
            if let Measure::Spectrum(spectrum, bounds) = &self.measure {
                variables.iter().try_for_each(|&variable| spectrum.bound(checker, bounds, variable))?;
            }
            for (term, factors) in terms.iter_mut().zip(factors) {
                let product = self.product(checker, &weight, &factors, variables)?;
                *term = checker.algebra.product(term, &product)?;
            }
        }
        let below = goal.with_numerator(crate::algebra::Polynomial::constant(1), &checker.algebra.budget)?;
        checker.algebra.product(&checker.algebra.total(terms)?, &below)
    }

    /// The term whose mean is a product of sums that have the same weight.
    fn product(&self, checker: &mut Checker, weight: &Word, factors: &[Atom], variables: &[usize]) -> Exact<Fraction> {
        let mut mean = |choices: Vec<Vec<&usize>>| {
            let mut sum = Fraction::integer(0);
            for choice in &choices {
                let mut product = Fraction::integer(1);
                for (&atom, &&variable) in factors.iter().zip(choice) {
                    let term = self.measure.term(checker, atom, variable)?;
                    product = checker.algebra.product(&product, &term)?;
                }
                sum = checker.algebra.total([sum, product])?;
            }
            checker.algebra.times_ratio(&sum, 1, choices.len() as i64)
        };
        let apart = mean(variables.iter().permutations(factors.len()).collect())?;
        let is_pair = self.are_distinct && weight.is_empty() && factors.len() == 2 && variables.len() == 2;
        let together = is_pair.then(|| mean(variables.iter().map(|it| vec![it, it]).collect())).transpose()?;
        let algebra = &mut checker.algebra;
        let mass = self.measure.mass(algebra, weight)?;
        let whole = algebra.power(&mass.clone().into(), factors.len() as u32)?.scalar();
        // Of the n^2 pairs, n have one index twice.
        let change = algebra.total(together.into_iter().flat_map(|together| [together, apart.negated()]))?;
        algebra.total([algebra.product(&whole, &apart)?, algebra.product(&mass, &change)?])
    }
}
