//! Seeded and given values.

use super::{array, point, statement, value};
use crate::budget::Budget;
use crate::model::Relation;
use crate::point::{Array, Point};
use crate::points::has_property;
use crate::simulate::value_of;
use crate::{remote_point, seeded_point};

fn given(text: &str, values: &[(&str, Array)]) -> Result<Point, String> {
    let statement = statement(text);
    let values: Vec<_> = values.iter().map(|(name, value)| (name.to_string(), value.clone().into())).collect();
    seeded_point(&statement, &statement.range, &values, 1, &Budget::ample())
}

#[test]
fn seeded_values_have_their_properties_at_distinct_sizes() {
    let statement = statement("derive b' (A + B + S + K + P + R + U V' + W + G + O + H H' + p q' + Q) u lambda");
    let point = point(&statement, &[]);
    assert!(itertools::Itertools::all_unique(&mut point.dims.iter().chain(&[1])));
    for (symbol, values) in statement.model.symbols.iter().zip(&point.symbols) {
        assert!(has_property(&values[0], symbol.property), "{}", symbol.name.ascii);
    }
    let [u, v, p, q] = ["U", "V", "p", "q"].map(|name| value(&statement, &point, name).flipped());
    for (a, b) in [(u, v), (p, q)] {
        assert!(a.zipped(&b, |a, b| a * b).entries.iter().sum::<f64>().abs() < 1e-12);
    }
    assert!((value(&statement, &point, "b").frobenius() - 1.0).abs() < 1e-12);
}

#[test]
fn a_value_depends_on_its_name_and_not_its_place() {
    let (alone, among) = (statement("derive c' x"), statement("derive eta b' A c z x' y"));
    let (here, there) = (point(&alone, &[("n", 4.0)]), point(&among, &[("n", 4.0)]));
    for name in ["c", "x"] {
        assert_eq!(value(&alone, &here, name), value(&among, &there, name));
    }
}

#[test]
fn given_arrays_fix_the_dimensions() {
    let point = given("derive b' M", &[("b", array(&[&[1.0, 2.0]])), ("absent", array(&[&[1.0]]))]).unwrap();
    assert_eq!((point.dims[0], &point.symbols[0][0]), (2, &array(&[&[1.0], &[2.0]])));
}

#[test]
fn wrong_values_are_named() {
    let (number, upper) = (|value| array(&[&[value]]), array(&[&[1.0, 2.0], &[0.0, 1.0]]));
    let axis = array(&[&[1.0], &[0.0]]);
    for (text, values, cause) in [
        ("derive B", vec![("B", upper.clone())], "`B` is not symmetric"),
        ("derive A", vec![("n", number(3.0)), ("A", upper)], "2 by 2"),
        ("derive A", vec![("n", number(2.5))], "whole number"),
        ("derive lambda", vec![("lambda", number(-1.0))], "not positive"),
        ("derive M if N > n", vec![("n", number(3.0)), ("N", number(2.0))], "outside the range"),
        ("derive U' V", vec![("U", axis.clone()), ("V", axis)], "orthonormal together"),
        ("derive A", vec![("n", number(1e6))], "memory limit"),
    ] {
        let message = given(text, &values).unwrap_err();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn values_of_where_and_hypotheses_are_met() {
    let dependent = statement("derive tr(Q) where N = lambda n");
    let at = point(&dependent, &[("n", 4.0), ("lambda", 2.5)]);
    assert_eq!(at.dims, [4, 10]);
    let bounded = statement("test eta b' b <= 1 if eta > 5, eta < 5.01, norm(b) = 3");
    let at = point(&bounded, &[]);
    assert!((5.0..5.01).contains(&value(&bounded, &at, "eta").entries[0]));
    assert!((value(&bounded, &at, "b").frobenius() - 3.0).abs() < 1e-12);
}

#[test]
fn hypotheses_of_every_kind_are_met_without_collapsing_a_symbol() {
    for hypotheses in [
        "b' c = 0",
        "b' c = 0, b' b = 1, c' c = 4",
        "eta > 10^12",
        "eta - 10^12 > 0",
        "eta > 0, eta < 10^-12",
        "1000 eta > 5000, eta < 5.0000001",
        "eta < -7, sigma > eta, sigma < eta + 1/1000",
        "1/lambda > 1000",
        "eta^2 = 2, eta sigma = -1",
        "opnorm(A) < 1/10",
        "tr(S) = n, tr(S^2) = 2 n",
        "tr(P) = 1, b' P b = 1/2",
        "tr(R) = 0",
        "tr(B) < -5",
        "M M' = I, N > n",
        "A B = B A",
        "B C = C B",
        "A' A = I",
        "S <= I/10",
        "B >= S, B <= 2 S",
        "A >= 3 I",
    ] {
        let statement = statement(&format!("derive eta if {hypotheses}"));
        let (model, budget) = (&statement.model, Budget::ample());
        for seed in 0..3 {
            let point = seeded_point(&statement, &statement.range, &[], seed, &budget).expect(hypotheses);
            for hypothesis in &statement.hypotheses {
                let side = |node| value_of(model, node, &point, &budget).unwrap();
                let difference = side(hypothesis.left).zipped(&side(hypothesis.right), |a, b| a - b);
                let holds = match hypothesis.relation {
                    Relation::Equal => difference.peak() < 1e-12,
                    Relation::Less | Relation::AtMost => difference.spectrum_ends().1 < 0.0,
                    Relation::Greater | Relation::AtLeast => difference.spectrum_ends().0 > 0.0,
                };
                assert!(holds, "{hypotheses}: {point:?}");
            }
            for (symbol, values) in model.symbols.iter().zip(&point.symbols) {
                assert!(has_property(&values[0], symbol.property), "{hypotheses}: {point:?}");
                assert!(symbol.shape.is_scalar() || values[0].peak() > 1e-3, "{hypotheses}: {point:?}");
            }
        }
    }
}

#[test]
fn a_ratio_follows_the_dimensions_where_no_usual_one_fits() {
    let statement = statement("derive tr(Q) where N = lambda n if lambda > 1.1, lambda < 1.9");
    let point = point(&statement, &[]);
    let ratio = value(&statement, &point, "lambda").entries[0];
    assert!((1.1..1.9).contains(&ratio) && (ratio * point.dims[0] as f64 - point.dims[1] as f64).abs() < 1e-9);
}

#[test]
fn a_remote_point_keeps_inverses_well_conditioned() {
    let dims = |text| remote_point(&statement(text), 1, &Budget::ample()).unwrap().dims;
    let (tall, wide) = (dims("derive E[tr((X' S X)^-1)]"), dims("derive E[tr((X T X')^-1)]"));
    assert!(tall[0] >= 2 * tall[1] && wide[1] >= 2 * wide[0], "{tall:?} {wide:?}");
}
