//! A printed value, read again beside the statement's own formula and put into the shape that a paper prints.

use itertools::Itertools;

use crate::budget::Budget;
use crate::domain::Range;
use crate::exact::{Form, Layout, Piece, Presenter};
use crate::model::{Model, NodeId, Op, Parsed, Rereader, Sense, Statement};
use crate::notation::Formula;
use crate::verdict::case::Case;
use crate::verdict::hint::is_zero;
use crate::verdict::trial::Trial;

/// In the parts of its formula. A longer or a shorter value is rearranged only if that is asked for.
const LONGEST_VALUE: usize = 1000;
const SHORTEST_VALUE: usize = 2;
const STEPS: i64 = 8_000_000;
/// The pieces are looked for among so many nodes. Each has at most so many nodes, and so many terms.
const MOST_NODES: usize = 2000;
const MOST_PIECES: usize = 24;
const LONGEST_PIECE: usize = 40;

pub(super) struct Arranger<'a> {
    statement: &'a Statement,
    rereader: Rereader<'a>,
    /// The left side, and the right one if that has names to give.
    sides: Vec<Parsed>,
    layout: Layout<'a>,
    budget: &'a Budget,
}

impl<'a> Arranger<'a> {
    /// For values of the left side of the link with this number.
    pub fn new(statement: &'a Statement, step: Option<usize>, layout: Layout<'a>, budget: &'a Budget) -> Option<Self> {
        let rereader = statement.rereader()?;
        let left = rereader.position(step);
        let mut sides = vec![rereader.side(left)?];
        sides.extend(rereader.side(left + 1).filter(|_| statement.links.iter().all(|link| link.sense == Sense::Exact)));
        Some(Self { statement, sides, rereader, layout, budget })
    }

    fn is_worth(value: &Formula, layout: Layout) -> bool {
        layout.is_asked_for() || (value.is_within(LONGEST_VALUE) && !value.is_within(SHORTEST_VALUE))
    }

    /// A formula that is proved equal to the value. Signs are chosen for the range, or else for that of the statement.
    pub fn arranged(&mut self, value: &Formula, range: Option<&Range>) -> Option<Formula> {
        Self::is_worth(value, self.layout).then_some(())?;
        let budget = &self.budget.with_fuel(if self.layout.is_asked_for() { i64::MAX } else { STEPS });
        let mut sides = [self.sides.clone(), vec![self.rereader.meaning(value)?]].concat();
        let claim = self.rereader.claim(&sides, false)?;
        // A series keeps its terms apart.
        (self.layout.is_asked_for() || !matches!(claim.model.node(claim.sides[0]).op, Op::Series { .. }))
            .then_some(())?;
        let mut trial = self.trial(&claim, range, budget)?;
        let form = trial.forms().ok()?.remove(0);
        let pieces = pieces(&mut trial, &claim.sides[..self.sides.len()], &form, !self.rereader.has_values());
        let mut presenter = Presenter(&mut trial.evaluation);
        let formula = presenter.arranged(&form, &pieces, self.layout).ok()?;
        if !self.layout.is_asked_for() && !presenter.is_plainer(&formula, value) {
            return None;
        }
        sides.push(self.rereader.parse(&formula.text(), false)?);
        let claim = self.rereader.claim(&sides, false)?;
        let mut trial = self.trial(&claim, range, budget)?;
        let forms = trial.forms().ok()?;
        is_zero(&mut trial, &forms[0], &forms[1]).then_some(formula)
    }

    /// The written sides only give the others their shapes, and are not evaluated again.
    fn trial<'s>(&self, claim: &'s Statement, range: Option<&Range>, budget: &Budget) -> Option<Trial<'s>> {
        let mut case = Case::as_declared(claim);
        let [dims, known] =
            [claim, self.statement].map(|statement| statement.model.dims.iter().map(|dim| &dim.name).collect_vec());
        if let Some(range) = range.filter(|_| dims == known) {
            case.region.range = case.range().and(range.conditions().to_vec());
        }
        Trial::new(claim, &claim.sides[self.sides.len()..], &case, budget).ok()
    }
}

/// The parts of the sides that need no calculation, and have no symbol that the form lacks. The first side has no name
/// here, since that would be no answer.
pub(super) fn pieces(trial: &mut Trial, sides: &[NodeId], form: &Form, has_names: bool) -> Vec<Piece> {
    let (model, left, symbols) = (&trial.statement.model, sides[0], trial.evaluation.symbols_of(form));
    let mut sizes = vec![None; model.node_count()];
    let nodes = model.needed(sides).into_iter().take(MOST_NODES).filter(|&node| {
        let is_simple = match model.node(node).op {
            Op::Symbol(symbol) => symbols.contains(&symbol),
            ref op => is_algebraic(op),
        };
        let inner: Option<usize> = model.node(node).op.operands().iter().map(|operand| sizes[operand.0]).sum();
        sizes[node.0] = inner.map(|inner| inner + 1).filter(|&size| is_simple && size <= LONGEST_PIECE);
        sizes[node.0].is_some()
    });
    let name = |node: NodeId| model.abbreviation(node).filter(|_| has_names && node != left).cloned();
    let nodes =
        nodes.filter(|&node| name(node).is_some() || is_unit(model, node)).sorted_by_key(|&node| name(node).is_none());
    let piece = |node| {
        let form = trial.evaluation.value(node).ok()?.form;
        (!form.is_zero() && form.length() <= LONGEST_PIECE).then(|| Piece { form, name: name(node) })
    };
    nodes.take(MOST_PIECES).filter_map(piece).collect()
}

fn is_algebraic(op: &Op) -> bool {
    use Op::*;
    matches!(op, Number(_) | Dim(_) | Identity | Pi | ImaginaryUnit | Add(_) | Negate(_) | Product(_) | Divide(..))
        || matches!(op, Transpose(_) | Conjugate(_) | Power(..) | Inverse(_) | Sqrt(_) | Trace(_) | SquaredNorm(_))
        || matches!(op, Apply(..) | Ones | DiagonalMatrix(_))
}

/// Whether a reader takes it as one thing.
fn is_unit(model: &Model, node: NodeId) -> bool {
    matches!(model.node(node).op, Op::Add(_) | Op::Trace(_))
}
