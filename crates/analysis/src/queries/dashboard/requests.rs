//! The page Requests: single requests in some order, with those that failed or were given up.

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use super::area::Area;
use super::heat_map::placed_rows;
use super::question::Question;
use crate::model::cells::Cells;
use crate::model::column::{Column, List};
use crate::model::ending::Ending;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::filter::Filter;
use crate::model::metric::{Metric, Reading};
use crate::model::waterfall::segments::Segment;
use crate::queries::scope::Scope;
use crate::stats::sorting::Sorting;
use crate::table::block::RowRef;
use crate::table::ranking::{Order, Ranking};
use crate::table::source::Table;

const DEFAULT_COUNT: usize = 25;
pub const MAX_LISTED_REQUESTS: usize = 400;

const LABELS: [Field; 6] = [
    Field::Model,
    Field::Release,
    Field::Region,
    Field::Variant,
    Field::Surface,
    Field::Route,
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestList {
    pub metric: String,
    /// The order that they are in, as the parameter `sort` takes it.
    pub sort: String,
    /// How many requests match, of which the first are listed.
    pub matching: usize,
    pub requests: Vec<ListedRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedRequest {
    /// The id of its record.
    pub id: String,
    pub start_ms: Option<f64>,
    /// The metric's value, or how long the person had waited when the request failed or was given
    /// up.
    pub value: Option<f64>,
    pub is_lower_bound: bool,
    pub total_ms: Option<f64>,
    pub fate: Fate,
    /// The status and the type of an error, as far as they are known.
    pub error: Vec<String>,
    /// The name and the value of each label.
    pub labels: Vec<(String, String)>,
    pub segments: Vec<Segment>,
}

/// How a request ended, for the person who asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Answered,
    Failed,
    BrokeOff,
    /// The person left before any text.
    GaveUp,
    /// The person left in the middle of the answer.
    Stopped,
}

impl Fate {
    fn of(ending: Ending) -> Self {
        match ending.outcome {
            Outcome::Error => Self::Failed,
            Outcome::Truncated => Self::BrokeOff,
            _ if ending.was_left_waiting() => Self::GaveUp,
            _ if ending.was_given_up() => Self::Stopped,
            _ => Self::Answered,
        }
    }

    pub(super) fn filter(metric: Metric, is_wanted: impl Fn(Self) -> bool) -> Filter {
        let endings = Ending::labels_where(|ending| is_wanted(Self::of(ending)));
        Filter::OneOf(metric.ending_column(), endings)
    }

    /// Whether the wait of a request without a value lasted until its end.
    fn ends_the_wait(self) -> bool {
        matches!(self, Self::Failed | Self::BrokeOff | Self::GaveUp)
    }
}

/// `None` if no record matches.
pub fn of(question: &Question, table: &dyn Table) -> Result<Option<RequestList>, QueryError> {
    let Some(scope) = Scope::of(&question.query, table)? else {
        return Ok(None);
    };
    let metric = scope.metric;
    let scope = scope.narrowed(fate_filter(question.get("show"), metric)?);
    let sort = match question.get("sort") {
        "" if metric.is_rate() => "value",
        "" => "-value",
        sort => sort,
    };
    let count = question.get("count").parse().unwrap_or(DEFAULT_COUNT);
    let sets = row_sets(&scope, Area::asked_for(question)?);
    let serials = first_serials(&scope, &sets, sort, count.min(MAX_LISTED_REQUESTS))?;
    let mut matching = 0;
    for filters in &sets {
        matching += table.count(filters)?;
    }
    Ok(Some(RequestList {
        metric: metric.to_string(),
        sort: sort.into(),
        matching,
        requests: describe(&scope, &serials)?,
    }))
}

fn fate_filter(name: &str, metric: Metric) -> Result<Option<Filter>, InvalidQuery> {
    let fates: &[Fate] = match name {
        "" => return Ok(None),
        "errors" => &[Fate::Failed, Fate::BrokeOff],
        "gave-up" => &[Fate::GaveUp],
        _ => {
            return Err(InvalidQuery(format!(
                "{name:?} cannot be shown; use errors or gave-up"
            )));
        }
    };
    Ok(Some(Fate::filter(metric, |fate| fates.contains(&fate))))
}

/// A row is listed if it passes one of these lists of filters. No row passes two.
fn row_sets(scope: &Scope, area: Option<Area>) -> Vec<Vec<Filter>> {
    let Some(area) = area else {
        return vec![scope.filters.clone()];
    };
    let inside = |(column, mut filters): (Column, Vec<Filter>)| {
        filters.extend(area.filters(column));
        filters
    };
    placed_rows(scope).into_iter().map(inside).collect()
}

/// Rows that have no number to be sorted by come last, from the newest on.
fn first_serials(
    scope: &Scope,
    sets: &[Vec<Filter>],
    sort: &str,
    count: usize,
) -> Result<Vec<u64>, QueryError> {
    let (name, order) = match sort.strip_prefix('-') {
        Some(name) => (name, Order::Descending),
        None => (sort, Order::Ascending),
    };

    let mut serials = rank(scope, sets, &sort_keys(name, scope.metric)?, order, count)?;
    if serials.len() < count {
        let mut listed = serials.clone();
        listed.order_by(Ord::cmp);
        let others = [(Column::TIME, vec![Filter::NotAmong(listed)])];
        let remaining = count - serials.len();
        serials.extend(rank(scope, sets, &others, Order::Descending, remaining)?);
    }
    Ok(serials)
}

/// The serials of the first `count` rows of all `sets`, sorted by `keys` as [`sort_keys`] gives them.
fn rank(
    scope: &Scope,
    sets: &[Vec<Filter>],
    keys: &[(Column, Vec<Filter>)],
    order: Order,
    count: usize,
) -> Result<Vec<u64>, QueryError> {
    let mut ranking = Ranking {
        by: Column::TIME,
        order,
        per: Vec::new(),
        count,
    };
    let mut ranked = Vec::new();
    for (column, own_filters) in keys {
        ranking.by = column.clone();
        for filters in sets {
            let filters = [&filters[..], own_filters].concat();
            ranked.extend(scope.table.rank(&filters, &ranking)?);
        }
    }
    ranking.keep_first(&mut ranked);
    Ok(ranked.iter().map(|row| row.serial).collect())
}

/// Each column that rows are sorted by, with the filters that pass those rows.
fn sort_keys(name: &str, metric: Metric) -> Result<Vec<(Column, Vec<Filter>)>, InvalidQuery> {
    let column = match name {
        "value" => metric.column(),
        "time" => Column::TIME,
        "total" => Metric::TOTAL.column(),
        _ => {
            return Err(InvalidQuery(format!(
                "{name:?} is not a sort order; use value, time or total, with a - in front for the highest first"
            )));
        }
    };
    let mut keys = vec![(column.clone(), vec![Filter::has_number(column.clone())])];
    if name == "value"
        && let Some(stand_in) = metric.stand_in()
    {
        let filters = vec![
            Filter::lacks_number(column),
            Filter::has_number(stand_in.clone()),
            Fate::filter(metric, Fate::ends_the_wait),
        ];
        keys.push((stand_in, filters));
    }
    Ok(keys)
}

fn describe(scope: &Scope, serials: &[u64]) -> Result<Vec<ListedRequest>, QueryError> {
    if serials.is_empty() {
        return Ok(Vec::new());
    }
    let mut columns = vec![Column::SERIAL, Column::Names(List::Segments)];
    let fields = [
        Field::Id,
        Field::Time,
        Field::TotalMs,
        Field::Status,
        Field::ErrorType,
    ];
    columns.extend(fields.into_iter().chain(LABELS).map(Column::Field));
    let mut sorted = serials.to_vec();
    sorted.order_by(Ord::cmp);
    let rows = scope.narrowed([Filter::Among(sorted)]).select(columns)?;
    let request = |&serial: &u64| {
        let row = rows.rows().find(|row| row.serial() == serial)?;
        Some(ListedRequest::of(row, scope.metric))
    };
    Ok(serials.iter().filter_map(request).collect())
}

impl ListedRequest {
    fn of(row: RowRef, metric: Metric) -> Self {
        let label = |field| row.label(&Column::Field(field)).map(String::from);
        let observation = metric.observe(&row);
        let fate = Fate::of(observation.ending);
        let own_value = row.number(&metric.column());
        let waited_ms = observation.number.filter(|_| fate.ends_the_wait());
        let error = match fate {
            Fate::Failed => [label(Field::Status), label(Field::ErrorType)],
            _ => [None, None],
        };
        let named = |field: Field| Some((field.name().to_owned(), label(field)?));
        Self {
            id: label(Field::Id).unwrap_or_default(),
            start_ms: row.number(&Column::TIME),
            value: own_value.or(waited_ms),
            is_lower_bound: observation.reading == Reading::CutShort
                || (own_value.is_none() && waited_ms.is_some()),
            total_ms: row.number(&Metric::TOTAL.column()),
            fate,
            error: error.into_iter().flatten().collect(),
            labels: LABELS.into_iter().filter_map(named).collect(),
            segments: row.segments(),
        }
    }
}
