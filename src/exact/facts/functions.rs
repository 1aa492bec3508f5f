//! What the value of a function says of its argument, and the argument of the value.

use super::sign::{Signed, Signs};
use super::{Is, Logic, Predicate, Sign};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::form::{Form, Letter};
use crate::model::Function;
use crate::point::sign_of_constant;

/// The most terms of a sum on which Cauchy–Schwarz is tried.
const LONGEST: usize = 8;

impl Logic<'_> {
    /// A scalar with the sign of `log(x)`, `sign(x)` or `exp(x) - 1`, or of a multiple of these.
    pub(super) fn of_same_sign(&self, polynomial: &Polynomial) -> Option<Fraction> {
        (self.alphabet.has_functions() && polynomial.terms().len() <= 2).then_some(())?;
        let (monomial, multiple) = polynomial.terms().iter().find(|term| !term.0.is_one())?;
        let [(atom, 1)] = *monomial.powers() else { return None };
        let (function, argument) = self.alphabet.function(atom).filter(|_| self.is_real_atom(atom))?;
        let (rest, one) = (polynomial.plus(&Polynomial::term(monomial.clone(), -multiple)), Fraction::integer(1));
        let same = match function {
            Function::Log if rest.is_zero() => argument.scalar().minus(&one, self.budget).ok()?,
            Function::Sign if rest.is_zero() => argument.scalar(),
            Function::Exp if rest == Polynomial::constant(-multiple) && self.alphabet.is_real_form(argument) => {
                argument.scalar()
            }
            _ => return None,
        };
        // Where a divisor of the closed form alone vanishes, its numerator says nothing.
        let is_regular = |divisor| self.entails(&Predicate::of(divisor, Is::Regular, self.alphabet));
        self.alphabet.divisors(argument).into_iter().all(is_regular).then_some(())?;
        same.times(&Fraction::integer(multiple.clone()), self.budget).ok()
    }

    /// The matrix whose determinant this is, up to a number and a conjugate.
    pub(super) fn matrix_under(&self, polynomial: &Polynomial) -> Option<&Form> {
        let [(monomial, _)] = polynomial.terms() else { return None };
        let [(atom, _)] = *monomial.powers() else { return None };
        self.alphabet.function(atom).filter(|found| found.0 == Function::Determinant).map(|found| found.1)
    }

    /// Whether the matrix's determinant has been given a strict sign.
    pub(super) fn has_signed_determinant(&self, matrix: &Form) -> bool {
        let is_it = |atom| self.alphabet.function(atom) == Some((Function::Determinant, matrix));
        self.alphabet.has_functions()
            && self.facts.signs.iter().any(|(&atom, signed)| signed.sign == Sign::Positive && is_it(atom))
    }
}

impl Signs<'_> {
    pub(super) fn by_function(self, polynomial: &Polynomial) -> Sign {
        if !self.0.alphabet.has_functions() {
            return Sign::Unknown;
        }
        match sign_of_constant(self.0, polynomial) {
            Some(sign) if sign.is_gt() => Sign::Positive,
            _ => self.0.of_same_sign(polynomial).map_or(Sign::Unknown, |same| self.of_scalar(&same)),
        }
    }

    /// Of a real atom that is the value of a function.
    pub(super) fn of_value(self, atom: Atom) -> Signed {
        let itself = Polynomial::atom(atom);
        match self.0.matrix_under(&itself) {
            Some(matrix) => self.of_form(matrix).into(),
            None => match self.by_function(&itself) {
                Sign::Unknown => Signed { sign: self.by_function(&itself.negated()), negative: true },
                sign => sign.into(),
            },
        }
    }

    /// A real `(u' P v)^2` is at most `(u' P u)(v' P v)`, for a semidefinite `P` or none. `arccos` of a cosine needs that.
    pub(super) fn by_cauchy_schwarz(self, polynomial: &Polynomial) -> Sign {
        let Logic { alphabet, budget, .. } = self.0;
        let in_atom = |atom: Atom| {
            let word = Some(alphabet.word(atom))
                .filter(|word| word.len() > 1 && word.iter().all(|&it| alphabet.is_real(it)))?;
            let [(2, weight), (0, rest)] = &polynomial.coefficients(atom)[..] else { return None };
            (self.termwise(&weight.negated()) != Sign::Unknown).then_some(())?;
            let splits = (1..word.len()).flat_map(|at| [(at, at), (at, at + 1)]).filter(|split| split.1 < word.len());
            splits.filter(|&(start, end)| self.of_word(&word[start..end]) != Sign::Unknown).find_map(|(start, end)| {
                let square = |left: &[Letter], right: &[Letter]| {
                    let atom = alphabet.find_plain_trace(&[left, &word[start..end], right].concat())?;
                    Some(Monomial::power(atom, 1))
                };
                let (left, right) = (&word[..start], &word[end..]);
                let bound =
                    square(left, &alphabet.transposed(left))?.times(&square(&alphabet.transposed(right), right)?);
                let least = Some(rest.plus(&weight.scaled(&bound, &1.into()))).filter(|_| budget.spend(20).is_ok())?;
                if least.is_zero() { Some(Sign::NonNegative) } else { Some(self.termwise(&least)) }
            })
        };
        let squared = polynomial.powers().filter(|power| power.1 == 2 && polynomial.terms().len() <= LONGEST);
        squared.filter_map(|power| in_atom(power.0)).max().unwrap_or(Sign::Unknown)
    }
}
