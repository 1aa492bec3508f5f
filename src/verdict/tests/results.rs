//! What comes with a verdict: closed forms, witnesses and hints.

use super::{hold, judged};
use crate::budget::Budget;
use crate::fixture::statement;
use crate::numeric::{Array, Point};
use crate::verdict::value_at;
use crate::verdict::{Judgement, Value};

#[test]
fn closed_forms_read_as_in_a_paper() {
    for (expression, printed) in [
        ("E[tr(Q) b' Q Q b]", "N (N + n + 1) (n N + 4) b' b"),
        ("E[tr(B Q B Q)]", "N ((N + 1) tr(B^2) + tr(B)^2)"),
        ("E[x x' A x x']", "A + A' + tr(A) I"),
        ("E[tr(Q^-2)]", "n (N - 1)/((N - n) (N - n - 1) (N - n - 3))"),
        ("E[tr((X' X)^-1)]", "N/(n - N - 1)"),
        ("E[x x'/(x' x)]", "I/n"),
        ("E[x]", "0"),
        ("E[((c - b)' x)^2 x' x]", "(n + 2) (c - b)' (c - b)"),
        ("series(E[tr(Q^-1)], N, 3)", "n/N + n (n + 1)/N^2 + n (n + 1)^2/N^3"),
    ] {
        assert_eq!(judged(&format!("derive {expression}")).value.unwrap().text(), printed);
    }
}

#[test]
fn closed_forms_parse_back() {
    let setting = "scalar s; scalar t positive; matrix S[n, n] positive; random y_i[n] ~ Normal(b, S) for i in 1..N
        random O[n, n] ~ Haar; random g[n] ~ Normal; random z_i ~ Normal for i in 1..N\n";
    for expression in [
        "E[norm((I - s/N Q)^2 b)^2]",
        "E[O A O' B O C O']",
        "E[Q^-1 A Q^-1 b c']",
        "E_g[sum(i in 1..N, (g' y_i)^2 y_i y_i')]",
        "E_g[(g' sum(i in 1..N, z_i y_i))^2 + (g' sum(i in 1..N, y_i))^2]",
        "E_g[g' (S + t I)^-2 S^(1/2) g]/sqrt(n + t)",
        "(S + b c')^-1",
        "argmin(E[norm(s Q b - c)^2], s)",
        "E_g[g' y_1 y_2' g] sum(i in 1..N, y_i y_i')^-1",
    ] {
        let Judgement { value, reason, .. } = judged(&format!("{setting} derive {expression}"));
        let printed = value.unwrap_or_else(|| panic!("{expression}: {reason:?}")).text();
        hold(&format!("{setting} claim {expression} = {printed}"));
    }
}

#[test]
fn a_closed_form_keeps_the_declared_shapes_where_the_range_fixes_a_dimension() {
    let setting = "random y_i[n] ~ Normal for i in 1..N; matrix G[2, n]\n";
    for (expression, range) in [
        ("E[b c' + Q A]", "n = 1"),
        ("pinv(G)", "n = 2"),
        ("E[Q]", "n = 1"),
        ("sum(i in 1..N, y_i) E[x' x]", "N = n + 1"),
    ] {
        let printed = judged(&format!("{setting} derive {expression} if {range}")).value.unwrap().text();
        hold(&format!("{setting} claim {expression} = {printed} if {range}"));
    }
}

#[test]
fn a_witness_for_a_limit_lies_where_the_body_is_defined() {
    let witness = judged("claim limit(A^-1/N + A, N) = A + I").witness.unwrap();
    let (_, value) = witness.at.iter().find(|given| given.0 == "A").unwrap();
    assert_eq!(*value, Value::Matrix(vec![vec!["1".into()]]));
}

#[test]
fn a_witness_is_small_and_has_both_values() {
    let judgement = judged("claim E[tr(Q)] = n N = n + N - 1 = 1");
    let (witness, scalar) = (judgement.witness.unwrap(), |text: &str| Value::Scalar(text.into()));
    assert_eq!(judgement.step, Some(2));
    assert_eq!(witness.at, [("n".into(), scalar("2")), ("N".into(), scalar("2"))]);
    assert_eq!((witness.lhs, witness.rhs), (scalar("4"), scalar("3")));
    assert_eq!(judgement.difference.unwrap().text(), "(n - 1) (N - 1)");
}

#[test]
fn a_witness_lies_where_the_law_does() {
    hold(
        "random y[n] ~ Normal(0, b b'); random W[n, n] ~ Wishart(1)
        claim (y' b)^2 = y' y b' b
        claim tr(W)^2 = tr(W^2)
        claim (I - b b'/(b' b)) y = 0
        refute y' y = b' b",
    );
}

#[test]
fn only_the_coefficients_that_differ_are_marked() {
    let rows = judged("claim E[tr(B Q B Q)] = N^2 tr(B^2) + N tr(B)^2").coefficients;
    let rows: Vec<_> = rows.iter().map(|row| (row.monomial.text(), row.left.text(), row.differs)).collect();
    assert_eq!(rows, [("tr(B^2)".into(), "N (N + 1)".into(), true), ("tr(B)^2".into(), "N".into(), false)]);
}

#[test]
fn hints_name_the_slip() {
    for (claim, hint) in [
        ("E[x x' A x x'] = 2 A + tr(A) I", "true if A is symmetric; also for n = 1"),
        ("E[tr(Q^2)] = 2 n N (N + n + 1)", "true with the right side multiplied by 1/2"),
        ("E[tr(B Q)] = -N tr(B)", "true with the sign of the right side changed"),
        (
            "2 n + N = tr(I_N) + 2 N",
            "true with n and N swapped on the right side, except in sizes and sums; also for N = n",
        ),
        ("E[Q] = n I", "true with n and N swapped on the right side; also for N = n"),
        ("tr(B Q) = N tr(B)", "true with `E` around the left side"),
        (
            "(A C)' = C' A + 0",
            "true if A is symmetric; also with a transpose, `C' A'` in place of `C' A`; also for n = 1",
        ),
        ("E[x x' B x x'] = B + tr(B) I", "true with `2 B + tr(B) I` in place of `B + tr(B) I`"),
        (
            "E[(b' x)^4/(x' x)^2] = 3 (b' b)^2/n (n + 2)",
            "true with `3 (b' b)^2/(n (n + 2))` in place of `(3 (b' b)^2/n) (n + 2)`",
        ),
        ("E[x' x]^2 = n (n + 2)", "true with `E_{x}[(x' x)^2]` in place of `E_{x}[x' x]^2`"),
        ("E[x' x] = n + (n - 1)(n - 2)", "true for n = 1, 2"),
    ] {
        assert_eq!(judged(&format!("claim {claim}")).hint.as_deref(), Some(hint), "{claim}");
    }
    assert_eq!(judged("claim E[tr(Q^2)] = n N (N + n + 1) + 7 + tr(B)").hint, None);
}

#[test]
fn the_value_of_a_claim_has_the_declared_shape() {
    assert_eq!(judged("claim E[Q] = N I if n = 1").value.unwrap().text(), "N I");
}

#[test]
fn a_printed_index_is_no_declared_name() {
    let sum = judged("dim j; random y_k[n] ~ Normal for k in 1..N; derive sum(k in 1..N, 1/(j + y_k' y_k))");
    assert_eq!(sum.value.unwrap().text(), "sum(l in 1..N, 1/(j + y_l' y_l))");
}

#[test]
fn a_closed_form_whose_terms_cancel_keeps_its_value() {
    let statement = statement("scalar s; derive E[norm((1 - s)^20 x)^2]");
    let symbols = statement.model.symbols.iter().map(|symbol| match symbol.law {
        None => vec![Array { rows: 1, cols: 1, entries: vec![0.7] }],
        Some(_) => Vec::new(),
    });
    let point = Point { dims: vec![3], symbols: symbols.collect() };
    let value = value_at(&statement, &point, &Budget::ample()).unwrap().unwrap().re.entries[0];
    assert!((value / (3.0 * 0.3f64.powi(40)) - 1.0).abs() < 1e-12, "{value}");
}

#[test]
fn a_derived_root_exists_wherever_the_given_one_does() {
    assert_eq!(judged("derive sqrt((n - 1)(n - 2))").value.unwrap().text(), "sqrt((n - 1) (n - 2))");
}

#[test]
fn an_argument_is_captured_by_no_sum_and_no_mean_of_its_function() {
    super::hold(
        "matrix S[n, n] positive; random y_i[n] ~ Normal for i in 1..N
        let g(M) = sum(i in 1..N, y_i' M y_i); let L(w) = E_{x ~ N(0, S)}[(x' w)^2]
        claim E[g(sum(i in 1..N, y_i y_i'))] = n N (N + n + 1)
        claim L(x) = x' S x
        claim E_{x ~ N(0, S)}[L(x)] = tr(S^2)",
    );
}

#[test]
fn an_inverse_moment_is_sampled_far_from_its_pole_on_a_stated_range_too() {
    let claim = statement("claim E[tr(Q^-1)] = n/(N - n - 1) if N > n + 1");
    let check = super::judge(&claim, &super::Sampling { seed: 1, samples: None }, true, &super::Budget::ample());
    assert_eq!(check.monte_carlo.and_then(|check| check.status), Some(crate::numeric::Agreement::Agrees));
}

#[test]
fn what_rounding_does_inside_a_closed_form_is_no_contradiction() {
    let sides = [
        "n + 10^12 prod(j in 1..N, j^4 sum(k in 1..j - 1, tr(A^k)))",
        "1/sum(k in 0..N, (1 + tr(A^2)/10^14)^k)",
        "E[z^2 (1 + 10^14 prod(j in 1..N, j^3 sum(k in 1..j - 1, b' A^k b)))]",
    ];
    for side in sides {
        let derive = statement(&format!("matrix A[n, n]; random z ~ Rademacher; derive {side}"));
        let check = super::judge(&derive, &super::Sampling { seed: 1, samples: None }, true, &Budget::ample());
        assert_eq!(check.monte_carlo.and_then(|check| check.status), Some(crate::numeric::Agreement::Agrees), "{side}");
    }
}

#[test]
fn a_product_does_not_magnify_what_rounding_leaves_of_zero() {
    let statement =
        statement("scalar s; derive 1 + 10^20 prod(j in 1..N, j sum(k in 1..j - 1, s^k) + sum(k in 2..j, k s^k))");
    for value in [0.3, 0.7, 1.9] {
        let symbols = statement.model.symbols.iter().map(|symbol| match symbol.name.ascii.as_str() {
            "s" => vec![Array { rows: 1, cols: 1, entries: vec![value] }],
            _ => Vec::new(),
        });
        let point = Point { dims: vec![4; statement.model.dims.len()], symbols: symbols.collect() };
        assert_eq!(value_at(&statement, &point, &Budget::ample()).unwrap().unwrap().re.entries, [1.0]);
    }
}
