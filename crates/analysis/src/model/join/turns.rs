//! Puts the requests of each agent turn together. The first request then stands for the whole turn.

use std::collections::HashMap;

use firstink_core::{Field, Outcome, Record};

use crate::model::keys::{CrowdedKeys, KeyKind};
use crate::model::point::vantage_and_hop;
use crate::model::request::{Request, Turn};
use crate::stats::sorting::Sorting;

/// One request of a turn, as one vantage point saw it.
struct Step<'a> {
    /// The index of the request, and that of the record among its own.
    position: (usize, usize),
    record: &'a Record,
}

/// Each vantage point has turns of its own. A request without a `turn_id` is a turn by itself.
pub fn attach(requests: &mut [Request], crowded: &CrowdedKeys) {
    let mut turns = Vec::new();
    let mut by_id = HashMap::<_, Vec<Step>>::new();
    for (request_index, request) in requests.iter().enumerate() {
        let id = request.label(Field::TurnId);
        let id = id.filter(|id| !crowded.contains(KeyKind::Turn, id));
        for (record_index, record) in request.records().iter().enumerate() {
            let position = (request_index, record_index);
            let step = Step { position, record };
            match id {
                Some(id) => by_id
                    .entry((id, vantage_and_hop(record)))
                    .or_default()
                    .push(step),
                None => turns.push((position, turn_of(&[step]))),
            }
        }
    }
    for mut steps in by_id.into_values() {
        steps.order_by_key(|step| {
            [Field::Time, Field::Step].map(|field| step.record.number(field).unwrap_or(0.0) as u64)
        });
        turns.push((steps[0].position, turn_of(&steps)));
    }
    for ((request_index, record_index), turn) in turns {
        requests[request_index].turns[record_index] = Some(turn);
    }
}

fn turn_of(steps: &[Step]) -> Turn {
    let total_ms = |step: &Step| step.record.number(Field::TotalMs);
    let end_ms = |step: &Step| {
        let start_ms = step.record.number(Field::Time)? - steps[0].record.number(Field::Time)?;
        Some(start_ms + total_ms(step)?)
    };
    let latest_end_ms = steps
        .iter()
        .try_fold(0.0, |latest_ms, step| Some(end_ms(step)?.max(latest_ms)));
    let last = steps[steps.len() - 1].record;
    Turn {
        // Rows without a time can only be taken to follow each other without a pause.
        ms: latest_end_ms.or_else(|| steps.iter().map(total_ms).sum()),
        steps: steps.len() as u32,
        outcome: last.outcome().unwrap_or(Outcome::Completed),
    }
}
