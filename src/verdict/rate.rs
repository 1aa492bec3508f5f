//! `asymp`, `lesssim` and `~`. Each is judged as the equation that its truth value is 1, case by case.

use itertools::Itertools;
use num_rational::BigRational;

use super::case::Case;
use super::equation::verdict_on;
use super::growth::with_left_side;
use super::trial::Trial;
use super::{Checker, Judgement, Value, Verdict};
use crate::budget::Budget;
use crate::domain::{Condition, DimId, Shape, Size};
use crate::exact::Presenter;
use crate::model::{Dim, Link, NodeId, Op, Property, Rate, Relation, Statement, Symbol, Tendency};
use crate::notation::Formula;
use crate::numeric::{self, Agreement, MonteCarlo};

pub(super) fn judge_rate(statement: &Statement, rate: Rate, tendency: Tendency, checker: &Checker) -> Judgement {
    let (mut claim, sides) = (statement.clone(), [statement.sides[0], statement.sides[1]]);
    let model = &mut claim.model;
    let large = match tendency {
        Tendency::Dim(dim) => dim,
        Tendency::Scalar { symbol, .. } => {
            if model.dims.iter().filter_map(|dim| dim.value).any(|value| model.names(value, symbol)) {
                return Judgement::undecided("a dimension depends on the scalar that moves");
            }
            model.dims.push(Dim { name: model.symbol(symbol).name.clone(), value: None });
            DimId(model.dims.len() - 1)
        }
    };
    let mut scalar = |op| model.add(op, Shape::scalar());
    let leading =
        sides.map(|body| [false, true].map(|is_order| scalar(Op::Leading { body, is_order, tendency, large })));
    let truth = [Op::Rate { sides, rate, tendency, large }, Op::Number(BigRational::from_integer(1.into()))];
    (claim.sides, claim.links) = (truth.map(scalar).into(), vec![Link::exact(Relation::Equal)]);
    let general = verdict_and_case(&claim, checker.budget);
    let singular =
        at_size_one(&claim).filter(|_| general.0.verdict == Verdict::Proved && general.0.condition.is_some());
    let refuted =
        singular.map(|claim| verdict_and_case(&claim, checker.budget)).filter(|found| found.0.witness.is_some());
    let (claim, (mut judgement, case)) = (&claim, refuted.unwrap_or(general));
    if judgement.verdict == Verdict::Undecided {
        return with_left_side(judgement, statement, checker.budget);
    }
    // No term can be written in a dimension that the case has given a value.
    let case = case.filter(|case| tendency != Tendency::Dim(large) || !case.rewrites(&Size::dim(large)));
    let [left, right] = leading.map(|nodes| leading_term(claim, nodes, case.as_ref()?, checker.budget));
    let terms =
        left.as_ref().zip(right.as_ref()).map(|(left, right)| format!("the leading terms are {left} and {right}"));
    if let Some(witness) = &mut judgement.witness {
        if judgement.reason.is_none() {
            let terms = terms.map(|terms| format!(": at the witness, {terms}")).unwrap_or_default();
            judgement.reason = Some(format!("the ratio of the sides {}{terms}", failure(rate)));
            witness.lhs = Value::unknown();
        }
        let shown = |term: Option<String>| term.map_or_else(|| witness.lhs.clone(), Value::Scalar);
        (witness.lhs, witness.rhs) = (shown(left), shown(right));
        witness.at.retain(|(name, _)| !is_moving(claim, large, name));
    } else {
        judgement.reason = terms;
    }
    judgement.monte_carlo = cross_check(statement, (rate, tendency), &judgement, checker);
    with_left_side(judgement, statement, checker.budget)
}

/// The case is that of the witness, or of a proof that has only one.
fn verdict_and_case(claim: &Statement, budget: &Budget) -> (Judgement, Option<Case>) {
    let mut trials = Vec::new();
    let (judgement, refuting) = verdict_on(claim, &mut trials, budget);
    (judgement, refuting.or((trials.len() == 1).then_some(0)).map(|trial| trials[trial].case.clone()))
}

fn failure(rate: Rate) -> &'static str {
    match rate {
        Rate::Comparable => "does not stay between positive constants",
        Rate::AtMost => "does not stay bounded",
        Rate::AtLeast => "does not stay away from 0",
        Rate::Equivalent => "does not tend to 1",
    }
}

/// A proof takes a fixed matrix at full rank. One that is declared semidefinite is also meant where it is singular, and
/// at size 1 that is a case like any other.
fn at_size_one(claim: &Statement) -> Option<Statement> {
    let semidefinite = claim.model.symbols.iter().filter(|symbol| symbol.property == Property::Semidefinite);
    let sizes = semidefinite.map(|symbol| &symbol.shape.rows).filter(|size| !size.is_one()).collect_vec();
    let range = claim.range.and(sizes.iter().map(|size| Condition::at_least(&Size::one(), size)));
    (!sizes.is_empty() && !range.is_empty()).then_some(range).map(|range| Statement { range, ..claim.clone() })
}

/// With its coefficient, if that has a closed form.
fn leading_term(claim: &Statement, nodes: [NodeId; 2], case: &Case, budget: &Budget) -> Option<String> {
    let [coefficient, order] = nodes.map(|node| {
        let mut trial = Trial::new(claim, &[node], case, budget).ok()?;
        let form = trial.forms().ok()?.remove(0);
        Presenter(&mut trial.evaluation).formula(&form, None).ok()
    });
    let Some(coefficient) = coefficient else { return Some(format!("a multiple of {}", order?.text())) };
    let unsigned = |formula| if let Formula::Negate(inner) = formula { (true, *inner) } else { (false, formula) };
    let ((is_negative, coefficient), (is_turned, order)) = (unsigned(coefficient), unsigned(order?));
    let [zero, one] = [0u8, 1].map(|number| Formula::Integer(number.into()));
    let term = match (coefficient, order) {
        (coefficient, order) if order == one || coefficient == zero => coefficient,
        (coefficient, order) if coefficient == one => order,
        (coefficient, Formula::Divide(above, below)) if *above == one => Formula::Divide(Box::new(coefficient), below),
        (coefficient, order) => {
            let factors = |part| if let Formula::Product(factors) = part { factors } else { vec![part] };
            Formula::Product([coefficient, order].map(factors).concat())
        }
    };
    Some(if is_negative == is_turned { term } else { Formula::Negate(Box::new(term)) }.text())
}

/// A witness leaves out what moves, unless that is the size of a symbol that it shows.
fn is_moving(claim: &Statement, large: DimId, name: &str) -> bool {
    let model = &claim.model;
    let has_large = |node: NodeId| model.needed(&[node]).into_iter().any(|part| model.node(part).op == Op::Dim(large));
    let moves = |dim: DimId| dim == large || model.dims[dim.0].value.is_some_and(has_large);
    let grows = |symbol: &Symbol| {
        let mut sizes = [&symbol.shape.rows, &symbol.shape.cols].into_iter().chain(&symbol.members);
        symbol.law.is_none() && sizes.any(|size| size.dims().any(moves))
    };
    !model.symbols.iter().any(grows)
        && (0..model.dims.len()).any(|dim| moves(DimId(dim)) && model.dims[dim].name.ascii == name)
}

/// The means of the sides are held against their closed forms, and a proved rate against the ratio.
fn cross_check(
    statement: &Statement,
    rate: (Rate, Tendency),
    judgement: &Judgement,
    checker: &Checker,
) -> Option<MonteCarlo> {
    checker.is_wanted.then_some(())?;
    let Checker { sampling, budget, .. } = *checker;
    let trial = statement.is_random().then(|| Trial::new(statement, &statement.sides, &Case::whole(statement), budget));
    let means = trial.and_then(|trial| checker.cross_check(statement, &[trial.ok()?], &[]));
    let status = |check: &MonteCarlo| check.status;
    if means.as_ref().and_then(status) == Some(Agreement::Contradicts) {
        return means;
    }
    let ratio =
        judgement.extents.first().map(|extent| numeric::check_rate(statement, rate, &extent.range, sampling, budget));
    ratio.or(means)
}
