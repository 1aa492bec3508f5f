//! A closed form at a point, in floating point: for a figure, and for the cross-check.

use std::cell::LazyCell;

use faer::c64;
use itertools::Itertools;
use num_rational::BigRational;

use super::Witness;
use super::case::Case;
use super::trial::Trial;
use crate::algebra::{Enclosure, Matrix, Number, Perturbed, Surd};
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Size};
use crate::exact::{Evaluator, Form, Is, Predicate, Standing, Stop, Valuation};
use crate::model::{Model, NodeId, Statement};
use crate::numeric::{Array, Parts, Point};

/// A value with a larger relative error, as the terms of `(1 - eta)^40` leave, is found exactly if that is cheap.
const HARMLESS_ERROR: f64 = 1e-8;
/// A value is lost if its error may be above both this share of it and this number. Inputs are of order 1.
const MOST_ERROR: (f64, f64) = (1e-3, 1e-7);
/// A value is clearly not zero if it is so many times its error.
const CLEARANCE: f64 = 1e4;
/// Exact arithmetic is cheap if one product with each symbol takes no more multiplications than this.
const MOST_EXACT_WORK: usize = 600;
/// A scalar that is smaller may be zero.
const ROUNDING: f64 = 1e-9;
/// The share of a value that rounding leaves of an imaginary part that is zero, if nothing cancels.
const RESIDUE: f64 = 1e-11;

const ROUNDED_DIGITS: [i32; 5] = [1, 2, 4, 8, 17];

fn exactly(valuation: &Valuation<c64>) -> Option<Valuation<Surd>> {
    let matrices = valuation.symbols.iter().flatten();
    let work: usize = matrices.clone().map(|matrix| matrix.entries().len() * matrix.rows().min(matrix.cols())).sum();
    (work <= MOST_EXACT_WORK && matrices.flat_map(Matrix::entries).all(|entry| entry.is_finite())).then_some(())?;
    let part = |part: f64| Surd::from(BigRational::from_float(part).unwrap_or_default());
    Some(valuation.map(|entry| part(entry.re).plus(&part(entry.im).times(&Surd::imaginary_unit()))))
}

/// The first side at a point, on the branch of those dimensions. Nothing where it does not exist.
pub(crate) fn value_at(statement: &Statement, point: &Point, budget: &Budget) -> Result<Option<Parts<Array>>, String> {
    let (side, case) = (statement.sides[0], Case::whole(statement).at(&point.dims));
    if !case.range().contains(&point.dims) {
        return Ok(None);
    }
    // One closed form serves for any number of steps, where writing them out would not.
    let steps = statement.model.step_dims(&[side]);
    let sizes = (0..point.dims.len())
        .map(DimId)
        .filter(|dim| !steps.contains(dim) && statement.model.dims[dim.0].value.is_none());
    let general =
        Case::whole(statement).and(sizes.flat_map(|dim| Condition::zero(&(&Size::dim(dim) + -point.dims[dim.0]))));
    let general = (!steps.is_empty()).then(|| Trial::new(statement, &[side], &general, budget).ok()).flatten();
    if let Some((value, _)) = general
        .and_then(|mut trial| trial.evaluation.iterate_means(side).ok().and_then(|()| trial.approximate(side, point)))
    {
        return Ok(Some(value));
    }
    let trial = Trial::new(statement, &[side], &case, budget).map_err(|stop| stop.to_string())?;
    match &trial.sides[0] {
        Ok(_) => {
            let value = trial.approximate(side, point).map(|(value, _)| value);
            budget.check().map_err(|cause| cause.to_string())?;
            let is_lost = value.is_none()
                && trial.speaks_of(point)
                && trial.evaluation.known_form(side).is_some_and(|form| {
                    Evaluator::new(&trial.evaluation, &valuation(&statement.model, point)).form(form).is_some()
                });
            if is_lost {
                Err("the closed form overflows or cancels too far in floating point".into())
            } else {
                Ok(value)
            }
        }
        Err(Stop::Undefined { .. } | Stop::MayNotExist(_) | Stop::Contradiction | Stop::DivisionByZero) => Ok(None),
        Err(stop) => Err(stop.to_string()),
    }
}

fn valuation(model: &Model, point: &Point) -> Valuation<c64> {
    let matrix = |Parts { re, im }: Parts<Array>| {
        let entry = |at: usize| c64::new(re.entries[at], im.as_ref().map_or(0.0, |im| im.entries[at]));
        Matrix::from_fn(re.rows, re.cols, |i, j| entry(i * re.cols + j))
    };
    let symbols = point.symbols.iter().zip(&model.symbols);
    let symbols =
        symbols.map(|(members, symbol)| members.iter().map(|it| matrix(it.parts(symbol.is_complex))).collect());
    Valuation { dims: point.dims.clone(), symbols: symbols.collect() }
}

impl Trial<'_> {
    /// An exact witness for an inequality, in as few digits of a numerical one as it takes.
    pub fn witness_near(&self, point: &Point) -> Option<Witness> {
        let (sides, near) = (self.forms().ok()?, valuation(&self.statement.model, point));
        ROUNDED_DIGITS.into_iter().find_map(|digits| {
            let part = |part: f64| {
                let scale = BigRational::from_integer(10.into())
                    .pow(digits - part.abs().log10().ceil().clamp(-300.0, 300.0) as i32);
                Surd::from((BigRational::from_float(part).unwrap_or_default() * &scale).round() / scale)
            };
            let exact = |entry: &c64| part(entry.re).plus(&part(entry.im).times(&Surd::imaginary_unit()));
            self.where_false(&near.map(exact), &sides)
        })
    }

    /// Whether the closed forms of an inequality between scalars clearly meet it at the point.
    pub fn holds_near(&self, point: &Point) -> bool {
        let (margin, near) = (self.margin.as_ref(), valuation(&self.statement.model, point));
        margin.filter(|margin| margin.shape().is_scalar() && self.speaks_of(point)).is_some_and(|margin| {
            self.rounded(margin, &near).is_some_and(|(value, error)| value[(0, 0)].re > CLEARANCE * error)
        })
    }

    /// Whether the point is in the case, and meets the requirements.
    pub fn speaks_of(&self, point: &Point) -> bool {
        self.is_in_case(point) && self.meets(point, self.conditions(false), 0.0)
    }

    /// Whether the conditions on values that are printed clearly hold, or the point is in another case.
    pub fn meets_provisos(&self, point: &Point) -> bool {
        let printed = self.requirements().filter(|&(requirement, standing)| {
            standing != Standing::Negligible
                && !self.is_claimed_beyond(requirement, standing)
                && matches!(requirement.predicate, Predicate::Form(..))
        });
        let printed = printed.map(|found| &found.0.predicate).collect_vec();
        !self.is_in_case(point)
            || (self.meets(point, printed.iter().copied(), ROUNDING)
                && printed.iter().all(|predicate| self.meets_as_matrix(point, predicate)))
    }

    /// True unless it speaks of a fixed square matrix, which is not clearly regular or definite as it says.
    fn meets_as_matrix(&self, point: &Point, predicate: &Predicate) -> bool {
        let (subject, budget) = (self.evaluation.subject(predicate), &self.budget);
        if subject.shape().is_scalar() || !subject.shape().is_square() || !self.is_fixed(&subject) {
            return true;
        }
        let valuation = valuation(&self.statement.model, point);
        Evaluator::new(&self.evaluation, &valuation).subject(predicate).is_none_or(|matrix| {
            let is_regular = || matrix.inverse(budget).is_some_and(|inverse| matrix.is_clearly_inverted_by(&inverse));
            match predicate.is() {
                Is::Regular => is_regular(),
                Is::Positive => is_regular() && c64::root(&matrix, budget).is_some(),
                Is::Zero | Is::NonNegative => true,
            }
        })
    }

    fn is_fixed(&self, form: &Form) -> bool {
        self.evaluation.symbols_of(form).iter().all(|&id| self.statement.model.symbol(id).law.is_none())
    }

    fn is_in_case(&self, point: &Point) -> bool {
        let premises = self.evaluation.hypotheses().into_iter().flatten().filter(|_| !self.case.clauses.is_empty());
        self.evaluation.covers(&point.dims) && self.meets(point, premises, 0.0)
    }

    /// Only fixed scalars are looked at.
    fn meets<'p>(&self, point: &Point, predicates: impl Iterator<Item = &'p Predicate>, margin: f64) -> bool {
        let is_fixed_scalar = |predicate: &&Predicate| {
            let subject = self.evaluation.subject(predicate);
            subject.shape().is_scalar() && self.is_fixed(&subject)
        };
        let valuation = LazyCell::new(|| valuation(&self.statement.model, point));
        predicates.filter(is_fixed_scalar).all(|predicate| {
            Evaluator::new(&self.evaluation, &valuation).subject(predicate).is_some_and(|value| {
                match (predicate.is(), value[(0, 0)]) {
                    (Is::Zero, value) => value.norm() < ROUNDING,
                    (Is::Regular, value) => value.is_nan() || value.norm() > margin,
                    (_, value) if value.im.abs() > ROUNDING * value.re.abs().max(1.0) => false,
                    (Is::NonNegative, value) => value.is_nan() || value.re >= margin,
                    (Is::Positive, value) => value.is_nan() || value.re > margin,
                }
            })
        })
    }

    /// The value, and a bound on the rounding error of its entries.
    fn rounded(&self, form: &Form, valuation: &Valuation<c64>) -> Option<(Matrix<c64>, f64)> {
        let value = Evaluator::new(&self.evaluation, valuation).form(form)?;
        // One run in some hundred ends where the plain one does, by chance.
        let error = self.moved::<0>(form, valuation, &value).max(self.moved::<1>(form, valuation, &value));
        Some((value, error))
    }

    /// How far a perturbed run ends from the value.
    fn moved<const RUN: u64>(&self, form: &Form, valuation: &Valuation<c64>, value: &Matrix<c64>) -> f64 {
        let perturbed = Evaluator::new(&self.evaluation, &valuation.map(|&entry| Perturbed::<RUN>(entry))).form(form);
        let change = perturbed.map(|perturbed| perturbed.map(Number::approximate).minus(value));
        change.filter(|it| it.entries().iter().all(|entry| entry.is_finite())).map_or(f64::INFINITY, |it| it.peak())
    }

    /// The closed form of a node in floating point and a bound on its error, if this trial has it for the point. It has
    /// an imaginary part only if that is more than rounding.
    pub fn approximate(&self, node: NodeId, point: &Point) -> Option<(Parts<Array>, f64)> {
        let (form, valuation) = (
            self.evaluation.known_form(node).filter(|_| self.speaks_of(point))?,
            valuation(&self.statement.model, point),
        );
        let rounded = self.rounded(form, &valuation).filter(|(_, error)| error.is_finite());
        // A moderate value may also be the quotient of numbers that overflow.
        let is_accurate = rounded.as_ref().is_some_and(|(value, error)| *error <= HARMLESS_ERROR * value.peak());
        let exact =
            (!is_accurate).then(|| exactly(&valuation)).flatten().and_then(|point| self.at(&point).enclosed(form));
        let (value, error) = match exact {
            Some(exact) => (exact.map(Enclosure::approximate), 0.0),
            None => rounded.filter(|(value, error)| *error <= MOST_ERROR.1.max(MOST_ERROR.0 * value.peak()))?,
        };
        let (rows, cols, residue) = (value.rows(), value.cols(), RESIDUE * value.peak() + error);
        let part = |part: fn(&c64) -> f64| Array { rows, cols, entries: value.entries().iter().map(part).collect() };
        let is_complex = value.entries().iter().any(|entry| entry.im.is_infinite() || entry.im.abs() > residue);
        Some((Parts { re: part(|entry| entry.re), im: is_complex.then(|| part(|entry| entry.im)) }, error))
    }
}
