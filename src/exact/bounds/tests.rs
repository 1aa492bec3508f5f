//! The checker refuses each rule where one of its conditions fails.

use std::rc::Rc;

use super::average::Average;
use super::spectrum::Spectrum;
use super::*;
use crate::Region;
use crate::algebra::Fraction;
use crate::budget::Budget;
use crate::domain::{DimId, Size};
use crate::fixture::statement;

const SETTING: &str = "dim n\nscalar x, y\nscalar a positive\nmatrix A[n, n]\nmatrix B[n, n] symmetric\nmatrix S[n, n], T[n, n] positive\n";

/// A checker, and the forms of the sides of a chain.
fn with<const N: usize>(chain: &str) -> (Checker, [Form; N]) {
    let statement = statement(&format!("{SETTING}claim {chain}"));
    let dims = (0..statement.model.dims.len()).map(|dim| Size::dim(DimId(dim))).collect();
    let region = Region { dims, range: statement.range.clone(), premises: Vec::new() };
    let mut context = Evaluation::new(&statement, &statement.sides, &region, false, &Budget::ample()).unwrap();
    let forms = std::array::from_fn(|at| context.value(statement.sides[at]).unwrap().form);
    (Checker { algebra: context.algebra, given: Vec::new() }, forms)
}

fn forged(claim: &Form, sign: Sign, rule: Rule, premises: &[&Proof]) -> Proof {
    Rc::new(Certificate { claim: claim.clone(), sign, rule, premises: premises.iter().map(|&it| it.clone()).collect() })
}

fn evident(claim: &Form, sign: Sign) -> Proof {
    forged(claim, sign, Rule::Evident(claim.clone()), &[])
}

fn accepts(checker: &mut Checker, proof: &Proof) -> bool {
    checker.accepts(proof, &proof.claim).is_ok()
}

#[test]
fn a_square_is_accepted_as_weak_and_for_its_own_value_only() {
    let (mut checker, [root, square, other]) = with("x - y = (x - y)^2 = x^2 - y^2");
    let claimed = |claim, sign| forged(claim, sign, Rule::Congruence(root.clone()), &[]);
    assert!(accepts(&mut checker, &claimed(&square, Sign::NonNegative)));
    assert!(!accepts(&mut checker, &claimed(&square, Sign::Positive)));
    assert!(!accepts(&mut checker, &claimed(&other, Sign::NonNegative)));
    assert!(checker.accepts(&claimed(&square, Sign::NonNegative), &other).is_err());
}

#[test]
fn a_false_premise_spoils_a_right_step() {
    let (mut checker, [x, a, sum]) = with("x = a = x + a");
    let premises = [&evident(&x, Sign::NonNegative), &evident(&a, Sign::Positive)];
    assert!(!accepts(&mut checker, &forged(&sum, Sign::Positive, Rule::Sum, &premises)));
    assert!(!accepts(&mut checker, &forged(&x, Sign::NonNegative, Rule::Stated(x.clone()), &[])));
}

#[test]
fn matrices_multiply_only_if_they_commute() {
    let (mut checker, [s, t, mixed, square]) = with("S = T = S T = S^2");
    let [s, t] = [&s, &t].map(|form| evident(form, Sign::Positive));
    assert!(accepts(&mut checker, &forged(&square, Sign::Positive, Rule::Product, &[&s, &s])));
    assert!(!accepts(&mut checker, &forged(&mixed, Sign::NonNegative, Rule::Product, &[&s, &t])));
}

#[test]
fn what_may_be_zero_is_not_divided_by() {
    let (mut checker, [x, square]) = with("x = x^2");
    let (one, reciprocal) = (Form::from(Fraction::integer(1)), checker.algebra.reciprocal(&x.scalar()).unwrap());
    let inverse = Form::from(checker.algebra.product(&reciprocal, &reciprocal).unwrap());
    let premises = [&evident(&one, Sign::Positive), &evident(&square, Sign::NonNegative)];
    assert!(!accepts(&mut checker, &forged(&inverse, Sign::NonNegative, Rule::Quotient, &premises)));
    assert!(!accepts(&mut checker, &forged(&inverse, Sign::NonNegative, Rule::Congruence(reciprocal.into()), &[])));
}

#[test]
fn a_case_does_not_lend_its_assumption_to_the_other() {
    let (mut checker, [x, _]) = with("x = y");
    let case = evident(&x, Sign::NonNegative);
    let rule = Rule::Reduced(x.clone(), Reduction::Cases(x.scalar()));
    assert!(!accepts(&mut checker, &forged(&x, Sign::NonNegative, rule.clone(), &[&case, &case])));
    assert!(!accepts(&mut checker, &forged(&x, Sign::NonNegative, rule, &[&case])));
    assert!(!accepts(&mut checker, &case));
}

#[test]
fn only_a_symmetric_matrix_has_a_spectrum_and_each_factor_its_own_eigenvalue() {
    let opens = |chain: &str, copies: &[usize]| {
        let (mut checker, [matrix, times]) = with(chain);
        let goal = Form::from(times.terms().values().next().unwrap().clone());
        let numbers: Vec<_> = (0..2).map(|_| checker.algebra.alphabet.fresh()).collect();
        let average = Average {
            measure: Measure::Spectrum(Spectrum(matrix), Vec::new()),
            atoms: goal.scalar().atoms(),
            variables: copies.iter().map(|&at| numbers[at]).collect(),
            are_distinct: false,
        };
        checker.within(&goal, &Reduction::Average(average), 0, |_, _| ()).is_ok()
    };
    assert!(opens("B = tr(B^2) B", &[0]) && opens("B = tr(B) tr(B^3) B", &[0, 1]));
    assert!(!opens("A = tr(A^2) A", &[0]));
    assert!(!opens("B = tr(B) tr(B^3) B", &[0]) && !opens("B = tr(B) tr(B^3) B", &[0, 0]));
}
