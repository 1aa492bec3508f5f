//! An author's own notation: functions, decorated names, `read`, conventions, conditional means, dots and derivatives.

use super::errors::check;
use super::{Worded, read, readings, statement, table};

/// Each row has declarations, a formula, and its reading. That reads back as text and as LaTeX.
#[track_caller]
fn read_back(cases: &str) {
    for [setting, formula, expected] in table(cases) {
        let derived = |formula: &str| statement(&format!("{setting}; derive {formula}"));
        let statement = derived(formula);
        assert_eq!(statement.reading(), expected, "for {formula}");
        assert_eq!(derived(expected).reading(), expected);
        assert_eq!(derived(&statement.as_read().0.latex()).reading(), expected);
    }
}

#[test]
fn a_function_takes_the_values_and_shapes_of_its_arguments() {
    read_back(
        r"
        let f(u, M) = u' M u ==> f(b, A)^2 + f[u, I] + 2f\{c; S\} ==> (b' A b)^2 + u' u + 2 (c' S c)
        let R(\hat\beta; \beta) = \|\hat\beta - \beta\|^2 ==> R(b; R(b; c) c) ==> norm(b - norm(b - c)^2 c)^2
        let f(s) = 2s; let g(f) = f(s + 1) ==> g(f(n)) ==> (2 n) (s + 1)
        let f_i(w) = x_i' w ==> \sum_j f_j(b) + f_2(c) ==> sum(i in 1..N, x_i' b) + x_2' c
        let f(w) = \sum_i x_i' w ==> \sum_i f(x_i) ==> sum(i in 1..N, sum(j in 1..N, x_j' x_i))
        let G = A + s I; let f(s) = s tr(G) ==> f(s) ==> s tr(A + s I)
        let \widehat{\tr}_m(A) = A/m ==> \widehat{\operatorname{tr}}_m(B) ==> B/m",
    );
    check(
        r"
        let f(u) = u; derive f ==> f ==> takes 1 argument
        let f(u) = u; derive f(b, c) ==> f(b, c) ==> takes 1 argument
        let f(u) = f(u); derive f(1) ==> f(u) ==> in terms of itself
        let f(u, u) = u ==> u ==> already has a parameter
        let f(2) = 1 ==> 2 ==> parameters of a function are names
        let f(u) = A u; derive f(X') ==> u ==> `u` is N by n (in `f`
        let f(u) = u; derive n where f = 1 ==> f ==> takes 1 argument
        let G = A + s I; let f(s) = tr(G); derive G + f(2) I ==> 2 ==> also replaces the `s`
        random y ~ Normal(0, s^2); let f(s) = E[y^2]; derive f(2) ==> 2 ==> also replaces the `s`
        let u = x + b; let f(u) = b; derive f(u) + f(2 x) ==> 2 x ==> anything but `u`
        derive \hat w + \tilde\gamma_1 ==> \hat w ==> `\hat{w}` is not declared; also unknown: `\tilde{\gamma}_1`
        derive N^\dagger ==> N^\dagger ==> or another name
        let f(N) = \sum_i x_i; derive f(2) ==> 2 ==> also replaces the `N`
        let f(t) = diff(t s, t); derive f(s) ==> t ==> a parameter can vary only
        let f(u) = argmin((s - u)^2 + s^2, s); derive f(s + 1) ==> u ==> has `s` in it, which the function varies
        let f(u) = solve(2 s = u, s); derive f(s) ==> u ==> which the function varies
        let G = A + s I; let f(u) = diff(u tr(G), s); derive f(s) ==> u ==> which the function varies
        let f(s, u) = diff(u s, s); derive f(s, s) ==> u ==> which the function varies
        let f(u) = limit(u E[x' x]/(n + 1), n); derive f(1/n) ==> u ==> has `n` in it
        let f(T) = (1 - s)^T; derive f(2) ==> (1 - s)^T ==> or a power
        let f(t) = t; assume f(n) > 1; section; dim f; derive n ==> derive ==> declared again",
    );
    let inner_sum = statement(r"let f(w) = \sum_i x_i' w; derive f(\sum_i x_i)");
    assert_eq!(inner_sum.reading(), "sum(j in 1..N, x_j' sum(i in 1..N, x_i))");
    assert_eq!(readings(&read("derive (n; derive N")), ["N"]);
}

#[test]
fn a_name_may_have_any_decorations() {
    read_back(
        r"
        matrix W^{(1)}[n, n] ==> AW^{(1)} W⁽¹⁾' W^{ (1) \top} W^(1)^2 ==> A W^{(1)} (W^{(1)})' (W^{(1)})' (W^{(1)})^2
        scalar Z_{X,\alpha} ==> Z_{ X, {\alpha} } Z_{X,alpha} ==> Z_{X,alpha} Z_{X,alpha}
        vector v_k^{(1)}[n], w_{t+1}[n] ==> v^{(1)}_{k} + w_{t + 1} ==> v_k^{(1)} + w_{t+1}
        scalar \hat\sigma^2 ==> \hat{\sigma}^{2} σ̂² \sigma^2 ==> sigmahat^{2} sigmahat^{2} sigma^2
        scalar s^2 ==> s^2 + (s)^2 + s^21 ==> s^{2} + (s)^2 + (s)^21
        scalar \lambda_{\min}, w_\infty^* ==> \lambda_\min lambda_min w^*_\infty ==> lambda_min lambda_min w_infty_star
        scalar g^{\text{ES-Single}}, y' ==> g^\mathrm{ES-Single} y^\prime ==> g^{ES-Single} y^{'}
        scalar \check{s}, \dot s, a^{ols} ==> š \dot{s} a^ols ==> scheck sdot a^{ols}
        random y^{(i)}[n] ~ Normal for i in 1..N ==> \sum_j y^{(j)\top} y^{(12)} ==> sum(i in 1..N, (y^{(i)})' y^{(12)})
        random y^{(i)} ~ Normal for i in 1..N ==> E_{y^{(1)}}[y^{(1)}] E_{y^{(i)}}[y^{(2)}] ==> E_{y^{(1)}}[y^{(1)}] E_{y^{(all)}}[y^{(2)}]
        random y_i^{(2)}, y_{k,i} ~ Normal for i in 1..N ==> y_1^{(2)} y_{k,3} ==> y_1^{(2)} y_{k,3}
        let P^{(i)} = x_i x_i' ==> P^{(2)} ==> x_2 x_2'
        dim t; let w_{t+1} = 2b ==> w_{t+1} ==> 2 b",
    );
    check(
        r"
        scalar w^{(i)}; derive \sum_i w^{(i)} x_i ==> w^{(i)} ==> does not vary with `i`
        random y^{(i)} ~ Normal for i in 1..N; scalar y^{(1)} ==> y^{(1)} ==> one is a family
        scalar y^{(1)}; random y^{(i)} ~ Normal for i in 1..N ==> y^{(i)} ==> one is a family
        scalar y^{(1)}; derive y^{(2)} + w_{t+1} ==> y^{(2)} ==> `y^{(2)}` is not declared; also unknown: `w_{t+1}`
        scalar y^{(1)}; derive y^2 ==> y ==> `y^{(1)}` is declared
        scalar y_{\input} ==> _ ==> expected",
    );
    assert!(statement("scalar s^2; derive s^2").notes[0].contains("not as made from `s`"));
}

#[test]
fn a_reading_stands_in_brackets_for_its_tokens() {
    read_back(
        r#"
        read "\mathrm{df}" as N - n ==> 2\text{df}^2 ==> 2 (N - n)^2
        read "\mathcal{L}" as n; read "\mathcal{L}(b)" as b'b; scalar L ==> ℒ(b) + \mathcal L + L ==> b' b + n + L
        read "\nabla_{\theta} f" as b ==> A \nabla_\theta f ==> A b
        read "k" as m + 1; scalar k_0 ==> nk + k_0 + \frac1k ==> n (m + 1) + k_0 + 1/(m + 1)
        read "r" as 2t; let f(t) = r ==> f(s) ==> 2 s"#,
    );
    let document = read(r#"let a = eta; section; read "eta" as s; read "r" as eta + a; derive r; section; derive eta"#);
    assert_eq!(readings(&document), ["s + eta", "eta"]);
    check(
        r#"
        read "r" n ==> n ==> `as`
        read "(r" as n ==> "(r" ==> close its brackets
        read "r" as (n ==> ( ==> never closed"#,
    );
    let doubling: String =
        (1..30).map(|at| format!("read \"r_{{{at}}}\" as r_{{{0}}} + r_{{{0}}}\n", at - 1)).collect();
    assert!(read(&format!("scalar r_0\n{doubling}")).errors[0].message().contains("the limit is"));
}

#[test]
fn a_bar_holds_variables_fixed() {
    read_back(
        r"
        dim k ==> E[z x'X | X, b] ==> E_{x, z}[z x' X]
        dim k ==> \mathbb{E}\left[\|zx\|^2 \middle| x\right] + Var(z \vert x) ==> E_{z}[norm(z x)^2] + Var_{z}[z]
        dim k ==> \Cov[X'x, x \mid x] ==> Cov_{X}[X' x, x]
        dim k ==> E[x z | z, x] ==> E[x z | x, z]
        dim k ==> E[x_1' x_2 z | x_1] + E[x_1' x_2 z | x_i] ==> E_{z, x_2}[(x_1' x_2) z] + E_{z}[(x_1' x_2) z]
        let Y = X' ==> E[Y x | Y] ==> E_{x}[X' x]
        let Z = X' x_1 ==> E_Z[z Z] ==> E_{X, x_1}[z (X' x_1)]",
    );
    assert_eq!(statement("test E[|z| |z - 1| | x] >= 0").reading(), "E_{z}[abs(z) abs(z - 1)] >= 0");
    check(
        r"
        derive E_z[z | Q] ==> Q ==> only random variables
        derive E[q1' q2 | q1] ==> q1 ==> not independent
        derive E[\sum_i x_i | x_1] ==> x_1 ==> not independent
        derive \sum_i E[x_i' x_1 | x_1] ==> x_1 ==> not independent
        derive E_z[z | z] ==> z ==> not independent
        derive (z | x) ==> | ==> only stand in a mean",
    );
}

#[test]
fn a_subscript_binds_a_variable_with_its_law() {
    read_back(
        r"
        dim k ==> E_{v \sim N(0, S)}[v v' z] ==> E_{v[n] ~ Normal(0, S)}[v v' z]
        dim k ==> 𝔼_{v ∼ 𝒩(b, I), w ~ Normal, z}[v w z] ==> E_{v[n] ~ Normal(b, I), w[1] ~ Normal(0, I), z}[v w z]
        dim k ==> E_{X ~ N(0, S)}[Q] ==> E_{X[n, N] ~ Normal(0, S)}[X X']
        let f(w) = E_{x ~ N(0, S)}[x' w] ==> f(x) + f(b) ==> E_{x_{(2)}[n] ~ Normal(0, S)}[x_{(2)}' x] + E_{x_{(2)}[n] ~ Normal(0, S)}[x_{(2)}' b]
        let f(w) = E_{v[n] ~ Sphere}[v' w] ==> E_{v[n] ~ Sphere}[f(v)] ==> E_{v[n] ~ Haar}[E_{v_{(2)}[n] ~ Haar}[v_{(2)}' v]]",
    );
    check(
        r"
        derive E_{v ~ N(0, I)}[v] ==> v ==> size of this variable
        derive E_{x ~ N(0, 1)}[x] ==> x ==> size of this variable
        derive E_{z, v ~ N(0, 1)}[v] ==> z ==> for this name too
        derive E_{v ~ Normal}[v] v ==> v ==> not declared",
    );
}

#[test]
fn conventions_hold_where_a_formula_is_written() {
    let cases = r"
        convention norm = frobenius; derive \|A\| ==> norm(A)
        convention norm = operator; test \|A\| >= ||A|| ==> opnorm(A) >= opnorm(A)
        let P = X^\dagger; convention dagger = adjoint; derive X† + P + X^+ ==> X' + pinv(X) + pinv(X)
        convention star = adjoint; derive X^* theta_* ==> X' theta_star
        convention star = conjugate, bar = conjugate; derive \bar{A}^{*} X^{*T}' ==> A X
        convention T = power; dim T; derive A^T A^{\mathsf T} A^\top s^{-T} where T = 2 ==> A^2 A' A' s^-2
        convention reach = product; derive \E x'x z + \tr A B + \E(z + 1)^2 + \E[z]^2 ==> E_{x, z}[(x' x) z] + tr(A B) + E_{z}[(z + 1)^2] + E_{z}[z]^2
        convention reach = product; derive \E(x - b)(x - b)^T ==> E_{x}[(x - b) (x - b)']
        convention reach = product; derive \Var b'x + \tr(A)^2 ==> Var_{x}[b' x] + tr(A)^2
        scalar read, convention; derive 2¶read¶convention ==> 2 read convention";
    for [text, expected] in table(cases) {
        assert_eq!(statement(&text.replace('¶', "\n")).reading(), expected, "for {text}");
    }
    read_back(
        r"
        convention fonts = distinct; scalar \mathbf{s}, \mathbb{s} ==> 𝐬 \mathbf{ss} \mathrm{s} \mathbb s ==> \mathbf{s} \mathbf{s} \mathbf{s} s \mathbb{s}
        convention fonts = distinct; random \hat{\bm y}_i[n] ~ Normal for i in 1..N ==> \mathbf{I} \bm{\hat y}_2 ==> \hat{\boldsymbol{y}}_2",
    );
    check(
        r"
        convention size = big ==> size ==> norm, dagger
        convention norm = one ==> one ==> `frobenius` or `operator`
        convention fonts = distinct; derive \mathbf{A} ==> \mathbf{A} ==> not declared
        convention reach = product; derive \Var z/n ==> \Var z/n ==> where this variance ends",
    );
    let document = read("section; convention dagger = adjiont; derive A; section; derive X^\\dagger");
    assert!(readings(&document) == ["pinv(X)"] && document.errors[1].message().contains("`convention` on line 1"));
}

#[test]
fn dots_stand_for_the_terms_between() {
    read_back(
        r"
        dim k ==> x_1 x_1' + \dots + x_N x_N' + A ==> sum(i in 1..N, x_i x_i') + A
        dim k ==> b - x_1 - x_2 - ... - x_{N-1} - x_{N} ==> b - sum(i in 1..N, x_i)
        dim k ==> x_1'x_1 + x_1'x_2 + ⋯ + x_1'x_N ==> sum(i in 1..N, x_1' x_i)
        dim k ==> \|x_2 + \cdots + x_4\|^2 ==> norm(x_2 + x_3 + x_4)^2
        random y^{(i)} ~ Normal for i in 1..N + 1 ==> (y^{(1)})^2 + \ldots + (y^{(N+1)})^2 ==> sum(i in 1..N + 1, (y^{(i)})^2)",
    );
    check(
        r"
        derive x_1 + x_3 + ... + x_5 ==> ... ==> what these dots
        derive x_1 - ... - x_N ==> ... ==> what these dots
        derive x_1 + ... + x_N s ==> ... ==> what these dots
        derive x_1 + ... + x_N/N ==> ... ==> what these dots
        derive x_1'x_2 + ... + x_{N-1}'x_N ==> ... ==> what these dots
        derive x_1 + ... ==> ... ==> what these dots",
    );
}

#[test]
fn a_fraction_of_differentials_is_a_derivative() {
    read_back(
        r"
        dim d ==> -\frac{d}{d\eta} s \eta^2 + \frac{d}{d + 1} ==> -diff(s eta^2, eta) + d/(d + 1)
        dim d ==> \frac{\mathrm{d}^2 s^3}{\mathrm{d} s^2} ==> diff(diff(s^3, s), s)
        dim k ==> \frac{d (s + 1)}{ds} \frac{\partial}{∂s} \{s n\} ==> diff(s + 1, s) diff(s n, s)",
    );
    check(
        r"
        dim d; derive \frac{d s}{d\eta} ==> \frac{d s}{d\eta} ==> a derivative, or a fraction
        derive \frac{d}{ds} (s) s ==> \frac{d}{ds} (s) s ==> where this derivative ends
        derive \frac{d}{ds^2} s ==> \frac{d}{ds^2} ==> orders
        derive \frac{\mathrm{d} \eta}{\mathrm{d} s} ==> \eta ==> does not depend on `s`
        derive \frac{d}{dx} x'x ==> x ==> `scalar`",
    );
}

#[test]
fn a_zero_that_ends_a_product_is_sized_by_its_neighbours() {
    assert_eq!(statement(r"claim X \mathbf{0} + b = b").reading(), "X * 0 + b = b");
    check("derive X 0 + u ==> X 0 ==> cannot add");
}

#[test]
fn a_product_that_looks_like_a_call_has_a_note() {
    for formula in [r"\sigma(z)", "x(n)", "b[m]", r"\sigma\left(b'x\right)", "s(z)^2"] {
        assert!(statement(&format!("derive {formula}")).notes[0].contains("is read as a product"), "{formula}");
    }
    assert_eq!(statement(r"derive n(n + 2) s (z) X'(XX')^-1 A(x'x) b").notes, [""; 0]);
}

#[test]
fn a_sum_is_read_as_a_whole_only_where_it_is_one() {
    assert_eq!(statement(r#"read "s - eta" as n; derive 1 + s - eta - (s - eta)^2"#).reading(), "1 + n - n^2");
    check(
        r#"
        read "s - eta" as n; derive 2 s - eta ==> s - eta ==> parts of other terms
        read "s - eta" as n; derive 1 - s - eta ==> s - eta ==> parts of other terms
        read "s - eta" as n; derive s - eta^2 ==> s - eta ==> parts of other terms"#,
    );
}

#[test]
fn a_product_is_read_as_a_whole_only_where_it_is_one() {
    assert_eq!(statement(r#"read "s eta" as n; derive 2 s eta + (s eta)^2"#).reading(), "2 n + n^2");
    check(
        r#"
        read "s eta" as n; derive s eta^2 ==> s eta ==> factors one by one
        read "s eta" as n; derive 1/s eta ==> s eta ==> factors one by one
        read "AX" as X; derive AX' ==> AX ==> factors one by one
        read "A^T X" as X; derive A^T X^\top ==> A^T X ==> factors one by one"#,
    );
}
