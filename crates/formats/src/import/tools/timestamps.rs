//! Durations from the three timestamps that gateways and tracers keep of a call.

use firstink_core::{Field, Outcome, Record};

use super::fill;
use crate::import::row::Row;

const START: &str = "start_time";
const FIRST_TOKEN: &str = "completion_start_time";
const END: &str = "end_time";

pub fn derive_durations(row: Row, record: &mut Record) -> Result<(), String> {
    let Some(start_ms) = row.moment(START)? else {
        return Ok(());
    };
    let end_ms = row.moment(END)?;
    // For an answer that was not streamed, LiteLLM puts the end in the place of the first token.
    let first_ms = row.moment(FIRST_TOKEN)?.filter(|&ms| Some(ms) != end_ms);
    if ![START, FIRST_TOKEN, END]
        .iter()
        .any(|it| has_milliseconds(row, it))
    {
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
    fill(
        record,
        Field::FirstTokenMs,
        first_ms.map(|ms| ms - start_ms),
    );
    fill(record, Field::TotalMs, end_ms.map(|ms| ms - start_ms));
    Ok(())
}

fn has_milliseconds(row: Row, column: &str) -> bool {
    let is_between_seconds = matches!(row.moment(column), Ok(Some(ms)) if ms % 1000.0 != 0.0);
    is_between_seconds || row.text(column).is_some_and(|text| text.contains(".000"))
}
