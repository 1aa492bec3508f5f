//! The recursion, the plain sum over pairings, and the mean taken entry by entry must all agree.

use std::collections::HashMap;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Product;
use crate::algebra::{Fraction, Matrix, Number, Surd};
use crate::budget::Budget;
use crate::diagram::{Ensemble, integrate};
use crate::domain::{DimId, Range, Size};
use crate::fixture::statement;
use crate::form::Meaning;
use crate::model::SymbolId;
use crate::{Evaluation, Evaluator, Region, Valuation};

/// The factors that may follow an index of size `n`, and of size `N`, with whether the next size is `N`.
const AFTER: [&[(&str, bool)]; 2] = [
    &[("X", true), ("X", true), ("X", true), ("A", false), ("A'", false), ("S", false), ("b b'", false), ("M", true)],
    &[("X'", false), ("X'", false), ("X'", false), ("K", true), ("M'", false)],
];
const SETTING: &str = "dim n, N; random X[n, N] ~ Normal; matrix A[n, n], M[n, N]; matrix S[n, n] symmetric
    matrix K[N, N] skew; vector b[n]";

fn word(choices: &[usize]) -> Vec<&'static str> {
    let mut wide = false;
    let mut factors = choices
        .iter()
        .map(|choice| {
            let options = AFTER[usize::from(wide)];
            let factor;
            (factor, wide) = options[choice % options.len()];
            factor
        })
        .collect_vec();
    factors.extend(wide.then_some("X'"));
    factors
}

fn fixed(name: &str, [n, big_n]: [usize; 2]) -> Matrix<Surd> {
    let filled = |rows, cols, entry: fn(i64, i64) -> i64| {
        Matrix::from_fn(rows, cols, |i, j| Surd::small(entry(i as i64, j as i64)))
    };
    match name {
        "A" => filled(n, n, |i, j| 1 + 3 * i - j * j),
        "M" => filled(n, big_n, |i, j| 2 - i * j + j),
        "S" => filled(n, n, |i, j| i * j - 2 + i + j),
        "K" => filled(big_n, big_n, |i, j| (i - j) * (1 + i * j)),
        "b" => filled(n, 1, |i, _| 2 - 3 * i),
        "b b'" => fixed("b", [n, big_n]).times(&fixed("b", [n, big_n]).transposed(), &Budget::ample()).unwrap(),
        "X" => Matrix::zero(n, big_n),
        _ => fixed(name.trim_end_matches('\''), [n, big_n]).transposed(),
    }
}

/// Multiplies out as a polynomial in the entries of `X`, whose even moments are the double factorials.
fn mean_by_entries(words: &[Vec<&str>], sizes: [usize; 2]) -> Surd {
    let mut terms = HashMap::from([(vec![0u8; sizes[0] * sizes[1]], Surd::small(1))]);
    for word in words {
        let starts = terms.drain().cartesian_product(0..sizes[0]);
        let mut paths: HashMap<_, _> = starts.map(|((powers, value), start)| ((powers, start, start), value)).collect();
        for &factor in word {
            let matrix = fixed(factor, sizes);
            for (((mut powers, start, from), mut value), to) in
                std::mem::take(&mut paths).into_iter().collect_vec().into_iter().cartesian_product(0..matrix.cols())
            {
                match factor {
                    "X" => powers[from * sizes[1] + to] += 1,
                    "X'" => powers[to * sizes[1] + from] += 1,
                    _ => value = value.times(&matrix[(from, to)]),
                }
                let sum = paths.entry((powers, start, to)).or_default();
                *sum = value.plus(sum);
            }
        }
        for ((powers, ..), value) in paths.into_iter().filter(|path| path.0.1 == path.0.2) {
            let sum = terms.entry(powers).or_default();
            *sum = value.plus(sum);
        }
    }
    let moment = |&power: &u8| if power % 2 == 1 { 0 } else { (1..i64::from(power)).step_by(2).product() };
    terms.iter().fold(Surd::small(0), |sum, (powers, value)| {
        sum.plus(&value.times(&Surd::small(powers.iter().map(moment).product())))
    })
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn three_ways_to_take_a_mean_agree(
        choices in prop::collection::vec(prop::collection::vec(0..40usize, 1..6), 1..4),
        sizes in [1..=2usize, 1..=3usize],
    ) {
        let words = choices.iter().map(|choices| word(choices)).collect_vec();
        let copies = words.iter().flatten().filter(|factor| factor.starts_with('X')).count();
        prop_assume!((2..=10).contains(&copies));
        let text = words.iter().map(|word| format!("tr({})", word.join(" "))).join(" ");
        let statement = statement(&format!("{SETTING}; derive {text}"));
        let (model, budget) = (&statement.model, Budget::ample());
        let region = Region { dims: vec![Size::dim(DimId(0)), Size::dim(DimId(1))], range: Range::default(), premises: Vec::new() };
        let mut evaluation = Evaluation::new(&statement, &statement.sides, &region, false, &budget).unwrap();
        let random = model.symbols.iter().position(|symbol| symbol.law.is_some()).unwrap();
        let (scalar, letter) = (evaluation.form(statement.sides[0]).unwrap().scalar(), evaluation.algebra.alphabet.find(&Meaning::Symbol(SymbolId(random))).unwrap());
        let algebra = &mut evaluation.algebra;

        let by_recursion = integrate(algebra, &scalar, letter, &Ensemble::Gaussian).unwrap();
        let mut terms = Vec::new();
        for (monomial, rest) in scalar.numerator().grouped(|atom| algebra.alphabet.mentions(algebra.alphabet.word(atom), |l| l == letter)) {
            let product = Product::new(&algebra.alphabet, &monomial, letter);
            for pairing in product.pairings() {
                terms.push(product.term(&pairing, algebra).unwrap().times(&rest.clone().into(), &budget).unwrap());
            }
        }
        prop_assert_eq!(&by_recursion, &Fraction::sum(terms, &budget).unwrap(), "{}", text);

        let symbols = model.symbols.iter().map(|symbol| vec![fixed(&symbol.name.ascii, sizes)]).collect();
        let point = Valuation { dims: sizes.map(|size| size as i64).to_vec(), symbols };
        prop_assert_eq!(Evaluator::new(&evaluation, &point).scalar(&by_recursion), Some(mean_by_entries(&words, sizes)), "{}", text);
    }
}
