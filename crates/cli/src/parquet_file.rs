//! Records as Parquet: one column for each field, with maps and lists as JSON.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use firstink_core::{Field, Kind, Record, Value};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

/// The size of a row group. This many records are held in memory at one time.
const ROWS_IN_A_GROUP: usize = 10_000;

pub struct ParquetFile<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    buffered: Vec<Record>,
}

impl<W: Write + Send> ParquetFile<W> {
    pub fn new(out: W) -> Result<Self> {
        let columns: String = Field::ALL.iter().copied().map(declaration).collect();
        let schema = parse_message_type(&format!("message record {{ {columns} }}"))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        Ok(Self {
            writer: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?,
            buffered: Vec::new(),
        })
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        if self.buffered.len() == ROWS_IN_A_GROUP {
            self.write_group()?;
        }
        self.buffered.push(record);
        Ok(())
    }

    /// Writes the last records and the footer, without which no program reads the file.
    pub fn finish(mut self) -> Result<()> {
        self.write_group()?;
        self.writer.close()?;
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let records = std::mem::take(&mut self.buffered);
        let mut group = self.writer.next_row_group()?;
        for &field in Field::ALL {
            let column = group.next_column()?.context("the schema lacks a field")?;
            let numbers = records.iter().map(|record| record.number(field));
            match field.kind() {
                Kind::Count => write::<Int64Type>(column, numbers.map(|it| Some(it? as i64)))?,
                Kind::Number | Kind::Signed => write::<DoubleType>(column, numbers)?,
                _ => write::<ByteArrayType>(
                    column,
                    records.iter().map(|it| it.get(field).map(text)),
                )?,
            }
        }
        group.close()?;
        Ok(())
    }
}

fn declaration(field: Field) -> String {
    let name = field.name();
    match field.kind() {
        Kind::Count => format!("optional int64 {name};"),
        Kind::Number | Kind::Signed => format!("optional double {name};"),
        Kind::Text => format!("optional binary {name} (STRING);"),
        _ => format!("optional binary {name} (JSON);"),
    }
}

fn text(value: &Value) -> ByteArray {
    match value {
        Value::Text(text) => text.as_str().into(),
        other => serde_json::json!(other).to_string().as_str().into(),
    }
}

/// Parquet takes the values that are there, and for each row a level that says whether it has one.
fn write<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut values = Vec::new();
    let mut levels = Vec::new();
    for cell in cells {
        levels.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    column
        .typed::<T>()
        .write_batch(&values, Some(&levels), None)?;
    Ok(column.close()?)
}
