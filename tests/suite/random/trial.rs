//! Derives one expression with side conditions, claims its forms on several ranges, and then changes those claims in
//! ways that must not change their verdicts.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wickcheck::{Outcome, Verdict};

use super::formula::{mentions, words};
use super::gap::{Gap, both, is_undefined};
use super::log::{Answer, Checked, Fault, Log, where_clause};
use super::nested::{Problem, binds, symbols, symbols_in};
use super::oracle::Oracle;
use super::point::{Point, reported};
use super::range::Range;
use super::symbol::{Symbol, declarations};

/// A claim, or with no right side a `derive`.
#[derive(Clone)]
struct Statement {
    left: String,
    right: Option<String>,
    range: Range,
    /// Whether symbols that it does not use are declared too.
    declares_all: bool,
}

impl Statement {
    fn new(left: &str, right: Option<&str>, range: &Range) -> Self {
        Self { left: left.into(), right: right.map(String::from), range: range.clone(), declares_all: false }
    }
}

struct Judged {
    statement: Statement,
    outcome: Outcome,
}

impl Judged {
    fn condition(&self) -> &str {
        self.outcome.condition().unwrap_or_default()
    }
}

/// Hypotheses that hold everywhere, each with the symbol whose range it would state.
const TRUTHS: &[(&str, &str)] =
    &[("n >= 1", ""), ("n + N > 1", ""), ("T >= 1", ""), ("t^2 >= 0", "t"), ("b' b >= 0", "b")];

/// With one name replaced wherever it is a whole word.
pub fn renamed(text: &str, name: &str, by: &str) -> String {
    let runs = text.chars().chunk_by(|letter| letter.is_alphanumeric() || *letter == '_');
    runs.into_iter().map(|run| run.1.collect::<String>()).map(|run| if run == name { by.into() } else { run }).collect()
}

pub struct Trial<'a> {
    problem: &'a Problem,
    rng: Xoshiro256PlusPlus,
    log: &'a mut Log,
}

impl<'a> Trial<'a> {
    pub fn new(problem: &'a Problem, seed: u64, log: &'a mut Log) -> Self {
        Self { problem, rng: Xoshiro256PlusPlus::seed_from_u64(!seed), log }
    }

    pub fn run(&mut self) {
        let Problem { term, ranges: [first, second], .. } = self.problem;
        let form = self.checked(Statement::new(&term.text, None, first)).and_then(|derived| derived.outcome.value());
        self.log.count(if form.is_some() { "derived" } else { "no closed form" });
        // A closed form on a range that it was not derived for is the likeliest false claim to be proved.
        let mut claims = form.iter().cartesian_product([first, second]).collect_vec();
        claims.push((&term.careless, if self.rng.random() { first } else { second }));
        let claims = claims.into_iter().map(|(right, range)| Statement::new(&term.text, Some(right), range));
        let judged = claims.filter_map(|claim| self.checked(claim));
        let decided = judged.filter(|claim| claim.outcome.verdict() != Verdict::Undecided).collect_vec();
        let checked = self.bound_remainder();
        self.log.record(checked);
        let Some(claim) = decided.choose(&mut self.rng) else { return };
        for change in [Self::add_nothing, Self::replace_part, Self::respell, Self::spoil_assumption] {
            let checked = change(self, claim);
            self.log.record(checked);
        }
    }

    fn checked(&mut self, statement: Statement) -> Option<Judged> {
        let judged = self.judge(statement)?;
        let checked = self.check(&judged);
        self.log.record(checked);
        Some(judged)
    }

    fn symbols(&self, statement: &Statement) -> Vec<Symbol> {
        let (right, fixed) = (statement.right.as_deref().unwrap_or_default(), where_clause(&self.problem.fixed));
        symbols_in(&format!("{} {right} {fixed} {}", statement.left, statement.range.text()))
    }

    fn text(&self, statement: &Statement) -> String {
        let Statement { left, right, range, declares_all } = statement;
        let declarations = declarations(&if *declares_all { symbols() } else { self.symbols(statement) });
        let body = right.as_ref().map_or_else(|| format!("derive {left}"), |right| format!("claim {left} = {right}"));
        let body = body + &where_clause(&self.problem.fixed);
        match range.text() {
            _ if !range.is_stated() => format!("{declarations}; {body}"),
            hypotheses if range.is_assumed => format!("{declarations}; assume {hypotheses}; {body}"),
            hypotheses => format!("{declarations}; {body} if {hypotheses}"),
        }
    }

    fn oracle<'s>(&'s mut self, statement: &'s Statement, right: &str) -> Oracle<'s> {
        let blank = Point::new(&self.symbols(statement), &self.problem.fixed).bounded_by(&statement.range.text());
        Oracle::new([&statement.left, right], &statement.range, blank, &mut self.rng, self.log)
    }

    /// Nothing if it is refused, or the time ran out.
    fn judge(&mut self, statement: Statement) -> Option<Judged> {
        let checked = match self.log.ask(self.text(&statement), false) {
            Ok(Answer::Judged(outcome)) => return Some(Judged { statement, outcome: *outcome }),
            Ok(Answer::Refused(message))
                if !statement.left.contains("^T") && self.oracle(&statement, "0").has_points() =>
            {
                Err((Fault::Refusal, message))
            }
            answer => answer.map(drop),
        };
        self.log.record(checked);
        None
    }

    fn check(&mut self, judged: &Judged) -> Checked {
        let Judged { statement, outcome } = judged;
        let Some(right) = &statement.right else {
            let Some(form) = outcome.value() else { return Ok(()) };
            return self.oracle(statement, &form).check_equality(judged.condition(), false);
        };
        match outcome.verdict() {
            Verdict::Proved => {
                self.log.count("claim proved");
                self.oracle(statement, right).check_equality(judged.condition(), true)
            }
            Verdict::Refuted => {
                self.log.count("claim refuted");
                self.oracle(statement, right).check_witness(outcome.witness().expect("a witness"))
            }
            _ => {
                self.log.count("claim undecided");
                Ok(())
            }
        }
    }

    /// Adds a true hypothesis, unused symbols, or a term that exists and its negative.
    fn add_nothing(&mut self, claim: &Judged) -> Checked {
        let (mut changed, harmless) = (claim.statement.clone(), &self.problem.harmless);
        let &(truth, symbol) = TRUTHS.choose(&mut self.rng).expect("not empty");
        // A first `if` makes the dimensions that were left out part of the claim, and so does a first one on a symbol.
        let states_more = (!changed.range.is_stated() && !claim.condition().is_empty())
            || (!symbol.is_empty() && !mentions(&changed.range.text(), symbol));
        let is_fixed = |text| self.problem.fixed.iter().any(|fixed| mentions(text, &fixed.0));
        // `where` may keep a dimension from growing, or make the other size of `F` grow with it.
        let is_tied = is_fixed(harmless) || (mentions(harmless, "F") && is_fixed("n N"));
        match self.rng.random_range(0..5) {
            0 | 1 if !states_more && !is_fixed(truth) => changed.range = changed.range.and(truth),
            2 | 3 if !is_tied => changed.left = format!("{} + {harmless} - {harmless}", changed.left),
            _ => changed.declares_all = true,
        }
        let Some(changed) = self.judge(changed) else { return Ok(()) };
        self.log.count("claim with nothing added");
        self.compare(claim, &changed, None)
    }

    /// Claims that the term is its careless form up to a remainder, which the evaluator sees as a limit.
    fn bound_remainder(&mut self) -> Checked {
        let Problem { term, ranges, fixed, .. } = self.problem;
        if !fixed.is_empty() || self.rng.random_bool(0.6) {
            return Ok(());
        }
        let dim = *["n", "N", "T"].choose(&mut self.rng).expect("not empty");
        let order =
            ["1", "1/@", "@", "1/@^2", "(@ + t^2)/@^2"].choose(&mut self.rng).expect("not empty").replace('@', dim);
        let near = if self.rng.random() { term.careless.clone() } else { format!("0 {}", term.careless) };
        let (limit, is_little) =
            (format!("limit(({} - {near})/({order}), {dim})", term.text), self.rng.random_bool(0.5));
        let meant = Statement::new(&limit, Some(&format!("{} {limit}", u8::from(!is_little))), &ranges[0]);
        let right = format!("{near} + {}({order})", if is_little { "o" } else { "O" });
        let text = self.text(&Statement::new(&term.text, Some(&right), &ranges[0]));
        let Answer::Judged(outcome) = self.log.ask(format!("{text} as {dim} -> infinity"), false)? else {
            return Ok(());
        };
        let right = meant.right.clone().unwrap_or_default();
        match (outcome.verdict(), outcome.witness()) {
            (Verdict::Proved, _) => {
                self.log.count("remainder proved");
                self.oracle(&meant, &right).check_equality(outcome.condition().unwrap_or_default(), true)
            }
            (_, Some(witness)) => self.oracle(&meant, &right).check_excess(witness),
            _ => Ok(()),
        }
    }

    /// Writes a claim in a paper's notation, which must not change its verdict at all.
    fn respell(&mut self, claim: &Judged) -> Checked {
        let (text, left) = (self.text(&claim.statement), &claim.statement.left);
        let parts = self.problem.parts.iter().filter(|part| left.contains(&part.0)).collect_vec();
        let part = parts.choose(&mut self.rng).map_or(left, |part| &part.0);
        let with = |preamble: String, name: &str| {
            text.replacen(&format!("claim {left}"), &format!("{preamble}; claim {}", left.replacen(part, name, 1)), 1)
        };
        let respelt = match self.rng.random_range(0..4) {
            0 if mentions(part, "t") && !binds(part, "t") && !mentions(part, "i") => {
                with(format!("let f(w) = {}", renamed(part, "t", "w")), "(f(t))")
            }
            1 => with(format!(r#"read "\mathcal{{R}}_{{\rho}}" as {part}"#), r"(\mathcal{R}_{\rho})"),
            2 => text.replace("E[x' x]", "E_{x[n] ~ Normal}[x' x]").replace("E[(b' x)^2]", "E[(b' x)^2 \\mid b]"),
            _ => renamed(&renamed(&text, "s", r"\hat\sigma_{X,\alpha}"), "A", "W^{(1)}"),
        };
        let Answer::Judged(outcome) = self.log.ask(respelt, false)? else { return Ok(()) };
        self.log.count("claim in another notation");
        let is_same = outcome.verdict() == claim.outcome.verdict();
        if is_same {
            Ok(())
        } else {
            Err((Fault::Flip, format!("though this is {:?}: {text}", claim.outcome.verdict())))
        }
    }

    /// After an `assume` that is an error, the claim must not be judged.
    fn spoil_assumption(&mut self, claim: &Judged) -> Checked {
        if self.rng.random_bool(0.05) {
            let spoilt = self.text(&claim.statement).replace("; claim ", "; assume undeclared > 0; claim ");
            self.log.ask(spoilt, false)?;
        }
        Ok(())
    }

    fn replace_part(&mut self, claim: &Judged) -> Checked {
        let Statement { left, .. } = &claim.statement;
        let parts = self.problem.parts.iter().filter(|part| left.contains(&part.0)).collect_vec();
        // A closed form has lost a variable that `where` fixes, and a binder around it needs that.
        let is_bound = self.problem.fixed.iter().any(|fixed| binds(left, &fixed.0));
        let Some((part, size)) = parts.choose(&mut self.rng).filter(|_| !is_bound) else { return Ok(()) };
        // The part is derived with no range, and a range confines the variable of a minimiser.
        let range = claim.statement.range.text();
        if mentions(part, "argmin") && words(&range).any(|name| binds(part, name)) {
            return Ok(());
        }
        let Some(derived) = self.judge(Statement::new(part, None, &Range::default())) else { return Ok(()) };
        let Some(form) = derived.outcome.value() else { return Ok(()) };
        // A bare `I` or `0` would lose its size.
        let form = if *size == "1" { format!("({form})") } else { format!("({form} + 0 I_{size})") };
        let left = left.replacen(part, &form, 1);
        let Some(changed) = self.judge(Statement { left, ..claim.statement.clone() }) else { return Ok(()) };
        self.log.count("claim with a part replaced by its form");
        self.compare(claim, &changed, Some(derived.condition()))
    }

    /// The claims mean the same. If a part was replaced by its form, they do so only where that form holds.
    fn compare(&mut self, claim: &Judged, changed: &Judged, form_condition: Option<&str>) -> Checked {
        let (proved, refuted) = match (claim.outcome.verdict(), changed.outcome.verdict()) {
            (Verdict::Proved, Verdict::Refuted) => (claim, changed),
            (Verdict::Refuted, Verdict::Proved) => (changed, claim),
            _ => return Ok(()),
        };
        let witness = refuted.outcome.witness().expect("a witness");
        // This has the symbols of both.
        let joint = Statement {
            right: Some(format!(
                "{} + {}",
                proved.statement.left,
                claim.statement.right.as_deref().unwrap_or_default()
            )),
            ..refuted.statement.clone()
        };
        let mut oracle = self.oracle(&joint, &proved.statement.left);
        let Some(point) = oracle.completed(witness) else { return Ok(()) };
        let (lefts, stated) = (oracle.values(&point), both(reported(&witness.lhs), reported(&witness.rhs)));
        let is_same = match (form_condition, lefts) {
            (None, _) => true,
            _ if is_undefined(&stated) => false,
            (Some(condition), Ok((first, second))) => condition.is_empty() || !first.differs(&second),
            (Some(condition), Err(gap)) => condition.is_empty() && gap == Gap::Beyond,
        };
        if is_same && point.meets(proved.condition()) {
            let (verdict, before) = (claim.outcome.verdict(), self.text(&claim.statement));
            return Err((Fault::Flip, format!("at {point}, though this is {verdict:?}: {before}")));
        }
        Ok(())
    }
}

#[test]
fn opposite_verdicts_are_a_flip() {
    let (problem, mut log) = (Problem { fixed: Vec::new(), ..super::nested::problem(1) }, Log::default());
    let mut trial = Trial::new(&problem, 1, &mut log);
    let [proved, refuted] =
        ["2 t", "t^2"].map(|left| trial.judge(Statement::new(left, Some("t + t"), &Range::default())).unwrap());
    assert!(trial.compare(&proved, &proved, None).is_ok());
    for form_condition in [None, Some("")] {
        assert_eq!(trial.compare(&proved, &refuted, form_condition).unwrap_err().0, Fault::Flip);
        assert_eq!(trial.compare(&refuted, &proved, form_condition).unwrap_err().0, Fault::Flip);
    }
    assert!(trial.compare(&proved, &refuted, Some("t = 2")).is_ok());
}
