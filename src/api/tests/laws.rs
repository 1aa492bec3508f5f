//! The laws of entries, random indices, fixed families, and laws that rest on other variables.

use itertools::Itertools;

use super::entries::check_readings;
use super::errors::check;
use super::{statement, table};
use crate::model::SymbolId;

#[test]
fn the_ranges_of_arguments_are_hypotheses() {
    check_readings(
        r"
        random r[n] ~ Bernoulli(s); E[r] ==> E_{r}[r] if 0 <= s, s <= 1
        random r ~ Uniform(s, eta); E[r] ==> E_{r}[r] if s < eta
        random r ~ Exponential(2 lambda); E[r] ==> E_{r}[r]
        random r ~ \chi^2_{n - 1}; E[r] ==> E_{r}[r] if n >= 2
        random r ~ Poisson(s); E[z] ==> E_{z}[z]
        scalar p_i for i in 1..N; random r_i ~ Poisson(p_i) for i in 1..N; E[r_1] ==> E_{r}[r_1] if diag(sum(i in 1..N, 0 e_i)) < diag(sum(i in 1..N, p_i e_i))
        random p ~ U(0, 1); random r ~ Bernoulli(p); E[r] ==> E_{p, r}[r]
        E_{r[n] ~ Rademacher}[r' b] ==> E_{r[n] ~ Rademacher}[r' b]",
    );
    assert!(!statement("random r ~ Bernoulli(s); derive E[r]").range_is_stated);
}

#[test]
fn a_random_index_is_a_subscript() {
    check_readings(
        r"
        random k ~ Uniform(1..N); E_k[x_k X_{:,k}'] ==> E_{k}[x_k (X_{:,k})']
        random J_j ~ Uniform\{1, \dots, N\} for j in 1..m; sum(j in 1..m, x_{J_j}) + x_{J_1} + x_{J_l} ==> sum(i in 1..m, x_{J_i}) + x_{J_1} + x_{J_l}
        random k ~ Weighted(1..n, b_k^2); E[e_k] ==> E_{k}[e_k]
        random k ~ Weighted(1..n, b_k); E[c_k] ==> E_{k}[c_k] if 0 <= diag(sum(i in 1..n, b_i e_i))
        E_{k ~ Weighted(1..n, b_k^2)}[c_k] ==> E_{k ~ Weighted(1..n, b_k^2)}[c_k]
        random k ~ Uniform(1..n); let g_i = E[b_i z]; g_k ==> sum(i in 1..n, delta_{ik} E_{z}[b_i z])
        vector a_i[n] for i in 1..N; E[a_1' x | a] ==> E_{x}[a_1' x]",
    );
}

#[test]
fn a_mean_follows_the_arguments_of_a_law() {
    let laws = "random y[n] ~ Normal(x, I); random v[n] ~ Normal(y, S); random t_i ~ Normal(x_i' b, 1) for i in 1..N";
    let cases = "
        E[v] ==> E_{x, y, v}[v] ==> -
        E_v[v] ==> E_{v}[v] ==> x, y
        E[v | y] ==> E_{v}[v] ==> x, y
        E[v | x] ==> E_{y, v}[v] ==> x
        E_x[E_y[y]] ==> E_{x}[E_{y}[y]] ==> -
        E[t_2 | x_2] ==> E_{t}[t_2] ==> x";
    for [formula, reading, free] in table(cases) {
        let statement = statement(&format!("{laws}; derive {formula}"));
        let model = &statement.model;
        let names =
            model.free_variables(&statement.sides).into_iter().map(|id| &model.symbol(id).name.ascii).join(", ");
        assert_eq!((&*statement.reading(), &*names), (reading, free.trim_matches('-')));
    }
    let redeclared = statement("random t[n] ~ Normal; random x[n] ~ Normal(t, I); derive x");
    assert_eq!(redeclared.model.symbols.iter().map(|symbol| &symbol.name.ascii).join(" "), "t x");
}

#[test]
fn what_a_law_leaves_open_gets_symbols_as_far_as_a_mean_reaches() {
    let cases = "
        random t ~ Noise(1); derive E[t^2] t^5 ==> -
        random t ~ Noise(1, 0); derive cumulant(3, t^2) ==> E[t^4] E[t^5] E[t^6]
        random t[n] ~ Noise(1, 0); derive Var[t' t] ==> E[t_1^4]
        random t_i[n, m] ~ Noise(1) for i in 1..N; derive E[t_1 t_2' t_1] ==> E[(t_1)_{1,1}^3]
        random t ~ Noise(1); random y ~ Normal(t, 1); derive E[y^3] ==> E[t^3]
        random t[n] ~ Any(b, S); derive Var[t] ==> -
        random t[n] ~ Any(b, S); derive E[1/(b' t)] ==> jumps(t)";
    for [text, expected] in table(cases) {
        let model = statement(text).model;
        let unknown = (0..model.symbols.len()).map(SymbolId).filter(|&id| model.owner_of_unknown(id).is_some());
        assert_eq!(unknown.map(|id| &model.symbol(id).name.ascii).join(" "), expected.trim_matches('-'), "for {text}");
    }
    assert_eq!(statement("random t ~ Noise(1); derive E[t^99]").model.symbols.len(), 1 + 22);
}

#[test]
fn laws_are_checked() {
    check(
        r"
        random r ~ Bernoulli(2) ==> Bernoulli(2) ==> 0 <= p <= 1
        random r ~ Uniform(1, 1) ==> Uniform(1, 1) ==> a < b
        random r ~ Poisson(s); derive E[r] where s = 0 ==> Poisson(s) ==> rate > 0
        random r ~ Bernoulli(z) ==> Bernoulli(z) ==> does not show
        random r ~ Poisson(b) ==> b ==> must be a scalar
        random r ~ Noise(1, 1, 1) ==> Noise(1, 1, 1) ==> no law has these moments
        random r[n, m] ~ Any(0, I) ==> Any(0, I) ==> needs a vector
        random r[n, m] ~ Permutation ==> Permutation ==> needs a square matrix
        random k ~ Uniform(0..N) ==> 0 ==> counted from 1
        random k[n] ~ Uniform(1..N) ==> Uniform(1..N) ==> without sizes
        random k ~ Uniform(1..N); derive E[k] ==> k ==> can only be a subscript
        random k ~ Uniform(1..N); derive b_k ==> b_k ==> would have to run to n
        random k ~ Uniform(1..N); derive E_{x_k}[x_1] ==> x_k ==> cannot be averaged alone
        random y ~ Normal(b_i, 1) ==> b_i ==> no sum has the index
        random y_i ~ Normal(b_i, 1) for i in 1..N ==> N ==> would have to run to n
        derive sum(i in 1..n, E_{y ~ N(b_i, 1)}[y]) ==> N(b_i, 1) ==> cannot vary
        random y ~ Normal(z, 1); derive E_z[y] ==> y ==> while `y` is held fixed
        random y ~ Uniform(z, z + 1); derive E[z | y] ==> z ==> while `y` is held fixed
        random y ~ Normal(q1' b, 1); derive E[q2 | y] ==> q2 ==> while `y` is held fixed
        random y ~ Normal(z, 1); derive E_{z ~ N(0, 2)}[y] ==> y ==> cannot be bound here
        let t = 2 s; random y ~ Normal(t, 1); derive E[y] + E_{s ~ N(0, 2)}[E[y]] where s = 0 ==> y ==> cannot be bound here
        derive E_{y ~ N(s, 1), s ~ N(0, 2)}[y] ==> s ==> cannot be bound here
        derive E_{x_i ~ N(0, S)}[sum(i in 1..N, x_i)] ==> x_i ==> does not vary with `i`
        random k ~ Uniform(1..N); let g = x_k; derive sum(k in 1..N, g) ==> g ==> the index or the declared name
        let g = x_m; derive sum(m in 1..N, g) ==> x_m ==> the index or the declared name
        random y ~ Normal(z, 1); derive E_{z ~ N(0, 2)}[z E_y[y]] ==> y ==> cannot be bound here
        derive E_{x_1 ~ N(0, S)}[sum(i in 1..N, x_i)] ==> x_1 ==> a new variable, or a part
        let g_0 = 0; let g_{j+1} = g_j + x_{j+1}; derive E_{x_N ~ N(0, S)}[g_N] ==> x_N ==> a new variable, or a part
        random y[n] ~ Normal(x_1, I); derive E[y] + E_{x_1 ~ N(b, S)}[E_y[y]] ==> x_1 ==> a new variable, or a part
        derive E_{X_{ij} ~ N(0, 4)}[Q] ==> X_{ij} ==> a new variable, or a part
        derive E_{x ~ N(0, S)}[sum(i in 1..N, x_i)] ==> x ==> the family or the single variable
        let g = E_{x_i}[sum(i in 1..N, x_i)]; derive sum(i in 1..N, g) ==> x_i ==> the whole family, or its member
        random y_i ~ Normal(E_{x_i}[x_1' x_2], 1) for i in 1..N ==> x_i ==> the whole family, or its member
        let g_0 = s; let g_{j+1} = E_{s ~ N(0, 1)}[s g_j]; derive g_1 ==> g_1 ==> the recursion's own terms
        section; vector x_1[n]; derive sum(i in 1..N, x_i) ==> x_i ==> clashes with
        random y ~ Noise(z^2); derive E[y^4] ==> derive ==> more moments of `y`
        vector a_i[n] for i in 1..N; derive E_{a_1}[z] ==> a_1 ==> not a random variable",
    );
}
