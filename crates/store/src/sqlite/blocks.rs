//! The tables `blocks` and `columns`, which hold the joined rows.
//!
//! A row's serial is the `seq` of its record. A block has the rows of one kind of vantage point in
//! one range of serials, so the block of a late or deleted record is known without a search.

use std::ops::Range;
use std::sync::Arc;

use firstink_analysis::Vantage;
use firstink_analysis::table::{Block, Bounds, Column, MAX_BLOCK_ROWS, Values};
use rusqlite::{Connection, OptionalExtension};

use super::encoding::{decode, encode};
use crate::error::ErrorKind;

const SERIALS_PER_BLOCK: u64 = MAX_BLOCK_ROWS as u64;
const VANTAGES: u64 = Vantage::ALL.len() as u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(i64);

impl BlockId {
    pub fn of(serial: u64, vantage: Vantage) -> Self {
        Self((serial / SERIALS_PER_BLOCK * VANTAGES + vantage as u64) as i64)
    }

    pub fn vantage(self) -> Vantage {
        Vantage::ALL[(self.0 as u64 % VANTAGES) as usize]
    }

    /// The serials that the block's rows may have.
    pub fn serials(self) -> Range<u64> {
        let first = self.0 as u64 / VANTAGES * SERIALS_PER_BLOCK;
        first..first + SERIALS_PER_BLOCK
    }
}

/// A block as it is written.
pub struct EncodedBlock {
    id: BlockId,
    row_count: usize,
    columns: Vec<EncodedColumn>,
}

struct EncodedColumn {
    name: String,
    bounds: Bounds,
    data: Vec<u8>,
}

impl EncodedBlock {
    pub fn new(id: BlockId, block: &Block) -> Self {
        let encoded = |(column, values): (&Column, &Values)| EncodedColumn {
            name: column.to_string(),
            bounds: values.bounds(),
            data: encode(values),
        };
        Self {
            id,
            row_count: block.row_count(),
            columns: block.columns().map(encoded).collect(),
        }
    }

    /// Replaces the stored block. A block without rows is only deleted.
    pub fn write(&self, connection: &Connection) -> Result<(), ErrorKind> {
        let BlockId(id) = self.id;
        connection.execute("DELETE FROM blocks WHERE id = ?", [id])?;
        connection.execute("DELETE FROM columns WHERE block = ?", [id])?;
        if self.row_count == 0 {
            return Ok(());
        }
        connection.execute(
            "INSERT INTO blocks VALUES (?, ?)",
            [id, self.row_count as i64],
        )?;
        let mut insert = connection.prepare_cached("INSERT INTO columns VALUES (?, ?, ?, ?, ?)")?;
        for EncodedColumn { name, bounds, data } in &self.columns {
            insert.execute((id, name, bounds.least, bounds.greatest, data))?;
        }
        Ok(())
    }
}

/// Every block, with how many rows it has.
pub fn list(connection: &Connection) -> Result<Vec<(BlockId, usize)>, ErrorKind> {
    let mut statement = connection.prepare("SELECT id, row_count FROM blocks")?;
    let all = statement.query_map([], |row| {
        Ok((BlockId(row.get(0)?), row.get::<_, u32>(1)? as usize))
    })?;
    Ok(all.collect::<Result<_, _>>()?)
}

/// Loads a whole block. One that is not stored is returned without rows.
pub fn load(connection: &Connection, BlockId(id): BlockId) -> Result<Block, ErrorKind> {
    let sql = "SELECT row_count, name, data FROM blocks JOIN columns ON block = id WHERE id = ?";
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query([id])?;
    let mut block = None;
    while let Some(row) = rows.next()? {
        let row_count = row.get::<_, u32>(0)? as usize;
        let column = Column::named(&row.get::<_, String>(1)?).ok_or(ErrorKind::DamagedBlock)?;
        let values =
            decode(&row.get::<_, Vec<u8>>(2)?, row_count).ok_or(ErrorKind::DamagedBlock)?;
        block
            .get_or_insert_with(|| Block::with_rows(row_count))
            .set(column, Arc::new(values));
    }
    Ok(block.unwrap_or_default())
}

/// The bytes of one column, if any row of the block has a value in it.
pub fn column_bytes(
    connection: &Connection,
    BlockId(id): BlockId,
    name: &str,
) -> Result<Option<Vec<u8>>, ErrorKind> {
    let sql = "SELECT data FROM columns WHERE block = ? AND name = ?";
    let mut statement = connection.prepare_cached(sql)?;
    Ok(statement
        .query_row((id, name), |row| row.get(0))
        .optional()?)
}

pub fn bounds(
    connection: &Connection,
    BlockId(id): BlockId,
    name: &str,
) -> Result<Bounds, ErrorKind> {
    let sql = "SELECT least, greatest FROM columns WHERE block = ? AND name = ?";
    let read = |row: &rusqlite::Row| {
        Ok(Bounds {
            least: row.get(0)?,
            greatest: row.get(1)?,
        })
    };
    let found = connection.prepare_cached(sql)?.query_row((id, name), read);
    Ok(found.optional()?.unwrap_or(Bounds::EMPTY))
}
