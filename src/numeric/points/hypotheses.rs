//! Moves the free symbols of a point until the hypotheses hold, by the Gauss–Newton method with damping.
//! Rejection alone would miss an equation, or an interval that is narrow or far away.

use itertools::Itertools;

use super::parameters::Parameters;
use super::{Placement, Setting};
use crate::compile::{Compiler, NestedMeans};
use crate::model::{Comparison, NodeId, Op, Relation};
use crate::point::{Array, Point};
use crate::run::Estimator;
use crate::stream::Seed;
use crate::{Fallible, refuse};

const MOST_STEPS: usize = 100;
const MOST_HALVINGS: i32 = 40;
/// In units of the symbols' norms.
const LONGEST_STEP: f64 = 16.0;
/// The strides of the finite differences. A longer one is taken where rounding hides the shorter, as in `s - 10^12`.
const STRIDES: [f64; 5] = [1e-7, 1e-2, 1e3, 1e8, 1e13];
/// The bound on rounding is generous. This share of it is what an equation may be off by.
const SHARE_OF_ROUNDING: f64 = 0.01;
/// Steps that shrink no faster than this approach a multiple root, which is then met to half the digits only.
const SLOW_CONVERGENCE: f64 = 0.3;

const NOT_MET: &str = "no values were found that meet the conditions of `if`";

/// A hypothesis, or the equation between a dimension and its value.
struct Constraint {
    relation: Relation,
    /// The side that names no symbol, if there is one. The margin is then relative to its size.
    bound: Option<usize>,
    /// How far inside an inequality to aim. It shrinks whenever a step breaks the inequality anew.
    margin: Option<f64>,
    held: bool,
    /// Whether it must hold by no more than twice the margin.
    tight: bool,
}

/// A part of a constraint that fails, as an equation in the difference D of its sides.
enum Goal {
    /// D = 0.
    Zero,
    /// D = D', without which the sides are not ordered.
    Symmetric,
    /// V D V' = target I, for the eigenvectors in the rows of V.
    Block { vectors: Array, target: f64 },
}

impl Goal {
    /// The linear part of the equation.
    fn applied(&self, difference: &Array) -> Array {
        match self {
            Goal::Zero => difference.clone(),
            Goal::Symmetric => difference.zipped(&difference.flipped(), |a, b| a - b),
            Goal::Block { vectors, .. } => vectors.times(difference).times(&vectors.flipped()),
        }
    }

    fn residual(&self, difference: &Array) -> Vec<f64> {
        let applied = self.applied(difference);
        match *self {
            Goal::Block { target, .. } => applied.zipped(&Array::unit(applied.rows), |a, unit| a - target * unit),
            _ => applied,
        }
        .entries
    }
}

impl Constraint {
    /// What fails, given both sides and what rounding may do to their difference.
    fn goal(&mut self, sides: &[Array], tolerance: f64, depth: f64) -> Fallible<Option<Goal>> {
        let difference = difference(sides);
        let (sign, least) = match self.relation {
            Relation::Equal => return Ok((difference.peak() > tolerance).then_some(Goal::Zero)),
            _ if Goal::Symmetric.applied(&difference).peak() > 2.0 * tolerance => return Ok(Some(Goal::Symmetric)),
            Relation::Greater => (1.0, tolerance + f64::MIN_POSITIVE),
            Relation::AtLeast => (1.0, -tolerance),
            Relation::AtMost => (-1.0, -tolerance),
            Relation::Less => (-1.0, tolerance + f64::MIN_POSITIVE),
        };
        let Some((values, vectors)) = difference.mapped(|entry| sign * entry).eigen() else { return refuse(NOT_MET) };
        let mut sizes = self.bound.into_iter().chain([0, 1]).map(|side| sides[side].peak());
        let size = sizes.find(|&size| size > 0.0).unwrap_or(1.0);
        let (holds, margin) = (values[0] >= least, self.margin.get_or_insert(depth * size));
        if std::mem::replace(&mut self.held, holds) && !holds {
            *margin /= 10.0;
        }
        let margin = margin.max(4.0 * least);
        let count = values.iter().take_while(|&&value| value < margin).count().max(1);
        let vectors = Array::tabulate(count, vectors.rows, |row, col| vectors.entry(col, row));
        let is_loose = self.tight && values[0] > 2.0 * margin + tolerance;
        Ok((!holds || is_loose).then_some(Goal::Block { vectors, target: sign * margin }))
    }
}

fn difference(sides: &[Array]) -> Array {
    sides[0].zipped(&sides[1], |left, right| left - right)
}

/// Zero where the change may be all rounding, as in the trace of a projection.
fn slope(before: &Array, after: &Array, stride: f64) -> Array {
    let change = after.zipped(before, |after, before| after - before);
    let is_rounding = change.peak() <= 32.0 * f64::EPSILON * before.peak();
    change.mapped(|entry| if is_rounding { 0.0 } else { entry / stride })
}

struct Solver<'a> {
    setting: &'a Setting<'a>,
    /// Both sides of each constraint.
    sides: Estimator,
    spent: f64,
}

/// The goals of one step, each with the number of its constraint.
type Goals = Vec<(usize, Goal)>;

impl Setting<'_> {
    /// The dimensions stay as they are, so a value of `where` that one of them has is a constraint too.
    pub(super) fn meet_hypotheses(&self, point: &mut Point, placement: Placement) -> Fallible<()> {
        let (model, hypotheses) = (&self.statement.model, &self.statement.hypotheses);
        let dims = model.dims.iter().zip(&point.dims).filter_map(|(dim, &size)| Some((dim.value?, size))).collect_vec();
        if hypotheses.is_empty() && dims.is_empty() {
            return Ok(());
        }
        let mut compiler = Compiler::new(model, &point.dims, NestedMeans::Refuse, self.budget);
        let (mut outputs, mut ordered) = (Vec::new(), Vec::new());
        for &Comparison { left, relation, right } in hypotheses {
            for side in [left, right] {
                if relation == Relation::Equal || !compiler.packs {
                    outputs.push(compiler.unbiased(side)?);
                } else {
                    let side = compiler.unbiased_pair(side)?;
                    outputs.push(compiler.program.embedded(side));
                    ordered.extend(side.im.and(outputs.last().copied()));
                }
            }
        }
        for &(value, size) in &dims {
            let (value, size) = (compiler.unbiased(value)?, compiler.program.number(size as f64));
            outputs.extend([value, compiler.program.packed(size.into(), compiler.packs)]);
        }
        // Each complex side of an inequality must be Hermitian, and not just their difference.
        outputs.extend(ordered.into_iter().flat_map(|side| [side, compiler.program.transpose(side)]));
        let sides = Estimator::of_means(compiler.program, &outputs, self.budget)?;
        if sides.is_sampled() {
            return refuse("an expectation stands where a plain value is needed");
        }
        let is_bound = |&side: &NodeId| {
            !model.needed(&[side]).into_iter().any(|node| matches!(model.node(node).op, Op::Symbol(_) | Op::Member(..)))
        };
        let stated = hypotheses
            .iter()
            .map(|&Comparison { left, relation, right }| (relation, [left, right].iter().position(is_bound)));
        let all = stated.chain(std::iter::repeat((Relation::Equal, None))).take(outputs.len() / 2).enumerate();
        let constraints = all.map(|(at, (relation, bound))| Constraint {
            relation,
            bound,
            margin: None,
            held: false,
            tight: placement.tight == Some(at),
        });
        let mut solver = Solver { setting: self, sides, spent: 0.0 };
        let result = solver.solve(point, &mut constraints.collect_vec(), placement);
        self.spent.set(self.spent.get() + solver.spent);
        result
    }
}

impl Solver<'_> {
    fn solve(&mut self, point: &mut Point, constraints: &mut [Constraint], placement: Placement) -> Fallible<()> {
        let (mut parameters, mut lengths) = (None, Vec::new());
        for number in 0..MOST_STEPS {
            let sides = self.evaluate(point)?;
            let goals = self.goals(point, &sides, constraints, placement.depth)?;
            if goals.is_empty() {
                let is_slow = matches!(lengths[..], [.., before, last] if last > SLOW_CONVERGENCE * before);
                let is_singular = parameters.is_some_and(|moved: Parameters| !moved.are_proper(self.setting, point));
                return if is_slow || is_singular { refuse(NOT_MET) } else { Ok(()) };
            }
            let symbols = || self.sides.sources().sorted_by_key(|source| (source.symbol, source.member));
            let from = parameters.take().unwrap_or_else(|| Parameters::new(self.setting, point, symbols()));
            let seed = placement.seed.named("hypotheses").child(number as u64);
            let (to, length) = self.step(point, &from, &sides, &goals, seed)?;
            to.apply(self.setting, point)?;
            parameters = Some(to);
            // Only the last approach to an equation counts.
            let is_final = length < 1e-4 && goals.iter().all(|goal| matches!(goal.1, Goal::Zero));
            if is_final { lengths.push(length) } else { lengths.clear() }
        }
        refuse(NOT_MET)
    }

    fn spend(&mut self, cost: f64) -> Fallible<()> {
        self.spent += cost;
        if self.spent > self.setting.most_cost {
            return refuse("meeting the conditions of `if` costs too much at these sizes");
        }
        Ok(())
    }

    fn evaluate(&mut self, point: &Point) -> Fallible<Vec<Array>> {
        self.spent += self.sides.cost(0);
        Ok(self.sides.estimate(point, Seed(0), 0)?.values)
    }

    /// What fails, and with it the equations that hold, so that a step keeps to them.
    fn goals(&mut self, point: &Point, sides: &[Array], constraints: &mut [Constraint], depth: f64) -> Fallible<Goals> {
        if !sides.iter().all(Array::all_finite) {
            return refuse(NOT_MET);
        }
        self.spent += 4.0 * self.sides.cost(0);
        let (rounding, mut goals, mut kept) = (self.sides.rounding(point, Seed(0), 0)?, Vec::new(), Vec::new());
        for (at, constraint) in constraints.iter_mut().enumerate() {
            let tolerance = SHARE_OF_ROUNDING * (rounding[2 * at].peak() + rounding[2 * at + 1].peak());
            match constraint.goal(&sides[2 * at..], if tolerance.is_finite() { tolerance } else { 0.0 }, depth)? {
                Some(goal) => goals.push((at, goal)),
                None if constraint.relation == Relation::Equal => kept.push((at, Goal::Zero)),
                None => {}
            }
        }
        if !goals.is_empty() {
            goals.extend(kept);
        }
        Ok(goals)
    }

    /// The parameters after the shortest step that meets the linearised goals, halved until it helps, and its length.
    fn step(
        &mut self,
        point: &Point,
        from: &Parameters,
        sides: &[Array],
        goals: &Goals,
        seed: Seed,
    ) -> Fallible<(Parameters, f64)> {
        let residuals =
            |sides: &[Array]| goals.iter().map(|(at, goal)| goal.residual(&difference(&sides[2 * at..]))).collect_vec();
        let start = residuals(sides);
        let rows: usize = start.iter().map(Vec::len).sum();
        let count = from.direction_count(rows);
        self.spend((rows * rows) as f64 * 0.1 * (rows + count) as f64 + count as f64 * self.sides.cost(0))?;
        self.setting.budget.admit(32 * (rows + from.len()) * (rows + count))?;
        let directions = from.directions(rows, seed);
        let blocks = self.jacobian(point, from, sides, goals, &directions)?;
        // Each goal is measured by the length of the step that it needs.
        let weight = |block: &Array| {
            let norms = block.entries.chunks(count.max(1)).map(|row| row.iter().fold(0.0, |sum: f64, &a| sum.hypot(a)));
            Some(norms.fold(0.0, f64::max).recip()).filter(|weight| weight.is_finite()).unwrap_or(0.0)
        };
        let weights = blocks.iter().map(weight).collect_vec();
        let weighted = |parts: Vec<Vec<f64>>, cols: usize| {
            let entries = parts.into_iter().zip(&weights).flat_map(|(part, w)| part.into_iter().map(move |a| a * w));
            Array { rows, cols, entries: entries.collect() }
        };
        let (jacobian, residual) =
            (weighted(blocks.into_iter().map(|block| block.entries).collect(), count), weighted(start, 1));
        let distance = residual.frobenius();
        if distance == 0.0 {
            return refuse(NOT_MET);
        }
        let damping = (1e-4 * distance.min(1.0).powi(2)).max(1e-12);
        let gram = jacobian.gram().zipped(&Array::unit(rows), |entry, unit| entry + damping * unit);
        let step = gram.solved(&residual).flipped().times(&jacobian);
        let (length, step) = (step.frobenius(), step.times(&directions));
        let mut trial = point.clone();
        for factor in (0..MOST_HALVINGS).map(|halvings| (LONGEST_STEP / length).min(1.0) * 0.5f64.powi(halvings)) {
            let to = from.moved(&step.entries, -factor);
            to.apply(self.setting, &mut trial)?;
            let after = weighted(residuals(&self.evaluate(&trial)?), 1);
            // Far from the goal, rounding hides the progress of even the longest step.
            if after.all_finite() && (after.frobenius() < distance || after.frobenius() == distance && length > 1e9) {
                return Ok((to, factor * length));
            }
        }
        refuse(NOT_MET)
    }

    /// For each goal, the slopes of its residuals along the directions. The sides are differenced apart, since a large
    /// one would hide the change in the other.
    fn jacobian(
        &mut self,
        point: &Point,
        from: &Parameters,
        sides: &[Array],
        goals: &Goals,
        directions: &Array,
    ) -> Fallible<Vec<Array>> {
        if directions.rows == 0 {
            return refuse(NOT_MET);
        }
        let (mut blocks, mut trial) = (vec![None::<Array>; goals.len()], point.clone());
        for stride in STRIDES {
            let mut slopes = vec![Vec::new(); goals.len()];
            for direction in directions.entries.chunks(directions.cols) {
                from.moved(direction, stride).apply(self.setting, &mut trial)?;
                let moved = self.sides.estimate(&trial, Seed(0), 0)?.values;
                let changes = moved.iter().zip(sides).map(|(after, before)| slope(before, after, stride)).collect_vec();
                for (slopes, (at, goal)) in slopes.iter_mut().zip(goals) {
                    slopes.extend(goal.applied(&difference(&changes[2 * at..])).entries);
                }
            }
            let mut all_found = true;
            for ((block, entries), (at, goal)) in blocks.iter_mut().zip(slopes).zip(goals) {
                let slopes = Array { rows: directions.rows, cols: entries.len() / directions.rows, entries };
                if block.as_ref().is_none_or(|block| block.peak() == 0.0) {
                    *block = Some(slopes.flipped().mapped(|slope| if slope.is_finite() { slope } else { 0.0 }));
                }
                let least = 1e-12 * sides[2 * at].peak();
                let is_met = goal.residual(&difference(&sides[2 * at..])).iter().all(|entry| entry.abs() <= least);
                all_found &= is_met || block.as_ref().is_some_and(|block| block.peak() > 0.0);
            }
            if all_found {
                break;
            }
        }
        Ok(blocks.into_iter().flatten().collect())
    }
}
