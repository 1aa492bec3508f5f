//! Laws with random arguments. A variable is averaged before those that its law names, which needs the whole to be
//! integrable: that is shown before any part is averaged away.

use itertools::Itertools;

use super::variables::is_averaged;
use super::{Event, Integrator, Target, entries, family, no_rational_form};
use crate::algebra::Fraction;
use crate::exact::form::{Form, Letter, Meaning, Slot};
use crate::exact::law::Distribution;
use crate::exact::normal::{Algebra, Substitution, law_at, repeated, substitute};
use crate::exact::{Exact, Stop};
use crate::model::SymbolId;

impl Integrator<'_> {
    pub(super) fn law(&mut self, letter: Letter) -> Exact<Option<Distribution>> {
        let mut law = law_at(self.algebra, letter)?;
        let is_centred =
            self.algebra.alphabet.meaning(letter).owner().is_some_and(|owner| self.centred.contains(&owner));
        law.as_mut().and_then(Distribution::mean_mut).filter(|_| is_centred).map(Option::take);
        Ok(law)
    }
}

fn averaged_in(algebra: &Algebra, form: &Form, over: &[Target]) -> Vec<SymbolId> {
    algebra
        .alphabet
        .symbols_of(form)
        .into_iter()
        .filter(|symbol| over.iter().any(|target| target.0 == *symbol))
        .collect()
}

/// The averaged symbols in a symbol's law.
fn parents(integrator: &Integrator, symbol: SymbolId, over: &[Target]) -> Vec<SymbolId> {
    let mut law = integrator.algebra.laws.distributions[&symbol].clone();
    law.mean_mut().filter(|_| integrator.centred.contains(&symbol)).map(Option::take);
    law.arguments_mut().into_iter().flat_map(|argument| averaged_in(integrator.algebra, argument, over)).collect()
}

fn descends_from(integrator: &Integrator, symbol: SymbolId, ancestor: SymbolId, over: &[Target]) -> bool {
    parents(integrator, symbol, over)
        .into_iter()
        .unique()
        .any(|parent| parent == ancestor || descends_from(integrator, parent, ancestor, over))
}

fn is_index(algebra: &Algebra, symbol: SymbolId) -> bool {
    matches!(algebra.laws.distributions[&symbol], Distribution::Index { .. })
}

/// Whether an index says which member of an averaged family stands in the form.
fn picks(algebra: &Algebra, index: SymbolId, form: &Form, over: &[Target]) -> bool {
    let alphabet = &algebra.alphabet;
    let mut members = alphabet.parts_of(form).into_iter().filter(|&part| is_averaged(alphabet, part, over));
    members.any(|member| {
        alphabet.mentions(alphabet.meaning(member).positions(), |part| alphabet.meaning(part).owner() == Some(index))
    })
}

/// Whether nothing that is averaged is divided by, but for indices, which have finitely many values.
fn is_bounded(algebra: &Algebra, form: &Form, over: &[Target]) -> bool {
    let alphabet = &algebra.alphabet;
    let is_pinv = |part: &Letter| matches!(alphabet.meaning(*part), Meaning::PseudoInverse { .. });
    let under_pinv = alphabet
        .parts_of(form)
        .into_iter()
        .filter(is_pinv)
        .filter_map(|part| alphabet.meaning(part).argument().cloned());
    let mut divisors = alphabet.forms_in(form).flat_map(|inner| alphabet.divisors(inner)).chain(under_pinv);
    divisors.all(|divisor| averaged_in(algebra, &divisor, over).into_iter().all(|symbol| is_index(algebra, symbol)))
}

/// The mean of a form in which no sum is left to open.
pub(super) fn by_stages(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<Form> {
    let present = averaged_in(integrator.algebra, form, over);
    let is_last = |&&symbol: &&SymbolId| !present.iter().any(|&other| descends_from(integrator, other, symbol, over));
    let first = match present.iter().filter(is_last).find(|&&symbol| !parents(integrator, symbol, over).is_empty()) {
        Some(&child) if !is_bounded(integrator.algebra, form, over) => {
            return around_mean(integrator, form, child, over);
        }
        Some(&child) => require_moments(integrator, form, child, over).map(|()| vec![child])?,
        // Given the indices, all else is independent, and a member is one letter.
        None if !present.iter().all(|&symbol| is_index(integrator.algebra, symbol)) => {
            present.iter().copied().filter(|&symbol| !is_index(integrator.algebra, symbol)).collect()
        }
        // So is an index that another one picks, given that.
        None => present.iter().copied().filter(|&symbol| !picks(integrator.algebra, symbol, form, over)).collect(),
    };
    if first.is_empty() && !present.is_empty() {
        return Err(Stop::unsupported("random indices pick each other"));
    } else if first.is_empty() || (first.len() == present.len() && parents(integrator, first[0], over).is_empty()) {
        return family::over_coincidences(integrator, form, over);
    }
    in_turn(integrator, form, &first, over)
}

fn in_turn(integrator: &mut Integrator, form: &Form, first: &[SymbolId], over: &[Target]) -> Exact<Form> {
    let (first, rest): (Vec<_>, Vec<_>) = over.iter().partition(|target| first.contains(&target.0));
    let mean = family::over_coincidences(integrator, form, &first).map_err(Stop::of_one_term)?;
    integrator.expect(&mean, &rest)
}

fn letters_of(algebra: &Algebra, form: &Form, symbol: SymbolId) -> Vec<Letter> {
    let alphabet = &algebra.alphabet;
    alphabet.parts_of(form).into_iter().filter(|&part| alphabet.meaning(part).owner() == Some(symbol)).collect()
}

/// Where a law divides by its ancestors, an even power of the variable, which cannot cancel, must have a mean.
fn require_moments(integrator: &mut Integrator, form: &Form, child: SymbolId, over: &[Target]) -> Exact<()> {
    let algebra = &mut *integrator.algebra;
    let law = &algebra.laws.distributions[&child];
    let divides = matches!(law, Distribution::Independent(marginal, _) if marginal.row().divides);
    if is_index(algebra, child)
        || (!divides && law.arguments().iter().all(|argument| is_bounded(algebra, argument, over)))
    {
        return Ok(());
    }
    let (closed, letters) = (algebra.close(form)?, letters_of(algebra, form, child));
    let order = letters.iter().map(|&letter| entries::degrees(algebra, &closed, letter).0 as u32).sum::<u32>();
    for letter in letters {
        let square = integrator.algebra.letter(letter).and_then(|value| integrator.algebra.squared_norm(&value))?;
        let power: Fraction = square.pow(order.div_ceil(2), &integrator.algebra.budget)?;
        integrator
            .unrecorded(|integrator| in_turn(integrator, &power.into(), &[child], over))
            .map_err(Stop::of_one_term)?;
    }
    Ok(())
}

/// A variable is its mean plus one that is independent of the ancestors, if only the mean names them.
fn around_mean(integrator: &mut Integrator, form: &Form, child: SymbolId, over: &[Target]) -> Exact<Form> {
    let mut by = Substitution::default();
    for letter in letters_of(integrator.algebra, form, child) {
        let is_open = !matches!(integrator.algebra.alphabet.meaning(letter).slot(), Some(Slot::Bound(_)))
            && over.contains(&(child, None));
        let mean = integrator
            .law(letter)?
            .as_mut()
            .and_then(Distribution::mean_mut)
            .and_then(Option::take)
            .filter(|_| is_open);
        let shape = integrator.algebra.alphabet.shape(&[letter]);
        let parts = [
            repeated(integrator.algebra, mean.ok_or_else(no_rational_form)?, &shape)?,
            integrator.algebra.letter(letter)?,
        ];
        let value = integrator.algebra.add(&shape, parts)?;
        integrator.record(|| Event::Centred { letter, value: value.clone() });
        by.insert(letter, value);
    }
    let form = substitute(integrator.algebra, form, &mut by)?;
    integrator.centred.push(child);
    let mean = integrator.expect(&form, over);
    integrator.centred.pop();
    mean
}
