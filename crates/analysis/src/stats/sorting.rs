//! One sort for all lists whose speed does not matter.
//!
//! Rust compiles the standard sort again for each comparison, and thirty such copies would be a
//! tenth of what a page loads to analyse a file. This sort works on indexes, and so is compiled
//! once.

use std::cmp::Ordering;

/// Both methods keep equal items in their order.
pub trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        for (a, b) in swaps {
            self.swap(a, b);
        }
    }
}

/// Sorts `(value, weight)` pairs. Their speed does matter, so they have a sort of their own.
pub fn sort_by_value(pairs: &mut [(f64, f64)]) {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
}

/// Returns the swaps that sort a list. `compare` takes the indexes of two items.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if (1..length).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<_> = (0..length).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    let mut swaps = Vec::new();
    for start in 0..length {
        // Follows one cycle of the permutation. Each swap puts one item in its final place, and
        // carries the item from `start` along.
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            if source == place {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Sorting;

    proptest! {
        #[test]
        fn it_sorts_as_the_stable_sort_does(mut pairs in prop::collection::vec((0..9_u8, any::<u8>()), 0..60)) {
            let mut expected = pairs.clone();
            expected.sort_by_key(|pair| pair.0);
            pairs.order_by_key(|pair| pair.0);
            prop_assert_eq!(pairs, expected);
        }
    }
}
