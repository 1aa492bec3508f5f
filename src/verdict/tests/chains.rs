//! Chains link by link, remainders, arrows and approximations.

use super::{hold, judged};
use crate::verdict::Value;
use crate::verdict::Verdict::{Proved, Refuted, Undecided};

#[test]
fn every_link_is_judged_also_after_a_false_one() {
    let judgement = judged("claim E[(x'x)^2] = n (n + 2) = n^2 + n = n (n + 1) approx n^2 = n");
    let links: Vec<_> = judgement.links.iter().map(|link| (link.step, link.verdict)).collect();
    assert_eq!(links, [(1, Proved), (2, Refuted), (3, Proved), (4, Undecided), (5, Refuted)]);
    assert_eq!((judgement.verdict, judgement.step), (Refuted, Some(2)));
    assert_eq!(judgement.links[4].reason.as_deref(), Some("left minus right is n (n - 1)"));
}

#[test]
fn a_chain_holds_where_all_its_links_do() {
    let judgement = judged("claim n/(N - n - 1) = n (n - 1)/((n - 1) (N - n - 1)) = E[tr(Q^-1)]");
    assert_eq!(judgement.condition.as_deref(), Some("n >= 2, N > n + 1"));
}

#[test]
fn the_links_of_a_chain_need_a_common_point() {
    hold(
        r#"scalar s, t
        claim sqrt(s) >= 0 >= -sqrt(t - 1)
        claim sqrt(s)^2 - s = 0 = sqrt(1 - s)^2 + s - 1
        refute "open": sqrt(s) >= 0 >= -sqrt(-s - 1)
        refute "open": sqrt(s)^2 - s = 0 = sqrt(-1 - s)^2 + s + 1"#,
    );
}

#[test]
fn an_approximation_shows_its_exact_difference() {
    let judgement = judged("claim E[(x'x)^2] approx n^2");
    assert_eq!((judgement.verdict, judgement.difference.unwrap().text().as_str()), (Undecided, "2 n"));
    assert_eq!(judged("claim n approx n").verdict, Undecided);
}

#[test]
fn remainders_bound_the_difference() {
    hold(
        "scalar s
        claim E[(x'x)^2] = n^2 + O(n)
        refute E[(x'x)^2] = n^2 + o(n)
        refute E[(x'x)^2] = n^2 + O(sqrt(n))
        claim E[(x'x)^2] = n^2 (1 + O(1/n))
        claim n^2 + O(n) = E[(x'x)^2]
        claim sqrt(n^2 + n) = n + 1/2 + O(1/n)
        refute sqrt(n^2 + n) = n + O(1/n)
        claim E[Q^-1] = I/N (1 + O(1/N))
        refute E[Q^-1] = I/N (1 + O(1/N^2))
        claim E[Q B Q]/N^2 = B + O(1/N)
        refute E[Q B Q]/N^2 = B + B/N + O(1/N^2)
        refute s/n = O(1/n^2)
        claim s/n = O(1/n^2) if s = 0
        claim E[tr(Q^-1)] = 1 + O(1/n) where N = 2 n",
    );
}

#[test]
fn an_order_that_vanishes_allows_no_remainder() {
    hold(
        "refute 1/n = O((N - 1)/n) as n -> infinity
        claim 1/n = O((N - 1)/n) if N >= 2 as n -> infinity
        claim (N - 1) (1 + 1/n) = (N - 1) (1 + O(1/n)) if N >= 1
        refute 1/(n (N - 1) + 1) = O(1/n)",
    );
}

#[test]
fn a_remainder_may_widen_along_a_chain_but_not_shrink() {
    hold(
        r#"claim n/(n - 1) = 1 + 1/n + O(1/n^2) = 1 + O(1/n) = 1 + o(1)
        refute n/(n - 1) = 1 + 1/n + O(1/n^2) = 1 + O(1/n^2)
        refute n/(n - 1) = 1 + O(1/n) = 2 + O(1/n^2)
        refute "open": n/(n - 1) = 1 + O(1/n) = 1 + O(1/n^2)
        refute "open": n/(n - 1) = 1 + O(1/n) = 1"#,
    );
}

#[test]
fn a_false_remainder_shows_the_leading_term_and_the_other_symbols() {
    let judgement = judged("claim E[tr((Q/N)^2)] = n + n^2/N + O(1/N^2)");
    let (witness, scalar) = (judgement.witness.unwrap(), |text: &str| Value::Scalar(text.into()));
    assert_eq!(judgement.difference.unwrap().text(), "n/N");
    assert_eq!(
        (witness.at, witness.lhs, witness.rhs),
        (vec![("n".into(), scalar("1"))], scalar("n/N"), scalar("O(1/N^2)"))
    );
}

#[test]
fn infinite_limits_have_a_sign() {
    hold(
        "scalar s; scalar t positive
        claim Var[x'x] -> infinity as n -> infinity
        claim t (5 - sqrt(n)) -> -infinity as n -> infinity
        refute 5 - n -> infinity as n -> infinity
        refute s n -> infinity as n -> infinity
        refute n/(n + 1) -> infinity as n -> infinity
        refute -1/2 -> infinity as n -> infinity
        refute (N - 1) n -> infinity as n -> infinity",
    );
}

#[test]
fn a_limit_that_diverges_for_all_values_is_false() {
    hold(
        r#"scalar s
        claim E[(x'x)^2]/n^2 = 1 + 2/n -> 1 as n -> infinity
        refute E[(x'x)^2]/n^2 = 1 + 2/n -> 2 as n -> infinity
        refute limit(Var[x'x], n) = 2
        refute limit(E[Q], N) = I
        refute limit(s n^2 + n, n) = 0
        refute limit(s n, n) = 1
        refute limit(s n, n) = 0 if s > -1
        claim "open": limit(s n, n) = 0
        claim limit(n/((N - 1) n + 1), n) = 1/(N - 1)"#,
    );
}

#[test]
fn a_matrix_is_an_order_only_while_its_size_is_fixed() {
    // The second holds in the Frobenius norm, and fails in the operator norm.
    hold(
        r#"vector v[N]
        claim (1 + 1/n) v = v + O(v/n) as n -> infinity
        refute "open": ones_n ones_n'/n = O(I_n/sqrt(n)) as n -> infinity"#,
    );
}
