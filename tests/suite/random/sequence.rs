//! Evaluates what has steps: terms of recursions, sums and products with any ends, factorials and binomials.

use itertools::Itertools;

use super::evaluate::{Bound, LARGEST_SIZE, Scope};
use super::formula::{Formula, read};
use super::gap::{Found, Gap};
use super::matrix::Matrix;
use super::number::Number;

/// No term is remembered, so the work grows exponentially.
const LAST_TERM: usize = 7;
const LARGEST_FACTORIAL: i128 = 200;

#[derive(Clone)]
pub struct Sequence {
    pub name: &'static str,
    /// From term 0 on.
    starts: Vec<Formula>,
    /// The update gives the term `s + shift`.
    shift: i128,
    update: Formula,
    pub declaration: String,
}

impl Sequence {
    pub fn new(name: &'static str, starts: Vec<String>, shift: i128, update: String) -> Self {
        let first = starts.iter().enumerate().map(|(at, start)| format!("; let {name}_{at} = {start}")).join("");
        let index = if shift == 0 { "s".into() } else { format!("{{s+{shift}}}") };
        let declaration = format!("{first}; let {name}_{index} = {update}");
        Self {
            name,
            starts: starts.iter().map(|start| read(start)).collect(),
            shift,
            update: read(&update),
            declaration,
        }
    }
}

impl<'a> Scope<'a> {
    pub fn integer(&self, formula: &'a Formula) -> Found<i128> {
        self.value(formula)?.number()?.as_integer().ok_or(Gap::Beyond)
    }

    fn natural(&self, formula: &'a Formula, most: usize) -> Found<usize> {
        usize::try_from(self.integer(formula)?).ok().filter(|&value| value <= most).ok_or(Gap::Beyond)
    }

    fn with_index(&self, name: &'a str, at: usize) -> Self {
        Self { indices: [&[Bound { name, at, count: 0 }], &self.indices[..]].concat(), ..self.clone() }
    }

    pub fn term(&self, sequence: &'a Sequence, at: &'a Formula) -> Found<Matrix> {
        let at = self.natural(at, LAST_TERM)?;
        let scope = Self { indices: Vec::new(), ..self.clone() };
        match sequence.starts.get(at) {
            Some(start) => scope.value(start),
            None => scope.with_index("s", at - sequence.shift as usize).value(&sequence.update),
        }
    }

    pub fn fold(&self, is_product: bool, index: &'a str, ends: &'a [Formula; 2], body: &'a Formula) -> Found<Matrix> {
        let (first, last) = (self.natural(&ends[0], LARGEST_SIZE)?, self.integer(&ends[1])?);
        let term = |at| self.with_index(index, at).value(body);
        if last < first as i128 {
            // Only a term tells the shape.
            let Matrix { rows, cols, .. } = term(first).or_else(|_| term(1)).map_err(|_| Gap::Beyond)?;
            return Ok(if is_product { Matrix::identity(rows) } else { Matrix::new(rows, cols, |_, _| Number::ZERO) });
        }
        (first + 1..=self.natural(&ends[1], LARGEST_SIZE)?).try_fold(term(first)?, |total, at| {
            if is_product { total.times(&term(at)?) } else { Ok(total.plus(&term(at)?)) }
        })
    }

    pub fn counted(&self, function: &str, arguments: &'a [Formula]) -> Found<Matrix> {
        let top = self.integer(&arguments[0])?;
        if function != "binom" {
            return Ok(factorial(top, function.len() as i128)?.into());
        }
        let chosen = self.integer(&arguments[1])?;
        if chosen < 0 || chosen > top {
            return Ok(Number::ZERO.into());
        }
        Ok((factorial(top, 1)? * (factorial(chosen, 1)? * factorial(top - chosen, 1)?).reciprocal()?).into())
    }
}

fn factorial(of: i128, stride: i128) -> Found<Number> {
    match of {
        _ if of <= -stride => Err(Gap::Pole),
        ..=0 => Ok(Number::ONE),
        1..=LARGEST_FACTORIAL => Ok(Number::whole(of) * factorial(of - stride, stride)?),
        _ => Err(Gap::Beyond),
    }
}
