//! Writes requests as joined rows: one for each vantage point, with its labels, marks, segments and turn.

use firstink_core::{Field, Record};

use super::block::{Block, MAX_BLOCK_ROWS};
use super::builder::BlockBuilder;
use crate::model::cells::Cells;
use crate::model::column::{Column, List};
use crate::model::request::Request;
use crate::model::sampling::sampling_hash;
use crate::model::view::View;
use crate::model::waterfall;

/// A row keeps no more segments. The smallest ones of a longer waterfall become one.
const MAX_SEGMENTS: usize = 32;

/// `serial_of` numbers the row of each record. A record for which it gives `None` gets no row.
pub fn blocks_of(
    requests: &[Request],
    mut serial_of: impl FnMut(&Record) -> Option<u64>,
) -> Vec<Block> {
    let columns: Vec<_> = Column::without_items().collect();
    let mut blocks = Vec::new();
    let mut builder = BlockBuilder::default();
    for request in requests {
        let may_have = View::possible_columns(request);
        let mut lists = None;
        for view in View::all(request) {
            let Some(serial) = serial_of(view.record()) else {
                continue;
            };
            if builder.row_count() == MAX_BLOCK_ROWS {
                blocks.push(std::mem::take(&mut builder).finish());
            }
            builder.set_number(&Column::SERIAL, serial as f64);
            if view.record().get(Field::Id).is_none() {
                builder.set_number(&Column::ID_HASH, sampling_hash(&serial.to_le_bytes()));
            }
            write_cells(&mut builder, view, columns.iter().filter(|it| may_have(it)));
            lists
                .get_or_insert_with(|| Lists::of(request))
                .write(&mut builder);
            builder.end_row();
        }
    }
    blocks.push(builder.finish());
    blocks
}

fn write_cells<'a>(
    builder: &mut BlockBuilder,
    view: View,
    columns: impl Iterator<Item = &'a Column>,
) {
    for column in columns {
        if column.is_numeric() {
            if let Some(number) = view.number(column) {
                builder.set_number(column, number);
            }
        } else if let Some(label) = view.text(column) {
            builder.set_label(column, &label);
        }
    }
}

/// The lists of a request, which are the same in each of its rows.
struct Lists<'a> {
    tags: Vec<(&'a str, &'a str)>,
    segments: Vec<(String, f64)>,
    layers: Vec<(String, f64)>,
}

impl<'a> Lists<'a> {
    fn of(request: &'a Request) -> Self {
        let view = View::outermost(request);
        let mut segments = waterfall::segments_of(request);
        segments.keep_largest(MAX_SEGMENTS);
        let layers = view.layers().into_iter();
        Self {
            tags: view.tags(),
            segments: segments.0.into_iter().map(|it| (it.name, it.ms)).collect(),
            layers: layers
                .map(|(point, ms)| (point.label(), ms.unwrap_or(f64::NAN)))
                .collect(),
        }
    }

    fn write(&self, builder: &mut BlockBuilder) {
        write_names(builder, List::Tags, self.tags.iter().map(|(name, _)| *name));
        for (index, (_, value)) in self.tags.iter().enumerate() {
            builder.set_label(&Column::Item(List::Tags, index), value);
        }
        for (list, items) in [
            (List::Segments, &self.segments),
            (List::Layers, &self.layers),
        ] {
            write_names(builder, list, items.iter().map(|(name, _)| name.as_str()));
            for (index, (_, ms)) in items.iter().enumerate() {
                builder.set_number(&Column::Item(list, index), *ms);
            }
        }
    }
}

fn write_names<'a>(builder: &mut BlockBuilder, list: List, names: impl Iterator<Item = &'a str>) {
    let names: Vec<_> = names.collect();
    if !names.is_empty() {
        let json = serde_json::to_string(&names).unwrap_or_default();
        builder.set_label(&Column::Names(list), &json);
    }
}
