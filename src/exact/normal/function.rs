//! The functions that are no algebra: each is taken apart as far as its rules go, and the rest is a letter.

use super::{
    Algebra, arccosine, determinant, digamma, entrywise, exp, gamma, logarithm, operator_norm, root_of, sign_of,
};
use crate::algebra::{Atom, Fraction};
use crate::domain::Shape;
use crate::exact::Exact;
use crate::exact::form::{Form, Kind, Letter, Meaning};
use crate::model::{Argument, Function, Property};

/// That the argument is in the function's domain is for the caller to know: real but for `exp`, `abs`, `det` and `opnorm`, and
/// positive for `log`, `Gamma` and `digamma`.
///
/// No letter stands for `abs`, which is the root of a square, nor for `relu`, `step` and `arcsin`, which are written in
/// `abs`, `sign` and `arccos`.
pub fn applied(algebra: &mut Algebra, function: Function, argument: &Form) -> Exact<Form> {
    if function.argument() == Argument::Entries && !argument.shape.is_scalar() {
        return entrywise::mapped(algebra, argument, |algebra, entry| applied(algebra, function, &entry.into()));
    }
    let value = match function {
        Function::Determinant => determinant(algebra, argument)?,
        Function::OpNorm => operator_norm(algebra, argument)?,
        Function::Exp => exp(algebra, &argument.scalar())?,
        Function::Log => logarithm(algebra, &argument.scalar())?,
        Function::Gamma => gamma(algebra, &argument.scalar())?,
        Function::Digamma => digamma(algebra, &argument.scalar())?,
        Function::Arccos => arccosine(algebra, &argument.scalar())?,
        Function::Sign => sign_of(algebra, &argument.scalar())?,
        Function::Abs => algebra.gram(argument).and_then(|square| root_of(algebra, &square))?.scalar(),
        Function::Arcsin => {
            let (whole, angle) = (pi(algebra), arccosine(algebra, &argument.scalar())?);
            algebra.share(&whole.scalar(), 1, 2)?.minus(&angle, &algebra.budget)?
        }
        Function::Relu => {
            let size = applied(algebra, Function::Abs, argument)?;
            algebra.share(&algebra.add(&argument.shape, [size, argument.clone()])?.scalar(), 1, 2)?
        }
        Function::Step => {
            let sign = sign_of(algebra, &argument.scalar())?;
            algebra.share(&algebra.total([algebra.product(&sign, &sign)?, sign])?, 1, 2)?
        }
    };
    Ok(value.into())
}

pub fn pi(algebra: &mut Algebra) -> Form {
    let letter = algebra.alphabet.insert(Meaning::Pi, Shape::scalar(), Property::Positive);
    Fraction::atom(algebra.alphabet.atom_of(letter)).into()
}

/// The letter for a function's value, which has the property if it is real.
pub(super) fn function_letter(
    algebra: &mut Algebra,
    function: Function,
    argument: &Form,
    property: Property,
) -> Exact<Letter> {
    let kind = match algebra.function_of(argument, |_, argument| Meaning::Function(function, argument))? {
        Ok(known) => return Ok(known),
        Err(Kind { is_complex: true, property }) if property != Property::Symmetric => {
            Kind { property: Property::General, is_complex: true }
        }
        Err(_) => property.into(),
    };
    Ok(algebra.alphabet.insert(Meaning::Function(function, argument.clone()), Shape::scalar(), kind))
}

/// The same for a function of a scalar, as a scalar.
pub(super) fn opaque(
    algebra: &mut Algebra,
    function: Function,
    argument: &Fraction,
    property: Property,
) -> Exact<Fraction> {
    let letter = function_letter(algebra, function, &argument.clone().into(), property)?;
    Ok(algebra.letter(letter)?.scalar())
}

/// The argument of an atom that is a value of this function. That of a conjugate is the conjugate.
pub fn argument_of(algebra: &mut Algebra, function: Function, atom: Atom) -> Exact<Option<Form>> {
    let Some((_, argument)) = algebra.alphabet.function(atom).filter(|found| found.0 == function) else {
        return Ok(None);
    };
    algebra.oriented(&argument.clone(), algebra.alphabet.word(atom)[0].orientation()).map(Some)
}
