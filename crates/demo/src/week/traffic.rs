//! Who visits in the simulated week, and when.
//!
//! Release 2.19 goes out 30 hours before the end, and makes retrieval slow in one region.
//! All week, half of the visitors wait with a spinner and half with a skeleton, which keeps them longer.

use std::f64::consts::TAU;

use fastrand::Rng;
use firstink_core::Record;

use super::answer::{Visit, answer};

const HOUR_MS: f64 = 3_600_000.0;
const HOURS: f64 = 7.0 * 24.0;
const RELEASED_HOURS_AGO: f64 = 30.0;

const VISITS: usize = 6_000;

/// Gives the same records on each call, except that their times follow `end_ms`.
pub fn week_until(end_ms: f64) -> Vec<Record> {
    let mut rng = Rng::with_seed(18);
    let mut records = Vec::new();
    for number in 0..VISITS {
        let hours_ago = hours_ago(&mut rng);
        let visit = visit(&mut rng, number, hours_ago);
        let mut start_ms = (end_ms - hours_ago * HOUR_MS).floor();
        for turn in 0..rng.usize(1..=3) {
            if start_ms < end_ms {
                records.extend(answer(&mut rng, &visit, turn, start_ms));
            }
            start_ms += f64::from(rng.u32(30_000..120_000));
        }
    }
    records
}

/// Draws the time of a visit. There are more visits by day than by night.
fn hours_ago(rng: &mut Rng) -> f64 {
    loop {
        let hours = rng.f64() * HOURS;
        if rng.f64() < 0.7 + 0.3 * (hours / 24.0 * TAU).cos() {
            return hours;
        }
    }
}

fn visit(rng: &mut Rng, number: usize, hours_ago: f64) -> Visit {
    let mut one_of = |values: &[&'static str]| values[rng.usize(..values.len())];
    let region = one_of(&["us-east", "us-east", "eu-west", "eu-west", "ap-south"]);
    let variant = one_of(&["spinner", "skeleton"]);
    let is_released =
        hours_ago < RELEASED_HOURS_AGO && one_of(&["new", "new", "new", "old"]) == "new";
    Visit {
        number,
        region,
        variant,
        release: if is_released { "2.19" } else { "2.18" },
        surface: one_of(&["chat", "chat", "chat", "search"]),
        browser: one_of(&["chrome", "chrome", "safari", "firefox"]),
        tenant: format!("team-{}", rng.u32(1..=40)),
        has_slow_retrieval: is_released && region == "eu-west",
    }
}
