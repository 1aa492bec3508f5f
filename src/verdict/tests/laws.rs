//! Each law against facts that are known without this engine.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Budget, Sampling, hold, judge, statement};
use crate::model::Marginal;
use crate::numeric::Agreement;

#[test]
fn normal_means_and_covariances() {
    hold(
        "vector mu[n]; matrix S[n, n], T[N, N] positive; matrix M[n, N], K[N, N]; scalar s
        random y[n] ~ Normal(mu, S); random Y[n, N] ~ Normal(M, S, T); random R[n, N] ~ Normal(mu, s^2 I + b b')
        claim E[y y'] = S + mu mu'
        claim E[Y K Y'] = M K M' + tr(K T) S
        claim E[Y' A Y] = M' A M + tr(A S) T
        claim E[R R'] = N (mu mu' + s^2 I + b b')
        claim cumulant(3, y' y) = 8 tr(S^3) + 24 mu' S^2 mu
        claim E[(y - mu)' S^-1 (y - mu)] = n
        refute E[Y Y'] = M M' + N S",
    );
}

#[test]
fn a_moment_past_128_bits_is_a_chi_square_moment() {
    let product = (0..40).map(|k| format!("(n N + {})", 2 * k)).join(" ");
    hold(&format!("claim E[tr(Q)^40] = {product}\n refute E[tr(Q)^40] = {product} + 1"));
}

#[test]
fn wishart_and_goe_are_functions_of_a_gaussian() {
    hold(
        "random W[n, n] ~ Wishart(N); random Z[n, n] ~ GOE; random G[n, n] ~ Normal
        let H = (G + G')/sqrt(2)
        claim E[W A W C W] = E[Q A Q C Q]
        claim E[tr(W A) W^2] = E[tr(Q A) Q^2]
        claim E[Z A Z tr(Z C Z)] = E[H A H tr(H C H)]
        claim E[Z^4] = 12 where n = 1",
    );
}

#[test]
fn noise_has_two_moments() {
    hold(
        "scalar v positive; random e[n] ~ Noise(v); random e_i ~ Noise(v) for i in 1..N
        claim E[e' A e] = v tr(A)
        claim Var[sum(i in 1..N, e_i)] = N v
        claim E[e_1^2 e_2^2] = v^2
        refute E[(e' e)^2] = v^2 n (n + 2)
        refute E[e_1^3] = 0
        claim E[e_1^3 x] = 0
        refute E[sum(i in 1..N, e_i)^4] = 3 N^2 v^2",
    );
}

#[test]
fn families_count_coincidences() {
    hold(
        "random x_i[n] ~ Normal for i in 1..N; random u_i[n] ~ Sphere for i in 1..N
        random W_i[n, n] ~ Wishart(2) for i in 1..N
        claim E[sum(i in 1..N, (x_i' x_i)^2)] = N n (n + 2)
        claim E[sum(i in 1..N, (x_i' x_i)^2)^2] = N n (n + 2)(n + 4)(n + 6) + N (N - 1) n^2 (n + 2)^2
        claim E[sum(i in 1..N, u_i u_i')^2] = N/n I + N (N - 1)/n^2 I
        claim E[sum(i in 1..N, W_i)^2] = 2 N (2 N + n + 1) I
        claim sum(j in 1..N, E[(u_j' u_1)^2]) = 1 + (N - 1)/n
        claim E_{x_1}[sum(i in 1..N, x_i x_i')] = I + sum(i in 1..N, x_i x_i') - x_1 x_1'
        claim sum(i in 1..N, x_i) = x_1 + x_2 where N = 2
        claim sum(i in 1..N, x_i x_i') = x_1 x_1' + x_2 x_2' where N = 2
        claim E[sum(i in 1..N, x_i x_i'/(x_i' x_i))] = N/n I
        refute sum(i in 1..N, (x_i' x_i)^2) = sum(i in 1..N, x_i' x_i)^2
        refute E[x_1' x_1 sum(i in 1..N, x_i' x_i)] = N n^2",
    );
}

#[test]
fn inverse_moments_in_one_dimension_are_chi_square_moments() {
    hold(
        "claim E[Q^-3] = 1/((N - 2)(N - 4)(N - 6)) where n = 1 if N > 6
        claim E[(x' x)^-2] = 1/((n - 2)(n - 4)) if n > 4
        claim E[x' A x/(x' x)] = tr(A)/n
        claim E[x/norm(x)] = 0
        claim E[1/(b' Q b)] = 1/((N - 2) b' b) if N > 2
        claim E[(b' Q^-1 b)^2] = (b' b)^2/((N - n - 1)(N - n - 3)) if N > n + 3
        claim E[1/(b' Q^-1 b)^2] = (N - n + 1)(N - n + 3)/(b' b)^2 if N >= n
        refute E[norm(x)] = sqrt(n)",
    );
}

#[test]
fn division_by_the_squared_norm() {
    hold(
        "random W[n, n] ~ Wishart(N)
        claim E[Q/tr(Q)] = I/n
        claim E[1/tr(Q)] = 1/(n N - 2) if n >= 2, N >= 2
        claim E[tr(W^2)/tr(W)^2] = (N + n + 1)/(n N + 2)
        claim E[tr(Q^-1)/tr(Q)] = n/((N - n - 1)(n N - 4)) if N > n + 3
        refute \"open\": E[1/tr(Q)^2] = 0 where n = 2, N = 2",
    );
}

#[test]
fn gaussians_under_an_inverse() {
    hold(
        "dim m; matrix D[m, n]; matrix S[N, N] positive; random G[m, n] ~ Normal; scalar lambda positive
        random U[N, n] ~ Haar
        claim E[X' Q^-1 X S X' Q^-1 X] = E[U U' S U U'] if N >= n
        claim E[X' Q^-2 X] = n/(N (N - n - 1)) I if N > n + 1
        claim E[(D Q D')^-1] = (D D')^-1/(N - m - 1) if n >= m, N > m + 1
        claim E[tr((G Q G')^-1)] = m/((N - m - 1)(n - m - 1)) if N > m + 1, n > m + 1
        claim E[pinv(X)] = 0 if N > n
        refute \"open\": E[(Q + lambda I)^-1] = I/(N + lambda)
        refute \"open\": E[(X S X')^-1] = I/tr(S) if N > n + 1, n >= 2",
    );
}

#[test]
fn haar_means_at_small_sizes() {
    hold(
        "random O[n, n] ~ Haar; random u[n] ~ Sphere; random p[n], q[n] ~ Orthonormal
        claim E[tr(O)^4] = 3 if n >= 2
        refute E[tr(O)^4] = 3
        claim E[tr(O)^8] = 35 where n = 2
        claim E[tr(O)^8] = 91 where n = 3
        claim E[tr(O)^8] = 105 if n >= 4
        claim E[(b' O c)^6] = 15 (b' b)^3 (c' c)^3/(n (n + 2)(n + 4))
        claim E[(b' u)^6] = (b' b)^3 where n = 1
        claim E[p p' A q q'] = E[q q' A p p']
        claim E[tr(O A)^2] = tr(A A')/n",
    );
}

/// `tr(O)` has the first normal moments, and `b' b/(b' Q^-1 b)` is a chi-square variable.
#[test]
fn terms_of_several_orders_share_one_series() {
    hold(
        "random O[n, n] ~ Haar; random u[n] ~ Sphere; let k = N - n - 1
        claim E[(1 + tr(O))^8] = 1 + 28 + 70 * 3 + 28 * 15 + 105 if n >= 4
        claim E[(b' u)^2 + (b' u)^6] = b' b/n + 15 (b' b)^3/(n (n + 2)(n + 4))
        claim E[1 + b' Q^-1 b + (b' Q^-1 b)^4] = 1 + b' b/k + (b' b)^4/(k (k - 2)(k - 4)(k - 6)) if N > n + 7",
    );
}

fn word(letters: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(letters), 1..=most).prop_map(|word| word.join(" "))
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    /// The identity enters only after the integral, so the normal form cannot cancel the pair before.
    #[test]
    fn a_matrix_cancels_its_inverse_under_the_integral(m in word(&["W", "W^-1", "A", "tr(W^-1) A'", "b b'"], 3)) {
        hold(&format!(
            "scalar t; matrix S[n, n] positive; random W[n, n] ~ Wishart(N, S); vector u[n]; random g[n] ~ Normal
            claim E_g[E_W[W^-1 g g' W {m}]] = E[{m}] if N > n + 9
            claim E_g[E_W[tr({m} W g g' W^-1 C)]] = E[tr({m} C)] if N > n + 9"
        ));
    }

    #[test]
    fn a_haar_matrix_is_orthonormal_under_the_integral(m in word(&["O O'", "A", "O O' B", "b b'"], 3)) {
        hold(&format!(
            "dim k; random O[n, k] ~ Haar; random g[n] ~ Normal
            claim E_g[E_O[{m} O O' g g' O O']] = E[{m} O O']"
        ));
    }

    #[test]
    fn the_polar_route_agrees_with_the_gaussian_one(m in word(&["Q", "A", "X K X'"], 2)) {
        hold(&format!(
            "matrix K[N, N]; random g[n] ~ Normal
            claim E_g[E_X[{m} Q g g' Q^-1]] = E[{m}] if N > n + 1"
        ));
    }
}

#[test]
fn a_covariance_cancels_under_an_inverse() {
    hold(
        "dim m; matrix S[n, n] positive; matrix F[m, n]; random V[n, n] ~ Wishart(N, S); random g[n] ~ Normal(0, S)
        claim E[1/(g' inv(S) g)] = 1/(n - 2)
        claim E[g g'/(g' inv(S) g)] = S/n
        claim E[1/tr(inv(S) V)] = 1/(n N - 2)
        claim E[inv(F inv(V) F')] = (N - n + m) inv(F inv(S) F')
        claim E[1/(b' inv(V) b)] = (N - n + 1)/(b' inv(S) b)",
    );
}

#[test]
fn a_full_frame_may_bring_in_a_member_before_the_formula_does() {
    hold("random u[2], v[2] ~ Orthonormal; claim E[v v'] + E[u u'] = I");
}

/// Holds a new row of the table to its cumulants and to its sampler.
#[test]
fn each_law_of_entries_is_sampled_with_its_exact_moments() {
    for row in Marginal::all().map(Marginal::row) {
        let arguments = ["2/3", "2", "3"][..row.parameters.len()].join(", ");
        let text = format!("random y[2] ~ {}({arguments}); derive E[(y_1 + y_2 + 2)^2 + y_1^3]", row.word);
        let sampling = Sampling { seed: 1, samples: None };
        let check = judge(&statement(&text), &sampling, true, &Budget::ample()).monte_carlo.expect(&text);
        assert_eq!(check.status, Some(Agreement::Agrees), "{text}: {check:?}");
    }
}

#[test]
fn a_variable_that_is_averaged_first_hides_no_infinite_mean() {
    hold(
        "random z, g ~ Normal; random y ~ Normal(0, z^2); random h ~ Normal(0, exp(z^2)); random l ~ Normal(0, exp(z))
        random u ~ Normal(0, 1/z^2); random v ~ Normal(0, u^2); random m ~ Normal(z, 1)
        refute \"open\": E[h] = 0
        refute \"open\": E[y exp(z^2)] = 0
        refute \"open\": E[(y^2 - z^2) exp(z^2)] = 0
        refute \"open\": E[v] = 0
        refute \"open\": E[y u^3] = 0
        claim E[l^4 + l] = 3 exp(2)
        claim E[m exp(m)] = 2 exp(1)",
    );
}
