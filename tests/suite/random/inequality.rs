//! A random inequality that is true by construction, and its twin, which the evaluator finds false at a known point.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::condition::clauses;
use super::facts::{DISGUISES, FAMILIES, symbols};
use super::formula::mentions;
use super::number::Number;
use super::point::{Entries, Point};
use super::symbol::{DIMS, Symbol};
use super::trial::renamed;

/// Scalars that exist everywhere, and some that are positive too.
const TERMS: &[&str] =
    &["r", "t", "n", "N", "x", "y", "a", "r t", "r^2", "x r", "1/t", "q' q", "q' u", "tr(G)", "tr(W)", "q' W q"];
const WEIGHTS: &[&str] = &["3", "(2/7)", "t", "n", "(1/N)", "(1 + r^2)", "tr(W)", "(t + q' q)", "exp(r)", "sqrt(t)"];

#[derive(Clone)]
pub struct Inequality {
    pub lesser: String,
    pub greater: String,
    pub hypotheses: Vec<String>,
    pub is_strict: bool,
    /// Whether it is written with the greater side first.
    pub is_turned: bool,
}

impl Inequality {
    /// A line of `facts`, and its assignments.
    pub fn of(fact: &str) -> (Self, &str) {
        let (claim, assignments) = fact.split_once(" at ").expect("a point");
        let (claim, hypotheses) = claim.split_once(" if ").unwrap_or((claim, ""));
        // An event may have this relation too, but inside brackets.
        let is_outside = |at: &usize| claim[..*at].matches('[').count() == claim[..*at].matches(']').count();
        let at = claim.match_indices(" <= ").map(|found| found.0).find(is_outside).expect("a relation");
        let (lesser, greater, hypotheses) =
            (claim[..at].into(), claim[at + 4..].into(), clauses(hypotheses).map(String::from).collect());
        (Self { lesser, greater, hypotheses, is_strict: false, is_turned: false }, assignments)
    }

    pub fn sides(&self) -> [&str; 2] {
        if self.is_turned { [&self.greater, &self.lesser] } else { [&self.lesser, &self.greater] }
    }

    pub fn text(&self) -> String {
        let ([left, right], range) = (self.sides(), self.hypotheses.join(", "));
        let relation = [["<=", "<"], [">=", ">"]][usize::from(self.is_turned)][usize::from(self.is_strict)];
        format!("{left} {relation} {right}{}{range}", if range.is_empty() { "" } else { " if " })
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        let text = self.text();
        symbols().into_iter().filter(|symbol| mentions(&text, &symbol.name)).collect()
    }

    pub fn is_tail(&self) -> bool {
        mentions(&self.text(), "Pr")
    }

    /// Whatever the hypotheses say. Nothing if the evaluator cannot tell.
    pub fn holds_at(&self, point: &Point) -> Option<bool> {
        let point = Point { symbols: self.symbols().into(), ..point.clone() };
        let relation = if self.is_strict { ">" } else { ">=" };
        point.compares(&self.greater, relation, &self.lesser)
    }

    pub fn fails_at(&self, point: &Point) -> bool {
        point.meets(&self.hypotheses.join(", ")) && self.holds_at(point) == Some(false)
    }

    fn rewritten(&self, change: impl Fn(&str) -> String) -> Self {
        let hypotheses = self.hypotheses.iter().map(|clause| change(clause)).collect();
        Self { hypotheses, ..self.with_sides(change) }
    }

    fn with_sides(&self, change: impl Fn(&str) -> String) -> Self {
        Self { lesser: change(&self.lesser), greater: change(&self.greater), ..self.clone() }
    }

    /// With more room between the sides. A probability is left alone on its own.
    fn widened(&self, room: &str) -> Self {
        match mentions(&self.greater, "Pr") {
            true => Self { lesser: format!("{} - ({room})", self.lesser), ..self.clone() },
            false => Self { greater: format!("{} + ({room})", self.greater), ..self.clone() },
        }
    }

    pub fn without_slack(&self) -> Self {
        self.rewritten(|text| text.replace(" + @ I", "").replace(" + @", "").replace(" - @", ""))
    }
}

/// A random point with small entries, on which the assignments are made.
pub fn point(assignments: &str, rng: &mut Xoshiro256PlusPlus) -> Point {
    let assignments = clauses(assignments).map(|own| own.split_once(" = ").expect("an assignment")).collect_vec();
    let (sizes, values): (Vec<_>, Vec<_>) = assignments.into_iter().partition(|own| DIMS.contains(&own.0));
    let assign = |point: &mut Point, (name, text): (&str, &str)| {
        let value = point.value(text).expect("a value").plus(&point.values[name].scaled(Number::ZERO));
        point.values.insert(name.into(), value);
    };
    let far = if rng.random() { 4 } else { 1000 };
    let dims = [rng.random_range(1..=3), rng.random_range(1..=3), rng.random_range(1..=far)];
    let mut point = Point::new(&symbols(), &[]).at_dims(dims);
    sizes.into_iter().for_each(|size| assign(&mut point, size));
    // Small entries may give no projection.
    let mut point = (0..1000).find_map(|_| point.clone().with_symbols(Entries::Small, rng)).expect("a point");
    for (name, least) in
        ["x", "y", "z", "r"].map(|name| (name, -6)).into_iter().chain(["a", "b", "c", "t"].map(|name| (name, 1)))
    {
        point.values.insert(name.into(), Number::fraction(rng.random_range(least..=6), rng.random_range(1..=3)).into());
    }
    values.into_iter().for_each(|value| assign(&mut point, value));
    point
}

pub struct Twins {
    pub sound: Inequality,
    /// With a point where it fails. There is none if rounding hides every failure that was tried.
    pub spoilt: Option<(Inequality, Point)>,
}

pub fn twins(seed: u64) -> Twins {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let places = rng.random_range(3..=9);
    let mut draft = Draft::new(rng, format!("(1/10^{places})"));
    // Few changes: a search that finds nothing costs a hundred times as much as a verdict.
    for change in [Draft::disguise, Draft::build_on] {
        for _ in 0..[0, 0, 1, 1, 1, 1, 1, 2][draft.rng.random_range(0..8)] {
            change(&mut draft);
        }
    }
    draft.inequality.is_turned = draft.rng.random();
    let spoilt = (0..12).find_map(|_| draft.spoilt(places).filter(|(twin, point)| twin.fails_at(point)));
    let mut sound = draft.inequality.without_slack();
    if draft.rng.random_bool(0.15) {
        sound = Inequality { is_strict: true, ..sound.widened(&format!("{}{}", draft.nudge, draft.unit)) };
    }
    Twins { sound, spoilt }
}

/// A true inequality, changed only in ways that keep it true and keep its sides as near at the point.
struct Draft {
    rng: Xoshiro256PlusPlus,
    inequality: Inequality,
    nudge: String,
    /// What makes a term of a scalar: nothing, or ` I`.
    unit: &'static str,
    tight: Point,
    /// Where `@` is the nudge.
    outside: Point,
}

impl Draft {
    fn new(mut rng: Xoshiro256PlusPlus, nudge: String) -> Self {
        let fact = FAMILIES.choose(&mut rng).and_then(|family| family.choose(&mut rng)).expect("not empty");
        let (inequality, assignments) = Inequality::of(fact);
        let outside = point(&assignments.replace('@', &nudge), &mut rng.clone());
        let tight = point(&assignments.replace('@', "0"), &mut rng);
        let wide = point("n = 2", &mut rng);
        let is_scalar = inequality.is_tail()
            || wide.value(&inequality.lesser).map_or(true, |side| side.is_scalar())
                && wide.value(&inequality.greater).map_or(true, |side| side.is_scalar());
        Self { rng, inequality, nudge, unit: if is_scalar { "" } else { " I" }, tight, outside }
    }

    fn pick(&mut self, texts: &[&'static str]) -> &'static str {
        texts.choose(&mut self.rng).expect("not empty")
    }

    /// Puts an expression in place of a symbol, and moves the points to match.
    fn disguise(&mut self) {
        let text = self.inequality.text();
        let choices = DISGUISES.iter().flat_map(|own| own.0.split(' ').map(move |name| (name, own.1, own.2)));
        let choices =
            choices.filter(|own| mentions(&text, own.0) && !text.contains(&format!("{}_", own.0))).collect_vec();
        let Some(&(name, map, inverse)) = choices.choose(&mut self.rng) else { return };
        let number = self.pick(&["2", "3", "(1/2)", "(5/3)", "100", "(1/1000)"]);
        let filled = |text: &str| format!("({})", text.replace('$', name).replace('#', number));
        self.inequality = self.inequality.rewritten(|text| renamed(text, name, &filled(map)));
        for point in [&mut self.tight, &mut self.outside] {
            let value = point.value(&filled(inverse)).expect("the map is onto");
            point.values.insert(name.into(), value);
        }
    }

    /// A random polynomial that vanishes at the point.
    fn vanishing(&mut self) -> String {
        let mut term = || {
            let (term, factor) = (self.pick(TERMS), self.rng.random_range(1..4));
            match self.tight.value(term).and_then(|value| value.number()) {
                Ok(Number::Rational(value)) => format!("{factor} ({term} - ({value}))"),
                _ => "0".into(),
            }
        };
        let (first, second) = (term(), term());
        if self.rng.random_bool(0.85) { format!("({first})") } else { format!("({first} - {second})") }
    }

    fn build_on(&mut self) {
        let (unit, old) = (self.unit, self.inequality.clone());
        let (term, weight, zero) = (self.pick(TERMS), self.pick(WEIGHTS), self.vanishing());
        self.inequality = match self.rng.random_range(0..11) {
            0 => old.widened(&format!("{zero}^2{unit}")),
            _ if old.is_tail() => old,
            1 => old.widened(&format!("({weight} {zero}^2 + {}^2){unit}", self.vanishing())),
            2 => {
                let hypotheses = old.hypotheses.iter().cloned().chain([format!("{zero} >= 0")]).collect();
                Inequality { hypotheses, ..old.widened(&format!("{weight} {zero}{unit}")) }
            }
            3..=5 => old.with_sides(|side| format!("{weight} ({side})")),
            6 | 7 => old.with_sides(|side| format!("{side} - ({term}){unit}")),
            8 | 9 => {
                Inequality { lesser: format!("{} - ({})", old.lesser, old.greater), greater: format!("0{unit}"), ..old }
            }
            _ if unit.is_empty() => old.with_sides(|side| format!("{side} + {weight} ({side})")),
            _ => old.with_sides(|side| format!("W ({side}) W")),
        };
    }

    /// A change that is meant to make it fail at a point, and there by little.
    fn spoilt(&mut self, places: u32) -> Option<(Inequality, Point)> {
        let (sound, nudge, unit) = (self.inequality.without_slack(), self.nudge.clone(), self.unit);
        let has_slack = self.inequality.text().contains('@');
        let twin = match self.rng.random_range(0..if has_slack { 12 } else { 7 }) {
            0 => sound.widened(&format!("-{nudge}{unit}")),
            1 | 2 => Inequality { is_strict: true, ..sound },
            3 | 4 => self.scaled(&sound, places)?,
            5 => {
                let dim = self.pick(&DIMS);
                sound.widened(&format!("{nudge} (2 ({dim} - {})^2 - 1){unit}", self.tight.values[dim]))
            }
            6 if self.rng.random_bool(0.3) => sound.widened(&format!("({}^2 - {nudge}){unit}", self.vanishing())),
            6 => return None,
            7 => {
                let kept = self.inequality.hypotheses.iter().filter(|clause| !clause.contains('@')).cloned();
                return Some((Inequality { hypotheses: kept.collect(), ..sound }, self.outside.clone()));
            }
            _ => return Some((self.inequality.rewritten(|text| text.replace('@', &nudge)), self.outside.clone())),
        };
        Some((twin, self.tight.clone()))
    }

    /// With a factor that takes the greater side just below the other.
    fn scaled(&self, sound: &Inequality, places: u32) -> Option<Inequality> {
        let point = Point { symbols: sound.symbols().into(), ..self.tight.clone() };
        let ratio = match self.unit {
            "" => point.value(&format!("({})/({})", sound.lesser, sound.greater)).ok()?.number().ok()?,
            _ => Number::ONE,
        };
        let scale = 10_i64.pow(places);
        let factor =
            Some((ratio.enclosure().centre() * scale as f64).round() as i64 - 1).filter(|factor| *factor > 0)?;
        Some(match mentions(&sound.greater, "Pr") {
            true => Inequality { lesser: format!("({scale}/{factor}) ({})", sound.lesser), ..sound.clone() },
            false => Inequality { greater: format!("({factor}/{scale}) ({})", sound.greater), ..sound.clone() },
        })
    }
}

#[test]
fn each_fact_holds_at_random_points_and_is_sharp_at_its_own() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for fact in FAMILIES.concat() {
        let (inequality, assignments) = Inequality::of(fact);
        let sound = inequality.without_slack();
        let tight = point(&assignments.replace('@', "0"), &mut rng);
        assert!(tight.meets(&sound.hypotheses.join(", ")) && !sound.fails_at(&tight), "{fact}");
        assert!((0..20).all(|_| !sound.fails_at(&point("", &mut rng))), "{fact}");
        let wider = inequality.rewritten(|text| text.replace('@', "(1/100)"));
        let outside = point(&assignments.replace('@', "(1/100)"), &mut rng);
        assert!(!fact.contains('@') || wider.fails_at(&outside), "{fact}");
    }
}
