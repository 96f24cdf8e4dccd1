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
use crate::model::point::{Vantage, VantagePoint};
use crate::model::request::Unjoined;
use crate::stats::sorting::Sorting;
use crate::table::aggregate::Aggregation;
use crate::table::source::Table;

const POINT_KEYS: [GroupKey; 3] = [
    GroupKey::Label(Column::Field(Field::Vantage)),
    GroupKey::Label(Column::Field(Field::Hop)),
    GroupKey::Label(Column::Derived(Derived::WarmUp)),
];
const CHAIN_KEY: GroupKey = GroupKey::Label(Column::Derived(Derived::Chain));

/// The records of one vantage point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joined {
    /// The vantage point.
    #[serde(flatten)]
    pub point: VantagePoint,
    /// How many records it has.
    pub records: usize,
    /// How many have found a record from elsewhere.
    pub joined: usize,
    /// The others, by cause.
    pub unjoined: BTreeMap<Unjoined, usize>,
}

/// The counts of one vantage point's rows.
pub struct PointCounts {
    pub point: VantagePoint,
    pub records: usize,
    pub warm_ups: usize,
    joined: usize,
    unjoined: BTreeMap<Unjoined, usize>,
    /// The sum of the positions that its joined records have in their requests. Only that tells the
    /// order of several edges.
    positions: usize,
}

impl PointCounts {
    fn new(point: VantagePoint) -> Self {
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
    let points = count_points_and_joins(table, &query.row_filters())?;
    Ok(points.into_iter().map(Joined::from).collect())
}

/// Counts the rows of each vantage point, and how many of them have joined, from the outermost
/// point inwards.
pub fn count_points_and_joins(
    table: &dyn Table,
    filters: &[Filter],
) -> Result<Vec<PointCounts>, QueryError> {
    count(table, filters, &[&POINT_KEYS[..], &[CHAIN_KEY]].concat())
}

/// Counts only the rows of each vantage point, which is much quicker. Hops then come in no
/// particular order.
pub fn count_points(table: &dyn Table, filters: &[Filter]) -> Result<Vec<PointCounts>, QueryError> {
    count(table, filters, &POINT_KEYS)
}

fn count(
    table: &dyn Table,
    filters: &[Filter],
    keys: &[GroupKey],
) -> Result<Vec<PointCounts>, QueryError> {
    let aggregation = Aggregation::counting(keys.into());
    let mut points = Vec::<PointCounts>::new();
    for (key, rows) in table.aggregate(filters, &[aggregation])?.remove(0).0 {
        let [vantage, hop, warm_up, chain] = std::array::from_fn(|index| key.get(index)?.label());
        let point = VantagePoint {
            vantage: vantage.and_then(Vantage::named).unwrap_or(Vantage::Browser),
            hop: hop.map(str::to_owned),
        };
        // The groups of one point follow each other.
        if points
            .last()
            .is_none_or(|point_counts| point_counts.point != point)
        {
            points.push(PointCounts::new(point));
        }
        let last = points.len() - 1;
        let point_counts = &mut points[last];
        let count = rows.others.n;
        point_counts.records += count;
        if warm_up.is_some() {
            point_counts.warm_ups += count;
        }
        let chain = chain.unwrap_or_default();
        if let Ok(position) = chain.parse::<usize>() {
            point_counts.joined += count;
            point_counts.positions += position * count;
        } else if let Some(cause) = Unjoined::named(chain) {
            *point_counts.unjoined.entry(cause).or_default() += count;
        }
    }
    points.order_by_key(|it| {
        // The mean is in thousandths, because a sort key cannot be a float.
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

impl From<PointCounts> for Joined {
    fn from(point_counts: PointCounts) -> Self {
        Self {
            point: point_counts.point,
            records: point_counts.records,
            joined: point_counts.joined,
            unjoined: point_counts.unjoined,
        }
    }
}
