//! The cross-check on true identities, and on the same with an error planted.

use itertools::Itertools;
use rayon::prelude::*;

use super::{seeded, statement};
use crate::budget::Budget;
use crate::domain::Condition;
use crate::model::Statement;
use crate::point::Point;
use crate::simulate::value_of;
use crate::{Agreement, Established, MonteCarlo, Sampling, cross_check};

/// Every law and every kind of expectation. A condition that follows `if` marks a pole.
const TAME: &[&str] = &[
    "E[x x' A x x'] = A + A' + tr(A) I",
    "E[x' A x b' x x'] = b' (A + A' + tr(A) I)",
    "E[tr(Q) b' Q Q b] = b' b N (1 + n + N)(4 + n N)",
    "E[tr(B Q B Q)] = N ((N + 1) tr(B^2) + tr(B)^2)",
    "E[Q Q Q] = N (4 + n^2 + 3n (1 + N) + N (3 + N)) I",
    "E[Y Y'] = N b b' + tr(T) S",
    "E[Y' A Y - E[Y]' A E[Y]] = tr(A S) T",
    "E[W A W] = N^2 S A S + N S A' S + N tr(A S) S",
    "E[G A G] = A' + tr(A) I",
    "E[(u' B u)^2] = (2 tr(B^2) + tr(B)^2)/(n (n + 2))",
    "E[O A O'] = tr(A)/n I",
    "E[O^2] = I/n",
    "E[H H'] = k/n I",
    "E[(b' p)^2 (b' q)^2] = (b' b)^2/(n (n + 2))",
    "E[e' T e] = sigma^2 tr(T)",
    "E[sum(i in 1..N, v_i v_i')^2] = N (N + 1) S^2 + N tr(S) S",
    "sum(j in 1..N, E[v_j' v_1]) = tr(S)",
    "E_x[(x' Q y)^2] = y' Q Q y",
    "E[E_x[(x' y)^2]^2] = n (n + 2)",
    "E[x' E[x x'] x] = n",
    "Var[x' P x] = 2 tr(P)",
    "Cov[A x + b, M X' x + x] = A",
    "Var[E_x[(x' y)^2]] = 2 n",
    "cumulant(3, x' B x) = 8 tr(B^3)",
    "E[tr(Q^-1)] = n/(N - n - 1) if N > n + 1",
    "E[tr(Q^-2)] = (N - 1) n/((N - n - 3)(N - n - 1)(N - n)) if N > n + 3",
    "E[W^-1] = S^-1/(N - n - 1) if N > n + 1",
    "E[pinv(X) X] = n/N I if N >= n",
    "E[x x'/(x' x)^2] = I/(n (n - 2)) if n > 2",
    "E[u' u] = 1",
    "E[tr(X pinv(X))] = n if N >= n",
];

/// Zero, or too wild for a sample to see an error of 5%. Here too `if` marks the poles, as the exact side would.
const AWKWARD: &[&str] = &[
    "E[x' A x x] = 0",
    "E[(x' K x)^2] = 0",
    "E[O' O - I] = 0",
    "E[U' V x' x] = 0",
    "E[(10^8 + z) - 10^8 - z] = 0",
    "E[z^12] = 10395",
    "E[z^60] = 29215606371473169285018060091249259296875",
    "E[z^2 + z^60/10^40] = 1 + 29215606371473169285018060091249259296875/10^40",
    "E[(x' x)^8] = n (n + 2)(n + 4)(n + 6)(n + 8)(n + 10)(n + 12)(n + 14)",
    "E[(10^200 z)^2]/10^400 = 10^400",
    "E[tr(Q^-1)] = n if N > n + 1, N < n + 3",
    "E[1/(x' x)] = 1 if n > 2, n < 4",
    "cumulant(6, x' B x) = 3840 tr(B^6)",
    "cumulant(4, z + 1000) = 0",
    "E[cumulant_x(3, (x' y)^2)] = 8 n (n + 2)(n + 4)",
];

pub(super) fn check(statement: &Statement, factor: f64, sampling: &Sampling) -> MonteCarlo {
    let budget = Budget::ample();
    let exact = |_, point: &Point| {
        let value = value_of(&statement.model, statement.sides[1], point, &budget);
        Some((
            value.map_or_else(|_| super::array(&[&[f64::INFINITY]]), |value| value.mapped(|entry| factor * entry)),
            0.0,
        ))
    };
    let is_pole = |condition: &&Condition| condition.slack().constant() < -1 && statement.range_is_stated;
    let poles = statement.range.conditions().iter().filter(is_pole).cloned().collect_vec();
    let ranges = [statement.range.clone()];
    let established = Established { ranges: &ranges, proved: false, poles: &poles, admits: &|_| true, exact: &exact };
    cross_check(statement, &established, sampling, &budget).unwrap()
}

fn claim(text: &str) -> Statement {
    statement(&format!("claim {text}"))
}

#[test]
fn true_identities_agree_and_an_error_of_five_percent_is_caught() {
    TAME.par_iter().for_each(|text| {
        let (right, wrong) = (check(&claim(text), 1.0, &seeded(1)), check(&claim(text), 1.05, &seeded(1)));
        assert_eq!(right.status, Some(Agreement::Agrees), "{text}: {right:?}");
        assert_eq!(wrong.status, Some(Agreement::Contradicts), "{text}: {wrong:?}");
    });
}

#[test]
fn awkward_identities_are_not_contradicted() {
    AWKWARD.par_iter().for_each(|text| {
        let result = check(&claim(text), 1.0, &seeded(1));
        assert_ne!(result.status, Some(Agreement::Contradicts), "{text}: {result:?}");
        assert!(result.reason.is_some());
    });
}

#[test]
fn confusions_are_contradicted() {
    for text in [
        "E[Q] = n I",
        "E[x x' A x x'] = 2 A + tr(A) I",
        "E[xi^4] = 3 sigma^4",
        "E[xi^3] = 0",
        "E[tr(Q)] = 0",
        "E[u' u] = 1.000001",
    ] {
        assert_eq!(check(&claim(text), 1.0, &seeded(1)).status, Some(Agreement::Contradicts), "{text}");
    }
}

#[test]
fn what_cannot_be_estimated_says_why() {
    let result = check(&claim("E[1/E_x[(x' y)^2]] = 1/(n - 2)"), 1.0, &seeded(1));
    assert_eq!(result.status, Some(Agreement::Inconclusive));
    assert!(result.reason.unwrap().contains("non-polynomially"));
    let few = check(&claim("E[tr(Q^2)] = n N (n + N + 1)"), 1.0, &Sampling { seed: 1, samples: Some(500) });
    assert_eq!((few.status, few.samples), (Some(Agreement::Inconclusive), 500));
}

#[test]
#[ignore = "takes minutes: cargo test --lib calibration -- --ignored --nocapture"]
fn calibration() {
    let rows: Vec<_> = TAME.par_iter().chain(AWKWARD).map(|text| (text, calibrated(&claim(text)))).collect();
    rows.iter().for_each(|(text, row)| println!("{row:4?} {text}"));
    let totals: [usize; 5] = std::array::from_fn(|at| rows.iter().map(|row| row.1[at]).sum());
    println!("{totals:?} agrees, inconclusive, contradicts; errors planted, and caught");
    assert!(totals[0] + totals[1] >= 10_000);
    assert_eq!((totals[2], totals[3]), (0, totals[4]));
}

/// A row of the calibration. An identity that takes many samples gets fewer seeds.
fn calibrated(statement: &Statement) -> [usize; 5] {
    let seeds = if check(statement, 1.0, &seeded(0)).samples < 100_000 { 400 } else { 50 };
    let mut row = [0; 5];
    for seed in 1..=seeds {
        let right = check(statement, 1.0, &seeded(seed));
        row[right.status.unwrap() as usize] += 1;
        if right.status == Some(Agreement::Agrees) && right.exact.unwrap().abs() > 1e-9 && seed % 5 == 0 {
            let wrong = check(statement, if seed % 2 == 0 { 1.05 } else { 0.95 }, &seeded(seed));
            row[3] += 1;
            row[4] += usize::from(wrong.status == Some(Agreement::Contradicts));
        }
    }
    row
}
