//! The labels that the dashboard offers, each with its most common values in the whole period.

use firstink_core::Field;

use crate::model::column::{Column, Derived, List, MAX_TAG_NAMES};
use crate::model::error::QueryError;
use crate::queries::scope::Scope;
use crate::stats::sorting::Sorting;
use crate::table::common::LabelCounts;

const MAX_VALUES: usize = 50;

/// In the order of the menus. A label that no request has is left out.
const OFFERED: &[Column] = &[
    Column::Field(Field::Model),
    Column::Field(Field::Route),
    Column::Field(Field::Surface),
    Column::Field(Field::Tenant),
    Column::Field(Field::Channel),
    Column::Field(Field::Variant),
    Column::Field(Field::Release),
    Column::Field(Field::Region),
    Column::Field(Field::Node),
    Column::Field(Field::Browser),
    Column::Field(Field::Device),
    Column::Field(Field::Connection),
    Column::Field(Field::Page),
    Column::Field(Field::Dialect),
    Column::Field(Field::Outcome),
    Column::Field(Field::Status),
    Column::Field(Field::ErrorType),
    Column::Field(Field::Buffered),
    Column::Derived(Derived::Cache),
    Column::Derived(Derived::InputBucket),
    Column::Field(Field::ReasoningBudget),
    Column::Derived(Derived::Retried),
    Column::Field(Field::Experiment),
    Column::Field(Field::Phase),
];

pub struct Menus {
    /// Each with its values, from the most common one on.
    pub labels: Vec<(Column, Vec<String>)>,
    /// The most common set of vantage points that have seen a first token.
    pub layers: Option<String>,
}

impl Menus {
    pub fn of(scope: &Scope) -> Result<Self, QueryError> {
        let count = |columns: &[Column]| scope.table.count_labels(&scope.filters, columns);
        let lists = [Column::Names(List::Tags), Column::Names(List::Layers)];
        let mut counts = count(&[OFFERED, &lists].concat())?;
        let layers = counts.pop().unwrap_or_default().most_common(1).pop();
        let tags = most_common_tags(counts.pop().unwrap_or_default());
        if !tags.is_empty() {
            counts.extend(count(&tags)?);
        }
        let values = counts.into_iter().map(|it| it.most_common(MAX_VALUES));
        let labels = OFFERED.iter().cloned().chain(tags).zip(values);
        Ok(Self {
            labels: labels.filter(|(_, values)| !values.is_empty()).collect(),
            layers,
        })
    }

    pub fn values_of(&self, column: &Column) -> &[String] {
        let found = self.labels.iter().find(|(own, _)| own == column);
        found.map_or(&[], |(_, values)| values)
    }
}

/// Sorted by name. Takes the counts of the lists of names.
fn most_common_tags(lists: LabelCounts) -> Vec<Column> {
    let mut tags = Vec::new();
    for list in lists.most_common(LabelCounts::KEPT) {
        for tag in List::parse_names(&list).into_iter().map(Column::Tag) {
            if tags.len() < MAX_TAG_NAMES && !tags.contains(&tag) {
                tags.push(tag);
            }
        }
    }
    tags.order_by(Ord::cmp);
    tags
}
