//! Estimates at a given point, and what the code assumes of faer and of its generator.

use std::time::{Duration, Instant};

use super::{array, point, statement};
use crate::budget::{Budget, Exhausted};
use crate::simulate::value_of;
use crate::stream::Seed;
use crate::{MonteCarlo, Sampling, draws, simulate};

const SIZES: [(&str, f64); 3] = [("n", 3.0), ("N", 5.0), ("eta", 2.0)];

fn estimate(text: &str, at: &[(&str, f64)], samples: u64) -> Result<MonteCarlo, String> {
    let statement = statement(&format!("derive {text}"));
    simulate(&statement, &point(&statement, at), &Sampling { seed: 1, samples: Some(samples) }, &Budget::ample())
}

fn assert_near(text: &str, at: &[(&str, f64)], samples: u64, exact: f64) {
    let result = estimate(text, at, samples).unwrap();
    let (estimate, error) = (result.estimate.unwrap(), result.std_error.unwrap());
    assert!(
        (estimate - exact).abs() <= 4.0 * error + 1e-9 && error < 0.05 * exact.abs().max(1.0),
        "{text}: {result:?}"
    );
}

#[test]
fn each_law_has_its_moments() {
    for (text, exact) in [
        ("E[z]", 0.0),
        ("E[z^4]", 3.0),
        ("E[z^6]", 15.0),
        ("E[tr(G^4)]", 114.0),
        ("E[tr(O)]", 0.0),
        ("E[tr(O)^4]", 3.0),
        ("E[norm(p' q)^2]", 0.0),
        ("E[tr((S^-1 W)^2)]", 135.0),
        ("E[xi/sigma]", 0.0),
        ("E[(xi/sigma)^2]", 1.0),
        ("E[v_1' S^-1 v_1 v_2' S^-1 v_2]", 9.0),
        ("E[E_{v_1}[v_1' S^-1 v_2 v_2' S^-1 v_1]^2]", 15.0),
    ] {
        assert_near(text, &SIZES, 100_000, exact);
    }
}

#[test]
fn any_function_of_expectations_is_estimated() {
    for (text, exact) in [
        ("E[x' x]^2", 9.0),
        ("sqrt(E[tr(Q)])", 15f64.sqrt()),
        ("E[z^4]/Var[x' x]", 0.5),
        ("tr(E[Q]^-1)", 0.6),
        ("E[(z^2/E[x' x])^2]", 1.0 / 3.0),
        ("diff(E[(eta z)^4], eta)", 96.0),
        ("diff(diff(eta^3, eta), eta)", 12.0),
        ("argmin(E[(eta z^2 - 1)^2], eta)", 1.0 / 3.0),
    ] {
        assert_near(text, &SIZES, 100_000, exact);
    }
}

#[test]
fn large_matrices_give_the_same_moments() {
    assert_near("E[tr(X X' X X')]", &[("n", 110.0), ("N", 300.0)], 40, 110.0 * 300.0 * 411.0);
}

#[test]
fn products_of_every_small_shape_match_faer() {
    let statement = statement("derive M M' A M");
    for (rows, cols) in itertools::iproduct!(1..10, 1..10) {
        let at = [("n", f64::from(rows)), ("N", f64::from(cols))];
        let in_lanes = estimate("E[(M + 0 X)(M + 0 X)' A (M + 0 X)]", &at, 2).unwrap();
        let by_faer = simulate(&statement, &point(&statement, &at), &super::seeded(1), &Budget::ample()).unwrap();
        let flat = |result: MonteCarlo| result.entries.map_or(vec![result.estimate.unwrap()], |rows| rows.0.concat());
        assert!(flat(in_lanes).iter().zip(flat(by_faer)).all(|(a, b)| (a - b).abs() < 1e-12), "{rows} by {cols}");
    }
}

#[test]
fn the_standard_error_is_right_beside_a_huge_mean() {
    let result = estimate("E[10^12 + z]", &[], 1_000_003).unwrap();
    assert_eq!(result.samples, 1_000_003);
    assert!((result.std_error.unwrap() - 1e-3).abs() < 1e-5, "{result:?}");
    let root = estimate("sqrt(E[z^2])", &[], 500_000).unwrap();
    assert!((root.std_error.unwrap() - 1e-3).abs() < 3e-4, "{root:?}");
}

#[test]
fn threads_do_not_change_a_bit() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| estimate("E[B Q Q]", &SIZES, 100_001).unwrap().entries.unwrap())
    };
    assert_eq!(on(1), on(2));
    assert_eq!(on(1), on(5));
}

#[test]
fn what_has_no_estimate_is_refused_with_the_cause() {
    for (text, cause) in [
        ("E_x[x' y]", "wrap it in E"),
        ("E[tr((X' X)^-1)]", "singular"),
        ("limit(E[x' x]/n, n)", "limit"),
        ("argmin(E[eta^4 z^2], eta)", "no finite value"),
    ] {
        assert!(estimate(text, &SIZES, 100).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn limits_end_the_work() {
    let statement = statement("derive E[tr(Q Q)]");
    let run = |at: &[(&str, f64)], time, bytes| {
        let started = Instant::now();
        let budget =
            Budget::new(bytes, move || if started.elapsed() > time { Err(Exhausted::Time(time)) } else { Ok(()) });
        let sampling = Sampling { seed: 1, samples: Some(u64::MAX) };
        simulate(&statement, &point(&statement, at), &sampling, &budget).unwrap_err()
    };
    assert!(run(&SIZES, Duration::from_millis(20), 1 << 30).contains("time limit"));
    assert!(run(&[("n", 1e5), ("N", 1.0)], Duration::from_secs(3600), 1 << 30).contains("memory limit"));
}

#[test]
fn draws_follow_the_law_of_the_side() {
    let statement = statement("derive x' x - E[x' x]");
    let values = draws(&statement, &point(&statement, &[("n", 2.0)]), 10_001, 1, &Budget::ample()).unwrap();
    let below = values.iter().filter(|&&value| value < 0.0).count() as f64 / values.len() as f64;
    assert_eq!(values.len(), 10_001);
    assert!((below - (1.0 - (-1f64).exp())).abs() < 0.02);
}

#[test]
fn fixed_expressions_are_evaluated() {
    for text in
        ["S^(1/2) S^(1/2) - S", "A^-3 A^3 - I", "M pinv(M) - I", "pinv(M') M' - I", "R R' - I", "P P - P", "K + K'"]
    {
        let statement = statement(&format!("derive {text}"));
        let value =
            value_of(&statement.model, statement.sides[0], &point(&statement, &SIZES), &Budget::ample()).unwrap();
        assert!(value.peak() < 1e-9, "{text}");
    }
}

#[test]
fn a_pseudo_inverse_has_the_rank_of_its_argument() {
    for text in [
        "pinv(b b') - b b'/(b' b)^2",
        "pinv(M' M) M' - pinv(M)",
        "pinv(P) - P",
        "pinv(I - u u') - (I - u u')",
        "pinv(b b' + c c') (b b' + c c') c - c",
        "tr(pinv(K) K) - 2",
        "pinv(A - B) - inv(A - B)",
        "pinv(A - A)",
    ] {
        let statement = statement(&format!("derive {text}"));
        let value = value_of(&statement.model, statement.sides[0], &point(&statement, &SIZES), &Budget::ample());
        assert!(value.is_ok_and(|value| value.all_finite() && value.peak() < 1e-9), "{text}");
    }
    assert_near("E[tr(pinv(X' X))]", &[("n", 3.0), ("N", 12.0)], 10_000, 3.0 / 8.0);
}

#[test]
fn factorisations_mark_what_they_cannot_do() {
    for bad in
        [array(&[&[1.0, 2.0], &[2.0, 4.0]]), array(&[&[0.0, 0.0], &[0.0, 0.0]]), array(&[&[0.1, 0.3], &[0.3, 0.9]])]
    {
        assert!(bad.inverted().entries.iter().all(|entry| entry.is_nan()));
        assert!(bad.root(false).gram().zipped(&bad, |a, b| a - b).peak() < 1e-12);
    }
    let undefined = array(&[&[f64::NAN, 0.0], &[0.0, f64::INFINITY]]);
    assert!(
        !undefined.inverted().all_finite()
            && !undefined.root(false).all_finite()
            && undefined.spectrum_ends().0.is_nan()
    );
    assert_eq!(array(&[&[0.0, 2.0], &[4.0, 0.0]]).inverted(), array(&[&[0.0, 0.25], &[0.5, 0.0]]));
    assert_eq!(array(&[&[3e200, 0.0], &[0.0, -3e200]]).spectrum_ends(), (-3e200, 3e200));
}

#[test]
fn neighbouring_streams_are_uncorrelated() {
    let first = |seed: Seed| rand::RngExt::random::<f64>(&mut seed.stream()) - 0.5;
    let products =
        (0..40_000).map(|at| first(Seed(at).child(1)) * (first(Seed(at).child(2)) + first(Seed(at + 1).child(1))));
    // The standard error of the mean is √2/(12 · 200).
    assert!((products.sum::<f64>() / 40_000.0).abs() < 2.4e-3);
}
