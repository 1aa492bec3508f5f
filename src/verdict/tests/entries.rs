//! Entries, Kronecker products, blocks, and laws that are not Gaussian.

use super::{Budget, Sampling, Verdict, hold, judge, judged, statement};

const SYMBOLS: &str = "dim n, m, N; scalar s; vector b[n], c[n]; matrix A[n, n], C[n, n], M[m, n]
    matrix F[n, n] symmetric; matrix K[n, n] skew; matrix S[n, n] positive; matrix D[n, n], G[n, n] diagonal positive\n";

fn holds(text: &str) {
    hold(&format!("{SYMBOLS}{text}"));
}

#[test]
fn sums_over_entries_have_one_normal_form() {
    holds(
        "claim sum(i in 1..n, sum(j in 1..n, b_i A_{ij}^2 c_j)) = b' (A .* A) c
        refute sum(i in 1..n, sum(j in 1..n, b_i A_{ij}^2 c_j)) = c' (A .* A) b
        claim diag(b) c = diag(c) b = b .* c
        claim (b b') .* A = diag(b) A diag(b)
        claim (A .* C) ones = diag(A C')
        claim A .* I = diag(diag(A))
        claim ones' (K .* F .* F) ones = 0
        refute ones' (K .* K .* F) ones = 0
        claim sum(i in 1..n, sum(j in 1..n if j != i, b_i c_j)) = (ones' b) (ones' c) - b' c
        claim 2 sum(j in 1..n, sum(i in 1..n if i < j, F_{ij}^2)) = tr(F^2) - diag(F)' diag(F)
        refute 2 sum(j in 1..n, sum(i in 1..n if i < j, A_{ij})) = ones' A ones - tr(A)
        claim sum(i in 1..n, b_i^4) = (b' b)^2 if n = 1
        claim sum(i in 1..n, b_i^4) = (b' b)^2 - 2 b_1^2 b_2^2 if n = 2
        refute sum(i in 1..n, b_i^4) = (b' b)^2 - 2 b_1^2 b_2^2",
    );
}

#[test]
fn free_indices_may_coincide() {
    holds(
        "claim delta_{ij} b_i = delta_{ij} b_j
        claim delta_{ij} delta_{jk} b_i = delta_{ij} delta_{ik} b_k
        claim D_{ij} = 0 if i != j
        refute D_{ij} = 0
        claim delta_{ij} delta_{jk} b_i = 0 if i != k
        refute A_{ij} = A_{ji}
        refute K_{ij}/K_{ij} = 1 if n >= 2
        claim b_i/(b_i - b_j) + b_j/(b_j - b_i) = 1 if i != j
        claim series(m (b .* c - c), m, 1) = m (b .* c - c)
        claim (delta_{i,1} + delta_{i,2}) b_i = b_i if n = 2
        random x[n] ~ Normal
        claim E[x_i x_j x_k x_l] = delta_{ij} delta_{kl} + delta_{ik} delta_{jl} + delta_{il} delta_{jk}
        refute E[x_i^2 x_j^2] = 1",
    );
}

#[test]
fn functions_of_diagonal_matrices_act_on_entries() {
    holds(
        "claim D G = G D
        claim sqrt(D) G sqrt(D) = D G
        claim diag(diag(D)) = D
        claim tr(D inv(D + I)) = sum(i in 1..n, D_{ii}/(D_{ii} + 1))
        claim A D^2 inv(D^2 + G) A' b = sum(i in 1..n, D_{ii}^2/(D_{ii}^2 + G_{ii}) A_{:,i} A_{:,i}' b)
        claim A D^2 inv(D^2 + 3 I) A' = sum(i in 1..n, D_{ii}^2/(D_{ii}^2 + 3) A_{:,i} A_{:,i}')
        refute A D^2 inv(D^2 + 3 I) A' = sum(i in 1..n, D_{ii}/(D_{ii}^2 + 3) A_{:,i} A_{:,i}')
        claim series(N (diag(S diag(b) S) + b b' b) + c, N, 1) = N (diag(S diag(b) S) + b b' b)
        claim inv(diag(b)) b = ones if n >= 1
        claim sum(i in 1..n, b_i^2/(b_i^2 + 1)) + sum(i in 1..n, 1/(b_i^2 + 1)) = n
        refute inv(D + S) = diag(diag(inv(D + S)))
        refute tr(D A G A) = tr(D G A A)
        refute \"open\": limit(tr(S)/n, n) = 0 if diag(S) = ones",
    );
}

#[test]
fn a_sum_need_not_exist_where_it_has_no_term() {
    holds(
        "claim sum(i in 1..n, sum(j in 1..n if j != i, 1/(n - 1))) = n if n >= 2
        refute sum(i in 1..n, sum(j in 1..n if j != i, 1/(n - 1))) = n if n >= 1
        claim sum(i in 1..n, sum(j in 1..n if j != i, 1/(n - 1))) = 0 if n = 1",
    );
}

#[test]
fn kronecker_products_and_blocks() {
    holds(
        "claim kron(kron(A, M), b) = kron(A, kron(M, b))
        claim kron(A, M) kron(C, A) = kron(A C, M A)
        claim kron(I_n, I_m) = I_{m n}
        claim kron(ones_n, ones_m) = ones_{m n}
        claim vec(b c') = kron(c, b)
        refute vec(b c') = kron(b, c)
        claim commutation(m, n) commutation(n, m) = I
        claim tr(commutation(n, n)) = n
        claim vec(A)' vec(C) = tr(A' C)
        claim vec(A)_2 = A_{2,1} if n >= 2
        claim tr([[A, b], [c', s]]) = tr(A) + s
        claim [[A, b], [c', s]] .* [[C, c], [b', 1]] = [[A .* C, b .* c], [(b .* c)', s]]
        claim [[I_n, 0], [0, I_m]] = I
        claim kron(I_2, A) = [[A, 0], [0, A]]
        claim kron([1, 1], b) = [b, b]
        claim vec([[b, c]]) = [b, c]
        claim [b, s]' [c, 1] = b' c + s
        claim [[1, 2], [3, 4]]^-1 = [[-2, 1], [3/2, -1/2]]
        claim [[0, 1], [1, 0]]^-1 = [[0, 1], [1, 0]]
        refute [b, s]' [s, b] = 2 s b_1
        matrix H[n + m, n + m]
        let top = [I_n, 0 M]; let bottom = [0 M', I_m]
        claim tr(H) = tr(top' H top) + tr(bottom' H bottom)",
    );
}

#[test]
fn independent_entries_at_any_order() {
    holds(
        "random r[n], R[n, N] ~ Rademacher; random d[n] ~ Bernoulli(1/2); random x[n] ~ Noise(1, 0, 3, 0, 15)
        random g[n] ~ Normal
        claim E[(ones' r)^6] = 15 n^3 - 30 n^2 + 16 n
        claim E[tr(R R' R R')] = n N (n + N - 1)
        claim E[(x' A x)^3] = E[(g' A g)^3]
        claim E[((2 d - ones)' A (2 d - ones))^3] = E[(r' A r)^3]
        claim E[r r'/(r' r)] = I/n
        claim r .* r = ones
        claim d_i^2 = d_i
        claim 1/r_i = r_i
        refute r_i = r_j
        claim E[(r' g)^2/(g' g)] = 1
        refute \"open\": E[r_1/d_1] = 0",
    );
}

#[test]
fn only_what_a_law_states_is_used() {
    holds(
        "random t, u ~ Noise(1); random w ~ Noise(1, 0, 1); random x[n] ~ Any(b, S); scalar v positive
        refute E[t^4] = E[u^4]
        refute E[t^3] = 0
        claim E[w^6] = 1
        claim w^2 = 1
        refute w = 1
        claim E[(t + u)^3] = E[t^3] + E[u^3]
        claim Var[x' x] = E[(x' x)^2] - (tr(S) + b' b)^2
        refute Var[x' x] = 2 tr(S^2) + 4 b' S b
        refute \"open\": E[(x_1 - b_1)^4] = 3 S_{1,1}^2 if E[(x_1 - b_1)^4] <= 3 S_{1,1}^2
        refute \"open\": sqrt(cumulant(4, x_1)^2) = cumulant(4, x_1)
        random z ~ Noise(v)
        refute \"open\": diff(E[z^4], v) = 0",
    );
    let proof = judged("random t ~ Noise(1); claim Var[t^2] = E[t^4] - 1");
    assert_eq!(
        (proof.verdict, proof.condition.as_deref()),
        (Verdict::Proved, Some("finite moments of t up to order 4"))
    );
}

#[test]
fn indices_permutations_and_laws_with_random_arguments() {
    holds(
        "random k ~ Uniform(1..n); random P[n, n] ~ Permutation; random x_i[n] ~ Normal for i in 1..n
        claim E[A_{k,k}] = tr(A)/n
        claim E[x_k x_1'] = I/n
        claim E[P A P'] = tr(A)/n I + (ones' A ones - tr(A))/(n (n - 1)) (ones ones' - I) if n >= 2
        claim E[tr(P)^4] = 14 if n = 3
        claim P ones = ones
        claim P .* P = P
        matrix J[n, n] diagonal projection; random w ~ Weighted(1..n, J_{w,w})
        claim J .* J = J
        claim E[1/J_{w,w}] = 1
        refute P = I
        random p ~ Uniform(0, 1); random d[n] ~ Bernoulli(p)
        claim Var[ones' d] = n (n + 2)/12
        random o ~ Normal(0, d_1^2)
        refute \"open\": o/o = 1 if n >= 1
        random X[n, N] ~ Normal; random y[N] ~ Normal(X' b, I)
        claim E[inv(X X') X y] = b if N > n
        random q ~ ChiSquared(m); random t ~ Normal(0, m/q)
        claim E[t^2] = m/(m - 2) if m > 2
        refute \"open\": E[t] = 0 if m = 1
        random y_i ~ Normal(x_i' b, 1) for i in 1..n
        claim E[sum(i in 1..n, y_i x_i)] = n b",
    );
}

#[test]
fn a_hint_names_the_special_case_that_was_meant() {
    for (claim, words) in [
        ("random u[n] ~ Uniform(-1, 1); claim Var[u' F u] = 2/9 tr(F^2)", "for Gaussian entries"),
        ("random x[n] ~ Any(0, S); claim Var[x' x] = 2 tr(S^2)", "for Gaussian entries"),
        ("claim diag(F)' diag(F) = tr(F^2)", "if F is diagonal"),
        ("random x[n] ~ Normal; claim E[x_i^2 x_j^2] = 1", "if i != j"),
    ] {
        let hint = judge(
            &statement(&format!("{SYMBOLS}{claim}")),
            &Sampling { seed: 1, samples: None },
            true,
            &Budget::ample(),
        )
        .hint;
        assert!(hint.as_deref().is_some_and(|hint| hint.contains(words)), "{claim}: {hint:?}");
    }
}

#[test]
fn answers_are_printed_as_people_write_them() {
    for (expression, printed) in [
        ("Var[r' F r]", "2 (tr(F^2) - diag(F)' diag(F))"),
        ("E[(b' r)^4]", "3 (b' b)^2 - 2 sum(i in 1..n, b_i^4)"),
        ("E[diag(r) A diag(r)]", "diag(diag(A))"),
        ("E[(A g) .* (C g)]", "diag(A C')"),
        ("Var[g .* (S g)] - S S .* I", "S .* S"),
        ("[[0, I_n], [-I_n, 0]]", "[[0, I_n], [-I_n, 0]]"),
        ("E[[b, M g]]", "[b, 0 ones_m]"),
        ("E[kron(A g, C g)]", "vec(C A')"),
        ("E[[g, 1] [g, 1]'] - I + [[A, b], [b', s]]", "[[A, b], [b', s]]"),
    ] {
        let declared = format!("{SYMBOLS}random r[n] ~ Rademacher; random g[n] ~ Normal\n");
        let value = judged(&format!("{declared}derive {expression}")).value.map(|value| value.text());
        assert_eq!(value.as_deref(), Some(printed), "{expression}");
        hold(&format!("{declared}claim {expression} = {printed}"));
    }
}

#[test]
fn an_index_that_another_picks_is_averaged_first() {
    holds(
        "random k ~ Uniform(1..N); random g_i ~ Uniform(1..n) for i in 1..N
        claim E[sum(i in 1..N if i != k, b_{g_i})] = (N - 1) (b' ones)/n
        claim E[b_{g_k} b_{g_1}] = (b' b)/(n N) + (1 - 1/N) (b' ones)^2/n^2",
    );
}

#[test]
fn a_witness_keeps_each_pivot_of_a_block_inverse_regular() {
    let witness = judged(&format!("{SYMBOLS}claim 0 tr(inv([[A, 0], [0, S]])) = 1")).witness.unwrap();
    let (_, pivot) = witness.at.iter().find(|value| value.0 == "A").unwrap();
    assert_ne!(*pivot, crate::verdict::Value::Matrix(vec![vec!["0".into()]]));
}

#[test]
fn a_sum_over_two_families_of_scalars_is_printed_with_both() {
    let symbols = "dim N; scalar a_i for i in 1..N; scalar p_i positive for i in 1..N; random k ~ Weighted(1..N, p_k)
        matrix H[2, 2] diagonal; matrix D[2, 2]";
    let mean = "E[[[a_1, 0], [a_k, 1]]] inv(D H D + I)";
    let printed = judged(&format!("{symbols}; derive {mean}")).value.unwrap().text();
    let by_hand = "[[a_1, 0], [sum(i in 1..N, p_i a_i)/sum(i in 1..N, p_i), 1]] inv(D H D + I)";
    hold(&format!("{symbols}; claim {printed} = {by_hand}"));
}

#[test]
fn a_term_must_exist_where_its_index_meets_a_named_one() {
    let judgement = judged(&format!("{SYMBOLS}claim sum(i in 1..n, (b_i - b_1 + N - 1)/(b_i - b_1 + N - 1)) = n"));
    assert_eq!((judgement.verdict, judgement.condition.as_deref()), (Verdict::Proved, Some("N >= 2")));
}

#[test]
fn a_witness_gives_a_sign_a_value_that_it_can_take() {
    let claim = "dim n; scalar s; matrix D[n, n] diagonal positive; random R[n, n] ~ Rademacher
        claim diff(s^2 norm(sum(i in 1..n, D' .* R))^2, s) = (101/100) (2 s D^2) where n = 1";
    let witness = judged(claim).witness.unwrap();
    let sign = &witness.at.iter().find(|given| given.0 == "R").unwrap().1;
    assert!(["1", "-1"].map(|text| super::super::Value::Scalar(text.into())).contains(sign), "{witness:?}");
}

#[test]
fn a_sum_is_printed_where_no_matrix_leads_from_one_of_its_indices() {
    let symbols = "dim N; matrix A[3, 3]; random R[3, 3] ~ Haar; random D[3, 3] ~ Bernoulli(1/2)
        random k_i ~ Uniform(1..3) for i in 1..N";
    let sum = "(sum(i in 1..N, A sum(j in 1..N, R' (R ones) (R .* D)_{k_j,:})))_{k_1,l}";
    assert_eq!(judged(&format!("{symbols}; derive {sum}")).verdict, Verdict::Derived);
}

#[test]
fn a_point_speaks_only_for_positions_that_are_like_its_own() {
    holds(
        "vector d[3]; matrix H_i[2, 2] for i in 1..m
        refute \"open\": ([d, 0])_i/([d, 0])_i = 1 if n >= 1
        refute \"open\": sum(j in 1..n if j < i, b_j)/sum(j in 1..n if j < i, b_j) = 1 if n = 2
        refute \"open\": det(H_1 - H_i)/det(H_1 - H_i) = 1 if m >= 2
        claim b_i/b_i = 1 if b' b = 1, n = 2",
    );
}

#[test]
fn an_index_keeps_its_size_under_where() {
    holds(
        "claim sum(i in 1..n, delta_{i,k} (I_n)_{i,k}) = 1 where n = 1
        claim sum(i in 1..n, delta_{i,k}) = 1 where n = 2
        claim sum(i in 1..n, e_i) = ones_n where n = 3
        claim sum(i in 1..m, e_i' b) = b_1 where m = 1",
    );
}

#[test]
fn a_term_need_not_exist_where_its_sum_leaves_it_out() {
    hold(
        "scalar s; random z[n] ~ Normal; random k ~ Uniform(1..n); let f_j(u) = sqrt(z_j u)^2
        claim E[sum(i in 1..n, sum(j in 1..n if j = i, sqrt(z_i z_j)^2))] = n if n >= 1
        claim sum(i in 1..n, sum(j in 1..n if i = j, b_j/delta_{ij})) = ones' b if n >= 1
        claim E[sum(j in 1..n if j = k, b_j E[b_j])] = b'b/n
        claim sum(j in 1..n if j = i, b_j) = b_i if n <= 1
        refute E[sum(i in 1..n, sum(j in 1..n if j = i, sqrt(z_i z_j)^2))] = 1 if n >= 1
        claim \"open\": sum(j in 1..n if j <= 1, sqrt(z_1 z_j)^2) = z_1^2 if n >= 1
        claim \"open\": sum(j in 1..n if j = 1, j = 2, b_j sqrt(s)) = 0 if s > -1
        claim \"open\": E[f_k(z_k)] = 1 if n >= 1",
    );
    let empty = judged("scalar s; claim s^2 + sum(j in 1..n if j != j, b_j/s) > 0 if n > 3");
    assert!(empty.condition.is_some_and(|printed| printed.contains("s != 0")));
}
