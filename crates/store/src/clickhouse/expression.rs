//! The columns, filters and keys of a [`Table`](firstink_analysis::Table) in SQL, on the table `joined`.
//!
//! This is the only place where something is said both in Rust and in SQL. The store's tests ask both
//! engines every kind of question, and hold their answers to those of rows in memory.

use firstink_analysis::table::{Column, Derived, Filter, GroupKey, KEPT_BITS, KeyValue, List};

use super::binary::Reader;
use super::shards::Shards;
use super::sql::{self, Interval};
use super::tables::Table;
use crate::error::ErrorKind;

/// By the clocks of their machines, the records of one request may start this far apart.
pub const CLOCK_MARGIN_MS: f64 = 15.0 * 60_000.0;

/// Stands for no number, since arrays and some functions take no null. No column has such a value.
const NO_NUMBER: f64 = -1e300;

/// The hash of a record's id, cut to the bits that a floating-point number holds.
const SERIAL: &str = "bitShiftRight(id_hash, 11)";

pub const WEIGHT: &str = "(1 / ifNull(sample_rate, 1))";

/// The name of the array that holds a list's items.
pub fn items(list: List) -> String {
    format!("{}_values", list.name())
}

/// Returns the expression of a column, which is null where a row has no value.
pub fn nullable(column: &Column) -> String {
    match column {
        Column::Derived(Derived::Serial) => format!("toNullable(toFloat64({SERIAL}))"),
        Column::Item(list, index) => {
            let array = items(*list);
            let item = format!("{array}[{}]", index + 1);
            let is_number = match list {
                List::Tags => String::new(),
                _ => format!(" AND NOT isNaN({item})"),
            };
            format!("if(length({array}) > {index}{is_number}, {item}, NULL)")
        }
        Column::Tag(name) => {
            let name = sql::text(name);
            format!("if(has(tag_names, {name}), tag_values[indexOf(tag_names, {name})], NULL)")
        }
        _ => sql::column(column),
    }
}

/// Returns the expression that applies `formula` to a column's number. [`read_number`] reads its result.
fn number_by(column: &Column, formula: impl FnOnce(&str) -> String) -> String {
    let own = nullable(column);
    let number = formula(&format!("assumeNotNull({own})"));
    format!(
        "if(isNull({own}), {}, toFloat64({number}))",
        sql::number(NO_NUMBER)
    )
}

/// Returns the expression of a column's number. [`read_number`] reads its result.
pub fn number(column: &Column) -> String {
    number_by(column, str::to_owned)
}

pub fn read_number(row: &mut Reader) -> Result<Option<f64>, ErrorKind> {
    Ok(Some(row.f64()?).filter(|&number| number != NO_NUMBER))
}

/// Returns the expression of a column's label, which is the empty text where a row has no value.
pub fn label(column: &Column) -> String {
    format!("ifNull(toString({}), '')", nullable(column))
}

/// Rounds a number as the bins of a distribution do, which leaves few different ones to send.
pub fn rounded(number: &str) -> String {
    let step = format!("exp2(floor(log2(greatest(abs({number}), 1e-30))) - {KEPT_BITS})");
    format!("(floor({number} / {step} + 0.5) * {step})")
}

/// The expressions of some keys. [`read_key`] reads their values.
pub fn keys(keys: &[GroupKey]) -> Vec<String> {
    let expressions = |key: &GroupKey| match key {
        GroupKey::Label(column) => vec![format!("isNull({})", nullable(column)), label(column)],
        GroupKey::Step { from_ms, step_ms } => {
            let from = sql::number(*from_ms);
            let step = sql::number(*step_ms);
            vec![number_by(&Column::TIME, |ms| {
                format!("floor(({ms} - {from}) / {step})")
            })]
        }
        GroupKey::Band(column, edges) => vec![number_by(column, |number| {
            let reached = edges
                .iter()
                .map(|&edge| format!(" + ({number} >= {})", sql::number(edge)));
            format!("0{}", reached.collect::<String>())
        })],
    };
    keys.iter().flat_map(expressions).collect()
}

pub fn read_key(row: &mut Reader, keys: &[GroupKey]) -> Result<Vec<KeyValue>, ErrorKind> {
    let read = |key: &GroupKey| {
        if let GroupKey::Label(_) = key {
            let is_null = row.u8()? > 0;
            let label = row.text()?;
            return Ok(if is_null {
                KeyValue::None
            } else {
                KeyValue::Label(label)
            });
        }
        Ok(read_number(row)?.map_or(KeyValue::None, |index| KeyValue::Index(index as i64)))
    };
    keys.iter().map(read).collect()
}

/// The `FROM` and `WHERE` of the rows that pass all filters.
pub fn rows(shards: &Shards, filters: &[Filter]) -> String {
    let conditions = filters
        .iter()
        .map(condition)
        .chain(filters.iter().filter_map(sort_key_condition));
    format!(
        "FROM {} FINAL WHERE NOT is_void AND {}",
        shards.table(Table::Joined),
        sql::all_of(conditions)
    )
}

fn condition(filter: &Filter) -> String {
    match filter {
        Filter::OneOf(column, labels) => is_one_of(column, labels),
        Filter::NoneOf(column, labels) => format!("NOT {}", is_one_of(column, labels)),
        Filter::Within(column, range) => {
            let within = sql::within(&number(column), Interval::between(range.start, range.end));
            format!("isNotNull({}) AND {within}", nullable(column))
        }
        Filter::NotBelow(column, least) => {
            format!(
                "(isNull({}) OR {} >= {})",
                nullable(column),
                number(column),
                sql::number(*least)
            )
        }
        Filter::Among(serials) if serials.is_empty() => "0".into(),
        Filter::NotAmong(serials) if serials.is_empty() => "1".into(),
        Filter::Among(serials) => format!("{SERIAL} IN {}", sql::set("UInt64", serials)),
        Filter::NotAmong(serials) => format!("{SERIAL} NOT IN {}", sql::set("UInt64", serials)),
    }
}

fn is_one_of(column: &Column, labels: &[String]) -> String {
    let own = label(column);
    let equals = labels
        .iter()
        .map(|it| format!(" OR {own} = {}", sql::text(it)));
    format!("(0{})", equals.collect::<String>())
}

/// Narrows a filter on time to a part of the table. The records without a time, at `start_s = 0`, are always
/// included, because one of them may belong to a request that has a time.
fn sort_key_condition(filter: &Filter) -> Option<String> {
    let (since_ms, until_ms) = match filter {
        Filter::Within(Column::TIME, period) => (period.start, period.end),
        Filter::NotBelow(Column::TIME, since_ms) => (*since_ms, f64::INFINITY),
        _ => return None,
    };
    let near = sql::near(Interval::between(
        since_ms - CLOCK_MARGIN_MS,
        until_ms + CLOCK_MARGIN_MS,
    ));
    Some(format!("(({near}) OR start_s = 0)"))
}
