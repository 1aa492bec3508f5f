//! What is made inside `limit`, `series`, `diff`, `argmin` and `sum` leaves only by their own rules.

use super::{hold, judged};

#[test]
fn a_rule_does_not_outlive_its_hypothesis() {
    hold(
        "matrix F[n, N]; vector v[N]; scalar s
        refute F' inv(F F') F = limit(inv(F' F) F' F, n)
        refute v' F' inv(F F') F v + 0 tr(limit(inv(F' F) F' F, n)) = v' v
        refute X' inv(Q) X = series(E[inv(X' X) X' X], n, 1)
        claim limit(inv(F' F) F' F, n) = I if n >= 1
        refute sqrt(s^2) + 0 argmin(sqrt(s)^2 (s - 2), s) = s
        refute sqrt((n - 5)^2) + 0 limit(sqrt(n - 5)/n, n) = n - 5",
    );
}

#[test]
fn a_condition_inside_does_not_narrow_the_range_outside() {
    hold(
        "dim k; scalar s, t; matrix F[n, N]
        refute argmin((2 n - 5) s^2 - 2 s, s) = 1/(2 n - 5) if n <= 4
        claim argmin((2 n - 5) s^2 - 2 s, s) = 1/(2 n - 5)
        refute argmin((n - 2)^2 (s - 1)^2, s) = 1 if n >= 1
        refute argmin(t (s - 1)^2, s) = 1 if t >= 0
        claim argmin(t s^2 - 2 s, s) = 1/t if t >= 0
        refute argmin(t s^2 - 2 s, s) = 1/t if t > -1/1000
        refute limit(n N (N - 1)/(n N (N - 1) + 1), n) = 1 if N >= 1
        refute limit(((N k - 6) n + 1)/((N k - 6) n + 2), n) = 1
        claim limit(((N k - 1) n + 1)/((N k - 1) n + 2), n) = 1 if N >= 2
        refute sqrt((n - N)^2) = n - limit(tr(pinv(F) F), n) if n >= 1
        claim limit(E[tr(Q^-1)], n) = 1/(k - 1) where N = k n",
    );
}

#[test]
fn where_a_leading_coefficient_vanishes_the_claim_is_judged_too() {
    hold(
        "dim k; scalar s, t
        refute series((N - 1) n + 1, n, 1) = (N - 1) n
        claim series((N - 1) (n + 1), n, 1) = (N - 1) n
        refute series((N - k^2) n + 1, n, 1) = (N - k^2) n
        refute series((s - 1/300) n + 1, n, 1) = (s - 1/300) n if 0 < s < 1
        refute series((s^2 - 2) n + 1, n, 1) = (s^2 - 2) n if s > 0
        claim series((s^2 - 2) n + 1, n, 1) = (s^2 - 2) n if s > 2
        claim series(s n + s, n, 1) = s n if s > -1
        claim limit(n/(s n + 1), n) = 1/s if s > -1
        refute limit(s n, n) = 0 if s >= 0
        refute series((tr(B)^2 - tr(B^2)) N + 1, N, 1) = (tr(B)^2 - tr(B^2)) N",
    );
}

#[test]
fn limits_go_through_roots_and_inverses() {
    hold(
        "dim k; matrix S[k, k] positive; matrix G[k, k]; scalar s; scalar t positive
        claim limit(sqrt(n^2 + n) - n, n) = 1/2
        refute limit(sqrt(n^2 + n) - n, n) = 0
        claim limit(sqrt(n) (sqrt(n + t) - sqrt(n)), n) = t/2
        claim series(sqrt(n^2 + 1), n, 3) = n + 1/(2 n) - 1/(8 n^3)
        claim series(sqrt(n + 1), n, 2) = sqrt(n) + 1/(2 sqrt(n))
        claim limit(sqrt((s - n)^2)/n, n) = 1
        refute limit(sqrt(s^2 n^2 + 1)/n, n) = s
        claim limit(n (inv(S + G/n) - inv(S)), n) = -inv(S) G inv(S)
        claim limit(n inv(G + n I), n) = I
        claim limit(sqrt(S + I/n), n) = sqrt(S)",
    );
}

#[test]
fn a_derivative_is_taken_before_its_variable_is_fixed() {
    hold(
        "scalar s, t
        claim diff(s^2, s) = 6 if s = 3
        claim diff(s t, s) = s if t = s
        refute diff(s t, s) = 2 s if t = s
        claim diff(sqrt(s^2), s) = 1 if s > 0
        refute diff(sqrt(s^2), s) = 1 if s > -1
        claim diff(diff(s^2 t, t), s) = 2 t where s = t
        refute diff(1/s, s) = 0 where s = 0 if n >= 1",
    );
}

#[test]
fn a_function_may_vary_its_argument_or_hold_it_fixed() {
    hold(
        "scalar s, t
        let D(u) = diff(log(u), s); let prox(u) = argmin((s - u)^2 + s^2, s); let gap(u) = u^2 - min(s^2 + 1, s)
        let slope(s, u) = diff(u s^2, s); let mean(u) = limit(E[(u' x)^2 x' x]/n, n)
        claim D(exp(s^2)) = 2 s
        claim prox(prox(t)) = t/4
        claim gap(s) = s^2 - 1
        claim slope(s, t) = 2 s t
        claim mean(ones_n/sqrt(n)) = 1",
    );
}

#[test]
fn the_indices_of_a_sum_are_bound() {
    hold(
        "dim M; random u_i[n], v_i[n] ~ Normal for i in 1..N; random y_j[n] ~ Normal for j in 1..M
        claim sum(i in 1..N, sum(j in 1..M, (u_i' y_j)^3)) = sum(j in 1..M, sum(i in 1..N, (u_i' y_j)^3))
        claim sum(i in 1..N, sum(j in 1..N, (u_i' v_j)^3 u_i)) = sum(i in 1..N, sum(j in 1..N, (u_j' v_i)^3 u_j))
        refute sum(i in 1..N, sum(j in 1..N, (u_i' v_j)^3 u_i)) = sum(i in 1..N, sum(j in 1..N, (u_j' v_i)^3 u_i))",
    );
}

#[test]
fn each_hypothesis_of_the_calculation_is_printed() {
    for (statement, condition) in [
        ("claim pinv(A C) = pinv(C) pinv(A)", "A has full rank, C has full rank"),
        ("claim limit(tr(B)/n, n) = 0", "tr(B) held fixed as n grows"),
        ("scalar s; claim series(s n + 1, n, 1) = s n", "s != 0"),
        ("scalar s; claim sqrt(s - 1)^2 = s - 1", "s - 1 >= 0"),
        ("claim pinv(b) b = 1", "b' b > 0"),
        ("dim k; matrix S[k, k] symmetric; claim limit(inv(S + I/n) S, n) = I", "S has full rank"),
    ] {
        assert_eq!(judged(statement).condition.as_deref(), Some(condition), "{statement}");
    }
    assert_eq!(judged("scalar s; claim s inv(A) A/s = I").condition, None);
}

#[test]
fn only_an_open_hypothesis_holds_near_the_point_of_a_derivative() {
    hold(
        "scalar s; matrix K[n, n] skew
        claim diff(s K, s) = K if I + s K > 0
        refute diff(s K, s) = 0 if I + s K > 0
        claim diff(s (A - A') + C - C', s) = A - A' if s A + C > 0
        refute diff(sqrt(s^2), s) = 1 where s = 0 if sqrt(s) < 1
        refute diff(sqrt(s^2), s) = 1 if sqrt(s) < 1
        claim diff(sqrt(s^2), s) = 1 if 0 < sqrt(s) < 1
        refute argmin((s - 1)^2 - s tr(K K), s) = 1 if I + s K > 0
        claim diff(limit(E[norm(pinv(X))^2], n), s) = -1/(s - 1)^2 where N = s n if s > 1",
    );
}

#[test]
fn a_corner_in_a_stated_range_is_judged() {
    hold(
        "scalar s, t
        refute diff(sqrt(s^2), s) = 1 if s >= 0
        refute diff(sqrt(s^2), s)^2 = 1 if s > -1
        refute diff(sqrt(s^2), s) = 1 where s = t^2 if t < 1
        claim diff(s sqrt(s^2), s) = 0 where s = 0
        claim diff(s sqrt(s^2), s) = 2 s if s >= 0
        claim diff(sqrt(s), s) = 1/(2 sqrt(s)) if s >= 0
        refute \"open\": diff(diff(s sqrt(s^2), s), s) = 2 if s >= 0",
    );
}

#[test]
fn traces_are_held_fixed_only_where_they_can_be() {
    hold(
        "scalar s; matrix S[n, n], M[n, n] positive; matrix P[n, n] projection; matrix K[n, n] skew
        refute \"open\": tr(S) = O(1) if S >= I as n -> infinity
        claim \"open\": tr(S) -> infinity if S >= I as n -> infinity
        refute \"open\": limit(s/n, n) = 0 if s = tr(S), S > I
        refute \"open\": limit(N/n, n) = 0 if tr(S) = N, S > I
        refute \"open\": limit(tr(S) tr(inv(S))/n^2, n) = 0
        refute \"open\": limit(tr(inv(S))/n, n) = 0 if tr(S) = 1
        refute \"open\": limit(tr(inv(S))/n, n) = 0 if S <= I
        refute \"open\": limit(tr(S)/n, n) = 0 if S S >= S
        refute \"open\": limit(tr(M)/n, n) = 0 if tr(S) = n, M >= S
        refute \"open\": limit(c'c/n, n) = 0 if b'b = n, c c' = b b'
        refute \"open\": limit(tr(P)/n, n) = 0 if P > 0
        refute \"open\": limit(tr(P inv(P) P)/n, n) = 0
        refute \"open\": limit(tr(pinv(K) K)/n, n) = 0
        claim limit(tr(S)/n, n) = 0 if S <= I
        claim limit(tr(S M)/n, n) = 0 if S M = M S
        claim limit(tr(inv(S) M)/n, n) = 0
        claim limit(b' S b/n, n) = 0 if S >= I
        claim limit(tr(M)/n, n) = 0 if S >= I
        claim limit(tr(S)/n, n) = s if tr(S) = s n",
    );
    for statement in [
        "scalar s; claim limit(s/n, n) = 0 if s = tr(B)",
        "claim tr(B) -> infinity as n -> infinity",
        "claim tr(B) = o(1) as n -> infinity",
    ] {
        assert_eq!(judged(statement).condition.as_deref(), Some("tr(B) held fixed as n grows"), "{statement}");
    }
}

#[test]
fn sums_of_entries_and_powers_grow_as_traces_do() {
    hold(
        "dim t, k; matrix S[n, n] positive; matrix U[n, n] orthogonal; matrix F[n, k]
        refute \"open\": limit(ones' S ones/n, n) = 0 if S >= I
        refute \"open\": limit(ones' (S + inv(S)) ones/n, n) = 0
        refute \"open\": limit(ones' sqrt(I + S) ones/n, n) = 0
        refute \"open\": limit(tr(S .* S)/n, n) = 0 if S >= I
        refute \"open\": limit((tr(inv(S)) + tr(S .* S))/n, n) = 0
        refute \"open\": tr(S .* S) lesssim 1 if S >= I as n -> infinity
        refute \"open\": limit(tr(S)/n, n) = 0 if det(S) = 1
        refute \"open\": limit(tr(S)/n, n) = 0 if 2 opnorm(S - I) <= 1
        refute limit(tr(U^t (U^t)')/n, n) = 0
        refute \"open\": limit(tr(F F')/n, n) = 0 if F F' >= I
        refute \"open\": limit(k/n, n) = 0 if F F' >= I
        claim limit(k/n, n) = 0 if F F' <= I
        refute limit(tr(A^(t - 1))/n, n) = 0
        claim limit(tr(A^(t - 1))/n, n) = 0 if t >= 2
        claim limit(ones' S ones/n, n) = 0
        claim limit(ones' S b/n, n) = 0 if S >= I
        claim limit(tr(S .* S)/n, n) = 0 if S <= I
        claim \"open\": limit(b' (S .* S) b/n, n) = 0 if S >= I",
    );
}

#[test]
fn each_side_of_a_pseudo_inverse_keeps_its_own_rank() {
    let condition = judged("matrix F[n, N]; claim pinv(F') = pinv(F)'").condition.unwrap();
    assert!(condition.split("; or ").all(|part| part.matches("full rank").count() == 1), "{condition}");
}

#[test]
fn a_range_that_is_judged_in_parts_keeps_its_proviso() {
    let judgement = super::judged("dim T; claim series(sqrt(n N - 2)^2, T, 1) = n N - 2");
    assert_eq!((judgement.verdict, judgement.condition.as_deref()), (super::Verdict::Proved, Some("n N - 2 >= 0")));
    super::hold("scalar p positive; vector c[n]\nclaim \"open\": N/N b' c = 0 where N = p n if n = 1, b' c = 0");
}

#[test]
fn a_dimension_that_grows_passes_any_fixed_scalar() {
    hold("scalar s\nclaim limit((abs(n - s) - n + s) 2^n, n) = 0");
}

#[test]
fn special_values_can_make_a_random_form_singular() {
    let setting = "scalar s, a; scalar q semidefinite; vector v[n], u[n]; matrix R[n, n] semidefinite
        matrix S[n, n] positive; random g ~ Normal; random z ~ Normal(0, q); random x[n], w[n], y[N] ~ Normal
        random X[N, n] ~ Normal(0, I, R); random Y[N, n] ~ Normal(0, I, S)\n";
    hold(&format!(
        "{setting}
        refute \"open\": E[min((a v' x - 1)^2, a)] = 0 if v' v <= 1
        claim E[min((a v' x - 1)^2, a)] = 0 if v' v = 1
        claim min((v' u - 1)^2, u) = 0 if n > 1, v' v = 1
        refute \"open\": E[g | z g, z] = g if q <= 1
        claim E[g | z g, z] = g if q > 0
        refute \"open\": tr(Var[w | X w, X]) = n - N if N <= n, tr(R) <= 1
        claim tr(Var[w | Y w, Y]) = n - N if N <= n, tr(S) <= 1"
    ));
    let claimed = |claim: &str| judged(&format!("{setting}claim {claim}"));
    assert_ne!(claimed("min((v' u - 1)^2, u) = 0 if n > 1, v' v <= 1").verdict, super::Verdict::Proved);
    let condition = |claim: &str| claimed(claim).condition.unwrap_or_default();
    assert_eq!(condition("min((a s g - 1)^2, a) = 0"), "s != 0");
    assert_eq!(condition("E[g | z g, z] = g"), "q > 0");
    assert_eq!(condition("E[min(norm(y - Y u)^2, u)] = N - n if N > n"), "N > n");
    assert!(condition("E[min(norm(y - X u)^2, u)] = N - n if N > n").contains('X'));
    assert!(condition("min(norm(y - X u)^2, u) = 0 if N < n").contains('X'));
    assert_eq!(condition("min(norm(y - Y u)^2, u) = 0 if N < n"), "n > N");
    hold("matrix F[N, n]; vector y[N], w[n]\nclaim min(norm(y - F w)^2, w) = 0 if N < n");
}

#[test]
fn an_index_around_a_call_takes_no_parameter() {
    hold(
        "scalar a_i for i in 1..N
        let g(j) = a_j; let entry(i, j) = A_{i,j}; let h_j = a_j g(1); let w_0 = 0; let w_{j+1} = w_j + g(j + 1)
        claim sum(j in 1..N, g(1)) = N a_1
        claim sum(j in 1..2, g(j + 1)) = a_2 + a_3
        claim sum(i in 1..2, sum(j in 1..1, entry(j, i))) = A_{1,1} + A_{1,2}
        claim h_2 = a_1 a_2
        claim w_2 = a_1 + a_2",
    );
}

#[test]
fn a_mean_in_a_let_keeps_its_random_index() {
    hold(
        "scalar a_i for i in 1..N; random k ~ Uniform(1..N)
        let m = E[a_k]; let u = E_{j ~ Uniform(1..N)}[a_j]; random y_k ~ Normal(m, 1) for k in 1..N
        claim sum(k in 1..N, (a_k - m)^2) = N Var[a_k]
        refute sum(k in 1..N, (a_k - m)^2) = 0
        claim sum(j in 1..N, u a_j) = N m^2
        claim E[y_1] = m
        let d_j = a_j - E_{j ~ Uniform(1..N)}[a_j]
        claim d_1 = a_1 - m
        let weight = a_l^2; random l ~ Weighted(1..N, weight)
        claim E[a_l] = E[a_k^3]/E[a_k^2]",
    );
}

#[test]
fn a_law_in_a_subscript_sees_those_before_it() {
    hold(
        "scalar p; random y ~ Normal(p, 1); let f(u) = E_{p ~ Normal}[p^2 u]
        claim E_{p ~ Normal, z ~ Normal(p, 1)}[z^2] = 2
        claim E_{x ~ Normal(b, I), v ~ Normal(x, I)}[v v'] = 2 I + b b'
        claim E[f(y)] = p",
    );
}

#[test]
fn a_start_of_zero_has_its_shape_inside_a_recursion() {
    hold(
        "let w_0 = 0; let w_{s+1} = w_s + b; let v_0 = 0; let v_{s+1} = v_s + tr(I + w_0 w_0')
        let u_0 = 0; let u_{s+1} = u_s + tr(I + u_0 u_0') b
        claim v_1 = n
        claim u_1 = n b",
    );
}

#[test]
fn a_mean_tells_a_member_from_its_family_and_from_a_new_variable() {
    hold(
        "random z_i ~ Normal for i in 1..N
        let g(i) = E_{z_i}[z_1^2 + z_2^2]; let h(i) = E[z_1 + z_2 | z_i]; let m = E_{z_i}[z_i^2 z_1^2]
        claim g(1) = 1 + z_2^2
        claim h(1) = z_1
        claim sum(i in 1..N, m) = 3 + (N - 1) z_1^2
        claim E_{z_0 ~ Normal, z_{N+1} ~ Normal, z ~ Normal}[(z_0 + z_{N+1} + z + z_1)^2] = 3 + z_1^2
        let w_0 = 1; let w_{s+1} = E_{x ~ Normal}[x' x w_s]
        claim E_{x ~ Normal}[x' x w_2] = n^3",
    );
}
