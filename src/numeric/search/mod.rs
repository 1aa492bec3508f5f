//! The search for a counterexample, over sizes and over the scale of each symbol.
//!
//! Many points are screened cheaply, the smallest and roundest first. The search then climbs from the tightest of
//! them, and gives more samples to those that noise leaves open.

mod gap;
mod probe;
mod proposals;

use itertools::Itertools;

use self::probe::{Candidate, Prober, Reading};
use self::proposals::Proposals;
use super::points::Setting;
use super::stream::Seed;
use super::{Fallible, Sampling, attempted};
use crate::budget::Budget;
use crate::model::{Array, Point, Statement};

/// The most points and the most cost for the first screening, and for the climb.
const SCREENING: (usize, f64) = (3000, 3e8);
const CLIMB: (usize, f64) = (2000, 1.5e8);
/// How many open points get more samples, and at what cost in all, round by round.
const REFINEMENTS: [(usize, f64); 2] = [(16, 1.5e8), (3, 2e8)];
const CLIMBERS: usize = 4;
const SCREENING_SAMPLES: u64 = 1024;
/// With fewer points evaluated, if more were tried, surviving says too little.
const FEWEST_EVALUATED: usize = 20;

#[derive(Clone, Debug)]
pub(crate) enum Search {
    Survived {
        /// The points tried, and the tolerance.
        summary: String,
    },
    Counterexample {
        point: Point,
        /// The false link, from 0.
        step: usize,
        left: Array,
        right: Array,
        summary: String,
    },
    Undecided(String),
}

pub(crate) fn search(statement: &Statement, sampling: &Sampling, budget: &Budget) -> Search {
    let setting = Setting::new(statement, &statement.range, budget);
    let seed = Seed(sampling.seed).named("search");
    let mut hunt = Hunt {
        proposals: Proposals::new(&setting, seed.child(0)),
        prober: Prober::new(&setting, seed.child(1)),
        samples: sampling.samples,
        kept: Vec::new(),
        tried: 0,
        obstacle: None,
    };
    match hunt.run() {
        Ok(Some(found)) => found,
        Ok(None) => hunt.conclusion(),
        Err(failure) => Search::Undecided(failure.into()),
    }
}

struct Hunt<'a> {
    proposals: Proposals<'a>,
    prober: Prober<'a>,
    samples: Option<u64>,
    /// The points that could be evaluated.
    kept: Vec<(Candidate, Reading)>,
    tried: usize,
    /// Why the first point that could not be evaluated could not.
    obstacle: Option<String>,
}

impl Hunt<'_> {
    fn run(&mut self) -> Fallible<Option<Search>> {
        for phase in [Self::screen, Self::climb, Self::refine] {
            if let Some(found) = phase(self)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn screen(&mut self) -> Fallible<Option<Search>> {
        for number in 0..SCREENING.0 {
            let candidate = self.proposals.fresh(number);
            // Where even the smallest sizes are costly, a few points are worth more than the allowance.
            let limit = if self.kept.len() < FEWEST_EVALUATED { SCREENING.1 } else { SCREENING.1 / 40.0 };
            if let Some(found) = self.visit(candidate, limit)? {
                return Ok(Some(found));
            }
            if self.prober.spent > SCREENING.1 * if self.kept.len() < FEWEST_EVALUATED { 8.0 } else { 1.0 } {
                break;
            }
        }
        Ok(None)
    }

    fn climb(&mut self) -> Fallible<Option<Search>> {
        let ranked =
            (0..self.kept.len()).sorted_by(|&a, &b| self.kept[b].1.tightness.total_cmp(&self.kept[a].1.tightness));
        // Where the sides are equal, as at zero, there is no slope to climb.
        let starts = ranked.filter(|&at| self.kept[at].1.tightness.abs() > 1e-9);
        let mut climbers = starts.unique_by(|&at| self.kept[at].0.point.dims.clone()).take(CLIMBERS).collect_vec();
        let end = self.prober.spent + CLIMB.1;
        for turn in (0..climbers.len()).cycle().take(CLIMB.0) {
            let (candidate, next) = (self.proposals.near(&self.kept[climbers[turn]].0), self.kept.len());
            if let Some(found) = self.visit(candidate, CLIMB.1 / 20.0)? {
                return Ok(Some(found));
            }
            let height = self.kept[climbers[turn]].1.tightness;
            if self.kept.get(next).is_some_and(|(_, new)| new.tightness > height && new.tightness.abs() > 1e-9) {
                climbers[turn] = next;
            }
            if self.prober.spent > end {
                break;
            }
        }
        Ok(None)
    }

    fn refine(&mut self) -> Fallible<Option<Search>> {
        let mut open = self.kept.iter().filter(|(_, reading)| reading.is_open()).cloned().collect_vec();
        for (count, cost) in REFINEMENTS {
            open.sort_by(|a, b| b.1.z.total_cmp(&a.1.z));
            open.truncate(count);
            let share = cost / open.len() as f64;
            for (candidate, reading) in &mut open {
                let samples = self.samples.unwrap_or((share / reading.sample_cost) as u64).max(SCREENING_SAMPLES);
                if let Ok(new) = attempted(self.prober.read(&candidate.point, samples))? {
                    *reading = new;
                    if let Some(found) = self.prober.confirm(candidate, reading)? {
                        return Ok(Some(found));
                    }
                }
            }
            open.retain(|(_, reading)| reading.is_open());
        }
        Ok(None)
    }

    /// Screens a point, unless it is known or costs more than `limit`.
    fn visit(&mut self, candidate: Fallible<Candidate>, limit: f64) -> Fallible<Option<Search>> {
        let candidate = match attempted(candidate)? {
            Ok(candidate) => candidate,
            Err(reason) => return Ok(self.hindered(reason, 3e5)),
        };
        let samples = self.samples.map_or(SCREENING_SAMPLES, |samples| samples.clamp(256, SCREENING_SAMPLES));
        match attempted(self.prober.is_worthwhile(&candidate.point, samples, limit))? {
            Ok(true) => self.tried += 1,
            Ok(false) => return Ok(None),
            Err(reason) => return Ok(self.hindered(reason, 3e5)),
        }
        let reading = match attempted(self.prober.read(&candidate.point, samples))? {
            Ok(reading) => reading,
            Err(reason) => return Ok(self.hindered(reason, 0.0)),
        };
        let found = self.prober.confirm(&candidate, &reading)?;
        match reading.doubt {
            Some(doubt) => self.obstacle = self.obstacle.take().or(Some(doubt.into())),
            None => self.kept.push((candidate, reading)),
        }
        Ok(found)
    }

    fn hindered(&mut self, reason: String, cost: f64) -> Option<Search> {
        self.prober.spent += cost;
        self.obstacle.get_or_insert(reason);
        None
    }

    fn conclusion(&self) -> Search {
        let (evaluated, tried) = (self.kept.len(), self.tried);
        if evaluated == 0 || evaluated < FEWEST_EVALUATED.min(tried.div_ceil(2)).max(tried / 20) {
            let obstacle = self.obstacle.as_deref().unwrap_or("the sizes are too large");
            return Search::Undecided(match tried {
                0 => format!("no point could be evaluated: {obstacle}"),
                _ => format!("only {evaluated} of {tried} points could be evaluated: {obstacle}"),
            });
        }
        let points = if evaluated == 1 { "1 point".into() } else { format!("{evaluated} points") };
        let largest = self.kept.iter().flat_map(|(candidate, _)| &candidate.point.dims).max();
        let sizes = largest.map_or(String::new(), |largest| format!(" with dimensions up to {largest}"));
        let tolerance = match self.kept.iter().map(|(_, reading)| reading.samples).max() {
            Some(samples @ 1..) => format!("about 6 standard errors, from at least {samples} samples at each"),
            _ => "a relative 1e-9, plus rounding".into(),
        };
        let skipped = if tried > evaluated { format!(" ({} more could not be evaluated)", tried - evaluated) } else { String::new() };
        Search::Survived { summary: format!("no counterexample at {points}{sizes}{skipped}; the tolerance is {tolerance}") }
    }
}
