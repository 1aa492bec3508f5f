//! Sentences go in, and declarations come out.

use super::{Scan, scan};
use crate::model::Scope;
use crate::syntax::{Format, Loader};

struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str, _: &str) -> Result<(String, String), String> {
        Err("no such file".into())
    }
}

fn scanned(text: &str) -> Scan {
    scanned_as(text, Format::Tex)
}

fn scanned_as(text: &str, format: Format) -> Scan {
    let mut scope = Scope::new();
    let mut document = scope.read("paper.tex", text, format, &NoFiles);
    scan(&scope, document.manuscripts.remove(0))
}

fn statements(scan: &Scan) -> String {
    scan.guesses.iter().map(|guess| guess.statement.as_str()).collect::<Vec<_>>().join("; ")
}

#[test]
fn symbols_are_declared_as_the_text_introduces_them() {
    let cases = r"
        Let $A, B \in \R^{n \times p}$ and $\mathbf{b} \in \mathbb R^{n+1}$. ==> dim n; dim p; vector b[n + 1]; matrix A[n, p]; matrix B[n, p]
        Let $A$ be a symmetric $n \times n$ matrix, and the vector $v \in \R^n$ fixed. ==> dim n; vector v[n]; matrix A[n, n] symmetric
        A positive definite matrix $H \in \R^{d \times d}$, a step size $\eta$ and $\lambda > 0$. ==> dim d; scalar \eta; scalar \lambda positive; matrix H[d, d] positive
        An $n$-by-$p$ matrix $A$; $B$ is a $p$ by $n$ matrix, and so is $C_{p \times n}$. ==> dim n; dim p; matrix A[n, p]; matrix B[p, n]; matrix C[p, n]
        Let $U \in \R^{n \times k}$ have orthonormal columns. ==> dim n; dim k; matrix U[n, k] orthonormal
        If $A \in \R^{n \times n}$ is symmetric, more holds. ==> dim n; matrix A[n, n]
        Take $x \sim \mathcal{N}(\mu, \Sigma)$ with $\Sigma \in \R^{d \times d}$. ==> dim d; vector \mu[d]; matrix \Sigma[d, d] semidefinite; random x[d] ~ Normal(\mu, \Sigma)
        Noise $\varepsilon \sim N(0, \sigma^2 I_n)$. ==> dim n; scalar \sigma positive; random \varepsilon[n] ~ Normal(0, \sigma^2 I_n)
        Draw $x_1, \dots, x_n \in \R^p$ independently from $N(0, \Sigma)$. ==> dim n; dim p; matrix \Sigma[p, p] semidefinite; random x_i[p] ~ Normal(0, \Sigma) for i in 1..n
        $g_i \overset{\text{iid}}{\sim} N(0, I_d)$ for $i = 1, \ldots, m$. ==> dim d; dim m; random g_i[d] ~ Normal for i in 1..m
        The design $X \in \R^{n \times p}$ has i.i.d.\ standard normal entries, the noise has variance $v$. ==> dim n; dim p; random X[n, p] ~ Normal
        The entries of the sketch $S \in \R^{k \times n}$ are independent $N(0, 1/k)$. ==> dim k; dim n; random S[k, n] ~ Normal(0, (1/k) I)
        $G \in \R^{m \times n}$, with $G_{ij} \sim N(0, 1)$. ==> dim m; dim n; random G[m, n] ~ Normal
        $X \in \R^{n \times p}$ has rows $x_i \sim N(0, \Sigma)$. ==> dim n; dim p; matrix \Sigma[p, p] semidefinite; random X[n, p] ~ Normal(0, I, \Sigma)
        Stack the $x_i \sim N(0, I_p)$ in $X \in \R^{p \times n}$. ==> dim p; dim n; random X[p, n] ~ Normal
        $z \in \R^n$ has iid entries with mean zero and variance $\sigma^2$. ==> dim n; scalar \sigma positive; random z[n] ~ Noise(\sigma^2)
        $z \in \R^n$, $\E[z] = 0$ and $\mathrm{Cov}(z) = \tau I$. ==> dim n; scalar \tau positive; random z[n] ~ Any(0, \tau I)
        $z \in \R^n$ has independent entries, $\E[z] = 0$ and $\mathrm{Cov}(z) = \tau I$. ==> dim n; scalar \tau positive; random z[n] ~ Noise(\tau)
        $z \in \R^n$ has mean zero and covariance $S$. ==> dim n; matrix S[n, n] semidefinite; random z[n] ~ Any(0, S)
        $M \in \R^{d \times d}$ is symmetric and positive semi-definite, $\lambda \geq 0$. ==> dim d; scalar \lambda semidefinite; matrix M[d, d] semidefinite
        $M \in \R^{d \times d}$ is non-negative definite; $P \in \mathbb{S}^d_+$; $K \in \mathbb{S}^d_{++}$. ==> dim d; matrix M[d, d] semidefinite; matrix P[d, d] semidefinite; matrix K[d, d] positive
        $S \in \R^{d \times d}$ is a covariance matrix, and so is $T$. Mind that $S \succeq 0$. ==> dim d; matrix S[d, d] semidefinite
        $S \in \R^{d \times d}$ is a covariance matrix, $T \in \R^{d \times d}$ is a positive definite covariance. ==> dim d; matrix S[d, d] semidefinite; matrix T[d, d] positive
        $A \in \R^{n \times n}$. If, in addition, $A$ is symmetric, all is well. $A$ is orthogonal when we say so. ==> dim n; matrix A[n, n]
        $A \in \R^{n \times n}$. We do not assume that $A$ is symmetric. The square of $A$ is symmetric. ==> dim n; matrix A[n, n]
        $A \in \R^{n \times n}$. In this setting, $A$ is symmetric. ==> dim n; matrix A[n, n] symmetric
        $v \in \R^n$. If all is well, then the mean $m = v/n$ is small. \[ 2m = m + m \] ==> dim n; vector v[n]; let m = v/n
        Let $a > 0$ and $t > 0$. For $a = 1$, $g = t^2$. In general \[ g = a t^2 \] \[ 2g = g + g \] ==> scalar a positive; scalar t positive
        Let $X \in \R^{n \times d}$ the random matrix of the inputs. ==> dim n; dim d
        $W \sim \mathcal{W}_p(\Sigma, n)$, $u \sim \mathrm{Unif}(\mathbb{S}^{p-1})$ ==> dim p; dim n; matrix \Sigma[p, p] semidefinite; random W[p, p] ~ Wishart(n, \Sigma); random u[p] ~ Sphere
        The sketch $S$ is $k \times n$ with independent entries of variance $1/k$. ==> dim k; dim n
        $y \in \R^n$: \[ 2y = y + y \] \[ y = U v \] ==> dim n; vector y[n]
        $y \in \R^n$: \[ 2y = y + y \] \[ y = v + \epsilon \] ==> dim n; let \ref{2}
        $v$ is a random vector with standard normal entries, $A$ a matrix, and $B$ is a symmetric matrix. \[ \E[v^T B v] = \tr(B) \] ==> dim n; matrix B[n, n] symmetric; random v[n] ~ Normal
        $\boxed{X \in \R^{n,d}}$, $z \sim_{iid} N(0, I_n)$ ==> dim n; dim d; matrix X[n, d]; random z[n] ~ Normal
        $y$ = target vector (n × 1), $X$ = design matrix (n × p) ==> dim n; dim p; vector y[n]; matrix X[n, p]
        One input $X \in \R^p$, then $\mathbf{X} \in \R^{n \times p}$, $w \in \R^p$ \[ 2Xw = Xw + Xw \] ==> dim p; dim n; vector w[p]; matrix X[n, p]
        With a step size $\eta$, $b \in \R^d$, $x_t \sim N(0, I_d)$ and $w_0 = b$: \[ w_{t+1} = w_t - \eta x_t x_t^T w_t \] ==> dim d; dim t; scalar \eta; vector b[d]; random x_i[d] ~ Normal for i in 0..t; let w_0 = b; let w_{s + 1} = w_s - \eta x_s x_s^T w_s
        From $w_0 \in \R^d$, take $w_k = 2 w_{k-1}$. \[ w_k = 2^k w_0 \] ==> dim d; dim k; vector w_0[d]; let w_s = 2 w_{s - 1}
        With no start, $w_t \in \R^d$ and $w_{t+1} = 2 w_t$. \[ w_{t+1} - w_t = w_t \] ==> dim d; vector w_t[d]; let w_{t+1} = 2 w_t
        $g \sim N(0, 1)$ \[ \E[|g|] = \sqrt{2/\pi} \] \[ \E[e^{g - 3/2}] = 1/e \] ==> random g ~ Normal
        $g \sim N(0, \pi)$ ==> random g ~ Normal(0, \pi)
        A probability $\pi \in \R$ \[ \pi/\pi = 1 \] ==> scalar \pi
        A random matrix $S \in \R^{k \times n}$. ==> dim k; dim n
        $y = X\beta + \epsilon$ with $\epsilon \mid X \sim N(0, \sigma^2 I_N)$ \[ \E[y] = X\beta \] ==> dim N; dim p; scalar \sigma positive; vector \beta[p]; matrix X[N, p]; random \epsilon[N] ~ Normal(0, \sigma^2 I_N); let y = X\beta + \epsilon
        \[ y = Xw + e \] \[ \tr(X^T X) = d \] ==> dim d; dim n; vector w[d]; matrix X[n, d]
        $z \sim N(0, I_n)$ and $u = 2z$, so $u \sim N(0, 4 I_n)$. \[ \E[u^T z] = 2n \] ==> dim n; random z[n] ~ Normal; let u = 2z
        Model 1 is $y = a$, and model 2 is $y = a + b$. $y \in \R^n$ \[ 2y = y + y \] ==> dim n
        $X \in \R^{n \times p}$: \[ X = \begin{pmatrix} a \\ b \end{pmatrix} \] ==> dim n; dim p; matrix X[n, p]
        Let $g$ be a Gaussian vector in $\R^d$ with mean $\mu$ and covariance $\Sigma$. ==> dim d; vector \mu[d]; matrix \Sigma[d, d] semidefinite; random g[d] ~ Normal(\mu, \Sigma)
        A Haar orthogonal matrix $Q \in \R^{n \times n}$; $G \sim \operatorname{Gaussian}(n, n)$. ==> dim n; random Q[n, n] ~ Haar; random G[n, n] ~ Normal
        Let $H \in \mathbb{C}^{m \times k}$, $z \in \mathbb C$ and $b \in \R^k$. ==> dim m; dim k; scalar z complex; vector b[k]; matrix H[m, k] complex
        $A$ is a Hermitian $n \times n$ matrix; $U \in \mathbb{C}^{n \times n}$ is unitary. \[ U^\dagger U = I \] ==> convention dagger = adjoint; dim n; matrix A[n, n] hermitian; matrix U[n, n] unitary
        $A \in \mathbb{C}^{n \times n}$ is skew-Hermitian. ==> dim n
        $h \sim \mathcal{CN}(0, R)$ with $R \in \mathbb{C}^{m \times m}$, $g \sim \mathcal{N}_{\mathbb{C}}(0, I_m)$ ==> dim m; matrix R[m, m] complex semidefinite; random h[m] ~ ComplexNormal(0, R); random g[m] ~ ComplexNormal
        $G \in \mathbb{C}^{m \times n}$ has iid $\mathcal{C}\mathcal{N}(0, 1)$ entries. ==> dim m; dim n; random G[m, n] ~ ComplexNormal
        $y \in ℂ^n$ ==> dim n; vector y[n] complex
        $x \in \mathbb{C}^n$, $x \sim N(0, I_n)$ ==> dim n
        $A$ is an $n \times n$ matrix, $G$ is an $n \times n$ matrix with standard normal entries. \[ 2A^{\mathsf{H}} = A + A \] ==> dim n; matrix A[n, n] complex
        $A$ is an $n \times n$ matrix. \[ 2A^\dagger = A + A \] ==> dim n; matrix A[n, n] complex
        $A$ is an $n \times n$ matrix, with the pseudo-inverse $A^\dagger$. ==> dim n; matrix A[n, n]
        A unit vector $u \in \R^n$, $v \in \R^n$ with $\|v\|_2 = 1$, $U \in \R^{n \times k}$ with $U^T U = I_k$. ==> dim n; dim k; vector u[n] orthonormal; vector v[n] orthonormal; matrix U[n, k] orthonormal
        $D \in \R^{n \times n}$ is diagonal. $A \in \R^{n \times p}$ has rank $r$. $B \in \R^{n \times p}$ has rank $p$. ==> dim n; dim p; matrix B[n, p]
        $Y = \mathbb{X}\symbf{\beta}^0 + \epsilon$ \[ 2Y = Y + Y \] ==> dim n; dim p; vector \beta^0[p]; matrix X[n, p]; let Y = \mathbb{X}\symbf{\beta}^0 + \epsilon
        Let $Q \in \R^{n \times k}$ be a basis, and $x_{i1}, \dots, x_{ip}$ its entries. ==> dim n; dim k
        \begin{definition}{An estimator} Fix $A \in \R^{n \times n}$. \end{definition} ==> dim n; matrix A[n, n]
        $x \in \R^n$ has iid sub-Gaussian entries with mean zero and variance one. ==> dim n; random x[n] ~ Noise(1)
        $x \in \R^n$ has iid Rademacher entries with mean zero and variance one. ==> dim n
        $W \in \R^{n \times n}$ is symmetric. Let $W_{ij} \sim N(0, 1)$. ==> dim n
        $b \in \R^n$ is normalized. $K \in \R^{n \times n}$ is the Gram matrix. ==> dim n
        $U \in \R^{n \times k}$. If $U$ has orthonormal columns, all is well. ==> dim n; dim k; matrix U[n, k]
        For $t > 0$, \[ |t| = t. \] For $t < 0$, \[ |t| = -t. \] ==> scalar t
        Let $x, y \sim N(0, I_n)$ be correlated. ==> dim n
        Let $x \sim N(0, I_n)$ and $y \sim N(0, I_n)$, not independent. ==> dim n
        Let $x_i \sim N(0, I_d)$ for $i = 1, \dots, n$ be identical. ==> dim d; dim n
        $A \in \R^{n \times n}$ is anti-symmetric. ==> dim n; matrix A[n, n] skew
        $A \in \R^{n \times n}$ is neither symmetric nor orthogonal. ==> dim n; matrix A[n, n]
        $A \in \R^{n \times n}$ is the cross-covariance matrix. ==> dim n; matrix A[n, n]
        Let $U \in \R^{k \times n}$ have orthonormal rows. ==> dim k; dim n
        $S \in \R^{k \times n}$ has standard normal entries, divided by $\sqrt{k}$. ==> dim k; dim n
        $W \in \R^{n \times n}$ is symmetric with standard normal entries. ==> dim n
        $x \in \R^n$ is uniform on the sphere of radius $\sqrt{n}$. ==> dim n
        Let $v \in \R^n$ be the solution; $U \in \R^{n \times n}$ is orthogonal. ==> dim n; matrix U[n, n] orthogonal
        $H \in \R^{n \times n}$ is the Hessian. \[ 2H = \hat{H \] ==> dim n; matrix H[n, n] symmetric
        $\mathbf{x} \in \R^n$ and $x \in \R$: \[ 2x = x + x \] ==> dim n
        Here $\|\cdot\|$ is the Frobenius norm. \[ X^t X = 0 \] ==> convention norm = frobenius; convention transpose = t
        $v \in \R^n$ \[ 2w = w + w \] \[ w = 2v \] ==> dim n; vector v[n]; let \ref{2}
        $X \in \R^{n \times p}$ and $\hat\Sigma = X^T X/n \in \R^{p \times p}$. When $X = I$, stop; $y = 2X$. \[ \hat\Sigma^T = \hat\Sigma \] ==> dim n; dim p; matrix X[n, p]; let \hat\Sigma = X^T X/n
        $X \in \R^{n \times p}$, $y \in \R^n$, $w \in \R^p$: \[ y = X w \] ==> dim n; dim p; vector w[p]; matrix X[n, p]
        $X \in \R^{n \times p}$ and a vector $w$: \[ \|X w\|^2 = w^T X^T X w \] ==> dim n; dim p; vector w[p]; matrix X[n, p]";
    for (text, expected) in cases.lines().filter_map(|line| line.trim().split_once(" ==> ")) {
        assert_eq!(statements(&scanned(text)), expected, "for {text}");
    }
}

#[test]
fn a_comment_of_markdown_says_nothing() {
    for comment in ["[//]: # (Let $A$ be symmetric. We solve)", "<!-- Let $A$ be symmetric. We solve -->"] {
        let text = format!("Let $A \\in \\R^{{n \\times n}}$.\n\n{comment}\n\n$$A^T A = A A^T$$");
        let scan = scanned_as(&text, Format::Markdown);
        assert_eq!((&*statements(&scan), &scan.skipped[..]), ("dim n; matrix A[n, n]", &[][..]), "for {comment}");
    }
}

#[test]
fn a_guess_cites_its_lines() {
    let scan = scanned("Let $A \\in \\R^{n \\times n}$.\nLater,\n$A$ is symmetric.");
    assert_eq!(scan.guesses[1].lines.iter().map(|line| line.line).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn what_has_no_guess_is_listed_by_the_displays_that_need_it() {
    let scan = scanned(
        r"\DeclareMathOperator{\tr}{tr} $v \in \R^n$ \[ Var(c) = 2\tr(c) \] \[ w = B v \] \[ 2w = w + w \] \[ 3w = w + 2w \]",
    );
    assert_eq!(scan.missing, [("B".into(), 2), ("c".into(), 1)]);
    let scan = scanned(r"$v \in \R^n$ \[ 2 x^{(0)\top} v \hspace{1mm} = 0 \text{ (as $v$ is small)} \]");
    assert_eq!(scan.missing, [("x^{(0)}".into(), 1)]);
}

#[test]
fn a_display_is_skipped_where_a_refutation_would_only_show_a_gap_in_the_draft() {
    let scan = scanned(r"$v \in \R^n$, $z \sim N(0, I_n)$ \[ z = 2v \] \[ \E[v] = 0 \] \[ \E[z] = v \]");
    assert_eq!(scan.skipped.iter().map(|skip| skip.0).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn what_the_text_says_around_a_display_restricts_or_skips_it() {
    let setting = r"$A \in \R^{n \times n}$, $X \in \R^{n \times p}$ is fixed, $b \in \R^p$, $z \sim N(0, I_n)$. \[ 2b = b + b. \]";
    let cases = r"
        If $n > p$ and $\lambda > 0$, then \[ 2b = b \] ==> restrict \ref{2} if n > p
        \[ 2b = b \] for $n \ge 2$. ==> restrict \ref{2} if n \ge 2
        \[ 2b = b \] For $n \ge 2$ more is true. ==> -
        When $n = 1$,¶¶\[ 2b = b \]¶¶\[ 3b = b \] ==> restrict \ref{2} where n = 1
        Suppose that $AX = 0$. Now \[ 2AXb = 0. \] \[ 2b = b \] ==> restrict \ref{2} if AX = 0
        If there were any such matrix with the property $AX = 0$, all would be simple. In general, \[ 2AXb = 0 \] ==> -
        Suppose $\operatorname{rank}(X) = n$. Then \[ 2X = X \] ==> -
        \[ 2b = b \] for $b \not= 0$. ==> -
        \[ \E[z_i z_j] = 0 \] for $i \neq j$. ==> restrict \ref{2} if i \neq j
        For $i \neq j$, \[ 2b = b \] ==> -
        For $n \ge 1$, \[ 2b = b \] ==> -
        Under $H_0$, \[ \E[z] = 0 \] ==> 2: the text states it under a null
        We call it normal if \[ A A^T = A^T A \] ==> 2: the text poses
        It is not true that \[ A A^T = A^T A \] ==> 2: the text poses
        Thus \[ A z = X b \] ==> 2: each side has a symbol
        \[ v = Xb. \] \[ v = 2Xb. \] \[ v = AXb. \] \[ 2v = v. \] \[ 3b = b \] ==> 4: line 1 seems to define v; 5: line 1 seems
        For symmetric $A$, \[ 2A = A \] ==> restrict \ref{2} if A^\top = A
        If $A$ is diagonal, \[ 2A = A \] ==> 2: the text states it only where A is diagonal
        Choosing $A = I$, \[ 2A = A \] ==> 2: its sentence says A = I
        \[ 2A = A \] holds only if $\tr A = n$. ==> 2: its sentence says
        Except when $A = I$, \[ 2A = A \] ==> 2: its sentence says except
        Up to a constant, \[ 2A = A \] ==> 2: its sentence says up to
        If $A$ is the identity, \[ 2A = A \] ==> 2: the text states it only where A is identity
        Now let $A = I$. \[ 2b = b. \] \[ 2A = A. \] \section{More} \[ 3A = A \] ==> restrict \ref{3} where A = I
        Mostly $p > n$. Thus \[ 2X = X. \] \[ X X^+ = I \] ==> restrict \ref{3} if p > n
        We solve \[ X^T X b = 0 \] or \[ X b = 0. \] And \[ \E[z] = 0 \] ==> 2: the text poses; 3: the text poses
        Setting the gradient to zero, \[ \nabla J = 2 X^T X b = 0 \] ==> 2: the text poses
        Update \[ z \leftarrow 2z \] Then \[ \E[z^T z] = 4n \] \[ 3b = b \] ==> 3: line 1 seems to define z
        Put $z := 2z$. Then \[ \E[z^T z] = 4n \] ==> 2: line 1 seems to define z
        Let $\eta \in (0, 1]$. \[ 2\eta = \eta. \] \section{More} \[ |1 - \eta| = 1 - \eta \] ==> restrict \ref{3} if 0 < \eta <= 1
        Let $s > 0$. \[ 2s = s. \] Assume $s < 1$. \[ s^2 \le s. \] \section{More} \[ s^2 \le s \] ==> restrict \ref{3} if s < 1
        Let $s > 0$. For $s < 1$, \[ s^2 \le s. \] Also \[ s^2 \le s. \] ==> restrict \ref{2} if s < 1
        Let $s > 0$. \[ s^2 \le s \] because $s < 1$. ==> restrict \ref{2} if s < 1
        Let $s > 0$ satisfy \[ s < 1. \] Then \[ s^2 \le s \] ==> restrict \ref{3} if s < 1; 2: it gives a value
        Assume $n \ge p$. \[ \|X\|_F \le n \|X\|_F \] ==> restrict \ref{2} if n \ge p
        $X$ has full column rank. \[ X^+ X = I \] ==> restrict \ref{2} if n >= p
        As $n \to \infty$, \[ \E[\|z\|^4]/n^2 = 1 \] ==> 2: its sentence says a limit
        \[ z^T z = n \] in expectation. ==> 2: its sentence says expectation
        It is unbiased if \[ \E[z^T A z] = 1 \] ==> 2: the text poses
        Given $z$, \[ \E[z^T A z] = z^T A z \] ==> 2: it compares a mean
        For Rademacher $z$, \[ \E[\|z\|^4] = n^2 \] ==> 2: the text states it only where z is rademacher
        Now $z \sim N(0, 2 I_n)$. \[ \E[z^T z] = 2n \] ==> 2: line 1 gives z another law
        \[ A A^T = A^T A. \] Let $A$ be symmetric. \[ A^2 = A^T A. \] Let $A$ be arbitrary. \[ A^2 = A^T A \] ==> 2: line 1 changes; 4: line 1 changes
        Now $X$ is random. \[ \E[X^T z] = 0 \] \[ \E[X^T z \mid X] = 0 \] ==> 2: line 1 calls X random
        Assume $A^2 = A$. Then \[ A^3 = A. \] \[ 2b = b. \] \section{More} \[ A^3 = A \] ==> restrict \ref{2} if A^2 = A
        We assume $A = -A^T$. Then \[ \tr A = 0 \] ==> restrict \ref{2} if A = -A^T
        It is tempting to write $A^2 = A$. But $A^T = A$ does not hold. Then \[ A^3 = A \] ==> 2: it may rest
        Suppose $b^T b = 1$. Thus \[ 2b = b. \] Now take $b^T b = 2$. Thus \[ 3b = b \] ==> restrict \ref{2} if b^T b = 1; restrict \ref{3} if b^T b = 2
        Note that $(AX)^T = X^T A^T$. Thus \[ A X b = X X^T z \] ==> 2: it may rest
        $B, C \in \R^{n \times n}$. Suppose that $AB = BA$ and $AB = C$. Thus \[ ABC = CAB \] ==> restrict \ref{2} if AB = BA; restrict \ref{2} if AB = C
        $B, C \in \R^{n \times n}$. Here $A$, $B$ and $C$ commute. Thus \[ A^2 B = B A^2 \] ==> restrict \ref{2} if A B = B A
        Suppose $B \in \R^{n \times n}$ commutes with $A$. Thus \[ A^2 B = B A^2. \] \[ 2B = B \] ==> restrict \ref{2} if B A = A B
        $B \in \R^{n \times n}$. If $A$ and $B$ commute, \[ A^2 B = B A^2. \] In general \[ A^3 B = B A^3 \] ==> restrict \ref{2} if A B = B A
        $B \in \R^{n \times n}$. Mostly $A$ and $B$ do not commute. Thus \[ A^2 B = B A^2 \] ==> -
        $B \in \R^{n \times n}$. Suppose that $AB = BA$. \section{More} \[ A^2 B = B A^2 \] ==> restrict \ref{2} if AB = BA
        $B, C \in \R^{n \times n}$. Suppose that $AB = BA = C$. Thus \[ A^2 B = B A^2 \] ==> restrict \ref{2} if AB = BA = C
        $B, C \in \R^{n \times n}$. $A$ commutes with $B$ and $C$ is arbitrary. Thus \[ A^2 C = C A^2 \] ==> -
        $B \in \R^{n \times n}$. Do $A$ and $B$ commute? We have \[ A^2 B = B A^2 \] ==> 2: it may rest
        $c \in \R^p$. Let $b \perp c$. Thus \[ b^T c + c^T b = 0 \] ==> restrict \ref{2} if b^\top c = 0
        Assume that \[ A^2 = A. \] This is a strong demand, but it is one that makes all simple: \[ A^3 = A \] ==> restrict \ref{3} if A^2 = A; 2: the text poses
        Now $z \sim N(0, A)$. \[ \E[z z^T] = A \] ==> 2: line 1 gives z another law";
    for (text, expected) in cases.lines().filter_map(|line| line.trim().split_once(" ==> ")) {
        let scan = scanned(&format!("{setting} {}", text.replace('¶', "\n")));
        let skips = scan.skipped.iter().map(|(number, reason)| format!("{number}: {reason}"));
        let found: Vec<_> = scan.restrictions.iter().map(|guess| guess.statement.clone()).chain(skips).collect();
        let expected: Vec<_> = expected.split("; ").filter(|part| *part != "-").collect();
        let agrees =
            found.len() == expected.len() && found.iter().zip(&expected).all(|(one, other)| one.starts_with(other));
        assert!(agrees, "{found:?} for {text}");
    }
}

#[test]
fn only_an_equation_that_is_plainly_supposed_restricts_a_display() {
    let (setting, display) = (r"Let $A, B \in \R^{n \times n}$.", r"\[ A^2 B + A^T = B A^2 + A \]");
    let doubtful = r"
        Is $AB = BA$? We have @
        Is $A^T = A$? We have @
        Hence $AB = BA$. Thus @
        Hence $AB = I$. Thus @
        Hence $A$ and $B$ commute. Thus @
        Let us show that $AB = BA$. We have @
        We do not assume $A = I$. We have @
        May we assume $AB = BA$? We have @
        Some authors assume $AB = BA$. We have @
        Few matrices satisfy $AB = BA$. We have @
        For example, take $A = I$. We have @
        Take $AB = BA$, for example. We have @
        Suppose $AB = BA$ is violated. We have @
        There is no harm in the assumption $AB = BA$. We have @
        Assume $AB = BA$. Now we drop this assumption. We have @
        Assume $AB = BA$. Now suppose $AB \neq BA$. We have @
        Assume $AB = BA$. Now $A$ and $B$ do not commute. We have @
        Assume $AB = BA$. In general, @
        \begin{example} Let $AB = BA$. \end{example} We have @
        \begin{lemma} Let $AB = BA$. \end{lemma} \begin{lemma} We have @ \end{lemma}
        Without assuming $AB = BA$, we have @
        If $AB = BA$ fails, then @
        For example, $AB = BA$ is rare, but @
        @ for matrices that do not satisfy $AB = BA$.";
    let supposed = r"
        We may assume that $AB = BA$. Then @
        Without loss of generality, assume $AB = BA$, which is mild. Then @
        Let $A$ and $B$ be the two transition matrices, with $AB = BA$. Then @
        Assume $AB = BA$. Let $v \in \R^n$ be arbitrary. Then @
        Assume $AB = BA$. Since $AB = BA$, all is simple. Then @
        \begin{lemma}\label{one} Assume $AB = BA$. \end{lemma} \begin{proof} We have @ \end{proof}
        For two covariance matrices with $AB = BA$, @";
    for (cases, counts) in [(doubtful, (0, 1)), (supposed, (1, 0))] {
        for text in cases.trim().lines() {
            let scan = scanned(&format!("{setting} {}", text.replace('@', display)));
            assert_eq!((scan.restrictions.len(), scan.skipped.len()), counts, "for {text}");
            assert!(!statements(&scan).contains("symmetric"), "for {text}");
        }
    }
    let restated = scanned(r"Let $A \in \R^{n \times n}$ be symmetric, that is $A = A^T$. Then \[ A^2 = A A^T \]");
    assert_eq!(restated.skipped, []);
    assert!(!statements(&scanned(r"$U \in \R^{n \times k}$. Is $U^T U = I$?")).contains("orthonormal"));
}
