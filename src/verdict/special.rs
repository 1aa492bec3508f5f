//! Special cases of a claim, in which its author may have found the formula.

use itertools::Itertools;
use num_rational::BigRational;

use super::slip::{other_mark, replaced};
use crate::domain::{Condition, Shape, Size};
use crate::model::{Comparison, Law, Marginal, Model, NodeId, Op, Property, Relation, Statement, Symbol, SymbolId};

const MOST_SYMBOLS: usize = 8;

/// Each kind of special case, with the words that name it. Within a kind the weakest come first.
pub(super) fn special_cases(claim: &Statement) -> [Vec<(Statement, String)>; 5] {
    let symmetric = |is_complex: bool| {
        let is_general = move |symbol: &Symbol| symbol.property == Property::General && symbol.is_complex == is_complex;
        let word = if is_complex { "Hermitian" } else { "symmetric" };
        with_matrices(claim, word, is_general, |symbol| symbol.property = Property::Symmetric)
    };
    let may_be_diagonal = |symbol: &Symbol| {
        !symbol.is_diagonal && symbol.property != Property::Skew && (symbol.property.is_cone() || !symbol.is_complex)
    };
    let diagonal = with_matrices(claim, "diagonal", may_be_diagonal, |symbol| {
        symbol.is_complex &= !symbol.property.is_self_adjoint();
        symbol.is_diagonal = true;
        if symbol.property == Property::General {
            symbol.property = if symbol.is_complex { Property::ComplexSymmetric } else { Property::Symmetric };
        }
    });
    [
        with_other_marks(claim),
        Vec::from_iter(with_real_symbols(claim)),
        [symmetric(false), symmetric(true), diagonal].concat(),
        with_distinct_indices(claim),
        Vec::from_iter(with_gaussian_entries(claim)),
    ]
}

/// Each complex symbol and law becomes the real one of its kind.
fn with_real_symbols(claim: &Statement) -> Option<(Statement, String)> {
    let model = &claim.model;
    let arguments = model.symbols.iter().flat_map(|symbol| symbol.law.iter().flat_map(Law::arguments)).collect_vec();
    let stays_real = model.needed(&arguments).into_iter().all(|node| model.node(node).op != Op::ImaginaryUnit);
    (stays_real && model.symbols.iter().any(|symbol| symbol.is_complex)).then_some(())?;
    let mut claim = claim.clone();
    for (at, symbol) in claim.model.symbols.iter_mut().enumerate() {
        symbol.is_complex = false;
        symbol.property = match symbol.property {
            Property::ComplexSymmetric => Property::Symmetric,
            // No declaration has a frame with such a number.
            Property::ComplexOrthogonal => Property::Orthonormal { frame: usize::MAX / 2 + at },
            property => property,
        };
    }
    let has_matrix = model.symbols.iter().any(|symbol| symbol.is_complex && !symbol.shape.is_scalar());
    Some((claim, format!("for real {}", if has_matrix { "matrices" } else { "numbers" })))
}

/// Each plain transpose of something complex becomes an adjoint, or the reverse: on both sides, and then on one.
fn with_other_marks(claim: &Statement) -> Vec<(Statement, String)> {
    let complex = claim.model.complex_nodes();
    let case = |(is_adjoint, sides): (bool, &[usize])| {
        let mut changed = claim.clone();
        for &side in sides {
            let (model, mut root) = (&mut changed.model, claim.sides[side]);
            // From the outermost, so that each node is still as it was when its turn comes.
            for id in model.needed(&[root]).into_iter().rev().filter(|id| complex[id.0]) {
                let other = other_mark(model, id).filter(|other| other.1 == is_adjoint);
                root = other.map_or(root, |other| replaced(model, root, &[(id, other.0)]));
            }
            changed.sides[side] = root;
        }
        let [new, old] = if is_adjoint { ["adjoint", "transpose"] } else { ["transpose", "adjoint"] };
        let place = if let [side] = sides { [" on the left", " on the right"][*side] } else { "" };
        (changed.sides != claim.sides).then(|| (changed, format!("with the {new} in place of the {old}{place}")))
    };
    let choices = [true, false].into_iter().cartesian_product([&[0, 1][..], &[1], &[0]]);
    choices.filter(|_| complex.contains(&true)).filter_map(case).unique_by(|case| case.0.sides.clone()).collect()
}

/// One fixed square matrix at a time, and then all.
fn with_matrices(
    claim: &Statement,
    word: &str,
    fits: impl Fn(&Symbol) -> bool,
    change: impl Fn(&mut Symbol),
) -> Vec<(Statement, String)> {
    let symbols = &claim.model.symbols;
    let is_free =
        |symbol: &Symbol| symbol.law.is_none() && symbol.shape.is_square() && !symbol.shape.is_scalar() && fits(symbol);
    let free = symbols.iter().positions(is_free).take(MOST_SYMBOLS).collect_vec();
    let choices = free.iter().map(|&one| vec![one]).chain((free.len() > 1).then(|| free.clone()));
    let case = |chosen: Vec<usize>| {
        let mut claim = claim.clone();
        for &at in &chosen {
            change(&mut claim.model.symbols[at]);
        }
        let names = chosen.iter().map(|&at| &symbols[at].name.ascii).join(", ");
        (claim, format!("if {names} {} {word}", if chosen.len() == 1 { "is" } else { "are" }))
    };
    choices.map(case).collect()
}

/// One pair of free indices at a time, and then all.
fn with_distinct_indices(claim: &Statement) -> Vec<(Statement, String)> {
    let symbols = &claim.model.symbols;
    let free = symbols
        .iter()
        .positions(|symbol| symbol.property == Property::Position && symbol.law.is_none())
        .take(MOST_SYMBOLS)
        .collect_vec();
    let pairs =
        free.into_iter().array_combinations().filter(|&[a, b]| symbols[a].shape == symbols[b].shape).collect_vec();
    let choices = pairs.iter().map(|&one| vec![one]).chain((pairs.len() > 1).then(|| pairs.clone()));
    let case = |chosen: Vec<[usize; 2]>| {
        let mut claim = claim.clone();
        for pair in &chosen {
            let (model, shape) = (&mut claim.model, &symbols[pair[0]].shape);
            let [first, second] = pair.map(|at| model.add(Op::Symbol(SymbolId(at)), shape.clone()));
            let row = model.add(Op::Transpose(first), shape.transposed());
            let [left, right] = [Op::Product(vec![row, second]), Op::Zero].map(|op| model.add(op, Shape::scalar()));
            claim.hypotheses.push(Comparison { left, relation: Relation::Equal, right });
            claim.range = claim.range.and([Condition::at_least(&shape.rows, &Size::literal(2))]);
        }
        let words = chosen.iter().map(|pair| pair.iter().map(|&at| &symbols[at].name.ascii).join(" != ")).join(", ");
        (claim, format!("if {words}"))
    };
    choices.map(case).collect()
}

/// Each law of independent entries, and `Any`, becomes the normal one with its mean and variance.
fn with_gaussian_entries(claim: &Statement) -> Option<(Statement, String)> {
    let (mut claim, mut replacements) = (claim.clone(), Vec::new());
    let (nodes, model) = (claim.model.needed(&claim.sides), &mut claim.model);
    let mut is_changed = false;
    for id in (0..model.symbols.len()).map(SymbolId) {
        let symbol = model.symbol(id).clone();
        let (mean, rows) = match symbol.law {
            Some(Law::Any { mean, covariance, .. }) => (mean, covariance),
            Some(Law::Noise { moments, .. }) => (None, Some(moments[0])),
            Some(Law::Independent(marginal, arguments)) if symbol.index.is_none() => {
                let [mean, variance] = two_moments(model, marginal, &arguments)?;
                let uses = nodes
                    .iter()
                    .filter(
                        |&&node| matches!(model.node(node).op, Op::Symbol(used) | Op::Member(used, _) if used == id),
                    )
                    .collect_vec();
                replacements.extend(uses.into_iter().map(|&node| (node, shifted(model, node, mean, variance))));
                (None, None)
            }
            _ => continue,
        };
        (model.symbols[id.0].law, is_changed) = (Some(Law::Normal { mean, rows, cols: None }), true);
    }
    // The arguments of a law are not replaced, so none may be random.
    let arguments = model.symbols.iter().flat_map(|symbol| symbol.law.iter().flat_map(Law::arguments)).collect_vec();
    (is_changed && model.free_variables(&arguments).is_empty()).then_some(())?;
    claim.sides = claim.sides.iter().map(|&side| replaced(model, side, &replacements)).collect();
    Some((claim, "for Gaussian entries".to_owned()))
}

/// The mean and the variance. A law that is not listed gets no such hint.
fn two_moments(model: &mut Model, marginal: Marginal, arguments: &[NodeId]) -> Option<[NodeId; 2]> {
    let mut add = |op| model.add(op, Shape::scalar());
    let [zero, one, two, twelve] =
        [0, 1, 2, 12].map(|number| add(Op::Number(BigRational::from_integer(number.into()))));
    Some(match (marginal, arguments) {
        (Marginal::Rademacher, []) => [zero, one],
        (Marginal::Poisson, &[rate]) => [rate, rate],
        (Marginal::ChiSquared, &[degrees]) => [degrees, add(Op::Product(vec![two, degrees]))],
        (Marginal::Bernoulli, &[p]) => {
            let negated = add(Op::Negate(p));
            let other = add(Op::Add(vec![one, negated]));
            [p, add(Op::Product(vec![p, other]))]
        }
        (Marginal::Exponential, &[rate]) => {
            let mean = add(Op::Divide(one, rate));
            [mean, add(Op::Power(mean, 2))]
        }
        (Marginal::Uniform, &[low, high]) => {
            let negated = add(Op::Negate(low));
            let (sum, width) = (add(Op::Add(vec![low, high])), add(Op::Add(vec![high, negated])));
            let square = add(Op::Power(width, 2));
            [add(Op::Divide(sum, two)), add(Op::Divide(square, twelve))]
        }
        _ => return None,
    })
}

/// `mean + sqrt(variance) standard`, entry by entry.
fn shifted(model: &mut Model, standard: NodeId, mean: NodeId, variance: NodeId) -> NodeId {
    let shape = model.node(standard).shape.clone();
    let [column, row] = [&shape.rows, &shape.cols].map(|size| model.add(Op::Ones, Shape::new(size, &Size::one())));
    let (row, spread) = (
        model.add(Op::Transpose(row), Shape::new(&Size::one(), &shape.cols)),
        model.add(Op::Sqrt(variance), Shape::scalar()),
    );
    let terms =
        [vec![mean, column, row], vec![spread, standard]].map(|factors| model.add(Op::Product(factors), shape.clone()));
    model.add(Op::Add(terms.into()), shape)
}
