//! What the exact and numeric sides may rely on.

use itertools::Itertools;

use super::{Worded, read, readings, setting, statement, table};
use crate::model::{Kind, Law, Op, Property, Scope, Statement};

fn names(statement: &Statement) -> String {
    let model = &statement.model;
    model
        .dims
        .iter()
        .map(|dim| &dim.name)
        .chain(model.symbols.iter().map(|s| &s.name))
        .map(|name| &name.ascii)
        .join(" ")
}

fn range(statement: &Statement) -> String {
    statement.range.conditions().iter().map(|condition| statement.model.condition_text(condition)).join(", ")
}

#[test]
fn a_model_holds_what_is_used_in_order_of_declaration() {
    let cases = "
        derive x' X X' b s ==> n N s b x X
        derive E_{z, x}[z] ==> z
        derive tr(Q) where n = 2 ==> N X
        derive s where eta = sigma ==> s
        derive s if m > 2, eta < 1 ==> m eta s
        derive N where N = lambda n ==> n N lambda
        random y[n] ~ Normal(b, S); derive y ==> n b S y
        assume N > n + 3, m > 5; derive b ==> n N b";
    for [text, expected] in table(cases) {
        let statement = statement(text);
        assert_eq!(names(&statement), expected, "for {text}");
        assert!(statement.model.dims.iter().all(|dim| dim.value.is_none()) || text.contains("lambda"));
    }
}

#[test]
fn the_range_has_the_conditions_and_what_the_symbols_need() {
    let cases = "
        derive x_4 + x_2 ==> N >= 4
        derive q1' q2 ==> n >= 2
        random U[n, m] ~ Haar; derive U ==> n >= m
        matrix U[n, m], V[n, N] orthonormal; derive U' V ==> n >= N + m
        random W[n, n] ~ Wishart(N - 2); derive W ==> N >= 3
        derive N where N = n - 3 ==> n >= 4
        derive n if n = 2 ==> n >= 2, n <= 2
        derive n if 2 < n <= N ==> n >= 3, N >= n
        derive n if n/2 > N + 1 ==> n > 2 N + 2
        derive n if N >= n - 1 ==> N >= n - 1
        assume N > n + 3; derive n where N = 10 ==> n <= 6";
    for [text, expected] in table(cases) {
        assert_eq!(range(&statement(text)), expected, "for {text}");
    }
}

#[test]
fn other_conditions_become_bounds() {
    let statement = statement("claim s = s if 0 < s < 1, n N > 4, norm(b) <= 1");
    assert_eq!((statement.hypotheses.len(), range(&statement).as_str(), statement.range_is_stated), (4, "", true));
}

#[test]
fn hypotheses_have_any_shape_and_assumed_ones_are_all_kept() {
    let statement =
        statement("assume 1 <= eta <= 1, abs(s) < 1; claim n = n if A B = B A, A b = 0, 0 < S < I, opnorm(A) < 1");
    let model = &statement.model;
    let shapes = statement.hypotheses.iter().map(|h| [h.left, h.right].map(|node| &model.node(node).shape));
    assert!(shapes.clone().all(|[left, right]| left == right));
    let shapes = shapes.map(|[left, _]| model.extent(left).to_string()).dedup().join(", ");
    assert_eq!((statement.hypotheses.len(), shapes.as_str()), (8, "n by n, n by 1, n by n, a scalar"));
}

#[test]
fn a_raised_t_on_a_square_matrix_is_noted_where_t_is_a_dimension() {
    let notes = |text: &str| statement(text).notes.join("; ");
    assert!(notes("dim T; derive (I - A)^T").starts_with("`(I - A)^T` is read as a transpose"));
    assert_eq!(notes(r"dim T; derive X^T A' A^\top b s' s^\top") + &notes("derive s^T A^T"), "");
    assert_eq!(statement("dim T; derive b^T where n = 1").reading(), "b");
}

#[test]
fn powers_are_built_from_roots_and_inverses() {
    let steps = |text: &str| {
        let statement = statement(text);
        let needed = statement.model.needed(&statement.sides).into_iter().skip(1);
        needed.map(|node| format!("{:?}", statement.model.node(node).op).replace("NodeId", "")).join(" ")
    };
    assert_eq!(steps("derive norm(b)^4"), "SquaredNorm((0)) Power((1), 2)");
    assert_eq!(steps("derive norm(b)^3"), "SquaredNorm((0)) Sqrt((1)) Power((2), 3)");
    assert_eq!(steps("derive S^(-3/2)"), "Sqrt((0)) Inverse((1)) Power((2), 3)");
}

#[test]
fn laws_leave_out_zero_means_and_unit_covariances() {
    let law = |text: &str| statement(&format!("random Y[n, m] ~ {text}; derive Y")).model.symbols.pop().unwrap().law;
    assert_eq!(law("Normal(0, I, I_m)"), Some(Law::Normal { mean: None, rows: None, cols: None }));
    assert!(matches!(law("Normal(b, S)"), Some(Law::Normal { mean: Some(_), rows: Some(_), cols: None })));
}

#[test]
fn covariances_are_semidefinite_by_their_form() {
    let forms = ["sigma^2 I", "S/n + lambda I", "A A'", "b b' + S^-1", "A S A'", "(A B)(B' A')", "S Sigma S"];
    let more = ["(n - 1) s s I", "(A + A')^2", "(b' S b) I", "I - P", "tr(S) P", "0", "(W_1/n)' W_1"];
    for form in forms.iter().chain(&more) {
        let document = read(&format!("matrix P[n, n] projection; random y[n] ~ Normal(0, {form})"));
        assert_eq!(document.errors, [], "for {form}");
    }
}

#[test]
fn only_joint_declarations_share_a_frame() {
    let statement =
        statement("matrix R[n, n], T[n, n] orthogonal; vector v[n], w[n] orthonormal; derive w' T R v q2' q1");
    let frames = statement.model.symbols.iter().map(|symbol| symbol.property).collect_vec();
    assert_eq!(frames, [0, 0, 1, 2, 3, 3].map(|frame| Property::Orthonormal { frame }));
}

#[test]
fn equal_expressions_are_one_node() {
    let statement = statement("claim tr(Q) = tr(X X')");
    assert_eq!(statement.sides[0], statement.sides[1]);
    assert!(matches!(statement.model.node(statement.sides[0]).op, Op::Trace(_)));
}

#[test]
fn a_section_sees_and_may_redeclare_what_stands_before_the_first() {
    let document = read(
        "let M = K K'; dim k; matrix K[n, k]
        section \"one\"; assume k > 2; vector K[k]; let own = 1; derive M + 1 where k = 3
        section \"two\"; derive M + A; derive own",
    );
    assert_eq!(readings(&document), ["K K' + A"]);
    assert!(!document.statements[0].range_is_stated);
    assert!(document.errors[0].message().contains("`M` is 3 by 3") && document.errors[1].message().contains("`own`"));
}

#[test]
fn a_let_may_name_the_index_of_the_sum_it_is_used_in() {
    let text = "let P = x_j x_j'; let T = sum(j in 1..N, P); derive T + sum(j in 1..N, P T)";
    assert_eq!(
        statement(text).reading(),
        "sum(i in 1..N, x_i x_i') + sum(i in 1..N, (x_i x_i') sum(j in 1..N, x_j x_j'))"
    );
}

#[test]
fn a_long_reading_keeps_the_name_of_a_let_that_was_first_used_in_another() {
    let text = format!("let R = Q + I; derive R + {}", ["Q"; 30].join(" + "));
    assert!(statement(&text).reading().starts_with("R + Q + Q"));
}

#[test]
fn a_let_with_an_index_has_members() {
    let statement = statement(r"let P_i = x_i x_i'; derive P_3 \sum_j P_jP_1");
    assert_eq!(statement.reading(), "(x_3 x_3') sum(i in 1..N, (x_i x_i') (x_1 x_1'))");
    assert_eq!(range(&statement), "N >= 3");
}

#[test]
fn the_relation_gives_an_expression_its_kind() {
    let kinds = ["opnorm(A)", "n = n", "n <= n"].map(|text| setting().expression("test", text).unwrap().kind);
    assert_eq!(kinds, [Kind::Derive, Kind::Claim, Kind::Test]);
    assert!(setting().expression("test", "n; N").is_err() && setting().expression("test", "").is_err());
    assert_eq!(Scope::standard().names().join(" "), "n N A C B b c x X Q");
}
