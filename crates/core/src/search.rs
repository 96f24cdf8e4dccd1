//! Finds the next of two bytes. The parser spends most of its time here.

/// The index of the first `a` or `b` at or after `from`.
#[inline(always)]
pub(crate) fn find_either(bytes: &[u8], from: usize, a: u8, b: u8) -> Option<usize> {
    let mut at = from;
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        if let Some(offset) = find_in_block(block, a, b) {
            return Some(at + offset);
        }
        at += block.len();
    }
    bytes
        .get(at..)?
        .iter()
        .position(|&byte| byte == a || byte == b)
        .map(|offset| at + offset)
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn find_in_block(block: &[u8; 16], a: u8, b: u8) -> Option<usize> {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, u64x2, v128_or};
    let word = u128::from_le_bytes(*block);
    let lanes = u64x2(word as u64, (word >> 64) as u64);
    let hits = u8x16_bitmask(v128_or(
        u8x16_eq(lanes, u8x16_splat(a)),
        u8x16_eq(lanes, u8x16_splat(b)),
    ));
    (hits != 0).then(|| hits.trailing_zeros() as usize)
}

/// Searches eight bytes at a time. After the XOR, a byte is zero where it matched. Subtracting one
/// turns on the top bit only of such a byte, or of a byte above one, which cannot be the first hit.
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
fn find_in_block(block: &[u8; 8], a: u8, b: u8) -> Option<usize> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    const TOP_BITS: u64 = 0x8080_8080_8080_8080;
    let word = u64::from_le_bytes(*block);
    let a_is_zero = word ^ (ONES * a as u64);
    let b_is_zero = word ^ (ONES * b as u64);
    let a_hits = a_is_zero.wrapping_sub(ONES) & !a_is_zero;
    let b_hits = b_is_zero.wrapping_sub(ONES) & !b_is_zero;
    let hits = (a_hits | b_hits) & TOP_BITS;
    (hits != 0).then(|| hits.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn it_agrees_with_a_plain_loop(bytes: Vec<u8>, from in 0..40usize, a: u8, b: u8) {
            let plain = (from..bytes.len()).find(|&at| bytes[at] == a || bytes[at] == b);
            prop_assert_eq!(super::find_either(&bytes, from, a, b), plain);
        }
    }
}
