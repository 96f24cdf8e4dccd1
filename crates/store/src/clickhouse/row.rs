//! A record as a row, and where that row lies.

use std::collections::BTreeMap;

use firstink_analysis::{Flat, start_ms};
use firstink_core::{Field, Record, Value};
use sha2::{Digest, Sha256};

use super::binary::{Reader, Writer};
use super::schema::{DAY_S, Table};
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::engine::{id_of, value_of};

/// Stands for no place among a request's records.
pub const ALONE: u8 = u8::MAX;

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
}

/// Of an id or a key. Hashes are stored, so this must not change.
pub fn hash(text: &str) -> u64 {
    u64::from_le_bytes(std::array::from_fn({
        let digest = Sha256::digest(text);
        move |index| digest[index]
    }))
}

/// Records without a time lie at 0.
pub fn second_of(ms: Option<f64>) -> u32 {
    (ms.unwrap_or(0.0) / 1000.0) as u32
}

/// A row of `records`. Without a record it is void, and only hides the others in its spot.
pub fn of_record(spot: Spot, version: u64, record: Option<&Record>) -> Writer {
    of_fields(spot, version, record, record.and_then(start_ms))
}

fn of_fields(spot: Spot, version: u64, record: Option<&Record>, start_ms: Option<f64>) -> Writer {
    let mut row = spot.row();
    row.put(version.to_le_bytes())
        .put([record.is_none().into()])
        .maybe_f64(start_ms);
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

/// What a row of `joined` holds.
pub struct Joined {
    pub flat: Flat,
    /// That of its own record.
    pub start_ms: Option<f64>,
    /// The first start among its request's records.
    pub earliest_ms: Option<f64>,
    /// Of the id of its request's outermost record.
    pub request_hash: u64,
}

/// A row of `joined`, or a void one.
pub fn of_joined(spot: Spot, version: u64, own: Option<&Joined>) -> Writer {
    let flat = own.map(|own| &own.flat);
    let mut row = of_fields(
        spot,
        version,
        flat.map(|flat| &flat.record),
        own.and_then(|own| own.start_ms),
    );
    row.put(own.map_or(0, |own| own.request_hash).to_le_bytes())
        .maybe_f64(own.and_then(|own| own.earliest_ms));
    let place = flat
        .and_then(|flat| flat.place)
        .map_or(ALONE, |place| place.min(usize::from(ALONE - 1)) as u8);
    row.put([place]);
    let tags = match flat.and_then(|flat| flat.record.get(Field::Tags)) {
        Some(Value::Map(tags)) => &tags[..],
        _ => &[],
    };
    for side in 0..2 {
        row.length(tags.len());
        tags.iter()
            .for_each(|(name, value)| row.text([name, value][side]));
    }
    (0..Flat::CLASSES.len())
        .for_each(|index| row.maybe_text(flat.and_then(|flat| flat.classes[index].as_deref())));
    (0..Flat::FIGURES.len())
        .for_each(|index| row.maybe_f64(flat.and_then(|flat| flat.figures[index])));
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
        shards.table(table.name())
    );
    let mut statements = bodies
        .into_iter()
        .map(|((_, shard), rows)| (shard, (sql.clone(), Some(rows))))
        .peekable();
    while statements.peek().is_some() {
        shards.send(statements.by_ref().take(shards.count()))?;
    }
    Ok(())
}
