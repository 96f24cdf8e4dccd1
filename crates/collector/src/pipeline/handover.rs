//! A collector that stops leaves its waiting spans in the store. The next one takes them out again,
//! and they wait on. Meanwhile they join as any stored spans do.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use firstink_core::{Field, Record};
use firstink_store::Store;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::clock::now_ms;
use crate::otlp::waiting::TraceSpans;
use crate::state::Collector;

/// The `upstream_id` of such records, by which the store finds them.
const MARK: &str = "firstink-waiting-spans";

/// The store is checked again and again, because in a rolling restart the next collector starts before this one stops.
const POLL_INTERVAL: Duration = Duration::from_secs(30);

pub async fn hand_over(collector: &Collector) {
    let traces = collector.traces.waiting().take_all();
    // The writer has logged a failure, and there is nowhere else to keep them.
    let _ = collector.writer.insert(marked_records(&traces)).await;
}

fn marked_records(traces: &HashMap<String, TraceSpans>) -> Vec<Record> {
    let mut records: Vec<_> = traces
        .iter()
        .flat_map(|(trace, spans)| spans.records(trace, now_ms()))
        .collect();
    for record in &mut records {
        // Under their usual ids, they could be taken for the copies that are kept for good.
        let id = format!("waiting-{}", record.text(Field::Id).unwrap_or_default());
        record.set_text(Field::Id, &id);
        record.set_text(Field::UpstreamId, MARK);
    }
    records
}

pub async fn keep_taking_over(collector: Arc<Collector>) {
    loop {
        let taker = collector.clone();
        match spawn_blocking(move || take_over(&taker)).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::error!(%error, "cannot take over waiting spans"),
            Err(_) => return,
        }
        sleep(POLL_INTERVAL).await;
    }
}

fn take_over(collector: &Collector) -> Result<(), firstink_store::Error> {
    loop {
        let records = handed_over(&collector.store)?;
        if records.is_empty() {
            return Ok(());
        }
        let ids: Vec<_> = records.iter().filter_map(|it| it.text(Field::Id)).collect();
        // The records are deleted first, or else each would count as a record of its own trace.
        collector.store.delete_records(&ids)?;
        let mut waiting = collector.traces.waiting();
        for record in &records {
            let trace = record.text(Field::TraceId).unwrap_or_default();
            waiting.hold(trace, TraceSpans::from_record(record), now_ms());
        }
        waiting.make_room();
    }
}

fn handed_over(store: &Store) -> Result<Vec<Record>, firstink_store::Error> {
    let mut records = store.find(&[MARK])?;
    records.retain(|record| record.text(Field::UpstreamId) == Some(MARK));
    Ok(records)
}
