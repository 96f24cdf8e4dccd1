//! Keeps one record from outweighing the others in a counter, as a report does in its figures.
//!
//! A counter cannot take anything back. So a record whose weight is not yet believed counts for less, and
//! gets the rest once enough others have had a rate like its own.

use firstink_analysis::table::Count;
use firstink_analysis::{MIN_RECORDS_FOR_WEIGHT, WeightClasses};

/// A record vouches for others until between one and two times this many have followed it.
const GENERATION: usize = 10_000;

/// `T` is what is needed to count a record.
#[derive(Clone)]
pub struct Weigher<T> {
    /// How many records have been weighed.
    records: usize,
    current: WeightClasses,
    /// The weights of the current generation and of the one before.
    recent: WeightClasses,
    /// The records that have counted for less than they claim. They are always fewer than it takes to believe a weight.
    capped: Vec<Capped<T>>,
}

#[derive(Clone)]
struct Capped<T> {
    item: T,
    generation: usize,
    claimed: f64,
    counted: f64,
}

impl<T> Default for Weigher<T> {
    fn default() -> Self {
        Self {
            records: 0,
            current: WeightClasses::default(),
            recent: always_believed(),
            capped: Vec::new(),
        }
    }
}

/// Starts with enough records of weight 1 that not even the very first record counts for more than one.
fn always_believed() -> WeightClasses {
    let mut classes = WeightClasses::default();
    classes.add(Count::of(MIN_RECORDS_FOR_WEIGHT, 1.0));
    classes
}

impl<T: Clone> Weigher<T> {
    pub fn records(&self) -> usize {
        self.records
    }

    /// Calls `count` for this record with the weight that is believed, and for earlier ones with what they now gain.
    pub fn weigh(&mut self, item: &T, claimed: f64, mut count: impl FnMut(&T, f64)) {
        self.records += 1;
        let generation = self.records / GENERATION;
        if self.records.is_multiple_of(GENERATION) {
            self.recent = always_believed();
            self.recent.merge(&std::mem::take(&mut self.current));
            self.capped.retain(|it| it.generation + 1 == generation);
        }
        self.current.add(Count::of(1, claimed));
        self.recent.add(Count::of(1, claimed));

        let cap = self.recent.cap();
        for earlier in &mut self.capped {
            let believed = cap.limit(earlier.claimed);
            if believed > earlier.counted {
                count(&earlier.item, believed - earlier.counted);
                earlier.counted = believed;
            }
        }
        self.capped.retain(|it| cap.is_capped(it.claimed));
        let counted = cap.limit(claimed);
        count(item, counted);
        if cap.is_capped(claimed) {
            self.capped.push(Capped {
                item: item.clone(),
                generation,
                claimed,
                counted,
            });
        }
    }
}
