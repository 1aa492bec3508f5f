//! What a limit holds fixed, bounded matrices, and the Marchenko-Pastur law.

use super::{Budget, Sampling, Verdict, hold, judge, judged, statement};
use crate::numeric::Agreement;

const BOUNDED: &str = "dim n, N; scalar gamma, lambda positive; vector b[n]; matrix A[n, n]; matrix M[n, n] bounded
    matrix S[n, n] positive bounded; matrix D[n, n] diagonal bounded; matrix U[n, n] orthogonal
    random X[n, N] ~ Normal\n";

const WISHART: &str = "dim n, N; scalar gamma, lambda positive; scalar s; vector b[n]; matrix S[n, n] positive bounded
    random X[n, N] ~ Normal; random z ~ Normal; let W = X X'/N; let R = inv(W + lambda I)
    let m = (sqrt((gamma - 1 + gamma lambda)^2 + 4 gamma lambda) - (gamma - 1 + gamma lambda))/(2 lambda)\n";

#[test]
fn a_limit_holds_normalised_traces_fixed() {
    hold(&format!(
        r"{BOUNDED}
        claim limit(E[trbar((S X X'/N)^2)], n) = trbar(S^2) + trbar(S)^2/gamma where N = gamma n
        refute limit(tr(S)/n, n) = 0
        refute limit(tr(S), n) = tr(S)
        claim limit(tr(S)/N, N) = 0
        claim limit(sqrt(tr(S^2)/n) + b' S b + tr(A S)/n, n) = sqrt(trbar(S^2)) + b' S b
        claim limit(abs(n - tr(S))/n, n) = abs(1 - trbar(S))
        refute limit(abs(n - tr(S))/n, n) = 1
        claim limit(tr(S inv(S + lambda I))/n, n) = 1 - lambda trbar(inv(S + lambda I))
        claim limit(tr(inv(S))/n^2, n) = 0 if S >= I
        claim limit(tr(S + S^2)/n, n) = 1 + trbar(S^2) if trbar(S) = 1
        claim tr(M) = O(n)
        claim limit(tr(D M D M')/n, n) = trbar(D M D M')
        claim limit(tr(D^2) - sum(i in 1..n, D_{{ii}}^2), n) = 0
        claim \overline{{\mathrm{{tr}}}}(S) = \bar{{\tr}} S = tr̄(S) = tr(S)/n"
    ));
}

#[test]
fn what_may_not_be_bounded_is_left_open() {
    hold(&format!(
        r#"{BOUNDED}
        refute "open": limit(tr(inv(S))/n^2, n) = 0
        refute "open": limit(tr(inv(M + I))/n^2, n) = 0
        refute "open": limit(tr(inv(S + I/n))/n^2, n) = 0
        refute "open": limit(tr(S U S U')/n, n) = 0
        refute "open": limit(ones' S ones/n, n) = 0
        refute "open": limit(tr(A)/n, n) = 0 if A >= S
        claim "open": limit(tr(S^2)/n, n) = 0 if tr(S) = 1"#
    ));
}

const HELD: &str =
    "dim n, N, t, k; vector b[n]; matrix A[n, n], F[n, k]; matrix S[n, n] positive; matrix R[n, n] orthogonal
    matrix W[n + 1, n] orthonormal; matrix V[n + 1, n] orthonormal; matrix G_i[n, n] positive for i in 1..N
    matrix U_i[n, n] orthogonal for i in 1..N; matrix K_i[n, n] positive bounded for i in 1..N\n";

#[test]
fn traces_are_held_only_where_they_can_be() {
    hold(&format!(
        r#"{HELD}
        refute limit(tr(A^(t - 1))/n, n) = 0
        claim limit(tr(A^(t - 1))/n, n) = 0 if t > 1
        refute tr(A^(t - 1)) lesssim 1 as n -> infinity
        claim limit(ones' S ones/n, n) = 0
        claim limit(b' S b/n, n) = 0 if S >= I
        claim limit(sum(i in 1..N, tr(G_i))/n + tr(R)/n, n) = 0
        refute "open": limit(ones' S ones/n, n) = 0 if S >= I
        refute "open": limit(ones' S ones ones' inv(S) ones/n, n) = 0
        refute "open": limit(ones' sqrt(I + S) ones/n, n) = 0
        refute "open": limit(sum(i in 1..n, S_{{ii}}^2) tr(inv(S))/n, n) = 0
        refute "open": limit(tr(W W' V V')/n, n) = 0
        refute limit(tr(U_i U_j')/n, n) = 0
        refute "open": limit(sum(i in 1..N, tr(G_i) tr(inv(G_i)))/n, n) = 0
        refute "open": limit(tr(G_1^2)/n, n) = 0 if tr(G_1) = n
        refute "open": limit(tr(S)/n, n) = 0 if det(S) = 1
        refute "open": limit(tr(S)/n, n) = 0 if opnorm(I - S) = 1/2
        refute "open": limit(tr(F F')/n, n) = 0 if F F' >= I
        refute tr(prod(j in 1..t, I + j S)) lesssim 1 as n -> infinity
        refute "open": tr(K_1) lesssim 1 as n -> infinity"#
    ));
}

const TIED: &str = "dim n, k, N, t; scalar c, x; vector b[n], v[n], u[k]; matrix A[n, n], F[n, k]
    matrix S[n, n] positive; matrix P[n, n] projection; matrix M[n, n] positive bounded; matrix Z[k, k] positive
    matrix G_i[k, k] positive for i in 1..n\n";

#[test]
fn a_hypothesis_must_survive_growth() {
    hold(&format!(
        r#"{TIED}
        claim limit(tr(S^2)/n, n) = 0 if c tr(S) <= 1, c S <= I
        claim limit((b' S b + tr(A))/n, n) = 0 if 2 I <= S, S <= 3 I
        claim limit(b' S b/n, n) = 0 if S = I + v v'
        claim limit(b' A b/n, n) = 0 if A = b v'
        claim limit(k tr(P)/n, n) = k if tr(P) = n - k
        claim limit(F' F/n, n) = Z if F' F = n Z
        claim limit(tr(S)/n^2, n) = c if tr(S) = c n^2
        refute "open": limit(k/n, n) = 0 if F F' = S
        refute "open": limit(1/n, n) = 0 if b b' > 0
        refute "open": limit(tr(Z)/n, n) = 0 if F F' >= I, Z >= I
        refute "open": limit(N/n, n) = 0 if F F' >= I, N >= k
        refute "open": limit(F' F/n, n) = 0 if F u = ones
        refute "open": limit(sum(i in 1..n, G_i)/n, n) = 0 if sum(i in 1..n, inv(G_i)) = I
        refute "open": limit(tr(P)/n, n) = 0 if tr(P S) = tr(S)
        refute "open": limit(tr(S)/n, n) = 0 if tr(S^2) >= tr(S), S <= I
        refute "open": limit(c/n, n) = 0 if c tr(P) = n^2
        refute "open": limit(c/n, n) = 0 if tr(S) = n^2, tr(S^2) = c n"#
    ));
}

#[test]
fn centring_scaling_and_bounds_on_higher_traces_survive_growth() {
    hold(&format!(
        r#"{TIED}
        claim limit(F' F/n, n) = 0 if F' ones = 0
        claim limit(F' F/n, n) = I if F' ones = 0, F' F = n I
        refute "open": limit(c/n, n) = 0 if b' ones = c, b' b = n, b' v = n, v' v = c
        claim limit((b' ones + b' b)/n, n) = 0 if b' ones = 1
        refute "open": limit(b' b/n, n) = 0 if (b - ones)' (b - ones) <= 1
        refute "open": limit(b' b/n, n) = 0 if b = ones v' v, v' ones = 1
        claim limit(n tr(S^2), n) = c^2 if S = c I/n
        refute "open": limit(c/n, n) = 0 if S = (c - n) I
        refute "open": limit(c/n, n) = 0 if tr(S^2) = c n, S = n I
        refute "open": limit(b' b, n) = b' b if S = I - n b b'
        claim limit(tr(S^2)/n, n) = 0 if tr(S) = 1, tr(S^2) <= 1/2
        claim "open": limit(tr(S^2)/n, n) = 0 if tr(S) = 1, tr(S^2) >= 1
        claim "open": limit(tr(S)/n, n) = 0 if tr(S) <= 1, tr(S^2) = 1"#
    ));
}

#[test]
fn a_hypothesis_that_is_not_assumed_may_not_move() {
    hold(&format!(
        r#"{TIED}
        claim limit(tr(Z)/n, n) = 0 if opnorm(Z) >= 1
        refute "open": limit(Z/n, n) = 0 if opnorm(Z) >= n
        claim "open": tr(Z) lesssim x if opnorm(Z) = x as x -> 0
        claim "open": limit(tr(M)/n, n) = 0 if opnorm(M) = 1/n
        refute "open": diff(limit(c^2/n, n), c) = 0 if c >= tr(Z), Z >= tr(S) I, S >= I"#
    ));
}

#[test]
fn the_size_may_hide_in_a_function_or_a_domain() {
    hold(&format!(
        r#"{TIED}
        refute limit(b' (I + ones ones')^t b/n, n) = 0
        refute "open": limit(sqrt(c - tr(S))^2 + tr(S), n) = c if S >= I
        refute "open": sqrt(9 - tr(M))^2 + tr(M) asymp 1 as n -> infinity"#
    ));
    let judgement = judged(&format!("{TIED} claim limit(sum(i in 1..n, G_i)/n, n) = 0"));
    assert_eq!(judgement.condition.unwrap(), "sum(j in 1..n, G_j) held fixed as n grows");
}

#[test]
fn a_condition_on_what_is_varied_still_binds_held_traces() {
    hold(
        r#"dim n; scalar c; matrix S[n, n] positive
        claim diff(limit(c^2 + c tr(S)/n, n), c) = 2 c if c >= 0
        refute "open": diff(limit(c tr(S)/n, n), c) = 0 if S >= c I, c > 0
        refute "open": diff(limit(c tr(S)/n, n), c) = 0 if tr(S) = c n, c > 0"#,
    );
}

#[test]
fn a_trace_that_is_compared_with_the_size_is_held_too() {
    hold(&format!(
        r#"{HELD}
        refute "open": limit(sign(tr(S) tr(inv(S)) - n), n) = -1
        refute "open": sign(tr(S) - n) ~ -1 if S >= 2 I as n -> infinity
        refute "open": limit(tr(S)/n, n) = 0 if tr(inv(S)) <= n
        claim "open": limit(0 sqrt(tr(S) + tr(inv(S)) - n), n) = 0"#
    ));
    let judgement = judged(&format!("{HELD} claim limit(sign(tr(S) - n), n) = -1"));
    assert!(judgement.condition.unwrap().contains("tr(S) held fixed as n grows"));
    let judgement = judged(&format!("{HELD} claim limit(log(n tr(S) + 2)/log(n), n) = 1"));
    assert_eq!(judgement.condition.unwrap(), "tr(S) held fixed as n grows");
}

#[test]
fn a_limit_beyond_powers_is_read_from_the_leading_term() {
    hold(
        r#"dim n, t; scalar c; random g[n] ~ Normal
        claim limit((1 + c/t)^t, t) = exp(c)
        refute limit((1 + 1/t)^t, t) = 1
        claim limit(t! exp(t)/(t^t sqrt(t)), t) = sqrt(2 pi)
        claim limit(c 100^t/t!, t) = 0
        refute limit(t!/2^t, t) = 0
        refute limit(t^t/2^t, t) = 0
        claim limit(Var[norm(g)], n) = 1/2
        claim log(t!) = t log(t) - t + O(log(t))
        refute log(t!) = t log(t) - t + O(1) as t -> infinity
        claim log(t) -> infinity as t -> infinity
        refute "open": limit(c t!, t) = 0"#,
    );
}

#[test]
fn a_slow_limit_is_not_contradicted() {
    let claim = statement("dim n; claim limit(log(n)/n^(1/10), n) = 0");
    let judgement = judge(&claim, &Sampling { seed: 1, samples: None }, true, &Budget::ample());
    assert_eq!(judgement.verdict, Verdict::Proved);
    assert_eq!(judgement.monte_carlo.unwrap().status, Some(Agreement::Inconclusive));
}

#[test]
fn a_limit_prints_with_trbar() {
    let judgement = judged(&format!("{BOUNDED} derive limit(tr(S)^2/n^2 + tr(D^2)/n, n)"));
    let value = judgement.value.unwrap();
    assert!(value.text().contains("trbar(S)^2") && value.text().contains("trbar(D^2)"), "{}", value.text());
    assert!(value.latex().contains(r"\overline{\operatorname{tr}}(S)"));
    assert!(judgement.condition.unwrap().contains("trbar(S) held fixed as n grows"));
}

#[test]
fn rational_functions_follow_the_law() {
    hold(&format!(
        "{WISHART}
        claim limit(E[trbar(R)], n) = m where N = gamma n
        claim limit(E[trbar(R^3)], n) = diff(diff(m, lambda), lambda)/2 where N = gamma n
        claim limit(E[trbar(R)], N) = (sqrt(5) - 1)/2 where n = N, lambda = 1
        claim limit(E[trbar(R)^2], n) = m^2 where N = gamma n
        claim limit(E[b' R b + trbar(S R)], n) = m (b' b + trbar(S)) where N = gamma n
        claim limit(E[tr(inv(X' X/N + lambda I))]/n, n) = m + (gamma - 1)/lambda where N = gamma n
        claim limit(E[trbar(R X pinv(X))], n) = m - (1 - gamma)/lambda where N = gamma n if gamma < 1
        refute limit(E[trbar(R X pinv(X))], n) = m where N = gamma n
        claim limit(E[trbar(R inv(W))], n) = (gamma/(gamma - 1) - m)/lambda where N = gamma n if gamma > 1
        claim limit(E[trbar(inv(X X' + lambda I))], n) = (1 - gamma)/lambda where N = gamma n if gamma < 1"
    ));
}

#[test]
fn the_law_says_nothing_of_poles_on_the_spectrum_or_of_later_terms() {
    hold(&format!(
        r#"{WISHART}
        refute "open": limit(E[trbar(inv(W - 100 I))]/n, n) = 0 where N = 2 n
        refute "open": limit(E[trbar(R inv(W))]/n, n) = 0 where N = n + 5
        refute "open": limit(E[tr(R)] - n m, n) = 0 where N = gamma n
        refute "open": limit(Var[tr(R)], n) = 0 where N = gamma n
        refute "open": limit(E[trbar(R X' X/N)], n) = 1 - lambda limit(E[trbar(R)], n) where N = n
        refute "open": limit(E[trbar(S R S R)], n) = trbar(S^2) m^2 where N = gamma n
        refute "open": limit(E[trbar(inv(W + (1 + z^2) I))], n) = 1 where N = n"#
    ));
}
