//! Means of exponentials, logarithms, determinants and activations.

use super::{Verdict, hold, judged};

const SYMBOLS: &str = "dim n, m, N, k; scalar s; vector mu[n], b[n], c[n]; matrix S[n, n] positive
    random z, y, g[n], X[n, N], V[m, n] ~ Normal; random x[n] ~ Normal(mu, S); random w, h[n] ~ ComplexNormal
    random W[n, n] ~ Wishart(N, S); random Q[n, n] ~ ComplexWishart(N, I); random q ~ ChiSquared(N)\n";

fn holds(text: &str) {
    hold(&format!("{SYMBOLS}{text}"));
}

#[test]
fn an_exponential_tilts_a_normal_law() {
    holds(
        "claim E[x exp(b' x)] = (mu + S b) exp(b' mu + b' S b/2)
        claim E[exp(i s z)] = exp(-s^2/2)
        claim E[g g' exp(-g' S g/2)] = inv(I + S)/sqrt(det(I + S))
        claim E[exp(-h' S h)] = 1/det(I + S)
        claim E[exp(-q)] = 1/sqrt(3)^N
        claim Var[exp(z)] = exp(2) - exp(1)
        refute E[exp(b' x)] = exp(b' mu + b' S b)",
    );
}

#[test]
fn an_exponential_has_a_mean_only_while_the_density_outweighs_it() {
    let condition = judged("scalar s; random z, y ~ Normal; derive E[exp(s z y)]").condition;
    assert_eq!(condition.as_deref(), Some("(1 - s) (1 + s) > 0"));
    holds(
        "claim E[exp(s z^2)] = 1/sqrt(1 - 2 s) if s < 1/2
        refute E[exp(s (z^2 + y^2))] = 1/(1 - 2 s) if s < 1",
    );
}

#[test]
fn a_chi_square_has_all_powers_and_a_logarithm() {
    holds(
        "claim E[norm(X)] = sqrt(2) Gamma((n N + 1)/2)/Gamma(n N/2)
        claim E[1/norm(g)] = Gamma((n - 1)/2)/(sqrt(2) Gamma(n/2)) if n >= 2
        claim E[abs(w)] = sqrt(pi)/2
        claim E[log(z^2)] = digamma(1/2) + log(2)
        claim Cov[q, log(q)] = 2
        claim E[q^s] = 2^s Gamma(N/2 + s)/Gamma(N/2) if s > 0
        refute E[norm(g)] = sqrt(n)",
    );
}

#[test]
fn a_power_of_a_determinant_changes_the_degrees() {
    holds(
        "claim E[det(W) W] = (N + 2) det(S) prod(j in 0..n - 1, N - j) S if N >= n
        claim E[det(X X')] = prod(j in 0..n - 1, N - j) if N >= n
        claim E[1/det(W)] = 1/(det(S) (N - 2) (N - 3)) where n = 2 if N >= 4
        claim E[log(det(Q))] = sum(j in 0..n - 1, digamma(N - j)) if N >= n
        refute E[det(Q)^2] = prod(j in 0..n - 1, (N - j) (N - j + 2)) if N >= n",
    );
}

#[test]
fn signs_of_normal_forms_have_their_means() {
    holds(
        "claim E[abs(z)^3] = 2 sqrt(2/pi)
        claim E[relu(b' g) g] = b/2
        claim E[sign(b' g) g] = sqrt(2/pi) b/norm(b)
        claim E[relu(z) relu(z + y)] = 3/8 + 1/(2 pi)
        claim E[abs(z y)] = 2/pi
        claim E[abs(z) abs(y) z^2 y^2] = 8/pi
        claim Var[relu(g)] = (1/2 - 1/(2 pi)) I
        claim E[step(z) step(-z)] = 0
        refute E[abs(s z)] = sqrt(2/pi) s
        refute E[step(s z)] = 1/2 if s >= 0",
    );
}

#[test]
fn a_sign_or_a_phase_hides_no_infinite_mean() {
    let condition = |text: &str| judged(&format!("{SYMBOLS}derive {text}")).condition;
    assert_eq!(condition("E[sign(y)/(g' g)]").as_deref(), Some("n >= 3"));
    assert_eq!(condition("E[sign(y) inv(W)]").as_deref(), Some("N > n + 1"));
    assert_eq!(condition("E[exp(i z y + s y^2)]").as_deref(), Some("1 - 2 s > 0"));
    holds(
        "refute \"open\": E[sign(y)/z^2] = 0
        refute \"open\": E[sign(y) exp(z^4)] = 0",
    );
}

#[test]
fn moments_that_cancel_hide_no_infinite_mean() {
    let symbols = "dim k, n; random c ~ ChiSquared(3); random d ~ ChiSquared(n); random v ~ Uniform(0, 1)
        random X[2, 2], Y[2, n] ~ Normal; random u[3] ~ Sphere; random z ~ Normal\n";
    let condition = |text: &str| judged(&format!("{symbols}claim {text}")).condition;
    assert_eq!(condition("E[sqrt(c) (c - 4) log(d)/d] = 0").as_deref(), Some("n >= 3"));
    assert_eq!(condition("E[(1/tr(X X') - 1/2)/tr(Y Y')^2] = 0").as_deref(), Some("n >= 3"));
    assert_eq!(condition("E[u_1^(2 k + 1)/d] = 0").as_deref(), Some("n >= 3"));
    hold(&format!(
        "{symbols}claim E[sqrt(c) (c - 4) v] = 0
        claim E[log(2 c) (c - 3)/d] = 2/(n - 2) if n > 2
        refute \"open\": E[sqrt(c) (c - 4)/v] = 0
        refute \"open\": E[norm(X) (tr(X X') - 5)/u_1] = 0
        refute \"open\": E[(z^(2 k) - (2 k - 1)!!)/v] = 0
        refute \"open\": E[(1/tr(X X') - 1/2)/tr(Y Y')^2] = 0 where n = 2"
    ));
}

#[test]
fn random_degrees_may_leave_a_logarithm_no_mean() {
    hold(
        "random g ~ Uniform(0, 1); random c ~ ChiSquared(g); random y ~ Normal(0, g); random z ~ Normal(log(c), 1)
        random s ~ ChiSquared(3); random x ~ Normal(0, s)
        claim Var[c] = 13/12
        claim E[y^2 c] = 1/3
        refute \"open\": E[x log(c)] = 0
        refute \"open\": E[y z^2] = 0",
    );
}

#[test]
fn a_wishart_determinant_is_zero_with_too_few_degrees() {
    holds(
        "claim E[sign(det(W))] = 1 if N >= n
        refute E[sign(det(W))] = 1 if N >= 1",
    );
}

#[test]
fn indices_coincide_only_as_they_can() {
    let value = judged(&format!("{SYMBOLS}derive E[sign(g_j + g_l) sign(g_1)]")).value.unwrap().text();
    assert!(!value.contains("arccos"), "{value}");
}

#[test]
fn a_real_power_of_zero_refutes_nothing() {
    assert_ne!(judged("scalar s; claim abs(s)^(3/2) = (s^2)^(3/4) if s >= 0").verdict, Verdict::Refuted);
}

#[test]
fn a_classical_mean_needs_no_stated_range() {
    holds("claim E[det(W)] = det(S) prod(j in 0..n - 1, N - j)");
    let range = |claim: &str| judged(claim).condition.unwrap();
    assert_eq!(
        range("random X[n, N], Y[n, N] ~ Normal; claim E[inv((X + Y) (X + Y)')] = I/(2 (N - n - 1))"),
        "N > n + 1"
    );
    let centred = "random v_i[n] ~ Normal for i in 1..N; let mean = sum(k in 1..N, v_k)/N
        claim E[inv(sum(j in 1..N, (v_j - mean) (v_j - mean)'))] = I/(N - n - 2)";
    assert_eq!(range(centred), "N > n + 2");
}

#[test]
fn an_odd_factor_gives_no_mean_to_a_weight_that_grows() {
    holds("claim E[z exp(s z^2)] = 0 if s < 1/2\nrefute E[z exp(s z^2)] = 0 if s < 1");
}
