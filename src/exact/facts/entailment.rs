//! Whether a predicate follows from the facts.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::Zero;

use super::sign::Signs;
use super::{Constraint, Facts, Is, Predicate, Sign};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Size};
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::law::Laws;
use crate::model::{Function, Property};

/// The facts, with all that it takes to reason from them. Each answer is true only if it is certain.
#[derive(Clone, Copy)]
pub struct Logic<'a> {
    pub alphabet: &'a Alphabet,
    pub laws: &'a Laws,
    pub facts: &'a Facts,
    pub budget: &'a Budget,
}

impl Logic<'_> {
    /// Whether the predicate holds wherever the facts do and its form is defined.
    pub fn entails(&self, predicate: &Predicate) -> bool {
        match predicate {
            Predicate::Size(size, is) => self.entails_of_size(size, *is),
            Predicate::Form(form, Is::Zero) => form.terms().values().all(|scalar| self.is_zero(scalar.numerator())),
            Predicate::Form(form, Is::Regular) if form.shape().is_scalar() => {
                self.is_not_zero(form.scalar().numerator())
            }
            Predicate::Form(form, Is::Regular) => self.is_invertible(form),
            Predicate::Form(form, Is::NonNegative) => self.definiteness(form) >= Sign::NonNegative,
            Predicate::Form(form, Is::Positive) => self.definiteness(form) == Sign::Positive,
        }
    }

    pub fn refutes(&self, predicate: &Predicate) -> bool {
        match (predicate.negation(), predicate) {
            (Some(negation), _) => self.entails(&negation),
            (None, Predicate::Form(form, Is::Regular | Is::Positive)) if form.is_zero() => true,
            (None, Predicate::Form(form, Is::Zero)) => self.is_invertible(form),
            (None, _) => predicate.is() != Is::Regular && self.entails(&predicate.with(true, Is::Positive)),
        }
    }

    pub fn is_at_least(&self, larger: &Size, smaller: &Size) -> bool {
        larger == smaller || self.entails(&Condition::at_least(larger, smaller).into())
    }

    /// What holds back one member of a family holds back all.
    pub fn constraint(&self, letter: Letter) -> Option<Constraint> {
        let (constraints, owner) = (&self.facts.constraints, self.alphabet.meaning(letter).owner());
        let of_family = || {
            constraints
                .keys()
                .any(|&other| self.alphabet.meaning(other).owner() == owner)
                .then_some(Constraint::Unknown)
        };
        match self.alphabet.meaning(letter) {
            Meaning::Member(..) | Meaning::Family(_) if self.laws.of(self.alphabet, letter).is_none() => of_family(),
            Meaning::Member(..) | Meaning::Family(_) => None,
            _ => constraints.get(&letter).copied(),
        }
    }

    pub fn sign(&self, scalar: &Fraction) -> Sign {
        Signs(*self).of_scalar(scalar)
    }

    /// What the signs of the atoms and the range of the dimensions show.
    pub fn termwise(&self, polynomial: &Polynomial) -> Sign {
        Signs(*self).termwise(polynomial)
    }

    pub fn definiteness(&self, form: &Form) -> Sign {
        Signs(*self).of_form(form)
    }

    fn entails_of_size(&self, size: &Size, is: Is) -> bool {
        let (range, scalar) = (&self.facts.range, || self.alphabet.size(size));
        let is_all_linear = self.facts.bounds.is_empty()
            && self.facts.large.is_empty()
            && size.is_linear()
            && !self.alphabet.is_dependent(size);
        match is {
            Is::Zero if Condition::zero(size).iter().all(|condition| range.implies(condition)) => true,
            Is::Zero => !is_all_linear && self.is_zero(scalar().numerator()),
            Is::Regular => range.and(Condition::zero(size)).is_empty() || self.is_not_zero(scalar().numerator()),
            _ if range.implies(&Condition::non_negative(size)) => true,
            // A size is whole, so it is enough that it exceeds -1.
            _ => !is_all_linear && self.sign(&self.alphabet.size(&(size + 1))) == Sign::Positive,
        }
    }

    /// Whether it is a combination of the equations, as far as dividing by each in turn shows.
    fn is_zero(&self, polynomial: &Polynomial) -> bool {
        let divides = |equation: &Polynomial| {
            matches!(polynomial.divided(&equation.primitive(), self.budget), Ok(Some(_)))
                && equation.content().0.is_one()
        };
        let reduced = |rest: Polynomial, equation: &Polynomial| {
            let main = equation.atoms().into_iter().rfind(|&atom| self.is_not_zero(&equation.leading(atom).1));
            let cleared = rest.unscaled(&rest.content().0.meet(&Default::default()), &1.into());
            main.and_then(|main| cleared.remainder(equation, main, self.budget).ok()).unwrap_or(rest)
        };
        let equations = self.facts.equations.iter();
        equations.clone().rev().fold(polynomial.clone(), reduced).is_zero() || equations.clone().any(divides)
    }

    pub fn is_not_zero(&self, polynomial: &Polynomial) -> bool {
        let signs = Signs(*self);
        let is_evident = |factor: &Polynomial| {
            signs.of_sum(factor).sign == Sign::Positive
                || self.is_stated_not_zero(factor)
                || matches!(factor.atoms()[..], [atom] if factor.terms().len() == 1 && self.has_modulus_one(atom))
                || matches!(factor.terms(), [(monomial, _)] if matches!(*monomial.powers(), [(atom, _)] if self.base(atom).is_some_and(|base| self.is_not_zero(base.numerator()))))
                || self.real_and_imaginary(factor).is_some_and(|(a, b)| self.is_not_zero(&a) || self.is_not_zero(&b))
                || self.of_same_sign(factor).is_some_and(|same| self.is_not_zero(same.numerator()))
                || matches!(factor.terms(), [(monomial, _)] if matches!(*monomial.powers(), [(atom, _)] if matches!(self.alphabet.function(atom), Some((Function::Exp | Function::Gamma, _)))))
                || self.has_no_whole_zero(factor)
                // A polynomial that is not zero has no zeros beyond some point.
                || signs.as_it_grows(factor, |parts| parts.into_iter().find(|part| self.is_not_zero(part))).is_some()
        };
        let by_factors = || {
            polynomial.factored(self.budget).is_ok_and(|parts| {
                let atoms =
                    parts.monomial.powers().iter().filter(|power| power.1 > 0).map(|power| Polynomial::atom(power.0));
                atoms.chain(parts.factors.into_iter().map(|factor| factor.0)).all(|factor| is_evident(&factor))
            })
        };
        !polynomial.is_zero() && (is_evident(polynomial) || by_factors())
    }

    /// Of an atom that is an upright power of a scalar.
    pub(super) fn base(&self, atom: Atom) -> Option<Fraction> {
        let letter = self.alphabet.scalar_letter(atom).filter(|letter| letter.upright() == *letter)?;
        if let Meaning::Power { base, .. } = self.alphabet.meaning(letter) { Some(base.scalar()) } else { None }
    }

    fn has_modulus_one(&self, atom: Atom) -> bool {
        let is_unit = |letter| {
            matches!(self.alphabet.property(letter), Property::Orthonormal { .. } | Property::ComplexOrthogonal)
        };
        self.alphabet.scalar_letter(atom).is_some_and(is_unit)
            || self.laws.is_sign(self.alphabet, self.alphabet.word(atom)) == Some(true)
    }

    pub fn is_stated_not_zero(&self, polynomial: &Polynomial) -> bool {
        let square = || match polynomial.terms() {
            [(monomial, _)] if let [(atom, _)] = *monomial.powers() => self.alphabet.radicand(atom),
            _ => None,
        };
        self.matrix_under(polynomial).is_some_and(|matrix| self.is_invertible(matrix))
            || !self.facts.regular.is_empty()
                && (self.facts.regular.contains(&up_to_a_number(polynomial))
                    || square().is_some_and(|square| self.is_not_zero(square.numerator())))
    }

    fn has_no_whole_zero(&self, polynomial: &Polynomial) -> bool {
        if polynomial.powers().any(|(atom, exponent)| exponent < 0 || self.alphabet.dim(atom).is_none()) {
            return false;
        }
        let (constant, rest): (Vec<_>, Vec<_>) = polynomial.terms().iter().cloned().partition(|term| term.0.is_one());
        let common = Polynomial::from_iter(rest).gcd_with(BigInt::ZERO);
        let is_indivisible = !common.is_zero() && constant.iter().any(|term| !(&term.1 % &common).is_zero());
        is_indivisible
            || self
                .alphabet
                .as_size(polynomial)
                .is_some_and(|size| self.facts.range.and(Condition::zero(&size)).is_empty())
            || self.whole_signs(polynomial).is_some_and(|(_, signs)| signs.iter().all(|place| place.1.is_ne()))
    }

    /// Of a polynomial in one dimension: values from the least up, and its sign at each. It keeps that sign up to the next.
    pub(super) fn whole_signs(&self, polynomial: &Polynomial) -> Option<(DimId, Vec<(BigInt, std::cmp::Ordering)>)> {
        let dim = self.alphabet.dim(polynomial.atoms().into_iter().exactly_one().ok()?)?;
        let (univariate, (least, greatest)) = (polynomial.univariate()?, self.facts.range.bounds(dim));
        let near = univariate.near_roots().into_iter().flat_map(|place| [&place + 1, place]);
        let inside =
            near.filter(|place| *place > least.into() && greatest.is_none_or(|greatest| *place <= greatest.into()));
        let places = inside.chain([least.into()]).sorted().dedup();
        Some((
            dim,
            places.map(|place| (place.clone(), univariate.sign_at(&place).cmp(&num_bigint::Sign::NoSign))).collect(),
        ))
    }

    fn is_invertible(&self, form: &Form) -> bool {
        let is_stated = |form: &Form| self.facts.regular.contains(form) || self.has_signed_determinant(form);
        let is_factor = |&letter: &Letter| {
            let (upright, alphabet) = (letter.upright(), self.alphabet);
            let is_regular = match (alphabet.meaning(letter), alphabet.property(letter)) {
                (Meaning::Inverse(_), _)
                | (_, Property::Positive | Property::Orthonormal { .. } | Property::ComplexOrthogonal) => true,
                (Meaning::Root(inner) | Meaning::Power { base: inner, .. }, _) => self.is_invertible(inner),
                _ => is_stated(&Form::of_word(alphabet.shape(&[upright]), &[upright])),
            };
            is_regular && alphabet.shape(&[letter]).is_square()
        };
        let is_product = form
            .only_term()
            .is_some_and(|(word, scalar)| word.iter().all(is_factor) && self.is_not_zero(scalar.numerator()));
        let is_evident = |form: &Form| is_stated(form) || self.definiteness(form) == Sign::Positive;
        form.shape().is_square() && (is_product || is_evident(form) || is_evident(&form.negated()))
    }
}

pub(super) fn up_to_a_number(polynomial: &Polynomial) -> Form {
    Fraction::from(polynomial.unscaled(&Default::default(), &polynomial.content().1)).into()
}
