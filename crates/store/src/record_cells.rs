//! How both engines read a record's fields from columns.

use firstink_core::{Field, Kind, Record, Value};

pub fn id_of(record: &Record) -> &str {
    record.text(Field::Id).unwrap_or_default()
}

/// Reads a column of text, in which a map or a list is JSON.
pub fn value_of(field: Field, text: String) -> Result<Value, String> {
    if field.kind() == Kind::Text {
        return Ok(Value::Text(text));
    }
    Value::from_json(field, &serde_json::from_str(&text).unwrap_or_default())
        .map_err(|error| error.to_string())
}
