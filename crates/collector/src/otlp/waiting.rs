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
const MAX_WAITING: usize = 200_000;

/// A trace that has had this many spans takes only those of servers, HTTP requests, calls and tools.
/// At twice as many it takes none.
const MAX_SPANS_OF_TRACE: usize = 1_000;

/// At least this many of the latest traces with a record are remembered.
const REMEMBERED: usize = 50_000;

#[derive(Default)]
pub struct Waiting {
    traces: HashMap<String, Held>,
    /// For each of the ages, the traces that have not reached it, each with the time at which it came.
    queues: [VecDeque<(f64, String)>; LOOKUP_AGES_MS.len()],
    count: usize,
    /// The traces that have a record, each with how many spans it has had: the latest, and those before.
    wanted: [HashMap<String, usize>; 2],
    /// How many spans a limit has dropped.
    pub dropped: u64,
}

/// Spans of one trace. Their times are in Unix ms.
#[derive(Default)]
pub struct Held {
    pub spans: Vec<Span>,
    pub tenant: Option<String>,
}

impl Waiting {
    pub fn hold(&mut self, trace: &str, more: Held, now_ms: f64) {
        let had = self
            .wanted
            .iter()
            .find_map(|it| it.get(trace))
            .copied()
            .unwrap_or(0);
        if !self.traces.contains_key(trace) {
            self.queues[0].push_back((now_ms, trace.into()));
        }
        let held = self.traces.entry(trace.into()).or_default();
        held.tenant = held.tenant.take().or(more.tenant);
        for span in more.spans {
            let most = MAX_SPANS_OF_TRACE * if span.kind.is_some() { 2 } else { 1 };
            if had + held.spans.len() < most {
                held.spans.push(span);
                self.count += 1;
            } else {
                self.dropped += 1;
            }
        }
    }

    /// Notes that a trace has a record, and hands over its spans.
    pub fn want(&mut self, trace: &str) -> Option<Held> {
        let held = self.take(trace);
        let had = self
            .wanted
            .iter_mut()
            .find_map(|it| it.remove(trace))
            .unwrap_or(0);
        if self.wanted[0].len() >= REMEMBERED {
            self.wanted[1] = mem::take(&mut self.wanted[0]);
        }
        self.wanted[0].insert(
            trace.into(),
            had + held.as_ref().map_or(0, |it| it.spans.len()),
        );
        held
    }

    pub fn is_wanted(&self, trace: &str) -> bool {
        self.wanted.iter().any(|traces| traces.contains_key(trace))
    }

    /// Drops the oldest traces while there are too many spans.
    pub fn make_room(&mut self) {
        while self.count > MAX_WAITING
            && let Some((_, trace)) = self.queues.iter_mut().rev().find_map(VecDeque::pop_front)
        {
            self.dropped += self.take(&trace).map_or(0, |held| held.spans.len() as u64);
        }
    }

    /// The traces that the store should be asked for, and those of them that then have waited long enough.
    pub fn due(&mut self, now_ms: f64) -> (Vec<String>, Vec<String>) {
        let mut due = Vec::new();
        let mut expired = Vec::new();
        for (stage, age_ms) in LOOKUP_AGES_MS.into_iter().enumerate() {
            let count =
                self.queues[stage].partition_point(|(came_ms, _)| now_ms - came_ms >= age_ms);
            let mut ripe: Vec<_> = self.queues[stage].drain(..count).collect();
            ripe.retain(|(_, trace)| self.traces.contains_key(trace));
            due.extend(ripe.iter().map(|(_, trace)| trace.clone()));
            match self.queues.get_mut(stage + 1) {
                Some(next) => next.extend(ripe),
                None => expired.extend(ripe.into_iter().map(|(_, trace)| trace)),
            }
        }
        (due, expired)
    }

    pub fn take(&mut self, trace: &str) -> Option<Held> {
        let held = self.traces.remove(trace)?;
        self.count -= held.spans.len();
        Some(held)
    }

    pub fn take_all(&mut self) -> HashMap<String, Held> {
        self.count = 0;
        mem::take(&mut self.traces)
    }
}

impl Held {
    /// The spans of one of [`Self::records`].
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

    /// The same spans give the same ids, so an export that is sent again adds nothing.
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

    fn spans(count: usize, kind: Option<SpanKind>) -> Held {
        let spans = vec![
            Span {
                kind,
                ..Span::default()
            };
            count
        ];
        Held {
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
        assert_eq!(waiting.want("t").unwrap().spans.len(), MAX_SPANS_OF_TRACE);
        waiting.hold("t", spans(1, None), 0.0);
        waiting.hold("t", spans(1, Some(SpanKind::Server)), 0.0);
        assert_eq!(
            (waiting.want("t").unwrap().spans.len(), waiting.dropped),
            (1, 6)
        );
    }

    #[test]
    fn the_oldest_traces_make_room() {
        let mut waiting = Waiting::default();
        for number in 0..=MAX_WAITING / 1_000 {
            waiting.hold(&number.to_string(), spans(1_000, None), 0.0);
        }
        waiting.make_room();
        assert!(waiting.take("0").is_none() && waiting.take("1").is_some());
        assert_eq!(waiting.dropped, 1_000);
    }
}
