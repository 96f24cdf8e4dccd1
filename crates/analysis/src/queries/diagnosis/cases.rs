//! The requests that a diagnosis looks at, each with what went wrong for it.

use firstink_core::{Field, Role};
use serde::{Deserialize, Serialize};

use crate::model::cells::Cells;
use crate::model::column::{Column, Derived, List, MAX_TAG_NAMES};
use crate::model::error::QueryError;
use crate::model::metric::{Observation, Reading};
use crate::queries::limit::{Judgement, Limit};
use crate::queries::scope::Scope;
use crate::stats::count::Count;
use crate::stats::sorting::Sorting;
use crate::stats::weights::WeightCap;
use crate::table::block::{Block, RowRef};
use crate::table::memory::Rows;
use crate::table::source::Table;

/// Of two labels that split the requests in the same way, the earlier is named as the cause. What follows
/// from being slow, such as `retried` or `buffered`, is not among them.
const RANKED_CAUSES: &[Column] = &[
    Column::Field(Field::Node),
    Column::Field(Field::Release),
    Column::Derived(Derived::Cache),
    Column::Derived(Derived::InputBucket),
    Column::Field(Field::Model),
    Column::Field(Field::ReasoningBudget),
    Column::Field(Field::Concurrency),
    Column::Field(Field::Route),
    Column::Field(Field::Region),
    Column::Field(Field::Channel),
    Column::Field(Field::Variant),
    Column::Field(Field::Tenant),
    Column::Field(Field::Surface),
    Column::Field(Field::Experiment),
    Column::Field(Field::Phase),
    Column::Field(Field::Connection),
    Column::Field(Field::Device),
    Column::Field(Field::Browser),
    Column::Field(Field::Page),
];

/// The labels that may be a cause, apart from tags. An app's label that has no rank comes last.
pub fn possible_causes() -> Vec<Column> {
    let app_labels = Field::with_role(Role::AppLabel).map(Column::Field);
    let unranked = app_labels.filter(|column| !RANKED_CAUSES.contains(column));
    RANKED_CAUSES.iter().cloned().chain(unranked).collect()
}

/// The fields that the evidence reports for slow and failed requests.
const SIGNS: [Field; 5] = [
    Field::Buffered,
    Field::Retries,
    Field::Timeouts,
    Field::Status,
    Field::ErrorType,
];

/// What can go wrong for a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trouble {
    /// It was over the budget, whether or not the person waited for its answer.
    Slow,
    /// It ended in an error, or broke off before the mark.
    Failed,
    /// The person gave up while it was still within the budget.
    LeftEarly,
}

/// One request that could be judged.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub row: RowRef<'a>,
    pub observation: Observation,
    pub trouble: Option<Trouble>,
    /// Its value, or how long it lasted without one.
    pub ms: f64,
    /// The request's weight, after the cap.
    pub weight: f64,
    pub time: Option<f64>,
    id_hash: u32,
}

impl Case<'_> {
    /// Whether the request has this trouble, or `None` if it had no chance to. For example, a
    /// request that fails at once is neither slow nor fast.
    pub fn has(&self, trouble: Trouble) -> Option<bool> {
        match (trouble, self.trouble) {
            (_, own) if own == Some(trouble) => Some(true),
            (Trouble::Slow | Trouble::LeftEarly, Some(Trouble::Failed))
            | (Trouble::Slow, Some(Trouble::LeftEarly)) => None,
            _ => Some(false),
        }
    }
}

/// All rows of a scope, or an even sample if they are many.
pub struct SampledRows {
    rows: Block,
    /// The columns of the labels that may be a cause, with the tags that the rows have.
    pub causes: Vec<Column>,
}

impl SampledRows {
    pub fn from(scope: &Scope) -> Result<Self, QueryError> {
        let mut columns = possible_causes();
        columns.extend(SIGNS.map(Column::Field));
        columns.extend([Column::TIME, Column::ID_HASH]);
        columns.extend([List::Tags, List::Segments].map(Column::Names));
        let mut rows = scope.sample(columns)?;
        let tags = tags_of(&rows);
        let tag_values = Rows::from(vec![rows.clone()]).select(&[], &tags)?;
        for tag in &tags {
            if let Some(values) = tag_values.column(tag) {
                rows.set(tag.clone(), values.clone());
            }
        }
        let causes = [&possible_causes()[..], &tags].concat();
        Ok(Self { rows, causes })
    }

    pub fn row_count(&self) -> usize {
        self.rows.row_count()
    }

    /// The requests that the limit can judge, or that were given up before it, sorted by time.
    pub fn cases(&self, limit: Limit) -> Vec<Case<'_>> {
        let cap = WeightCap::of(self.rows.rows().map(|row| Count::of(1, row.weight())));
        let mut cases = Vec::new();
        for row in self.rows.rows() {
            let observation = limit.metric.observe(&row);
            let was_given_up = matches!(observation.reading, Reading::Censored | Reading::CutShort);
            let trouble = match limit.judge_one(observation) {
                Some(Judgement::Failed) if !was_given_up => Some(Trouble::Failed),
                Some(judgement) => limit.is_breach(judgement).then_some(Trouble::Slow),
                None if observation.reading == Reading::Censored => Some(Trouble::LeftEarly),
                None => continue,
            };
            cases.push(Case {
                row,
                observation,
                trouble,
                ms: observation.number.unwrap_or(0.0),
                weight: cap.limit(row.weight()),
                time: row.number(&Column::TIME),
                id_hash: row.number(&Column::ID_HASH).unwrap_or(0.0) as u32,
            });
        }
        cases.order_by_key(|case| (case.time.map(|ms| ms as i64), case.id_hash));
        cases
    }
}

fn tags_of(rows: &Block) -> Vec<Column> {
    let column = rows.column(&Column::Names(List::Tags));
    let Some(lists) = column.and_then(|values| values.labels()) else {
        return Vec::new();
    };
    let mut names: Vec<_> = lists
        .dictionary()
        .flatten()
        .flat_map(List::parse_names)
        .collect();
    names.order_by(Ord::cmp);
    names.dedup();
    names
        .into_iter()
        .take(MAX_TAG_NAMES)
        .map(Column::Tag)
        .collect()
}

/// An even sample of about `most` cases, in their order.
pub fn subsample<'a>(cases: &[Case<'a>], most: usize) -> Vec<Case<'a>> {
    let step = cases.len().div_ceil(most).max(1) as u32;
    let sampled = cases
        .iter()
        .filter(|case| case.id_hash.is_multiple_of(step));
    sampled.copied().collect()
}

pub fn total_weight(cases: &[Case]) -> f64 {
    cases.iter().map(|case| case.weight).sum()
}
