//! A page that goes cuts its requests, and an app may cancel them itself as it goes. Neither is an
//! error or an abort: the person has left.

use firstink_core::Ending;

/// A request may be cut this long before the kit hears that the page is going.
pub const CUT_BEFORE_MS: f64 = 100.0;

/// A navigation cuts the page's requests within this long of its start.
const CUT_AFTER_MS: f64 = 1_000.0;

/// How a connection ended at `at`, given that the page last began to go at `leaving_at`.
pub fn true_ending(ending: Ending, at: f64, leaving_at: f64) -> Ending {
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
            assert_eq!(true_ending(cut, 4_800.0, 5_000.0), cut);
            assert_eq!(true_ending(cut, 4_990.0, 5_000.0), Ending::Abandoned);
            assert_eq!(true_ending(cut, 5_500.0, 5_000.0), Ending::Abandoned);
            assert_eq!(true_ending(cut, 6_500.0, 5_000.0), cut);
            assert_eq!(true_ending(cut, 0.0, f64::NEG_INFINITY), cut);
        }
        for ending in [Ending::Closed, Ending::TimedOut] {
            assert_eq!(true_ending(ending, 5_000.0, 5_000.0), ending);
        }
    }
}
