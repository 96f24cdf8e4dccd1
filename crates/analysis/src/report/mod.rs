//! Percentiles of a metric by any labels, each with its n, its errors and its missing values.

mod beside;
mod contrast;
mod figures;
mod reporter;
mod values;
mod work;

use std::collections::BTreeMap;

pub use beside::Beside;
pub use contrast::Change;
pub(crate) use contrast::Contrast;
pub use figures::Figures;
pub(crate) use figures::has_no_content;
pub use reporter::{Reporter, Slot};
use serde::{Serialize, Serializer};
pub(crate) use work::Work;

use crate::dimension::natural;
use crate::request::View;
use crate::selection::Selection;
use crate::{Dimension, Point, Query, Request};

/// The figures of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Each dimension's name and its value, in the order of the query.
    #[serde(serialize_with = "as_map")]
    pub group: Vec<(String, Option<String>)>,
    /// The metric whose percentiles these are.
    pub metric: String,
    /// The vantage point whose records were read.
    #[serde(flatten)]
    pub point: Point,
    /// Whether values were rounded before they were counted. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// What they say.
    #[serde(flatten)]
    pub figures: Figures,
    /// What else they say, whatever the metric.
    #[serde(flatten)]
    pub beside: Beside,
    /// Against another row, if the query compares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

fn as_map<S: Serializer>(
    pairs: &[(String, Option<String>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// One row for each group, sorted by its labels. A view has such rows for each of its metrics in turn.
pub fn report(query: &Query, requests: &[Request]) -> Vec<Row> {
    let Some(lead) = query.select(requests) else {
        return Vec::new();
    };
    let rows = |selection: &Selection| rows(selection, &query.by, query.contrast.as_ref());
    rows(&lead)
        .into_iter()
        .chain(companions(query, &lead, requests).flat_map(|it| rows(&it)))
        .collect()
}

/// For the further metrics of the query's view that some request has.
pub(crate) fn companions<'a>(
    query: &Query,
    lead: &Selection,
    requests: &'a [Request],
) -> impl Iterator<Item = Selection<'a>> {
    let metrics = query.companions().filter(|&metric| metric != lead.metric);
    let selections = metrics.filter_map(|metric| query.select_for(Some(metric), requests));
    selections.filter(|it| it.views.iter().any(|&view| it.metric.of(view).is_some()))
}

pub(crate) fn rows(
    selection: &Selection,
    by: &[Dimension],
    contrast: Option<&Contrast>,
) -> Vec<Row> {
    let labels = columns(by, contrast);
    let key = |view: View| {
        labels
            .iter()
            .map(|label| label.of(view))
            .collect::<Vec<_>>()
    };
    let warm_ups = group(&selection.warm_ups, key);
    let row = |(key, views): (Vec<_>, Vec<_>)| Row {
        beside: Beside::of(
            selection.metric,
            &views,
            warm_ups.get(&key).map_or(0, Vec::len),
        ),
        group: labels.iter().map(ToString::to_string).zip(key).collect(),
        metric: selection.metric.to_string(),
        point: selection.point.clone(),
        approximate: false,
        figures: Figures::of(selection.metric, &views),
        change: None,
    };
    arranged(
        group(&selection.views, key).into_iter().map(row).collect(),
        contrast,
    )
}

/// The labels of a row. The one that is compared comes last.
fn columns<'a>(by: &'a [Dimension], contrast: Option<&'a Contrast>) -> Vec<&'a Dimension> {
    let compared = contrast.map(|contrast| &contrast.label);
    by.iter()
        .filter(|&label| Some(label) != compared)
        .chain(compared)
        .collect()
}

fn arranged(mut rows: Vec<Row>, contrast: Option<&Contrast>) -> Vec<Row> {
    rows.sort_by(|a, b| {
        a.group
            .iter()
            .map(|it| natural(&it.1))
            .cmp(b.group.iter().map(|it| natural(&it.1)))
    });
    contrast.inspect(|contrast| contrast.apply(&mut rows));
    rows
}

pub(crate) fn group<'a, K: Ord>(
    views: &[View<'a>],
    key: impl Fn(View<'a>) -> K,
) -> BTreeMap<K, Vec<View<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    views
        .iter()
        .for_each(|&view| groups.entry(key(view)).or_default().push(view));
    groups
}
