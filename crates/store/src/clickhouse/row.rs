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
use crate::error::ErrorKind;
use crate::record_cells::{id_of, value_of};

/// ClickHouse refuses a statement that inserts into over 100 partitions.
const MAX_DAYS_PER_INSERT: u32 = 64;

/// Where a row lies. Of the rows in one location, ClickHouse keeps the one with the highest version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub shard: usize,
    pub start_s: u32,
    pub id_hash: u64,
}

impl Location {
    /// Returns the location for a new record. Where a stored one lies has to be looked up, since shards
    /// may have been added.
    pub fn of(record: &Record, shards: &Shards) -> Self {
        let id_hash = hash(id_of(record));
        Self {
            shard: shards.home_shard(id_hash),
            start_s: second_of(start_ms(record)),
            id_hash,
        }
    }

    /// Reads the columns `start_s, id_hash`.
    pub fn read(row: &mut Reader, shard: usize) -> Result<Self, ErrorKind> {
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

    /// The start of such a row in a table that keeps the latest version of each row. A row without contents is void.
    pub fn versioned_row<T>(self, version: u64, contents: Option<T>) -> Writer {
        let is_void = contents.is_none();
        let mut row = self.row();
        row.put(version.to_le_bytes()).put([is_void.into()]);
        row
    }
}

/// Hashes an id or a key. Hashes are stored, so this must not change.
pub fn hash(text: &str) -> u64 {
    let digest = Sha256::digest(text);
    let mut first_bytes = [0; 8];
    first_bytes.copy_from_slice(&digest[..8]);
    u64::from_le_bytes(first_bytes)
}

/// A row of `records`. Without a record it is void: a tombstone that only hides the other rows in its location.
pub fn of_record(location: Location, version: u64, record: Option<&Record>) -> Writer {
    let mut row = location.versioned_row(version, record);
    row.nullable_f64(record.and_then(start_ms));
    for &field in Field::ALL {
        match record.and_then(|record| record.get(field)) {
            Some(Value::Number(number)) => row.nullable_f64(Some(*number)),
            Some(Value::Text(text)) => row.nullable_text(Some(text)),
            Some(value) => row.nullable_text(serde_json::to_string(value).ok().as_deref()),
            None => row.nullable_text(None),
        }
    }
    row
}

/// Reads one column for each of these fields.
pub fn read(row: &mut Reader, fields: &[Field]) -> Result<Record, ErrorKind> {
    let mut record = Record::default();
    for &field in fields {
        if field.is_numeric() {
            if let Some(number) = row.nullable(Reader::f64)? {
                record.set(field, Value::Number(number));
            }
        } else if let Some(text) = row.nullable(Reader::text)? {
            let value = value_of(field, text).map_err(ErrorKind::DamagedRecord)?;
            record.set(field, value);
        }
    }
    Ok(record)
}

/// Each row goes to the shard of its location.
pub fn insert(
    shards: &Shards,
    table: Table,
    rows: impl IntoIterator<Item = (Location, Writer)>,
) -> Result<(), ErrorKind> {
    // Each shard gets one statement for each range of days.
    let mut bodies = BTreeMap::<_, Vec<u8>>::new();
    for (location, row) in rows {
        let day_range = location.start_s / DAY_S / MAX_DAYS_PER_INSERT;
        let body = bodies.entry((day_range, location.shard)).or_default();
        body.extend(row.0);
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
