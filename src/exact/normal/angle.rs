//! `arccos`, with its special values and its symmetry.

use num_rational::BigRational;

use super::function::opaque;
use super::{Algebra, pi};
use crate::Exact;
use crate::algebra::Fraction;
use crate::facts::Sign;
use crate::form::Form;
use crate::model::{Function, Property};

/// Entry `k` is `arccos(sqrt(k/4))`, in twelfths of `pi`.
const ANGLES: [i64; 5] = [6, 4, 3, 2, 0];

pub fn arccosine(algebra: &mut Algebra, cosine: &Fraction) -> Exact<Fraction> {
    let (whole, square) = (pi(algebra).scalar(), algebra.product(cosine, cosine)?.as_rational());
    let quarters = (0..ANGLES.len()).find(|&count| square == Some(BigRational::new(count.into(), 4.into())));
    let (unsigned, is_negated) = Form::from(cosine.clone()).unsigned();
    let angle = match quarters {
        Some(quarters) if algebra.logic().sign(&unsigned.scalar()) != Sign::Unknown => {
            algebra.times_ratio(&whole, ANGLES[quarters], 12)?
        }
        _ => opaque(algebra, Function::Arccos, &unsigned.scalar(), Property::Semidefinite)?,
    };
    Ok(if is_negated { whole.minus(&angle, &algebra.budget)? } else { angle })
}
