//! The steps of an axis.

/// 1, 2 and 5 times each power of ten, from the lowest up.
pub fn round_numbers() -> impl Iterator<Item = f64> {
    (-2..16).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
}
