//! Moves the symbols that stand for moments until a real law has them.

use super::Search;
use super::draw::{EntryRange, Sampler};
use crate::algebra::{Matrix, Number, Surd};
use crate::exact::{NextMoment, next_moment};
use crate::model::{Law, Op, Property, SymbolId};
use crate::verdict::evidence::ExactPoint;

/// Past this order, an even moment keeps clear of its least value. Near that, the later ones get twice as long each time.
const LAST_NEAR_LEAST: usize = 8;

/// The given moments that are plain symbols. They come before the hypotheses are met.
pub(super) fn fit_given(search: &Search, mut point: ExactPoint, spread: EntryRange, seed: u64) -> ExactPoint {
    let model = &search.trial.statement.model;
    for (id, symbol) in model.symbols.iter().enumerate() {
        let Some(Law::Noise { moments, .. }) = &symbol.law else { continue };
        for (order, &node) in (2..).zip(moments) {
            if let Op::Symbol(moment) = model.node(node).op
                && let Some(known) = search.trial.at(&point).moments(SymbolId(id), 0, false)
            {
                fit(search, &mut point, moment, &known[..order], spread, seed);
            }
        }
    }
    point
}

/// What the laws leave open. It comes after the hypotheses, which say nothing of it.
pub(super) fn fit_unknown(search: &Search, mut point: ExactPoint, spread: EntryRange, seed: u64) -> Option<ExactPoint> {
    let (model, budget) = (&search.trial.statement.model, &search.trial.budget);
    for (id, symbol) in model.symbols.iter().enumerate() {
        match &symbol.law {
            Some(Law::Noise { unknown, .. })
                if let Some(mut known) = search.trial.at(&point).moments(SymbolId(id), 0, false) =>
            {
                for &moment in unknown {
                    known.push(fit(search, &mut point, moment, &known, spread, seed)?);
                }
            }
            // For `U = S V/c` with `c^2 >= 2 tr(S) tr(V V')`, twice `U U'` is at most `S`.
            Some(Law::Any { jumps: Some(jumps), .. }) => {
                let Some(free) = point.symbols[jumps.0].first() else { continue };
                let whole =
                    search.trial.at(&point).covariance(SymbolId(id)).unwrap_or_else(|| Matrix::identity(free.rows()));
                let whole = if whole.rows() == free.rows() {
                    whole
                } else {
                    Matrix::identity(free.rows()).scaled(&whole.trace())
                };
                let bound =
                    (2.0 * whole.trace().approximate() * free.times(&free.transposed(), budget)?.trace().approximate())
                        .sqrt();
                point.symbols[jumps.0] =
                    vec![whole.times(free, budget)?.scaled(&Surd::small(bound.re as i64 + 1).reciprocal()?)];
            }
            _ => {}
        }
    }
    Some(point)
}

/// Keeps the value that was drawn, if it can follow the moments before it.
fn fit(
    search: &Search,
    point: &mut ExactPoint,
    moment: SymbolId,
    before: &[Surd],
    spread: EntryRange,
    seed: u64,
) -> Option<Surd> {
    let (budget, drawn) = (&search.trial.budget, point.symbols[moment.0].first()?.trace());
    let value = match next_moment(before, budget)? {
        NextMoment::Only(only, _) => only,
        NextMoment::AtLeast(least) if before.len() > LAST_NEAR_LEAST => {
            let mut power = Surd::small(1);
            while power.plus(&least.negated()).sign()?.is_le() {
                power = power.plus(&power);
            }
            power.plus(&power)
        }
        NextMoment::AtLeast(least) if drawn.plus(&least.negated()).sign()?.is_le() => least.plus(
            &Sampler::new(budget, spread, seed, moment.0 as u64).with_property(Property::Positive, 1, 1)?.trace(),
        ),
        _ => drawn,
    };
    point.symbols[moment.0] = vec![Matrix::scalar(value.clone())];
    Some(value)
}
