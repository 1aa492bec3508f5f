//! How formulas group, and that all spellings of one formula read alike.

use super::{Worded, read, reading, readings, setting, table};
use crate::syntax::{WORDS, canonical_name, starts_with_keyword};

#[test]
fn formulas_group_as_the_manual_says() {
    let cases = r"
        eta/N X X' ==> (eta/N) X X'
        1/n (n + 2) ==> (1/n) (n + 2)
        n/2/N ==> (n/2)/N
        n^2 1/N ==> n^2 * 1/N
        n^3/2 ==> n^3/2
        -n^2 ==> -n^2
        n * -2 ==> n (-2)
        n - -2 ==> n + 2
        A x'x ==> A (x' x)
        x'x A ==> (x' x) A
        A x' A x/n b ==> (A (x' A x)/n) b
        A x'/n x ==> A ((x'/n) x)
        x' b' c x ==> x' (b' c) x
        tr(A)^2 ==> tr(A)^2
        A'^2 ==> (A')^2
        A^-1' ==> (A^-1)'
        A^-2 ==> A^-2
        S^(-3/2) ==> S^(-3/2)
        S^0.5 ==> sqrt(S)
        A^(1 + 1) ==> A^2
        A^m where m = 3 ==> A^3
        ||b||^4 ==> norm(b)^4
        norm(b)^3 ==> norm(b)^3
        ||b||^-2 ==> norm(b)^-2
        ||b||^2 ||c||^2 ==> norm(b)^2 norm(c)^2
        0.10 + 1e-3 + 2.5E2 + .5 ==> 1/10 + 1/1000 + 250 + 1/2
        A - I ==> A - I
        A - 2 sigma I ==> A - 2 sigma I
        A + (I + I)^2/n ==> A + ((1 + 1)^2/n) I
        b' I b + 1 ==> b' b + 1
        A + b' b I ==> A + (b' b) I
        tr(I_n) + tr(I_{n + 1}) ==> tr(I) + tr(I)
        b + 0 ==> b + 0
        E[z x' E_x[x x'] x] ==> E_{x, z}[z (x' E_{x}[x x'] x)]
        E_{xhat, z}[x' xhat] ==> E_{xhat}[x' xhat]
        E[z E[x' x]] ==> E_{z}[z E_{x}[x' x]]
        E_{x_2}[x_1' x_2] ==> E_{x_2}[x_1' x_2]
        E_{x_i}[x_1' x_2] ==> E_{x}[x_1' x_2]
        E[b' q1] q2 ==> E_{q1, q2}[b' q1] q2
        Cov[x, X' x] ==> Cov_{x, X}[x, X' x]
        cumulant(3, z^2) ==> cumulant_{z}(3, z^2)
        sum(k in 1..N, sum(k in 1..N, x_k)' x_k) ==> sum(i in 1..N, sum(j in 1..N, x_j)' x_i)
        sum(i in 2..3, x_i) ==> x_2 + x_3
        sum(i in 1..N, x_i) where N = 3 ==> sum(i in 1..3, x_i)
        sum(i in 1..2, x_i) where N = 3 ==> x_1 + x_2
        diff(eta^2 s, eta) where eta = 1, s = 2 ==> diff(eta^2 * 2, eta) where eta = 1
        limit(N/n, n) where N = lambda n ==> limit(N/n, n) where N = lambda n
        Pr[z <= 1] >= 1/2 ==> Pr_{z}[z <= 1] >= 1/2
        W_1 b + 1 where m = 1 ==> W_1 b + 1
        A b where A = 0 ==> 0 b
        tr(A B) where A = s I, B = A' ==> tr((s I) (s I)')";
    for [formula, expected] in table(cases) {
        assert_eq!(reading(formula), expected, "for {formula}");
    }
}

#[test]
fn spellings_read_like_their_ascii_twins() {
    let twins = r"
        tr(BQQ) + 2nN + Nn^2 ==> tr(B Q Q) + 2 n N + N n^2
        x^TAx + Ntr(A) ==> x' A x + N tr(A)
        Bx_2x_2^T ==> B x_2 x_2'
        b'E[xx']b ==> b' E[x x'] b
        E_xhat[xhat] + lambdaI_nb ==> E_{xhat}[xhat] + lambda I_n b
        TR(A) + Trace[A] + VAR{z} ==> tr(A) + tr(A) + Var[z]
        n**2 == n^2 ==> n^2 = n^2
        σ² − η·‖x̂‖² ==> sigma^2 - eta norm(xhat)^2
        𝔼[𝐱ᵀA⁻¹x₁] ≤ √λ ==> E[x' A^-1 x_1] <= sqrt(lambda)
        W₁A⁻ᵀ + W1 A’ – W_{1} ==> W_1 inv(A)' + W_1 A' - W_1
        ⟨b, c⟩ + \langle A, B \rangle ==> b' c + tr(A' B)
        \theta_* + \theta^* + \theta^{\star} + \boldsymbol\theta_{\ast} ==> theta_star + theta_star + theta_star + theta_star
        \theta^{*\top} b ==> theta_star' b
        \hat{x} + \widehat x + \hat{\mathbf{x}} + \mathbf{\hat x} + \hat{{x}} ==> xhat + xhat + xhat + xhat + xhat
        x^\top_1 x_2 + x^{T}_{2} x_1 + x'_1 {\bf x}_2 ==> x_1' x_2 + x_2' x_1 + x_1' x_2
        A^\top + A^{\mathsf T} + A^\mathrm{T} + A^\prime + A^\intercal ==> A' + A' + A' + A' + A'
        X^+ + X^\dagger + (X^{+T})' ==> pinv(X) + pinv(X) + pinv(X)
        \frac12 + \dfrac nN + \tfrac\eta2 + \frac1n b'b ==> 1/2 + n/N + eta/2 + 1/n b' b
        \sqrt n + \sqrt{n} N + \sqrt2 ==> sqrt(n) + sqrt(n) N + sqrt(2)
        \Sigma^{\frac12} \Sigma^{-1/2} ==> Sigma^(1/2) Sigma^(-1/2)
        \mathrm{Tr}^2(A) + {\rm tr}(A) + \operatorname*{tr}\bigl\{A\bigr\} ==> tr(A)^2 + tr(A) + tr(A)
        \operatorname{Tr}\Sigma^2 + \tr A \tr B/n ==> tr(Sigma^2) + tr(A) tr(B)/n
        \mathbb E\|X\|_F^2 + \E z^2 \, \sigma ==> E[norm(X)^2] + E[z^2] sigma
        \mathbb{E}\text{Tr}[Q] ==> E[tr(Q)]
        \mathbb{E}_{z\hat{x}}[z \hat x] ==> E_{z, xhat}[z xhat]
        \|b\|_2^2 + \lVert b \rVert^2_2 + \left\|b\right\|^2 ==> norm(b)^2 + norm(b)^2 + norm(b)^2
        \|b\|_S^2 + \|b\|_{\Sigma^{-1}}^2 ==> b' S b + b' Sigma^-1 b
        \|A\|_2 + \|A\|_{\mathrm{op}} + 2|s| ==> opnorm(A) + opnorm(A) + 2 abs(s)
        \left\| \left\| b \right\| c \left\| b \right\| \right\| ==> norm(norm(b) c norm(b))
        \frac1N \sum_{i=1}^Nx_ix_i^T A + A ==> 1/N sum(i in 1..N, x_i x_i' A) + A
        \sum\limits_{i,j} x_i^T x_j ==> sum(i in 1..N, sum(j in 1..N, x_i' x_j))
        \sum^{N}_{i=1} x_{i} ==> sum(i in 1..N, x_i)
        $$\begin{aligned} n &= {} n \\[8pt] & \quad + N \nonumber \tag{3}. \end{aligned}$$ ==> n = n + N
        n = \\ &= n + \\ &+ 1 \quad \blacksquare ==> n = n + 1
        n \\ [n + 1] ==> n (n + 1)
        \left. n{+}1 \right. \overset{(a)}{=} \underbrace{n}_{\text{size}} + \textcolor{red}{1}, ==> n + 1 = n + 1
        1/n\,(n~+~2) ==> 1/n (n + 2)
        A{}^T b_1{}^2 ==> A' b_1^2
        nN {\color{red} + 1} {\bf - n} \color{red}{- 2} ==> n N + 1 - n - 2
        N - {\displaystyle n + 1} ==> N - n + 1
        {\bf AA}^T + {\bf bb}^T ==> A A' + b b'
        \frac{\bf n + 1}{\color{red} N + 1} \sqrt{\textstyle n + 1} ==> (n + 1)/(N + 1) sqrt(n + 1)
        \frac\eta{\rm N + 1} + \Var{\bf z} ==> eta/(N + 1) + Var[z]
        \tr{\bm A}^2 + \tr{\mathbf{AB}} + {\|b\|}_2^2 ==> tr(A^2) + tr(A B) + norm(b)^2
        N - {\textcolor[rgb]{1,0,0}{n + 1}} - {{\color{red} n + 1}} ==> N - n + 1 - n + 1
        n = n\hspace{-1mm}-\mspace{1mu}1 \;\;-\;\; N = n \quad N \text{ if } n > 1 ==> n = n - 1 - N = n N
        \E(z x^T) \E(x x^T)^{-1} x + \E(z) \cdot z + \E_{x_1}(x_1^T b) x_2^T b ==> E[z x'] E[x x']^-1 x + E[z] z + E_{x_1}[x_1' b] x_2' b
        2{n + 1} + \frac{n}{-N} + \tr{-A} ==> 2 (n + 1) + n/(-N) + tr(-A)
        n \quad N = n \quad N \\ - 1 = (n \quad N) \quad + 1 = n ==> n N = n N - 1 = (n N) + 1 = n
        \E(x) b^T + \E[\E(x) x^T] ==> E[x] b' + E[E[x] x']
        \sum_{n=1}^N x_n^T Q x_n ==> sum(i in 1..N, x_i' Q x_i)
        \E & [Q] \\ &= (AB) & A ==> E[Q] = (A B) A
        E{-z} + tr{-A} + \sum_{i=1}^N {-b'x_i} ==> E[-z] + tr(-A) + sum(i in 1..N, -b'x_i)
        \text{Tr}{\mathbf{A + B}} + \E{\displaystyle z^2 + z} + \tr{\bf AB} + \mathrm{Var}{\mathbf{z}} ==> tr(A + B) + E[z^2 + z] + tr(A B) + Var[z]
        E(Q)^-1 Q x + {\|b - c\|}_2 b ==> E[Q]^-1 Q x + norm(b - c) b
        \sum_{n=1}^N tr(I_n) x_n ==> sum(i in 1..N, tr(I_n) x_i)
        I_{n \times n} b ==> I_n b
        \mathbb{P}(z \le 1) \geq 0 \quad \text{if } n \ge 2 \text{ and } N > 1. ==> Pr[z <= 1] >= 0";
    for [spelled, ascii] in table(twins) {
        assert_eq!(reading(spelled), reading(ascii), "for {spelled}");
    }
}

#[test]
fn declarations_take_every_spelling() {
    let document = read(
        r"DIM k; Scalar \varepsilon, ρ POSITIVE; vector \boldsymbol{\mu}[k]
        random \mathbf{g}_j[k] \sim \mathcal{N}(\mu, \epsilon^2 I) for j = 1, \dots, k
        let \Delta W \triangleq \rho g_1, \ell_{\text{sys}} := ΔW' DeltaW
        derive ell_sys \varepsilon",
    );
    assert_eq!(document.errors, []);
    assert_eq!(readings(&document), ["((rho g_1)' (rho g_1)) epsilon"]);
    assert_eq!(
        document.statements[0].as_read().0.latex(),
        r"((\rho \mathbf{g}_{1})^{\top} (\rho \mathbf{g}_{1})) \varepsilon"
    );
}

#[test]
fn a_declared_name_hides_a_function_but_not_its_symbol() {
    let document = read(r"matrix E[n, n]; scalar T, t, r, e; derive E(b) + \mathbb{E}[x] tr(A^T); derive 1 e-3");
    assert_eq!(readings(&document), ["E b + E_{x}[x] tr(A')", "1 e - 3"]);
}

#[test]
fn a_family_hides_an_outer_name_that_is_its_member() {
    assert_eq!(readings(&read("vector x_0[n]; random x_i[n] ~ Normal for i in 1..N; derive x_0")), ["x_0"]);
    let document = read("random W_i ~ Normal for i in 1..N; derive E[W_1]; section; derive E[W_1]");
    assert_eq!(readings(&document), ["E_{W}[W_1]"; 2]);
}

#[test]
fn a_function_ends_a_run_only_where_it_can_be_meant() {
    let document = read("matrix P[n, n], R[n, n]; scalar t, r; derive APR; derive Atr(B); derive APR(B)");
    assert_eq!(readings(&document), ["A P R", "A tr(B)"]);
    assert!(document.errors[0].message().contains("ambiguous"));
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let clean = "dim k # a comment; with a semicolon\nclaim \"a # b; c\": A' b\n= A' b\nderive k; derive n\n";
    let summary = |text: &str| {
        let document = read(text);
        assert_eq!(document.errors, [], "in {text:?}");
        document.statements.iter().map(|s| (s.line, s.label.clone(), s.reading())).collect::<Vec<_>>()
    };
    let expected = summary(clean);
    assert_eq!(expected[0], (2, Some("a # b; c".into()), "A' b = A' b".into()));
    assert_eq!(expected.len(), 3);
    let curly = clean.replacen('"', "“", 1).replace('"', "”").replace('\'', "’");
    let line_ends = ["\r\n", "\r", " \t\n\t"].map(|end| clean.replace('\n', end));
    for saved in line_ends.into_iter().chain([format!("\u{feff}{clean}"), curly, clean.replace(' ', "\u{a0}")]) {
        assert_eq!(summary(&saved), expected, "for {saved:?}");
    }
}

#[test]
fn the_prompt_can_ask_about_words_and_names() {
    assert!(starts_with_keyword("  Claim x") && !starts_with_keyword("claims") && !starts_with_keyword("let_1"));
    assert!(["dim", "where", "Wishart", "skew", "pinv"].iter().all(|word| WORDS.contains(word)));
    assert!(setting().names().contains(&"W_1".into()));
    for [spelled, key] in table(
        r"σ ==> sigma
        \hat{x} ==> xhat
        W_1 ==> W1
        \theta^* ==> theta_star",
    ) {
        assert_eq!(canonical_name(spelled).as_deref(), Some(key));
    }
    assert_eq!(canonical_name("a b"), None);
}
