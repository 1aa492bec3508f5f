//! `wick explain`

use crate::sandbox::{Sandbox, wick};

fn explained(setting: &str, expression: &str) -> String {
    let sandbox = Sandbox::new();
    let run = sandbox.write("s.wick", setting).wick(&["explain", "-j1", expression, "--in", "s.wick"]);
    assert_eq!(run.code, 0, "{run:?}");
    run.out
}

#[test]
fn the_groups_count_every_pairing() {
    let steps = wick(&["explain", "E[tr(Q^3)]", "--format", "json"]).json();
    let counts = steps["steps"].as_array().unwrap().iter().filter_map(|step| step["pairings"].as_u64());
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    // n N (n^2 + N^2 + 3 n N + 3 n + 3 N + 4)
    assert_eq!(counts, [1, 1, 3, 3, 3, 4]);
}

#[test]
fn each_pair_gets_an_arc() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.wick(&["explain", "E[tr(B Q B Q)]", "--svg", "p.svg"]).code, 0);
    assert_eq!(sandbox.read("p.svg").matches("<polyline").count(), 3 * 2);
}

#[test]
fn new_symbols_are_explained_and_clash_with_none() {
    let sphere = explained("dim n; scalar nu; vector b[n]; random u[n] ~ Sphere", "E[nu (u' b)^2]");
    assert!(sphere.contains("Here nu1 is the number of rows") && sphere.contains("= (nu/nu1) b' b"), "{sphere}");
    let family = explained("dim n, N; random g_i[n] ~ Normal for i in 1..N", "E[sum(i in 1..N, g_i g_i')]");
    assert!(family.contains("Let H0 be any fixed matrix") && family.contains("g_all is the matrix"), "{family}");
}

#[test]
fn a_law_is_not_called_gaussian_without_the_reason() {
    let any = explained("dim n; random z[n] ~ Any(0, I)", "E[z' z]");
    assert!(any.contains("Only the means and covariances of z enter"), "{any}");
}

#[test]
fn independent_entries_are_explained_by_their_partitions() {
    let signs = explained("dim n; vector b[n]; random r[n] ~ Rademacher", "E[(b' r)^4]");
    assert!(signs.contains("1 for size 2, -2 for size 4, and else 0"), "{signs}");
    assert!(signs.contains("The partitions with 2 blocks of size 2 leave 3 (b' b)^2."), "{signs}");
    assert!(signs.contains("The partitions with 1 block of size 4 leave sum(i in 1..n, b_i^4)."), "{signs}");
}

#[test]
fn what_is_still_random_stays_under_its_expectation() {
    let out = wick(&["explain", "E[Q^-1 B Q]"]).out;
    assert!(out.contains("Together,\n    E_{W0}[W0^-1 B W0] = E_{W0}["), "{out}");
}

#[test]
fn an_inequality_gets_its_proof_or_none() {
    let proof = wick(&["explain", "E[(x' B x)^2] >= tr(B)^2"]);
    assert!(proof.code == 0 && proof.out.contains("exceeds the other by 2 tr(B^2)"), "{proof:?}");
    let tail = explained("dim n; scalar t positive; random g[n] ~ Normal", "Pr[g' g >= t] <= n/t");
    assert!(tail.contains("Markov's inequality") && tail.contains("Hence "), "{tail}");
    let wrong = wick(&["explain", "E[(x' B x)^2] <= tr(B)^2"]);
    assert!(wrong.code == 3 && wrong.out.is_empty() && wrong.err.contains("it is false"), "{wrong:?}");
}
