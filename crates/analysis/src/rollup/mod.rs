//! What a store can work out ahead of any report: how many requests of each kind had which value, hour by hour.
//!
//! These are plain counts. So they add up over any span of time, and a request can be taken out again.
//! All that is named here is stored, and a change to it needs a new schema version.

pub(crate) mod bins;
mod coverage;

use bins::{bin_of, value_of};
pub use coverage::{Coverage, Spans};
use firstink_core::{Field, Record};

use crate::dimension::{bucket_of, cache};
use crate::report::has_no_content;
use crate::request::View;
use crate::{Metric, Query, Request};

/// An hour in ms.
pub const HOUR_MS: f64 = 3_600_000.0;

/// The lengths of the spans that are kept, in hours. Each is a multiple of the one before.
pub const SPANS: [i64; 3] = [1, 24, 768];

/// How many sets of labels are kept.
pub const CUBE_COUNT: usize = 2;

/// The labels that each cube tells apart, beside `cache` and, in the last one, `input_bucket`. The
/// first is small, and so serves the most common reports quickest.
const CUBES: [&[Field]; CUBE_COUNT] = {
    use Field::{
        Channel, Hop, Model, Node, Outcome, Phase, Region, Release, Route, Surface, Vantage,
        Variant,
    };
    [
        &[Vantage, Hop, Outcome, Phase, Model, Route, Surface],
        &[
            Vantage, Hop, Outcome, Phase, Model, Route, Surface, Channel, Variant, Release, Region,
            Node,
        ],
    ]
};

/// Series 0 counts the requests, and the others their values of these.
const METRICS: [Metric; 10] = [
    Metric::HIT_RATE,
    Metric::from_field(Field::WaitMs),
    Metric::from_field(Field::FirstPaintMs),
    Metric::from_field(Field::FirstContentMs),
    Metric::from_field(Field::FirstTokenMs),
    Metric::from_field(Field::ServerFirstTokenMs),
    Metric::from_field(Field::TotalMs),
    Metric::TAIL,
    Metric::from_field(Field::TokensPerS),
    Metric::from_field(Field::GapMaxMs),
];

/// One request at one vantage point, as rollups count it.
#[non_exhaustive]
pub struct Fact {
    /// For each cube, a text that requests have in common if that cube cannot tell them apart.
    pub kinds: [String; CUBE_COUNT],
    /// Since 1970, if it has a time.
    pub hour: Option<i64>,
    /// Each series that it has a value in, with the bin of that.
    pub bins: Vec<(u8, i16)>,
}

/// One for each of its vantage points.
pub fn facts(request: &Request) -> impl Iterator<Item = Fact> {
    request.views().map(|view| {
        let values = (1..)
            .zip(METRICS)
            .filter_map(|(series, metric)| Some((series, bin_of(metric.of(view)?))));
        Fact {
            kinds: std::array::from_fn(|cube| kind(view, cube)),
            hour: request.start_ms().map(|ms| (ms / HOUR_MS).floor() as i64),
            bins: [(0, 0)].into_iter().chain(values).collect(),
        }
    })
}

/// Whether [`facts`] needs this field of the records.
pub fn reads(field: Field) -> bool {
    Query::default().reads(field) || CUBES.iter().any(|cube| cube.contains(&field))
}

pub(crate) fn metric_of(series: u8) -> Option<Metric> {
    METRICS.get(usize::from(series).checked_sub(1)?).copied()
}

pub(crate) fn rounded_weight(view: View) -> f64 {
    value_of(bin_of(view.weight()))
}

/// A request that stands for all of a kind, and the place of their records among the vantage points.
pub(crate) fn example(kind: &str, start_ms: Option<f64>) -> Option<(Request, Option<usize>)> {
    let (json, place) = serde_json::from_str(kind).ok()?;
    let mut record = Record::from_json(&json).ok()?;
    record.measure(Field::Time, start_ms);
    Some((Request::new(vec![record], None), place))
}

fn kind(view: View, cube: usize) -> String {
    let mut record = Record::default();
    CUBES[cube]
        .iter()
        .for_each(|&field| record.set_text(field, view.text(field).unwrap_or_default()));
    let input = view.number(Field::InputTokens).map(|tokens| {
        let examples = [4.0, 4e3, 4e4, 4e5]
            .into_iter()
            .take(if cube == 0 { 1 } else { 4 });
        examples
            .into_iter()
            .find(|&example| bucket_of(example) == bucket_of(tokens))
            .unwrap_or(4.0)
    });
    let share = [("miss", 0.0), ("partial", 0.25), ("hit", 1.0)]
        .into_iter()
        .find(|(name, _)| *name == cache(view));
    record.measure(Field::InputTokens, input);
    record.measure(
        Field::CachedTokens,
        input.zip(share).map(|(input, (_, share))| input * share),
    );
    record.measure(Field::ContentChars, has_no_content(view).then_some(0.0));
    record.set_number(
        Field::SampleRate,
        (1.0 / rounded_weight(view)).clamp(1e-9, 1.0),
    );
    serde_json::to_string(&(record, view.place())).unwrap_or_default()
}
