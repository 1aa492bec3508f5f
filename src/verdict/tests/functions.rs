//! Determinants, exponentials, logarithms, `Gamma`, angles and activations of fixed arguments.

use super::{Budget, Sampling, hold, judge, judged, statement};
use crate::model::Function;
use crate::numeric::Agreement;
use crate::verdict::Value;

const SYMBOLS: &str = "dim n, m, k; scalar s, t; scalar p, q positive; vector b[n], c[n]
    matrix A[n, n], B[n, n], M[m, n], G[n, m], C[m, m]; matrix S[n, n], V[n, n], R[m, m] positive
    matrix O[n, n] orthogonal; matrix K[n, n] skew; matrix P[n, n] projection; matrix D[n, n] diagonal positive
    random z, g[n] ~ Normal; random r ~ Rademacher\n";

fn holds(text: &str) {
    hold(&format!("{SYMBOLS}{text}"));
}

#[test]
fn a_determinant_is_multiplicative() {
    holds(
        "claim det(s A B') = s^n det(A) det(B)
        claim det(inv(A)) = 1/det(A)
        claim det(sqrt(S))^2 = det(S)
        claim det(A^k) = det(A)^k
        claim det(O)^2 = 1
        claim det(A)^2 = 1 if A' A = I
        claim det(P)^2 = det(P)
        claim det(-A) = (-1)^n det(A)
        claim det(K) = 0 where n = 3
        claim det(G M) = 0 if n > m
        claim det(kron(A, C)) = det(A)^m det(C)^n
        claim det(I - A^2) = det(I - A) det(I + A)
        claim det(diag(b)) = prod(j in 1..n, b_j)
        claim det(A) inv(A) = tr(A) I - A where n = 2
        claim det([[s, t], [p, q]]) = s q - t p
        claim abs(det(S)) = det(S)
        claim inv(A) A = I if det(A) > 0
        refute det(s A) = s det(A)
        refute det(O) = 1
        refute det(K) = 0
        refute det(G M) = det(M G)
        refute det(A + B) = det(A) + det(B)
        refute det(kron(A, C)) = det(A)^n det(C)^m
        refute abs(det(A)) = det(A)",
    );
}

#[test]
fn the_determinants_of_sums_are_related() {
    holds(
        "claim det(S + b c') = (1 + c' inv(S) b) det(S)
        claim det(I + b b' + c c') = (1 + b' b)(1 + c' c) - (b' c)^2
        claim det(s I_n + t ones ones') = s^(n - 1) (s + n t)
        claim det(I + M G) = det(I + G M)
        claim s^n det(s I + M G) = s^m det(s I + G M)
        claim det(I + sqrt(S) A sqrt(S)) = det(I + A S)
        claim det(inv(S) + inv(V)) = det(S + V)/(det(S) det(V))
        claim det(R + M S M') = det(R) det(S) det(inv(S) + M' inv(R) M)
        claim det(S - S M' inv(M S M' + R) M S) = det(S) det(R)/det(M S M' + R)
        claim det(I + O A O') = det(I + A)
        claim det((S + V)/2) = det(S + V)/2^n
        claim det(A - B) = (-1)^n det(B - A)
        claim det([[A, G], [M, C]]) = det(A) det(C - M inv(A) G) = det(C) det(A - G inv(C) M)
        claim det([[A, G], [0, C]]) = det(A) det(C)
        claim det([[S, b], [b', s]]) = det(S) (s - b' inv(S) b)
        claim det(I + A) = 1 + tr(A) + det(A) where n = 2
        claim log(det(S + b b')) = log(det(S)) + log(1 + b' inv(S) b)
        claim log(det(I + M' M/p)) = log(det(p I + M M')) - m log(p)
        refute det(s I + M G) = det(s I + G M)
        refute det(I + A B A') = det(I + A A' B)
        refute det([[A, G], [M, C]]) = det(A) det(C)
        refute det(I + A) = 1 + tr(A) + (tr(A)^2 - tr(A^2))/2",
    );
}

#[test]
fn a_logarithm_parts_only_what_has_a_sign() {
    holds(
        "claim exp(s + t) = exp(s) exp(t)
        claim exp(s/3)^3 = 1/exp(-s)
        claim sqrt(exp(s)) = exp(s/2)
        claim exp(s)/(1 + exp(s)) = 1/(1 + exp(-s))
        claim exp(n log(p)/2) = sqrt(p)^n
        claim exp(s)^k = exp(k s)
        claim log(exp(s)) = s
        claim log(12 p/q^2) = 2 log(2) + log(3) + log(p) - 2 log(q)
        claim log(s^2) = 2 log(abs(s))
        claim log(s t) = log(-s) + log(-t) if s < 0, t < 0
        claim log(1 + exp(s)) - log(1 + exp(-s)) = s
        claim log(det(2 pi S)) = n log(2 pi) + log(det(S))
        claim log(det(D)) = sum(j in 1..n, log(D_{jj}))
        claim log(k!) = sum(j in 1..k, log(j))
        claim abs(log(s)) = log(s) if s > 1
        claim abs(3 - pi) = pi - 3
        refute exp(s t) = exp(s) exp(t)
        refute log(p + q) = log(p) + log(q)
        refute log(s t) = log(s) + log(t) if s t > 0
        refute log(s^2) = 2 log(s) if s < 1
        refute exp(log(s)) = s if s >= 0
        refute log(z) = log(z) if n >= 1
        refute pi = 355/113",
    );
}

#[test]
fn gamma_steps_and_doubles() {
    holds(
        "claim Gamma(p + 2) = p (p + 1) Gamma(p)
        claim Gamma(n + 1) = n!
        claim Gamma(5/2) = 3 sqrt(pi)/4
        claim Gamma(-1/2) = -2 sqrt(pi)
        claim Gamma(n + 1/2) = (2 n)! sqrt(pi)/(4^n n!)
        claim Gamma(n/2) Gamma((n + 1)/2) = 2^(1 - n) sqrt(pi) Gamma(n)
        claim 2^k Gamma(n/2 + k)/Gamma(n/2) = prod(j in 0..k - 1, n + 2 j)
        claim digamma(p + 1) = digamma(p) + 1/p
        claim digamma(n + 1) - digamma(1) = sum(j in 1..n, 1/j)
        claim digamma(1/2) = digamma(1) - log(4)
        claim 2 digamma(2 p) = digamma(p) + digamma(p + 1/2) + 2 log(2)
        claim log(Gamma(p + 1)) = log(p) + log(Gamma(p))
        refute Gamma(n) = n!
        refute Gamma(p + 1/2) = sqrt(p) Gamma(p)
        refute digamma(p) = log(p)
        refute Gamma(n - 1) (n - 1) = Gamma(n) if n >= 1
        claim \"open\": Gamma(1/8) Gamma(7/8) = 2 pi/sqrt(2 - sqrt(2))",
    );
}

#[test]
fn a_sign_is_zero_at_zero() {
    holds(
        "claim s sign(s) = abs(s)
        claim sign(s)^3 = sign(s)
        claim sign(p s t) = sign(s) sign(t)
        claim step(s) - step(-s) = sign(s)
        claim relu(s) = s step(s)
        claim relu(relu(s)) = relu(s)
        claim step(relu(s)) = step(s)
        claim relu(p b) = p relu(b)
        claim relu(b) - relu(-b) = b
        claim relu(relu(b)) = relu(b)
        claim b' sign(b) = ones' abs(b)
        claim relu(A)' = relu(A')
        claim step(b) .* b = relu(b)
        claim sign(z)^2 = 1
        refute sign(s)^2 = 1
        refute step(s - 7 t - 100) + step(100 + 7 t - s) = 1
        refute step(b) + step(-b) = ones
        refute sign(b' b) = 1
        refute sign(det(P)) = 1
        refute sign(r + 1) = 1
        refute sign(s z)^2 = sign(s)
        refute relu(s + t) = relu(s) + relu(t)
        refute relu(A b) = A relu(b)",
    );
}

#[test]
fn the_index_of_a_sum_meets_every_other_member() {
    hold(
        "dim n; random A_i[2, 2] ~ Normal for i in 1..n; random x[n] ~ Normal; random k ~ Uniform(1..n)
        refute sum(i in 1..n, sign(tr(A_i) - tr(A_1))^2) = n
        refute sum(i in 1..n, sum(j in 1..n, step(tr(A_i) - tr(A_j)))) = n^2/2
        refute sum(i in 1..n, sum(j in 1..n, sign(x_i - x_j)^2)) = n^2
        refute sign(tr(A_k) - tr(A_1))^2 = 1
        claim sign(tr(A_2) - tr(A_1))^2 = 1
        claim sum(i in 1..n, sign(tr(A_i) + tr(A_1))^2) = n
        claim \"open\": sum(i in 1..n, sign(tr(A_i) - tr(A_1))^2) = n - 1 if n >= 2",
    );
}

#[test]
fn an_inverse_is_definite_only_within_the_bounds_of_its_counter() {
    hold(
        "dim n, t; matrix S[n, n], V[n, n] positive; let f(u) = tr(inv(u S + V))
        claim sum(s in 1..t, sign(f(t - s))) = t
        refute sum(s in 1..t, sign(f(t - s))) + sum(s in 1..2 t, sign(f(t - s))) = 3 t",
    );
}

#[test]
fn a_hypothesis_may_bound_the_letter_whose_sign_is_sought() {
    hold(
        "dim n; vector b[n]; matrix S[n, n] semidefinite; matrix V[n, n] positive
        claim abs(b' sqrt(S) b) = b' sqrt(S) b if sqrt(S) >= V
        claim abs(b' inv(S + V) b) = b' inv(S + V) b if inv(S + V) >= S",
    );
}

#[test]
fn angles_have_their_symmetries_and_their_domain() {
    holds(
        "claim arcsin(s) + arccos(s) = pi/2
        claim arcsin(-s) = -arcsin(s)
        claim arccos(-1/2) = 2 pi/3
        claim arcsin(1/sqrt(2)) = pi/4
        claim arccos(b' c/(norm(b) norm(c))) + arccos(-b' c/(norm(b) norm(c))) = pi if n >= 1
        refute arccos(-s) = arccos(s)
        refute arcsin(s) + arccos(s) = pi/2 if s > 0",
    );
}

#[test]
fn complex_arguments_are_for_exp_and_det() {
    hold(
        "dim n; scalar s; scalar z, w complex; matrix A[n, n] complex; matrix U[n, n] unitary; matrix H[n, n] hermitian
        claim exp(i pi) = -1
        claim conj(exp(z)) = exp(conj(z))
        claim abs(exp(i s))^2 = 1
        claim abs(exp(z))^2 = exp(2 Re(z))
        claim det(A') = conj(det(A))
        claim abs(det(U))^2 = 1
        claim Im(det(H)) = 0
        claim log(det(I + A A')) = log(det(I + A' A))
        refute det(A') = det(A)
        refute det(U)^2 = 1
        refute abs(exp(z)) = exp(z)
        refute \"open\": log(exp(z)) = z",
    );
}

#[test]
fn a_limit_holds_no_function_of_its_dimension_fixed() {
    holds(
        "claim limit(n log(1 + p/n), n) = p
        claim limit(n (exp(s + 1/n) - exp(s)), n) = exp(s)
        claim limit(log(n)/n, n) = 0
        refute limit(exp(1/n), n) = exp(1)
        refute limit(log(n), n) = log(n)
        refute \"open\": limit(sign(1/n - s), n) = sign(-s)
        refute \"open\": limit(det(S), n) = det(S)",
    );
}

#[test]
fn a_witness_shows_enough_digits_to_tell_the_sides_apart() {
    let sides = |text| judged(text).witness.map(|witness| [witness.lhs, witness.rhs]);
    let shown = |texts: [&str; 2]| Some(texts.map(|text| Value::Scalar(text.into())));
    assert_eq!(sides("claim exp(1) = 19/7"), shown(["2.718281828", "19/7"]));
    assert_eq!(sides("claim pi + 1/10^15 = pi"), shown(["3.141592653589794238462643", "3.141592653589793238462643"]));
}

#[test]
fn the_sign_of_each_factor_is_printed_beside_that_of_their_product() {
    let condition = judged("scalar s, t; claim log(s t) = log(s) + log(t)").condition;
    assert!(condition.as_ref().is_some_and(|text| text.contains(" s > 0")), "{condition:?}");
}

/// Holds a new row of the table to its normal form and to its value in floating point.
#[test]
fn each_function_has_one_value_in_all_its_spellings_and_on_both_sides() {
    // `opnorm` stands in no equation.
    for row in Function::all().filter(|&function| function != Function::OpNorm).map(Function::row) {
        let commands = row.commands.iter().map(|command| format!("\\{command}"));
        for spelling in row.words.iter().chain([&row.escaped]).map(ToString::to_string).chain(commands) {
            hold(&format!("claim {spelling}(1/3) = {}(1/3)\nrefute {spelling}(1/3) = 7", row.words[0]));
        }
        let text = format!("random z ~ Normal; derive E[z^2] {}(1/3)", row.words[0]);
        let check = judge(&statement(&text), &Sampling { seed: 1, samples: None }, true, &Budget::ample()).monte_carlo;
        assert_eq!(check.expect(&text).status, Some(Agreement::Agrees), "{text}");
    }
}

#[test]
fn a_root_halves_only_the_exponent_of_a_lone_exponential() {
    holds("claim sqrt(exp(s)) = exp(s/2)\nrefute sqrt(exp(s) + 1) = exp(s/2)");
}

#[test]
fn an_orthogonal_matrix_is_regular_without_a_condition() {
    let judgement = judged(&format!("{SYMBOLS}claim diff(det(O + s I), s) = det(O) tr(O) where s = 0"));
    assert_eq!((judgement.verdict, judgement.condition), (super::Verdict::Proved, None));
}

#[test]
fn a_divisor_can_give_an_exponential_a_mean() {
    holds(
        "claim \"open\": E[exp(z^2/2)/(1 + z^2)] = sqrt(pi/2) if n >= 1
        claim \"open\": E[exp(z^2)/(1 + exp(z^2))] = 1 - E[1/(1 + exp(z^2))] if n >= 1
        refute E[z^2 exp(z^2/2)] = 1 if n >= 1",
    );
}

#[test]
fn no_sample_refutes_a_minimum_that_jumps() {
    holds("claim \"open\": min((s - 1)^2 - 5 min((s t - 1)^2, t), s) <= -4");
}

#[test]
fn the_cases_of_a_sign_hold_the_zeros_of_its_divisors() {
    holds(
        "refute sign(s^(n - 1)) = sign(s) if s >= 0
        refute sign(s^(n - 1)) = 1 if n >= 2, s >= 0
        claim sign(s^(n - 1)) = sign(s) if n >= 2, s >= 0
        refute sign(sum(j in 0..n - 1, (1 + s)^j)) = sign(s) if s >= 0
        refute sign(exp(s^(n - 1)) - 1) = sign(s) if s >= 0
        refute exp(log(exp(s^(n - 1)) - 1)) = exp(s^(n - 1)) - 1 if s >= 0, n >= 2
        refute (1 + abs(exp(s^(n - 1)) - 2)) s^2 > 0 if s >= 0",
    );
}

#[test]
fn a_pivot_of_zero_counts_where_continuity_does_not_reach() {
    holds(
        "let H = [[s, 1], [1, 1]]
        refute s^2 tr(H^-2) > 0 if s < 1
        refute sign(tr(H^-2)) = sign(s)^2 if s < 1
        refute tr(H^-2) Var[z | s z] = 0 if s < 1
        claim tr(H^-2) > 0 if s < 1",
    );
    let condition = |claim: &str| judged(&format!("scalar s; let H = [[s, 1], [1, 0]]; claim {claim}")).condition;
    assert!(condition("s^2 tr(H^-2) > 0").is_some());
    assert_eq!(condition("tr(H^-1) = -s"), None);
}

#[test]
fn a_rank_one_update_names_its_pivot_where_continuity_does_not_reach() {
    let condition = |claim: &str| {
        let setting = "dim n; matrix S[n, n] semidefinite; vector b[n]; random z ~ Normal; random x[n] ~ Normal";
        judged(&format!("{setting}; let h = b' inv(S + b b') b; claim {claim}")).condition
    };
    for claim in ["sign(1 - h) = 1", "Var[z | (1 - h) z] = 0", "E[sqrt(1 - h) exp(h z^2/2)] = 1"] {
        assert_eq!(condition(claim).as_deref(), Some("S has full rank"), "{claim}");
    }
    assert_eq!(condition("h <= 1"), None);
    assert!(condition("(b' x)^2 tr([[b' x, 1], [1, 0]]^-2) > 0").is_some());
}

#[test]
fn continuity_does_not_reach_a_stray_piece_of_a_range() {
    holds(
        "let H = [[s, 1], [1, 1]]
        refute t tr(H^-2) <= 0 if t s^2 <= 0
        refute t tr(H^-2) <= 0 if t s <= 0, s >= 0
        refute (s - 2) tr(H^-2) >= 0 if s^2 (s - 2) >= t^2
        claim tr(H^-1) = (s + 1)/(s - 1) if s^2 + t^2 <= 1/2
        refute exp(log(s^2 tr(H^-2))) = s^2 tr(H^-2) if s < 1
        claim t tr(H^-2) <= 0 if t s <= 0, s > 0",
    );
}
