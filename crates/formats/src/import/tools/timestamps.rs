//! Durations from the three timestamps that gateways and tracers keep of a call.

use firstink_core::{Field, Outcome, Record};

use super::tool::set_if_absent;
use crate::import::row::Row;

const START: &str = "start_time";
const FIRST_TOKEN: &str = "completion_start_time";
const END: &str = "end_time";

pub fn derive_durations(row: Row, record: &mut Record) -> Result<(), String> {
    let Some(start_ms) = row.timestamp(START)? else {
        return Ok(());
    };
    let end_ms = row.timestamp(END)?;
    // For an answer that was not streamed, LiteLLM puts the end in the place of the first token.
    let first_ms = row.timestamp(FIRST_TOKEN)?.filter(|&ms| Some(ms) != end_ms);
    let is_precise = [START, FIRST_TOKEN, END]
        .iter()
        .any(|column| has_milliseconds(row, column));
    if !is_precise {
        let has_failed = record.outcome() == Some(Outcome::Error);
        if has_failed || record.get(Field::FirstTokenMs).is_some() {
            return Ok(());
        }
        return Err(
            "its times have no milliseconds, which a spreadsheet drops on saving; \
            use the file as it was exported"
                .into(),
        );
    }
    set_if_absent(
        record,
        Field::FirstTokenMs,
        first_ms.map(|ms| ms - start_ms),
    );
    set_if_absent(record, Field::TotalMs, end_ms.map(|ms| ms - start_ms));
    Ok(())
}

fn has_milliseconds(row: Row, column: &str) -> bool {
    let is_between_seconds = matches!(row.timestamp(column), Ok(Some(ms)) if ms % 1000.0 != 0.0);
    is_between_seconds || row.text(column).is_some_and(|text| text.contains(".000"))
}
