//! Claims bounds and rates of a mixed expression, true and false ones, and holds each verdict against the evaluator.

use rand::RngExt;
use rand::seq::IndexedRandom;
use wickcheck::{Outcome, Verdict, Witness};

use super::evaluate::{Notes, Scope};
use super::examine::Examination;
use super::formula::{mentions, read};
use super::gap::Found;
use super::growth::Growth;
use super::log::{Checked, Fault};
use super::number::Number;
use super::point::{Entries, Point};
use super::symbol::{Kind, Marginal};

/// The dimensions `n` and `N` at which a proof is tried, each with small entries and with larger ones.
const DIMS: [[usize; 2]; 4] = [[1, 1], [2, 1], [1, 3], [2, 2]];

/// How the evaluator finds a claim at a point. Nothing if it cannot tell, or a side does not exist.
type Truth<'t> = &'t dyn Fn(&Point) -> Option<bool>;

fn leading_term(point: &Point, text: &str) -> Found<Option<(i32, Number)>> {
    Scope::new(point, Growth::Held, &Notes::default()).leading_term(&read(text), "T")
}

impl Examination<'_> {
    /// The expression is at most `greater`. A twin with a small change may be true or false.
    pub fn bound(&mut self, greater: &str) -> Checked {
        let lesser = self.problem.expression.as_str();
        let twins = [
            ("<", greater.into()),
            (">=", greater.into()),
            ("<=", format!("(99/100) ({greater})")),
            ("<=", format!("({greater})/n")),
        ];
        let twin = twins.choose(&mut self.rng).expect("not empty").clone();
        for (relation, right) in [("<=", greater.into()), twin] {
            let truth = |point: &Point| point.related(lesser, relation, &right).ok();
            let Some(outcome) = self.judge(&format!("claim {lesser} {relation} {right}"), self.problem.range, false)?
            else {
                return Ok(());
            };
            self.hold(&outcome, &truth, ["bound proved and evaluated", "witness of a bound re-evaluated"])?;
        }
        Ok(())
    }

    /// Against the power of `T` that the expression has at a generic point, and against one beside that.
    pub fn order(&mut self) -> Checked {
        let left = self.problem.expression.as_str();
        let generic = self.blank.at_dims([2, 2, 5]).with_generic_symbols(&mut self.rng);
        let usual = generic.and_then(|point| leading_term(&point, left).ok()?).map_or(0, |term| term.0);
        for power in [usual, usual + self.rng.random_range(-1..=1)] {
            let relation = *["lesssim", "lesssim", "asymp", "gtrsim", "~"].choose(&mut self.rng).expect("not empty");
            let truth = |point: &Point| match (leading_term(point, left).ok()?, relation) {
                (None, _) => Some(relation == "lesssim"),
                (Some((found, _)), "lesssim") => Some(found <= power),
                (Some((found, _)), "gtrsim") => Some(found >= power),
                (Some((found, _)), _) if found != power => Some(false),
                (Some((_, leading)), "asymp") => Some(leading.sign().ok()?.is_gt()),
                (Some((_, leading)), _) => {
                    let excess = leading - Number::ONE;
                    (excess.is_zero() || excess.is_nonzero()).then(|| excess.is_zero())
                }
            };
            let claim = format!("claim {left} {relation} T^({power})");
            let Some(outcome) = self.judge_with(&claim, self.problem.range, " as T -> infinity", false)? else {
                return Ok(());
            };
            self.hold(&outcome, &truth, ["mixed rate proved and evaluated", "witness of a mixed rate re-evaluated"])?;
        }
        Ok(())
    }

    fn hold(&mut self, outcome: &Outcome, truth: Truth, events: [&'static str; 2]) -> Checked {
        let (is_checked, event) = match (outcome.verdict(), outcome.witness()) {
            (Verdict::Proved, _) => (self.hold_proof(outcome.condition().unwrap_or_default(), truth)?, events[0]),
            (_, Some(witness)) => (self.hold_witness(witness, truth)?, events[1]),
            _ => {
                self.log.count("bound or rate undecided");
                return Ok(());
            }
        };
        if is_checked {
            self.log.confirm(event)
        } else {
            self.log.count("bound or rate not evaluated")
        }
        Ok(())
    }

    /// Whether some point could be evaluated.
    fn hold_proof(&mut self, condition: &str, truth: Truth) -> Checked<bool> {
        let mut is_checked = false;
        // Below its generic rank, `pinv` is outside the claim.
        let has_pinv = mentions(&self.log.statement, "pinv");
        // A Poisson law has a rate of 0 only in the limit, and a claim need not hold there.
        let rates = self.problem.symbols.iter().filter_map(|symbol| match &symbol.kind {
            Kind::Independent(Marginal::Poisson, rate) => Some(format!(", {} > 0", rate[0])),
            _ => None,
        });
        let hypotheses = self.hypotheses() + &rates.collect::<String>();
        for (at, [n, large]) in DIMS.into_iter().chain(DIMS).enumerate() {
            let entries = if at < DIMS.len() && !has_pinv { Entries::Small } else { Entries::Spread };
            let point = self.blank.at_dims([n, large, 5]).with_symbols(entries, &mut self.rng);
            let Some(point) = point.filter(|point| point.meets(&hypotheses) && point.meets(condition)) else {
                continue;
            };
            match truth(&point) {
                Some(false) => return Err((Fault::FalseProof, format!("at {point}"))),
                found => is_checked |= found.is_some(),
            }
        }
        Ok(is_checked)
    }

    fn hold_witness(&mut self, witness: &Witness, truth: Truth) -> Checked<bool> {
        let Some(point) = self.at_witness(witness) else { return Ok(false) };
        match truth(&point) {
            _ if point.misses(&self.hypotheses()) => Err((Fault::WitnessOutside, format!("{witness:?}"))),
            Some(true) => Err((Fault::WrongWitness, format!("{witness:?}"))),
            found => Ok(found.is_some()),
        }
    }

    /// The stated range, and what the laws ask of their arguments.
    fn hypotheses(&self) -> String {
        let laws = self.problem.symbols.iter().filter_map(|symbol| symbol.kind.range());
        laws.chain(self.problem.range.map(String::from)).collect::<Vec<_>>().join(", ")
    }
}
