//! Inequalities and tail bounds, each beside a false one that is close to it.

use super::{hold, judged};

const SETTING: &str = "
        dim n, N, k
        scalar x, y, z
        scalar a, b, c, lambda, eta, mu, L, t, sigma positive
        vector u[n], v[n], w[n]
        matrix A[n,n], C[n,n], M[N,n]
        matrix B[n,n], D[n,n] symmetric
        matrix S[n,n], T[n,n] positive
        matrix P[n,n] projection
        matrix U[n,k] orthonormal
        random g[n], X[n,N], h ~ Normal
        random s_i ~ Rademacher for i in 1..N
        random p_i ~ Uniform(-1, 1) for i in 1..N
";

fn holds(statements: &str) {
    hold(&format!("{SETTING}{statements}"));
}

#[test]
fn polynomials_and_roots() {
    holds(
        r#"
        claim x^2 + y^2 + z^2 >= x y + y z + z x
        claim a + b >= 2 sqrt(a b)
        claim a^3 + b^3 + c^3 >= 3 a b c
        claim a/b + b/c + c/a >= 3
        claim a/(b+c) + b/(a+c) + c/(a+b) >= 3/2
        claim x^4 - 3 x + 5/2 > 0
        claim abs(x + y) <= abs(x) + abs(y)
        claim abs(abs(x) - abs(y)) <= abs(x - y)
        claim sqrt(a + b) < sqrt(a) + sqrt(b)
        claim 3 x + 4 y <= 5 if x^2 + y^2 <= 1
        claim "open": x^4 y^2 + x^2 y^4 + 1 >= 3 x^2 y^2
        refute x^4 - 3 x + 2 > 0
        refute a + b > 2 sqrt(a b)
        refute a (1 - a) <= 0.24999
        refute a (1 - a) < 1/4
        refute (n - 500) (N - 700) >= -10^9
        refute (n - 77)^2 u'u >= u'u
        claim (n - 7) (n - 8) x^2 >= 0
        refute 1/(n - 1) >= 0 if n >= 1
        "#,
    );
}

#[test]
fn exponentials_logarithms_and_powers() {
    holds(
        r#"
        claim exp(x) >= 1 + x
        claim exp(x) <= 1 + x + x^2 if x <= 1
        claim exp(-a) <= 1/(1+a)
        claim log(a) <= a - 1
        claim log(1 + a) >= a/(1 + a)
        claim log(1 + a) >= a - a^2/2
        claim a log(a/b) >= a - b
        claim a log(a/b) + (1-a) log((1-a)/(1-b)) >= 0 if a < 1, b < 1
        claim log((a+b)/2) >= (log(a) + log(b))/2
        claim exp((x+y)/2) <= (exp(x) + exp(y))/2
        claim exp(-n a^2/2) <= b if n a^2 >= 2 log(1/b)
        claim (1 - a)^N <= exp(-a N) if a <= 1
        claim (1 + a)^N >= 1 + N a
        claim (1 - a)^N <= 1 if a <= 1
        claim (1 - a)^(2N) <= 1 if a <= 2
        claim log(a) <= 2 (sqrt(a) - 1)
        claim a x <= exp(x) + a log(a) - a
        refute exp(x) > 1 + x
        refute exp(x) <= 1 + x + x^2
        refute (1 - a)^N <= 1 if a <= 2.001
        refute log(1 + x) >= x - x^2/2 if x > -1
        "#,
    );
}

#[test]
fn norms_and_traces() {
    holds(
        r#"
        claim (u'v)^2 <= u'u v'v
        claim norm(u + v) <= norm(u) + norm(v)
        claim ||u + v + w||^2 <= 3 (||u||^2 + ||v||^2 + ||w||^2)
        claim (u'u)^2 <= u'S u u' S^-1 u
        claim 2 u'v <= u' S u + v' S^-1 v
        claim u' B u <= opnorm(B) u'u
        claim norm(A u) <= norm(A) norm(u)
        claim opnorm(A C) <= opnorm(A) opnorm(C)
        claim opnorm(A + C) <= opnorm(A) + opnorm(C)
        claim opnorm(A) <= norm(A)
        claim tr(S T) <= tr(S) tr(T)
        claim tr(S T) > 0
        claim tr(S^2) <= tr(S)^2
        claim tr(A^2) <= tr(A'A)
        claim tr((B D)^2) <= tr(B^2 D^2)
        claim tr(S^2)^2 <= tr(S) tr(S^3)
        claim tr(S) + tr(S^-1) >= 2 n
        claim tr(S (S + lambda I)^-1) < n
        refute u'u > 0
        refute tr(B^2) <= tr(B)^2
        refute tr(S T) <= tr(S) tr(T)/n
        refute opnorm(A) <= 0.999 norm(A)
        refute u' B u <= tr(B) u'u
        "#,
    );
}

#[test]
fn the_loewner_order() {
    holds(
        r#"
        claim log(det(S)) <= tr(S) - n
        claim opnorm((S + lambda I)^-1) <= 1/lambda
        claim lambda S (S + lambda I)^-2 <= I/4
        claim opnorm((M'M + lambda I)^-1 M') <= 1/(2 sqrt(lambda))
        claim M (M'M + lambda I)^-1 M' <= I
        claim M (M'M)^-1 M' <= I if N >= n
        claim P <= I
        claim U U' <= I
        claim T^-1 <= S^-1 if S <= T
        claim B D + D B <= B^2 + D^2
        claim (S + u u')^-1 <= S^-1
        claim u' (S + u u')^-1 u < 1
        claim opnorm(I - eta S) <= 1 - eta mu if S >= mu I, S <= L I, eta L <= 1
        claim ||(I - eta S)^k u||^2 <= ||u||^2 if S <= L I, eta L <= 2
        claim S^2 <= S if S <= I
        refute S T + T S >= 0 I
        refute S^2 <= T^2 if S <= T
        claim opnorm((M'M + a I)^-1) <= 1/a
        refute P < I
        refute lambda S (S + lambda I)^-2 <= I/4.001
        claim A C' + C A' <= A S A' + C S^-1 C'
        claim ((S + T)/2)^-1 <= (S^-1 + T^-1)/2
        "#,
    );
}

#[test]
fn sums_and_means() {
    holds(
        r#"
        claim (u'v)^2 <= n sum(i in 1..n, u_i^2 v_i^2)
        claim sum(i in 1..n, u_i^4) <= (u'u)^2
        claim sum(i in 1..n, abs(u_i)) <= sqrt(n) norm(u)
        claim sum(i in 1..n, B_ii^2) <= tr(B^2)
        claim u_1^2 <= u'u
        claim E[norm(g)] <= sqrt(n)
        claim E[norm(g)] >= n/sqrt(n+1)
        claim E[log(g'g)] < log(n)
        claim E[abs(h)] <= 4/5
        claim E[(g'S g)^2] <= 3 E[g' S g]^2
        claim E[X X' S X X'] >= N^2 S
        claim E[inv(X X')] >= I/N if N > n + 1
        refute (u'v)^2 <= sum(i in 1..n, u_i^2 v_i^2)
        refute E[abs(h)] <= 0.797
        random e ~ Noise(sigma^2)
        claim E[e^4] >= sigma^4
        refute E[e^4] >= 2 sigma^4
        refute E[inv(X X')] >= I/N if N > n
        refute E[(g'S g)^2] < 3 E[g' S g]^2
        "#,
    );
}

#[test]
fn tail_bounds() {
    holds(
        r#"
        claim Pr[h >= t] <= exp(-t^2/2)
        claim Pr[abs(h) >= t] <= 3/t^4
        claim Pr[abs(g'g - n) >= t] <= 2n/t^2
        claim Pr[g'g <= n - t] <= 2n/(2n + t^2)
        claim Pr[g'g >= 2n] <= 2/n
        claim Pr[g'g < n/a] >= 1 - a
        claim Pr[norm(g) >= t] <= n/t^2
        claim 1 - Pr[g'g >= t] >= 1 - n/t
        claim Pr[sum(i in 1..N, s_i) >= t] <= exp(-t^2/(2N))
        claim Pr[abs(sum(i in 1..N, p_i))/N >= t] <= 2 exp(-N t^2/2/(1/3 + t/3))
        refute Pr[abs(h) >= t] <= exp(-t^2/2)/2
        claim Pr[h > 0] >= 1/2
        random R[n, N] ~ Rademacher
        claim Pr[opnorm(R R'/N - I) >= t] <= 2 n exp(-N t^2/2/(n (1 + t/3)))
        claim Pr[opnorm(X X'/N - I) >= t] <= n (n + 1)/(N t^2)
        refute "open": Pr[s_1 >= x] <= 0 if x >= 1
        claim Pr[s_1 > x] <= 0 if x >= 1
        "#,
    );
}

#[test]
fn a_tie_of_probability_zero_refutes_nothing() {
    holds(
        "claim g'g > 0\nclaim X X' > 0 I if N >= n\nrefute (s_1 + s_2)^2 > 0\nrefute X X' > 0 I\nrefute \"open\": (g'u)^2 > 0",
    );
}

#[test]
fn a_reason_names_its_theorem() {
    let reason = |claim: &str| judged(&format!("{SETTING}claim {claim}")).reason.unwrap_or_default();
    assert!(reason("Pr[g'g >= n + t] <= 2 n/(2 n + t^2)").starts_with("Cantelli's"));
    assert!(reason("(u'v)^2 <= u'u v'v").ends_with("By Cauchy-Schwarz, (u' u) (v' v) - (u' v)^2 >= 0."));
}

#[test]
fn a_point_that_meets_a_hypothesis_only_in_floating_point_is_no_witness() {
    for kind in ["claim", "refute", "test"] {
        let setting = "dim n, N, T; matrix S[n, n] positive; matrix R[n, n] positive; matrix W[n, n] positive";
        let text = format!("{setting}; {kind} 0 I >= (R^-1)^-1 - (W S W)^-1 if W S W <= 1 R^-1");
        assert_ne!(judged(&text).verdict, super::Verdict::Refuted, "{kind}");
    }
}

#[test]
fn a_term_of_an_independent_sum_may_hold_another_sum() {
    holds("claim Pr[sum(i in 1..N, s_i sum(j in 1..n, u_j^2)) >= t] <= exp(-t^2/(2 N (u'u)^2))");
}

#[test]
fn only_what_is_real_is_ordered() {
    hold(
        r#"
        scalar s
        scalar z complex
        vector b[2] complex
        random h ~ Normal
        random y ~ ComplexNormal
        refute "open": z <= z + 1 if Re(z) > 0
        refute "open": Pr[h^2 >= 4] <= 1/2 + i s
        refute "open": Pr[y >= 0] <= 1
        claim z <= z + 1 if z > 0
        claim Pr[h^2 >= 4] <= z if z >= 1/4
        claim Pr[y' y > 4] <= 1/4 + b' b
        "#,
    );
}

#[test]
fn setting_the_trivial_bounds_aside_constrains_no_minimum() {
    holds(
        r#"
        refute "open": Pr[h^2 >= min(x^2 + 1/100, x)] < 11 - x if x <= 10.2
        claim Pr[h^2 >= min(x^2 + 4, x)] < 11 - x if x <= 10.2
        "#,
    );
}
