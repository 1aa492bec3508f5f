//! The cross-check of whole sides, on statements that it is told are proved: false ones, and awkward true ones.

use rayon::prelude::*;

use super::{seeded, statement};
use crate::budget::Budget;
use crate::model::Statement;
use crate::point::Point;
use crate::simulate::value_of;
use crate::{Agreement, Established, MonteCarlo, cross_check};

pub(super) fn check_where(statement: &Statement, admits: &dyn Fn(&Point) -> bool, seed: u64) -> MonteCarlo {
    let ranges = [statement.range.clone()];
    let established = Established { ranges: &ranges, proved: true, poles: &[], admits, exact: &|_, _| None };
    cross_check(statement, &established, &seeded(seed), &Budget::ample()).unwrap()
}

fn check(text: &str, seed: u64) -> MonteCarlo {
    check_where(&statement(&format!("claim {text}")), &|_| true, seed)
}

/// Each statement at a few seeds.
pub(super) fn assert_all(texts: &[&str], expected: impl Fn(Agreement) -> bool + Sync) {
    let results = texts.par_iter().flat_map_iter(|text| (0..3).map(move |seed| (text, check(text, seed))));
    let wrong = results.filter(|(_, result)| !expected(result.status.unwrap()));
    let wrong: Vec<_> = wrong.map(|(text, result)| format!("{text}: {result:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_false_proof_is_contradicted() {
    let texts = [
        "M' inv(M M') M = I if N >= n",
        "X' inv(X X') X = I if N >= n",
        "sqrt(eta^2) = eta",
        "sqrt(eta^2 sigma^2) = eta sigma",
        "sqrt((1 - lambda)^2) = 1 - lambda",
        "sqrt(tr(B)^2) = tr(B)",
        "sqrt((eta - 100)^2) = 100 - eta if eta > 0, eta < 101",
        "sqrt((n - N)^2) = n - N",
        "sqrt((2 n - 3)^2) = 2 n - 3",
        "sqrt((2 N - 2 n - 1)^2) = 2 N - 2 n - 1 if N >= n",
        "sqrt((81 - 2 n)^2) = 81 - 2 n if n <= 41",
        "tr(sqrt(S + b b')) = sqrt(tr(S + b b'))",
        "pinv(b b') = I/(b' b)",
        "pinv(P) P = I",
        "(b b')^2 = b b'",
        "diff(inv(A + eta B), eta) = -inv(A + eta B)^2 B",
        "argmin(n eta^2 - 2 eta, eta) = 2/n",
        "tr(B A) = tr(A) tr(B)",
        "norm(b + c)^2 = norm(b)^2 if b' c = 0",
        "E[tr(O)^4] = 3",
        "E[tr(O)^2] E[x' x] = n + 1",
        "argmin(E[(eta z^2 - 1)^2], eta) = 1/2",
        "limit((2 n + 1)/(n + 3), n) = 1",
        "limit(n N (N - 1)/(n N (N - 1) + 1), n) = 1 if N >= 1",
        "limit(E[(x' x)^2]/n^2, n) = 3",
        "series((N - 1) n + 1, n, 1) = (N - 1) n",
        "series(n^2/(n + 1), n, 2) = n + 1",
    ];
    assert_all(&texts, |status| status == Agreement::Contradicts);
}

#[test]
fn a_side_that_does_not_exist_in_a_stated_range_is_contradicted() {
    let texts = [
        "argmin((2 n - 5) eta^2 - 2 eta, eta) = 1/(2 n - 5) if n <= 4",
        "sqrt(1 - n eta)^2 = 1 - n eta if eta > 1/10, n >= 1",
        "sqrt(eta)^2 = eta if eta > -1",
        "(n - 2)/(n - 2) = 1 if n >= 1",
        "(n - eta)/(n - eta) = 1 if eta = 3, n >= 1",
        "inv(Q) Q = I if N >= 1",
    ];
    assert_all(&texts, |status| status == Agreement::Contradicts);
}

#[test]
fn a_true_proof_agrees() {
    let texts = [
        "tr(B A) = tr(A' B)",
        "M pinv(M) M = M",
        "X' inv(X X') X X' = X' if N >= n",
        "U' V = 0",
        "sqrt(eta)^2 = eta",
        "sqrt(eta - n)^2 = eta - n if n >= 1",
        "sqrt(eta^2) = eta if eta > 1/2",
        "sqrt(S^4) = S^2",
        "eta (eta + 1) = eta^2 + eta if 0.01 < eta < 0.02",
        "(b b')^2 = b b' if b' b = 1",
        "norm(b + c)^2 = norm(b)^2 + norm(c)^2 if b' c = 0",
        "diff(inv(A + eta B), eta) = -inv(A + eta B) B inv(A + eta B)",
        "argmin((2 n - 5) eta^2 - 2 eta, eta) = 1/(2 n - 5) if n >= 3",
        "limit(sqrt(n^2 + 1)/n, n) = 1",
        "limit(N/n, n) = 0",
        "limit(N/(N + n), n) = lambda/(lambda + 1) where N = lambda n",
        "series(n^2/(n + 1), n, 2) = n - 1",
        "E[u' u] = 1",
    ];
    assert_all(&texts, |status| status == Agreement::Agrees);
}

#[test]
fn what_floating_point_gets_wrong_is_not_contradicted() {
    let texts = [
        "(10^20 + eta) - 10^20 = eta",
        "inv(S^60) S^60 = I if n >= 1",
        "pinv(S^60) S^60 = I",
        "inv(I + diff(b/(b' b), b)) = (2 b b'/(b' b - 1) + b' b I)/(1 + b' b)",
        "((1 + eta/10^20) - 1)/((1 + eta/10^20) - 1) = 1 if eta > 0",
        "eta = 1 if eta^2 - 2 eta + 1 = 0",
        "10^400/10^399 = 10 if n >= 1",
        "limit(n/(n + 10^9), n) = 1",
        "limit(1/n + n/(n + 10^30), n) = 1",
        "limit(sqrt((n - 5000)^2)/n, n) = 1",
        "limit(1/sqrt(sqrt(n)), n) = 0",
        "limit(tr(S)/n, n) = 0",
        "limit(E[tr(pinv(X) X)]/n, n) = 0",
        "series(n + 10^-14 + 1/n, n, 2) = n + 10^-14",
        "E[z^60] = 29215606371473169285018060091249259296875",
        "E[(x' x)^4] = n (n + 2)(n + 4)(n + 6)",
    ];
    assert_all(&texts, |status| status != Agreement::Contradicts);
}

#[test]
fn a_printed_condition_is_honoured() {
    let statement = statement("claim sqrt(eta^2) = eta");
    let result = check_where(&statement, &|point| point.symbols[0][0].entries[0] > 0.0, 0);
    assert_eq!((result.status, result.of.as_deref()), (Some(Agreement::Agrees), Some("sqrt(eta^2)")));
}

#[test]
fn a_limit_over_a_growing_symbol_says_why_it_is_inconclusive() {
    assert!(check("limit(tr(S)/n, n) = 0", 0).reason.unwrap().contains("`S` grows"));
}

#[test]
fn a_derived_side_is_held_against_its_closed_form() {
    let status = |text: &str| {
        let (claim, budget) = (statement(&format!("claim {text}")), Budget::ample());
        let derive = Statement { sides: vec![claim.sides[0]], links: Vec::new(), ..claim.clone() };
        let exact = |_, point: &Point| value_of(&claim.model, claim.sides[1], point, &budget).ok().zip(Some(0.0));
        let ranges = [claim.range.clone()];
        let established = Established { ranges: &ranges, proved: true, poles: &[], admits: &|_| true, exact: &exact };
        cross_check(&derive, &established, &seeded(0), &budget).unwrap().status.unwrap()
    };
    assert_eq!(status("diff(eta^3, eta) = 3 eta^2"), Agreement::Agrees);
    assert_eq!(status("sqrt(eta^6) = eta^3"), Agreement::Contradicts);
}
