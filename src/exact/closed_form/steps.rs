//! Printing powers, factorials, and what is defined step by step.

use itertools::Itertools;

use super::Printer;
use super::words::unwritable;
use crate::Exact;
use crate::domain::{DimId, Size};
use crate::form::{Counters, Form, Label, Letter, Meaning};
use crate::notation::{Formula, Name};

impl Printer<'_> {
    /// The name of a counter, or the size that it stands for here.
    pub(super) fn counter(&self, dim: DimId, number: usize) -> Formula {
        if let Some((_, value)) = self.counters.iter().rfind(|pair| pair.0 == dim) {
            return Printer { counters: Vec::new(), ..self.with_counter(dim, value) }.size(value);
        }
        // A counter that nothing binds here takes the first name that no sum or product has.
        let alphabet = &self.algebra.alphabet;
        let depths = alphabet.letters().filter_map(|letter| match alphabet.meaning(letter) {
            Meaning::Iterate { recursion, .. } if matches!(recursion.label, Label::Fold { .. }) => {
                alphabet.counters().number(recursion.counter).map(|number| number / 2 + 1)
            }
            _ => None,
        });
        let place = if number < 2 * Counters::DEPTH { number / 2 } else { depths.max().unwrap_or(0) };
        Formula::Name(Name::new(
            &self
                .model
                .counter_names()
                .filter(|name| !self.taken().contains(name))
                .nth(place)
                .expect("there is no last name"),
        ))
    }

    fn with_counter(&self, dim: DimId, value: &Size) -> Printer<'_> {
        let (atoms, taken, letters) = Default::default();
        let counters = self.counters.iter().cloned().chain([(dim, self.resolved(value))]).collect();
        Printer {
            differences: Vec::new(),
            normalised: self.normalised.clone(),
            counters,
            atoms,
            taken,
            letters,
            ..*self
        }
    }

    pub(super) fn resolved(&self, size: &Size) -> Size {
        size.map(|dim| {
            self.counters.iter().rfind(|pair| pair.0 == dim).map_or_else(|| Size::dim(dim), |pair| pair.1.clone())
        })
    }

    /// A `Meaning::Power` with its exponent multiplied by `times`. Nothing for any other letter.
    pub(super) fn raised(&self, letter: Letter, times: i64) -> Exact<Option<Formula>> {
        let Meaning::Power { base, exponent } = self.algebra.alphabet.meaning(letter) else { return Ok(None) };
        let (base, times) = match self.form(base)? {
            Formula::Power { base, halves } if halves > 0 && halves % 2 == 0 => (*base, times * halves / 2),
            base => (base, times),
        };
        Ok(Some(Formula::Raised {
            base: Box::new(self.turned(letter, base)),
            exponent: Box::new(self.size(&(exponent * times))),
        }))
    }

    /// Of an upright letter.
    pub(super) fn sequence(&self, letter: Letter) -> Exact<Formula> {
        match self.algebra.alphabet.meaning(letter) {
            Meaning::Factorial { argument, stride } => {
                Ok(Formula::Factorial { of: Box::new(self.size(argument)), stride: *stride })
            }
            Meaning::Iterate { recursion, component, steps } => match &recursion.label {
                Label::Terms(names) => {
                    let (name, first) = &names[*component];
                    Ok(Formula::Member(name.clone(), self.size(&(steps + *first)).text()))
                }
                Label::Fold { fold, steps: variable, count, body } => {
                    let inner = self.with_counter(*variable, &(steps + -(*component as i64)));
                    let [first, last] = [&Size::one(), count].map(|bound| Box::new(inner.size(bound)));
                    let index = inner.dim(recursion.counter).text().into();
                    Ok(Formula::Fold {
                        is_product: *fold == crate::model::Fold::Product,
                        index,
                        first,
                        last,
                        body: Box::new(inner.form(body)?),
                    })
                }
            },
            Meaning::Mean { moment, time } => {
                let body = self.with_counter(self.algebra.alphabet.counters().time(), time).form(&moment.term)?;
                let is_whole =
                    self.algebra.alphabet.parts(letter).iter().all(|&part| self.algebra.law_of(part).is_none());
                let over = moment
                    .over
                    .iter()
                    .filter(|_| !is_whole)
                    .map(|&symbol| Formula::Name(self.model.symbol(symbol).name.clone()));
                Ok(Formula::call("E", over.collect_vec(), vec![body]))
            }
            _ => Err(unwritable()),
        }
    }

    /// `E[form]`, or the form if nothing in it is random.
    pub fn mean(&self, form: &Form) -> Exact<Formula> {
        let formula = self.form(form)?;
        Ok(if self.algebra.is_random(form) { Formula::call("E", Vec::new(), vec![formula]) } else { formula })
    }
}
