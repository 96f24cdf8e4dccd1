//! A record as a row, and where that row lies.

use std::collections::BTreeMap;

use firstink_analysis::start_ms;
use firstink_core::{Field, Record, Value};
use sha2::{Digest, Sha256};

use super::binary::{Reader, Writer};
use super::connection::Statement;
use super::shards::Shards;
use super::sql::{self, second_of};
use super::tables::{DAY_S, Table};
use crate::error::Problem;
use crate::record_cells::{id_of, value_of};

/// ClickHouse refuses a statement that inserts into over 100 partitions.
const DAYS_AT_ONCE: u32 = 64;

/// Of rows in one spot, ClickHouse keeps that with the highest version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub shard: usize,
    pub start_s: u32,
    pub id_hash: u64,
}

impl Spot {
    /// For a new record. Where a stored one lies has to be looked up, since shards may have been added.
    pub fn of(record: &Record, shards: &Shards) -> Self {
        let id_hash = hash(id_of(record));
        Self {
            shard: shards.home(id_hash),
            start_s: second_of(start_ms(record)),
            id_hash,
        }
    }

    /// Takes `start_s, id_hash`.
    pub fn read(row: &mut Reader, shard: usize) -> Result<Self, Problem> {
        Ok(Self {
            shard,
            start_s: row.u32()?,
            id_hash: row.u64()?,
        })
    }

    /// The start of a row that lies here.
    pub fn row(self) -> Writer {
        let mut row = Writer::default();
        row.put(self.start_s.to_le_bytes())
            .put(self.id_hash.to_le_bytes());
        row
    }

    /// The same for a table that keeps the latest version of each row.
    pub fn versioned_row(self, version: u64, is_void: bool) -> Writer {
        let mut row = self.row();
        row.put(version.to_le_bytes()).put([is_void.into()]);
        row
    }
}

/// Of an id or a key. Hashes are stored, so this must not change.
pub fn hash(text: &str) -> u64 {
    u64::from_le_bytes(std::array::from_fn({
        let digest = Sha256::digest(text);
        move |index| digest[index]
    }))
}

/// A row of `records`. Without a record it is void, and only hides the others in its spot.
pub fn of_record(spot: Spot, version: u64, record: Option<&Record>) -> Writer {
    let mut row = spot.versioned_row(version, record.is_none());
    row.maybe_f64(record.and_then(start_ms));
    for &field in Field::ALL {
        match record.and_then(|record| record.get(field)) {
            Some(Value::Number(number)) => row.maybe_f64(Some(*number)),
            Some(Value::Text(text)) => row.maybe_text(Some(text)),
            other => row.maybe_text(
                other
                    .and_then(|value| serde_json::to_string(value).ok())
                    .as_deref(),
            ),
        }
    }
    row
}

/// Takes one column for each of these fields.
pub fn read(row: &mut Reader, fields: &[Field]) -> Result<Record, Problem> {
    let mut record = Record::default();
    for &field in fields {
        let value = if field.is_numeric() {
            row.maybe(Reader::f64)?.map(Value::Number)
        } else {
            row.maybe(Reader::text)?
                .map(|text| value_of(field, text))
                .transpose()
                .map_err(Problem::Damaged)?
        };
        value.into_iter().for_each(|value| record.set(field, value));
    }
    Ok(record)
}

/// Each row goes to the shard of its spot.
pub fn insert(
    shards: &Shards,
    table: Table,
    rows: impl IntoIterator<Item = (Spot, Writer)>,
) -> Result<(), Problem> {
    let mut bodies = BTreeMap::<_, Vec<u8>>::new();
    for (spot, row) in rows {
        bodies
            .entry((spot.start_s / DAY_S / DAYS_AT_ONCE, spot.shard))
            .or_default()
            .extend(row.0);
    }
    let columns = sql::list(
        table
            .columns()
            .into_iter()
            .map(|(name, _)| sql::column(name)),
    );
    let sql = format!(
        "INSERT INTO {} ({columns}) FORMAT RowBinary",
        shards.table(table)
    );
    let mut statements = bodies
        .into_iter()
        .map(|((_, shard), rows)| (shard, Statement::with_rows(&sql, rows)))
        .peekable();
    while statements.peek().is_some() {
        shards.write(table, statements.by_ref().take(shards.count()))?;
    }
    Ok(())
}
