//! A file is read in parts, so that its size does not matter. These types say where a part stands
//! in its file, and where a row stands in its part.

use firstink_core::Record;

/// Only the first part has a sheet's header, and only the first can be JSON that spans lines.
#[derive(Clone, Copy, PartialEq)]
pub enum PartPosition {
    First,
    Later,
}

/// One row of a part. Its record may still lack an id.
pub struct ParsedRow {
    /// What `number` counts: "line", or "record" for an entry of a JSON list.
    pub unit: &'static str,
    /// The row's place in its part, from 1.
    pub number: usize,
    /// Which request the row is, from 1, if one JSON document holds many.
    pub request: Option<usize>,
    pub record: Result<Record, String>,
}
