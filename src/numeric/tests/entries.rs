//! Entries, indices, blocks and structured symbols: their values, and the points at which a claim on them is checked.

use rayon::prelude::*;

use super::proofs::check_where;
use super::{array, point, seeded, statement_in, value};
use crate::budget::Budget;
use crate::model::Statement;
use crate::simulate::value_of;
use crate::{Agreement, Search, search, seeded_point};

const SETTING: &str = "dim n, N; vector b[n], c[n]; matrix A[n,n], C[n,n], M[n,N]; matrix G[n,n] semidefinite
    matrix D[n,n] diagonal positive; matrix P[n,n] diagonal projection; vector a_i[n] for i in 1..N
    random z, x[n], X[n,N] ~ Normal; random k ~ Uniform(1..n); random R[n,n] ~ Permutation";

fn statement(text: &str) -> Statement {
    statement_in(SETTING, text)
}

fn assert_checks(texts: &[&str], expected: Agreement) {
    texts.par_iter().for_each(|text| {
        let result = check_where(&statement(&format!("claim {text}")), &|_| true, 1);
        assert_eq!(result.status, Some(expected), "{text}: {result:?}");
    });
}

#[test]
fn each_form_has_its_entries() {
    let given =
        [("M".into(), array(&[&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]]).into()), ("b".into(), array(&[&[7.0, 8.0]]).into())];
    let given = [&given[..], &[("i".into(), array(&[&[2.0]]).into())]].concat();
    let cases: &[(&str, &[&[f64]])] = &[
        ("M_{2,1}", &[&[4.0]]),
        ("M_{i,:}", &[&[4.0, 5.0, 6.0]]),
        ("M_{:,i}", &[&[2.0], &[5.0]]),
        ("vec(M)'", &[&[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]]),
        ("(commutation(n, N) vec(M))'", &[&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]),
        ("kron(b', M)", &[&[7.0, 14.0, 21.0, 8.0, 16.0, 24.0], &[28.0, 35.0, 42.0, 32.0, 40.0, 48.0]]),
        ("kron(M, b)_{:,2}'", &[&[14.0, 16.0, 35.0, 40.0]]),
        ("(M .* M) ones_N", &[&[14.0], &[77.0]]),
        ("diag(b) + diag(diag(M M'))", &[&[21.0, 0.0], &[0.0, 85.0]]),
        ("[[M, b], [0, 9]]", &[&[1.0, 2.0, 3.0, 7.0], &[4.0, 5.0, 6.0, 8.0], &[0.0, 0.0, 0.0, 9.0]]),
        ("sum(j in 1..n if j != i, 1/(b_i - b_j))", &[&[1.0]]),
        (r"\sum_{j < l} (M' M)_{jl}", &[&[22.0 + 27.0 + 36.0]]),
    ];
    for (text, rows) in cases {
        let (statement, budget) = (statement(&format!("derive {text}")), Budget::ample());
        let point = seeded_point(&statement, &statement.range, &given, 1, &budget).unwrap();
        assert_eq!(value_of(&statement.model, statement.sides[0], &point, &budget).unwrap(), array(rows), "{text}");
    }
}

#[test]
fn true_claims_agree() {
    let texts = [
        "delta_{ij} = 0 b_i b_j if i != j",
        "delta_{ij} + delta_{jl} + delta_{il} + b_i b_j b_l = b_i b_j b_l if i != j, j != l, i != l",
        "D P = P D",
        "sqrt(G)^2 = G",
        "E[kron(M + 0 X, b)] = kron(M, b)",
        "E[[[M + 0 X, b], [0, 1]]] = [[M, b], [0, 1]]",
        "E[diag(diag(A + 0 z I)) .* C] = diag(diag(A .* C))",
        "E[A_{k,:} C_{:,k} + sum(j in 1..n if j != k, (A C)_{jj})] = tr(A C)",
        "E[(R b)' (R c)] = b' c",
        "E[R' R A] = A",
        "E[(b' R) (R' c)] = b' c",
    ];
    assert_checks(&texts, Agreement::Agrees);
}

#[test]
fn false_claims_are_contradicted() {
    let texts = [
        "delta_{ij} b_i b_j = 0",
        "A_{ij} = A_{ji}",
        "A_{ij} = A_{ji} if i != j",
        "D A = A D",
        "a_1 = a_2",
        "sum(i in 1..N, a_i)' b = N a_1' b",
        "E[x] .* E[x] = ones_n",
        "E[kron(x, x)] = 0",
        "E[b_k c_k] = E[b_k] E[c_k]",
    ];
    assert_checks(&texts, Agreement::Contradicts);
}

#[test]
fn a_sum_that_leaves_out_its_only_term_exists() {
    let claim = statement("claim sum(j in 1..n if j != i, b_j/(n - 1)) + 0 b_i/(b_i - b_i) = 0 if n = 1");
    assert_eq!(check_where(&claim, &|_| true, 1).status, Some(Agreement::Inconclusive));
}

#[test]
fn hypotheses_move_the_members_of_a_family_and_keep_a_matrix_diagonal() {
    let statement = statement("derive a_2' D a_2 if a_2' a_2 = 9, tr(D) = 20");
    let point = point(&statement, &[("n", 3.0)]);
    let (family, diagonal) =
        (statement.model.symbols.iter().position(|s| s.members.is_some()), value(&statement, &point, "D"));
    assert!((point.symbols[family.unwrap()][1].frobenius() - 3.0).abs() < 1e-9);
    assert!((diagonal.entries.iter().map(|entry| entry.abs()).sum::<f64>() - 20.0).abs() < 1e-9);
}

#[test]
fn the_search_reaches_indices_members_and_singular_matrices() {
    let searched = |text| search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample());
    for text in ["G_{ij} >= 0", "G_{ij}^2 < G_{ii} G_{jj} if i != j", "a_1' a_2 <= a_1' a_1", "delta_{ij} b_i b_j <= 0"]
    {
        assert!(matches!(searched(text), Search::Counterexample { .. }), "{text}");
    }
    let text = "G_{ij}^2 + delta_{ij} <= G_{ii} G_{jj} if i != j, n <= 3";
    assert!(matches!(searched(text), Search::Survived { .. }));
}
