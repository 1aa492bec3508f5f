//! Values for the dimensions and symbols: generic ones, or those of a witness.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::{Rng, RngExt};
use wickcheck::{Value, Witness};

use super::evaluate::value;
use super::field::Residue;
use super::formula::read;
use super::generate::Problem;
use super::matrix::{Gap, Matrix};
use super::symbol::{Kind, Symbol};

#[derive(Clone, Default)]
pub struct Point {
    /// By name. A member of a family is named with its number.
    pub values: BTreeMap<String, Matrix>,
    /// Each positive symbol's value, and the root that it was made from.
    pub roots: Vec<(Matrix, Matrix)>,
}

impl Point {
    /// The dimensions alone, with those that `where` fixes replaced.
    pub fn of_dims(problem: &Problem, dims: [usize; 3]) -> Self {
        let values = ["n", "N", "L"].into_iter().zip(dims).map(|(name, dim)| (name.into(), Residue::from(dim).into()));
        let mut point = Self { values: values.collect(), roots: Vec::new() };
        point.fix(problem, |name| matches!(name, "n" | "N"));
        point
    }

    pub fn of_witness(problem: &Problem, witness: &Witness) -> Result<Self, Gap> {
        let mut point = Self::of_dims(problem, [1; 3]);
        // A skew matrix of size 1 is read as zero, and so is not shown.
        let skew = problem.symbols.iter().filter(|symbol| symbol.kind == Kind::Skew);
        point.values.extend(skew.map(|symbol| (symbol.name.clone(), Residue::ZERO.into())));
        for (name, given) in &witness.at {
            point.values.insert(name.clone(), reported(given)?);
        }
        point.fix(problem, |name| witness.at.iter().all(|given| given.0 != name));
        Ok(point)
    }

    fn fix(&mut self, problem: &Problem, chosen: impl Fn(&str) -> bool) {
        for (name, text) in problem.fixed.iter().filter(|fixed| chosen(&fixed.0)) {
            self.values.insert(name.clone(), self.plain(text).expect("`where` gives polynomials in dimensions"));
        }
    }

    /// Of a formula with no expectation.
    pub fn plain(&self, text: &str) -> Result<Matrix, Gap> {
        value(&read(text), &[], self)
    }

    fn integer(&self, text: &str) -> Option<i64> {
        self.plain(text).ok()?.numbers().ok()?[0][0].as_integer()
    }

    pub fn size(&self, text: &str) -> usize {
        self.integer(text).and_then(|size| size.try_into().ok()).expect("a size")
    }

    /// Whether its dimensions meet a printed condition. A proviso on other values is taken as met.
    pub fn meets(&self, condition: &str) -> bool {
        let holds = |clause: &str| {
            let relations = [" >= ", " <= ", " != ", " > ", " < ", " = "];
            let parts = relations.into_iter().find_map(|relation| Some((relation, clause.split_once(relation)?)));
            let Some((relation, (left, right))) = parts.filter(|_| is_about_dims(clause)) else { return true };
            self.integer(&format!("{left} - ({right})")).is_none_or(|excess| match relation {
                " != " => excess != 0,
                _ => relation.contains(['<', '=', '>'][(excess.signum() + 1) as usize]),
            })
        };
        condition.split("; or ").any(|part| part.split(", ").all(holds))
    }

    /// Adds a generic value of each symbol. Nothing if its dimensions leave no room for one.
    pub fn with_symbols(mut self, problem: &Problem, rng: &mut impl Rng) -> Option<Self> {
        for (at, symbol) in problem.symbols.iter().enumerate().filter(|(_, symbol)| symbol.follows.is_none()) {
            if let Some(second) = problem.symbols.iter().find(|other| other.follows == Some(at)) {
                let frame = frame(self.size(symbol.rows), 2, rng)?;
                self.values
                    .extend([(symbol.name.clone(), frame.columns(0, 1)), (second.name.clone(), frame.columns(1, 1))]);
                continue;
            }
            let members = symbol.members.map(|count| (1..=self.size(count)).map(|k| format!("{}_{k}", symbol.name)));
            for name in members.map_or(vec![symbol.name.clone()], Iterator::collect) {
                let value = self.generic(symbol, rng)?;
                self.values.insert(name, value);
            }
        }
        self.fix(problem, |_| true);
        Some(self)
    }

    fn generic(&mut self, symbol: &Symbol, rng: &mut impl Rng) -> Option<Matrix> {
        let (rows, cols) = (self.size(symbol.rows), self.size(symbol.cols));
        let free = general(rows, cols, rng);
        let gram = |factor: Matrix| factor.times(&factor.transposed()).ok();
        match symbol.kind {
            Kind::General | Kind::Normal(_) | Kind::Noise(_) => Some(free),
            Kind::Symmetric | Kind::Goe => Some(free.plus(&free.transposed())),
            Kind::Skew => Some(free.minus(&free.transposed())),
            Kind::Positive => {
                let root = free.plus(&free.transposed());
                self.roots.push((gram(root.clone())?, root.clone()));
                gram(root)
            }
            Kind::Projection => gram(frame(rows, rng.random_range(1..=rows), rng)?),
            Kind::Wishart(degrees, _) => gram(general(rows, self.size(degrees), rng)),
            Kind::Orthogonal | Kind::Orthonormal | Kind::Sphere | Kind::Haar | Kind::Frame => frame(rows, cols, rng),
        }
    }
}

pub fn is_about_dims(text: &str) -> bool {
    text.chars().all(|own| !own.is_alphabetic() || "nNL".contains(own))
}

pub fn reported(value: &Value) -> Result<Matrix, Gap> {
    let rows = match value {
        Value::Scalar(entry) if entry == "undefined" => return Err(Gap::Undefined),
        Value::Scalar(entry) if entry == "unknown" => return Err(Gap::Beyond),
        Value::Scalar(entry) => vec![vec![entry]],
        Value::Vector(entries) => entries.iter().map(|entry| vec![entry]).collect(),
        Value::Matrix(rows) => rows.iter().map(|row| row.iter().collect_vec()).collect(),
    };
    let entries = rows.concat().into_iter().map(|entry| Ok(Point::default().plain(entry)?.at(0, 0).clone()));
    Ok(Matrix { rows: rows.len(), cols: rows[0].len(), entries: entries.try_collect()? })
}

fn general(rows: usize, cols: usize, rng: &mut impl Rng) -> Matrix {
    Matrix::new(rows, cols, |_, _| Residue::generic(rng))
}

/// The first columns of a product of reflections, which has either determinant.
fn frame(rows: usize, cols: usize, rng: &mut impl Rng) -> Option<Matrix> {
    let mut product = Matrix::identity(rows);
    for _ in 0..rows + rng.random_range(0..2) {
        let normal = general(rows, 1, rng);
        let dual = normal.transposed().times(&normal).ok()?.inverse().ok()?.times(&normal.transposed()).ok()?;
        product = product.minus(&product.times(&normal.times(&dual).ok()?).ok()?.scaled(2.into()));
    }
    (cols <= rows).then(|| product.columns(0, cols))
}
