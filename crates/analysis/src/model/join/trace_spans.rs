//! The spans of a trace come in records of their own, apart from the requests that they describe.

use std::collections::HashMap;
use std::sync::Arc;

use firstink_core::{Field, Record};

use crate::model::keys::{CrowdedKeys, KeyKind};
use crate::model::request::Request;
use crate::stats::sorting::Sorting;

/// Each request gets the spans of its trace. A trace may hold several requests, and the waterfall
/// finds each one's part of it.
pub fn attach(mut spans: Vec<Record>, requests: &mut [Request], crowded: &CrowdedKeys) {
    if spans.is_empty() {
        return;
    }
    spans.order_by(|a, b| a.text(Field::Id).cmp(&b.text(Field::Id)));
    let mut by_trace = HashMap::<String, Vec<Record>>::new();
    for record in spans {
        let trace = KeyKind::Trace.of(&record).next().map(str::to_owned);
        if let Some(trace) = trace.filter(|id| !crowded.contains(KeyKind::Trace, id)) {
            by_trace.entry(trace).or_default().push(record);
        }
    }
    let shared = by_trace
        .into_iter()
        .map(|(trace, spans)| (trace, Arc::from(spans)));
    let by_trace: HashMap<String, Arc<[Record]>> = shared.collect();
    for request in requests {
        let spans_of = |record| by_trace.get(KeyKind::Trace.of(record).next()?);
        request.trace = request.records().iter().find_map(spans_of).cloned();
    }
}
