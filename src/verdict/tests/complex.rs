//! Conjugates, and the laws that the unitary group leaves alone.

use super::{hold, judged};

const SYMBOLS: &str = "dim n, m, N; scalar s; scalar z, w complex; vector a[n], b[n] complex; vector r[n]
    matrix A[n, n], C[n, n] complex; matrix R[n, n]; matrix F[n, n], G[n, n] hermitian; matrix S[n, n] complex positive
    matrix V[n, n] unitary; matrix Y[n, n] complex symmetric; matrix K[n, n] complex skew; matrix O[n, n] complex orthogonal
    random x[n], X[n, N] ~ ComplexNormal; random W[n, n] ~ ComplexWishart(N, I); random H[n, n] ~ GUE
    random U[n, n] ~ ComplexHaar; random u[n] ~ ComplexSphere; random g[n] ~ Normal; random y ~ ComplexNormal\n";

fn holds(text: &str) {
    hold(&format!("{SYMBOLS}{text}"));
}

#[test]
fn each_property_has_its_own_mark() {
    holds(
        "claim conj(F) = F^T
        claim Y' = conj(Y)
        claim K' = -conj(K)
        claim inv(O) = O^T
        claim inv(V^T) = conj(V)
        claim conj(inv(A + i R)) = inv(conj(A) - i R)
        claim sqrt(S)^T sqrt(S^T) = conj(S)
        claim a^T K a = 0
        claim A pinv(A) A = A
        claim pinv(a) = a'/(a' a)
        claim conj(diag(a .* b)) = diag(conj(a)) diag(b)'
        refute a' K a = 0
        refute O' O = I
        refute Y' = Y
        refute sqrt(S)^T = sqrt(S)
        refute pinv(a) = a^T/(a^T a)
        refute tr(A A^T) = norm(A)^2",
    );
}

#[test]
fn only_a_real_square_is_not_negative() {
    holds(
        "claim norm(z w) = norm(z) norm(w)
        claim sqrt(z conj(z)) = norm(z)
        claim norm(i s) = norm(s)
        claim abs(Im(z))^2 + Re(z)^2 = abs(z)^2
        claim 1/(1 + i s) = (1 - i s)/(1 + s^2)
        claim abs(tr(V))^2 = 1 if n = 1
        claim inv(1 + a' a) (1 + a' a) = 1 if n >= 1
        refute norm(z^2) = z^2
        refute abs(z)^2 = z^2
        refute norm(a^T a) = a' a
        refute norm(tr(A A)) = tr(A A)
        refute \"open\": sqrt(z^2) = norm(z)",
    );
}

#[test]
fn a_hypothesis_speaks_of_its_conjugate_too() {
    holds(
        "claim conj(z) = 1 - i if z = 1 + i
        claim tr(A') = 2 if tr(A) = 2
        claim z^2 = abs(z)^2 if Im(z) = 0
        claim conj(A) A^T = I if A' A = I
        claim abs(a' b)^2 = 0 if b' a = 0
        claim Im(z) = 0 if z > 0
        refute z = 1 if abs(z)^2 = 1
        refute z = 2 if Re(z) = 2
        refute A^T A = I if A' A = I
        refute a^T b = 0 if a' b = 0
        refute Im(z) = 0 if Re(z) > 3",
    );
}

#[test]
fn a_complex_law_pairs_a_letter_only_with_its_conjugate() {
    holds(
        "claim E[abs(y)^6] = 6
        claim E[y^2] = 0
        claim E[x x' A x x'] = A + tr(A) I
        claim E[x x' A conj(x) x^T] = A + A^T
        claim E[W A W^T] = N^2 A + N A^T
        claim E[tr(W W^T)] = n N (N + 1)
        claim E[tr((X X')^3)] = n N (n^2 + 3 n N + N^2 + 1)
        claim E[tr(H^4)] = 2 n^3 + n
        claim E[H^2] = 1 I if n = 1
        claim E[U A conj(U)] = A^T/n
        claim E[abs(u_1)^4] = 2/(n (n + 1))
        claim E[abs(tr(U))^4] = 2 if n >= 2
        claim E[abs(tr(U))^8] = 14 if n = 2
        claim E[abs(tr(U))^4] = 1 if n = 1
        claim E[abs(tr(U^2))^2] = 2 if n >= 2
        claim E[(g' A g) (x' C x)] = tr(A) tr(C)
        claim Var[y] = 1
        refute E[tr(H^4)] = 2 n^3 + 5 n^2 + 5 n
        refute E[abs(tr(U))^4] = 2",
    );
}

#[test]
fn a_complex_inverse_moment_exists_sooner() {
    holds(
        "claim E[inv(W)] = I/(N - n) if N >= n + 1
        claim E[inv(X X')^T] = I/(N - n) if N >= n + 1
        claim E[1/(x' x)] = 1/(n - 1) if n >= 2
        claim E[1/tr(X X')] = 1/(n N - 1) if n >= 2
        claim E[x x'/(x' x)] = I/n if n >= 1
        claim E[tr(inv(W))^2] = n (n (N - n) + 1)/((N - n)^3 - (N - n)) if N >= n + 2
        claim E[W^T inv(W)] = (N - 1)/(N - n) I if N >= n + 1
        claim E[1/(a' inv(W) a)] = (N - n + 1)/(a' a) if N >= n
        claim E[1/(a' inv(W^T) a)] = (N - n + 1)/(a' a) if N >= n
        claim E[inv(a' X X' a)] = 1/((N - 1) a' a) if N >= 2
        refute E[inv(W)] = I/(N - n) if N >= n
        refute E[tr(inv(W)^2)] = n N/((N - n)^3 - (N - n)) if N >= n + 1",
    );
    let real = judged(&format!("{SYMBOLS}random Z[n, N] ~ Normal; derive E[1/(a' Z Z' a)]"));
    assert!(real.value.is_none(), "a real law cannot turn a complex direction");
}

#[test]
fn a_hint_names_the_real_case_and_the_other_mark() {
    for (claim, hint) in [
        ("E[x x' A x x'] = A + A' + tr(A) I", "true for real matrices"),
        ("E[x^T x] = n", "true with the adjoint in place of the transpose"),
        ("vec(A C F) = kron(F', A) vec(C)", "true with the transpose in place of the adjoint"),
    ] {
        let found = judged(&format!("{SYMBOLS}claim {claim}")).hint.unwrap_or_default();
        assert!(found.starts_with(hint), "{claim}: {found}");
    }
}

#[test]
fn answers_are_printed_with_adjoints_and_moduli() {
    for (expression, printed) in [
        ("E[abs(x' A x)^2]", "tr(A A') + abs(tr(A))^2"),
        ("E[abs(a' x)^4]", "2 (a' a)^2"),
        ("E[(b' x) (x' a)]", "b' a"),
        ("E[H A H^T]", "A^T"),
        ("E[ptrace(kron(A, x x'), n, n)]", "n A"),
    ] {
        let value = judged(&format!("{SYMBOLS}derive {expression}")).value.map(|value| value.text());
        assert_eq!(value.as_deref(), Some(printed), "{expression}");
    }
}

#[test]
fn a_complex_orthogonal_matrix_has_no_trace_to_hold_fixed() {
    hold(
        "matrix O[n, n] complex orthogonal
        refute \"open\": norm(O)^2/n -> 0 as n -> infinity
        refute \"open\": limit(norm(Im(O))^2/n, n) = -1/2
        claim limit(tr(O O^T)/n, n) = 1",
    );
}

#[test]
fn an_equation_holds_in_each_orientation() {
    hold(
        "matrix M[n, N], A[n, n] complex; matrix F[n, n] hermitian; matrix Y[n, n] complex symmetric
        claim M = 0 if M' M = 0
        claim A' F = F A' if A F = F A
        refute A^T F = F A^T if A F = F A
        claim sqrt(Y Y') = sqrt(Y conj(Y))",
    );
}

#[test]
fn only_what_is_real_tends_to_infinity() {
    hold(
        "scalar z complex
        claim n + z conj(z) -> infinity as n -> infinity
        refute \"open\": n + i -> infinity as n -> infinity",
    );
}

#[test]
fn a_divisor_turns_the_phase_as_its_conjugate_does() {
    holds("claim w (conj(z) + 1) > 0 if w/(z + 1) > 0\nrefute z = 0 if (1 + i)/(z + 1) > 0");
}
