//! The shape in which answers are printed.

use wickcheck::{Options, Outcome, Setting, Verdict};

use crate::sandbox::{Sandbox, wick};

const SETTING: &str = "
    dim n, N, t; scalar eta, sigma, gamma; scalar lambda positive
    matrix A[n, n], C[n, n], F[N, n]; matrix B[n, n] symmetric; matrix S[n, n], T[n, n] positive; vector b[n], c[n]
    random x[n], X[n, N], z[N], g ~ Normal; random y_i[n] ~ Normal for i in 1..t
    let R = inv(S + lambda I); let M = I - eta B; let H = F' F/N; let G = inv(H + lambda I); let kappa = n/N
    let w_0 = b; let w_{s+1} = w_s - eta y_{s+1} y_{s+1}' w_s
    let v_0 = b; let v_{s+1} = v_s - eta B (v_s - c)";

fn judged(formula: &str, change: impl Fn(&mut Options)) -> Outcome {
    let (mut setting, mut options) = (Setting::new(), Options::default());
    assert!(setting.read("setting", SETTING).errors.is_empty());
    options.cross_check = false;
    change(&mut options);
    setting.expression(formula).unwrap().judge(&options)
}

/// Each is printed so, and that is proved.
fn printed(cases: &[(&str, &str, &str)], change: impl Fn(&mut Options)) {
    for (formula, clauses, answer) in cases {
        let outcome = judged(&format!("{formula} {clauses}"), &change);
        assert_eq!((outcome.value().as_deref(), outcome.reason()), (Some(*answer), None), "{formula}");
        assert_eq!(judged(&format!("{formula} = {answer} {clauses}"), |_| {}).verdict(), Verdict::Proved, "{formula}");
    }
}

#[test]
fn powers_and_functions_of_a_matrix_are_products() {
    let cases = [
        ("E[w_3' w_3]", "", "(1 - 2 eta + (n + 2) eta^2)^3 b' b"),
        ("v_3", "", "c + (I - eta B)^3 (b - c)"),
        ("inv(I - eta B)", "", "(I - eta B)^-1"),
        ("inv(I - eta A) inv(I - eta C)", "", "(I - eta A)^-1 (I - eta C)^-1"),
        ("inv(A - I) inv(C - I)", "", "(A - I)^-1 (C - I)^-1"),
        ("inv(I - eta A - eta C)", "", "(I - eta A - eta C)^-1"),
        ("diff(tr(S inv(S + lambda I)), lambda)", "", "-tr(S (S + lambda I)^-2)"),
        ("diff(norm(A b - c)^2, b)", "", "2 A' (A b - c)"),
    ];
    printed(&cases, |_| {});
}

#[test]
fn a_let_is_named_unless_a_where_changes_it() {
    let cases = [
        ("E[norm(M M (b + sigma x))^2]", "", "b' M^4 b + sigma^2 tr(M^4)"),
        ("E[(R S (b + x) - b)' T (R S (b + x) - b)]", "", "tr(S^2 R^2 T) + lambda^2 b' R T R b"),
        ("E[(x' S R x)^2]", "", "2 tr(S^2 R^2) + tr(S R)^2"),
        ("E[norm(G F' z/N)^2]", "", "tr(G^2 H)/N"),
        ("M M b", "where eta = 2", "(I - 2 B)^2 b"),
        ("M", "", "I - eta B"),
    ];
    printed(&cases, |_| {});
}

#[test]
fn roots_are_tidy_and_signs_follow_the_range() {
    let cases = [
        ("E[abs(g)]", "", "sqrt(2/pi)"),
        ("E[relu(g)]", "", "1/sqrt(2 pi)"),
        ("E[exp(-lambda x' S x)]", "", "1/sqrt(det(I + 2 lambda S))"),
        ("eta^2 (1 - 1/gamma) + sigma^2/(gamma - 1)", "if gamma > 1", "sigma^2/(gamma - 1) + eta^2 (gamma - 1)/gamma"),
        ("(gamma^3 - 1 - eta)/(gamma^2 + gamma - 1)", "if gamma > 1", "(gamma^3 - 1 - eta)/(gamma - 1 + gamma^2)"),
    ];
    printed(&cases, |_| {});
}

#[test]
fn an_entry_at_a_dimension_reads_back() {
    let cases = [("(b)_t", "", "(b)_t"), ("(A)_{t,t}", "", "(A)_{t,t}"), ("E[x (x)_t]", "", "(I_n)_{:,t}")];
    printed(&cases, |_| {});
}

#[test]
fn a_papers_own_notation_does_not_change_a_value() {
    for (notation, formula, answer) in [
        ("let tr(M) = trace(M)/n", "n E[x' A x] + n tr(A)", "(n + 1) TR(A)"),
        ("scalar sqrt", "sqrt E[abs(x_1)]", "sqrt SQRT(2/pi)"),
        ("scalar s; read \"s^2\" as 5", "s s + s^3", "s^2 (1 + s)"),
    ] {
        let text = format!("{notation}; derive {formula}");
        let report = wick(&["check", "--no-mc", "--format", "json", "-e", &text]).json();
        assert_eq!(report["results"][0]["value"], answer, "{report}");
    }
}

#[test]
fn collecting_parts_the_powers_and_expanding_multiplies_out() {
    let risk = "E[norm((1 - eta) b + sigma (1 - eta) x)^2]";
    printed(&[(risk, "", "(1 - eta)^2 b' b + n sigma^2 (1 - eta)^2")], |options| {
        options.collect = vec!["sigma".into()]
    });
    printed(&[(risk, "", "n sigma^2 (1 - eta)^2 + (1 - eta)^2 b' b")], |options| options.collect = vec!["b".into()]);
    printed(&[("M M b/(n + 1)", "", "(eta^2/(n + 1)) B^2 b - (2 eta/(n + 1)) B b + b/(n + 1)")], |options| {
        options.expand = true
    });
    let run = wick(&["derive", "E[tr(Q)]", "--collect", "Q"]);
    assert!(run.code == 2 && run.out.is_empty() && run.err.contains("`Q` is none"), "{run:?}");
}

#[test]
fn a_branch_without_a_closed_form_is_named() {
    let outcome = judged("E[norm(pinv(S X) b)^2]", |_| {});
    assert_eq!((outcome.verdict(), outcome.condition()), (Verdict::Derived, Some("N > n + 1")));
    assert!(outcome.reason().unwrap().starts_with("no closed form for n >= N: "));
}

#[test]
fn a_display_with_its_range_is_a_claim_that_is_proved() {
    let sandbox = Sandbox::new();
    sandbox.write("setting.wick", SETTING);
    for (formula, range) in [
        ("E[norm(pinv(X') (X' b + sigma z) - b)^2]", "\\text{for } n > N + 1"),
        ("E[norm(M (b + x))^2] where eta = 1/2", "\\text{where } \\eta = \\frac{1}{2}"),
        ("E[exp(eta g^2)] if eta < 1/2, eta > 0", "\\eta > 0"),
        ("limit(E[tr(X X' X X')]/N^3, N) where n = gamma N", "\\lim_{N \\to \\infty}"),
    ] {
        let display = sandbox.wick(&["derive", "--no-mc", "--format", "latex", "--in", "setting.wick", formula]).out;
        sandbox.write("paper.tex", format!("% wick: use \"setting.wick\"\n% wick: claim all\n{display}"));
        let run = sandbox.wick(&["check", "--no-mc", "paper.tex"]);
        assert!(display.contains(range) && run.code == 0 && !run.out.contains("unchecked"), "{display}{run:?}");
    }
}

#[test]
fn the_numpy_function_knows_rows_columns_and_branches() {
    let sandbox = Sandbox::new();
    sandbox.write("setting.wick", SETTING);
    let function =
        |formula| sandbox.wick(&["derive", "--no-mc", "--format", "python", "--in", "setting.wick", formula]);
    for (formula, lines) in [
        ("b c' A - eta I", &["(*, eta, A, b, c)", "n = A.shape[0]", "return np.outer(b, c) @ A - eta * np.eye(n)"][..]),
        ("E[R (b + x)]", &["lambda_, S, b)", "R = np.linalg.inv(S + lambda_ * np.eye(n))", "return R @ b"]),
        ("A_{i,2}", &["return A[i - 1, 1]"]),
        ("E[norm(pinv(X))^2]", &["if np.all(n > N + 1):\n        return N / (n - N - 1)", "raise ValueError"]),
        ("E[norm(x)]", &["import math", "def _gamma_ratio(a, b)", "_gamma_ratio((n + 1) / 2, n / 2)"]),
        ("0 A", &["return np.zeros((n, n))"]),
    ] {
        let code = function(formula).out;
        assert!(lines.iter().all(|line| code.contains(line)), "{code}");
    }
    let stepped = "random u_i[n] ~ Normal(0, S) for i in 1..t; let r_0 = b; let r_{s+1} = r_s - u_{s+1} u_{s+1}' r_s";
    sandbox.write("setting.wick", format!("{SETTING}; {stepped}"));
    let run = function("E[r_t' r_t]");
    assert!(run.code == 3 && run.out.is_empty() && run.err.contains("no Python function"), "{run:?}");
}
