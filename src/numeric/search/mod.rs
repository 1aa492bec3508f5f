//! The search for a counterexample, over sizes and over the scale of each symbol.
//!
//! Many points are screened cheaply, the smallest and roundest first. The search then climbs from the tightest of
//! them, and gives more samples to those that noise leaves open.

mod gap;
mod measurement;
mod order;
mod probe;
mod proposals;
mod strict;
mod witness;

use itertools::Itertools;

use self::measurement::Measurement;
use self::probe::{Candidate, Prober};
use self::proposals::{Proposals, SMALL_POINTS};
use self::strict::exact_equality;
use super::points::Setting;
use super::stream::Seed;
use super::{Fallible, Sampling, attempted};
use crate::budget::Budget;
use crate::model::Statement;
use crate::point::{Array, Point};

/// The most points and the most cost for the first screening, and for the climb.
const SCREENING: (usize, f64) = (3000, 3e8);
const CLIMB: (usize, f64) = (2000, 1.5e8);
/// How many open points get more samples, and at what cost in all, round by round.
const REFINEMENTS: [(usize, f64); 2] = [(16, 1.5e8), (3, 2e8)];
const FAILURE_COST: f64 = 2e5;
/// What it may cost to make one point meet the hypotheses.
const HYPOTHESES_COST: f64 = 2e7;
const FEWEST_POINTS: usize = 4;
const CLIMBERS: usize = 4;
const SCREENING_SAMPLES: u64 = 1024;
/// With fewer points evaluated, if more were tried, surviving says too little.
const FEWEST_EVALUATED: usize = 20;

#[derive(Clone, Debug)]
pub enum Search {
    Survived {
        /// The points tried, and the tolerance.
        summary: String,
    },
    Counterexample {
        point: Point,
        /// The sides are packed if the model packs its values.
        left: Array,
        right: Array,
        summary: String,
    },
    Undecided(String),
}

pub fn search(statement: &Statement, sampling: &Sampling, budget: &Budget) -> Search {
    let setting = Setting::new(statement, &statement.range, budget).limited_to(HYPOTHESES_COST).varying_laws();
    let seed = Seed(sampling.seed).named("search");
    let mut searcher = Searcher {
        setting: &setting,
        proposals: Proposals::new(&setting, seed.child(0)),
        prober: Prober::new(&setting, seed.child(1)),
        samples: sampling.samples,
        kept: Vec::new(),
        tried: 0,
        obstacle: None,
    };
    match searcher.run() {
        Ok(Some(Search::Counterexample { point, left, right, summary })) => {
            let summary = [summary].into_iter().chain(setting.chosen_laws(&point)).join("; ");
            Search::Counterexample { point, left, right, summary }
        }
        Ok(Some(found)) => found,
        Ok(None) => searcher.conclusion(),
        Err(failure) => Search::Undecided(failure.into()),
    }
}

struct Searcher<'a> {
    setting: &'a Setting<'a>,
    proposals: Proposals<'a>,
    prober: Prober<'a>,
    samples: Option<u64>,
    /// The points at which the sides have values.
    kept: Vec<(Candidate, Measurement)>,
    tried: usize,
    /// Why the first point that could not be evaluated could not.
    obstacle: Option<String>,
}

impl Searcher<'_> {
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
            // Where even the smallest sizes are costly, a few points are worth more than the allowance.
            // Where it is still unspent after many points, larger ones can be afforded.
            let needed = number < SMALL_POINTS && self.kept.len() < FEWEST_POINTS;
            let share = if needed {
                8.0
            } else if number < SCREENING.0 / 2 {
                1.0 / 40.0
            } else {
                1.0 / 4.0
            };
            if self.prober.spent > SCREENING.1 * f64::max(share, 1.0) {
                break;
            }
            let candidate = self.proposals.fresh(number);
            if let Some(found) = self.visit(candidate, share * SCREENING.1)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn climb(&mut self) -> Fallible<Option<Search>> {
        let ranked =
            (0..self.kept.len()).sorted_by(|&a, &b| self.kept[b].1.tightness.total_cmp(&self.kept[a].1.tightness));
        let starts = ranked.filter(|&at| self.kept[at].1.has_slope());
        let mut climbers = starts.unique_by(|&at| self.kept[at].0.point.dims.clone()).take(CLIMBERS).collect_vec();
        let end = self.prober.spent + CLIMB.1;
        for turn in (0..climbers.len()).cycle().take(CLIMB.0) {
            let (candidate, next) = (self.proposals.near(&self.kept[climbers[turn]].0), self.kept.len());
            if let Some(found) = self.visit(candidate, CLIMB.1 / 20.0)? {
                return Ok(Some(found));
            }
            let height = self.kept[climbers[turn]].1.tightness;
            if self.kept.get(next).is_some_and(|(_, new)| new.tightness > height && new.has_slope()) {
                climbers[turn] = next;
            }
            if self.prober.spent > end {
                break;
            }
        }
        Ok(None)
    }

    fn refine(&mut self) -> Fallible<Option<Search>> {
        let mut open = (0..self.kept.len()).collect_vec();
        for (count, cost) in REFINEMENTS {
            open.retain(|&at| self.kept[at].1.is_open());
            open.sort_by(|&a, &b| self.kept[b].1.z.total_cmp(&self.kept[a].1.z));
            // Points with heavy tails look the worst, and must not crowd out those that more samples would settle.
            let (heavy, light): (Vec<usize>, Vec<usize>) =
                open.iter().partition(|&&at| self.kept[at].1.obstacle.is_some());
            open = heavy.into_iter().take(count.div_ceil(4)).chain(light).take(count).collect();
            for &at in &open {
                let (candidate, measurement) = &mut self.kept[at];
                let affordable = (cost / open.len() as f64 / measurement.sample_cost) as u64;
                let samples = self.samples.unwrap_or(affordable).max(measurement.samples);
                if let Ok(new) = attempted(self.prober.read(&candidate.point, samples))? {
                    *measurement = new;
                    if let Some(found) = self.prober.confirm(candidate, measurement)? {
                        return Ok(Some(found));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Screens a point, unless it is known or costs more than `limit`.
    fn visit(&mut self, candidate: Fallible<Candidate>, limit: f64) -> Fallible<Option<Search>> {
        self.prober.spent += self.setting.spent.take();
        let most = self.samples.unwrap_or(u64::MAX).min(SCREENING_SAMPLES);
        let allotted =
            candidate.and_then(|candidate| Ok((self.prober.allot(&candidate.point, most, limit)?, candidate)));
        let (samples, candidate) = match attempted(allotted)? {
            Ok((Some(samples), candidate)) => (samples, candidate),
            Ok((None, _)) => return Ok(None),
            Err(reason) => return Ok(self.hindered(reason)),
        };
        self.tried += 1;
        let measurement = match attempted(self.prober.read(&candidate.point, samples))? {
            Ok(measurement) => measurement,
            Err(reason) => return Ok(self.hindered(reason)),
        };
        let found = match exact_equality(self.setting, &candidate.point) {
            None => self.prober.confirm(&candidate, &measurement)?,
            equality => equality,
        };
        self.kept.push((candidate, measurement));
        Ok(found)
    }

    fn hindered(&mut self, reason: String) -> Option<Search> {
        self.prober.spent += FAILURE_COST;
        self.obstacle.get_or_insert(reason);
        None
    }

    fn conclusion(&self) -> Search {
        let evaluated = self.kept.iter().filter(|(_, measurement)| measurement.obstacle.is_none()).collect_vec();
        let (count, tried) = (evaluated.len(), self.tried);
        if count >= FEWEST_EVALUATED.min(tried.div_ceil(2)).max(tried / 20).max(1) {
            return Search::Survived { summary: summary(&evaluated, tried) };
        }
        let unreliable = self.kept.iter().find_map(|(_, measurement)| measurement.obstacle);
        let obstacle = unreliable.or(self.obstacle.as_deref()).unwrap_or("the sizes are too large");
        Search::Undecided(match count {
            0 => format!("no point could be evaluated: {obstacle}"),
            _ => format!("only {count} of {tried} points could be evaluated: {obstacle}"),
        })
    }
}

fn summary(evaluated: &[&(Candidate, Measurement)], tried: usize) -> String {
    let points = match (evaluated.len(), tried) {
        (1, 1) => "1 point".into(),
        (count, tried) if count == tried => format!("{count} points"),
        (count, tried) => format!("the {count} of {tried} points that could be evaluated"),
    };
    let largest = evaluated.iter().flat_map(|(candidate, _)| &candidate.point.dims).max();
    let sizes = largest.map_or(String::new(), |largest| format!(", with dimensions up to {largest}"));
    let tolerance = match evaluated.iter().map(|(_, measurement)| measurement.samples).minmax().into_option() {
        Some((least, most @ 1..)) if least < most => format!("6 or more standard errors of {least} to {most} samples"),
        Some((_, samples @ 1..)) => format!("6 or more standard errors of {samples} samples"),
        _ => "a relative 1e-9, plus rounding".into(),
    };
    format!("no counterexample at {points}{sizes}; the tolerance is {tolerance}")
}
