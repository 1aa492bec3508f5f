//! Traces: one atom for each word up to rotation and transposition.

use itertools::Itertools;

use super::Algebra;
use super::coordinates::overlap;
use crate::Exact;
use crate::algebra::{Atom, Fraction};
use crate::domain::Size;
use crate::form::{Form, Letter, Quantity, Readings, Slot, Word, rotated};

impl Algebra {
    pub fn trace(&mut self, form: &Form) -> Exact<Fraction> {
        let terms = form.terms.iter().map(|(word, scalar)| (word.clone(), scalar.clone())).collect_vec();
        self.trace_of_sum(&terms, &form.shape.rows)
    }

    pub fn trace_of_sum(&mut self, terms: &[(Word, Fraction)], size: &Size) -> Exact<Fraction> {
        let mut traces = Vec::new();
        for (word, coefficient) in terms {
            self.budget.check()?;
            let trace = if word.is_empty() { self.alphabet.size(size) } else { self.trace_of(word)? };
            traces.push(self.product(coefficient, &trace)?);
        }
        Ok(Fraction::sum(traces, &self.budget)?)
    }

    /// The trace with `value` for the upright letter at one position.
    pub(super) fn trace_with(&mut self, atom: Atom, at: usize, value: &Form) -> Exact<Fraction> {
        let word = rotated(self.alphabet.word(atom), at);
        let value = self.oriented(value, word[0].orientation())?;
        let terms = value.terms.iter().map(|(inner, c)| (inner.iter().chain(&word[1..]).copied().collect(), c.clone()));
        self.trace_of_sum(&terms.collect_vec(), &value.shape.rows)
    }

    /// The trace of any square word that is not empty.
    pub fn trace_of(&mut self, word: &[Letter]) -> Exact<Fraction> {
        let cuts = word.iter().positions(|&letter| self.alphabet.rows(letter).is_one()).collect_vec();
        let Some(&first) = cuts.first() else { return self.closed(word) };
        let word = rotated(word, first);
        let mut paths = cuts.iter().map(|cut| cut - first).chain([word.len()]).tuple_windows();
        paths.try_fold(Fraction::integer(1), |product, (start, end)| {
            let path = self.closed(&word[start..end])?;
            self.product(&product, &path)
        })
    }

    /// The trace of a word that passes through size 1 at its start, or nowhere.
    fn closed(&mut self, word: &[Letter]) -> Exact<Fraction> {
        let Readings { words, negative } = self.alphabet.readings(word);
        if words[0] == words[1] && negative[0] != negative[1] {
            return Ok(Fraction::integer(0));
        }
        let value = match self.rules.traces.get(&words[0]) {
            Some(known) => known.clone(),
            None => crate::stack::maybe_grow(1 << 17, 1 << 22, || self.simplified(&words, negative[0] != negative[1]))?,
        };
        Ok(if negative[0] { value.negated() } else { value })
    }

    /// The trace of the first reading, after the rules.
    fn simplified(&mut self, readings: &[Word; 2], opposite: bool) -> Exact<Fraction> {
        let key = &readings[0];
        if let Some(value) = overlap(self, key)? {
            return Ok(value);
        }
        let value = match self.descended(readings, opposite)? {
            Some(value) => value,
            None => match self.rules.trace_rules.get(key).cloned() {
                Some(value) => self.refreshed(&value.into())?.scalar(),
                None => return Ok(self.atom_for(key)),
            },
        };
        self.rules.traces.insert(key.clone(), value.clone());
        Ok(value)
    }

    /// Rewrites some rotation, but only into lower traces: a rule that commutes would else go round for ever.
    fn descended(&mut self, readings: &[Word; 2], opposite: bool) -> Exact<Option<Fraction>> {
        for (reading, negative) in [(&readings[0], false), (&readings[1], opposite)] {
            for rotation in self.reducible_rotations(reading) {
                let Some(terms) = self.rewritten(&rotation)? else { continue };
                let lower = |word: &Word| {
                    word.is_empty()
                        || self.alphabet.rank(&self.alphabet.readings(word).words[0]) < self.alphabet.rank(&readings[0])
                };
                if terms.iter().all(|term| lower(&term.0)) {
                    let value = self.trace_of_sum(&terms, &self.alphabet.rows(rotation[0]).clone())?;
                    return Ok(Some(if negative { value.negated() } else { value }));
                }
            }
        }
        Ok(None)
    }

    /// The rotations of a closed word that a rule may apply to.
    fn reducible_rotations(&self, word: &[Letter]) -> Vec<Word> {
        if self.rules.is_empty() {
            return Vec::new();
        } else if self.alphabet.rows(word[0]).is_one() {
            return vec![word.into()];
        }
        let twice = [word, word].concat();
        let starts = (0..word.len()).filter(|&start| self.rules.starting(&twice[start..start + word.len()]).is_some());
        starts.take(64).map(|start| rotated(word, start)).collect()
    }

    /// A delta between positions that are not summed has a known square, and so has an entry with two values.
    fn atom_for(&mut self, word: &[Letter]) -> Fraction {
        let atom = self.alphabet.atom(Quantity::Trace(Word::from_slice(word)));
        let is_settled = |&letter: &Letter| {
            matches!(self.alphabet.place(letter), Some(Slot::At(_) | Slot::Named(_)))
                && !self.alphabet.has_index(&[letter], |slot| !matches!(slot, Slot::Named(_)))
        };
        let is_delta = word.len() == 2 && word.iter().all(is_settled);
        if let Some(is_sign) =
            is_delta.then_some(false).or_else(|| (word.len() <= 3).then(|| self.laws.is_sign(&self.alphabet, word))?)
        {
            self.rules
                .squares
                .entry(atom)
                .or_insert_with(|| if is_sign { Fraction::integer(1) } else { Fraction::atom(atom) });
        }
        Fraction::atom(atom)
    }
}
