//! Random exact values for symbols, with their properties and in the support of their laws.

use std::cmp::Ordering;

use itertools::Itertools;
use num_rational::BigRational;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Search;
use crate::algebra::{Matrix, Number, Surd};
use crate::budget::Budget;
use crate::domain::Size;
use crate::exact::{Entries, Support, Valuation};
use crate::model::{Law, Property, SymbolId};
use crate::verdict::evidence::ExactPoint;

/// The least and the greatest entry.
pub(super) type EntryRange = (i64, i64);

/// The plainest first. The last is wide enough to be generic.
pub(super) const ENTRY_RANGES: [EntryRange; 4] = [(0, 1), (-1, 1), (-2, 2), (-9, 9)];

/// Exact arithmetic on a dense matrix takes about this much for each entry.
const ENTRY_BYTES: usize = 2048;

pub(super) struct Sampler<'a> {
    pub budget: &'a Budget,
    pub rng: Xoshiro256PlusPlus,
    spread: EntryRange,
    /// Whether entries are Gaussian integers.
    pub is_complex: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(budget: &'a Budget, spread: EntryRange, seed: u64, stream: u64) -> Self {
        Self { budget, rng: Xoshiro256PlusPlus::seed_from_u64(seed ^ (stream << 32)), spread, is_complex: false }
    }

    pub fn is_generic(&self) -> bool {
        self.spread == ENTRY_RANGES[ENTRY_RANGES.len() - 1]
    }

    /// The widest spread reaches between the integers too.
    pub fn denominator(&mut self) -> i64 {
        if self.is_generic() && self.rng.random() { self.rng.random_range(2..=12) } else { 1 }
    }

    fn entry(&mut self) -> Surd {
        let mut part = || Surd::small(self.rng.random_range(self.spread.0..=self.spread.1));
        if self.is_complex { part().plus(&part().times(&Surd::imaginary_unit())) } else { part() }
    }

    pub fn general(&mut self, rows: usize, cols: usize) -> Matrix<Surd> {
        Matrix::from_fn(rows, cols, |_, _| self.entry())
    }

    /// Each entry below the diagonal is the image of its partner above it, and each one on it is its own.
    fn mirrored(&mut self, size: usize, image: fn(&Surd) -> Surd) -> Option<Matrix<Surd>> {
        let (upper, half) = (self.general(size, size), Surd::small(2).reciprocal()?);
        Some(Matrix::from_fn(size, size, |i, j| match i.cmp(&j) {
            Ordering::Greater => image(&upper[(j, i)]),
            Ordering::Equal => upper[(i, i)].plus(&image(&upper[(i, i)])).times(&half),
            Ordering::Less => upper[(i, j)].clone(),
        }))
    }

    /// Unitary, if the entries are complex.
    pub fn orthogonal(&mut self, size: usize) -> Option<Matrix<Surd>> {
        self.cayley(size, |entry| entry.conjugate().negated(), self.is_complex)
    }

    /// Cayley's transform of a skew matrix, with its columns shuffled and their signs or phases drawn.
    fn cayley(&mut self, size: usize, image: fn(&Surd) -> Surd, has_phases: bool) -> Option<Matrix<Surd>> {
        let mut rotation = Matrix::identity(size);
        if self.spread.0 < 0 && size <= super::LARGEST_DRAWN as usize {
            let skew = self.mirrored(size, image)?;
            rotation = rotation.plus(&skew).times(&rotation.minus(&skew).inverse(self.budget)?, self.budget)?;
        }
        let mut phase = || {
            let sign = Surd::small(if self.rng.random() { 1 } else { -1 });
            if has_phases && self.rng.random() { sign.times(&Surd::imaginary_unit()) } else { sign }
        };
        let mut columns = (0..size).map(|j| (j, phase())).collect_vec();
        columns.shuffle(&mut self.rng);
        Some(Matrix::from_fn(size, size, |i, j| rotation[(i, columns[j].0)].times(&columns[j].1)))
    }

    fn scalar(&mut self, positive: bool) -> Matrix<Surd> {
        let value = if positive { Surd::small(self.rng.random_range(1..=self.spread.1 + 1)) } else { self.entry() };
        Matrix::scalar(value.times(&BigRational::new(1.into(), self.denominator().into()).into()))
    }

    pub fn with_property(&mut self, property: Property, rows: usize, cols: usize) -> Option<Matrix<Surd>> {
        Some(match property {
            Property::General | Property::Positive if rows * cols == 1 => self.scalar(property == Property::Positive),
            Property::General => self.general(rows, cols),
            Property::Symmetric => self.mirrored(rows, Surd::conjugate)?,
            Property::ComplexSymmetric => self.mirrored(rows, Surd::clone)?,
            Property::Skew => self.mirrored(rows, Surd::negated)?,
            Property::ComplexOrthogonal => self.cayley(rows, Surd::negated, false)?,
            Property::Positive => {
                let factor = self.general(rows, rows);
                factor.times(&factor.adjoint(), self.budget)?.plus(&Matrix::identity(rows))
            }
            Property::Projection => {
                let basis = self.orthogonal(rows)?.columns(0, self.rng.random_range(0..=rows));
                basis.times(&basis.adjoint(), self.budget)?
            }
            Property::Orthonormal { .. } => self.orthogonal(rows)?.columns(0, cols),
            Property::Semidefinite => {
                let factor = self.general(rows, rows);
                factor.times(&factor.adjoint(), self.budget)?
            }
            Property::Position => {
                let chosen = self.rng.random_range(0..rows);
                Matrix::from_fn(rows, 1, |i, _| Surd::small((i == chosen).into()))
            }
        })
    }

    /// Entry by entry, as scalars of its property.
    pub fn diagonal(&mut self, property: Property, size: usize) -> Option<Matrix<Surd>> {
        let entries: Vec<_> =
            (0..size).map(|_| Some(self.with_property(property, 1, 1)?.trace())).collect::<Option<_>>()?;
        Some(Matrix::from_fn(size, size, |i, j| if i == j { entries[i].clone() } else { Surd::default() }))
    }

    /// Nothing if no plain value is among them.
    fn one_of(&mut self, entries: &Entries) -> Option<Surd> {
        let step = Surd::small(self.rng.random_range(0..=self.spread.1));
        let candidates = match entries {
            Entries::Among(values) => values.clone(),
            Entries::Between(low, None) => vec![low.plus(&step).plus(&Surd::small(self.denominator()).reciprocal()?)],
            Entries::Between(low, Some(high)) => {
                let share = step.plus(&Surd::small(1)).times(&Surd::small(self.spread.1 + 2).reciprocal()?);
                vec![low.plus(&share.times(&high.plus(&low.negated())))]
            }
            Entries::Zeros(lower) if let [constant, slope] = &lower[..] => {
                let middle = slope.times(&Surd::small(-2).reciprocal()?);
                let distance = middle.times(&middle).plus(&constant.negated()).sqrt()?;
                vec![middle.plus(&distance), middle.plus(&distance.negated())]
            }
            Entries::Zeros(_) => (-9..=9).map(Surd::small).filter(|value| entries.allow(0, value)).collect(),
            _ => vec![step],
        };
        candidates.choose(&mut self.rng).cloned()
    }

    fn in_support(&mut self, support: &Support, property: Property) -> Option<Matrix<Surd>> {
        let (rows, cols, budget) = (support.mean.rows(), support.mean.cols(), self.budget);
        if property == Property::General && !matches!(support.entries, Entries::Real) {
            let values: Vec<_> = (0..rows * cols).map(|_| self.one_of(&support.entries)).collect::<Option<_>>()?;
            return Some(Matrix::from_fn(rows, cols, |i, j| values[i * cols + j].clone()));
        } else if let Entries::Among(_) = support.entries {
            let mut columns = (0..rows).collect_vec();
            columns.shuffle(&mut self.rng);
            return Some(Matrix::from_fn(rows, rows, |i, j| Surd::small((columns[i] == j).into())));
        }
        let mut value = match support.degrees {
            Some(degrees) => self.general(rows, degrees.min(rows)),
            None => self.with_property(property, rows, cols)?,
        };
        value = support.rows.iter().try_fold(value, |value, range| range.times(&value, budget))?;
        value = support.cols.iter().try_fold(value, |value, range| value.times(&range.transposed(), budget))?;
        match support.degrees {
            Some(_) => value.times(&value.adjoint(), budget),
            None if support.rows.is_some() || support.cols.is_some() => Some(value.plus(&support.mean)),
            None => Some(value),
        }
    }
}

pub(super) fn fixed_symbols(search: &Search, dims: Vec<i64>, spread: EntryRange, seed: u64) -> Option<ExactPoint> {
    let point = Valuation { dims, symbols: vec![Vec::new(); search.trial.statement.model.symbols.len()] };
    with_symbols(search, point, false, spread, seed)
}

pub(super) fn random_symbols(search: &Search, point: ExactPoint, spread: EntryRange, seed: u64) -> Option<ExactPoint> {
    with_symbols(search, point, true, spread, seed)
}

fn with_symbols(
    search: &Search,
    mut point: ExactPoint,
    are_random: bool,
    spread: EntryRange,
    seed: u64,
) -> Option<ExactPoint> {
    for &id in search.wanted.iter().filter(|&&id| search.trial.statement.model.symbol(id).law.is_some() == are_random) {
        point.symbols[id.0] = members(search, id, &point, spread, seed)?;
    }
    Some(point)
}

/// Each symbol has its own stream, but the symbols of a frame share one, and so one orthogonal matrix.
fn members(
    search: &Search,
    id: SymbolId,
    point: &ExactPoint,
    spread: EntryRange,
    seed: u64,
) -> Option<Vec<Matrix<Surd>>> {
    let (model, budget) = (&search.trial.statement.model, &search.trial.budget);
    let (symbol, count) =
        (model.symbol(id), |size: &Size| usize::try_from(size.at(&point.dims)).ok().filter(|&count| count > 0));
    let (rows, cols) = (count(&symbol.shape.rows)?, count(&symbol.shape.cols)?);
    let members = symbol.members.as_ref().map_or(Some(1), count)?;
    let is_framed = matches!(symbol.property, Property::Orthonormal { .. });
    let entries = rows.saturating_mul(if is_framed { rows } else { cols }).saturating_mul(members);
    budget.admit(entries.saturating_mul(ENTRY_BYTES)).ok()?;
    let earlier =
        (0..id.0).filter(|&other| is_framed && model.symbols[other].property == symbol.property).collect_vec();
    let mut sampler = Sampler::new(budget, spread, seed, earlier.first().copied().unwrap_or(id.0) as u64);
    sampler.is_complex = symbol.is_complex;
    if is_framed && symbol.members.is_none() && !symbol.is_diagonal && symbol.law != Some(Law::Permutation) {
        let first = earlier.iter().map(|&other| count(&model.symbols[other].shape.cols)).sum::<Option<usize>>()?;
        return (first + cols <= rows).then(|| Some(vec![sampler.orthogonal(rows)?.columns(first, cols)]))?;
    }
    let is_definite = matches!(symbol.property, Property::Positive | Property::Semidefinite)
        || matches!(symbol.law, Some(Law::Wishart { .. }));
    let is_scaled = search.has_scales && sampler.is_generic() && !seed.is_multiple_of(3) && symbol.law.is_none();
    let is_scaled = is_scaled && symbol.property.is_cone() && symbol.property != Property::Position;
    // By a square, so that roots stay at hand.
    let scale = is_scaled.then(|| Surd::small(100).pow(sampler.rng.random_range(-2..=2))).flatten();
    let mut at = search.trial.at(point);
    let mut draw = |member: usize| match symbol.is_diagonal {
        true => sampler.diagonal(symbol.property, rows),
        false => sampler.in_support(&at.support(id, member, (rows, cols))?, symbol.property),
    };
    let is_rigid = is_framed
        || matches!(
            symbol.property,
            Property::Projection | Property::Skew | Property::Position | Property::ComplexOrthogonal
        )
        || matches!(symbol.law, Some(Law::Independent(..) | Law::Noise { .. }));
    let values = (0..members).map(|member| match draw(member)? {
        // The root of a diagonal matrix is at hand, and so is that of a square.
        value if search.has_roots && seed % 2 == 1 && !is_rigid && (cols > 1 || seed % 4 == 1) => {
            Some(Matrix::from_fn(rows, cols, |i, j| if i == j { value[(i, j)].clone() } else { Surd::default() }))
        }
        value if search.has_roots && is_definite => value.times(&value, budget),
        value => Some(value),
    });
    values.map(|value| value.map(|value| scale.iter().fold(value, |value, scale| value.scaled(scale)))).collect()
}
