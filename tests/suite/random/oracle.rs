//! Holds a proof, a closed form or a witness against the values of the sides as they are written.

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use wickcheck::Witness;

use super::condition::{DEFINED, FULL_RANK, HELD_FIXED, is_about_dims};
use super::evaluate::{Notes, Scope};
use super::formula::{Formula, mentions, read};
use super::gap::{Found, Gap, both, is_undefined};
use super::growth::Growth;
use super::log::{Checked, Fault, Log};
use super::matrix::Matrix;
use super::point::{Entries, Point, reported};
use super::range::Range;
use super::symbol::Symbol;

/// At how many points a result is evaluated.
const POINTS: usize = 12;
/// So many points in a row at which a side does not exist show that it exists nowhere at that dimension.
const TRIES: usize = 16;

pub struct Oracle<'a> {
    sides: [Formula; 2],
    range: &'a Range,
    /// With no values yet.
    blank: Point,
    rng: &'a mut Xoshiro256PlusPlus,
    log: &'a mut Log,
}

fn fault<T>(fault: Fault, point: &Point, found: &Found<(Matrix, Matrix)>) -> Checked<T> {
    let sides = found.as_ref().map_or_else(|gap| format!("{gap:?}"), |(left, right)| format!("{left} against {right}"));
    Err((fault, format!("at {point}: {sides}")))
}

fn differ(found: &Found<(Matrix, Matrix)>) -> bool {
    found.as_ref().is_ok_and(|(left, right)| left.differs(right))
}

impl<'a> Oracle<'a> {
    pub fn new(
        sides: [&str; 2],
        range: &'a Range,
        blank: Point,
        rng: &'a mut Xoshiro256PlusPlus,
        log: &'a mut Log,
    ) -> Self {
        Self { sides: sides.map(read), range, blank, rng, log }
    }

    fn noted(&self, point: &Point, growth: Growth) -> (Found<(Matrix, Matrix)>, Notes) {
        let notes = Notes::default();
        let [left, right] = self.sides.each_ref().map(|side| Scope::new(point, growth, &notes).value(side));
        // Growth by zeros breaks a hypothesis such as `tr(A) = n`.
        let is_broken = notes.has_grown.get() && self.range.ties_a_size();
        (if is_broken { Err(Gap::Beyond) } else { both(left, right) }, notes)
    }

    pub fn values(&self, point: &Point) -> Found<(Matrix, Matrix)> {
        self.noted(point, Growth::Held).0
    }

    /// At the same point, but for generic values of the symbols whose range is not stated.
    fn generic_values(&mut self, point: &Point) -> Found<(Matrix, Matrix)> {
        let point = self.range.varied(point, Entries::Generic, self.rng).ok_or(Gap::Beyond)?;
        self.values(&point)
    }

    /// Whether an argument of `pinv` has less than its generic rank here.
    fn loses_rank(&mut self, point: &Point) -> bool {
        let rank = |point: &Point| self.noted(point, Growth::Held).1.rank.get();
        let generic = point.clone().with_generic_symbols(&mut self.rng.clone());
        generic.is_some_and(|generic| rank(point) < rank(&generic))
    }

    /// Points of the range with the same dimensions.
    fn neighbours(&mut self, point: &Point) -> Vec<Point> {
        (0..TRIES).filter_map(|_| self.range.point(point, Entries::Spread, self.rng)).collect()
    }

    /// Each with whether it is a special one.
    fn points(&mut self) -> Vec<(Point, bool)> {
        let entries = [Entries::Spread, Entries::Small].into_iter().cycle().take(2 * POINTS);
        let points = entries.filter_map(|entries| {
            let dims = self.range.dims(&self.blank, self.rng)?;
            Some((self.range.point(&dims, entries, self.rng)?, entries == Entries::Small))
        });
        points.take(POINTS).collect()
    }

    pub fn has_points(&mut self) -> bool {
        !self.points().is_empty()
    }

    /// The sides were proved equal, or the second was derived from the first, under this printed condition.
    pub fn check_equality(&mut self, condition: &str, is_claim: bool) -> Checked {
        let mut is_confirmed = false;
        for (point, is_special) in self.points() {
            let (found, notes) = self.noted(&point, Growth::Held);
            match &found {
                Ok(_) if differ(&found) => self.check_difference(&point, is_special, condition, is_claim)?,
                Ok(_) if notes.has_grown.get() && !condition.contains(HELD_FIXED) && point.meets(condition) => {
                    let found = self.noted(&point, Growth::Free).0;
                    // A hypothesis may itself hold a trace fixed.
                    let is_bound =
                        |symbol: &Symbol| symbol.rows != "1" && !symbol.is_random() && self.range.states(symbol);
                    if differ(&found) && !is_special && !point.symbols.iter().any(is_bound) {
                        return fault(Fault::Unprinted, &point, &found);
                    }
                }
                Err(Gap::Pole | Gap::Missing) if is_claim => self.check_existence(&point, condition)?,
                Err(Gap::Pole | Gap::Missing) if !is_special => self.check_form_exists(&point, condition)?,
                _ => {}
            }
            is_confirmed |= found.is_ok();
            self.log.count(match found {
                Ok(_) => "points: both sides evaluated",
                Err(Gap::Beyond) => "points: skipped",
                Err(_) => "points: a side does not exist",
            });
        }
        if is_confirmed {
            self.log.confirm("proof or form evaluated")
        } else {
            self.log.count("proof or form with no point evaluated")
        }
        Ok(())
    }

    /// Whether a proof may leave out the points that miss this printed clause, though both sides exist there.
    fn may_narrow(&self, clause: &str) -> bool {
        let is_open = |symbol: &Symbol| mentions(clause, &symbol.name) && !self.range.states(symbol);
        clause.ends_with(FULL_RANK) || self.blank.symbols.iter().any(is_open)
    }

    fn check_difference(&mut self, point: &Point, is_special: bool, condition: &str, is_claim: bool) -> Checked {
        let counts = |clause: &str| !is_claim || self.may_narrow(clause);
        if point.meets_those(condition, counts) != Some(true) {
            return Ok(());
        }
        let (found, generic) = (self.values(point), self.generic_values(point));
        let kind = if self.loses_rank(point) {
            // Below its generic rank `pinv` is like an inverse that does not exist, but that must be said.
            if !is_about_dims(condition) {
                return Ok(());
            }
            Fault::Unprinted
        } else if !point.misses(condition) {
            match generic {
                Ok(_) if !differ(&generic) => Fault::Unprinted,
                _ if is_claim => Fault::FalseProof,
                _ => Fault::WrongForm,
            }
        } else if self.range.is_stated() {
            Fault::Narrowed
        } else if is_special || is_undefined(&generic) {
            // A side exists at a dimension only if it does for generic values.
            return Ok(());
        } else {
            Fault::DroppedDimension
        };
        fault(kind, point, &found)
    }

    /// A side of a proved claim does not exist here.
    fn check_existence(&mut self, point: &Point, condition: &str) -> Checked {
        if !self.range.is_stated() && (!point.meets(condition) || condition.contains(DEFINED)) {
            return Ok(());
        }
        let (found, generic) = (self.values(point), self.generic_values(point));
        let counts = match (&found, generic) {
            (Err(Gap::Missing), Err(Gap::Missing)) => {
                point.meets_those(condition, |own| own.ends_with(FULL_RANK)) == Some(true)
            }
            (_, Err(Gap::Pole | Gap::Missing)) => {
                let others = self.neighbours(point);
                others.len() > TRIES / 2 && others.iter().all(|other| is_undefined(&self.generic_values(other)))
            }
            _ => false,
        };
        match () {
            _ if !counts => Ok(()),
            _ if !self.range.is_stated() => fault(Fault::Unprinted, point, &found),
            _ if point.misses(condition) => fault(Fault::Narrowed, point, &found),
            _ => fault(Fault::Nonexistent, point, &found),
        }
    }

    /// Where an expression has a value for generic symbols, so must its closed form.
    fn check_form_exists(&mut self, point: &Point, condition: &str) -> Checked {
        let exists = Scope::new(point, Growth::Held, &Notes::default()).value(&self.sides[0]).is_ok();
        if exists && point.meets(condition) && is_undefined(&self.generic_values(point)) && !self.loses_rank(point) {
            return fault(Fault::WrongForm, point, &self.values(point));
        }
        Ok(())
    }

    /// A witness may leave out names that do not matter to it. They get values that meet the hypotheses, if any are found.
    pub fn completed(&mut self, witness: &Witness) -> Option<Point> {
        let points = (0..TRIES).filter_map(|_| {
            let dims = self.range.dims(&self.blank, self.rng).unwrap_or_else(|| self.blank.at_dims([1; 3]));
            let dims = dims.with_witness(witness).ok()?;
            let range = self.range.point(&dims, Entries::Spread, self.rng);
            range.or_else(|| Range::default().point(&dims, Entries::Spread, self.rng))?.with_witness(witness).ok()
        });
        let hypotheses = self.range.text();
        points.find_or_first(|point| point.meets(&hypotheses))
    }

    pub fn check_witness(&mut self, witness: &Witness) -> Checked {
        let Some(point) = self.completed(witness) else {
            self.log.count("witness skipped");
            return Ok(());
        };
        let (found, stated) = (self.values(&point), both(reported(&witness.lhs), reported(&witness.rhs)));
        let is_given = |name: &str| witness.at.iter().any(|given| given.0 == name);
        let is_complete = |clause: &str| {
            let names = point.values.keys();
            names.filter(|name| mentions(clause, name)).all(|name| is_given(name))
        };
        let hypotheses = self.range.text();
        if point.meets_those(&hypotheses, is_complete) == Some(false) {
            return fault(Fault::WitnessOutside, &point, &found);
        }
        let is_right = match (&found, &stated) {
            (_, Ok((left, right))) if left.minus(right).is_zero() => Some(false),
            (Err(Gap::Beyond), _) | (_, Err(Gap::Beyond)) => None,
            _ if !point.meets(&hypotheses) => None,
            (Ok(found), Ok(stated)) => {
                Some(!found.0.differs(&stated.0) && !found.1.differs(&stated.1) && !found.0.minus(&found.1).is_zero())
            }
            (Ok(_), Err(_)) => (!self.loses_rank(&point)).then_some(false),
            // The values that were added may be the cause.
            (Err(_), Ok(_)) => point.symbols.iter().all(|symbol| is_given(&symbol.name)).then_some(false),
            (Err(_), Err(_)) if self.is_left_out(&point) => return fault(Fault::LeftOutWitness, &point, &found),
            (Err(_), Err(_)) => Some(true),
        };
        if is_right.is_some() {
            self.log.confirm("witness re-evaluated")
        } else {
            self.log.count("witness skipped")
        }
        if is_right == Some(false) {
            return fault(Fault::WrongWitness, &point, &found)
                .map_err(|(kind, text)| (kind, format!("{text}, not {witness:?}")));
        }
        Ok(())
    }

    /// The sides are the limit of a remainder over its order and what that was claimed to be, and it was refuted.
    pub fn check_excess(&mut self, witness: &Witness) -> Checked {
        let Some(point) = self.completed(witness).filter(|point| point.meets(&self.range.text())) else {
            return Ok(());
        };
        let found = self.values(&point);
        match found {
            Err(Gap::Beyond) => self.log.count("witness skipped"),
            _ => self.log.confirm("witness of a remainder re-evaluated"),
        }
        match &found {
            Ok((left, right)) if left.minus(right).is_zero() => fault(Fault::WrongWitness, &point, &found),
            _ => Ok(()),
        }
    }

    /// Whether a side's not existing here is no reason to refute the claim.
    fn is_left_out(&mut self, point: &Point) -> bool {
        let is_missing =
            |side| matches!(Scope::new(point, Growth::Held, &Notes::default()).value(side), Err(Gap::Missing));
        let others = match self.sides.iter().any(is_missing) {
            true => (0..TRIES).filter_map(|_| self.range.varied(point, Entries::Spread, self.rng)).collect(),
            false => self.neighbours(point),
        };
        others.iter().any(|other| self.values(other).is_ok())
    }
}
