//! What the chat's timeline and the lab's have in common. Times count from the click.

mod axis;
mod parts;

pub use axis::{Axis, Stretch, phases};
use firstink_core::{Field, Record};
pub use parts::{Lane, Legend, Ruler};

/// A record's marks count from the request. This adds the time from the click to the request.
pub fn since_click(record: &Record, mark: Field) -> Option<f64> {
    let lead_ms = record.number(Field::LeadMs).unwrap_or(0.0);
    Some(record.number(mark)? + lead_ms)
}
