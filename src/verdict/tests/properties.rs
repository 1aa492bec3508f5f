//! Declarations with several properties.

use super::hold;

#[test]
fn an_isometry_may_have_a_symmetry_too() {
    hold(
        "dim n
        matrix P[2, 2], Q[2, 2] hermitian unitary
        matrix H[n, n] orthogonal symmetric
        matrix J[n, n] skew orthogonal
        matrix D[n, n] diagonal orthogonal
        matrix F[n, n] unitary diagonal
        matrix C[n, n] symmetric unitary
        matrix A[n, n]
        random x[n] ~ Normal
        claim tr(kron(P, Q)^2) = 4
        refute P Q = Q P
        claim inv(H) = H
        claim Var[x' H x] = 2 n
        refute tr(H) = n
        claim A^2 = I if A = H
        claim J^2 = -I
        refute J^2 = I
        claim D^2 = I
        refute D = I
        claim F F' = I
        refute F^2 = I
        claim C C' = I
        refute C = conj(C)",
    );
}

#[test]
fn the_strongest_property_counts_in_any_order() {
    hold(
        "dim n
        matrix S[n, n] positive semidefinite bounded positive symmetric
        matrix P[n, n] semidefinite projection diagonal
        claim sqrt(S^2) inv(S) = I if n > 0
        claim P^2 = P",
    );
}
