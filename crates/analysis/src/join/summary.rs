//! How much joined, and why the rest did not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Point, Request, Vantage};

/// Why a record stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unjoined {
    /// It has none of the keys.
    NoId,
    /// The page was not allowed to read the request id.
    HiddenId,
    /// Its id is that of several requests.
    SharedId,
    /// No other record has its ids.
    NoMatch,
    /// It is one more model call of a request that has joined the call with its answer.
    OtherCall,
}

impl Unjoined {
    /// The cause and what to do about it, to follow a number of records.
    pub fn explain(self) -> &'static str {
        match self {
            Self::NoId => {
                "with no request, response or trace id. For traces, give the script tag data-traceparent. For an edge or a log, have the server send X-Request-Id."
            }
            Self::HiddenId => {
                "whose request id was not readable across origins. Add it to Access-Control-Expose-Headers."
            }
            Self::SharedId => {
                "with an id that several requests share. Give each edge its own --hop, and each request its own trace or request id."
            }
            Self::NoMatch => {
                "whose ids no other vantage point has: not measured there, sampled out, or still on the way."
            }
            Self::OtherCall => {
                "of further calls for a joined request, such as a retry or a tool's step. That is no fault."
            }
        }
    }
}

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

/// Where a vantage point's records stood in their requests. Only that tells the order of edges.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    pub records: i64,
    joined: i64,
    places: i64,
}

impl Chain {
    /// `place` is `None` for records that stand alone.
    pub fn add(&mut self, place: Option<usize>, count: i64) {
        self.merge(Self {
            records: count,
            joined: place.map_or(0, |_| count),
            places: place.unwrap_or(0) as i64 * count,
        });
    }

    pub fn merge(
        &mut self,
        Self {
            records,
            joined,
            places,
        }: Self,
    ) {
        *self = Self {
            records: self.records + records,
            joined: self.joined + joined,
            places: self.places + places,
        };
    }

    /// Sorts from the outermost inwards.
    pub fn order(self, point: &Point) -> (Vantage, bool, i64, i64) {
        (
            point.vantage,
            point.hop.is_none(),
            self.places * 1000 / self.joined.max(1),
            -self.records,
        )
    }
}

/// From the outermost vantage point inwards.
pub fn summarise(requests: &[&Request]) -> Vec<Joined> {
    let mut points = BTreeMap::<Point, (Chain, BTreeMap<_, _>)>::new();
    for view in requests.iter().flat_map(|request| request.views()) {
        let (chain, unjoined) = points.entry(Point::of(view.own)).or_default();
        chain.add(view.place(), 1);
        view.request
            .unjoined
            .into_iter()
            .for_each(|cause| *unjoined.entry(cause).or_default() += 1);
    }
    let mut points: Vec<_> = points.into_iter().collect();
    points.sort_by_key(|(point, (chain, _))| chain.order(point));
    let joined = |(
        point,
        (
            Chain {
                records, joined, ..
            },
            unjoined,
        ),
    )| Joined {
        point,
        records: records as usize,
        joined: joined as usize,
        unjoined,
    };
    points.into_iter().map(joined).collect()
}
