//! The normal form of one node, from those of its operands.

use itertools::Itertools;

use super::{
    Evaluation, asymptotics, averages, conditioning, derivatives, functions, partial, pseudo_inverse, removable, steps,
    structure, symbols,
};
use crate::algebra::Fraction;
use crate::form::{Form, Slot};
use crate::model::{Index, NodeId, Op, SymbolId};
use crate::normal::{assembled, entrywise, pi, selector, unrolled};
use crate::{Exact, Stop};

pub(super) fn evaluate(context: &mut Evaluation, id: NodeId) -> Exact<Form> {
    let node = context.model().node(id);
    let (operands, failures): (Vec<Form>, Vec<Stop>) =
        context.operands(id).iter().map(|operand| context.forms[operand].clone()).partition_result();
    Stop::most_telling(failures.into_iter().map(Stop::of_operand)).map_or(Ok(()), Err)?;
    // A mean is taken step by step, but a condition must see what it speaks of.
    let is_partial = matches!(
        node.op,
        Op::Divide(..) | Op::Inverse(_) | Op::PseudoInverse(_) | Op::Sqrt(_) | Op::Apply(..) | Op::Ratio(..)
    );
    let mut operands = operands;
    if is_partial && context.algebra.alphabet.has_counters() {
        for inner in context.model().needed(&node.op.operands()[operands.len() - 1..]) {
            if let Some(Ok(form)) = context.forms.get_mut(&inner) {
                *form = unrolled(&mut context.algebra, form)?;
            }
        }
        operands = context.operands(id).iter().map(|operand| context.forms[operand].clone()).try_collect()?;
    }
    let (shape, algebra) = (context.shape(&node.shape), &mut context.algebra);
    match &node.op {
        Op::Number(value) => Ok(Fraction::from(value).into()),
        Op::ImaginaryUnit => Ok(algebra.imaginary_unit().into()),
        Op::Dim(dim) => Ok(algebra.alphabet.size(&context.dims[dim.0]).into()),
        Op::Where { .. } if let [value] = &operands[..] => Ok(value.clone()),
        Op::Symbol(symbol) | Op::Where { variable: symbol, .. } => symbols::symbol(context, *symbol),
        Op::Member(family, index) => {
            member_slot(context, *family, *index).and_then(|slot| symbols::member(context, *family, slot))
        }
        Op::Identity => Ok(Form::identity(&shape.rows)),
        Op::Zero => Ok(Form::zero(shape)),
        Op::Add(_) => algebra.add(&shape, operands),
        Op::Negate(_) => Ok(operands[0].negated()),
        Op::Product(_) => algebra.chain(&operands.iter().sorted_by_key(|form| !form.shape().is_scalar()).collect_vec()),
        Op::Divide(_, divisor) => {
            partial::inverse(context, *divisor).and_then(|factor| context.algebra.multiply(&operands[0], &factor))
        }
        Op::Ratio(..) => partial::ratio(context, &operands[0], &operands[1]),
        Op::Transpose(_) => algebra.transpose(&operands[0]),
        Op::Conjugate(_) => algebra.conjugate(&operands[0]),
        Op::RealPart(_) => algebra.real_part(&operands[0]),
        Op::ImaginaryPart(_) => algebra.imaginary_part(&operands[0]),
        Op::Power(_, exponent) => algebra.power(&operands[0], *exponent),
        Op::Inverse(matrix) => averages::of_whole(context, *matrix, |context| partial::inverse(context, *matrix)),
        Op::PseudoInverse(_) => pseudo_inverse::pseudo_inverse(context, &operands[0]),
        Op::Sqrt(_) => partial::root(context, &operands[0]),
        Op::Pi => Ok(pi(algebra)),
        Op::Apply(function, operand) => functions::apply(context, *function, *operand),
        Op::Trace(_) => Ok(algebra.trace(&operands[0])?.into()),
        Op::SquaredNorm(_) => Ok(algebra.squared_norm(&operands[0])?.into()),
        Op::Expect { over, .. } => averages::expect(context, id, &operands[0], over),
        Op::Covariance { over, .. } => averages::covariance(context, id, &operands[0], &operands[1], over),
        Op::Cumulant { over, order, .. } => averages::cumulant(context, id, &operands[0], *order, over),
        Op::Sum { index, count, .. } => partial::sum(context, &operands[0], Slot::Free(*index), &context.size(count)),
        Op::Diff { body, variable, layout, .. } => derivatives::diff(context, *body, *variable, &operands[0], *layout),
        Op::Argmin { body, variable } => super::minimum::argmin(context, *body, *variable),
        Op::Minimum { body, variable } => super::minimum::minimum(context, *body, *variable),
        Op::Solve { body, variable } => super::solution::solve(context, *body, *variable),
        Op::Conditional { over, .. } => conditioning::expect(context, id, &operands[0], &operands[1..], over),
        Op::Limit { body, dim } => asymptotics::asymptotics(context, *body, *dim, None),
        Op::Series { body, dim, terms } => asymptotics::asymptotics(context, *body, *dim, Some(*terms)),
        Op::Probability { .. } => Err(Stop::unsupported("`Pr` has no closed form")),
        Op::Ones => selector(algebra, &shape.rows, Slot::All),
        Op::Unit(index) => {
            steps::slot(context, *index, &shape.rows).and_then(|slot| selector(&mut context.algebra, &shape.rows, slot))
        }
        Op::Counter(counter) => steps::counter(context, *counter),
        Op::Earlier { counter, sequence, back, .. } => steps::earlier(context, *counter, *sequence, *back),
        Op::Raised { base, exponent } => steps::raised(context, *base, *exponent),
        Op::Factorial { of, stride } => steps::factorial(context, *of, *stride),
        Op::Binomial(all, chosen) => steps::binomial(context, *all, *chosen),
        Op::Fold { fold, counter, first, last, body } => steps::fold(context, *fold, *counter, [*first, *last], *body),
        Op::InfiniteSum { counter, first, body } => super::rate::infinite_sum(context, *counter, *first, *body),
        &Op::Rate { sides, rate, tendency, large } => super::rate::truth(context, sides, rate, (tendency, large)),
        &Op::Leading { body, is_order, tendency, large } => {
            super::rate::leading_term(context, body, is_order, (tendency, large))
        }
        Op::Term { recursion, sequence, at } => steps::term(context, id, recursion, *sequence, *at),
        Op::Entry { row, col, .. } => structure::entry(algebra, &operands, row.is_some(), col.is_some()),
        Op::When { .. } if operands.is_empty() => Ok(Form::zero(shape)),
        Op::When { order, body, .. } => removable::restricted_term(context, id, &operands[0].shape().rows, *body)
            .and_then(|term| structure::when(&mut context.algebra, &operands[0], *order, &operands[1], &term)),
        Op::DiagonalMatrix(_) => entrywise::diagonal_matrix(algebra, &operands[0]),
        Op::Diagonal(_) => entrywise::diagonal(algebra, &operands[0]),
        Op::Hadamard(..) => entrywise::hadamard(algebra, &operands[0], &operands[1]),
        Op::Kronecker(..) => entrywise::kronecker(algebra, &operands[0], &operands[1]),
        Op::Vectorized(_) => entrywise::vectorized(algebra, &operands[0]),
        Op::PartialTrace { sizes, traced, .. } => {
            let sizes = sizes.each_ref().map(|size| context.size(size));
            entrywise::partial_trace(&mut context.algebra, &operands[0], &sizes, *traced)
        }
        Op::Commutation(of) => {
            let of = context.shape(of);
            entrywise::commutation(&mut context.algebra, &of)
        }
        Op::Blocks(rows) => assembled(algebra, &operands.chunks(rows[0].len()).map(<[Form]>::to_vec).collect()),
    }
}

pub(super) fn member_slot(context: &mut Evaluation, family: SymbolId, index: Index) -> Exact<Slot> {
    let count = context.size(context.model().symbol(family).members.as_ref().expect("it is a family"));
    steps::slot(context, index, &count)
}
