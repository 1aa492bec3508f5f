//! Complex values: their laws, their points, the cross-check of both parts, and the search.

use rayon::prelude::*;

use super::proofs::check_where;
use super::{seeded, statement_in};
use crate::budget::Budget;
use crate::model::Statement;
use crate::point::{Array, Parts, Point};
use crate::points::fits;
use crate::simulate::value_of;
use crate::{Agreement, Established, MonteCarlo, Sampling, Search, cross_check, search, seeded_point, simulate};

const SETTING: &str = "dim n, N; scalar t; scalar z, w complex; vector a[n], b[n] complex
    matrix A[n,n], M[n,N] complex; matrix F[n,n], G[n,n] hermitian; matrix S[n,n], T[N,N] complex positive
    matrix C[n,n] complex symmetric; matrix K[n,n] complex skew; matrix O[n,n] complex orthogonal
    matrix P[n,n] complex projection; matrix V[n,n] unitary; matrix D[n,n] complex diagonal
    matrix L[n,n] complex semidefinite; vector p[n], q[n] complex orthonormal
    random g[n] ~ Normal; random y, x[n], X[n,N] ~ ComplexNormal; random Y[n,N] ~ ComplexNormal(b, S, T)
    random W[n,n] ~ ComplexWishart(N, S); random R[n,n] ~ GUE; random u[n] ~ ComplexSphere
    random U[n,n] ~ ComplexHaar; let Q = X X'";

fn statement(text: &str) -> Statement {
    statement_in(SETTING, text)
}

fn estimate(text: &str, n: f64, samples: u64) -> Result<MonteCarlo, String> {
    let (statement, budget) = (statement(&format!("test {text} = 0")), Budget::ample());
    let given = [("n", n), ("N", n + 5.0)].map(|(name, size)| (name.into(), Array::filled(1, 1, size).into()));
    let point = seeded_point(&statement, &statement.range, &given, 1, &budget)?;
    simulate(&statement, &point, &Sampling { seed: 1, samples: Some(samples) }, &budget)
}

/// The mean on the left against the right side.
fn check_mean(text: &str) -> Agreement {
    let (statement, budget) = (statement(&format!("test {text}")), Budget::ample());
    let exact = |_, point: &Point| value_of(&statement.model, statement.sides[1], point, &budget).ok().zip(Some(0.0));
    let ranges = [statement.range.clone()];
    let established = Established { ranges: &ranges, proved: false, poles: &[], admits: &|_| true, exact: &exact };
    cross_check(&statement, &established, &seeded(1), &budget).unwrap().status.unwrap()
}

fn check_sides(text: &str) -> Agreement {
    check_where(&statement(&format!("claim {text}")), &|_| true, 1).status.unwrap()
}

fn is_refuted(text: &str) -> bool {
    matches!(search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample()), Search::Counterexample { .. })
}

fn assert_all(texts: &[&str], holds: impl Fn(&str) -> bool + Sync) {
    let wrong: Vec<_> = texts.par_iter().filter(|text| !holds(text)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_complex_law_has_its_moments() {
    let texts = [
        "E[x x' A x x'] = A + tr(A) I",
        "E[Y Y^T] = N b b^T",
        "E[Y' A Y] = tr(A S) T^T + b' A b ones_N ones_N'",
        "E[W A W] = N^2 S A S + N tr(A S) S",
        "E[W^-1] = S^-1/(N - n) if N > n + 8",
        "E[R A R + R A R^T] = tr(A) I + A^T",
        "E[U A U' + U A U^T] = tr(A)/n I",
        "E[abs(u' a)^4] = 2 norm(a)^4/(n (n + 1))",
        "Cov[A x + g, i x] = -i A",
        "E[exp(i t g_1 + i)] = exp(i - t^2/2)",
        "cumulant(3, x' F x) = 2 tr(F^3)",
    ];
    assert_all(&texts, |text| check_mean(text) == Agreement::Agrees);
}

#[test]
fn an_error_in_the_imaginary_part_alone_is_contradicted() {
    let means = ["E[x' A x] = conj(tr(A))", "E[abs(y)^2] = 1 + i/10", "E[Y' Y] = tr(S) T + b' b ones_N ones_N'"];
    assert_all(&means, |text| check_mean(text) == Agreement::Contradicts);
    let sides = [
        "z = Re(z)",
        "S^T = S",
        "tr(F G S) = tr(F S G)",
        "C' = C",
        "O O' = I",
        "P^T = P",
        "diff(1/(t + i), t) = i - 1/(t + i)^2",
        "limit((i n + 1)/(n + 1), n) = -i",
    ];
    assert_all(&sides, |text| check_sides(text) == Agreement::Contradicts);
}

#[test]
fn true_complex_identities_agree() {
    let texts = [
        "A A^-1 + F^-1 F + inv(M M' + I) (M M' + I) = 3 I",
        "inv(M M' - I) (M M' - I) = I",
        "sqrt(S)^2 = S",
        "pinv(a b') = b a'/(norm(a)^2 norm(b)^2)",
        "(M pinv(M))' M = M",
        "diff(1/(t + i), t) = -1/(t + i)^2",
        "sqrt(a' S a)^2 = a' S a",
        "Im(tr(F G)) = 0",
        "z/w = z conj(w)/abs(w)^2",
        "ptrace(kron(A, T), n, N) = tr(T) A",
        "ptrace(kron(A, T), n, N, 1) = tr(A) T",
        "[[A, a], [b', 1]]' = [[A', b], [a', 1]]",
        "O O^T + V V' + P P = 2 I + P",
        "z^2 = -1 if z^2 + 1 = 0",
        "z = conj(z) if z > 0",
        "limit((i n + z)/(n + 1), n) = i",
    ];
    assert_all(&texts, |text| check_sides(text) == Agreement::Agrees);
}

/// Products, inverses and frames each have another method at each of these sizes.
#[test]
fn the_methods_for_all_sizes_are_right() {
    for n in [3.0, 13.0, 72.0] {
        for text in ["Q inv(Q) - I", "U U' - I", "(A + Q) inv(A + Q) - I", "(U X) X' - U Q", "X' X - conj(X^T conj(X))"]
        {
            let residue = estimate(&format!("E[norm({text})^2]"), n, 2).unwrap().estimate.unwrap();
            assert!(residue < 1e-16, "{text} at {n}: {residue}");
        }
    }
    // Without the phases of R, the diagonal of a QR factor leans to one side.
    let trace = estimate("E[tr(U)]", 72.0, 8).unwrap();
    assert!(trace.estimate.unwrap().abs() < 1.0, "{trace:?}");
}

#[test]
fn what_needs_a_real_operand_has_no_value_without_one() {
    for text in ["E[sqrt(9 + y)]", "log(9 + z)", "Pr[y <= 1]", "cumulant(2, y)", "cumulant(3, y)", "sqrt(1 + i/10^15)"]
    {
        assert!(estimate(text, 3.0, 64).is_err(), "{text}");
    }
    for text in ["E[sqrt(x' S x)]", "E[log(tr(S inv(Q)))]", "Pr[x' F x <= 0]", "sqrt(E[x' S x])"] {
        assert!(estimate(text, 3.0, 4096).is_ok_and(|found| found.imaginary.is_none()), "{text}");
    }
}

#[test]
fn complex_symbols_have_their_properties_and_are_not_real() {
    let statement = statement("derive tr(F S C K O P V D L) + p' q if Re(tr(S C O P V L)) > 9");
    let point = seeded_point(&statement, &statement.range, &[], 1, &Budget::ample()).unwrap();
    for (symbol, values) in statement.model.symbols.iter().zip(&point.symbols) {
        assert!(fits(&values[0], symbol) && values[0].parts(true).im.unwrap().peak() > 0.01, "{}", symbol.name.ascii);
    }
}

#[test]
fn a_given_value_must_have_its_property() {
    let matrix = |im: [f64; 4]| Parts { re: Array::unit(2), im: Some(Array { rows: 2, cols: 2, entries: im.into() }) };
    let is_taken = |name: &str, im| {
        let statement = statement(&format!("derive {name}"));
        seeded_point(&statement, &statement.range, &[(name.into(), matrix(im))], 1, &Budget::ample()).is_ok()
    };
    let (symmetric, skew) = ([0.0, 0.5, 0.5, 0.0], [0.0, 0.5, -0.5, 0.0]);
    assert_eq!(["A", "C", "F", "S", "D"].map(|name| is_taken(name, symmetric)), [true, true, false, false, false]);
    assert_eq!(["A", "C", "F", "S", "V"].map(|name| is_taken(name, skew)), [true, false, true, true, false]);
}

#[test]
fn the_search_refutes_false_complex_statements() {
    let texts = [
        "exp(conj(z)) = exp(z)",
        "Re(a^T a) >= 0",
        "S <= S^T",
        "abs(tr(O)) <= n",
        "tr(F G) >= 0",
        "z >= 1 if z > 0",
        "E[abs(y)^4] >= 3",
    ];
    assert_all(&texts, is_refuted);
}

#[test]
fn the_search_refutes_nothing_that_holds_wherever_it_is_defined() {
    let texts = [
        "a' L a >= 0",
        "P <= I",
        "opnorm(a b') = norm(a) norm(b)",
        "P P - P = 0",
        "Im(O^T O) = 0",
        "sqrt(z w)^2 = z w",
        "1 + i t^5 >= 1 + t^2",
        "z^2 >= z conj(z) - 2 Im(z)^2",
        "Im(z) = 0 if z > 0",
        "pinv(I - P) = I - P",
    ];
    assert_all(&texts, |text| !is_refuted(text));
}
