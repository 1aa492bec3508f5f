//! A solution of `A x = b` with `x >= 0`, by the first phase of the simplex method, in counted steps.
//!
//! Most systems have none. Floating point finds that out, or else proposes the columns that exact arithmetic then needs.

use std::collections::BTreeMap;

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::budget::Budget;

/// By column. That of the right side is `TARGET`.
pub(super) type Row = BTreeMap<usize, BigRational>;
pub(super) const TARGET: usize = usize::MAX;
/// In floating point, a smaller entry or share of the right side is none, and neither is so small a rest of a difference.
const ROUNDING: f64 = 1e-10;
const CANCELLATION: f64 = 1e-13;
/// So many operations in floating point count as one step.
const DENSE_ENTRIES: usize = 64;

fn subtract(row: &mut Row, factor: &BigRational, other: &Row) {
    for (&column, value) in other {
        let entry = row.entry(column).or_default();
        *entry -= factor * value;
        if entry.is_zero() {
            row.remove(&column);
        }
    }
}

/// The entries of `x` that are not zero.
pub(super) fn solution(rows: Vec<Row>, budget: &Budget) -> Option<Row> {
    let basis = rounded_basis(&rows, budget)?;
    let is_kept = |column: &usize| *column == TARGET || basis.contains(&Some(*column));
    let kept =
        |row: &Row| row.iter().filter(|entry| is_kept(entry.0)).map(|(&at, value)| (at, value.clone())).collect();
    exact_solution(rows.iter().map(kept).collect(), budget).or_else(|| exact_solution(rows, budget))
}

/// The same steps as below in floating point, on dense rows. Nothing if there clearly is no solution.
fn rounded_basis(rows: &[Row], budget: &Budget) -> Option<Vec<Option<usize>>> {
    let width = rows.iter().filter_map(|row| row.range(..TARGET).next_back()).map(|entry| entry.0 + 1).max()?;
    let dense = |row: &Row| {
        let sign = if row.get(&TARGET).is_some_and(Signed::is_negative) { -1.0 } else { 1.0 };
        let mut dense = vec![0.0; width + 1];
        row.iter().for_each(|(&at, value)| dense[at.min(width)] = sign * value.to_f64().unwrap_or_default());
        dense
    };
    let mut rows: Vec<Vec<f64>> = rows.iter().map(dense).collect();
    let mut shortfall: Vec<f64> = (0..=width).map(|at| rows.iter().map(|row| row[at]).sum()).collect();
    let (mut basis, enough) = (vec![None; rows.len()], ROUNDING * shortfall[width]);
    budget.spend(rows.len() * width / DENSE_ENTRIES).ok()?;
    while let Some(column) = shortfall[..width].iter().position(|&entry| entry > ROUNDING && shortfall[width] > 0.0) {
        let rooms = rows.iter().zip(&basis).enumerate().filter(|(_, (row, _))| row[column] > ROUNDING);
        let rooms = rooms.map(|(at, (row, own))| (row[width] / row[column], *own, at));
        let Some((.., at)) = rooms.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) else { break };
        let pivot: Vec<f64> = rows[at].iter().map(|entry| entry / rows[at][column]).collect();
        for row in rows.iter_mut().chain([&mut shortfall]).filter(|row| row[column] != 0.0) {
            budget.spend(1 + width / DENSE_ENTRIES).ok()?;
            let factor = row[column];
            for (entry, change) in row.iter_mut().zip(pivot.iter().map(|entry| factor * entry)) {
                *entry = if (*entry - change).abs() < CANCELLATION * change.abs() { 0.0 } else { *entry - change };
            }
        }
        (rows[at], basis[at]) = (pivot, Some(column));
    }
    (shortfall[width] <= enough).then_some(basis)
}

/// Bland's rule prefers the earlier columns, and cannot cycle.
fn exact_solution(mut rows: Vec<Row>, budget: &Budget) -> Option<Row> {
    let mut shortfall = Row::new();
    for row in &mut rows {
        if row.get(&TARGET).is_some_and(Signed::is_negative) {
            row.values_mut().for_each(|value| *value = -&*value);
        }
        subtract(&mut shortfall, &-BigRational::from_integer(1.into()), row);
    }
    // A row with no column of its own has an artificial one, which sorts first and never comes back.
    let mut basis: Vec<Option<usize>> = vec![None; rows.len()];
    while shortfall.contains_key(&TARGET) {
        let column = *shortfall.iter().find(|entry| *entry.0 != TARGET && entry.1.is_positive())?.0;
        let room = |(at, row): (usize, &Row)| {
            let entry = row.get(&column).filter(|entry| entry.is_positive())?;
            Some((row.get(&TARGET).map_or_else(BigRational::zero, |target| target / entry), basis[at], at))
        };
        let at = rows.iter().enumerate().filter_map(room).min()?.2;
        let mut pivot = std::mem::take(&mut rows[at]);
        let lead = pivot[&column].clone();
        pivot.values_mut().for_each(|value| *value /= &lead);
        for row in rows.iter_mut().chain([&mut shortfall]) {
            if let Some(factor) = row.get(&column).cloned() {
                budget.spend(12 * pivot.len()).ok()?;
                subtract(row, &factor, &pivot);
            }
        }
        (rows[at], basis[at]) = (pivot, Some(column));
    }
    Some(rows.iter().zip(basis).filter_map(|(row, column)| Some((column?, row.get(&TARGET)?.clone()))).collect())
}
