//! Sums of hypergeometric terms that depend on where the sum ends, by Sister Celine's method: shifted copies of the
//! term obey a linear relation that is free of the index, and summing it gives one for the sum.

use itertools::Itertools;

use super::summation::SumRecurrence;
use super::{Alignment, aligned};
use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::domain::{Condition, DimId, Shape, Size};
use crate::facts::{Is, Predicate};
use crate::form::{Alphabet, Form};
use crate::normal::{Algebra, previous, reindexed};

/// How far the end and the index are shifted, in turn.
const SHIFTS: [(i64, i64); 5] = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 3)];

/// For a count that is one dimension plus a number.
pub(super) fn recursion(
    algebra: &mut Algebra,
    counter: DimId,
    count: &Size,
    term: &Fraction,
) -> Exact<Option<SumRecurrence>> {
    let end = count.dims().next().expect("the count has a dimension");
    let least = algebra.facts.range.bounds(end).0;
    let is_simple = |condition: &Condition| {
        let slack = condition.slack();
        slack.dims().contains(&counter)
            || algebra.facts.range.implies(&Condition::non_negative(&slack.with(end, &Size::literal(least))))
    };
    if !algebra.facts.range.conditions().iter().all(is_simple) {
        return Ok(None);
    }
    let at = |algebra: &mut Algebra, last: Size, index: Size| {
        reindexed(algebra, &term.clone().into(), &[(end, last), (counter, index)])
    };
    for (far, wide) in SHIFTS {
        let shifts = (0..=far).cartesian_product(0..=wide).collect_vec();
        let copies: Vec<_> =
            shifts.iter().map(|&(i, l)| at(algebra, &Size::dim(end) + i, &Size::dim(counter) + l)).try_collect()?;
        for relation in relations(algebra, counter, &copies)? {
            // Summed over the indices at which all copies are terms, each lacks a few at both ends.
            let (mut totals, mut edges) = (vec![Vec::new(); far as usize + 1], Vec::new());
            for (&(i, l), weight) in shifts.iter().zip(&relation).filter(|pair| !pair.1.is_zero()) {
                totals[i as usize].push(weight.clone());
                for index in (1..=l).map(Size::literal).chain((l - wide + 1..=i).map(|beyond| count + beyond)) {
                    edges.push(at(algebra, &Size::dim(end) + i, index).and_then(|edge| algebra.scale(&edge, weight))?);
                }
            }
            let totals: Vec<_> =
                totals.into_iter().map(|weights| Fraction::sum(weights, &algebra.budget)).try_collect()?;
            let Some(order) = totals.iter().rposition(|total| !total.is_zero()) else { continue };
            let (first, components) = (least.max(wide - count.constant()), order.max(1));
            let offset = first + components as i64 - 1;
            let mut parts = vec![algebra.add(&Shape::scalar(), edges).and_then(|edges| aligned(algebra, &edges))?];
            let is_complex = !algebra.alphabet.is_real_form(&term.clone().into());
            let state: Vec<_> = (0..components)
                .map(|lag| previous(algebra, counter, lag, &Shape::scalar(), is_complex))
                .try_collect()?;
            for (total, earlier) in totals[..order].iter().zip(state.iter().rev()) {
                parts.push(algebra.scale(earlier, &total.negated())?);
            }
            let base = [(end, &Size::dim(counter) + (offset - order as i64))];
            let lead = reindexed(algebra, &totals[order].clone().into(), &base)?;
            if algebra.ensure(&Predicate::of(lead.clone(), Is::Regular, &algebra.alphabet)).is_err() {
                continue;
            }
            algebra.ensure(&Condition::at_least(&Size::dim(end), &Size::literal(first)).into())?;
            let update = algebra.add(&Shape::scalar(), parts).and_then(|sum| reindexed(algebra, &sum, &base))?;
            let updates = [algebra.scale(&update, &algebra.reciprocal(&lead.scalar())?)?]
                .into_iter()
                .chain(state)
                .take(components)
                .collect();
            let starts = (first..=offset).rev().map(|last| {
                let terms: Vec<_> = (1..=last + count.constant())
                    .map(|index| at(algebra, Size::literal(last), Size::literal(index)))
                    .try_collect()?;
                algebra.add(&Shape::scalar(), terms)
            });
            return Ok(Some(SumRecurrence { starts: starts.try_collect()?, updates, offset }));
        }
    }
    Ok(None)
}

/// Polynomial weights that are free of the counter, and with which the copies add up to zero.
pub(super) fn relations(algebra: &mut Algebra, counter: DimId, copies: &[Form]) -> Exact<Vec<Vec<Fraction>>> {
    let mut alignment = Alignment::of(algebra, copies);
    let copies: Vec<_> = copies.iter().map(|copy| alignment.lowered(algebra, copy)).try_collect()?;
    let unknowns = copies.iter().map(|_| algebra.alphabet.formal()).collect_vec();
    let share = algebra.reciprocal(&copies[0].scalar())?;
    let ratios = copies
        .iter()
        .zip(&unknowns)
        .map(|(copy, &unknown)| algebra.product(&algebra.product(&copy.scalar(), &share)?, &Fraction::atom(unknown)));
    let whole = Fraction::sum(ratios.collect::<Exact<Vec<_>>>()?, &algebra.budget)?;
    let (alphabet, budget) = (&algebra.alphabet, &algebra.budget);
    let is_rational = |atom| alphabet.word(atom).iter().all(|&letter| !alphabet.dims_in(letter).contains(&counter));
    if !whole.atoms().into_iter().all(is_rational) {
        return Ok(Vec::new());
    }
    let equations = whole.numerator().coefficients(Alphabet::dim_atom(counter)).into_iter();
    let mut rows = equations
        .map(|(_, sum)| unknowns.iter().map(|&unknown| Fraction::from(sum.derivative(unknown))).collect_vec())
        .collect_vec();
    let mut pivots = Vec::new();
    for col in 0..unknowns.len() {
        let Some(found) = (pivots.len()..rows.len()).find(|&row| !rows[row][col].is_zero()) else { continue };
        rows.swap(pivots.len(), found);
        let share = algebra.reciprocal(&rows[pivots.len()][col])?;
        let pivot: Vec<_> = rows[pivots.len()].iter().map(|entry| algebra.product(entry, &share)).try_collect()?;
        for row in &mut rows {
            let multiple = row[col].clone();
            *row = row
                .iter()
                .zip(&pivot)
                .map(|(entry, other)| Ok::<_, crate::Stop>(entry.minus(&algebra.product(&multiple, other)?, budget)?))
                .try_collect()?;
        }
        rows[pivots.len()] = pivot;
        pivots.push(col);
    }
    let free = (0..unknowns.len()).filter(|col| !pivots.contains(col)).map(|free| {
        let mut terms = vec![Fraction::atom(unknowns[free])];
        for (row, &col) in rows.iter().zip(&pivots) {
            terms.push(algebra.product(&row[free].negated(), &Fraction::atom(unknowns[col]))?);
        }
        let cleared = Fraction::sum(terms, budget)?.numerator().clone();
        let cleared = cleared.unscaled(&cleared.content().0.meet(&Monomial::one()), &1.into());
        Ok(unknowns.iter().map(|&unknown| cleared.derivative(unknown).into()).collect())
    });
    free.collect()
}
