//! Learns a symbol's law, with the ranges of its arguments and what follows for its values.

use itertools::Itertools;

use super::{Binder, Evaluation, Remark, symbols};
use crate::algebra::{Fraction, characteristic};
use crate::domain::Size;
use crate::facts::{Is, Predicate};
use crate::form::{Alphabet, Form, Slot};
use crate::law::Distribution;
use crate::model::{Bound, Law, Marginal, NodeId, SymbolId};
use crate::normal::{Algebra, flattened, selector};
use crate::{Exact, Role, Stop};

const OUT_OF_RANGE: &str = "an argument of a law is out of its range";

/// No model and no calculation uses this index.
const ANY_POSITION: Slot = Slot::Free(usize::MAX);

pub(super) fn learn(context: &mut Evaluation, id: SymbolId) -> Exact<()> {
    let symbol = context.model().symbol(id);
    let members = symbol.members.as_ref().map(|count| (id, context.size(count)));
    context.algebra.laws.members.extend(members);
    context.algebra.laws.indices.extend(symbol.index.map(|index| (id, Slot::Free(index))));
    let Some(law) = &symbol.law else { return Ok(()) };
    let mut distribution = distribution(context, id, law)?;
    if !law.unknowns().is_empty() && is_constant(context, id, &distribution) {
        let values: Vec<_> = law.unknowns().iter().map(|&unknown| symbols::symbol(context, unknown)).try_collect()?;
        match &mut distribution {
            Distribution::Noise { unknown, .. } => *unknown = values,
            Distribution::Any { jumps, .. } => *jumps = values.into_iter().next(),
            _ => {}
        }
    }
    context.algebra.laws.distributions.insert(id, distribution.clone());
    require_ranges(context, &distribution)?;
    if let Distribution::Noise { moments, .. } = &distribution
        && !context.binders.is_empty()
        && !is_constant(context, id, &distribution)
    {
        require_a_law(context, moments)?;
    }
    if symbol.members.is_none() { learn_values(context, id, &distribution) } else { Ok(()) }
}

/// Even if a symbol stands only under a binder, a point must give it a real law where it is known by its moments, and
/// a value that it can take where it is still random.
pub(super) fn learn_for_points(context: &mut Evaluation, roots: &[NodeId]) -> Exact<()> {
    let shown = context.model().free_variables(roots);
    for (id, symbol) in
        context.model().symbols.iter().enumerate().filter(|_| context.hypotheses.obstacle.is_none()).collect_vec()
    {
        if symbol.law.as_ref().is_some_and(|law| {
            !law.unknowns().is_empty()
                || matches!(law, Law::Noise { moments, .. } if moments.len() > 1)
                || matches!(law, Law::Independent(..) | Law::Permutation) && shown.contains(&SymbolId(id))
        }) {
            match learn(context, SymbolId(id)) {
                Err(stop @ Stop::Exhausted(_)) => return Err(stop),
                learnt => context.hypotheses.unknown = context.hypotheses.unknown.take().or(learnt.err()),
            }
        }
    }
    Ok(())
}

fn distribution(context: &mut Evaluation, id: SymbolId, law: &Law) -> Exact<Distribution> {
    let is_scalar = context.shape(&context.model().symbol(id).shape).is_scalar();
    let all: Vec<Form> = law.arguments().into_iter().map(|node| context.form(node)).try_collect()?;
    let whole = all.first().and_then(|first| as_count(&context.algebra, first));
    let mut form = |node: &Option<NodeId>| node.map(|node| context.form(node)).transpose();
    Ok(match law {
        Law::Normal { mean, rows, cols } => {
            Distribution::Normal { mean: form(mean)?, rows: form(rows)?, cols: form(cols)? }
        }
        Law::Wishart { degrees, scale } => {
            Distribution::Wishart { scale: form(scale)?, degrees: context.size(degrees) }
        }
        Law::Goe => Distribution::Goe,
        Law::Haar => Distribution::Haar,
        Law::Permutation => Distribution::Permutation,
        // With whole degrees it is a Wishart matrix, whose inverse moments are known too.
        Law::Independent(Marginal::ChiSquared, _) if let Some(degrees) = whole.filter(|_| is_scalar) => {
            Distribution::Wishart { degrees, scale: None }
        }
        Law::Independent(marginal, _) => Distribution::Independent(*marginal, all),
        Law::Noise { .. } => Distribution::Noise { moments: all, unknown: Vec::new() },
        Law::Any { mean, covariance, .. } => {
            Distribution::Any { mean: form(mean)?, covariance: form(covariance)?, jumps: None }
        }
        Law::Index { weights } => Distribution::Index { weights: form(weights)? },
    })
}

fn as_count(algebra: &Algebra, form: &Form) -> Option<Size> {
    let size = algebra.alphabet.as_size(form.shape().is_scalar().then(|| form.scalar())?.numerator())?;
    (*form == algebra.alphabet.size(&size).into() && algebra.logic().is_at_least(&size, &Size::one())).then_some(size)
}

/// Whether the law is one and the same for all members, all draws, and all values of what a binder varies.
fn is_constant(context: &Evaluation, id: SymbolId, distribution: &Distribution) -> bool {
    let (model, alphabet) = (context.model(), &context.algebra.alphabet);
    let is_moving = |symbol: SymbolId| model.symbol(symbol).law.is_some() || context.binds(symbol);
    let grows = |form: &Form| {
        alphabet.dims().skip(model.dims.len()).any(|dim| alphabet.has_atom(form, Alphabet::dim_atom(dim)))
    };
    let is_in_limit = context.binders.iter().any(|binder| matches!(binder, Binder::Large(_)));
    model.symbol(id).index.is_none()
        && !(is_in_limit && matches!(distribution, Distribution::Any { .. }))
        && distribution
            .arguments()
            .iter()
            .all(|argument| !grows(argument) && !alphabet.symbols_of(argument).into_iter().any(is_moving))
}

/// The hypotheses settle these, unless an argument is random or differs from member to member.
fn require_ranges(context: &mut Evaluation, distribution: &Distribution) -> Exact<()> {
    let algebra = &mut context.algebra;
    let bounds = match distribution {
        Distribution::Independent(marginal, arguments) => {
            let form = |bound| match bound {
                Bound::Number(number) => Fraction::integer(number).into(),
                Bound::Argument(at) => arguments[at].clone(),
            };
            let mut gaps = Vec::new();
            for bound in marginal.row().range {
                let is = if bound.is_strict { Is::Positive } else { Is::NonNegative };
                gaps.push((algebra.subtract(&form(bound.larger), &form(bound.smaller))?, is));
            }
            gaps
        }
        Distribution::Index { weights: Some(weights) } => {
            let mut along = |slot| {
                let value =
                    selector(algebra, &weights.shape().rows, slot).and_then(|unit| algebra.inner(&unit, weights))?;
                flattened(algebra, &value.into())
            };
            vec![(along(ANY_POSITION)?, Is::NonNegative), (along(Slot::All)?, Is::Regular)]
        }
        _ => Vec::new(),
    };
    for (form, is) in bounds {
        let (algebra, alphabet) = (&context.algebra, &context.algebra.alphabet);
        let (predicate, parts, scalar) =
            (Predicate::of(form.clone(), is, alphabet), alphabet.parts_of(&form), form.scalar());
        // A bound on each member of a fixed family leaves its values room, and so may stand among the hypotheses.
        let is_on_members =
            parts.iter().all(|&part| algebra.law_of(part).is_none() && alphabet.meaning(part).argument().is_none())
                && parts.iter().any(|&part| matches!(alphabet.meaning(part).slot(), Some(Slot::Free(_))))
                && scalar.atoms().len() == 1
                && scalar.numerator().is_linear();
        if is_on_members && context.binders.is_empty() && !algebra.logic().entails(&predicate) {
            context.algebra.assume(&predicate);
            context.hypotheses.predicates.push(predicate.clone());
            context.remarks.push(Remark::Holds(predicate));
        } else {
            context.require(&predicate, if is == Is::Regular { Role::Divisor } else { Role::Domain }, OUT_OF_RANGE)?;
        }
    }
    Ok(())
}

/// Moments that a binder moves must stay those of a law. They do if each leading minor of their Hankel matrix is positive,
/// though one that ends with the last moment may be zero.
fn require_a_law(context: &mut Evaluation, given: &[Form]) -> Exact<()> {
    let moments = [1, 0].map(Fraction::integer).into_iter().chain(given.iter().map(Form::scalar)).collect_vec();
    for last in 2..moments.len().div_ceil(2) {
        let entries = (0..=last).map(|i| (0..=last).map(|j| moments[i + j].negated()).collect()).collect_vec();
        let minor = characteristic(&entries, &context.algebra.budget)?.pop().expect("the matrix has rows");
        let minor = context.algebra.without_squares(minor)?;
        let bound = Predicate::of(minor.into(), Is::NonNegative, &context.algebra.alphabet);
        if context.algebra.logic().refutes(&bound) {
            return Err(Stop::unsupported("as the variable moves, no law has the moments of this `Noise`"));
        }
        let (bound, role) = match 2 * last + 1 == moments.len() {
            true => (bound, Role::Domain),
            false => (bound.with(false, Is::Positive), Role::Valid),
        };
        for part in context.algebra.logic().simplified(&bound)? {
            let alphabet = &context.algebra.alphabet;
            let named = alphabet.symbols_of(&part.form(alphabet));
            if context.binders.iter().any(|binder| matches!(binder, Binder::Free(it, _) if named.contains(it))) {
                context.require(&part, role, OUT_OF_RANGE)?;
            }
        }
    }
    Ok(())
}

/// Rules and bounds that hold almost surely.
fn learn_values(context: &mut Evaluation, id: SymbolId, distribution: &Distribution) -> Exact<()> {
    let (letter, algebra) = (symbols::letter(context, id), &mut context.algebra);
    let (value, shape) = (algebra.letter(letter)?, algebra.alphabet.shape(&[letter]));
    match distribution {
        Distribution::Independent(Marginal::Rademacher, _) => {
            let entries = algebra.product(&algebra.alphabet.size(&shape.rows), &algebra.alphabet.size(&shape.cols))?;
            let gap = algebra.squared_norm(&value)?.minus(&entries, &algebra.budget)?;
            algebra.relate(&gap.into())?;
        }
        Distribution::Independent(Marginal::Uniform, ends) if shape.is_scalar() => {
            for gap in [algebra.subtract(&value, &ends[0])?, algebra.subtract(&ends[1], &value)?] {
                for part in algebra.logic().simplified(&Predicate::of(gap, Is::Positive, &algebra.alphabet))? {
                    algebra.assume(&part);
                }
            }
        }
        Distribution::Permutation => {
            let ones = selector(algebra, &shape.rows, Slot::All)?;
            for matrix in [algebra.transpose(&value)?, value] {
                let gap = algebra.multiply(&matrix, &ones).and_then(|moved| algebra.subtract(&moved, &ones))?;
                algebra.relate_both_ways(&gap)?;
            }
        }
        _ => {}
    }
    Ok(())
}
