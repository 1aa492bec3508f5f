//! Stated ranges, and points inside them and on their edges.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::formula::{mentions, words};
use super::nested::symbols_in;
use super::number::Number;
use super::point::{Entries, Point, frame};
use super::symbol::{DIMS, Kind, Symbol};

/// How a value that meets a hypothesis is made.
#[derive(Clone, Copy)]
enum Solution {
    /// By trying. This serves for dimensions.
    Tried,
    /// The name, and the ends of its interval.
    Between(&'static str, &'static str, &'static str),
    /// Names and formulas, of which one is taken. Each `?` is a random whole number.
    Formulas(&'static [(&'static str, &'static str)]),
    Orthonormal(&'static str),
}

use Solution::{Between, Formulas, Orthonormal, Tried};

const DIMENSIONS: &[&str] = &[
    "n >= 1",
    "n >= 1",
    "N >= 1",
    "n >= 2",
    "N >= 2",
    "n >= 3",
    "n <= 4",
    "N <= 2",
    "n = 1",
    "n = 2",
    "N > n",
    "N >= n",
    "n > N",
    "n >= N",
    "N = n + 1",
    "N > n + 1",
];

const FAR_RANGE: &str = "n >= 12";

const SYMBOLS: &[(&str, Solution)] = &[
    ("t > 0", Between("t", "0", "4")),
    ("t >= 0", Between("t", "0", "2000")),
    ("t < 0", Between("t", "-4", "0")),
    ("t > -1", Between("t", "-1", "1")),
    ("t > 1/10", Between("t", "1/10", "2")),
    ("t >= 1", Between("t", "1", "5")),
    ("t > 0, t < 1", Between("t", "0", "1")),
    ("t >= -1, t <= 1", Between("t", "-1", "1")),
    ("t >= 1/2, t <= 3", Between("t", "1/2", "3")),
    ("t > 1/100, t < 3/100", Between("t", "1/100", "3/100")),
    ("t > 999, t < 1001", Between("t", "999", "1001")),
    ("t >= 1000", Between("t", "1000", "1010")),
    ("t > 0, n t < 1", Between("t", "0", "1/n")),
    ("t >= n", Between("t", "n", "n + 5")),
    ("t > s", Between("t", "s", "s + 3")),
    ("t^2 < 1", Between("t", "-1", "1")),
    ("s > 0", Between("s", "0", "4")),
    ("s > -1, s < 1", Between("s", "-1", "1")),
    ("s <= -2", Between("s", "-9", "-2")),
    ("p < 1", Between("p", "1/1000", "1")),
    ("p > 1", Between("p", "1", "5")),
    ("t = 0", Formulas(&[("t", "0")])),
    ("t = 1", Formulas(&[("t", "1")])),
    ("t = 3", Formulas(&[("t", "3")])),
    ("s = 3", Formulas(&[("s", "3")])),
    ("t = s", Formulas(&[("t", "s")])),
    ("n t = 1", Formulas(&[("t", "1/n")])),
    ("t^2 = 1", Formulas(&[("t", "1"), ("t", "-1")])),
    ("s t = 0", Formulas(&[("t", "0"), ("s", "0")])),
    ("b' b = 1", Orthonormal("b")),
    ("b' b < 1", Formulas(&[("b", "b/(b' b + ?)")])),
    ("b' c = 0", Formulas(&[("c", "(b' b) c - (b' c) b"), ("b", "(c' c) b - (b' c) c")])),
    ("b' c > 0", Formulas(&[("c", "(b' c) c")])),
    ("F' F = I", Orthonormal("F")),
    ("A' A = I", Orthonormal("A")),
    ("A C = C A", Formulas(&[("C", "? I_n + ? A - A A"), ("A", "? I_n - ? C + C C")])),
    ("tr(A) = n", Formulas(&[("A", "A + (1 - tr(A)/n) I_n")])),
];

/// Where the factors of the statements vanish, and beside that.
const SPECIAL: &[&str] = &["0", "0", "1", "1", "-1", "1/2", "2", "3", "n", "1/n", "1/50", "1000", "1001", "-1000"];
const SMALL_DIMS: &[usize] = &[1, 1, 1, 2, 2, 2, 3, 3, 4];
const FAR_DIMS: &[usize] = &[5, 11, 12, 13, 60];

/// Without hypotheses, no range is stated.
#[derive(Clone, Default)]
pub struct Range {
    hypotheses: Vec<(&'static str, Solution)>,
    /// Whether it is stated by `assume`, and not by `if`.
    pub is_assumed: bool,
}

impl Range {
    /// One or two hypotheses on different names of the text. None is on a name that `where` fixes.
    pub fn about(text: &str, fixed: &[(String, String)], rng: &mut impl Rng) -> Self {
        let mut range = Self { hypotheses: Vec::new(), is_assumed: rng.random_bool(0.2) };
        let far = (!has_sizes(&symbols_in(text))).then_some(&FAR_RANGE);
        for _ in 0..rng.random_range(1..=2) {
            let taken = range.text();
            let is_free = |word: &str| fixed.iter().all(|fixed| fixed.0 != word) && !mentions(&taken, word);
            let occurs = |word| ["n", "N", "I"].contains(&word) || mentions(text, word);
            let on_symbols = SYMBOLS.iter().filter(|own| words(own.0).all(|word| occurs(word) && is_free(word)));
            let on_dims = DIMENSIONS.iter().chain(far).filter(|own| words(own).all(is_free));
            let on_symbol = on_symbols.collect_vec().choose(rng).filter(|_| rng.random_bool(0.65)).map(|own| **own);
            range.hypotheses.extend(on_symbol.or_else(|| on_dims.collect_vec().choose(rng).map(|own| (**own, Tried))));
        }
        range
    }

    /// Of hypotheses that the generator knows.
    pub fn of(hypotheses: &[&'static str]) -> Self {
        let solution = |text| SYMBOLS.iter().find(|own| own.0 == text).map_or(Tried, |own| own.1);
        Self { hypotheses: hypotheses.iter().map(|&text| (text, solution(text))).collect(), is_assumed: false }
    }

    /// With one more hypothesis, which holds everywhere.
    pub fn and(&self, truth: &'static str) -> Self {
        Self { hypotheses: [&self.hypotheses[..], &[(truth, Tried)]].concat(), ..*self }
    }

    pub fn is_stated(&self) -> bool {
        !self.hypotheses.is_empty()
    }

    pub fn text(&self) -> String {
        self.hypotheses.iter().map(|own| own.0).join(", ")
    }

    pub fn ties_a_size(&self) -> bool {
        self.hypotheses.iter().any(|own| own.0.contains("tr(") && (mentions(own.0, "n") || mentions(own.0, "N")))
    }

    /// A random symbol ranges over all of its values.
    pub fn states(&self, symbol: &Symbol) -> bool {
        symbol.is_random() || self.hypotheses.iter().any(|own| mentions(own.0, &symbol.name))
    }

    /// The dimensions alone. They are large only where no symbol has a size.
    pub fn dims(&self, blank: &Point, rng: &mut impl Rng) -> Option<Point> {
        let is_sized = has_sizes(&blank.symbols);
        let mut draw = || {
            let dims = [(); 3].map(|()| if is_sized || rng.random_bool(0.8) { SMALL_DIMS } else { FAR_DIMS });
            blank.at_dims(dims.map(|choices| *choices.choose(rng).expect("not empty")))
        };
        let text = self.text();
        (0..20).map(|_| draw()).find(|point| !point.misses(&text))
    }

    /// Gives all symbols values that meet the hypotheses. `Small` ones also lie on edges, and where factors vanish.
    pub fn point(&self, dims: &Point, entries: Entries, rng: &mut impl Rng) -> Option<Point> {
        let mut point = dims.clone();
        for symbol in dims.symbols.iter() {
            draw(&mut point, symbol, entries, rng)?;
        }
        for &(text, solution) in &self.hypotheses {
            if entries != Entries::Small || !point.meets(text) {
                solve(&mut point, solution, entries, rng)?;
            }
        }
        let is_whole =
            |dim: &&str| point.value(dim).is_ok_and(|own| own.number().is_ok_and(|own| own.as_integer() > Some(0)));
        (DIMS.iter().all(is_whole) && point.meets(&self.text())).then_some(point)
    }

    /// The same point, with new values for the symbols whose range is not stated.
    pub fn varied(&self, point: &Point, entries: Entries, rng: &mut impl Rng) -> Option<Point> {
        let mut varied = point.clone();
        for symbol in point.symbols.iter().filter(|symbol| !self.states(symbol)) {
            draw(&mut varied, symbol, entries, rng)?;
        }
        Some(varied)
    }
}

fn has_sizes(symbols: &[Symbol]) -> bool {
    symbols.iter().any(|symbol| symbol.rows != "1" || symbol.members.is_some())
}

/// What is random takes no special value, as that has probability zero.
fn draw(point: &mut Point, symbol: &Symbol, entries: Entries, rng: &mut impl Rng) -> Option<()> {
    if symbol.rows != "1" || symbol.members.is_some() || entries == Entries::Generic {
        return point.draw(symbol, if symbol.is_random() { Entries::Generic } else { entries }, rng);
    }
    let value = match entries {
        Entries::Small if !symbol.is_random() => point.value(SPECIAL.choose(rng)?).ok()?.number().ok()?,
        _ => Number::fraction(101 * rng.random_range(-4..4) + rng.random_range(1..101), 101),
    };
    let is_allowed = symbol.kind != Kind::Positive || value.sign().ok()?.is_gt();
    point.values.insert(symbol.name.clone(), if is_allowed { value } else { Number::fraction(1, 3) - value }.into());
    Some(())
}

fn solve(point: &mut Point, solution: Solution, entries: Entries, rng: &mut impl Rng) -> Option<()> {
    let (name, value) = match solution {
        Tried => return Some(()),
        Between(name, low, high) => {
            let on_or_by_an_edge = *["0", "1/1000", "1/2", "999/1000", "1"].choose(rng)?;
            let inside = format!("{}/103", rng.random_range(1..103));
            let share = if entries == Entries::Small { on_or_by_an_edge } else { &inside };
            (name, point.value(&format!("{low} + {share} ({high} - ({low}))")).ok()?)
        }
        Formulas(choices) => {
            let (name, formula) = choices.choose(rng)?;
            let digit = |own| if own == '?' { char::from(b'1' + rng.random_range(0..9)) } else { own };
            (*name, point.value(&formula.chars().map(digit).collect::<String>()).ok()?)
        }
        Orthonormal(name) => {
            let old = &point.values[name];
            (name, frame(old.rows, old.cols, entries, false, rng)?)
        }
    };
    point.values.insert(name.into(), value);
    Some(())
}
