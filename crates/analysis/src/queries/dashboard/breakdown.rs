//! Where the time goes: the mean segments, and the first token at each vantage point.

use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::point::VantagePoint;
use crate::model::waterfall::segments::Segment;
use crate::queries::scope::Scope;
use crate::stats::figures::Figures;
use crate::stats::sample::Sample;
use crate::table::aggregate::{Aggregation, Measure};

/// A rounded value is at most this share off.
const ROUNDING: f64 = 0.005;

/// The mean segments of the middle half of the requests. `values` are those of the scope's metric.
pub fn typical(scope: &Scope, values: &Sample) -> Result<Vec<Segment>, QueryError> {
    let Some(((_, low), (high, _))) = values.neighbours(0.25).zip(values.neighbours(0.75)) else {
        return Ok(Vec::new());
    };
    // With only two values, none lies between the quartiles, and the two ends are swapped.
    mean_segments(scope, low.min(high), low.max(high))
}

/// The mean segments of the slowest 5%. The slowest 0.1% are left out, since one outlier can decide
/// a mean.
pub fn slow(scope: &Scope, values: &Sample) -> Result<Vec<Segment>, QueryError> {
    match slow_range(scope, values) {
        Some((low, high)) => mean_segments(scope, low, high),
        None => Ok(Vec::new()),
    }
}

/// The lowest and the highest value that count as slow. For a rate, the low values are the slow ones.
fn slow_range(scope: &Scope, values: &Sample) -> Option<(f64, f64)> {
    if scope.metric.is_rate() {
        let (high, _) = values.neighbours(0.05)?;
        let (_, low) = values.neighbours(0.001)?;
        Some((low.min(high), high))
    } else {
        let (_, low) = values.neighbours(0.95)?;
        let (high, _) = values.neighbours(0.999)?;
        Some((low, high.max(low)))
    }
}

/// The mean segments of the requests whose value is from `low` to `high`.
fn mean_segments(scope: &Scope, low: f64, high: f64) -> Result<Vec<Segment>, QueryError> {
    let slack = if scope.is_approximate() {
        ROUNDING
    } else {
        0.0
    };
    let range = low - low.abs() * slack..(high + high.abs() * slack).next_up();
    let band = scope.narrowed(scope.metric.counted_within(range));
    Ok(scope.table.sum_segments(&band.filters)?.means())
}

/// Percentiles of different requests could not be compared, so only the most common set of vantage points counts.
pub fn layers(scope: &Scope) -> Result<Vec<(VantagePoint, Figures)>, QueryError> {
    let sets = [Column::Names(List::Layers)];
    let sets = scope
        .table
        .count_labels(&scope.filters, &sets, "")?
        .remove(0);
    let Some(names) = &sets.most_common(1).pop() else {
        return Ok(Vec::new());
    };
    let points = List::parse_names(names);
    let aggregation = |index| Aggregation {
        keys: Vec::new(),
        measure: Some(Measure {
            value: Column::Item(List::Layers, index),
            stand_in: None,
            precision: scope.precision,
        }),
    };
    let aggregations: Vec<_> = (0..points.len()).map(aggregation).collect();
    let alike = scope.narrowed([Filter::is(Column::Names(List::Layers), names)]);
    let aggregates = scope.table.aggregate(&alike.filters, &aggregations)?;
    let layers = points
        .iter()
        .zip(aggregates)
        .filter_map(|(point, aggregate)| {
            let all = aggregate.0.into_values().next()?;
            let figures = Figures {
                errors: all.others.n,
                ..Figures::of(&all.values)
            };
            Some((VantagePoint::from_label(point)?, figures))
        });
    Ok(layers.collect())
}
