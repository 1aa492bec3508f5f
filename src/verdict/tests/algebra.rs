//! Identities with no expectation in them.

use super::hold;

#[test]
fn properties() {
    hold(
        "matrix K[n, n] skew; matrix P[n, n] projection; matrix R[n, n] orthogonal; dim k, r
        matrix U[n, k], V[n, r] orthonormal
        claim tr(K B) = tr(K^3) = b' K b = 0
        refute tr(K^2) = 0
        refute tr(K A) = tr(K A')
        claim (I - P)^3 = I - P
        refute P = I
        claim R^-1 A R R' = R' A
        claim R^2 = 1 where n = 1
        refute R = 1 where n = 1
        claim U U' + V V' = I where n = k + r
        refute U U' + V V' = I
        claim tr(U U' + V V') = k + r",
    );
}

#[test]
fn relations_of_small_sizes() {
    hold(
        "matrix M[2, N]; matrix R[n, n] orthogonal; matrix P[n, n] projection; vector u[n], v[n] orthonormal
        claim tr(A)^3 - 3 tr(A) tr(A^2) + 2 tr(A^3) = 0 if n <= 2
        refute tr(A)^3 - 3 tr(A) tr(A^2) + 2 tr(A^3) = 0 if n <= 3
        claim (M M')^2 = tr(M M') M M' - (tr(M M')^2 - tr((M M')^2))/2 I
        claim A^-1 = 2 (tr(A) I - A)/(tr(A)^2 - tr(A^2)) where n = 2
        claim (u' b)^2 + (v' b)^2 = b' b where n = 2
        claim tr(R) (R + R') = tr(R)^2 I where n = 2
        refute R + R' = tr(R) I where n = 2
        claim tr(P) (tr(P) - 1)(tr(P) - 2) = 0 where n = 2
        refute tr(P) (tr(P) - 1) = 0 where n = 2
        refute n = n + (n - 1)(n - 2)(n - 3)(n - 4)(n - 5)(n - 6)(n - 7)(n - 8)(n - 9)(n - 10)(n - 11)",
    );
}

#[test]
fn inverses() {
    hold(
        "matrix U[n, N], V[N, n]; matrix S[n, n], T[N, N] positive; scalar s, t positive
        claim (A + U T V)^-1 = A^-1 - A^-1 U (T^-1 + V A^-1 U)^-1 V A^-1
        refute (A + U T V)^-1 = A^-1 - A^-1 U (T + V A^-1 U)^-1 V A^-1
        claim (S + s I)^-1 (S + t I)^-1 = (S + t I)^-1 (S + s I)^-1
        claim (S + s I)^-1 - (S + t I)^-1 = (t - s) (S + s I)^-1 (S + t I)^-1
        claim tr((U V + s I)^-1) - tr((V U + s I)^-1) = (n - N)/s
        claim b' (S + b b')^-1 b = 1 - 1/(1 + b' S^-1 b)
        claim (A^-1)' = (A')^-1
        refute (A C)^-1 = A^-1 C^-1
        claim U pinv(U) U = U
        claim (pinv(U) U)' = pinv(U) U
        claim pinv(b) = b'/(b' b)
        refute pinv(U) U = I",
    );
}

#[test]
fn roots() {
    hold(
        "matrix S[n, n], T[n, n] positive; scalar s; scalar t positive
        claim S^(1/2) S^-1 S^(1/2) = I
        claim S^(3/2) S^(-1/2) = S
        claim (t^2 S)^(1/2) = t S^(1/2)
        claim tr(S^(1/2) T S^(1/2)) = tr(S T)
        refute S^(1/2) T S^(1/2) = S T
        claim sqrt(8) = 2 sqrt(2)
        claim sqrt(t^2 n/N) = t sqrt(n N)/N
        refute sqrt(2) + sqrt(3) = sqrt(5)
        refute sqrt(s^2) = s
        claim sqrt(s^2) = s if s >= 0
        refute sqrt(n + 1) = sqrt(n) + 1
        refute sqrt((n - 2)^2) = n - 2
        claim sqrt((n - 2)^2) = n - 2 if n >= 2
        claim norm(b)^3 = b' b norm(b)",
    );
}

#[test]
fn roots_of_powers_projections_and_surds() {
    hold(
        "matrix S[n, n], T[n, n] positive; matrix P[n, n] projection; matrix R[n, n] orthogonal; scalar s; scalar t positive
        claim sqrt(S^5) = S^2 sqrt(S)
        claim sqrt(B^4) = B^2
        claim sqrt((S + T)^2) = S + T
        claim sqrt(R S R') = R sqrt(S) R'
        claim sqrt(I + 3 P) = I + P
        claim sqrt(t (I - P)) = sqrt(t) (I - P)
        claim sqrt(b b') = b b'/norm(b)
        refute tr(sqrt(S + T)) = sqrt(tr(S + T))
        refute sqrt(S T S) = sqrt(S) sqrt(T) sqrt(S)
        claim sqrt(3 + 2 sqrt(2)) = 1 + sqrt(2)
        refute sqrt(3 - 2 sqrt(2)) = 1 - sqrt(2)
        claim 1/(sqrt(n + 2) - sqrt(n)) = (sqrt(n + 2) + sqrt(n))/2
        claim sqrt(s^5) = s^2 sqrt(s)",
    );
}

#[test]
fn a_basis_of_any_size_resolves_the_identity() {
    hold(
        "vector p[5], q[5]; matrix G[5, 5]; vector u[5], v[5], w[5], y[5], z[5] orthonormal
        claim p'u u'q + p'v v'q + p'w w'q + p'y y'q + p'z z'q = p'q
        claim u'G u + v'G v + w'G w + y'G y + z'G z = tr(G)
        refute (p'u)^2 + (p'v)^2 + (p'w)^2 + (p'y)^2 = p'p",
    );
}

#[test]
fn pseudo_inverses_below_full_rank() {
    hold(
        "matrix F[n, N]; vector a[N]; matrix P[n, n] projection; let M = b b' + c c'
        claim pinv(b a') = a b'/(a' a b' b) if n >= 1
        refute pinv(b b') = I/(b' b)
        claim pinv(I - P) = I - P
        claim pinv(F' F) F' = pinv(F)
        refute pinv(F' F) F' F = I
        claim M pinv(M) M = M
        refute M pinv(M) = I
        claim E[pinv(Q)] = N/(n (n - N - 1)) I if n > N + 1
        refute E[pinv(Q)] = I/(N - n - 1)",
    );
}

#[test]
fn calculus() {
    hold(
        "scalar s, t; random z ~ Normal(0, s^2); scalar g positive
        claim diff(E[z^4], s) = 12 s^3
        claim diff(s^3, s) = 12 where s = 2
        claim diff(tr((A + s I)^-1), s) = -tr((A + s I)^-2)
        claim diff(sqrt(1 + s^2), s) = s/sqrt(1 + s^2)
        claim argmin(n s^2 - 2 s t, s) = t/n
        refute \"open\": argmin(-s^2, s) = 0
        claim argmin(s^4, s) = 0
        claim limit((2 n + 1)/(n + 3), n) = 2
        refute limit((2 n + 1)/(n + 3), n) = 1
        refute limit(n, n) = 0
        claim series(n/(n^2 - 1), n, 3) = 1/n + 1/n^3 + 1/n^5
        claim limit(E[tr(Q^2)]/n^3, n) = g (g + 1) where N = g n
        refute limit(E[tr(Q^2)]/n^3, n) = g^2 where N = g n
        claim limit(E[N Q^-1], N) = I
        refute \"open\": limit(E[tr(Q^-1)], n) = -1",
    );
}

#[test]
fn a_declared_t_less_one_is_an_exponent() {
    hold("dim T; scalar s; claim (1 - s)^{T-1} = (1 - s)^2 where T = 3");
}

#[test]
fn sums_are_linear_even_where_they_do_not_contract() {
    hold(
        "random Y_i[n, n], y_i, v_i[n] ~ Normal for i in 1..N; random u_i[n] ~ Sphere for i in 1..N
        claim tr(sum(i in 1..N, Y_i Y_i')) = sum(i in 1..N, norm(Y_i)^2)
        claim sum(i in 1..N, y_i v_i v_i') b = sum(i in 1..N, y_i (v_i' b) v_i)
        claim tr(sum(i in 1..N, u_i u_i')) = N
        refute tr(sum(i in 1..N, Y_i Y_i)) = sum(i in 1..N, norm(Y_i)^2)",
    );
}

#[test]
fn the_rotations_are_not_dense_among_the_orthogonal_matrices() {
    hold(
        "matrix O[2, 2] orthogonal; scalar s; vector u[2], v[2]
        refute (tr(O)^2 - tr(O O) - 2) inv((tr(O) + s tr(O^3)) I + u u' + v v') = 0",
    );
}

#[test]
fn a_sign_is_judged_at_every_orthogonal_matrix() {
    hold(
        "matrix R[3, 3], O[2, 2] orthogonal
        refute \"open\": step(3 + tr(R)) = 1
        claim sign(O_{1,1}^2 - O_{2,2}^2) = 0",
    );
}
