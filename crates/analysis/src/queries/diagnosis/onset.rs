//! When a trouble began: the stretch of time whose rate stands out most from that of the rest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cases::{Case, Trouble};
use super::concentration::{Candidate, Candidates, MIN_RISK};
use super::incidence::Incidence;
use crate::stats::sample::rounded;

/// There must be this many requests before an onset, and this many with the trouble after it.
const MIN_BEFORE: usize = 20;
const MIN_HITS: f64 = 8.0;

/// The stretch must account for this part of the trouble, so that one burst among many is no onset.
const MIN_PART: f64 = 0.3;

/// Chance gives a gain of about the logarithm of the number of requests. It must be this much more.
const MARGIN: f64 = 8.0;

/// It has ended if the later requests would have had this many more with the trouble.
const MIN_SPARED: f64 = 10.0;

/// A new value is at least this many times as common as it was before, and has this part of the trouble.
const MIN_GROWTH: f64 = 10.0;
const MIN_PART_OF_NEW: f64 = 0.5;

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
    /// That of the requests from then on, up to its end.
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

/// The cases must be in the order of time.
pub fn find(trouble: Trouble, cases: &[Case], candidates: &Candidates) -> Option<Onset> {
    let mut times = Vec::new();
    // The entry at an index is of all requests before that index.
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
    let has_ended = spared >= MIN_SPARED && part(&stretch).share() >= MIN_RISK * later.share();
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
        && since.share() >= MIN_RISK * before.share()
        && excess >= MIN_PART * all.hit_weight;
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

/// Rates to look for a stretch above: the overall one with its odds halved and doubled, several times.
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

/// Of several, the one that most of the trouble has. Of equals, the one that comes first among the causes.
fn new_label(onset: &Onset, candidates: &Candidates) -> Option<NewLabel> {
    let count = |indexes: &mut dyn Iterator<Item = usize>| {
        let mut before = 0.0;
        let mut since = Incidence::default();
        for case in indexes.map(|index| &candidates.cases[index]) {
            if onset.covers(case) {
                since.add(case.trouble == Some(onset.trouble), case.weight);
            } else if case.time.is_some_and(|ms| ms < onset.time) {
                before += 1.0;
            }
        }
        (before, since)
    };
    let (all_before, all_since) = count(&mut (0..candidates.cases.len()));
    let hits_if_new = |label: &Candidate| {
        let (before, since) = count(&mut label.members.iter().copied());
        let expected_before = all_before * since.records / all_since.records;
        let is_new = expected_before >= MIN_GROWTH * f64::max(before, 1.0);
        (is_new && since.hit_weight >= MIN_PART_OF_NEW * all_since.hit_weight).then_some(since.hits)
    };
    let labels = candidates.labels.iter().rev();
    let new = labels.filter_map(|label| Some((hits_if_new(label)?, label)));
    let (_, label) = new.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(NewLabel {
        dimension: label.column.to_string(),
        value: label.value.clone(),
    })
}
