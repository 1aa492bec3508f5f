//! `det`, `exp`, `log`, `Gamma` and the other functions, with what each requires of its argument.

use num_traits::Signed;

use super::Evaluation;
use crate::algebra::Fraction;
use crate::domain::Size;
use crate::facts::Is;
use crate::form::Form;
use crate::model::{Function, Model, NodeId, Op, Statement};
use crate::normal::{Domain, applied, calculus, determinant, power_of_size};
use crate::{Exact, Role, Stop};

const POLE: &str = "`Gamma` and `digamma` have poles at 0 and at the negative whole numbers";

pub(super) fn apply(context: &mut Evaluation, function: Function, operand: NodeId) -> Exact<Form> {
    match function {
        Function::Determinant => determinant_as_written(context, operand).map(Form::from),
        Function::OpNorm if !context.binders.is_empty() || is_averaged(context.statement, operand) => {
            Err(Stop::unsupported("`opnorm` has no closed form under a mean, a derivative, a minimum or a limit"))
        }
        Function::OpNorm => context.form(operand).and_then(|matrix| applied(&mut context.algebra, function, &matrix)),
        _ => {
            let argument = context.form(operand)?;
            if function == Function::Log && is_base(context.model(), operand) {
                context.require_real(&argument, "a real power is taken of a real number only")?;
                let reason = "a real power has a closed form only where its base is positive";
                context.require_form(&argument, Is::Positive, Role::Valid, reason)?;
            }
            in_domain(context, function, &argument)
        }
    }
}

/// Whether it is random, and some mean has its norm inside.
fn is_averaged(statement: &Statement, matrix: NodeId) -> bool {
    let (model, compared) = (&statement.model, statement.hypotheses.iter().flat_map(|it| [it.left, it.right]));
    let roots: Vec<_> = statement.sides.iter().copied().chain(compared).collect();
    let is_mean = |node: &NodeId| matches!(&model.node(*node).op, op if !op.averaged().is_empty() || matches!(op, Op::Conditional { .. }));
    let means: Vec<_> = model.needed(&roots).into_iter().filter(is_mean).collect();
    !model.free_variables(&[matrix]).is_empty()
        && model.needed(&means).into_iter().any(|node| model.node(node).op == Op::Apply(Function::OpNorm, matrix))
}

/// Whether its logarithm is a factor of an exponent, which is how a real power is written. That may exist at 0.
fn is_base(model: &Model, node: NodeId) -> bool {
    let op = |node: NodeId| &model.node(node).op;
    let is_logarithm = |&factor: &NodeId| *op(factor) == Op::Apply(Function::Log, node);
    (0..model.node_count()).map(NodeId).any(|power| {
        matches!(*op(power), Op::Apply(Function::Exp, exponent) if op(exponent).operands().iter().any(is_logarithm))
    })
}

/// Requires that the argument is in the function's domain, and applies it.
fn in_domain(context: &mut Evaluation, function: Function, argument: &Form) -> Exact<Form> {
    let domain = calculus(function).domain;
    if domain != Domain::Complex && !context.algebra.alphabet.is_all_real() {
        let imaginary =
            context.algebra.conjugate(argument).and_then(|conjugate| context.difference(argument, &conjugate))?;
        context.require_zero_for_all(&imaginary, &format!("`{}` is taken of a real number only", function.name()))?;
    }
    match domain {
        Domain::Positive => {
            let reason = "it takes the logarithm of a number that is not positive";
            context.require_form(argument, Is::Positive, Role::Domain, reason)?;
        }
        Domain::BetweenPoles => avoid_poles(context, argument)?,
        Domain::Cosines => {
            let algebra = &mut context.algebra;
            let room = algebra
                .power(argument, 2)
                .and_then(|square| algebra.subtract(&Fraction::integer(1).into(), &square))?;
            let reason = "it takes `arcsin` or `arccos` of a number beyond -1 and 1";
            context.require_form(&room, Is::NonNegative, Role::Domain, reason)?;
        }
        Domain::Complex | Domain::Real => {}
    }
    applied(&mut context.algebra, function, argument)
}

/// A whole number must be positive. For any other, that is enough.
fn avoid_poles(context: &mut Evaluation, argument: &Form) -> Exact<()> {
    let (scalar, alphabet) = (argument.scalar(), &context.algebra.alphabet);
    match scalar.as_rational() {
        Some(number) if number.is_positive() || !number.is_integer() => Ok(()),
        _ => {
            let is_whole = alphabet.as_size(scalar.numerator()).is_some_and(|size| alphabet.size(&size) == scalar);
            context.require_form(argument, Is::Positive, if is_whole { Role::Domain } else { Role::Sufficient }, POLE)
        }
    }
}

/// Factor by factor as it was written, so that no factor has to be found again.
fn determinant_as_written(context: &mut Evaluation, node: NodeId) -> Exact<Fraction> {
    let model = context.model();
    let shape = |node: &NodeId| &model.node(*node).shape;
    let (size, is_square) = (context.size(&shape(&node).rows), |node: &NodeId| shape(node).is_square());
    // Each with how often it counts.
    let factors = match &model.node(node).op {
        _ if size.is_one() => Vec::new(),
        Op::Product(factors) if factors.iter().all(is_square) => {
            let count = |factor| if shape(factor).is_scalar() { size.clone() } else { Size::one() };
            factors.iter().map(|factor| (*factor, count(factor))).collect()
        }
        &Op::Power(base, exponent @ 1..) => vec![(base, Size::literal(exponent.into()))],
        Op::Kronecker(left, right) if is_square(left) && is_square(right) => {
            vec![(*left, context.size(&shape(right).rows)), (*right, context.size(&shape(left).rows))]
        }
        _ => Vec::new(),
    };
    if factors.is_empty() {
        return context.form(node).and_then(|matrix| determinant(&mut context.algebra, &matrix));
    }
    factors.into_iter().try_fold(Fraction::integer(1), |product, (factor, count)| {
        let value = crate::stack::maybe_grow(1 << 17, 1 << 22, || determinant_as_written(context, factor))?;
        let power = power_of_size(&mut context.algebra, &value, &count)?;
        context.algebra.product(&product, &power)
    })
}
