//! Rotations of a closed word.

use super::{Letter, Word};

/// Where the lexicographically least rotation starts, in linear time.
pub fn least_rotation<T: Ord>(cycle: &[T]) -> usize {
    let length = cycle.len();
    // In a short word the least item is often alone, and finding it takes no branch that is hard to predict.
    if (1..=16).contains(&length) {
        let start = (1..length).fold(0, |least, at| if cycle[at] < cycle[least] { at } else { least });
        if cycle.iter().filter(|&item| *item == cycle[start]).count() == 1 {
            return start;
        }
    }
    let at = |position: usize| &cycle[if position < length { position } else { position - length }];
    let (mut first, mut second, mut matched) = (0, 1, 0);
    while first < length && second < length && matched < length {
        match at(first + matched).cmp(at(second + matched)) {
            std::cmp::Ordering::Equal => matched += 1,
            // No rotation that starts within the matched stretch of the loser can be least.
            std::cmp::Ordering::Less => (second, matched) = (second + matched + 1, 0),
            std::cmp::Ordering::Greater => (first, matched) = (first + matched + 1, 0),
        }
        second += usize::from(first == second);
    }
    first.min(second)
}

pub fn rotated(word: &[Letter], start: usize) -> Word {
    word[start..].iter().chain(&word[..start]).copied().collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn least_rotation_agrees_with_trying_all() {
        for cycle in (1..=7).flat_map(|length| (0..length).map(|_| 0..3).multi_cartesian_product()) {
            let from = |start: usize| [&cycle[start..], &cycle[..start]].concat();
            assert_eq!(Some(from(least_rotation(&cycle))), (0..cycle.len()).map(from).min());
        }
    }
}
