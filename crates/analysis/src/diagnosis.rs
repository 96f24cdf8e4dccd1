//! What many requests show.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use crate::query::Selection;
use crate::request::View;
use crate::waterfall::{dominant, segments};
use crate::{Joined, Query, Request, Segment};

const SLOWEST: usize = 20;

/// The result of [`diagnose`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The field that `slowest` goes by.
    pub metric: Option<String>,
    /// For each vantage point, outermost first: how many of its records joined.
    pub joined: Vec<Joined>,
    /// The 20 requests with the highest value.
    pub slowest: Vec<Slow>,
}

/// One of the slowest requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slow {
    /// Of its record.
    pub id: String,
    /// Its start, in Unix ms.
    pub time: Option<f64>,
    /// Of the metric.
    pub value: f64,
    /// The model.
    pub model: Option<String>,
    /// The route.
    pub route: Option<String>,
    /// As in its [`Waterfall`](crate::Waterfall).
    pub segments: Vec<Segment>,
    /// The largest of them.
    pub dominant: Option<String>,
}

/// Looks at the requests that match a query.
pub fn diagnose(query: &Query, requests: &[Request]) -> Diagnosis {
    query.select(requests).as_ref().map(Diagnosis::of).unwrap_or_default()
}

impl Diagnosis {
    pub(crate) fn of(selection: &Selection) -> Self {
        let slow = |(value, view): (f64, View)| {
            let segments = segments(view.request);
            let [id, model, route] =
                [Field::Id, Field::Model, Field::Route].map(|field| view.text(field).map(str::to_owned));
            let dominant = dominant(&segments).map(|segment| segment.name.clone());
            Slow { id: id.unwrap_or_default(), time: view.request.start_ms(), value, model, route, segments, dominant }
        };
        Self {
            metric: Some(selection.metric.to_string()),
            joined: selection.joined.clone(),
            slowest: selection.metric.ranked(&selection.views).into_iter().rev().take(SLOWEST).map(slow).collect(),
        }
    }
}
