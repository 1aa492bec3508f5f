//! A predicate as a conjunction of plainer ones: factor by factor, and without what is evident.

use itertools::Itertools;
use num_traits::Signed as _;

use super::sign::{Signed, Signs};
use super::{Is, Logic, Predicate, Sign};
use crate::algebra::{Fraction, Monomial, Polynomial};
use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, rotated};
use crate::{Exact, Stop};

impl Logic<'_> {
    /// Together they say the same, where the facts hold. A scalar among them is a polynomial.
    pub fn simplified(&self, predicate: &Predicate) -> Exact<Vec<Predicate>> {
        let mut parts = match predicate {
            _ if self.entails(predicate) => return Ok(Vec::new()),
            Predicate::Size(size, is) => vec![self.of_size(size, *is)],
            Predicate::Form(form, is) if form.shape().is_scalar() && !form.is_zero() => {
                self.of_scalar(&form.scalar(), *is)?
            }
            Predicate::Form(form, Is::Regular) => self.of_regular_matrix(form)?,
            Predicate::Form(form, Is::Zero) => self.of_zero_matrix(form)?,
            _ => vec![predicate.clone()],
        };
        parts.retain(|part| !self.entails(part));
        Ok(parts)
    }

    /// A zero at the edge of the range is a bound.
    fn of_size(&self, size: &Size, is: Is) -> Predicate {
        let is_above_zero = |size: &Size| is == Is::Regular && self.is_at_least(size, &Size::default());
        let edge = [size.clone(), -size].into_iter().find(is_above_zero);
        edge.map_or_else(|| Predicate::of_size(size, is), |size| Predicate::of_size(&size, Is::Positive))
    }

    fn of_regular_matrix(&self, form: &Form) -> Exact<Vec<Predicate>> {
        let mut parts: Vec<_> = self.rank_conditions(form).into_iter().map(Predicate::from).collect();
        match form.only_term() {
            Some((word, scalar)) => {
                parts.extend(self.of_scalar(scalar, Is::Regular)?);
                // A product of square factors is invertible only if each is.
                let blocks = word.split_inclusive(|&letter| *self.alphabet.cols(letter) == form.shape().rows);
                for block in blocks {
                    let regular =
                        |word: &[Letter]| Predicate::Form(Form::of_word(form.shape().clone(), word), Is::Regular);
                    match (block, self.alphabet.meaning(block[0])) {
                        ([_], Meaning::Root(square)) => parts.extend(self.of_regular_matrix(square)?),
                        ([letter], _) => parts.push(regular(&[letter.upright()])),
                        _ => parts.push(regular(block)),
                    }
                }
            }
            None => parts.push(Predicate::Form(form.clone(), Is::Regular)),
        }
        Ok(parts)
    }

    /// A regular factor cancels, and `M M'` is zero only if `M` is.
    fn of_zero_matrix(&self, form: &Form) -> Exact<Vec<Predicate>> {
        if let Some((word, scalar)) = form.only_term()
            && let Some(half) = self.half(word).filter(|_| self.is_not_zero(scalar.numerator()))
        {
            return self.simplified(&Predicate::Form(half, Is::Zero));
        }
        for split in [<[Letter]>::split_first, <[Letter]>::split_last] {
            let factors = form.terms().keys().map(|word| split(word).map(|parts| *parts.0));
            let Ok(Some(letter)) = factors.dedup().exactly_one() else { continue };
            if self.entails(&Predicate::Form(Form::of_word(self.alphabet.shape(&[letter]), &[letter]), Is::Regular)) {
                let rest = form.terms().iter().filter_map(|(word, scalar)| {
                    Some(Form::term(form.shape().clone(), split(word)?.1.into(), scalar.clone()))
                });
                return self.simplified(&Predicate::Form(Form::sum(form.shape(), rest, self.budget)?, Is::Zero));
            }
        }
        Ok(vec![Predicate::Form(form.clone(), Is::Zero)])
    }

    /// The `M` of a word `M M'`.
    fn half(&self, word: &[Letter]) -> Option<Form> {
        let (left, right) = word.split_at(word.len() / 2);
        (!left.is_empty() && *self.alphabet.adjoint(left) == *right)
            .then(|| Form::of_word(self.alphabet.shape(left), left))
    }

    /// Terms of one sign are each zero, and so is a matrix whose norm is.
    fn of_zero_sum(&self, sum: Polynomial) -> Exact<Vec<Predicate>> {
        let is_zero =
            |term: &(Monomial, _)| Predicate::of_scalar(Polynomial::from_iter([term.clone()]), Is::Zero, self.alphabet);
        let has_sign = |negative: bool| {
            sum.terms().iter().all(|(monomial, value)| {
                let signed = Signs(*self).of_monomial(monomial);
                signed.sign != Sign::Unknown && signed.negative == (negative != value.is_negative())
            })
        };
        if let [(monomial, _)] = sum.terms()
            && let [(atom, _)] = *monomial.powers()
            && let word = self.alphabet.word(atom)
            && let Some(half) = (0..word.len()).find_map(|start| self.half(&rotated(word, start)))
        {
            self.simplified(&Predicate::Form(half, Is::Zero))
        } else if sum.terms().len() > 1 && (has_sign(false) || has_sign(true)) {
            sum.terms().iter().map(|term| self.simplified(&is_zero(term))).flatten_ok().collect()
        } else {
            self.without_root(sum, Is::Zero)
        }
    }

    fn of_scalar(&self, scalar: &Fraction, is: Is) -> Exact<Vec<Predicate>> {
        let parts = scalar.numerator().fully_factored(self.budget)?;
        let atoms = parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
        let above = parts.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
        let below = scalar.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
        let (mut found, mut rest) = (Vec::new(), Polynomial::constant(parts.constant.signum()));
        for (factor, exponent) in atoms.chain(above).chain(below) {
            if matches!(is, Is::NonNegative | Is::Positive) && !self.is_real(&factor) {
                // To divide by it turns the phase as multiplying by its conjugate does.
                let factor = if exponent > 0 { Some(factor) } else { self.conjugate(&factor) };
                let factor = factor.ok_or_else(|| Stop::unsupported("the sign of a complex quotient is not known"))?;
                rest = rest.times(&factor.pow(exponent.unsigned_abs(), self.budget)?, self.budget)?;
                continue;
            }
            let Signed { sign, negative } = Signs(*self).of_sum(&factor);
            // What is divided by is not zero.
            let may_vanish = exponent > 0 && sign != Sign::Positive && !self.is_not_zero(&factor);
            let changes_sign = exponent % 2 != 0 && sign == Sign::Unknown;
            if may_vanish && matches!(is, Is::Regular | Is::Positive) && (is == Is::Regular || !changes_sign) {
                found.extend(self.without_root(factor.clone(), Is::Regular)?);
            }
            let power = match is {
                Is::Regular => 0,
                Is::Zero => u32::from(may_vanish),
                Is::NonNegative if may_vanish => 2 - exponent.unsigned_abs() % 2,
                _ => u32::from(changes_sign),
            };
            rest = rest.times(&factor.pow(power, self.budget)?, self.budget)?;
            rest = if power == 0 && negative && exponent % 2 != 0 { rest.negated() } else { rest };
        }
        found.extend(if is == Is::Zero { self.of_zero_sum(rest)? } else { self.without_root(rest, is)? });
        Ok(found)
    }

    /// With `a > 0` and `b >= 0`, `a sqrt(p) - b` has the sign of `a^2 p - b^2`.
    fn without_root(&self, polynomial: Polynomial, is: Is) -> Exact<Vec<Predicate>> {
        let budget = self.budget;
        if let Some(same) = self.of_same_sign(&polynomial) {
            return self.simplified(&Predicate::of_scalar(same, is, self.alphabet));
        } else if let Some(matrix) = self.matrix_under(&polynomial).filter(|_| is == Is::Regular) {
            return self.simplified(&Predicate::Form(matrix.clone(), is));
        }
        // A power of a scalar is zero just where its base is.
        if let (Is::Regular | Is::Zero, [(monomial, _)]) = (is, polynomial.terms())
            && let [(atom, _)] = *monomial.powers()
            && let Some(base) = self.base(atom)
        {
            return self.simplified(&Predicate::of_scalar(base, is, self.alphabet));
        }
        for (atom, square) in
            polynomial.atoms().into_iter().filter_map(|atom| Some((atom, self.alphabet.radicand(atom)?)))
        {
            let (a, b) = match &polynomial.coefficients(atom)[..] {
                [(1, a)] => (a.clone(), Polynomial::default()),
                [(1, a), (0, b)] => (a.clone(), b.negated()),
                _ => continue,
            };
            let Signed { sign, negative } = Signs(*self).of_sum(&a);
            let is_simpler =
                a.atoms().into_iter().chain(b.atoms()).all(|other| self.alphabet.radicand(other).is_none());
            if is_simpler
                && sign == Sign::Positive
                && self.sign(&if negative { b.negated() } else { b.clone() }.into()) >= Sign::NonNegative
            {
                let squares =
                    square.times(&a.pow(2, budget)?.into(), budget)?.minus(&b.pow(2, budget)?.into(), budget)?;
                return self.simplified(&Predicate::of_scalar(
                    if negative { squares.negated() } else { squares },
                    is,
                    self.alphabet,
                ));
            }
        }
        Ok(vec![match Predicate::of_scalar(polynomial, is, self.alphabet) {
            Predicate::Size(size, is) => self.of_size(&size, is),
            other => other,
        }])
    }
}
