//! The sign of a scalar and the definiteness of a matrix, wherever the facts hold.

use std::hash::Hash;

use itertools::Itertools;
use num_traits::Signed as _;
use rustc_hash::FxHashMap;

use super::certificate::sign_from_bounds;
use super::{Known, Logic};
use crate::algebra::{Atom, Fraction, Monomial, Polynomial};
use crate::domain::{Condition, DimId, Size};
use crate::form::{Form, Letter, Meaning, rotated};
use crate::law::Distribution;
use crate::model::{Property, Values};

/// The most terms of a sum on which the discriminant is tried.
const LONGEST_QUADRATIC: usize = 16;

/// A product is as evident as its least evident factor, so the order is that of strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    Unknown,
    NonNegative,
    Positive,
}

/// The sign of a scalar, or if `negative` of minus that scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signed {
    pub sign: Sign,
    pub negative: bool,
}

impl From<Sign> for Signed {
    fn from(sign: Sign) -> Self {
        Self { sign, negative: false }
    }
}

fn product(factors: impl Iterator<Item = (Signed, u32)>) -> Signed {
    factors.fold(Sign::Positive.into(), |product, (factor, exponent)| match exponent % 2 {
        0 => Signed { sign: product.sign.min(factor.sign.max(Sign::NonNegative)), ..product },
        _ => Signed { sign: product.sign.min(factor.sign), negative: product.negative != factor.negative },
    })
}

fn sum(mut signs: impl Iterator<Item = Sign>) -> Sign {
    signs
        .try_fold(Sign::NonNegative, |sum, sign| (sign != Sign::Unknown).then(|| sum.max(sign)))
        .unwrap_or(Sign::Unknown)
}

#[derive(Clone, Copy)]
pub(super) struct Signs<'a>(pub Logic<'a>);

impl Signs<'_> {
    pub fn of_scalar(self, scalar: &Fraction) -> Sign {
        let below = self.of_powers(scalar.factors(), Self::of_product);
        let above = if below.negative { scalar.numerator().negated() } else { scalar.numerator().clone() };
        match self.of_product(&above) {
            _ if scalar.is_zero() => Sign::NonNegative,
            Signed { sign, negative: false } if below.sign != Sign::Unknown => sign,
            _ => Sign::Unknown,
        }
    }

    fn of_product(self, polynomial: &Polynomial) -> Signed {
        let whole = self.of_sum(polynomial);
        if whole.sign == Sign::Positive || polynomial.terms().len() < 2 {
            return whole;
        }
        let Ok(parts) = polynomial.factored(self.0.budget) else { return whole };
        if parts.monomial.is_one() && matches!(parts.factors[..], [(_, 1)]) {
            return whole;
        }
        let constant = Signed { sign: Sign::Positive, negative: parts.constant.is_negative() };
        let factors = [self.of_powers(&parts.factors, Self::of_sum), self.of_monomial(&parts.monomial), constant];
        std::cmp::max_by_key(product(factors.into_iter().map(|factor| (factor, 1))), whole, |signed| signed.sign)
    }

    fn of_powers(self, powers: &[(Polynomial, u32)], of_base: fn(Self, &Polynomial) -> Signed) -> Signed {
        product(powers.iter().map(|(base, exponent)| match self.0.is_real(base) {
            true => (of_base(self, base), *exponent),
            false => (self.of_modulus(base, *exponent, |other| powers.contains(&(other.clone(), *exponent))), 1),
        }))
    }

    /// The share of a complex power in the sign of a product that has the same power of its conjugate, up to a sign.
    fn of_modulus(self, base: &Polynomial, exponent: u32, is_factor: impl Fn(&Polynomial) -> bool) -> Signed {
        let Some(conjugate) = self.0.conjugate(base) else { return Sign::Unknown.into() };
        let negative = match conjugate.negated() {
            opposite if opposite == *base && exponent.is_multiple_of(2) => exponent % 4 == 2,
            opposite if opposite == *base => return Sign::Unknown.into(),
            _ if is_factor(&conjugate) => false,
            // Only one of the two brings the sign.
            opposite if is_factor(&opposite) => exponent % 2 == 1 && opposite < *base,
            _ => return Sign::Unknown.into(),
        };
        Signed { sign: if self.0.is_stated_not_zero(base) { Sign::Positive } else { Sign::NonNegative }, negative }
    }

    /// Without factoring.
    pub fn of_sum(self, polynomial: &Polynomial) -> Signed {
        self.remembered(|known| &mut known.sums, polynomial, || self.by_rules(polynomial))
    }

    /// A sign is unknown while it is worked out, since a bound on a root leads from its radicand back to it.
    fn remembered<K: Clone + Eq + Hash, V: Copy + From<Sign>>(
        self,
        table: fn(&mut Known) -> &mut FxHashMap<K, V>,
        key: &K,
        work: impl FnOnce() -> V,
    ) -> V {
        let known = table(&mut self.0.facts.known.borrow_mut()).get(key).copied();
        known.unwrap_or_else(|| {
            table(&mut self.0.facts.known.borrow_mut()).insert(key.clone(), Sign::Unknown.into());
            let value = work();
            table(&mut self.0.facts.known.borrow_mut()).insert(key.clone(), value);
            value
        })
    }

    fn by_rules(self, polynomial: &Polynomial) -> Signed {
        let rules: [fn(Self, &Polynomial) -> Sign; 6] = [
            Self::termwise,
            Self::by_function,
            Self::when_large,
            |signs, goal| sign_from_bounds(signs, goal),
            Self::by_discriminant,
            Self::by_cauchy_schwarz,
        ];
        let mut best = Signed::from(Sign::Unknown);
        for (rule, negative) in rules.into_iter().cartesian_product([false, true]) {
            if best.sign == Sign::Unknown || (best.sign == Sign::NonNegative && best.negative == negative) {
                let sign = rule(self, &if negative { polynomial.negated() } else { polynomial.clone() });
                best = if sign > best.sign { Signed { sign, negative } } else { best };
            }
        }
        let is_strict =
            best.sign == Sign::NonNegative && !polynomial.is_zero() && self.0.is_stated_not_zero(polynomial);
        if is_strict { Signed { sign: Sign::Positive, ..best } } else { best }
    }

    pub fn termwise(self, polynomial: &Polynomial) -> Sign {
        let groups = polynomial.grouped(|atom| self.0.alphabet.dim(atom).is_none());
        sum(groups.into_iter().map(|(monomial, dims)| match self.of_monomial(&monomial) {
            Signed { sign: Sign::Unknown, .. } => Sign::Unknown,
            Signed { sign, negative } => sign.min(self.in_dims(&if negative { dims.negated() } else { dims })),
        }))
    }

    /// What follows from the coefficients of the innermost dimension that grows, from the highest power. They must be
    /// fixed meanwhile.
    pub fn as_it_grows<T>(self, polynomial: &Polynomial, conclude: impl Fn(Vec<Polynomial>) -> Option<T>) -> Option<T> {
        let alphabet = self.0.alphabet;
        let large = self.0.facts.large.iter().rfind(|large| polynomial.powers().any(|power| power.0 == large.dim))?;
        let form = Form::from(Fraction::from(polynomial.clone()));
        let is_fixed = |letter: Letter| match alphabet.meaning(letter) {
            Meaning::Pi => true,
            Meaning::Symbol(_) => self.0.laws.of(alphabet, letter).is_none() && !large.varying.contains(&letter),
            meaning => {
                meaning.argument().is_some()
                    && self.0.facts.large.iter().all(|any| !alphabet.has_inside(letter, any.dim))
            }
        };
        let is_known = |atom| alphabet.dim(atom).is_some() || !alphabet.word(atom).is_empty();
        let mut counters = alphabet.variables().filter(|&dim| alphabet.counters().number(dim).is_some());
        (alphabet.parts_of(&form).into_iter().all(is_fixed)
            && polynomial.atoms().into_iter().all(is_known)
            && counters.all(|counter| !alphabet.varies(&form, counter) || self.stays_behind(counter)))
        .then_some(())?;
        let conclusion = conclude(polynomial.coefficients(large.dim).into_iter().map(|group| group.1).collect())?;
        large.held.borrow_mut().extend(polynomial.atoms());
        Some(conclusion)
    }

    /// Whether a counter has a fixed last value. Any other may keep up with a dimension that grows.
    fn stays_behind(self, counter: DimId) -> bool {
        let Logic { alphabet, facts, .. } = self.0;
        let is_fixed = |last: Size| {
            let atoms = alphabet.size(&last).atoms();
            last.dims().all(|dim| alphabet.counters().number(dim).is_none())
                && facts.large.iter().all(|large| !atoms.contains(&large.dim))
        };
        facts.range.conditions().iter().any(|condition| is_fixed(condition.slack() + &Size::dim(counter)))
    }

    fn when_large(self, polynomial: &Polynomial) -> Sign {
        let of_lead = |coefficients: Vec<Polynomial>| {
            self.0.is_real(polynomial).then_some(())?;
            let mut signs = coefficients.into_iter().map(|coefficient| self.of_scalar(&coefficient.into()));
            Some(signs.find(|&sign| sign != Sign::NonNegative).unwrap_or(Sign::NonNegative))
                .filter(|&sign| sign != Sign::Unknown)
        };
        self.as_it_grows(polynomial, of_lead).unwrap_or(Sign::Unknown)
    }

    /// `a x^2 + b x + c` has the sign of `4 a c - b^2`, if `a` is positive.
    fn by_discriminant(self, polynomial: &Polynomial) -> Sign {
        let in_atom = |atom| {
            let [(2, a), (1, b), (0, c)] = &polynomial.coefficients(atom)[..] else { return None };
            (self.termwise(a) == Sign::Positive && self.0.is_real_atom(atom) && self.0.is_real(b)).then_some(())?;
            let (outer, inner) = (a.times(c, self.0.budget).ok()?, b.times(b, self.0.budget).ok()?);
            Some(self.of_scalar(&outer.scaled(&Monomial::one(), &4.into()).plus(&inner.negated()).into()))
        };
        let atoms =
            if (3..=LONGEST_QUADRATIC).contains(&polynomial.terms().len()) { polynomial.atoms() } else { Vec::new() };
        atoms.into_iter().filter(|&atom| self.0.alphabet.dim(atom).is_none()).find_map(in_atom).unwrap_or(Sign::Unknown)
    }

    fn in_dims(self, polynomial: &Polynomial) -> Sign {
        if polynomial.terms().iter().all(|term| term.1.is_positive()) {
            return Sign::Positive;
        }
        self.remembered(|known| &mut known.in_dims, polynomial, || self.on_range(polynomial))
    }

    fn on_range(self, polynomial: &Polynomial) -> Sign {
        let (polynomial, range) = (polynomial.unscaled(&polynomial.content().0, &1.into()), &self.0.facts.range);
        match self.0.alphabet.as_size(&polynomial) {
            _ if polynomial.terms().len() == 1 => Sign::Unknown,
            Some(size) if range.implies(&Condition::at_least(&size, &Size::one())) => Sign::Positive,
            Some(size) if range.implies(&Condition::non_negative(&size)) => Sign::NonNegative,
            Some(_) => Sign::Unknown,
            None => match self
                .0
                .whole_signs(&polynomial)
                .and_then(|(_, signs)| signs.into_iter().map(|place| place.1).min())
            {
                Some(least) if least.is_lt() => Sign::Unknown,
                Some(least) if least.is_eq() => Sign::NonNegative,
                Some(_) => Sign::Positive,
                None => self.above_least(polynomial).unwrap_or(Sign::Unknown),
            },
        }
    }

    /// Counts each dimension from its least value, and looks for coefficients of one sign.
    fn above_least(self, polynomial: Polynomial) -> Option<Sign> {
        // The shift changes no term of the highest degree.
        let highest = polynomial.terms().iter().max_set_by_key(|term| term.0.degree());
        highest.iter().all(|term| term.1.is_positive()).then_some(())?;
        self.0.budget.spend(20 * polynomial.terms().len().pow(2)).ok()?;
        let shifted = |atom: Atom| {
            let least = self.0.facts.range.bounds(self.0.alphabet.dim(atom)?).0;
            Some((atom, Polynomial::atom(atom).plus(&Polynomial::constant(least)).into()))
        };
        let values = polynomial.atoms().into_iter().map(shifted).collect::<Option<_>>()?;
        let shifted = Fraction::from(polynomial).substituted(&values, self.0.budget).ok()??;
        let terms = shifted.numerator().terms();
        let strict = terms.iter().any(|term| term.0.is_one());
        terms.iter().all(|term| term.1.is_positive()).then_some(if strict { Sign::Positive } else { Sign::NonNegative })
    }

    pub fn of_monomial(self, monomial: &Monomial) -> Signed {
        product(monomial.powers().iter().map(|&(atom, exponent)| {
            if !self.0.is_real_atom(atom) {
                let is_factor = |other: &Polynomial| {
                    other
                        .atoms()
                        .iter()
                        .all(|&atom| monomial.exponent(atom) == exponent && *other == Polynomial::atom(atom))
                };
                return (self.of_modulus(&Polynomial::atom(atom), exponent.unsigned_abs(), is_factor), 1);
            }
            let signed = self.of_atom(atom);
            let is_not_zero = || signed.sign == Sign::Positive || self.0.is_stated_not_zero(&Polynomial::atom(atom));
            match signed.sign {
                _ if exponent % 2 == 0 && is_not_zero() => (Sign::Positive.into(), 1),
                Sign::NonNegative if is_not_zero() => (Signed { sign: Sign::Positive, ..signed }, 1),
                _ => (signed, exponent.unsigned_abs()),
            }
        }))
    }

    fn of_atom(self, atom: Atom) -> Signed {
        let evident = self.remembered(|known| &mut known.traces, &atom, || self.of_trace(atom));
        self.0.facts.signs.get(&atom).copied().filter(|stated| stated.sign > evident.sign).unwrap_or(evident)
    }

    fn of_trace(self, atom: Atom) -> Signed {
        let alphabet = self.0.alphabet;
        match alphabet.word(atom) {
            _ if alphabet.dim(atom).is_some() => Sign::Positive.into(),
            [] => Sign::Unknown.into(),
            &[letter] if alphabet.function(atom).is_some() && alphabet.is_real(letter) => {
                std::cmp::max_by_key(self.of_value(atom), self.of_letter(letter).into(), |signed| signed.sign)
            }
            &[letter] => self.of_letter(letter).into(),
            &[left, right] if let [Some(first), Some(second)] = [left, right].map(|letter| self.of_entries(letter)) => {
                let may_miss = alphabet.is_coordinate(left) && alphabet.is_coordinate(right);
                if may_miss { Sign::NonNegative } else { first.min(second) }.into()
            }
            // The trace of a product of two semidefinite matrices.
            word => {
                let splits = (0..word.len().min(32)).cartesian_product(0..2);
                let signs = splits.map(|(start, split)| {
                    let (mut word, mut negative) = (rotated(word, start).to_vec(), false);
                    // A skew letter mirrors itself with the opposite sign.
                    let middle = (word.len() + split).div_ceil(2);
                    for letter in
                        word[middle..].iter_mut().filter(|letter| alphabet.property(**letter) == Property::Skew)
                    {
                        (*letter, negative) = (alphabet.flipped(*letter), !negative);
                    }
                    Signed { sign: self.of_word(&word[..split]).min(self.of_word(&word[split..])), negative }
                });
                signs
                    .filter(|signed| signed.sign != Sign::Unknown)
                    .max_by_key(|signed| signed.sign)
                    .unwrap_or(Sign::Unknown.into())
            }
        }
    }

    /// Of a vector whose entries are not negative: the sign of its product with one whose entries are positive.
    fn of_entries(self, letter: Letter) -> Option<Sign> {
        match self.0.laws.of(self.0.alphabet, letter) {
            _ if self.0.alphabet.is_coordinate(letter) => Some(Sign::Positive),
            Some(Distribution::Independent(law, _)) if law.values() == Values::POSITIVE => Some(Sign::Positive),
            Some(Distribution::Independent(law, _)) if law.values().are_non_negative() => Some(Sign::NonNegative),
            _ => None,
        }
    }

    /// The definiteness of a word `u P u'`.
    pub fn of_word(self, word: &[Letter]) -> Sign {
        let alphabet = self.0.alphabet;
        if *alphabet.adjoint(word) != *word {
            return Sign::Unknown;
        }
        let (outer, middle) = word[..word.len().div_ceil(2)].split_at(word.len() / 2);
        let has_full_rank = |letter: Letter| {
            letter.is_transposed()
                && (alphabet.is_coordinate(letter) || matches!(alphabet.meaning(letter), Meaning::Injection { .. }))
        };
        let outer = outer.iter().map(|&letter| {
            if has_full_rank(letter) { Sign::Positive } else { self.of_letter(letter).max(Sign::NonNegative) }
        });
        outer.chain(middle.iter().map(|&letter| self.of_letter(letter))).fold(Sign::Positive, Sign::min)
    }

    fn of_letter(self, letter: Letter) -> Sign {
        let Logic { alphabet, laws, facts, .. } = self.0;
        let is_it =
            |form: &Form| form.only_term().is_some_and(|(word, scalar)| word[..] == [letter] && scalar.is_one());
        let of_argument = |form| self.remembered(|known| &mut known.arguments, &letter, || self.of_form(form));
        match (alphabet.meaning(letter), alphabet.property(letter)) {
            (_, Property::Positive) => Sign::Positive,
            (Meaning::Root(square), _) => of_argument(square).max(Sign::NonNegative),
            (Meaning::Inverse(matrix), _) if of_argument(matrix) != Sign::Unknown => Sign::Positive,
            _ if let Some(stated) = facts.definite.iter().filter(|fact| is_it(&fact.0)).map(|fact| fact.1).max() => {
                stated
            }
            (_, Property::Projection | Property::Semidefinite) => Sign::NonNegative,
            // These stand for cumulants of any sign.
            (Meaning::Sum { .. }, _) if alphabet.mentions(&[letter], |part| laws.are_jumps(alphabet, part)) => {
                Sign::Unknown
            }
            (Meaning::Sum { body, .. }, _) if alphabet.is_diagonal(letter) => {
                body.terms().values().map(|entry| self.of_scalar(entry)).min().unwrap_or(Sign::Unknown)
            }
            (Meaning::Sum { body, .. }, _) if body.shape().is_square() => of_argument(body),
            _ if alphabet.shape(&[letter]).is_scalar()
                && let Some(sign) = self.of_entries(letter) =>
            {
                sign
            }
            _ if matches!(laws.of(alphabet, letter), Some(Distribution::Wishart { .. })) => Sign::NonNegative,
            _ => Sign::Unknown,
        }
    }

    /// Term by term, after taking away at most one matrix that is known to be semidefinite.
    pub fn of_form(self, form: &Form) -> Sign {
        let termwise = |form: &Form| {
            let signs = form.terms().iter().map(|(word, scalar)| match self.of_word(word) {
                Sign::Unknown => Sign::Unknown,
                sign => sign.min(self.of_scalar(scalar)),
            });
            sum(signs)
        };
        let stated = self.0.facts.definite.iter().filter(|fact| fact.0.shape() == form.shape()).map(|(known, sign)| {
            let rest = Form::sum(form.shape(), [form.clone(), known.negated()], self.0.budget);
            sum([*sign, rest.map_or(Sign::Unknown, |rest| termwise(&rest))].into_iter())
        });
        stated.fold(termwise(form), Sign::max)
    }
}
