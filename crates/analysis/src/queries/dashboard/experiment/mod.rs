//! The page Experiments: which variant keeps people waiting for their answer?

mod balance;
mod buckets;
mod finding;

use std::cmp::Reverse;

use buckets::Buckets;
use finding::MIN_VISITS;
pub use finding::{ArmVerdict, Finding};
use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::labels;
use super::question::Question;
use super::timeline::{first_time, last_time};
use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::Metric;
use crate::queries::patience::{CurvePoint, WaitsByOutcome};
use crate::queries::scope::Scope;
use crate::queries::summary::{MetricQuestion, Subgroup, Summary};
use crate::queries::visits::{GroupedVisits, Visits};
use crate::stats::change::Change;
use crate::stats::clusters::{Clusters, Dependence};
use crate::stats::figures::Figures;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::table::source::Table;

const VARIANT: Column = Column::Field(Field::Variant);
const BY_VARIANT: [GroupKey; 1] = [GroupKey::Label(VARIANT)];

const MAX_ARMS: usize = 6;
const MAX_EXPERIMENTS: usize = 20;

/// Arms ran side by side if they share this part of the experiment's time.
const MIN_OVERLAP: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// The mark that people waited for.
    pub metric: String,
    /// The base comes first, and then the largest. Empty if no record has a variant.
    pub arms: Vec<Arm>,
    /// Whether there are further, smaller ones.
    pub has_more_arms: bool,
    /// The sizes of the arms are further from the plan than chance allows.
    pub is_uneven: bool,
    /// If the arms did not run side by side: when the last one began, and when the first one ended, in Unix ms.
    pub overlap: Option<[f64; 2]>,
    /// The values of the label `experiment`.
    pub experiments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub variant: String,
    /// All its requests, however they ended.
    pub answers: usize,
    /// Its share of the visits, and the share that was planned.
    pub share: f64,
    pub planned_share: f64,
    /// The figures of the wait.
    pub figures: Figures,
    /// How the arm differs from the base.
    pub finding: Option<Finding>,
    /// The median time to the first feedback.
    pub first_feedback_ms: Option<f64>,
    /// The median layout shift.
    pub shift_px: Option<f64>,
    /// The mean share of an answer's reading time with nothing to read.
    pub starved_share: Option<f64>,
    pub half_gone_ms: Option<f64>,
    pub curve: Vec<CurvePoint>,
}

/// `None` if no record matches.
pub fn of(question: &Question, table: &dyn Table) -> Result<Option<Experiment>, QueryError> {
    let Some(scope) = Scope::of(&question.query, table)? else {
        return Ok(None);
    };
    let scope = scope.narrowed([Filter::NoneOf(VARIANT, vec![String::new()])]);
    let (variants, has_more_arms) = variants(&scope, question.get("base"))?;
    let names: Vec<_> = variants.iter().map(String::as_str).collect();
    let planned = balance::planned_shares(question.get("shares"), &names)?;
    let scope = scope.narrowed([Filter::OneOf(VARIANT, variants.clone())]);
    let measured = ArmMeasurements::of(&scope)?;

    let keys: Vec<_> = variants.iter().cloned().map(KeyValue::Label).collect();
    let visits: Vec<_> = keys
        .iter()
        .map(|key| measured.counted_visits(key))
        .collect();
    let all_visits = visits.iter().sum::<f64>().max(1.0);
    let buckets: Vec<_> = keys.iter().map(|key| measured.buckets(key)).collect();
    let dependences: Vec<_> = keys
        .iter()
        .zip(&buckets)
        .map(|(key, buckets)| measured.dependence(key, buckets))
        .collect();
    // Where buckets tell that the visits are those of a few people, the people count.
    let size_of = |index: usize| {
        let visits = visits[index] / measured.sampled_share;
        match buckets[index].occupied() {
            0 => visits,
            people => visits.min(people as f64),
        }
    };
    let mut arms = Vec::<Arm>::new();
    for (index, key) in keys.iter().enumerate() {
        let share = visits[index] / all_visits;
        let mut arm = measured.arm(key, &dependences[index], share, planned[index]);
        if let Some(base) = arms.first() {
            let change = Change::between(
                (&arm.figures, &dependences[index]),
                (&base.figures, &dependences[0]),
            );
            let smaller_size = size_of(index).min(size_of(0));
            let comparisons = keys.len() - 1;
            arm.finding = Finding::of(
                &arm.figures,
                &base.figures,
                change.as_ref(),
                smaller_size,
                comparisons,
            );
        }
        arms.push(arm);
    }
    let experiments = labels::list(
        &scope,
        &[Column::Field(Field::Experiment)],
        "",
        MAX_EXPERIMENTS,
    )?;
    let experiments = experiments.into_iter().flat_map(|it| it.values);
    Ok(Some(Experiment {
        metric: scope.metric.to_string(),
        has_more_arms,
        is_uneven: balance::is_uneven(&visits, &planned, &buckets::share_variances(&buckets)),
        overlap: short_overlap(&scope, &arms)?,
        experiments: experiments.map(|it| it.value).collect(),
        arms,
    }))
}

/// The variants to show: the base, and then the largest. Also returns whether there are more.
fn variants(scope: &Scope, base: &str) -> Result<(Vec<String>, bool), QueryError> {
    let counts = scope
        .table
        .count_labels(&scope.filters, &[VARIANT], "")?
        .remove(0);
    let mut variants = counts.most_common(usize::MAX);
    variants.order_by_key(|variant| Reverse(variant == base));
    let has_more = variants.len() > MAX_ARMS;
    variants.truncate(MAX_ARMS);
    Ok((variants, has_more))
}

/// What one pass over the rows has found for all arms.
struct ArmMeasurements {
    /// These subgroups are also split by whether the rows have a visit.
    waits: Vec<Subgroup>,
    feedbacks: Vec<Subgroup>,
    shifts: Vec<Subgroup>,
    starved_shares: Vec<Subgroup>,
    by_bucket: Vec<Subgroup>,
    visits: GroupedVisits,
    /// The share of the visits that was looked at.
    sampled_share: f64,
}

impl ArmMeasurements {
    fn of(scope: &Scope) -> Result<Self, QueryError> {
        let has_visit = GroupKey::Band(Column::Derived(Derived::VisitHash), Vec::new());
        let questions = [
            scope.question([GroupKey::Label(VARIANT), has_visit]),
            MetricQuestion::new(Metric::from_field(Field::FirstFeedbackMs), BY_VARIANT),
            MetricQuestion::new(Metric::from_field(Field::ShiftPx), BY_VARIANT),
            MetricQuestion::for_mean(Metric::STARVED_SHARE, BY_VARIANT),
            MetricQuestion::for_mean(scope.metric, [GroupKey::Label(VARIANT), buckets::key()]),
        ];
        let (visits, [waits, feedbacks, shifts, starved_shares, by_bucket]) =
            Visits::with_answers(scope, &BY_VARIANT, questions)?;
        Ok(Self {
            waits,
            feedbacks,
            shifts,
            starved_shares,
            by_bucket,
            visits: visits.by(&BY_VARIANT),
            sampled_share: visits.sampled_share,
        })
    }

    /// The visits of an arm among those that were looked at. A request without a `visit_id` is a visit of its own.
    fn counted_visits(&self, variant: &KeyValue) -> f64 {
        let subgroups = of_variant(&self.waits, variant).iter();
        let without_id = subgroups.filter(|subgroup| subgroup.key[1] == KeyValue::None);
        let alone: usize = without_id.map(|subgroup| subgroup.count.n).sum();
        let with_id = self.visits.count(std::slice::from_ref(variant));
        with_id as f64 + alone as f64 * self.sampled_share
    }

    fn buckets(&self, variant: &KeyValue) -> Buckets {
        Buckets::of(of_variant(&self.by_bucket, variant))
    }

    /// How alike an arm's answers are, by their visits or by their buckets, whichever says more.
    fn dependence(&self, variant: &KeyValue, buckets: &Buckets) -> Dependence {
        let mut dependence = self.visits.of(std::slice::from_ref(variant)).clone();
        let design_effect = buckets.design_effect();
        if design_effect > dependence.gave_up.design_effect {
            dependence.gave_up = Clusters::with_effect(design_effect);
        }
        dependence
    }

    fn arm(
        &self,
        variant: &KeyValue,
        dependence: &Dependence,
        share: f64,
        planned_share: f64,
    ) -> Arm {
        let summary = |subgroups| Summary::of(of_variant(subgroups, variant));
        let subgroups = of_variant(&self.waits, variant);
        let waits = WaitsByOutcome::of(subgroups, dependence.gave_up.design_effect);
        let patience = waits.patience();
        Arm {
            variant: variant.label().unwrap_or_default().into(),
            answers: subgroups.iter().map(|subgroup| subgroup.count.n).sum(),
            share: rounded(share),
            planned_share,
            figures: Summary::of(subgroups).figures_with(dependence),
            finding: None,
            first_feedback_ms: summary(&self.feedbacks).figures().p50,
            shift_px: summary(&self.shifts).figures().p50,
            starved_share: summary(&self.starved_shares).values.mean().map(rounded),
            half_gone_ms: waits.half_gone_ms(&patience),
            curve: waits.points(&patience),
        }
    }
}

/// The subgroups of one variant. The subgroups must be sorted by their keys.
fn of_variant<'a>(subgroups: &'a [Subgroup], variant: &KeyValue) -> &'a [Subgroup] {
    let mut groups = subgroups.chunk_by(|a, b| a.key[0] == b.key[0]);
    groups
        .find(|subgroups| subgroups[0].key[0] == *variant)
        .unwrap_or_default()
}

/// The period that all arms share, if it is too short a part of the experiment. Arms that ran at
/// different times differ in more than their design.
fn short_overlap(scope: &Scope, arms: &[Arm]) -> Result<Option<[f64; 2]>, QueryError> {
    let mut earliest_start_ms = f64::INFINITY;
    let mut latest_start_ms = f64::NEG_INFINITY;
    let mut earliest_end_ms = f64::INFINITY;
    let mut latest_end_ms = f64::NEG_INFINITY;
    for arm in arms.iter().filter(|arm| arm.answers as f64 >= MIN_VISITS) {
        let own = scope.narrowed([Filter::is(VARIANT, &arm.variant)]);
        let first_ms = first_time(own.table, &own.filters)?;
        let last_ms = last_time(own.table, &own.filters)?;
        if let Some((first_ms, last_ms)) = first_ms.zip(last_ms) {
            earliest_start_ms = earliest_start_ms.min(first_ms);
            latest_start_ms = latest_start_ms.max(first_ms);
            earliest_end_ms = earliest_end_ms.min(last_ms);
            latest_end_ms = latest_end_ms.max(last_ms);
        }
    }
    let shared_ms = earliest_end_ms - latest_start_ms;
    let whole_ms = latest_end_ms - earliest_start_ms;
    let is_short = shared_ms < MIN_OVERLAP * whole_ms;
    Ok(is_short.then_some([latest_start_ms, earliest_end_ms]))
}
