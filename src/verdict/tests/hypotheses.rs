//! Conditions on fixed symbols: used in proofs, met by witnesses, and part of the claim.

use super::{hold, judged};
use crate::verdict::Value;

#[test]
fn signs_follow_from_bounds() {
    hold(
        "scalar s, t
        claim sqrt(s^2) = s if 2 s > 1
        claim sqrt(s^2) = -s if s <= -1/3
        claim sqrt((1 - s t)^2) = 1 - s t if 0 < s < 1, 0 < t < 1
        refute sqrt((1 - s t)^2) = 1 - s t if s < 1, t < 1
        claim sqrt((n s - 1)^2) = n s - 1 if s > 1
        claim sqrt((1 - s)^2) = 1 - s if abs(s) < 1
        claim sqrt((2 - n s)^2) = 2 - n s if 0 < s < 2/n
        claim sqrt((t - 1)^2) = t - 1 if t > s, s >= 1
        claim sqrt(s^2) = sqrt(s)^2
        claim norm(b - c) = sqrt(b' b - 2 b' c + c' c) if n >= 1
        claim sqrt(s^2 + s + 1)^2 = s^2 + s + 1 if s > -5",
    );
}

#[test]
fn a_stated_range_of_values_is_part_of_the_claim() {
    hold(
        "scalar s, t
        refute sqrt(s)^2 = s if s > -1/1000000
        claim sqrt(s)^2 = s if s >= 0
        refute sqrt(1 - n s)^2 = 1 - n s if 0 < s < 1/100000
        claim sqrt(t - s)^2 = t - s if s > 0
        claim s/s = 1 if s > -1
        claim s/s = 1 if s >= 0
        refute s/s = 1 if s >= 0, -s >= 0
        refute (s - 3)/(s - 3) = 1 if s >= n, s <= 3
        refute (sqrt(s^2) + s)/(sqrt(s^2) + s) = 1 if s > -1
        refute (n - s)/(n - s) = 1 if s = 3
        claim (n - s)/(n - s) = 1 if s = 1/2
        refute \"open\": argmin(b' A b (s - 1)^2, s) = 1 if A' A = I",
    );
}

#[test]
fn equations_are_rules() {
    hold(
        "dim k; scalar s, t; matrix W[n, k]; matrix S[n, n] positive
        claim (b b')^3 = b b' if norm(b) = 1
        refute (b b')^3 = b b' if b' b = 2
        claim inv(I + b c') = I - b c' if b' c = 0
        claim (b' (b + c))/(b' b) = 1 if b' c = 0
        claim (W W')^2 = W W' if W' W = I
        refute W W' = I if W' W = I
        claim A A' = I if A' A = I
        claim E[inv(W' Q W)] = I/(N - k - 1) if W' W = I, N > k + 1
        claim inv(A) C = C inv(A) if A C = C A
        refute (A + C)^2 = A^2 + C^2 if A C = C A
        claim E[x' S x] = n if tr(S) = n
        refute Var[x' S x] = 2 n if tr(S) = n
        claim limit(tr(S)/n, n) = 1 if tr(S) = n
        claim s^4 - t^4 = s^2 - t^2 if s^2 + t^2 = 1
        refute s = 0 if s t = 0
        refute A = C if s A = s C
        claim A^3 b = s^3 b if A b = s b
        refute A = I if A^2 = I",
    );
}

#[test]
fn matrix_bounds_are_met_exactly() {
    hold(
        "claim inv(I - A) (I - A) = I if opnorm(A) < 1
        refute inv(I - A) = I + A if opnorm(A) < 1/100
        claim inv(B) B = I if B > 0
        refute B^2 = B if 0 <= B <= I",
    );
}

#[test]
fn a_witness_meets_a_narrow_or_far_interval() {
    for (bounds, least, greatest) in
        [("1/10^9 < s < 2/10^9", 1e-9, 2e-9), ("(s - 10^6)^2 < 1/100", 999_999.9, 1_000_000.1)]
    {
        let witness = judged(&format!("scalar s; claim s^2 = s if {bounds}")).witness.unwrap();
        let Value::Scalar(text) = &witness.at[0].1 else { panic!("{witness:?}") };
        let value =
            text.split('/').map(|part| part.parse::<f64>().unwrap()).reduce(|above, below| above / below).unwrap();
        assert!(least < value && value < greatest, "{text}");
    }
    hold(
        "scalar s
        refute sqrt((1000 - n)^2) = 1000 - n
        refute s^2 = 0 if s^2 < 1/10^12
        refute sqrt((s - 5000)^2) = 5000 - s
        claim sqrt(s - 10^9)^2 = s - 10^9",
    );
}

#[test]
fn whole_zeros_of_a_divisor() {
    hold(
        "claim (n^2 - 2)/(n^2 - 2) = 1 if n >= 1
        refute (n^2 - 1369)/(n^2 - 1369) = 1 if n >= 1
        claim (n^3 - 7 n + 7)/(n^3 - 7 n + 7) = 1 if n >= 1
        claim (2 n N - 3)/(2 n N - 3) = 1 if n >= 1
        refute (n^2 + N^2 - 25)/(n^2 + N^2 - 25) = 1 if n >= 1
        claim (n^2 + N^2 - 7)/(n^2 + N^2 - 7) = 1 if n >= 1
        claim (n - 1) (n - 2) (n - 3) = 0 if n^2 < 10",
    );
}

#[test]
fn a_side_that_is_still_random_must_exist_almost_surely() {
    hold(
        "random u[1] ~ Sphere; random v[n] ~ Sphere; random z ~ Normal; random e ~ Noise(1)
        refute (u + 1)/(u + 1) = 1
        refute sqrt(z)^2 = z
        refute e/e = 1
        claim z/z = 1
        claim (1 + v' A v)/(1 + v' A v) = 1",
    );
}

#[test]
fn a_bound_may_have_a_root_and_its_radicand() {
    hold(
        "scalar s
        claim s = s if sqrt(s^2) >= s
        claim sqrt(sqrt(s^2) - s)^2 = sqrt(s^2) - s
        refute sqrt(s^2) = s if sqrt(s^2) >= s",
    );
}

#[test]
fn equations_must_leave_room_together() {
    hold(
        "vector u[n] orthonormal; matrix S[n, n] positive; scalar p positive
        refute \"open\": inv(C) C = I if A C = C, tr(A) = 1
        refute c'c/(c'c) = 1 if A c = c, tr(A) = 2
        refute \"open\": inv(C) C = I if A C = C, A = u u'
        refute inv(S - p I) (S - p I) = I if tr(S) = p
        refute (tr(B B) - p^2)/(tr(B B) - p^2) = 1 if tr(B) = p
        claim inv(B) B = I if tr(B) = p
        claim inv(A) b = b if A b = b
        claim inv(A) = C if A C = I
        claim inv(C) = inv(A)^2 if C = A A
        claim inv(B) = inv(A') inv(A) if B = A A'",
    );
}

#[test]
fn each_piece_of_an_equation_counts() {
    hold(
        "refute \"open\": inv(A) = I if A A = A
        refute \"open\": pinv(A) = A where n = 2 if A A = A
        refute \"open\": inv(A + I) (A + I) = I if A' A = I",
    );
    let at_one_size = judged("claim inv(A) = I where n = 2 if A A = A");
    assert_eq!(at_one_size.condition.as_deref(), Some("values at which it is defined"));
}

#[test]
fn a_factor_that_may_be_zero_stays_under_a_root() {
    assert_eq!(judged("scalar s, t; derive sqrt(s t) if s >= 0").value.unwrap().text(), "sqrt(s t)");
    hold(
        "scalar s, t
        claim sqrt(s t) = sqrt(s) sqrt(t) if s > 0
        claim sqrt(s^2 t) = sqrt(s^2) sqrt(t)
        claim \"open\": s = 1 where N = s if s < 3/2",
    );
}

#[test]
fn squares_that_add_up_to_zero_are_zero() {
    hold(
        "scalar s, t
        claim s = t if s^2 + t^2 = 0
        claim n/(n + s) = 1 + O(1/n^2) if s^2 <= 0
        claim A = 0 if A' A = 0
        claim B = 0 if B B = 0
        claim A + b b' = 0 if tr(A' A) + b'b = 0
        claim A = 0 if opnorm(A) <= 0
        refute s = t if s^2 - t^2 = 0
        refute A = 0 if A A = 0
        refute b = 0 if (b'c)^2 = 0",
    );
}

#[test]
fn a_regular_factor_cancels() {
    hold(
        "matrix S[n, n] positive
        claim A = C if S A = S C
        claim A = C if A S = C S
        claim S = I if S S = S
        refute b = c if B b = B c",
    );
}

#[test]
fn properties_bound_traces() {
    hold(
        "matrix K[n, n] skew; matrix P[n, n] projection; matrix R[n, n] orthogonal; vector u[n] orthonormal
        claim sqrt(tr(K K)^2) = -tr(K K)
        refute sqrt(tr(K K)^2) = tr(K K)
        claim sqrt(tr(K^4)^2) = tr(K^4)
        claim sqrt((b' K P K b)^2) = -b' K P K b
        claim sqrt((n - tr(P))^2) = n - tr(P)
        claim sqrt((n + tr(R))^2) = n + tr(R)
        claim sqrt((1 - u' P u)^2) = 1 - u' P u
        refute sqrt((1 - tr(P))^2) = 1 - tr(P)",
    );
}

#[test]
fn surds_are_compared_and_solved_for() {
    hold(
        "scalar s
        claim sqrt(3 - 2 sqrt(2)) = sqrt(2) - 1
        refute sqrt(3 - 2 sqrt(2)) = 1 - sqrt(2)
        claim s^2 = 2 if s = sqrt(2)",
    );
}

#[test]
fn a_part_of_the_range_makes_no_witness_of_an_isolated_pole() {
    hold(
        "scalar s, t
        claim \"open\": sqrt(s)^2 t/t = s if s t = 0
        refute sqrt(s)^2/t = s/t if t = 0
        refute t/t = 1 if (n - 1) t = 0
        refute (abs(s) + s)/(abs(s) + s) = 1 if s > -1, t^2 = 1",
    );
}

#[test]
fn a_law_states_no_range_for_its_argument() {
    let law = "scalar p; random v ~ Bernoulli(p)\n";
    let judgement = judged(&format!("{law}claim sqrt(2 p - 1)^2 E[v] = (2 p - 1) p if n >= 2"));
    assert_eq!(judgement.condition.as_deref(), Some("n >= 2, 2 p - 1 >= 0"));
    hold(&format!(
        "{law}claim sqrt(2 p - 1)^2 E[v] = (2 p - 1) p if n >= 2
        refute sqrt(2 p - 1)^2 E[v] = (2 p - 1) p if p < 1
        refute \"open\": sqrt(p - n/5)^2 E[v] = (p - n/5) p if n >= 2"
    ));
}

#[test]
fn a_member_cannot_move_while_a_sum_over_its_family_stays() {
    hold(
        "dim m, t; scalar s; matrix F_i[n, n] for i in 1..m; scalar h_i for i in 1..m
        let G = sum(j in 1..m, F_j) - F_1
        refute inv(G) G = I if n >= 1
        refute (h_1 - prod(j in 1..m, h_j))/(h_1 - prod(j in 1..m, h_j)) = 1 if n >= 1
        refute sqrt(h_1 - sum(j in 1..t, h_j) - 1)^2 = h_1 - sum(j in 1..t, h_j) - 1 if n >= 1
        claim (h_m + h_1 + s)/(h_m + h_1 + s) = 1 if n >= 1",
    );
}

#[test]
fn a_law_without_a_density_moves_with_its_arguments() {
    hold(
        "scalar s; random z ~ Normal; random r ~ Rademacher; random y ~ Normal(z, n - 1)
        random u ~ Noise(s^2, 0, s^4); random v ~ Any(z, 0); random w ~ Any(r, 0)
        refute \"open\": (y - z)/(y - z) = 1 if n >= 1
        claim (y - z)/(y - z) = 1 if n >= 2
        refute \"open\": (u - s)/(u - s) = 1 if n >= 1
        claim \"open\": v/v = 1
        refute (w - 1)/(w - 1) = 1",
    );
}

#[test]
fn a_point_speaks_for_larger_sizes_only_if_padding_keeps_its_values() {
    hold(
        "matrix K[n, n], L[n, n] skew
        refute (det(K) + det(L))/(det(K) + det(L)) = 1 if n >= 2
        refute (2 det(A) - tr(A)^2 + tr(A^2))/(2 det(A) - tr(A)^2 + tr(A^2)) = 1 if n >= 1
        refute \"open\": sqrt(3 - sum(j in 1..n, exp(b_j^2)))^2 = 3 - sum(j in 1..n, exp(b_j^2)) if n >= 1
        claim log(det(A)) = log(det(A')) if n >= 2
        claim log(det(I + A)) = log(det(I + A')) if n >= 2
        claim sum(j in 1..n, abs(b_j))/sum(j in 1..n, abs(b_j)) = 1 if n >= 2",
    );
}

#[test]
fn a_hypothesis_may_hold_where_its_closed_form_does_not() {
    hold(
        "dim t; scalar r, s; random U[n, n] ~ Haar; random V[n, n] ~ Permutation
        refute E[tr(U)^4] = 3 if E[tr(U)^4] >= 0
        claim n = 1 if E[tr(U)^4] = 1
        refute Var[tr(V)] = 1 if Var[tr(V A)] <= 1
        refute N >= n if E[det(Q)] >= 0
        claim n >= 4 if E[1/(x'x)] < 1
        claim N >= n + 2 if E[tr(Q^-1)] < 1
        refute \"open\": n >= 2 if E[b'x/(x'x)] = 0
        claim Gamma(s + 1) = s Gamma(s) if Gamma(s) > 1, s > 0
        refute \"open\": abs(r) = r if limit(r^2 + 1/t, t) = 1
        claim t >= 2 if s^(t - 1) = 0",
    );
}
