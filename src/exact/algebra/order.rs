//! Sorting and sifting for long forms, where comparing whole items would take most of the time.

/// The positions of `count` sequences of numbers in lexicographic order, equal ones by position. `key` gives a sequence's
/// number at some depth, and `end` past its last. Only ties are looked at again.
pub fn lexicographic_order(count: usize, end: u64, key: impl Fn(usize, usize) -> u64) -> Vec<usize> {
    let mut keyed: Vec<_> = (0..count).map(|at| (end, at)).collect();
    let mut ties = vec![(0..count, 0)];
    while let Some((range, depth)) = ties.pop() {
        let (mut start, tied) = (range.start, &mut keyed[range]);
        tied.iter_mut().for_each(|item| item.0 = key(item.1, depth));
        tied.sort_unstable_by_key(|item| item.0);
        for alike in tied.chunk_by_mut(|a, b| a.0 == b.0) {
            if alike[0].0 == end {
                alike.sort_unstable();
            } else if alike.len() > 1 {
                ties.push((start..start + alike.len(), depth + 1));
            }
            start += alike.len();
        }
    }
    keyed.into_iter().map(|item| item.1).collect()
}

/// Each item once, in order.
pub fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}

/// The same for numbers. A long form names the same few atoms and letters again and again, so they are ticked off.
pub fn distinct_numbers(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    const FEW: usize = 64;
    let mut all = Vec::with_capacity(FEW / 4);
    numbers.for_each(|number| all.push(number));
    let range = all.iter().max().map_or(0, |&largest| u64::from(largest) + 1);
    if all.len() < FEW || range > 4 * all.len() as u64 {
        return distinct(all.into_iter());
    }
    let mut is_seen = vec![false; range as usize];
    all.iter().for_each(|&number| is_seen[number as usize] = true);
    (0..).zip(is_seen).filter_map(|(number, is_seen)| is_seen.then_some(number)).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let words = (0..4).flat_map(|length| (0..length).map(|_| [3, 1, 2]).multi_cartesian_product()).collect_vec();
        let words = words.iter().rev().chain(&words).collect_vec();
        let order = lexicographic_order(words.len(), 0, |at, depth| words[at].get(depth).copied().unwrap_or(0));
        assert_eq!(order, (0..words.len()).sorted_by_key(|&at| words[at]).collect_vec());
    }

    #[test]
    fn many_numbers_are_sifted_like_few() {
        assert_eq!(distinct_numbers((0..200).map(|number| 9 - number % 4 * 3)), [0, 3, 6, 9]);
        assert_eq!(distinct_numbers([u32::MAX, 7].repeat(100).into_iter()), [7, u32::MAX]);
    }
}
