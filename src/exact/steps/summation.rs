//! Sums with a symbolic number of terms. Each term is summed without its fixed factors, as a recursion.

use itertools::Itertools;

use super::context::Context;
use super::{Alignment, closed_form, hypergeometric};
use crate::algebra::{Fraction, Polynomial};
use crate::domain::{DimId, Size};
use crate::form::{Alphabet, Form, Label, Letter, Meaning, Recursion, Slot, Word};
use crate::model::{Fold, SymbolId};
use crate::normal::{
    Algebra, Substitution, advanced, as_exponential, bases, commute, finished, folded, inverse_of, iterate, open_sum,
    power_of, previous, reindexed, renamed, substitute, sum_over,
};
use crate::{Exact, Stop};

/// The sum of the body as the counter goes from 1 to `count`, which is not negative.
pub fn sum(algebra: &mut Algebra, counter: DimId, count: &Size, body: &Form) -> Exact<Form> {
    let (varies, mut sums) = (|alphabet: &Alphabet, letter| alphabet.dims_in(letter).contains(&counter), Vec::new());
    for (word, coefficient) in body.terms() {
        let alphabet = &algebra.alphabet;
        let is_moving = |atom| {
            alphabet.dim(atom) == Some(counter) || alphabet.word(atom).iter().any(|&letter| varies(alphabet, letter))
        };
        let (inside, outside): (Vec<_>, Vec<_>) =
            coefficient.factors().iter().cloned().partition(|factor| factor.0.atoms().into_iter().any(is_moving));
        let span = word.iter().positions(|&letter| varies(alphabet, letter)).minmax().into_option();
        let (first, end) = span.map_or((0, 0), |(first, last)| (first, last + 1));
        for (monomial, rest) in coefficient.numerator().grouped(is_moving) {
            let weight =
                Fraction::new(Polynomial::term(monomial.clone(), 1), 1.into(), inside.clone(), &algebra.budget)?;
            let sum = match span {
                Some(_) => algebra
                    .word(&word[first..end])
                    .and_then(|core| algebra.scale(&core, &weight))
                    .and_then(|core| of_core(algebra, counter, count, &core))?,
                None => match Context::of(algebra, &monomial, varies, false)?.filter(|_| inside.is_empty()) {
                    Some(context) => of_core(algebra, counter, count, &context.core)
                        .and_then(|sum| context.filled(algebra, &sum))?
                        .into(),
                    None => of_core(algebra, counter, count, &weight.into())?,
                },
            };
            let rest = Fraction::new(rest, coefficient.scale().clone(), outside.clone(), &algebra.budget)?;
            let around = |(inner, scalar): (&Word, &Fraction)| {
                let word = word[..first].iter().chain(inner).chain(&word[end..]).copied().collect();
                algebra.product(scalar, &rest).map(|scalar| (word, scalar))
            };
            let terms = sum.terms().iter().map(around).try_collect()?;
            sums.push(algebra.combination(body.shape().clone(), terms)?);
        }
    }
    algebra.add(body.shape(), sums)
}

fn of_core(algebra: &mut Algebra, counter: DimId, count: &Size, core: &Form) -> Exact<Form> {
    let alphabet = &algebra.alphabet;
    let end = count.dims().exactly_one().ok().filter(|&end| (count - &Size::dim(end)).as_literal().is_some());
    // The state of a recursion around the sum has a value at its own step only.
    let is_state = |part, end| matches!(*alphabet.meaning(part), Meaning::Previous { counter, .. } if counter == end);
    let end = end.filter(|&end| !alphabet.parts_of(core).into_iter().any(|part| is_state(part, end)));
    let end = end.filter(|&end| {
        alphabet.varies(core, end) && alphabet.varies(core, counter) && !alphabet.is_shaped_by(core, end)
    });
    if let Some(end) = end {
        let backwards = reindexed(algebra, core, &[(counter, &(count + 1) - &Size::dim(counter))])?;
        if !algebra.alphabet.varies(&backwards, end) {
            return sum(algebra, counter, count, &backwards);
        }
        let label = |offset: i64, algebra: &mut Algebra| {
            // The label counts steps, of which there are `offset` fewer than the dimension.
            let value = &Size::dim(end) + offset;
            Ok(Label::Fold {
                fold: Fold::Sum,
                steps: end,
                count: count.with(end, &value),
                body: reindexed(algebra, core, &[(end, value)])?.into(),
            })
        };
        let found = match convolution(algebra, counter, count, core)? {
            None if core.shape().is_scalar() => hypergeometric::recursion(algebra, counter, count, &core.scalar())?,
            found => found,
        };
        if let Some(SumRecurrence { starts, updates, offset }) = found {
            let oldest = starts.len() - 1;
            let recursion = label(offset, algebra)
                .and_then(|label| finished(algebra, Recursion { counter, starts, updates, label }))?;
            return iterate(algebra, &recursion, oldest, &(&Size::dim(end) + (oldest as i64 - offset)))
                .and_then(|term| closed_form(algebra, &term));
        }
    }
    match geometric(algebra, counter, count, core)? {
        Some(sum) => Ok(sum),
        None => folded(algebra, Fold::Sum, counter, count, core).and_then(|term| closed_form(algebra, &term)),
    }
}

/// A recursion in the dimension at which a sum ends, for a term that depends on it too.
pub(super) struct SumRecurrence {
    /// The newest sum first.
    pub starts: Vec<Form>,
    pub updates: Vec<Form>,
    /// The dimension at which the first start ends.
    pub offset: i64,
}

/// The factor by which a power of a matrix grows as the dimension does, if it does.
fn growth(algebra: &mut Algebra, letter: Letter, dim: DimId) -> Exact<Option<Form>> {
    let Meaning::Power { base, exponent } = algebra.alphabet.meaning(letter).clone() else { return Ok(None) };
    let multiple = (&exponent.with(dim, &Size::one()) - &exponent.with(dim, &Size::default())).constant();
    if multiple <= 0 || algebra.alphabet.varies(&base, dim) {
        return Ok(None);
    }
    let power = power_of(algebra, &base, &Size::literal(multiple))?;
    algebra.oriented(&power, letter.orientation()).map(Some)
}

/// Of a term such as `L^(t - j) f(j) R^(t - j)` or `f(j) a_(j + 1) ... a_t`: each step multiplies the sum so far, and
/// adds a term.
fn convolution(algebra: &mut Algebra, counter: DimId, count: &Size, core: &Form) -> Exact<Option<SumRecurrence>> {
    let (Some((word, _)), Some(end)) = (core.only_term(), count.dims().next()) else { return Ok(None) };
    let mut side = |letter: Option<&Letter>, size: &Size| {
        let factor = letter.map(|&letter| growth(algebra, letter, end)).transpose()?;
        Ok::<_, Stop>(factor.flatten().unwrap_or_else(|| Form::identity(size)))
    };
    let (left, right) =
        (side(word.first(), &core.shape().rows)?, side(word.last().filter(|_| word.len() > 1), &core.shape().cols)?);
    let sides = [advanced(algebra, core, end)?, algebra.chain(&[&left, core, &right])?];
    let mut alignment = Alignment::of(algebra, &sides);
    let [later, grown] = sides.map(|side| alignment.lowered(algebra, &side));
    let Some(ratio) = algebra.ratio(&later?, &grown?)? else { return Ok(None) };
    let left = algebra.scale(&left, &ratio)?;
    if algebra.alphabet.varies(&left, counter) || algebra.alphabet.varies(&right, counter) {
        return Ok(None);
    }
    let now = &Size::dim(counter) + -count.constant();
    let [left, right] = [left, right].map(|factor| reindexed(algebra, &factor, &[(end, &now + -1)]));
    let (left, right) = (left?, right?);
    if left.terms().values().any(|scalar| algebra.ensure_divisors(scalar).is_err()) {
        return Ok(None);
    }
    let so_far = previous(algebra, counter, 0, core.shape(), !algebra.alphabet.is_real_form(core))?;
    let terms = [algebra.chain(&[&left, &so_far, &right])?, reindexed(algebra, core, &[(end, now)])?];
    let updates = vec![algebra.add(core.shape(), terms)?];
    Ok(Some(SumRecurrence { starts: vec![Form::zero(core.shape().clone())], updates, offset: -count.constant() }))
}

/// The sum of the powers of one matrix `R`, if `I - R` is invertible on a dense set.
fn geometric(algebra: &mut Algebra, counter: DimId, count: &Size, core: &Form) -> Exact<Option<Form>> {
    let Some((&[letter], Some((weight, _)))) = core.only_term().map(|term| (&term.0[..], term.1.as_term())) else {
        return Ok(None);
    };
    let is_plain = |power: &(_, i32)| {
        as_exponential(algebra, power.0)
            .is_some_and(|(base, dim)| dim == counter && !algebra.alphabet.varies(&base, dim))
    };
    let is_plain = weight.powers().iter().all(is_plain);
    let Some(ratio) = growth(algebra, letter, counter)?.filter(|_| is_plain) else { return Ok(None) };
    let ratio = bases(algebra, weight)?.iter().try_fold(ratio, |ratio, base| algebra.scale(&ratio, &base.1))?;
    let gap = algebra.subtract(&Form::identity(&core.shape().rows), &ratio)?;
    if !algebra.logic().is_densely_regular(&gap)? {
        return Ok(None);
    }
    let [first, beyond] = [Size::one(), count + 1].map(|at| reindexed(algebra, core, &[(counter, at)]));
    let (inverse, beyond) = (inverse_of(algebra, &gap)?, beyond?);
    commute(algebra, &inverse, &beyond)?;
    algebra.subtract(&first?, &beyond).and_then(|ends| algebra.multiply(&inverse, &ends)).map(Some)
}

/// The value after so many steps, if the update is `L unknown R + F`.
pub(super) fn two_sided(
    algebra: &mut Algebra,
    update: &Form,
    unknown: Letter,
    start: &Form,
    steps: &Size,
) -> Exact<Option<Form>> {
    let (shape, alphabet) = (update.shape(), &algebra.alphabet);
    let has_it = |word: &[Letter]| alphabet.mentions(word, |part| part == unknown);
    let (moved, fixed): (Vec<_>, Vec<_>) = update.terms().iter().partition(|term| has_it(term.0));
    let mut by_right = indexmap::IndexMap::<Word, Vec<_>>::new();
    for (word, scalar) in moved {
        match word.iter().position(|&letter| letter == unknown) {
            Some(at) if !has_it(&word[..at]) && !has_it(&word[at + 1..]) => {
                by_right.entry(word[at + 1..].into()).or_default().push((Word::from(&word[..at]), scalar.clone()));
            }
            _ => return Ok(None),
        }
    }
    if update.terms().values().flat_map(Fraction::atoms).any(|atom| has_it(alphabet.word(atom))) {
        return Ok(None);
    }
    let added =
        algebra.collect(shape.clone(), fixed.into_iter().map(|(word, scalar)| (word.clone(), scalar.clone())))?;
    let (mut left, mut right) = (None, Vec::new());
    for (word, terms) in by_right.sorted_by(|a, _, b, _| a.len().cmp(&b.len())) {
        let factor = algebra.combination(crate::domain::Shape::square(&shape.rows), terms)?;
        let Some(ratio) = algebra.ratio(&factor, left.get_or_insert_with(|| factor.clone()))? else { return Ok(None) };
        right.push((word, ratio));
    }
    let Some(left) = left else { return Ok(None) };
    let right = algebra.combination(crate::domain::Shape::square(&shape.cols), right)?;
    let after = |algebra: &mut Algebra, middle: &Form, steps: &Size| {
        let (left, right) = (power_of(algebra, &left, steps)?, power_of(algebra, &right, steps)?);
        algebra.chain(&[&left, middle, &right])
    };
    let counter = algebra.alphabet.counters().spare();
    let term = after(algebra, &added, &(&Size::dim(counter) + -1))?;
    let parts = [after(algebra, start, steps)?, sum(algebra, counter, steps, &term)?];
    algebra.add(shape, parts).map(Some)
}

/// With each sum over the members of a chosen family as a recursion, where its index does nothing else.
pub fn as_progressions(algebra: &mut Algebra, form: &Form, chosen: impl Fn(SymbolId) -> bool) -> Exact<Form> {
    let (mut by, counter) = (Substitution::default(), algebra.alphabet.counters().spare());
    for letter in algebra.alphabet.letters_of(form) {
        let Meaning::Sum { counts, .. } = algebra.alphabet.meaning(letter) else { continue };
        if counts.iter().all(|count| count.as_literal().is_some_and(|count| count < 2)) {
            continue;
        }
        let mut opened = open_sum(algebra, letter)?;
        let (alphabet, parts) = (&algebra.alphabet, algebra.alphabet.parts_of(&opened.body));
        let counts_members = |(index, _): &(Slot, Size)| {
            let uses =
                parts.iter().map(|&part| alphabet.meaning(part)).filter(|meaning| meaning.slot() == Some(*index));
            uses.clone().all(|meaning| meaning.owner().is_some()) && uses.filter_map(Meaning::owner).any(&chosen)
        };
        let Some(at) = opened.indices.iter().position(counts_members) else { continue };
        let ((index, count), step) = (opened.indices.remove(at), algebra.alphabet.slot_at(Size::dim(counter)));
        let body = renamed(algebra, &opened.body, &[(index, step)])
            .and_then(|body| sum_over(algebra, &body, &opened.indices))?;
        by.insert(letter, sum(algebra, counter, &count, &body)?);
    }
    if by.is_empty() { Ok(form.clone()) } else { substitute(algebra, form, &mut by) }
}
