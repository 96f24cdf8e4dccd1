//! The browser cuts a page's requests when the page is left, and an app may cancel them itself then.
//! Neither is an error or an abort: the person has abandoned the answer.

use firstink_core::Ending;

/// A request may be cut this long before the kit hears that the page is being left.
pub const CUT_BEFORE_MS: f64 = 100.0;

/// A navigation cuts the page's requests within this long of its start.
const CUT_AFTER_MS: f64 = 1_000.0;

/// Returns `Abandoned` for a connection that was cut at `at` because the page was left at `leaving_at`.
/// Any other ending is returned as it is.
pub fn corrected_ending(ending: Ending, at: f64, leaving_at: f64) -> Ending {
    let is_cut = matches!(ending, Ending::Failed | Ending::Aborted);
    if is_cut && (-CUT_BEFORE_MS..CUT_AFTER_MS).contains(&(at - leaving_at)) {
        Ending::Abandoned
    } else {
        ending
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cut_around_the_time_of_leaving_is_put_down_to_it() {
        for cut in [Ending::Failed, Ending::Aborted] {
            assert_eq!(corrected_ending(cut, 4_800.0, 5_000.0), cut);
            assert_eq!(corrected_ending(cut, 4_990.0, 5_000.0), Ending::Abandoned);
            assert_eq!(corrected_ending(cut, 5_500.0, 5_000.0), Ending::Abandoned);
            assert_eq!(corrected_ending(cut, 6_500.0, 5_000.0), cut);
            assert_eq!(corrected_ending(cut, 0.0, f64::NEG_INFINITY), cut);
        }
        for ending in [Ending::Closed, Ending::TimedOut] {
            assert_eq!(corrected_ending(ending, 5_000.0, 5_000.0), ending);
        }
    }
}
