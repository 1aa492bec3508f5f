//! A real law for each `Noise` and `Any`: the moments that are symbols, and what the law leaves unknown.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::Setting;
use super::values::orthonormal_columns;
use crate::compile::{OpenLaw, Source};
use crate::model::{Law, NodeId, Op, Symbol, SymbolId};
use crate::point::{Array, Point};
use crate::quadrature::{Recurrence, Tails};
use crate::stream::Seed;
use crate::{Fallible, refuse};

/// With no weight, these give the values -1 and 1, -1/2 and 2, -1/3 and 3, and -1/10 and 10.
const SKEWS: [f64; 6] = [0.0, 0.0, 0.0, 1.5, 8.0 / 3.0, 9.9];
const WEIGHTS: [f64; 10] = [0.0, 0.0, 0.0, 0.8, 1.0, 2.0, 3.0, 8.0, 24.0, 99.0];
const RESTS: [f64; 4] = [0.0, 0.0, 1.0, 3.0];
/// The share of a standard deviation that the jumps of `Any` may have. It leaves room for the stride of a derivative.
const JUMP_SHARE: f64 = 0.9;

impl Setting<'_> {
    /// Gives each moment that is a plain free symbol a value that a real law can have.
    pub(super) fn choose_moments(&self, point: &mut Point, seed: Seed) -> Fallible<()> {
        self.set_moments(point, seed, false)
    }

    /// Completes the laws once the fixed symbols are settled. The point is refused if some moments are those of no law.
    pub(super) fn complete_laws(&self, point: &mut Point, seed: Seed) -> Fallible<()> {
        self.set_moments(point, seed, true)?;
        let model = &self.statement.model;
        for (id, symbol) in self.symbols().filter(|(_, symbol)| is_open(symbol)) {
            let seed = seed.named("law").named(&symbol.name.ascii);
            let tails = self.tails(seed);
            if self.varies_laws {
                let is_vector = matches!(symbol.law, Some(Law::Any { .. }));
                let rotation = is_vector.then(|| rotation(point.symbols[id.0][0].rows, seed));
                point.symbols.resize(2 * model.symbols.len(), Vec::new());
                point.symbols[OpenLaw::of(model, id).tails.symbol.0] =
                    [tails.to_array()].into_iter().chain(rotation).collect();
            }
            for source in self.distinct_laws(id, point) {
                match &symbol.law {
                    Some(Law::Noise { moments, unknown }) => {
                        self.extend_moments(point, source, moments, unknown, tails)?
                    }
                    &Some(Law::Any { covariance, jumps: Some(jumps), .. }) if !self.varies_laws => {
                        self.choose_jumps(point, source, covariance, jumps, seed)?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A search tries light, heavy, skewed and two-point laws. Else the law is skewed, and has no rare value.
    fn tails(&self, seed: Seed) -> Tails {
        let mut stream = seed.stream();
        let sign = if stream.random() { 1.0 } else { -1.0 };
        if self.varies_laws {
            let mut among = |values: &[f64]| values.choose(&mut stream).copied().unwrap_or(0.0);
            return Tails { skew: sign * among(&SKEWS), weight: among(&WEIGHTS), rest: among(&RESTS) };
        }
        let mut typical = || f64::from(stream.random_range(5..=8)) / 10.0;
        Tails { skew: sign * typical(), weight: typical(), rest: 0.5 }
    }

    /// To `repair` is to change only what no law can have, and no hypothesis names.
    fn set_moments(&self, point: &mut Point, seed: Seed, repair: bool) -> Fallible<()> {
        let (model, mut taken) = (&self.statement.model, Vec::new());
        let is_bound = |id| {
            let sides = self.statement.hypotheses.iter().flat_map(|hypothesis| [hypothesis.left, hypothesis.right]);
            sides.chain(model.dims.iter().filter_map(|dim| dim.value)).any(|node| model.names(node, id))
        };
        let plain = |node: NodeId| match model.node(node).op {
            Op::Symbol(id) if self.is_free(Source { symbol: id, member: 0 }) && !(repair && is_bound(id)) => Some(id),
            _ => None,
        };
        for (owner, symbol) in self.symbols() {
            let Some(Law::Noise { moments, .. }) = &symbol.law else { continue };
            if moments.iter().all(|&moment| plain(moment).is_none()) {
                continue;
            } else if let Some(variance) = plain(moments[0]) {
                point.symbols[variance.0][0] = point.symbols[variance.0][0].mapped(f64::abs);
            }
            let (source, tails) = (Source { symbol: owner, member: 0 }, self.tails(seed.named(&symbol.name.ascii)));
            let value = |point: &Point, node| Ok(self.argument(point, source, node)?.map(|value| value.entries[0]));
            let variance: Fallible<_> = value(point, moments[0]);
            let Some(mut recurrence) = variance?.and_then(|variance| Recurrence::new(&[variance])) else { continue };
            for &moment in &moments[1..] {
                let is_new = !repair && plain(moment).is_some_and(|id| !taken.contains(&id));
                if !is_new && value(point, moment)?.is_some_and(|value| recurrence.accept(value)) {
                    continue;
                }
                let Some(id) = plain(moment) else { break };
                point.symbols[id.0][0] = Array::filled(1, 1, recurrence.extend(tails));
                taken.push(id);
            }
        }
        Ok(())
    }

    /// The given moments. There are none if they are random.
    fn recurrence(&self, point: &Point, source: Source, moments: &[NodeId]) -> Fallible<Option<Recurrence>> {
        let values: Vec<_> = moments.iter().map(|&moment| self.argument(point, source, moment)).try_collect()?;
        let Some(values) = values.iter().map(|value| Some(value.as_ref()?.entries[0])).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let name = &self.statement.model.symbol(source.symbol).name.ascii;
        Recurrence::new(&values)
            .map_or_else(|| refuse(format!("no real law has the moments of `{name}` here")), |r| Ok(Some(r)))
    }

    fn extend_moments(
        &self,
        point: &mut Point,
        source: Source,
        moments: &[NodeId],
        unknown: &[SymbolId],
        tails: Tails,
    ) -> Fallible<()> {
        let Some(mut recurrence) = self.recurrence(point, source, moments)? else { return Ok(()) };
        for &symbol in unknown {
            let given = self.given.get(&Source { symbol, member: source.member }).map(|given| given.entries[0]);
            if given.is_some_and(|given| !recurrence.accept(given)) {
                return refuse(format!("no real law has this `{}`", self.statement.model.symbol(symbol).name.ascii));
            }
            let moment = Array::filled(1, 1, given.unwrap_or_else(|| recurrence.extend(tails)));
            point.symbols[symbol.0].iter_mut().skip(source.member).for_each(|member| member.clone_from(&moment));
        }
        Ok(())
    }

    /// The root of the covariance times a contraction. Only zero is sure to fit a covariance that varies.
    fn choose_jumps(
        &self,
        point: &mut Point,
        source: Source,
        covariance: Option<NodeId>,
        jumps: SymbolId,
        seed: Seed,
    ) -> Fallible<()> {
        let Array { rows, cols, .. } = point.symbols[jumps.0][0];
        let is_shared = self.distinct_laws(source.symbol, point).count() > point.symbols[jumps.0].len();
        let covariance = covariance.map_or(Ok(Some(Array::unit(rows))), |node| self.argument(point, source, node))?;
        let mut stream = seed.named("jumps").stream();
        // Jumps that lean one way give a third moment that a sample can see.
        let leaning = Array::tabulate(rows, cols, |_, col| {
            (0.5 + stream.sample::<f64, _>(StandardNormal)) * if col < rows { 1.0 } else { 0.25 }
        });
        let norm = leaning.singular_values().first().copied().unwrap_or(f64::INFINITY);
        let contraction = leaning.mapped(|entry| JUMP_SHARE * entry / norm);
        let value = covariance.filter(|_| !is_shared).map(|covariance| covariance.root(false).times(&contraction));
        let value = value.unwrap_or_else(|| Array::filled(rows, cols, 0.0));
        point.symbols[jumps.0].iter_mut().skip(source.member).for_each(|member| member.clone_from(&value));
        Ok(())
    }

    /// In words, the laws that a search has chosen at a point.
    pub fn chosen_laws(&self, point: &Point) -> Vec<String> {
        let model = &self.statement.model;
        let described = |(id, symbol): (SymbolId, &Symbol)| {
            let (source, name) = (Source { symbol: id, member: 0 }, &symbol.name.ascii);
            let chosen = point.symbols.get(OpenLaw::of(model, id).tails.symbol.0)?;
            let (recurrence, known, subject) = match symbol.law.as_ref()? {
                Law::Noise { moments, .. } if symbol.index.is_none() => {
                    let is_one = symbol.shape.is_scalar() && symbol.members.is_none();
                    let subject = if is_one { format!("`{name}`") } else { format!("each entry of `{name}`") };
                    (self.recurrence(point, source, moments).ok()??, moments.len(), subject)
                }
                Law::Any { .. } => {
                    let (rotation, rows) = (&chosen[1], chosen[1].entries.chunks(chosen[1].cols).map(listed));
                    let turned = format!("[[{}]] times ", rows.format("], ["));
                    let turned = if *rotation == Array::unit(rotation.rows) { "" } else { &turned };
                    let subject =
                        format!("`{name}`, standardised, is {turned}a vector of independent entries, each of which");
                    (Recurrence::new(&[1.0])?, 1, subject)
                }
                _ => return None,
            };
            let table = recurrence.atoms(OpenLaw::atoms(known), Some(Tails::from_array(&chosen[0])))?;
            let (values, probabilities) = table.entries.split_at(table.cols);
            let count = probabilities.iter().filter(|&&probability| probability > 0.0).count();
            let (values, probabilities) = (listed(&values[..count]), listed(&probabilities[..count]));
            Some(format!("{subject} takes the values {values} with the probabilities {probabilities}"))
        };
        self.symbols().filter(|(_, symbol)| is_open(symbol)).filter_map(described).collect()
    }
}

fn is_open(symbol: &Symbol) -> bool {
    matches!(symbol.law, Some(Law::Noise { .. } | Law::Any { .. }))
}

/// An orthogonal matrix that makes the entries of a vector depend on each other. Half the time, and above size 8, it is
/// the identity.
fn rotation(size: usize, seed: Seed) -> Array {
    let mut stream = seed.named("rotation").stream();
    if size == 1 || size > 8 || stream.random() {
        return Array::unit(size);
    }
    orthonormal_columns(&Array::tabulate(size, size, |_, _| stream.sample(StandardNormal)))
}

/// To four digits.
fn listed(numbers: &[f64]) -> String {
    numbers.iter().map(|number| format!("{number:.3e}").parse().unwrap_or(*number)).join(", ")
}
