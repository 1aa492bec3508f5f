//! A printed formula parses back to the same value. Values are compared modulo a prime.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FilesInMemory, reading, table};
use crate::model::{Model, NodeId, Op, Scope};
use crate::notation::{Formula, Name};
use crate::syntax::Format;

const PRIME: u64 = 2_147_483_647;
const NAMES: [&str; 12] =
    ["e", "T", "N", "n", "nN", "sigma", "xhat", "Sigmabar2", "W_1", "theta_star", "ell_sys", "a_b_c"];

fn power(base: u64, exponent: u64) -> u64 {
    BigUint::from(base).modpow(&exponent.into(), &PRIME.into()).to_u64().unwrap()
}

fn inverse(value: u64) -> u64 {
    power(value, PRIME - 2)
}

/// Any function serves, if both sides use it.
fn root(value: u64) -> u64 {
    (value * 48_271 + 11) % PRIME
}

fn named(name: &Name) -> u64 {
    name.ascii.bytes().fold(7, |hash, byte| root(hash + u64::from(byte)))
}

fn of_formula(formula: &Formula) -> u64 {
    match formula {
        Formula::Integer(value) => (value % PRIME).to_u64().unwrap(),
        Formula::Name(name) => named(name),
        Formula::Add(terms) => terms.iter().map(of_formula).sum::<u64>() % PRIME,
        Formula::Product(factors) => factors.iter().fold(1, |product, factor| product * of_formula(factor) % PRIME),
        Formula::Negate(a) => (PRIME - of_formula(a)) % PRIME,
        Formula::Divide(a, b) => of_formula(a) * inverse(of_formula(b)) % PRIME,
        Formula::Transpose(a) | Formula::Trace(a) => of_formula(a),
        Formula::Sqrt(a) => root(of_formula(a)),
        Formula::Power { base, halves } => {
            let (base, exponent) =
                if halves % 2 == 0 { (of_formula(base), halves / 2) } else { (root(of_formula(base)), *halves) };
            power(if exponent < 0 { inverse(base) } else { base }, exponent.unsigned_abs())
        }
        other => panic!("{other:?} is not generated"),
    }
}

fn of_node(model: &Model, node: NodeId) -> u64 {
    let value = |node: &NodeId| of_node(model, *node);
    match &model.node(node).op {
        Op::Number(number) => (number.to_integer() % BigInt::from(PRIME)).to_u64().unwrap(),
        Op::Symbol(symbol) | Op::Where { variable: symbol, .. } => named(&model.symbol(*symbol).name),
        Op::Add(terms) => terms.iter().map(value).sum::<u64>() % PRIME,
        Op::Product(factors) => factors.iter().fold(1, |product, factor| product * value(factor) % PRIME),
        Op::Negate(a) => (PRIME - value(a)) % PRIME,
        Op::Divide(a, b) => value(a) * inverse(value(b)) % PRIME,
        Op::Trace(a) => value(a),
        Op::Sqrt(a) => root(value(a)),
        Op::Inverse(a) => inverse(value(a)),
        Op::Power(a, exponent) => power(value(a), (*exponent).into()),
        other => panic!("{other:?} was not printed"),
    }
}

fn formulas() -> impl Strategy<Value = Formula> {
    let leaf = prop_oneof![
        (0u32..4).prop_map(|small| Formula::Integer(small.into())),
        any::<u128>().prop_map(|large| Formula::Integer(large.into())),
        prop::sample::select(&NAMES[..]).prop_map(|name| Formula::Name(Name::new(name))),
        prop::sample::select(&NAMES[..]).prop_map(|name| Formula::Name(Name::new(name))),
    ];
    leaf.prop_recursive(5, 120, 5, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            3 => vec(inner.clone(), 0..6).prop_map(Formula::Add),
            3 => vec(inner.clone(), 0..5).prop_map(Formula::Product),
            2 => (boxed(), boxed()).prop_map(|(a, b)| Formula::Divide(a, b)),
            2 => (boxed(), -4i64..6).prop_map(|(base, halves)| Formula::Power { base, halves }),
            2 => boxed().prop_map(Formula::Negate),
            1 => boxed().prop_map(Formula::Transpose),
            1 => boxed().prop_map(Formula::Sqrt),
            1 => boxed().prop_map(Formula::Trace),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_latex_and_displays_parse_back(formula in formulas()) {
        let (text, latex, display) = (formula.text(), formula.latex(), formula.latex_display());
        let manuscript = format!("% wick: scalar {}; derive {text}; derive {latex}; derive\n{display}", NAMES.join(", "));
        let document = Scope::new().read("test", &manuscript, Format::Tex, &FilesInMemory(&[]));
        prop_assert_eq!(document.errors, []);
        let values: Vec<_> = document.statements.iter().map(|s| of_node(&s.model, s.sides[0])).collect();
        prop_assert_eq!(values, [of_formula(&formula); 3], "{}", manuscript);
    }
}

#[test]
fn readings_parse_back() {
    let formulas = r"
        E[norm((I - eta/N Q) b)^2] = b' E_X[Q^2] b
        A x' x (A')^-1 S^(-1/2) pinv(X)' + 0
        sum(i in 1..N, x_i x_i')^-1 sum(j in 1..N, x_j/n) Var[z] cumulant(3, z)
        Pr[abs(z) <= opnorm(A)] >= series(diff(s^2, s)/n, n, 2) where N = lambda n";
    for [formula] in table(formulas) {
        let statement = super::setting().expression("test", formula).unwrap();
        assert_eq!(reading(&statement.reading()), statement.reading());
        assert_eq!(reading(&statement.as_read().0.latex()), statement.reading());
    }
}

#[test]
fn a_long_display_breaks_before_signs() {
    let term = |at: u32| Formula::Product(vec![Formula::Integer(at.into()), Formula::Name(Name::new("sigma"))]);
    let display = Formula::Add((10..40).map(term).collect()).latex_display();
    let rows: Vec<_> = display.lines().collect();
    assert_eq!((rows[0], rows.len(), rows[4]), (r"\begin{align*}", 5, r"\end{align*}"));
    assert!(rows[1].starts_with(r"&10 \sigma + 11 \sigma") && rows[2].starts_with(r"&\quad + "), "{display}");
}
