//! Derivatives, minima, special functions, and means that are given a formula.

use super::{Worded, marked, read, read_as, reading, readings, statement, table};
use crate::model::{Layout, NodeId, Op};
use crate::notation::{Formula, Name};
use crate::syntax::Format;

#[test]
fn spellings_agree_and_read_back() {
    let rows = r"
        \nabla_b (b^\top A b) + c ==> diff(b' A b, b) + c
        ∇_b ‖b‖² ==> diff(norm(b)^2, b)
        \nabla^2_{\mathbf{b}} \left( b^\top A b \right) \, b ==> diff(diff(b' A b, b), b) b
        \nabla_b^2 \|b\|^2 c ==> diff(diff(norm(b)^2, b), b) c
        \frac{\partial^2 (b'b)}{\partial b \, \partial b^\top} ==> diff(diff(b' b, b), b)
        \frac{\partial \operatorname{tr}(A B)}{\partial A} ==> diff(tr(A B), A)
        \frac{\partial}{\partial b} W_1 b ==> diff(W_1 b, b)
        \nabla_S \log\det S ==> diff(log(det(S)), S)
        \det A \det B + \det A^{-1} ==> det(A) det(B) + det(A^-1)
        \det A \, A^{-1} ==> det(A) A^-1
        \operatorname{logdet} S + det(2 I_n) + ln(s) ==> log(det(S)) + det(2 I_n) + log(s)
        \arg\min_b \|b - c\|^2 + \lambda \|b\|^2 ==> argmin(norm(b - c)^2 + lambda norm(b)^2, b)
        \operatorname*{arg\,min}_{b \in \mathbb{R}^n} b'b ==> argmin(b' b, b)
        \underset{A \in \mathbb{R}^{n \times n}}{\arg\min} \|A\|_F^2 ==> argmin(norm(A)^2, A)
        \arg\underset{b}{\min} \; b'b ==> argmin(b' b, b)
        arg min_b b'b ==> argmin(b' b, b)
        \arg\max_b c'b - b'b ==> argmin(-(c' b - b' b), b)
        \max_s s - s^2 ==> -min(-(s - s^2), s)
        1 - \min_s s^2 + s - \min_s s^4 ==> 1 - min(s^2 + s, s) - min(s^4, s)
        \min_s s^2 + \min_\eta (\eta - s)^2 ==> min(s^2 + min((eta - s)^2, eta), s)
        \max(0, s) + \min\{s, 0\} ==> relu(s) - relu(-s)
        solve(A b = c, b) ==> solve(A b = c, b)
        solve(B = A B A' + I, B) ==> solve(B = A B A' + I, B)
        2πs + √π + \frac1\pi + \pi(n + 1) ==> 2 pi s + sqrt(pi) + 1/pi + pi (n + 1)
        \Gamma\left(\frac{n}{2}\right) + Γ^2(s) + \operatorname{digamma}(s) ==> Gamma(n/2) + Gamma(s)^2 + digamma(s)
        se^{b^\top x} + e^-s + \mathrm{e}^{-1} ==> s exp(b' x) + exp(-s) + exp(-1)
        \operatorname{ReLU}(b) + \text{sgn}(b) + step(b) + abs(b) ==> relu(b) + sign(b) + step(b) + abs(b)
        \arccos s + asin(|s|) ==> arccos(s) + arcsin(abs(s))
        (x'x)^s ==> exp(s log(x' x))
        \mathbb{E}[x \mid b^\top x, z, s] ==> E[x | b' x, z]
        Var[x | A x] + Cov[x, z x | x + xhat] ==> Var[x | A x] + Cov[x, z x | x + xhat]";
    for [written, expected] in table(rows) {
        assert_eq!(reading(written), expected);
        assert_eq!(reading(expected), expected);
        let latex = super::setting().expression("test", written).unwrap().as_read().0.latex();
        assert_eq!(reading(&latex), expected, "{latex}");
    }
}

#[test]
fn names_hide_the_words() {
    let rows = r"
        scalar d, e, t; derive det(s + 1) + \det(A) ==> d e t (s + 1) + \det(A)
        scalar g; derive sgn(s + 1) + \operatorname{sgn}(s) ==> s g n (s + 1) + sign(s)
        scalar pi, Gamma, step, min; derive \pi + \Gamma(s + 1) + step + min ==> pi + Gamma (s + 1) + step + min
        scalar e; derive e^n ==> e^n
        scalar Gamma, sign; derive GAMMA(s) + sgn(s) ==> GAMMA(s) + SIGN(s)
        scalar \lambda_{\min}; derive \lambda_{\min} \lambda_\min ==> lambda_min lambda_min
        scalar a, r, g; derive arg min_s s^2 ==> argmin(s^2, s)";
    for [text, expected] in table(rows) {
        assert_eq!(statement(text).reading(), expected);
    }
}

#[test]
fn the_number_pi_is_printed_apart_from_a_name() {
    let model = statement("scalar pi; derive pi").model;
    let mut formula =
        Formula::Product(vec![Formula::Name(model.symbols[0].name.clone()), Formula::Name(Name::new("pi"))]);
    formula.avoid(&model.hidden);
    assert_eq!(formula.text(), r"pi \arccos(-1)");
}

#[test]
fn the_declared_shapes_decide_the_layout() {
    for (formula, expected) in [
        ("diff(W_1 b, b) where m = 1", Layout::Jacobian),
        ("diff(u' W_1 b, b) where m = 1", Layout::Gradient),
        ("diff(W_1 b, b) where m = N - 1, N = 2", Layout::Jacobian),
        ("diff(tr(A B), A) where A = 0", Layout::Gradient),
        ("diff(s A, s)", Layout::Entrywise),
    ] {
        let statement = statement(&format!("derive {formula}"));
        let op = &statement.model.node(statement.sides[0]).op;
        assert!(matches!(op, Op::Diff { layout, .. } if *layout == expected), "{formula}: {op:?}");
    }
}

#[test]
fn a_derivative_may_be_taken_at_a_point() {
    let at = |formula: &str| read(&format!("let L(v) = v' A v; let bhat = 2 c; derive {formula}"));
    assert_eq!(readings(&at(r"\nabla_b L(\hat{b})")), ["diff(b' A b, b) where b = 2 c"]);
    assert_eq!(readings(&at(r"\nabla_b^2 L(\hat{b})")), ["diff(diff(b' A b, b), b) where b = 2 c"]);
    assert!(at(r"\nabla_b L(c)").errors[0].message().contains("does not depend on"));
}

#[test]
fn a_read_gradient_is_one_factor() {
    assert_eq!(statement(r#"read "\nabla_b L(b)" as c; derive \nabla_b L(b)^\top b"#).reading(), "c' b");
}

#[test]
fn only_a_formula_makes_a_mean_conditional() {
    let averaged = |formula: &str| {
        let model = statement(&format!("derive {formula}")).model;
        (0..model.node_count()).find_map(|node| match &model.node(NodeId(node)).op {
            Op::Conditional { over, .. } => {
                Some(over.iter().map(|item| model.symbol(item.symbol()).name.ascii.clone()).collect::<Vec<_>>())
            }
            _ => None,
        })
    };
    assert_eq!(averaged("E[z x | x', s + 1]"), None);
    assert_eq!(averaged("E[z | b'x + z]"), Some(vec!["x".into(), "z".into()]));
}

#[test]
fn doubtful_readings_are_noted() {
    for [text, note] in table(
        r"derive \min_s s^2 + \eta ==> is read as a part of what is minimised
        derive \pi (1 - \pi) ==> is read as the number",
    ) {
        let statement = statement(text);
        assert!(statement.caveat.is_some() && statement.notes[0].contains(note), "{text}");
    }
    assert_eq!(statement(r"derive \sqrt{\pi} + \min_s \eta + s^2").caveat, None);
}

#[test]
fn a_page_may_pose_a_problem() {
    let rows = r"
        \nabla_b \|b - c\|^2 = 2 (b - c) = 0 ==> an equation to solve
        \det(A - s I) = 0 ==> an equation to solve
        \nabla_b J = 2 (b - c) = 0 ==> an equation to solve
        \min_b \|b - c\|^2 = (b - c)^T (b - c) ==> the variable of its minimum
        \frac{\partial A b}{\partial b} = A^\top ==> another convention
        \nabla_S \tr(A S) = A ==> another convention
        \min_b \|b - c\|^2 = 1, \quad \|b\| \ge 1 ==> may be a condition
        \nabla_b^2 \|b\|^2 = I ==> -
        \nabla_A \tr(A B) = B ==> -
        \min_b \|b - c\|^2 = 1 ==> -";
    for [formula, doubt] in table(rows) {
        let document = read_as(&format!("% wick: claim all\n\\[ {formula} \\]"), Format::Tex);
        let caveat = document.statements[0].caveat.as_ref().map_or("-".into(), ToString::to_string);
        assert!(caveat.ends_with(doubt), "{formula}: {caveat}");
    }
}

#[test]
fn a_minimiser_with_unknown_names_or_a_constraint_leaves_its_name_to_a_later_display() {
    for posed in [r"\arg\min_w L(w)", r"\arg\min_b \|b - c\|^2, \quad \|b\| \le 1", r"\arg\min_b b'b, \quad b'c = 1"] {
        let text = format!("% wick: claim all\n\\[ v = {posed} \\] \\[ v = 2 c \\] \\[ v + c = 3 c \\]");
        assert_eq!(readings(&read_as(&text, Format::Tex)).last().unwrap(), "2 c + c = 3 c", "{posed}");
    }
}

#[test]
fn a_display_may_define_the_letters_of_pi_and_gamma() {
    let text = r"\[ \pi = s/2 \] \[ \Gamma(s) = 2 s \] \[ \pi + \Gamma(\eta) = 1 \]";
    let document = read_as(&format!("% wick: claim all\n{text}"), Format::Tex);
    assert_eq!(readings(&document), ["s/2 + 2 eta = 1"]);
}

#[test]
fn faulty_calculus_is_refused() {
    let rows = r"
        derive \nabla_b (b'b)(c'b) ==> \nabla_b (b'b)(c'b) ==> also covers
        derive \det A B ==> \det A B ==> also covers
        derive \arccos s / \pi ==> \arccos s / \pi ==> also covers
        derive \nabla_b b^\top A b ==> b^\top ==> is no matrix
        derive \nabla_b \frac12 b'b ==> \frac12 ==> does not depend on
        derive \nabla (b'b) ==> \nabla ==> does not name its variable
        derive diff(A b, A) ==> A b ==> is no matrix
        derive diff(x'x, x) ==> x ==> is not a symbol declared
        derive diff(u + b'c, b) where m = 1 ==> u + b'c ==> a scalar or a vector
        matrix U[n, n] orthogonal; derive diff(tr(U), U) ==> U ==> cannot vary freely
        derive \min_{S \in \mathbb{R}^{n \times n}} \tr S ==> S ==> cannot vary freely
        derive \min_{s \in \mathbb{R}^+} s^2 ==> \in \mathbb{R}^ ==> over all its values
        derive \min_{b \in \mathbb{R}^n_+} b'b ==> \in \mathbb{R}^n_ ==> over all its values
        derive \min_{s > 0} s^2 ==> > ==> over all its values
        derive \min(2 s, s) ==> \min(2 s, s) ==> several values
        derive min(s, eta) ==> s ==> does not occur
        derive min(b, b) ==> b ==> must be a scalar
        derive solve(s = 1, eta) ==> s = 1 ==> does not occur
        derive solve(A, b) ==> , ==> expected `=`
        derive solve(b = u, b) ==> u ==> different shapes
        derive det(W_1) ==> W_1 ==> square
        derive \log |S| ==> S ==> single bars
        derive exp(A) ==> A ==> must be a scalar
        derive \gamma(s) ==> \gamma ==> is not declared
        derive \pi(s) ==> \pi ==> is not declared
        derive \boldsymbol\pi ==> \boldsymbol\pi ==> is not declared
        derive e^2 ==> e ==> is not declared
        derive e^\top b ==> e ==> is not declared
        scalar p; derive prelu(s) ==> prelu ==> is not declared
        derive E_z[x | b'x] ==> b'x ==> is a formula
        derive cumulant(3, z | b'x) ==> b'x ==> is a formula";
    for [text, place, message] in table(rows) {
        let document = read(text);
        let [error] = &document.errors[..] else { panic!("{text}: {:?}", document.errors) };
        assert!(marked(error) == place && error.message().contains(message), "{text}: {error:?}");
    }
}
