//! Which vantage points have records, how many of those joined, and why the rest did not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use crate::model::column::{Column, Derived};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::model::point::{Point, Vantage};
use crate::model::request::Unjoined;
use crate::table::aggregate::Aggregation;
use crate::table::source::Table;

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

/// From the outermost vantage point inwards.
pub fn take_census(table: &dyn Table, filters: &[Filter]) -> Result<Vec<Census>, QueryError> {
    let keys = [
        Column::Field(Field::Vantage),
        Column::Field(Field::Hop),
        Column::Derived(Derived::Chain),
        Column::Derived(Derived::WarmUp),
    ];
    let aggregation = Aggregation::counting(keys.map(GroupKey::Label).into());
    let mut points = BTreeMap::new();
    for (key, rows) in table.aggregate(filters, &[aggregation])?.remove(0).0 {
        let [vantage, hop, chain, warm_up] = [0, 1, 2, 3].map(|index| key[index].label());
        let point = Point {
            vantage: vantage.and_then(Vantage::named).unwrap_or(Vantage::Browser),
            hop: hop.map(str::to_owned),
        };
        let census = points
            .entry(point.clone())
            .or_insert_with(|| Census::new(point));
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
    let mut points: Vec<_> = points.into_values().collect();
    points.sort_by_key(|it| {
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
