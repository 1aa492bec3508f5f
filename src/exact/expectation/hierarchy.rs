//! Laws with random arguments. A variable is averaged before those that its law names, which needs the whole to be
//! integrable: that is shown before any part is averaged away.

use itertools::Itertools;

use super::variables::is_averaged;
use super::{Event, Integrator, Target, no_rational_form};
use crate::algebra::Fraction;
use crate::exact::form::{Form, Letter, Meaning, Slot};
use crate::exact::law::Distribution;
use crate::exact::normal::{Substitution, law_at, repeated, substitute};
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

    fn averaged_in(&self, form: &Form, over: &[Target]) -> Vec<SymbolId> {
        self.algebra
            .alphabet
            .symbols_of(form)
            .into_iter()
            .filter(|symbol| over.iter().any(|target| target.0 == *symbol))
            .collect()
    }

    /// The averaged symbols in a symbol's law.
    fn parents(&self, symbol: SymbolId, over: &[Target]) -> Vec<SymbolId> {
        let mut law = self.algebra.laws.distributions[&symbol].clone();
        law.mean_mut().filter(|_| self.centred.contains(&symbol)).map(Option::take);
        law.arguments_mut().into_iter().flat_map(|argument| self.averaged_in(argument, over)).collect()
    }

    fn descends_from(&self, symbol: SymbolId, ancestor: SymbolId, over: &[Target]) -> bool {
        self.parents(symbol, over)
            .into_iter()
            .unique()
            .any(|parent| parent == ancestor || self.descends_from(parent, ancestor, over))
    }

    fn is_index(&self, symbol: SymbolId) -> bool {
        matches!(self.algebra.laws.distributions[&symbol], Distribution::Index { .. })
    }

    /// Whether an index says which member of an averaged family stands in the form.
    fn picks(&self, index: SymbolId, form: &Form, over: &[Target]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let mut members = alphabet.parts_of(form).into_iter().filter(|&part| is_averaged(alphabet, part, over));
        members.any(|member| {
            alphabet
                .mentions(alphabet.meaning(member).positions(), |part| alphabet.meaning(part).owner() == Some(index))
        })
    }

    /// Whether nothing that is averaged is divided by, but for indices, which have finitely many values.
    fn is_bounded(&self, form: &Form, over: &[Target]) -> bool {
        let alphabet = &self.algebra.alphabet;
        let is_pinv = |part: &Letter| matches!(alphabet.meaning(*part), Meaning::PseudoInverse { .. });
        let under_pinv = alphabet
            .parts_of(form)
            .into_iter()
            .filter(is_pinv)
            .filter_map(|part| alphabet.meaning(part).argument().cloned());
        let mut divisors = alphabet.forms_in(form).flat_map(|inner| alphabet.divisors(inner)).chain(under_pinv);
        divisors.all(|divisor| self.averaged_in(&divisor, over).into_iter().all(|symbol| self.is_index(symbol)))
    }

    /// The mean of a form in which no sum is left to open.
    pub(super) fn by_stages(&mut self, form: &Form, over: &[Target]) -> Exact<Form> {
        let present = self.averaged_in(form, over);
        let is_last = |&&symbol: &&SymbolId| !present.iter().any(|&other| self.descends_from(other, symbol, over));
        let first = match present.iter().filter(is_last).find(|&&symbol| !self.parents(symbol, over).is_empty()) {
            Some(&child) if !self.is_bounded(form, over) => return self.around_mean(form, child, over),
            Some(&child) => self.require_moments(form, child, over).map(|()| vec![child])?,
            // Given the indices, all else is independent, and a member is one letter.
            None if !present.iter().all(|&symbol| self.is_index(symbol)) => {
                present.iter().copied().filter(|&symbol| !self.is_index(symbol)).collect()
            }
            // So is an index that another one picks, given that.
            None => present.iter().copied().filter(|&symbol| !self.picks(symbol, form, over)).collect(),
        };
        if first.is_empty() && !present.is_empty() {
            return Err(Stop::unsupported("random indices pick each other"));
        } else if first.is_empty() || (first.len() == present.len() && self.parents(first[0], over).is_empty()) {
            return self.over_coincidences(form, over);
        }
        self.in_turn(form, &first, over)
    }

    fn in_turn(&mut self, form: &Form, first: &[SymbolId], over: &[Target]) -> Exact<Form> {
        let (first, rest): (Vec<_>, Vec<_>) = over.iter().partition(|target| first.contains(&target.0));
        let mean = self.over_coincidences(form, &first).map_err(Stop::of_one_term)?;
        self.expect(&mean, &rest)
    }

    fn letters_of(&self, form: &Form, symbol: SymbolId) -> Vec<Letter> {
        let alphabet = &self.algebra.alphabet;
        alphabet.parts_of(form).into_iter().filter(|&part| alphabet.meaning(part).owner() == Some(symbol)).collect()
    }

    /// Where a law divides by its ancestors, an even power of the variable, which cannot cancel, must have a mean.
    fn require_moments(&mut self, form: &Form, child: SymbolId, over: &[Target]) -> Exact<()> {
        let law = &self.algebra.laws.distributions[&child];
        let divides = matches!(law, Distribution::Independent(marginal, _) if marginal.row().divides);
        if self.is_index(child) || (!divides && law.arguments().iter().all(|argument| self.is_bounded(argument, over)))
        {
            return Ok(());
        }
        let (closed, letters) = (self.algebra.close(form)?, self.letters_of(form, child));
        let order = letters.iter().map(|&letter| self.degrees(&closed, letter).0 as u32).sum::<u32>();
        for letter in letters {
            let square = self.algebra.letter(letter).and_then(|value| self.algebra.squared_norm(&value))?;
            let power: Fraction = square.pow(order.div_ceil(2), &self.algebra.budget)?;
            self.quietly(|integrator| integrator.in_turn(&power.into(), &[child], over)).map_err(Stop::of_one_term)?;
        }
        Ok(())
    }

    /// A variable is its mean plus one that is independent of the ancestors, if only the mean names them.
    fn around_mean(&mut self, form: &Form, child: SymbolId, over: &[Target]) -> Exact<Form> {
        let mut by = Substitution::default();
        for letter in self.letters_of(form, child) {
            let is_open = !matches!(self.algebra.alphabet.meaning(letter).slot(), Some(Slot::Bound(_)))
                && over.contains(&(child, None));
            let mean =
                self.law(letter)?.as_mut().and_then(Distribution::mean_mut).and_then(Option::take).filter(|_| is_open);
            let shape = self.algebra.alphabet.shape(&[letter]);
            let parts =
                [repeated(self.algebra, mean.ok_or_else(no_rational_form)?, &shape)?, self.algebra.letter(letter)?];
            let value = self.algebra.add(&shape, parts)?;
            self.record(|| Event::Centred { letter, value: value.clone() });
            by.insert(letter, value);
        }
        let form = substitute(self.algebra, form, &mut by)?;
        self.centred.push(child);
        let mean = self.expect(&form, over);
        self.centred.pop();
        mean
    }
}
