//! Recursions, powers, sums and products with any number of steps.

use rayon::prelude::*;

use super::proofs::check_where;
use super::{array, point, seeded, statement_in};
use crate::budget::Budget;
use crate::compile::{Compiler, NestedMeans};
use crate::model::Statement;
use crate::simulate::value_of;
use crate::{Agreement, Sampling, Search, search, seeded_point, simulate};

const SETTING: &str = "dim n, t; scalar eta; vector b[n]; matrix A[n,n], C[n,n]; scalar a_i for i in 0..t - 1
    random z, y[n] ~ Normal; random x_i[n] ~ Normal for i in 1..t; random c_i ~ ComplexNormal for i in 1..t
    let w_0 = b; let w_{s+1} = w_s - eta x_{s+1} x_{s+1}' w_s
    let u_0 = b; let u_{s+1} = u_s - eta x_1 x_1' u_s
    let f_0 = 0; let f_1 = 1; let f_s = f_{s-1} + f_{s-2}
    let m_0 = 1; let m_{s+1} = 2 m_s + a_s; let p_0 = 0; let p_{s+1} = p_s + m_s
    let g_0 = 1; let g_{s+1} = E[z^2 + 1] g_s/2
    let h_0 = 1; let h_{s+1} = E[z^2] h_s^2
    let q_0 = 1; let q_{s+1} = (i + c_{s+1}/2) q_s
    let r_0 = 1; let r_{s+1} = E_z[(z + b' x_{s+1})^2] r_s";

fn statement(text: &str) -> Statement {
    statement_in(SETTING, text)
}

#[test]
fn each_form_has_its_value() {
    let matrices = [("A", array(&[&[1.0, 1.0], &[0.0, 1.0]])), ("C", array(&[&[0.0, 0.0], &[1.0, 0.0]]))];
    let numbers = [("t", 3.0), ("eta", 0.0), ("a_0", 10.0), ("a_1", 100.0), ("a_2", 1000.0)];
    let given = numbers.map(|(name, value)| (name, array(&[&[value]]))).into_iter().chain(matrices);
    let given: Vec<_> = given.map(|(name, value)| (name.to_owned(), value.into())).collect();
    for (text, expected) in [
        ("eta^(t - 3) + 2^(t - 5)", 1.25),
        ("(A^(1 - 2 t))_{1,2}", -5.0),
        ("(t + 2)! + (2 t - 1)!! + (2 t - 7)!!", 136.0),
        ("binom(2 t, t) + binom(t, t + 1)", 20.0),
        ("sum(s in 4..t, s) + tr(prod(s in 4..t, A))", 2.0),
        ("sum(s in 1..t, prod(j in 1..s, j))", 9.0),
        ("prod(j in 1..t - 1, A + j C)_{1,1}", 3.0),
        ("f_{4 t}", 144.0),
        ("m_t", 1248.0),
        // The other sequence has no member for this step.
        ("p_{t+1}", 1.0 + 12.0 + 124.0 + 1248.0),
    ] {
        let (statement, budget) = (statement(&format!("derive {text}")), Budget::ample());
        let point = seeded_point(&statement, &statement.range, &given, 1, &budget).unwrap();
        let value = value_of(&statement.model, statement.sides[0], &point, &budget).unwrap();
        assert_eq!(value.entries, [expected], "{text}");
    }
}

#[test]
fn means_are_estimated_without_bias() {
    let cases = [
        ("E[w_t' w_t]/(b' b)", 0.85f64.powi(4)),
        ("E[E[w_t | w_{t-1}]' w_{t-1}]/(b' b)", 0.9 * 0.85f64.powi(3)),
        ("E[b' u_t]/(b' b) where t = 2", 0.85),
        ("Var[b' w_t]/(b' b)^2 where t = 1", 0.02),
        ("sum(s in 1..t, E[b' w_s])/(b' b)", 0.9 + 0.81 + 0.729 + 0.6561),
        ("prod(s in 1..t, E[z^2 + s])/100", 1.2),
        ("g_t^2", 1.0),
        ("h_t", 1.0),
        ("E[r_t]/(1 + b' b)^t where t = 2", 1.0),
        ("E[q_t] where t = 2", -1.0),
        ("E[abs(q_t)^2]", 1.25f64.powi(4)),
    ];
    cases.par_iter().for_each(|(text, expected)| {
        let statement = statement(&format!("derive {text}"));
        let point = point(&statement, &[("n", 3.0), ("t", 4.0), ("eta", 0.1)]);
        let found = simulate(&statement, &point, &Sampling { seed: 1, samples: Some(40_000) }, &Budget::ample());
        let (estimate, error) = found.map(|found| (found.estimate.unwrap(), found.std_error.unwrap())).unwrap();
        assert!(
            (estimate - expected).abs() < 4.5 * error && error < 0.15 * expected.abs(),
            "{text}: {estimate} {error}"
        );
    });
}

#[test]
fn the_program_is_linear_in_the_steps_up_to_a_limit() {
    let (statement, budget) = (statement("derive sum(s in 1..t, E[w_s' w_s])"), Budget::ample());
    let length = |steps| {
        let dims = [20, steps];
        let mut compiler = Compiler::new(&statement.model, &dims, NestedMeans::Refuse, &budget);
        compiler.unbiased(statement.sides[0]).map(|_| compiler.program.length()).map_err(String::from)
    };
    assert!(length(10_000).unwrap() <= 100 * length(100).unwrap());
    assert!(length(1_000_000).unwrap_err().contains("no more than 100000 steps"));
}

#[test]
fn false_proofs_are_contradicted_and_true_ones_are_not() {
    let cases = [
        ("(I - A) sum(s in 0..t - 1, A^s) = I - A^t", Agreement::Agrees),
        ("sum(s in 1..t - 1, 1/(t - 1)) + binom(1, t) = 1 if t >= 1", Agreement::Agrees),
        ("limit(sum(s in 0..t, (1/2)^s), t) = 2", Agreement::Agrees),
        ("limit((1 - 1/10^12)^t, t) = 0", Agreement::Inconclusive),
        ("tr((A C)^t) = tr(A^t C^t)", Agreement::Contradicts),
        ("f_t = 1", Agreement::Contradicts),
        ("E[b' u_t] = (1 - eta)^t b' b", Agreement::Contradicts),
    ];
    cases.par_iter().for_each(|(text, expected)| {
        let result = check_where(&statement(&format!("claim {text}")), &|_| true, 1);
        assert_eq!(result.status, Some(*expected), "{text}: {result:?}");
    });
}

#[test]
fn the_search_takes_many_steps_and_no_underflow_for_a_failure() {
    let searched = |text| search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample());
    for text in ["f_t <= 1000", "(1 + 1/t)^t <= 2.7", "2^t > 2 t"] {
        assert!(matches!(searched(text), Search::Counterexample { .. }), "{text}");
    }
    assert!(matches!(searched("(1/10)^t 2^t 5^t = 1"), Search::Survived { .. }));
}
