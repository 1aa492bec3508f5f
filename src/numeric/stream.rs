//! Seeds, and the random streams that they start.

use rand::SeedableRng;
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub(super) type Stream = Xoshiro256PlusPlus;

/// A place in a tree of independent streams, so that no draw depends on the order in which work is done.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seed(pub u64);

impl Seed {
    pub fn child(self, number: u64) -> Seed {
        Seed(scrambled(scrambled(self.0) ^ number))
    }

    pub fn named(self, name: &str) -> Seed {
        name.bytes().fold(self.child(u64::MAX), |seed, byte| seed.child(byte.into()))
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

fn scrambled(bits: u64) -> u64 {
    rand::Rng::next_u64(&mut SplitMix64::seed_from_u64(bits))
}
