//! How much joined, and why the rest did not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Point, Request};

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
}

impl Unjoined {
    /// The cause and what to do about it, to follow a number of records.
    pub fn explain(self) -> &'static str {
        match self {
            Self::NoId => "with no request, response or trace id. Have the server send X-Request-Id.",
            Self::HiddenId => {
                "whose request id was not readable across origins. Add it to Access-Control-Expose-Headers."
            }
            Self::SharedId => {
                "with an id that several requests share: one trace with several calls, or two edges with one --hop."
            }
            Self::NoMatch => {
                "whose ids no other vantage point has: not measured there, sampled out, or still on the way."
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

/// From the outermost vantage point inwards.
pub fn summarise(requests: &[&Request]) -> Vec<Joined> {
    // Each with the sum of its places in the chain, since only the requests know the order of edges.
    let mut points = BTreeMap::<Point, (Joined, usize)>::new();
    for request in requests {
        for (place, record) in request.records().iter().enumerate() {
            let (sum, places) = points.entry(Point::of(record)).or_insert_with_key(|point| {
                (Joined { point: point.clone(), records: 0, joined: 0, unjoined: BTreeMap::new() }, 0)
            });
            (sum.records, *places) = (sum.records + 1, *places + place);
            *request.unjoined.map_or(&mut sum.joined, |cause| sum.unjoined.entry(cause).or_default()) += 1;
        }
    }
    let mut points: Vec<_> = points.into_values().collect();
    points.sort_by_key(|(sum, places)| {
        (sum.point.vantage, sum.point.hop.is_none(), places * 1000 / sum.joined.max(1), usize::MAX - sum.records)
    });
    points.into_iter().map(|(sum, _)| sum).collect()
}
