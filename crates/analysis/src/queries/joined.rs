//! Which vantage points have records, how many of those joined, and why the rest did not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::query::Query;
use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::model::point::{Point, Vantage};
use crate::model::request::Unjoined;
use crate::stats::sorting::Sorting;
use crate::table::aggregate::Aggregation;
use crate::table::source::Table;

const KEYS: [GroupKey; 4] = [
    GroupKey::Label(Column::Field(Field::Vantage)),
    GroupKey::Label(Column::Field(Field::Hop)),
    GroupKey::Label(Column::Derived(Derived::WarmUp)),
    GroupKey::Label(Column::Derived(Derived::Chain)),
];

/// The records of one vantage point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joined {
    /// Whose they are.
    #[serde(flatten)]
    pub point: Point,
    /// How many there are.
    pub records: usize,
    /// How many have found a record from elsewhere.
    pub joined: usize,
    /// The others, by cause.
    pub unjoined: BTreeMap<Unjoined, usize>,
}

/// The rows of one vantage point.
pub struct Census {
    pub point: Point,
    pub records: usize,
    pub warm_ups: usize,
    joined: usize,
    unjoined: BTreeMap<Unjoined, usize>,
    /// The sum of where its joined records stand in their requests. Only that tells the order of edges.
    positions: usize,
}

impl Census {
    fn new(point: Point) -> Self {
        Self {
            point,
            records: 0,
            warm_ups: 0,
            joined: 0,
            unjoined: BTreeMap::new(),
            positions: 0,
        }
    }
}

/// How many of the matching records have joined, from the outermost vantage point inwards.
pub fn count_joined(query: &Query, table: &dyn Table) -> Result<Vec<Joined>, QueryError> {
    let points = take_census(table, &query.row_filters())?;
    Ok(points.into_iter().map(Joined::from).collect())
}

/// From the outermost vantage point inwards.
pub fn take_census(table: &dyn Table, filters: &[Filter]) -> Result<Vec<Census>, QueryError> {
    count(table, filters, &KEYS)
}

/// The same without how many have joined, which is much quicker. Hops then come in no particular order.
pub fn count_points(table: &dyn Table, filters: &[Filter]) -> Result<Vec<Census>, QueryError> {
    count(table, filters, &KEYS[..3])
}

fn count(
    table: &dyn Table,
    filters: &[Filter],
    keys: &[GroupKey],
) -> Result<Vec<Census>, QueryError> {
    let aggregation = Aggregation::counting(keys.into());
    let mut points = Vec::<Census>::new();
    for (key, rows) in table.aggregate(filters, &[aggregation])?.remove(0).0 {
        let [vantage, hop, warm_up, chain] = std::array::from_fn(|index| key.get(index)?.label());
        let point = Point {
            vantage: vantage.and_then(Vantage::named).unwrap_or(Vantage::Browser),
            hop: hop.map(str::to_owned),
        };
        // The groups of one point follow each other.
        if points.last().is_none_or(|census| census.point != point) {
            points.push(Census::new(point));
        }
        let last = points.len() - 1;
        let census = &mut points[last];
        let count = rows.others.n;
        census.records += count;
        if warm_up.is_some() {
            census.warm_ups += count;
        }
        let chain = chain.unwrap_or_default();
        if let Ok(position) = chain.parse::<usize>() {
            census.joined += count;
            census.positions += position * count;
        } else if let Some(cause) = Unjoined::named(chain) {
            *census.unjoined.entry(cause).or_default() += count;
        }
    }
    points.order_by_key(|it| {
        let mean_position = it.positions * 1000 / it.joined.max(1);
        (
            it.point.vantage,
            it.point.hop.is_none(),
            mean_position,
            Reverse(it.records),
        )
    });
    Ok(points)
}

impl From<Census> for Joined {
    fn from(census: Census) -> Self {
        Self {
            point: census.point,
            records: census.records,
            joined: census.joined,
            unjoined: census.unjoined,
        }
    }
}
