//! Determinants, special functions, derivatives in matrices, minimisers, solutions and conditional means.

use rayon::prelude::*;

use super::proofs::assert_all;
use super::{array, point, seeded, statement};
use crate::budget::Budget;
use crate::point::Array;
use crate::{Agreement, MonteCarlo, Sampling, Search, search, simulate};

const SAMPLES: u64 = 20_000;

fn estimate(text: &str, n: f64) -> Result<MonteCarlo, String> {
    let (statement, sampling) =
        (statement(&format!("scalar t complex; derive {text}")), Sampling { seed: 1, samples: Some(SAMPLES) });
    simulate(&statement, &point(&statement, &[("n", n), ("N", 5.0)]), &sampling, &Budget::ample())
}

/// At `n = 3` and `N = 5`.
fn assert_values(cases: &[(&str, f64)]) {
    let is_near = |result: &MonteCarlo, exact: f64| {
        let (estimate, error) = (result.estimate.unwrap(), result.std_error.unwrap_or(0.0));
        (estimate - exact).abs() <= 4.0 * error + 1e-8 && error < 0.05 * exact.abs().max(1.0)
    };
    let results = cases.par_iter().map(|&(text, exact)| (text, exact, estimate(text, 3.0)));
    let wrong: Vec<_> = results.filter(|case| !case.2.as_ref().is_ok_and(|result| is_near(result, case.1))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn functions_have_their_values() {
    const EULER: f64 = 0.577_215_664_901_532_9;
    assert_values(&[
        ("Gamma(1/2)^2/pi", 1.0),
        ("Gamma(-3/2)/sqrt(pi)", 4.0 / 3.0),
        ("digamma(1)", -EULER),
        ("digamma(-1/2) + 2 log(2)", 2.0 - EULER),
        ("digamma(101) - digamma(100)", 0.01),
        ("arcsin(1/2)/arccos(-1/2)", 0.25),
        ("[1, 10, 100]' relu([2, 0, -3])", 2.0),
        ("[1, 10, 100]' sign([2, 0, -3]/7)", -99.0),
        ("[1, 10, 100]' step([2, 0, -3])", 1.0),
        ("[1, 10]' abs([3 + 4 i, -1])", 15.0),
        ("det([[0, 2], [3, 1]])", -6.0),
        ("det([[1, 0], [2, 0]])", 0.0),
        ("Im(det([[1, i], [2, 3 i]]))", 1.0),
        ("log(det([[2, i], [-i, 1 + 1/2]]))/log(2)", 1.0),
        ("log(det(10^200 R R'))/log(10)", 600.0),
        ("E[det(Q)]", 60.0),
        ("E[norm(relu(X))^2]", 7.5),
        ("pi E[sign(z) sign(z + x_1)]", std::f64::consts::FRAC_PI_2),
    ]);
}

#[test]
fn a_determinant_has_the_sign_of_its_permutation() {
    for (images, sign) in [([1, 2, 3, 0], -1.0), ([1, 0, 3, 2], 1.0), ([1, 2, 0, 3], 1.0), ([3, 1, 2, 0], -1.0)] {
        assert_eq!(Array::tabulate(4, 4, |row, col| f64::from(images[row] == col)).determinant(), array(&[&[sign]]));
    }
}

#[test]
fn minimisers_and_solutions_are_found() {
    assert_values(&[
        ("argmin(lambda + 9/lambda, lambda)", 3.0),
        ("min(lambda + 9/lambda, lambda)", 6.0),
        ("argmin(-1/(1 + (eta + 5)^2), eta)", -5.0),
        ("argmin(E[z^2/lambda + lambda (2 z)^4/12], lambda)", 0.5),
        ("min(E[norm(x + b - ones)^2], b)", 3.0),
        ("tr(argmin(E[norm(x - A (x + y))^2], A))", 1.5),
        ("tr(solve(B = E[x x' B x x']/10 + I, B))", 6.0),
        ("solve(eta = eta/3 + 1, eta)", 1.5),
    ]);
}

#[test]
fn conditional_laws_are_drawn() {
    assert_values(&[
        ("E[norm(E[x | x + y] - (x + y)/2)^2]", 0.0),
        ("E[E[x' x | x + y]]", 3.0),
        ("E[E[x' x | x + y] (x + y)' (x + y)]", 24.0),
        ("E[tr(Var[x | b' x])]", 2.0),
        ("E[E[z | z + x_1, x_1 + x_2]^2]", 2.0 / 3.0),
    ]);
}

#[test]
fn what_has_no_value_gets_none() {
    for (text, n, cause) in [
        ("Gamma(3 - n)", 3.0, "no finite value"),
        ("arcsin(n)", 3.0, "no finite value"),
        ("log(det(-S))", 3.0, "no finite value"),
        ("argmin((c' b - 1)^2, b)", 3.0, "no finite value"),
        ("argmin(b' K K b, b)", 2.0, "no finite value"),
        ("argmin(norm(b - c)^4, b)", 3.0, "no finite value"),
        ("argmin(norm(S + I)^2, S)", 3.0, "no finite value"),
        ("argmin(1/lambda, lambda)", 3.0, "no finite value"),
        ("argmin(eta + 1/eta, eta)", 3.0, "no finite value"),
        ("solve(eta^2 = 2, eta)", 3.0, "no finite value"),
        ("solve(c c' b = c, b)", 3.0, "no finite value"),
        ("solve(B = A, B)", 3.0, "no finite value"),
        ("diff(tr(A), A)", 21.0, "400 free entries"),
        ("argmin(norm(A)^2, A)", 9.0, "64 free entries"),
        ("diff(E[relu(b' x)], b)", 3.0, "cannot be sampled"),
        ("E[E[z | z^3 + x_1]]", 3.0, "affine in normal variables"),
        ("E[E[z | z + xi]]", 3.0, "affine in normal variables"),
    ] {
        let result = estimate(text, n);
        assert!(result.as_ref().is_err_and(|reason| reason.contains(cause)), "{text}: {result:?}");
    }
}

#[test]
fn true_identities_agree() {
    let texts = [
        "diff(b' A b, b) = (A + A') b",
        "diff(M' b, b) = M'",
        "diff(diff(norm(M' b)^2, b), b) = 2 M M'",
        "diff(log(det(S)) + b' inv(S) c, S) = inv(S) - inv(S) (b c' + c b') inv(S)/2",
        "diff(tr(A A') + tr(K A), A) = K' where A = 0",
        "argmin(norm(c - A b)^2 + lambda b' b, b) = inv(A' A + lambda I) A' c",
        "argmin(norm(B - A)^2, B) = (A + A')/2",
        "solve(S A = B, A) = inv(S) B",
        "det(S + b c') = (1 + c' inv(S) b) det(S)",
        "E[x | b' x] = (b' x) b/(b' b)",
    ];
    assert_all(&texts, |status| status == Agreement::Agrees);
}

#[test]
fn false_identities_are_contradicted() {
    let texts = [
        "diff(A b, b) = A'",
        "diff(tr(A B), B) = A'",
        "min(b' S b - 2 c' b, b) = -c' S c",
        "solve(S A = B, A) = B inv(S)",
        "det(lambda A) = lambda det(A)",
        "E[x | x + y] = x + y",
    ];
    assert_all(&texts, |status| status == Agreement::Contradicts);
}

#[test]
fn heavy_tails_and_rare_steps_contradict_nothing() {
    let texts = [
        "E[exp(49 z^2/100)] = sqrt(50)",
        "E[exp(7 z)] = exp(49/2)",
        "E[step(z) step(x_1 - 10^5 z)] = 1/4 - arcsin(10^5/sqrt(1 + 10^10))/(2 pi)",
        "E[step(z) step(x_1 - 10^9 z)] = 1/4 - arcsin(10^9/sqrt(1 + 10^18))/(2 pi)",
        "E[1/(x' x)] = 1 where n = 3",
    ];
    assert_all(&texts, |status| status != Agreement::Contradicts);
}

#[test]
fn the_search_tells_true_from_false() {
    [
        ("sign(b' A c - c' A' b) = 0", false),
        ("E[relu(z - 4) relu(x_1 - 4)] >= 10^-11", false),
        ("min(eta^2 - 10^-3/((eta - 5)^2 + 10^-9), eta) <= -1", false),
        ("relu(eta + sigma) >= relu(eta) + relu(sigma)", true),
        ("det(A + B) = det(A) + det(B)", true),
    ]
    .par_iter()
    .for_each(|&(text, is_false)| {
        let found = search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample());
        assert_eq!(matches!(found, Search::Counterexample { .. }), is_false, "{text}: {found:?}");
    });
}
