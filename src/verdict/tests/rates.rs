//! Real exponents, rates and infinite sums.

use super::{hold, judged};
use crate::fixture::statement;
use crate::verdict::Value;

#[test]
fn real_powers_cancel_and_balance() {
    hold(
        "scalar p, q, u positive
        scalar c
        claim (u/n)^(p/(1 + p)) = u/n (u/n)^(-1/(1 + p))
        claim sqrt(sqrt(u)) = u^(1/4)
        claim (c^p)^(1/p) = c if c > 0
        claim \"open\": (c^3)^(1/3) = c if c > -1
        claim argmin(u^p + u^(-q), u) = (q/p)^(1/(p + q))
        refute argmin(u^p + u^(-q), u) = (p/q)^(1/(p + q))
        claim min(u^p + u^(-n), u) = (1 + p/n) (n/p)^(p/(p + n))
        claim argmin(u^2 + p/u, u) = (p/2)^(1/3)
        claim min(sqrt(u) + p/u, u) = 3/2 (2 p)^(1/3)
        refute \"open\": min(u^p + u^q, u) = 0
        claim Gamma(1/3) Gamma(2/3) = 2 pi/sqrt(3)
        claim Gamma(1/4) Gamma(3/4) = sqrt(2) pi
        claim Gamma(1/6) Gamma(5/6) = 2 pi",
    );
}

#[test]
fn leading_terms_decide() {
    hold(
        "scalar p, q, u positive
        claim sum(i in 1..3 if i != 1, n) ~ 2 n as n -> infinity
        claim sqrt(n + 1) - sqrt(n) ~ 1/(2 sqrt(n)) as n -> infinity
        claim (n + 1)^p - n^p ~ p n^(p - 1) as n -> infinity
        claim (1 + 1/n)^n - exp(1) ~ -exp(1)/(2 n) as n -> infinity
        claim log(n)^p lesssim n^q as n -> infinity
        refute n log(n) lesssim n as n -> infinity
        refute -n asymp n as n -> infinity
        claim n! ~ sqrt(2 pi n) n^n exp(-n) as n -> infinity
        claim log(1 + u) - u ~ -u^2/2 as u -> 0
        claim exp(-1/u) lesssim u^p as u -> 0
        refute u + u^2 ~ u as u -> infinity
        claim E[(x'x)^2] asymp n^2 gtrsim n as n -> infinity
        refute \"open\": x'x lesssim 1 as n -> infinity",
    );
}

#[test]
fn special_values_count() {
    hold(
        "scalar p, q positive
        scalar c
        claim n^p + n^q asymp n^p if p >= q as n -> infinity
        refute n^p + n^q ~ n^p if p >= q as n -> infinity
        refute n^p - n^q asymp n^p if p >= q as n -> infinity
        refute c^2 n^2 + n asymp n^2 as n -> infinity
        claim c n^2 + n lesssim n^2 as n -> infinity
        claim c n^2 + c n ~ c n^2 as n -> infinity
        refute 1/n lesssim c/n as n -> infinity
        refute (N - 1000)^2 n + 1 asymp n as n -> infinity
        refute sum(r in 0..n - 1, p^r) asymp 1 if p <= 1 as n -> infinity
        refute sqrt(c n + 1) lesssim n if c > -1 as n -> infinity
        claim \"open\": n asymp n^2 if n < p as n -> infinity",
    );
}

#[test]
fn resolvents_of_a_fixed_matrix() {
    hold(
        "scalar u positive
        matrix H[n, n] semidefinite
        matrix K[n, n] positive
        matrix F[N, n]
        claim tr(K^2 (K + u I)^-2) ~ n as u -> 0
        claim tr(K^2 (K + u I)^-2) ~ tr(K^2)/u^2 as u -> infinity
        refute tr((H + u I)^-1) asymp 1 as u -> 0
        claim tr((F'F + u I)^-1) ~ (n - N)/u if N < n as u -> 0",
    );
}

#[test]
fn infinite_sums() {
    hold(
        "scalar p, u positive
        let total = sum(j in 1..infinity, 1/(1 + u j^p)^2)
        claim total asymp u^(-1/p) if p > 1/2 as u -> 0
        refute total asymp u^(-1/p) if p >= 1/2 as u -> 0
        refute total - total lesssim 1 if p > 0 as u -> 0
        claim total ~ 4 pi/(9 sqrt(3)) u^(-1/3) where p = 3 as u -> 0
        refute total ~ u^(-1/p) if p > 1 as u -> 0
        claim total ~ pi^4/(90 u^2) where p = 2 as u -> infinity
        claim 1/total asymp u^(1/p) if p > 1 as u -> 0
        claim sum(j in 1..infinity, 1/(j (1 + u j))) ~ log(1/u) as u -> 0
        refute sum(j in 1..infinity, 1/(j + n)) lesssim 1 as n -> infinity
        claim sum(j in 1..infinity, 1/((1 + u j)(2 + u j))) asymp 1/u as u -> 0
        claim \"open\": sum(j in 1..infinity, 1/((1 + u j)(2 + u j))) ~ log(2)/u as u -> 0
        refute \"open\": sum(j in 1..infinity, 1/(u j^2 - 1)) asymp 1 as u -> 0",
    );
    let unstated = judged("scalar p positive; claim sum(j in n..infinity, j^(-p)) asymp n^(1 - p) as n -> infinity");
    assert_eq!(unstated.condition.as_deref(), Some("p - 1 > 0"));
}

#[test]
fn a_witness_has_the_other_symbols_and_the_leading_terms() {
    let witness = judged("scalar c, u; refute c^2 u + u^2 asymp u as u -> 0").witness.unwrap();
    let scalar = |text: &str| Value::Scalar(text.into());
    assert_eq!((witness.at, witness.lhs, witness.rhs), (vec![("c".into(), scalar("0"))], scalar("u^2"), scalar("u")));
}

#[test]
fn each_spelling_has_one_reading_that_reads_back() {
    let read = |text: &str| statement(&format!("scalar p, u positive; claim {text}")).reading();
    for spellings in [
        ["u asymp u^p as u -> 0", "u ≍ u^p as u → 0", r"u \asymp u^{p} as u \to 0^{+}"],
        ["u lesssim n as u -> infinity", "u ≲ n as u → ∞", r"u \lesssim n as u \to \infty"],
        ["n gtrsim u as n -> infinity", "n ≳ u as n → ∞", r"n \gtrsim u as n \to \infty"],
        ["n ~ n + u as n -> infinity", "n ∼ n + u as n → ∞", r"n \sim n + u as n \to \infty"],
        [
            "sum(q in 1..infinity, q^(-p)) ~ u as u -> 0",
            "sum(j in 1..∞, j^(-p)) ∼ u as u → 0",
            r"\sum_{j=1}^\infty j^{-p} \sim u as u \to 0^+",
        ],
    ] {
        let reading = read(spellings[0]);
        assert_eq!(spellings.map(read), [0; 3].map(|_| reading.clone()));
        assert_eq!(read(&reading), reading);
    }
}

#[test]
fn an_index_may_keep_up_with_what_grows() {
    hold(
        r#"dim n, k
        let w_0 = 0
        let w_{s+1} = w_s + abs(n - 2 s)
        refute "open": sum(i in 1..2 n, abs(n - i)) lesssim n as n -> infinity
        refute "open": sum(i in 1..n, abs(n - 2^i)) lesssim n^2 as n -> infinity
        refute "open": w_n lesssim n as n -> infinity
        refute "open": limit(sum(i in 1..n, abs(i/n - 1/2))/n, n) = 0
        refute "open": sum(j in 1..infinity, 1/(j - n) - 1/(j - n) + 1/j^2) lesssim 1 as n -> infinity
        claim sum(i in 1..n, abs(n - i)) ~ n^2/2 as n -> infinity
        claim limit(sum(i in 1..k, abs(n - i))/n, n) = k"#,
    );
}

#[test]
fn the_resolvent_of_a_projection_sees_its_kernel() {
    hold(
        r#"dim n
        scalar u positive
        matrix P[n, n], Q[n, n] projection
        refute tr(inv(P + u I)) lesssim 1 as u -> 0
        claim u tr(inv(P + u I)) - n + tr(P) lesssim u as u -> 0
        refute "open": tr(inv(P + Q + u I)) lesssim 1 as u -> 0"#,
    );
}

#[test]
fn a_bounded_spectrum_may_come_close_to_zero() {
    hold(
        r#"dim n
        scalar u positive
        matrix S[n, n] positive bounded
        refute "open": limit(trbar(inv(S + u I)), n) lesssim 1 as u -> 0
        claim limit(trbar(S + u I), n) asymp 1 as u -> 0"#,
    );
}

#[test]
fn a_side_that_is_zero_at_some_indices_bounds_nothing_there() {
    super::hold(
        "dim n, t; matrix D[n, n] diagonal positive
        refute t D_{1,k} gtrsim t as t -> infinity
        refute t asymp t (I_n)_{1,k} as t -> infinity
        claim t D_{1,k} lesssim t as t -> infinity
        claim (t + 1) D_{1,k} asymp t D_{1,k} as t -> infinity",
    );
}

#[test]
fn a_term_that_is_inverted_alone_must_have_full_rank() {
    let condition = |side: &str| {
        let claim = format!("dim n, t; vector b[n]; matrix B[n, n]; claim {side} lesssim 1 as t -> infinity");
        super::judged(&claim).condition
    };
    for side in ["tr(inv(B - b b'/t))", "tr([[t, b'], [b, B]]^-1)"] {
        assert_eq!(condition(side).as_deref(), Some("B has full rank"), "{side}");
    }
    assert_eq!(condition("tr(inv(B))"), None);
}
