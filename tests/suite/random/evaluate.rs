//! Evaluates a formula entry by entry at one point.

use std::cell::Cell;
use std::cmp::Ordering;

use itertools::Itertools;

use super::formula::{Formula, Restriction, read};
use super::functions::pi;
use super::gap::{Found, Gap, both};
use super::growth::Growth;
use super::matrix::{Draw, Entry, Matrix, Monomial, Polynomial};
use super::number::Number;
use super::point::Point;
use super::symbol::{DIMS, Kind, Symbol};
use super::work::{bounded, spend};

/// The largest size of a matrix, or of a sum that is written out.
pub const LARGEST_SIZE: usize = 24;

/// What an evaluation met on its way.
#[derive(Default)]
pub struct Notes {
    /// The total rank of the arguments of `pinv`.
    pub rank: Cell<usize>,
    /// Whether a fixed matrix had to grow.
    pub has_grown: Cell<bool>,
}

/// The index of a sum, from 1.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub name: &'a str,
    pub at: usize,
    pub count: usize,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub point: &'a Point,
    pub notes: &'a Notes,
    /// The innermost first.
    pub indices: Vec<Bound<'a>>,
    /// What the enclosing expectations average.
    pub unknown: Vec<Draw>,
    /// The variables of the enclosing binders, from level 1 on.
    pub bound: Vec<(&'a str, Matrix)>,
    pub growth: Growth,
    /// Whether a small value stands in for a dimension that grows. Signs may then be other than in the limit.
    pub is_sampling: bool,
}

fn unknown(entry: Entry) -> Polynomial {
    Polynomial::from_iter([(Monomial::from_iter([entry]), Number::ONE)])
}

impl<'a> Scope<'a> {
    pub fn new(point: &'a Point, growth: Growth, notes: &'a Notes) -> Self {
        Self { point, notes, indices: Vec::new(), unknown: Vec::new(), bound: Vec::new(), growth, is_sampling: false }
    }

    pub fn value(&self, formula: &'a Formula) -> Found<Matrix> {
        bounded(|| match spend(1).and_then(|()| self.direct(formula)) {
            Err(Gap::Grows(level)) if self.unknown.is_empty() => self.interpolated(formula, level),
            found => found,
        })
    }

    fn direct(&self, formula: &'a Formula) -> Found<Matrix> {
        match formula {
            Formula::Number(number) => Ok(number.clone().into()),
            Formula::Name(name) => self.named(name),
            Formula::Subscript(base, subscripts) => self.subscripted(base, subscripts),
            Formula::Blocks(rows) => self.blocks(rows),
            Formula::Binary('*', left, right) if let Some(product) = self.product_with_unit(left, right) => product,
            Formula::Adjoint(inner) => Ok(self.value(inner)?.adjoint()),
            Formula::Binary('^', base, exponent) => self.power(base, self.value(exponent)?.number()?),
            Formula::Binary(operator, left, right) => {
                let right =
                    if *operator == '/' { self.value(right).and_then(|own| own.inverse()) } else { self.value(right) };
                let (left, right) = both(self.value(left), right)?;
                match operator {
                    '+' => Ok(left.plus(&right)),
                    '-' => Ok(left.minus(&right)),
                    '.' => left.hadamard(&right),
                    _ => left.times(&right),
                }
            }
            Formula::Sum(index, count, restrictions, body) => self.sum(index, count, restrictions, body),
            Formula::Fold(is_product, index, ends, body) => self.fold(*is_product, index, ends, body),
            Formula::Call(function, over, arguments) => self.call(function, over, arguments),
        }
    }

    fn sum(
        &self,
        index: &'a str,
        count: &'a Formula,
        restrictions: &'a [Restriction],
        body: &'a Formula,
    ) -> Found<Matrix> {
        if self.integer(count) == Ok(0) {
            return self.fold(false, index, &[Number::ONE, Number::ZERO].map(Formula::Number), body);
        } else if restrictions.is_empty() && !body.has(&|name| name == index) {
            let count = self.value(count)?.number()?;
            return if count.sign()?.is_gt() { Ok(self.value(body)?.scaled(count)) } else { Err(Gap::Beyond) };
        }
        let count = self.count(count)?;
        (1..=count).try_fold(Number::ZERO.into(), |sum, at| {
            let scope =
                Self { indices: [&[Bound { name: index, at, count }], &self.indices[..]].concat(), ..self.clone() };
            let weight = scope.restriction(restrictions)?;
            // A term that is left out need not exist, but an empty sum has no other way to its shape.
            match scope.value(body) {
                Err(Gap::Pole | Gap::Missing) if weight.is_zero() => Err(Gap::Beyond),
                term => Ok(weight.times(&term?)?.plus(&sum)),
            }
        })
    }

    pub fn count(&self, formula: &'a Formula) -> Found<usize> {
        self.as_count(self.value(formula)?)
    }

    fn as_count(&self, value: Matrix) -> Found<usize> {
        let number = value.number()?;
        match number.as_integer().and_then(|whole| usize::try_from(whole).ok()) {
            Some(count @ 1..=LARGEST_SIZE) => Ok(count),
            _ if number.level() > 0 && !self.is_sampling => Err(Gap::Grows(number.level())),
            _ => Err(Gap::Beyond),
        }
    }

    pub fn size(&self, text: &str) -> Found<usize> {
        match text {
            "1" => Ok(1),
            _ if DIMS.contains(&text) => self.as_count(self.named(text)?),
            _ => self.count(&read(text)),
        }
    }

    pub fn symbol(&self, name: &str) -> Option<&'a Symbol> {
        self.point.symbols.iter().find(|symbol| symbol.name == name)
    }

    pub fn named(&self, name: &str) -> Found<Matrix> {
        if name == "I" {
            Ok(Number::ONE.into())
        } else if let Some(index) = self.indices.iter().find(|index| index.name == name) {
            Ok(Number::from(index.at).into())
        } else if let Some((_, value)) = self.bound.iter().rfind(|bound| bound.0 == name) {
            Ok(value.clone())
        } else if let Some((_, formula)) = self.point.fixed.iter().find(|fixed| fixed.0 == name) {
            self.value(formula)
        } else if name == "pi" {
            Ok(pi().into())
        } else if name == "i" {
            Ok(Number::imaginary_unit().into())
        } else {
            self.member(name, 0)
        }
    }

    /// Counted from 1. A symbol that is no family has the member 0.
    pub fn member(&self, stem: &str, member: usize) -> Found<Matrix> {
        let given = || {
            let name = if member == 0 { stem.into() } else { format!("{stem}_{member}") };
            self.point.values.get(&name).cloned().ok_or(Gap::Beyond)
        };
        let Some((at, symbol)) = self.point.symbols.iter().find_position(|symbol| symbol.name == stem) else {
            return Ok(given().unwrap_or_else(|_| panic!("`{stem}` is not declared")));
        };
        if symbol.members.is_some_and(|count| self.size(count).is_ok_and(|count| member > count)) {
            return Err(Gap::Beyond);
        }
        let (rows, cols) = (self.size(symbol.rows)?, self.size(symbol.cols)?);
        let (draw, shift) = ((symbol.follows.unwrap_or(at) as u8, member as u8), symbol.follows.iter().len());
        if self.unknown.contains(&draw) {
            // An index has an unknown for each of its values, which is 1 if it takes that value.
            let rows = if let Kind::Index(count, _) = symbol.kind { self.size(count)? } else { rows };
            let is_conjugated = symbol.is_complex.then_some(false);
            let entry = |i, j| unknown(Entry { draw, row: i as u8, col: (j + shift) as u8, is_conjugated });
            return Ok(Matrix::new(rows, cols, entry));
        } else if !self.is_sampling {
            return given();
        }
        if symbol.is_random() { Err(Gap::Beyond) } else { self.grown(symbol, given()?, rows, cols) }
    }

    fn power(&self, base: &'a Formula, exponent: Number) -> Found<Matrix> {
        let halves = (exponent * 2.into()).as_integer().filter(|halves| halves.abs() < 100).ok_or(Gap::Beyond)?;
        let (base, exponent) = match base {
            Formula::Call(norm, _, inner)
                if halves % 4 == 0 && (norm == "norm" || norm == "abs" && self.value(&inner[0])?.is_scalar()) =>
            {
                (self.squared_norm(&inner[0])?, halves / 4)
            }
            // This keeps the square of a surd exact.
            Formula::Call(root, _, inner) if root == "sqrt" && halves % 4 == 0 => {
                (self.radicand(self.value(&inner[0])?)?, halves / 4)
            }
            _ if halves % 2 == 0 => (self.value(base)?, halves / 2),
            _ => (self.root(self.value(base)?)?, halves),
        };
        if exponent < 0 { base.inverse()? } else { base }.pow(exponent.unsigned_abs() as usize)
    }

    fn squared_norm(&self, formula: &'a Formula) -> Found<Matrix> {
        let matrix = self.value(formula)?;
        Ok(matrix.times(&matrix.adjoint())?.trace())
    }

    pub fn sign(&self, matrix: &Matrix) -> Found<Ordering> {
        if self.is_sampling { Err(Gap::Beyond) } else { matrix.number()?.sign() }
    }

    /// The root that a positive symbol was made from.
    fn known_root(&self, square: &Matrix) -> Option<Matrix> {
        let mut pairs = self.point.roots.iter();
        pairs.find(|pair| pair.0.rows == square.rows && pair.0.minus(square).is_zero()).map(|pair| pair.1.clone())
    }

    fn radicand(&self, square: Matrix) -> Found<Matrix> {
        if self.known_root(&square).is_some() || self.sign(&square)?.is_ge() { Ok(square) } else { Err(Gap::Missing) }
    }

    fn root(&self, square: Matrix) -> Found<Matrix> {
        self.known_root(&square).map_or_else(|| Ok(self.radicand(square)?.number()?.root()?.into()), Ok)
    }

    fn pseudoinverse(&self, matrix: &Matrix) -> Found<Matrix> {
        let (inverse, rank) = matrix.pseudoinverse()?;
        self.notes.rank.update(|total| total + rank);
        // The zeros that a matrix grew by may be what lowers the rank.
        if self.is_sampling && self.notes.has_grown.get() && rank < matrix.rows.min(matrix.cols) {
            Err(Gap::Pole)
        } else {
            Ok(inverse)
        }
    }

    fn call(&self, function: &str, over: &[Formula], arguments: &'a [Formula]) -> Found<Matrix> {
        let first = || self.value(&arguments[0]);
        match function {
            "tr" => Ok(first()?.trace()),
            "inv" => first()?.inverse(),
            "sqrt" => self.root(first()?),
            "conj" => Ok(first()?.conjugate()),
            "Re" => Ok(first()?.real_part()),
            "Im" => Ok(first()?.scaled(-Number::imaginary_unit()).real_part()),
            "abs"
                if let Ok(matrix) = first()
                    && !matrix.is_scalar() =>
            {
                matrix.applied(function)
            }
            "opnorm" => first()?.spectral_norm(),
            "Pr" => self.probability(&arguments[0]),
            "det" => first()?.determinant(),
            "exp" | "log" | "Gamma" | "digamma" | "arcsin" | "arccos" | "relu" | "sign" | "step" => {
                first()?.applied(function)
            }
            "E" | "Var"
                if let Formula::Call(bar, _, parts) = &arguments[0]
                    && bar == "|" =>
            {
                self.conditional(function, &parts[0], &parts[1..])
            }
            "norm" | "abs" => self.root(self.squared_norm(&arguments[0])?),
            "!" | "!!" | "binom" => self.counted(function, arguments),
            "pinv" => self.pseudoinverse(&first()?),
            "diag" | "kron" | "vec" | "commutation" | "ptrace" => self.rearranged(function, arguments),
            "E" | "Var" | "Cov" | "cumulant" => self.average(function, &self.draws(over)?, arguments),
            _ => self.binder(function, arguments),
        }
    }
}
