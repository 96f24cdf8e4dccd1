//! Values and conditions in SQL that ClickHouse 18.16 and today's both run.

use std::fmt::Display;

use firstink_core::Field;

/// A range of numbers, such as of Unix ms. An end that is `None` is open.
#[derive(Clone, Copy)]
pub struct Interval {
    /// The first number within the range.
    pub since: Option<f64>,
    /// The first number beyond it.
    pub until: Option<f64>,
}

impl Interval {
    pub fn since(since: Option<f64>) -> Self {
        Self { since, until: None }
    }

    /// An end that is not finite is open.
    pub fn between(since: f64, until: f64) -> Self {
        Self {
            since: since.is_finite().then_some(since),
            until: until.is_finite().then_some(until),
        }
    }
}

/// The `start_s` of a record. Those without a time lie at 0.
pub fn second_of(ms: Option<f64>) -> u32 {
    (ms.unwrap_or(0.0) / 1000.0) as u32
}

/// Writes a text in hex, so that no text can be read as SQL.
pub fn text(text: &str) -> String {
    format!(
        "unhex('{}')",
        text.bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    )
}

/// Writes a text in quotes, for the places where ClickHouse takes no expression. Users' text goes through [`text`].
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

pub fn number(number: f64) -> String {
    format!("({number:e})")
}

/// Writes a set for `IN`. One text is far quicker to parse than as many literals, and has no limit on their count.
pub fn set(kind: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    format!(
        "(SELECT to{kind}(arrayJoin(splitByChar(',', '{}'))))",
        join(items, ",")
    )
}

pub fn column(name: impl Display) -> String {
    format!("`{name}`")
}

pub fn columns(fields: &[Field]) -> String {
    list(fields.iter().map(|field| column(field.name())))
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    join(items, ", ")
}

pub fn all_of(conditions: impl IntoIterator<Item = String>) -> String {
    join(conditions.into_iter().chain(["1".into()]), " AND ")
}

fn join(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(between)
}

/// Returns the condition that a column's number lies in an interval.
pub fn within(column: &str, interval: Interval) -> String {
    let mut conditions = Vec::new();
    if let Some(since) = interval.since {
        conditions.push(format!("{column} >= {}", number(since)));
    }
    if let Some(until) = interval.until {
        conditions.push(format!("{column} < {}", number(until)));
    }
    all_of(conditions)
}

/// Returns the condition that a row lies where the records of a period do. It uses `start_s`, by which the
/// tables are sorted, and so is quick but only exact to the second.
pub fn near(period: Interval) -> String {
    let mut conditions = Vec::new();
    if period.since.is_some() {
        conditions.push(format!("start_s >= {}", second_of(period.since)));
    }
    if period.until.is_some() {
        conditions.push(format!("start_s <= {}", second_of(period.until)));
    }
    all_of(conditions)
}

/// Returns the condition that a record starts in a period.
pub fn starts_within(period: Interval) -> String {
    format!(
        "NOT is_void AND {} AND {}",
        near(period),
        within("start_ms", period)
    )
}
