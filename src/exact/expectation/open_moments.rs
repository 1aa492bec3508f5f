//! The moments of `Noise` and `Any` variables that a mean in stages needs. They are read off the whole integrand, since
//! an early stage may average away the terms of highest degree.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::variables::is_averaged;
use super::{Integrator, Target, cumulants};
use crate::Exact;
use crate::domain::{DimId, Size};
use crate::form::{Alphabet, Form, Letter, Meaning, Recursion, Slot};
use crate::law::Distribution;
use crate::model::{Function, SymbolId};
use crate::normal::{Algebra, law_at};

/// The order that is noted for a degree with no bound.
pub(crate) const EVERY_ORDER: usize = usize::MAX;
/// Degrees that still grow after so many like steps, and one for each component, count as unbounded.
const SETTLING_STEPS: usize = 8;

fn is_given_by_moments(law: &Distribution) -> bool {
    matches!(law, Distribution::Noise { .. } | Distribution::Any { .. })
}

/// Notes the orders that lie beyond what the laws give.
pub(crate) fn note_open_moments(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<()> {
    let laws = &integrator.algebra.laws.distributions;
    let symbols = over.iter().map(|target| target.0).unique();
    for symbol in symbols.filter(|symbol| laws.get(symbol).is_some_and(is_given_by_moments)).collect_vec() {
        let (draw, named, steps) = Default::default();
        let mut reader = Reader { algebra: integrator.algebra, over, symbol, draw, named, steps };
        let mut degree = reader.of_form(form)?;
        for position in std::mem::take(&mut reader.named) {
            reader.draw = Some(position);
            degree = degree.max(reader.of_form(form)?);
        }
        let order = if degree.is_finite() { degree.ceil() as usize } else { EVERY_ORDER };
        let is_open = match &integrator.algebra.laws.distributions[&symbol] {
            Distribution::Noise { moments, .. } => cumulants::is_open(integrator.algebra, moments, order)?,
            _ => order > 2,
        };
        integrator.finite.extend(is_open.then_some((symbol, order)));
    }
    Ok(())
}

/// The column that a neighbour picks from a matrix in a word. Each column is a draw of its own.
fn column(alphabet: &Alphabet, word: &[Letter], at: usize) -> Option<Slot> {
    let matrix = alphabet.parts(word[at])[0];
    let beside = if word[at] == matrix { at + 1 } else { at.checked_sub(1)? };
    alphabet.place(*word.get(beside)?).filter(|_| !alphabet.cols(matrix).is_one())
}

/// How far ahead of a counter the positions lie that the forms have, also through the recursions in them.
fn leads(alphabet: &Alphabet, forms: &[Form], counter: DimId) -> Vec<i64> {
    let (ahead, mut found) = (|position: &Size| (position - &Size::dim(counter)).as_literal(), Vec::new());
    for part in forms.iter().flat_map(|form| alphabet.parts_of(form)) {
        match alphabet.meaning(part) {
            Meaning::Iterate { recursion, steps, .. } => {
                let own = leads(alphabet, &recursion.updates, recursion.counter);
                found.extend(own.into_iter().filter_map(|lead| Some(ahead(steps)? + lead)));
                found.extend([&recursion.starts, &recursion.updates].map(|it| leads(alphabet, it, counter)).concat());
            }
            meaning => found.extend(meaning.slot().and_then(|slot| ahead(&alphabet.position(slot)?))),
        }
    }
    found
}

fn times(degree: f64, power: f64) -> f64 {
    if degree > 0.0 && power > 0.0 { degree * power } else { 0.0 }
}

fn greater(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left.max(*right)).collect()
}

/// A step that is being read: the value of its counter, and the degrees of the state before it.
struct Step {
    counter: DimId,
    number: Size,
    state: Vec<f64>,
}

/// Finds how fast a form grows in one draw of a symbol.
/// A degree is infinite or a small number of halves, quarters and so on, so nothing is rounded.
struct Reader<'a> {
    algebra: &'a mut Algebra,
    over: &'a [Target],
    symbol: SymbolId,
    /// Its position. Without one, it is a draw that the form names only through sums, steps and indices.
    draw: Option<Size>,
    /// The other positions that were met.
    named: BTreeSet<Size>,
    /// The innermost last.
    steps: Vec<Step>,
}

impl Reader<'_> {
    fn of_form(&mut self, form: &Form) -> Exact<f64> {
        self.algebra.budget.check()?;
        let (mut known, mut degree) = (FxHashMap::default(), 0.0f64);
        for letter in self.algebra.alphabet.letters_of(form) {
            known.insert(letter, self.of_letter(letter)?);
        }
        for (word, scalar) in form.terms() {
            let outside = self.of_word(word, &known);
            for (monomial, _) in scalar.numerator().terms() {
                let traces = monomial.powers().iter().map(|&(atom, power)| {
                    let word = self.algebra.alphabet.word(atom).to_vec();
                    times(self.of_word(&word, &known), power.into())
                });
                degree = degree.max(outside + traces.sum::<f64>());
            }
        }
        Ok(degree)
    }

    fn of_word(&mut self, word: &[Letter], known: &FxHashMap<Letter, f64>) -> f64 {
        let factor = |(at, &letter): (usize, &Letter)| {
            let alphabet = &self.algebra.alphabet;
            let (meaning, degree) = (alphabet.meaning(letter), known[&alphabet.parts(letter)[0]]);
            let slot = meaning.slot().or_else(|| column(alphabet, word, at));
            let is_own = meaning.owner() == Some(self.symbol);
            if is_own && !self.may_be_drawn(slot) { 0.0 } else { degree }
        };
        word.iter().enumerate().map(factor).sum()
    }

    fn of_each(&mut self, forms: &[Form]) -> Exact<Vec<f64>> {
        forms.iter().map(|form| self.of_form(form)).collect()
    }

    fn of_letter(&mut self, letter: Letter) -> Exact<f64> {
        if is_averaged(&self.algebra.alphabet, letter, self.over) {
            return self.of_variable(letter);
        }
        let (argument, power) = match self.algebra.alphabet.meaning(letter).clone() {
            Meaning::Previous { counter, component, .. } => {
                return Ok(self.steps.iter().rfind(|it| it.counter == counter).map_or(0.0, |it| it.state[component]));
            }
            Meaning::Iterate { recursion, component, steps } => {
                return Ok(self.of_terms(&recursion, &steps)?[component]);
            }
            Meaning::Function(Function::Sign, _) => return Ok(0.0),
            Meaning::Function(Function::Determinant, matrix) => {
                let rows = matrix.shape().rows.as_literal();
                (matrix, rows.map_or(f64::INFINITY, |rows| rows as f64))
            }
            Meaning::Function(_, form) | Meaning::Sum { body: form, .. } => (form, 1.0),
            Meaning::Root(form) => (form, 0.5),
            Meaning::Power { base, .. } => (base, f64::INFINITY),
            _ => return Ok(0.0),
        };
        Ok(times(self.of_form(&argument)?, power))
    }

    /// A variable grows as its arguments do, but as the root of a covariance.
    fn of_variable(&mut self, letter: Letter) -> Exact<f64> {
        if self.algebra.alphabet.meaning(letter).owner() == Some(self.symbol) {
            return Ok(1.0);
        }
        let (shift, covariances) = match law_at(self.algebra, letter)? {
            Some(Distribution::Normal { mean, rows, cols }) => (Vec::from_iter(mean), [rows, cols]),
            Some(Distribution::Any { mean, covariance, .. }) => (Vec::from_iter(mean), [covariance, None]),
            Some(Distribution::Noise { moments, .. }) => (Vec::new(), [moments.into_iter().next(), None]),
            Some(Distribution::Index { .. }) | None => return Ok(0.0),
            Some(law) => (law.arguments(), [None, None]),
        };
        let spread = self.of_each(&covariances.into_iter().flatten().collect_vec())?.into_iter().sum::<f64>() / 2.0;
        Ok(self.of_each(&shift)?.into_iter().fold(spread, f64::max))
    }

    /// Where the draw is counted from, when steps are numbered. Only distances matter for one that has no position.
    fn origin(&self) -> Size {
        self.draw.clone().unwrap_or_else(|| Size::literal(i32::MAX.into()))
    }

    /// A position at the steps that are being read. Nothing if it moves with them other than one by one, or if it stays
    /// and so bears no relation to a draw that has no position.
    fn placed(&self, position: &Size) -> Option<Size> {
        let Some(step) = self.steps.iter().rfind(|step| position.dims().contains(&step.counter)) else {
            return self.draw.as_ref().map(|_| position.clone());
        };
        Some(&step.number + (position - &Size::dim(step.counter)).as_literal()?)
    }

    fn is_before(&self, earlier: &Size, later: &Size) -> bool {
        let by_number = (later - earlier).as_literal().map(|distance| distance > 0);
        by_number.unwrap_or_else(|| self.algebra.logic().is_at_least(later, &(earlier + 1)))
    }

    fn may_be_drawn(&mut self, slot: Option<Slot>) -> bool {
        let Some(position) = slot.and_then(|slot| self.algebra.alphabet.position(slot)) else { return true };
        if self.draw.is_none() && self.steps.iter().all(|step| !position.dims().contains(&step.counter)) {
            self.named.insert(position);
            return false;
        }
        let draw = self.origin();
        self.placed(&position).is_none_or(|at| !self.is_before(&at, &draw) && !self.is_before(&draw, &at))
    }

    /// The highest degrees of the components within so many steps. The steps before those that may take the draw are
    /// all alike, and so are those after them.
    fn of_terms(&mut self, recursion: &Recursion, steps: &Size) -> Exact<Vec<f64>> {
        let leads = leads(&self.algebra.alphabet, &recursion.updates, recursion.counter);
        let (least, most) = leads.into_iter().minmax().into_option().unwrap_or_default();
        let (draw, last, starts) = (self.origin(), self.placed(steps), self.of_each(&recursion.starts)?);
        let before = self.settled(recursion, &(&draw + (-most - 1)), starts)?;
        let (mut state, mut highest) = (before.clone(), before.clone());
        for number in (-most..=-least).map(|distance| &draw + distance) {
            if last.as_ref().is_some_and(|last| self.is_before(last, &number)) {
                return Ok(highest);
            } else if !self.is_before(&number, &Size::one()) {
                // It may be the first step.
                state = self.stepped(recursion, &number, greater(&state, &before))?;
                highest = greater(&highest, &state);
            }
        }
        let number = &draw + (1 - least);
        if last.is_some_and(|last| self.is_before(&last, &number)) {
            return Ok(highest);
        }
        Ok(greater(&highest, &self.settled(recursion, &number, greater(&state, &before))?))
    }

    fn stepped(&mut self, recursion: &Recursion, number: &Size, state: Vec<f64>) -> Exact<Vec<f64>> {
        self.steps.push(Step { counter: recursion.counter, number: number.clone(), state });
        let next = self.of_each(&recursion.updates);
        self.steps.pop();
        next
    }

    /// The highest degrees in any number of steps like this one. Once a state is below an earlier one, no later one is
    /// higher than those so far.
    fn settled(&mut self, recursion: &Recursion, number: &Size, state: Vec<f64>) -> Exact<Vec<f64>> {
        let (mut highest, mut states) = (state.clone(), vec![state]);
        for _ in 0..SETTLING_STEPS + highest.len() {
            let next = self.stepped(recursion, number, states[states.len() - 1].clone())?;
            if states.iter().any(|earlier| greater(earlier, &next) == *earlier) {
                return Ok(highest);
            }
            highest = greater(&highest, &next);
            states.push(next);
        }
        Ok(vec![f64::INFINITY; highest.len()])
    }
}
