//! Most of a back end's traces have nothing to do with a model. So spans wait in memory until a record
//! of their trace is stored, which is a model call's or a browser's, and are dropped if none comes.

use std::collections::{HashMap, VecDeque};
use std::mem;

use firstink_analysis::SPANS_HOP;
use firstink_core::{FORMAT_VERSION, Field, MAX_SPANS, Record, Span, Value, tenths};

/// At these ages of a waiting trace the store is asked for it, since its record may have gone to another
/// collector. After the last, it is dropped.
const LOOKUP_AGES_MS: [f64; 3] = [2_000.0, 30_000.0, 600_000.0];

/// Past this many spans in all, the oldest traces are dropped. That is about 60 MB.
const MAX_WAITING_SPANS: usize = 200_000;

/// A trace that has had this many spans takes only those of servers, HTTP requests, calls and tools.
/// At twice as many it takes none.
const MAX_SPANS_OF_TRACE: usize = 1_000;

/// At least this many of the latest traces with a record are remembered.
const REMEMBERED_TRACES: usize = 50_000;

#[derive(Default)]
pub struct Waiting {
    traces: HashMap<String, TraceSpans>,
    /// One queue for each of those ages. It holds the traces that will reach that age next, with their
    /// times of arrival.
    queues: [VecDeque<(f64, String)>; LOOKUP_AGES_MS.len()],
    span_count: usize,
    /// The latest traces that have a record, each with how many spans it has had.
    with_record: HashMap<String, usize>,
    /// What `with_record` held when it was last full.
    older_with_record: HashMap<String, usize>,
    /// How many spans a limit has dropped.
    pub dropped: u64,
}

/// Spans of one trace. Their times are in Unix ms.
#[derive(Default)]
pub struct TraceSpans {
    pub spans: Vec<Span>,
    pub tenant: Option<String>,
}

impl Waiting {
    pub fn hold(&mut self, trace: &str, more: TraceSpans, now_ms: f64) {
        let released_count = self.released_count(trace).unwrap_or(0);
        if !self.traces.contains_key(trace) {
            self.queues[0].push_back((now_ms, trace.into()));
        }
        let held = self.traces.entry(trace.into()).or_default();
        held.tenant = held.tenant.take().or(more.tenant);
        for span in more.spans {
            let limit = match span.kind {
                Some(_) => 2 * MAX_SPANS_OF_TRACE,
                None => MAX_SPANS_OF_TRACE,
            };
            if released_count + held.spans.len() < limit {
                held.spans.push(span);
                self.span_count += 1;
            } else {
                self.dropped += 1;
            }
        }
    }

    /// Notes that a trace has a record, and hands over its spans.
    pub fn release(&mut self, trace: &str) -> Option<TraceSpans> {
        let held = self.take(trace);
        let earlier_count = self
            .with_record
            .remove(trace)
            .or_else(|| self.older_with_record.remove(trace))
            .unwrap_or(0);
        let new_count = held.as_ref().map_or(0, |it| it.spans.len());
        if self.with_record.len() >= REMEMBERED_TRACES {
            self.older_with_record = mem::take(&mut self.with_record);
        }
        self.with_record
            .insert(trace.into(), earlier_count + new_count);
        held
    }

    pub fn has_record(&self, trace: &str) -> bool {
        self.released_count(trace).is_some()
    }

    /// How many spans of a trace have been handed over. Returns `None` unless the trace is known to have a record.
    fn released_count(&self, trace: &str) -> Option<usize> {
        self.with_record
            .get(trace)
            .or_else(|| self.older_with_record.get(trace))
            .copied()
    }

    /// Drops the oldest traces while there are too many spans.
    pub fn make_room(&mut self) {
        // The last queue has the oldest traces.
        while self.span_count > MAX_WAITING_SPANS
            && let Some((_, trace)) = self.queues.iter_mut().rev().find_map(VecDeque::pop_front)
        {
            self.dropped += self.take(&trace).map_or(0, |held| held.spans.len() as u64);
        }
    }

    /// Returns the traces to look up in the store now, and those among them for which this is the last lookup.
    pub fn due(&mut self, now_ms: f64) -> (Vec<String>, Vec<String>) {
        let mut due = Vec::new();
        let mut expired = Vec::new();
        for (stage, age_ms) in LOOKUP_AGES_MS.into_iter().enumerate() {
            let count =
                self.queues[stage].partition_point(|(arrived_ms, _)| now_ms - arrived_ms >= age_ms);
            let mut reached: Vec<_> = self.queues[stage].drain(..count).collect();
            reached.retain(|(_, trace)| self.traces.contains_key(trace));
            due.extend(reached.iter().map(|(_, trace)| trace.clone()));
            match self.queues.get_mut(stage + 1) {
                Some(next) => next.extend(reached),
                None => expired.extend(reached.into_iter().map(|(_, trace)| trace)),
            }
        }
        (due, expired)
    }

    pub fn take(&mut self, trace: &str) -> Option<TraceSpans> {
        let held = self.traces.remove(trace)?;
        self.span_count -= held.spans.len();
        Some(held)
    }

    pub fn take_all(&mut self) -> HashMap<String, TraceSpans> {
        self.span_count = 0;
        mem::take(&mut self.traces)
    }
}

impl TraceSpans {
    /// Reads back one of the records that [`Self::records`] makes.
    pub fn from_record(record: &Record) -> Self {
        let zero_ms = record.number(Field::Time).unwrap_or(0.0);
        let mut spans = match record.get(Field::Spans) {
            Some(Value::Spans(spans)) => spans.clone(),
            _ => Vec::new(),
        };
        for span in &mut spans {
            span.start_ms += zero_ms;
            span.end_ms += zero_ms;
        }
        Self {
            spans,
            tenant: record.text(Field::Tenant).map(str::to_owned),
        }
    }

    /// Packs the spans into records. The same spans give the same ids, so an export that is sent again adds nothing.
    pub fn records(&self, trace: &str, now_ms: f64) -> Vec<Record> {
        let record = |spans: &[Span]| {
            let zero_ms = spans
                .iter()
                .map(|span| span.start_ms)
                .fold(f64::MAX, f64::min)
                .floor();
            let from_zero = |span: &Span| Span {
                start_ms: tenths(span.start_ms - zero_ms),
                end_ms: tenths(span.end_ms - zero_ms),
                ..span.clone()
            };
            let mut ids = spans.iter().filter_map(|span| span.id.as_deref());
            let first = ids.next().unwrap_or_default();
            let last = ids.next_back().unwrap_or(first);
            let mut record = Record::default();
            record.set_text(
                Field::Id,
                &format!("spans-{trace}-{first}-{last}-{}", spans.len()),
            );
            record.set_text(Field::Vantage, "server");
            record.set_text(Field::Hop, SPANS_HOP);
            record.set_text(Field::TraceId, trace);
            record.set_text(Field::Tenant, self.tenant.as_deref().unwrap_or_default());
            record.set_number(Field::V, FORMAT_VERSION.into());
            record.set_number(Field::Time, zero_ms);
            record.set_number(Field::Received, now_ms);
            record.set(
                Field::Spans,
                Value::Spans(spans.iter().map(from_zero).collect()),
            );
            record
        };
        self.spans.chunks(MAX_SPANS).map(record).collect()
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::SpanKind;

    use super::*;

    fn spans(count: usize, kind: Option<SpanKind>) -> TraceSpans {
        let spans = vec![
            Span {
                kind,
                ..Span::default()
            };
            count
        ];
        TraceSpans {
            spans,
            tenant: None,
        }
    }

    #[test]
    fn a_trace_is_looked_up_three_times_and_then_expires() {
        let mut waiting = Waiting::default();
        waiting.hold("t", spans(1, None), 0.0);
        let counts = [1_999.0, 2_000.0, 29_999.0, 30_000.0, 599_999.0, 600_000.0].map(|now_ms| {
            let (due, expired) = waiting.due(now_ms);
            (due.len(), expired.len())
        });
        assert_eq!(counts, [(0, 0), (1, 0), (0, 0), (1, 0), (0, 0), (1, 1)]);
    }

    #[test]
    fn a_huge_trace_still_takes_its_server_span_which_comes_last() {
        let mut waiting = Waiting::default();
        waiting.hold("t", spans(MAX_SPANS_OF_TRACE + 5, None), 0.0);
        assert_eq!(
            waiting.release("t").unwrap().spans.len(),
            MAX_SPANS_OF_TRACE
        );
        waiting.hold("t", spans(1, None), 0.0);
        waiting.hold("t", spans(1, Some(SpanKind::Server)), 0.0);
        assert_eq!(
            (waiting.release("t").unwrap().spans.len(), waiting.dropped),
            (1, 6)
        );
    }

    #[test]
    fn the_oldest_traces_make_room() {
        let mut waiting = Waiting::default();
        for number in 0..=MAX_WAITING_SPANS / 1_000 {
            waiting.hold(&number.to_string(), spans(1_000, None), 0.0);
        }
        waiting.make_room();
        assert!(waiting.take("0").is_none() && waiting.take("1").is_some());
        assert_eq!(waiting.dropped, 1_000);
    }
}
