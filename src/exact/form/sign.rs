//! Signs that are evident from a form, over the whole range.

use itertools::Itertools;
use num_traits::Signed;

use super::trace::rotated;
use super::{Algebra, Form, Letter, Meaning};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::{Condition, Size};
use crate::exact::law::Distribution;
use crate::model::Property;

/// A product is as evident as its least evident factor, so the order is that of strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    Unknown,
    NonNegative,
    Positive,
}

/// A polynomial's sign, and whether that is the sign of its negative.
type Turned = (Sign, bool);

fn multiply(factors: impl Iterator<Item = (Turned, u32)>) -> Turned {
    factors.fold((Sign::Positive, false), |product, ((sign, negative), exponent)| match exponent % 2 {
        0 => (product.0.min(sign.max(Sign::NonNegative)), product.1),
        _ => (product.0.min(sign), product.1 != negative),
    })
}

impl Algebra {
    /// The sign of a scalar wherever it is defined.
    pub fn sign(&self, scalar: &Fraction) -> Sign {
        if scalar.is_zero() {
            return Sign::NonNegative;
        }
        let below = multiply(scalar.factors().iter().map(|(factor, exponent)| (self.turned(factor), *exponent)));
        match self.turned(scalar.numerator()) {
            (sign, negative) if negative == below.1 && below.0 != Sign::Unknown => sign,
            _ => Sign::Unknown,
        }
    }

    fn turned(&self, polynomial: &Polynomial) -> Turned {
        let whole = self.turned_termwise(polynomial);
        let Some(Ok(parts)) = (whole.0 == Sign::Unknown).then(|| polynomial.factored(&self.budget)) else {
            return whole;
        };
        let term = (self.sign_of_monomial(&parts.monomial), parts.constant.is_negative());
        let factors = parts.factors.iter().map(|(factor, exponent)| (self.turned_termwise(factor), *exponent));
        multiply(factors.chain([(term, 1)]))
    }

    fn turned_termwise(&self, polynomial: &Polynomial) -> Turned {
        match self.sign_of_sum(polynomial) {
            Sign::Unknown => (self.sign_of_sum(&polynomial.negated()), true),
            sign => (sign, false),
        }
    }

    fn sign_of_sum(&self, polynomial: &Polynomial) -> Sign {
        let mut strongest = Sign::NonNegative;
        for (monomial, dims) in polynomial.grouped(|atom| self.alphabet.dim(atom).is_none()) {
            match self.sign_of_monomial(&monomial).min(self.sign_in_dims(&dims)) {
                Sign::Unknown => return Sign::Unknown,
                sign => strongest = strongest.max(sign),
            }
        }
        strongest
    }

    fn sign_in_dims(&self, polynomial: &Polynomial) -> Sign {
        if polynomial.terms().iter().all(|term| term.1.is_positive()) {
            return Sign::Positive;
        }
        let polynomial = polynomial.unscaled(&polynomial.content().0, &1.into());
        match self.alphabet.as_size(&polynomial) {
            Some(size) if self.range.implies(&Condition::at_least(&size, &Size::one())) => Sign::Positive,
            Some(size) if self.range.implies(&Condition::non_negative(&size)) => Sign::NonNegative,
            Some(_) => Sign::Unknown,
            None => self.sign_above_least(polynomial).unwrap_or(Sign::Unknown),
        }
    }

    /// Counts each dimension from its least value, and looks for coefficients of one sign.
    fn sign_above_least(&self, polynomial: Polynomial) -> Option<Sign> {
        let shifted = |atom: Atom| {
            let least = self.range.bounds(self.alphabet.dim(atom)?).0;
            Some((atom, Polynomial::atom(atom).plus(&Polynomial::constant(least)).into()))
        };
        let values = polynomial.atoms().into_iter().map(shifted).collect::<Option<_>>()?;
        let shifted = Fraction::from(polynomial).substituted(&values, &self.budget).ok()??;
        let terms = shifted.numerator().terms();
        let strict = terms.iter().any(|term| term.0.is_one());
        terms.iter().all(|term| term.1.is_positive()).then_some(if strict { Sign::Positive } else { Sign::NonNegative })
    }

    fn sign_of_monomial(&self, monomial: &Monomial) -> Sign {
        let powers = monomial.powers().iter().map(|&(atom, exponent)| (self.sign_of_atom(atom), exponent));
        multiply(powers.map(|(sign, exponent)| ((sign, false), exponent.unsigned_abs()))).0
    }

    fn sign_of_atom(&self, atom: Atom) -> Sign {
        match self.alphabet.word(atom) {
            _ if self.alphabet.dim(atom).is_some() => Sign::Positive,
            [] => Sign::Unknown,
            &[letter] => self.sign_of_letter(letter),
            // The trace of a product of two semidefinite matrices.
            word => {
                let splits = (0..word.len().min(32)).cartesian_product(0..2);
                let signs = splits.map(|(start, split)| {
                    let word = rotated(word, start);
                    self.sign_of_word(&word[..split]).min(self.sign_of_word(&word[split..]))
                });
                signs.max().unwrap_or(Sign::Unknown)
            }
        }
    }

    /// The definiteness of a word `u P u'`.
    fn sign_of_word(&self, word: &[Letter]) -> Sign {
        if *self.alphabet.transposed(word) != *word {
            return Sign::Unknown;
        }
        let (outer, middle) = word[..word.len().div_ceil(2)].split_at(word.len() / 2);
        let outer = outer.iter().map(|&letter| self.sign_of_letter(letter).max(Sign::NonNegative));
        outer.chain(middle.iter().map(|&letter| self.sign_of_letter(letter))).fold(Sign::Positive, Sign::min)
    }

    fn sign_of_letter(&self, letter: Letter) -> Sign {
        match (self.alphabet.meaning(letter), self.alphabet.property(letter)) {
            (_, Property::Positive) => Sign::Positive,
            (_, Property::Projection) => Sign::NonNegative,
            (Meaning::Root(square), _) => self.definiteness(square).max(Sign::NonNegative),
            _ if matches!(self.law_of(letter), Some(Distribution::Wishart { .. })) => Sign::NonNegative,
            _ => Sign::Unknown,
        }
    }

    pub fn definiteness(&self, form: &Form) -> Sign {
        let signs = form.terms.iter().map(|(word, own)| self.sign_of_word(word).min(self.sign(own))).collect_vec();
        if signs.contains(&Sign::Unknown) {
            Sign::Unknown
        } else {
            signs.into_iter().fold(Sign::NonNegative, Sign::max)
        }
    }

    pub(super) fn is_semidefinite(&self, form: &Form) -> bool {
        self.definiteness(form) != Sign::Unknown
    }
}
