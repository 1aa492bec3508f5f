//! Recursions, symbolic exponents, factorials, and sums and products with any ends.

use itertools::Itertools;

use super::errors::check;
use super::{Worded, read, read_as, readings, statement, table};
use crate::model::{Law, NodeId, Op, Statement};
use crate::syntax::Format;

const STEPS: &str = "dim t; random g_i[n] ~ Normal for i in 1..t + 1; random h_i ~ Normal for i in 0..t - 1
    let w_0 = b; let w_{k+1} = w_k - eta g_{k+1} g_{k+1}' w_k; ";

fn ops(statement: &Statement) -> impl Iterator<Item = &Op> {
    (0..statement.model.node_count()).map(|node| &statement.model.node(NodeId(node)).op)
}

#[test]
fn spellings_agree_and_read_back() {
    let cases = r"
        (1 - eta)^t A^{t+1} A^-t ==> (1 - eta)^t A^(t + 1) A^(-t)
        2^(n/2) S^{(t - 1)/2} ==> sqrt(2)^n sqrt(S)^(t - 1)
        \|b\|^{2t} + |z|^{2t} ==> (norm(b)^2)^t + (abs(z)^2)^t
        (2t-1)!! \frac{(2t)!}{2^t t!} ==> (2 t - 1)!! ((2 t)!/(2^t t!))
        \binom{n}{t} + \tbinom n2 + {n \choose t - 1} ==> binom(n, t) + binom(n, 2) + binom(n, t - 1)
        \prod_{j=0}^{t-1} (n + 2j) ==> prod(r in 0..t - 1, n + 2 r)
        ∏_{j=1}^t (A + j B) ==> prod(r in 1..t, A + r B)
        \sum_{j=0}^{t-1} A^j S (A^\top)^j ==> sum(r in 0..t - 1, A^r S (A')^r)
        \sum_{i=1}^n \sum_{j=i+1}^n A_{ij} ==> sum(r in 1..n, sum(p in r + 1..n, (A)_{r,p}))
        sum(i in 1..n - 1, b_i b_{i+1}) ==> sum(r in 1..n - 1, (b)_r (b)_{r + 1})
        sum(i in 1..N, i x_i) + sum(i in 1..N, x_i) ==> sum(r in 1..N, r x_r) + sum(i in 1..N, x_i)
        A^1 + ... + A^t ==> sum(r in 1..t, A^r)
        h_0 h_{t-1} + sum(j in 0..t - 1, h_j) ==> h_0 h_{t - 1} + sum(r in 0..t - 1, h_r)
        w_t + w_{t-1} + w_3 + w_0 + x_{2t} ==> w_t + w_{t - 1} + w_3 + b + x_{2 t}
        E[w_t] + E_{g_{t+1}}[w_{t+1}] ==> E_{g}[w_t] + E_{g_{t + 1}}[w_{t + 1}]
        E[z w_{t+1} | w_{t-1}] ==> E_{z, g_t, g_{t + 1}}[z w_{t + 1}]
        sum(j in 1..t, w_j) where t = 3 ==> sum(r in 1..3, w_r)";
    for [text, expected] in table(cases) {
        let derived = |text: &str| statement(&format!("{STEPS} derive {text}"));
        let first = derived(text);
        assert_eq!(first.reading(), expected, "for {text}");
        for printed in [first.reading(), first.as_read().0.latex()].iter().filter(|_| !text.contains("where")) {
            assert_eq!(derived(printed).reading(), expected, "for {printed}");
        }
    }
}

#[test]
fn a_sum_over_a_family_from_zero_is_written_with_its_offset() {
    let reading = statement(&format!("{STEPS} derive \\sum_i h_i")).reading();
    assert_eq!(reading, "sum(i in 1..t, h_{i - 1})");
    assert_eq!(statement(&format!("{STEPS} derive {reading}")).reading(), "sum(r in 1..t, h_{r - 1})");
}

#[test]
fn names_and_abbreviations_stay_what_they_are() {
    let cases = r"
        let w_1 = b; let w_2 = A w_1; derive w_2 ==> A b
        dim k; scalar w_k; let w_{k+1} = 2 w_k; derive w_{k+1} ==> 2 w_k
        let m_y = 2 y; scalar y; derive m_y ==> 2 y
        let P_0 = I; let P_i = x_i x_i'; derive sum(j in 1..N, P_j) ==> sum(i in 1..N, x_i x_i')
        dim k; let r_k = x_k' b; derive r_2 + r_k ==> x_2' b + x_k' b
        let a_k = 1/(k + 1); derive a_N + a_2 ==> 1/(N + 1) + 1/(2 + 1)
        let a_{k+1} = k; derive a_N ==> N - 1
        let v_0 = 0; let v_{k+1} = A v_k + b; derive v_0' b ==> 0' b
        let v^{(0)} = b; let v^{(k+1)} = A v^{(k)}; derive v^{(N-1)} ==> v^{(N - 1)}
        dim T; derive A^(1 T) A^{T-1} ==> A^(1 T) A^(T - 1)
        derive sum(k in 1..n if k!=1, b_k) ==> sum(i in 1..n if i != 1, b_i)";
    for [text, expected] in table(cases) {
        assert_eq!(statement(text).reading(), expected, "for {text}");
    }
}

/// Each sequence with its first index, its count of starts, its shape, and what its update names how far back.
#[test]
fn a_term_holds_the_sequences_that_it_needs() {
    let cases = r"
        let w_k = A w_{k-1}; let w_0 = b; derive w_N ==> w 0 1 n by 1: w-1
        vector w_0[n]; let w_{-1} = w_0; let w_{k+1} = w_k + w_{k-1}; derive w_N ==> w -1 2 n by 1: w-1 w-2
        let w_0 = b; let w_{k+1} = w_k - m_{k+1}; let m_{k+1} = s m_k + w_k; let m_0 = 0; derive m_N ==> w 0 1 n by 1: m-0 w-1; m 0 1 n by 1: m-1 w-1
        let m_0 = 0; let m_{k+1} = m_k + c; let w_0 = b; let w_{k+1} = w_k - m_k; derive m_N ==> m 0 1 n by 1: m-1
        let V_0 = 0; let V_{k+1} = V_k - (V_k b - u) b'; derive V_N ==> V 0 1 m by n: V-1
        let P_1 = I; let P_{k+1} = A P_k; derive P_N ==> P 1 1 n by n: P-1
        let w_0 = b; let g_k = A w_k; let w_{k+1} = w_k - g_k; derive g_N ==> w 0 1 n by 1: w-1";
    for [text, expected] in table(cases) {
        let statement = statement(text);
        let model = &statement.model;
        let recursion =
            ops(&statement).find_map(|op| if let Op::Term { recursion, .. } = op { Some(recursion) } else { None });
        let sequences = &recursion.unwrap().sequences;
        let mut described = sequences.iter().map(|own| {
            let uses = model.needed(&[own.update]).into_iter().filter_map(|node| match model.node(node).op {
                Op::Earlier { sequence, back, .. } => Some(format!("{}-{back}", sequences[sequence].name.ascii)),
                _ => None,
            });
            let shape = model.extent(&model.node(own.starts[0]).shape);
            format!("{} {} {} {shape}: {}", own.name.ascii, own.first, own.starts.len(), uses.sorted().join(" "))
        });
        assert_eq!(described.join("; "), expected, "for {text}");
    }
}

#[test]
fn binders_share_a_counter_unless_one_is_inside_the_other() {
    let statement = statement(&format!("{STEPS} claim sum(j in 0..t, w_j) = sum(l in 0..t, w_l)"));
    assert_eq!(statement.sides[0], statement.sides[1]);
    assert_eq!(ops(&statement).filter_map(Op::counter).collect_vec(), [0, 1]);
}

#[test]
fn positions_narrow_the_range_and_say_so() {
    let cases = r"
        w_50 ==> t >= 49 ==> 0
        w_{t+1} ==> none ==> 0
        w_{t-2} ==> t >= 2 ==> 1
        w_{t-2} if t > 5 ==> t >= 6, t >= 2 ==> 0
        x_t ==> N >= t ==> 1
        h_1 ==> t >= 2 ==> 0
        sum(i in 1..N, sum(j in i + 1..N, x_{i+1}' x_j)) ==> none ==> 0";
    for [text, range, notes] in table(cases) {
        let statement = statement(&format!("{STEPS} derive {text}"));
        let found =
            statement.range.conditions().iter().map(|condition| statement.model.condition_text(condition)).join(", ");
        assert_eq!(
            (&*found, &*statement.notes.len().to_string()),
            (range.trim_start_matches("none"), notes),
            "for {text}"
        );
    }
}

#[test]
fn noise_gets_the_moments_that_its_draws_can_reach() {
    let cases = r"
        let y_{k+1} = s y_k + v_{k+1}; derive Var[y_N] ==> 0
        let y_{k+1} = y_k v_{k+1}^2; derive E[y_N^2] ==> 2
        let y_{k+1} = y_k v_1; derive E[y_N] ==> 22
        let y_{k+1} = y_k^2 + v_{k+1}; derive E[y_N] ==> 22
        derive E[v_1^N] ==> 22";
    for [text, expected] in table(cases) {
        let statement = statement(&format!("random v_i ~ Noise(1) for i in 1..N; let y_0 = 1; {text}"));
        let unknown = statement.model.symbols.iter().flat_map(|symbol| &symbol.law).flat_map(Law::unknowns);
        assert_eq!(unknown.count().to_string(), expected, "for {text}");
    }
}

#[test]
fn a_manuscript_defines_a_recursion_by_its_displays() {
    let update = r"\[ w_{k+1} = A w_k \]";
    for definitions in [
        format!("% wick: let\n$w_0 = b$\n% wick: let\n{update}\n% wick: claim all\n"),
        format!("% wick: claim all\n{update} \\[ w_0 = b \\]"),
    ] {
        let document = read_as(&format!("{definitions} \\[ w_{{N}} = A^N b \\]"), Format::Tex);
        assert_eq!((readings(&document), document.unchecked_displays), (vec!["w_N = A^N b".into()], 0));
    }
}

#[test]
fn faulty_steps_are_refused() {
    check(
        r"
        let w_{k+1} = A w_k; derive w_N ==> w_k ==> has no start
        let w_0 = b; section; let w_k = A w_{k-1}; derive w_N ==> w_{k-1} ==> has no start
        let w_0 = b; let w_{k+1} = w_k + w_{k-1}; derive w_N ==> w_{k-1} ==> needs `w_{-1}`
        let w_0 = b; let w_2 = c; let w_{k+1} = w_k; derive w_N ==> w_2 ==> `w_1` is missing
        let w_0 = b; let w_{k+1} = w_k; let w_0 = c ==> w_0 ==> already declared
        let w_0 = b; let w_{k+1} = w_k; let w_k = 2 w_{k-1}; derive w_N ==> w_k ==> already declared
        let w_0 = b; let w_{k+1} = w_{k+2}; derive w_N ==> w_{k+2} ==> reaches forwards
        let w_0 = b; let v_0 = b; let w_{k+1} = v_{k+1}; let v_{k+1} = w_{k+1}; derive w_N ==> v_{k+1} ==> a circle
        let w_0 = b; let w_{k+1} = sum(j in 0..k, w_j); derive w_N ==> w_j ==> fixed number of steps
        let w_0 = b; let w_{k+1} = w_k w_k'; derive w_N ==> w_{k+1} ==> shape of `w` changes
        let w_0 = 0; let w_{k+1} = w_k + I; derive w_N ==> w_0 ==> gives `w` a shape
        let w_0 = x; let w_{k+1} = w_k - E[w_k]; derive w_N ==> w_k ==> own terms
        let w_0 = b; let w_{k+1} = w_k + x_k; derive w_N ==> x_k ==> before the first, `x_1`
        let w_0 = b; let w_{k+1} = w_k + x_{k+1}; derive w_{N+1} ==> w_{N+1} ==> past the last, `x_N`
        let w_1 = b; let w_{k+1} = w_k; derive w_0 ==> w_0 ==> before the first, `w_1`
        let w_0 = b; let w_{k+1} = w_k; derive w_j ==> w_j ==> can only choose
        let w_0 = b; let w_{N+1} = A w_N; derive w_N ==> w_N ==> undeclared index
        vector w_N[n]; section; let w_0 = b; let w_{k+1} = w_k; derive w_N ==> w_N ==> a term of its recursion
        let w_0 = b; let w_{k+1} = z w_k; derive E[w_N | w_{N-1}] ==> w_{N-1} ==> not certain
        let w_0 = b; let w_{k+1} = w_k + x_{k+1}; derive E[x_1 | w_N] ==> w_N ==> not certain
        scalar q; let w_0 = b; let w_{k+1} = q w_k + x_{k+1}; derive E[diff(w_N, q) | w_N] ==> w_N ==> not certain
        let w_0 = b; let w_{k+1} = w_k + x_{k+1}; derive E_{w_2}[w_N] ==> w_2 ==> cannot be listed
        let a = 1/N; derive sum(N in 0..n, a) ==> N ==> ambiguous
        random y_i ~ Normal for i in 0..N; derive y_j ==> y_j ==> counted from 0
        random y_i ~ Normal for i in 0..2; derive y_3 ==> y_3 ==> members 0 to 2
        random y_i ~ Normal(i, 1) for i in 1..N ==> i ==> is not declared
        derive s^(n N) ==> (n N) ==> whole linear form
        derive s^(n/3) ==> (n/3) ==> or half of one
        derive (-1)^(n/2) ==> (-1) ==> not negative
        derive A^(n/2) ==> A ==> has no root
        derive A^{(n+1)} ==> {(n+1)} ==> an index, or a power
        derive s! ==> s ==> argument of a factorial
        derive binom(n, s) ==> s ==> whole linear form
        derive sum(j in 0..s, j) ==> s ==> whole number
        derive prod(j in N..1, A + j B) ==> N..1 ==> downwards
        derive sum(i in 1..N, prod(j in N..i + 1, A)) ==> N..i + 1 ==> downwards
        derive \prod_{j=1}^N (n + j) s ==> \prod_{j=1}^N (n + j) s ==> inside the product, or after it
        derive prod(j in 1..N, x_j) ==> x_j ==> square
        derive sum(j in 2..N if j != 3, x_j) ==> j != 3 ==> takes a condition
        derive sum(i in 1..N, si) ==> si ==> needs a space
        derive A^2 + ... + A^{2N} ==> ... ==> what these dots
        derive b_{N+1} ==> _ ==> subscript",
    );
}

#[test]
fn a_recursion_has_a_limit_on_its_sequences() {
    let name = |at: u8| format!("a{}{}", (b'a' + at / 26) as char, (b'a' + at % 26) as char).to_uppercase();
    let lets =
        (0..40).map(|at| format!("let {0}_0 = 1; let {0}_{{k+1}} = {1}_k", name(at), name((at + 1) % 40))).join("\n");
    assert!(read(&format!("{lets}\nderive AAA_N")).errors[0].message().contains("too many sequences"));
}
