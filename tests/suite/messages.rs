//! Whole messages, as the user sees them.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const SETTING: &str = "dim n, N; scalar s, eta; vector b[n]; matrix A[n, n]; random x[n], X[n, N] ~ Normal";

/// What is printed for a file of wrong statements.
fn errors(name: &str, text: &str) -> String {
    let sandbox = Sandbox::new();
    let run = sandbox.write("setting.wick", SETTING).write(name, text).wick(&["check", "--no-mc", name]);
    assert_eq!(run.code, 2, "{run:?}");
    run.err
}

fn errors_in_setting(statements: &str) -> String {
    errors("a.wick", &format!("use \"setting.wick\"{statements}"))
}

#[test]
fn grammar() {
    assert_snapshot!(errors_in_setting(
        r"
derive n
clam n = n
derive (n + 1]
derive n +
derive A @ A
derive tr(A, A)
derive n if n > 1 where N = 1
derive \hat{b + b}
derive \begin{vmatrix} 1 \end{vmatrix}
claim tr(A = n"
    ));
}

#[test]
fn calculus() {
    assert_snapshot!(errors_in_setting(
        r"
derive \nabla_b b^\top A b
derive \det A A
derive \log |A|
derive \min_{s > 0} s^2
derive min(s, eta)
derive solve(A, b)"
    ));
}

#[test]
fn ambiguities() {
    assert_snapshot!(errors_in_setting(
        r"
derive 1/n(n + 2)
derive A^-1/2
derive E x x'
derive \|A\|^2
scalar a, aa; derive aaa"
    ));
}

#[test]
fn unknown_words() {
    assert_snapshot!(errors_in_setting(
        r"
derive trce(A)
derive cos(s)
derive expm(A)
derive zeta
derive tr(AZ)
derive foo + g(y) \baz
derive \sqtr{n}
derive \bSigma
derive A \oplus A"
    ));
}

#[test]
fn shapes() {
    assert_snapshot!(errors_in_setting(
        r"
derive X X
derive A + 1
claim E[x x']
    = b
derive X^-1
derive s where n = 1/2
let M = X + A
derive M"
    ));
}

#[test]
fn declarations() {
    assert_snapshot!(errors_in_setting(
        r"
dim k, k
matrix M[n, N] symmetric
derive M
random y[n] ~ Norml
random v[n] ~ Normal(0, A)
random w[N] ~ Normal(b, I)
let P = P P; derive P"
    ));
}

#[test]
fn statements() {
    assert_snapshot!(errors_in_setting(
        r#"
claim n != N
claim Pr[x_1 < s] = s
claim \|A\|_2 = 1
derive E_b[b]
derive n where x = 0
derive n if n > 3, n < 3
derive s^1000000
use "a.wick"
assume m > 1
derive n"#
    ));
}

#[test]
fn manuscripts() {
    assert_snapshot!(errors(
        "a.tex",
        r#"% wick: use "setting.wick"
\newcommand{\sq}[1]{#1 #1}
% wick: claim
\[ \mathbb{E}[\sq{X}] = N I \]
% wick: claim
\[ n^10 = n \]
\[ n
% wick: claim
= n \]
% wick: claim
"#
    ));
}

const PAPER: &str = r"\section{Moments}
% wick: dim n, N; random X[n, N] ~ Normal; claim all
\begin{equation}\label{eq:mean} \mathbb{E}[X X^\top] = N I \end{equation}
\begin{equation}\label{eq:square} \mathbb{E}[(X X^\top)^2] = N (N + n) I \end{equation}
\[ \mathbb{E}[\det(X X^\top)] = c \]
% wick: claim
\[ \mathbb{E}[X X] = N I \]
";

#[test]
fn a_whole_report() {
    let sandbox = Sandbox::new();
    let run = sandbox.write("paper.tex", PAPER).wick(&["check", "--no-mc", "--report", "paper.html", "paper.tex"]);
    assert_eq!(run.code, 2, "{run:?}");
    assert_snapshot!("report_as_text", run.err + &run.out);
    let page = sandbox.read("paper.html").replace(env!("CARGO_PKG_VERSION"), "[version]");
    assert_snapshot!("report_as_page", page.split_once("</head>").unwrap().1);
}
