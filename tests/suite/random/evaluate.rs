//! Evaluates a formula entry by entry at one point. Under an expectation, the entries of what is
//! averaged are unknowns, and each product of them is replaced by its moment.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::field::Residue;
use super::formula::{Formula, read};
use super::matrix::{Draw, Entry, Gap, Matrix, Monomial, Polynomial};
use super::moments::{Law, Numbers};
use super::point::Point;
use super::symbol::{Kind, Symbol};

type Found<T = Matrix> = Result<T, Gap>;

/// The unknown of a derivative or a limit.
const VARIABLE: Entry = Entry { draw: (u8::MAX, 0), row: 0, col: 0 };

pub fn value(formula: &Formula, symbols: &[Symbol], point: &Point) -> Found {
    Scope { symbols, point, indices: Vec::new(), unknown: Vec::new(), variable: None }.value(formula)
}

#[derive(Clone)]
struct Scope<'a> {
    symbols: &'a [Symbol],
    point: &'a Point,
    indices: Vec<(&'a str, usize)>,
    /// What the enclosing expectations average.
    unknown: Vec<Draw>,
    variable: Option<&'a str>,
}

fn unknown(entry: Entry) -> Polynomial {
    Polynomial::from_iter([(Monomial::from_iter([entry]), Residue::ONE)])
}

impl<'a> Scope<'a> {
    fn value(&self, formula: &'a Formula) -> Found {
        match formula {
            Formula::Number(number) => Ok((*number).into()),
            Formula::Name(name) => self.named(name),
            Formula::Transpose(inner) => Ok(self.value(inner)?.transposed()),
            Formula::Binary('^', base, exponent) => self.power(base, self.number(exponent)?),
            Formula::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                match operator {
                    '+' => Ok(left.plus(&right)),
                    '-' => Ok(left.minus(&right)),
                    '*' => left.times(&right),
                    _ => left.times(&right.inverse()?),
                }
            }
            Formula::Sum(index, count, body) => (1..=self.count(count)?).try_fold(Residue::ZERO.into(), |sum, at| {
                let indices = [&[(index.as_str(), at)], &self.indices[..]].concat();
                Ok(Self { indices, ..self.clone() }.value(body)?.plus(&sum))
            }),
            Formula::Call(function, over, arguments) => self.call(function, over, arguments),
        }
    }

    fn number(&self, formula: &'a Formula) -> Found<Residue> {
        self.value(formula)?.at(0, 0).constant()
    }

    fn count(&self, formula: &'a Formula) -> Found<usize> {
        Ok(self.number(formula)?.as_integer().expect("a count") as usize)
    }

    /// A name without its subscript, and the number that this stands for, or 0.
    fn member<'n>(&self, name: &'n str) -> (&'n str, usize) {
        let Some((stem, subscript)) = name.split_once('_') else { return (name, 0) };
        let index = self.indices.iter().find(|index| index.0 == subscript);
        (stem, index.map_or_else(|| self.point.size(subscript), |index| index.1))
    }

    fn named(&self, name: &str) -> Found {
        let (stem, member) = self.member(name);
        if stem == "I" {
            return Ok(Matrix::identity(member.max(1)));
        } else if self.variable == Some(name) {
            return Ok(Matrix::new(1, 1, |_, _| unknown(VARIABLE)));
        }
        if let Some((at, symbol)) = self.symbols.iter().find_position(|symbol| symbol.name == stem) {
            let draw = (symbol.follows.unwrap_or(at) as u8, member as u8);
            if self.unknown.contains(&draw) {
                let (rows, cols, shift) =
                    (self.point.size(symbol.rows), self.point.size(symbol.cols), symbol.follows.iter().len());
                return Ok(Matrix::new(rows, cols, |i, j| {
                    unknown(Entry { draw, row: i as u8, col: (j + shift) as u8 })
                }));
            }
        }
        let name = if member == 0 { stem.into() } else { format!("{stem}_{member}") };
        Ok(self.point.values.get(&name).unwrap_or_else(|| panic!("`{name}` has no value")).clone())
    }

    fn power(&self, base: &'a Formula, exponent: Residue) -> Found {
        let halves = (exponent + exponent).as_integer().expect("a whole or half exponent");
        let (base, exponent) = match base {
            Formula::Call(norm, _, inner) if norm == "norm" && halves % 4 == 0 => {
                (self.squared_norm(&inner[0])?, halves / 4)
            }
            _ if halves % 2 == 0 => (self.value(base)?, halves / 2),
            _ => (self.root(&self.value(base)?)?, halves),
        };
        if exponent < 0 { base.inverse()? } else { base }.pow(exponent.unsigned_abs() as usize)
    }

    fn squared_norm(&self, formula: &'a Formula) -> Found {
        let matrix = self.value(formula)?;
        Ok(matrix.times(&matrix.transposed())?.trace())
    }

    /// Residues have no sign, so only the roots that the point was made from are known.
    fn root(&self, square: &Matrix) -> Found {
        self.point.roots.iter().find(|pair| pair.0 == *square).map(|pair| pair.1.clone()).ok_or(Gap::Beyond)
    }

    fn call(&self, function: &str, over: &[String], arguments: &'a [Formula]) -> Found {
        let first = || self.value(&arguments[0]);
        match function {
            "tr" => Ok(first()?.trace()),
            "inv" => first()?.inverse(),
            "sqrt" => self.root(&first()?),
            "norm" => self.root(&self.squared_norm(&arguments[0])?),
            "pinv" => {
                let matrix = first()?;
                let transposed = matrix.transposed();
                match matrix.rows >= matrix.cols {
                    true => transposed.times(&matrix)?.inverse()?.times(&transposed),
                    false => transposed.times(&matrix.times(&transposed)?.inverse()?),
                }
            }
            "E" | "Var" | "Cov" | "cumulant" => self.average(function, &self.draws(over), arguments),
            _ => self.calculus(function, arguments),
        }
    }

    /// With no subscript, all that is random.
    fn draws(&self, over: &[String]) -> Vec<Draw> {
        let random = self.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_random());
        let draws = random.flat_map(|(at, symbol)| {
            let members = symbol.members.map_or(0..=0, |count| 1..=self.point.size(count));
            let is_named = move |k: &usize| {
                over.iter().any(|name| [0, *k].map(|k| (&*symbol.name, k)).contains(&self.member(name)))
            };
            members.filter(move |k| over.is_empty() || is_named(k)).map(move |k| (at as u8, k as u8))
        });
        draws.collect()
    }

    fn average(&self, function: &str, draws: &[Draw], arguments: &'a [Formula]) -> Found {
        let inner = Self { unknown: [draws, &self.unknown].concat(), ..self.clone() };
        let last = inner.value(&arguments[arguments.len() - 1])?;
        if function == "E" {
            return self.mean(&last, draws);
        }
        let centred = |matrix: &Matrix| Ok(matrix.minus(&self.mean(matrix, draws)?));
        if function != "cumulant" {
            return self.mean(&centred(&inner.value(&arguments[0])?)?.times(&centred(&last)?.transposed())?, draws);
        }
        let central = |order| self.mean(&centred(&last)?.pow(order)?, draws);
        match self.count(&arguments[0])? {
            order @ (2 | 3) => central(order),
            4 => Ok(central(4)?.minus(&central(2)?.pow(2)?.scaled(3.into()))),
            _ => Err(Gap::Beyond),
        }
    }

    fn mean(&self, matrix: &Matrix, draws: &[Draw]) -> Found {
        let present = matrix.entries.iter().flat_map(|entry| &entry.0).flat_map(|term| &term.0).map(|entry| entry.draw);
        let symbols = present.filter(|draw| draws.contains(draw)).map(|draw| draw.0).sorted().dedup();
        let laws: BTreeMap<_, _> =
            symbols.map(|at| Ok((at, self.law(&self.symbols[usize::from(at)])?))).try_collect()?;
        matrix.map(|monomial, mut coefficient| {
            let mut rest = Monomial::new();
            for entries in monomial.chunk_by(|a, b| a.draw == b.draw) {
                if draws.contains(&entries[0].draw) {
                    let positions = entries.iter().map(|entry| (entry.row.into(), entry.col.into())).collect_vec();
                    coefficient = coefficient * laws[&entries[0].draw.0].moment(&positions)?;
                } else {
                    rest.extend_from_slice(entries);
                }
            }
            Ok((rest, coefficient))
        })
    }

    fn law(&self, symbol: &Symbol) -> Found<Law> {
        let (rows, cols) = (self.point.size(symbol.rows), self.point.size(symbol.cols));
        let argument = |text: &str| Scope { indices: Vec::new(), ..self.clone() }.value(&read(text));
        let square = |text: &str, size| -> Found<Numbers> { argument(text)?.times(&Matrix::identity(size))?.numbers() };
        let normal = |mean: &str, left: &str, right: &str| {
            let mean = argument(mean)?;
            let mean = Matrix::new(rows, cols, |i, j| mean.at(i % mean.rows, j % mean.cols).clone()).numbers()?;
            Ok(Law::Normal { mean, rows: square(left, rows)?, cols: square(right, cols)? })
        };
        match &symbol.kind {
            Kind::Normal([mean, left, right]) => normal(mean, left, right),
            // A closed form for `Noise` must hold for every such law, and so for this one.
            Kind::Noise(variance) => normal("0", variance, "I"),
            Kind::Wishart(degrees, scale) => {
                Ok(Law::Wishart { degrees: self.point.size(degrees), scale: square(scale, rows)? })
            }
            Kind::Goe => Ok(Law::Goe),
            _ => Ok(Law::Haar { rows }),
        }
    }

    /// The coefficients of a polynomial in one name, from the constant up to the last that is not zero.
    fn coefficients(&self, body: &'a Formula, name: &'a str) -> Found<Vec<Matrix>> {
        let matrix = Self { variable: Some(name), ..self.clone() }.value(body)?;
        let degree = |monomial: &Monomial| monomial.iter().filter(|&&entry| entry == VARIABLE).count();
        let highest = matrix.entries.iter().flat_map(|entry| &entry.0).map(|term| degree(&term.0)).max().unwrap_or(0);
        let coefficient = |power| {
            matrix.map(|monomial, value| match degree(monomial) == power {
                true => Ok((monomial[..monomial.len() - power].into(), value)),
                false => Ok((Monomial::new(), Residue::ZERO)),
            })
        };
        (0..=highest).map(coefficient).collect()
    }

    fn calculus(&self, function: &str, arguments: &'a [Formula]) -> Found {
        let (body, Formula::Name(name), None) = (&arguments[0], &arguments[1], self.variable) else {
            return Err(Gap::Beyond);
        };
        if let ("limit", Formula::Binary('/', above, below)) = (function, body) {
            let (above, below) = (self.coefficients(above, name)?, self.coefficients(below, name)?);
            let lead = above.get(below.len() - 1).cloned().unwrap_or_else(|| above[0].scaled(Residue::ZERO));
            return lead.times(&below[below.len() - 1].inverse()?);
        }
        let coefficients = self.coefficients(body, name)?;
        match (function, &coefficients[..]) {
            ("diff", [constant, rest @ ..]) => {
                let at = self.named(name)?;
                rest.iter().zip(1..).try_fold(constant.scaled(Residue::ZERO), |sum, (own, power): (_, usize)| {
                    Ok(sum.plus(&own.times(&at.pow(power - 1)?)?.scaled(power.into())))
                })
            }
            ("argmin", [_, linear, square]) => linear.times(&square.scaled(-Residue::from(2)).inverse()?),
            // A lower term leads where the highest vanishes at this point alone.
            ("series", [_, lead]) => lead.times(&self.named(name)?),
            _ => Err(Gap::Beyond),
        }
    }
}
