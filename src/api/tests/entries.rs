//! Entries, indices, blocks and the products of entries and of Kronecker.

use itertools::Itertools;

use super::errors::check;
use super::{FilesInMemory, Worded, read_as, reading, readings, setting, statement, table};
use crate::model::Statement;
use crate::syntax::Format;

/// The reading, then the range and the hypotheses.
pub(super) fn with_conditions(statement: &Statement) -> String {
    let (model, range) = (&statement.model, statement.range.simplified());
    let range = range.conditions().iter().map(|condition| model.condition_text(condition));
    let conditions = range.chain(statement.hypotheses.iter().map(|found| model.hypothesis_text(found))).join(", ");
    if conditions.is_empty() { statement.reading() } else { format!("{} if {conditions}", statement.reading()) }
}

/// Each row has a formula, perhaps after declarations, and its reading. That reads back, as text and typeset.
#[track_caller]
pub(super) fn check_readings(cases: &str) {
    for [text, expected] in table(cases) {
        let (declarations, formula) = text.rsplit_once("; ").unwrap_or(("", text));
        let mut scope = setting();
        assert_eq!(scope.read("test", declarations, Format::Wick, &FilesInMemory(&[])).errors, [], "in {text}");
        let read =
            |formula: &str| scope.expression("test", formula).unwrap_or_else(|error| panic!("{formula}: {error:?}"));
        let statement = read(formula);
        assert_eq!(with_conditions(&statement), expected, "for {text}");
        assert_eq!(read(&statement.reading()).reading(), statement.reading(), "for {text}");
        let keyword = if statement.links.is_empty() { "derive" } else { "claim" };
        let typeset = format!("% wick: {keyword}\n\\[ {} \\]", statement.as_read().0.latex());
        let document = scope.clone().read("test", &typeset, Format::Tex, &FilesInMemory(&[]));
        assert_eq!((readings(&document), document.errors), (vec![statement.reading()], vec![]), "for {typeset}");
    }
}

#[test]
fn subscripts_choose_entries() {
    check_readings(
        r"
        b_i + b_1 + b₂ + b_{12} ==> b_i + b_1 + b_2 + b_{12} if n >= 12
        A_{ij} A_{i,j} A_ij Aᵢⱼ A_{1,2} A_{i1} ==> A_{ij} A_{ij} A_{ij} A_{ij} A_{1,2} A_{i,1} if n >= 2
        A_{i,:} A_{:,j} ==> A_{i,:} A_{:,j}
        (A b)_i [A B]_{ij} E[Q]_{ii} Q_{jj} ==> (A b)_i (A B)_{ij} E_{X}[X X']_{ii} (X X')_{jj}
        b_ic_j Ab_i ==> b_i c_j A b_i
        A_{\mu\nu} b_\alpha ==> A_{mu,nu} b_{alpha}
        \theta^*_i \hat{x}_j^2 ==> (theta_star)_i xhat_j^2
        (A^-1)_{ij} (A_{ij})^-1 (A_{i,:})' X^2_{ik} ==> (A^-1)_{ij} (A_{ij})^-1 (A_{i,:})' X_{ik}^2
        (x)_i (x_1)_i x_j ==> (x)_i (x_1)_i x_j
        (W_1)_{ij} + (b')_j ==> (W_1)_{ij} + (b')_{1,j}
        random y^{(i)}[n] ~ Normal for i in 1..N; y^{(k)}_j ==> (y^{(k)})_j
        A_{ij} b_i where n = 1 ==> A b
        b_1^2 + \dots + b_n^2 ==> sum(i in 1..n, b_i^2)
        let g_i = b_i c; g_1 + g_k + sum(j in 1..n, g_j) ==> b_1 c + b_k c + sum(i in 1..n, b_i c)
        let r_i = \sum_{j \ne i} A_{ij}; r_k ==> sum(i in 1..n if i != k, A_{ki})",
    );
}

#[test]
fn the_context_gives_sizes() {
    check_readings(
        r"
        \mathbf{1}^\top b + 𝟙' u + {\bf 1}^T X 1_N ==> ones_n' b + ones_m' u + ones_n' X ones_N
        A - ones ones'/n ==> A - ones_n ones_n'/n
        \delta_{ij} = e_i' e_j A_{ii} ==> delta_{ij} = delta_{ij} A_{ii}
        e_1' A e_3 + delta_{1,2} ==> e_1' A e_3 + 0 if n >= 3
        let f(v) = ones' v; f(b) + f(u) ==> ones_n' b + ones_m' u
        \sum_i \delta_{ij} b_i ==> b_j
        sum(i in 1..2, e_i' b) ==> e_1' b + e_2' b if n >= 2
        (I \otimes A) \operatorname{vec}(X) ==> kron(I_N, A) vec(X)
        kron(I, A) + kron(A, I) = I_{n^2} ==> kron(I_n, A) + kron(A, I_n) = I
        [[A, 0], [0, I]] [b, u] ==> [[A, 0], [0, I_m]] [b, u]
        [b, 0]' [[I, b], [0, 0]] ==> [b, 0]' [[I_n, b], [0, 0]]
        [b, 0] = [c, u] ==> [b, 0 ones_m] = [c, u]",
    );
}

#[test]
fn a_size_of_one_keeps_the_reading() {
    assert_eq!(reading("(ones' b) u + ones' b u where n = 1"), "(1 b) u + 1 b u");
    assert_eq!(reading("A_{ij} + e_i' b where n = 1"), "A + 1 b");
}

#[test]
fn sums_take_conditions() {
    check_readings(
        r"
        \sum_{i,j} A_{ij} + \sum_{ij} B_{ij} ==> sum(i in 1..n, sum(j in 1..n, A_{ij})) + sum(i in 1..n, sum(j in 1..n, B_{ij}))
        \sum_{i \ne j} A_{ij} ==> sum(i in 1..n, sum(j in 1..n if j != i, A_{ij}))
        ∑_{i<j} x_i' x_j ==> sum(i in 1..N, sum(j in 1..N if j > i, x_i' x_j))
        \sum_{1 \le i < j \le n} s ==> sum(i in 1..n, sum(j in 1..n if j > i, s))
        \sum_{j \neq i} A_{ij} = b_i ==> sum(j in 1..n if j != i, A_{ij}) = b_i
        \sum_i b_i \sum_{j \ne i} c_j ==> sum(i in 1..n, b_i sum(j in 1..n if j != i, c_j))
        sum(k in 1..n if k != i, k < j and k != 1, b_k) ==> sum(k in 1..n if k != i and k < j and k != 1, b_k)
        \sum_{j \in [n]: j \le i} b_j ==> sum(j in 1..n, sum(k in 1..n if k < i, delta_{kj} b_j) + delta_{ji} b_j)
        sum(j in 1..3 if j != 2, b_j) ==> b_1 + 0 + b_3 if n >= 3
        A_{ij} b_k if i != j, j != k, i != k ==> A_{ij} b_k if n >= 3, i != j, j != k, i != k
        A_{ij} b_k if i = j, k = 2 ==> A_{ii} b_2 if n >= 2",
    );
}

#[test]
fn matrices_have_structure() {
    check_readings(
        r"
        A B .* A B + A ⊙ B + 2 A \circ I/n ==> ((A B) .* A) B + A .* B + ((2 A) .* I)/n
        \operatorname{diag}(b) \mathrm{diag}(A) + \diag(b') b ==> diag(b) diag(A) + diag(b) b
        2 A ⊗ B/n \otimes u ==> kron(kron(2 A, B/n), u)
        commutation(m, n) vec(W_1) ==> commutation(m, n) vec(W_1)
        matrix K[m n, m n]; tr(K - I_{m n}) + ones_{n^2 + n}' ones ==> tr(K - I) + ones_{n + n^2}' ones_{n + n^2}
        [[b, c]] [s, 1] ==> [[b, c]] [s, 1]
        E[[z, z]] + [([s]), [s]] ==> E_{z}[[z, z]] + [s, s]
        \begin{bmatrix} A & b \\ b^T & s \\ \end{bmatrix}^{-1} \left(\begin{array}{c} b \\ 1 \end{array}\right) ==> [[A, b], [b', s]]^-1 [b, 1]
        \Var\begin{pmatrix} z \\ x \end{pmatrix} ==> Var_{x, z}[[z, x]]
        [([b, s]), s] ==> [([b, s]), s]
        matrix G[n, n] positive semidefinite; sqrt([[kron(G, S), 0], [0, diag(diag(G .* S))]]) ==> sqrt([[kron(G, S), 0], [0, diag(diag(G .* S))]])",
    );
}

#[test]
fn names_hide_the_new_words_and_printing_does_without_them() {
    check_readings(
        r"
        vector e[n], b_i[n]; e_j b_i ==> e_j b_i
        vector b_i[n]; (b)_i ==> (b)_i
        vector e[n]; sum(i in 1..n if i = j, b_i) ==> b_j
        scalar v, e; vec ==> v e c
        scalar diag, ones; diag(b) ones + DIAG(A) ==> diag b ones + DIAG(A)",
    );
    assert_eq!(statement("scalar delta; derive sum(i in 1..n, e_i' e_1 s)").reading(), "sum(i in 1..n, (I)_{i,1} s)");
}

#[test]
fn doubtful_entries_are_refused() {
    check(
        r"
        derive A^{-1}_{ij} ==> A^{-1}_{ij} ==> the entry or to the matrix
        derive (A B)^2_{ij} ==> (A B)^2_{ij} ==> the entry or to the matrix
        derive A_{ij}^{-1} ==> A_{ij} ==> the entry or to the matrix
        derive A_{ij}^T ==> A_{ij}^ ==> the entry or to the matrix
        derive A_{12} ==> A_{12} ==> A_{1,2}
        derive A_{\mathrm{ij}} ==> A_{\mathrm{ij}} ==> not declared
        derive b_in ==> b_in ==> not declared
        derive b_n ==> b_n ==> `n` is declared
        derive sigma_i ==> sigma_i ==> not declared
        derive Q_i ==> Q_i ==> cannot take one subscript
        derive (b' c)_i ==> (b' c)_i ==> cannot take one subscript
        derive b_0 ==> b_0 ==> no entry 0
        derive b_i u_i ==> u_i ==> would have to run to m
        derive ones' ones ==> ones ==> nothing gives the size
        derive \delta_{ij} ==> \delta_{ij} ==> nothing gives the size
        derive \mathbf{1} + s ==> s ==> different shapes
        derive I_{m \times n} ==> {m \times n} ==> the rows and the columns
        derive A B \otimes A ==> A B ==> this Kronecker product
        derive \E x \odot x ==> \E x \odot x ==> also covers
        derive \E(Ax)_i (Ax)_j ==> \E(Ax)_i (Ax)_j ==> also covers
        derive A .* b ==> b ==> entrywise product
        derive diag(X) ==> X ==> a vector or a square matrix
        derive [[A, b], [b']] ==> [ ==> lists of one length
        derive [[A, b], [b, s]] ==> b ==> make this block
        derive [s, 1; 1, s] ==> ; ==> no meaning
        derive A[1, 2] where n = 2 ==> [1, 2] ==> an entry, or a product
        claim [0, 1, 0] = b ==> b ==> different shapes
        derive b_i if i != i ==> i != i ==> never holds
        derive b_i if i != j ==> i != j ==> `j` is not declared
        derive tr(A) if b_i > 0 ==> b_i ==> no sum has the index
        assume b_i > 0 ==> b_i ==> no sum has the index
        derive E[x_i' x_j | x_i] ==> x_i ==> the whole family, or its member
        let T = \sum_{i \ne j} A_{ij}; derive T b_j ==> \sum_{i \ne j} A_{ij} ==> whether this sum runs over `j`
        matrix D[n, n] diagonal skew ==> skew ==> cannot be combined
        vector a_i[n] orthonormal for i in 1..N ==> orthonormal ==> members of a family
        matrix K[n^9, 1] ==> n^9 ==> too large",
    );
}

#[test]
fn displays_restrict_their_indices() {
    let cases = r"
        A_{ij} = 0 b_i, \quad i \ne j ==> A_{ij} = 0 b_i if n >= 2, i != j
        A_{ij} = 0, \quad i \ne j ==> A_{ij} = 0 if n >= 2, i != j
        \E x_i' x_j = 0 \qquad \text{since } i \neq j ==> E_{x}[x_i' x_j] = 0 if N >= 2, i != j
        2 b_i = 0, \quad i = 1, \dots, n ==> 2 b_i = 0
        2 b_i = 0, \quad i = 2, \dots, n ==> this list gives it other values
        \sum_{j \ne i} A_{ij} = 0, \quad i = 1, \dots, n ==> sum(j in 1..n if j != i, A_{ij}) = 0
        2 A_{ij} = 1, \quad i = j ==> a condition, or another equation
        b_1 = 2 c \] \[ 2 b_1 = c ==> 2 (2 c) = c";
    for [display, expected] in table(cases) {
        let document =
            read_as(&format!("% wick: convention reach = product; claim all\n\\[ {display} \\]"), Format::Tex);
        let fate = &document.manuscripts[0].displays[0].fate;
        match fate {
            crate::model::Fate::Unreadable(errors) => {
                assert!(errors[0].message().contains(expected), "{display}: {errors:?}")
            }
            _ => assert_eq!(document.statements.iter().map(with_conditions).collect_vec(), [expected], "for {display}"),
        }
    }
}

#[test]
fn nested_double_indices_are_not_tried_in_all_ways() {
    let document = super::read(&format!("derive {} A_{{ij}}", r"\sum_{ij}".repeat(40)));
    assert!(document.errors[0].message().contains("sums are nested too deeply"));
}

#[test]
fn properties_combine() {
    use crate::model::Property::*;
    let cases = [
        ("diagonal", Symmetric, true),
        ("diagonal positive", Positive, true),
        ("projection diagonal", Projection, true),
        ("symmetric positive semi-definite", Semidefinite, false),
        ("semidefinite diagonal", Semidefinite, true),
    ];
    for (words, property, is_diagonal) in cases {
        let statement = statement(&format!("matrix D[n, n] {words}; derive D"));
        assert_eq!(
            (statement.model.symbols[0].property, statement.model.symbols[0].is_diagonal),
            (property, is_diagonal)
        );
    }
}
