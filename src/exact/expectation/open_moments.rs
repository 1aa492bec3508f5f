//! The moments of `Noise` and `Any` variables that a mean in stages needs. They are read off the whole integrand, since
//! an early stage may average away the terms of highest degree.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::variables::is_averaged;
use super::{Integrator, Target, cumulants, unknown_existence};
use crate::Exact;
use crate::form::{Alphabet, Form, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Function, SymbolId};
use crate::normal::{Algebra, law_at};

/// How fast something grows in each draw. A member with no slot may be any of its family.
/// A degree is infinite or a small number of halves, quarters and so on, so nothing is rounded.
#[derive(Clone, Default)]
struct Degrees(BTreeMap<Target, f64>);

impl Degrees {
    fn times(mut self, other: &Self, power: f64) -> Self {
        if power > 0.0 {
            other.0.iter().for_each(|(&draw, degree)| *self.0.entry(draw).or_default() += degree * power);
        }
        self
    }

    fn plus(mut self, other: Self) -> Self {
        for (draw, degree) in other.0 {
            self.0.entry(draw).and_modify(|own| *own = own.max(degree)).or_insert(degree);
        }
        self
    }

    fn order(&self, symbol: SymbolId) -> f64 {
        let placed = self.0.iter().filter(|(draw, _)| draw.0 == symbol && draw.1.is_some());
        placed.map(|(_, &degree)| degree).fold(0.0, f64::max) + self.0.get(&(symbol, None)).unwrap_or(&0.0)
    }
}

fn is_given_by_moments(law: &Distribution) -> bool {
    matches!(law, Distribution::Noise { .. } | Distribution::Any { .. })
}

/// Notes the orders that lie beyond what the laws give.
pub(crate) fn note_open_moments(integrator: &mut Integrator, form: &Form, over: &[Target]) -> Exact<()> {
    let laws = &integrator.algebra.laws.distributions;
    let symbols = over.iter().map(|target| target.0).unique();
    let open = symbols.filter(|symbol| laws.get(symbol).is_some_and(is_given_by_moments)).collect_vec();
    if open.is_empty() {
        return Ok(());
    }
    let degrees = Reader { algebra: integrator.algebra, over, previous: Degrees::default() }.of_form(form)?;
    for symbol in open {
        let order = degrees.order(symbol).ceil();
        let is_open = match &integrator.algebra.laws.distributions[&symbol] {
            Distribution::Noise { moments, .. } => cumulants::is_open(integrator.algebra, moments, order as usize)?,
            _ => order > 2.0,
        };
        if is_open && order.is_infinite() {
            return Err(unknown_existence());
        }
        integrator.finite.extend(is_open.then_some((symbol, order as usize)));
    }
    Ok(())
}

/// The column that a neighbour picks from a matrix in a word. Each column is a draw of its own.
fn named_column(alphabet: &Alphabet, word: &[Letter], at: usize) -> Option<Slot> {
    let matrix = alphabet.parts(word[at])[0];
    let beside = if word[at] == matrix { at + 1 } else { at.checked_sub(1)? };
    let is_plain = !alphabet.cols(matrix).is_one() && alphabet.meaning(matrix).slot().is_none();
    alphabet.place(*word.get(beside)?).filter(|slot| is_plain && matches!(slot, Slot::Named(_) | Slot::Step(_)))
}

struct Reader<'a> {
    algebra: &'a mut Algebra,
    over: &'a [Target],
    /// Those of the state before a step.
    previous: Degrees,
}

impl Reader<'_> {
    fn of_form(&mut self, form: &Form) -> Exact<Degrees> {
        self.algebra.budget.check()?;
        let mut known = BTreeMap::new();
        for letter in self.algebra.alphabet.letters_of(form) {
            known.insert(letter, self.of_letter(letter)?);
        }
        let (alphabet, mut degrees) = (&self.algebra.alphabet, Degrees::default());
        let times = |mut degrees: Degrees, word: &[Letter], power: i32| {
            for (at, &letter) in word.iter().enumerate() {
                let mut factor = known[&alphabet.parts(letter)[0]].clone();
                if let Some((owner, column)) = alphabet.meaning(letter).owner().zip(named_column(alphabet, word, at))
                    && let Some(degree) = factor.0.remove(&(owner, None))
                {
                    factor.0.insert((owner, Some(column)), degree);
                }
                degrees = degrees.times(&factor, power.into());
            }
            degrees
        };
        for (word, scalar) in form.terms() {
            for (monomial, _) in scalar.numerator().terms() {
                let (powers, term) = (monomial.powers().iter(), times(Degrees::default(), word, 1));
                degrees =
                    degrees.plus(powers.fold(term, |term, &(atom, power)| times(term, alphabet.word(atom), power)));
            }
        }
        Ok(degrees)
    }

    fn of_sum(&mut self, forms: &[Form]) -> Exact<Degrees> {
        forms.iter().try_fold(Degrees::default(), |degrees, form| Ok(degrees.plus(self.of_form(form)?)))
    }

    fn of_letter(&mut self, letter: Letter) -> Exact<Degrees> {
        if is_averaged(&self.algebra.alphabet, letter, self.over) {
            return self.of_variable(letter);
        }
        let (argument, power) = match self.algebra.alphabet.meaning(letter).clone() {
            Meaning::Previous { .. } => return Ok(self.previous.clone()),
            Meaning::Iterate { recursion, .. } => return self.of_steps(&recursion.starts, &recursion.updates),
            Meaning::Function(Function::Sign, _) => return Ok(Degrees::default()),
            Meaning::Function(Function::Determinant, matrix) => {
                let rows = matrix.shape().rows.as_literal();
                (matrix, rows.map_or(f64::INFINITY, |rows| rows as f64))
            }
            Meaning::Function(_, form) | Meaning::Sum { body: form, .. } => (form, 1.0),
            Meaning::Root(form) => (form, 0.5),
            Meaning::Power { base, .. } => (base, f64::INFINITY),
            _ => return Ok(Degrees::default()),
        };
        Ok(Degrees::default().times(&self.of_form(&argument)?, power))
    }

    /// A variable grows as its arguments do, but as the root of a covariance.
    fn of_variable(&mut self, letter: Letter) -> Exact<Degrees> {
        let Some(law) = law_at(self.algebra, letter)? else { return Ok(Degrees::default()) };
        let meaning = self.algebra.alphabet.meaning(letter);
        let slot = meaning.slot().filter(|slot| matches!(slot, Slot::Named(_) | Slot::Step(_)));
        let own = meaning.owner().filter(|_| is_given_by_moments(&law)).map(|owner| ((owner, slot), 1.0));
        let (shift, covariances) = match law {
            Distribution::Normal { mean, rows, cols } => (Vec::from_iter(mean), [rows, cols]),
            Distribution::Any { mean, covariance, .. } => (Vec::from_iter(mean), [covariance, None]),
            Distribution::Noise { moments, .. } => (Vec::new(), [moments.into_iter().next(), None]),
            Distribution::Index { .. } => return Ok(Degrees::default()),
            law => (law.arguments(), [None, None]),
        };
        let mut spread = Degrees(own.into_iter().collect());
        for covariance in covariances.iter().flatten() {
            spread = spread.times(&self.of_form(covariance)?, 0.5);
        }
        Ok(spread.plus(self.of_sum(&shift)?))
    }

    /// A draw that multiplies the state at every step has no bounded degree.
    fn of_steps(&mut self, starts: &[Form], updates: &[Form]) -> Exact<Degrees> {
        let outer = std::mem::take(&mut self.previous);
        let mut degrees = self.of_sum(starts)?.plus(self.of_sum(updates)?);
        self.previous = degrees.clone();
        self.previous.0.retain(|draw, _| !matches!(draw.1, Some(Slot::Step(_))));
        for (draw, later) in self.of_sum(updates)?.0 {
            degrees.0.entry(draw).and_modify(|degree| *degree = if later > *degree { f64::INFINITY } else { *degree });
        }
        self.previous = outer;
        Ok(degrees)
    }
}
