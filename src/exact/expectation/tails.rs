//! Means taken in stages give the joint mean only if that exists: an early stage may average a factor with no mean to
//! zero. For an integrand that is not negative the stages cannot mislead, so one that dominates the given one shows it.

use itertools::Itertools;

use super::variables::{is_averaged, is_variable, mentions};
use super::{Integrator, Target, Variable};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::facts::Sign;
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::law::Distribution;
use crate::model::Function;
use crate::normal::Algebra;
use crate::{Exact, Stop};

/// A term from which a rule has averaged a function of one variable.
pub(super) struct Share {
    /// It is not random.
    pub moment: Fraction,
    /// What stood beside the function, and is still to be averaged.
    pub beside: Fraction,
}

impl Integrator<'_> {
    /// What is left to average after a stage. Moments may be zero or cancel, so each factor beside one must have a mean.
    pub(super) fn after_stage(&mut self, mut shares: Vec<Share>, variables: &[Variable]) -> Exact<Fraction> {
        shares.retain(|share| !share.beside.is_zero());
        // A lone factor stays in sight of the next stage.
        if !matches!(&shares[..], [only] if !only.moment.is_zero()) {
            shares.iter().map(|it| &it.beside).unique().try_for_each(|beside| self.require_mean(beside, variables))?;
        }
        let terms: Vec<_> = shares.iter().map(|it| self.algebra.product(&it.beside, &it.moment)).try_collect()?;
        self.algebra.total(terms)
    }

    /// Takes the mean of an integrand that is not negative, only for the conditions under which it is finite.
    pub fn dominating<T>(&mut self, mean: impl FnOnce(&mut Self) -> Exact<T>) -> Exact<T> {
        let before = std::mem::replace(&mut self.is_dominating, true);
        let mean = self.as_part(true, |integrator| integrator.unrecorded(mean));
        self.is_dominating = before;
        mean.map_err(|stop| match stop {
            Stop::Unsupported(_) => unknown_existence(),
            stop => stop.of_one_term(),
        })
    }

    /// Requires that a factor of the integrand has a mean, before another factor is averaged.
    pub(super) fn require_mean(&mut self, factor: &Fraction, variables: &[Variable]) -> Exact<()> {
        if !has_all_moments(self.algebra, factor, variables) {
            let mean = |integrator: &mut Self| integrator.of_scalar(factor.clone(), variables);
            self.as_part(true, |integrator| integrator.unrecorded(mean)).map_err(Stop::of_one_term)?;
        }
        Ok(())
    }
}

pub(crate) fn unknown_existence() -> Stop {
    Stop::unsupported("the mean is not known to exist: a random divisor or exponential may give it heavy tails")
}

/// Whether it grows like a polynomial in the variables, has no pole in them, and has none whose moments may be infinite.
fn has_all_moments(algebra: &Algebra, scalar: &Fraction, variables: &[Variable]) -> bool {
    let (alphabet, form) = (&algebra.alphabet, Form::from(scalar.clone()));
    let is_mild = |part: Letter| match alphabet.meaning(part) {
        Meaning::Root(_) | Meaning::Sum { .. } | Meaning::Function(Function::Sign, _) => true,
        _ if matches!(algebra.law_of(part), Some(Distribution::Noise { .. })) => !is_variable(part, variables),
        _ => !mentions(algebra, &alphabet.parts(part)[1..], variables),
    };
    let mut divisors = alphabet.forms_in(&form).flat_map(|inner| alphabet.divisors(inner));
    alphabet.parts_of(&form).into_iter().all(is_mild)
        && !divisors.any(|divisor| mentions(algebra, &alphabet.parts_of(&divisor), variables))
}

/// The letters in what the form divides by, or takes a pseudo-inverse of.
pub(super) fn in_divisors(alphabet: &Alphabet, form: &Form) -> Vec<Letter> {
    let meanings = alphabet.parts_of(form).into_iter().map(|part| alphabet.meaning(part));
    let under_pinv = meanings.filter(|meaning| matches!(meaning, Meaning::PseudoInverse { .. }));
    let divisors = alphabet.forms_in(form).flat_map(|inner| alphabet.divisors(inner));
    let divisors = divisors.chain(under_pinv.filter_map(|meaning| meaning.argument().cloned()));
    divisors.flat_map(|divisor| alphabet.parts_of(&divisor)).collect()
}

/// The letters in which the form may have a pole, or grow faster than a polynomial.
pub(crate) fn steep_letters(alphabet: &Alphabet, form: &Form) -> Vec<Letter> {
    let functions = [Function::Exp, Function::Gamma, Function::Digamma];
    let values = functions.into_iter().flat_map(|function| alphabet.values_of(function, form));
    values.flat_map(|(_, argument)| alphabet.parts_of(&argument)).chain(in_divisors(alphabet, form)).collect()
}

/// A scalar that is not negative, and that bounds each term of the form up to a factor that is not averaged. A term is
/// `g r` with a `g` that is not negative, and is bounded by `g (1 + |r|^2)`. Divisors that are sums are left out.
pub(crate) fn majorant(algebra: &mut Algebra, form: &Form, over: &[Target]) -> Exact<Fraction> {
    let is_random =
        |alphabet: &Alphabet, word: &[Letter]| alphabet.mentions(word, |it| is_averaged(alphabet, it, over));
    let mut bounds = Vec::new();
    for (word, coefficient) in form.terms() {
        let groups = coefficient.numerator().grouped(|atom| is_random(&algebra.alphabet, algebra.alphabet.word(atom)));
        for (monomial, _) in groups {
            let powers = monomial.powers().iter().map(|&(atom, exponent)| signed_part(algebra, atom, exponent));
            let weight = powers.fold(Monomial::one(), |product, power| product.times(&power));
            let mut rest = Form::from(Fraction::from(monomial.over(&weight)));
            if is_random(&algebra.alphabet, word) {
                rest = algebra.word(word).and_then(|word| algebra.multiply(&rest, &word))?;
            }
            let (weight, square) = (Fraction::from(weight), algebra.squared_norm(&rest)?);
            bounds.extend([algebra.product(&weight, &square)?, weight]);
        }
    }
    algebra.total(bounds.into_iter().unique())
}

/// As much of a power as is known not to be negative.
fn signed_part(algebra: &Algebra, atom: Atom, exponent: i32) -> Monomial {
    if algebra.logic().sign(&Fraction::atom(atom)) >= Sign::NonNegative {
        Monomial::power(atom, exponent)
    } else if algebra.logic().is_real(&Polynomial::atom(atom)) {
        Monomial::power(atom, exponent - exponent.rem_euclid(2))
    } else {
        Monomial::one()
    }
}
