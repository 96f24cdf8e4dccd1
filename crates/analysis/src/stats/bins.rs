//! Values rounded by at most 0.45%, so that any number of them takes a few kilobytes.
//!
//! A value's bin is the leading bits of its floating-point form, which takes no logarithm to find.
//! Whole numbers up to 256 stay as they are.

/// How many bits of the mantissa are kept. Each power of two has that many bits' worth of bins.
pub const KEPT_BITS: u32 = 7;
const BINS_PER_PAGE: usize = 1 << KEPT_BITS;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - KEPT_BITS;

/// The biased exponents of 2^-15 and 2^64. A value on the lowest page, under about 0.0001, counts as zero.
const LEAST_EXPONENT: usize = 1023 - 15;
const GREATEST_EXPONENT: usize = 1023 + 64;
const PAGES_PER_SIGN: usize = GREATEST_EXPONENT - LEAST_EXPONENT + 1;

type Page = [f64; BINS_PER_PAGE];

/// The weight in each bin. There is a page of bins for each power of two that has a value.
#[derive(Clone, Debug)]
pub struct Bins {
    /// Positive values first, then negative ones.
    pages: [Option<Box<Page>>; 2 * PAGES_PER_SIGN],
    used_pages: usize,
}

impl Default for Bins {
    fn default() -> Self {
        Self {
            pages: [const { None }; 2 * PAGES_PER_SIGN],
            used_pages: 0,
        }
    }
}

impl Bins {
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        let half_a_bin = 1 << (DROPPED_BITS - 1);
        let bin = ((value.abs().to_bits() + half_a_bin) >> DROPPED_BITS) as usize;
        let exponent = (bin >> KEPT_BITS).clamp(LEAST_EXPONENT, GREATEST_EXPONENT);
        let first_page = if value < 0.0 { PAGES_PER_SIGN } else { 0 };
        let page = self.pages[first_page + exponent - LEAST_EXPONENT].get_or_insert_with(|| {
            self.used_pages += 1;
            Box::new([0.0; BINS_PER_PAGE])
        });
        page[bin % BINS_PER_PAGE] += weight;
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, theirs) in self.pages.iter_mut().zip(&other.pages) {
            let Some(theirs) = theirs else { continue };
            let own = own.get_or_insert_with(|| {
                self.used_pages += 1;
                Box::new([0.0; BINS_PER_PAGE])
            });
            for (sum, weight) in own.iter_mut().zip(theirs.iter()) {
                *sum += weight;
            }
        }
    }

    /// The value and the weight of each bin that is not empty.
    pub fn entries(&self) -> Vec<(f64, f64)> {
        let mut entries = Vec::new();
        for (number, page) in self.pages.iter().enumerate() {
            let weights = page.iter().flat_map(|page| page.iter().enumerate());
            for (bin, &weight) in weights.filter(|(_, weight)| **weight > 0.0) {
                entries.push((value_of(number, bin), weight));
            }
        }
        entries
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.used_pages * size_of::<Page>()
    }
}

/// With four significant digits, since more would claim a precision that it lacks.
fn value_of(page: usize, bin: usize) -> f64 {
    let exponent = LEAST_EXPONENT + page % PAGES_PER_SIGN;
    if exponent == LEAST_EXPONENT {
        return 0.0;
    }
    let size = f64::from_bits((((exponent << KEPT_BITS) + bin) as u64) << DROPPED_BITS);
    let scale = 10_f64.powi(3 - size.log10().floor() as i32);
    let size = (size * scale).round() / scale;
    if page < PAGES_PER_SIGN { size } else { -size }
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
