//! The last step for a record from any kind of file: it is checked, and gets what every record has.

use firstink_core::{FORMAT_VERSION, Field, Record};
use sha2::{Digest, Sha256};

use super::error::Cause;
use super::labels;
use crate::file_text::FileText;

/// How much of a hash goes into an id.
const ID_HASH_BYTES: usize = 12;

/// Whether a row that has this field is a record, and not a stray line.
pub fn is_measurement(field: Field) -> bool {
    field.name().ends_with("_ms")
        || [Field::Outcome, Field::V, Field::Spans, Field::Rhythm].contains(&field)
}

/// Whether the record has a measurement, or says why it lacks one.
pub fn has_measurement(record: &Record) -> bool {
    record
        .iter()
        .any(|(field, _)| is_measurement(field) || field == Field::Missing)
}

/// Checks a record that was read from `source`, cleans its labels, and gives it an id and a version.
pub fn finish(
    mut record: Record,
    source: &FileText,
    make_id: impl FnOnce(&Record) -> String,
) -> Result<Record, Cause> {
    if !has_measurement(&record) {
        return Err(Cause::NoMeasurement);
    }
    labels::clean(&mut record, source)?;
    if record.text(Field::Id).is_none_or(str::is_empty) {
        record.set_text(Field::Id, &make_id(&record));
    }
    if record.get(Field::V).is_none() {
        record.set_number(Field::V, FORMAT_VERSION.into());
    }
    Ok(record)
}

/// The start of a hash as hex digits, for use in an id.
pub fn short_hex(hash: Sha256) -> String {
    hash.finalize()[..ID_HASH_BYTES]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
