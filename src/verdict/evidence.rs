//! What one exact point shows. A search only proposes points: a verdict rests on the checks here.

use itertools::Itertools;

use super::trial::Trial;
use super::{Value, Witness};
use crate::algebra::{Enclosure, Matrix, Number, Surd};
use crate::domain::DimId;
use crate::exact::{Evaluator, Form, Is, Predicate, Role, Standing, Stop, Valuation};
use crate::model::{Model, NodeId, Property, Relation, SymbolId};

pub(super) type ExactPoint = Valuation<Surd>;

/// A value that is not algebraic is shown to the first of these numbers of digits that tells the sides apart.
const DIGITS: [usize; 3] = [10, 25, 55];

/// Whether it is certain that some entry is not zero.
pub(super) fn is_not_zero(value: &Matrix<Enclosure>) -> bool {
    value.entries().iter().any(Enclosure::is_not_zero)
}

/// The fixed symbols that `where` leaves open, and the random ones of these nodes that no expectation covers.
pub(super) fn visible_symbols(model: &Model, roots: &[NodeId]) -> Vec<SymbolId> {
    let fixed = (0..model.symbols.len()).map(SymbolId).filter(|&id| model.symbol(id).law.is_none());
    fixed
        .filter(|&id| !model.symbol(id).shape.is_scalar() || model.value_of(id).is_none())
        .merge(model.free_variables(roots))
        .collect()
}

/// Names each dimension and visible symbol with its value, and each member of a family by its number.
pub(super) fn named_values(
    model: &Model,
    roots: &[NodeId],
    dims: &[i64],
    values: impl Fn(SymbolId) -> Vec<Value>,
) -> Vec<(String, Value)> {
    let dims =
        model.dims.iter().zip(dims).map(|(dim, value)| (dim.name.ascii.clone(), Value::Scalar(value.to_string())));
    let symbols = visible_symbols(model, roots).into_iter().flat_map(|id| {
        let symbol = model.symbol(id);
        let name = move |number: usize| match symbol.members {
            Some(_) => symbol.member(number).ascii.clone(),
            None => symbol.name.ascii.clone(),
        };
        (1..).map(name).zip(values(id))
    });
    dims.chain(symbols).collect()
}

impl Trial<'_> {
    pub fn at<'a>(&'a self, point: &'a ExactPoint) -> Evaluator<'a, Surd> {
        Evaluator::new(&self.evaluation, point)
    }

    /// Whether a witness shows every symbol of the predicate, so that none is averaged over.
    pub fn is_shown(&self, predicate: &Predicate) -> bool {
        let visible = visible_symbols(&self.statement.model, &self.nodes);
        self.evaluation.symbols_of(&self.evaluation.subject(predicate)).iter().all(|symbol| visible.contains(symbol))
    }

    /// The requirements that a point must meet. With `by_ranks`, not those that generic values are known to meet.
    pub fn conditions(&self, by_ranks: bool) -> impl Iterator<Item = &Predicate> + Clone {
        let is_generic =
            |is: Is, standing| is == Is::Regular && matches!(standing, Standing::Negligible | Standing::Printed);
        let needed = self
            .requirements()
            .filter(move |(requirement, standing)| !by_ranks || !is_generic(requirement.predicate.is(), *standing));
        needed.map(|(requirement, _)| &requirement.predicate)
    }

    /// Whether the point is in the case, and meets its hypotheses and these predicates.
    pub fn admits<'p>(&'p self, point: &ExactPoint, predicates: impl Iterator<Item = &'p Predicate>) -> bool {
        let mut at = self.at(point);
        let has_its_value = |dim: usize| {
            let value = Matrix::scalar(Surd::small(point.dims[dim]));
            self.at(point).form(&self.evaluation.number(DimId(dim))) == Some(value)
        };
        self.evaluation.covers(&point.dims)
            && (0..point.dims.len()).all(has_its_value)
            && self.evaluation.hypotheses().is_ok_and(|hypotheses| {
                let divisors = self.evaluation.passed_divisors.iter().filter(|divisor| self.is_shown(divisor));
                hypotheses.iter().chain(predicates).chain(divisors).all(|predicate| at.holds(predicate) == Some(true))
            })
            && (0..point.symbols.len()).all(|id| self.is_as_declared(SymbolId(id), point) == Some(true))
    }

    /// Whether a symbol's values have its property, and lie where its law does.
    fn is_as_declared(&self, id: SymbolId, point: &ExactPoint) -> Option<bool> {
        let (model, budget) = (&self.statement.model, &self.budget);
        let symbol = model.symbol(id);
        point.symbols[id.0].iter().enumerate().try_fold(self.at(point).is_real_law(id)?, |so_far, (member, value)| {
            let has_property = match symbol.property {
                Property::General => true,
                Property::Symmetric => *value == value.adjoint(),
                Property::ComplexSymmetric => *value == value.transposed(),
                Property::ComplexOrthogonal => {
                    value.transposed().times(value, budget)? == Matrix::identity(value.cols())
                }
                Property::Skew => value.plus(&value.transposed()).is_zero(),
                Property::Positive => value.is_semidefinite(true, budget)?,
                Property::Projection => value.adjoint().times(value, budget)? == *value,
                Property::Orthonormal { .. } => {
                    let earlier = (0..id.0).filter(|&other| model.symbols[other].property == symbol.property);
                    let frame = earlier
                        .flat_map(|other| &point.symbols[other])
                        .fold(value.clone(), |frame, more| frame.beside(more));
                    frame.adjoint().times(&frame, budget)? == Matrix::identity(frame.cols())
                }
                Property::Semidefinite => value.is_semidefinite(false, budget)?,
                Property::Position => value.entries().iter().filter(|entry| !entry.is_zero()).eq([&Surd::small(1)]),
            };
            let support = self.at(point).support(id, member, (value.rows(), value.cols()))?;
            let mut places = (0..value.rows()).cartesian_product(0..value.cols());
            let has_entries = places.all(|(i, j)| {
                (symbol.is_complex || value[(i, j)].is_real())
                    && support.entries.allow(i, &value[(i, j)])
                    && (i == j || !symbol.is_diagonal || value[(i, j)].is_zero())
            });
            let spans = |range: &Option<Matrix<Surd>>, columns: Matrix<Surd>| {
                range
                    .as_ref()
                    .map_or(Some(true), |range| Some(range.beside(&columns).rank(budget)? == range.rank(budget)?))
            };
            let is_gram = |degrees| Some(value.is_semidefinite(false, budget)? && value.rank(budget)? <= degrees);
            let centred = value.minus(&support.mean);
            let is_reached = spans(&support.cols, centred.transposed())? && spans(&support.rows, centred)?;
            Some(so_far && has_property && has_entries && is_reached && support.degrees.map_or(Some(true), is_gram)?)
        })
    }

    /// Whether it is certain that an inequality fails at the point. Under a continuous law a tie has no weight, unless
    /// the sizes force it.
    pub fn is_violated(&self, point: &ExactPoint, margin: &Form) -> bool {
        let Some(value) = self.at(point).enclosed(margin) else { return false };
        let lacks_rank = || self.evaluation.rank_conditions(margin).iter().any(|it| !it.holds_at(&point.dims));
        let is_strict = self.is_strict() && (self.audit().is_discrete(margin) || lacks_rank());
        if let Some(exact) = value.try_map(Surd::from_enclosure) {
            return exact == exact.adjoint() && exact.is_semidefinite(is_strict, &self.budget) == Some(false);
        }
        let corner = |size| Matrix::from_fn(size, size, |i, j| value[(i, j)].clone()).determinant(&self.budget);
        let minors = (0..value.rows()).flat_map(|at| [Some(value[(at, at)].clone()), corner(at + 1)]);
        minors.flatten().any(|minor| minor.sign() == Some(std::cmp::Ordering::Less))
    }

    /// Whether it is certain that no step of a sum, a product or a recursion divides by zero at the point.
    fn has_each_step(&self, point: &ExactPoint) -> bool {
        let mut shown = self.evaluation.step_divisors.iter().filter(|divisor| self.is_shown(&divisor.predicate));
        !self.evaluation.has_bound_step_divisor.get()
            && shown.all(|divisor| self.at(point).holds_at_each_step(&divisor.predicate, &divisor.counters))
    }

    /// A witness, if both sides are defined at the point and do not stand as the claim says.
    pub fn where_false(&self, point: &ExactPoint, sides: &[Form]) -> Option<Witness> {
        let mut at = self.at(point);
        let values = [at.enclosed(&sides[0])?, at.enclosed(&sides[1])?];
        // A mean has no value at all if its integrand is undefined with positive probability.
        let has_means = self
            .requirements()
            .all(|(requirement, standing)| standing != Standing::Uncertain || self.is_shown(&requirement.predicate));
        let is_false = match self.relation() {
            Relation::Equal => is_not_zero(&values[0].minus(&values[1])),
            _ => self.is_violated(point, self.margin.as_ref()?),
        };
        (is_false && has_means && self.admits(point, self.conditions(false)) && self.has_each_step(point))
            .then_some(())?;
        let shown = DIGITS.iter().map(|&digits| values.each_ref().map(|value| self.side_value(value, digits)));
        Some(self.witness(point, shown.clone().find(|[left, right]| left != right).or(shown.into_iter().next())?))
    }

    /// A witness, if the calculation that found a side undefined is valid at the point.
    pub fn where_undefined(&self, point: &ExactPoint) -> Option<Witness> {
        let mut at = self.at(point);
        let sides = [0, 1].map(|side| match &self.sides[side] {
            Ok(value) => at.enclosed(&value.form).map(|value| self.side_value(&value, DIGITS[0])),
            Err(Stop::Undefined { unless_zero: None, .. }) => Some(Value::undefined()),
            Err(Stop::Undefined { unless_zero: Some(form), .. }) => {
                at.enclosed(form).filter(is_not_zero).map(|_| Value::undefined())
            }
            Err(_) => None,
        });
        (sides.contains(&Some(Value::undefined())) && self.admits(point, self.conditions(false)))
            .then(|| self.witness(point, sides.map(|side| side.unwrap_or_else(Value::unknown))))
    }

    /// Whether a divisor vanishes at the point whose zeros are left out, unless the range allows no other value.
    /// No value of an index is ever left out.
    pub fn has_isolated_pole_at(&self, point: &ExactPoint) -> bool {
        let is_index = |&id: &SymbolId| self.statement.model.symbol(id).property == Property::Position;
        self.evaluation.covers(&point.dims)
            && self.requirements().any(|(requirement, standing)| {
                requirement.role == Role::Divisor
                    && matches!(standing, Standing::Negligible | Standing::Doubtful { is_local: true })
                    && !self
                        .evaluation
                        .symbols_of(&self.evaluation.subject(&requirement.predicate))
                        .iter()
                        .any(is_index)
                    && self.at(point).holds(&requirement.predicate) == Some(false)
            })
    }

    /// A witness, if one requirement on random symbols fails with positive probability: it does at the point, where
    /// those before it hold with room to spare.
    pub fn where_failing(&self, point: &ExactPoint, failing: usize) -> Option<Witness> {
        let strictly = |predicate: &Predicate| match predicate {
            Predicate::Form(_, Is::NonNegative) => predicate.with(false, Is::Positive),
            _ => predicate.clone(),
        };
        let predicate = self.conditions(false).nth(failing)?;
        let earlier = self.conditions(false).take(failing).map(strictly).collect_vec();
        let is_failure = self.audit().fails_robustly(predicate) && self.at(point).holds(predicate) == Some(false);
        let is_left = self.sides[0].as_ref().is_ok_and(|left| left.conditions.len() > failing);
        let left = || Some(self.side_value(&self.at(point).enclosed(&self.sides[0].as_ref().ok()?.form)?, DIGITS[0]));
        let sides = if is_left { [Value::undefined(), Value::unknown()] } else { [left()?, Value::undefined()] };
        (is_failure && self.admits(point, earlier.iter())).then(|| self.witness(point, sides))
    }

    fn side_value(&self, value: &Matrix<Enclosure>, digits: usize) -> Value {
        let shape = &self.statement.model.node(self.nodes[0]).shape;
        Value::of_shape(shape, value.rows(), value.cols(), |i, j| value[(i, j)].text(digits).unwrap_or_default())
    }

    fn witness(&self, point: &ExactPoint, [lhs, rhs]: [Value; 2]) -> Witness {
        let model = &self.statement.model;
        let values = |id: SymbolId| {
            let text = |matrix: &Matrix<Surd>| {
                if model.symbol(id).property == Property::Position {
                    return Value::Scalar(
                        (1 + matrix.entries().iter().take_while(|entry| entry.is_zero()).count()).to_string(),
                    );
                }
                Value::of_shape(&model.symbol(id).shape, matrix.rows(), matrix.cols(), |i, j| {
                    matrix[(i, j)].to_string()
                })
            };
            point.symbols[id.0].iter().map(text).collect()
        };
        Witness { at: named_values(model, &self.nodes, &point.dims, values), lhs, rhs }
    }
}
