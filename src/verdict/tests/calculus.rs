//! Gradients, minimisers, solutions, and the branches of a closed form.

use super::{hold, judged};

#[test]
fn a_gradient_has_the_shape_and_the_kind_of_its_variable() {
    hold(
        "dim m; vector w[n], a[m]; matrix M[m, n], G[m, n], R[1, n]; matrix D[n, n] diagonal; matrix S[n, n] positive
        claim diff(w' A w + b' w, w) = (A + A') w + b
        refute diff(w' A w, w) = 2 A w
        claim diff(a' M b, M) = a b'
        claim diff(R b, R) = b'
        claim diff(tr(A B), B) = (A + A')/2
        refute diff(tr(A B), B) = A'
        claim diff(b' D c, D) = diag(b .* c)
        claim diff(tr(inv(S) A), S) = -inv(S) (A + A') inv(S)/2
        claim diff(norm(w), w) = w/norm(w)
        claim diff(tr(A A') + tr(C A), A) = C' where A = 0
        claim diff(tr(S S), S) = 2 B where S = B if B > 0
        claim diff(diff(norm(M w - a)^2, w), w) = 2 M' M
        refute diff(A w, w) = A'
        claim diff(M w, w) = M where n = 1",
    );
}

#[test]
fn derivatives_go_through_entries_and_means() {
    hold(
        "dim m; vector w[n]; matrix M[m, n], G[m, n]; matrix S[n, n] positive; random z[n] ~ Normal(w, S)
        claim diff(sum(i in 1..n, w_i^3), w) = 3 w .* w
        claim diff(w .* w, w) = 2 diag(w)
        claim diff(norm(G .* M)^2, M) = 2 G .* G .* M
        claim diff(tr(kron(A, C)), A) = tr(C) I
        claim diff(vec(G)' vec(M), M) = G
        claim diff(norm(diag(A))^2, A) = 2 diag(diag(A))
        claim diff(E[(x' A x)^2], A) = 2 tr(A) I + 2 A + 2 A'
        claim diff(E[z' B z], w) = 2 B w
        claim diff(E[z' A z], S) = (A + A')/2
        claim \"open\": diff(z' z, w) = 2 z",
    );
}

#[test]
fn a_function_is_no_constant() {
    hold(
        "scalar s; scalar t positive; vector w[n]; matrix S[n, n] positive
        claim diff(det(A), A) = det(A) inv(A)'
        claim diff(log(det(S)), S) = inv(S)
        claim diff(log(det(S + t I)), t) = tr(inv(S + t I))
        claim diff(log(1 + exp(b' w)), w) = b/(1 + exp(-b' w))
        claim diff(log(Gamma(t)), t) = digamma(t)
        claim diff(arcsin(s), s) = 1/sqrt(1 - s^2)
        claim diff(relu(s)^2, s) = 2 relu(s)
        claim diff(s sign(s), s) = 1 if s > 0
        claim diff(sum(i in 1..n, abs(w_i)), w) = sign(w)
        claim diff(norm(relu(w))^2, w) = 2 relu(w)
        refute \"open\": diff(sign(s), s) = 0 if s >= 0
        refute \"open\": diff(s sign(s)^2, s) = 0 where s = 0
        refute \"open\": argmin(s^2 - 2 sign(s - 1), s) = 0
        refute \"open\": solve(s = sign(s), s) = 0",
    );
}

#[test]
fn a_quadratic_is_least_at_its_vertex() {
    hold(
        "dim m; scalar t positive; vector w[n], y[N], v[m]; matrix F[N, n], M[m, n], G[m, N], R[1, n]
        matrix S[n, n] positive; matrix D[n, n] diagonal
        claim argmin(norm(y - F w)^2, w) = inv(F' F) F' y if N >= n
        refute argmin(norm(y - F w)^2, w) = pinv(F) y if N < n
        claim min(norm(y - F w)^2, w) = 0 if N < n
        claim min(norm(y - F w)^2 + t w' w, w) = t y' inv(F F' + t I) y
        claim min(w' S w/2 - b' w, w) = -b' inv(S) b/2
        refute argmin(b' w - w' S w, w) = inv(S) b/2 if n >= 1
        claim argmin(norm((A + C) w - b)^2, w) = inv((A + C)' (A + C)) (A + C)' b
        claim argmin(norm(G - M F')^2 + t norm(M)^2, M) = G F inv(F' F + t I)
        claim argmin(norm(R S - b')^2, R) = b' inv(S)
        claim argmin(norm(A - C)^2 + tr(A)^2, A) = C - tr(C)/(n + 1) I
        claim argmin(E[norm(X' w - y)^2], w) = 0
        refute \"open\": argmin(norm(A - C)^2 - 2 tr(A)^2, A) = C + 2 tr(C)/(1 - 2 n) I
        refute \"open\": argmin(w' w + (w' w)^2 - b' w, w) = b/2",
    );
}

#[test]
fn a_minimiser_keeps_to_the_values_of_its_variable() {
    hold(
        "vector w[n]; matrix S[n, n], V[n, n] positive; matrix D[n, n] diagonal
        claim argmin(norm(B - A)^2, B) = (A + A')/2
        refute argmin(norm(B - A)^2, B) = A
        claim argmin(norm(D - A)^2, D) = diag(diag(A))
        claim argmin(tr(B S B)/2 - tr(B), B) = inv(S)
        claim argmin(norm(V - S)^2, V) = S
        refute argmin(norm(V + S)^2, V) = -S if n >= 1
        refute \"open\": argmin(norm(w - b)^2, w) = b if w' w = 1
        refute \"open\": argmin(norm(w - b)^2, w) = b if w' w <= 1, b' b > 1",
    );
}

#[test]
fn a_minimum_may_lie_on_a_closed_bound() {
    hold(
        "scalar a, s; scalar z semidefinite; vector w[n]; matrix V[n, n] semidefinite; random g ~ Normal
        refute min((z - a)^2, z) = 0
        claim min((z - a)^2, z) = relu(-a)^2
        claim min((z - a)^2, z) = 0 if a >= 0
        claim argmin((z - a)^4, z) = relu(a)
        claim E[argmin((z - g)^2, z)] = 1/sqrt(2 pi)
        refute argmin((s - a)^2, s) = a if s >= 0
        claim argmin((s - a)^2, s) = 1 - relu(1 - a) if 2 s <= 2
        claim argmin((s - a)^2, s) = relu(a) - relu(a - 1) if 0 <= s <= 1
        claim min((s - 3)^2, s) = 4 if 0 < s <= 1
        refute \"open\": argmin((s + 3)^2, s) = 0 if 0 < s <= 1
        refute \"open\": argmin((s - a)^2, s) = a if s^2 <= 1
        refute \"open\": min(norm(w - b)^2, w) = 0 if w' w <= 1
        refute \"open\": min(norm(V - B)^2, V) = 0",
    );
}

#[test]
fn a_bound_moves_with_what_is_varied_around_its_minimiser() {
    hold(
        r#"scalar c, s, u
        claim diff(argmin(s^2, s), c) = 1 if s >= c, c > 0
        refute diff(min(s^2, s), c) = 0 if s >= c, c > 0
        claim diff(s argmin((s + 1)^2, s), s) = 0 if s >= 0
        claim min(min(s^2 + (u - 3)^2, s), u) = 9/2 if 0 <= u <= s
        claim argmin(min((s + 1)^2 + (u - 3)^2, s), u) = 1 if 0 <= u <= s
        refute "open": argmin(s u + min(s^2 + (u - 3)^2, s), u) = 0 if 0 <= u <= s"#,
    );
}

#[test]
fn moments_that_move_stay_those_of_a_law() {
    hold(
        r#"dim n; scalar s; random x ~ Noise(1, 0, s); random y ~ Noise(n, 0, s); random z ~ Noise(1, s, 2)
        claim argmin(E[x^4]^2, s) = 1
        claim argmin((E[z^3] - 1/2)^2, s) = 1/2
        refute "open": argmin((E[z^3] - 5)^2, s) = 5
        refute "open": limit(Var[y^2]/n^2, n) = -1"#,
    );
}

#[test]
fn a_function_of_a_scalar_is_least_at_its_one_critical_point() {
    hold(
        "scalar r; scalar s, p, q positive
        claim argmin(s + 1/s, s) = 1
        claim min(p s + q/s, s) = 2 sqrt(p q)
        refute argmin(p s + q/s, s) = sqrt(p/q)
        claim argmin((s^2 p + n q)/(n + s)^2, s) = q/p
        claim argmin(n log(s) + p/s, s) = p/n
        claim argmin((r - p)^4, r) = p
        claim argmin(1/r + 4/(1 - r), r) = 1/3 if 0 < r < 1
        refute \"open\": argmin(r + 1/r, r) = 1
        refute \"open\": argmin(-s - 1/s, s) = 1
        refute \"open\": argmin(1/r^2 - 2/r^3, r) = 3
        refute \"open\": argmin(s + 1/s, s) = 1 if s > 2",
    );
}

#[test]
fn a_solution_is_the_only_one() {
    hold(
        "scalar s, t; scalar p positive; vector w[n]; matrix H[n, n], S[n, n] positive; matrix M[n, n]
        claim solve(s = t^2 s + 1, s) = 1/(1 - t^2)
        claim solve(w = A w + b, w) = inv(I - A) b
        claim solve(w' A = b', w) = inv(A)' b
        claim solve(S M H = C, M) = inv(S) C inv(H)
        claim solve(M + tr(M) I = C, M) = C - tr(C)/(n + 1) I
        claim solve(M + 2 M' = C, M) = (2 C' - C)/3
        claim solve(H B + B H = I, B) = inv(H)/2
        claim solve(B = E[(I - t x x') B (I - t x x')] + t^2 I, B) = t/(2 - t (n + 2)) I if t > 0
        claim solve(M = E[(I - t x x') M (I - t x x')] + t^2 I, M) = t/(2 - t (n + 2)) I
        claim solve(B = (I - t H) B (I - t H) + t^2 I, B) = t inv(2 H - t H^2) if t > 0
        claim solve(S = E[(I - t x x') S (I - t x x')] + t^2 I, S) = t/(2 - t (n + 2)) I
        claim solve(S = (I - t H) S (I - t H) + I, S) = inv(2 t H - t^2 H^2)
        refute solve(b b' w = b, w) = b/(b' b) if n >= 2
        refute \"open\": solve(H B + B H = S, B) = inv(H) S/2
        refute \"open\": solve(M + M' = S, M) = S/2 if n >= 2
        refute \"open\": solve(H M - M H = 0, M) = 0
        refute \"open\": solve(B = A, B) = A
        refute \"open\": solve(p + 1 = 0, p) = -1
        refute \"open\": solve(s^2 = s, s) = 0",
    );
}

#[test]
fn convexity_and_uniqueness_are_printed() {
    for (statement, condition) in [
        ("vector w[n]; claim argmin(w' B w - 2 b' w, w) = inv(B) b", "B > 0"),
        ("vector w[n], y[N]; matrix F[N, n]; derive argmin(norm(y - F w)^2, w)", "N >= n, F' F has full rank"),
        ("scalar s; vector w[N]; matrix F[n, N]; derive argmin(norm(b - F w)^2 + s w' w, w)", "s > 0"),
        ("scalar s; claim diff(sign(s), s) = 0", "s != 0"),
    ] {
        assert_eq!(judged(statement).condition.as_deref(), Some(condition), "{statement}");
    }
    let stationary = judged("matrix H[n, n] positive; derive solve(B = H B H + I, B)").condition;
    assert!(stationary.is_some_and(|condition| condition.ends_with("has full rank")));
}

#[test]
fn each_branch_is_derived() {
    let branches = |statement: &str| {
        let found = judged(statement).branches.into_iter();
        found.map(|branch| format!("{} if {}", branch.value.text(), branch.condition)).collect::<Vec<_>>()
    };
    assert_eq!(branches("derive E[norm(pinv(X))^2]"), ["N/(n - N - 1) if n > N + 1", "n/(N - n - 1) if N > n + 1"]);
    assert_eq!(branches("derive E[norm(pinv(X))^2] if N > n"), [""; 0]);
    assert_eq!(branches("dim t; derive binom(n, t)").len(), 2);
}

#[test]
fn a_printed_condition_leaves_more_than_one_projection_or_one_point() {
    hold(
        "scalar a; scalar z semidefinite; vector w[n]; matrix P[n, n] projection; random x[n] ~ Normal
        claim E[x | P x] = P x
        claim Var[x | P x] = I - P
        refute E[x | P x] = x
        refute \"open\": min(norm(P w - b)^2, w) = 0
        refute min((z + a^2)^2, z) = 0",
    );
}

#[test]
fn an_equation_on_the_variable_must_hold_at_the_free_result() {
    hold(
        r#"scalar a, s; vector w[n]; matrix S[n, n] positive
        refute "open": argmin((s + 2)^2, s) = -2 if s = 1
        claim "open": argmin(-s^2, s) = 1 if s = 1
        refute "open": solve(w = b, w) = b if w' w = 1
        claim argmin(norm(A - S)^2, A) = S if A > 0
        claim argmin((s + 2)^2, s) = -2 where s = 1
        claim solve(2 s = a, s) = s if 2 s = a
        claim argmin(w' S w - 2 b' w, w) = w if S w = b"#,
    );
    let implied = judged("claim argmin(norm(A - C)^2, A) = C if A + 5 I > 0");
    assert!(implied.reason.unwrap().contains("an equation on the variable"));
}

#[test]
fn a_condition_on_a_minimiser_does_not_confine_it() {
    hold(
        r#"scalar a, s, u
        claim argmin((s - 2 a)^2, s) > 0 if argmin((s - a)^2, s) > 0
        claim min((s - a)^2 + 1, s) = (s - a)^2 + 1 if s = argmin((s - a)^2 + 1, s)
        refute "open": argmin((s + 1)^2, s) = -1 if s >= argmin((u - 1)^2, u)"#,
    );
}

#[test]
fn the_domain_of_a_body_is_known_in_full() {
    hold(
        r#"scalar s, u; random v ~ Uniform(0, 1); random g ~ Normal(s, 1); random h ~ Normal(g, 1)
        claim "open": argmin(E[sqrt(s - v)^2] + s^2, s) = 1
        refute argmin((s + 1)^2 + 0 sum(i in 1..n, sum(j in 1..n if j != i, sqrt(s))), s) = 0
        refute "open": solve(s + 0 sum(j in 1..N, 1/(s - j)) = 1, s) = 1
        refute "open": argmin((s - 1)^2 + 100 sign(Gamma(s)), s) = 1
        refute "open": argmin((s - 1)^2 - diff(abs(u - s^2) - abs(u + s^2), u), s) = 1 where u = 0
        claim "open": argmin((s + 1)^2 + 0/(1 - step(-s)), s) = 0 if n >= 1
        refute "open": argmin((s - h)^2, s) = h + 1
        claim argmin(sqrt(s - 1)^2 + s^2, s) = 1"#,
    );
    let leaking = judged("scalar s; derive argmin(sum(i in 1..n, sqrt(s - b_i)^2) + s^2, s)");
    assert_eq!(leaking.verdict, super::Verdict::Undecided);
}

#[test]
fn a_singular_equation_is_a_pole_only_if_its_solution_has_one() {
    hold(
        "scalar s, t; vector w[n]
        claim solve(t s = 1, s) = 1/t if t >= 0
        claim solve(A w = b, w) = inv(A) b if tr(A) > 0
        refute solve(t s = t, s) = 1 if t >= 0
        refute solve((t^2 - 1) s = t - 1, s) = 1/(t + 1) if t > 0",
    );
    let condition = |statement: &str| judged(statement).condition.unwrap_or_default();
    assert_eq!(condition("vector w[n]; claim solve(A w = 0, w) = 0"), "A has full rank");
    assert!(condition("scalar t; claim solve(A = t A', A) = 0 if t > 0").contains("!= 0"));
}

#[test]
fn a_stated_value_that_makes_a_random_argument_zero_is_judged() {
    hold(
        "scalar s; scalar q semidefinite; random z ~ Normal(0, q)
        refute argmin(z^2 (s - 1)^2, s) = 1 if q <= 1
        claim argmin(z^2 (s - 1)^2, s) = 1 if q > 0
        refute exp(log((b' x)^2)) = (b' x)^2 if b' b <= 1
        claim exp(log((b' x)^2)) = (b' x)^2 if b' b = 1
        refute \"open\": diff(abs(z + s), s)^2 = 1 where s = 0 if q <= 1
        claim z/z = 1 if q <= 1",
    );
}

#[test]
fn an_inverse_without_divisors_may_still_need_a_regular_projection() {
    let declarations = "matrix P[n, n] projection; vector w[n]; vector u[n] orthonormal";
    let sides = [
        "argmin(norm(det(P) w - u)^2, w)",
        "solve(det(P) w = u, w)",
        "inv(det(P) I_n + 0 P) u",
        "inv(I + (det(P) - 1) u u') u",
    ];
    for side in sides {
        // Where the side exists it is `u`, so the claim fails only where it does not.
        let judgement = judged(&format!("{declarations}; claim {side} = u + (1 - det(P)) u"));
        assert_ne!(judgement.verdict, super::Verdict::Refuted, "{side}: {:?}", judgement.witness);
        assert!(judged(&format!("{declarations}; derive {side}")).condition.is_some(), "{side}");
    }
}
