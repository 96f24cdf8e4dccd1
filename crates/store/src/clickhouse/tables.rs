//! The tables that each shard has.

use firstink_analysis::table::Column;
use firstink_core::Field;

use super::sql;

pub const DAY_S: u32 = 86_400;

/// Replicated tables, and all tables in ClickHouse Cloud, drop an insert that equals a recent one.
/// That would lose the keys of records that are deleted and then imported again.
pub const NO_DEDUPLICATION: &str = "replicated_deduplication_window = 0";

const NUMBER: &str = "Nullable(Float64)";
const TEXT: &str = "Nullable(String)";

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    /// Says whose database this is, in which version, and which of how many shards.
    Marker,
    /// The records as they came.
    Records,
    /// Each record's joined row. Analyses read this.
    Joined,
    /// The hash of each id and key, and the location of the record that has it. They are spread by their
    /// own hash, so that each is sought on one shard.
    Keys,
    /// Which records may not have been joined yet.
    Batches,
    /// The lab's votes.
    Votes,
    /// When each replica last acknowledged a write that another replica lacked.
    DegradedWrites,
}

/// What a table's definition depends on, apart from the table.
pub struct TableContext<'a> {
    pub database: &'a str,
    pub is_replicated: bool,
    /// Whether the server has the settings that ClickHouse 18 lacks.
    pub has_newer_settings: bool,
}

impl Table {
    /// All tables, in the order of their creation. A database that has any other without the marker is not ours.
    pub const ALL: [Self; 7] = [
        Self::Marker,
        Self::Records,
        Self::Joined,
        Self::Keys,
        Self::Batches,
        Self::Votes,
        Self::DegradedWrites,
    ];

    /// Lists the tables' names for `IN`.
    pub fn names_in_sql(tables: &[Self]) -> String {
        sql::list(tables.iter().map(|table| sql::literal(table.name())))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Marker => "firstink",
            Self::Records => "records",
            Self::Joined => "joined",
            Self::Keys => "keys",
            Self::Batches => "batches",
            Self::Votes => "votes",
            Self::DegradedWrites => "degraded_writes",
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

    /// Returns the columns that an insert gives, in their order, each with its type.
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
        let location = named(&[("start_s", "UInt32"), ("id_hash", "UInt64")]);
        let version = named(&[
            ("version", "UInt64"),
            ("is_void", "UInt8"),
            ("start_ms", NUMBER),
        ]);
        match self {
            Self::Marker => named(&[
                ("version", "UInt32"),
                ("place", "UInt32"),
                ("shards", "UInt32"),
            ]),
            Self::Votes => named(&[("id", "String"), ("vote", "String")]),
            Self::DegradedWrites => named(&[("replica", "String"), ("time_s", "UInt32")]),
            Self::Batches => named(&[
                ("batch", "UInt64"),
                ("sign", "Int8"),
                ("id_hashes", "Array(UInt64)"),
            ]),
            Self::Keys => [
                location,
                named(&[("key_hash", "UInt64"), ("shard", "UInt16")]),
            ]
            .concat(),
            Self::Records => {
                let fields = Field::ALL.iter().copied().map(Column::Field);
                [location, version, fields.map(typed).collect()].concat()
            }
            Self::Joined => {
                let lists = named(&[
                    ("tag_names", "Array(String)"),
                    ("tag_values", "Array(String)"),
                    ("segment_values", "Array(Float64)"),
                    ("layer_values", "Array(Float64)"),
                ]);
                [
                    location,
                    version,
                    joined_columns().map(typed).collect(),
                    lists,
                ]
                .concat()
            }
        }
    }

    /// Returns the statement that creates the table, unless it is there.
    pub fn create_statement(self, context: &TableContext) -> String {
        let columns = self.columns().into_iter();
        let mut columns: Vec<_> = columns
            .map(|(name, kind)| format!("{} {kind}", sql::column(name)))
            .collect();
        if matches!(self, Self::Batches | Self::Votes) {
            columns.push("made DateTime DEFAULT now()".into());
        }
        format!(
            "CREATE TABLE IF NOT EXISTS `{}`.`{}` ({}) ENGINE = {} {} SETTINGS {}",
            context.database,
            self.name(),
            sql::list(columns),
            self.engine(context),
            self.layout(),
            self.settings(context)
        )
    }

    fn engine(self, context: &TableContext) -> String {
        let (family, column) = match self {
            Self::Marker | Self::Votes => ("MergeTree", None),
            Self::Records | Self::Joined => ("ReplacingMergeTree", Some("version")),
            Self::DegradedWrites => ("ReplacingMergeTree", Some("time_s")),
            Self::Keys => ("ReplacingMergeTree", None),
            Self::Batches => ("CollapsingMergeTree", Some("sign")),
        };
        if !context.is_replicated {
            return format!("{family}({})", sql::list(column));
        }
        let path = format!(
            "'/clickhouse/tables/{{shard}}/{}/{}'",
            context.database,
            self.name()
        );
        let arguments = [path.as_str(), "'{replica}'"].into_iter().chain(column);
        format!("Replicated{family}({})", sql::list(arguments))
    }

    fn layout(self) -> String {
        let by_time = format!("PARTITION BY intDiv(start_s, {})", self.span_s());
        match self {
            Self::Marker => "ORDER BY version".into(),
            Self::Records | Self::Joined => format!("{by_time} ORDER BY (start_s, id_hash)"),
            Self::Keys => format!("{by_time} ORDER BY (key_hash, start_s, id_hash, shard)"),
            Self::Batches => "ORDER BY batch".into(),
            Self::Votes => "ORDER BY id".into(),
            Self::DegradedWrites => "ORDER BY replica".into(),
        }
    }

    fn settings(self, context: &TableContext) -> String {
        // Tables in which single rows are sought have small granules.
        let granule = match self {
            Self::Batches => 16,
            Self::Keys => 256,
            Self::Records => 1024,
            Self::Marker | Self::Joined | Self::Votes | Self::DegradedWrites => 8192,
        };
        let granularity = format!("index_granularity = {granule}");
        let mut settings = vec![granularity.as_str(), NO_DEDUPLICATION];
        if context.has_newer_settings {
            // A 2xx promises that a record is on disk.
            settings.extend(["fsync_after_insert = 1", "fsync_part_directory = 1"]);
            // With small blocks, less has to be unpacked to find one row.
            settings.push("min_compress_block_size = 4096");
        }
        sql::list(settings)
    }
}

/// The columns of `joined` that hold single values: one for each field, and then the others of a joined row.
pub fn joined_columns() -> impl Iterator<Item = Column> {
    let is_further = |column: &Column| !matches!(*column, Column::Field(_) | Column::SERIAL);
    let fields = Field::ALL.iter().copied().map(Column::Field);
    fields.chain(Column::without_items().filter(is_further))
}
