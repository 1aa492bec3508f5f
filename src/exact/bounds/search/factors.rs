//! A goal factor by factor: squares and factors of known sign come out, and one polynomial is left.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::Signed;

use super::{Aim, Proof, STRICT, Search};
use crate::algebra::{Fraction, Polynomial};

/// Each base with its exponent, and the number that is left.
fn pieces(search: &Search, goal: &Fraction) -> Option<(Vec<(Polynomial, i32)>, BigInt)> {
    let parts = goal.numerator().fully_factored(&search.checker.algebra.budget).ok()?;
    let atoms = parts.monomial.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent));
    let above = parts.factors.into_iter().map(|(factor, exponent)| (factor, exponent as i32));
    let below = goal.factors().iter().map(|(factor, exponent)| (factor.clone(), -(*exponent as i32)));
    Some((atoms.chain(below).chain(above.sorted_by_key(|piece| piece.0.terms().len())).collect(), parts.constant))
}

pub(super) fn by_factors(search: &mut Search, goal: &Fraction, aim: Aim) -> Option<Proof> {
    let (pieces, constant) = pieces(search, goal)?;
    if matches!(pieces[..], [(_, 1)]) && constant.abs() == 1.into() && *goal.scale() == 1.into() {
        return None;
    }
    // A factor may need a search of its own, but most are evident.
    let has_sums = pieces.iter().filter(|piece| piece.0.terms().len() > 1).count() > 1;
    let depths = [0].into_iter().chain((has_sums && aim.depth > 0).then_some(aim.depth));
    depths.into_iter().find_map(|depth| {
        let (mut above, mut below, mut rest) = (Vec::new(), Vec::new(), Fraction::integer(constant.signum()));
        let last = pieces.iter().rposition(|piece| piece.1 > 0 && piece.1 % 2 == 1 && piece.0.terms().len() > 1);
        for (at, (base, exponent)) in pieces.iter().enumerate() {
            let (scalar, times) = (Fraction::from(base.clone()), exponent.unsigned_abs());
            let power =
                |search: &mut Search, times| Some(search.algebra().power(&scalar.clone().into(), times).ok()?.scalar());
            if !search.checker.algebra.logic().is_real(base) {
                let power = power(search, times)?;
                if *exponent < 0 {
                    below.push(search.square(power.clone())?);
                }
                let factor =
                    if *exponent < 0 { search.algebra().conjugate(&power.into()).ok()?.scalar() } else { power };
                rest = search.times(&rest, &factor)?;
                continue;
            }
            let sign = if *exponent < 0 { STRICT } else { aim.sign };
            let half = power(search, times / 2)?;
            let square = search.square(half).filter(|square| square.sign >= sign);
            // The last factor is left for the goal, unless another one is there without a sign.
            let is_left = Some(at) == last && rest.as_rational().is_some();
            let is_needed = square.is_none() || (times % 2 == 1 && !is_left);
            let signed = is_needed.then(|| search.signed(&scalar, Aim { sign, depth })).flatten();
            let side = if *exponent < 0 { &mut below } else { &mut above };
            match (signed, square) {
                (Some((proof, is_negative)), _) => {
                    side.extend(std::iter::repeat_n(proof, times as usize));
                    rest = if is_negative && times % 2 == 1 { rest.negated() } else { rest };
                }
                (None, square) => {
                    side.push(square?);
                    // To divide by it is to multiply by it and divide by its square.
                    if times % 2 == 1 {
                        below.extend(if *exponent < 0 { Some(search.square(scalar.clone())?) } else { None });
                        rest = search.times(&rest, &scalar)?;
                    }
                }
            }
        }
        let number = Fraction::from(&num_rational::BigRational::new(constant.abs(), goal.scale().clone()));
        let factors = [search.evident(number)?].into_iter().chain(above).chain([search.scalar(&rest, aim)?]);
        let (above, below) = (search.product(factors.collect_vec())?, search.product(below)?);
        search.quotient(above, below)
    })
}

/// The fact times what it divides by.
pub(super) fn without_divisors(search: &mut Search, fact: Proof) -> Option<Proof> {
    let scalar = fact.claim.scalar();
    let lowest = scalar.numerator().terms().iter().fold(Default::default(), |lowest, term| term.0.meet(&lowest));
    let atoms = lowest.powers().iter().map(|&(atom, exponent)| (Polynomial::atom(atom), exponent.unsigned_abs()));
    let mut factors = vec![search.evident(Fraction::integer(scalar.scale().clone()))?, fact];
    for (divisor, times) in atoms.chain(scalar.factors().iter().cloned()) {
        let divisor = Fraction::from(divisor);
        let proof =
            search.signed(&divisor, Aim::at_once(STRICT)).map(|found| found.0).or_else(|| search.square(divisor))?;
        factors.extend(std::iter::repeat_n(proof, times as usize));
    }
    search.product(factors).filter(|fact| fact.claim.scalar().factors().is_empty())
}
