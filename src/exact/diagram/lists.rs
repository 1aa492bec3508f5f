//! Short lists, each stored once and known by its number.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// The recursion makes millions of them, so they lie end to end, and a new one costs no allocation.
pub(super) struct Lists<T> {
    items: Vec<T>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
    /// A table with open addressing, at most half full: part of a list's hash, and its number.
    slots: Vec<(u32, u32)>,
}

const VACANT: u32 = u32::MAX;

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0], slots: Vec::new() }
    }
}

impl<T: Copy + Eq + Hash> Lists<T> {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn get(&self, number: u32) -> &[T] {
        &self.items[self.bounds[number as usize]..self.bounds[number as usize + 1]]
    }

    /// The next free number, if the list is new.
    pub fn number(&mut self, list: &[T]) -> u32 {
        if 2 * self.len() >= self.slots.len() {
            self.grow();
        }
        let hash = FxBuildHasher.hash_one(list) as u32;
        let at = self.slot(hash, |number| self.get(number) == list);
        if self.slots[at].1 == VACANT {
            self.slots[at] = (hash, u32::try_from(self.len()).expect("memory runs out before the numbers do"));
            self.items.extend_from_slice(list);
            self.bounds.push(self.items.len());
        }
        self.slots[at].1
    }

    /// That of the list sought, or the vacant one where it belongs.
    fn slot(&self, hash: u32, is_sought: impl Fn(u32) -> bool) -> usize {
        let (mask, mut at) = (self.slots.len() - 1, hash as usize);
        loop {
            match self.slots[at & mask] {
                (known, number) if number == VACANT || (known == hash && is_sought(number)) => return at & mask,
                _ => at += 1,
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        let wider = vec![(0, VACANT); (2 * self.slots.len()).max(16)];
        for slot in std::mem::replace(&mut self.slots, wider).into_iter().filter(|slot| slot.1 != VACANT) {
            let at = self.slot(slot.0, |_| false);
            self.slots[at] = slot;
        }
    }

    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&self.items[..]) + size_of_val(&self.bounds[..])) + size_of_val(&self.slots[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_with_one_hash_keep_their_own_numbers() {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        struct Colliding(u32);
        impl Hash for Colliding {
            fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
        }
        let (mut lists, list) = (Lists::default(), |number: u32| vec![Colliding(number); number as usize % 3 + 1]);
        for number in (0..100).chain(0..100) {
            assert_eq!((lists.number(&list(number)), lists.get(number)), (number, &list(number)[..]));
        }
    }
}
