//! Functions such as `exp`, `abs` and `det`: each is taken apart as far as its rules go, and the rest is a letter.

use super::{
    Algebra, arccosine, determinant, digamma, entrywise, exp, gamma, inverse_of, logarithm, operator_norm, root_of,
    sign_of,
};
use crate::Exact;
use crate::algebra::{Atom, Enclosure, Fraction};
use crate::domain::Shape;
use crate::form::{Form, Kind, Letter, Meaning};
use crate::model::{Argument, Function, Property};

/// All that the exact side must know of a function.
pub struct Calculus {
    pub domain: Domain,
    pub smoothness: Smoothness,
    normal_form: fn(&mut Algebra, &Form) -> Exact<Fraction>,
    /// From the argument and the value. Only a function that has a letter needs this, or an enclosure.
    pub(super) derivative: Option<Derivative>,
    /// Bounds on the value at a number. Without them, no witness can have the function.
    pub enclosure: Option<fn(&Enclosure) -> Option<Enclosure>>,
}

type Derivative = fn(&mut Algebra, &Form, &Form) -> Exact<Form>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Complex,
    Real,
    Positive,
    /// From -1 to 1.
    Cosines,
    /// Real, but neither 0 nor a negative whole number.
    BetweenPoles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Smoothness {
    /// On a connected domain.
    Analytic,
    /// Analytic for arguments that are not negative, with only poles elsewhere.
    Meromorphic,
    /// Analytic for positive arguments, with a branch point at 0.
    Branched,
    /// On an open domain.
    Continuous,
    /// It jumps, or its domain has an end.
    Rough,
}

/// No letter stands for `abs`, which is the root of a square, nor for `relu`, `step` and `arcsin`, which are written in
/// `abs`, `sign` and `arccos`. That a determinant or the argument of `sign` is not zero under a derivative is for the
/// caller to require.
pub fn calculus(function: Function) -> Calculus {
    use {Domain::*, Smoothness::*};
    let new = |domain, smoothness, normal_form| Calculus {
        domain,
        smoothness,
        normal_form,
        derivative: None,
        enclosure: None,
    };
    match function {
        Function::Exp => Calculus {
            derivative: Some(|_, _, value| Ok(value.clone())),
            enclosure: Some(Enclosure::exp),
            ..new(Complex, Analytic, |algebra, x| exp(algebra, &x.scalar()))
        },
        Function::Log => Calculus {
            derivative: Some(|algebra, x, _| inverse_of(algebra, x)),
            enclosure: Some(|x| Some(x.real_part()?.log()?.into())),
            ..new(Positive, Branched, |algebra, x| logarithm(algebra, &x.scalar()))
        },
        Function::Gamma => Calculus {
            derivative: Some(|algebra, x, value| {
                applied(algebra, Function::Digamma, x).and_then(|psi| algebra.multiply(value, &psi))
            }),
            enclosure: Some(Enclosure::gamma),
            ..new(BetweenPoles, Meromorphic, |algebra, x| gamma(algebra, &x.scalar()))
        },
        Function::Digamma => Calculus {
            enclosure: Some(|x| Some(x.real_part()?.digamma()?.into())),
            ..new(BetweenPoles, Meromorphic, |algebra, x| digamma(algebra, &x.scalar()))
        },
        Function::Arccos => Calculus {
            derivative: Some(|algebra, x, _| {
                let square = algebra.power(x, 2)?;
                let gap = algebra.subtract(&Fraction::integer(1).into(), &square)?;
                root_of(algebra, &gap).and_then(|sine| inverse_of(algebra, &sine.negated()))
            }),
            enclosure: Some(|x| Some(x.real_part()?.arccos()?.into())),
            ..new(Cosines, Rough, |algebra, x| arccosine(algebra, &x.scalar()))
        },
        Function::Arcsin => new(Cosines, Rough, |algebra, x| {
            let (whole, angle) = (pi(algebra), arccosine(algebra, &x.scalar())?);
            Ok(algebra.times_ratio(&whole.scalar(), 1, 2)?.minus(&angle, &algebra.budget)?)
        }),
        Function::Abs => new(Complex, Continuous, |algebra, x| {
            Ok(algebra.gram(x).and_then(|square| root_of(algebra, &square))?.scalar())
        }),
        Function::Relu => new(Real, Continuous, |algebra, x| {
            let size = applied(algebra, Function::Abs, x)?;
            algebra.times_ratio(&algebra.add(&x.shape, [size, x.clone()])?.scalar(), 1, 2)
        }),
        Function::Sign => Calculus {
            derivative: Some(|_, _, value| Ok(Form::zero(value.shape.clone()))),
            ..new(Real, Rough, |algebra, x| sign_of(algebra, &x.scalar()))
        },
        Function::Step => new(Real, Rough, |algebra, x| {
            let sign = sign_of(algebra, &x.scalar())?;
            algebra.times_ratio(&algebra.total([algebra.product(&sign, &sign)?, sign])?, 1, 2)
        }),
        Function::Determinant => Calculus {
            // The transpose of the gradient.
            derivative: Some(|algebra, x, value| {
                inverse_of(algebra, x).and_then(|inverse| algebra.multiply(value, &inverse))
            }),
            ..new(Complex, Analytic, determinant)
        },
        Function::OpNorm => new(Complex, Continuous, operator_norm),
    }
}

/// The caller must know that the argument is in the function's domain, and for `Gamma` and `digamma` that it is
/// positive.
pub fn applied(algebra: &mut Algebra, function: Function, argument: &Form) -> Exact<Form> {
    if function.argument() == Argument::Entries && !argument.shape.is_scalar() {
        return entrywise::mapped(algebra, argument, |algebra, entry| applied(algebra, function, &entry.into()));
    }
    (calculus(function).normal_form)(algebra, argument).map(Form::from)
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
