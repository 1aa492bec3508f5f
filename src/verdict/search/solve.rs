//! Moves a point until it meets its goals, one fixed symbol at a time. Drawing again would miss an equation or a narrow interval.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::draw::{EntryRange, Sampler};
use super::line::along;
use crate::algebra::{Matrix, Number, Surd};
use crate::exact::{Is, Predicate};
use crate::model::{Property, SymbolId};
use crate::verdict::evidence::ExactPoint;
use crate::verdict::trial::Trial;

/// A linear system in more unknowns is not set up.
const MOST_UNKNOWNS: usize = 100;
/// By these a symbol is shrunk and stretched to meet an inequality between matrices.
const STRETCHES: [i64; 8] = [4, 16, 64, 400, 10_000, 1_000_000, 100_000_000, 1_000_000_000_000];

pub(super) fn solved(
    trial: &Trial,
    mut point: ExactPoint,
    goals: &[Predicate],
    spread: EntryRange,
    seed: u64,
) -> Option<ExactPoint> {
    let model = &trial.statement.model;
    let goals = goals.iter().filter(|goal| matches!(goal, Predicate::Form(_, is) if *is != Is::Regular));
    let goals = goals.map(|goal| (goal, trial.evaluation.symbols_of(&trial.evaluation.subject(goal))));
    let goals = goals.filter(|(_, symbols)| symbols.iter().all(|&id| model.symbol(id).law.is_none())).collect_vec();
    let mut sampler = Sampler::new(&trial.budget, spread, seed, u32::MAX.into());
    for _ in 0..=2 * goals.len() {
        let Some((missed, symbols)) = goals.iter().find(|goal| trial.at(&point).holds(goal.0) != Some(true)) else {
            return Some(point);
        };
        let id = *symbols.choose(&mut sampler.rng)?;
        sampler.is_complex = model.symbol(id).is_complex;
        let related = goals.iter().filter(|goal| goal.1.contains(&id)).map(|goal| goal.0).collect_vec();
        if let Some(value) = moved(trial, &point, id, missed, &related, &mut sampler) {
            point.symbols[id.0].fill(value);
        }
    }
    None
}

/// All members of a family take the value.
pub(super) fn with_value(point: &ExactPoint, id: SymbolId, value: Matrix<Surd>) -> ExactPoint {
    let mut point = point.clone();
    point.symbols[id.0].fill(value);
    point
}

/// A value for one symbol that meets the goal that was missed, and as many of the others as it can.
fn moved(
    trial: &Trial,
    point: &ExactPoint,
    id: SymbolId,
    missed: &Predicate,
    related: &[&Predicate],
    sampler: &mut Sampler,
) -> Option<Matrix<Surd>> {
    let (property, mut value) = (trial.statement.model.symbol(id).property, point.symbols[id.0][0].clone());
    let (rows, cols, is_diagonal) = (value.rows(), value.cols(), trial.statement.model.symbol(id).is_diagonal);
    let is_declared = |value: &Matrix<Surd>| {
        let is_definite = !matches!(property, Property::Positive | Property::Semidefinite)
            || value.is_semidefinite(property == Property::Positive, &trial.budget) == Some(true);
        is_definite
            && (!is_diagonal || (0..rows).cartesian_product(0..cols).all(|(i, j)| i == j || value[(i, j)].is_zero()))
    };
    let meets = |value: &Matrix<Surd>| {
        is_declared(value) && trial.at(&with_value(point, id, value.clone())).holds(missed) == Some(true)
    };
    if !property.is_cone() || property == Property::Position {
        return if is_diagonal {
            sampler.diagonal(property, rows)
        } else {
            sampler.with_property(property, rows, cols)
        };
    } else if missed.is() == Is::Zero && (rows * cols > 1 || sampler.is_complex) {
        if let Some(solution) = linear_solution(trial, point, id, related).filter(meets) {
            return Some(solution);
        }
        value = special(property, rows, cols, sampler).filter(is_declared).unwrap_or(value);
        if meets(&value) {
            return Some(value);
        }
    }
    let zero = Matrix::zero(rows, cols);
    let (start, direction) = match sampler.rng.random_range(0..4) {
        _ if rows * cols == 1 && property != Property::Skew && !sampler.is_complex => (zero, Matrix::identity(1)),
        0 if rows == cols && property != Property::Skew => (value, Matrix::identity(rows)),
        1 if missed.is() != Is::Zero => (value, sampler.with_property(property, rows, cols)?),
        _ => (zero, value),
    };
    let score = |value: &Matrix<Surd>| {
        let point = meets(value).then(|| with_value(point, id, value.clone()))?;
        Some(related.iter().filter(|goal| trial.at(&point).holds(goal) != Some(true)).count())
    };
    // Each place on a line costs a test of definiteness, and a few multiples mostly do.
    if trial.margin.is_some() && missed.is() != Is::Zero && !trial.evaluation.subject(missed).shape().is_scalar() {
        let multiples = STRETCHES
            .into_iter()
            .flat_map(|times| [Surd::small(times).reciprocal(), Some(Surd::small(times))])
            .flatten();
        let values = multiples.map(|multiple| point.symbols[id.0][0].scaled(&multiple));
        let scored = values.filter_map(|value| Some((score(&value)?, value))).take_while_inclusive(|it| it.0 > 0);
        if let Some(best) = scored.min_by_key(|it| it.0).filter(|_| rows > 2 || sampler.rng.random()) {
            return Some(best.1);
        } else if rows > 2 {
            return None;
        }
    }
    // A line has rational coefficients only, so it misses `s = sqrt(2)`.
    along(trial, point, id, [&start, &direction], related, sampler, score)
        .or_else(|| (rows * cols == 1).then(|| linear_solution(trial, point, id, related))?.filter(meets))
}

/// A matrix of a kind that equations often ask for: orthonormal, a projection, a reflection, diagonal or nilpotent.
fn special(property: Property, rows: usize, cols: usize, sampler: &mut Sampler) -> Option<Matrix<Surd>> {
    let (general, identity) = (sampler.with_property(property, rows, cols)?, Matrix::identity(rows));
    let kept = |is_kept: &dyn Fn(usize, usize) -> bool| {
        Matrix::from_fn(rows, cols, |i, j| if is_kept(i, j) { general[(i, j)].clone() } else { Surd::default() })
    };
    Some(match sampler.rng.random_range(0..6) {
        _ if property == Property::Skew => {
            let sign = |i: usize, j: usize| if i / 2 == j / 2 { j as i64 - i as i64 } else { 0 };
            let (turns, basis) =
                (Matrix::from_fn(rows, cols, |i, j| Surd::small(sign(i, j))), sampler.orthogonal(rows)?);
            basis.times(&turns, sampler.budget)?.times(&basis.transposed(), sampler.budget)?
        }
        0 => kept(&|i, j| i == j),
        1 | 2 if property == Property::ComplexSymmetric => {
            sampler.diagonal(Property::Orthonormal { frame: 0 }, rows)?
        }
        3 if property == Property::ComplexSymmetric => {
            sampler.orthogonal(rows).and_then(|unitary| unitary.times(&unitary.transposed(), sampler.budget))?
        }
        _ if property == Property::ComplexSymmetric => identity,
        1 if rows == cols => sampler.with_property(Property::Projection, rows, cols)?,
        2 if rows == cols => {
            identity.minus(&sampler.with_property(Property::Projection, rows, cols)?.scaled(&Surd::small(2)))
        }
        3 | 4 if property == Property::Symmetric && rows > 1 => {
            let mirror = sampler.orthogonal(rows)?.columns(0, sampler.rng.random_range(1..rows));
            identity.minus(&mirror.times(&mirror.adjoint(), sampler.budget)?.scaled(&Surd::small(2)))
        }
        3 if rows == cols && property == Property::General => kept(&|i, j| i == 0 && j > 0),
        _ if property != Property::General => identity,
        4 if rows == cols && sampler.is_complex => sampler.with_property(Property::ComplexOrthogonal, rows, cols)?,
        _ if rows >= cols => sampler.orthogonal(rows)?.columns(0, cols),
        _ => sampler.orthogonal(cols)?.columns(0, rows).transposed(),
    })
}

/// Meets all equations that are affine in the symbol together, and keeps the entries that they leave free.
fn linear_solution(trial: &Trial, point: &ExactPoint, id: SymbolId, goals: &[&Predicate]) -> Option<Matrix<Surd>> {
    let (property, value) = (trial.statement.model.symbol(id).property, &point.symbols[id.0][0]);
    let (rows, cols) = (value.rows(), value.cols());
    let (symbol, is_general) = (trial.statement.model.symbol(id), property == Property::General);
    let mirror = |entry: &Surd| match property {
        Property::General => Surd::default(),
        Property::Skew => entry.negated(),
        Property::ComplexSymmetric => entry.clone(),
        _ => entry.conjugate(),
    };
    // The unknowns are real, so a complex entry has two.
    let entries = [Surd::small(1), Surd::imaginary_unit()].into_iter().take(1 + usize::from(symbol.is_complex));
    let places = (0..rows)
        .cartesian_product(0..cols)
        .cartesian_product(entries)
        .filter(|((i, j), entry)| is_general || (i < j && !symbol.is_diagonal) || (i == j && mirror(entry) == *entry));
    let unit = |(place, entry): ((usize, usize), Surd)| {
        Matrix::from_fn(rows, cols, |i, j| match place {
            _ if (i, j) == place => entry.clone(),
            _ if (j, i) == place => mirror(&entry),
            _ => Surd::default(),
        })
    };
    let units = places.take(MOST_UNKNOWNS).map(unit).collect_vec();
    let residual = |goal: &Predicate, value: Matrix<Surd>| trial.at(&with_value(point, id, value)).subject(goal);
    let mut system = Vec::new();
    for goal in goals.iter().filter(|goal| goal.is() == Is::Zero) {
        let at = |multiple| residual(goal, value.scaled(&Surd::small(multiple)));
        let Some([here, twice, thrice]) = [1, 2, 3].map(at).into_iter().flatten().collect_array() else { continue };
        if here.plus(&thrice) == twice.plus(&twice) {
            let slopes: Vec<_> =
                units.iter().map(|unit| Some(residual(goal, value.plus(unit))?.minus(&here))).collect::<Option<_>>()?;
            for entry in 0..here.entries().len() {
                let parts: Vec<_> = slopes
                    .iter()
                    .chain([&here])
                    .map(|matrix| matrix.entries()[entry].parts())
                    .collect::<Option<_>>()?;
                let (real, imaginary): (Vec<_>, Vec<_>) = parts.into_iter().map(<(_, _)>::from).unzip();
                system.extend([real, imaginary].into_iter().filter(|row| !row.iter().all(Surd::is_zero)));
            }
        }
    }
    let system =
        (!system.is_empty()).then(|| Matrix::from_fn(system.len(), units.len() + 1, |i, j| system[i][j].clone()))?;
    let (reduced, pivots) = system.reduced(units.len(), &trial.budget)?;
    Some(pivots.iter().enumerate().fold(value.clone(), |value, (row, &unknown)| {
        value.minus(&units[unknown].scaled(&reduced[(row, units.len())]))
    }))
}
