//! Even samples that are the same wherever the rows are kept.

use super::column::Column;
use super::filter::Filter;

/// The size of the hash. With more bits, the column would take eight bytes for each row in place of
/// four.
const BITS: u32 = 28;

/// The hash by which rows are sampled. It is stored, so it must not change.
pub fn sampling_hash(bytes: &[u8]) -> f64 {
    // This is FNV-1a. Its high bits hardly depend on the last bytes, which the final steps mend.
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (hash >> (u64::BITS - BITS)) as f64
}

/// A filter that passes this share of the rows that have a hash in this column.
pub fn sample_filter(column: Column, share: f64) -> Filter {
    Filter::Within(column, 0.0..share * f64::from(1 << BITS))
}
