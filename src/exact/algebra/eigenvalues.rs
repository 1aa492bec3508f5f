//! The characteristic polynomial of a matrix of fractions, and its roots where they are fractions too.

use itertools::Itertools;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::{Atom, Fraction, Monomial, Polynomial};
use crate::budget::{Budget, Exhausted};

type Spent<T> = Result<T, Exhausted>;

/// No alphabet has this atom.
const UNKNOWN: Atom = Atom(u32::MAX - 1);
/// How many points are tried, since distinct roots may coincide at one.
const POINTS: i64 = 3;

/// The coefficients of the monic characteristic polynomial, from the highest power, by Faddeev–LeVerrier.
pub fn characteristic(matrix: &[Vec<Fraction>], budget: &Budget) -> Spent<Vec<Fraction>> {
    let (size, mut coefficients, mut product) = (matrix.len(), vec![Fraction::integer(1)], matrix.to_vec());
    for step in 1..=size {
        let trace = Fraction::sum((0..size).map(|at| product[at][at].clone()), budget)?;
        coefficients.push(trace.times(&(&BigRational::new((-1).into(), step.into())).into(), budget)?);
        for (at, row) in product.iter_mut().enumerate().filter(|_| step < size) {
            row[at] = Fraction::sum([row[at].clone(), coefficients[step].clone()], budget)?;
        }
        let entry = |row: &[Fraction], col: usize| {
            Fraction::sum(
                (0..size).map(|at| row[at].times(&product[at][col], budget)).collect::<Spent<Vec<_>>>()?,
                budget,
            )
        };
        if step < size {
            product = matrix.iter().map(|row| (0..size).map(|col| entry(row, col)).try_collect()).try_collect()?;
        }
    }
    Ok(coefficients)
}

/// The roots, each repeated by its multiplicity. Nothing unless all were found.
pub fn rational_roots(coefficients: &[Fraction], budget: &Budget) -> Spent<Option<Vec<Fraction>>> {
    if let [_, constant] = coefficients {
        return Ok(Some(vec![constant.negated()]));
    }
    // Times the common denominator, the roots are polynomials with whole coefficients.
    let in_unknown = |scale: &Fraction| {
        coefficients.iter().zip(0..).try_fold(Fraction::integer(0), |sum, (coefficient, at)| {
            let terms =
                [sum.times(&Fraction::atom(UNKNOWN), budget)?, coefficient.times(&scale.pow(at, budget)?, budget)?];
            Fraction::sum(terms, budget)
        })
    };
    let whole = in_unknown(&Fraction::integer(1))?;
    let lowest = whole.numerator().content().0.meet(&Monomial::one()).inverse();
    let scale = Fraction::from(whole.denominator(budget)?.scaled(&lowest, &1.into()));
    let parts = in_unknown(&scale)?.numerator().fully_factored(budget)?;
    let mut roots = vec![Polynomial::default(); parts.monomial.exponent(UNKNOWN) as usize];
    for (factor, multiplicity) in &parts.factors {
        let Some(found) = simple_roots(factor, budget)? else { return Ok(None) };
        roots.extend(found.into_iter().flat_map(|root| std::iter::repeat_n(root, *multiplicity as usize)));
    }
    let Some(share) = scale.reciprocal(budget)? else { return Ok(None) };
    roots.into_iter().map(|root| Fraction::from(root).times(&share, budget)).try_collect().map(Some)
}

/// Of a polynomial whose leading coefficient is 1 or -1: the whole roots at one point, lifted degree by degree.
fn simple_roots(polynomial: &Polynomial, budget: &Budget) -> Spent<Option<Vec<Polynomial>>> {
    let atoms = polynomial.atoms().into_iter().filter(|&atom| atom != UNKNOWN).collect_vec();
    for attempt in 0..POINTS {
        let moved = |polynomial: &Polynomial, sign: i64| -> Spent<Polynomial> {
            let shift = |(&atom, at): (&Atom, i64)| {
                let offset = Polynomial::constant(sign * (3 + 4 * at + 7 * attempt * (at + 1) * (at + 1)));
                (atom, Polynomial::atom(atom).plus(&offset).into())
            };
            let values: FxHashMap<_, _> = atoms.iter().zip(0..).map(shift).collect();
            let moved = Fraction::from(polynomial.clone()).substituted(&values, budget)?;
            Ok(moved.expect("a polynomial divides by nothing").numerator().clone())
        };
        let centred = moved(polynomial, 1)?;
        let image: Polynomial = centred
            .terms()
            .iter()
            .filter(|term| term.0.degree() == i64::from(term.0.exponent(UNKNOWN)))
            .cloned()
            .collect();
        let zero = (image.content().0.exponent(UNKNOWN) > 0).then(BigRational::zero);
        let starts = image.rational_roots().unwrap_or_default().into_iter().chain(zero).collect_vec();
        if starts.len() as i32 == polynomial.leading(UNKNOWN).0 {
            let roots = starts.into_iter().map(|start| lifted(&centred, &image, start.to_integer(), budget));
            let Some(roots) = roots.collect::<Spent<Option<Vec<_>>>>()? else { return Ok(None) };
            return roots.iter().map(|root| moved(root, -1)).try_collect().map(Some);
        }
    }
    Ok(None)
}

/// Newton's method in power series. Each step mends the lowest degree of the error.
fn lifted(polynomial: &Polynomial, image: &Polynomial, start: BigInt, budget: &Budget) -> Spent<Option<Polynomial>> {
    let at = |polynomial: &Polynomial, root: &Polynomial| {
        let terms = polynomial.coefficients(UNKNOWN).into_iter();
        terms
            .map(|(power, rest)| root.pow(power as u32, budget)?.times(&rest, budget))
            .fold_ok(Polynomial::default(), |sum, term| sum.plus(&term))
    };
    let mut root = Polynomial::constant(start);
    let slope = at(&image.derivative(UNKNOWN), &root)?.as_constant().unwrap_or_default();
    let degree = i64::from(polynomial.leading(UNKNOWN).0);
    let lower = polynomial.terms().iter().map(|term| (term.0.degree(), i64::from(term.0.exponent(UNKNOWN))));
    let highest = lower.filter(|term| term.1 < degree).map(|(all, power)| (all - power) / (degree - power)).max();
    loop {
        let error = at(polynomial, &root)?;
        let lowest: Polynomial =
            error.into_terms().into_iter().min_set_by_key(|term| term.0.degree()).into_iter().collect();
        match lowest.terms().first() {
            None => return Ok(Some(root)),
            Some(term)
                if Some(term.0.degree()) > highest
                    || lowest.terms().iter().any(|term| !(&term.1 % &slope).is_zero()) =>
            {
                return Ok(None);
            }
            Some(_) => root = root.plus(&lowest.unscaled(&Monomial::one(), &-&slope)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_that_are_fractions_are_found_with_their_multiplicity_and_no_others() {
        let (budget, [x, y]) = (Budget::ample(), [0, 1].map(|atom| Fraction::atom(Atom(atom))));
        let square =
            Fraction::sum([x.pow(2, &budget).unwrap(), y.times(&x, &budget).unwrap(), Fraction::integer(5)], &budget)
                .unwrap();
        let quotient = square.reciprocal(&budget).unwrap().unwrap();
        let roots = [square.clone(), quotient, square.times(&y, &budget).unwrap(), square];
        let entry = |i: usize, j: usize| if i == j { roots[i].clone() } else { Fraction::integer(u8::from(i < j)) };
        let matrix = (0..4).map(|i| (0..4).map(|j| entry(i, j)).collect_vec()).collect_vec();
        let found = rational_roots(&characteristic(&matrix, &budget).unwrap(), &budget).unwrap().unwrap();
        assert_eq!(found.iter().counts(), roots.iter().counts());
        let irrational = [Fraction::integer(1), x, Fraction::integer(-1)];
        assert_eq!(rational_roots(&irrational, &budget).unwrap(), None);
    }
}
