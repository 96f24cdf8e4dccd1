//! Values rounded by at most 0.5%, so that equal ones can be counted and the counts added up.
//!
//! The steps are decimal, which keeps round numbers and whole numbers up to 200 as they are.
//! Stored rollups hold bins, so this numbering must not change.

/// In each decade: the first of the three leading digits, the step from there on, and the bins before it.
const STRETCHES: [(f64, f64, f64); 3] =
    [(100.0, 1.0, 0.0), (200.0, 2.0, 100.0), (500.0, 5.0, 250.0)];
const IN_A_DECADE: f64 = 350.0;

/// Under ten to this power a value counts as zero.
const LEAST_DECADE: f64 = -4.0;

/// The bin of a value. A larger value never has a smaller one.
pub fn bin_of(value: f64) -> i16 {
    let decade = value.abs().log10().floor().min(20.0);
    if decade < LEAST_DECADE {
        return 0;
    }
    let digits = (value.abs() / 10_f64.powi(decade as i32 - 2)).min(1000.0);
    let (first, step, before) = STRETCHES
        .into_iter()
        .rfind(|(first, ..)| digits >= *first)
        .unwrap_or(STRETCHES[0]);
    ((1.0 + (decade - LEAST_DECADE) * IN_A_DECADE + before + ((digits - first) / step).round())
        * value.signum()) as i16
}

pub fn value_of(bin: i16) -> f64 {
    if bin == 0 {
        return 0.0;
    }
    let index = f64::from(bin).abs() - 1.0;
    let (decade, within) = (
        (index / IN_A_DECADE).floor() + LEAST_DECADE,
        index % IN_A_DECADE,
    );
    let (first, step, before) = STRETCHES
        .into_iter()
        .rfind(|(.., before)| within >= *before)
        .unwrap_or(STRETCHES[0]);
    (first + (within - before) * step) * 10_f64.powi(decade as i32 - 2) * f64::from(bin.signum())
}

#[cfg(test)]
mod tests {
    use super::{bin_of, value_of};

    #[test]
    fn a_bin_is_within_half_a_percent_and_in_order() {
        let values: Vec<_> = (0..44_000)
            .map(|step| 1.0001e-4 * 1.001_f64.powi(step))
            .collect();
        assert!(values.is_sorted_by_key(|&value| bin_of(value)));
        for value in values.iter().flat_map(|&value| [value, -value]) {
            let rounded = value_of(bin_of(value));
            assert!(
                (rounded / value - 1.0).abs() <= 0.005 && bin_of(rounded) == bin_of(value),
                "{value}"
            );
        }
        assert!(
            (0..=200)
                .map(f64::from)
                .all(|whole| (value_of(bin_of(whole)) - whole).abs() < 1e-9)
        );
        assert_eq!(
            [0.0, 1.0, 812.0, -30_000.0].map(bin_of),
            [0, 1401, 2413, -2951]
        );
    }
}
