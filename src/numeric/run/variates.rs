//! Standard variates in bulk.
//!
//! Normal ones come from the Box–Muller transform, written without branches or library calls so that the compiler
//! turns it into vector instructions. That is faster than a ziggurat, and drawing is most of the work
//! at small sizes. No operation is fused, so every processor computes the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use rand::Rng;

use crate::stream::Stream;

const ONE: u64 = 1f64.to_bits();
const MANTISSA: u64 = (1 << 52) - 1;
/// How many of 64 random bits give the angle. The other 40 give the radius, which thus reaches 7.5.
const ANGLE_BITS: u32 = 24;

#[inline(always)]
pub(super) fn fill_normal(numbers: &mut [f64], stream: &mut Stream) {
    let (cosines, sines) = numbers.split_at_mut(numbers.len() / 2);
    let mut local = stream.clone();
    for bits in cosines.iter_mut() {
        *bits = f64::from_bits(local.next_u64());
    }
    if let Some(odd) = sines.get_mut(cosines.len()) {
        let bits = local.next_u64();
        *odd = on_circle(bits, radius(bits)).0;
    }
    *stream = local;
    // Two short loops keep the processor busier than one long chain of dependent steps.
    for (bits, sine) in cosines.iter().zip(sines.iter_mut()) {
        *sine = radius(bits.to_bits());
    }
    for (cosine, sine) in cosines.iter_mut().zip(sines) {
        (*cosine, *sine) = on_circle(cosine.to_bits(), *sine);
    }
}

/// Squares of uniform numbers, standardised.
#[inline(always)]
pub(super) fn fill_squared_uniform(numbers: &mut [f64], stream: &mut Stream) {
    fill_uniform(numbers, stream);
    numbers.iter_mut().for_each(|number| *number = (*number * *number - 1.0 / 3.0) * (45f64 / 4.0).sqrt());
}

/// With 32 bits each.
#[inline(always)]
pub(super) fn fill_uniform(numbers: &mut [f64], stream: &mut Stream) {
    let (low, high) = numbers.split_at_mut(numbers.len() / 2);
    fill_bits(high, stream);
    for (low, high) in low.iter_mut().zip(high.iter()) {
        *low = uniform(high.to_bits() & u64::from(u32::MAX), 32);
    }
    for high in high {
        *high = uniform(high.to_bits() >> 32, 32);
    }
}

#[inline(always)]
pub(super) fn fill_exponential(numbers: &mut [f64], stream: &mut Stream) {
    fill_bits(numbers, stream);
    for number in numbers {
        *number = -logarithm(uniform(number.to_bits() >> 13, 51));
    }
}

#[inline(always)]
pub(super) fn fill_signs(numbers: &mut [f64], stream: &mut Stream) {
    for chunk in numbers.chunks_mut(64) {
        let bits = stream.next_u64();
        for (at, number) in chunk.iter_mut().enumerate() {
            *number = f64::from_bits(ONE | (bits << (at & 63) & (1 << 63)));
        }
    }
}

#[inline(always)]
fn fill_bits(numbers: &mut [f64], stream: &mut Stream) {
    let mut local = stream.clone();
    for bits in numbers {
        *bits = f64::from_bits(local.next_u64());
    }
    *stream = local;
}

#[inline(always)]
fn radius(bits: u64) -> f64 {
    (-2.0 * logarithm(uniform(bits >> ANGLE_BITS, 64 - ANGLE_BITS))).sqrt()
}

#[inline(always)]
fn on_circle(bits: u64, radius: f64) -> (f64, f64) {
    let quarter = FRAC_PI_2 * (uniform(bits & ((1 << ANGLE_BITS) - 1), ANGLE_BITS) - 0.5);
    let (cosine, sine) = doubled(doubled(cosine_and_sine(quarter)));
    (radius * cosine, radius * sine)
}

/// The middle of one of the 2^`width` equal parts of the unit interval.
#[inline(always)]
fn uniform(part: u64, width: u32) -> f64 {
    f64::from_bits(ONE | (part << (52 - width)) | (1 << (51 - width))) - 1.0
}

/// With x = 2ᵉ m and m near 1, this is e ln 2 + 2 artanh((m − 1)/(m + 1)).
#[inline(always)]
fn logarithm(x: f64) -> f64 {
    const LEAST: u64 = FRAC_1_SQRT_2.to_bits();
    const INTEGERS: f64 = (1u64 << 52) as f64;
    let shifted = x.to_bits().wrapping_add(ONE - LEAST);
    let exponent = f64::from_bits(INTEGERS.to_bits() | (shifted >> 52)) - (INTEGERS + 1023.0);
    let mantissa = f64::from_bits((shifted & MANTISSA).wrapping_add(LEAST));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let terms = [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0, 2.0 / 11.0, 2.0 / 13.0];
    exponent * LN_2 + ratio * series(terms, ratio * ratio)
}

/// For an angle of at most π/4.
#[inline(always)]
fn cosine_and_sine(angle: f64) -> (f64, f64) {
    let even = [1.0, -1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 1.0 / 479_001_600.0];
    let odd =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0, 1.0 / 6_227_020_800.0];
    (series(even, angle * angle), angle * series(odd, angle * angle))
}

#[inline(always)]
fn doubled((cosine, sine): (f64, f64)) -> (f64, f64) {
    (1.0 - 2.0 * sine * sine, 2.0 * sine * cosine)
}

/// By Estrin's scheme, whose steps overlap.
#[inline(always)]
fn series([a, b, c, d, e, f, g]: [f64; 7], x: f64) -> f64 {
    let square = x * x;
    (a + b * x + (c + d * x) * square) + (e + f * x + g * square) * (square * square)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::Seed;

    #[test]
    fn the_transform_is_that_of_the_standard_library() {
        let mut stream = Seed(1).stream();
        let random = (0..100_000).map(|at| stream.next_u64() >> (at % 40));
        for bits in random.chain([0, u64::MAX]) {
            let radius = (-2.0 * (((bits >> 24) as f64 + 0.5) / 2f64.powi(40)).ln()).sqrt();
            let angle = std::f64::consts::TAU * (((bits & 0xff_ffff) as f64 + 0.5) / 2f64.powi(24) - 0.5);
            let (x, y) = on_circle(bits, super::radius(bits));
            assert!((x - radius * angle.cos()).hypot(y - radius * angle.sin()) < 1e-11 * radius, "{bits:x}");
        }
    }

    #[test]
    fn a_buffer_of_odd_length_is_filled_to_its_end() {
        let mut numbers = [f64::NAN; 7];
        fill_normal(&mut numbers, &mut Seed(1).stream());
        assert!(numbers.iter().all(|number| number.abs() < 7.6));
    }
}
