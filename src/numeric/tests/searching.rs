//! The search, on true and false inequalities.

use rayon::prelude::*;

use super::{seeded, statement, value};
use crate::budget::Budget;
use crate::{Search, search};

fn searched(text: &str) -> Search {
    search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample())
}

#[test]
fn true_statements_survive() {
    [
        "(b' c)^2 <= b' b c' c",
        "tr(S) tr(S^-1) >= n^2",
        "opnorm(A) <= norm(A)",
        "norm(A) <= sqrt(n) opnorm(A)",
        "(S + lambda I)^-1 <= S^-1",
        "0 <= P",
        "P <= I",
        "P P - P = 0",
        "A A^-1 = I",
        "U' V = 0",
        "(10^9 + eta) - 10^9 = eta",
        "diff(exp(eta sigma), eta) = sigma exp(eta sigma)",
        "b' S b <= opnorm(S) if norm(b) <= 1",
        "eta^2 <= eta if eta >= 0, eta <= 1",
        "E[exp(eta z)] = exp(eta^2/2)",
        "E[exp(-lambda x' x)]^2 = 1/(1 + 2 lambda)^3 where n = 3",
        "Pr[abs(x' x - E[x' x]) >= delta] <= Var[x' x]/delta^2",
        "Pr[z >= eta] >= exp(-eta^2 - 3) if eta >= 0",
        "Pr[u' u <= 1] = 1",
        "E[z^8] = 105",
        "diff(inv(A + eta B), eta) = -inv(A + eta B) B inv(A + eta B)",
        "diff(1/(sigma + eta), eta) = -1/(sigma + eta)^2",
        "diff(exp(-(eta - sigma)^2/lambda^2), eta) = -2 (eta - sigma)/lambda^2 exp(-(eta - sigma)^2/lambda^2)",
        "Pr[abs(z) <= lambda]^2 >= 1 - exp(-lambda^2/2)",
        "sqrt(S^4) = S^2",
        "sqrt(A' A A' A) = A' A",
        "Pr[E_x[(x' y)^2] >= delta] <= n/delta",
        "E[norm(x)] <= sqrt(E[x' x])",
        "opnorm(E[x x' - I]) <= 0",
        "E[Q^-1] >= E[Q]^-1 if N > n + 1",
    ]
    .par_iter()
    .for_each(|text| assert!(matches!(searched(text), Search::Survived { .. }), "{text}: {:?}", searched(text)));
}

#[test]
fn what_sampling_gets_wrong_is_no_counterexample() {
    [
        "E[exp(eta z^2)] = 1/sqrt(1 - 2 eta) if eta <= 0.45",
        "E[z exp(eta z)] = eta exp(eta^2/2)",
        "diff(Pr[z <= eta], eta) >= exp(-eta^2/2)/3",
        "Pr[E_x[(b' x + z)^2] < b' b] = 0",
        "eta^3 diff(1/eta^2, eta) = -2",
        "abs(diff(abs(eta - 1), eta)) >= 1",
        "diff(n/N, lambda) <= -1/(2 lambda^2) where N = lambda n",
        "argmin(eta^2 + abs(eta), eta) = 0",
        "argmin((lambda + 1)^2, lambda) >= 0",
        "diff(diff(E[norm(z - eta)], eta), eta) >= exp(-eta^2/2)/3",
        "E[norm(z - lambda) + z - lambda] >= exp(-lambda^2)/100",
        "E[norm([z - 5, z - 5])/sqrt(2) + z - 5] >= 10^-8",
        "E[tr(sqrt([[z - 5, 0], [0, 1]]^2)) + z - 6] >= 10^-8",
        "Pr[exp(-10^5 relu(z)) > 0] >= 1",
        "Pr_{w ~ ChiSquared(1/10^5)}[w > 0] >= 1",
        "Pr[norm(b + lambda^2 x)^2 > norm(b)^2] >= 1/2",
        "Pr[exp(-n) z + 1 >= 1] <= 1/2",
        "Pr[norm(sqrt(P) x - P x) <= 0] >= 1",
        "sqrt(b b') c b' b = b b' sqrt(b b') c",
        "pinv(A^3) A^3 = I",
        "pinv(diag(b)) diag(b) = I",
        "pinv((A - B)' (A - B)) (A - B)' = pinv(A - B)",
        "tr(pinv(sqrt(b b')) sqrt(b b')) <= 1",
    ]
    .par_iter()
    .for_each(|text| assert!(!matches!(searched(text), Search::Counterexample { .. }), "{text}"));
}

#[test]
fn false_statements_get_a_counterexample() {
    [
        "tr(A A) >= 0",
        "diff(inv(A + eta B), eta) = -inv(A + eta B)^2 B",
        "Pr[abs(z) <= lambda]^2 >= 1 - exp(-lambda^2)",
        "opnorm(A) >= norm(A)/3",
        "B B + C C >= 2.01 (B C + C B)/2",
        "(S + b b')^2 >= S^2",
        "eta^2 <= eta if eta >= 0, eta <= 1.01",
        "b' b <= 500",
        "x' x <= 100 n",
        "n^2 <= 200 n",
        "lambda/(1 + lambda)^2 <= 0.2499",
        "tr(P) >= 1",
        "pinv(b b') b b' = I",
        "E[opnorm(X)] <= sqrt(N)",
        "E[norm(x)] >= 0.81 sqrt(n)",
        "Pr[abs(z) >= delta] <= 0.3/delta^2",
        "Pr[E_x[(x' y)^2] >= 2 n] <= 0.05",
        "E[x x' A x x'] = 2 A + tr(A) I",
    ]
    .par_iter()
    .for_each(|text| assert!(matches!(searched(text), Search::Counterexample { .. }), "{text}: {:?}", searched(text)));
}

#[test]
fn the_search_keeps_to_the_hypotheses() {
    [
        ("b' c = 0 if norm(b + c)^2 = norm(b)^2 + norm(c)^2", true),
        ("P b = 0 if b' P b = 0", true),
        ("b = 0 if S b = 0", true),
        ("A A B = B A A if A B = B A", true),
        ("tr(B) >= n if B >= I", true),
        ("norm(b + c) = norm(b) + norm(c) if b' c = 0", false),
        ("A = A' if A' A = I", false),
        ("B B >= S S if B >= S", false),
    ]
    .par_iter()
    .for_each(|&(text, holds)| match searched(text) {
        Search::Survived { .. } if holds => {}
        Search::Counterexample { .. } if !holds => {}
        found => panic!("{text}: {found:?}"),
    });
}

#[test]
fn a_witness_is_small_and_round() {
    let statement = statement("test b' b <= 3");
    let Search::Counterexample { point, left, right, .. } = search(&statement, &seeded(1), &Budget::ample()) else {
        panic!("no counterexample");
    };
    let b = value(&statement, &point, "b").entries[0];
    assert_eq!((point.dims.as_slice(), b.fract()), ([1].as_slice(), 0.0));
    assert_eq!((left.entries[0], right.entries[0]), (b * b, 3.0));
}

#[test]
fn a_strict_inequality_fails_only_at_an_exact_equality() {
    let refuted = |text| {
        let found = search(&statement(&format!("refute {text}")), &seeded(1), &Budget::ample());
        matches!(found, Search::Counterexample { .. })
    };
    assert!(refuted("(b' c)^2 < b' b c' c") && refuted("eta^2 + 1 > 2 eta"));
    assert!(!refuted("lambda^400 > 0") && !refuted("10^20 + lambda > 10^20") && !refuted("1 + exp(-lambda) > 1"));
}

#[test]
fn what_cannot_be_evaluated_is_undecided() {
    for text in ["tr((X' X)^-1) >= 0 if N > n", "log(-lambda) <= 0", "E[z^60] >= 10^40", "eta <= 1 if eta^2 + 1 < eta"]
    {
        assert!(matches!(searched(text), Search::Undecided(_)), "{text}: {:?}", searched(text));
    }
}
