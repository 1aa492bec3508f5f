//! The places along an axis at which a curve is evaluated, and the poles between them.

use itertools::Itertools;

use super::Sample;

/// Enough for a smooth line.
const MOST_PLACES: usize = 241;
/// Each step keeps two thirds of the interval.
const SEARCH_STEPS: usize = 40;
/// A peak this many times higher than the grid saw is a pole.
const BLOW_UP: f64 = 1e4;
const NEAR_POLE: usize = 4;
/// A dimension that is nearer than this to a whole number is one.
const WHOLE: f64 = 1e-10;

/// A dimension or scalar, and the interval over which it varies.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// In any spelling.
    pub name: String,
    /// The first value.
    pub low: f64,
    /// The last value.
    pub high: f64,
    /// Whether the places are spread evenly in their logarithm.
    pub log: bool,
}

impl Sweep {
    pub(super) fn places(&self, whole: bool) -> Result<Vec<f64>, String> {
        let Self { name, low, high, log } = self;
        if whole && (*low < 1.0 || low.fract() != 0.0 || high.fract() != 0.0) {
            return Err(format!("`{name}` is a dimension, so it runs between positive whole numbers"));
        }
        if *log && *low <= 0.0 {
            return Err(format!("on a logarithmic axis `{name}` must start above 0"));
        }
        if whole && high - low < MOST_PLACES as f64 {
            return Ok((*low as i64..=*high as i64).map(|place| place as f64).collect());
        }
        let between = |share: f64| if *log { low * (high / low).powf(share) } else { low + (high - low) * share };
        let places = (0..MOST_PLACES).map(|at| between(at as f64 / (MOST_PLACES - 1) as f64));
        Ok(places.map(|place| if whole { place.round() } else { place.clamp(*low, *high) }).dedup().collect())
    }
}

/// Between each two places, the first at which a dimension that depends on the sweep is whole, if there is one.
pub(super) fn where_whole(places: &[f64], size: impl Fn(f64) -> Option<f64>) -> Option<Vec<f64>> {
    let is_whole = |place: f64| size(place).is_some_and(|size| (size - size.round()).abs() < WHOLE);
    let mut found = Vec::from_iter(places.first().copied().filter(|&first| is_whole(first)));
    for (&(mut near), &(mut far)) in places.iter().tuple_windows() {
        let Some((from, to)) = size(near).zip(size(far)) else { continue };
        let sign = (to - from).signum();
        let goal = (sign * from + WHOLE).floor() + 1.0;
        if goal > sign * to + WHOLE {
            continue;
        }
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = (near + far) / 2.0;
            *(if sign * size(middle)? < goal { &mut near } else { &mut far }) = middle;
        }
        found.extend([(far * 1e9).round() / 1e9, far].into_iter().find(|&place| is_whole(place)));
    }
    (!found.is_empty()).then_some(found)
}

/// Breaks the line at each pole that the places stepped over. A pole shows as a peak, which is then climbed.
pub(super) fn break_at_poles(samples: &mut Vec<Sample>, whole: bool, value: impl Fn(f64) -> Option<f64>) {
    let height = |sample: &Sample| sample.exact.map(f64::abs);
    let is_peak = |at: usize| {
        let around = [at.checked_sub(1), Some(at + 1)].map(|other| other.and_then(|other| samples.get(other)));
        let here = height(&samples[at]);
        here.is_some() && around[0].is_none_or(|s| height(s) < here) && around[1].is_none_or(|s| height(s) <= here)
    };
    let poles = (0..samples.len()).filter(|&at| is_peak(at)).filter_map(|at| {
        let ends = (samples[at.saturating_sub(1)].x, samples[(at + 1).min(samples.len() - 1)].x);
        pole_between(ends, whole, height(&samples[at])? * BLOW_UP, &value)
    });
    for x in poles.collect_vec() {
        if let Err(at) = samples.binary_search_by(|sample| sample.x.total_cmp(&x)) {
            samples.insert(at, Sample { x, ..Sample::default() });
        }
    }
    for gap in samples.iter().positions(|sample| sample.exact.is_none() && !whole).collect_vec() {
        let near = samples.iter_mut().take(gap + NEAR_POLE + 1).skip(gap.saturating_sub(NEAR_POLE));
        near.for_each(|sample| sample.near_pole = true);
    }
}

fn pole_between(ends: (f64, f64), whole: bool, limit: f64, value: impl Fn(f64) -> Option<f64>) -> Option<f64> {
    let (mut low, mut high) = ends;
    for _ in 0..SEARCH_STEPS {
        let third = (high - low) / 3.0;
        let places = if whole { [(low + third).floor(), (high - third).ceil()] } else { [low + third, high - third] };
        let places = if places == [low, high] { [(low + high) / 2.0; 2].map(f64::round) } else { places };
        let heights = places.map(|place| value(place).map_or(f64::INFINITY, f64::abs));
        if let Some(at) = heights.iter().position(|&height| height > limit) {
            return Some(places[at]);
        }
        if places[0] == places[1] {
            break;
        }
        if heights[0] < heights[1] { low = places[0] } else { high = places[1] }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gaps(high: f64, whole: bool, value: fn(f64) -> f64) -> Vec<f64> {
        let value = |x| Some(value(x)).filter(|y| y.is_finite());
        let places = Sweep { name: "t".to_owned(), low: 1.0, high, log: false }.places(whole).unwrap();
        let mut samples = places.iter().map(|&x| Sample { x, exact: value(x), ..Sample::default() }).collect();
        break_at_poles(&mut samples, whole, value);
        samples.iter().filter(|sample| sample.exact.is_none()).map(|sample| (sample.x * 1e3).round() / 1e3).collect()
    }

    #[test]
    fn poles_between_places_are_found_whether_or_not_the_sign_changes() {
        assert_eq!(gaps(4.0, false, |x| 1.0 / (x - 1.337) + 1.0 / (x - 3.111).powi(2)), [1.337, 3.111]);
        assert_eq!(gaps(5000.0, true, |x| 1.0 / (x - 1234.0)), [1234.0]);
    }

    #[test]
    fn a_peak_or_a_root_is_no_pole() {
        assert_eq!(gaps(4.0, false, |x| (x - 3.0) / (0.01 + (x - 2.004).powi(2))), [0.0; 0]);
    }
}
