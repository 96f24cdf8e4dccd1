//! The labels that the dashboard offers, and the search among all their values.

use firstink_core::{Field, Role};
use serde::{Deserialize, Serialize};

use super::question::Question;
use crate::model::column::{Column, Derived, List, MAX_TAG_NAMES};
use crate::model::error::QueryError;
use crate::queries::scope::Scope;
use crate::stats::sorting::Sorting;
use crate::table::label_counts::LabelCounts;
use crate::table::source::Table;

/// How many values of a label are listed among other labels, and how many if the search names it.
const VALUES_PER_LABEL: usize = 8;
const VALUES_OF_NAMED_LABEL: usize = 50;

/// The menus list these first, then the app's labels, then [`OFFERED_LAST`], and then the tags.
const OFFERED_FIRST: [Column; 2] = [Column::Field(Field::Model), Column::Field(Field::Route)];
const OFFERED_LAST: &[Column] = &[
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

/// One label, with its values from the most common one on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelValues {
    pub label: String,
    pub values: Vec<LabelValue>,
    /// Whether it has more values than these.
    pub has_more: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelValue {
    pub value: String,
    pub count: u64,
}

/// A search for `eu` finds the values that contain it, and else all values of a label whose name does.
/// One for `region=eu` looks at that label alone.
pub fn search(
    question: &Question,
    table: &dyn Table,
) -> Result<Option<Vec<LabelValues>>, QueryError> {
    let Some(scope) = Scope::of(&question.query, table)? else {
        return Ok(None);
    };
    let search = question.get("search").trim().to_lowercase();
    let mut columns = offered(&scope)?;
    if search.is_empty() {
        return list(&scope, &columns, "", VALUES_PER_LABEL).map(Some);
    }
    let name_of = |column: &Column| column.to_string().to_lowercase();
    if let Some((name, text)) = search.split_once('=')
        && let Some(column) = columns.iter().find(|it| name_of(it) == name.trim())
    {
        let only = std::slice::from_ref(column);
        return list(&scope, only, text.trim(), VALUES_OF_NAMED_LABEL).map(Some);
    }
    let mut found = list(&scope, &columns, &search, VALUES_PER_LABEL)?;
    let is_found = |column: &Column| found.iter().any(|it| it.label == column.to_string());
    columns.retain(|column| name_of(column).contains(&search) && !is_found(column));
    found.extend(list(&scope, &columns, "", VALUES_OF_NAMED_LABEL)?);
    Ok(Some(found))
}

/// The columns of all labels that may be offered. A label that no request has is left out later.
pub fn offered(scope: &Scope) -> Result<Vec<Column>, QueryError> {
    let mut columns = OFFERED_FIRST.to_vec();
    columns.extend(Field::with_role(Role::AppLabel).map(Column::Field));
    columns.extend_from_slice(OFFERED_LAST);
    columns.extend(tags_in(scope)?);
    Ok(columns)
}

/// For each column that has such values: at most `most` of those that contain a text.
pub fn list(
    scope: &Scope,
    columns: &[Column],
    containing: &str,
    most: usize,
) -> Result<Vec<LabelValues>, QueryError> {
    let mut all = Vec::new();
    if columns.is_empty() {
        return Ok(all);
    }
    let counts = scope
        .table
        .count_labels(&scope.filters, columns, containing)?;
    for (column, counts) in columns.iter().zip(counts) {
        let sorted = counts.sorted(most + 1);
        let has_more = sorted.len() > most;
        let values = sorted.into_iter().take(most);
        all.push(LabelValues {
            label: column.to_string(),
            values: values
                .map(|(value, count)| LabelValue { value, count })
                .collect(),
            has_more,
        });
    }
    all.retain(|it| !it.values.is_empty());
    Ok(all)
}

/// The most common tags, sorted by name.
pub fn tags_in(scope: &Scope) -> Result<Vec<Column>, QueryError> {
    let names = [Column::Names(List::Tags)];
    let lists = scope
        .table
        .count_labels(&scope.filters, &names, "")?
        .remove(0);
    let mut tags = Vec::new();
    for list in lists.most_common(LabelCounts::KEPT) {
        for tag in List::parse_names(&list).into_iter().map(Column::Tag) {
            if tags.len() < MAX_TAG_NAMES && !tags.contains(&tag) {
                tags.push(tag);
            }
        }
    }
    tags.order_by(Ord::cmp);
    Ok(tags)
}
