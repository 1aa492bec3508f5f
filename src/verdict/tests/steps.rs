//! Symbolic exponents, sums with any ends, recursions, and their limits.

use super::{Verdict, hold, judged};

const SYMBOLS: &str = "dim n, N, t, k; scalar eta, beta, phi, r, q; vector b[n], c[n]
    matrix H[n, n] positive; matrix A[n, n], C[n, n], F[n, N]\n";

const AUTOREGRESSION: &str = "random z_i ~ Normal for i in 1..t + k; random u_i[n] ~ Normal(0, H) for i in 1..t + k
    let y_0 = 0; let y_{s+1} = phi y_s + z_{s+1}; let x_0 = b; let x_{s+1} = A x_s + u_{s+1}\n";

fn holds(text: &str) {
    hold(&format!("{SYMBOLS}{text}"));
}

/// The closed form, and where it holds.
fn derived(text: &str) -> (String, Option<String>) {
    let judgement = judged(&format!("{SYMBOLS}{text}"));
    assert_eq!(judgement.verdict, Verdict::Derived, "{text}: {:?}", judgement.reason);
    (judgement.value.unwrap().text(), judgement.condition)
}

#[test]
fn powers_of_one_matrix_obey_the_laws_of_exponents() {
    holds(
        "claim A^t A^k = A^(t + k)
        claim (A^2)^t = A^(2 t)
        claim H^(t/2) H^(t/2) = H^t
        claim inv(H^t) = inv(H)^t
        claim tr((A C)^t) = tr((C A)^t)
        claim (I - eta F F')^t F = F (I - eta F' F)^t
        claim A^t C^t = (A C)^t if A C = C A
        claim A^t b = r^t b if A b = r b
        refute A^t C^t = (A C)^t
        refute A^t = 0 if A A = 0
        refute sqrt(r^(2 t)) = r^t
        refute 0^(t - 1) = 0",
    );
}

#[test]
fn hypergeometric_terms_are_summed() {
    for (sum, value) in [
        ("sum(s in 1..t, 1/(s (s + 1)))", "t/(t + 1)"),
        ("sum(s in 1..t, s s!)", "(t + 1)! - 1"),
        ("sum(s in 0..t, binom(t, s))", "2^t"),
        ("prod(s in 2..t, 1 - 1/s^2)", "(t + 1)/(2 t)"),
        ("sum(i in 1..t, sum(j in 1..i - 1, sum(l in 1..j - 1, 1)))", "t (t - 1) (t - 2)/6"),
        ("sum(s in 1..t, 1/s)", "sum(s in 1..t, 1/s)"),
    ] {
        assert_eq!(derived(&format!("derive {sum}")), (value.into(), None));
    }
    holds(
        "claim sum(s in 0..t, binom(t, s)^2) = binom(2 t, t)
        claim sum(s in 0..t, binom(s + k, k)) = binom(t + k + 1, k + 1)
        claim binom(n + 1, k + 1) = binom(n, k) + binom(n, k + 1)
        refute sum(s in 0..t, (-1)^s binom(t - 1, s)) = 0",
    );
}

#[test]
fn an_empty_sum_is_zero_whatever_its_closed_form_says() {
    assert_eq!(derived("derive sum(s in 1..t - 1, 1/(t - 1))"), ("1".into(), Some("t >= 2".into())));
    holds(
        "refute sum(s in 1..t - 1, 1/(t - 1)) = 1
        refute sum(s in k..t, 1) = t - k + 1
        claim sum(s in 1..t - 1, sqrt(r)) = 0 if t <= 1",
    );
}

#[test]
fn a_pattern_for_few_steps_proves_nothing() {
    let judgement = judged("dim t; claim sum(s in 1..t, 1/s) = sum(s in 1..t, 1/s + prod(j in 1..20, s - j))");
    assert_eq!(judgement.verdict, Verdict::Refuted);
    holds(
        "let f_0 = 0; let f_1 = 1; let f_{s+2} = f_{s+1} + f_s
        claim f_{t+1} f_{t-1} - f_t^2 = (-1)^t
        claim f_50 = 12586269025
        refute f_{t+1} = t if t <= 4, t >= 1
        refute f_{t+1} f_{t-1} - f_t^2 = (-1)^t + prod(j in 1..15, t - j)",
    );
}

#[test]
fn terms_at_distant_steps_have_their_covariance() {
    holds(&format!(
        "{AUTOREGRESSION}claim Cov[y_{{t+k}}, y_t] = phi^k (1 - phi^(2 t))/(1 - phi^2)
        claim Cov[x_{{t+k}}, x_t] = A^k Var[x_t]
        claim E[y_t z_t] = 1
        claim E[y_t z_1] = phi^(t - 1)
        claim x_t = A^t b + sum(s in 1..t, A^(t - s) u_s)
        refute Cov[x_{{t+k}}, x_t] = Var[x_t] (A')^k
        refute E[y_t y_k] = phi^k (1 - phi^(2 t))/(phi^t (1 - phi^2))"
    ));
}

#[test]
fn a_member_that_is_named_by_number_may_be_the_newest() {
    holds(
        "random z_i ~ Normal for i in 1..t + 2; let y_0 = 0; let y_{s+1} = z_{s+1}
        refute E[y_{t+1} y_t^2 z_3] = 0
        claim E[y_{t+1} y_t^2 z_3] = 0 if t >= 3",
    );
}

#[test]
fn coefficients_may_change_from_step_to_step() {
    let average = "random g_i ~ Normal(r, q^2) for i in 1..t; let a_0 = 0; let a_{s+1} = a_s + (g_{s+1} - a_s)/(s + 1)";
    assert_eq!(derived(&format!("{average}; derive Var[a_t]")), ("q^2/t".into(), None));
    holds(
        "scalar a_i for i in 1..t; random x_i[n] ~ Normal for i in 1..t; let w_0 = b; let w_{s+1} = a_{s+1} w_s + x_{s+1}
        claim Var[w_t] = sum(s in 1..t, prod(j in s + 1..t, a_j^2)) I
        refute Var[w_t] = sum(s in 1..t, prod(j in s..t, a_j^2)) I",
    );
}

#[test]
fn eigenvalues_may_coincide_at_one_size() {
    holds(
        "random p_i[n] ~ Rademacher for i in 1..t; let w_0 = b; let w_{s+1} = w_s - eta p_{s+1} p_{s+1}' w_s
        claim E[w_t' w_t] = (1 - 2 eta + n eta^2)^t b' b
        claim tr(E[w_t w_t']) = (1 - 2 eta + 2 eta^2)^t b' b if n = 2",
    );
    assert_eq!(derived("derive sum(s in 0..t, n^s)").1.as_deref(), Some("n >= 2"));
}

#[test]
fn a_member_at_a_count_is_as_complex_as_its_family() {
    holds(
        "random G_i[n, n] ~ ComplexNormal for i in 1..t; let J = prod(s in 1..t, G_s)
        claim E[tr(J J')] = n^(t + 1)
        claim E[tr(J J^T)] = 0
        claim E[G_t' G_t] = n I",
    );
}

#[test]
fn a_limit_prints_or_proves_that_it_is_reached() {
    let stable = |text: &str| derived(text).1.unwrap();
    assert_eq!(stable(&format!("{AUTOREGRESSION}derive limit(Var[y_t], t)")), "(1 - phi) (1 + phi) > 0");
    assert_eq!(stable("derive limit((I - eta H)^t b, t)"), "eta H > 0, 2 I - eta H > 0");
    holds(
        "claim limit((I - eta H)^t b, t) = 0
        claim limit((I - eta H)^t b, t) = 0 if eta > 0, eta tr(H) < 2
        refute \"open\": limit((2 I + H)^t b, t) = 0
        refute limit(r^t, t) = 0 if r >= 0, r <= 1
        refute limit((-1)^t, t) = 0
        let w_0 = 1; let m_0 = 0; let m_{s+1} = beta m_s + w_s; let w_{s+1} = w_s - eta m_{s+1}
        claim limit(w_t, t) = 0 if eta > 0, eta < 2, beta >= 0, beta < 1
        refute limit(w_t, t) = 0 if eta > 0, eta < 3, beta >= 0, beta < 1",
    );
}

#[test]
fn moments_that_have_no_closed_form_come_with_their_recursion() {
    let judgement = judged(&format!(
        "{SYMBOLS}random x_i[n] ~ Normal(0, H) for i in 1..t; let w_0 = b; let w_{{s+1}} = x_{{s+1}} x_{{s+1}}' w_s
        derive E[w_t w_t']"
    ));
    let equations = judgement.recursion.iter().map(|[left, right]| format!("{} = {}", left.text(), right.text()));
    assert_eq!(
        equations.collect::<Vec<_>>(),
        ["E[w_{t + 1} w_{t + 1}'] = 2 H E[w_t w_t'] H + tr(H E[w_t w_t']) H", "E[w_0 w_0'] = b b'"]
    );
}

#[test]
fn a_draw_that_each_step_adds_needs_few_moments() {
    holds(
        "random g ~ Noise(2); random z_i ~ Poisson(1) for i in 1..t; let w_0 = 1; let w_{s+1} = z_{s+1} w_s + g
        claim E[w_t g] = 2 t",
    );
}

#[test]
fn moments_have_any_order() {
    holds(
        "random z, x[n] ~ Normal; random h ~ ComplexNormal; random u[n] ~ Sphere; random g ~ ChiSquared(N)
        claim E[z^(2 k + 1)] = 0
        claim E[abs(h)^(2 k)] = k!
        claim E[(b' x)^(2 k)] = (2 k - 1)!! (b' b)^k
        claim E[(x' x)^k x x'] = prod(j in 1..k, n + 2 j) I
        claim E[g^k] = prod(j in 0..k - 1, N + 2 j)
        claim E[u_1^(2 k)] = (2 k - 1)!!/prod(j in 0..k - 1, n + 2 j)
        refute E[z^k] = (k - 1)!!",
    );
}

#[test]
fn a_power_outweighs_only_what_is_algebraic() {
    holds(
        "scalar a_i for i in 1..t; let u_0 = 0; let u_1 = 1; let u_{s+2} = u_{s+1}/2 + u_s/4 + 1
        claim limit(sqrt(t) t^3/2^t, t) = 0
        claim limit((-1)^t/t, t) = 0
        claim limit(t (u_t - 4), t) = 0
        refute limit((-1)^t t/(t + 1), t) = 0
        refute limit(t!/2^t, t) = 0
        refute limit(1/(1 + t^t/2^t), t) = 1
        refute \"open\": limit(a_t/2^t, t) = 0
        refute \"open\": limit(t! (u_t - 4), t) = 0
        claim limit(sqrt(4^t + 1)/2^t, t) = 1",
    );
}

#[test]
fn an_equation_for_a_power_may_make_its_base_one() {
    holds(
        "scalar p positive
        refute sum(j in 1..t, r^j) = 0 if r^t = 1
        refute sum(j in 1..t, n^j) = 0 if n^t = 1",
    );
    assert_ne!(judged("dim t; scalar p positive; claim sum(j in 1..t, p^j) = t if p^t = 1").verdict, Verdict::Refuted);
}

#[test]
fn a_printed_step_has_its_own_index_if_the_number_of_steps_is_in_it() {
    let [step, ..] = &judged("dim t; let y_0 = 0; let y_{s+1} = t y_s^2 + s; derive y_t").recursion[..] else {
        panic!()
    };
    assert_eq!(step.each_ref().map(|side| side.text()), ["y_{s + 1}", "s + t y_s^2"]);
}

#[test]
fn a_step_may_sum_up_to_its_own_index() {
    holds(
        "let u_0 = 1; let u_{s+1} = sum(j in 1..s + 1, u_s); random z_i ~ Normal for i in 1..t
        claim u_t = t!
        refute E_{z_t}[z_1^2] = z_1^2",
    );
}

#[test]
fn no_step_divides_by_zero_at_a_witness() {
    let symbols = "dim t; scalar r; scalar a_i for i in 1..t; let w_0 = 0; let w_s = w_{s-1} + a_s/a_s";
    for (left, right) in [
        ("w_t", "t"),
        ("sum(s in 1..t, s a_s/a_s)", "t (t + 1)/2"),
        ("prod(s in 1..t, a_s/a_s)", "1"),
        ("sum(s in 1..t, sum(j in 1..s, a_j/a_j))", "t (t + 1)/2"),
        ("diff(r w_t, r)", "t"),
    ] {
        let witness = judged(&format!("{symbols}; claim {left} = {right} + (t - 1) (t - 2)")).witness.expect(left);
        let members: Vec<_> = witness.at.iter().filter(|given| given.0.starts_with("a_")).collect();
        assert!(members.len() >= 3, "{left}: {witness:?}");
        assert!(
            members.iter().all(|member| member.1 != super::super::Value::Scalar("0".into())),
            "{left}: {witness:?}"
        );
    }
}

#[test]
fn a_divisor_with_a_power_may_vanish_at_one_step() {
    holds("scalar a positive\nrefute (a^t - a)/(a^t - a) = 1 if t >= 1");
}

#[test]
fn the_start_needs_nothing_that_an_update_does() {
    holds(
        "let w_0 = 1; let w_{s+1} = w_s (n - 1)/(n - 1); let v_0 = 1; let v_{s+1} = v_s sqrt(q)^2
        claim w_{t-1} = 1 if t <= n^2
        claim v_{t-1} = q^(t - 1) if q >= t - 2",
    );
}

#[test]
fn a_moment_of_any_order_may_have_a_fixed_divisor() {
    holds("random z ~ Normal\nclaim E[z^(2 t)/(1 + q^2)] = (2 t)!/(2^t t! (1 + q^2))");
}

#[test]
fn the_square_of_a_linear_form_follows_from_the_second_moment() {
    holds(
        "random u_i[n] ~ Normal for i in 1..t; let w_0 = b; let w_{s+1} = A w_s + u_{s+1}
        claim E[(c' w_t)^2] = c' E[w_t w_t'] c",
    );
}

#[test]
fn a_law_may_name_what_a_late_step_draws() {
    holds(
        "random x_i ~ Normal for i in 1..t; let w_0 = 0; let w_{s+1} = w_s/2 + x_{s+1}
        random z ~ Normal(x_t, 1); random y ~ Normal(w_t, 1); let u_0 = z; let u_{s+1} = u_s/2 + x_{s+1}
        claim E[w_t z] = 1
        claim E[w_t y] = 4 (1 - (1/4)^t)/3
        claim E[z prod(s in 1..t, 1 + x_s)] = 1
        refute E[u_t^2] = 2 (2 + (1/4)^t)/3",
    );
}

#[test]
fn the_last_step_hides_no_infinite_mean() {
    let setting =
        "random z ~ Normal; random x_i ~ Normal for i in 0..t + 1; random y_i ~ Normal(0, 1/z^2) for i in 1..t
        let w_0 = 0; let w_{s+1} = w_s + x_{s+1}; let u_0 = 0; let u_{s+1} = u_s + 1/x_{s+1}
        let v_0 = 0; let v_{s+1} = v_s + y_{s+1}; let g_0 = 1; let g_{s+1} = x_{s+1}/x_s";
    for body in ["v_t", "g_t", "w_t exp(z^2)", "w_t/z", "x_{t+1} u_t", "x_{t+1} exp(w_t^2)"] {
        assert_eq!(judged(&format!("{SYMBOLS}{setting}\nderive E[{body}]")).verdict, Verdict::Undecided, "{body}");
    }
    holds(
        "random v ~ ChiSquared(7); random x_i ~ Normal(0, 1/v) for i in 1..t; random z_i ~ Normal for i in 1..t
        let u_0 = 0; let u_{s+1} = u_s + x_{s+1}
        claim E[u_t^2] = t/5
        claim E[prod(s in 1..t, exp(q z_s^2))]^2 = 1/(1 - 2 q)^t if q < 1/2",
    );
}

#[test]
fn an_odd_moment_of_any_order_hides_no_infinite_mean() {
    let setting = "random z, g ~ Normal; random y[n] ~ Normal; random u[3] ~ Sphere\n";
    assert_eq!(derived(&format!("{setting}derive E[z^(2 t + 1)/(y' y)]")), ("0".into(), Some("n >= 3".into())));
    for body in [
        "z^(2 t + 1)/g",
        "(z^(2 t) - (2 t - 1)!!)/g^2",
        "z^(2 t + 1) exp(g^4)",
        "z^(2 t + 1) g^(-2 t)",
        "(z + g)^(2 t + 1) (z - g)^(-2 t)",
        "y_1^(2 t + 1)/y_2^2",
        "u_1^(2 t + 1)/u_2^2",
    ] {
        assert_eq!(judged(&format!("{SYMBOLS}{setting}derive E[{body}]")).verdict, Verdict::Undecided, "{body}");
    }
}

#[test]
fn a_factor_with_mean_zero_hides_no_open_moment() {
    let setting = "dim t; random z ~ Normal; random g ~ Noise(1); random f[2] ~ Any(0, I)
        random y ~ Normal(0, z^2); random q ~ Normal(0, g^2)
        random u_i ~ Normal for i in 1..t; random h_i ~ Noise(1) for i in 1..t
        let w_0 = 0; let w_{s+1} = w_s + u_{s+1}
        let v_0 = 1; let v_{s+1} = v_s g + u_{s+1}";
    let answer = |body: &str| judged(&format!("{setting}\nclaim E[{body}] = 0 if t >= 2"));
    for (body, needed) in [
        ("y g^8", Some("g up to order 8")),
        ("y (f' f)^2", Some("f up to order 4")),
        ("q^7", Some("g up to order 7")),
        ("sign(z) g^4", Some("g up to order 4")),
        ("z^(2 t + 1) g^4", Some("g up to order 4")),
        ("w_t g^6", Some("g up to order 6")),
        ("y q^2", None),
        ("y h_1^2 h_2^2", None),
    ] {
        let proof = answer(body);
        let moments = proof.condition.as_deref().and_then(|text| text.split("finite moments of ").nth(1));
        assert_eq!((proof.verdict, moments), (Verdict::Proved, needed), "{body}");
    }
}

#[test]
fn the_degree_of_a_draw_is_followed_through_the_steps() {
    let setting = "dim t; random z ~ Normal; random g ~ Any(0, 1); random y ~ Normal(0, z^2)
        random x_i ~ Noise(1) for i in 0..t + 1; let w_0 = x_0";
    for (step, body, needed) in [
        ("w_s + x_{s+1}", "x_{t+1} w_t^2", None),
        ("w_s + x_{s+1}", "x_{t+1} w_t (w_t - x_t)", None),
        ("w_s x_{s+1}", "x_{t+1} w_t^2", None),
        ("w_s + x_{s+1}", "x_{t+1} w_t^2 x_t^2", Some("x up to order 4")),
        ("w_s + x_{s+1}", "x_{t+1} w_t x_1^2", Some("x up to order 3")),
        ("w_s x_{s+1} x_s^2", "w_t", Some("x up to order 3")),
        ("w_s + x_{s+1}", "x_{t+1} sum(r in 1..t, x_r w_r^2)", Some("x up to order 3")),
        ("w_s", "y x_1^2 x_t^2", Some("x up to order 4")),
        ("x_{s+1} w_s^2", "w_t", Some("x of every order")),
        ("g w_s + x_{s+1}", "x_{t+1} w_t", Some("g of every order")),
    ] {
        let proof = judged(&format!("{setting}; let w_{{s+1}} = {step}\nclaim E[{body}] = 0"));
        let moments = proof.condition.as_deref().and_then(|text| text.split("finite moments of ").nth(1));
        assert_eq!((proof.verdict, moments), (Verdict::Proved, needed), "{step}: {body}");
    }
}

#[test]
fn the_moments_of_one_step_vouch_only_for_draws_that_are_independent_and_enter_once() {
    let shared = "random z ~ Normal; random y_i ~ Normal(z, 1) for i in 1..t; let w_{s+1} = w_s + x_{s+1} exp(y_{s+1})";
    let scaled =
        "random z ~ Normal; random y_i ~ Normal(0, z^2) for i in 1..t; let w_{s+1} = w_s + x_{s+1} exp(y_{s+1})";
    let divided = "random c_i ~ ChiSquared(7) for i in 1..t; let w_{s+1} = w_s/c_{s+1} + x_{s+1}";
    let in_law =
        |step| format!("random c_i ~ ChiSquared(5) for i in 1..t; let w_{{s+1}} = {step}; random y ~ Normal(0, w_t^6)");
    let turned = |degrees| {
        let step = "let v_0 = 0; let v_{s+1} = x_{s+1} A v_s + e_2/c_{s+1}";
        format!("matrix A[2, 2]; random c_i ~ ChiSquared({degrees}) for i in 1..t; {step}")
    };
    // Each that has no value is infinite in absolute value.
    for (steps, mean, value) in [
        (shared, "E[w_t]", Some("1")),
        (scaled, "E[w_t | z]", Some("1")),
        (scaled, "E[w_t]", None),
        (divided, "E[x_{t+1} sum(s in 1..t, w_s)^2]", Some("0")),
        (divided, "E[x_{t+1} sum(s in 1..t, w_s/c_s)^2]", None),
        (&turned(3), "E[(v_t)_1]", Some("0")),
        (&turned(2), "E[(v_t)_1]", None),
        (&in_law("w_s c_{s+1}"), "E[y]", Some("0")),
        (&in_law("w_s + 1/c_{s+1}"), "E[y]", None),
        (&in_law("exp(w_s) + c_{s+1}"), "E[y]", None),
    ] {
        let found =
            judged(&format!("dim t; random x_i ~ Normal for i in 1..t + 1; let w_0 = 1\n{steps}\nderive {mean}"));
        assert_eq!(found.value.map(|value| value.text()).as_deref(), value, "{steps}: {mean}");
    }
}

#[test]
fn a_closed_form_says_nothing_at_the_zeros_of_its_own_divisors() {
    hold(
        "dim t; scalar r, s; let g = sum(k in 0..t - 1, r^k)
        refute s^2/s^(t - 1) > 0 if s >= 0
        refute sign(1 - r^t)^2/g = 1/g if r > 0
        refute 0/s^(t - 1) + 0 log(s^2) = 0 if s > -1
        claim s^t/s^(t - 1) = s",
    );
    for (text, condition) in [
        ("dim t; scalar s; claim s^2/s^(2 t - 2) > 0", "s != 0"),
        ("dim t; scalar r, s; claim s^(t - 1) + 0 sqrt(s^2 r)/s^(t - 1) + abs(r) = s^(t - 1) + r", "s != 0"),
        ("scalar s; claim s (n - tr(inv(I + s B))) > 0 if tr(B inv(I + s B)) > 0", "s != 0"),
    ] {
        assert!(judged(text).condition.is_some_and(|printed| printed.contains(condition)), "{text}");
    }
    // The root exists only for a negative `r`.
    let witness = judged("dim t; scalar r; claim 0 sqrt(-sum(k in 0..t - 1, r^k)) + r^2 = r^2 + 1").witness.unwrap();
    let (_, ratio) = witness.at.iter().find(|value| value.0 == "r").unwrap();
    assert!(matches!(ratio, crate::verdict::Value::Scalar(text) if text.starts_with('-')), "{ratio:?}");
}

#[test]
fn an_empty_sum_needs_nothing_of_its_term() {
    hold(
        "dim t; scalar s; matrix P[n, n] projection
        refute s^2 + sum(k in 1..t - 1, 1/s^2) > 0
        refute P + sum(k in 1..t - 1, inv(P)) = t I
        claim sum(k in 1..t - 1, 1/s) = (t - 1)/s
        refute s^2 + sum(i in 1..n, sum(j in 1..n if j != i, 1/s^2)) > 0 if s >= 0
        claim s^2 + sum(i in 1..n, sum(j in 1..n if j != i, 1/s^2)) > 0 if s >= 0, n >= 2
        refute \"open\": abs(s) = s if sum(i in 1..n, sum(j in 1..n if j != i, sqrt(s))) >= 0
        refute n >= 2 if sum(i in 1..n, sum(j in 1..n if j != i, s/(n - 1))) >= 0",
    );
    let entrywise = judged("claim sum(j in 1..n if j != 1, 0/b_j) + sum(j in 1..n, sign(b_j^2)) = n if n >= 2");
    assert!(entrywise.condition.is_some_and(|printed| printed.contains("!= 0")));
}

#[test]
fn a_term_needs_only_the_steps_and_starts_that_reach_it() {
    hold(
        "dim t; scalar s; let w_0 = 1; let v_0 = 1; let w_{k+1} = v_k; let v_{k+1} = w_k/s
        refute s^2 + 0 w_t > 0
        claim s^2 + 0 w_t > 0 if t >= 2
        let p_0 = 1/s; let q_0 = 1; let p_{k+1} = q_k; let q_{k+1} = p_k
        refute s^2 + 0 p_t > 0
        let u_0 = sqrt(s); let u_1 = 1; let u_{k+2} = u_k
        claim \"open\": u_{2t+1} = 1 if s > -1
        let y_0 = sqrt(s); let y_{k+1} = y_k
        refute y_t^2 = s if s > -1",
    );
}

#[test]
fn a_power_moves_with_its_base() {
    hold(
        "dim t; scalar s
        refute (s^t - s^5)/(s^t - s^5) = 1 if s > 2
        refute sum(k in 2..t, s^k)/sum(k in 2..t, s^k) = 1 if s > 2
        refute sum(k in 1..t, (s^k - s^3)/(s^k - s^3)) = t if s > 2
        claim (s^t - 1)/(s^t - 1) = 1 if s > 2",
    );
}

#[test]
fn a_given_term_does_not_give_its_derivative_or_its_minimiser() {
    hold(
        "dim t; scalar s, r; random g_j ~ Normal for j in 1..t; let w_0 = 0; let w_{k+1} = s w_k + g_{k+1}
        refute E[diff(w_2, s) | w_2] = g_1
        claim E[diff(w_2, s) | w_2] = s w_2/(1 + s^2)
        claim Var[diff(w_2, s) | w_2] = 1/2 where s = 1
        claim E[argmin(w_2 + s^2, s) | w_2] = -s w_2/(2 + 2 s^2)
        claim E[g_2 | w_2] = w_2/(1 + s^2)
        claim E[g_1 | w_1, w_2] = w_1
        let y_0 = 0; let y_{k+1} = s y_k + g_{k+1}^2
        claim diff(E[y_2 | y_1], s) = y_1
        claim E[argmin((r - y_2)^2, r) + diff(s g_2^2, s) | y_1] = s y_1 + 2",
    );
}

#[test]
fn a_value_with_a_whole_family_from_zero_reads_back() {
    let setting = "dim t; random g_j ~ Rademacher for j in 0..t
        let w_0 = g_0; let w_{-1} = g_1; let w_{k+1} = (t - k) w_{k-1} + (k + 1) w_0";
    let side = "sum(j in 1..t, E[w_j w_{j-1}])";
    let value = judged(&format!("{setting}; derive {side}")).value.unwrap().text();
    hold(&format!("{setting}; claim {side} = {value} where t = 3"));
}
