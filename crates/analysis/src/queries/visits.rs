//! How much wider the intervals must be because several answers came from one visit.
//!
//! No aggregate can hold every visit, so this looks at single rows: all of them, or a sample of whole visits.

use std::collections::HashMap;

use super::scope::Scope;
use super::summary::{MetricQuestion, Subgroup};
use crate::model::cells::Cells;
use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::{Observation, Reading};
use crate::model::sampling::sample_filter;
use crate::stats::clusters::{Clusters, Dependence, Response};
use crate::stats::count::Count;
use crate::stats::sample::Sample;
use crate::stats::sorting::Sorting;
use crate::stats::weights::WeightCap;
use crate::table::block::{Block, RowRef};
use crate::table::source::Subset;

const VISIT: Column = Column::Derived(Derived::VisitHash);

/// The size of a sample of visits, as a share of the rows that a diagnosis takes. It can be small,
/// since only a ratio is estimated from it.
const SAMPLE_SIZE: f64 = 0.1;

/// A group with fewer rows in a sample is taken to be like the other groups.
const MIN_SAMPLED_ROWS: usize = 200;

/// The rows that have a `visit_id`.
pub struct Visits {
    rows: Block,
    /// One answer for each row.
    answers: Vec<Answer>,
    /// The share of all visits that these are.
    pub sampled_share: f64,
}

/// The visits of each group.
pub struct GroupedVisits {
    groups: Vec<VisitsOfGroup>,
    /// The dependence for a group that has too few rows for one of its own.
    usual: Dependence,
}

struct VisitsOfGroup {
    key: Vec<KeyValue>,
    count: usize,
    /// `None` if a sample has too few of its rows.
    dependence: Option<Dependence>,
}

#[derive(Clone, Copy)]
struct Answer {
    visit: u32,
    weight: f64,
    observation: Observation,
}

impl Visits {
    /// Answers the questions, and collects the visits in the same pass over the rows. The visits
    /// can then be grouped by any of `keys`.
    pub fn with_answers<const N: usize>(
        scope: &Scope,
        keys: &[GroupKey],
        questions: [MetricQuestion; N],
    ) -> Result<(Self, [Vec<Subgroup>; N]), QueryError> {
        let most = scope.table.limits().sampled_rows;
        let share = if scope.row_count > most {
            SAMPLE_SIZE * most as f64 / scope.row_count as f64
        } else {
            1.0
        };
        let columns = keys.iter().map(|key| key.column().clone());
        let subset = Subset {
            filter: sample_filter(VISIT, share),
            columns: scope.with_metric_columns(columns.chain([VISIT]).collect()),
        };
        let (subgroups, rows) = scope.ask_and_select(questions, &subset)?;
        let answer = |row: RowRef| Answer {
            visit: row.number(&VISIT).unwrap_or_default() as u32,
            weight: row.weight(),
            observation: scope.metric.observe(&row),
        };
        let visits = Self {
            answers: rows.rows().map(answer).collect(),
            rows,
            sampled_share: share,
        };
        Ok((visits, subgroups))
    }

    pub fn by(&self, keys: &[GroupKey]) -> GroupedVisits {
        let mut answers = HashMap::<Vec<KeyValue>, Vec<Answer>>::new();
        for (row, &answer) in self.rows.rows().zip(&self.answers) {
            let key = keys.iter().map(|key| key.value_of(&row)).collect();
            answers.entry(key).or_default().push(answer);
        }
        let mut groups = Vec::new();
        let mut median_effect_sum = 0.0;
        let mut gave_up_effect_sum = 0.0;
        let is_sample = self.sampled_share < 1.0;
        for (key, mut answers) in answers {
            answers.order_by_key(|answer| answer.visit);
            let rows = answers.len();
            let count = answers.chunk_by(|a, b| a.visit == b.visit).count();
            let own = dependence(answers);
            median_effect_sum += rows as f64 * own.median.design_effect;
            gave_up_effect_sum += rows as f64 * own.gave_up.design_effect;
            groups.push(VisitsOfGroup {
                key,
                count,
                dependence: (!is_sample || rows >= MIN_SAMPLED_ROWS).then_some(own),
            });
        }
        groups.order_by(|a, b| a.key.cmp(&b.key));
        let mut usual = Dependence::default();
        if is_sample && self.rows.row_count() > 0 {
            let mean = |sum| Clusters::with_effect(sum / self.rows.row_count() as f64);
            usual.median = mean(median_effect_sum);
            usual.gave_up = mean(gave_up_effect_sum);
        }
        GroupedVisits { groups, usual }
    }
}

impl GroupedVisits {
    pub fn of(&self, key: &[KeyValue]) -> &Dependence {
        let own = self.find(key).and_then(|it| it.dependence.as_ref());
        own.unwrap_or(&self.usual)
    }

    /// How many visits a group has, among those that were looked at.
    pub fn count(&self, key: &[KeyValue]) -> usize {
        self.find(key).map_or(0, |it| it.count)
    }

    fn find(&self, key: &[KeyValue]) -> Option<&VisitsOfGroup> {
        let index = self.groups.binary_search_by(|it| it.key[..].cmp(key));
        Some(&self.groups[index.ok()?])
    }
}

/// Estimates how alike the answers of one visit are. The answers must be sorted by visit.
fn dependence(mut answers: Vec<Answer>) -> Dependence {
    let cap = WeightCap::of(answers.iter().map(|it| Count::of(1, it.weight)));
    for answer in &mut answers {
        answer.weight = cap.limit(answer.weight);
    }
    let median = median_of(&answers);
    // Of someone who left before the median, it is not known on which side of it their wait would have been.
    let is_above_median = |observation: Observation| match observation.reading {
        Reading::Counted => Some(observation.number > median),
        Reading::Censored if observation.number > median => Some(true),
        _ => None,
    };
    Dependence {
        median: clusters(&answers, &is_above_median),
        gave_up: clusters(&answers, &|observation| {
            Some(observation.ending.was_left_waiting())
        }),
    }
}

fn median_of(answers: &[Answer]) -> Option<f64> {
    let mut values = Vec::new();
    let mut censored = Vec::new();
    let mut count = Count::default();
    for answer in answers {
        let list = match answer.observation.reading {
            Reading::Counted => &mut values,
            Reading::Censored => &mut censored,
            _ => continue,
        };
        list.push((answer.observation.number?, answer.weight));
        count.merge(Count::of(1, answer.weight));
    }
    Sample::censored(values, censored, count).percentile(0.5)
}

/// The clusters for the share of the answers that pass a test. An answer is left out if the test
/// returns `None`.
fn clusters(answers: &[Answer], test: &dyn Fn(Observation) -> Option<bool>) -> Clusters {
    let outcome = |answer: &Answer| {
        Some(Response {
            visit: answer.visit,
            weight: answer.weight,
            value: if test(answer.observation)? { 1.0 } else { 0.0 },
        })
    };
    let outcomes: Vec<_> = answers.iter().filter_map(outcome).collect();
    Clusters::of(&outcomes)
}
