//! Writes the terms of one sequence, such as `A^t` and `A^(t + 1)`, in the earliest of them.

use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::Moments;
use crate::algebra::Fraction;
use crate::budget::Budget;
use crate::domain::{Dims, Size};
use crate::expectation::Integrator;
use crate::form::{Alphabet, Form, Letter, Meaning, Slot, Word, rotated};
use crate::model::Function;
use crate::normal::{
    Algebra, Substitution, factorial, falling, power_of, reindexed, shifted, stepped_back, substitute, unrolled,
};
use crate::{Exact, Stop};

/// A sequence is followed back no further than this.
const MOST_STEPS: usize = 64;
pub const ALIGNMENT_STEPS: i64 = 60_000_000;

pub fn aligned(algebra: &mut Algebra, form: &Form) -> Exact<Form> {
    let mut form = form.clone();
    // Stepping back may bring in a sequence at an earlier place than it had.
    for _ in 0..MOST_STEPS * usize::from(algebra.alphabet.has_counters() || algebra.alphabet.has_functions()) {
        let lower = Alignment::of(algebra, std::slice::from_ref(&form)).lowered(algebra, &form)?;
        if lower == form {
            break;
        }
        form = lower;
    }
    Ok(form)
}

/// Whether two forms are shown to be equal where a size is zero.
pub fn agree_where_zero(algebra: &mut Algebra, size: &Size, [form, other]: [&Form; 2]) -> Exact<bool> {
    let gap = algebra.subtract(form, other)?;
    let solved = |&(dims, multiple): &(Dims, i64)| {
        let dim = dims.single().filter(|&dim| multiple.abs() == 1 && !algebra.alphabet.is_shaped_by(&gap, dim))?;
        Some((dim, &Size::dim(dim) - &(size * multiple))).filter(|zero| !zero.1.dims().contains(&dim))
    };
    let Some(zero) = size.terms().iter().rev().find_map(solved) else { return Ok(false) };
    let gap = algebra.attempt(ALIGNMENT_STEPS, |algebra| {
        // Each on its own, so that nothing cancels that has no value there.
        let [form, other] = [form, other].map(|side| reindexed(algebra, side, std::slice::from_ref(&zero)));
        algebra.subtract(&form?, &other?).and_then(|gap| aligned(algebra, &gap))
    })?;
    Ok(gap.is_some_and(|gap| gap.is_zero()))
}

/// What the terms of one sequence share: all of a meaning but the constant in its place. All means count as one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Series(Option<Meaning>, Size);

/// A letter's sequence, and its place there.
fn series(alphabet: &Alphabet, letter: Letter) -> Option<(Series, i64)> {
    let (meaning, place) = match alphabet.meaning(letter).clone() {
        _ if alphabet.has_index(&[letter], |slot| matches!(slot, Slot::Bound(_))) => return None,
        Meaning::Power { base, exponent } if !base.shape().is_scalar() => {
            (Some(Meaning::Power { base, exponent: Size::default() }), exponent)
        }
        Meaning::Factorial { argument, stride } => (
            Some(Meaning::Factorial { argument: Size::literal(argument.constant().rem_euclid(stride)), stride }),
            argument,
        ),
        Meaning::Iterate { recursion, steps, .. } => {
            (Some(Meaning::Iterate { recursion, component: 0, steps: Size::default() }), steps)
        }
        Meaning::Mean { time, .. } => (None, time),
        Meaning::Function(function @ (Function::Gamma | Function::Digamma), argument) => {
            let (rest, place) = without_whole_part(&argument.scalar())?;
            return Some((Series(Some(Meaning::Function(function, rest.into())), Size::one()), place));
        }
        _ => return None,
    };
    Some((Series(meaning, &place + -place.constant()), place.constant()))
}

/// A scalar that is no number, less the whole part of its constant term, and that part.
fn without_whole_part(scalar: &Fraction) -> Option<(Fraction, i64)> {
    (scalar.factors().is_empty() && scalar.as_rational().is_none()).then_some(())?;
    let constant = scalar.numerator().terms().iter().find(|term| term.0.is_one());
    let whole = i32::try_from(constant.map_or(0.into(), |term| term.1.div_floor(scalar.scale()))).ok()?;
    Some((scalar.minus(&Fraction::integer(whole), &Budget::ample()).ok()?, whole.into()))
}

/// The place to which each sequence is lowered.
pub struct Alignment(FxHashMap<Series, i64>);

impl Alignment {
    pub fn of(algebra: &Algebra, forms: &[Form]) -> Self {
        let letters = forms.iter().flat_map(|form| algebra.alphabet.parts_of(form));
        Self(
            letters
                .filter_map(|letter| series(&algebra.alphabet, letter))
                .into_grouping_map()
                .min()
                .into_iter()
                .collect(),
        )
    }

    /// A sequence that is new takes the place at which it is met.
    pub fn lowered(&mut self, algebra: &mut Algebra, form: &Form) -> Exact<Form> {
        let mut form = form.clone();
        for _ in 0..MOST_STEPS {
            form = unrolled(algebra, &form)?;
            for (series, place) in Self::of(algebra, std::slice::from_ref(&form)).0 {
                self.0.entry(series).or_insert(place);
            }
            let mut by = Substitution::default();
            for letter in algebra.alphabet.parts_of(&form) {
                let Some((series, place)) = series(&algebra.alphabet, letter) else { continue };
                let excess = if series.1 == Size::default() { 1 } else { place - self.0[&series] };
                by.extend(earlier(algebra, letter, excess)?.map(|value| (letter, value)));
            }
            if by.is_empty() {
                break;
            }
            form = substitute(algebra, &form, &mut by)?;
        }
        Ok(form)
    }
}

/// The letter in terms that are nearer to their place, which it exceeds by so much.
fn earlier(algebra: &mut Algebra, letter: Letter, excess: i64) -> Exact<Option<Form>> {
    Ok(Some(match algebra.alphabet.meaning(letter).clone() {
        Meaning::Factorial { argument, stride } if excess != 0 => {
            let (target, count) = (&argument + -excess, excess / stride);
            let factors = match count {
                ..0 => algebra.reciprocal(&falling(algebra, &target, stride, -count)?)?,
                _ => falling(algebra, &argument, stride, count)?,
            };
            factorial(algebra, &target, stride).and_then(|rest| algebra.product(&rest, &factors))?.into()
        }
        Meaning::Power { base, exponent } if let Some(power) = turned(algebra, &base, &exponent)? => power,
        Meaning::Function(function, argument) if excess != 0 => {
            let start = algebra.total([argument.scalar(), Fraction::integer(-excess)])?;
            shifted(algebra, function, &start, excess)?.into()
        }
        _ if excess <= 0 => return Ok(None),
        Meaning::Power { base, exponent } => {
            let (factors, rest) =
                (power_of(algebra, &base, &Size::literal(excess))?, power_of(algebra, &base, &(&exponent + -excess))?);
            algebra.multiply(&factors, &rest)?
        }
        Meaning::Iterate { .. } => stepped_back(algebra, letter)?,
        _ => {
            let mut integrator = Integrator::new(algebra, None);
            let earlier = Moments::stepped_back(&mut integrator, letter)?;
            let requirements = integrator.requirements;
            if !requirements.iter().all(|requirement| algebra.logic().entails(&requirement.predicate)) {
                return Err(Stop::unsupported("a moment of the step before is not known to exist"));
            }
            earlier
        }
    }))
}

/// `(u v)^t` as `u (v u)^(t - 1) v`, if a power of `v u` was met before any of `u v`.
fn turned(algebra: &mut Algebra, base: &Form, exponent: &Size) -> Exact<Option<Form>> {
    let word = base.only_term().filter(|term| term.1.is_one() && algebra.logic().is_at_least(exponent, &Size::one()));
    let (Some((word, _)), alphabet) = (word, &algebra.alphabet) else { return Ok(None) };
    let first_met = |word: &[Letter]| {
        let is_it = |other: &Word| **other == *word || *other == alphabet.transposed(word);
        alphabet.letters().position(|letter| {
            matches!(alphabet.meaning(letter), Meaning::Power { base, .. } if base.only_term().is_some_and(|term| is_it(term.0)))
        })
    };
    let start = (0..word.len()).filter_map(|start| Some((first_met(&rotated(word, start))?, start))).min();
    let Some((_, start @ 1..)) = start else { return Ok(None) };
    let (left, right) = (algebra.word(&word[..start])?, algebra.word(&word[start..])?);
    let power = algebra.multiply(&right, &left).and_then(|inner| power_of(algebra, &inner, &(exponent + -1)))?;
    algebra.chain(&[&left, &power, &right]).map(Some)
}
