//! When a trouble began: the stretch of time whose rate stands out most from that of the rest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cases::{Case, Trouble};
use super::concentration::{Candidate, Candidates, MIN_RELATIVE_RISK};
use super::incidence::Incidence;
use crate::stats::sample::rounded;

/// An onset needs this many requests before it.
const MIN_BEFORE: usize = 20;
/// An onset needs this many requests with the trouble after it.
const MIN_HITS: f64 = 8.0;

/// The stretch must account for this part of the trouble, so that one burst among many is no onset.
const MIN_SHARE_OF_TROUBLE: f64 = 0.3;

/// Chance alone gives a gain of about the logarithm of the number of requests. An onset must exceed
/// that by this much.
const MARGIN: f64 = 8.0;

/// A trouble has ended if, at its earlier rate, this many more of the later requests would have had
/// it.
const MIN_SPARED: f64 = 10.0;

/// A label's value is new if it is at least this many times as common as it was before.
const MIN_GROWTH: f64 = 10.0;
/// A new value is named only if it has this share of the trouble.
const MIN_SHARE_OF_NEW_VALUE: f64 = 0.5;

/// When things changed for the worse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Onset {
    /// What began.
    pub trouble: Trouble,
    /// When, in Unix ms.
    pub time: f64,
    /// When it ended, if it has.
    pub ended: Option<f64>,
    /// The share of the earlier requests that had the trouble.
    pub share_before: f64,
    /// The share of the requests that had it from then on, up to its end.
    pub share_since: f64,
    /// The value of a label that is new since then, and that most of the trouble has.
    pub new: Option<NewLabel>,
}

/// One value of one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NewLabel {
    /// The label.
    pub dimension: String,
    /// Its value.
    pub value: String,
}

impl Onset {
    /// Whether a request lies in its time.
    pub(crate) fn covers(&self, case: &Case) -> bool {
        let is_within = |ms| ms >= self.time && self.ended.is_none_or(|end| ms <= end);
        case.time.is_some_and(is_within)
    }
}

/// Finds when a trouble began, if it did within the cases' period. The cases must be sorted by
/// time.
pub fn find(trouble: Trouble, cases: &[Case], candidates: &Candidates) -> Option<Onset> {
    let mut times = Vec::new();
    // These are cumulative counts: the entry at an index covers all requests before that index.
    let mut running = vec![Incidence::default()];
    for case in cases {
        if let Some((time, is_hit)) = case.time.zip(case.has(trouble)) {
            let mut next = running[times.len()];
            next.add(is_hit, case.weight);
            running.push(next);
            times.push(time);
        }
    }
    let all = running[times.len()];
    let part = |stretch: &Range<usize>| running[stretch.end].without(running[stretch.start]);
    let gain = |stretch: &Range<usize>| all.gain_from(part(stretch));
    let stretches = trial_rates(all).map(|rate| densest_stretch(&running, rate));
    let mut stretch = stretches.max_by(|a, b| gain(a).total_cmp(&gain(b)))?;

    let later = all.without(running[stretch.end]);
    let spared = later.records * part(&stretch).hits / part(&stretch).records - later.hits;
    let has_ended =
        spared >= MIN_SPARED && part(&stretch).share() >= MIN_RELATIVE_RISK * later.share();
    if !has_ended {
        stretch.end = times.len();
    }
    let since = part(&stretch);
    let before = running[stretch.start];
    let excess = since.hit_weight - since.weight * all.without(since).share();
    let stands_out = stretch.start >= MIN_BEFORE
        && times[stretch.start] > times[0]
        && since.hits >= MIN_HITS
        && gain(&stretch) > all.records.ln() + MARGIN
        && Incidence::sum(&[before, since]).gain_from(since) > MARGIN
        && since.share() >= MIN_RELATIVE_RISK * before.share()
        && excess >= MIN_SHARE_OF_TROUBLE * all.hit_weight;
    if !stands_out {
        return None;
    }
    let mut onset = Onset {
        trouble,
        time: times[stretch.start],
        ended: has_ended.then(|| times[stretch.end - 1]),
        share_before: rounded(before.share()),
        share_since: rounded(since.share()),
        new: None,
    };
    onset.new = new_label(&onset, candidates);
    Some(onset)
}

/// The rates above which a stretch is sought: the overall rate, with its odds halved and doubled
/// several times.
fn trial_rates(all: Incidence) -> impl Iterator<Item = f64> {
    let odds = all.hits / (all.records - all.hits).max(1.0);
    (-4..=10).map(move |doublings| {
        let odds = odds * 2_f64.powi(doublings);
        odds / (1.0 + odds)
    })
}

/// The stretch that has the most hits beyond what `rate` would give it (Kadane's algorithm).
fn densest_stretch(running: &[Incidence], rate: f64) -> Range<usize> {
    let surplus = |index: usize| running[index].hits - rate * running[index].records;
    let mut best = 0..0;
    let mut start = 0;
    for end in 1..running.len() {
        if surplus(end) <= surplus(start) {
            start = end;
        } else if surplus(end) - surplus(start) > surplus(best.end) - surplus(best.start) {
            best = start..end;
        }
    }
    best
}

/// The label value that is new since the onset. Of several, it takes the one with the most trouble,
/// and of equals, the one that comes first among the causes.
fn new_label(onset: &Onset, candidates: &Candidates) -> Option<NewLabel> {
    let all = BeforeAndSince::count(onset, &candidates.cases);
    let mut best: Option<&Candidate> = None;
    let mut most_hits = f64::NEG_INFINITY;
    for label in &candidates.labels {
        let cases = label.members.iter().map(|&index| &candidates.cases[index]);
        let own = BeforeAndSince::count(onset, cases);
        let expected_before = all.before * own.since.records / all.since.records;
        let is_new = expected_before >= MIN_GROWTH * own.before.max(1.0);
        let has_most_trouble =
            own.since.hit_weight >= MIN_SHARE_OF_NEW_VALUE * all.since.hit_weight;
        if is_new && has_most_trouble && own.since.hits > most_hits {
            best = Some(label);
            most_hits = own.since.hits;
        }
    }
    best.map(|label| NewLabel {
        dimension: label.column.to_string(),
        value: label.value.clone(),
    })
}

/// Some requests, counted on either side of an onset.
#[derive(Default)]
struct BeforeAndSince {
    /// The number of records before the onset.
    before: f64,
    since: Incidence,
}

impl BeforeAndSince {
    fn count<'a>(onset: &Onset, cases: impl IntoIterator<Item = &'a Case<'a>>) -> Self {
        let mut counts = Self::default();
        for case in cases {
            if onset.covers(case) {
                counts
                    .since
                    .add(case.trouble == Some(onset.trouble), case.weight);
            } else if case.time.is_some_and(|ms| ms < onset.time) {
                counts.before += 1.0;
            }
        }
        counts
    }
}
