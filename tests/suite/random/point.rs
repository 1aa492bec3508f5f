//! Values for the dimensions and symbols: generic ones, small ones, or those of a witness.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use wickcheck::{Value, Witness};

use super::evaluate::{Notes, Scope};
use super::formula::{Formula, mentions, read};
use super::gap::{Found, Gap};
use super::growth::Growth;
use super::interval::Interval;
use super::matrix::Matrix;
use super::number::Number;
use super::sequence::Sequence;
use super::symbol::{DIMS, Kind, Marginal, Symbol};

/// A longer formula takes too long, and too much of the stack.
const LONGEST_FORMULA: usize = 30_000;

#[derive(Clone, Default)]
pub struct Point {
    pub symbols: Rc<[Symbol]>,
    pub sequences: Rc<[Sequence]>,
    /// What `where` says. A binder's variable may occur in it, so it is evaluated at each use.
    pub fixed: Rc<[(String, Formula)]>,
    /// The stated bounds that a scalar may reach: its name, the side of it on which they lie, and their values.
    pub bounds: Rc<[(String, Ordering, Formula)]>,
    /// By name. A member of a family is named with its number.
    pub values: BTreeMap<String, Matrix>,
    /// Each positive symbol's value, and the root that it was made from.
    pub roots: Vec<(Matrix, Matrix)>,
}

/// What a symbol's entries are made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Entries {
    Generic,
    /// These have signs, and seldom coincide.
    Spread,
    /// Fractions near 1 in size, which an exponential can take.
    Moderate,
    /// These often make something vanish.
    Small,
}

impl Entries {
    fn draw(self, rows: usize, cols: usize, is_complex: bool, rng: &mut impl Rng) -> Matrix {
        Matrix::new(rows, cols, |_, _| {
            let real = self.number(rng);
            if is_complex { Number::complex(real, self.number(rng)) } else { real }
        })
    }

    fn number(self, rng: &mut impl Rng) -> Number {
        match self {
            Self::Generic => Number::generic(rng),
            Self::Spread => Number::whole(rng.random_range(1..20) * if rng.random() { 1 } else { -1 }),
            Self::Moderate => Number::fraction(rng.random_range(1..9) * if rng.random() { 1 } else { -1 }, 5),
            Self::Small => Number::whole(*[0, 0, 1, 1, -1, 2].choose(rng).expect("not empty")),
        }
    }
}

impl Point {
    pub fn new(symbols: &[Symbol], fixed: &[(String, String)]) -> Self {
        let fixed = fixed.iter().map(|(name, text)| (name.clone(), read(text))).collect();
        Self { symbols: symbols.into(), fixed, ..Self::default() }
    }

    pub fn bounded_by(self, hypotheses: &str) -> Self {
        let bound = |clause: &str| {
            let sides = [(" >= ", Ordering::Less), (" <= ", Ordering::Greater)];
            sides.into_iter().find_map(|(relation, side)| {
                clause.split_once(relation).map(|(name, value)| (name.into(), side, read(value)))
            })
        };
        Self { bounds: super::condition::clauses(hypotheses).filter_map(bound).collect(), ..self }
    }

    /// The dimensions alone.
    pub fn at_dims(&self, dims: [usize; 3]) -> Self {
        let values = DIMS.into_iter().zip(dims).map(|(name, dim)| (name.into(), Number::from(dim).into()));
        Self { values: values.collect(), roots: Vec::new(), ..self.clone() }
    }

    pub fn with_witness(mut self, witness: &Witness) -> Found<Self> {
        for (name, given) in &witness.at {
            self.values.insert(name.clone(), reported(given)?);
        }
        Ok(self)
    }

    pub fn value(&self, text: &str) -> Found<Matrix> {
        if text.len() > LONGEST_FORMULA {
            return Err(Gap::Beyond);
        }
        Scope::new(self, Growth::Held, &Notes::default()).value(&read(text))
    }

    pub fn size(&self, text: &str) -> Option<usize> {
        Scope::new(self, Growth::Held, &Notes::default()).size(text).ok()
    }

    /// What a witness says of a law that is left open. Such a name is a formula in the symbol.
    pub fn about(&self, symbol: &Symbol) -> impl Iterator<Item = (&String, &Matrix)> {
        self.values.iter().filter(|given| given.0.ends_with([']', ')']) && mentions(given.0, &symbol.name))
    }

    pub fn is_fixed(&self, name: &str) -> bool {
        self.fixed.iter().any(|fixed| fixed.0 == name)
    }

    /// Adds a generic value of each symbol. Nothing if its dimensions leave no room for one.
    pub fn with_generic_symbols(self, rng: &mut impl Rng) -> Option<Self> {
        self.with_symbols(Entries::Generic, rng)
    }

    pub fn with_symbols(mut self, entries: Entries, rng: &mut impl Rng) -> Option<Self> {
        let symbols = self.symbols.clone();
        for (at, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.follows.is_none()) {
            if let Some(second) = symbols.iter().find(|other| other.follows == Some(at)) {
                let frame = frame(self.size(symbol.rows)?, 2, entries, symbol.is_complex, rng)?;
                self.values
                    .extend([(symbol.name.clone(), frame.columns(0, 1)), (second.name.clone(), frame.columns(1, 1))]);
            } else {
                self.draw(symbol, entries, rng)?;
            }
        }
        Some(self)
    }

    /// Gives the symbol, or each of its members, a new value.
    pub fn draw(&mut self, symbol: &Symbol, entries: Entries, rng: &mut impl Rng) -> Option<()> {
        let names = match symbol.members {
            Some(count) => (1..=self.size(count)?).map(|k| format!("{}_{k}", symbol.name)).collect(),
            None => vec![symbol.name.clone()],
        };
        for name in names {
            let value = self.of_kind(symbol, entries, rng)?;
            self.values.insert(name, value);
        }
        Some(())
    }

    fn of_kind(&mut self, symbol: &Symbol, entries: Entries, rng: &mut impl Rng) -> Option<Matrix> {
        let (rows, cols) = (self.size(symbol.rows)?, self.size(symbol.cols)?);
        let is_complex = symbol.is_complex;
        let free = entries.draw(rows, cols, is_complex, rng);
        let gram = |factor: Matrix| factor.times(&factor.adjoint()).ok();
        let mut among =
            |values: [i128; 2]| Matrix::new(rows, cols, |_, _| Number::whole(values[rng.random_range(0..2)]));
        match symbol.kind {
            _ if symbol.kind.is_two_valued() => Some(among([-1, 1])),
            Kind::Independent(Marginal::Bernoulli, _) => Some(among([0, 1])),
            Kind::General
            | Kind::Parameter
            | Kind::Normal(_)
            | Kind::Noise(_)
            | Kind::Independent(..)
            | Kind::Any(_) => Some(free),
            Kind::Free(count) | Kind::Index(count, _) => {
                Some(Number::from(rng.random_range(1..=self.size(count)?)).into())
            }
            Kind::Permutation => {
                let mut images = (0..rows).collect_vec();
                images.shuffle(rng);
                Some(Matrix::new(rows, cols, |i, j| Number::from(usize::from(images[i] == j))))
            }
            Kind::Diagonal(ref other) => {
                let column = match **other {
                    Kind::Projection => among([0, 1]),
                    Kind::General => free,
                    Kind::Positive => {
                        let lengths = free.hadamard(&free.conjugate()).ok()?;
                        let root = lengths.plus(&Matrix::new(rows, cols, |_, _| Number::fraction(1, 2)));
                        root.hadamard(&root).ok()?
                    }
                    _ => free.hadamard(&free.conjugate()).ok()?,
                };
                Some(Matrix::diagonal(&column.columns(0, 1).entries))
            }
            Kind::Semidefinite => gram(free),
            Kind::Symmetric => Some(free.plus(&free.transposed())),
            Kind::Hermitian | Kind::Goe => Some(free.plus(&free.adjoint())),
            Kind::Skew => Some(free.minus(&free.transposed())),
            Kind::Positive => {
                let scale = if entries == Entries::Moderate { Number::fraction(1, 2) } else { Number::ONE };
                let root = gram(free)?.plus(&Matrix::identity(rows)).scaled(scale);
                self.roots.push((gram(root.clone())?, root.clone()));
                gram(root)
            }
            Kind::Projection => gram(frame(rows, rng.random_range(1..=rows), entries, is_complex, rng)?),
            Kind::Wishart(degrees, _) => gram(entries.draw(rows, self.size(degrees)?, is_complex, rng)),
            Kind::Orthogonal => reflections(rows, entries, is_complex, Matrix::transposed, rng),
            Kind::Unitary | Kind::Orthonormal | Kind::Sphere | Kind::Haar | Kind::Frame => {
                frame(rows, cols, entries, is_complex, rng)
            }
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let free = self.values.iter().filter(|(name, _)| !self.is_fixed(name));
        write!(out, "{}", free.map(|(name, value)| format!("{name} = {value}")).join(", "))
    }
}

pub fn reported(value: &Value) -> Found<Matrix> {
    let rows = match value {
        Value::Scalar(entry) if entry == "undefined" => return Err(Gap::Pole),
        Value::Scalar(entry) if entry == "unknown" => return Err(Gap::Beyond),
        Value::Scalar(entry) => vec![vec![entry]],
        Value::Vector(entries) => entries.iter().map(|entry| vec![entry]).collect(),
        Value::Matrix(rows) => rows.iter().map(|row| row.iter().collect_vec()).collect(),
    };
    let entries = rows.concat().into_iter().map(|entry| match rounded(entry) {
        Some(number) => Ok(number.into()),
        None => Ok(Point::default().value(entry)?.at(0, 0).clone()),
    });
    Ok(Matrix { rows: rows.len(), cols: rows[0].len(), entries: entries.try_collect()? })
}

/// What is not algebraic is reported as a decimal, which is good to its last place.
fn rounded(text: &str) -> Option<Number> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let last_place = exponent.parse::<i32>().ok()? - digits.split_once('.')?.1.len() as i32;
    Some(Number::Interval(Interval::near(text.parse().ok()?, 10f64.powi(last_place))))
}

/// Orthonormal columns. Complex ones are turned by a phase, so that their determinant is generic.
pub fn frame(rows: usize, cols: usize, entries: Entries, is_complex: bool, rng: &mut impl Rng) -> Option<Matrix> {
    let mut whole = reflections(rows, entries, is_complex, Matrix::adjoint, rng)?;
    if is_complex {
        let number = entries.draw(1, 1, true, rng).number().ok()?;
        whole = whole.scaled(number.conjugate() * number.reciprocal().ok()?);
    }
    (cols <= rows).then(|| whole.columns(0, cols))
}

/// A product of reflections, which has either determinant. `turned` gives its inverse.
fn reflections(
    size: usize,
    entries: Entries,
    is_complex: bool,
    turned: fn(&Matrix) -> Matrix,
    rng: &mut impl Rng,
) -> Option<Matrix> {
    let mut product = Matrix::identity(size);
    for _ in 0..size + rng.random_range(0..2) {
        let normal = entries.draw(size, 1, is_complex, rng);
        let dual = turned(&normal).times(&normal).ok()?.inverse().ok()?.times(&turned(&normal)).ok()?;
        product = product.minus(&product.times(&normal.times(&dual).ok()?).ok()?.scaled(2.into()));
    }
    Some(product)
}
