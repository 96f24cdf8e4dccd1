//! Finds the rows of a block that pass some filters.

use firstink_core::Field;

use super::reader::Reader;
use super::values::{FIRST_LABEL, NO_LABEL, Values};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;

/// The indexes of the rows that pass all filters. No column is read once none is left.
pub fn passing(reader: &mut Reader, filters: &[Filter]) -> Result<Vec<u32>, QueryError> {
    let mut open = Vec::new();
    for filter in filters {
        match by_bounds(reader, filter)? {
            Passing::None => return Ok(Vec::new()),
            Passing::Some => open.push(filter),
            Passing::All => {}
        }
    }
    let mut rows = reader.all_rows()?;
    for filter in open {
        if rows.is_empty() {
            break;
        }
        keep_passing(reader, filter, &mut rows)?;
    }
    Ok(rows)
}

/// False if it is known without reading a column that no row passes.
pub fn may_pass(reader: &Reader, filters: &[Filter]) -> Result<bool, QueryError> {
    for filter in filters {
        if let Passing::None = by_bounds(reader, filter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Which of a block's rows pass a filter.
enum Passing {
    None,
    Some,
    All,
}

/// What the range of a column tells, without its values.
fn by_bounds(reader: &Reader, filter: &Filter) -> Result<Passing, QueryError> {
    Ok(match filter {
        Filter::Within(column, range) => {
            let bounds = reader.bounds(column)?;
            let has_any = bounds.greatest.is_finite();
            let has_all = bounds.least.is_finite();
            if !has_any || bounds.greatest < range.start || bounds.least >= range.end {
                Passing::None
            } else if has_all && range.contains(&bounds.least) && range.contains(&bounds.greatest) {
                Passing::All
            } else {
                Passing::Some
            }
        }
        Filter::NotBelow(column, least) => {
            let bounds = reader.bounds(column)?;
            if bounds.least >= *least {
                Passing::All
            } else if bounds.least.is_finite() && bounds.greatest < *least {
                Passing::None
            } else {
                Passing::Some
            }
        }
        Filter::OneOf(Column::Field(Field::Vantage), wanted) => match reader.vantage() {
            Some(own) if wanted.iter().any(|it| it == own.name()) => Passing::All,
            Some(_) => Passing::None,
            None => Passing::Some,
        },
        Filter::Among(serials) if !may_have_any(reader, serials)? => Passing::None,
        Filter::NotAmong(serials) if !may_have_any(reader, serials)? => Passing::All,
        _ => Passing::Some,
    })
}

fn may_have_any(reader: &Reader, serials: &[u64]) -> Result<bool, QueryError> {
    let bounds = reader.bounds(&Column::SERIAL)?;
    let first = serials.partition_point(|&serial| (serial as f64) < bounds.least);
    Ok(serials
        .get(first)
        .is_some_and(|&it| it as f64 <= bounds.greatest))
}

/// Drops the rows that do not pass a filter.
pub fn keep_passing(
    reader: &mut Reader,
    filter: &Filter,
    rows: &mut Vec<u32>,
) -> Result<(), QueryError> {
    let is_among = |serials: &[u64], serial: f64| serials.binary_search(&(serial as u64)).is_ok();
    match filter {
        Filter::OneOf(column, wanted) => keep_labels(reader, column, rows, &|label| {
            wanted.iter().any(|it| it == label)
        }),
        Filter::NoneOf(column, unwanted) => keep_labels(reader, column, rows, &|label| {
            unwanted.iter().all(|it| it != label)
        }),
        Filter::Within(column, range) => {
            keep_numbers(reader, column, rows, |number| range.contains(&number))
        }
        Filter::NotBelow(column, least) => {
            keep_numbers(reader, column, rows, |it| it.is_nan() || it >= *least)
        }
        Filter::Among(serials) => {
            keep_numbers(reader, &Column::SERIAL, rows, |it| is_among(serials, it))
        }
        Filter::NotAmong(serials) => {
            keep_numbers(reader, &Column::SERIAL, rows, |it| !is_among(serials, it))
        }
    }
}

fn keep_labels(
    reader: &mut Reader,
    column: &Column,
    rows: &mut Vec<u32>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<(), QueryError> {
    let passes = |label: Option<&str>| is_wanted(label.unwrap_or_default());
    let values = reader.read_as_labels(column)?;
    let Some(labels) = values.as_deref().and_then(Values::labels) else {
        if !passes(None) {
            rows.clear();
        }
        return Ok(());
    };
    let by_code: Vec<_> = labels.dictionary().map(passes).collect();
    if !by_code.contains(&true) {
        rows.clear();
    } else if by_code[FIRST_LABEL as usize..].contains(&false) || labels.codes.contains(&NO_LABEL) {
        keep(rows, |row| by_code[labels.codes[row] as usize]);
    }
    Ok(())
}

fn keep_numbers(
    reader: &mut Reader,
    column: &Column,
    rows: &mut Vec<u32>,
    passes: impl Fn(f64) -> bool,
) -> Result<(), QueryError> {
    match reader.read(column)? {
        Some(values) => {
            let numbers = values.numbers();
            keep(rows, |row| passes(numbers[row]));
        }
        None if passes(f64::NAN) => {}
        None => rows.clear(),
    }
    Ok(())
}

/// Like `Vec::retain`, but without its branch, which a processor cannot predict when about half of
/// the rows pass.
fn keep(rows: &mut Vec<u32>, passes: impl Fn(usize) -> bool) {
    let mut kept = 0;
    for index in 0..rows.len() {
        let row = rows[index];
        rows[kept] = row;
        kept += usize::from(passes(row as usize));
    }
    rows.truncate(kept);
}
