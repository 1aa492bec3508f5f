//! At which dimensions a matrix is invertible, or a scalar non-zero, for generic values.
//!
//! A word of unconstrained letters has the rank of its narrowest size: take each letter to be a
//! cut-off identity. A sum is invertible if scaling its letters lets one invertible term outgrow the rest.

use itertools::Itertools;

use super::{Algebra, Form, Letter, Meaning, Sign};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::domain::{Condition, Size};
use crate::exact::Exact;
use crate::exact::law::Distribution;
use crate::model::Property;

/// How many terms are tried as the one that outgrows the others.
const MOST_CANDIDATES: usize = 64;

impl Algebra {
    /// Conditions without which the matrix is singular.
    pub fn rank_conditions(&self, form: &Form) -> Vec<Condition> {
        self.rank_bounds(form).iter().map(|bound| Condition::at_least(bound, &form.shape.rows)).collect()
    }

    fn rank_bounds(&self, form: &Form) -> Vec<Size> {
        if let Some((word, _)) = form.only_term() {
            return self.inner_sizes(word);
        }
        let size = &form.shape.rows;
        let narrow = |word: &[Letter]| self.inner_sizes(word).into_iter().filter(|inner| inner != size).min();
        Vec::from_iter(form.terms.keys().try_fold(Size::default(), |rank, word| Some(&rank + &narrow(word)?)))
    }

    /// The sizes that a word passes through, inside a Wishart letter or a root too.
    fn inner_sizes(&self, word: &[Letter]) -> Vec<Size> {
        word.iter().map(|&letter| self.alphabet.cols(letter).clone()).chain(self.hidden_sizes(word)).unique().collect()
    }

    fn hidden_sizes(&self, word: &[Letter]) -> impl Iterator<Item = Size> {
        word.iter().flat_map(|&letter| match (self.alphabet.meaning(letter), self.law_of(letter)) {
            (Meaning::Root(square), _) => self.rank_bounds(square),
            (_, Some(Distribution::Wishart { degrees, .. })) => vec![degrees.clone()],
            _ => Vec::new(),
        })
    }

    /// True only if it is invertible for some values at every dimension of the range,
    /// given that the inverses inside it exist.
    pub fn is_generically_invertible(&mut self, form: &Form) -> Exact<bool> {
        let closed = self.close(form)?;
        Ok(self.has_dominant_term(closed.numerator(), &form.shape.rows, false)?
            || (form.shape.is_scalar() && self.cannot_cancel(closed.numerator())?))
    }

    /// Whether all terms have one sign where each letter is a cut-off identity, which makes every trace positive.
    fn cannot_cancel(&mut self, sum: &Polynomial) -> Exact<bool> {
        let letters = self.alphabet.letters_of(&Fraction::from(sum.clone()).into());
        let is_plain = letters.iter().all(|&letter| self.alphabet.parts(letter).len() == 1);
        let one_sign = sum.terms().iter().map(|term| term.1.sign()).all_equal_value().is_ok();
        Ok(is_plain && one_sign && self.can_be_identities(&letters)?)
    }

    /// True only if it is positive for some values at every dimension of the range.
    pub fn can_be_positive(&mut self, scalar: &Fraction) -> Exact<bool> {
        let same_sign = scalar.numerator().times(&scalar.denominator(&self.budget)?, &self.budget)?;
        self.has_dominant_term(&same_sign, &Size::one(), true)
    }

    /// The same for a dense set of values. The projections of one rank are not dense among all, nor are
    /// the rotations among the orthogonal matrices.
    pub(super) fn is_densely_invertible(&mut self, form: &Form) -> Exact<bool> {
        let has_frame = |form: &Form| {
            let parts = self.alphabet.parts_of(form);
            parts.iter().any(|&letter| matches!(self.alphabet.property(letter), Property::Orthonormal { .. }))
        };
        let may_cancel = form.only_term().map_or_else(|| has_frame(form), |term| has_frame(&term.1.clone().into()));
        let connected = !self.has_projection(form) && !may_cancel;
        let definite = |word: &[Letter], own| word.is_empty() && self.sign(own) == Sign::Positive;
        let shifted = self.is_semidefinite(form) && form.terms.iter().any(|(word, own)| definite(word, own));
        Ok(shifted || (connected && self.is_generically_invertible(form)?))
    }

    /// Whether a `projection` is in the form, or in the covariance of one of its letters.
    pub fn has_projection(&self, form: &Form) -> bool {
        self.alphabet.parts_of(form).into_iter().any(|letter| {
            let covariances = self.law_of(letter).map(Distribution::covariances).unwrap_or_default();
            self.alphabet.property(letter) == Property::Projection
                || covariances.iter().any(|own| self.has_projection(own))
        })
    }

    fn has_dominant_term(&mut self, sum: &Polynomial, size: &Size, positive: bool) -> Exact<bool> {
        let terms = sum.grouped(|atom| self.alphabet.dim(atom).is_none());
        let scalable = self.scalable_letters(sum)?;
        let degrees = terms.iter().map(|term| scalable.iter().map(|&l| self.degree(&term.0, l)).collect_vec());
        let degrees = degrees.collect_vec();
        let from_both_ends = (0..terms.len()).rev().interleave(0..terms.len()).take(MOST_CANDIDATES);
        for at in from_both_ends {
            self.budget.check()?;
            let (monomial, dims) = (&terms[at].0, Fraction::from(terms[at].1.clone()));
            let signed =
                self.sign(&dims) == Sign::Positive || (!positive && self.sign(&dims.negated()) == Sign::Positive);
            let rivals = rivals(&degrees, at).into_iter().map(|rival| &terms[rival].0).collect_vec();
            let stands_out =
                rivals.len() == 1 || (!positive && size.is_one() && self.are_independent(&rivals, &scalable));
            if signed && stands_out && self.has_full_rank(monomial, size)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The letters that can be scaled freely, and in which each term is homogeneous.
    fn scalable_letters(&mut self, sum: &Polynomial) -> Exact<Vec<Letter>> {
        let letters = self.alphabet.letters_of(&Fraction::from(sum.clone()).into());
        let hidden = letters.iter().flat_map(|&letter| &self.alphabet.parts(letter)[1..]).copied().collect_vec();
        let mut scalable = Vec::new();
        for letter in letters.into_iter().filter(|letter| !hidden.contains(letter)) {
            let named =
                matches!(self.alphabet.meaning(letter), Meaning::Symbol(_) | Meaning::Member(..) | Meaning::Family(_));
            let cone = !matches!(self.alphabet.property(letter), Property::Projection | Property::Orthonormal { .. });
            scalable.extend((named && cone && self.has_full_support(letter)?).then_some(letter));
        }
        Ok(scalable)
    }

    /// How often a letter occurs in a product of traces.
    pub fn degree(&self, monomial: &Monomial, letter: Letter) -> i64 {
        let count = |atom| self.alphabet.word(atom).iter().filter(|own| own.upright() == letter).count() as i64;
        monomial.powers().iter().map(|&(atom, exponent)| count(atom) * i64::from(exponent)).sum()
    }

    /// Products of traces with no more factors than the matrices have rows satisfy no linear relation.
    fn are_independent(&self, monomials: &[&Monomial], free: &[Letter]) -> bool {
        monomials.iter().all(|monomial| {
            let length = Size::literal(free.iter().map(|&letter| self.degree(monomial, letter)).sum());
            let large = |size: &Size| self.range.implies(&Condition::at_least(size, &length));
            monomial.powers().iter().all(|&(atom, exponent)| {
                let word = self.alphabet.word(atom);
                exponent > 0
                    && word.iter().all(|l| free.contains(&l.upright()))
                    && word.iter().map(|&letter| self.alphabet.cols(letter)).all(|size| size.is_one() || large(size))
                    && self.hidden_sizes(word).all(|size| large(&size))
            })
        })
    }

    /// Whether no trace of the monomial vanishes identically, and the word around the hole has full rank.
    fn has_full_rank(&mut self, monomial: &Monomial, size: &Size) -> Exact<bool> {
        for &(atom, _) in monomial.powers() {
            let open = self.around_hole(atom);
            let wide = open
                .iter()
                .flat_map(|word| self.inner_sizes(word))
                .all(|inner| self.range.implies(&Condition::at_least(&inner, size)));
            let word = open.unwrap_or_else(|| self.alphabet.word(atom).into());
            if !wide || !self.can_be_identities(&word)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether all letters in and inside the word can be multiples of a cut-off identity together.
    fn can_be_identities(&mut self, word: &[Letter]) -> Exact<bool> {
        let parts = word.iter().flat_map(|&letter| self.alphabet.parts(letter)).copied().unique().collect_vec();
        let mut frames =
            parts.iter().map(|&l| self.alphabet.property(l)).filter(|p| matches!(p, Property::Orthonormal { .. }));
        let selectors = parts.iter().filter(|&&letter| matches!(self.alphabet.meaning(letter), Meaning::Selector(..)));
        if !frames.all_unique() || !selectors.map(|&letter| self.alphabet.rows(letter)).all_unique() {
            return Ok(false);
        }
        for letter in parts {
            let sum = matches!(self.alphabet.meaning(letter), Meaning::Sum { .. });
            if sum || self.alphabet.property(letter) == Property::Skew || !self.has_full_support(letter)? {
                return Ok(false);
            }
            // Under a root, a sum may cancel and a coefficient may vanish.
            if let Meaning::Root(square) = self.alphabet.meaning(letter) {
                let part = square.only_term().map_or_else(|| square.clone(), |term| term.1.clone().into());
                if !self.is_generically_invertible(&part)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn has_full_support(&mut self, letter: Letter) -> Exact<bool> {
        for covariance in self.law_of(letter).map(Distribution::covariances).unwrap_or_default() {
            let may_vanish = self.alphabet.parts_of(&covariance).iter().any(|part| self.tied.contains(part));
            if may_vanish || !self.is_generically_invertible(&covariance)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The terms that no sequence of scalings separates from the chosen one, with that one.
fn rivals(degrees: &[Vec<i64>], chosen: usize) -> Vec<usize> {
    let mut left = (0..degrees.len()).collect_vec();
    loop {
        let before = left.len();
        for (letter, &own) in degrees[chosen].iter().enumerate() {
            let of = |&term: &usize| degrees[term][letter];
            if left.iter().all(|term| of(term) >= own) || left.iter().all(|term| of(term) <= own) {
                left.retain(|term| of(term) == own);
            }
        }
        if left.len() == before {
            return left;
        }
    }
}
