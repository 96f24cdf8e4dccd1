//! Values rounded by at most 0.45%, so that any number of them takes a few kilobytes.
//!
//! A value's bin is the leading bits of its floating-point form, which takes no logarithm to find.
//! Whole numbers up to 256 stay as they are.

/// How many bits of the mantissa are kept. Each power of two has 2^`KEPT_BITS` bins.
pub const KEPT_BITS: u32 = 7;
const BINS_PER_PAGE: usize = 1 << KEPT_BITS;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - KEPT_BITS;

/// The biased exponents of 2^-15 and 2^64. A value on the lowest page, under about 0.0001, counts as zero.
const LEAST_EXPONENT: usize = 1023 - 15;
const GREATEST_EXPONENT: usize = 1023 + 64;
const PAGES_PER_SIGN: usize = GREATEST_EXPONENT - LEAST_EXPONENT + 1;

/// Values are added this many at a time.
const BATCH: usize = 64;

/// The weight in each bin. There is a page of bins for each power of two that has a value.
#[derive(Clone, Debug)]
pub struct Bins {
    /// Where each page ends in `weights`, or 0 if it is not there. Positive values come first, then negative ones.
    page_ends: [u16; 2 * PAGES_PER_SIGN],
    weights: Vec<f64>,
}

impl Default for Bins {
    fn default() -> Self {
        Self {
            page_ends: [0; 2 * PAGES_PER_SIGN],
            weights: Vec::new(),
        }
    }
}

impl Bins {
    pub fn add(&mut self, value: f64, weight: f64) {
        let index = self.index_of(value);
        self.weights[index] += weight;
    }

    /// Takes values that each have this weight.
    pub fn add_all(&mut self, values: &[f64], weight: f64) {
        // Finding the bins and adding to them are separate loops. In a single loop, a processor
        // that guards against speculation waits for each bin before it reads the next value, and
        // takes twice as long.
        let mut indexes = [0; BATCH];
        for batch in values.chunks(BATCH) {
            for (index, &value) in indexes.iter_mut().zip(batch) {
                *index = self.index_of(value);
            }
            // Equal neighbours are added in one step, because values often repeat and each addition
            // to a bin must wait for the previous one.
            for run in indexes[..batch.len()].chunk_by(|a, b| a == b) {
                self.weights[run[0]] += run.len() as f64 * weight;
            }
        }
    }

    #[inline]
    fn index_of(&mut self, value: f64) -> usize {
        let half_a_bin = 1 << (DROPPED_BITS - 1);
        let bin = ((value.abs().to_bits() + half_a_bin) >> DROPPED_BITS) as usize;
        let exponent = (bin >> KEPT_BITS).clamp(LEAST_EXPONENT, GREATEST_EXPONENT);
        let first_page = if value < 0.0 { PAGES_PER_SIGN } else { 0 };
        self.page_start(first_page + exponent - LEAST_EXPONENT) + bin % BINS_PER_PAGE
    }

    #[inline]
    fn page_start(&mut self, page: usize) -> usize {
        if self.page_ends[page] == 0 {
            self.add_page(page);
        }
        usize::from(self.page_ends[page]) - BINS_PER_PAGE
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        self.weights.reserve_exact(BINS_PER_PAGE);
        self.weights.extend([0.0; BINS_PER_PAGE]);
        self.page_ends[page] = self.weights.len() as u16;
    }

    /// Each page that is there, with its weights.
    fn pages(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let ends = self
            .page_ends
            .iter()
            .map(|&end| usize::from(end))
            .enumerate();
        ends.filter(|(_, end)| *end > 0)
            .map(|(page, end)| (page, &self.weights[end - BINS_PER_PAGE..end]))
    }

    pub fn merge(&mut self, other: &Self) {
        for (page, weights) in other.pages() {
            let start = self.page_start(page);
            for (sum, weight) in self.weights[start..].iter_mut().zip(weights) {
                *sum += weight;
            }
        }
    }

    /// The value and the weight of each bin that is not empty.
    pub fn entries(&self) -> Vec<(f64, f64)> {
        let mut entries = Vec::new();
        for (page, weights) in self.pages() {
            let value_of = values_of(page);
            let used = weights.iter().enumerate().filter(|(_, it)| **it > 0.0);
            entries.extend(used.map(|(bin, &weight)| (value_of(bin), weight)));
        }
        entries
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.weights[..])
    }
}

/// Returns a function that gives the value of each bin of a page. A value has about four digits,
/// since more would claim a precision that it lacks.
fn values_of(page: usize) -> impl Fn(usize) -> f64 {
    let exponent = LEAST_EXPONENT + page % PAGES_PER_SIGN;
    let size_of_bin =
        move |bin| f64::from_bits((((exponent << KEPT_BITS) + bin) as u64) << DROPPED_BITS);
    let scale = 10_f64.powi(3 - size_of_bin(0).log10().floor() as i32);
    let sign = if page < PAGES_PER_SIGN { 1.0 } else { -1.0 };
    move |bin| match exponent {
        LEAST_EXPONENT => 0.0,
        _ => sign * (size_of_bin(bin) * scale).round() / scale,
    }
}

#[cfg(test)]
mod tests {
    use super::Bins;

    fn binned(value: f64) -> f64 {
        let mut bins = Bins::default();
        bins.add(value, 1.0);
        bins.entries()[0].0
    }

    #[test]
    fn a_bin_is_within_half_a_percent_of_its_values() {
        let values = (0..15_000).map(|step| 1e-4 * 1.003_f64.powi(step));
        for value in values.flat_map(|value| [value, -value]) {
            assert!((binned(value) / value - 1.0).abs() <= 0.0045, "{value}");
        }
    }

    #[test]
    fn small_whole_numbers_stay_as_they_are() {
        assert!((0..=256).map(f64::from).all(|whole| binned(whole) == whole));
    }
}
