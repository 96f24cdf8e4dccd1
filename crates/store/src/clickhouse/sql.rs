//! Values and conditions in SQL that ClickHouse 18.16 and today's both run.

use std::fmt::Display;

use firstink_core::Field;

/// When records start, in Unix ms: from the first on, and before the second.
pub type Period = [Option<f64>; 2];

/// The `start_s` of a record. Those without a time lie at 0.
pub fn second_of(ms: Option<f64>) -> u32 {
    (ms.unwrap_or(0.0) / 1000.0) as u32
}

/// In hex, so that no text can be read as SQL.
pub fn text(text: &str) -> String {
    format!(
        "unhex('{}')",
        text.bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    )
}

/// For the places where ClickHouse takes no expression. Users' text goes through [`text`].
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

pub fn number(number: f64) -> String {
    format!("({number:e})")
}

/// For `IN`. One text is far quicker to parse than as many literals, and has no limit on their count.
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

pub fn all_of(tests: impl IntoIterator<Item = String>) -> String {
    join(tests.into_iter().chain(["1".into()]), " AND ")
}

fn join(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(between)
}

/// That a number lies in a range, either end of which may be open.
pub fn within(column: &str, [since, until]: Period) -> String {
    let test = |ms: Option<f64>, sign| ms.map(|ms| format!("{column} {sign} {}", number(ms)));
    all_of(test(since, ">=").into_iter().chain(test(until, "<")))
}

/// That a row lies where the records of a period do. This is what the tables are sorted by.
pub fn near([since, until]: Period) -> String {
    let test = |ms: Option<f64>, sign| ms.map(|_| format!("start_s {sign} {}", second_of(ms)));
    all_of(test(since, ">=").into_iter().chain(test(until, "<=")))
}

/// That a record starts in a period.
pub fn starts_within(period: Period) -> String {
    format!(
        "NOT is_void AND {} AND {}",
        near(period),
        within("start_ms", period)
    )
}
