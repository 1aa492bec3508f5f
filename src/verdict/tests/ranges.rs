//! Where sides exist.

use super::{hold, judged};
use crate::verdict::Value;

#[test]
fn a_stated_range_is_part_of_the_claim() {
    hold(
        "matrix K[n, n] skew
        claim (n^2 - 1)/(n - 1) = n + 1
        refute (n^2 - 1)/(n - 1) = n + 1 if n >= 1
        refute (n - 30)/(n - 30) = 1 if n >= 2
        claim Q Q^-1 = I if N >= n
        refute Q Q^-1 = I if n >= 1
        refute (b b')^-1 b b' = I if n >= 1
        refute (b b' + c c')^-1 (b b' + c c') = I if n >= 1
        claim (b b' + c c')^-1 (b b' + c c') = I if n <= 2
        refute K K^-1 = I if n >= 2
        refute (tr(A)^2 - tr(A^2))/(tr(A)^2 - tr(A^2)) = 1 if n >= 1
        claim (tr(A)^2 - tr(A^2))/(tr(A)^2 - tr(A^2)) = 1 if n >= 2
        refute sqrt(n - 2)^2 = n - 2 if n >= 1
        refute \"open\": 1/(b' K b) = 1/(b' K b)",
    );
}

#[test]
fn an_infinite_moment_is_never_proved() {
    hold(
        "random z ~ Normal
        refute E[tr(Q^-1)] - E[tr(Q^-1)] = 0 if N >= n
        claim E[tr(Q^-1) - tr(Q^-1)] = 0 if N >= n
        refute E[tr(Q^-1)] = -n where N = n if n >= 1
        refute \"open\": E[tr(Q^-1)] = -n where N = n
        refute \"open\": E[z tr(Q^-1)] = 0 if N >= n
        refute E[(N - n - 1) tr(Q^-1)] = n if N > n, n >= 2
        refute \"open\": E[1/z] = 0
        refute \"open\": E[z^-2] = -1
        refute E[1/(x' x)] = 1/(n - 2) if n <= 1
        claim E[x x'/(x' x)] = I/n if n >= 1",
    );
}

#[test]
fn an_integrand_must_be_defined_almost_surely() {
    hold(
        "random z ~ Normal; random O[n, n] ~ Haar; random e ~ Noise(1); matrix P[n, n] projection
        refute \"open\": E[sqrt(z)^2] = 0
        refute \"open\": E[(I - O)^-1 (I - O)] = I
        refute \"open\": E[tr(O)/tr(O)] = 1
        refute \"open\": E[e/e] = 1
        refute \"open\": E[(sqrt(z^2) + z)/(sqrt(z^2) + z)] = 1
        refute pinv(P) = I
        claim E[sqrt(1 + z^2)^2] = 2
        claim E[O^-1 A O] = tr(A)/n I",
    );
}

#[test]
fn a_divisor_is_zero_only_where_its_own_formula_holds() {
    hold(
        "random O[n, n] ~ Haar; random f_i[n] ~ Normal for i in 1..N; scalar s positive; scalar a
        claim 1/(E[tr(O)^8] - 105) = 1/(E[tr(O)^8] - 105) if n <= 3
        refute \"open\": sum(i in 1..N, norm(f_i - f_2)^2/norm(f_i - f_2)^2) = N
        refute \"open\": sum(i in 1..N, E[f_i' f_1]/E[f_i' f_1]) = N
        refute diff(s, s) sqrt(s^2) = s where s = a",
    );
}

#[test]
fn a_limit_needs_room_to_grow() {
    hold(
        "scalar a; dim k
        refute \"open\": limit(tr(Q)/N, N) = 0
        refute \"open\": limit(k/n, n) = 0 if k >= n
        refute \"open\": limit(1/n, n) = 0 if n <= 5
        refute \"open\": limit(sqrt(a - n)^2/n, n) = -1
        refute limit(a n/(a n + 1), n) = 1 if a >= 0
        claim limit(a n/(a n + 1), n) = 1 if a > 0
        claim limit(E[tr(Q^-1)], n) = 1/(a - 1) where N = a n if a > 1
        refute limit(E[tr(Q^-1)], n) = 1/(a - 1) where N = a n if a > 1/2
        claim limit(E[tr(Q^-1)], n) = 1/(k - 1) where N = k n if k >= 2",
    );
}

#[test]
fn the_range_that_remains_is_printed() {
    let condition = |text: &str| judged(text).condition;
    assert_eq!(condition("claim E[tr(Q)] = n N"), None);
    assert_eq!(condition("derive E[tr(Q^-2)]").unwrap(), "N > n + 3");
    assert_eq!(condition("claim E[Q^-1] - E[Q^-1] = 0").unwrap(), "N > n + 1");
    assert_eq!(condition("claim (n - 3)/(n - 3) = 1").unwrap(), "n != 3");
    assert_eq!(condition("random O[n, n] ~ Haar; derive E[tr(O)^6]").unwrap(), "n >= 3");
    assert_eq!(condition("scalar s; derive argmin(tr(B) s^2 - s, s)").unwrap(), "tr(B) > 0");
    assert_eq!(condition("scalar s positive; derive limit(E[tr(Q^-1)], n) where N = s n").unwrap(), "s - 1 > 0");
    let projected = condition("matrix P[n, n] projection; random W[n, n] ~ Wishart(N, P); derive E[W^-1]");
    assert_eq!(projected.unwrap(), "N > n + 1, values at which it is defined");
    assert_eq!(condition("matrix K[n, n] skew; claim K^-1 K = I").unwrap(), "values at which it is defined");
    assert_eq!(condition("scalar s; derive limit((s n + 1)/(s n + 2), n)").unwrap(), "s != 0");
}

#[test]
fn a_pole_is_its_own_witness() {
    let judgement = judged("claim E[tr(Q^-1)] = n/(N - n - 1) if N > n");
    let (witness, scalar) = (judgement.witness.unwrap(), |text: &str| Value::Scalar(text.into()));
    assert_eq!(witness.at, [("n".into(), scalar("1")), ("N".into(), scalar("2"))]);
    assert_eq!(witness.lhs, scalar("undefined"));
    assert_eq!(judgement.hint.unwrap(), "true on the narrower range N > n + 1");
}

#[test]
fn a_root_has_the_rank_of_its_square() {
    hold(
        "vector u[n] orthonormal
        refute Q^(-1/2) Q Q^(-1/2) = I if n > N
        claim Q^(-1/2) Q Q^(-1/2) = I if N >= n
        refute sqrt(b b' + c c')^-1 sqrt(b b' + c c') = I if n >= 2
        refute sqrt(n - 1)/sqrt(n - 1) = 1 if n >= 1
        claim sqrt(n - 1)/sqrt(n - 1) = 1 if n >= 2
        refute b' inv(sqrt(u u') + b b') b = b' sqrt(u u') b/(1 + b' sqrt(u u') b) where n = 2",
    );
    assert_eq!(judged("claim Q^(-1/2) Q Q^(-1/2) = I").condition.as_deref(), Some("N >= n"));
}

#[test]
fn a_pseudo_inverse_exists_at_any_rank() {
    hold(
        "claim Q pinv(Q) Q = Q if n > N
        claim pinv(X' X) X' = pinv(X) if N >= 1
        claim Q pinv(Q) Q = Q if N >= n",
    );
}

#[test]
fn calculus_declines_what_has_two_meanings() {
    hold(
        "scalar s; matrix S[n, n] positive; random g ~ Normal(s, 1)
        refute \"open\": limit(tr(S inv(S + I))/n, n) = 1
        refute \"open\": E[diff(g, s)] = 0
        claim diff(E[g^2], s) = 2 s
        refute series((N - 1) n + 1, n, 1) = (N - 1) n if N >= 1",
    );
}

#[test]
fn a_bound_on_the_ratio_picks_the_side_of_a_pseudo_inverse() {
    hold(
        "scalar s
        claim limit(E[norm(pinv(X))^2], n) = 1/(s - 1) where N = s n if s > 1
        claim limit(E[norm(pinv(X))^2], n) = s/(1 - s) where N = s n if s < 1
        refute limit(E[norm(pinv(X))^2], n) = s/(1 - s) where N = s n if s > 1",
    );
}

#[test]
fn a_projection_in_a_covariance_need_not_have_full_rank() {
    hold(
        "matrix P[n, n] projection; random W[n, n] ~ Wishart(N, P)
        refute E[1/(b' inv(W + b b') b)] = 1 + (N - n + 1)/(b' b) if N >= n
        refute \"open\": E[tr(pinv(W))] = n/(N - n - 1) if N > n + 1",
    );
}

#[test]
fn a_series_skips_the_terms_that_vanish() {
    hold(
        "dim k; scalar s; matrix G[2, 2]
        claim series(diff((1 - s)^2 + s^2/n, s), n, 1) = 2/n where s = 1
        claim series((N - k^2) n + 1, n, 1) = 1 where N = k^2
        refute series((N k - 1) n + 1, n, 1) = (N k - 1) n if N >= 1
        claim series(s n + 1 + 1/n, n, 1) = 1 if s = 0
        claim series((tr(G)^3 - 3 tr(G) tr(G^2) + 2 tr(G^3)) n + 1, n, 1) = 1
        claim series(E[Q B Q], N, 2) = N (N + 1) B + N tr(B) I if n >= 1
        claim series(E[tr((B Q)^3)], N, 2) = N^3 tr(B^3) + 3 N^2 (tr(B^3) + tr(B) tr(B^2)) if n >= 1
        refute limit(((N - 1) n + 2)/((N - 1) n + 1), n) = 1 if N >= 1",
    );
}

#[test]
fn what_is_bound_takes_no_conditions() {
    hold(
        "scalar s; scalar t positive; random z ~ Normal
        claim \"open\": limit(E[tr(Q)]/n^2, n) = s if N = s n
        refute \"open\": limit(E[tr(Q)]/n^2, n) = 0 if N/n = 2
        refute \"open\": limit(N, n) = 0 where N = 5/n
        refute \"open\": limit(tr(sqrt(I + b b'))/n, n) = 0
        refute argmin((s + 2)^2, s) = -2 if s >= 0
        refute \"open\": argmin((t + 1)^2, t) = -1 where t = 1
        refute \"open\": E[argmin(z (s - 1)^2, s)] = 1
        refute \"open\": diff(sqrt(s^2), s)^2 = 1 where s = 0
        claim diff(sqrt(s^2), s)^2 = 1",
    );
}

#[test]
fn one_infinite_term_refutes_no_sum() {
    hold(
        "dim k; random W_i[n, n] ~ Wishart(k) for i in 1..N; let T = sum(i in 1..N, inv(W_i))
        claim \"open\": E[inv(W_1) (T - inv(W_1))] = (N - 1)/(k - n - 1)^2 I if k > n + 1, N >= 2
        claim sum(i in 1..N, E[inv(W_i) W_1]) = I if N = 1, k >= n
        refute E[T] = N/(k - n - 1) I if k > n",
    );
}

#[test]
fn every_member_of_a_sum_must_be_defined() {
    let setting = "random z_i ~ Normal for i in 1..N; random O_i[n, n] ~ Haar for i in 1..N\n";
    let witness = judged(&format!("{setting} claim sum(i in 1..N, z_i^2/z_i) = N z_1")).witness.unwrap();
    assert!(witness.at.iter().all(|given| given.1 != crate::verdict::Value::Scalar("0".into())));
    hold(&format!(
        "{setting} random v_i[n] ~ Normal for i in 1..N
        refute \"open\": sum(i in 1..N, sqrt(z_i)^2) = sum(i in 1..N, sqrt(z_i^2))
        refute \"open\": E[inv(sum(i in 1..N, O_i)) sum(i in 1..N, O_i)] = I
        refute \"open\": sum(i in 1..N, limit(1/(E[v_i' v_1] + 1), n)) = N - 1"
    ));
}

#[test]
fn ties_and_limits_keep_to_the_range() {
    hold(
        "scalar s; matrix S[n, n] positive
        refute \"open\": E[inv(S^(1/2) Q S^(1/2))] = inv(S)/(N - n - 1) where N = n/2
        claim limit(N E[norm(pinv(X))^2], N) = n
        claim diff(inv(A + s C), s) = -inv(A) C inv(A) where s = 0
        claim argmin((s - 2)^2, s) = 2 if s >= 0",
    );
}

#[test]
fn a_limit_leaves_out_only_the_small_sizes_of_its_own_body() {
    hold(
        "random O[n, n] ~ Haar; dim m, k, r; matrix W[m, k], V[m, r] orthonormal; matrix S[m, m] positive
        claim limit(E[norm(pinv(X') - inv(Q) X)^2], N) = 0 if n >= 1
        claim series(E[norm(pinv(X))^2], N, 1) = n/N
        refute E[tr(O)^6] = limit(E[tr(O)^6], n) if n >= 1
        refute E[tr(pinv(X) X)] = limit(E[tr(pinv(X) X)], N) if N >= 1
        refute \"open\": limit(tr(inv(V' S V)^2 V' S (I - W W') S V)/r, r) = 0 where m = k + r",
    );
}

#[test]
fn a_minimiser_lies_where_the_body_is_defined() {
    hold(
        "scalar s; random z ~ Normal
        refute argmin(E[(sqrt(s) z)^2] + s^2, s) = -1/2
        claim argmin(s^2 - E[(sqrt(s) z)^2], s) = 1/2
        refute \"open\": argmin(s^3/s, s) = 0
        claim argmin(s (s - 1)^2/s, s) = 1",
    );
}

#[test]
fn what_is_defined_nowhere_is_not_proved_at_large_sizes_either() {
    hold(
        "scalar s; random W[n, n] ~ Wishart(1); random y[n] ~ Normal(0, s^2 I); random u[1] ~ Sphere
        let D = tr(W)^2 - tr(W^2)
        refute \"open\": D/D = 1 if n > 30
        refute (N - s n)/(N - s n) = 1 where N = s n if n > 30
        refute \"open\": diff(s, s) E[y'y/(y'y)] = 1 where s = 0 if n > 30
        refute sqrt(s - n)^2 + sqrt(3 - s)^2 = 3 - n if n >= 1
        refute \"open\": E[norm(u + 1)/norm(u + 1)] = 1
        claim E[norm(x + b)/norm(x + b)] = 1",
    );
}

#[test]
fn a_witness_lies_where_the_conditions_exist() {
    hold("claim sqrt((N - n)^2) = N - n if E[tr(Q^-1)] < 5");
}

#[test]
fn a_variable_gets_its_value_after_all_that_varies_it() {
    hold(
        "scalar s, t; random y[n] ~ Normal(0, s^2 I)
        refute diff(diff(s^2 t, t), s) = 0 where s = t
        claim diff(diff(s^2 t, s), t) = 4 t where s = t
        refute diff(limit(E[norm((I - s Q/N) b)^2], N), s) = 0 where s = 1/N
        refute \"open\": argmin((N + 3 n)^2 + 0 s, s) = -3 where N = s n
        refute \"open\": argmin(s^4 E[1/(y'y)], s) = 0",
    );
}

#[test]
fn many_fixed_dimensions_and_huge_ones_are_no_trouble() {
    hold(
        "dim m, k, r, p, q, u, v
        claim n + N + m + k + r + p + q + u + v = 18 if n=2, N=2, m=2, k=2, r=2, p=2, q=2, u=2, v=2
        claim \"open\": m + k + r = r + k + m + p - p if k >= 1000000 m, r >= 1000000 k, p >= 1000000 r, m >= 1000000",
    );
}

#[test]
fn inverse_moments_whose_poles_cancel_exist_sooner() {
    hold(
        "random W[n, n] ~ Wishart(N)
        claim E[tr(W^-1)^2 - tr(W^-2)] = n (n - 1)/((N - n) (N - n - 1)) if N > n + 1",
    );
}

#[test]
fn a_sum_has_at_most_the_rank_of_a_common_factor() {
    let condition = |formula: &str| judged(&format!("derive {formula}")).condition;
    assert_eq!(condition("inv(Q + B Q)").as_deref(), Some("N >= n"));
    for formula in ["inv(A c b' + b b')", "inv(b c' + b b' A)"] {
        assert_eq!(condition(formula).as_deref(), Some("n <= 1"), "{formula}");
    }
}
