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

/// Eight bytes at a time. Subtracting one from a byte sets its top bit only if the byte was zero
/// (or a lower one was, which does not matter for the first hit).
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
fn find_in_block(block: &[u8; 8], a: u8, b: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let word = u64::from_le_bytes(*block);
    let (not_a, not_b) = (word ^ (ONES * a as u64), word ^ (ONES * b as u64));
    let hits =
        ((not_a.wrapping_sub(ONES) & !not_a) | (not_b.wrapping_sub(ONES) & !not_b)) & (ONES << 7);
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
