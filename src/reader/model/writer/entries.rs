//! Positions, entries, blocks and sums.

use super::Writer;
use crate::domain::Size;
use crate::model::graph::Selection;
use crate::model::reading::integer;
use crate::model::{Index, NodeId, Op, Order};
use crate::notation::{Formula, Name};

impl Writer<'_> {
    /// Nothing for a node of another kind.
    pub(super) fn of_entries(&mut self, node: NodeId) -> Option<Formula> {
        let model = self.model;
        let size = || Box::new(model.size_formula(&model.node(node).shape.rows));
        // A mean could take the position for its own.
        let has_no_mean = |selection: &Selection| {
            model.needed(&[selection.term]).into_iter().all(|part| model.node(part).op.averaged().is_empty())
        };
        Some(match model.node(node).op {
            _ if model.is_position(node) => Formula::Unit { at: Box::new(self.position(node)), size: size() },
            _ if let Some((left, right)) = model.as_delta(node) => self.delta(left, right),
            _ if let Some(selection) = model.as_selection(node).filter(has_no_mean) => {
                self.at_position(selection, Self::formula)
            }
            Op::Identity if self.shows_sizes => Formula::SizedIdentity(size()),
            Op::Ones => Formula::Ones(size()),
            Op::Entry { of, row, col } => {
                let [row, col] = [row, col].map(|at| {
                    let position = self.position(at?);
                    let is_counted = matches!(model.node(at?).op, Op::Unit(Index::At(_)));
                    Some(if is_counted { Formula::Count(Box::new(position)) } else { position })
                });
                let subscripts = match &model.node(of).shape {
                    shape if shape.cols.is_one() => vec![row],
                    shape if shape.rows.is_one() => vec![Some(integer(1)), col],
                    _ => vec![row, col],
                };
                Formula::Entry(Box::new(self.with_sizes(of)), subscripts)
            }
            Op::Hadamard(left, right) => Formula::Hadamard(vec![self.formula(left), self.formula(right)]),
            Op::Blocks(ref rows) => self.blocks(rows),
            Op::When { left, order: Order::Equal, right, body } => {
                Formula::Product(vec![self.delta(left, right), self.formula(body)])
            }
            Op::When { left, order, right, body } => self.lone_condition(left, order, right, body),
            _ => return None,
        })
    }

    /// As a subscript.
    pub fn position(&mut self, node: NodeId) -> Formula {
        match self.model.node(node).op {
            Op::Unit(index) => self.index(index, 1),
            Op::Symbol(symbol) => self.name(symbol),
            Op::Member(family, index) => self.member(family, index),
            _ => {
                self.model.as_selection(node).map_or(Formula::Ellipsis, |found| self.at_position(found, Self::position))
            }
        }
    }

    fn at_position(&mut self, selection: Selection, write: fn(&mut Self, NodeId) -> Formula) -> Formula {
        let position = self.position(selection.position);
        self.with_index(selection.index, position, |writer| write(writer, selection.term))
    }

    pub(super) fn with_index<T>(&mut self, index: usize, name: Formula, write: impl FnOnce(&mut Self) -> T) -> T {
        self.selected.push((index, name));
        let written = write(self);
        self.selected.pop();
        written
    }

    fn delta(&mut self, left: NodeId, right: NodeId) -> Formula {
        Formula::Delta(Box::new(self.position(left)), Box::new(self.position(right)))
    }

    pub(super) fn with_sizes(&mut self, node: NodeId) -> Formula {
        let outer = std::mem::replace(&mut self.shows_sizes, true);
        let formula = self.formula(node);
        self.shows_sizes = outer;
        formula
    }

    fn blocks(&mut self, rows: &[Vec<NodeId>]) -> Formula {
        let model = self.model;
        let is_zero = |block: &NodeId| match &model.node(*block).op {
            Op::Number(value) => num_traits::Zero::is_zero(value),
            op => *op == Op::Zero,
        };
        if rows.len() * rows[0].len() > self.room {
            self.room = 0;
            return Formula::Ellipsis;
        }
        let mut block = |row: &[NodeId], at: usize| {
            let shape = &model.node(row[at]).shape;
            let has_height = shape.rows.is_one() || !row.iter().all(is_zero);
            let has_width = shape.cols.is_one() || !rows.iter().all(|row| is_zero(&row[at]));
            if has_height && has_width {
                return self.with_sizes(row[at]);
            }
            let ones = |size: &Size| (!size.is_one()).then(|| Formula::Ones(Box::new(model.size_formula(size))));
            let row = ones(&shape.cols).map(|column| Formula::Transpose(Box::new(column)));
            Formula::Product([integer(0)].into_iter().chain(ones(&shape.rows)).chain(row).collect())
        };
        Formula::Blocks(rows.iter().map(|row| (0..row.len()).map(|at| block(row, at)).collect()).collect())
    }

    pub(super) fn sum(&mut self, index: usize, count: &Size, mut body: NodeId) -> Formula {
        let (model, name) = (self.model, self.model.index_name(index));
        self.with_index(index, Formula::Name(Name::new(&name)), |writer| {
            let mut conditions = Vec::new();
            while let Op::When { left, order, right, body: inner } = model.node(body).op {
                let is_own = model.node(right).op == Op::Unit(Index::Bound(index));
                let (left, right) = (writer.position(left), writer.position(right));
                conditions.push(if is_own {
                    condition(right, order, ">", left)
                } else {
                    condition(left, order, "<", right)
                });
                body = inner;
            }
            Formula::Sum {
                index: name.into(),
                count: Box::new(model.size_formula(count)),
                conditions: conditions.into(),
                body: writer.boxed(body),
            }
        })
    }

    /// The language has a condition only on a sum, so this is one whose index must be `left`.
    fn lone_condition(&mut self, left: NodeId, order: Order, right: NodeId, body: NodeId) -> Formula {
        let model = self.model;
        let numbers = (0..model.node_count()).filter_map(|node| match model.node(NodeId(node)).op {
            Op::Sum { index, .. } => Some(index + 1),
            _ => None,
        });
        let index = model.index_name(numbers.max().unwrap_or(0) + self.added_sums);
        let name = Formula::Name(Name::new(&index));
        let delta = Formula::Delta(Box::new(name.clone()), Box::new(self.position(left)));
        let conditions = vec![condition(name, order, "<", self.position(right))];
        self.added_sums += 1;
        let body = Box::new(Formula::Product(vec![delta, self.formula(body)]));
        self.added_sums -= 1;
        let count = Box::new(model.size_formula(&model.node(left).shape.rows));
        Formula::Sum { index: index.into(), count, conditions: conditions.into(), body }
    }
}

/// `before` is the sign of `Order::Before`.
fn condition(first: Formula, order: Order, before: &'static str, second: Formula) -> Formula {
    let sign = match order {
        Order::Equal => "=",
        Order::Unequal => "!=",
        Order::Before => before,
    };
    Formula::Chain(Box::new(first), vec![(sign, second)])
}
