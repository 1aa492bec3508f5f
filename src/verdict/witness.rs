//! The search for exact points: one at which the sides differ, or are both defined, or one is not.

use itertools::Itertools;

use super::draw::{Drawer, ExactPoint, SPREADS};
use super::trial::Trial;
use super::{Value, Witness};
use crate::algebra::{Matrix, Surd};
use crate::domain::Range;
use crate::exact::{Form, Stop};
use crate::model::{Averaged, Model, NodeId, Op, Property, SymbolId};

/// How hard to look.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How many of the smallest dimensions are tried, and how many larger ones.
    near: usize,
    far: i64,
    /// About how many generic points are tried in all.
    draws: usize,
}

pub(super) const QUICK: Effort = Effort { near: 24, far: 0, draws: 48 };
pub(super) const THOROUGH: Effort = Effort { near: 150, far: 10, draws: 450 };

/// How many plainer points of each spread are tried once a generic one has worked.
const PLAINER_DRAWS: u64 = 24;

/// The fixed symbols of these nodes, and the random ones that no expectation covers.
pub(super) fn visible_symbols(model: &Model, roots: &[NodeId]) -> Vec<SymbolId> {
    let nodes = model.needed(roots);
    let is_visible = |&symbol: &SymbolId| {
        let mut free = vec![false; model.node_count()];
        for &node in &nodes {
            free[node.0] = match &model.node(node).op {
                Op::Symbol(own) | Op::Member(own, _) => *own == symbol,
                Op::Expect { over, .. }
                | Op::Covariance { over, .. }
                | Op::Cumulant { over, .. }
                | Op::Probability { over, .. }
                    if over.contains(&Averaged::Symbol(symbol)) =>
                {
                    false
                }
                op => op.operands().iter().any(|operand| free[operand.0]),
            };
        }
        roots.iter().any(|root| free[root.0])
    };
    (0..model.symbols.len()).map(SymbolId).filter(|id| model.symbol(*id).law.is_none() || is_visible(id)).collect()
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
            Some(_) => format!("{}_{number}", symbol.name.ascii),
            None => symbol.name.ascii.clone(),
        };
        (1..).map(name).zip(values(id))
    });
    dims.chain(symbols).collect()
}

impl Trial<'_> {
    /// A drawer for the symbols that `forms` and the needs have, and for those that a witness shows.
    fn drawer(&self, forms: &[&Form], shown: bool) -> Drawer<'_> {
        let model = &self.statement.model;
        let scalars =
            self.existence.radicands.iter().chain(self.existence.provisos.iter().map(|proviso| &proviso.scalar));
        let scalars = scalars.map(|scalar| Form::from(scalar.clone())).collect_vec();
        let forms = forms.iter().copied().chain(&self.existence.inverted).chain(&scalars).collect_vec();
        let mut wanted = self.evaluation.symbols_of(&forms);
        let constrained = !self.statement.bounds.is_empty() || model.dims.iter().any(|dim| dim.tied.is_some());
        if shown || constrained || !wanted.is_empty() {
            wanted.extend(
                visible_symbols(model, &self.nodes).into_iter().filter(|&id| shown || model.symbol(id).law.is_none()),
            );
        }
        Drawer {
            trial: self,
            wanted: wanted.into_iter().unique().collect(),
            squares: self.evaluation.has_matrix_root(&forms),
        }
    }

    /// Generic points of the range, the smallest dimensions first.
    fn generic_points<'a>(
        &'a self,
        drawer: &'a Drawer,
        range: &'a Range,
        effort: Effort,
    ) -> impl Iterator<Item = ExactPoint> + 'a {
        let model = &self.statement.model;
        let (count, wanted) = (model.dims.len(), || drawer.wanted.iter().map(|&id| model.symbol(id)));
        // Fractions grow fast in an inverse, and in the Cayley transform that draws a frame.
        let fractions = self.existence.inverted.iter().any(|form| !form.shape().is_scalar())
            || wanted().any(|own| matches!(own.property, Property::Projection | Property::Orthonormal { .. }));
        let (reach, far) = match () {
            () if wanted().all(|own| own.shape.is_scalar()) => (if count > 1 { 12 } else { 150 }, effort.far),
            () if fractions => (5, effort.far / 3),
            () => (8, effort.far),
        };
        let near = range.points(count, reach).take(effort.near);
        let far =
            (1..=far).filter_map(move |step| range.point(count, |dim, least| least + step + dim.0 as i64 * step % 3));
        let all = near.chain(far).unique().collect_vec();
        let draws =
            (effort.draws / if fractions { 6 } else { 1 } / all.len().max(1)).max(if count == 0 { 48 } else { 2 })
                as u64;
        let tries = all.into_iter().cartesian_product(0..draws).zip(0..).take_while(|_| self.budget.check().is_ok());
        tries.filter_map(|((dims, _), seed)| drawer.draw(&dims, SPREADS[SPREADS.len() - 1], seed))
    }

    /// The plainest point found, at the dimensions of the first generic one that works.
    fn plainest<T>(
        &self,
        drawer: &Drawer,
        range: &Range,
        effort: Effort,
        mut test: impl FnMut(&ExactPoint) -> Option<T>,
    ) -> Option<(ExactPoint, T)> {
        let mut tested = |point: ExactPoint| test(&point).map(|found| (point, found));
        let generic = self.generic_points(drawer, range, effort).find_map(&mut tested)?;
        let entries: usize = generic.0.symbols.iter().flatten().map(|matrix| matrix.entries().len()).sum();
        let draws =
            SPREADS[..SPREADS.len() - 1].iter().cartesian_product(0..if entries > 400 { 1 } else { PLAINER_DRAWS });
        let plain = draws.filter_map(|(&spread, seed)| drawer.draw(&generic.0.dims, spread, seed)).find_map(tested);
        Some(plain.unwrap_or(generic))
    }

    fn is_defined_at(&self, point: &ExactPoint) -> bool {
        self.existence.holds_at(&point.dims) && self.evaluation.at(point).is_exactly_defined(&self.existence)
    }

    /// Whether the sides are defined together somewhere. Where the sizes are too large for a point,
    /// or a root is irrational, the argument from ranks has to do.
    pub fn is_defined_somewhere(&self) -> bool {
        let (drawer, range, existence) = (self.drawer(&[], false), self.inner_range(), &self.existence);
        let unconditional =
            existence.radicands.is_empty() && existence.provisos.is_empty() && self.statement.bounds.is_empty();
        let mut dims =
            range.points(self.statement.model.dims.len(), 8).take(500).filter(|dims| existence.holds_at(dims));
        let out_of_reach = dims.next().is_some_and(|dims| drawer.squares || dims.iter().any(|&dim| dim > 24));
        // The range does not know the value of a tied dimension, so only a draw shows that it has a point.
        let meets_ties = || {
            self.statement.model.dims.iter().all(|dim| dim.tied.is_none())
                || self.generic_points(&drawer, &range, QUICK).any(|point| existence.holds_at(&point.dims))
        };
        (out_of_reach && unconditional && !existence.doubtful && meets_ties())
            || [QUICK, THOROUGH]
                .iter()
                .any(|&effort| self.generic_points(&drawer, &range, effort).any(|point| self.is_defined_at(&point)))
    }

    /// A point at which both sides are defined and differ, or else at how many they were equal.
    pub fn counterexample(&self, sides: &[Form], difference: &Form, effort: Effort) -> Result<Witness, usize> {
        let (drawer, mut equal) = (self.drawer(&[&sides[0], &sides[1], difference], true), 0);
        let found = self.plainest(&drawer, &self.inner_range(), effort, |point| {
            let mut at = self.is_defined_at(point).then(|| self.evaluation.at(point))?;
            let differs = !at.form(difference)?.is_zero();
            equal += usize::from(!differs);
            differs.then(|| Some([at.form(&sides[0])?, at.form(&sides[1])?]))?.filter(|values| values[0] != values[1])
        });
        found.map(|(point, values)| self.witness(&point, values.map(|value| self.side_value(&value)))).ok_or(equal)
    }

    /// A point of the case at which a side certainly does not exist.
    pub fn point_of_no_value(&self) -> Option<Witness> {
        let forms = self.sides.iter().filter_map(|side| match side {
            Ok(form) => Some(form),
            Err(Stop::Diverges(residue)) => Some(&**residue),
            Err(_) => None,
        });
        let drawer = self.drawer(&forms.collect_vec(), true);
        let values = |point: &ExactPoint| {
            [0, 1].map(|side| match &self.sides[side] {
                Err(_) if !self.premises.holds_at(&point.dims) => None,
                Err(Stop::Undefined(_)) => Some(None),
                Err(Stop::Diverges(residue)) => {
                    self.evaluation.at(point).form(residue).filter(|r| !r.is_zero()).map(|_| None)
                }
                Ok(form) if self.is_defined_at(point) => self.evaluation.at(point).form(form).map(Some),
                _ => None,
            })
        };
        let search = |complete: bool| {
            let wanted =
                |values: &[Option<Option<_>>; 2]| values.contains(&Some(None)) && !(complete && values.contains(&None));
            self.plainest(&drawer, self.evaluation.range(), QUICK, |point| Some(values(point)).filter(wanted))
        };
        let (point, values) = search(true).or_else(|| search(false))?;
        Some(self.witness(
            &point,
            values.map(|value| match value {
                Some(Some(value)) => self.side_value(&value),
                Some(None) => Value::Scalar("undefined".into()),
                None => Value::Scalar("unknown".into()),
            }),
        ))
    }

    fn side_value(&self, value: &Matrix<Surd>) -> Value {
        let shape = &self.statement.model.node(self.nodes[0]).shape;
        Value::of_shape(shape, value.rows(), value.cols(), |i, j| value[(i, j)].to_string())
    }

    fn witness(&self, point: &ExactPoint, [lhs, rhs]: [Value; 2]) -> Witness {
        let model = &self.statement.model;
        let values = |id: SymbolId| {
            let text = |m: &Matrix<Surd>| {
                Value::of_shape(&model.symbol(id).shape, m.rows(), m.cols(), |i, j| m[(i, j)].to_string())
            };
            point.symbols[id.0].iter().map(text).collect()
        };
        Witness { at: named_values(model, &self.nodes, &point.dims, values), lhs, rhs }
    }
}
