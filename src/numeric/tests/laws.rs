//! The laws that are not built on the normal one: their moments, their rare outcomes, and the search over open ones.

use rayon::prelude::*;

use super::checking::check;
use super::{array, seeded, statement_in};
use crate::budget::Budget;
use crate::model::Statement;
use crate::quadrature::{Recurrence, Tails};
use crate::{Agreement, Sampling, Search, search, seeded_point};

const SETTING: &str = "dim n, N; scalar p, m3, m4; scalar s positive; vector b[n], c[n]; matrix S[n,n] positive
    vector a_i[n] for i in 1..N; random z ~ Normal; random r[n] ~ Rademacher; random d ~ Bernoulli(p)
    random u ~ Uniform(1, 3); random t ~ Exponential(s); random y ~ Poisson(s); random q ~ ChiSquared(n)
    random w ~ Noise(1); random v ~ Noise(s, m3, m4); random h ~ Noise(1, 0, 1); random x[n] ~ Any(b, S)
    random k ~ Uniform(1..N); random l ~ Weighted(1..N, a_l' a_l); random P[n,n] ~ Permutation
    random f ~ Normal(z, 1); random g ~ Poisson(u); random o_i ~ Normal(a_i' b, 1) for i in 1..N
    random rare[n] ~ Bernoulli(1/1000); random seldom ~ Poisson(1/1000)";

fn statement(text: &str) -> Statement {
    statement_in(SETTING, text)
}

fn searched(text: &str) -> Search {
    search(&statement(&format!("test {text}")), &seeded(1), &Budget::ample())
}

#[test]
fn each_law_has_its_moments_and_an_error_of_five_percent_is_caught() {
    let texts = [
        "E[(b' r)^2] = b' b",
        "E[r_1^2] = 1",
        "E[d^3] = p",
        "E[u^2] = 13/3",
        "E[t^2] = 2/s^2",
        "E[y^2] = s + s^2",
        "E[q^2] = n (n + 2)",
        "E[v^2] = s",
        "E[v^3] = m3",
        "E[v^4] = m4",
        "E[h^6 + h^5] = 1",
        "E[x x' + 0 x x' x x'] = S + b b'",
        "E[a_k a_k'] = sum(i in 1..N, a_i a_i')/N",
        "E[1/(a_l' a_l)] = N/sum(i in 1..N, a_i' a_i)",
        "E[tr(P)^2] = 2 if n >= 2",
        "E[P c] = ones_n ones_n' c/n",
        "E[f z] = 1",
        "E[E_f[f]^2 + f^2] = 3",
        "Var[g] = 7/3",
        "E[sum(i in 1..N, o_i^2)] = N + sum(i in 1..N, (a_i' b)^2)",
    ];
    texts.par_iter().for_each(|text| {
        let mut claim = statement(&format!("claim {text}"));
        claim.range_is_stated = false;
        let (right, wrong) = (check(&claim, 1.0, &seeded(1)), check(&claim, 1.05, &seeded(1)));
        assert_eq!(right.status, Some(Agreement::Agrees), "{text}: {right:?}");
        assert_eq!(wrong.status, Some(Agreement::Contradicts), "{text}: {wrong:?}");
    });
}

#[test]
fn an_outcome_that_was_never_drawn_contradicts_nothing() {
    for text in [
        "E[rare_1 rare_2 rare_3] = 1/10^9",
        "E[10^9 rare_1 rare_2 rare_3 + z] = 1",
        "E[10^9 seldom (seldom - 1) (seldom - 2) + z] = 1",
    ] {
        let result = check(&statement(&format!("claim {text}")), 1.0, &Sampling { seed: 1, samples: Some(1000) });
        assert_eq!(result.status, Some(Agreement::Inconclusive), "{text}: {result:?}");
        assert!(result.reason.unwrap().contains("too rare"), "{text}");
    }
}

#[test]
fn quadrature_gives_a_law_with_the_moments() {
    let tails = Tails { skew: -1.5, weight: 3.0, rest: 1.0 };
    let given: [&[f64]; 6] =
        [&[2.0], &[1.0, 0.0, 1.0], &[4.0, 12.0, 52.0], &[1.0, 2.0, 9.0, 44.0, 265.0], &[0.0, 0.0], &[1e-6, 0.0, 3e-12]];
    for given in given {
        let mut recurrence = Recurrence::new(given).unwrap();
        let moments: Vec<_> =
            [1.0, 0.0].iter().chain(given).copied().chain((0..5).map(|_| recurrence.extend(tails))).collect();
        let atoms = Recurrence::new(&moments[2..]).unwrap().atoms(moments.len().div_ceil(2), None).unwrap();
        for (order, moment) in (0..).zip(moments) {
            let terms = || (0..atoms.cols).map(|at| atoms.entry(0, at).powi(order) * atoms.entry(1, at));
            let size = terms().map(f64::abs).sum::<f64>();
            assert!((terms().sum::<f64>() - moment).abs() <= 1e-10 * size, "order {order} after {given:?}");
        }
    }
    let impossible: [&[f64]; 5] =
        [&[-1.0], &[0.0, 1.0], &[1.0, 0.0, 0.99], &[1.0, 0.0, 1.0, 0.1], &[1.0, 0.0, 3.0, 0.0, 8.9]];
    assert!(impossible.iter().all(|moments| Recurrence::new(moments).is_none()));
}

#[test]
fn moments_of_no_law_are_refused() {
    let statement = statement("derive E[v^4]");
    let at = |m4| {
        let given = [("s", 1.0), ("m3", 1.0), ("m4", m4)].map(|(name, value)| (name.into(), array(&[&[value]]).into()));
        seeded_point(&statement, &statement.range, &given, 1, &Budget::ample())
    };
    assert!(at(2.0).is_ok());
    assert!(at(1.9).is_err());
}

#[test]
fn a_test_tries_many_laws() {
    let texts = [
        "E[w^4] <= 3",
        "E[w^4] >= 1.5",
        "E[w^3] <= 0.5",
        "E[w^3] >= -0.5",
        "E[abs(w)] <= 0.95",
        "Pr[abs(w) >= 3] <= 0.05",
        "E[v^6] <= 3 m4^2/s",
        "E[(c' (x - b))^4] <= 5 (c' S c)^2",
        "E[(c' (x - b))^4] >= 2 (c' S c)^2",
    ];
    texts.par_iter().for_each(|text| match searched(text) {
        Search::Counterexample { summary, .. } => assert!(summary.contains("with the probabilities"), "{summary}"),
        other => panic!("{text}: {other:?}"),
    });
}

#[test]
fn ties_of_integers_decide_an_event() {
    assert!(matches!(searched("Pr[r_1 >= 1] <= 0.4"), Search::Counterexample { .. }));
    assert!(matches!(searched("Pr[r_1 + r_2 < 0] >= 0.3"), Search::Counterexample { .. }));
}

#[test]
fn true_statements_on_rare_outcomes_survive() {
    let texts = [
        "E[w^4] >= 1 + E[w^3]^2",
        "E[w^2] = 1",
        "E[v^4] = m4",
        "E[h^8] <= 1",
        "Pr[abs(w) >= s] <= 1/s^2",
        "E[d^2] = p",
        "E[d/p + z] = 1",
        "E[y (y - 1) (y - 2)] = s^3",
        "E[t^4] = 24/s^4",
        "E[x x'] = S + b b'",
        "E[1/(a_l' a_l)] = N/sum(i in 1..N, a_i' a_i)",
        "E[tr(P)^2] <= 2",
        "r_1^2 + h^2 + d <= 3",
    ];
    texts.par_iter().for_each(|text| assert!(!matches!(searched(text), Search::Counterexample { .. }), "{text}"));
}
