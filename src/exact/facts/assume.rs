//! Files a new fact, with what evidently follows from it.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::entailment::up_to_a_number;
use super::sign::Signs;
use super::{Facts, Is, Logic, Predicate, Sign};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::budget::Budget;
use crate::domain::{Condition, Size};
use crate::form::{Alphabet, Letter};
use crate::law::Laws;

/// A condition that is not linear is looked at for a bound on each of its dimensions, up to this one.
const LARGEST_BOUND: i64 = 16;

impl Facts {
    /// For a predicate as `Logic::simplified` leaves it.
    pub fn assume(&mut self, predicate: &Predicate, alphabet: &Alphabet, laws: &Laws, budget: &Budget) {
        self.known.take();
        self.file(predicate, alphabet, laws, budget);
        self.known.take();
    }

    fn file(&mut self, predicate: &Predicate, alphabet: &Alphabet, laws: &Laws, budget: &Budget) {
        let form = predicate.form(alphabet);
        let sign = if predicate.is() == Is::Positive { Sign::Positive } else { Sign::NonNegative };
        if let Some(conditions) = predicate.conditions() {
            self.range = self.range.and(conditions);
        }
        let logic = Logic { alphabet, laws, facts: self, budget };
        let bounds = match (predicate, predicate.is()) {
            (_, Is::Regular) => {
                self.regular.insert(if form.shape().is_scalar() {
                    up_to_a_number(form.scalar().numerator())
                } else {
                    form
                });
                return;
            }
            (Predicate::Size(size, _), _) if !alphabet.is_dependent(size) => return,
            (_, is) if !form.shape().is_scalar() => {
                return self.definite.extend((is != Is::Zero).then_some((form, sign)));
            }
            (_, Is::Zero) => {
                let zero = form.scalar().numerator().clone();
                self.equations.push(zero.clone());
                vec![zero.negated(), zero]
            }
            _ => of_same_sign(logic, &form.scalar())
                .into_iter()
                .flat_map(|bound| [positive_factors(logic, &bound), vec![bound]])
                .flatten()
                .collect(),
        };
        for bound in bounds {
            self.range = self.range.and(bounds_on_dims(Logic { alphabet, laws, facts: self, budget }, &bound, sign));
            self.bounds.push((bound, sign));
            self.known.take();
        }
        if predicate.is() == Is::NonNegative {
            self.stray.extend(stray_letters(Logic { alphabet, laws, facts: self, budget }, form.scalar().numerator()));
        }
        let atoms =
            self.bounds.iter().flat_map(|bound| bound.0.atoms()).filter(|&atom| alphabet.dim(atom).is_none()).unique();
        let open =
            atoms.filter(|atom| self.signs.get(atom).is_none_or(|known| known.sign != Sign::Positive)).collect_vec();
        // Twice, since the sign of one atom may show that of another.
        for &atom in open.iter().chain(&open) {
            let signed = Signs(Logic { alphabet, laws, facts: self, budget }).of_sum(&Polynomial::atom(atom));
            self.signs.extend((signed.sign != Sign::Unknown).then_some((atom, signed)));
            self.known.get_mut().sums.clear();
        }
    }
}

fn of_same_sign(logic: Logic, scalar: &Fraction) -> Option<Polynomial> {
    let below = scalar.with_numerator(Polynomial::constant(1), logic.budget).ok()?;
    (logic.sign(&below) == Sign::Positive).then(|| scalar.numerator().clone())
}

/// The letters of the factors that may vanish, if there are several. At a zero of one, the others are not bounded.
fn stray_letters(logic: Logic, bound: &Polynomial) -> Vec<Letter> {
    let letters = |factor: &Polynomial| logic.alphabet.parts_of(&Fraction::from(factor.clone()).into());
    if letters(bound).is_empty() || !positive_factors(logic, bound).is_empty() {
        return Vec::new();
    }
    let Ok(parts) = bound.fully_factored(logic.budget) else { return letters(bound) };
    let atoms =
        parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent.unsigned_abs()));
    let may_vanish = |(factor, _): &(Polynomial, u32)| !letters(factor).is_empty() && !logic.is_not_zero(factor);
    match &atoms.chain(parts.factors).filter(may_vanish).collect_vec()[..] {
        [(_, 1)] => Vec::new(),
        factors => factors.iter().flat_map(|factor| letters(&factor.0)).collect(),
    }
}

/// Two factors have the sign of their product if their sum is positive, as in `1 - s^2`.
fn positive_factors(logic: Logic, product: &Polynomial) -> Vec<Polynomial> {
    let Ok(parts) = product.fully_factored(logic.budget) else { return Vec::new() };
    let atoms = parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent as u32));
    let Some(((first, 1), (second, 1))) = atoms.chain(parts.factors).collect_tuple() else { return Vec::new() };
    if !logic.is_real(&first) {
        return Vec::new();
    }
    let second = if parts.constant < BigInt::ZERO { second.negated() } else { second };
    let pairs = [[first.negated(), second.negated()], [first, second]];
    pairs.into_iter().find(|[a, b]| logic.sign(&a.plus(b).into()) == Sign::Positive).map(Vec::from).unwrap_or_default()
}

/// Linear conditions that follow where a polynomial in the dimensions has this sign.
fn bounds_on_dims(logic: Logic, polynomial: &Polynomial, sign: Sign) -> Vec<Condition> {
    let at_most = |dim, most: i64| Condition::at_least(&Size::literal(most), &Size::dim(dim));
    if let Some((dim, signs)) = logic.whole_signs(polynomial) {
        let holds = |place: &(_, std::cmp::Ordering)| place.1.is_gt() || (place.1.is_eq() && sign != Sign::Positive);
        let Some((first, last)) = signs.iter().positions(holds).minmax().into_option() else {
            return vec![at_most(dim, 0)];
        };
        let value = |at: usize| signs.get(at)?.0.to_i32().map(i64::from);
        let above = value(first).map(|least| at_most(dim, least - 1).negated());
        return above.into_iter().chain(value(last + 1).map(|beyond| at_most(dim, beyond - 1))).collect();
    }
    let dims: Option<Vec<_>> = polynomial.atoms().into_iter().map(|atom: Atom| logic.alphabet.dim(atom)).collect();
    let fails_beyond = |bound: &Condition| {
        let beyond = Facts::new(logic.facts.range.and([bound.negated()]));
        Logic { facts: &beyond, ..logic }.sign(&polynomial.negated().into()) == Sign::Positive
    };
    dims.into_iter()
        .flatten()
        .filter_map(|dim| (1..=LARGEST_BOUND).map(|most| at_most(dim, most)).find(fails_beyond))
        .collect()
}
