//! Short lists, each stored once and known by its number.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::algebra::Atom;
use crate::form::Letter;

pub(super) trait Item: Copy + Eq + Hash {
    /// Its number, if such items are numbered as they are made.
    fn serial(self) -> u32;
}

impl Item for u32 {
    fn serial(self) -> u32 {
        self
    }
}

impl Item for (Atom, i32) {
    fn serial(self) -> u32 {
        self.0.0
    }
}

impl Item for Letter {
    fn serial(self) -> u32 {
        0
    }
}

/// Part of a list's hash, and its number.
type Slot = (u32, u32);

const VACANT: Slot = (0, u32::MAX);

/// The recursion makes millions of them, so they lie end to end, and a new one costs no allocation.
pub(super) struct Lists<T> {
    items: Vec<T>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
    /// By item, the first lists in which it is the latest. Most new lists have a new item, so these slots are filled
    /// one after another, where a look into a large table would miss the cache.
    near: Vec<[Slot; 2]>,
    /// For all other lists, a table with open addressing that is at most half full.
    table: Vec<Slot>,
    in_table: usize,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0], near: Vec::new(), table: Vec::new(), in_table: 0 }
    }
}

impl<T: Item> Lists<T> {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn get(&self, number: u32) -> &[T] {
        &self.items[self.bounds[number as usize]..self.bounds[number as usize + 1]]
    }

    /// The next free number, if the list is new.
    pub fn number(&mut self, list: &[T]) -> u32 {
        let (hash, next) = (FxBuildHasher.hash_one(list) as u32, self.len());
        let latest = list.iter().fold(0, |latest, item| item.serial().max(latest)) as usize;
        if self.near.len() <= latest {
            self.near.resize(latest + 1, [VACANT; 2]);
        }
        if 2 * self.in_table >= self.table.len() {
            self.grow();
        }
        let Self { items, bounds, near, table, in_table } = self;
        let is_its = |slot: Slot| {
            slot == VACANT || (slot.0 == hash && items[bounds[slot.1 as usize]..bounds[slot.1 as usize + 1]] == *list)
        };
        let slot = near[latest].iter_mut().find(|slot| is_its(**slot)).unwrap_or_else(|| {
            let slot = probed(table, hash, is_its);
            *in_table += usize::from(*slot == VACANT);
            slot
        });
        if *slot == VACANT {
            *slot = (hash, u32::try_from(next + 1).expect("memory runs out before the numbers do") - 1);
            items.extend_from_slice(list);
            bounds.push(items.len());
        }
        slot.1
    }

    #[cold]
    fn grow(&mut self) {
        let wider = vec![VACANT; (2 * self.table.len()).max(16)];
        for slot in std::mem::replace(&mut self.table, wider).into_iter().filter(|&slot| slot != VACANT) {
            *probed(&mut self.table, slot.0, |other| other == VACANT) = slot;
        }
    }

    pub fn bytes(&self) -> usize {
        let growing = size_of_val(&self.items[..]) + size_of_val(&self.bounds[..]) + size_of_val(&self.near[..]);
        2 * growing + size_of_val(&self.table[..])
    }
}

fn probed(table: &mut [Slot], hash: u32, is_sought: impl Fn(Slot) -> bool) -> &mut Slot {
    let mask = table.len() - 1;
    let mut at = hash as usize & mask;
    while !is_sought(table[at]) {
        at = (at + 1) & mask;
    }
    &mut table[at]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug)]
    struct Colliding(u32);

    impl PartialEq for Colliding {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    impl Eq for Colliding {}

    impl Hash for Colliding {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    impl Item for Colliding {
        fn serial(self) -> u32 {
            self.0 % 7
        }
    }

    #[test]
    fn lists_with_one_hash_keep_their_own_numbers() {
        let (mut lists, list) = (Lists::default(), |number: u32| vec![Colliding(number); number as usize % 3 + 1]);
        for number in (0..100).chain(0..100) {
            assert_eq!((lists.number(&list(number)), lists.get(number)), (number, &list(number)[..]));
        }
    }
}
