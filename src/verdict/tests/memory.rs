//! What grows with the size of a statement is counted against its memory.

use crate::budget::{Budget, Exhausted};
use crate::fixture::statement;
use crate::numeric::Sampling;
use crate::verdict::judge;

#[test]
fn huge_statements_stop_at_the_memory_limit() {
    let cases = "random G[n, n] ~ GUE; derive E[tr(G^1001 A G^999)]
        derive sum(j in 1..n, j^9999)
        derive E[sum(i in 1..n, b_i x_i^3)^5000]
        random g_i[n] ~ Normal for i in 1..N; let w_0 = b; let w_{s+1} = g_{s+1} g_{s+1}' w_s; derive E[w_9999]";
    // The steps only end a case that would otherwise run on.
    let reasons = cases.lines().map(|text| {
        let budget = Budget::new(1 << 20, || Ok(())).with_fuel(1_000_000);
        judge(&statement(text), &Sampling { seed: 1, samples: None }, false, &budget).reason
    });
    assert_eq!(reasons.collect::<Vec<_>>(), vec![Some(Exhausted::Memory(1 << 20).to_string()); 4]);
}
