//! The values of functions, and what is certain of a value that is not algebraic.

use std::cmp::Ordering;

use num_traits::ToPrimitive;

use super::{Evaluator, Valuation};
use crate::algebra::{Atom, Enclosure, Fraction, Interval, Matrix, Number, Polynomial, Surd};
use crate::domain::Size;
use crate::facts::{Is, Logic};
use crate::form::{Form, Letter, Meaning};
use crate::law::Distribution;
use crate::model::Function;
use crate::normal::calculus;

/// The steps that one series counts as.
const SERIES_STEPS: usize = 1500;

impl<T: Number> Evaluator<'_, T> {
    pub(super) fn applied(&mut self, function: Function, argument: &Form) -> Option<T> {
        let matrix = self.form(argument)?;
        if function == Function::Determinant {
            return matrix.determinant(self.budget);
        } else if function == Function::OpNorm {
            return T::norm_of(&matrix, self.budget);
        }
        let value = matrix[(0, 0)].enclosed();
        let whole = Surd::from_enclosure(&value).and_then(|exact| exact.as_rational()).filter(|it| it.is_integer());
        let enclosure = match (function, whole.and_then(|whole| whole.to_i64())) {
            (Function::Sign, Some(0)) if self.may_jump(argument) => return None,
            (Function::Sign, _) => Enclosure::small(value.sign()? as i64),
            (Function::Exp, Some(0)) => Enclosure::small(1),
            (Function::Log | Function::Arccos, Some(1)) => Enclosure::small(0),
            (Function::Gamma, Some(whole @ 1..=30)) => return self.factorial(&Size::literal(whole - 1), 1),
            _ if T::from_enclosure(&Interval::pi().into()).is_none() || self.budget.spend(SERIES_STEPS).is_err() => {
                return None;
            }
            _ => calculus(function).enclosure?(&value)?,
        };
        T::from_enclosure(&enclosure)
    }

    /// A value of a continuous random variable speaks for those near it, and at a zero its sign does not.
    fn may_jump(&mut self, argument: &Form) -> bool {
        let laws = self.alphabet.parts_of(argument).into_iter().filter_map(|part| self.laws.of(self.alphabet, part));
        let is_discrete = |law: &Distribution| matches!(law, Distribution::Independent(marginal, _) if marginal.values().are_discrete());
        !laws.into_iter().all(is_discrete) && !self.cancels(&argument.scalar())
    }

    /// Whether the scalar is zero for all values, because indices in it have the same position.
    fn cancels(&mut self, scalar: &Fraction) -> bool {
        let (alphabet, atoms) = (self.alphabet, scalar.atoms());
        let mut are_one = |first: Atom, second: Atom| {
            let (first, second) = (alphabet.word(first), alphabet.word(second));
            !first.is_empty()
                && first.len() == second.len()
                && first.iter().zip(second).all(|(&a, &b)| a == b || self.coincide(a, b))
        };
        let merged = |&atom: &Atom| Some((atom, Fraction::atom(*atoms.iter().find(|&&other| are_one(atom, other))?)));
        let values = atoms.iter().filter_map(merged).collect();
        matches!(scalar.substituted(&values, self.budget), Ok(Some(rest)) if rest.is_zero())
    }

    fn coincide(&mut self, first: Letter, second: Letter) -> bool {
        let (a, b) = match (self.alphabet.meaning(first), self.alphabet.meaning(second)) {
            (Meaning::Member(family, a), Meaning::Member(other, b)) if family == other => (*a, *b),
            (Meaning::Selector(size, a), Meaning::Selector(other, b)) if size == other => (*a, *b),
            _ => return false,
        };
        first.orientation() == second.orientation() && self.position(a).is_some_and(|at| self.position(b) == Some(at))
    }
}

impl Evaluator<'_, Surd> {
    /// Exact if it can be.
    pub fn enclosed(&mut self, form: &Form) -> Option<Matrix<Enclosure>> {
        let exact = self.form(form).map(|value| value.map(Surd::enclosed));
        if exact.is_some() || !self.alphabet.has_functions() {
            return exact;
        }
        let point = &self.point.map(Surd::enclosed);
        let (words, letters, atoms) = Default::default();
        let (Self { alphabet, laws, budget, .. }, dims, indices) = (&*self, self.dims.clone(), self.indices.clone());
        let mut bounded = Evaluator { alphabet, laws, budget, point, dims, indices, words, letters, atoms };
        bounded.form(form)?.try_map(Enclosure::from_enclosure)
    }

    /// Nothing unless the enclosure settles it.
    pub(super) fn certainly(&mut self, form: &Form, is: Is) -> Option<bool> {
        let value = self.enclosed(form)?;
        match (is, value.entries()) {
            (Is::Zero, _) if value.is_zero() => Some(true),
            (Is::Zero, entries) => entries.iter().any(Enclosure::is_not_zero).then_some(false),
            (Is::Regular, _) => value.determinant(self.budget)?.is_not_zero().then_some(true),
            // That it is real must be known otherwise: an imaginary part that is zero has no sign.
            (_, [scalar]) if self.alphabet.is_real_form(form) || scalar.parts()?[1].is_zero() => {
                scalar.sign().map(|sign| if is == Is::Positive { sign.is_gt() } else { sign.is_ge() })
            }
            _ => None,
        }
    }
}

/// Of a real polynomial in `pi`, and in roots and functions of numbers.
pub(crate) fn sign_of_constant(logic: Logic, polynomial: &Polynomial) -> Option<Ordering> {
    let Logic { alphabet, laws, budget, .. } = logic;
    let is_constant = |&letter: &Letter| {
        matches!(alphabet.meaning(letter), Meaning::Pi | Meaning::Function(..) | Meaning::Root(_))
            && alphabet.dims_in(letter).is_empty()
            && alphabet.rows(letter).is_one()
            && alphabet.is_real(letter)
    };
    let is_number = |atom| matches!(*alphabet.word(atom), [letter] if alphabet.parts(letter).iter().all(is_constant));
    (alphabet.has_functions() && polynomial.powers().all(|power| is_number(power.0))).then_some(())?;
    let (point, (dims, indices, words, letters, atoms)) =
        (&Valuation::<Enclosure> { dims: Vec::new(), symbols: Vec::new() }, Default::default());
    Evaluator { alphabet, laws, budget, point, dims, indices, words, letters, atoms }.polynomial(polynomial)?.sign()
}
