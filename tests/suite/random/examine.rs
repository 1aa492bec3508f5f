//! Puts one random expression through `derive`, a true `claim` and a false one.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wickcheck::{Agreement, Outcome, Verdict, Witness};

use super::condition::{DEFINED, is_about_dims};
use super::formula::{mentions, words};
use super::gap::{Gap, is_undefined};
use super::generate::{NUDGE, Problem};
use super::log::{Answer, Checked, Fault, Log, where_clause};
use super::matrix::Matrix;
use super::number::Number;
use super::point::{Entries, Point, reported};
use super::symbol::{Kind, Symbol, declarations};
use super::trial::renamed;

pub const UNREAD: &str = "printed form refused";
pub const UNDECIDED: &str = "printed or nudged form undecided";

/// At how many dimensions a closed form is evaluated, and how large they may be.
const POINTS: usize = 3;
const LARGEST: usize = 4;
/// The sizes and the numbers of steps at which a form with steps is evaluated.
const STEPPED: [(usize, usize); 6] = [(2, 1), (2, 2), (2, 3), (3, 2), (1, 4), (1, 6)];
/// What the message says where random clauses do not go with a random expression.
const CLASHES: [&str; 8] = [
    "contradict",
    "too many columns",
    "no member",
    "no entry",
    "never holds",
    "a size of 1",
    "reaches past",
    "cannot be given",
];
/// Each name, and what a careless hand may write for it.
const SLIPS: [(&str, &str); 6] =
    [("A", "(A')"), ("C", "(C')"), ("s", "(-s)"), ("s", "abs(s)"), ("c", "(-c)"), ("p", "(1/p)")];

/// A stated range also claims that the sides exist, which is more than `derive` says.
fn is_about_existence(reason: &str) -> bool {
    ["exist", "both sides are defined", "at every dimension of the range"].iter().any(|words| reason.contains(words))
}

/// Where the closed form has no value, the expression must not be said to have one.
fn has_no_value(witness: &Witness) -> bool {
    match reported(&witness.lhs) {
        Ok(_) => false,
        Err(gap) => gap == Gap::Pole || is_undefined(&reported(&witness.rhs)),
    }
}

fn is_balanced(text: &str) -> bool {
    text.matches('(').count() == text.matches(')').count()
}

pub struct Examination<'a> {
    pub problem: &'a Problem,
    pub rng: Xoshiro256PlusPlus,
    /// With no values yet.
    pub blank: Point,
    pub log: &'a mut Log,
}

impl<'a> Examination<'a> {
    pub fn new(problem: &'a Problem, seed: u64, log: &'a mut Log) -> Self {
        let blank = Point { sequences: problem.sequences[..].into(), ..Point::new(&problem.symbols, &problem.fixed) };
        Self { problem, rng: Xoshiro256PlusPlus::seed_from_u64(!seed), blank, log }
    }

    pub fn run(&mut self) -> Checked {
        let derive = format!("derive {}", self.problem.expression);
        let Some(derived) = self.judge(&derive, self.problem.range, false)? else { return Ok(()) };
        let Some(form) = derived.value() else {
            self.log.count("no closed form");
            return Ok(());
        };
        self.log.count("derived");
        let condition = derived.condition().unwrap_or_default();
        let exact = self.compare(&form, condition)?;
        if !exact.is_empty() {
            self.log.confirm("closed form checked exactly");
        }
        derived.recursion().iter().try_for_each(|equation| self.check_step(equation, condition))?;
        // The sampler has its own code for steps and calculus, which this holds against the evaluator.
        if exact.is_empty() || (self.problem.has_steps || self.problem.has_calculus) && self.log.is_in_full {
            self.sample(&derive).map(|event| self.log.count(event))?;
        }
        match self.claim(&form, condition, !exact.is_empty()) {
            // Some have a shape only in their range, and some leave the size of a unit vector open.
            Err((Fault::Refusal, message)) => {
                self.log.note(UNREAD, Some(&message));
                return Ok(());
            }
            claimed => claimed?,
        }
        if self.problem.has_calculus {
            self.claim_slip(&form)?;
        }
        // A scalar that is fixed at zero can make a law degenerate, and the expression zero almost surely.
        let degenerate = self.problem.fixed.iter().any(|(_, value)| value == "0");
        let scaled = exact.iter().any(Matrix::is_nonzero) && !degenerate && self.rng.random();
        // This nudge shows only at the fourth step, which a form with `(2 - N)!` in it does not reach.
        let has_clauses = !self.problem.fixed.is_empty() || self.problem.range.is_some();
        if self.problem.has_steps && !has_clauses && self.blank.at_dims([1, 4, 5]).meets(condition) && self.rng.random()
        {
            return self.refute(&format!("{form} + (N - 1) (N - 2) (N - 3) {NUDGE}"));
        }
        self.refute(&if scaled { format!("(101/100) ({form})") } else { format!("{form} + {NUDGE}/7") })
    }

    /// Nothing if the clauses contradict the sizes, or the time ran out.
    pub fn judge(&mut self, statement: &str, range: Option<&str>, cross_check: bool) -> Checked<Option<Outcome>> {
        self.judge_with(statement, range, "", cross_check)
    }

    /// With a clause that follows the others.
    pub fn judge_with(
        &mut self,
        statement: &str,
        range: Option<&str>,
        last: &str,
        cross_check: bool,
    ) -> Checked<Option<Outcome>> {
        let (declarations, fixed) = (declarations(&self.problem.symbols), where_clause(&self.problem.fixed));
        let sequences = self.problem.sequences.iter().map(|sequence| &sequence.declaration).join("");
        let range = range.map(|range| format!(" if {range}")).unwrap_or_default();
        match self.log.ask(format!("{declarations}{sequences}; {statement}{fixed}{range}{last}"), cross_check)? {
            Answer::Judged(outcome) => Ok(Some(*outcome)),
            Answer::OutOfTime => Ok(None),
            Answer::Refused(message) => {
                let clash = CLASHES.iter().any(|cause| message.contains(cause));
                // Beside a scalar, nothing gives a unit vector its size.
                let clash = clash || message.contains("e_{") && self.problem.fixed.iter().any(|fixed| fixed.1 == "1");
                if clash && self.log.is_first() { Ok(None) } else { Err((Fault::Refusal, message)) }
            }
        }
    }

    /// The values at which the expression and its closed form were found equal.
    fn compare(&mut self, form: &str, condition: &str) -> Checked<Vec<Matrix>> {
        let mut dims = (1..=LARGEST).cartesian_product(1..=LARGEST + 2).collect_vec();
        dims.shuffle(&mut self.rng);
        dims.sort_by_key(|&(n, large)| n.max(large).max(3));
        let (dims, most) = if self.problem.has_steps { (STEPPED.into(), STEPPED.len()) } else { (dims, POINTS) };
        let (entries, most, repeats) =
            if self.problem.has_calculus { (Entries::Moderate, 3 * most, 2) } else { (Entries::Generic, most, 1) };
        let points = dims
            .into_iter()
            .flat_map(|dims| std::iter::repeat_n(dims, repeats))
            .map(|(n, large)| self.blank.at_dims([n, large, 5]));
        let range = self.problem.range.unwrap_or_default();
        let points = points.filter(|point| !point.misses(condition) && !point.misses(range));
        let mut values = Vec::new();
        for point in points.take(most) {
            let point = point.with_symbols(entries, &mut self.rng);
            let Some(point) = point.filter(|point| !point.misses(condition) && !point.misses(range)) else { continue };
            let expected = match point.value(&self.problem.expression) {
                Ok(expected) => expected,
                Err(Gap::Missing) if self.is_optimum() && point.meets(condition) && !condition.contains(DEFINED) => {
                    return Err((Fault::Unprinted, format!("there is none at {point}")));
                }
                Err(_) => continue,
            };
            match point.value(form) {
                Ok(found)
                    if found.minus(&expected).terms().all(|term| term.1.enclosure().is_tiny())
                        && !found.differs(&expected) =>
                {
                    values.push(expected)
                }
                Ok(found) if !found.differs(&expected) => {}
                Err(Gap::Beyond) => {}
                // A small value may be a zero of one of the form's own divisors.
                Err(Gap::Pole)
                    if point.clone().with_generic_symbols(&mut self.rng).is_some_and(|own| own.value(form).is_ok()) => {
                }
                _ => return Err((Fault::WrongForm, format!("{form} at {point}"))),
            }
        }
        Ok(values)
    }

    /// Whether the closed form must come with the conditions under which there is a minimum or a solution.
    fn is_optimum(&self) -> bool {
        self.problem.has_calculus
            && ["argmin", "min", "solve"].iter().any(|word| mentions(&self.problem.expression, word))
    }

    /// A slip in the form may change nothing, so either verdict is held against the evaluator.
    fn claim_slip(&mut self, form: &str) -> Checked {
        let slips = SLIPS
            .iter()
            .filter(|slip| mentions(form, slip.0) && !form.contains(&format!("({} in ", slip.0)))
            .collect_vec();
        let Some(slipped) = slips.choose(&mut self.rng).map(|slip| renamed(form, slip.0, slip.1)) else {
            return Ok(());
        };
        let claim = format!("claim {} = {slipped}", self.problem.expression);
        let Some(outcome) = self.judge(&claim, None, false)? else { return Ok(()) };
        match (outcome.verdict(), outcome.witness()) {
            (Verdict::Proved, _) => {
                if !self.compare(&slipped, outcome.condition().unwrap_or_default())?.is_empty() {
                    self.log.confirm("harmless slip proved");
                }
                Ok(())
            }
            (_, Some(witness)) => self.reevaluate(witness, &slipped),
            _ => Ok(()),
        }
    }

    /// An equation of a printed recursion. It may need members beyond the last.
    fn check_step(&mut self, equation: &str, condition: &str) -> Checked {
        // A step with an index of its own holds where that is `N` too.
        let is_known = |word: &str| {
            word.len() > 1
                || word.chars().all(char::is_uppercase)
                || equation.contains(&format!("({word} in "))
                || self.problem.symbols.iter().any(|symbol| symbol.name == word)
                || self.problem.sequences.iter().any(|sequence| sequence.name == word)
                || ["n", "i", "e"].contains(&word)
        };
        let own = words(equation.split(" = ").next().unwrap_or_default()).find(|word| !is_known(word));
        let runs = equation.chars().chunk_by(|letter| letter.is_alphabetic());
        let runs = runs.into_iter().map(|run| run.1.collect::<String>());
        let equation = runs.map(|run| if Some(run.as_str()) == own { "N".into() } else { run }).join("");
        let (left, right) = equation.split_once(" = ").expect("an equation");
        let longer = |symbol: &Symbol| Symbol { members: symbol.members.and(Some("N + 2")), ..symbol.clone() };
        let blank = Point { symbols: self.problem.symbols.iter().map(longer).collect(), ..self.blank.clone() };
        for (n, steps) in [(2, 1), (2, 2), (1, 3)] {
            let point = blank.at_dims([n, steps, 5]).with_generic_symbols(&mut self.rng);
            let Some(point) = point.filter(|point| !point.misses(condition)) else { continue };
            let (Ok(left), Ok(right)) = (point.value(left), point.value(right)) else { continue };
            if left.differs(&right) {
                return Err((Fault::WrongForm, format!("{equation} at n = {n}, N = {steps}")));
            }
            self.log.count("step of a printed recursion checked");
        }
        Ok(())
    }

    fn sample(&mut self, derive: &str) -> Checked<&'static str> {
        let outcome = self.judge(derive, self.problem.range, true)?;
        match outcome.as_ref().and_then(Outcome::monte_carlo).map(|check| (check.status, check)) {
            Some((Some(Agreement::Contradicts), check)) => {
                Err((Fault::WrongForm, format!("sampling contradicts: {check:?}")))
            }
            Some((Some(Agreement::Agrees), _)) => Ok("closed form checked by sampling"),
            Some((_, check)) if check.z.is_some() => Ok("closed form sampled, too noisy to tell"),
            _ => Ok("closed form not evaluated"),
        }
    }

    /// The form is claimed on its printed range, or on the one that was asked for: then it may be false outside the first.
    fn claim(&mut self, form: &str, condition: &str, is_checked: bool) -> Checked {
        let can_be_stated = !condition.is_empty() && is_about_dims(condition) && !condition.contains("!=");
        let can_be_stated = can_be_stated && self.problem.range.is_none_or(is_about_dims);
        let range = Some(condition).filter(|_| can_be_stated && self.rng.random()).or(self.problem.range);
        let Some(outcome) = self.judge(&format!("claim {} = {form}", self.problem.expression), range, false)? else {
            return Ok(());
        };
        match (outcome.verdict(), outcome.witness()) {
            (Verdict::Proved, _) if is_checked => self.log.confirm("printed form proved"),
            (Verdict::Proved, _) => self.log.count("printed form proved, but not evaluated"),
            (Verdict::Undecided, _) if range.is_some() && outcome.reason().is_some_and(is_about_existence) => {
                self.log.count("printed form not known to exist on all of a stated range");
            }
            // With the other size larger, a pseudo-inverse may have no closed form.
            (Verdict::Undecided, _)
                if self.problem.expression.contains("pinv") && !condition.is_empty() && range != Some(condition) =>
            {
                self.log.count("printed form undecided outside its branch");
            }
            (Verdict::Undecided, _) => self.log.note(UNDECIDED, outcome.reason()),
            (Verdict::Refuted, Some(witness))
                if self.is_outside(witness, condition) || has_no_value(witness) || self.has_lost_its_term(witness) =>
            {
                self.log.count("printed form refuted outside its range");
                self.reevaluate(witness, form)?;
            }
            _ => return Err((Fault::Unsettled, format!("{:?} {:?}", outcome.reason(), outcome.witness()))),
        }
        Ok(())
    }

    fn is_outside(&self, witness: &Witness, condition: &str) -> bool {
        self.at_witness(witness).is_some_and(|point| point.misses(condition))
    }

    pub fn at_witness(&self, witness: &Witness) -> Option<Point> {
        // What a witness leaves out must not matter: an index with one value, or a term that a sum skips.
        let dims = self.blank.at_dims([1; 3]).with_witness(witness).ok()?;
        let mut point = dims.clone().with_generic_symbols(&mut self.rng.clone()).unwrap_or(dims);
        // A skew matrix of size 1 is read as zero, and so is not shown.
        let skew = self.problem.symbols.iter().filter(|symbol| symbol.kind == Kind::Skew);
        point.values.extend(skew.map(|symbol| (symbol.name.clone(), Number::ZERO.into())));
        point.with_witness(witness).ok()
    }

    /// A series is stated for values at which its terms do not vanish.
    fn has_lost_its_term(&self, witness: &Witness) -> bool {
        self.problem.expression.starts_with("series") && reported(&witness.rhs).is_ok_and(|value| value.is_zero())
    }

    fn refute(&mut self, nudged: &str) -> Checked {
        let claim = format!("claim {} = {nudged}", self.problem.expression);
        let Some(outcome) = self.judge(&claim, self.problem.range, false)? else { return Ok(()) };
        if outcome.verdict() == Verdict::Undecided {
            self.log.note(UNDECIDED, outcome.reason());
            return Ok(());
        }
        let Some(witness) = outcome.witness() else {
            return Err((
                Fault::Unsettled,
                format!("the nudged form is {:?}: {:?}", outcome.verdict(), outcome.reason()),
            ));
        };
        self.log.count("nudged form refuted");
        self.reevaluate(witness, nudged)
    }

    fn reevaluate(&mut self, witness: &Witness, right: &str) -> Checked {
        if witness.lhs == witness.rhs && !has_no_value(witness) {
            return Err((Fault::WrongWitness, format!("equal sides in {witness:?}")));
        }
        let Some(point) = self.at_witness(witness) else { return Ok(()) };
        // The `if` of a sum is followed by its body, in brackets.
        let range = self.log.statement.rsplit_once(" if ").map(|parts| parts.1).filter(|range| is_balanced(range));
        let laws = self.problem.symbols.iter().filter_map(|symbol| symbol.kind.range());
        if laws.chain(range.map(String::from)).any(|range| point.misses(&range)) {
            return Err((Fault::WitnessOutside, format!("{witness:?}")));
        }
        let mut whole = true;
        for (side, stated) in [(self.problem.expression.as_str(), &witness.lhs), (right, &witness.rhs)] {
            match (point.value(side), reported(stated)) {
                (Err(Gap::Beyond), _) | (_, Err(Gap::Beyond)) => whole = false,
                (Err(_), Err(_)) => {}
                (Ok(found), Ok(stated)) if !found.differs(&stated) => {}
                _ => return Err((Fault::WrongWitness, format!("{witness:?}"))),
            }
        }
        if whole {
            self.log.confirm("witness re-evaluated")
        } else {
            self.log.count("witness skipped")
        }
        Ok(())
    }
}
