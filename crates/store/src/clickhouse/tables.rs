//! The tables that each shard has.

use firstink_analysis::table::Column;
use firstink_core::Field;

use super::sql;

pub const DAY_S: u32 = 86_400;

const NUMBER: &str = "Nullable(Float64)";
const TEXT: &str = "Nullable(String)";

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    /// As they came.
    Records,
    /// Each record's joined row. Analyses read this.
    Joined,
    /// The hash of each id and key, and the spot of the record that has it. They are spread by their
    /// own hash, so that each is sought on one shard.
    Keys,
    /// Which records may not have been joined yet.
    Batches,
}

impl Table {
    pub const ALL: [Self; 4] = [Self::Records, Self::Joined, Self::Keys, Self::Batches];

    pub fn name(self) -> &'static str {
        match self {
            Self::Records => "records",
            Self::Joined => "joined",
            Self::Keys => "keys",
            Self::Batches => "batches",
        }
    }

    /// How many seconds a partition spans. Keys are sought in all partitions, so they have few.
    pub fn span_s(self) -> u32 {
        if self == Self::Keys {
            16 * DAY_S
        } else {
            DAY_S
        }
    }

    /// Those that an insert gives, in their order, each with its type.
    pub fn columns(self) -> Vec<(String, &'static str)> {
        let named = |columns: &[(&str, &'static str)]| {
            Vec::from_iter(columns.iter().map(|&(name, kind)| (name.to_owned(), kind)))
        };
        let typed = |column: Column| {
            (
                column.to_string(),
                if column.is_numeric() { NUMBER } else { TEXT },
            )
        };
        let spot = named(&[("start_s", "UInt32"), ("id_hash", "UInt64")]);
        let version = named(&[
            ("version", "UInt64"),
            ("is_void", "UInt8"),
            ("start_ms", NUMBER),
        ]);
        match self {
            Self::Batches => named(&[
                ("batch", "UInt64"),
                ("sign", "Int8"),
                ("id_hashes", "Array(UInt64)"),
            ]),
            Self::Keys => [spot, named(&[("key_hash", "UInt64"), ("shard", "UInt16")])].concat(),
            Self::Records => {
                let fields = Field::ALL.iter().copied().map(Column::Field);
                [spot, version, fields.map(typed).collect()].concat()
            }
            Self::Joined => {
                let lists = named(&[
                    ("tag_names", "Array(String)"),
                    ("tag_values", "Array(String)"),
                    ("segment_values", "Array(Float64)"),
                    ("layer_values", "Array(Float64)"),
                ]);
                [spot, version, joined_columns().map(typed).collect(), lists].concat()
            }
        }
    }

    /// Tables in which single rows are sought have small granules.
    pub fn definition(self) -> String {
        let columns = sql::list(
            self.columns()
                .into_iter()
                .map(|(name, kind)| format!("{} {kind}", sql::column(name))),
        );
        let (engine, order, granule) = match self {
            Self::Records => ("ReplacingMergeTree(version)", "start_s, id_hash", 1024),
            Self::Joined => ("ReplacingMergeTree(version)", "start_s, id_hash", 8192),
            Self::Keys => (
                "ReplacingMergeTree",
                "key_hash, start_s, id_hash, shard",
                256,
            ),
            Self::Batches => {
                let rest = "ENGINE = CollapsingMergeTree(sign) ORDER BY batch SETTINGS index_granularity = 16";
                return format!("({columns}, made DateTime DEFAULT now()) {rest}");
            }
        };
        let layout = format!(
            "PARTITION BY intDiv(start_s, {}) ORDER BY ({order})",
            self.span_s()
        );
        format!("({columns}) ENGINE = {engine} {layout} SETTINGS index_granularity = {granule}")
    }
}

/// The columns of `joined` that hold single values: one for each field, and then the others of a joined row.
pub fn joined_columns() -> impl Iterator<Item = Column> {
    let is_further = |column: &Column| !matches!(*column, Column::Field(_) | Column::SERIAL);
    let fields = Field::ALL.iter().copied().map(Column::Field);
    fields.chain(Column::fixed().filter(is_further))
}
