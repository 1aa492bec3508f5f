//! From the graph back to a formula: how a statement was read, with every grouping and every scope of `E` shown.

use itertools::Itertools;
use num_traits::Zero;

use super::writer::Writer;
use super::{
    Comparison, Landau, Link, Model, NodeId, Op, Rate, Relation, Remainder, Sense, Statement, SymbolId, Tendency,
};
use crate::domain::{Condition, DimId, Shape, Size};
use crate::notation::{Formula, Name};
use crate::syntax::problem::Extent;

/// A reading of up to this many nodes has its `let`s written out.
const UNFOLDED: usize = 80;
/// The most nodes of one side of a reading, and of a description.
const LONGEST_SIDE: usize = 600;
const LONGEST_DESCRIPTION: usize = 30;
const MOST_SIDES: usize = 50;

impl Relation {
    pub fn text(self) -> &'static str {
        match self {
            Relation::Equal => "=",
            Relation::Less => "<",
            Relation::AtMost => "<=",
            Relation::AtLeast => ">=",
            Relation::Greater => ">",
        }
    }
}

impl Link {
    fn text(self) -> &'static str {
        match self.sense {
            Sense::Approximate => "approx",
            Sense::Unequal => "!=",
            Sense::Rate(Rate::Comparable, _) => "asymp",
            Sense::Rate(Rate::AtMost, _) => "lesssim",
            Sense::Rate(Rate::AtLeast, _) => "gtrsim",
            // Beside another relation, a `~` is a space.
            Sense::Rate(Rate::Equivalent, _) if self.step.is_some() => "∼",
            Sense::Rate(Rate::Equivalent, _) => "~",
            Sense::Limit(_) | Sense::Infinite { .. } => "->",
            Sense::Exact | Sense::Asymptotic { .. } => self.relation.text(),
        }
    }
}

impl Statement {
    pub fn reading(&self) -> String {
        match self.as_read() {
            (chain, values) if values.is_empty() => chain.text(),
            (chain, values) => format!("{} where {}", chain.text(), values.iter().map(Formula::text).join(", ")),
        }
    }

    /// The formula, and an equation for each name that `where` fixes and that still stands in it.
    pub fn as_read(&self) -> (Formula, Vec<Formula>) {
        let model = &self.model;
        let side = |&node: &NodeId| model.formula(node, UNFOLDED, LONGEST_SIDE);
        let links = (0..self.links.len().min(MOST_SIDES + 1)).map(|at| {
            (self.links[at].text(), if at < MOST_SIDES { self.written_side(at + 1) } else { Formula::Ellipsis })
        });
        let tendency = self.links.iter().find_map(|link| match link.sense {
            Sense::Limit(limit) if let Op::Limit { dim, .. } = model.node(limit).op => Some(Tendency::Dim(dim)),
            Sense::Infinite { dim, .. } | Sense::Asymptotic { dim, .. } => Some(Tendency::Dim(dim)),
            Sense::Rate(_, tendency) => Some(tendency),
            _ => None,
        });
        let clause = tendency.into_iter().flat_map(|tendency| match tendency {
            Tendency::Dim(dim) => [("as", model.dim_formula(dim)), ("->", infinity())],
            Tendency::Scalar { symbol, to_zero } => {
                let end = if to_zero { integer(0) } else { infinity() };
                [("as", Formula::Name(model.symbol(symbol).name.clone())), ("->", end)]
            }
        });
        let chain = Formula::Chain(Box::new(self.written_side(0)), links.chain(clause).collect());
        let scalars = (0..model.node_count()).filter_map(|node| match model.node(NodeId(node)).op {
            Op::Where { variable: scalar, value } => Some((&model.symbol(scalar).name, value)),
            _ => None,
        });
        let named = model.dims.iter().filter_map(|dim| Some((&dim.name, dim.value?))).chain(scalars);
        let equation = |name: &Name, value| Formula::Chain(Box::new(Formula::Name(name.clone())), vec![("=", value)]);
        (chain, named.map(|(name, value)| equation(name, side(&value))).collect())
    }

    /// With its remainder.
    fn written_side(&self, at: usize) -> Formula {
        let sense = |at: Option<usize>| Some(self.links.get(at?)?.sense);
        let remainder = match (sense(at.checked_sub(1)), sense(Some(at))) {
            (Some(Sense::Infinite { is_negative, .. }), _) => return signed(is_negative, infinity()),
            (Some(Sense::Asymptotic { right: remainder, .. }), _)
            | (_, Some(Sense::Asymptotic { left: remainder, .. })) => remainder,
            _ => None,
        };
        let remainder = remainder.map(|Remainder { landau, order }| {
            Formula::call(if landau == Landau::Big { "O" } else { "o" }, Vec::new(), vec![self.model.written(order)])
        });
        let terms = match self.model.written(self.sides[at]) {
            Formula::Add(terms) => terms,
            term => vec![term],
        };
        Formula::Add(terms.into_iter().chain(remainder).collect())
    }
}

impl Model {
    /// A short text of one node, for a message.
    pub fn describe(&self, node: NodeId) -> String {
        self.formula(node, LONGEST_DESCRIPTION, LONGEST_DESCRIPTION).text()
    }

    /// One node as it was written.
    pub fn written(&self, node: NodeId) -> Formula {
        self.formula(node, UNFOLDED, LONGEST_SIDE)
    }

    /// As a paper has it: with the names of `let`s, and no subscript on a mean if each is over all that is random.
    pub(super) fn as_printed(&self, node: NodeId) -> Option<Formula> {
        let mut writer = Writer::new(self, true, LONGEST_SIDE);
        let (mut formula, mut is_whole) = (writer.formula(node), true);
        let means =
            self.needed(&[node]).into_iter().filter(|&part| !self.node(part).op.averaged().is_empty()).collect_vec();
        let is_total = self.bound.is_empty() && self.free_draws(&means).is_empty();
        formula.rewrite(&mut |part| match part {
            Formula::Call(call) if is_total => call.over.clear(),
            Formula::Ellipsis => is_whole = false,
            _ => {}
        });
        is_whole.then(|| self.readable(formula))
    }

    pub fn written_comparison(&self, &Comparison { left, relation, right }: &Comparison) -> Formula {
        Formula::Chain(Box::new(self.written(left)), vec![(relation.text(), self.written(right))])
    }

    /// Such as `N > n + 3` or `n >= 2`.
    pub fn condition_text(&self, condition: &Condition) -> String {
        let slack = condition.slack();
        let part = |sign: i64| {
            let terms = slack.terms().iter().filter(|term| term.1.signum() == sign);
            terms.fold(Size::default(), |sum, &(dim, c)| &sum + &(&Size::dim(dim) * c.abs()))
        };
        let (larger, smaller, shift) = (part(1), part(-1), -slack.constant());
        let (left, relation, right) = match (larger.terms(), smaller.terms()) {
            ([], [_, ..]) => (smaller, "<=", Size::literal(-shift)),
            (_, [_, ..]) if shift > 0 => (larger, ">", &smaller + (shift - 1)),
            _ => (larger, ">=", &smaller + shift),
        };
        format!("{} {relation} {}", self.size_text(&left), self.size_text(&right))
    }

    pub fn size_text(&self, size: &Size) -> String {
        self.size_formula(size).text()
    }

    pub fn extent(&self, shape: &Shape) -> Extent {
        if shape.is_scalar() {
            Extent::Scalar
        } else {
            Extent::Matrix { rows: self.size_text(&shape.rows), cols: self.size_text(&shape.cols) }
        }
    }

    pub fn size_formula(&self, size: &Size) -> Formula {
        let power = |(times, dim): (usize, DimId)| match times {
            1 => self.dim_formula(dim),
            _ => Formula::Power { base: Box::new(self.dim_formula(dim)), halves: 2 * times as i64 },
        };
        let terms = size.terms().iter().map(|&(dims, c)| (dims.iter().dedup_with_count().map(power).collect(), c));
        let term = |(dims, c): (Vec<Formula>, i64)| {
            let number = (dims.is_empty() || c.abs() != 1).then(|| integer(c.unsigned_abs()));
            signed(c < 0, Formula::Product(number.into_iter().chain(dims).collect()))
        };
        let terms = terms.chain([(Vec::new(), size.constant())]).filter(|term| term.1 != 0);
        Formula::Add(terms.sorted_by_key(|term| term.1 < 0).map(term).collect())
    }

    /// A name for the index of a sum with this number, which no dimension or symbol has, nor the imaginary unit.
    pub fn index_name(&self, index: usize) -> String {
        let names = || self.dims.iter().map(|dim| &dim.name).chain(self.symbols.iter().map(|symbol| &symbol.name));
        let all = ["i", "j", "k", "l"].map(String::from).into_iter().chain((5..).map(|number| format!("i{number}")));
        all.skip(self.has_imaginary_unit().into())
            .filter(|index| names().all(|name| name.ascii != *index))
            .nth(index)
            .expect("there are numbers enough")
    }

    /// The same formula, without the words that the names of the scope hide.
    pub fn readable(&self, mut formula: Formula) -> Formula {
        formula.avoid(&self.hidden);
        formula
    }

    /// Whether a word of the language would be read as names here.
    pub fn hides(&self, word: &str) -> bool {
        self.hidden.contains(&word)
    }

    /// As it could follow `if`.
    pub fn hypothesis_text(&self, hypothesis: &Comparison) -> String {
        let is_zero = matches!(&self.node(hypothesis.right).op, Op::Number(value) if value.is_zero());
        match self.as_delta(hypothesis.left).filter(|_| is_zero && hypothesis.relation == Relation::Equal) {
            Some((left, right)) => [left, right].map(|side| self.writer().position(side).text()).join(" != "),
            None => [self.describe(hypothesis.left), self.describe(hypothesis.right)]
                .join(&format!(" {} ", hypothesis.relation.text())),
        }
    }

    /// That of a random symbol. The index of a family is `index_name(0)`.
    pub fn law_formula(&self, symbol: SymbolId) -> Formula {
        self.readable(self.writer().law(symbol))
    }

    /// `E[x_1^4]`
    pub(super) fn moment_name(&self, symbol: SymbolId, order: u32) -> Name {
        let moment = self.readable(self.writer().moment(symbol, order));
        Name::spelled(&moment.text(), &moment.latex())
    }

    fn writer(&self) -> Writer<'_> {
        Writer::new(self, false, UNFOLDED)
    }

    pub(super) fn dim_formula(&self, dim: DimId) -> Formula {
        Formula::Name(self.dims[dim.0].name.clone())
    }

    /// Written out if that takes at most `unfolded` nodes, and else with the names of `let`s, cut to `most` nodes.
    fn formula(&self, node: NodeId, unfolded: usize, most: usize) -> Formula {
        let mut writer = Writer::new(self, false, unfolded);
        let whole = writer.formula(node);
        self.readable(if writer.has_room() { whole } else { Writer::new(self, true, most).formula(node) })
    }
}

pub(super) fn integer(value: u64) -> Formula {
    Formula::Integer(value.into())
}

pub(super) fn infinity() -> Formula {
    Formula::Name(Name::spelled("infinity", "\\infty"))
}

pub(super) fn signed(negative: bool, formula: Formula) -> Formula {
    if negative { Formula::Negate(Box::new(formula)) } else { formula }
}
